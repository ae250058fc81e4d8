"""Matching with a model: a fake encoder, random weights, and the real one if it is on disk."""

import json

import numpy as np
import pytest

from kmgraph.errors import InputError
from kmgraph.matching import DEFAULT_MODEL, THRESHOLD, embedding, suggest
from kmgraph.matching.bert import Bert
from kmgraph.progress import silent
from tests.matching.concepts import concept, match, named, pairs

SENSES = [{"lathe", "drehbank"}, {"oven", "heating chamber"}, {"import", "export"}, {"pump"}]
WIDTH = 4


@pytest.fixture
def fake(monkeypatch):
    def encode(texts, progress):
        return np.array([[text.lower() in sense for sense in SENSES] for text in texts], np.float32)

    monkeypatch.setattr(embedding, "load", lambda model: encode)
    return "fake"


@pytest.fixture
def extra():
    for package in ("huggingface_hub", "safetensors", "tokenizers"):
        pytest.importorskip(package)


def test_a_model_matches_names_that_share_no_word(fake):
    ours = named("a", "Lathe", "Oven")
    theirs = [concept("b:1", "Pump"), concept("b:2", "X", synonyms=["Drehbank"])]
    theirs.append(concept("b:3", "heatingChamber"))
    found = suggest(ours, theirs, model=fake)
    assert pairs(found) == [("a:Lathe", "b:2"), ("a:Oven", "b:3")]
    assert {(m.reason, m.best) for m in found} == {("similar meaning", True)}
    assert suggest(ours, theirs) == []


def test_a_model_finds_near_duplicates(fake):
    found = suggest(named("a", "Lathe", "Pump", "Drehbank"), model=fake)
    assert pairs(found) == [("a:Lathe", "a:Drehbank")]


def test_a_model_neither_lowers_a_match_nor_joins_opposites(fake):
    assert match("Tool", "Tools", model=fake) == match("Tool", "Tools")
    assert match("Import", "Export", model=fake).score < THRESHOLD


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(embedding, "find_spec", lambda package: None)
    with pytest.raises(InputError, match=r"kmgraph\[embeddings\]"):
        suggest([], model="any")


@pytest.mark.usefixtures("extra")
def test_unusable_folders_are_refused(tmp_path):
    with pytest.raises(InputError, match="neither a folder nor a hub name"):
        suggest([], model=str(tmp_path / "absent"))
    with pytest.raises(InputError, match=r"cannot be loaded.*config\.json"):
        suggest([], model=str(tmp_path))
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "custom"}))
    with pytest.raises(InputError, match="not a standard BERT"):
        suggest([], model=str(tmp_path))


def test_the_forward_pass_agrees_with_a_plain_one():
    from scipy.special import ndtr, softmax
    from scipy.stats import zscore

    generator = np.random.default_rng(0)

    class Weights(dict):
        def __missing__(self, name):
            shape = WIDTH if "LayerNorm" in name or name.endswith("bias") else (WIDTH, WIDTH)
            return self.setdefault(name, generator.normal(size=shape).astype(np.float32))

    weights, tokens, layer = Weights(), [[2, 0, 3], [1, 1, 2]], "encoder.layer.0"

    def linear(x, name):
        return x @ weights[f"{layer}.{name}.weight"].T + weights[f"{layer}.{name}.bias"]

    def norm(x, name):
        scale, shift = (weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return zscore(x, axis=1) * scale + shift

    def plain(ids):
        word, place, kind = (
            weights[f"embeddings.{name}_embeddings.weight"]
            for name in ("word", "position", "token_type")
        )
        x = norm(word[ids] + place[: len(ids)] + kind[0], "embeddings")
        parts = (linear(x, f"attention.self.{name}") for name in ("query", "key", "value"))
        heads = zip(*(np.hsplit(part, 2) for part in parts), strict=True)
        mixed = np.hstack([softmax(q @ k.T / np.sqrt(2), axis=1) @ v for q, k, v in heads])
        x = norm(x + linear(mixed, "attention.output.dense"), f"{layer}.attention.output")
        wide = linear(x, "intermediate.dense")
        return norm(x + linear(wide * ndtr(wide), "output.dense"), f"{layer}.output")

    states = Bert(weights, layers=1, heads=2, epsilon=1e-12).states(np.array(tokens))
    np.testing.assert_allclose(states, [plain(ids) for ids in tokens], atol=5e-3)


@pytest.mark.usefixtures("extra")
def test_the_default_model_links_german_to_english():
    from huggingface_hub import try_to_load_from_cache

    if not isinstance(try_to_load_from_cache(DEFAULT_MODEL, "model.safetensors"), str):
        pytest.skip("needs the default model on disk")
    ours = named("a", "Lieferant", "Einkauf", "Mitarbeiter")
    theirs = named("b", "Employee", "Purchasing", "Supplier")
    assert pairs(m for m in suggest(ours, theirs, model=DEFAULT_MODEL) if m.best) == [
        ("a:Lieferant", "b:Supplier"),
        ("a:Einkauf", "b:Purchasing"),
        ("a:Mitarbeiter", "b:Employee"),
    ]
    encode = embedding.load(DEFAULT_MODEL)
    together = encode(["pump", "a much longer name", "oven"], silent)
    np.testing.assert_allclose(together[2], encode(["oven"], silent)[0], atol=1e-5)
    embedding.load.cache_clear()

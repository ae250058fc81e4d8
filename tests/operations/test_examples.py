"""The paper's results and a real catalogue's, from the files through the store."""

import csv

import numpy as np
import pytest

import kmgraph
from tests.files import DATA, shared
from tests.samples import text


def test_the_105_similarities(example):
    header, *rows = csv.reader((DATA / "similarity.csv").read_text().splitlines())
    found = kmgraph.matrix(example)
    assert found.meshes == tuple(header[1:])
    assert found.similarity == pytest.approx(np.array(rows)[:, 1:].astype(float), abs=5.01e-5)


def test_the_two_factories(base):
    kmgraph.import_(base, kmgraph.EXAMPLE / "factories.json")
    found = kmgraph.compare(base, "Factory 1", "Factory 2")
    assert (round(found.similarity, 6), found.matching) == (0.769911, 28 / 44)
    assert sum(f.contribution for f in found.functions) == pytest.approx(found.similarity)


@pytest.mark.parametrize("classes", [3, None])
def test_the_three_classes(example, classes):
    found = kmgraph.cluster(example, classes=classes)
    assert found.error <= 1.0608
    assert {group.reference: set(group.members) for group in found.classes} == {
        "W4": {"W4", "W6", "W7", "W11"},
        "W8": {"W1", "W2", "W3", "W5", "W8", "W12"},
        "W13": {"W9", "W10", "W13", "W14", "W15"},
    }
    assert bool(found.evidence) == (classes is None)


def test_w4_is_chosen(example):
    found = kmgraph.select(example, kmgraph.EXAMPLE / "target.csv")
    assert [(r.mesh, round(r.fit, 4), round(r.coverage, 4)) for r in found.ranking[:2]] == [
        ("W4", 0.9453, 0.9141),
        ("W11", 0.9367, 0.8810),
    ]
    assert len(found.ranking) == 15
    assert [r.mesh for r in found.guided_path.references] == ["W4", "W13", "W8"]
    assert found.guided_path.agrees


def test_a_real_erp_catalogue_imports_clusters_and_answers(base):
    path = shared("real/sheets/dynamics-processes.csv")
    assert len(kmgraph.import_(base, path).new_functions) == 498
    chain = "Supply Chain Management"
    assert {mesh.name: mesh.functions for mesh in kmgraph.list(base)}[chain] == 272
    assert round(kmgraph.compare(base, chain, "Business Central").similarity, 6) == 0.527607
    assert round(kmgraph.compare(base, chain, "Finance").similarity, 6) == 0.286353
    assert sum(len(group.members) for group in kmgraph.cluster(base).classes) == 9

    rows = [row for row in csv.reader(path.read_text().splitlines()) if row[0] == "Plan to produce"]
    lines = ["Flow\tArea\tProcess\tMinimum", *("\t".join([*row[:3], "1"]) for row in rows)]
    found = kmgraph.select(base, text("needs.tsv", "\n".join(lines)))
    assert (found.ranking[0].mesh, found.unknown_functions) == (chain, ())
    assert found.ranking[0].coverage == pytest.approx(
        sum(row[3] == "X" for row in rows) / len(rows)
    )
    assert {mesh.status for mesh in kmgraph.import_(base, path).meshes} == {"unchanged"}

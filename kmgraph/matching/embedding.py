"""Loading a sentence embedding model from a folder or a model hub. Only data files are read."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
lazy from huggingface_hub import hf_hub_download, try_to_load_from_cache
lazy from safetensors.numpy import load_file
lazy from tokenizers import Tokenizer, Truncation

from kmgraph.errors import InputError
from kmgraph.matching.bert import Bert, Floats
from kmgraph.matching.meaning import Encoder
from kmgraph.progress import Progress, silent

_PACKAGES = ("huggingface_hub", "safetensors", "tokenizers")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_LONGEST_TEXT = 64
_BATCH_TOKENS = 1024


@lru_cache(maxsize=1)
def load(model: str) -> Encoder:
    """Return the encoder of a BERT model in sentence-transformers' layout, or raise InputError."""
    if not all(map(find_spec, _PACKAGES)):
        raise InputError(
            "Matching with a model needs an optional extra. "
            "Install it with: pip install 'kmgraph[embeddings]'"
        )
    if not Path(model).expanduser().is_dir() and not _HUB_NAME.fullmatch(model):
        raise InputError(
            f'The model "{model}" is neither a folder nor a hub name. '
            "Give an existing folder, or a name of the form owner/model."
        )
    try:
        encode = _SentenceEncoder(model)
        encode(["trial"], silent)
    # The hub client, the tokenizer and safetensors have no error class in common.
    except Exception as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise InputError(
            f'The model "{model}" cannot be loaded: {cause}. Check the name and the connection, '
            "or give the folder of a BERT sentence model with config.json, tokenizer.json, "
            "model.safetensors and 1_Pooling/config.json."
        ) from error
    return encode


class _SentenceEncoder:
    def __init__(self, model: str) -> None:
        config = json.loads(_file(model, "config.json").read_bytes())
        if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
            raise ValueError("it is not a standard BERT encoder")
        pooling = json.loads(_file(model, "1_Pooling/config.json").read_bytes())
        self._pooled = slice(1 if pooling.get("pooling_mode_cls_token") else None)
        tokenizer = Tokenizer.from_file(_file(model, "tokenizer.json"))
        tokenizer.padding = None
        tokenizer.truncation = Truncation(min(_LONGEST_TEXT, config["max_position_embeddings"]))
        self._tokenizer = tokenizer.compile()
        weights = {
            name.removeprefix("bert."): array.astype(np.float32, copy=False)
            for name, array in load_file(_file(model, "model.safetensors")).items()
        }
        self._width = config["hidden_size"]
        self._bert = Bert(
            weights,
            config["num_hidden_layers"],
            config["num_attention_heads"],
            config["layer_norm_eps"],
        )

    def __call__(self, texts: Sequence[str], progress: Progress) -> Floats:
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        by_length = defaultdict(list)
        for row, ids in enumerate(tokens):
            by_length[len(ids)].append(row)
        vectors = np.empty((len(texts), self._width), np.float32)
        done = 0
        for length, rows in by_length.items():
            size = _BATCH_TOKENS // length
            for start in range(0, len(rows), size):
                batch = rows[start : start + size]
                states = self._bert.states(np.array([tokens[row] for row in batch]))
                vectors[batch] = states[:, self._pooled].mean(axis=1)
                done += len(batch)
                progress("Embedding names", done, len(texts))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors


def _file(model: str, name: str) -> Path:
    """Return a file of the model. One that was fetched before is used without asking the hub."""
    if (folder := Path(model).expanduser()).is_dir():
        return folder / name
    cached = try_to_load_from_cache(model, name)
    return Path(cached if isinstance(cached, str) else hf_hub_download(model, name))

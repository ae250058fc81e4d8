"""The forward pass of a BERT encoder (Devlin et al. 2019) in NumPy.

Embedding short labels needs only matrix products, so the extra can do without PyTorch.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Bert:
    """`weights` are named as in a Hugging Face checkpoint of a `BertModel`."""

    weights: Mapping[str, Floats]
    layers: int
    heads: int
    epsilon: float

    def states(self, tokens: NDArray[np.int64]) -> Floats:
        """Return (texts, length, width) last states for (texts, length) tokens, none padded."""
        count, length = tokens.shape
        states = (
            self.weights["embeddings.word_embeddings.weight"][tokens]
            + self.weights["embeddings.position_embeddings.weight"][:length]
            + self.weights["embeddings.token_type_embeddings.weight"][0]
        )
        states = self._normalised(states.reshape(count * length, -1), "embeddings")
        for layer in range(self.layers):
            name = f"encoder.layer.{layer}"
            attended = self._attended(states, count, f"{name}.attention.self")
            states = self._added(states, attended, f"{name}.attention.output")
            widened = _gelu(self._linear(states, f"{name}.intermediate.dense"))
            states = self._added(states, widened, f"{name}.output")
        return states.reshape(count, length, -1)

    def _attended(self, states: Floats, count: int, name: str) -> Floats:
        size = states.shape[1] // self.heads
        query, key, value = (
            self._linear(states, f"{name}.{part}")
            .reshape(count, -1, self.heads, size)
            .swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        logits = query @ key.swapaxes(2, 3) * size**-0.5
        shares = np.exp(logits - logits.max(axis=-1, keepdims=True))
        mixed: Floats = shares / shares.sum(axis=-1, keepdims=True) @ value
        return mixed.swapaxes(1, 2).reshape(states.shape)

    def _added(self, states: Floats, update: Floats, name: str) -> Floats:
        return self._normalised(states + self._linear(update, f"{name}.dense"), name)

    def _linear(self, states: Floats, name: str) -> Floats:
        return states @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def _normalised(self, states: Floats, name: str) -> Floats:
        centred = states - states.mean(axis=1, keepdims=True)
        scaled: Floats = centred / np.sqrt(np.square(centred).mean(1, keepdims=True) + self.epsilon)
        gain, bias = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return scaled * gain + bias


def _gelu(x: Floats) -> Floats:
    """Return x Φ(x), with Φ approximated through tanh (Hendrycks and Gimpel 2016)."""
    result: Floats = 0.5 * x * (1 + np.tanh(x * (0.7978845608 + 0.0356774081 * x * x)))
    return result

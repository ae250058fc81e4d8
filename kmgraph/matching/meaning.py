"""How alike two concepts are to an embedding model."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from kmgraph.matching.names import Name
from kmgraph.matching.shortlist import Scores
from kmgraph.matching.words import spaced
from kmgraph.progress import Progress

Encoder = Callable[[Sequence[str], Progress], NDArray[np.float32]]
"""Gives one vector of length 1 for each text."""


class Meanings:
    """The vectors of the `names` of all concepts, of which those from `first` on are candidates."""

    def __init__(
        self, names: Sequence[Sequence[Name]], first: int, encode: Encoder, progress: Progress
    ) -> None:
        texts = [spaced(name.label.text) for own in names for name in own]
        # Capitals sway a model's view of a short text, for better or worse, so take both views.
        views = [*map(str.lower, texts)], [*map(_capitalised, texts)]
        rows = {text: row for row, text in enumerate(sorted({*views[0], *views[1]}))}
        vectors = encode([*rows], progress)
        self._vectors = vectors[[rows[text] for text in views[0]]]
        self._vectors += vectors[[rows[text] for text in views[1]]]
        self._vectors /= np.linalg.norm(self._vectors, axis=1, keepdims=True).clip(min=1e-9)
        self._starts = np.cumsum([0, *map(len, names)])
        self._first = first

    def scores(self, place: int) -> Scores:
        """Return the cosine of a concept with each candidate, between their closest names."""
        ours = self._vectors[self._starts[place] : self._starts[place + 1]]
        starts = self._starts[self._first : -1]
        cosines = (ours @ self._vectors[starts[0] :].T).max(axis=0)
        return np.maximum.reduceat(cosines, starts - starts[0]).astype(np.float64)


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]

"""How alike two concepts are to an embedding model."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from kmgraph.matching.names import Name
from kmgraph.matching.shortlist import Scores
from kmgraph.progress import Progress

Encoder = Callable[[Sequence[str], Progress], NDArray[np.float32]]
"""Gives one vector of length 1 for each text."""


class Meanings:
    """The vectors of the `names` of all concepts, of which those from `first` on are candidates."""

    def __init__(
        self, names: Sequence[Sequence[Name]], first: int, encode: Encoder, progress: Progress
    ) -> None:
        texts = [_text(name) for own in names for name in own]
        rows = {text: row for row, text in enumerate(sorted(set(texts)))}
        self._vectors = encode([*rows], progress)[[rows[text] for text in texts]]
        self._starts = np.cumsum([0, *map(len, names)])
        self._first = first

    def scores(self, place: int) -> Scores:
        """Return the cosine of a concept with each candidate, between their closest names."""
        ours = self._vectors[self._starts[place] : self._starts[place + 1]]
        starts = self._starts[self._first : -1]
        cosines = (ours @ self._vectors[starts[0] :].T).max(axis=0)
        return np.maximum.reduceat(cosines, starts - starts[0]).astype(np.float64)


def _text(name: Name) -> str:
    return name.label.text

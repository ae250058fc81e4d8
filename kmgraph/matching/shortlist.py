"""Finding the few candidates that are worth comparing closely, through inverted indexes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from rapidfuzz import fuzz, process

from kmgraph.matching.context import Bag
from kmgraph.matching.lexicon import Lexicon
from kmgraph.matching.names import Name

Scores = NDArray[np.float64]

_CONTRACTION = 2.5
_OVERCOUNTED = 0.95


class NameIndex:
    """Estimates `wording.compare` against all candidates at once. `names` has a list for each."""

    def __init__(self, names: Sequence[Sequence[Name]], lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        flat = [name for own in names for name in own]
        self._starts = np.cumsum([0, *map(len, names[:-1])])
        self._totals = np.array([sum(map(lexicon.weight, name.words)) for name in flat])
        self._letters = [name.letters for name in flat]
        self._places = _postings(name.words for name in flat)
        self._contracted = _postings([each.text for each in name.contractions] for name in flat)

    def words(self, names: Iterable[Name]) -> Scores:
        """Return, for each candidate, the best overlap of one of its names with one of `names`."""
        return self._by_candidate([self._overlap(name) for name in names])

    def letters(self, names: Iterable[Name]) -> Scores:
        """Return, for each candidate, the best share of letters in common with one of `names`."""
        ours = [name.letters for name in names]
        return self._by_candidate(process.cdist(ours, self._letters, scorer=fuzz.ratio) / 100)

    def _by_candidate(self, rows: ArrayLike) -> Scores:
        best = np.max(np.asarray(rows, np.float64), axis=0)
        return best if len(best) == len(self._starts) else np.maximum.reduceat(best, self._starts)

    def _overlap(self, name: Name) -> Scores:
        weight = self._lexicon.weight
        shared = np.zeros(len(self._totals))
        for word in name.words:
            for other, kinship in self._lexicon.kin(word).items():
                if other in self._places:
                    shared[self._places[other]] += kinship.likeness * (weight(word) + weight(other))
            if word in self._contracted:
                shared[self._contracted[word]] += _CONTRACTION * weight(word)
        for each in name.contractions:
            shared[self._places[each.text]] += _CONTRACTION * weight(each.text)
        total = self._totals + (sum(map(weight, name.words)) or 1.0)
        # A word can be counted with several partners. No name may gain by that on an equal one.
        return np.where(shared > total * (1 + 1e-9), _OVERCOUNTED, shared / total)


def _postings(lists: Iterable[Iterable[str]]) -> dict[str, NDArray[np.intp]]:
    places = defaultdict(list)
    for place, words in enumerate(lists):
        for word in words:
            places[word].append(place)
    return {word: np.array(found) for word, found in places.items()}


class BagIndex:
    """Gives `context.cosine` against all of `bags` at once."""

    def __init__(self, bags: Sequence[Bag]) -> None:
        self._count = len(bags)
        postings: dict[str, dict[int, float]] = defaultdict(dict)
        for place, bag in enumerate(bags):
            for root, weight in bag.items():
                postings[root][place] = weight
        self._postings = {
            root: (np.array([*found]), np.array([*found.values()]))
            for root, found in postings.items()
        }

    def scores(self, bag: Bag) -> Scores:
        """Return the cosine of `bag` with each bag of the index."""
        total = np.zeros(self._count)
        for root, weight in bag.items():
            if root in self._postings:
                places, weights = self._postings[root]
                total[places] += weight * weights
        return total


def highest(scores: Scores, count: int) -> list[int]:
    """Return the places of the `count` highest positive scores. Of equal ones, the first win."""
    places = np.flatnonzero(scores > 0)
    if len(places) > count:
        found = scores[places]
        places = places[found >= np.partition(found, -count)[-count]]
    return [*places[np.argsort(-scores[places], kind="stable")[:count]].tolist()]

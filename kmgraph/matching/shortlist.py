"""Finding the few candidates that are worth comparing closely, through inverted indexes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from kmgraph.matching.context import Bag
from kmgraph.matching.lexicon import Lexicon
from kmgraph.matching.names import Name

Scores = NDArray[np.float64]


class NameIndex:
    """Estimates `wording.compare` against all candidates at once. `names` has a list for each."""

    def __init__(self, names: Sequence[Sequence[Name]], lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        flat = [name for own in names for name in own]
        self._count = len(names)
        self._owners = np.repeat(np.arange(len(names)), [len(own) for own in names])
        self._totals = np.array([sum(map(lexicon.weight, name.words)) for name in flat])
        self._contracted = np.array([name.reading == "acronym" for name in flat])
        places = defaultdict(list)
        self._wordless = defaultdict(list)
        for place, name in enumerate(flat):
            for word in name.words:
                places[word].append(place)
            if not name.words:
                self._wordless[name.label.text].append(self._owners[place])
        self._places = {word: np.array(found) for word, found in places.items()}

    def scores(self, names: Iterable[Name]) -> Scores:
        """Return, for each candidate, the best overlap of one of its names with one of `names`."""
        best = np.zeros(self._count)
        weight = self._lexicon.weight
        for name in names:
            if not name.words:
                best[self._wordless.get(name.label.text, [])] = 1
                continue
            shared = np.zeros(len(self._totals))
            for word in name.words:
                gains = sorted(
                    (kinship.likeness * (weight(word) + weight(other)), other)
                    for other, kinship in self._lexicon.kin(word).items()
                    if other in self._places
                )
                gained = np.zeros(len(shared))
                for gain, other in gains:
                    gained[self._places[other]] = gain
                shared += gained
            if name.reading == "acronym":
                shared[self._contracted] = 0
            hits = np.flatnonzero(shared > 0)
            overlap = shared[hits] / (self._totals[hits] + sum(map(weight, name.words)))
            np.maximum.at(best, self._owners[hits], overlap)
        return best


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

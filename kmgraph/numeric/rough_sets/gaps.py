"""The paper's intervals: cut at the widest gaps, as seldom as keeps the dependency highest."""

import math
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from kmgraph.numeric.arrays import Floats, Indices
from kmgraph.numeric.rough_sets import groups
from kmgraph.numeric.rough_sets.groups import Keys
from kmgraph.progress import Progress

_EQUAL_GAPS = 1e-9
_ENUMERATED_CELLS = 3_000_000
_SEARCHED_CELLS = 15_000_000
_CALL_CELLS = 2_000
_POPULATION, _MOST_CHILDREN = 8, 150


class Ladder:
    """One attribute's cuts, in the order in which single linkage makes them."""

    def __init__(self, values: Floats, column: int) -> None:
        self._column = column
        self._cuts = groups.every_cut(values)
        self.finest = groups.code(values, self._cuts)
        self.most = len(self._cuts) + 1
        gaps = np.diff(groups.levels(values))
        widest = np.argsort(-gaps)
        tier = np.zeros(len(gaps), dtype=np.int64)
        tier[1:] = np.cumsum(gaps[widest[1:]] < gaps[widest[:-1]] * (1 - _EQUAL_GAPS))
        self._turn = np.argsort(widest[np.lexsort((-widest, tier))])

    def cuts(self, count: int) -> Floats:
        """Return the cuts that make `count` intervals, in rising order."""
        return self._cuts[self._turn < count - 1]

    def keys(self, count: int) -> Keys:
        """Return the cases' keys at `count` intervals."""
        return groups.keys_of(self._merged(count), self._column)[self.finest]

    def fewest(self, others: Keys, labels: Indices, least: int, enough: int) -> int:
        """Return the fewest intervals that part the cases which the other attributes confuse."""
        keys = others + self.keys(least)
        confused = np.flatnonzero(~groups.positive(keys, labels))
        if not len(confused):
            return least
        order = confused[np.lexsort((self.finest[confused], keys[confused]))]
        lower, upper = order[:-1], order[1:]
        clash = (keys[lower] == keys[upper]) & (labels[lower] != labels[upper])
        below, above = self.finest[lower[clash]], self.finest[upper[clash]]

        def parts(count: int) -> bool:
            merged = self._merged(count)
            return bool((merged[below] != merged[above]).all())

        return bisect_left(range(enough), True, lo=least, key=parts)

    def _merged(self, count: int) -> Indices:
        """Return the code at `count` intervals of each finest code."""
        return np.cumsum(np.concatenate(([groups.MISSING, 1], self._turn < count - 1)))


def choose_counts(
    ladders: Sequence[Ladder], least: Indices, labels: Indices, seed: int, progress: Progress
) -> tuple[Indices, bool]:
    """Return the interval counts that suffice for settled labels, and if their sum is the least."""
    most = np.array([ladder.most for ladder in ladders])
    if groups.suffices(_keys(ladders, least), labels):
        return least, True
    if math.prod((most - least + 1).tolist()) * len(labels) <= _ENUMERATED_CELLS:
        return _enumerated(ladders, least, labels), True
    return _evolved(ladders, least, most, labels, seed, progress), False


def _keys(ladders: Sequence[Ladder], counts: Indices) -> Keys:
    return groups.joined(np.array(list(map(Ladder.keys, ladders, counts.tolist(), strict=True))))


def _enumerated(ladders: Sequence[Ladder], least: Indices, labels: Indices) -> Indices:
    keys = np.zeros((1, len(labels)), dtype=np.uint64)
    totals = np.zeros(1, dtype=np.int64)
    for ladder, low in zip(ladders, least, strict=True):
        counts = range(low, ladder.most + 1)
        choices = np.array([ladder.keys(count) for count in counts])
        keys = (keys[:, None] + choices).reshape(-1, len(labels))
        totals = np.add.outer(totals, counts).ravel()
    best = int(np.where(groups.suffices(keys, labels), totals, np.inf).argmin())
    chosen = least.copy()
    for column in reversed(range(len(ladders))):
        best, more = divmod(best, int(ladders[column].most - least[column] + 1))
        chosen[column] += more
    return chosen


def _evolved(
    ladders: Sequence[Ladder],
    least: Indices,
    most: Indices,
    labels: Indices,
    seed: int,
    progress: Progress,
) -> Indices:
    """Search genetically, among counts that all suffice.

    A child takes the larger of its parents' counts, has a few raised at random, and is then
    lowered one attribute after the other as far as it goes. The first parents are the finest
    counts, and the lowest count that suffices when all attributes have it.
    """
    random = np.random.default_rng(seed)
    free = np.flatnonzero(least < most)

    def lowered(counts: Indices, order: Indices) -> tuple[int, ...]:
        counts, keys = counts.copy(), _keys(ladders, counts)
        for column in order[counts[order] > least[order]]:
            ladder = ladders[column]
            keys -= ladder.keys(counts[column])
            counts[column] = ladder.fewest(keys, labels, least[column], counts[column])
            keys += ladder.keys(counts[column])
        return tuple(counts.tolist())

    def evenly(count: int) -> bool:
        return bool(groups.suffices(_keys(ladders, np.clip(count, least, most)), labels))

    def fitness(counts: tuple[int, ...]) -> tuple[int, tuple[int, ...]]:
        return sum(counts), counts

    even = np.clip(bisect_left(range(most.max()), True, key=evenly), least, most)
    population = [lowered(most, free), lowered(even, free)]
    children = min(_SEARCHED_CELLS // (len(ladders) * (len(labels) + _CALL_CELLS)), _MOST_CHILDREN)
    for done in range(children):
        progress("Choosing intervals", done, children)
        parents = random.integers(len(population), size=(2, 2)).min(axis=1)
        child = np.maximum(population[parents[0]], population[parents[1]])
        order = random.permutation(free)
        raised = order[-random.integers(1, max(len(free) // 4, 2) + 1) :]
        child[raised] = child[raised] * random.uniform(1, 3, len(raised)) + 1
        child = np.minimum(child, most)
        population = sorted({*population, lowered(child, order)}, key=fitness)[:_POPULATION]
    return np.array(min(population, key=fitness))

"""Reducts and the core. `keys` is attributes × cases, and `labels` are settled."""

import math
from collections.abc import Iterator
from itertools import combinations, islice

import numpy as np

from kmgraph.errors import LimitError
from kmgraph.numeric.arrays import Indices
from kmgraph.numeric.rough_sets import groups
from kmgraph.numeric.rough_sets.groups import Keys
from kmgraph.progress import Progress

_SEARCHED_CELLS = 20_000_000
_SIEVE_CASES = 48


def core(keys: Keys, labels: Indices) -> Indices:
    """Return the attributes that the others cannot do without."""
    return np.flatnonzero(~groups.suffices(groups.joined(keys) - keys, labels))


def smallest_reduct(keys: Keys, labels: Indices, progress: Progress) -> tuple[list[int], bool]:
    """Return a reduct, and whether it is proved that none is smaller."""
    search = _Search(keys, labels)
    greedy = by_information(keys, labels, search.core.tolist())
    for column in greedy[::-1]:
        rest = [other for other in greedy if other != column]
        if groups.suffices(groups.joined(keys[rest]), labels):
            greedy = rest
    most = len(greedy) - len(search.core)
    for extra in range(most + 1):
        progress("Searching for the smallest reduct", extra, most + 1)
        try:
            if (found := next(search.sufficient(extra), None)) is not None:
                return list(found), True
        except LimitError:
            return greedy, extra == most
    return greedy, True


def all_reducts(keys: Keys, labels: Indices) -> list[tuple[int, ...]]:
    """Return every reduct, by size and then by column. Raises LimitError if that takes long."""
    search = _Search(keys, labels)
    found: list[tuple[int, ...]] = []
    smaller: set[tuple[int, ...]] = set()
    for extra in range(len(search.optional) + 1):
        level = list(search.sufficient(extra))
        found += [
            columns
            for columns in level
            if not smaller or smaller.isdisjoint(combinations(columns, len(columns) - 1))
        ]
        if len(level) == math.comb(len(search.optional), extra):
            break
        smaller = set(level)
    return found


def by_information(keys: Keys, labels: Indices, start: list[int]) -> list[int]:
    """Return `start`, followed by the most telling attributes in turn until they suffice."""
    chosen, known = list(start), groups.joined(keys[start])
    while len(chosen) < len(keys) and not (region := groups.positive(known, labels)).all():
        keys, known, labels = keys[:, ~region], known[~region], labels[~region]
        doubt = groups.doubt(known + keys, labels)
        doubt[chosen] = np.inf
        chosen.append(int(doubt.argmin()))
        known = known + keys[chosen[-1]]
    return chosen


class _Search:
    """Tries the sets that hold the core, first on a few cases, and stops after bounded work."""

    def __init__(self, keys: Keys, labels: Indices) -> None:
        distinct = np.unique(groups.joined(keys), return_index=True)[1]
        self.core = core(keys[:, distinct], labels[distinct])
        known = groups.joined(keys[self.core])
        rows = distinct[~groups.positive(known, labels)[distinct]]
        rows = rows[np.argsort(known[rows], kind="stable")]
        self._keys, self._known, self._labels = keys[:, rows], known[rows], labels[rows]
        varies = (self._keys != self._keys[:, :1]).any(axis=1)
        self.optional: list[int] = np.setdiff1d(np.flatnonzero(varies), self.core).tolist()
        self._cells = 0

    def sufficient(self, extra: int) -> Iterator[tuple[int, ...]]:
        """Yield the sets with `extra` attributes beside the core that suffice, in column order."""
        sets = combinations(self.optional, extra)
        cases = len(self._labels)
        while batch := list(islice(sets, groups.BATCH_CELLS // _SIEVE_CASES)):
            hopeful = np.array(batch, dtype=np.int64).reshape(len(batch), extra)
            tried = _SIEVE_CASES
            while len(hopeful := self._passing(hopeful, tried)) and tried < cases:
                tried *= 4
            for columns in hopeful.tolist():
                yield tuple(sorted(columns + self.core.tolist()))

    def _passing(self, sets: Indices, cases: int) -> Indices:
        """Return those of the sets that suffice for the first few cases."""
        known = self._known[:cases]
        self._cells += len(sets) * max(len(known), _SIEVE_CASES)
        if self._cells > _SEARCHED_CELLS:
            raise LimitError(
                f"{len(self._keys):,} attributes make too many sets to list every reduct. "
                "Use the one reduct that was found, or fewer attributes."
            )
        keys = np.tile(known, (len(sets), 1))
        for columns in sets.T:
            keys += self._keys[columns, :cases]
        passing: Indices = sets[groups.suffices(keys, self._labels[:cases])]
        return passing

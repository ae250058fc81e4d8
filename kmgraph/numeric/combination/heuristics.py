"""Good sets found quickly. The better the first set, the less a search has to look at."""

from contextlib import suppress

import numpy as np

from kmgraph.numeric.arrays import NOISE, Floats
from kmgraph.numeric.combination.effort import Effort, ExhaustedError
from kmgraph.numeric.combination.problem import Limits, Problem

_LAST_SECONDS = 0.1
"""How long past the deadline a first set may take, so that even no time gives an answer."""


def greedy(problem: Problem, limits: Limits, effort: Effort, *, thrifty: bool) -> list[int]:
    """Add the mesh that gains most (for its cost, if `thrifty`) until the deficit is in limits."""
    rows: list[int] = []
    left, money = problem.start, limits.cost
    gains = left.sum() - problem.deficits.sum(axis=1)
    price = problem.cost + (NOISE * problem.cost.max(initial=0) or 1.0) if thrifty else 1.0
    while len(rows) < limits.size and (needed := left.sum() - limits.deficit) > 0:
        useful = np.where((problem.cost <= money) & (gains > NOISE), np.minimum(gains, needed), 0)
        if not useful.any():
            break
        rows.append(row := int((useful / price).argmax()))
        if effort.seconds_left < -_LAST_SECONDS:
            break
        changed = np.flatnonzero(problem.deficits[row] < left)
        # Every mesh loses the part of its gain that lies between the new deficit and the old.
        part = problem.deficits.take(changed, axis=1)
        np.clip(part, part[row].copy(), left[changed], out=part)
        gains -= left[changed].sum() - part.sum(axis=1)
        gains[row] = 0
        left, money = np.minimum(left, problem.deficits[row]), money - problem.cost[row]
    return rows


def swapped(problem: Problem, rows: list[int], money: float, effort: Effort) -> list[int]:
    """Exchange one mesh at a time for as long as that lowers the deficit."""
    rows, deficit, settled = list(rows), problem.measure(rows).deficit, 1
    with suppress(ExhaustedError):
        while settled < len(rows) and deficit > 0:
            effort.spend(problem.deficits.size)
            others = rows[1:]
            totals = np.minimum(problem.deficits, problem.left(others)).sum(axis=1)
            totals[problem.cost > money - problem.cost[others].sum()] = np.inf
            row = int(totals.argmin())
            if totals[row] < deficit - problem.noise("deficit", deficit):
                rows, deficit, settled = [*others, row], totals[row], 1
            else:
                rows, settled = [*others, rows[0]], settled + 1
    return rows


def spare(deficits: Floats, start: Floats, allowed: float) -> list[int]:
    """Return rows that can go together and leave a deficit of at most `allowed`, earliest first.

    >>> spare(np.array([[0.0, 1.0], [0.0, 0.0], [1.0, 0.0]]), np.ones(2), 0.0)
    [0, 2]
    """
    later = np.minimum.accumulate(np.vstack((deficits, start))[::-1])[::-1]
    gone, kept = [], start
    for row in range(len(deficits)):
        if np.minimum(kept, later[row + 1]).sum() <= allowed:
            gone.append(row)
        else:
            kept = np.minimum(kept, deficits[row])
    return gone


def trimmed(problem: Problem, rows: list[int], allowed: float) -> list[int]:
    """Return a set without the meshes that it does not need, of which the dearest go first."""
    rows = sorted(set(rows), key=lambda row: (-problem.cost[row], -row))
    gone = set(spare(problem.deficits[rows], problem.start, allowed))
    return [row for place, row in enumerate(rows) if place not in gone]

"""All meshes of a base, scored and put in order for one target."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kmgraph import numeric
from kmgraph.errors import InputError
from kmgraph.knowledge_base import Snapshot
from kmgraph.model.attributes import Limit
from kmgraph.model.names import LabelPath
from kmgraph.numeric.selection import meets
from kmgraph.numeric.sensitivity import Contest
from kmgraph.operations.aim import Aim
from kmgraph.operations.attributes import attributes_by_row
from kmgraph.operations.link_reasons import link_reasons

Rows = Sequence[int] | NDArray[np.int64]


@dataclass(frozen=True, slots=True)
class Ranked:
    """One mesh's result. `unassessed` counts the required functions that nobody has rated.

    It `qualifies` if it misses no must-have and breaks no limit. Each broken limit is a sentence.
    """

    rank: int
    mesh: str
    fit: float
    coverage: float
    qualifies: bool
    missed_must_haves: tuple[str, ...]
    broken_limits: tuple[str, ...]
    unassessed: int


@dataclass(frozen=True, slots=True)
class Gap:
    """One requirement beside a mesh's perfection, which is None where not assessed.

    `weight` is what the requirement counts once the modules' weights are shared out. `link`
    names the links, if the mesh has this under another name.
    """

    function: str
    modules: LabelPath
    level: float
    weight: float
    must: bool
    perfection: float | None
    link: str | None


def check_not_empty(snapshot: Snapshot) -> Snapshot:
    """Return a snapshot. Raises `InputError` if it has no mesh."""
    if not snapshot.profiles.names:
        raise InputError("The base has no meshes to choose from. Import some first.")
    return snapshot


def broken_limits(snapshot: Snapshot, limits: Sequence[Limit]) -> list[tuple[str, ...]]:
    """Return for each mesh a sentence on each limit that it breaks."""
    if not limits:
        return [()] * len(snapshot.profiles.names)
    return [
        tuple(filter(None, (limit.broken_by(attributes) for limit in limits)))
        for attributes in attributes_by_row(snapshot)
    ]


class Standings:
    """The meshes' rows in their `order`, best first, and the `contest` that gave it."""

    def __init__(self, snapshot: Snapshot, aim: Aim) -> None:
        self.snapshot, self.aim, self.names = snapshot, aim, snapshot.profiles.names
        self._broken = broken_limits(snapshot, aim.target.limits)
        self.contest = contest = Contest(
            aim.profiles.occurrences,
            aim.columns,
            aim.levels,
            layer=aim.layers,
            weight=aim.weights,
            must=[ask.must for ask in aim.target.requirements],
            excluded=list(map(bool, self._broken)) if aim.target.limits else None,
            rank_by=aim.target.rank_by,
        )
        self.order = numeric.rank(contest.first, contest.second, missed=contest.failed)
        self.place = np.empty_like(self.order)
        self.place[self.order] = np.arange(len(self.order))

    def ranked(self, rows: Rows) -> tuple[Ranked, ...]:
        """Return the results of some meshes."""
        contest, rows = self.contest, np.asarray(rows, np.int64)
        musts = [ask.function for ask in self.aim.target.requirements if ask.must]
        names = np.array(musts, dtype=object)
        missed = self._must_shortfalls(rows) > 0
        scores = contest.scores
        columns = self.place + 1, scores.fit, scores.coverage, ~contest.failed
        return tuple(
            Ranked(
                rank,
                self.names[row],
                fit,
                coverage,
                qualifies,
                () if qualifies else tuple(names[misses]),
                self._broken[row],
                int(self._unassessed[row]),
            )
            for row, misses, rank, fit, coverage, qualifies in zip(
                rows.tolist(), missed, *(column[rows].tolist() for column in columns), strict=True
            )
        )

    def nearest_misses(self, most: int) -> tuple[Ranked, ...]:
        """Return the meshes with the fewest faults, then the least lacking in the must-haves."""
        faults = self.contest.missed + np.array(list(map(len, self._broken)))
        rows = np.flatnonzero(faults <= np.sort(faults)[:most][-1])
        lacking = self._must_shortfalls(rows).sum(axis=1).round(9)
        return self.ranked(rows[np.lexsort((self.place[rows], lacking, faults[rows]))[:most]])

    def gaps(self, row: int) -> tuple[Gap, ...]:
        """Return each requirement beside what one mesh has."""
        aim, profiles = self.aim, self.aim.profiles
        reached, unknown = (
            numeric.best_perfections(table.take([row]), self.contest.columns)[0].tolist()
            for table in (profiles.occurrences, profiles.unassessed)
        )
        has = [None if flag else value for value, flag in zip(reached, unknown, strict=True)]
        links = link_reasons(aim, row)
        return tuple(
            Gap(ask.function, path, ask.level, weight, ask.must, perfection, link)
            for ask, path, weight, perfection, link in zip(
                aim.target.requirements, aim.paths, aim.weights, has, links, strict=True
            )
        )

    def _must_shortfalls(self, rows: NDArray[np.int64]) -> NDArray[np.float64]:
        contest = self.contest
        if not contest.musts.any():
            return np.zeros((len(rows), 0))
        levels = contest.levels[contest.musts]
        table = contest.occurrences.take(rows)
        reached = numeric.best_perfections(table, contest.columns[contest.musts])
        return np.where(meets(reached, levels), 0, levels - reached)

    @cached_property
    def _unassessed(self) -> NDArray[np.int64]:
        unassessed = self.aim.profiles.unassessed
        asked = np.append(0, np.cumsum(np.isin(unassessed.function, self.contest.columns)))
        return np.diff(asked[unassessed.starts])

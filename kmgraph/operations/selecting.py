"""Rank all meshes for a target, and show the guided path beside the ranking."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kmgraph import numeric
from kmgraph.errors import InputError
from kmgraph.formats.sheets import SheetOptions
from kmgraph.knowledge_base import KnowledgeBase, Snapshot
from kmgraph.model.names import did_you_mean, quoted
from kmgraph.model.scorecard import Measure
from kmgraph.operations import clustering
from kmgraph.operations.importing import NO_OPTIONS
from kmgraph.operations.results import Table
from kmgraph.operations.targeting import Aim, TargetSource, aim_at
from kmgraph.progress import Progress, silent

_MOST_SUGGESTIONS = 50
_NOISE = 1e-12


@dataclass(frozen=True, slots=True)
class Ranked:
    """One mesh's result. `unassessed` counts the required functions that nobody has rated."""

    rank: int
    mesh: str
    fit: float
    coverage: float
    missed_must_haves: tuple[str, ...]
    unassessed: int


@dataclass(frozen=True, slots=True)
class Gap:
    """One requirement beside the best mesh's perfection, which is None where not assessed."""

    function: str
    level: float
    weight: float
    must: bool
    perfection: float | None


@dataclass(frozen=True, slots=True)
class UnknownFunction:
    """A required function that the base does not know. Every mesh counts it as unmet."""

    function: str
    suggestions: tuple[str, ...]


@dataclass(frozen=True)
class GuidedPath:
    """The shortcut through the classes: the reference meshes, then the best one's class.

    Both lists have the best first. The path `agrees` if it ends at the ranking's first mesh.
    """

    references: tuple[Ranked, ...]
    members: tuple[Ranked, ...]
    agrees: bool


@dataclass(frozen=True)
class Selection:
    """The meshes for a target, best first. `meshes` counts all that were ranked."""

    target: str
    rank_by: Measure
    meshes: int
    ranking: tuple[Ranked, ...]
    gaps: tuple[Gap, ...]
    unknown_functions: tuple[UnknownFunction, ...]
    guided_path: GuidedPath | None
    notices: tuple[str, ...]

    def table(self) -> Table:
        """Return a header and a row for each mesh in the ranking."""
        header = "Rank", "Mesh", "Fit", "Coverage", "Missed must-haves", "Not assessed"
        return header, (
            [r.rank, r.mesh, r.fit, r.coverage, "; ".join(r.missed_must_haves), r.unassessed]
            for r in self.ranking
        )


def select(
    base: KnowledgeBase,
    target: TargetSource = None,
    *,
    saved: str | None = None,
    like: str | None = None,
    top: int | None = None,
    rank_by: Measure | None = None,
    options: SheetOptions = NO_OPTIONS,
    progress: Progress = silent,
) -> Selection:
    """Rank every mesh for a target: one that is given, one that is `saved`, or `like` a mesh.

    The target says whether fit or coverage decides, unless `rank_by` does. The other measure
    breaks ties, then the name. A mesh that misses a must-have ranks below all that miss none.
    `top` shortens the lists. Raises `InputError` for an empty base or an empty target.
    """
    snapshot = base.snapshot()
    if not snapshot.profiles.names:
        raise InputError("The base has no meshes to choose from. Import some first.")
    if top is not None and top < 1:
        raise InputError(f"Ask for the top 1 or more, not {top}.")
    aim = aim_at(snapshot, target, saved=saved, like=like, rank_by=rank_by, options=options)
    contest = _Contest(snapshot, aim)
    ranking = contest.ranked(contest.order[:top])
    path = _guided_path(snapshot, contest, top, progress)
    names = [
        w.function for w, f in zip(aim.target.requirements, aim.functions, strict=True) if not f
    ]
    unknown = tuple(
        UnknownFunction(name, snapshot.catalogue.suggest(name) if place < _MOST_SUGGESTIONS else ())
        for place, name in enumerate(names)
    )
    return Selection(
        aim.target.name,
        aim.target.rank_by,
        len(contest.order),
        ranking,
        contest.gaps(contest.order[0]),
        unknown,
        path,
        tuple(_notices(ranking[0], unknown, path)),
    )


class _Contest:
    """All meshes, scored for one target."""

    def __init__(self, snapshot: Snapshot, aim: Aim) -> None:
        self._profiles, self._wanted = snapshot.profiles, aim.target.requirements
        self._columns = np.array(aim.columns)
        occurrences = self._profiles.occurrences
        levels = np.array([wanted.level for wanted in self._wanted])
        scores = aim.scores(occurrences)
        self._fit, self._coverage = scores.fit, scores.coverage
        self._musts = np.flatnonzero([wanted.must for wanted in self._wanted])
        reached = numeric.best_perfections(occurrences, self._columns[self._musts])
        self._missed = reached < levels[self._musts] - _NOISE
        measures = (scores.fit, scores.coverage)[:: 1 if aim.target.rank_by == "fit" else -1]
        self.order = numeric.rank(*measures, missed=self._missed.any(axis=1))
        self.place = np.argsort(self.order)
        unassessed = self._profiles.unassessed
        asked = np.append(0, np.cumsum(np.isin(unassessed.function, self._columns)))
        self._unassessed = np.diff(asked[unassessed.starts])

    def ranked(self, rows: NDArray[np.int64]) -> tuple[Ranked, ...]:
        musts = [self._wanted[place].function for place in self._musts]
        columns = self.place + 1, self._fit, self._coverage, self._missed, self._unassessed
        return tuple(
            Ranked(
                rank,
                self._profiles.names[row],
                fit,
                coverage,
                tuple(name for name, is_missed in zip(musts, missed, strict=True) if is_missed),
                unassessed,
            )
            for row, rank, fit, coverage, missed, unassessed in zip(
                rows.tolist(), *(column[rows].tolist() for column in columns), strict=True
            )
        )

    def gaps(self, row: int) -> tuple[Gap, ...]:
        reached, unknown = (
            numeric.best_perfections(table.take([row]), self._columns)[0].tolist()
            for table in (self._profiles.occurrences, self._profiles.unassessed)
        )
        return tuple(
            Gap(ask.function, ask.level, ask.weight, ask.must, None if is_unknown else perfection)
            for ask, perfection, is_unknown in zip(self._wanted, reached, unknown, strict=True)
        )


def _guided_path(
    snapshot: Snapshot, contest: _Contest, top: int | None, progress: Progress
) -> GuidedPath | None:
    if (found := clustering.quick_classes(snapshot, progress)) is None:
        return None
    classes = {group.reference: group.members for group in found.classes}
    rows = {name: row for row, name in enumerate(snapshot.profiles.names)}

    def best_first(meshes: tuple[str, ...], most: int | None) -> tuple[Ranked, ...]:
        places = np.sort(contest.place[[rows[name] for name in meshes]])
        return contest.ranked(contest.order[places[:most]])

    references = best_first(tuple(classes), None)
    members = best_first(classes[references[0].mesh], top)
    return GuidedPath(references, members, members[0].rank == 1)


def _notices(
    best: Ranked, unknown: tuple[UnknownFunction, ...], path: GuidedPath | None
) -> list[str]:
    notices = [
        f"The base has no function {quoted(missing.function)}, so it counts as unmet."
        + did_you_mean(missing.suggestions)
        for missing in unknown[:_MOST_SUGGESTIONS]
    ]
    if len(unknown) > _MOST_SUGGESTIONS:
        notices.append(f"{len(unknown) - _MOST_SUGGESTIONS} more functions are unknown too.")
    if best.missed_must_haves:
        notices.append("No mesh meets every must-have.")
    elif best.coverage == 0:
        notices.append("No mesh has any of the required functions, so this order means nothing.")
    if path is None:
        notices.append("This base is large: run `kmgraph cluster` to get the guided path too.")
    return notices

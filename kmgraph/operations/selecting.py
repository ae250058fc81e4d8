"""Rank all meshes for a target, and show the guided path beside the ranking."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kmgraph import numeric
from kmgraph.display import Table, Tabular
from kmgraph.errors import InputError
from kmgraph.formats.sheets import SheetOptions
from kmgraph.knowledge_base import KnowledgeBase, Snapshot
from kmgraph.model.names import did_you_mean, nearest, quoted
from kmgraph.model.scorecard import Measure
from kmgraph.numeric.arrays import NOISE
from kmgraph.operations import clustering
from kmgraph.operations.aim import Aim
from kmgraph.operations.attributes import absence_of
from kmgraph.operations.importing import NO_OPTIONS
from kmgraph.operations.standings import Gap, Ranked, Standings, check_not_empty
from kmgraph.operations.targeting import TargetSource, aim_at
from kmgraph.operations.vocabulary import likely_matches
from kmgraph.progress import Progress, silent

MEANINGS = {"fit": "closest to this profile", "coverage": "at least these levels"}

_MOST_SUGGESTIONS = 50
_NEAREST_MISSES = 5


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
class Selection(Tabular):
    """The meshes for a target, best first. `meshes` counts all, and `gaps` are the first one's.

    Where none is `qualified`, the `nearest_misses` are those with the fewest faults.
    `other_winner` is the mesh that the other measure would put first, if that is another.
    A large base has no `guided_path` until its classes have been computed.
    """

    target: str
    rank_by: Measure
    meshes: int
    qualified: int
    ranking: tuple[Ranked, ...]
    nearest_misses: tuple[Ranked, ...]
    other_winner: str | None
    gaps: tuple[Gap, ...]
    unknown_functions: tuple[UnknownFunction, ...]
    guided_path: GuidedPath | None
    notices: tuple[str, ...]

    def table(self) -> Table:
        """Return a header and a row for each mesh in the ranking."""
        faults = "Missed must-haves", "Broken limits"
        return ("Rank", "Mesh", "Fit", "Coverage", *faults, "Not assessed"), (
            [
                *(row.rank, row.mesh, row.fit, row.coverage),
                *("; ".join(row.missed_must_haves), "; ".join(row.broken_limits), row.unassessed),
            ]
            for row in self.ranking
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
    breaks ties, then the name. A mesh that misses a must-have or breaks a limit ranks below all
    that qualify. `top` shortens the lists. Raises `InputError` for an empty base or target.
    """
    snapshot = check_not_empty(base.snapshot())
    aim = aim_at(snapshot, target, saved=saved, like=like, rank_by=rank_by, options=options)
    return selection_from(Standings(snapshot, aim), top, progress)


def selection_from(standings: Standings, top: int | None, progress: Progress = silent) -> Selection:
    """Return the `top` of some standings."""
    if top is not None and top < 1:
        raise InputError(f"Ask for the top 1 or more, not {top}.")
    snapshot, aim, contest = standings.snapshot, standings.aim, standings.contest
    qualified = int((~contest.failed).sum())
    [other] = numeric.rank(contest.second, contest.first, missed=contest.failed, top=1)
    other_winner = None if other == standings.order[0] else standings.names[other]
    unknown = unknown_functions(snapshot, aim)
    return Selection(
        aim.target.name,
        aim.target.rank_by,
        len(standings.order),
        qualified,
        standings.ranked(standings.order[:top]),
        () if qualified else standings.nearest_misses(_NEAREST_MISSES),
        other_winner,
        standings.gaps(standings.order[0]),
        unknown,
        _guided_path(standings, top, progress),
        (*target_notices(snapshot, aim, unknown), *_result_notices(standings, other_winner)),
    )


def unknown_functions(snapshot: Snapshot, aim: Aim) -> tuple[UnknownFunction, ...]:
    """Return the required functions that no mesh has, with the likely matches of the first."""
    names = [
        ask.function
        for ask, function in zip(aim.target.requirements, aim.functions, strict=True)
        if ask.function not in aim.terms and not snapshot.is_rated(function)
    ]
    if not names:
        return ()
    rated, first = list(filter(snapshot.is_rated, snapshot.catalogue)), names[:_MOST_SUGGESTIONS]
    known = [snapshot.catalogue.name(function.iri) for function in rated]
    likely = likely_matches(snapshot, first, rated)
    likely |= {name: nearest(name, known) for name in first if name not in likely}
    return tuple(UnknownFunction(name, likely.get(name, ())) for name in names)


def target_notices(
    snapshot: Snapshot, aim: Aim, unknown: tuple[UnknownFunction, ...]
) -> Iterator[str]:
    """Yield a sentence on each thing that a target names and the base does not have."""
    for missing in unknown[:_MOST_SUGGESTIONS]:
        yield (
            f"The base has no function {quoted(missing.function)}, so it counts as unmet."
            + did_you_mean(missing.suggestions)
        )
    if len(unknown) > _MOST_SUGGESTIONS:
        yield f"{len(unknown) - _MOST_SUGGESTIONS} more functions are unknown too."
    if any(missing.suggestions for missing in unknown):
        yield (
            "To keep your own words, save the target and link them to the base's: see Vocabulary "
            "in the pages, or `kmgraph link suggest`."
        )
    yield from aim.notices
    yield from filter(None, (absence_of(snapshot, limit.attribute) for limit in aim.target.limits))


def _guided_path(standings: Standings, top: int | None, progress: Progress) -> GuidedPath | None:
    if (found := clustering.quick_classes(standings.snapshot, progress)) is None:
        return None
    classes = {group.reference: group.members for group in found.classes}
    rows = standings.snapshot.profiles.row_by_name

    def best_first(meshes: tuple[str, ...], most: int | None) -> tuple[Ranked, ...]:
        places = np.sort(standings.place[[rows[name] for name in meshes]])
        return standings.ranked(standings.order[places[:most]])

    references = best_first(tuple(classes), None)
    members = best_first(classes[references[0].mesh], top)
    return GuidedPath(references, members, members[0].rank == 1)


def _result_notices(standings: Standings, other_winner: str | None) -> Iterator[str]:
    contest, target = standings.contest, standings.aim.target
    best, *others = standings.ranked(standings.order[:2])
    if not best.qualifies:
        conditions = {
            "meets every must-have": contest.musts.any(),
            "keeps every limit": target.limits,
        }
        yield f"No system {' and '.join(text for text, is_set in conditions.items() if is_set)}."
    if not contest.scores.coverage.any():
        yield "No system has any of the required functions, so this order means nothing."
    elif other_winner:
        winners = contest.in_order(best.mesh, other_winner)
        yield (
            f"Fit and coverage name different winners: {winners[0]} is closest to the profile, "
            f"and {winners[1]} meets most of the levels. This ranking follows {target.rank_by}."
        )
    for second in others if best.coverage else ():
        apart = max(abs(best.fit - second.fit), abs(best.coverage - second.coverage))
        if apart <= NOISE and best.qualifies == second.qualifies:
            yield f"{best.mesh} and {second.mesh} are level, so their names decide the order."

"""Keep targets in the base, copy them, and compare them as scenarios."""

from collections.abc import Sequence
from dataclasses import dataclass
from dataclasses import replace as replaced

import numpy as np

from kmgraph.display import Table, Tabular
from kmgraph.errors import InputError
from kmgraph.formats.sheets import SheetOptions
from kmgraph.knowledge_base import KnowledgeBase, Outcome
from kmgraph.model.names import tidy
from kmgraph.model.scorecard import Measure
from kmgraph.operations.importing import NO_OPTIONS
from kmgraph.operations.standings import Ranked, Standings, check_not_empty
from kmgraph.operations.targeting import TargetSource, aim_at, resolve


@dataclass(frozen=True)
class Scenario:
    """One saved target, its `winner`, and a result for each of the compared meshes."""

    target: str
    rank_by: Measure
    requirements: int
    must_haves: int
    limits: tuple[str, ...]
    winner: Ranked
    results: tuple[Ranked, ...]


@dataclass(frozen=True)
class Scenarios(Tabular):
    """The `meshes` near the top of any scenario. The one whose worst rank is best comes first."""

    meshes: tuple[str, ...]
    scenarios: tuple[Scenario, ...]

    def table(self) -> Table:
        """Return a header and a row for each mesh, with its rank and score in each scenario."""
        header = [f"{s.target}: {what}" for s in self.scenarios for what in ("rank", s.rank_by)]
        rows: list[list[str | float]] = [[mesh] for mesh in self.meshes]
        for scenario in self.scenarios:
            for row, result in zip(rows, scenario.results, strict=True):
                row += [result.rank, getattr(result, scenario.rank_by)]
        return ("Mesh", *header), rows


def save_target(
    base: KnowledgeBase,
    target: TargetSource = None,
    *,
    saved: str | None = None,
    like: str | None = None,
    name: str | None = None,
    rank_by: Measure | None = None,
    replace: bool = False,
    versions: Sequence[str] = (),
    options: SheetOptions = NO_OPTIONS,
) -> Outcome:
    """Store a target under a `name`: one that is given, a copy of a `saved` one, or `like` a mesh.

    Raises `ConflictError` if a different target has the name and `replace` is not set. Giving
    `versions` replaces only those, and raises `StaleError` if someone changed the target since.
    """
    with base.write(replace=replace, versions=versions) as draft:
        aim = resolve(
            draft.before, target, saved=saved, like=like, rank_by=rank_by, options=options
        )
        named = replaced(aim.target, name=tidy(aim.target.name if name is None else name))
        if not named.name:
            raise InputError("Give the target a name.")
        draft.put("The target", [named], draft.claim_names([named]))
    return draft.outcomes[0]


def scenarios(base: KnowledgeBase, targets: Sequence[str] = (), *, top: int = 5) -> Scenarios:
    """Rank for several saved targets, or for all, and set the `top` meshes of each side by side."""
    snapshot = check_not_empty(base.snapshot())
    entries = snapshot.find_all("target", targets) if targets else snapshot.targets
    if not entries:
        raise InputError("The base has no saved target to compare. Save one first.")
    if top < 1:
        raise InputError(f"Ask for the top 1 or more, not {top}.")
    tried = [Standings(snapshot, aim_at(snapshot, saved=entry.name)) for entry in entries]
    rows = np.unique(np.concatenate([standings.order[:top] for standings in tried]))
    places = np.array([standings.place[rows] for standings in tried])
    rows = rows[np.lexsort((places.sum(axis=0), places.max(axis=0)))]
    return Scenarios(
        tuple(snapshot.profiles.names[row] for row in rows),
        tuple(
            Scenario(
                target.name,
                target.rank_by,
                len(target.requirements),
                sum(ask.must for ask in target.requirements),
                tuple(map(str, target.limits)),
                standings.ranked(standings.order[:1])[0],
                standings.ranked(rows),
            )
            for standings in tried
            for target in [standings.aim.target]
        ),
    )

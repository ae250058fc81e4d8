"""A candidate's score taken apart: by requirement, by module, and against a rival's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from kmgraph.model.names import LabelPath
from kmgraph.model.outline import Branch, outline
from kmgraph.numeric import sensitivity
from kmgraph.numeric.arrays import NOISE
from kmgraph.operations.standings import Gap, Ranked, Standings

Status = Literal["exceeded", "met", "short", "missing", "not assessed"]
Reason = Literal["qualifies", "score", "other measure", "name"]


@dataclass(frozen=True, slots=True)
class Part:
    """What something adds to each score, and what it `lost` of the score that ranks."""

    fit: float
    coverage: float
    lost: float


@dataclass(frozen=True, slots=True)
class RequirementGap(Gap):
    """One requirement of one candidate. The parts of all requirements add up to its scores."""

    status: Status
    part: Part

    @property
    def is_met(self) -> bool:
        """Whether the level is reached."""
        return self.status in ("met", "exceeded")


@dataclass(frozen=True)
class ModuleGap:
    """One module of one candidate. The parts of the outermost modules add up to its scores.

    `share` is the module's part of all that is asked, and `covered` how much of that is reached.
    `functions` names the requirements that are in none of its `submodules`.
    """

    module: str
    requirements: int
    met: int
    share: float
    covered: float
    part: Part
    functions: tuple[str, ...]
    submodules: tuple[ModuleGap, ...]


@dataclass(frozen=True, slots=True)
class Extra:
    """A function that a candidate has, and the target does not ask for."""

    function: str
    modules: LabelPath
    perfection: float


@dataclass(frozen=True)
class Candidate:
    """One mesh, explained. Its coverage would be `highest_coverage` if all unknowns went well."""

    result: Ranked
    highest_coverage: float
    requirements: tuple[RequirementGap, ...]
    modules: tuple[ModuleGap, ...]
    extras: tuple[Extra, ...]

    @property
    def by_function(self) -> dict[str, RequirementGap]:
        """The requirements, keyed by the names that `ModuleGap.functions` has."""
        return {gap.function: gap for gap in self.requirements}


@dataclass(frozen=True, slots=True)
class Edge:
    """A requirement or module in which two meshes differ, with what each has of it.

    `lead` is what it adds to the first one's lead: negative where the second does better.
    """

    name: str
    first: float | None
    second: float | None
    lead: float


@dataclass(frozen=True)
class Lead:
    """Why one mesh beats the next. Each list of edges adds up to the `margin`, largest first."""

    first: Ranked
    second: Ranked
    reason: Reason
    margin: float
    modules: tuple[Edge, ...]
    requirements: tuple[Edge, ...]


@dataclass(frozen=True, slots=True)
class Unmet:
    """A requirement that no mesh meets, with the `best` perfection on offer and who has it."""

    function: str
    level: float
    must: bool
    best: float
    mesh: str | None


def status_of(perfection: float | None, level: float) -> Status:
    """Say in a word how a perfection stands to a level."""
    if perfection is None:
        return "not assessed"
    if abs(perfection - level) <= NOISE:
        return "met"
    return "exceeded" if perfection > level else "short" if perfection else "missing"


def candidate_at(standings: Standings, row: int, highest_coverage: float) -> Candidate:
    """Explain the mesh in one row."""
    parts = sensitivity.parts(standings.contest, [row])
    lost, _ = standings.contest.in_order(parts.fit_lost, parts.coverage_lost)
    table = np.vstack([parts.fit, parts.coverage, lost])
    asked = (parts.coverage + parts.coverage_lost)[0]
    gaps = tuple(
        RequirementGap(
            *(gap.function, gap.modules, gap.level, gap.weight, gap.must, gap.perfection),
            gap.link,
            status_of(gap.perfection, gap.level),
            Part(*part),
        )
        for gap, part in zip(standings.gaps(row), table.T.tolist(), strict=True)
    )

    def module(branch: Branch) -> ModuleGap:
        part, share = (
            Part(*table[:, branch.inside].sum(axis=1).tolist()),
            asked[branch.inside].sum(),
        )
        return ModuleGap(
            branch.label,
            len(branch.inside),
            sum(gaps[place].is_met for place in branch.inside),
            float(share),
            float(part.coverage / share) if share else 0.0,
            part,
            tuple(gaps[place].function for place in branch.own),
            tuple(map(module, branch.below.values())),
        )

    [result] = standings.ranked([row])
    modules = tuple(map(module, outline(standings.aim.paths).sections()))
    return Candidate(result, highest_coverage, gaps, modules, _extras(standings, row))


def lead_of(first: Candidate, second: Candidate, rank_by: str) -> Lead:
    """Say why a candidate ranks above another."""
    one, other = first.result, second.result
    margin = getattr(one, rank_by) - getattr(other, rank_by)
    reason: Reason = "name"
    if one.qualifies != other.qualifies:
        reason = "qualifies"
    elif margin > NOISE:
        reason = "score"
    elif max(one.fit - other.fit, one.coverage - other.coverage) > NOISE:
        reason = "other measure"
    modules = [
        Edge(a.module, a.covered, b.covered, b.part.lost - a.part.lost)
        for a, b in zip(first.modules, second.modules, strict=True)
    ]
    requirements = [
        Edge(a.function, a.perfection, b.perfection, b.part.lost - a.part.lost)
        for a, b in zip(first.requirements, second.requirements, strict=True)
    ]
    return Lead(one, other, reason, margin, _telling(modules), _telling(requirements))


def unmet_in(standings: Standings) -> tuple[Unmet, ...]:
    """Return the requirements that no mesh of the base meets."""
    index, found = standings.contest.occurrences.by_function, []
    for ask, column in zip(standings.aim.target.requirements, standings.aim.columns, strict=True):
        best, mesh = 0.0, None
        if column >= 0 and (start := index.starts[column]) < (stop := index.starts[column + 1]):
            cell = start + index.perfection[start:stop].argmax()
            best, mesh = float(index.perfection[cell]), standings.names[index.mesh[cell]]
        if status_of(best, ask.level) in ("short", "missing"):
            found.append(Unmet(ask.function, ask.level, ask.must, best, mesh))
    return tuple(found)


def _telling(edges: Sequence[Edge]) -> tuple[Edge, ...]:
    return tuple(
        sorted((e for e in edges if abs(e.lead) > NOISE), key=lambda e: -round(e.lead, 12))
    )


def _extras(standings: Standings, row: int) -> tuple[Extra, ...]:
    catalogue, own = standings.snapshot.catalogue, standings.contest.occurrences.take([row])
    best = np.zeros(own.shape[1])
    np.maximum.at(best, own.function, own.perfection)
    asked = set(standings.aim.columns).union(*standings.aim.pools)
    return tuple(
        Extra(catalogue.name(function.iri), function.modules, float(best[function.position]))
        for function in catalogue
        if best[function.position] and function.position not in asked
    )

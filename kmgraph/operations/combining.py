"""The best set of meshes for a target, or the cheapest that meets it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kmgraph import numeric
from kmgraph.display import Table, Tabular
from kmgraph.errors import InputError
from kmgraph.formats.sheets import SheetOptions
from kmgraph.knowledge_base import KnowledgeBase, Snapshot
from kmgraph.model.attributes import Limit, shown
from kmgraph.model.expression import operand
from kmgraph.model.names import LabelPath, fold
from kmgraph.numeric import combination
from kmgraph.numeric.combination import Goal
from kmgraph.operations.aim import Aim
from kmgraph.operations.gaps import Status, status_of
from kmgraph.operations.importing import NO_OPTIONS
from kmgraph.operations.prices import COST, cost_attribute, costs_by_row
from kmgraph.operations.selecting import target_notices, unknown_functions
from kmgraph.operations.standings import broken_limits, check_not_empty
from kmgraph.operations.targeting import TargetSource, aim_at
from kmgraph.progress import Progress, silent

SECONDS = 10.0
MOST_SECONDS = 600.0


@dataclass(frozen=True, slots=True)
class Supply:
    """A requirement, and the mesh of the set that covers most of it, if any has it.

    `perfection` is None if none is known to have it, and some were not assessed.
    """

    function: str
    modules: LabelPath
    level: float
    must: bool
    mesh: str | None
    perfection: float | None
    status: Status


@dataclass(frozen=True, slots=True)
class Member:
    """A mesh of the set. It `supplies` so many requirements, and covers so much `alone`."""

    mesh: str
    owned: bool
    retirable: bool
    cost: float | None
    supplies: int
    alone: float


@dataclass(frozen=True)
class Combination(Tabular):
    """The `meshes` to get, their `cost`, and their `coverage` together with the owned ones.

    The set is `feasible` if it meets every must-have and, under the goal "cost", the coverage
    asked for. Otherwise it is the nearest miss, and `missed` has the requirements at fault.
    `optimal` says that it is proved that no set is better. If it is not, no set can pass `bound`:
    a coverage, or under the goal "cost" a cost (without costs, a number of meshes).
    The `retirable` owned meshes can all go with no loss. `expression` is the set for `derive`.
    """

    target: str
    goal: Goal
    at_most: int | None
    budget: float | None
    meshes: tuple[str, ...]
    coverage: float
    cost: float | None
    cost_attribute: str
    optimal: bool
    bound: float
    feasible: bool
    missed: tuple[str, ...]
    retirable: tuple[str, ...]
    members: tuple[Member, ...]
    supplies: tuple[Supply, ...]
    expression: str
    verdict: str
    notices: tuple[str, ...]

    def table(self) -> Table:
        """Return a header and a row for each requirement."""
        return ("Function", "Level", "Must", "Supplied by", "Perfection", "Status"), (
            [row.function, row.level, "yes" * row.must, row.mesh, row.perfection, row.status]
            for row in self.supplies
        )


def combine(
    base: KnowledgeBase,
    target: TargetSource = None,
    *,
    saved: str | None = None,
    like: str | None = None,
    at_most: int | None = None,
    budget: float | None = None,
    owned: Sequence[str] = (),
    goal: Goal = "coverage",
    meets: float = 1.0,
    cost: str = COST,
    seconds: float = SECONDS,
    options: SheetOptions = NO_OPTIONS,
    progress: Progress = silent,
) -> Combination:
    """Find the set of `at_most` so many meshes that covers most of a target, within a `budget`.

    The goal "cost" asks instead for the cheapest set whose coverage `meets` a share from 0 to 1.
    Must-haves come before either. Meshes already `owned` are free, and not counted. `cost` names
    the attribute with the prices. The target's upper limit on it is the budget of the whole set,
    unless one is given; its other limits bar single meshes. The search stops after `seconds`.
    """
    snapshot = check_not_empty(base.snapshot())
    aim = aim_at(snapshot, target, saved=saved, like=like, options=options)
    wish = Wish(at_most, budget, owned, goal, meets, cost, seconds)
    return combination_for(snapshot, aim, wish, progress)


@dataclass(frozen=True)
class Wish:
    """What kind of set is wanted. See `combine`."""

    at_most: int | None = None
    budget: float | None = None
    owned: Sequence[str] = ()
    goal: Goal = "coverage"
    meets: float = 1.0
    cost: str = COST
    seconds: float = SECONDS


def combination_for(
    snapshot: Snapshot, aim: Aim, wish: Wish, progress: Progress = silent
) -> Combination:
    """Find the set for a target that is resolved already."""
    if wish.seconds > MOST_SECONDS:
        raise InputError(f"The search can take at most {MOST_SECONDS:g} seconds.")
    wish = replace(wish, cost=cost_attribute(snapshot, wish.cost))
    profiles, asks = aim.profiles, aim.target.requirements
    budget, limits = _budget_apart(aim.target.limits, wish)
    costs = costs_by_row(snapshot, wish.cost, needed=budget is not None or fold(wish.cost) != COST)
    is_owned = np.zeros(len(profiles.names), np.bool_)
    is_owned[[profiles.row[entry.iri] for entry in snapshot.find_all("mesh", wish.owned)]] = True
    barred = np.array(list(map(bool, broken_limits(snapshot, limits)))) & ~is_owned
    table = numeric.best_perfections(profiles.occurrences, aim.columns)
    table[barred] = 0
    found = combination.combine(
        table,
        aim.levels,
        weight=aim.weights,
        must=[ask.must for ask in asks],
        at_most=wish.at_most,
        cost=costs,
        budget=budget,
        owned=np.flatnonzero(is_owned),
        goal=wish.goal,
        meets=wish.meets,
        seconds=wish.seconds,
        progress=progress,
    )
    names, alone = profiles.names, aim.scores().coverage
    rows = [*found.chosen, *np.flatnonzero(is_owned).tolist()]
    members = tuple(
        Member(
            names[row],
            bool(is_owned[row]),
            row in found.retirable,
            None if costs is None or math.isnan(costs[row]) else costs[row],
            found.supplier.count(row),
            float(alone[row]),
        )
        for row in rows
    )
    unknown = set(profiles.unassessed.take(rows).function.tolist()) if rows else set()
    supplies = []
    for place, (ask, row) in enumerate(zip(asks, found.supplier, strict=True)):
        lacking = None if aim.columns[place] in unknown else 0.0
        mesh, has = (names[row], float(table[row, place])) if row >= 0 else (None, lacking)
        wanted = ask.function, aim.paths[place], ask.level, ask.must
        supplies.append(Supply(*wanted, mesh, has, status_of(has, ask.level)))
    unpriced = sum(map(math.isnan, costs or ())) if budget is not None or wish.goal == "cost" else 0
    return Combination(
        aim.target.name,
        wish.goal,
        wish.at_most,
        budget,
        tuple(names[row] for row in found.chosen),
        found.coverage,
        found.cost,
        wish.cost,
        found.optimal,
        found.bound,
        found.feasible,
        tuple(asks[place].function for place in found.missed),
        tuple(names[row] for row in found.retirable),
        members,
        tuple(supplies),
        " + ".join(operand(member.mesh) for member in members if not member.retirable),
        _verdict(found, wish, priced=costs is not None),
        (
            *target_notices(snapshot, aim, unknown_functions(snapshot, aim)),
            *_notices(wish, int(barred.sum()), unpriced, priced=costs is not None),
        ),
    )


def _budget_apart(limits: Sequence[Limit], wish: Wish) -> tuple[float | None, list[Limit]]:
    """Return the budget of the whole set, and the limits that each mesh has to keep."""
    budgets, others = [], []
    for limit in limits:
        if fold(limit.attribute) == fold(wish.cost) and limit.at_most is not None:
            budgets.append(limit.at_most)
            limit = Limit(limit.attribute, None, limit.at_least, limit.equals)
        if limit != Limit(limit.attribute):
            others.append(limit)
    return min(budgets, default=None) if wish.budget is None else wish.budget, others


def _verdict(found: combination.Combination, wish: Wish, *, priced: bool) -> str:
    if found.optimal and not found.feasible:
        return "It is proved that no set meets these conditions. This is the nearest miss."
    better = "covers more" if wish.goal == "coverage" else "is cheaper" if priced else "is smaller"
    if found.optimal:
        return f"It is proved that no other set within these conditions {better}."
    stopped = f"The search stopped at its limit of {wish.seconds:g} seconds"
    if not found.feasible:
        return f"{stopped}, before it found a set that meets these conditions."
    if wish.goal == "coverage":
        gain = found.bound - found.coverage
        return f"{stopped}. No set covers more than {found.bound:.4f}, which is {gain:.4f} more."
    least = f"costs less than {shown(round(found.bound, 2))}"
    return f"{stopped}. No set {least if priced else f'has fewer than {found.bound:g} systems'}."


def _notices(wish: Wish, barred: int, unpriced: int, *, priced: bool) -> Iterator[str]:
    if barred:
        yield f"Systems left out because they break a limit of the target: {barred:,}."
    if unpriced:
        yield f"Systems that cannot be bought because their {wish.cost} is not known: {unpriced:,}."
    if wish.goal == "cost" and not priced:
        yield f"No system has a {wish.cost}, so the smallest set counts as the cheapest."

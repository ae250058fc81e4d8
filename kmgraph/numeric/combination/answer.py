"""From a caller's arrays to an explained combination."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from kmgraph.display import Table, Tabular
from kmgraph.errors import InputError
from kmgraph.numeric import arrays, selection
from kmgraph.numeric.arrays import NOISE, Flags, Floats, Indices
from kmgraph.numeric.combination import heuristics
from kmgraph.numeric.combination.effort import Effort
from kmgraph.numeric.combination.problem import Criterion, Limits, Problem
from kmgraph.numeric.combination.search import Search
from kmgraph.progress import Progress, silent

Goal = Literal["coverage", "cost"]

_TIE_WORK = 5e7
"""The array cells that may be read to settle one kind of tie."""


@dataclass(frozen=True)
class Combination(Tabular):
    """The `chosen` meshes, and what they achieve together with the owned ones.

    `cost` is that of the chosen meshes, or None if it is not known. The set is `feasible` if it
    meets every must-have and, under the goal "cost", reaches the coverage asked for. If not, it is
    the nearest miss, and `missed` lists the requirements at fault.

    `optimal` says that no set is better, which for a nearest miss proves that none is feasible.
    `bound` is the highest coverage, or under the goal "cost" the lowest cost (the fewest meshes
    without costs), that a better set could have. It equals this set's own if that is optimal.

    `supplier` has the mesh that covers most of each requirement, or -1. It names none of the
    `retirable`: the owned meshes that can all go together with no loss.
    """

    chosen: tuple[int, ...]
    coverage: float
    cost: float | None
    feasible: bool
    missed: tuple[int, ...]
    optimal: bool
    bound: float
    supplier: tuple[int, ...]
    retirable: tuple[int, ...]

    def table(self) -> Table:
        """Return the mesh that supplies each requirement, if any does."""
        rows = ((at, mesh if mesh >= 0 else None) for at, mesh in enumerate(self.supplier))
        return ("Requirement", "Supplier"), rows

    def caption(self) -> str:
        """Name the set, and say how good it is."""
        return (
            f"Meshes {list(self.chosen)} give a coverage of {self.coverage:.4f}. This is "
            f"{'' if self.optimal else 'not '}proved optimal."
            + " It does not meet the target."
            * (not self.feasible)
        )


def combine(
    perfections: ArrayLike,
    level: ArrayLike,
    *,
    weight: ArrayLike | None = None,
    must: ArrayLike | None = None,
    at_most: int | None = None,
    cost: ArrayLike | None = None,
    budget: float | None = None,
    owned: ArrayLike = (),
    goal: Goal = "coverage",
    meets: float = 1.0,
    seconds: float = 10.0,
    progress: Progress = silent,
) -> Combination:
    """Return the best set of meshes to add to the `owned` ones, which are free and not counted.

    `perfections` is meshes × requirements. `level`, `weight` and `must` (true or false) have one
    value for each requirement, and `cost` one for each mesh. A set has `at_most` so many meshes and
    stays within `budget`. A cost of NaN is unknown, which bars the mesh under a budget or the goal
    "cost".

    The goal "coverage" asks for the highest coverage; ties go to fewer meshes, then to the cheaper
    set. The goal "cost" asks for the cheapest set (without costs, the smallest) whose coverage
    reaches `meets`; ties go to fewer meshes, then to more coverage. Must-haves come before either:
    the nearest miss meets as many as it can, and then covers most. After `seconds` the best set so
    far is returned.

    Raises InputError for a value out of range, lists of the wrong length, a budget without costs or
    a target that requires nothing.

    >>> found = combine([[1.0, 0.0], [0.6, 0.6], [0.0, 0.8]], [1, 1], at_most=2)
    >>> found.chosen, found.coverage, found.optimal, found.supplier
    ((0, 2), 0.9, True, (0, 2))
    """
    effort = Effort(_amount(seconds, "The time limit"), progress)
    table, levels, weights, musts = _requirements(perfections, level, weight, must)
    if goal not in get_args(Goal):
        raise InputError(f'The goal must be "coverage" or "cost", not {goal!r}.')
    if budget is not None and cost is None:
        raise InputError("A budget needs the cost of each mesh.")
    if _amount(meets, "The coverage to reach") > 1:
        raise InputError(f"The coverage to reach must be from 0 to 1, not {meets}.")
    count = len(table) if at_most is None else arrays.whole_number(at_most, "The most meshes", 0)
    money = math.inf if budget is None else _amount(budget, "The budget") * (1 + NOISE)
    costs = np.zeros(len(table)) if cost is None else _costs(cost, len(table))
    held = np.unique(arrays.indices(owned, "Owned meshes", 0, len(table) - 1)).astype(np.int64)

    reached = np.minimum(table, levels)
    shares = weights / (weights * levels).sum()
    met = selection.meets(table[:, musts], levels[musts])
    unknown = np.isnan(costs)
    prices = np.where(unknown, 2 * costs[~unknown].sum() + 1, costs)
    allowed = (prices <= money) & ~(unknown & (goal == "cost" or budget is not None))
    problem = Problem.of(reached * shares, met, prices, held, allowed)

    def coverage_of(meshes: Indices) -> float:
        covered = reached[meshes].max(axis=0, initial=0)
        return float((weights * covered).sum() / (weights * levels).sum())

    everything = np.append(held, problem.meshes)
    ceiling = coverage_of(everything)
    limits = Limits(math.inf, min(count, len(table)), money)
    if goal == "coverage":
        rows, optimal, floor = _most_covering(problem, limits, effort)
    else:
        enough = max(ceiling - meets, 0.0) if met[everything].any(axis=0).all() else 0.0
        rows, optimal, floor = _cheapest(problem, limits, enough, cost is not None, effort)

    chosen = np.sort(problem.meshes[rows])
    together = np.append(held, chosen)
    coverage = coverage_of(together)
    short = ~selection.meets(reached[together].max(axis=0, initial=0), levels)
    too_little = goal == "cost" and coverage < meets - 2 * NOISE
    missed = np.flatnonzero(short & (musts | (too_little & (weights > 0))))
    bound = floor
    if goal == "coverage":
        lost = float(problem.left(rows)[: problem.musts].sum())
        bound = coverage if optimal else max(ceiling - max(floor - lost, 0.0), coverage)
    reached[:, (weights == 0) & ~musts] = 0
    retirable = _retirable(reached, held, chosen, costs)
    return Combination(
        chosen=tuple(chosen.tolist()),
        coverage=coverage,
        cost=None if cost is None or unknown[chosen].any() else float(costs[chosen].sum()),
        feasible=not len(missed),
        missed=tuple(missed.tolist()),
        optimal=optimal,
        bound=bound,
        supplier=_suppliers(reached, [m for m in together.tolist() if m not in retirable]),
        retirable=retirable,
    )


def _most_covering(
    problem: Problem, limits: Limits, effort: Effort
) -> tuple[list[int], bool, float]:
    """Return the rows with the least deficit, whether that is proved, and a floor under it."""
    search = _least_deficit(problem, limits, 0.0, effort)
    optimal = search.run()
    rows = _untied(problem, limits, search.best, "deficit", ("size", "cost"), effort)
    return rows, optimal, search.floor


def _cheapest(
    problem: Problem, limits: Limits, enough: float, priced: bool, effort: Effort
) -> tuple[list[int], bool, float]:
    """Return the cheapest rows with a deficit of `enough`, or else with the least there is."""
    nearest = _least_deficit(problem, limits, enough, effort)
    settled = nearest.run()
    deficit = max(enough, problem.measure(nearest.best).deficit)
    limits = limits.but("deficit", deficit + problem.noise("deficit", deficit))
    criterion: Criterion = "cost" if priced else "size"
    search = Search(problem, criterion, limits, nearest.best, effort)
    search.offer(heuristics.greedy(problem, limits, effort, thrifty=priced))
    optimal = settled and search.run()
    rows = _untied(problem, limits, search.best, criterion, ("size", "deficit"), effort)
    return rows, optimal, search.floor


def _least_deficit(problem: Problem, limits: Limits, enough: float, effort: Effort) -> Search:
    """Return a search for the least deficit, started from the best set that comes easily."""
    enough += NOISE
    search = Search(problem, "deficit", limits, [], effort, enough)
    for thrifty in (False, True) if math.isfinite(limits.cost) else (False,):
        rows = heuristics.greedy(problem, limits.but("deficit", enough), effort, thrifty=thrifty)
        if problem.measure(rows).deficit > enough:
            rows = heuristics.swapped(problem, rows, limits.cost, effort)
        search.offer(rows)
    return search


def _untied(
    problem: Problem,
    limits: Limits,
    rows: list[int],
    settled: Criterion,
    ties: tuple[Criterion, ...],
    effort: Effort,
) -> list[int]:
    """Improve each of `ties` in turn, as far as a fixed amount of work goes, at no loss."""

    def holding(criterion: Criterion) -> Limits:
        value = getattr(problem.measure(rows), criterion)
        slack = 0 if criterion == "size" else problem.noise(criterion, value)
        return limits.but(criterion, value + slack)

    limits = holding(settled)
    for criterion in ties:
        if criterion != settled and getattr(problem.measure(rows), criterion) > 0:
            effort.most_work = effort.work + _TIE_WORK
            search = Search(problem, criterion, limits, rows, effort)
            search.run()
            rows = search.best
        limits = holding(criterion)
    return heuristics.trimmed(problem, rows, limits.deficit)


def _retirable(reached: Floats, owned: Indices, chosen: Indices, costs: Floats) -> tuple[int, ...]:
    """Return owned meshes that nothing depends on. The dearest go first, then the weakest."""
    if not len(owned):
        return ()
    owned = owned[np.lexsort((-owned, reached[owned].sum(axis=1), -np.nan_to_num(costs[owned])))]
    bought = reached[chosen].max(axis=0, initial=0)
    best = np.maximum(reached[owned].max(axis=0), bought)
    gone = heuristics.spare(best - reached[owned], best - bought, NOISE)
    return tuple(sorted(owned[gone].tolist()))


def _suppliers(reached: Floats, meshes: list[int]) -> tuple[int, ...]:
    """Return for each requirement the first of `meshes` that covers most of it, or -1."""
    best = np.vstack((np.zeros(reached.shape[1]), reached[meshes])).argmax(axis=0)
    return tuple(np.array([-1, *meshes])[best].tolist())


def _requirements(
    perfections: ArrayLike, level: ArrayLike, weight: ArrayLike | None, must: ArrayLike | None
) -> tuple[Floats, Floats, Floats, Flags]:
    table = arrays.numbers(perfections, "Perfections (meshes × requirements)", 2)
    arrays.check_range(table, "Perfections", 0, 1)
    levels = arrays.degrees(level, "Levels")
    if table.shape[1] != len(levels):
        raise InputError(
            f"There are {len(levels)} levels, but perfections for {table.shape[1]} requirements."
        )
    weights = selection.relative_weights(levels, weight)
    musts = selection.flags(must, "Must-haves", len(levels)) & (levels > 0)
    return np.ascontiguousarray(table, dtype=np.float64), levels, weights, musts


def _costs(cost: ArrayLike, meshes: int) -> Floats:
    costs = arrays.numbers(cost, "Costs", 1).astype(np.float64)
    if len(costs) != meshes:
        raise InputError(f"There are {meshes} meshes, but {len(costs)} costs.")
    arrays.check_range(costs[~np.isnan(costs)], "Costs", 0, 1e100)
    return costs


def _amount(value: float, name: str) -> float:
    number = arrays.numbers(value, name)
    if number.shape or not number >= 0:
        raise InputError(f"{name} must be one number, 0 or more, not {value!r}.")
    return float(number)

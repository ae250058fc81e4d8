"""Branch and bound: the set that is least in one criterion, within limits on all three."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kmgraph.numeric.arrays import NOISE, Floats, Indices
from kmgraph.numeric.combination import heuristics, triples
from kmgraph.numeric.combination.effort import Effort, ExhaustedError
from kmgraph.numeric.combination.problem import Criterion, Limits, Problem
from kmgraph.numeric.combination.relaxation import Relaxation, tightened

_ROOT_STEPS, _STEPS = 400, 12
"""The subgradient steps at the root, and at a node that starts from its parent's thresholds."""


class _Node(NamedTuple):
    """The sets that have all of `rows`, and otherwise only `candidates`.

    Each row of `thresholds` is a start for the relaxation.
    """

    rows: list[int]
    candidates: Indices
    thresholds: Floats


class _Plan(NamedTuple):
    """The candidates in `order`, of whose `firsts` every better set has one.

    `ranks` are their places in the relaxation's own order, unless this order is another.
    """

    order: Indices
    firsts: int
    ranks: Indices | None
    relaxed: Relaxation
    scarce: Criterion
    thresholds: Floats


class Search:
    """Improves on the set `best`. `floor` is a value of the criterion that no set gets below.

    A search for the least deficit ends early at a deficit of `enough`.
    """

    def __init__(
        self,
        problem: Problem,
        criterion: Criterion,
        limits: Limits,
        best: list[int],
        effort: Effort,
        enough: float = 0.0,
    ) -> None:
        self._problem, self._criterion, self._limits = problem, criterion, limits
        self._effort, self._enough = effort, enough
        self.floor = 0.0
        self._keep(best)

    def offer(self, rows: list[int]) -> None:
        """Keep a set if it is within the limits and better than the best so far."""
        if self._limits.admit(self._problem.measure(rows)):
            self._keep(rows)

    def run(self) -> bool:
        """Search, and return whether `best` is proved to be the best."""
        if self._value > self._enough:
            self.offer([])
        stack = [self._root()]
        try:
            while stack and self._value > self._enough:
                if (node := next(stack[-1], None)) is None:
                    stack.pop()
                else:
                    stack.append(self._branches(node))
        except ExhaustedError:
            self.floor = min(self.floor, self._value)
            return False
        self.floor = self._value
        return True

    def _root(self) -> Iterator[_Node]:
        # The ideal thresholds lie between the best and the second best deficit of the best set.
        start = self._problem.start
        best, second = np.sort([*self._problem.deficits[self.best], start, start], axis=0)[:2]
        yield _Node([], np.arange(len(self._problem.cost)), np.array([(best + second) / 2, second]))

    def _keep(self, rows: list[int]) -> None:
        problem, criterion = self._problem, self._criterion
        if criterion != "deficit":
            rows = heuristics.trimmed(problem, rows, self._limits.deficit)
        self.best = rows
        self._value: float = getattr(problem.measure(rows), criterion)
        self._limits = self._limits.but(criterion, problem.below(criterion, self._value))

    def _room(self, rows: list[int]) -> Limits:
        """Return the limits on what is added to `rows`."""
        deficit, size, cost = self._limits
        return Limits(deficit, size - len(rows), cost - float(self._problem.cost[rows].sum()))

    def _branches(self, node: _Node) -> Iterator[_Node]:
        """Settle a node, or yield the nodes that it splits into."""
        candidates, deficits, left = self._candidates(node)
        room, cost = self._room(node.rows), self._problem.cost[candidates]
        if not len(candidates) or deficits.min(axis=0).sum() > room.deficit:
            return
        totals = deficits.sum(axis=1)
        self._offer_singles(node.rows, candidates, totals)
        room = self._room(node.rows)
        places = min(room.size, int(np.sort(cost).cumsum().searchsorted(room.cost, "right")))
        if places < 2 or room.deficit < 0:
            return
        # Meshes gain no more together than the sum of what each gains alone.
        whole = left.sum()
        if np.sort(whole - totals)[-int(places) :].sum() < whole * (1 - NOISE) - room.deficit:
            return
        if places == 2:
            self._finish(node.rows, candidates, deficits, left, None)
            return

        # A deficit that alone breaks the limit may as well be endless, which tightens the bounds.
        if (left > room.deficit).any():
            deficits = np.where(deficits > room.deficit, np.inf, deficits)
        if (plan := self._plan(node, deficits, left, cost, places)) is None:
            return
        candidates = candidates[plan.order]
        if places == 3:
            deficits = np.minimum(deficits[plan.order], left)
            self._finish(node.rows, candidates, deficits, left, plan)
            return
        del deficits
        for first in range(plan.firsts):
            if plan.ranks is not None:
                room, rank = self._room(node.rows), plan.ranks[first]
                limit = room.cost if plan.scarce == "cost" else min(places, room.size)
                if plan.relaxed.price_from(room.deficit)[rank] > limit:
                    return
                if not node.rows:
                    self._raise_floor(plan.relaxed, plan.scarce, limit, rank)
            rows = [*node.rows, int(candidates[first])]
            yield _Node(rows, candidates[first + 1 :], plan.thresholds)

    def _plan(
        self, node: _Node, deficits: Floats, left: Floats, cost: Floats, places: float
    ) -> _Plan | None:
        """Return the narrowest way to split a node, or None if its bounds rule it out."""
        room, columns = self._room(node.rows), np.flatnonzero(self._problem.left(node.rows) > 0)
        urgent, hopeful = left > room.deficit, np.ones(len(cost), np.bool_)
        for scarce, prices, limit in self._scarce(cost, room, places):
            relaxed = tightened(
                deficits,
                node.thresholds[:, columns],
                np.where(urgent, np.inf, left),
                prices,
                allowed=room.deficit,
                limit=limit,
                steps=0 if places == 3 else _STEPS if node.rows else _ROOT_STEPS,
                effort=self._effort,
            )
            if not node.rows:
                self._raise_floor(relaxed, scarce, limit, 0)
            if relaxed.price(room.deficit) > limit:
                return None
            hopeful &= relaxed.price_with(room.deficit) <= limit

        thresholds = np.zeros((1, len(self._problem.start)))
        thresholds[0, columns] = relaxed.thresholds
        ranks = np.flatnonzero(hopeful[relaxed.order])
        order = relaxed.order[ranks]
        firsts = int((relaxed.price_from(room.deficit)[ranks] <= limit).sum())
        # Every set needs a mesh that mends each urgent column, and few meshes may do so.
        menders = np.isfinite(deficits[:, urgent][order])
        if urgent.any() and (counts := menders.sum(axis=0)).min() < firsts:
            order = order[np.argsort(~menders[:, counts.argmin()], kind="stable")]
            return _Plan(order, int(counts.min()), None, relaxed, scarce, thresholds)
        return _Plan(order, firsts, ranks, relaxed, scarce, thresholds)

    def _candidates(self, node: _Node) -> tuple[Indices, Floats, Floats]:
        """Return the affordable meshes that help, their deficits, and the deficits left."""
        problem, room = self._problem, self._room(node.rows)
        left = problem.left(node.rows)
        affordable = (problem.cost[node.candidates] <= room.cost) & (room.size >= 1)
        candidates = node.candidates[affordable]
        self._effort.spend(4 * len(candidates) * len(left))
        deficits = problem.deficits[candidates]
        if node.rows:
            columns = np.flatnonzero(left > 0)
            deficits, left = deficits.take(columns, axis=1), left[columns]
            helpful = (deficits < left).any(axis=1)
            candidates, deficits = candidates[helpful], np.minimum(deficits[helpful], left)
        return candidates, deficits, left

    def _offer_singles(self, rows: list[int], candidates: Indices, totals: Floats) -> None:
        if (enough := totals <= self._limits.deficit).any():
            values = self._problem.cost[candidates] if self._criterion == "cost" else totals
            self.offer([*rows, int(candidates[np.where(enough, values, np.inf).argmin()])])

    def _scarce(
        self, cost: Floats, room: Limits, places: float
    ) -> Iterator[tuple[Criterion, Floats, float]]:
        """Yield each limit that binds, with every mesh's price. The last one orders the search."""
        money_binds = math.isfinite(room.cost) and cost.sum() > room.cost
        if not money_binds or room.size == places < len(cost):
            yield "size", np.ones(len(cost)), places
        if money_binds:
            yield "cost", cost, room.cost

    def _raise_floor(
        self, relaxed: Relaxation, scarce: Criterion, limit: float, first: int
    ) -> None:
        """Note what the root's relaxation proves once its branches before `first` are done."""
        if self._criterion == "deficit":
            self.floor = max(self.floor, relaxed.deficit(limit, first))
        elif self._criterion == scarce:
            self.floor = max(self.floor, float(relaxed.price_from(self._limits.deficit)[first]))

    def _finish(
        self,
        rows: list[int],
        candidates: Indices,
        deficits: Floats,
        left: Floats,
        plan: _Plan | None,
    ) -> None:
        """Try every way to add two meshes, or three by a `plan`."""
        musts = int((self._problem.left(rows)[: self._problem.musts] > 0).sum())
        firsts, thresholds = (plan.firsts, plan.relaxed.thresholds) if plan else (None, left)
        table = triples.Table(deficits, left, self._problem.cost[candidates], musts, thresholds)
        by_cost = self._criterion == "cost"
        for found in triples.find(table, firsts, lambda: self._room(rows), by_cost, self._effort):
            self.offer([*rows, *candidates[found].tolist()])
            if self._value <= self._enough or self._room(rows).size < 1:
                return

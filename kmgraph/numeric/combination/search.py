"""Branch and bound: the set that is least in one criterion, within limits on all three."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kmgraph.numeric.arrays import Floats, Indices
from kmgraph.numeric.combination import heuristics, triples
from kmgraph.numeric.combination.effort import Effort, ExhaustedError
from kmgraph.numeric.combination.problem import Criterion, Limits, Problem
from kmgraph.numeric.combination.relaxation import Relaxation, tightened

_ROOT_STEPS, _STEPS, _STEPS_FOR_THREE = 150, 12, 0


class _Node(NamedTuple):
    """The sets that have all of `rows`, and otherwise only `candidates`."""

    rows: list[int]
    candidates: Indices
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
        problem = self._problem
        self.offer([])
        root = _Node([], np.arange(len(problem.cost)), problem.start)
        stack = [iter([root])]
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
        self._offer_singles(node.rows, candidates, deficits.sum(axis=1))
        room = self._room(node.rows)
        places = min(room.size, int(np.sort(cost).cumsum().searchsorted(room.cost, "right")))
        if places < 2 or room.deficit < 0:
            return
        if places == 2:
            self._finish(node.rows, candidates, deficits, left, None)
            return

        # A deficit that alone breaks the limit may as well be endless, which tightens the bounds.
        urgent = left > room.deficit
        if urgent.any():
            deficits = np.where(deficits > room.deficit, np.inf, deficits)
        columns = np.flatnonzero(self._problem.left(node.rows) > 0)
        ceiling = np.where(urgent, np.inf, left)
        thresholds = np.minimum(node.thresholds[columns], ceiling)
        steps = _STEPS_FOR_THREE if places == 3 else _STEPS if node.rows else _ROOT_STEPS
        hopeful = np.ones(len(candidates), np.bool_)
        for scarce, prices, limit in self._scarce(cost, room, places):
            relaxed = tightened(
                deficits,
                thresholds,
                ceiling,
                prices,
                allowed=room.deficit,
                limit=limit,
                steps=steps,
                effort=self._effort,
            )
            if not node.rows:
                self._raise_floor(relaxed, scarce, limit, 0)
            if relaxed.price(room.deficit) > limit:
                return
            hopeful &= relaxed.price_with(room.deficit) <= limit

        order = relaxed.order[hopeful[relaxed.order]]
        firsts = int((relaxed.price_from(room.deficit) <= limit)[hopeful[relaxed.order]].sum())
        menders = np.isfinite(deficits[:, urgent][order])
        by_menders = urgent.any() and menders.sum(axis=0).min() < firsts
        if by_menders:
            mends = menders[:, menders.sum(axis=0).argmin()]
            order, firsts = np.append(order[mends], order[~mends]), int(mends.sum())
        if places == 3 and triples.worth_compiling(firsts, len(order), len(left), self._effort):
            self._finish(
                node.rows, candidates[order], np.minimum(deficits[order], left), left, firsts
            )
            return

        del deficits, menders
        passed_on = np.zeros(len(node.thresholds))
        passed_on[columns] = relaxed.thresholds
        place = relaxed.order.argsort()
        for first in range(firsts):
            if not by_menders:
                room = self._room(node.rows)
                limit = room.cost if scarce == "cost" else min(limit, room.size)
                if relaxed.price_from(room.deficit)[place[order[first]]] > limit:
                    return
                if not node.rows:
                    self._raise_floor(relaxed, scarce, limit, place[order[first]])
            rows = [*node.rows, int(candidates[order[first]])]
            yield _Node(rows, candidates[order[first + 1 :]], passed_on)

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
        if not money_binds or places == min(room.size, 3) or room.size == places < len(cost):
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
        firsts: int | None,
    ) -> None:
        """Try every way to add two meshes, or three of which one is among the `firsts`."""
        musts = int((self._problem.left(rows)[: self._problem.musts] > 0).sum())
        table = triples.Table(deficits, left, self._problem.cost[candidates], musts)
        by_cost = self._criterion == "cost"
        for found in triples.find(table, firsts, lambda: self._room(rows), by_cost, self._effort):
            self.offer([*rows, *candidates[found].tolist()])
            if self._value <= self._enough or self._room(rows).size < 1:
                return

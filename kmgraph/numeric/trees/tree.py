"""A grown tree: its nodes, its rules, its predictions, and pruning it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from kmgraph import display
from kmgraph.numeric import arrays
from kmgraph.numeric.arrays import Floats, Indices
from kmgraph.numeric.case_table import Condition, Table
from kmgraph.numeric.trees.polynomials import Basis, Polynomial
from kmgraph.numeric.trees.sample import Sample, Scale


@dataclass(frozen=True, eq=False)
class Node(display.Brief):
    """The rows that pass every condition from the root to here.

    `parent` and `children` are positions in `Tree.nodes`, and `condition` labels the branch from
    the parent. `value` is the midpoint of the rows' commonest class, or in a model tree their mean.
    """

    parent: int | None
    children: tuple[int, ...]
    depth: int
    condition: Condition | None
    rows: Indices
    value: float
    polynomial: Polynomial | None = field(default=None, repr=False)


@dataclass(frozen=True, eq=False)
class Rule(display.Brief):
    """The way to one node, as one condition per column, with the node's rows and value."""

    node: int
    conditions: tuple[Condition, ...]
    rows: Indices
    value: float


@dataclass(frozen=True, eq=False)
class Tree(display.Tabular):
    """A binary tree. `nodes` starts at the root, and lists a left subtree before the right one.

    A tree of classes has their `scale`. A tree with polynomials in its leaves has their `basis`.
    """

    data: Table = field(repr=False)
    nodes: tuple[Node, ...]
    scale: Scale | None = None
    basis: Basis | None = field(default=None, repr=False)

    def predict(self, queries: ArrayLike) -> Floats:
        """Return an estimate for each row of `queries`, in which NaN is a missing value."""
        values = self.data.queries(queries)
        estimates = np.empty(len(values))
        terms = self.basis.expand(values) if self.basis else values
        for at, rows in self._visits(values):
            if not self.nodes[at].children:
                estimates[rows] = _estimates(self.nodes[at], terms[rows])
        return estimates

    def rule_for(self, query: ArrayLike) -> Rule:
        """Return the rule that applies to one row."""
        *_, (leaf, _) = self._visits(self.data.queries(query, 1)[None])
        return self._rule(leaf)

    def rules(self) -> tuple[Rule, ...]:
        """Return a rule for each leaf, from left to right. Exactly one applies to any row."""
        return tuple(self._rule(at) for at, node in enumerate(self.nodes) if not node.children)

    def table(self) -> display.Table:
        """Return a row for each rule. Its value is a class's midpoint, or else its rows' mean."""
        gappy = set(np.isnan(self.data.values).nonzero()[1].tolist())

        def worded(condition: Condition) -> str:
            has_gaps = condition.column in gappy
            return str(condition if has_gaps else replace(condition, or_missing=False))

        return ("If", "Rows", "Value"), (
            [" and ".join(map(worded, rule.conditions)) or "always", len(rule.rows), rule.value]
            for rule in self.rules()
        )

    def pruned(self, table: ArrayLike, outcome: ArrayLike) -> Tree:
        """Return the tree without the subtrees that do not lower its error on other rows.

        The error is the number of wrong classes, or for a model tree the sum of squares.
        """
        held = Sample.checked(table, outcome, ())
        values, truth = self.data.queries(held.table.values[held.rows]), held.known
        terms = self.basis.expand(values) if self.basis else values
        error = np.zeros(len(self.nodes))
        for at, rows in self._visits(values):
            estimates = _estimates(self.nodes[at], terms[rows])
            if self.scale:
                error[at] = np.sum(
                    self.scale.classify(estimates) != self.scale.classify(truth[rows])
                )
            else:
                error[at] = np.sum((estimates - truth[rows]) ** 2)
        splits = set()
        for at, node in reversed(list(enumerate(self.nodes))):
            below = error[list(node.children)].sum()
            if node.children and below < error[at] * (1 - arrays.NOISE):
                error[at] = below
                splits.add(at)
        return self._keeping(splits)

    def _keeping(self, splits: set[int]) -> Tree:
        place = {0: 0}
        for at, node in enumerate(self.nodes):
            if node.parent in splits and node.parent in place:
                place[at] = len(place)
        nodes = tuple(
            replace(
                node,
                parent=None if node.parent is None else place[node.parent],
                children=tuple(place[child] for child in node.children if child in place),
            )
            for at, node in enumerate(self.nodes)
            if at in place
        )
        return replace(self, nodes=nodes)

    def _visits(self, values: Floats) -> Iterator[tuple[int, Indices]]:
        """Yield each node that some of the rows reach, with those rows, parents first."""
        waiting = [(0, np.arange(len(values)))]
        while waiting:
            at, rows = waiting.pop()
            if not len(rows):
                continue
            yield at, rows
            if (children := self.nodes[at].children) and (test := self.nodes[at + 1].condition):
                left = test.holds(values[rows, test.column])
                waiting += [(children[1], rows[~left]), (children[0], rows[left])]

    def _rule(self, at: int) -> Rule:
        node, path = self.nodes[at], []
        while node.condition and node.parent is not None:
            path.append(node.condition)
            node = self.nodes[node.parent]
        tightest: dict[int, Condition] = {}
        for step in reversed(path):
            earlier = tightest.get(step.column)
            tightest[step.column] = _narrowed(earlier, step) if earlier else step
        return Rule(at, tuple(tightest.values()), self.nodes[at].rows, self.nodes[at].value)


def _estimates(node: Node, terms: Floats) -> Floats:
    return node.polynomial(terms) if node.polynomial else np.full(len(terms), node.value)


def _narrowed(outer: Condition, inner: Condition) -> Condition:
    """Return both conditions as one. A bound that was set deeper in a tree is the tighter."""
    return replace(
        inner,
        above=outer.above if inner.above is None else inner.above,
        at_most=outer.at_most if inner.at_most is None else inner.at_most,
        excludes=outer.excludes + inner.excludes if inner.equals is None else (),
        or_missing=outer.or_missing and inner.or_missing,
    )

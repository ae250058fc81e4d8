"""The entry point: checks a similarity matrix, runs a method, and presents its tree."""

import math
from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from kmgraph.display import Table, Tabular
from kmgraph.errors import InputError, LimitError
from kmgraph.numeric import arrays, machine
from kmgraph.numeric.arrays import NOISE, Floats, Indices
from kmgraph.numeric.combination.effort import Effort, ExhaustedError
from kmgraph.numeric.equivalence.cuts import runs
from kmgraph.numeric.equivalence.exact import exact
from kmgraph.numeric.equivalence.fcmbp import evolve, exhaustive
from kmgraph.numeric.equivalence.linkage import linked
from kmgraph.numeric.equivalence.local import local_search
from kmgraph.numeric.equivalence.tree import Tree
from kmgraph.progress import Progress, silent

Method = Literal["auto", "exact", "local", "average", "closure", "fcmbp", "ep-fcmbp"]
METHODS: tuple[Method, ...] = get_args(Method)

EXACT_BY_DEFAULT = 18
"""The most items for which "auto" runs the exact search."""

MOST_ITEMS = {"exact": 22, "fcmbp": 9}
"""The most items that the two complete searches take."""

SECONDS = 45.0
"""The time that a search gets by default."""

_INPUT_NOISE = 1e-9


@dataclass(frozen=True, eq=False)
class Hierarchy(Tabular):
    """A family tree of N items, which is a fuzzy equivalence matrix X.

    `error` is Σ_{i<j} (r_ij − x_ij)², and `optimal` says that no X is nearer. `closure_error` and
    `average_error` are those of the two classical trees. `method` is the one that made the tree,
    and `timed_out` says that the time limit cut a search short.

    Merge k joins the two nodes `merges[k]` at `levels[k]` into node N + k; nodes below N are the
    items. Levels never rise. Drawn with the items in `order`, no branches cross, and a merge's
    first node comes before its second. `history` is EP-FCMBP's least error in each generation.
    """

    error: float
    optimal: bool
    method: Method
    order: Indices
    merges: Indices
    levels: Floats
    closure_error: float
    average_error: float
    timed_out: bool
    seed: int
    history: tuple[float, ...]
    _tree: Tree = field(repr=False)

    @property
    def distance(self) -> float:
        """The Frobenius distance between the two matrices, sqrt(2 · error)."""
        return math.sqrt(2 * self.error)

    @property
    def gaps(self) -> Floats:
        """The level between each two neighbours in `order`."""
        return self._tree.gaps

    def matrix(self) -> Floats:
        """Return the N × N equivalence matrix."""
        matrix = machine.square_of_zeros(len(self.order))
        np.fill_diagonal(matrix, 1)
        for item, others, levels in self._tree.rows():
            matrix[item, others] = matrix[others, item] = levels
        return matrix

    def partition(self, level: float) -> Indices:
        """Return each item's class in the λ-cut, numbered in the order of their first members."""
        labels = np.empty(len(self.order), dtype=np.int64)
        for label, members in enumerate(self.groups(level)):
            labels[members] = label
        return labels

    def groups(self, level: float) -> list[list[int]]:
        """Return the members of each class in the λ-cut: the items related at `level` or above."""
        return sorted(sorted(self.order[run].tolist()) for run in runs(self.gaps, level))

    def linkage(self) -> Floats:
        """Return the tree as `scipy.cluster.hierarchy` takes it, with 1 − level as the distance."""
        sizes = [1] * len(self.order)
        for first, second in self.merges.tolist():
            sizes.append(sizes[first] + sizes[second])
        return np.column_stack((self.merges, 1 - self.levels, sizes[len(self.order) :]))

    def table(self) -> Table:
        """Return a row for each merge."""
        merges = zip(self.merges.tolist(), self.levels.tolist(), strict=True)
        rows = ([node, *pair, level] for node, (pair, level) in enumerate(merges, len(self.order)))
        return ("Node", "First", "Second", "Level"), rows

    def caption(self) -> str:
        """Give the error beside those of the classical trees."""
        return (
            f"The error is {self.error:.4f}, against {self.average_error:.4f} for average linkage "
            f"and {self.closure_error:.4f} for the closure. This is "
            f"{'' if self.optimal else 'not '}proved optimal."
        )


def nearest_equivalence(
    similarity: ArrayLike,
    *,
    method: Method = "auto",
    seed: int = 0,
    seconds: float = SECONDS,
    generations: int = 1000,
    target_error: float = 0.0,
    progress: Progress = silent,
) -> Hierarchy:
    """Return the fuzzy equivalence matrix nearest to a similarity matrix, as a family tree.

    `similarity` is N × N, symmetric and within [0, 1], with ones on its diagonal. "auto" is
    "exact" up to 18 items and "local" beyond; neither is ever worse than "average". "closure" is
    the max–min transitive closure. "fcmbp" and "ep-fcmbp" are the searches of Tan, He, Zhao, Shi
    and Lee (2011); the second stops after `generations`, or at `target_error`.

    The same input and `seed` give the same tree unless `seconds` run out. Then "local" and
    "ep-fcmbp" give their best so far, and "exact" and "fcmbp" give way to average linkage.

    Raises InputError for a faulty argument, and LimitError if N is too large for the method.

    >>> tree = nearest_equivalence([[1, 0.9, 0.2], [0.9, 1, 0.4], [0.2, 0.4, 1]])
    >>> round(tree.error, 6), tree.optimal, tree.groups(0.5)
    (0.02, True, [[0, 1], [2]])
    """
    matrix = _checked(similarity)
    method = method_for(method, len(matrix))
    seed = arrays.whole_number(seed, "The seed", 0)
    generations = arrays.whole_number(generations, "The number of generations", 0)
    for name, value in (("The time limit", seconds), ("The target error", target_error)):
        arrays.check_range(arrays.numbers([value], name, 1), name, 0, math.inf)
    effort = Effort(seconds, lambda _, done, total: progress("Growing the tree", done, total))

    closure, average = linked(matrix, "single"), linked(matrix, "average")
    closure_error, average_error = closure.error(matrix), average.error(matrix)
    tree, optimal, finished = average, False, True
    history: list[float] = []
    try:
        if closure_error <= NOISE**2 or method == "closure":
            tree, optimal = closure, closure_error <= NOISE**2
        elif method == "exact":
            tree, optimal = exact(matrix, average_error, effort), True
        elif method == "fcmbp":
            tree, optimal = exhaustive(matrix, effort), True
        elif method == "local":
            tree, finished = local_search(matrix, average, seed, effort)
        elif method == "ep-fcmbp":
            tree, history, finished = evolve(matrix, seed, generations, target_error, effort)
    except ExhaustedError:
        method, finished = "average", False
    error = tree.error(matrix)
    if error > average_error and method in ("exact", "fcmbp", "local"):  # By rounding alone.
        tree, error = average, average_error

    tree = tree.standard()
    merges, levels = tree.merges()
    return Hierarchy(
        error=error,
        optimal=optimal,
        method=method,
        order=tree.order,
        merges=merges,
        levels=levels,
        closure_error=closure_error,
        average_error=average_error,
        timed_out=not finished,
        seed=seed,
        history=tuple(history),
        _tree=tree,
    )


def method_for(method: Method, items: int) -> Method:
    """Return the method to run on so many items. Raises LimitError if it cannot take them."""
    if not isinstance(method, str) or method not in METHODS:
        raise InputError(f"The method must be one of {', '.join(METHODS)}, not {method!r}.")
    if items > MOST_ITEMS.get(method, items):
        raise LimitError(
            f"The method {method!r} takes at most {MOST_ITEMS[method]} items, but there are "
            f"{items:,}. Use 'auto', which picks by size."
        )
    if method == "auto":
        return "exact" if items <= EXACT_BY_DEFAULT else "local"
    return method


def _checked(similarity: ArrayLike) -> Floats:
    given = arrays.numbers(similarity, "The similarity matrix")
    if not given.size:
        raise InputError("The similarity matrix is empty, so there is nothing to put in a tree.")
    if given.ndim != 2 or given.shape[0] != given.shape[1]:
        raise InputError(f"The similarity matrix must be square, but its shape is {given.shape}.")
    given = given.astype(np.float64, copy=False)
    matrix = machine.square_of_zeros(len(given))
    for i, row in enumerate(given):
        if (faulty := ~(np.abs(row - 0.5) <= 0.5 + _INPUT_NOISE)).any():
            j = faulty.argmax()
            raise InputError(f"Similarities must be from 0 to 1, but [{i}, {j}] is {row[j]}.")
        if row[i] < 1 - _INPUT_NOISE:
            raise InputError(f"The diagonal must be all ones, but [{i}, {i}] is {row[i]}.")
        if (faulty := np.abs(row[:i] - given[:i, i]) > _INPUT_NOISE).any():
            j = faulty.argmax()
            raise InputError(
                f"The similarity matrix must be symmetric, but [{i}, {j}] is {row[j]} "
                f"and [{j}, {i}] is {given[j, i]}."
            )
        matrix[i, :i] = matrix[:i, i] = np.clip(row[:i], 0, 1)
    np.fill_diagonal(matrix, 1)
    return matrix

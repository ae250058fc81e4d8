"""Fuzzy classes of meshes, by decomposing their similarity matrix."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from kmgraph.errors import InputError
from kmgraph.numeric import arrays, machine
from kmgraph.numeric.arrays import NOISE, Floats, Indices
from kmgraph.numeric.objective import BROADCAST_MESHES, Objective
from kmgraph.numeric.partitions import Spectrum, separation
from kmgraph.numeric.solvers import Fit, gradient_descent, quasi_newton
from kmgraph.progress import Progress, silent

Method = Literal["quasi-newton", "gradient"]

MOST_CHOSEN = 30
"""The most classes that are ever chosen from the data. A caller may ask for more."""

_SOLVERS = {"quasi-newton": quasi_newton, "gradient": gradient_descent}
_ALWAYS_TRIED = 6
_LOOK_AHEAD = 2
_K_MEANS_RUNS = 4
_OWN, _OTHER = 0.85, 0.15
_TIGHT, _LOOSE = 1e-11, 1e-3
_LEAD = 1e-6
_INPUT_NOISE = 1e-6
_ROWS_AT_ONCE = 128


@dataclass(frozen=True)
class Candidate:
    """One number of classes that was tried, with the error Q and the score of those classes.

    `score`, from -1 to 1, says how much nearer a mesh is to its own class than to the next one, on
    average (the silhouette), less a small discount for each class. One class scores 0. The number
    with the highest score is chosen.
    """

    classes: int
    error: float
    score: float


@dataclass(frozen=True, eq=False)
class Decomposition:
    """N meshes in c classes, none of them empty, numbered in the order of their first members.

    `memberships` is N × c in [0, 1], and `error` is its Q. `labels` gives each mesh the class of
    its largest membership, and `references` gives each class its strongest member. `evidence`
    lists the numbers of classes that were tried, and is empty if the caller gave the number.
    """

    memberships: Floats
    error: float
    labels: Indices
    references: Indices
    iterations: int
    converged: bool
    seed: int
    method: Method
    evidence: tuple[Candidate, ...] = ()


def decompose(
    similarity: ArrayLike,
    classes: int | None = None,
    *,
    seed: int = 0,
    method: Method = "quasi-newton",
    progress: Progress = silent,
) -> Decomposition:
    """Return the memberships G whose composition S comes nearest to a similarity matrix R.

        Q = Σ_ij (r_ij − s_ij)²        s_ij = 1 − Π_k (1 − g_ik · g_jk)

    `similarity` is N × N, symmetric and within [0, 1]. `classes` must be below N (or 1), and at
    most the number of distinct meshes; without it, the number with the best `Candidate.score` is
    taken. The same input and `seed` give the same result, and equal meshes the same memberships.
    `method="gradient"` is the paper's solver: slower, and less exact.

    Raises InputError if there are no meshes, or an argument breaks these rules.

    >>> result = decompose([[1, 0.9, 0.1, 0], [0.9, 1, 0, 0], [0.1, 0, 1, 0.8], [0, 0, 0.8, 1]])
    >>> result.labels.tolist(), [candidate.classes for candidate in result.evidence]
    ([0, 0, 1, 1], [1, 2, 3])
    """
    matrix = _checked(similarity)
    seed = arrays.whole_number(seed, "The seed", 0)
    if not isinstance(method, str) or method not in _SOLVERS:
        raise InputError(f"The method must be 'quasi-newton' or 'gradient', not {method!r}.")
    distinct, kind, copies = np.unique(_originals(matrix), return_inverse=True, return_counts=True)
    most = min(max(len(matrix) - 1, 1), len(distinct))
    if classes is not None:
        classes = arrays.whole_number(classes, "The number of classes", 1)
        if classes > most:
            raise InputError(_too_many(classes, len(matrix), len(distinct), most))
    if len(distinct) < len(matrix):
        matrix = matrix[np.ix_(distinct, distinct)]
    objective = Objective(matrix, copies.astype(np.float64))

    with machine.serial_blas():
        axes = max(classes or 0, MOST_CHOSEN)
        search = _Search(objective, Spectrum(matrix, objective.copies, axes, seed), seed, method)
        if classes is None:
            fit, evidence = search.choose(min(most, MOST_CHOSEN), progress)
        else:
            progress("Finding classes", 0, 1)
            fit, evidence = search.fit(classes), ()
            progress("Finding classes", 1, 1)

    memberships = np.ascontiguousarray(fit.memberships.T[kind])
    labels = memberships.argmax(axis=1)
    own = np.where(labels[:, None] == np.arange(len(fit.memberships)), memberships, -1)
    references = (own >= own.max(axis=0) - NOISE).argmax(axis=0)
    result = Decomposition(
        memberships, fit.error, labels, references, fit.iterations, fit.converged, seed, method
    )
    return replace(result, evidence=evidence)


class _Search:
    """The fits of one matrix. Each depends only on its number of classes, the seed and method."""

    def __init__(self, objective: Objective, spectrum: Spectrum, seed: int, method: Method) -> None:
        self._objective, self._spectrum, self._seed = objective, spectrum, seed
        self._method, self._solve = method, _SOLVERS[method]
        self._meshes = len(objective.copies)
        self._small = self._meshes <= BROADCAST_MESHES
        self._groupings: dict[int, list[tuple[float, Indices]]] = {}

    def choose(self, most: int, progress: Progress) -> tuple[Fit, tuple[Candidate, ...]]:
        """Fit every number of classes up to a little past the most promising, and take the best."""
        progress("Choosing the number of classes", 0, 0)
        promising = 1 + _first_best([self._grouped(c)[0][0] for c in range(1, most + 1)])
        last = min(max(promising + _LOOK_AHEAD, _ALWAYS_TRIED), most)
        fits: list[Fit] = []
        evidence: list[Candidate] = []
        best = 0
        while len(fits) < last:
            fit = self.fit(len(fits) + 1)
            labels = fit.memberships.argmax(axis=0)
            score = separation(self._objective.similarity, self._objective.copies, labels)
            fits.append(fit)
            evidence.append(Candidate(len(fits), fit.error, score))
            best = _first_best([candidate.score for candidate in evidence])
            last = min(max(last, best + 1 + _LOOK_AHEAD), most)
            progress("Choosing the number of classes", len(fits), last)
        return fits[best], tuple(evidence)

    def fit(self, classes: int) -> Fit:
        """Return the best fit from the starts, with its classes in order and none empty."""
        low, high = np.zeros((classes, self._meshes)), np.ones((classes, self._meshes))
        fits = [self._solve(self._objective, g, low, high, _LOOSE) for g in self._starts(classes)]
        fit = min(fits, key=lambda fit: fit.error)
        if self._small and self._method == "quasi-newton":
            fit = self._resume(fit, low, high)
        anchored = np.zeros(self._meshes, dtype=np.bool_)
        while len(empty := np.setdiff1d(np.arange(classes), _clear_labels(fit.memberships))):
            _anchor(fit.memberships, int(empty[0]), anchored, low, high)
            fit = self._resume(fit, low, high)
        labels = _clear_labels(fit.memberships)
        order = np.argsort((labels == np.arange(classes)[:, None]).argmax(axis=1))
        return fit._replace(memberships=fit.memberships[order])

    def _resume(self, fit: Fit, low: Floats, high: Floats) -> Fit:
        tolerance = _TIGHT if self._small else _LOOSE
        resumed = self._solve(self._objective, fit.memberships, low, high, tolerance)
        return resumed._replace(iterations=fit.iterations + resumed.iterations)

    def _grouped(self, classes: int) -> list[tuple[float, Indices]]:
        if classes not in self._groupings:
            self._groupings[classes] = self._spectrum.groupings(classes, _K_MEANS_RUNS)
        return self._groupings[classes]

    def _starts(self, classes: int) -> list[Floats]:
        groupings = self._grouped(classes)
        if not self._small or self._method == "gradient":
            groupings = groupings[:1]
        each = np.arange(classes)[:, None]
        return [np.where(labels == each, _OWN, _OTHER) for _, labels in groupings]


def _first_best(scores: list[float]) -> int:
    return int(np.argmax(np.array(scores) >= max(scores) - 1e-9))


def _clear_labels(memberships: Floats) -> Indices:
    """Return each mesh's class, or -1 where two classes tie for it."""
    leading = memberships >= memberships.max(axis=0) - _LEAD / 2
    return np.where(leading.sum(axis=0) == 1, leading.argmax(axis=0), -1)


def _anchor(g: Floats, empty: int, anchored: arrays.Flags, low: Floats, high: Floats) -> None:
    """Narrow the bounds of the mesh that is nearest to an empty class, so that it must join it.

    An anchored mesh never leaves, so there are at most as many anchors as classes.
    """
    labels = _clear_labels(g)
    needed = (labels >= 0) & (np.bincount(labels + 1)[labels + 1] == 1)
    mesh = np.argmin(np.where(anchored | needed, np.inf, g.max(axis=0) - g[empty]))
    level = np.clip((g[:, mesh].max() + g[empty, mesh]) / 2, 2 * _LEAD, 1)
    anchored[mesh] = True
    high[:, mesh] = level - _LEAD
    low[empty, mesh], high[empty, mesh] = level, 1


def _checked(similarity: ArrayLike) -> Floats:
    given = arrays.numbers(similarity, "The similarity matrix")
    if not given.size:
        raise InputError("There are no meshes to put into classes.")
    if given.ndim != 2 or given.shape[0] != given.shape[1]:
        raise InputError(f"The similarity matrix must be square, but its shape is {given.shape}.")
    matrix = np.ascontiguousarray(given, dtype=np.float64)
    if not (matrix.min() >= -_INPUT_NOISE and matrix.max() <= 1 + _INPUT_NOISE):
        arrays.check_range(matrix, "Similarities", 0, 1)
    for low in range(0, len(matrix), _ROWS_AT_ONCE):
        high = low + _ROWS_AT_ONCE
        uneven = np.abs(matrix[low:high, :high] - matrix[:high, low:high].T) > _INPUT_NOISE
        if uneven.any():
            i, j = np.argwhere(uneven)[0] + (low, 0)
            raise InputError(
                f"The similarity matrix must be symmetric, but [{i}, {j}] is {matrix[i, j]} "
                f"and [{j}, {i}] is {matrix[j, i]}."
            )
    return matrix


def _originals(matrix: Floats) -> Indices:
    """Return for each mesh the first one that equals it, which may be itself."""
    original = np.arange(len(matrix))
    for i, row in enumerate(matrix):
        first = np.argmax(row[: i + 1] >= 1 - NOISE)
        if first < i and row[first] >= 1 - NOISE and np.abs(row - matrix[first]).max() <= NOISE:
            original[i] = original[first]
    return original


def _too_many(classes: int, meshes: int, distinct: int, most: int) -> str:
    if meshes == 1:
        reason = "there is only one mesh"
    elif distinct == 1:
        reason = f"all {meshes} meshes are identical"
    elif distinct < meshes:
        reason = f"only {distinct} of the {meshes} meshes are distinct"
    else:
        reason = f"there must be fewer classes than meshes, and there are {meshes} meshes"
    return f"Cannot make {classes} classes: {reason}. Ask for at most {most}."

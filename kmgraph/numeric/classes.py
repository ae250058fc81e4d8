"""Fuzzy classes of meshes, by decomposing their similarity matrix."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from kmgraph.display import Table, Tabular
from kmgraph.errors import InputError
from kmgraph.numeric import arrays, machine
from kmgraph.numeric.arrays import NOISE, Floats, Indices
from kmgraph.numeric.objective import Objective
from kmgraph.numeric.partitions import Spectrum
from kmgraph.numeric.search import Candidate, Search
from kmgraph.numeric.solvers import gradient_descent, quasi_newton
from kmgraph.progress import Progress, silent

Method = Literal["quasi-newton", "gradient"]

MOST_CHOSEN = 30
"""The most classes that are ever chosen from the data. A caller may ask for more."""

_SOLVERS = {"quasi-newton": quasi_newton, "gradient": gradient_descent}
_INPUT_NOISE = 1e-6
_ROWS_AT_ONCE = 128


@dataclass(frozen=True, eq=False)
class Decomposition(Tabular):
    """N meshes in c classes, none of them empty, numbered in the order of their first members.

    `memberships` is N × c in [0, 1], and `error` is its Q. `labels` gives each mesh the class of
    its largest membership, and `references` gives each class its strongest member. `evidence`
    lists the numbers of classes that were tried, and is empty if the caller gave the number.
    `separation` is the `Candidate.score` of these classes.

    If they are `approximate`, they were found in a `sample` of so many meshes. Then `error` is an
    estimate for all meshes, while `separation` and `evidence` describe the sample.
    """

    memberships: Floats
    error: float
    labels: Indices
    references: Indices
    iterations: int
    converged: bool
    seed: int
    method: Method
    separation: float
    evidence: tuple[Candidate, ...] = ()
    sample: int | None = None

    @property
    def approximate(self) -> bool:
        """Whether the classes come from a sample, and not from every pair of meshes."""
        return self.sample is not None

    def table(self) -> Table:
        """Return each mesh's class and memberships, and whether it is its class's reference."""
        references = self.references.tolist()
        header = "Mesh", "Class", "Reference", *(f"In class {k}" for k in range(len(references)))
        return header, (
            [mesh, label, references[label] == mesh, *self.memberships[mesh].tolist()]
            for mesh, label in enumerate(self.labels.tolist())
        )

    def caption(self) -> str:
        """Give the error and the score."""
        found = f" They come from a sample of {self.sample:,}." if self.sample else ""
        return f"These classes have Q = {self.error:.4f} and score {self.separation:.3f}.{found}"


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
    counts = np.ones(len(matrix), dtype=np.int64)
    return decompose_counted(matrix, counts, classes, seed, method, progress)


def decompose_counted(
    matrix: Floats,
    counts: Indices,
    classes: int | None,
    seed: int,
    method: Method,
    progress: Progress,
) -> Decomposition:
    """Like `decompose`, for a matrix that needs no check, whose row i is `counts[i]` meshes."""
    classes, seed = checked_options(classes, seed, method)
    distinct, kind = np.unique(_originals(matrix), return_inverse=True)
    meshes = int(counts.sum())
    most = min(max(meshes - 1, 1), len(distinct))
    if classes is not None and classes > most:
        raise InputError(_too_many(classes, meshes, len(distinct), most))
    if len(distinct) < len(matrix):
        matrix = matrix[np.ix_(distinct, distinct)]
    objective = Objective(matrix, np.bincount(kind, weights=counts).astype(np.float64))

    with machine.serial_blas():
        spectrum = Spectrum(matrix, objective.copies, max(classes or 0, MOST_CHOSEN), seed)
        search = Search(objective, spectrum, _SOLVERS[method])
        if classes is None:
            fit, evidence = search.choose(min(most, MOST_CHOSEN), progress)
        else:
            progress("Finding classes", 0, 2)
            draft = search.draft(classes)
            progress("Finding classes", 1, 2)
            fit, evidence = search.finish(draft), ()
            progress("Finding classes", 2, 2)
        score = search.judged(fit).score

    memberships = np.ascontiguousarray(fit.memberships.T[kind])
    return Decomposition(
        memberships=memberships,
        error=fit.error,
        labels=memberships.argmax(axis=1),
        references=references_in(memberships),
        iterations=fit.iterations,
        converged=fit.converged,
        seed=seed,
        method=method,
        separation=score,
        evidence=evidence,
    )


def references_in(memberships: Floats) -> Indices:
    """Return each class's strongest member, the first on a tie. `memberships` is N × c."""
    inside = memberships.argmax(axis=1)[:, None] == np.arange(memberships.shape[1])
    own = np.where(inside, memberships, -1)
    return np.asarray((own >= own.max(axis=0) - NOISE).argmax(axis=0))


def checked_options(classes: int | None, seed: int, method: Method) -> tuple[int | None, int]:
    """Return the number of classes and the seed as ints, or raise InputError."""
    seed = arrays.whole_number(seed, "The seed", 0)
    if not isinstance(method, str) or method not in _SOLVERS:
        raise InputError(f"The method must be 'quasi-newton' or 'gradient', not {method!r}.")
    if classes is not None:
        classes = arrays.whole_number(classes, "The number of classes", 1)
    return classes, seed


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

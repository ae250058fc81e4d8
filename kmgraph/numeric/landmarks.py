"""Any number of meshes measured against a few, and given memberships that agree with theirs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kmgraph.numeric import machine
from kmgraph.numeric.arrays import Floats, Indices
from kmgraph.numeric.kernels import Kernel
from kmgraph.numeric.occurrences import Occurrences
from kmgraph.numeric.similarity import similarity_matrix
from kmgraph.numeric.solvers import quasi_newton

LANDMARKS = 512
"""How many meshes the others are measured against."""

_CHUNK = 768
_FEWEST_OF_A_CLASS = 10
_TOLERANCE = 3e-3
_TASKS = 4


def against(
    base: Occurrences, rows: Indices, landmarks: Indices
) -> Iterator[tuple[Indices, Floats]]:
    """Yield some of `rows` at a time, with their similarities to the landmarks."""
    for low in range(0, len(rows), _CHUNK):
        chunk = rows[low : low + _CHUNK]
        square = similarity_matrix(base.take(np.concatenate([landmarks, chunk])))
        yield chunk, np.ascontiguousarray(square[len(landmarks) :, : len(landmarks)])


class Landmarks:
    """Some members of each class of a sample, weighted so that they stand for all of it.

    `memberships` is meshes × classes, and `counts` says how many meshes each row stands for.
    `chosen` has the landmarks' places in the sample.
    """

    def __init__(self, memberships: Floats, counts: Indices, random: np.random.Generator) -> None:
        labels, classes = memberships.argmax(axis=1), memberships.shape[1]
        each = max(LANDMARKS // classes, _FEWEST_OF_A_CLASS)
        groups = [np.flatnonzero(labels == label) for label in range(classes)]
        self.chosen = np.concatenate([random.permutation(group)[:each] for group in groups])
        own, weights = labels[self.chosen], counts[self.chosen]
        weights = weights * (np.bincount(labels, counts) / np.bincount(own, weights))[own]
        self._weights = weights / weights.sum()
        self._known = np.ascontiguousarray(memberships[self.chosen].T)
        self._typical = np.array([memberships[group].mean(axis=0) for group in groups])
        self._expected = 1 - (1 - self._typical[:, :, None] * self._known).prod(axis=1)

    def memberships(self, similarity: Floats) -> Floats:
        """Return the memberships that best reproduce some meshes' similarities to the landmarks.

        Each mesh starts from the mean memberships of the class that reproduces them best.
        """
        weighted = self._expected * self._weights
        misfit = (weighted * self._expected).sum(axis=1) - 2 * similarity @ weighted.T
        start = np.ascontiguousarray(self._typical[misfit.argmin(axis=1)].T)
        error = _Misfit(similarity, self._known, self._weights * len(similarity))
        bounds = np.zeros_like(start), np.ones_like(start)
        return quasi_newton(error, start, *bounds, _TOLERANCE).memberships.T


@dataclass(frozen=True, eq=False)
class _Misfit:
    """The part of Q between some meshes and the landmarks, whose memberships stay as they are."""

    similarity: Floats
    known: Floats
    weights: Floats

    @property
    def copies(self) -> Floats:
        return np.ones(len(self.similarity))

    def __call__(self, memberships: Floats) -> tuple[float, Floats]:
        loop, g = _rows.compiled(), np.ascontiguousarray(memberships.T)
        pull = np.empty_like(g)

        def work(task: int) -> float:
            rows = slice(task * len(g) // _TASKS, (task + 1) * len(g) // _TASKS)
            return loop(self.similarity[rows], self.weights, self.known, g[rows], pull[rows])

        return 2 * sum(machine.spread(work, range(_TASKS), threaded=True)), -4 * pull.T


def _add_rows(r: Floats, weights: Floats, known: Floats, g: Floats, pull: Floats) -> float:
    """Return Σ_ij w_j · (r_ij − s_ij)² over meshes i and landmarks j, and put −∂/∂g / 2 in `pull`.

    `g` and `pull` are meshes × classes, and `known` is classes × landmarks.
    """
    classes, landmarks = known.shape
    before, after = np.ones((classes + 1, landmarks)), np.empty(landmarks)
    error = 0.0
    for i in range(len(g)):
        for k in range(classes):
            own = g[i, k]
            for j in range(landmarks):
                before[k + 1, j] = before[k, j] * (1 - own * known[k, j])
        for j in range(landmarks):
            residual = r[i, j] - 1 + before[classes, j]
            after[j] = weights[j] * residual
            error += after[j] * residual
        for k in range(classes - 1, -1, -1):
            own, total = g[i, k], 0.0
            for j in range(landmarks):
                total += after[j] * before[k, j] * known[k, j]
                after[j] *= 1 - own * known[k, j]
            pull[i, k] = total
    return error


_rows = Kernel(_add_rows, allow="reassoc")

"""The error Q of a set of memberships, and its gradient.

    Q = Σ_ij (r_ij − s_ij)²        s_ij = 1 − Π_k (1 − g_ik · g_jk)
    ∂Q/∂g_ab = −4 Σ_j (r_aj − s_aj) · g_jb · Π_{k≠b} (1 − g_ak · g_jk)

Memberships are held as classes × meshes here, so that the loops run along the meshes.
"""

from dataclasses import dataclass

import numpy as np

from kmgraph.numeric import machine
from kmgraph.numeric.arrays import Floats
from kmgraph.numeric.kernels import Kernel

BROADCAST_MESHES = 48
"""Up to this many meshes, whole-array NumPy is quick enough to leave numba unloaded."""

_TERMS_PER_TASK = 1_500_000
_MOST_TASKS = 16


@dataclass(frozen=True, eq=False)
class Objective:
    """Q over distinct meshes, of which mesh i stands for `copies[i]` equal ones."""

    similarity: Floats
    copies: Floats

    def __call__(self, memberships: Floats) -> tuple[float, Floats]:
        """Return Q, and its gradient with respect to the memberships of one copy of each mesh."""
        classes, meshes = memberships.shape
        if meshes <= BROADCAST_MESHES:
            return self._broadcast(memberships)
        # The split depends on the problem alone, so that the sums are the same on any cores.
        tasks = min(2 * (meshes * meshes * classes // (2 * _TERMS_PER_TASK)), _MOST_TASKS) or 1
        loop, memberships = _rows.compiled(), np.ascontiguousarray(memberships)
        parts = np.zeros((tasks, classes, meshes))

        def work(task: int) -> float:
            return loop(self.similarity, self.copies, memberships, task, tasks, parts[task])

        error = sum(machine.spread(work, range(tasks), threaded=True))
        return error, -4 * parts.sum(axis=0)

    def _broadcast(self, g: Floats) -> tuple[float, Floats]:
        # A factor of 0 becomes one too small to matter, which can be divided out again.
        factors = np.maximum(1 - g[:, :, None] * g[:, None, :], 1e-18)
        product = factors.prod(axis=0)
        residual = self.similarity - 1 + product
        weighted = residual * self.copies
        gradient = (weighted * product / factors) @ g[:, :, None]
        return float(np.vdot(weighted, residual.T * self.copies[:, None])), -4 * gradient[:, :, 0]


def _add_rows(r: Floats, copies: Floats, g: Floats, first: int, step: int, pull: Floats) -> float:
    """Return the part of Q in every `step`th row of the lower triangle, mirror image included.

    Adds the same part of −gradient / 4 to `pull`. The product over k ≠ b is the product before b
    times the product after it, so nothing is divided and a factor of 0 is harmless.
    """
    classes, meshes = g.shape
    before, after = np.ones((classes + 1, meshes)), np.empty(meshes)
    error = 0.0
    for i in range(first, meshes, step):
        for k in range(classes):
            own = g[k, i]
            for j in range(i + 1):
                before[k + 1, j] = before[k, j] * (1 - own * g[k, j])
        squares = 0.0
        for j in range(i + 1):
            after[j] = r[i, j] - 1 + before[classes, j]
            squares += copies[j] * after[j] * after[j]
        # The diagonal is its own mirror image, and must count once.
        error += copies[i] * (2 * squares - copies[i] * after[i] * after[i])
        after[i] /= 2
        for k in range(classes - 1, -1, -1):
            own, total = g[k, i], 0.0
            push = copies[i] * own
            for j in range(i + 1):
                term = after[j] * before[k, j]
                total += term * g[k, j] * copies[j]
                pull[k, j] += term * push
                after[j] *= 1 - own * g[k, j]
            pull[k, i] += total
    return error


_rows = Kernel(_add_rows, allow="reassoc")

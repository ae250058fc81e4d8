"""Two ways to lower Q while every membership stays within its bounds."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from kmgraph.numeric.arrays import Floats

GRADIENT_RATE = 0.07
GRADIENT_STEPS = 500

_PAPER_MESHES = 15
_MOST_STEPS = 2_000
_MEMORY = 8
_WINDOW = 5
_LONGEST_MOVE = 0.25
_SUFFICIENT_FALL = 1e-4
_HALVINGS = 30
_NEGLIGIBLE = 1e-20


class Fit(NamedTuple):
    """Where a solver stopped. `memberships` is classes × meshes."""

    memberships: Floats
    error: float
    iterations: int
    converged: bool


class Error(Protocol):
    """What a solver lowers: Q, or a part of it."""

    @property
    def copies(self) -> Floats:
        """How many equal meshes each column of the memberships stands for."""

    def __call__(self, memberships: Floats) -> tuple[float, Floats]:
        """Return the error and its gradient."""


Solver = Callable[[Error, Floats, Floats, Floats, float], Fit]
"""Takes Q, a start, the lower and upper bounds, and a tolerance."""


def gradient_descent(
    objective: Error, start: Floats, low: Floats, high: Floats, tolerance: float
) -> Fit:
    """Take the paper's 500 steps at rate 0.07, but undo one that raises Q and halve the rate.

    The gradient grows with the number of meshes, so past the paper's 15 the rate starts lower in
    proportion. It has converged if the last step that it kept lowered Q by less than a fifth of
    the share `tolerance`.
    """
    g = np.clip(start, low, high)
    error, gradient = objective(g)
    rate = GRADIENT_RATE * min(1.0, _PAPER_MESHES / float(objective.copies.sum()))
    converged = False
    for _ in range(GRADIENT_STEPS):
        trial = np.clip(g - rate * gradient, low, high)
        trial_error, trial_gradient = objective(trial)
        if trial_error > error:
            rate /= 2
        else:
            converged = error - trial_error <= tolerance / _WINDOW * error + _NEGLIGIBLE
            g, error, gradient = trial, trial_error, trial_gradient
    return Fit(g, error, GRADIENT_STEPS, converged)


def quasi_newton(
    objective: Error, start: Floats, low: Floats, high: Floats, tolerance: float
) -> Fit:
    """Run limited-memory BFGS on the memberships that no bound holds, projecting each step.

    It has converged when five steps together lower Q by less than the share `tolerance`, or no
    step lowers it at all. A step moves no membership by more than 0.25, which keeps it from
    landing where all are 1: the gradient vanishes there, although Q is large.
    """
    g = np.clip(start, low, high)
    error, gradient = objective(g)
    # Scaling by this makes steps over distinct meshes those that all their copies would take.
    scale, meshes = np.sqrt(objective.copies), objective.copies.sum()
    moves, changes = np.empty((2, _MEMORY, g.size))
    errors, stored = [error], 0
    for step in range(_MOST_STEPS):
        free = ~(((g <= low) & (gradient > 0)) | ((g >= high) & (gradient < 0)))
        slope = gradient * scale * free
        if error <= _NEGLIGIBLE or not slope.any():
            return Fit(g, error, step, True)
        recent = np.arange(max(stored - _MEMORY, 0), stored) % _MEMORY
        mask = free.ravel()
        direction = _direction(slope.ravel(), moves[recent] * mask, changes[recent] * mask)
        # Before any curvature is measured, the best guess is that it grows with the meshes.
        move = direction.reshape(g.shape) / scale if stored else -slope / (scale * meshes)
        move *= min(1.0, _LONGEST_MOVE / np.abs(move).max())
        for _ in range(_HALVINGS):
            trial = np.minimum(np.maximum(g + move, low), high)
            taken = (trial - g) * scale
            promised = float(np.vdot(slope, taken))
            if promised < 0:
                trial_error, trial_gradient = objective(trial)
                if trial_error <= error + _SUFFICIENT_FALL * promised:
                    break
            move /= 2
        else:
            if not stored:
                return Fit(g, error, step, True)
            stored = 0
            continue
        moves[stored % _MEMORY] = taken.ravel()
        changes[stored % _MEMORY] = ((trial_gradient - gradient) * scale).ravel()
        stored += 1
        g, error, gradient = trial, trial_error, trial_gradient
        errors.append(error)
        if len(errors) > _WINDOW and errors[-1 - _WINDOW] - error <= tolerance * error:
            return Fit(g, error, step + 1, True)
    return Fit(g, error, _MOST_STEPS, False)


def _direction(slope: Floats, s: Floats, y: Floats) -> Floats:
    """Return −H · slope, for the inverse Hessian H that moves s and gradient changes y imply.

    This is the two-loop recursion, with its inner products taken as one matrix product.
    """
    sy = s @ y.T
    lengths = np.einsum("ij,ij->i", y, y)
    curved = sy.diagonal() > 1e-10 * lengths + _NEGLIGIBLE**2
    if not curved.any():
        return -slope * (_LONGEST_MOVE / float(np.abs(slope).max()))
    if not curved.all():
        return _direction(slope, s[curved], y[curved])
    inverse = np.linalg.inv(np.triu(sy))
    alpha = inverse @ (s @ slope)
    inner = (slope - alpha @ y) * (sy[-1, -1] / lengths[-1])
    correction = inverse.T @ (sy.diagonal() * alpha - y @ inner)
    direction: Floats = -(inner + correction @ s)
    return direction

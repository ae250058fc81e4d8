"""The search for classes: where a solver starts, when it stops, and how many classes to keep."""

from dataclasses import dataclass

import numpy as np

from kmgraph.numeric.arrays import Flags, Floats, Indices
from kmgraph.numeric.objective import BROADCAST_MESHES, Objective
from kmgraph.numeric.partitions import Spectrum, matched_memberships, separation
from kmgraph.numeric.solvers import Fit, Solver, quasi_newton
from kmgraph.progress import Progress

_ALWAYS_TRIED = 6
_LOOK_AHEAD = 2
_LEAD = 1e-6
_FLAT, _BLURRED = 0.02, 0.05
_STEP = "Choosing the number of classes"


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


@dataclass(frozen=True)
class _Effort:
    k_means_runs: int
    starts: int
    draft_tolerance: float
    tolerance: float


# On a small base, a reference mesh can lead its rival by 0.0003, and thoroughness costs little.
_THOROUGH = _Effort(k_means_runs=6, starts=6, draft_tolerance=2e-4, tolerance=1e-7)
_QUICK = _Effort(k_means_runs=4, starts=1, draft_tolerance=3e-3, tolerance=1e-5)


class Search:
    """The fits of one matrix. A fit is the same whether its number was asked for or chosen."""

    def __init__(self, objective: Objective, spectrum: Spectrum, solve: Solver) -> None:
        self._objective, self._spectrum, self._solve = objective, spectrum, solve
        self._meshes = len(objective.copies)
        self._effort = _THOROUGH if self._meshes <= BROADCAST_MESHES else _QUICK
        # The gradient method is one run of a fixed length.
        self._refines = solve is quasi_newton
        self._groupings: dict[int, list[tuple[float, Indices]]] = {}

    def choose(self, most: int, progress: Progress) -> tuple[Fit, tuple[Candidate, ...]]:
        """Draft every number of classes up to a little past the best, and finish the best.

        Finishing can lower a score, in which case the new leader is finished too.
        """
        progress(_STEP, 0, 0)
        promising = 1 + _first_best([self._grouped(c)[0][0] for c in range(1, most + 1)])
        last = min(max(promising + _LOOK_AHEAD, _ALWAYS_TRIED), most)
        fits: dict[int, Fit] = {}
        evidence: dict[int, Candidate] = {}
        finished: set[int] = set()
        best = 0
        while len(fits) < last or best not in finished:
            classes = len(fits) + 1 if len(fits) < last else best
            if classes not in fits:
                fits[classes] = self.draft(classes)
            if classes == best or self._effort is _THOROUGH:
                fits[classes] = self.finish(fits[classes])
                finished.add(classes)
            evidence[classes] = self.judged(fits[classes])
            best = 1 + _first_best([candidate.score for candidate in evidence.values()])
            last = min(max(last, best + _LOOK_AHEAD), most)
            progress(_STEP, len(fits), last)
        return fits[best], tuple(evidence.values())

    def draft(self, classes: int) -> Fit:
        """Return a fit that is near enough to judge this number of classes by."""
        low, high = np.zeros((classes, self._meshes)), np.ones((classes, self._meshes))
        similarity, copies = self._objective.similarity, self._objective.copies
        tolerance = self._effort.draft_tolerance
        groupings = self._grouped(classes)[: self._effort.starts if self._refines else 1]
        starts = (matched_memberships(similarity, copies, labels) for _, labels in groupings)
        fits = (self._solve(self._objective, start, low, high, tolerance) for start in starts)
        return min(fits, key=lambda fit: fit.error)

    def finish(self, fit: Fit) -> Fit:
        """Return a draft run to convergence, with its classes in order and none of them empty."""
        low, high = np.zeros_like(fit.memberships), np.ones_like(fit.memberships)
        if self._refines:
            refined = self._resume(fit, low, high)
            fit = fit if self._drifted(fit, refined) else refined
        each, anchored = np.arange(len(low)), np.zeros(self._meshes, dtype=np.bool_)
        while len(empty := np.setdiff1d(each, _clear_labels(fit.memberships))):
            for unused in empty:
                _anchor(np.clip(fit.memberships, low, high), int(unused), anchored, low, high)
            fit = self._resume(fit, low, high)
        return fit._replace(memberships=in_order(fit.memberships))

    def _resume(self, fit: Fit, low: Floats, high: Floats) -> Fit:
        resumed = self._solve(self._objective, fit.memberships, low, high, self._effort.tolerance)
        return resumed._replace(iterations=fit.iterations + resumed.iterations)

    def _drifted(self, draft: Fit, refined: Fit) -> bool:
        """Say whether refining only slid along a flat valley of Q, and blurred the classes."""
        moved = draft.memberships.argmax(axis=0) != refined.memberships.argmax(axis=0)
        if not moved.any() or draft.error - refined.error > _FLAT * draft.error:
            return False
        return self.judged(refined).score < self.judged(draft).score - _BLURRED

    def judged(self, fit: Fit) -> Candidate:
        """Return a fit's error and score."""
        labels = fit.memberships.argmax(axis=0)
        score = separation(self._objective.similarity, self._objective.copies, labels)
        return Candidate(len(fit.memberships), fit.error, score)

    def _grouped(self, classes: int) -> list[tuple[float, Indices]]:
        if classes not in self._groupings:
            self._groupings[classes] = self._spectrum.groupings(classes, self._effort.k_means_runs)
        return self._groupings[classes]


def in_order(memberships: Floats) -> Floats:
    """Return memberships, classes × meshes, with the classes in order of their first members."""
    inside = _clear_labels(memberships) == np.arange(len(memberships))[:, None]
    return memberships.take(np.argsort(inside.argmax(axis=1)), axis=0)


def _first_best(scores: list[float]) -> int:
    return int(np.argmax(np.array(scores) >= max(scores) - 1e-9))


def _clear_labels(memberships: Floats) -> Indices:
    """Return each mesh's class, or -1 where two classes tie for it."""
    leading = memberships >= memberships.max(axis=0) - _LEAD / 2
    return np.where(leading.sum(axis=0) == 1, leading.argmax(axis=0), -1)


def _anchor(g: Floats, empty: int, anchored: Flags, low: Floats, high: Floats) -> None:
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

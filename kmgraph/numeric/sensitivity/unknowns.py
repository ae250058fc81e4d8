"""What the functions that nobody has assessed could still do to the scores and to the winner."""

from dataclasses import dataclass

import numpy as np

from kmgraph.errors import InputError
from kmgraph.numeric import arrays
from kmgraph.numeric.arrays import NOISE, Flags, Floats, Indices
from kmgraph.numeric.occurrences import Occurrences
from kmgraph.numeric.selection import rank
from kmgraph.numeric.sensitivity.contest import Contest, Entries


@dataclass(frozen=True, slots=True)
class Question:
    """How well does `mesh` meet `requirement`?

    `swing` is what the best answer adds to its score, by the ranking's measure. The question is
    `decisive` if its answer could change the winner with everything else as it is.
    """

    mesh: int
    requirement: int
    swing: float
    must: bool
    decisive: bool


@dataclass(frozen=True, eq=False)
class Unknowns:
    """Each mesh's `lowest` and `highest` possible coverage, and what is worth asking.

    `challengers` are the other meshes that could win, and `open_questions` counts all questions,
    of which `questions` are the most telling.
    """

    lowest: Floats
    highest: Floats
    challengers: Indices
    questions: tuple[Question, ...]
    open_questions: int


def unknown_ranges(contest: Contest, unassessed: Occurrences, *, top: int | None = 50) -> Unknowns:
    """Return the range of each mesh's coverage, and the `top` unknowns that bear on the winner.

    `unassessed` has an entry for each function that a mesh has not been assessed for. The best
    answer is the wanted level on the wanted layer, which also meets a must-have. The questions are
    those of the challengers and, if there is one, of the winner. Decisive ones come first, then
    must-haves, then those that raise their mesh highest.

    Raises InputError unless `unassessed` has the shape of the contest's occurrences.

    >>> base = Occurrences.from_matrix([[1.0, 0.5], [1.0, 0.0]])
    >>> unassessed = Occurrences.from_matrix([[0, 0], [0, 1]])
    >>> found = unknown_ranges(Contest(base, [0, 1], [1, 1]), unassessed)
    >>> found.highest.tolist(), [(q.mesh, q.requirement, q.decisive) for q in found.questions]
    ([0.75, 1.0], [(1, 1, True)])
    """
    if unassessed.shape != contest.occurrences.shape:
        raise InputError(
            f"What is not assessed has the shape {unassessed.shape}, "
            f"but the base has {contest.occurrences.shape}."
        )
    most = None if top is None else arrays.whole_number(top, "The number of questions", 0)
    everyone = np.arange(len(contest.first))
    known = contest.entries(everyone)
    mesh, asked = _open_pairs(contest, known, unassessed)
    future = _Future(contest, known)

    wanted, levels = (
        (contest.weights * contest.wanted)[asked],
        (contest.weights * contest.levels)[asked],
    )
    musts = contest.musts[asked]
    best = future.together(mesh, wanted, wanted, levels, musts)
    alone = future.standing(mesh, wanted, wanted, levels, musts)
    winner, own = contest.winner, mesh == contest.winner
    now = _Standing(everyone, contest.failed, contest.first, contest.second)
    rivals = everyone != winner
    worst = future.worst(mesh, asked)
    safest = worst.best(everyone >= 0)
    challengers = rivals & (best.beats(worst.of(safest)) | (everyone == safest))

    decisive = alone.beats(now.of(winner)) & ~own
    if own.any() and rivals.any():
        excess = future.exceeded(asked[own])
        decisive[own] = now.of(now.best(rivals)).beats(excess)
    open_pairs = np.flatnonzero(challengers[mesh] | (own & challengers.any()))
    order = np.lexsort([key[open_pairs] for key in (-alone.first.round(12), ~musts, ~decisive)])
    swing = np.maximum(alone.first - contest.first[mesh], 0)
    columns = (
        part[open_pairs[order[:most]]].tolist() for part in (mesh, asked, swing, musts, decisive)
    )
    highest = np.minimum(contest.in_order(best.first, best.second)[1], 1)
    return Unknowns(
        contest.scores.coverage,
        highest,
        np.flatnonzero(challengers),
        tuple(map(Question, *columns, strict=True)),
        len(open_pairs),
    )


def _open_pairs(
    contest: Contest, known: Entries, unassessed: Occurrences
) -> tuple[Indices, Indices]:
    """Return the meshes and the requirements that are not assessed, and have no occurrence."""
    unknown = contest.entries(np.arange(unassessed.shape[0]), unassessed)
    width = len(contest.levels)
    rated = np.isin(
        unknown.place * width + unknown.requirement, known.place * width + known.requirement
    )
    kept = ~rated & ~unknown.again
    return unknown.place[kept], unknown.requirement[kept]


@dataclass(frozen=True)
class _Standing:
    """All that decides the places of some meshes."""

    mesh: Indices
    failed: Flags
    first: Floats
    second: Floats

    def of(self, place: int) -> _Standing:
        return _Standing(
            self.mesh[[place]], self.failed[[place]], self.first[[place]], self.second[[place]]
        )

    def best(self, among: Flags) -> int:
        places = np.flatnonzero(among)
        return int(
            places[
                rank(self.first[places], self.second[places], missed=self.failed[places], top=1)[0]
            ]
        )

    def beats(self, other: _Standing) -> Flags:
        ahead = self.mesh < other.mesh
        for lead in (self.second - other.second, self.first - other.first):
            ahead = np.where(np.abs(lead) > NOISE, lead > 0, ahead)
        return np.where(self.failed == other.failed, ahead, other.failed)


class _Future:
    """The standings of meshes whose sums have grown by the terms of some answers."""

    def __init__(self, contest: Contest, known: Entries) -> None:
        self._contest = contest
        own = contest.terms(known, known.perfection).own * contest.weights[known.requirement]
        self._below = contest.weights @ contest.wanted + np.bincount(
            known.place, own, len(contest.first)
        )

    def standing(
        self, mesh: Indices, shared: Floats, own: Floats, covered: Floats, met: Floats | Flags
    ) -> _Standing:
        contest, below = self._contest, self._below[mesh]
        fit = (contest.scores.fit[mesh] * below + 2 * shared) / (below + own)
        coverage = contest.scores.coverage[mesh] + covered / (contest.weights @ contest.levels)
        failed = contest.excluded[mesh] | (contest.missed[mesh] > met)
        return _Standing(mesh, failed, *contest.in_order(fit, coverage))

    def exceeded(self, asked: Indices) -> _Standing:
        """Return the winner's standing if it has, in turn, each of these functions perfectly."""
        return self.standing(np.full(len(asked), self._contest.winner), *self._perfect(asked))

    def together(self, mesh: Indices, *terms: Floats | Flags) -> _Standing:
        """Return every mesh's standing with all of its answers, given as for `standing`."""
        count = len(self._below)
        sums = (np.bincount(mesh, values, count).astype(np.float64) for values in terms)
        return self.standing(np.arange(count), *sums)

    def worst(self, mesh: Indices, asked: Indices) -> _Standing:
        """Return every mesh's lowest standing. Far exceeding a low level lowers its fit."""
        shared, own, covered, musts = self._perfect(asked)
        harmful = ~musts & (self._contest.rank_by == "fit")
        # An answer harms if its own fit is below the mesh's, which falls with each one taken.
        fit = self._contest.scores.fit
        while True:
            harmful &= 2 * shared < fit[mesh] * own
            terms = (values[harmful] for values in (shared, own, covered, musts))
            standing = self.together(mesh[harmful], *terms)
            fit = standing.first
            if (2 * shared < fit[mesh] * own)[harmful].all():
                return standing

    def _perfect(self, asked: Indices) -> tuple[Floats, Floats, Floats, Flags]:
        contest = self._contest
        layers = np.ones(len(asked), np.int32) if contest.layers is None else contest.layers[asked]
        entries = Entries(asked, asked, layers, np.ones(len(asked)), np.zeros(len(asked), np.bool_))
        shared, own, covered = (
            contest.weights[asked] * t for t in contest.terms(entries, entries.perfection)
        )
        return shared, own, covered, contest.musts[asked]

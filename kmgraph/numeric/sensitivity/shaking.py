"""How often each mesh wins when the weights and the perfections are not quite what they were."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from kmgraph.errors import InputError, LimitError
from kmgraph.numeric import arrays
from kmgraph.numeric.arrays import NOISE, Floats, Indices
from kmgraph.numeric.sensitivity.contest import Contest, Entries, winners

MOST_ROUNDS = 100_000

_AFFORDABLE_CELLS = 1_500_000
"""The perfections that are shaken, over all rounds, before any mesh is left out."""

_BLOCK_CELLS = 1 << 15
_FIRST_ROUNDS = 6


def shake(contest: Contest, *, seed: int = 0, rounds: int = 500, spread: float = 0.1) -> Floats:
    """Return the share of `rounds` that each mesh wins. The shares add up to 1.

    In each round every weight and every perfection is multiplied by a factor of its own, drawn
    evenly from 1 ± `spread`. So what is absent stays absent; a perfection stops at 1. Must-haves
    keep the verdict that they have. The same seed gives the same result.

    In a large contest, a mesh drops out once it trails by many times what shaking moves it.

    Raises InputError unless `spread` is at least 0 and below 1, and LimitError for too many rounds.

    >>> from kmgraph.numeric import Occurrences
    >>> base = Occurrences.from_matrix([[0.8, 0.6], [0.6, 0.8], [0.3, 0.3]])
    >>> shake(Contest(base, [0, 1], [1, 1]), rounds=2000).round(1).tolist()
    [0.5, 0.5, 0.0]
    """
    random = np.random.default_rng(arrays.whole_number(seed, "The seed", 0))
    if (rounds := arrays.whole_number(rounds, "The number of rounds", 1)) > MOST_ROUNDS:
        raise LimitError(f"{rounds:,} rounds were asked for; the limit is {MOST_ROUNDS:,}.")
    if arrays.numbers(spread, "The spread").shape or not 0 <= spread < 1:
        raise InputError(f"The spread must be at least 0 and below 1, not {spread!r}.")
    meshes, wins = contest.contenders, np.zeros(len(contest.first))
    entries = contest.entries(meshes)
    race = _Race(len(meshes))
    deviations = _distances(contest, meshes, entries, spread)
    stages = [0, *(min(_FIRST_ROUNDS << 2 * k, rounds) for k in range(9))]
    for done, until in pairwise(dict.fromkeys(stages)):
        if len(kept := _kept(deviations, entries, rounds - done, wins[meshes])) < len(meshes):
            meshes = meshes[kept]
            entries = contest.entries(meshes)
            race.keep(kept)
        for first, second in _rounds(contest, len(meshes), entries, until - done, spread, random):
            best = winners(first, second.__getitem__)
            np.add.at(wins, meshes[best], 1)
            race.record(first, second, best)
        deviations = race.deviations()
    return wins / rounds


def _distances(contest: Contest, meshes: Indices, entries: Entries, spread: float) -> Floats:
    """Return how far each mesh trails, in generous estimates of what one round can make up."""
    wanted = contest.weights * (contest.wanted if contest.rank_by == "fit" else contest.levels)
    squares, totals = np.full(len(meshes), wanted @ wanted), np.full(len(meshes), wanted.sum())
    if contest.rank_by == "fit":
        own = contest.weights[entries.requirement] * entries.perfection
        own = own if contest.layers is None else own * entries.layer
        squares = 2 * (squares + np.bincount(entries.place, own * own, len(meshes)))
        totals += np.bincount(entries.place, own, len(meshes))
    noise = spread * np.sqrt(squares / 3) / totals
    # Shaking lowers the mean of a score that it cannot raise, by up to a quarter of the spread.
    lead = contest.first[contest.winner]
    behind = np.maximum(lead * (1 - spread / 4) - contest.first[meshes] - NOISE, 0)
    noise = np.hypot(noise, noise[meshes.searchsorted(contest.winner)])
    distances: Floats = behind / (4 * noise + NOISE)
    return distances


def _kept(deviations: Floats, entries: Entries, rounds: int, wins: Floats) -> Indices:
    """Return the places of the meshes that are within reach, have won, or are cheap to keep."""
    order = deviations.argsort(kind="stable")
    sizes = np.bincount(entries.place, minlength=len(wins))[order] + 1
    kept = (deviations <= 1) | (wins > 0)
    kept[order[sizes.cumsum() * rounds <= _AFFORDABLE_CELLS]] = True
    return np.flatnonzero(kept)


class _Race:
    """The sums of each mesh's gaps to the winners of the rounds so far, and of their squares."""

    def __init__(self, meshes: int) -> None:
        self._rounds = 0
        self._sums, self._squares = np.zeros((2, 2, meshes))

    def keep(self, places: Indices) -> None:
        self._sums, self._squares = self._sums[:, places], self._squares[:, places]

    def record(self, first: Floats, second: Floats, best: Indices) -> None:
        self._rounds += len(best)
        for measure, scores in enumerate((first, second)):
            gaps = np.take_along_axis(scores, best[:, None], axis=1) - scores
            self._sums[measure] += gaps.sum(axis=0)
            self._squares[measure] += (gaps * gaps).sum(axis=0)

    def deviations(self) -> Floats:
        """Return each mean gap over the most that chance might close, on the measure that tells."""
        means = self._sums / self._rounds
        noise = np.sqrt(np.maximum(self._squares / self._rounds - means * means, 0))
        ratios = means / ((3.5 + 10 / np.sqrt(self._rounds)) * noise + NOISE)
        telling: Floats = np.where(means[0] > NOISE, ratios[0], ratios[1])
        return telling


def _rounds(
    contest: Contest,
    meshes: int,
    entries: Entries,
    rounds: int,
    spread: float,
    random: np.random.Generator,
) -> Iterator[tuple[Floats, Floats]]:
    """Yield both measures in their order, as rounds × meshes, a block of rounds at a time."""
    size = _BLOCK_CELLS // (len(entries.place) + meshes + len(contest.levels)) + 1
    present, starts = np.unique(entries.place, return_index=True)

    def shaken(values: Floats, count: int) -> Floats:
        return values * random.uniform(1 - spread, 1 + spread, (count, len(values)))

    def sums(terms: Floats, weights: Floats) -> Floats:
        totals = np.zeros((len(terms), meshes))
        totals[:, present] = np.add.reduceat(terms * weights, starts, axis=1)
        return totals

    for start in range(0, rounds, size):
        count = min(size, rounds - start)
        weights = shaken(contest.weights, count)
        terms = contest.terms(entries, np.minimum(shaken(entries.perfection, count), 1))
        each = weights.take(entries.requirement, axis=1)
        covered = sums(terms.covered, each)
        shared = covered if contest.layers is None else sums(terms.shared, each)
        fit = 2 * shared / (sums(terms.own, each) + (weights @ contest.wanted)[:, None])
        yield contest.in_order(fit, covered / (weights @ contest.levels)[:, None])

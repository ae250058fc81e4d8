"""The smallest change of one weight that changes the winner.

Scaling some weights by 1 + x turns a score into (A + x·a) / (B + x·b), where a and b are the terms
of those requirements. So a rival draws level with the winner at the root of a quadratic in x.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kmgraph.numeric import arrays
from kmgraph.numeric.arrays import NOISE, Floats, Indices
from kmgraph.numeric.sensitivity.contest import Contest, Ratio, winners

LARGEST_FACTOR = 1e6
"""No weight is multiplied or divided by more than this."""

_LEAD = 4 * NOISE
"""The lead by which a rival has won, clear of what still counts as a tie."""

_BLOCK_CELLS = 1 << 15


@dataclass(frozen=True, slots=True)
class TippingPoint:
    """Multiplying the weights of `requirements` by `factor` makes mesh `winner` win.

    `group` is their place among the groups, or None for a single requirement. `weight` is the new
    weight; for a group, the sum of the new weights.
    """

    requirements: tuple[int, ...]
    group: int | None
    factor: float
    weight: float
    winner: int

    @property
    def change(self) -> float:
        """The relative change: 0.25 for a quarter more, -0.25 for a quarter less."""
        return self.factor - 1


def tipping_points(contest: Contest, groups: Sequence[ArrayLike] = ()) -> tuple[TippingPoint, ...]:
    """Return the smallest change that unseats the winner, for each requirement and each group.

    A group lists requirements whose weights are scaled together. The smallest relative change
    comes first. Whatever cannot change the winner, with all weights above 0, is left out. Raises
    InputError for an index out of range.

    >>> from kmgraph.numeric import Occurrences
    >>> base = Occurrences.from_matrix([[1.0, 0.5], [0.5, 0.9]])
    >>> points = tipping_points(Contest(base, [0, 1], [1, 1], rank_by="coverage"))
    >>> [(point.requirements, round(point.weight, 6), point.winner) for point in points]
    [((0,), 0.8, 1), ((1,), 1.25, 1)]
    """
    count, meshes = len(contest.levels), contest.contenders
    members = [
        np.unique(arrays.indices(group, "A group's requirements", 0, count - 1)).astype(np.int64)
        for group in groups
    ]
    if len(meshes) < 2:
        return ()
    first, second = contest.in_order(*contest.ratios(meshes))
    totals = [Ratio(r.above.sum(axis=0), r.below.sum(axis=0)) for r in (first, second)]
    winner = int(meshes.searchsorted(contest.winner))
    level = np.flatnonzero(np.abs(contest.first[meshes] - contest.first[contest.winner]) <= NOISE)
    changes, successors = [], []
    size = _BLOCK_CELLS // len(meshes) + 1
    for one, other in zip(
        _blocks(first, members, size), _blocks(second, members, size), strict=True
    ):
        change, successor = _tip(_Scaled(totals[0], one), _Scaled(totals[1], other), winner, level)
        changes += change.tolist()
        successors += meshes[successor].tolist()

    scaled = [*((k,) for k in range(count)), *(tuple(group.tolist()) for group in members)]
    weights = np.where(contest.weights > 0, contest.given_weights, 0.0)
    before = [*weights.tolist(), *(float(weights[group].sum()) for group in members)]
    points = [
        TippingPoint(scaled[k], k - count if k >= count else None, 1 + x, (1 + x) * before[k], mesh)
        for k, (x, mesh) in enumerate(zip(changes, successors, strict=True))
        if x and mesh != contest.winner
    ]
    return tuple(sorted(points, key=lambda point: round(abs(point.change), 9)))


def _blocks(ratio: Ratio, groups: list[Indices], size: int) -> Iterator[Ratio]:
    """Yield the terms of each requirement and then of each group, so many rows at a time."""
    for start in range(0, len(ratio.above), size):
        yield Ratio(*(terms[start : start + size] for terms in ratio))
    for start in range(0, len(groups), size):
        some = groups[start : start + size]
        yield Ratio(*(np.array([terms[group].sum(axis=0) for group in some]) for terms in ratio))


@dataclass(frozen=True)
class _Scaled:
    """One measure of all meshes, as each row of `part` is scaled within `total`."""

    total: Ratio
    part: Ratio

    def of(self, meshes: Indices) -> _Scaled:
        def taken(terms: Floats) -> Floats:
            return terms if terms.shape[-1] == 1 else terms[..., meshes]

        return _Scaled(Ratio(*map(taken, self.total)), Ratio(*map(taken, self.part)))

    def at(self, x: Floats | float) -> Floats:
        return (self.total.above + x * self.part.above) / (self.total.below + x * self.part.below)

    def crossings(self, winner: int) -> tuple[Floats, Floats]:
        """Return 1/x for each mesh's first lead as x rises from 0, and as it falls.

        A value of the wrong sign, or NaN, means that it never leads.
        """
        (above, below), (part_above, part_below) = self.total, self.part
        own = winner if len(below) > 1 else 0
        par = above[winner] + _LEAD * below[own]
        part_par = part_above[:, [winner]] + _LEAD * part_below[:, [own]]
        if len(below) == 1:
            root = (part_above - part_par) / np.maximum(par - above, NOISE * below)
            return root, root.copy()
        # The lead is (a·x² + b·x − c) / denominators, with c > 0.
        a = part_above * part_below[:, [own]] - part_par * part_below
        b = part_above * below[own] - part_par * below + part_below[:, [own]] * above
        b -= par * part_below
        c = np.maximum(par * below - above * below[own], NOISE * below * below[own])
        square = b * b + a * (4 * c)
        spread = np.sqrt(square, out=np.full_like(b, np.nan), where=square >= 0)
        # This form of the two roots loses no digits to cancellation.
        large = b + np.copysign(spread, b)
        one = large / (2 * c)
        other = np.divide(-2 * a, large, out=np.zeros_like(a), where=large != 0)
        return np.maximum(one, other), np.minimum(one, other)


def _tip(first: _Scaled, second: _Scaled, winner: int, level: Indices) -> tuple[Floats, Indices]:
    """Return each row's smallest x, or 0 if there is none, and the mesh that wins there."""
    rising, falling = first.crossings(winner)
    if len(level) > 1:
        # A mesh that stays level with the winner for every x can only pass it on the other measure.
        own, tied = int(level.searchsorted(winner)), first.of(level)
        stays = np.ones((len(rising), len(level)), np.bool_)
        for x in (-0.5, 1.0):
            scores = tied.at(x)
            stays &= np.abs(scores - scores[:, [own]]) <= NOISE
        for roots, others in zip((rising, falling), second.of(level).crossings(own), strict=True):
            roots[:, level] = np.where(stays, others, roots[:, level])
    up, down = np.fmax.reduce(rising, axis=1, initial=0), np.fmin.reduce(falling, axis=1, initial=0)
    up[up < 1 / LARGEST_FACTOR] = 0
    down[down > 1 / (1 / LARGEST_FACTOR - 1)] = 0
    inverse = np.asarray(np.where(up >= -down, up, down), np.float64)
    change = np.divide(1, inverse, out=np.zeros_like(inverse), where=inverse != 0)
    return change, winners(first.at(change[:, None]), lambda rows: second.at(change[:, None])[rows])

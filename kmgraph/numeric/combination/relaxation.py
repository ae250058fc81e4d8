"""Lagrangian bounds, which show that a branch of the search holds no better set.

For any thresholds u up to the deficits that are left, give each mesh the gain h = Σ max(u − D, 0).
A set then leaves a deficit of at least Σ u − Σ h. The gains add up, so the least price of closing
the gap is a fractional knapsack. Subgradient steps move u so as to raise that price.
"""

from contextlib import suppress
from dataclasses import dataclass
from operator import itemgetter

import numpy as np

from kmgraph.numeric.arrays import NOISE, Floats, Indices
from kmgraph.numeric.combination.effort import Effort, ExhaustedError

_PATIENCE = 10
_SHORTEST_STEP = 0.005
_OVERSHOOT = 1.05
_FLAT = 1e-6


@dataclass(frozen=True, eq=False)
class Relaxation:
    """The gains under some thresholds. `order` lists the meshes by falling gain for their price.

    `gained` and `paid` are running sums in that order, from 0.
    """

    thresholds: Floats
    gains: Floats
    prices: Floats
    order: Indices
    gained: Floats
    paid: Floats
    total: float

    @classmethod
    def at(cls, thresholds: Floats, deficits: Floats, prices: Floats) -> Relaxation:
        """Return the relaxation of meshes × columns at these thresholds."""
        total = float(thresholds.sum())
        gains = total - np.minimum(deficits, thresholds).sum(axis=1)
        # Rounding must never hide a gain, and a gain above 0 keeps every ratio defined.
        gains += NOISE * total / 16 + 1e-100
        order = (prices / gains).argsort(kind="stable")
        gained, paid = np.zeros((2, len(order) + 1))
        gains[order].cumsum(out=gained[1:])
        prices[order].cumsum(out=paid[1:])
        return cls(thresholds, gains, prices, order, gained, paid, total)

    def price(self, allowed: float) -> float:
        """Return the least price of any set that leaves a deficit of at most `allowed`."""
        return float(self._price(np.float64(self.total - allowed)))

    def price_with(self, allowed: float) -> Floats:
        """Return that least price for the sets that include each mesh."""
        return self.prices + self._price(self.total - allowed - self.gains)

    def price_from(self, allowed: float) -> Floats:
        """Return that least price for the sets that start at each place in `order`."""
        return self._price(self.total - allowed + self.gained[:-1]) - self.paid[:-1]

    def deficit(self, price: float, first: int = 0) -> float:
        """Return the least deficit at this price, of meshes from place `first` in `order` on."""
        gained = np.interp(price * (1 + NOISE) + self.paid[first], self.paid, self.gained)
        return self.total - float(gained - self.gained[first])

    def slope(self, deficits: Floats, allowed: float) -> Floats:
        """Return a subgradient: 1 less how often the knapsack's meshes pass each threshold."""
        needed = self.total - allowed
        taken = self.order[: self.gained.searchsorted(needed)]
        shares = np.minimum((needed - self.gained[: len(taken)]) / self.gains[taken], 1)
        slope: Floats = 1 - shares @ (deficits[taken] < self.thresholds)
        return slope

    def _price(self, needed: Floats | np.float64) -> Floats:
        return np.asarray(np.interp(needed, self.gained, self.paid, right=np.inf) * (1 - NOISE))


def tightened(
    deficits: Floats,
    starts: Floats,
    ceiling: Floats,
    prices: Floats,
    *,
    allowed: float,
    limit: float,
    steps: int,
    effort: Effort,
) -> Relaxation:
    """Return the best relaxation that so many steps reach from the best row of `starts`.

    It ends early at a price above `limit`.
    """
    effort.spend(len(starts) * deficits.size)
    tries = (Relaxation.at(np.minimum(start, ceiling), deficits, prices) for start in starts)
    highest, best = max(((one.price(allowed), one) for one in tries), key=itemgetter(0))
    now, length, stalled, direction = best, 1.0, 0, np.zeros(len(ceiling))
    with suppress(ExhaustedError):
        for _ in range(steps):
            if highest > limit or length < _SHORTEST_STEP:
                break
            effort.spend(deficits.size)
            direction = now.slope(deficits, allowed) + direction / 2
            direction[np.where(direction > 0, now.thresholds >= ceiling, now.thresholds <= 0)] = 0
            norm, gap = float(direction @ direction), allowed - now.deficit(_OVERSHOOT * limit)
            if norm < _FLAT or gap <= 0:
                break
            moved = now.thresholds + direction * (length * gap / norm)
            now = Relaxation.at(np.minimum(np.maximum(moved, 0), ceiling), deficits, prices)
            if (price := now.price(allowed)) > highest:
                best, highest, stalled = now, price, 0
            elif (stalled := stalled + 1) == _PATIENCE:
                length, stalled = length / 2, 0
    return best

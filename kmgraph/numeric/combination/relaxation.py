"""Lagrangian bounds, which show that a branch of the search holds no better set.

For any thresholds u up to the deficits that are left, give each mesh the gain h = Σ max(u − D, 0).
A set then leaves a deficit of at least Σ u − Σ h. The gains add up, so the least price of closing
the gap is a fractional knapsack. Subgradient steps move u so as to raise that price.
"""

import math
from dataclasses import dataclass

import numpy as np

from kmgraph.numeric.arrays import NOISE, Floats, Indices
from kmgraph.numeric.combination.effort import Effort

_PATIENCE = 4
_SHORTEST_STEP = 0.02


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
    def at(cls, thresholds: Floats, deficits: Floats, prices: Floats) -> "Relaxation":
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

    def _price(self, needed: Floats | np.float64) -> Floats:
        return np.asarray(np.interp(needed, self.gained, self.paid, right=np.inf) * (1 - NOISE))


def tightened(
    deficits: Floats,
    thresholds: Floats,
    ceiling: Floats,
    prices: Floats,
    *,
    allowed: float,
    limit: float,
    steps: int,
    effort: Effort,
) -> Relaxation:
    """Return the best relaxation of up to `steps` tries, or the first with a price over `limit`."""
    effort.spend(deficits.size)
    best = now = Relaxation.at(thresholds, deficits, prices)
    highest = price = now.price(allowed)
    length, stalled, direction = 1.0, 0, np.zeros(len(thresholds))
    for _ in range(steps):
        if highest > limit or length < _SHORTEST_STEP:
            break
        effort.spend(deficits.size)
        needed = now.total - allowed
        taken = now.order[: max(int(now.gained.searchsorted(needed)), 1)]
        shares = np.clip((needed - now.gained[: len(taken)]) / now.gains[taken], 0, 1)
        slope = 1 - shares @ (deficits[taken] < now.thresholds)
        direction = slope + direction / 2
        direction[np.where(direction > 0, now.thresholds >= ceiling, now.thresholds <= 0)] = 0
        if not (norm := float(direction @ direction)):
            break
        gap = allowed - now.deficit(1.05 * limit)
        if not 0 < gap < math.inf:
            break
        moved = now.thresholds + direction * (length * gap / norm)
        now = Relaxation.at(np.clip(moved, 0, ceiling), deficits, prices)
        if (price := now.price(allowed)) > highest:
            best, highest, stalled = now, price, 0
        elif (stalled := stalled + 1) == _PATIENCE:
            length, stalled = length / 2, 0
    return best

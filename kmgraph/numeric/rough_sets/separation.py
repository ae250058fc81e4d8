"""Intervals that follow the decision: few cuts, on few attributes, in wide gaps."""

import numpy as np

from kmgraph.numeric.arrays import Floats, Indices
from kmgraph.numeric.case_table import Table
from kmgraph.numeric.rough_sets import groups
from kmgraph.numeric.rough_sets.groups import Keys
from kmgraph.progress import Progress

_GAP_BONUS = 0.5
"""What a cut's merit gains, as a share, if its gap spans the attribute's whole range."""

_REUSE_BONUS = 0.25
"""What a cut's merit gains, as a share, if its attribute is asked about already."""


def separating_cuts(
    table: Table, labels: Indices, least: int, progress: Progress
) -> tuple[list[Floats], Indices]:
    """Return each attribute's cuts, and the attributes from the most to the least useful.

    Cuts are added by merit until they suffice for the settled `labels`, and those that later ones
    made needless are dropped. An attribute with fewer than `least` intervals then gets the cuts
    that serve it best alone. A categorical attribute is cut between all its codes, at once.
    """
    cutter = _Cutter(table, labels)
    columns = np.arange(len(table.categorical))
    merit_alone = cutter.best(cutter.keys_with([]), columns)[0]
    used: list[int] = []
    made: list[tuple[int, float]] = []
    while not (region := groups.positive(keys := cutter.keys_with(used), labels)).all():
        progress("Choosing intervals", int(region.sum()), len(labels))
        merit, cut = cutter.best(keys, columns, used)
        merit[used] *= 1 + _REUSE_BONUS
        column = int(merit.argmax())
        used += [] if column in used else [column]
        if not np.isnan(cut[column]):
            cutter.add(column, cut[column])
            made.append((column, cut[column]))
    for column, place in reversed(made):
        cutter.cuts[column] = cutter.cuts[column][cutter.cuts[column] != place]
        if not groups.suffices(cutter.keys_with(used), labels):
            cutter.add(column, place)
    for count in range(1, least):
        short = np.flatnonzero([len(cuts) < count for cuts in cutter.cuts])
        if not cutter.refine(short):
            break
    rest = np.argsort(-merit_alone, kind="stable")
    return cutter.cuts, np.concatenate((used, rest[~np.isin(rest, used)])).astype(np.int64)


class _Cutter:
    """The cuts so far, and the search for each attribute's best next one."""

    def __init__(self, table: Table, labels: Indices) -> None:
        self._table, self._labels = table, labels
        self._values = np.ascontiguousarray(table.values.T)
        self._rising = np.argsort(self._values, axis=1)
        self.cuts = [
            groups.every_cut(values) if coded else np.empty(0)
            for values, coded in zip(self._values, table.categorical, strict=True)
        ]
        self._own = np.array([self._keys(column) for column in range(len(self.cuts))])

    def add(self, column: int, cut: float) -> None:
        self.cuts[column] = np.union1d(self.cuts[column], [cut])
        self._own[column] = self._keys(column)

    def keys_with(self, columns: list[int]) -> Keys:
        """Return the cases' keys on some attributes, as they are cut now."""
        for column in columns:
            self._own[column] = self._keys(column)
        return groups.joined(self._own[columns])

    def refine(self, columns: Indices) -> bool:
        """Give each attribute the cut that is best for it alone. Return whether any took one."""
        cuts = self.best(self.keys_with([]), columns)[1]
        possible = ~np.isnan(cuts)
        for column, cut in zip(columns[possible], cuts[possible], strict=True):
            self.add(column, cut)
        return bool(possible.any())

    def best(
        self, keys: Keys, columns: Indices, used: list[int] | None = None
    ) -> tuple[Floats, Floats]:
        """Return each attribute's best cut within the groups of `keys`: its merit and its place.

        The place is NaN if no cut is left. Such an attribute may still help by its categories or
        its missing values; if it does not split any group, its merit is −1.
        """
        confused = ~groups.positive(keys, self._labels)
        merit, cut = np.full(len(columns), -1.0), np.full(len(columns), np.nan)
        if not confused.any():
            confused[:] = True
        step = max(groups.BATCH_CELLS // len(keys), 1)
        for start in range(0, len(columns), step):
            batch = slice(start, start + step)
            rising = self._rising[columns[batch]]
            rows = rising[confused[rising]].reshape(len(rising), -1)
            merit[batch], cut[batch] = self._scan(keys, columns[batch], rows)
        spent = np.isnan(cut) & np.isin(columns, used or [])
        merit[spent] = -1
        return merit, cut

    def _scan(self, keys: Keys, columns: Indices, rows: Indices) -> tuple[Floats, Floats]:
        values, labels = self._values[columns[:, None], rows], self._labels[rows]
        own = self._own[columns[:, None], rows]
        grouped = keys[rows] + own
        by_group, by_class = _moving(grouped), _moving(grouped + groups.keys_of(labels, -1))
        before = groups.doubt(keys[rows[0]], labels[0])
        uncut = before - (by_group[0] - by_class[0])
        gain = uncut[:, None] - np.cumsum(by_group[1] - by_class[1], axis=1)
        low, high = self._table.bounds
        gap = np.diff(values, axis=1, append=np.nan)
        free = (gap > 0) & (own == np.roll(own, -1, axis=1))
        with np.errstate(divide="ignore", invalid="ignore"):
            share = gap / (high - low)[columns, None]
        merit = np.where(free, (gain.round(8) + 1e-6) * (1 + _GAP_BONUS * share), -1)
        each, at = np.arange(len(columns)), merit.argmax(axis=1)
        cut = groups.midpoints(values[each, at], values[each, (at + 1) % rows.shape[1]])
        whole = np.where((own != own[:, :1]).any(axis=1), uncut.round(8) * (1 + _GAP_BONUS), -1)
        found = free[each, at]
        return np.where(found, merit[each, at], whole), np.where(found, cut, np.nan)

    def _keys(self, column: int) -> Keys:
        return groups.keys_of(groups.code(self._values[column], self.cuts[column]), column)


def _moving(keys: Keys) -> tuple[Floats, Floats]:
    """Return Σ n · log n over the groups, and its change as each case in turn crosses a cut."""
    order = np.argsort(keys, axis=1, kind="stable")
    ordered = np.take_along_axis(keys, order, axis=1)
    growth = groups.growth(keys.shape[1])
    joining = growth[groups.earlier(ordered)]
    leaving = growth[groups.earlier(ordered[:, ::-1])[:, ::-1]]
    change = np.empty(keys.shape)
    np.put_along_axis(change, order, joining - leaving, axis=1)
    return joining.sum(axis=1), change

"""A target and the meshes that compete for it, with each score taken apart into its terms."""

from collections.abc import Callable
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from kmgraph.errors import InputError, LimitError
from kmgraph.numeric import arrays, machine, selection
from kmgraph.numeric.arrays import NOISE, Flags, Floats, Indices, SmallInts
from kmgraph.numeric.occurrences import Occurrences

Measure = Literal["fit", "coverage"]


_BYTES_PER_TERM = 64


class Entries(NamedTuple):
    """Some meshes' occurrences of required functions. `place` rises, and counts those meshes."""

    place: Indices
    requirement: Indices
    layer: SmallInts
    perfection: Floats
    again: Flags


class Ratio(NamedTuple):
    """A measure as numerators over denominators, which have one column if all meshes share it."""

    above: Floats
    below: Floats


class Contest:
    """Every mesh's `scores` for a target, whether it `failed`, and the `winner`.

    The arguments are those of `selection.score`, and: `must`, true or false for each requirement;
    `excluded`, true for each mesh that breaks a limit; and the measure to `rank_by`. A mesh fails
    if it is excluded or misses a must-have. The `contenders` are those that do not, or all if none
    passes. Raises InputError as `score` does, and for a base without meshes.

    >>> Contest(Occurrences.from_matrix([[1.0, 0.5], [0.5, 0.5]]), [0, 1], [0.5, 0.5]).winner
    1
    """

    def __init__(
        self,
        occurrences: Occurrences,
        function: ArrayLike,
        level: ArrayLike,
        *,
        layer: ArrayLike | None = None,
        weight: ArrayLike | None = None,
        must: ArrayLike | None = None,
        excluded: ArrayLike | None = None,
        rank_by: Measure = "fit",
    ) -> None:
        if rank_by not in get_args(Measure):
            raise InputError(f'Meshes are ranked by "fit" or "coverage", not by {rank_by!r}.')
        if not occurrences.shape[0]:
            raise InputError("There is no mesh to choose from.")
        self.occurrences, self.rank_by = occurrences, rank_by
        self.scores = selection.score(occurrences, function, level, layer=layer, weight=weight)
        self.columns = np.asarray(function).astype(np.int64)
        self.levels = np.asarray(level, np.float64)
        self.layers = None if layer is None else arrays.layer_numbers(layer)
        self.given_weights = np.ones(len(self.levels)) if weight is None else np.asarray(weight)
        self.weights = selection.relative_weights(self.levels, weight)
        self.musts = selection.flags(must, "Must-haves", len(self.levels)) & (self.levels > 0)
        self.excluded = selection.flags(excluded, "Excluded meshes", occurrences.shape[0])
        reached = selection.best_perfections(occurrences, self.columns[self.musts])
        self.missed: Indices = (~selection.meets(reached, self.levels[self.musts])).sum(axis=1)
        self.failed = self.excluded | (self.missed > 0)
        self.contenders = np.flatnonzero(self.failed == self.failed.all())
        self.first, self.second = self.in_order(self.scores.fit, self.scores.coverage)
        self.winner = int(selection.rank(self.first, self.second, missed=self.failed, top=1)[0])

    def in_order[T](self, fit: T, coverage: T) -> tuple[T, T]:
        """Return the one that decides, then the one that breaks ties."""
        return (fit, coverage) if self.rank_by == "fit" else (coverage, fit)

    @property
    def wanted(self) -> Floats:
        """Each requirement's own term in the denominator of fit: α_T · μ_T."""
        return self.levels if self.layers is None else self.layers * self.levels

    def entries(self, meshes: Indices, table: Occurrences | None = None) -> Entries:
        """Return what these meshes have of the target's functions, in the base or in `table`."""
        table = table or self.occurrences
        requirement_of = np.full(table.shape[1], -1)
        asked = np.flatnonzero((self.columns >= 0) & ((self.weights > 0) | self.musts))
        requirement_of[self.columns[asked]] = asked
        counts = table.starts[meshes + 1] - table.starts[meshes]
        cells = arrays.spans(table.starts[meshes], counts)
        requirement = requirement_of.take(table.function.take(cells))
        place = np.repeat(np.arange(len(meshes)), counts)
        if not (kept := requirement >= 0).all():
            cells, requirement, place = cells[kept], requirement[kept], place[kept]
        again = np.zeros(len(cells), np.bool_)
        again[1:] = (requirement[1:] == requirement[:-1]) & (place[1:] == place[:-1])
        return Entries(place, requirement, table.layer[cells], table.perfection[cells], again)

    def terms(self, entries: Entries, perfection: Floats) -> selection.Terms:
        """Return the entries' terms at other perfections: one set of them, or one in each row."""
        layers = None if self.layers is None else self.layers[entries.requirement]
        levels = self.levels[entries.requirement]
        return selection.terms(perfection, entries.layer, entries.again, levels, layers)

    def ratios(self, meshes: Indices) -> tuple[Ratio, Ratio]:
        """Return the weighted terms of fit and of coverage, as requirements × these meshes."""
        shape = len(self.levels), len(meshes)
        if shape[0] * shape[1] * _BYTES_PER_TERM > machine.memory():
            raise LimitError(
                f"{shape[1]:,} meshes × {shape[0]:,} requirements are too many to analyse in the "
                "memory that is available. Narrow the field with a must-have or a limit."
            )
        entries = self.entries(meshes)
        cells = entries.requirement * len(meshes) + entries.place
        weights = self.weights[:, None]

        def table(values: Floats) -> Floats:
            return weights * np.bincount(cells, values, shape[0] * shape[1]).reshape(shape)

        shared, own, covered = self.terms(entries, entries.perfection)
        coverage = Ratio(table(covered), weights * self.levels[:, None])
        above = 2 * (coverage.above if self.layers is None else table(shared))
        return Ratio(above, table(own) + weights * self.wanted[:, None]), coverage


def winners(first: Floats, second: Callable[[Indices], Floats]) -> Indices:
    """Return the column that `selection.rank` puts first in each row of the deciding measure.

    `second` gives the other measure for those rows in which there is a tie.
    """
    level = first >= first.max(axis=1, keepdims=True) - NOISE
    if len(tied := np.flatnonzero(level.sum(axis=1) > 1)):
        other = np.where(level[tied], second(tied), -1.0)
        level[tied] = other >= other.max(axis=1, keepdims=True) - NOISE
    best: Indices = level.argmax(axis=1)
    return best

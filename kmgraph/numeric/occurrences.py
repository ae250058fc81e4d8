"""Meshes as arrays: which functions each has, on which layer and how well."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kmgraph import limits
from kmgraph.display import Brief
from kmgraph.errors import InputError, LimitError
from kmgraph.numeric import arrays
from kmgraph.numeric.arrays import Flags, Floats, Indices, SmallInts


class ByFunction(NamedTuple):
    """The same occurrences ordered by function, then by mesh. `again` marks a repeat."""

    starts: Indices
    mesh: Indices
    layer: SmallInts
    perfection: Floats
    again: Flags


@dataclass(frozen=True, eq=False)
class Occurrences(Brief):
    """The occurrences of N meshes, as compressed rows in which a function may repeat.

    Mesh i owns the entries `starts[i]:starts[i + 1]` of `function` (a column index), `layer`
    (1 to 1,000) and `perfection` (above 0, at most 1). `shape` is (meshes, functions). Each mesh's
    entries are put in order of function, layer and perfection, so equal meshes have equal entries.
    The arrays are shared with the caller where possible, and must not be changed afterwards.

    Raises InputError for arrays that break these rules, and LimitError for too deep a layer or too
    many repeats.

    >>> base = Occurrences.from_matrix([[0.5, 0.0], [0.2, 1.0]], layers=3)
    >>> base.starts.tolist(), base.function.tolist(), base.perfection.tolist()
    ([0, 1, 3], [0, 0, 1], [0.5, 0.2, 1.0])
    """

    starts: Indices
    function: SmallInts
    layer: SmallInts
    perfection: Floats
    shape: tuple[int, int]

    def __post_init__(self) -> None:
        meshes, functions = shape = _shape(self.shape)
        function = arrays.indices(self.function, "Function indices", 0, functions - 1)
        function = np.ascontiguousarray(function, dtype=np.int32)
        layer = arrays.layer_numbers(self.layer)
        perfection = arrays.degrees(self.perfection, "Perfections")
        arrays.check_lengths(function=function, layer=layer, perfection=perfection)
        if perfection.min(initial=1) == 0:
            raise InputError("An occurrence has perfection 0. Use from_entries, which drops these.")
        starts = arrays.indices(self.starts, "Starts", 0, len(function)).astype(np.int64)
        if (
            len(starts) != meshes + 1
            or (starts[0], starts[-1]) != (0, len(function))
            or (np.diff(starts) < 0).any()
        ):
            raise InputError(f"Starts must be {meshes + 1} numbers rising from 0 to {len(layer)}.")
        function, layer, perfection = _in_order(starts, function, layer, perfection)
        vars(self).update(
            starts=starts, function=function, layer=layer, perfection=perfection, shape=shape
        )

    @classmethod
    def from_entries(
        cls,
        mesh: ArrayLike,
        function: ArrayLike,
        layer: ArrayLike,
        perfection: ArrayLike,
        shape: tuple[int, int],
    ) -> Self:
        """Return the occurrences in four equally long lists, in any order, without the zeros.

        >>> base = Occurrences.from_entries([1, 0, 1], [0, 0, 0], [3, 2, 2], [0.5, 0, 1], (2, 1))
        >>> base.starts.tolist(), base.layer.tolist()
        ([0, 0, 2], [2, 3])
        """
        meshes, _ = _shape(shape)
        rows = arrays.indices(mesh, "Mesh indices", 0, meshes - 1).astype(np.int64, copy=False)
        columns = arrays.numbers(function, "Function indices", 1)
        layers = arrays.numbers(layer, "Layers", 1)
        values = arrays.degrees(perfection, "Perfections")
        arrays.check_lengths(mesh=rows, function=columns, layer=layers, perfection=values)
        kept = np.flatnonzero(values > 0)
        kept = kept[np.argsort(rows[kept], kind="stable")]
        starts = arrays.offsets(np.bincount(rows[kept], minlength=meshes))
        return cls(starts, columns[kept], layers[kept], values[kept], shape)

    @classmethod
    def from_matrix(cls, perfection: Any, layers: Any = None) -> Self:
        """Return the occurrences in a meshes × functions matrix, dense or `scipy.sparse`.

        `layers` is one number, one per function, or a matrix like `perfection`, which is read only
        where a function is present. Without it, every layer is 1.
        """
        read = _sparse_entries if _is_sparse(perfection) else _dense_entries
        starts, function, values, shape = read(perfection)
        return cls(starts, function, _layers_at(layers, starts, function, shape), values, shape)

    def take(self, rows: ArrayLike) -> Self:
        """Return the meshes with these indices, in that order, over the same functions.

        >>> Occurrences.from_matrix([[0.5, 0.0], [0.2, 1.0]]).take([1]).perfection.tolist()
        [0.2, 1.0]
        """
        chosen = arrays.indices(rows, "Mesh indices", 0, self.shape[0] - 1).astype(np.int64)
        counts = self.starts[chosen + 1] - self.starts[chosen]
        kept = arrays.spans(self.starts[chosen], counts)
        return type(self)(
            arrays.offsets(counts),
            self.function[kept],
            self.layer[kept],
            self.perfection[kept],
            (len(chosen), self.shape[1]),
        )

    def followed_by(self, other: Occurrences) -> Self:
        """Return these meshes and then the `other` ones."""
        return type(self)(
            np.append(self.starts, other.starts[1:] + self.starts[-1]),
            np.append(self.function, other.function),
            np.append(self.layer, other.layer),
            np.append(self.perfection, other.perfection),
            (self.shape[0] + other.shape[0], max(self.shape[1], other.shape[1])),
        )

    @cached_property
    def by_function(self) -> ByFunction:
        """An index, built on first use, with which a target reads only its own functions."""
        # NumPy sorts 16-bit keys by radix, several times faster than wider ones.
        keys = self.function.astype(np.uint16) if self.shape[1] <= 1 << 16 else self.function
        order = np.argsort(keys, kind="stable")
        mesh = _owners(self.starts)[order]
        starts = arrays.offsets(np.bincount(self.function, minlength=self.shape[1]))
        again = np.zeros(len(mesh) + 1, dtype=np.bool_)
        again[1:-1] = mesh[1:] == mesh[:-1]
        again[starts] = False
        return ByFunction(starts, mesh, self.layer[order], self.perfection[order], again[:-1])


def as_occurrences(perfection: Any, layers: Any = None) -> Occurrences:
    """Return meshes that are given as `Occurrences`, or as `Occurrences.from_matrix` takes them."""
    if not isinstance(perfection, Occurrences):
        return Occurrences.from_matrix(perfection, layers)
    if layers is not None:
        raise InputError("Occurrences carry their own layers: leave `layers` out.")
    return perfection


def _shape(shape: Any) -> tuple[int, int]:
    try:
        meshes, functions = shape
    except TypeError, ValueError:
        raise InputError(f"The shape must be (meshes, functions), not {shape!r}.") from None
    meshes = arrays.whole_number(meshes, "The number of meshes", 0)
    functions = arrays.whole_number(functions, "The number of functions", 0)
    if max(meshes, functions) > np.iinfo(np.int32).max:
        raise LimitError(f"{meshes:,} meshes × {functions:,} functions is too many to index.")
    return meshes, functions


def _owners(starts: Indices) -> Indices:
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def _in_order(
    starts: Indices, function: SmallInts, layer: SmallInts, perfection: Floats
) -> tuple[SmallInts, SmallInts, Floats]:
    """Sort each mesh's entries, doing no more than a scan where they are sorted already."""
    stalled = np.zeros(len(function) + 1, dtype=np.bool_)
    np.less_equal(function[1:], function[:-1], out=stalled[1:-1])
    stalled[starts] = False
    later = np.flatnonzero(stalled)
    rise = layer[later] - layer[later - 1]
    rising = np.where(rise, rise > 0, perfection[later] >= perfection[later - 1])
    is_short = (later[limits.REPEATS - 1 :] - later[: 1 - limits.REPEATS] >= limits.REPEATS).all()
    if is_short and (rising & (function[later] == function[later - 1])).all():
        return function, layer, perfection

    cell = _owners(starts) << 32 | function
    order = np.argsort(cell, kind="stable")
    cell = cell[order]
    same = cell[1:] == cell[:-1]
    repeated = np.flatnonzero(np.append(same, False) | np.append(False, same))
    cell, entries = cell[repeated], order[repeated]
    excess = np.flatnonzero(cell[limits.REPEATS :] == cell[: -limits.REPEATS])
    if len(excess):
        mesh, column = divmod(int(cell[excess[0]]), 1 << 32)
        raise LimitError(f"Mesh {mesh} has function {column} more than {limits.REPEATS:,} times.")
    order[repeated] = entries[np.lexsort((perfection[entries], layer[entries], cell))]
    return function[order], layer[order], perfection[order]


def _is_sparse(matrix: Any) -> bool:
    # Asking SciPy would load it for callers who have no use for it.
    return hasattr(matrix, "tocsr")


def _dense_entries(perfection: Any) -> tuple[Indices, SmallInts, Floats, tuple[int, int]]:
    matrix = arrays.numbers(perfection, "Perfections (meshes × functions)", 2)
    present = matrix != 0
    meshes, functions = matrix.shape
    cells = np.flatnonzero(present)
    first_cells = np.arange(meshes + 1) * functions
    starts = np.searchsorted(cells, first_cells)
    values = matrix.ravel().take(cells)
    cells -= np.repeat(first_cells[:-1], np.diff(starts))
    return starts, cells.astype(np.int32), values, (meshes, functions)


def _sparse_entries(perfection: Any) -> tuple[Indices, SmallInts, Floats, tuple[int, int]]:
    if len(perfection.shape) != 2:
        raise InputError(f"Perfections must be a matrix, but their shape is {perfection.shape}.")
    matrix = perfection.tocsr(copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix.indptr, matrix.indices, matrix.data, matrix.shape


def _layers_at(
    layers: Any, starts: Indices, function: SmallInts, shape: tuple[int, int]
) -> NDArray[Any]:
    if layers is None:
        return np.ones(len(function), dtype=np.int32)
    given = layers.tocsr() if _is_sparse(layers) else arrays.numbers(layers, "Layers")
    if given.shape == ():
        return np.repeat(arrays.layer_numbers(given.reshape(1)), len(function))
    if given.shape not in (shape, shape[1:]):
        raise InputError(
            f"Layers must be one number, one for each of the {shape[1]} functions, or a "
            f"{shape[0]} × {shape[1]} matrix, but their shape is {given.shape}."
        )
    if not len(function):
        return np.ones(0, dtype=np.int32)
    found: Any = given[_owners(starts), function] if given.shape == shape else given[function]
    return np.asarray(found.toarray() if _is_sparse(found) else found).ravel()

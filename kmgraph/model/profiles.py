"""A base's meshes as labelled sparse arrays: a row for each mesh, a column for each function."""

import io
import json
from bisect import insort
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kmgraph import limits
from kmgraph.errors import LimitError
from kmgraph.model.names import natural_order
from kmgraph.numeric import Occurrences

_KEYS_PER_INSERT = 16
_FIELDS = ("starts", "function", "layer", "perfection")


@dataclass(frozen=True)
class Profile:
    """One mesh's occurrences as (column, layer, perfection), and its unassessed columns."""

    name: str
    iri: str
    graph: str
    occurrences: list[tuple[int, int, float]]
    unassessed: list[int]

    def __post_init__(self) -> None:
        repeats = max(Counter(column for column, _, _ in self.occurrences).values(), default=0)
        if repeats > limits.REPEATS:
            raise LimitError(
                f'Mesh "{self.name}" has one function on {repeats} points, and the limit is '
                f"{limits.REPEATS}. Give those points functions of their own."
            )


@dataclass(frozen=True)
class Profiles:
    """Meshes in the order of their names. `unassessed` has a 1 for each function not assessed."""

    names: tuple[str, ...]
    iris: tuple[str, ...]
    graphs: tuple[str, ...]
    occurrences: Occurrences
    unassessed: Occurrences

    @classmethod
    def empty(cls) -> Profiles:
        """Return the profiles of no mesh."""
        nothing = _table(np.empty((0, 4)), (0, 0))
        return cls((), (), (), nothing, nothing)

    @cached_property
    def row_by_name(self) -> dict[str, int]:
        """Each mesh's row, under its name."""
        return {name: row for row, name in enumerate(self.names)}

    @cached_property
    def row(self) -> dict[str, int]:
        """The row of each mesh, keyed by its IRI."""
        return {iri: row for row, iri in enumerate(self.iris)}

    def changed(self, removed: Collection[str], added: Sequence[Profile], width: int) -> Profiles:
        """Return these without the meshes whose IRIs are `removed`, and with those `added`."""
        names = [*self.names, *(profile.name for profile in added)]
        iris = [*self.iris, *(profile.iri for profile in added)]
        graphs = [*self.graphs, *(profile.graph for profile in added)]
        kept = [row for row, iri in enumerate(self.iris) if iri not in removed]

        def order(row: int) -> tuple[object, ...]:
            return natural_order(names[row]), names[row]

        new = range(len(self.iris), len(iris))
        if _KEYS_PER_INSERT * len(new) < len(kept):
            for row in new:
                insort(kept, row, key=order)
        else:
            kept = sorted([*kept, *new], key=order)

        def merged(old: Occurrences, blocks: list[list[tuple[int, int, float]]]) -> Occurrences:
            owners = np.repeat(np.arange(len(blocks)), np.fromiter(map(len, blocks), np.int64))
            cells = np.concatenate([np.reshape(block, (-1, 3)) for block in [*blocks, []]])
            more = _table(np.column_stack([owners, cells]), (len(blocks), width))
            return old.followed_by(more).take(kept)

        return Profiles(
            tuple(names[row] for row in kept),
            tuple(iris[row] for row in kept),
            tuple(graphs[row] for row in kept),
            merged(self.occurrences, [profile.occurrences for profile in added]),
            merged(self.unassessed, [[(f, 1, 1.0) for f in mesh.unassessed] for mesh in added]),
        )

    @cached_property
    def used(self) -> set[int]:
        """The columns of the functions that some mesh has, or has not been assessed for."""
        counts = np.bincount(np.append(self.occurrences.function, self.unassessed.function))
        return set(np.flatnonzero(counts).tolist())

    def joined(self, columns: Mapping[int, int]) -> Profiles:
        """Return these with some columns moved onto others, whose functions then repeat."""
        if not columns:
            return self
        moved = np.arange(self.occurrences.shape[1])
        moved[list(columns)] = list(columns.values())
        known, unknown = _entries(self.occurrences), _entries(self.unassessed)
        for entries in (known, unknown):
            entries[:, 1] = moved[entries[:, 1].astype(np.int64)]
        return self._with(known, unknown, len(moved))

    def pooled(self, pools: Sequence[Sequence[int]]) -> Profiles:
        """Return these with a further column for each pool of columns, holding each mesh's best."""
        if not pools:
            return self
        width = self.occurrences.shape[1]

        def widened(table: Occurrences) -> NDArray[np.float64]:
            blocks = [entries := _entries(table)]
            for column, pool in enumerate(pools, width):
                inside = entries[np.isin(table.function, pool)]
                inside = inside[np.lexsort((inside[:, 2], -inside[:, 3]))]
                blocks.append(inside[np.unique(inside[:, 0], return_index=True)[1]])
                blocks[-1][:, 1] = column
            return np.concatenate(blocks)

        return self._with(widened(self.occurrences), widened(self.unassessed), width + len(pools))

    def _with(
        self, known: NDArray[np.float64], unknown: NDArray[np.float64], width: int
    ) -> Profiles:
        """Replace the entries. A column is unassessed only in a mesh that has nothing in it."""
        shape = len(self.names), width
        cells = np.setdiff1d(unknown[:, :2] @ [width, 1], known[:, :2] @ [width, 1])
        ones = np.ones(len(cells))
        unassessed = _table(np.column_stack([*np.divmod(cells, width), ones, ones]), shape)
        return replace(self, occurrences=_table(known, shape), unassessed=unassessed)

    def to_bytes(self) -> bytes:
        """Return these as a NumPy archive."""
        head = json.dumps([self.names, self.iris, self.graphs, self.occurrences.shape]).encode()
        tables = self.occurrences, self.unassessed
        arrays = [getattr(table, name) for table in tables for name in _FIELDS]
        np.savez(buffer := io.BytesIO(), np.frombuffer(head, np.uint8), *arrays)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Profiles:
        """Read what `to_bytes` wrote."""
        head, *arrays = np.load(io.BytesIO(content)).values()
        names, iris, graphs, shape = json.loads(head.tobytes())
        occurrences, unassessed = (
            Occurrences(**dict(zip(_FIELDS, part, strict=True)), shape=tuple(shape))
            for part in (arrays[: len(_FIELDS)], arrays[len(_FIELDS) :])
        )
        return cls(tuple(names), tuple(iris), tuple(graphs), occurrences, unassessed)


def _entries(table: Occurrences) -> NDArray[np.float64]:
    """Return a row of mesh, function, layer and perfection for each occurrence."""
    mesh = np.repeat(np.arange(table.shape[0]), np.diff(table.starts))
    return np.column_stack([mesh, table.function, table.layer, table.perfection])


def _table(entries: NDArray[np.float64], shape: tuple[int, int]) -> Occurrences:
    mesh, function, layer = entries[:, :3].astype(np.int64).T
    return Occurrences.from_entries(mesh, function, layer, entries[:, 3], shape)

"""A base's meshes as labelled sparse arrays: a row for each mesh, a column for each function."""

import io
import json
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
    def empty(cls) -> "Profiles":
        """Return the profiles of no mesh."""
        nothing = _table(np.empty((0, 4)), (0, 0))
        return cls((), (), (), nothing, nothing)

    @cached_property
    def row(self) -> dict[str, int]:
        """The row of each mesh, keyed by its IRI."""
        return {iri: row for row, iri in enumerate(self.iris)}

    def changed(self, removed: Collection[str], added: Sequence[Profile], width: int) -> "Profiles":
        """Return these without the meshes whose IRIs are `removed`, and with those `added`."""
        names = [*self.names, *(profile.name for profile in added)]
        iris = [*self.iris, *(profile.iri for profile in added)]
        graphs = [*self.graphs, *(profile.graph for profile in added)]
        kept = [row for row, iri in enumerate(iris) if row >= len(self.iris) or iri not in removed]
        kept.sort(key=lambda row: (natural_order(names[row]), names[row]))
        moved = np.full(len(names), -1)
        moved[kept] = np.arange(len(kept))

        def merged(old: Occurrences, new: list[list[tuple[int, int, float]]]) -> Occurrences:
            counts = [*np.diff(old.starts).tolist(), *map(len, new)]
            columns = np.column_stack([old.function, old.layer, old.perfection])
            blocks = [columns, *(np.reshape(block, (-1, 3)) for block in new)]
            entries = np.column_stack([np.repeat(moved, counts), np.concatenate(blocks)])
            return _table(entries[entries[:, 0] >= 0], (len(kept), width))

        return Profiles(
            tuple(names[row] for row in kept),
            tuple(iris[row] for row in kept),
            tuple(graphs[row] for row in kept),
            merged(self.occurrences, [profile.occurrences for profile in added]),
            merged(self.unassessed, [[(f, 1, 1.0) for f in mesh.unassessed] for mesh in added]),
        )

    def joined(self, columns: Mapping[int, int]) -> "Profiles":
        """Return these with some columns moved onto others, whose functions then repeat.

        A joined function is unassessed only in a mesh that has none of its parts.
        """
        if not columns:
            return self
        shape = self.occurrences.shape
        moved = np.arange(shape[1])
        moved[list(columns)] = list(columns.values())
        (mesh, function), unknown = (
            (np.repeat(np.arange(shape[0]), np.diff(table.starts)), moved[table.function])
            for table in (self.occurrences, self.unassessed)
        )
        cells = np.setdiff1d(unknown[0] * shape[1] + unknown[1], mesh * shape[1] + function)
        ones = np.ones(len(cells))
        layer, perfection = self.occurrences.layer, self.occurrences.perfection
        return replace(
            self,
            occurrences=Occurrences.from_entries(mesh, function, layer, perfection, shape),
            unassessed=_table(np.column_stack([*np.divmod(cells, shape[1]), ones, ones]), shape),
        )

    def to_bytes(self) -> bytes:
        """Return these as a NumPy archive."""
        head = json.dumps([self.names, self.iris, self.graphs, self.occurrences.shape]).encode()
        tables = self.occurrences, self.unassessed
        arrays = [getattr(table, name) for table in tables for name in _FIELDS]
        np.savez(buffer := io.BytesIO(), np.frombuffer(head, np.uint8), *arrays)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Profiles":
        """Read what `to_bytes` wrote."""
        head, *arrays = np.load(io.BytesIO(content)).values()
        names, iris, graphs, shape = json.loads(head.tobytes())
        occurrences, unassessed = (
            Occurrences(**dict(zip(_FIELDS, part, strict=True)), shape=tuple(shape))
            for part in (arrays[: len(_FIELDS)], arrays[len(_FIELDS) :])
        )
        return cls(tuple(names), tuple(iris), tuple(graphs), occurrences, unassessed)


def _table(entries: NDArray[np.float64], shape: tuple[int, int]) -> Occurrences:
    mesh, function, layer = entries[:, :3].astype(np.int64).T
    return Occurrences.from_entries(mesh, function, layer, entries[:, 3], shape)

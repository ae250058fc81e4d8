"""What links do to the functions that count as one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from kmgraph.knowledge_base import Snapshot
from kmgraph.model.catalogue import Function
from kmgraph.model.joins import Joins
from kmgraph.model.names import listed, quoted


@dataclass(frozen=True, slots=True)
class Merge:
    """Functions that count as one, and the number of `meshes` that have any of them.

    Meshes that have several of them (`meshes_with_several`) suggest that the functions differ.
    """

    functions: tuple[str, ...]
    meshes: int
    meshes_with_several: int

    @property
    def names(self) -> str:
        """The functions, as a sentence has them."""
        return listed([*map(quoted, self.functions)], 8)

    @property
    def reach(self) -> str:
        """A sentence on the meshes that this affects."""
        start = f"This affects {self.meshes:,} system{'s' * (self.meshes != 1)}"
        if several := self.meshes_with_several:
            return f"{start}, and {several:,} of them rate{'s' * (several == 1)} these separately."
        return f"{start}."


def merge_of(snapshot: Snapshot, functions: Sequence[Function]) -> Merge:
    """Describe some functions as one."""
    index = snapshot.unjoined.occurrences.by_function
    owners = [
        np.unique(index.mesh[slice(*index.starts[function.position : function.position + 2])])
        for function in functions
    ]
    counts = np.unique(np.concatenate(owners), return_counts=True)[1]
    names = tuple(snapshot.catalogue.name(function.iri) for function in functions)
    return Merge(names, len(counts), int((counts > 1).sum()))


def only_in(snapshot: Snapshot, joins: Joins, others: Joins) -> tuple[Merge, ...]:
    """Return the joins whose functions the `others` keep apart."""

    def are_apart(functions: Iterable[Function]) -> bool:
        return len(set(map(others.column, functions))) > 1

    found = (join.functions for join in joins.all if are_apart(join.functions))
    return tuple(merge_of(snapshot, functions) for functions in found)

"""A target that is resolved against a base, as the measures need it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from kmgraph import numeric
from kmgraph.knowledge_base import Snapshot
from kmgraph.model.catalogue import Function
from kmgraph.model.link import Link
from kmgraph.model.names import LabelPath, split
from kmgraph.model.profiles import Profiles
from kmgraph.model.target import Target
from kmgraph.model.weights import shared_out


def modules_of(snapshot: Snapshot, function: Function) -> LabelPath:
    """Return a function's modules. One without any takes those of a function joined to it."""
    join = None if function.modules else snapshot.joins.of(function.iri)
    return next((f.modules for f in join.functions if f.modules), ()) if join else function.modules


@dataclass(frozen=True)
class Aim:
    """A target that requires something, with the base's function for each requirement, or None.

    `terms` has the requirements that name an ontology's term, each with the functions that meet
    it and the links that say so.
    """

    snapshot: Snapshot
    target: Target
    functions: tuple[Function | None, ...]
    notices: tuple[str, ...] = ()
    terms: Mapping[str, Mapping[Function, Link]] = field(default_factory=dict)

    @cached_property
    def paths(self) -> list[LabelPath]:
        """The modules that each requirement is listed under."""
        return [modules_of(self.snapshot, f) if f else () for f in self.functions]

    @cached_property
    def weights(self) -> list[float]:
        """What each requirement counts, once the modules' weights are shared out."""
        modules = {split(given.module): given.weight for given in self.target.modules}
        return shared_out([ask.weight for ask in self.target.requirements], self.paths, modules)

    @property
    def levels(self) -> list[float]:
        """Each requirement's level."""
        return [ask.level for ask in self.target.requirements]

    @property
    def layers(self) -> list[int] | None:
        """Each requirement's layer, or None for a flat list."""
        return [ask.layer for ask in self.target.requirements if ask.layer is not None] or None

    @cached_property
    def pools(self) -> list[list[int]]:
        """For each of the `terms`, the columns of the functions that meet it."""
        return [list(map(self.snapshot.joins.column, found)) for found in self.terms.values()]

    @cached_property
    def profiles(self) -> Profiles:
        """The base's meshes, with one more column for each of the `terms`."""
        return self.snapshot.profiles.pooled(self.pools)

    @cached_property
    def columns(self) -> list[int]:
        """Each requirement's column in `profiles`, or -1."""
        width = self.snapshot.profiles.occurrences.shape[1]
        pooled = {name: column for column, name in enumerate(self.terms, width)}
        return [
            pooled.get(ask.function, self.snapshot.joins.column(function) if function else -1)
            for ask, function in zip(self.target.requirements, self.functions, strict=True)
        ]

    def scores(self) -> numeric.Scores:
        """Return each mesh's fit and coverage."""
        meshes = self.profiles.occurrences
        return numeric.score(
            meshes, self.columns, self.levels, layer=self.layers, weight=self.weights
        )

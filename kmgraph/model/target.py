"""A target: the functions that a buyer wants, and at which levels."""

from collections.abc import Iterator
from dataclasses import dataclass

from kmgraph.model.attributes import Limit
from kmgraph.model.mesh import Mesh
from kmgraph.model.names import LabelPath, fold
from kmgraph.model.scorecard import Measure
from kmgraph.model.weights import ModuleWeight


@dataclass(frozen=True, slots=True)
class Requirement:
    """A function wanted at a level from 0 to 1, where 0 means that it is not required.

    `layer` is None in a flat list. A mesh that misses the level of a `must` ranks below all
    meshes that miss none.
    """

    function: str
    level: float
    weight: float = 1.0
    must: bool = False
    layer: int | None = None


@dataclass(frozen=True)
class Target:
    """Requirements, ranked by `fit` (the closest profile) or `coverage` (at least these levels).

    The required functions in each of `modules` share its weight. A mesh that breaks one of the
    `limits` ranks as one that misses a must-have does.
    """

    requirements: tuple[Requirement, ...]
    rank_by: Measure = "fit"
    name: str = "Target"
    modules: tuple[ModuleWeight, ...] = ()
    limits: tuple[Limit, ...] = ()

    def places(self) -> Iterator[tuple[str, LabelPath]]:
        """Yield each function, as `Mesh.places` does. A target puts them under no module."""
        return ((wanted.function, ()) for wanted in self.requirements)

    @classmethod
    def like(cls, mesh: Mesh) -> Target:
        """Return the target that asks for each function of `mesh` at its heaviest occurrence."""
        heaviest: dict[str, tuple[float, Requirement]] = {}
        for point in mesh.lowest:
            layer, level = mesh.layers[point.id], point.perfection or 0.0
            for function in point.functions:
                weight, kept = heaviest.get(fold(function), (0.0, None))
                if (layer * level, level) > (weight, kept.level if kept else 0.0):
                    wanted = Requirement(function, level, layer=layer)
                    heaviest[fold(function)] = layer * level, wanted
        return cls(tuple(wanted for _, wanted in heaviest.values()), name=mesh.name)

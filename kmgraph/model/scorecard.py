"""A scorecard: what a sheet says, whatever its layout. Functions run down, meshes across."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from kmgraph.model.names import LabelPath

Measure = Literal["fit", "coverage"]
Attributes = Mapping[str, bool | int | float | str]


@dataclass(frozen=True, slots=True)
class Score:
    """One cell: a perfection in [0, 1], or None for not assessed, and the word it was given as."""

    perfection: float | None
    word: str | None = None


@dataclass(frozen=True)
class Product:
    """One mesh's column. It has an entry for each row: None where the mesh has no such point."""

    name: str
    scores: tuple[Score | None, ...]


@dataclass(frozen=True, slots=True)
class Demand:
    """One row's part in a target: a level in (0, 1], a weight, and whether it is a must-have."""

    level: float
    weight: float = 1.0
    must: bool = False


@dataclass(frozen=True)
class Demands:
    """A target's columns. It has an entry for each row: None where nothing is required."""

    name: str
    rank_by: Measure
    demands: tuple[Demand | None, ...]


@dataclass(frozen=True)
class Scorecard:
    """Rows, and the products and targets that score them.

    A row is the path of labels from its outermost module down to its function. No two rows are
    equal once folded, and none is the start of another: a module with a score of its own has
    the row `(..., module, module)`. `attributes` is keyed by mesh name, and may name meshes
    that are not among the products.
    """

    rows: tuple[LabelPath, ...]
    products: tuple[Product, ...] = ()
    targets: tuple[Demands, ...] = ()
    attributes: Mapping[str, Attributes] = field(default_factory=dict)

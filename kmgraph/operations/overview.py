"""Meshes seen together: side by side, as classes by module, and as a map of their similarity."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kmgraph import numeric
from kmgraph.display import Table, Tabular
from kmgraph.errors import InputError, LimitError
from kmgraph.knowledge_base import KnowledgeBase, Snapshot
from kmgraph.model.attributes import Value
from kmgraph.model.names import LabelPath, fold
from kmgraph.model.outline import outline
from kmgraph.operations import clustering
from kmgraph.operations.clustering import Classes
from kmgraph.operations.results import Matrix
from kmgraph.operations.score_table import ScoreColumns
from kmgraph.operations.standings import check_not_empty
from kmgraph.progress import Progress, silent

MOST_SIDE_BY_SIDE = 12
MOST_MAPPED = 500

_MAPPED = 60
_NOTABLE = 0.05
"""How far a class's mean has to be from the base's to count as a strength or a weakness."""


@dataclass(frozen=True, slots=True)
class FunctionScores:
    """A function's best perfection in each mesh: 0 where absent, and None where not assessed."""

    function: str
    modules: LabelPath
    perfections: tuple[float | None, ...]

    @property
    def differs(self) -> bool:
        """Whether the meshes are not all alike in it."""
        return len(set(self.perfections)) > 1


@dataclass(frozen=True)
class ModuleScores:
    """An outermost module, with each mesh's mean over the functions that any of them has."""

    module: str
    means: tuple[float, ...]
    functions: tuple[FunctionScores, ...]


@dataclass(frozen=True, eq=False)
class SideBySide(Tabular):
    """Some meshes. Every list of values is in the order of `meshes`."""

    meshes: tuple[str, ...]
    similarity: Matrix
    attributes: dict[str, tuple[Value | None, ...]]
    modules: tuple[ModuleScores, ...]

    def table(self) -> Table:
        """Return a header and a row for each function."""
        return ("Module", "Function", *self.meshes), (
            [module.module, row.function, *("unknown" if p is None else p for p in row.perfections)]
            for module in self.modules
            for row in module.functions
        )


@dataclass(frozen=True, slots=True)
class ModuleStanding:
    """A class's mean perfection in one module, with absent functions as 0, beside the base's."""

    module: str
    mean: float
    overall: float


@dataclass(frozen=True)
class ClassProfile:
    """A class by module. Its `strengths` and `weaknesses` have the most marked first.

    It is `approximate` if the classes were found in a sample of the base.
    """

    reference: str
    members: int
    strengths: tuple[ModuleStanding, ...]
    weaknesses: tuple[ModuleStanding, ...]
    modules: tuple[ModuleStanding, ...]
    approximate: bool


@dataclass(frozen=True, eq=False)
class HeatMap:
    """The similarity of `meshes`, class by class. `classes` has the number shown from each.

    Out of a `total` that is too large to draw, they are an even sample. `sample_classes` says
    that the classes are the sample's own, since those of the whole base are not computed yet.
    `approximate` says that they were not found from every pair of meshes in the base.
    """

    meshes: tuple[str, ...]
    classes: tuple[int, ...]
    similarity: Matrix
    total: int
    sample_classes: bool
    approximate: bool


def side_by_side(base: KnowledgeBase, meshes: Sequence[str]) -> SideBySide:
    """Return some meshes' attributes and perfections in columns, module by module."""
    snapshot = base.snapshot()
    entries, profiles = snapshot.find_all("mesh", meshes), snapshot.profiles
    if len(entries) < 2:
        raise InputError("Name at least two meshes to compare.")
    if len(entries) > MOST_SIDE_BY_SIDE:
        raise LimitError(f"At most {MOST_SIDE_BY_SIDE} meshes can stand side by side.")
    rows = [profiles.row[entry.iri] for entry in entries]
    own, open = profiles.occurrences.take(rows), profiles.unassessed.take(rows)
    used = {*own.function.tolist(), *open.function.tolist()}
    functions = [function for function in snapshot.catalogue if function.position in used]
    columns = [function.position for function in functions]
    best, unknown = (numeric.best_perfections(table, columns).T for table in (own, open))
    scores = [
        FunctionScores(
            snapshot.catalogue.name(function.iri),
            function.modules,
            tuple(None if flag else value for value, flag in zip(values, flags, strict=True)),
        )
        for function, values, flags in zip(functions, best.tolist(), unknown, strict=True)
    ]
    modules = tuple(
        ModuleScores(
            section.label,
            tuple(best[section.inside].mean(axis=0).tolist()),
            tuple(scores[place] for place in section.inside),
        )
        for section in outline([function.modules for function in functions]).sections()
    )
    attributes: dict[str, tuple[str, list[Value | None]]] = {}
    for column, entry in enumerate(entries):
        for name, value in snapshot.attributes(entry).items():
            attributes.setdefault(fold(name), (name, [None] * len(entries)))[1][column] = value
    return SideBySide(
        tuple(entry.name for entry in entries),
        numeric.similarity_matrix(own),
        {name: tuple(values) for name, values in attributes.values()},
        modules,
    )


def strengths(
    base: KnowledgeBase, *, classes: int | None = None, progress: Progress = silent
) -> list[ClassProfile]:
    """Return what each class does better and worse than the base as a whole, by module."""
    snapshot = base.snapshot()
    return profiles_of(snapshot, clustering.classes_of(snapshot, classes, progress=progress))


def profiles_of(snapshot: Snapshot, found: Classes) -> list[ClassProfile]:
    """Return the strengths of classes that are known. A function in no module stands for one."""
    layout, names = ScoreColumns.of(snapshot), snapshot.profiles.names
    numbers = {name: n for n, group in enumerate(found.classes) for name in group.members}
    class_of = np.array([numbers.get(name, len(found.classes)) for name in names])
    sums = layout.scores(snapshot.profiles.occurrences, class_of)
    labels, overall = layout.names, sums.sum(axis=0) / len(names)

    def profile(group: clustering.MeshClass, totals: NDArray[np.float64]) -> ClassProfile:
        means = (totals / len(group.members)).tolist()
        modules = tuple(map(ModuleStanding, labels, means, overall.tolist(), strict=True))
        ordered = sorted(modules, key=lambda module: module.overall - module.mean)
        return ClassProfile(
            group.reference,
            len(group.members),
            tuple(module for module in ordered if module.mean - module.overall >= _NOTABLE),
            tuple(module for module in ordered[::-1] if module.overall - module.mean >= _NOTABLE),
            modules,
            found.approximate,
        )

    # A last row of sums holds the meshes that are newer than the classes, if there are any.
    return list(map(profile, found.classes, sums, strict=False))


def heat_map(base: KnowledgeBase, *, most: int = _MAPPED) -> HeatMap:
    """Return the similarity of the meshes in the order of their classes, or of `most` of them.

    It never waits for the classes of a large base.
    """
    if not 2 <= most <= MOST_MAPPED:
        raise InputError(f"A map has from 2 to {MOST_MAPPED} meshes, not {most}.")
    snapshot = check_not_empty(base.snapshot())
    return map_of(snapshot, clustering.quick_classes(snapshot), most)


def map_of(snapshot: Snapshot, found: Classes | None, most: int = _MAPPED) -> HeatMap:
    """Return the map by classes that are known, or else by those of its own sample."""
    names, occurrences = snapshot.profiles.names, snapshot.profiles.occurrences
    row_of = snapshot.profiles.row_by_name
    if found:
        groups, classed = [group.members for group in found.classes], len(found.memberships)
        if classed > most:
            groups = [_evenly(group, max(len(group) * most // classed, 1)) for group in groups]
    else:
        # A stride could fall in step with how the meshes are named, which a draw cannot.
        drawn = np.sort(
            np.random.default_rng(0).choice(len(names), min(most, len(names)), replace=False)
        )
        own = clustering.classes_among([names[row] for row in drawn], occurrences.take(drawn))
        groups = [group.members for group in own.classes]
    shown = tuple(name for group in groups for name in group)
    similarity = numeric.similarity_matrix(occurrences.take([row_of[name] for name in shown]))
    sizes, approximate = tuple(map(len, groups)), found.approximate if found else len(names) > most
    return HeatMap(shown, sizes, similarity, len(names), found is None, approximate)


def _evenly(names: tuple[str, ...], count: int) -> tuple[str, ...]:
    return tuple(names[place * len(names) // count] for place in range(count))

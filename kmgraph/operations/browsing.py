"""List, show and delete what a base holds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kmgraph.errors import InputError
from kmgraph.graph.extraction import read_mesh
from kmgraph.graph.provenance import Provenance, read_provenance
from kmgraph.knowledge_base import KnowledgeBase, Outcome
from kmgraph.model.mesh import Complexity, Message
from kmgraph.model.names import LabelPath, fold
from kmgraph.model.scorecard import Attributes
from kmgraph.model.target import Target


@dataclass(frozen=True, slots=True)
class MeshSummary:
    """A mesh in brief: how many functions it has, how well on average, and how many are unknown."""

    name: str
    iri: str
    functions: int
    mean_perfection: float
    unassessed: int


@dataclass(frozen=True, slots=True)
class ListedFunction:
    """A function, the modules that it is listed under, and the number of meshes that have it."""

    name: str
    iri: str
    modules: LabelPath
    meshes: int


@dataclass(frozen=True, slots=True)
class ShownPoint:
    """A point with its layer. The root is on layer 1."""

    id: str
    label: str
    functions: tuple[str, ...]
    perfection: float | None
    rating: str | None
    layer: int


@dataclass(frozen=True, slots=True)
class TreeRow:
    """A line of a mesh drawn as a tree. A point with several fathers is `again` after the first."""

    depth: int
    point: ShownPoint
    is_module: bool
    again: bool
    unassessed: bool

    @property
    def other_functions(self) -> tuple[str, ...]:
        """The point's functions, unless it only has the one that it is named after."""
        named = [fold(name) for name in self.point.functions] == [fold(self.point.label)]
        return () if named else self.point.functions


@dataclass(frozen=True, slots=True)
class Link:
    """A message relationship, or the flows from a father to a son, with its ends by label."""

    kind: str
    start: str
    end: str
    flows: tuple[str, ...]


@dataclass(frozen=True)
class ShownMesh:
    """A whole mesh. Its first point is the root. `version` changes whenever the mesh does."""

    name: str
    iri: str
    version: str
    attributes: Attributes
    points: tuple[ShownPoint, ...]
    complexity: tuple[Complexity, ...]
    messages: tuple[Message, ...]
    unassessed: tuple[str, ...]
    provenance: Provenance | None

    def tree(self) -> list[TreeRow]:
        """Return the points depth first. Each is unfolded under a father on its shortest path."""
        points = {point.id: point for point in self.points}
        sons: dict[str, list[ShownPoint]] = {}
        for pair in self.complexity:
            sons.setdefault(pair.father, []).append(points[pair.son])
        unassessed = set(self.unassessed)
        rows, unfolded, stack = [], set[str](), [(0, self.points[0])]
        while stack:
            depth, point = stack.pop()
            again = point.id in unfolded or point.layer != depth + 1
            unknown = bool(point.functions) and unassessed.issuperset(point.functions)
            rows.append(TreeRow(depth, point, point.id in sons, again, unknown))
            if not again:
                unfolded.add(point.id)
                stack += [(depth + 1, son) for son in reversed(sons.get(point.id, ()))]
        return rows

    def links(self) -> list[Link]:
        """Return the message relationships, then the complexity relationships that have flows."""
        labels = {point.id: point.label for point in self.points}
        found = [
            Link("message", labels[m.sender], labels[m.receiver], m.flows) for m in self.messages
        ]
        for pair in self.complexity:
            if flows := (*pair.flows, *(f"{flow} (inherited)" for flow in pair.inherited)):
                found.append(Link("father to son", labels[pair.father], labels[pair.son], flows))
        return found


def list_(base: KnowledgeBase, *, search: str = "") -> list[MeshSummary]:
    """List the meshes in the order of their names, or only those whose names hold `search`."""
    profiles = base.snapshot().profiles
    count = len(profiles.names)
    index = profiles.occurrences.by_function
    functions = np.bincount(index.mesh[~index.again], minlength=count)
    totals = np.bincount(index.mesh, index.perfection, minlength=count)
    means = totals / np.maximum(np.diff(profiles.occurrences.starts), 1)
    unassessed = np.diff(profiles.unassessed.starts)
    columns = profiles.names, profiles.iris, functions.tolist(), means.tolist(), unassessed.tolist()
    wanted = fold(search)
    rows = zip(*columns, strict=True)
    return [MeshSummary(*row) for row in rows if not wanted or wanted in fold(row[0])]


def functions(base: KnowledgeBase) -> list[ListedFunction]:
    """List the functions in the order in which the base met them."""
    snapshot = base.snapshot()
    catalogue, index = snapshot.catalogue, snapshot.profiles.occurrences.by_function
    meshes = np.diff(np.append(0, np.cumsum(~index.again))[index.starts]).tolist()
    column = snapshot.joins.column
    return [
        ListedFunction(catalogue.name(known.iri), known.iri, known.modules, meshes[column(known)])
        for known in catalogue
    ]


def targets(base: KnowledgeBase) -> list[Target]:
    """List the saved targets, with their requirements."""
    snapshot = base.snapshot()
    return [snapshot.target(entry) for entry in snapshot.targets]


def show(base: KnowledgeBase, mesh: str) -> ShownMesh:
    """Return one mesh, with the layer of each point. Raises `NotFoundError`."""
    snapshot = base.snapshot()
    entry = snapshot.find("mesh", mesh)
    found, nodes = read_mesh(snapshot.store, entry, snapshot.catalogue)
    points = tuple(
        ShownPoint(p.id, p.label, p.functions, p.perfection, p.rating, found.layers[p.id])
        for p in found.points
    )
    parts = found.complexity, found.messages, found.unassessed
    version, sources = snapshot.version(entry), read_provenance(snapshot.store, entry, nodes)
    return ShownMesh(entry.name, entry.iri, version, found.attributes, points, *parts, sources)


def delete(
    base: KnowledgeBase, meshes: str | Sequence[str] = (), *, targets: str | Sequence[str] = ()
) -> list[Outcome]:
    """Delete meshes and saved targets: all of them, or none if a name is unknown."""
    if not meshes and not targets:
        raise InputError("Name a mesh or a target to delete.")
    with base.write() as draft:
        for entry in draft.before.chosen(meshes, targets):
            draft.delete(entry)
    return draft.outcomes

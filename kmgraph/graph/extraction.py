"""From a valid graph to a mesh, a target, or the occurrences that the measures need."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import pyoxigraph as ox

from kmgraph.graph.dataset import Entry, Node, Store, best_label, label, rows
from kmgraph.graph.vocabulary import LABEL, PREF_LABEL, PREFIXES, local_name
from kmgraph.model.attributes import Limit
from kmgraph.model.catalogue import Catalogue
from kmgraph.model.mesh import Complexity, Mesh, Message, Point, layers_of
from kmgraph.model.names import natural_order
from kmgraph.model.profiles import Profile
from kmgraph.model.scorecard import Attributes, Measure
from kmgraph.model.target import Requirement, Target
from kmgraph.model.weights import ModuleWeight

Nodes = dict[tuple[str, ...], Node]
"""The node of each part of a mesh or target, under a key such as `("point", id)`."""

_INTEGER, _DECIMAL, _DOUBLE, _FLOAT, _BOOLEAN = (
    PREFIXES["xsd"] + name for name in ("integer", "decimal", "double", "float", "boolean")
)


def read_layers(store: Store, entry: Entry) -> dict[str, int]:
    """Return the layer of each point of a mesh, keyed by the point's IRI."""
    pairs = [(father.value, son.value) for father, son in rows(store, "sons", entry.graph)]
    points = [father for father, _ in pairs] or [
        row["point"].value for row in rows(store, "points", entry.graph)
    ]
    return layers_of(pairs, points)


def read_profile(
    store: Store, entry: Entry, catalogue: Catalogue, layers: Mapping[str, int]
) -> Profile:
    """Return the function, layer and perfection of each occurrence in a mesh."""
    occurrences = [
        (catalogue[function.value].position, layer, float(perfection.value))
        for point, function, perfection in rows(store, "occurrences", entry.graph)
        if (layer := layers.get(point.value))
    ]
    unknown = [catalogue[row[0].value].position for row in rows(store, "unassessed", entry.graph)]
    return Profile(entry.name, entry.iri, entry.graph_iri, occurrences, unknown)


def read_mesh(store: Store, entry: Entry, catalogue: Catalogue) -> tuple[Mesh, Nodes]:
    """Return a mesh in a fixed order, which follows that of its functions, and its nodes."""
    graph = entry.graph
    labels = _Labels(store, graph)
    functions: dict[Node, set[str]] = {}
    scores: dict[Node, tuple[float | None, str | None]] = {}
    for node, function, perfection, rating in rows(store, "points", graph):
        functions.setdefault(node, set()).update([function.value] if function else [])
        scores[node] = perfection and float(perfection.value), rating and rating.value
    ids = _ids(functions)
    sons = defaultdict(list)
    for father, son in rows(store, "sons", graph):
        sons[father].append(son)
    first = {
        node: max((catalogue[iri].position for iri in iris), default=catalogue.width)
        for node, iris in functions.items()
    }
    order = _in_order(sons, first, ids)
    nodes: Nodes = {("point", ids[node]): node for node in order}

    flows: dict[tuple[str, str, str], tuple[set[str], set[str]]] = {}
    for node, kind, start, end, *carried in rows(store, "relationships", graph):
        key = kind.value, ids[start], ids[end]
        nodes[key] = node
        for names, flow in zip(flows.setdefault(key, (set(), set())), carried, strict=True):
            if flow is not None:
                names.add(labels[flow])
                nodes["flow", labels[flow]] = flow
    listed = {key: tuple(tuple(sorted(names)) for names in both) for key, both in flows.items()}

    attributes, attribute_nodes = read_attributes(store, entry)

    def named(iris: Iterable[str]) -> tuple[str, ...]:
        return tuple(map(catalogue.name, sorted(iris, key=lambda iri: catalogue[iri].position)))

    mesh = Mesh(
        entry.name,
        tuple(Point(ids[n], labels[n], named(functions[n]), *scores[n]) for n in order),
        tuple(
            Complexity(ids[node], ids[son], *listed.get(("complexity", ids[node], ids[son]), ()))
            for node in order
            for son in sorted(sons.get(node, ()), key=order.__getitem__)
        ),
        tuple(Message(*key[1:], listed[key][0]) for key in sorted(listed) if key[0] == "message"),
        attributes,
        named(row[0].value for row in rows(store, "unassessed", graph)),
    )
    return mesh, nodes | attribute_nodes


def read_attributes(store: Store, entry: Entry) -> tuple[Attributes, Nodes]:
    """Return a mesh's attributes in the order of their names, and their nodes."""
    found = {
        label(store, row[0], entry.graph): row for row in rows(store, "attributes", entry.graph)
    }
    nodes: Nodes = {("attribute", name): node for name, (node, _) in found.items()}
    return {name: _value(found[name][1]) for name in sorted(found)}, nodes


def read_all_attributes(store: Store) -> dict[str, Attributes]:
    """Return the attributes of every mesh that has some, keyed by the IRI of its graph."""
    found = defaultdict[tuple[str, Node, Any], list[ox.Quad]](list)
    for graph, node, value, naming, name in rows(store, "all_attributes"):
        found[graph.value, node, value].append(ox.Quad(node, naming, name))
    attributes = defaultdict[str, dict[str, Any]](dict)
    for (graph, _, value), labels in found.items():
        attributes[graph][best_label(labels)] = _value(value)
    return {graph: dict(sorted(own.items())) for graph, own in attributes.items()}


def read_target(store: Store, entry: Entry, catalogue: Catalogue) -> tuple[Target, Nodes]:
    """Return a target, with its requirements in the order of their functions, and its nodes."""
    found = sorted(
        rows(store, "requirements", entry.graph),
        key=lambda row: catalogue[row["function"].value].position,
    )
    nodes: Nodes = {("requirement", row["function"].value): row["requirement"] for row in found}
    requirements = tuple(
        Requirement(
            catalogue.name(function.value),
            float(level.value),
            float(weight.value) if weight else 1.0,
            bool(must) and must.value == "true",
            layer and int(float(layer.value)),
        )
        for _, function, level, weight, must, layer, _ in found
    )
    modules = tuple(
        ModuleWeight(module.value, float(weight.value))
        for module, weight in rows(store, "module_weights", entry.graph)
    )
    limits = tuple(
        Limit(
            name.value,
            most and float(most.value),
            least and float(least.value),
            equal and _value(equal),
        )
        for name, most, least, equal in rows(store, "limits", entry.graph)
    )
    measure = found[0]["measure"]
    rank_by: Measure = measure.value if measure else "fit"
    return Target(requirements, rank_by, entry.name, modules, limits), nodes


class _Labels:
    """The labels in one graph, read at once. Others are looked up in the whole store."""

    def __init__(self, store: Store, graph: ox.NamedNode) -> None:
        self._store = store
        self._quads = defaultdict[Any, list[ox.Quad]](list)
        for name in (LABEL, PREF_LABEL):
            for quad in store.quads_for_pattern(None, name, None, graph):
                self._quads[quad.subject].append(quad)

    def __getitem__(self, node: Node) -> str:
        return best_label(self._quads.get(node, ())) or label(self._store, node)


def _ids(points: Iterable[Node]) -> dict[Node, str]:
    """Use the end of each point's IRI as its id, or all of it where two end alike."""
    ends = {node: local_name(node.value) for node in points}
    counts = Counter(ends.values())
    return {node: end if counts[end] == 1 else node.value for node, end in ends.items()}


def _in_order(
    sons: Mapping[Node, list[Node]], first: dict[Node, int], ids: Mapping[Node, str]
) -> dict[Node, int]:
    """Number the points depth first. `first` places each by its newest function.

    A module takes the place of its first point. This gives back the order of the file that
    brought the functions, which RDF does not keep.
    """
    waiting = Counter(son for below in sons.values() for son in below)
    top_down = [node for node in ids if node not in waiting]
    for node in top_down:
        for son in sons.get(node, ()):
            waiting[son] -= 1
            if not waiting[son]:
                top_down.append(son)
    for node in reversed(top_down):
        first[node] = min([first[node], *(first[son] for son in sons.get(node, ()))])
    order: dict[Node, int] = {}
    stack = top_down[:1]
    while stack:
        if (node := stack.pop()) not in order:
            order[node] = len(order)
            below = sons.get(node, [])
            tied = len({first[son] for son in below}) < len(below)
            by_id = sorted(below, key=lambda s: (natural_order(ids[s]), ids[s])) if tied else below
            stack += sorted(by_id, key=first.__getitem__)[::-1]
    return order


def _value(literal: ox.Literal) -> bool | int | float | str:
    datatype, text = literal.datatype.value, literal.value
    if datatype == _BOOLEAN and text in ("true", "false"):
        return text == "true"
    try:
        if datatype in (_DECIMAL, _DOUBLE, _FLOAT) and text not in ("NaN", "INF", "-INF"):
            return float(text)
        return int(text) if datatype == _INTEGER else text
    except ValueError:
        return text

"""From a mesh or a target to the N-Quads of its graph."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

import pyoxigraph as ox

from kmgraph.graph.dataset import Entry
from kmgraph.graph.extraction import Nodes
from kmgraph.graph.vocabulary import KM, LABEL, LAYER, PREFIXES, TYPE, below
from kmgraph.model.mesh import Mesh
from kmgraph.model.target import Target

_TYPE, _LABEL = str(TYPE), str(LABEL)
_DOUBLE = f"^^<{PREFIXES['xsd']}double>"
_ENDS = {
    "complexity": ("ComplexityRelationship", "hasFatherEnd", "hasSonEnd"),
    "message": ("MessageRelationship", "hasSender", "hasReceiver"),
}


def mesh_quads(mesh: Mesh, entry: Entry, functions: Mapping[str, str], nodes: Nodes) -> str:
    """Return a mesh's graph. `functions` maps names to IRIs; parts in `nodes` keep their node."""
    graph = _Graph(entry, "Mesh", nodes)
    add, this = graph.add, graph.this
    points = {point.id: graph.node("point", point.id) for point in mesh.points}
    for point in mesh.points:
        node = graph.part("hasPoint", points[point.id], "Point", point.label)
        for function in point.functions:
            add(node, "hasFunction", f"<{functions[function]}>")
        if point.perfection is not None:
            add(node, "perfection", _literal(float(point.perfection)))
        if point.rating is not None:
            add(node, "rating", _literal(point.rating))

    def end(id: str) -> str:
        return points.get(id) or graph.node("point", id)

    seen = Counter[tuple[str, str, str]]()

    def relate(key: tuple[str, str, str], **flows: tuple[str, ...]) -> None:
        kind, start, finish = _ENDS[key[0]]
        seen[key] += 1
        again = [str(seen[key])] if seen[key] > 1 else []
        node = graph.part("hasRelationship", graph.node(*key, *again), kind)
        add(node, start, end(key[1]))
        add(node, finish, end(key[2]))
        for carries, names in flows.items():
            for name in names:
                add(node, carries, graph.describe(graph.node("flow", name), "Flow", name))

    pairs = Counter((pair.father, pair.son) for pair in mesh.complexity)
    for pair in mesh.complexity:
        add(end(pair.father), "hasSon", end(pair.son))
        key = "complexity", pair.father, pair.son
        # A pair that is given twice gets two nodes, which is how the shapes come to see it.
        if pair.flows or pair.inherited or pairs[key[1:]] > 1 or key in nodes:
            relate(key, carriesMessageFlow=pair.flows, carriesInheritedFlow=pair.inherited)
    for message in mesh.messages:
        relate(("message", message.sender, message.receiver), carriesMessageFlow=message.flows)
    for name, value in mesh.attributes.items():
        node = graph.part("hasAttribute", graph.node("attribute", name), "Attribute", name)
        add(node, "attributeValue", _literal(value))
    for function in mesh.unassessed:
        add(this, "hasUnassessedFunction", f"<{functions[function]}>")
    return graph.text()


def target_quads(target: Target, entry: Entry, functions: Mapping[str, str], nodes: Nodes) -> str:
    """Return a target's graph, with the same arguments as `mesh_quads`."""
    graph = _Graph(entry, "Target", nodes)
    graph.add(graph.this, "rankBy", _literal(target.rank_by))
    for wanted in target.requirements:
        if wanted.level == 0:
            continue
        function = functions[wanted.function]
        kept = nodes.get(("requirement", function))
        node = str(kept) if kept else graph.node("requirement", wanted.function)
        graph.part("hasRequirement", node, "Requirement")
        graph.add(node, "requiresFunction", f"<{function}>")
        graph.add(node, "level", _literal(float(wanted.level)))
        graph.add(node, "weight", _literal(float(wanted.weight)))
        graph.add(node, "mustHave", _literal(wanted.must))
        if wanted.layer is not None:
            graph.add(node, "wantedLayer", _literal(wanted.layer))
    for number, weighted in enumerate(sorted(target.modules, key=str)):
        node = graph.part("hasModuleWeight", graph.blank("weight", number), "ModuleWeight")
        graph.add(node, "weightedModule", _literal(weighted.module))
        graph.add(node, "totalWeight", _literal(float(weighted.weight)))
    for number, limit in enumerate(sorted(target.limits, key=str)):
        node = graph.part("hasLimit", graph.blank("limit", number), "Limit")
        graph.add(node, "limitedAttribute", _literal(limit.attribute))
        bounds = {"atMost": limit.at_most, "atLeast": limit.at_least, "equalTo": limit.equals}
        for kind, bound in bounds.items():
            if bound is not None:
                graph.add(node, kind, _literal(bound))
    return graph.text()


def layer_quads(entry: Entry, layers: Mapping[str, int]) -> str:
    """Return the layer of each point. Every write of a mesh computes these anew."""
    graph, says = str(entry.graph), str(LAYER)
    return "".join(f"<{iri}> {says} {_literal(n)} {graph} .\n" for iri, n in layers.items())


class _Graph:
    """Lines of N-Quads. Oxigraph loads text several times faster than Python's quad objects."""

    def __init__(self, entry: Entry, kind: str, nodes: Nodes) -> None:
        self._iri, self._graph, self._nodes = entry.iri, str(entry.graph), nodes
        self._lines: list[str] = []
        self.this = f"<{entry.iri}>"
        self.describe(self.this, kind, entry.name)

    def node(self, kind: str, *names: str) -> str:
        kept = self._nodes.get((kind, *names))
        return str(kept) if kept else f"<{self._iri.removesuffix('/')}{_ending(kind, *names)}>"

    def blank(self, kind: str, number: int) -> str:
        """Return a blank node that the same content gets again, with an id that a base keeps."""
        return "_:km" + hashlib.sha256(f"{self._iri} {kind} {number}".encode()).hexdigest()[:30]

    def add(self, subject: str, property: str, value: str) -> None:
        self._lines.append(f"{subject} <{KM}{property}> {value} {self._graph} .\n")

    def describe(self, node: str, kind: str, label: str | None = None) -> str:
        self._lines.append(f"{node} {_TYPE} <{KM}{kind}> {self._graph} .\n")
        if label is not None:
            self._lines.append(f"{node} {_LABEL} {_literal(label)} {self._graph} .\n")
        return node

    def part(self, property: str, node: str, kind: str, label: str | None = None) -> str:
        self.add(self.this, property, node)
        return self.describe(node, kind, label)

    def text(self) -> str:
        return "".join(self._lines)


@lru_cache(maxsize=1 << 14)
def _ending(kind: str, *names: str) -> str:
    return below("", kind, *names)


@lru_cache(maxsize=1 << 14, typed=True)
def _literal(value: bool | int | float | str) -> str:
    # Doubles, since Oxigraph's decimals lose digits and its decimal division can fail silently.
    return f'"{value!r}"{_DOUBLE}' if isinstance(value, float) else str(ox.Literal(value))

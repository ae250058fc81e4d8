"""Sort users' own triples into a base's graphs, keeping their IRIs and all that they add.

Nothing here judges the triples: whatever cannot be placed is left for the shapes to report.
"""

import hashlib
import re
import secrets
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import pyoxigraph as ox

from kmgraph.errors import InputError
from kmgraph.graph.dataset import CLASSES, Kind, best_label
from kmgraph.graph.functions import FUNCTION, MODULES, NAME, POSITION, RECORDS, USES
from kmgraph.graph.vocabulary import LABEL, LAYER, PREF_LABEL, TYPE, Iris, below, local_name, term
from kmgraph.model.catalogue import Catalogue, Function, Mention
from kmgraph.model.names import fold, split, tidy

HAS_POINT = term("km:hasPoint")
PARTS = (HAS_POINT, *map(term, ("km:hasRelationship", "km:hasAttribute", "km:hasRequirement")))
_NUMBERS = tuple(map(term, ("km:perfection", "km:level", "km:weight")))
_COMPUTED = {LAYER, *map(term, ("km:belongsToClass", "km:isReference", "km:hasMembership"))}
_KEPT_BLANK = re.compile(r"km[0-9a-f]{30}")
_LONG_DECIMAL = re.compile(r"[+-]?[0-9]*\.[0-9]{19,}")

Statement = tuple[Any, ox.NamedNode, Any]


def fresh_blank() -> ox.BlankNode:
    """Return a new blank node, with an id of the form that a base keeps."""
    return ox.BlankNode("km" + secrets.token_hex(15))


def merge(files: Mapping[str, Iterable[ox.Quad]]) -> list[Statement]:
    """Return the triples of several files as one graph, with their blank nodes kept apart."""
    merged: dict[Statement, None] = {}
    declared: dict[Any, str] = {}
    for number, (name, quads) in enumerate(files.items()):
        for subject, predicate, value, _ in quads:
            subject, value = _scoped(subject, number), _scoped(value, number)
            is_root = predicate == TYPE and value in CLASSES.values()
            if is_root and declared.setdefault(subject, name) != name:
                raise InputError(f"{declared[subject]} and {name} both describe {subject}.")
            merged[subject, predicate, value] = None
    return list(merged)


class Intake:
    """The triples of one write. New functions among them are added to the catalogue.

    `iri_for` names a blank mesh or target by its label. `graph_for` gives the graph of one, from
    its node as written and its IRI.
    """

    def __init__(
        self,
        statements: Sequence[Statement],
        iris: Iris,
        catalogue: Catalogue,
        iri_for: Callable[[Kind, str], str],
        graph_for: Callable[[Any, str], ox.NamedNode],
    ) -> None:
        self._statements, self._iris = statements, iris
        self._about = defaultdict[Any, list[Statement]](list)
        for statement in statements:
            self._about[statement[0]].append(statement)
        self._renamed: dict[Any, Any] = {}
        self._graphs: dict[Any, ox.NamedNode] = {}
        self._functions, self._other = iris.functions, iris.other
        self.functions: set[str] = set()
        """The IRIs of all functions that the triples use or describe."""
        self._place_roots(iri_for, graph_for)
        self._place_functions(catalogue)
        self._place_blank_nodes()

    def quads(self) -> Iterator[ox.Quad]:
        """Yield each triple in its graph."""
        return filter(None, map(self.place, self._statements))

    def place(self, statement: Statement) -> ox.Quad | None:
        """Return a triple in its graph, or None for one that the base works out for itself."""
        subject, predicate, value = statement
        graph = self._graphs.get(subject)
        if predicate in _COMPUTED or (graph == self._functions and predicate in RECORDS):
            return None
        is_blank_label = isinstance(subject, ox.BlankNode) and predicate in (LABEL, PREF_LABEL)
        if is_blank_label and not self._label(subject):
            return None  # It names nothing, and would hide that from the shapes.
        if graph is None:
            graph = self._graphs.get(value, self._other)
            graph = self._other if graph == self._functions else graph
        renamed: Any = self._renamed
        value = renamed.get(value, None) or _comparable(predicate, value)
        return ox.Quad(renamed.get(subject, subject), predicate, value, graph)

    def _place_roots(
        self, iri_for: Callable[[Kind, str], str], graph_for: Callable[[Any, str], ox.NamedNode]
    ) -> None:
        kinds = {node: kind for kind, node in CLASSES.items()}
        taken = {self._functions, self._other, self._iris.classes, self._iris.links}
        for number, (root, predicate, value) in enumerate(self._statements):
            if predicate != TYPE or value not in kinds:
                continue
            iri = root.value
            if isinstance(root, ox.BlankNode):
                iri = iri_for(kinds[value], self._label(root) or f"unnamed {number}")
                self._renamed[root] = ox.NamedNode(iri)
            if (graph := graph_for(root, iri)) in taken:
                raise InputError(f"{graph} stands for two things. Give each a name of its own.")
            taken.add(graph)
            self._graphs[root] = graph
            self._place_parts(root, iri, graph)

    def _place_parts(self, root: Any, iri: str, graph: ox.NamedNode) -> None:
        ids = Counter[str]()
        flows = below(iri, "flow", "")
        for _, predicate, part in self._about[root]:
            if predicate not in PARTS or isinstance(part, ox.Literal) or part in self._graphs:
                continue
            self._graphs[part] = graph
            if predicate == HAS_POINT and isinstance(part, ox.BlankNode):
                id = self._label(part) or "point"
                while ids[id]:
                    ids[id] += 1
                    id = f"{id} {ids[id]}"
                ids[id] += 1
                self._renamed[part] = ox.NamedNode(below(iri, "point", id))
            for _, _, value in self._about.get(part, ()):
                if isinstance(value, ox.NamedNode) and value.value.startswith(flows):
                    self._graphs.setdefault(value, graph)

    def _place_functions(self, catalogue: Catalogue) -> None:
        nodes = dict.fromkeys(
            value if predicate in USES else subject
            for subject, predicate, value in self._statements
            if predicate in USES or (predicate == TYPE and value == FUNCTION)
        )
        nodes |= {node: None for node in self._about if node.value in catalogue}
        labelled: dict[Any, str] = {}
        for node in sorted(nodes, key=self._position):
            name = self._text(node, NAME) or self._label(node)
            if isinstance(node, ox.NamedNode):
                self.functions.add(node.value)
                self._graphs.setdefault(node, self._iris.functions)
                if node.value not in catalogue:
                    modules = split(path) if (path := self._text(node, MODULES)) else ()
                    name = name or tidy(local_name(node.value)) or node.value
                    catalogue.put(Function(node.value, name, modules, catalogue.width))
            elif name:
                labelled[node] = name
        mentions = {fold(name): Mention(name) for name in reversed(labelled.values())}
        keys = list(dict.fromkeys(map(fold, labelled.values())))
        claimed = catalogue.claim([mentions[key] for key in keys], self._iris.function)
        found = dict(zip(keys, claimed, strict=True))
        for node, name in labelled.items():
            self.functions.add(found[fold(name)].iri)
            self._renamed[node] = ox.NamedNode(found[fold(name)].iri)
            self._graphs[node] = self._iris.functions

    def _place_blank_nodes(self) -> None:
        """Keep each blank node with what it hangs on, under an id that the same file repeats."""
        neighbours = defaultdict(list)
        for subject, _, value in self._statements:
            for one, other in ((subject, value), (value, subject)):
                if isinstance(other, ox.BlankNode) and not isinstance(one, ox.Literal):
                    neighbours[one].append(other)
        blanks = dict.fromkeys(node for around in neighbours.values() for node in around)
        blanks |= {node: None for node in self._about if isinstance(node, ox.BlankNode)}
        reached = list(self._graphs)
        for node in reached:
            for blank in neighbours.get(node, ()):
                if blank not in self._graphs:
                    self._graphs[blank] = self._graphs[node]
                    reached.append(blank)
        shared = self._iris.functions, self._iris.other
        counts = Counter[ox.NamedNode]()
        content = self._digest() if blanks else ""
        for blank in dict.fromkeys(
            n for s, _, v in self._statements for n in (s, v) if n in blanks
        ):
            graph = self._graphs.setdefault(blank, self._iris.other)
            counts[graph] += 1
            if blank not in self._renamed and not _KEPT_BLANK.fullmatch(blank.value):
                seed = f"{graph} {content if graph in shared else ''} {counts[graph]}"
                while (new := ox.BlankNode("km" + _hash([seed]))) in blanks:
                    seed += "'"
                self._renamed[blank] = new

    def _digest(self) -> str:
        """Hash what is said of the blank nodes outside meshes and targets, less their ids."""
        shared = None, self._iris.functions
        return _hash(
            "" if isinstance(node, ox.BlankNode) else str(node)
            for statement in self._statements
            if self._graphs.get(statement[0]) in shared
            and any(isinstance(node, ox.BlankNode) for node in statement)
            for node in statement
        )

    def _label(self, node: Any) -> str:
        about = self._about.get(node, ())
        return best_label(ox.Quad(*said) for said in about if said[1] in (LABEL, PREF_LABEL))

    def _text(self, node: Any, predicate: ox.NamedNode) -> str:
        return next((tidy(v.value) for _, p, v in self._about.get(node, ()) if p == predicate), "")

    def _position(self, node: Any) -> tuple[int, str]:
        digits = self._text(node, POSITION)
        return len(digits) or 100, digits


def _scoped(node: Any, file: int) -> Any:
    if isinstance(node, ox.BlankNode) and not _KEPT_BLANK.fullmatch(node.value):
        return ox.BlankNode(f"f{file}_{node.value}")
    return node


def _comparable(predicate: ox.NamedNode, value: Any) -> Any:
    """Turn a decimal with more digits than Oxigraph can compare into a double."""
    if predicate in _NUMBERS and _LONG_DECIMAL.fullmatch(value.value):
        is_decimal = isinstance(value, ox.Literal) and value.datatype == term("xsd:decimal")
        return ox.Literal(float(value.value)) if is_decimal else value
    return value


def _hash(parts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:30]

"""Carry out users' SPARQL updates on a private copy of the store. This runs in a sandbox.

Oxigraph's own `update` cannot read the union as its default graph, take a dataset from the
request, or say which graphs it changed. So each operation runs here as a query and a template.
"""

import re
from collections.abc import Iterator
from typing import Any

import pyoxigraph as ox

from kmgraph.errors import InputError
from kmgraph.graph import querying
from kmgraph.graph.classes import needs_classes
from kmgraph.graph.dataset import Store, load, moved
from kmgraph.graph.graphs import DEFAULT, all_names, graph_named, has_graph, name_of
from kmgraph.graph.intake import fresh_blank
from kmgraph.graph.querying import Dataset, Setting
from kmgraph.graph.sparql_faults import invalid
from kmgraph.graph.update_syntax import Operation, operations
from kmgraph.graph.vocabulary import PREFIXES

_COMPUTED = re.compile(r"(km:|ontology#)(layer|similarity|matching|fit|coverage)\b")
_VARIABLE = "urn:kmgraph:variable:"


def apply(path: str, update: str, dataset: Dataset, setting: Setting, extra: bytes) -> set[str]:
    """Change the store at `path`, and return the names of the graphs that changed.

    `extra` is N-Quads that patterns can match, and that are gone afterwards.
    """
    steps = _checked(update, setting)
    store = Store(path)
    load(store, extra, bulk=False)
    lent = {name_of(quad.graph_name) for quad in ox.parse(extra, ox.RdfFormat.N_QUADS)}
    editor = _Editor(store, dataset, setting, lent)
    try:
        for operation in steps:
            editor.run(operation)
    except (RuntimeError, ValueError) as error:
        raise error if isinstance(error, InputError) else querying.unanswerable(error) from None
    for name in lent:
        store.remove_graph(graph_named(name))
    store.flush()
    return editor.touched


def _checked(update: str, setting: Setting) -> list[Operation]:
    steps = list(operations(update))
    if any(step.words[0] == "LOAD" for step in steps):
        raise InputError("LOAD is not allowed. Send the triples, or import the file.")
    # Oxigraph takes declarations only at the start, and SPARQL before any operation.
    is_plain = len({step.prologue for step in steps}) <= 1
    for text in [update] if is_plain else (s.prologue + " ".join(s.parts) for s in steps):
        _on_nothing(text, setting)
    return steps


def _on_nothing(update: str, setting: Setting) -> Store:
    """Check an update by running it on an empty store, once it is known not to fetch anything."""

    def run(text: str) -> Store:
        (store := Store()).update(text, prefixes=PREFIXES, base_iri=setting.base_iri)
        return store

    local = querying.refuse_services(
        update, setting, lambda text: run(querying.misspell("load", text))
    )
    if fault := querying.fault_without("load", local, run):
        raise invalid(local, fault)
    try:
        return run(local)
    except SyntaxError as error:
        raise invalid(local, error) from None
    except RuntimeError:
        return Store()  # It names a graph that the empty store lacks.


class _Editor:
    def __init__(self, store: Store, dataset: Dataset, setting: Setting, lent: set[str]) -> None:
        self._store, self._dataset, self._setting, self._lent = store, dataset, setting, lent
        self.touched: set[str] = set()

    def run(self, operation: Operation) -> None:
        verb = operation.words[0]
        if verb in ("INSERT", "DELETE", "WITH"):
            self._modify(operation)
        elif verb in ("CLEAR", "DROP", "CREATE", "ADD", "COPY", "MOVE"):
            self._manage(operation)
        else:
            raise InputError(
                f"Cannot follow this update at {verb}. Put spaces around its keywords."
            )

    def _modify(self, operation: Operation) -> None:
        blocks = {
            verb: [
                block
                for words in ([verb], [verb, "DATA"], [verb, "WHERE"])
                for block in operation.after(*words)
                if block[0] == "{"
            ]
            for verb in ("DELETE", "INSERT")
        }
        if not blocks["DELETE"] and not blocks["INSERT"]:
            raise InputError("Cannot follow this update. Put spaces around its keywords.")
        [home] = [self._name(operation, part) for part in operation.after("WITH")] or [DEFAULT]
        [pattern] = operation.after("WHERE") or ["{}"]
        if self.touched and (_COMPUTED.search(pattern) or needs_classes(pattern)):
            raise InputError(
                "Layers, classes and measures are computed when an update ends, so they cannot be "
                "read after an earlier operation has changed the base. Send two updates."
            )
        using = [part for part in operation.after("USING") if part.upper() != "NAMED"]
        default, named = (
            tuple(self._name(operation, part) for part in parts)
            for parts in (using, operation.after("USING", "NAMED"))
        )
        dataset = Dataset(default, named)
        if self._dataset and (dataset or home):
            raise InputError("Name the graphs either in the request or with USING and WITH.")
        if home and not dataset:
            dataset = Dataset((home,), tuple(all_names(self._store)[1:]))
        found = self._select(operation, f"* {pattern}", dataset or self._dataset)
        variables = [variable.value for variable in found.variables]
        deleted, inserted = (
            [quad for block in blocks[verb] for quad in self._template(operation, block, variables)]
            for verb in ("DELETE", "INSERT")
        )
        removals, additions = set[ox.Quad](), set[ox.Quad]()
        for solution in found:
            removals.update(_filled(deleted, solution, home))
            additions.update(_filled(inserted, solution, home))
        self._change(removals, additions)

    def _change(self, removals: set[ox.Quad], additions: set[ox.Quad]) -> None:
        """Apply one operation. A triple without a graph is deleted from whichever graph has it."""
        store, default = self._store, ox.DefaultGraph()
        for quad in removals:
            graph = None if quad.graph_name == default else quad.graph_name
            for stored in list(
                store.quads_for_pattern(quad.subject, quad.predicate, quad.object, graph)
            ):
                if (name := name_of(stored.graph_name)) not in self._lent:
                    store.remove(stored)
                    self.touched.add(name)
        new = [quad for quad in additions if quad not in store]
        store.extend(new)
        self.touched.update(name_of(quad.graph_name) for quad in new)

    def _template(self, operation: Operation, block: str, variables: list[str]) -> list[ox.Quad]:
        """Return a template's quads, with an IRI that stands in for each variable."""
        bound = " ".join(
            f"BIND (<{_VARIABLE}{at}> AS ?{name})" for at, name in enumerate(variables)
        )
        text = f"{operation.prologue} INSERT {block} WHERE {{ {bound} }}"
        return list(_on_nothing(text, self._setting))

    def _manage(self, operation: Operation) -> None:
        store, verb = self._store, operation.words[0]
        silent = "SILENT" in operation.words
        parts = [
            part
            for part, word in zip(operation.parts[1:], operation.words[1:], strict=True)
            if word not in ("SILENT", "GRAPH", "TO")
        ]
        every = [name for name in all_names(store) if name not in self._lent]
        many = {"ALL": every, "NAMED": every[1:]}.get(parts[0].upper())
        names = many if many is not None else [self._name(operation, part) for part in parts]
        if many is None and has_graph(store, names[0]) == (verb == "CREATE"):
            if silent:
                return
            state = "exists already" if verb == "CREATE" else "does not exist"
            raise InputError(f"The graph <{names[0]}> {state}. Add SILENT to go on regardless.")
        graphs = list(map(graph_named, names))
        if verb in ("ADD", "COPY", "MOVE"):
            if graphs[0] != graphs[1]:
                self._transfer(verb, *graphs)
            return
        act = {"CREATE": store.add_graph, "CLEAR": store.clear_graph, "DROP": store.remove_graph}
        for graph in graphs:
            act[verb](graph)
        self.touched.update(names)

    def _transfer(self, verb: str, source: Any, destination: Any) -> None:
        store = self._store
        quads = [moved(q, destination) for q in store.quads_for_pattern(None, None, None, source)]
        if verb != "ADD":
            store.clear_graph(destination)
        store.add_graph(destination)
        store.extend(quads)
        self.touched.add(name_of(destination))
        if verb == "MOVE":
            store.remove_graph(source)
            self.touched.add(name_of(source))

    def _name(self, operation: Operation, part: str) -> str:
        if part.upper() == "DEFAULT":
            return DEFAULT
        return name_of(next(self._select(operation, f"({part} AS ?graph) {{}}", Dataset()))[0])

    def _select(self, operation: Operation, rest: str, dataset: Dataset) -> Any:
        query = f"{operation.prologue} SELECT {rest}"
        return querying.evaluate(self._store, query, dataset, self._setting)


def _filled(template: list[ox.Quad], solution: Any, home: str) -> Iterator[ox.Quad]:
    """Yield a template's quads for one solution, less those that it leaves unbound or illegal."""
    blanks: dict[Any, ox.BlankNode] = {}

    def fill(node: Any) -> Any:
        if isinstance(node, ox.NamedNode) and node.value.startswith(_VARIABLE):
            return solution[int(node.value[len(_VARIABLE) :])]
        if isinstance(node, ox.BlankNode):
            return blanks.setdefault(node, fresh_blank())
        return graph_named(home) if isinstance(node, ox.DefaultGraph) else node

    for quad in template:
        subject, predicate, value, graph = map(fill, quad)
        if isinstance(value, ox.Triple):
            raise InputError("A base holds no triple terms of RDF 1.2.")
        is_legal = isinstance(subject, ox.NamedNode | ox.BlankNode) and value is not None
        if (
            is_legal
            and isinstance(predicate, ox.NamedNode)
            and isinstance(graph, ox.NamedNode | ox.DefaultGraph)
        ):
            yield ox.Quad(subject, predicate, value, graph)

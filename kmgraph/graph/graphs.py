"""Whole graphs by name, as the Graph Store Protocol and backups see them."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import pyoxigraph as ox

from kmgraph.errors import InputError, Problem
from kmgraph.graph.dataset import Graph, Store
from kmgraph.graph.functions import NAME
from kmgraph.graph.intake import fresh_blank
from kmgraph.graph.vocabulary import Iris

DEFAULT = ""
"""The name of the default graph."""


def graph_named(name: str) -> Graph:
    """Return a graph's node. Raises `InputError` if the name is no absolute IRI."""
    try:
        return ox.NamedNode(name) if name != DEFAULT else ox.DefaultGraph()
    except ValueError as error:
        raise InputError(f"The graph name {name} is not an absolute IRI: {error}.") from None


def name_of(graph: Any) -> str:
    """Return a graph's name."""
    return DEFAULT if isinstance(graph, ox.DefaultGraph) else str(graph.value)


def all_names(store: Store) -> list[str]:
    """Return the name of every graph, the default one included."""
    return [DEFAULT, *map(name_of, store.named_graphs())]


def has_graph(store: Store, name: str) -> bool:
    """Say whether a graph exists. The default graph always does."""
    return store.contains_named_graph(graph_named(name))


def is_empty(store: Store, name: str) -> bool:
    """Say whether a graph has no triple."""
    return not any(store.quads_for_pattern(None, None, None, graph_named(name)))


def add_triples(store: Store, name: str, quads: Iterable[ox.Quad]) -> None:
    """Add one document's triples to a graph. Its blank nodes become new ones."""
    graph, blanks = graph_named(name), dict[Any, Any]()

    def own(node: Any) -> Any:
        if isinstance(node, ox.BlankNode) and node not in blanks:
            blanks[node] = fresh_blank()
        return blanks.get(node, node)

    store.add_graph(graph)
    store.extend(ox.Quad(own(q.subject), q.predicate, own(q.object), graph) for q in quads)


def dump(store: Store, stream: BinaryIO) -> None:
    """Write every graph as N-Quads."""
    store.dump(stream, ox.RdfFormat.N_QUADS)


def prefix_in(name: str, backup: Path | bytes) -> str | None:
    """Return the prefix of the base that a backup was made of, if it has any function."""
    ending = Iris("a:/").functions.value.removeprefix("a:/")
    for quad in _parsed(name, backup):
        if quad.predicate == NAME and (graph := name_of(quad.graph_name)).endswith(f"/{ending}"):
            return graph.removesuffix(ending)
    return None


def replace_all(path: str, name: str, backup: Path | bytes) -> set[str]:
    """Make the store at `path` hold a backup and nothing else. Return the graphs that changed."""
    store = Store(path)
    touched = set(all_names(store))
    store.clear()
    store.bulk_extend(_parsed(name, backup))
    store.flush()
    return touched | set(all_names(store))


def _parsed(name: str, backup: Path | bytes) -> Iterator[ox.Quad]:
    source: Any = {"input" if isinstance(backup, bytes) else "path": backup}
    try:
        for quad in ox.parse(format=ox.RdfFormat.N_QUADS, **source):
            if isinstance(quad.object, ox.Triple) or isinstance(quad.graph_name, ox.BlankNode):
                raise InputError(f"{name} holds a triple term or an unnamed graph: {quad}.")
            yield quad
    except SyntaxError as error:
        raise InputError(f"{name} is not valid N-Quads.", [Problem(name, error.msg)]) from None
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error}.") from None

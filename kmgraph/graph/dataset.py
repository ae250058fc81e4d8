"""Read a store: the queries in `queries/`, labels, and the meshes and targets that it holds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, cast

import pyoxigraph as ox
from pyoxigraph import Store

from kmgraph.graph.vocabulary import LABEL, PREF_LABEL, PREFIXES, TYPE, local_name, term
from kmgraph.model.names import tidy

Node = ox.NamedNode | ox.BlankNode
Graph = ox.NamedNode | ox.DefaultGraph
Kind = Literal["mesh", "target"]
CLASSES: dict[Kind, ox.NamedNode] = {"mesh": term("km:Mesh"), "target": term("km:Target")}

__all__ = ["Store"]


@dataclass(frozen=True, slots=True)
class Entry:
    """A mesh or a target. It has a graph to itself, named as it is unless a user chose a name."""

    kind: Kind
    name: str
    iri: str
    graph_iri: str

    @property
    def graph(self) -> ox.NamedNode:
        """The node for `graph_iri`."""
        return ox.NamedNode(self.graph_iri)


def select(store: Store, query: str, graph: ox.NamedNode | None = None) -> Iterator[Any]:
    """Run a trusted SELECT on one graph, or on all of them. Each row unpacks like a tuple."""
    if graph is None:
        found = store.query(query, prefixes=PREFIXES, use_default_graph_as_union=True)
    else:
        found = store.query(query, prefixes=PREFIXES, default_graph=graph)
    return cast(ox.QuerySolutions, found)


def rows(store: Store, name: str, graph: ox.NamedNode | None = None) -> Iterator[Any]:
    """Run the query of that name in `queries/`."""
    return select(store, _query(name), graph)


@cache
def _query(name: str) -> str:
    return (Path(__file__).parent / "queries" / f"{name}.rq").read_text(encoding="utf-8")


def load(store: Store, nquads: bytes, *, bulk: bool) -> None:
    """Add trusted N-Quads. Blank nodes keep their ids, which Oxigraph's loaders would change."""
    if b"_:" in nquads:
        quads = ox.parse(nquads, ox.RdfFormat.N_QUADS, lenient=True)
        (store.bulk_extend if bulk else store.extend)(quads)
    else:
        (store.bulk_load if bulk else store.load)(nquads, ox.RdfFormat.N_QUADS, lenient=True)


def moved(quad: ox.Quad, graph: Any) -> ox.Quad:
    """Return the same triple in another graph."""
    return ox.Quad(quad.subject, quad.predicate, quad.object, graph)


def entries(store: Store, kind: Kind) -> list[Entry]:
    """Return the meshes, or the targets, in a store. A user's own graph cannot rename them."""
    return [
        Entry(kind, label(store, node, graph), node.value, graph.value)
        for node, _, _, graph in store.quads_for_pattern(None, TYPE, CLASSES[kind])
        if isinstance(node, ox.NamedNode) and isinstance(graph, ox.NamedNode)
    ]


def label(store: Store, node: Node, graph: ox.NamedNode | None = None) -> str:
    """Return the label to show for a node, from one graph or any, or else the end of its IRI."""
    quads = (
        quad
        for name in (PREF_LABEL, LABEL)
        for quad in store.quads_for_pattern(node, name, None, graph)
    )
    return best_label(quads) or local_name(node.value)


def label_of(store: Store, iri: str) -> str:
    """Like `label`, for an IRI."""
    return label(store, ox.NamedNode(iri))


def best_label(quads: Iterable[ox.Quad]) -> str:
    """Choose among labels: one without a language, or else English, or else the first by code."""
    choices = [
        (_language_rank(text.language or ""), quad.predicate != PREF_LABEL, tidy(text.value))
        for quad in quads
        if isinstance(text := quad.object, ox.Literal) and tidy(text.value)
    ]
    return min(choices)[-1] if choices else ""


def _language_rank(language: str) -> tuple[bool, bool, str]:
    return language != "", language.partition("-")[0] != "en", language

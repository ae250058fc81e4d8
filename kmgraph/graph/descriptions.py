"""What goes with a mesh besides its six-tuple: users' own triples, and its functions' records."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import pyoxigraph as ox

from kmgraph.errors import LimitError
from kmgraph.graph import sandbox
from kmgraph.graph.dataset import Entry, Graph, Store, best_label
from kmgraph.graph.vocabulary import KM, LABEL, LAYER, PREF_LABEL, TYPE, Iris


def quads_in(store: Store, graph: Graph) -> set[ox.Quad]:
    """Return one graph without the layers, which are computed."""
    return {q for q in store.quads_for_pattern(None, None, None, graph) if q.predicate != LAYER}


def are_alike(one: set[ox.Quad], other: set[ox.Quad]) -> bool:
    """Say whether two graphs differ in nothing but the ids of their blank nodes."""
    differing = one ^ other
    if len(one) != len(other) or not all("_:" in str(quad) for quad in differing):
        return False
    texts = (ox.serialize(quads, format=ox.RdfFormat.N_QUADS) for quads in (one, other))
    # Some graphs take exponential time. Those count as different.
    with suppress(LimitError):
        return not differing or sandbox.run("", _are_isomorphic, *texts, seconds=5, memory=10**9)
    return False


def _are_isomorphic(*texts: bytes) -> bool:
    one, other = (ox.Dataset(ox.parse(text, ox.RdfFormat.N_QUADS)) for text in texts)
    for dataset in (one, other):
        dataset.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
    return one == other


def version(store: Store, graph: Graph) -> str:
    """Return a digest that changes when the graph does, and only then."""
    lines = sorted(str(quad.triple) for quad in quads_in(store, graph))
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]


def shared_graphs(iris: Iris) -> tuple[Graph, ...]:
    """Return the graphs that describe what meshes mention."""
    return iris.functions, iris.other, ox.DefaultGraph()


def described(store: Store, entries: Sequence[Entry], iris: Iris, *, whole: bool) -> list[ox.Quad]:
    """Return meshes and targets with all that the base says of what they mention, in reading order.

    With `whole`, the shared triples that none of them leads to are there too.
    """
    quads = [quad for entry in entries for quad in in_order(quads_in(store, entry.graph))]
    if whole:
        rest = {quad for graph in shared_graphs(iris) for quad in quads_in(store, graph)}
    else:
        mentioned = {node for quad in quads for node in (quad.subject, quad.object)}
        rest = set(reachable(store, mentioned, shared_graphs(iris)))
    return quads + in_order(rest)


def in_order(quads: Iterable[ox.Quad]) -> list[ox.Quad]:
    """Return quads by subject, with a mesh before its parts and a type before all else."""
    return sorted(quads, key=_reading_order)


def reachable(
    store: Store, nodes: Iterable[Any], graphs: Sequence[Graph], *, named: bool = True
) -> Iterator[ox.Quad]:
    """Yield what some graphs say of nodes, and of the blank and `named` nodes they lead to."""
    seen = {node for node in nodes if not isinstance(node, ox.Literal)}
    follow = (ox.BlankNode, ox.NamedNode) if named else ox.BlankNode
    waiting = list(seen)
    for node in waiting:
        for graph in graphs:
            for quad in store.quads_for_pattern(node, None, None, graph):
                yield quad
                if isinstance(quad.object, follow) and quad.object not in seen:
                    seen.add(quad.object)
                    waiting.append(quad.object)


def carry_over(stored: Store, batch: Store, graph: ox.NamedNode, iris: Iris) -> None:
    """Copy users' own triples onto the new version of a mesh, for the parts that it still has."""
    old = quads_in(stored, graph)
    ours = {quad.subject for quad in old if is_ours(quad)}
    gone = {node for node in ours if not any(batch.quads_for_pattern(node, None, None, graph))}
    labels: dict[Any, list[ox.Quad]] = {}
    for quad in old:
        if quad.subject in gone or quad.object in gone or is_ours(quad):
            continue
        if quad.subject in ours and quad.predicate in (LABEL, PREF_LABEL):
            labels.setdefault(quad.subject, []).append(quad)
        else:
            batch.add(quad)
    for node, kept in labels.items():
        new = list(batch.quads_for_pattern(node, LABEL, None, graph))
        if best_label(new) in ("", best_label(kept)):
            for quad in new:
                batch.remove(quad)
            batch.extend(kept)
    for quad in quads_in(batch, graph):
        if ox.Quad(quad.subject, quad.predicate, quad.object, iris.other) in stored:
            batch.remove(quad)


def is_ours(quad: ox.Quad) -> bool:
    """Say whether a statement uses a property or a class of the kmgraph ontology."""
    named: Any = quad.object if quad.predicate == TYPE else quad.predicate
    return bool(named.value.startswith(KM))


def _reading_order(quad: ox.Quad) -> tuple[bool, str, bool, str, str]:
    subject = quad.subject
    rest = quad.predicate != TYPE, quad.predicate.value, str(quad.object)
    return subject != quad.graph_name, str(subject), *rest

"""Read and write whole graphs, and describe single IRIs."""

from collections.abc import Callable, Sequence

from kmgraph.errors import NotFoundError, StaleError
from kmgraph.file import File
from kmgraph.graph import classes, descriptions, graphs, resources, syntax
from kmgraph.graph.dataset import Store
from kmgraph.graph.resources import Resource
from kmgraph.knowledge_base import KnowledgeBase, Snapshot
from kmgraph.operations.querying import class_quads

Condition = Callable[[str | None], bool]
"""Says whether a write may go ahead, given the graph's version, or None if it does not exist."""


def read_graph(base: KnowledgeBase, name: str, format: str) -> tuple[bytes, str]:
    """Return a graph as RDF, and its version. Raises `NotFoundError`."""
    snapshot = base.snapshot()
    store = _store_for(snapshot, name)
    if (version := _version(store, name)) is None:
        raise NotFoundError(f"The base has no graph <{name}>.")
    quads = descriptions.in_order(descriptions.quads_in(store, graphs.graph_named(name)))
    return syntax.serialize(quads, format), version


def write_graph(
    base: KnowledgeBase, name: str, files: Sequence[File], condition: Condition, *, extend: bool
) -> bool:
    """Replace or `extend` a graph, through the same gate as an import. Return whether it is new."""
    graphs.graph_named(name)
    base.check_writable()
    base_iri = name or base.snapshot().iris.prefix
    documents = [syntax.parse(f.name, f.content, f.extension, base_iri) for f in files]
    with base.rewrite() as rewrite:
        version = _checked(rewrite.before.store, name, condition)
        if not extend:
            rewrite.drop(name)
        for quads in documents:
            rewrite.add(name, quads)
    return version is None


def delete_graph(base: KnowledgeBase, name: str, condition: Condition) -> None:
    """Remove a graph. A mesh or target in it stays in the history."""
    with base.rewrite() as rewrite:
        if _checked(rewrite.before.store, name, condition) is None:
            raise NotFoundError(f"The base has no graph <{name}>.")
        rewrite.drop(name)


def describe(base: KnowledgeBase, iri: str) -> Resource:
    """Return a whole mesh or target, or else the statements around an IRI, or else its graph."""
    snapshot = base.snapshot()
    store = _store_for(snapshot, iri)
    if entry := snapshot.by_iri.get(iri):
        return Resource(descriptions.described(store, [entry], snapshot.iris, whole=False))
    quads = resources.around(store, iri) or descriptions.quads_in(store, graphs.graph_named(iri))
    if not quads or not iri:
        raise NotFoundError(f"The base says nothing about <{iri}>.")
    return Resource(descriptions.in_order(quads))


def _store_for(snapshot: Snapshot, iri: str) -> Store:
    iris = snapshot.iris
    if snapshot.revision and iri.startswith((iris.classes.value, iris.named("class", ""))):
        view = classes.view_with(snapshot.revision, lambda: class_quads(snapshot))
        return Store.read_only(str(view))
    return snapshot.store


def _version(store: Store, name: str) -> str | None:
    exists = graphs.has_graph(store, name)
    return descriptions.version(store, graphs.graph_named(name)) if exists else None


def _checked(store: Store, name: str, condition: Condition) -> str | None:
    if not condition(version := _version(store, name)):
        raise StaleError(
            f"The graph <{name}> is not in the state that the request expects, so nothing was "
            "stored. Read it again, and make your change to that version."
        )
    return version

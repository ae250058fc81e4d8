"""The catalogue of functions as a graph."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import pyoxigraph as ox

from kmgraph.errors import InputError
from kmgraph.graph.dataset import Store, best_label, rows
from kmgraph.graph.descriptions import reachable
from kmgraph.graph.vocabulary import LABEL, PREF_LABEL, TYPE, Iris, term
from kmgraph.model.catalogue import Catalogue, Function
from kmgraph.model.names import SEPARATOR, split

NAME, MODULES, POSITION = map(term, ("km:functionName", "km:modulePath", "km:position"))
RECORDS = NAME, MODULES, POSITION
FUNCTION = term("km:Function")
USES = tuple(map(term, ("km:hasFunction", "km:hasUnassessedFunction", "km:requiresFunction")))
"""The properties whose values are functions."""


def read_catalogue(store: Store, iris: Iris) -> Catalogue:
    """Return the functions that a store describes."""
    return Catalogue(
        Function(node.value, name.value, split(modules.value) if modules else (), int(place.value))
        for node, name, place, modules in rows(store, "functions", iris.functions)
    )


def function_node(iri: str) -> ox.NamedNode:
    """Return a function's node. Raises `InputError` if a user mistyped its IRI."""
    try:
        return ox.NamedNode(iri)
    except ValueError as error:
        raise InputError(f"The function <{iri}> does not have a valid IRI: {error}.") from error


def record_functions(
    store: Store, iris: Iris, catalogue: Catalogue, kept: Iterable[str], released: Iterable[str]
) -> None:
    """Write the records of some functions, and remove those `released` if nothing uses them."""
    graph = iris.functions
    unused = {iri for iri in released if not _is_used(store, iri)}
    stale = list(reachable(store, map(ox.NamedNode, unused), [graph], named=False))
    new: list[ox.Quad] = []
    for iri in {*kept, *released} - unused:
        about = set(store.quads_for_pattern(ox.NamedNode(iri), None, None, graph))
        labelled = any(quad.predicate in (LABEL, PREF_LABEL) for quad in about)
        wanted = set(_records(catalogue[iri], graph, labelled=labelled))
        stale += (quad for quad in about - wanted if quad.predicate in RECORDS)
        new += wanted - about
    for quad in stale:
        store.remove(quad)
    store.extend(new)
    if not any(store.quads_for_pattern(None, None, None, graph)):
        store.remove_graph(graph)


def _records(function: Function, graph: ox.NamedNode, *, labelled: bool) -> Iterator[ox.Quad]:
    node = ox.NamedNode(function.iri)
    yield ox.Quad(node, TYPE, FUNCTION, graph)
    yield ox.Quad(node, NAME, ox.Literal(function.name), graph)
    yield ox.Quad(node, POSITION, ox.Literal(function.position), graph)
    if function.modules:
        yield ox.Quad(node, MODULES, ox.Literal(SEPARATOR.join(function.modules)), graph)
    if not labelled:
        yield ox.Quad(node, PREF_LABEL, ox.Literal(function.label), graph)


def follow_edits(before: Store, after: Store, iris: Iris, catalogue: Catalogue) -> set[str]:
    """Rename the functions whose label or name a user changed. Return all that are described."""
    described = set()
    for function in list(catalogue):
        node = ox.NamedNode(function.iri)
        old, new = (
            set(s.quads_for_pattern(node, None, None, iris.functions)) for s in (before, after)
        )
        if new:
            described.add(function.iri)
        if added := new - old:
            was, now = (
                best_label(q for q in quads if q.predicate in (LABEL, PREF_LABEL))
                for quads in (old, new)
            )
            catalogue.relabel(function.iri, was, now)
            if name := best_label(quad for quad in added if quad.predicate == NAME):
                catalogue.put(replace(catalogue[function.iri], name=name))
            if modules := best_label(quad for quad in added if quad.predicate == MODULES):
                catalogue.put(replace(catalogue[function.iri], modules=split(modules)))
    return described


def rival_labels(store: Store, quad: ox.Quad) -> list[ox.Quad]:
    """If a quad gives a label, return those that its graph has for that subject and language."""

    def language(given: ox.Quad) -> str | None:
        is_label = given.predicate in (LABEL, PREF_LABEL) and isinstance(given.object, ox.Literal)
        return getattr(given.object, "language", None) or "" if is_label else None

    if language(quad) is None:
        return []
    about = store.quads_for_pattern(quad.subject, None, None, quad.graph_name)
    return [other for other in about if language(other) == language(quad)]


def functions_in(store: Store, graph: ox.NamedNode) -> set[str]:
    """Return the IRIs of the functions that one mesh or target uses."""
    found = (
        quad.object for use in USES for quad in store.quads_for_pattern(None, use, None, graph)
    )
    return {node.value for node in found if isinstance(node, ox.NamedNode)}


def is_in_a_mesh(store: Store, iri: str) -> bool:
    """Say whether some mesh lists a function, however badly it does it."""
    return _is_used(store, iri, USES[:2])


def _is_used(store: Store, iri: str, uses: Iterable[ox.NamedNode] = USES) -> bool:
    node = ox.NamedNode(iri)
    return any(any(store.quads_for_pattern(None, use, node)) for use in uses)

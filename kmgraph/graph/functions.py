"""The catalogue of functions as a graph."""

from collections.abc import Iterator

import pyoxigraph as ox

from kmgraph.errors import InputError
from kmgraph.graph.dataset import Store, rows
from kmgraph.graph.vocabulary import PREF_LABEL, TYPE, Iris, term
from kmgraph.model.catalogue import Catalogue, Function
from kmgraph.model.names import SEPARATOR, split

NAME, MODULES, POSITION = map(term, ("km:functionName", "km:modulePath", "km:position"))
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


def function_quads(function: Function, iris: Iris, *, labelled: bool) -> Iterator[ox.Quad]:
    """Yield what a base records about a function. It gets a label unless it is `labelled`."""
    node, graph = function_node(function.iri), iris.functions
    yield ox.Quad(node, TYPE, FUNCTION, graph)
    yield ox.Quad(node, NAME, ox.Literal(function.name), graph)
    yield ox.Quad(node, POSITION, ox.Literal(function.position), graph)
    if function.modules:
        yield ox.Quad(node, MODULES, ox.Literal(SEPARATOR.join(function.modules)), graph)
    if not labelled:
        yield ox.Quad(node, PREF_LABEL, ox.Literal(function.label), graph)


def functions_in(store: Store, graph: ox.NamedNode) -> set[str]:
    """Return the IRIs of the functions that one mesh or target uses."""
    found = (
        quad.object for use in USES for quad in store.quads_for_pattern(None, use, None, graph)
    )
    return {node.value for node in found if isinstance(node, ox.NamedNode)}


def is_mentioned(store: Store, iri: str) -> bool:
    """Say whether any triple has this IRI as its object."""
    return any(store.quads_for_pattern(None, None, ox.NamedNode(iri)))

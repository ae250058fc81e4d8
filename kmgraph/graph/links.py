"""Links as a graph: a record for each, and a plain SKOS triple for each that is confirmed."""

import hashlib
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

import pyoxigraph as ox

from kmgraph.errors import InputError
from kmgraph.graph.dataset import Store, label, rows
from kmgraph.graph.vocabulary import TYPE, Iris, term
from kmgraph.model.link import Link, Relation

MAPPINGS: dict[Relation, ox.NamedNode] = {
    "exact": term("skos:exactMatch"),
    "close": term("skos:closeMatch"),
    "broader": term("skos:broadMatch"),
    "narrower": term("skos:narrowMatch"),
    "related": term("skos:relatedMatch"),
}
_RELATIONS = {node: relation for relation, node in MAPPINGS.items()}
_FROM, _TO = term("km:linksFrom"), term("km:linksTo")


def read_links(store: Store, iris: Iris) -> list[Link]:
    """Return every link, by subject and then by object."""
    found = {
        node: Link(
            start.value,
            _RELATIONS[relation],
            end.value,
            status.value,
            author.value if author else "",
            time.value if time else "",
            reason.value if reason else "",
            confidence and float(confidence.value),
        )
        for node, start, relation, end, status, author, time, reason, confidence in rows(
            store, "links", iris.links
        )
    }
    return sorted(found.values(), key=lambda link: (link.subject, link.object))


def put_links(store: Store, iris: Iris, links: Iterable[Link]) -> None:
    """Store links. Each takes the place of any other between its two ends, either way round."""
    for link in links:
        remove_link(store, iris, link.subject, link.object)
        store.extend(_record(link, iris))


def remove_link(store: Store, iris: Iris, one: str, other: str) -> None:
    """Remove the link between two ends, with its plain triple."""
    graph, ends = iris.links, (end_node(one), end_node(other))
    for start, end in (ends, ends[::-1]):
        stale = list(store.quads_for_pattern(start, None, end, graph))
        for quad in store.quads_for_pattern(None, _FROM, start, graph):
            if ox.Quad(quad.subject, _TO, end, graph) in store:
                stale += store.quads_for_pattern(quad.subject, None, None, graph)
        for quad in stale:
            store.remove(quad)


def reconcile(before: Store, after: Store, iris: Iris) -> None:
    """Make the records and the plain triples agree, after a user changed either.

    A plain triple that was added becomes a confirmed link, and one that was deleted takes its
    link with it. Otherwise the records decide.
    """
    graph = iris.links
    was, now = _plain(before, graph), _plain(after, graph)
    links = {_triple(link, graph): link for link in read_links(after, iris)}
    for quad in sorted(now - was, key=str):
        if quad not in links or links[quad].status != "confirmed":
            ends: Any = quad.subject, quad.object
            time = datetime.now(UTC).isoformat(timespec="seconds")
            new = Link(ends[0].value, _RELATIONS[quad.predicate], ends[1].value, time=time)
            put_links(after, iris, [new])
    for quad in was - now:
        if (link := links.get(quad)) and link.status == "confirmed":
            remove_link(after, iris, link.subject, link.object)
    confirmed = (link for link in read_links(after, iris) if link.status == "confirmed")
    wanted = {_triple(link, graph) for link in confirmed}
    for quad in _plain(after, graph) - wanted:
        after.remove(quad)
    after.extend(wanted)


def _plain(store: Store, graph: ox.NamedNode) -> set[ox.Quad]:
    found = (store.quads_for_pattern(None, mapping, None, graph) for mapping in _RELATIONS)
    return {quad for quads in found for quad in quads}


def _triple(link: Link, graph: ox.NamedNode) -> ox.Quad:
    return ox.Quad(end_node(link.subject), MAPPINGS[link.relation], end_node(link.object), graph)


def _record(link: Link, iris: Iris) -> Iterator[ox.Quad]:
    digest = hashlib.sha256(f"{link.subject} {link.object}".encode()).hexdigest()[:16]
    node = ox.NamedNode(iris.named("link", digest))
    time_type = term("xsd:dateTime" if "T" in link.time else "xsd:date")
    said: dict[ox.NamedNode, Any] = {
        TYPE: term("km:Link"),
        _FROM: end_node(link.subject),
        _TO: end_node(link.object),
        term("km:linksAs"): MAPPINGS[link.relation],
        term("km:linkStatus"): ox.Literal(link.status),
        term("dcterms:creator"): link.author and ox.Literal(link.author),
        term("dcterms:created"): link.time and ox.Literal(link.time, datatype=time_type),
        term("rdfs:comment"): link.reason and ox.Literal(link.reason),
        term("km:confidence"): ""
        if link.confidence is None
        else ox.Literal(float(link.confidence)),
    }
    yield from (ox.Quad(node, key, value, iris.links) for key, value in said.items() if value != "")
    if link.status == "confirmed":
        yield _triple(link, iris.links)


def as_point(store: Store, iri: str) -> tuple[str, str] | None:
    """If an IRI is a point's, return its mesh's IRI and its label."""
    node = end_node(iri)
    for mesh, _, _, graph in store.quads_for_pattern(None, term("km:hasPoint"), node):
        return mesh.value, label(store, node, graph)
    return None


def end_node(iri: str) -> ox.NamedNode:
    """Return the node for one end of a link. Raises `InputError` if it is no absolute IRI."""
    try:
        return ox.NamedNode(iri)
    except ValueError as error:
        raise InputError(f"A link joins two absolute IRIs, and {iri} is none: {error}.") from None

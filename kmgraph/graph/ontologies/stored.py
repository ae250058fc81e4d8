"""An ontology as a named graph of a base."""

from dataclasses import dataclass
from typing import cast

import pyoxigraph as ox

from kmgraph.errors import InputError
from kmgraph.graph.dataset import Store, best_label, entries, moved
from kmgraph.graph.descriptions import are_alike, quads_in
from kmgraph.graph.ontologies.reading import Header, Ontology, header
from kmgraph.graph.vocabulary import TYPE, local_name, term

_TITLES, _DESCRIPTIONS = ("title", "label", "prefLabel"), ("description", "abstract", "comment")
_HEADER = (
    (TYPE, term("owl:Ontology")),
    (TYPE, term("skos:ConceptScheme")),
    (term("owl:versionIRI"), None),
    (term("owl:imports"), None),
)


class Arriving:
    """An ontology as the store would hold it, which spells some literals in its own way."""

    def __init__(self, ontology: Ontology, graph: str) -> None:
        self._store, self._graph = Store(), ox.NamedNode(graph)
        self._store.bulk_extend(moved(quad, self._graph) for quad in ontology.quads)
        if entries(self._store, "mesh") or entries(self._store, "target"):
            raise InputError(
                f"{ontology.source.name} holds meshes or targets, so it is no ontology. "
                "Bring it in with `import`."
            )

    def is_in(self, store: Store) -> bool:
        """Say whether a store has just these triples in the graph."""
        return are_alike(quads_in(self._store, self._graph), quads_in(store, self._graph))

    def nquads(self) -> bytes:
        """Return the graph."""
        return cast(bytes, self._store.dump(format=ox.RdfFormat.N_QUADS))


@dataclass(frozen=True)
class About:
    """What a stored ontology says of itself."""

    header: Header
    title: str
    description: str


def about(store: Store, graph: str) -> About:
    """Read a stored ontology's header."""
    node = ox.NamedNode(graph)
    quads = (quad for p, o in _HEADER for quad in store.quads_for_pattern(None, p, o, node))
    found = header(sorted(quads, key=str))
    said = [*store.quads_for_pattern(ox.NamedNode(found.iri or graph), None, None, node)]

    def first(names: tuple[str, ...]) -> str:
        texts = (best_label(q for q in said if local_name(q.predicate.value) == n) for n in names)
        return next(filter(None, texts), "")

    return About(found, first(_TITLES), first(_DESCRIPTIONS))


def triples(store: Store, graph: str) -> list[ox.Quad]:
    """Return a stored ontology."""
    return list(store.quads_for_pattern(None, None, None, ox.NamedNode(graph)))

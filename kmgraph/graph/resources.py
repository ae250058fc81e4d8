"""Things to look up: one IRI in a base, the packaged vocabularies, and the example questions."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import pyoxigraph as ox

from kmgraph.graph.dataset import Store, best_label
from kmgraph.graph.graphs import graph_named
from kmgraph.graph.vocabulary import LABEL, PREF_LABEL, TYPE, local_name, packaged, term

Term = dict[str, str]
"""An RDF term in the form that SPARQL's JSON results give it."""


@dataclass(frozen=True)
class Question:
    """A competency question in plain words, and the query that answers it."""

    question: str
    sparql: str


class Resource:
    """Some quads, with ways for a page to read them."""

    def __init__(self, quads: Iterable[ox.Quad]) -> None:
        self.quads = list(quads)

    def label(self, iri: str) -> str:
        """Return what to call something."""
        labels = (quad for quad in self._about(iri) if quad.predicate in (LABEL, PREF_LABEL))
        return best_label(labels) or local_name(iri)

    def texts(self, iri: str, property: str) -> list[str]:
        """Return the literals and IRIs that something has for a property with a prefixed name."""
        values = (quad.object for quad in self._about(iri) if quad.predicate == term(property))
        return [value.value for value in values if isinstance(value, ox.Literal | ox.NamedNode)]

    def instances(self, kind: str) -> list[str]:
        """Return the IRIs of a class with a prefixed name."""
        typed = (q.subject for q in self.quads if (q.predicate, q.object) == (TYPE, term(kind)))
        return [node.value for node in typed if isinstance(node, ox.NamedNode)]

    def outgoing(self, iri: str) -> list[tuple[Term, Term]]:
        """Return something's properties and values."""
        return [(_term(quad.predicate), _term(quad.object)) for quad in self._about(iri)]

    def incoming(self, iri: str) -> list[tuple[Term, Term]]:
        """Return the properties that lead to something, and their subjects."""
        node = ox.NamedNode(iri)
        return [(_term(q.predicate), _term(q.subject)) for q in self.quads if q.object == node]

    def _about(self, iri: str) -> list[ox.Quad]:
        node = ox.NamedNode(iri)
        return [quad for quad in self.quads if quad.subject == node]


def around(store: Store, iri: str) -> list[ox.Quad]:
    """Return all that is said of an IRI and of its blank nodes, and all that refers to it."""
    node: Any = graph_named(iri)
    quads, nodes = list[ox.Quad](), {node: None} if iri else {}
    waiting = list(nodes)
    for subject in waiting:
        for quad in store.quads_for_pattern(subject, None, None):
            quads.append(quad)
            if isinstance(quad.object, ox.BlankNode) and quad.object not in nodes:
                nodes[quad.object] = None
                waiting.append(quad.object)
    return quads + list(store.quads_for_pattern(None, None, node)) if iri else []


@cache
def published(folder: str) -> Resource:
    """Return the `ontology` or the `shapes`."""
    files = (ox.parse(path=path, rename_blank_nodes=True) for path in packaged(folder))
    return Resource(quad for file in files for quad in file)


@cache
def questions() -> dict[str, Question]:
    """Return the competency questions by file name. A file's first line is its question."""
    texts = {p.stem: p.read_text(encoding="utf-8") for p in packaged("ontology/questions", "*.rq")}
    return {name: Question(text.partition("\n")[0][2:], text) for name, text in texts.items()}


def _term(node: Any) -> Term:
    kinds = {ox.NamedNode: "uri", ox.BlankNode: "bnode", ox.Literal: "literal"}
    language = getattr(node, "language", None) or ""
    return {"type": kinds[type(node)], "value": node.value, "xml:lang": language}

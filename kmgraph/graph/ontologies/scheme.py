"""Concepts as a SKOS scheme."""

from collections.abc import Iterator, Sequence

import pyoxigraph as ox

from kmgraph.graph.vocabulary import LABEL, PREF_LABEL, TYPE, below, term
from kmgraph.model.concept import Concept


def scheme_quads(iri: str, title: str, concepts: Sequence[Concept]) -> Iterator[ox.Quad]:
    """Describe a scheme. A concept's `iri` and `parents` are keys, which become IRIs under it."""
    scheme = ox.NamedNode(iri)
    yield ox.Quad(scheme, TYPE, term("skos:ConceptScheme"))
    yield ox.Quad(scheme, LABEL, ox.Literal(title))
    for concept in concepts:
        node, *parents = (
            ox.NamedNode(below(iri, "term", key)) for key in (concept.iri, *concept.parents)
        )
        yield ox.Quad(node, TYPE, term("skos:Concept"))
        yield ox.Quad(node, term("skos:inScheme"), scheme)
        for parent in parents:
            yield ox.Quad(node, term("skos:broader"), parent)
        if not parents:
            yield ox.Quad(node, term("skos:topConceptOf"), scheme)
        if concept.notation:
            yield ox.Quad(node, term("skos:notation"), ox.Literal(concept.notation))
        for predicate, texts in (
            (PREF_LABEL, concept.labels),
            (term("skos:altLabel"), concept.synonyms),
            (term("skos:definition"), concept.definitions),
        ):
            for text, language in texts:
                yield ox.Quad(node, predicate, ox.Literal(text, language=language or None))

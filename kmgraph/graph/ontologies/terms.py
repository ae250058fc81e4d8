"""The terms of one ontology in a store, with their words and their hierarchy."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import pyoxigraph as ox

from kmgraph.graph.dataset import Store, best_label, label
from kmgraph.graph.vocabulary import LABEL, PREF_LABEL, PREFIXES, TYPE, local_name, term
from kmgraph.model.concept import Concept, ConceptKind, Text
from kmgraph.model.names import natural_order, tidy

# Where a term has several of these types, the first decides.
_KINDS: dict[str, ConceptKind] = {
    "km:Function": "function",
    "owl:Class": "class",
    "rdfs:Class": "class",
    "skos:Concept": "concept",
    "owl:ObjectProperty": "object property",
    "owl:DatatypeProperty": "data property",
    "owl:TransitiveProperty": "object property",
    "owl:SymmetricProperty": "object property",
    "owl:InverseFunctionalProperty": "object property",
}
_BUILT_IN = tuple(PREFIXES[prefix] for prefix in ("owl", "rdf", "rdfs", "xsd"))
_LITERALS = (PREFIXES["xsd"], PREFIXES["rdfs"] + "Literal", PREFIXES["rdf"] + "langString")
_ENDS = term("rdfs:domain"), term("rdfs:range")
_LITERAL_FORM = ox.NamedNode("http://www.w3.org/2008/05/skos-xl#literalForm")

# Annotation properties go by the end of their IRIs, best first: IOF has moved its namespace
# between releases, and many ontologies define a "synonym" or a "definition" of their own.
_LABELS = ("preflabel", "label", "iao_0000111")
_SYNONYMS = (
    *("altlabel", "synonym", "hasexactsynonym", "hassynonym", "iao_0000118", "alternatename"),
    *("abbreviation", "acronym", "hasrelatedsynonym", "hiddenlabel"),
)
_DEFINITIONS = (
    *("definition", "naturallanguagedefinition", "iao_0000115", "iao_0000600"),
    *("description", "comment"),
)
_NOTATIONS = ("notation",)


def concepts(store: Store, graph: str) -> list[Concept]:
    """Return the classes, SKOS concepts and properties in a graph, by notation and name.

    A parent may be a term of another ontology. A term without a label here takes its name from
    any other graph, or else from its IRI.
    """
    reader = _Reader(store, ox.NamedNode(graph))
    labels, synonyms, definitions, notations = map(
        reader.annotations, (_LABELS, _SYNONYMS, _DEFINITIONS, _NOTATIONS)
    )
    parents = reader.parents()
    found = [
        Concept(
            node.value,
            best_label(labels[node]) or label(store, node),
            kind,
            labels=_texts(labels[node]),
            synonyms=_texts(synonyms[node]),
            definitions=_texts(definitions[node]),
            parents=tuple(sorted(parents[node])),
            notation=min((text for text, _ in _texts(notations[node])), default=""),
            ends=reader.named(node, *_ENDS),
            equivalents=reader.named(node, term("owl:equivalentClass")),
        )
        for node, kind in reader.kinds().items()
    ]
    return sorted(found, key=lambda c: (natural_order(f"{c.notation} {c.name}"), c.iri))


def _texts(quads: Iterable[Any]) -> tuple[Text, ...]:
    texts = (Text(tidy(quad.object.value), quad.object.language or "") for quad in quads)
    return tuple(dict.fromkeys(text for text in texts if text.text))


def _is_term(node: Any) -> bool:
    return isinstance(node, ox.NamedNode) and not node.value.startswith(_BUILT_IN)


class _Reader:
    def __init__(self, store: Store, graph: ox.NamedNode) -> None:
        self._values: dict[ox.NamedNode, dict[Any, list[Any]]] = defaultdict(dict)
        for subject, predicate, value, _ in store.quads_for_pattern(None, None, None, graph):
            self._values[predicate].setdefault(subject, []).append(value)

    def kinds(self) -> dict[ox.NamedNode, ConceptKind]:
        """Return each term's kind: as declared, or else as its place in a hierarchy implies."""
        typed = defaultdict(list)
        for node, declared in self._pairs(TYPE):
            typed[declared].append(node)
        found: dict[Any, ConceptKind] = {}
        for name, kind in _KINDS.items():
            found = dict.fromkeys(typed[term(name)], kind) | found
        for node in typed[term("rdf:Property")]:
            ranges = self._of(node, term("rdfs:range"))
            on_data = any(value.value.startswith(_LITERALS) for value in ranges)
            found.setdefault(node, "data property" if on_data else "object property")
        for name in ("rdfs:subClassOf", "owl:equivalentClass"):
            for node in self._values[term(name)]:
                found.setdefault(node, "class")
        for name in ("skos:broader", "skos:narrower", "skos:inScheme", "skos:topConceptOf"):
            for node in self._values[term(name)].keys() - typed[term("skos:Collection")]:
                found.setdefault(node, "concept")
        for name in ("skos:narrower", "skos:hasTopConcept"):
            for _, node in self._pairs(term(name)):
                found.setdefault(node, "concept")
        return {node: kind for node, kind in found.items() if _is_term(node)}

    def parents(self) -> dict[Any, set[str]]:
        """Return the IRIs of the next broader terms of each term."""
        pairs = [(child, parent) for parent, child in self._pairs(term("skos:narrower"))]
        for name in ("rdfs:subClassOf", "rdfs:subPropertyOf", "skos:broader"):
            pairs += self._pairs(term(name))
        for child, whole in [*pairs, *self._pairs(term("owl:equivalentClass"))]:
            if isinstance(whole, ox.BlankNode):
                pairs += ((child, member) for member in self._conjuncts(whole))
        for child in list(self._values[term("owl:intersectionOf")]):
            if _is_term(child):
                pairs += ((child, member) for member in self._conjuncts(child))
        for parent, members in self._pairs(term("owl:disjointUnionOf")):
            pairs += ((member, parent) for member in self._items(members))
        found = defaultdict(set)
        for child, parent in pairs:
            if _is_term(parent) and parent != child:
                found[child].add(parent.value)
        return found

    def named(self, node: ox.NamedNode, *properties: ox.NamedNode) -> tuple[str, ...]:
        """Return the IRIs of the named classes that a term has for some properties."""
        found = (end for name in properties for end in self._of(node, name))
        return tuple(sorted({end.value for end in found if _is_term(end)}))

    def annotations(self, names: tuple[str, ...]) -> dict[Any, list[ox.Quad]]:
        """Return each node's texts under the properties with those names, best first."""
        ranked = [
            (names.index(name), predicate.value)
            for predicate in list(self._values)
            if (name := self._known_as(predicate)) in names
        ]
        found: dict[Any, list[ox.Quad]] = defaultdict(list)
        for _, iri in sorted(ranked):
            predicate = ox.NamedNode(iri)
            for node, values in self._values[predicate].items():
                texts = [form for v in values for form in self._of(v, _LITERAL_FORM) or [v]]
                found[node] += (
                    ox.Quad(node, predicate, text)
                    for text in sorted(texts, key=str)
                    if isinstance(text, ox.Literal)
                )
        return found

    def _known_as(self, predicate: ox.NamedNode) -> str:
        """Name a property for itself, or for the label or definition that it is a kind of."""
        name = local_name(predicate.value).lower()
        if name not in (*_LABELS, *_SYNONYMS, *_DEFINITIONS):
            for parent in self._of(predicate, term("rdfs:subPropertyOf")):
                if parent in (LABEL, PREF_LABEL, term("skos:altLabel"), term("skos:definition")):
                    return local_name(parent.value).lower()
        return name

    def _conjuncts(self, start: Any) -> list[Any]:
        """Return the members of an intersection, and of those nested in it."""
        nodes, seen = [start], {start}
        for node in nodes:
            if node == start or isinstance(node, ox.BlankNode):
                for members in self._of(node, term("owl:intersectionOf")):
                    nodes += set(self._items(members)) - seen
                    seen.update(nodes)
        return nodes[1:]

    def _items(self, cell: Any) -> Iterator[Any]:
        seen = set()
        while cell is not None and cell not in seen:
            seen.add(cell)
            yield from self._of(cell, term("rdf:first"))
            cell = next(iter(self._of(cell, term("rdf:rest"))), None)

    def _of(self, node: Any, predicate: ox.NamedNode) -> list[Any]:
        return self._values[predicate].get(node, [])

    def _pairs(self, predicate: ox.NamedNode) -> list[tuple[Any, Any]]:
        return [(node, one) for node, values in self._values[predicate].items() for one in values]

"""OWL/XML to RDF, after the W3C's "OWL 2 Mapping to RDF Graphs". SWRL rules are left out.

The converter in owlready2 is not used, since it changes some IRIs and loses some axioms.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, cast
from urllib.parse import urljoin
from xml.etree.ElementTree import Element

import pyoxigraph as ox

from kmgraph.graph.ontologies import xml_tree
from kmgraph.graph.ontologies.xml_tree import BASE, LANGUAGE, tag
from kmgraph.graph.vocabulary import PREFIXES, TYPE, term

Term = Any

_ENTITIES = {
    "Class": "owl:Class",
    "Datatype": "rdfs:Datatype",
    "ObjectProperty": "owl:ObjectProperty",
    "DataProperty": "owl:DatatypeProperty",
    "AnnotationProperty": "owl:AnnotationProperty",
    "NamedIndividual": "owl:NamedIndividual",
}
# The tables below name elements without the word Object, Data or Annotation before "Property".
_PAIRS = {
    "SubClassOf": "rdfs:subClassOf",
    "EquivalentClasses": "owl:equivalentClass",
    "DatatypeDefinition": "owl:equivalentClass",
    "SubPropertyOf": "rdfs:subPropertyOf",
    "EquivalentProperties": "owl:equivalentProperty",
    "InverseProperties": "owl:inverseOf",
    "PropertyDomain": "rdfs:domain",
    "PropertyRange": "rdfs:range",
    "SameIndividual": "owl:sameAs",
}
_DISJOINTS = {
    "DisjointClasses": ("owl:disjointWith", "owl:AllDisjointClasses", "owl:members"),
    "DisjointProperties": ("owl:propertyDisjointWith", "owl:AllDisjointProperties", "owl:members"),
    "DifferentIndividuals": ("owl:differentFrom", "owl:AllDifferent", "owl:distinctMembers"),
}
_LISTS = {"DisjointUnion": "owl:disjointUnionOf", "HasKey": "owl:hasKey"}
_TRAIT = re.compile("((Inverse)?Functional|Reflexive|Irreflexive|Asymmetric|Symmetric|Transitive)")
_SORT = re.compile("(Object|Data|Annotation)(?=Propert)")
_EXPRESSION = re.compile("(Object|Data)([A-Z].*)")
_BOUNDS = {"MinCardinality": "min", "MaxCardinality": "max", "ExactCardinality": ""}
_ABSOLUTE = re.compile("[A-Za-z][A-Za-z0-9+.-]*:")


def to_ntriples(name: str, content: bytes, base_iri: str) -> bytes:
    """Return an OWL/XML file as N-Triples. Raises `InputError` if it is damaged."""
    return xml_tree.read(name, content, "OWL/XML", _convert, base_iri)


def _convert(root: Element, base_iri: str) -> bytes:
    mapping = _Mapping(root, base_iri)
    for element in root:
        try:
            mapping.add(element)
        except (ValueError, LookupError, TypeError) as error:
            first = next((iri for part in element.iter() if (iri := _written_iri(part))), "")
            about = f" about {first}" if first else ""
            raise ValueError(f"Its <{tag(element)}>{about} is malformed: {error}.") from None
    return cast(bytes, ox.serialize(mapping.triples, format=ox.RdfFormat.N_TRIPLES))


def _written_iri(element: Element) -> str:
    return element.get("IRI") or element.get("abbreviatedIRI") or ""


def _owl(name: str) -> ox.NamedNode:
    return term(f"owl:{name[0].lower()}{name[1:]}")


def _operands(element: Element) -> list[Element]:
    return [child for child in element if tag(child) != "Annotation"]


class _Mapping:
    def __init__(self, root: Element, base_iri: str) -> None:
        self.triples: list[ox.Triple] = []
        self._base = root.get(BASE) or root.get("ontologyIRI") or base_iri
        self._prefixes = PREFIXES | {
            child.get("name", ""): child.get("IRI", "") for child in root if tag(child) == "Prefix"
        }
        self._anonymous: dict[str, ox.BlankNode] = {}
        iri = root.get("ontologyIRI")
        self._ontology: Term = self._iri(iri) if iri else ox.BlankNode()
        self._say(self._ontology, TYPE, term("owl:Ontology"))
        if version := root.get("versionIRI"):
            self._say(self._ontology, term("owl:versionIRI"), self._iri(version))

    def add(self, element: Element) -> None:
        """Add the triples for one child of the root."""
        name = _SORT.sub("", tag(element))
        if name == "Import":
            self._say(self._ontology, term("owl:imports"), self._iri(element.text or ""))
        elif name == "Annotation":
            self._annotate(self._ontology, element)
        elif name not in ("Prefix", "DLSafeRule"):
            notes = [child for child in element if tag(child) == "Annotation"]
            for stated in self._axiom(name, _operands(element)):
                if isinstance(stated, ox.Triple):
                    self.triples.append(stated)
                    stated = self._reified("owl:Axiom", stated) if notes else None
                for note in notes:
                    self._annotate(stated, note)

    def _axiom(self, name: str, operands: list[Element]) -> Sequence[Term]:
        """Return the main triples of an axiom, or the node that stands for it."""
        parts = [self._term(operand) for operand in operands]
        if name == "Declaration":
            return [ox.Triple(parts[0], TYPE, term(_ENTITIES[tag(operands[0])]))]
        if name == "SubPropertyOf" and tag(operands[0]) == "ObjectPropertyChain":
            return [ox.Triple(parts[1], term("owl:propertyChainAxiom"), parts[0])]
        if name in _PAIRS:
            if len(parts) < 2:
                raise ValueError("it needs two parts")
            return [ox.Triple(one, term(_PAIRS[name]), other) for one, other in pairwise(parts)]
        if name in _DISJOINTS:
            pair, group, members = map(term, _DISJOINTS[name])
            if len(parts) == 2:
                return [ox.Triple(parts[0], pair, parts[1])]
            return [self._node({TYPE: group, members: self._list(parts)})]
        if name in _LISTS:
            return [ox.Triple(parts[0], term(_LISTS[name]), self._list(parts[1:]))]
        if name.endswith("Property") and _TRAIT.match(name):
            return [ox.Triple(parts[0], TYPE, term(f"owl:{name}"))]
        if name == "ClassAssertion":
            return [ox.Triple(parts[1], TYPE, parts[0])]
        if name in ("PropertyAssertion", "AnnotationAssertion"):
            if tag(operands[0]) == "ObjectInverseOf":
                return [ox.Triple(parts[2], self._term(operands[0][0]), parts[1])]
            return [ox.Triple(parts[1], parts[0], parts[2])]
        if name == "NegativePropertyAssertion":
            target = "targetValue" if isinstance(parts[2], ox.Literal) else "targetIndividual"
            roles = map(_owl, ("assertionProperty", "sourceIndividual", target))
            return [self._node({TYPE: term(f"owl:{name}"), **dict(zip(roles, parts, strict=True))})]
        raise ValueError("OWL 2 has no such axiom")

    def _term(self, element: Element) -> Term:
        name, text = tag(element), element.text or ""
        if name in _ENTITIES:
            if "IRI" in element.attrib:
                return self._iri(element.attrib["IRI"])
            return self._expanded(_written_iri(element))
        if name == "IRI":
            return self._iri(text)
        if name == "AbbreviatedIRI":
            return self._expanded(text.strip())
        if name == "AnonymousIndividual":
            return self._anonymous.setdefault(element.get("nodeID", ""), ox.BlankNode())
        if name == "Literal":
            datatype = element.get("datatypeIRI", "")
            if not datatype or element.get(LANGUAGE) or datatype.endswith("#PlainLiteral"):
                return ox.Literal(text, language=element.get(LANGUAGE) or None)
            return ox.Literal(text, datatype=self._iri(datatype))
        return self._expression(element, [self._term(child) for child in element])

    def _expression(self, element: Element, parts: list[Term]) -> Term:
        name = tag(element)
        if name == "ObjectPropertyChain":
            return self._list(parts)
        if name == "ObjectInverseOf":
            return self._node({_owl("inverseOf"): parts[0]})
        if name == "FacetRestriction":
            return self._node({self._iri(element.attrib["facet"]): parts[0]})
        if name == "DatatypeRestriction":
            facets = {_owl("onDatatype"): parts[0], _owl("withRestrictions"): self._list(parts[1:])}
            return self._node({TYPE: term("rdfs:Datatype"), **facets})
        sort, form = found.groups() if (found := _EXPRESSION.fullmatch(name)) else ("", "")
        on_data = sort == "Data"
        kind = term("rdfs:Datatype" if on_data else "owl:Class")
        if form in ("IntersectionOf", "UnionOf", "OneOf"):
            return self._node({TYPE: kind, _owl(form): self._list(parts)})
        if form == "ComplementOf":
            return self._node({TYPE: kind, _owl(f"datatype{form}" if on_data else form): parts[0]})
        if form in ("SomeValuesFrom", "AllValuesFrom", "HasValue"):
            condition = {_owl(form): parts[1]}
        elif form == "HasSelf":
            condition = {_owl(form): ox.Literal(True)}
        elif form in _BOUNDS:
            count = str(int(element.attrib["cardinality"]))
            bound = _owl(_BOUNDS[form] + ("Qualified" if parts[1:] else "") + "Cardinality")
            condition = {bound: ox.Literal(count, datatype=term("xsd:nonNegativeInteger"))}
            if parts[1:]:
                condition[_owl("onDataRange" if on_data else "onClass")] = parts[1]
        else:
            raise ValueError(f"OWL 2 has no <{name}>")
        return self._node({TYPE: term("owl:Restriction"), _owl("onProperty"): parts[0]} | condition)

    def _annotate(self, subject: Term, annotation: Element) -> None:
        about, value = map(self._term, _operands(annotation))
        stated = self._say(subject, about, value)
        if notes := [child for child in annotation if tag(child) == "Annotation"]:
            node = self._reified("owl:Annotation", stated)
            for note in notes:
                self._annotate(node, note)

    def _reified(self, kind: str, triple: ox.Triple) -> ox.BlankNode:
        roles = map(_owl, ("annotatedSource", "annotatedProperty", "annotatedTarget"))
        return self._node({TYPE: term(kind), **dict(zip(roles, triple, strict=True))})

    def _iri(self, text: str) -> ox.NamedNode:
        """Resolve an IRI. Protégé shortens one by cutting off the base, even before a slash."""
        text = text.strip()
        if _ABSOLUTE.match(text):
            return ox.NamedNode(text)
        if text.startswith(("#", "/")) or self._base.endswith(("#", "/")):
            return ox.NamedNode((self._base.rstrip("#") if text[:1] == "#" else self._base) + text)
        return ox.NamedNode(urljoin(self._base, text))

    def _expanded(self, name: str) -> ox.NamedNode:
        prefix, local = name.split(":", 1) if ":" in name else ("", name)
        if prefix not in self._prefixes:
            raise ValueError(f'the prefix "{prefix}:" is not declared')
        return self._iri(self._prefixes[prefix] + local)

    def _list(self, items: list[Term]) -> Term:
        rest: Term = term("rdf:nil")
        for item in reversed(items):
            rest = self._node({term("rdf:first"): item, term("rdf:rest"): rest})
        return rest

    def _node(self, description: dict[ox.NamedNode, Term]) -> ox.BlankNode:
        node = ox.BlankNode()
        for predicate, value in description.items():
            self._say(node, predicate, value)
        return node

    def _say(self, subject: Term, predicate: Term, value: Term) -> ox.Triple:
        self.triples.append(ox.Triple(subject, predicate, value))
        return self.triples[-1]

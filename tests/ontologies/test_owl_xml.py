import pyoxigraph as ox
import pytest

from kmgraph.file import File
from kmgraph.model.concept import Text
from tests.ontologies.samples import EX, quads, terms, turtle

A, B, C = (f'<Class IRI="#{name}"/>' for name in "ABC")
P, Q = (f'<ObjectProperty abbreviatedIRI=":{name}"/>' for name in "pq")
X, Y = (f'<NamedIndividual IRI="{EX}{name}"/>' for name in "xy")
SIZE = '<DataProperty IRI="#size"/>'
INTEGER = '<Datatype abbreviatedIRI="xsd:integer"/>'
FIVE = '<Literal datatypeIRI="http://www.w3.org/2001/XMLSchema#integer">5</Literal>'
LABEL = '<AnnotationProperty abbreviatedIRI="rdfs:label"/>'
ON = ":A rdfs:subClassOf [ a owl:Restriction ; owl:onProperty"
TWO = '"2"^^xsd:nonNegativeInteger'


def owl_xml(body, base="http://example.org/shop"):
    root = (
        f'<Ontology xmlns="http://www.w3.org/2002/07/owl#" xml:base="{base}" ontologyIRI="urn:o">'
    )
    return File(
        "shop.owl", f'<!-- <a> -->{root}<Prefix name="" IRI="{EX}"/>{body}</Ontology>'.encode()
    )


def canonical(file):
    dataset = ox.Dataset(quads(file))
    dataset.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
    return set(dataset)


def test_classes_labels_and_hierarchy_are_kept():
    found = terms(
        owl_xml(
            f"<Declaration>{A}</Declaration><Declaration>{B}</Declaration>"
            f"<SubClassOf>{A}{B}</SubClassOf>"
            f'<AnnotationAssertion>{LABEL}<IRI>#A</IRI><Literal xml:lang="de">Fräse "5"</Literal>'
            f"</AnnotationAssertion><AnnotationAssertion>{LABEL}<AbbreviatedIRI>:A</AbbreviatedIRI>"
            '<Literal xml:lang="en" datatypeIRI="urn:rdf#PlainLiteral">Mill</Literal>'
            "</AnnotationAssertion>"
        )
    )
    assert set(found) == {"A", "B"}
    assert (found["A"].name, found["A"].parents) == ("Mill", (EX + "B",))
    assert set(found["A"].labels) == {Text('Fräse "5"', "de"), Text("Mill", "en")}


@pytest.mark.parametrize(("base", "iri"), [("http://a.org/o/", "A"), ("http://a.org/o", "/A")])
def test_a_shortened_iri_is_the_same_in_a_declaration_and_an_annotation(base, iri):
    label = (
        f"<AnnotationAssertion>{LABEL}<IRI>{iri}</IRI><Literal>Mill</Literal></AnnotationAssertion>"
    )
    (found,) = terms(
        owl_xml(f'<Declaration><Class IRI="{iri}"/></Declaration>{label}', base)
    ).values()
    assert (found.iri, found.name) == ("http://a.org/o/A", "Mill")


@pytest.mark.parametrize(
    ("axiom", "expected"),
    [
        ("<Import>urn:b</Import>", "<urn:o> owl:imports <urn:b>"),
        (f"<Annotation>{LABEL}<Literal>Shop</Literal></Annotation>", '<urn:o> rdfs:label "Shop"'),
        (
            f"<EquivalentClasses>{A}{B}{C}</EquivalentClasses>",
            ":A owl:equivalentClass :B . :B owl:equivalentClass :C",
        ),
        (f"<DisjointClasses>{A}{B}</DisjointClasses>", ":A owl:disjointWith :B"),
        (
            f"<DisjointClasses>{A}{B}{C}</DisjointClasses>",
            "[] a owl:AllDisjointClasses ; owl:members (:A :B :C)",
        ),
        (f"<DisjointUnion>{A}{B}{C}</DisjointUnion>", ":A owl:disjointUnionOf (:B :C)"),
        (f"<HasKey>{A}{P}{SIZE}</HasKey>", ":A owl:hasKey (:p :size)"),
        (
            f"<SubClassOf>{A}<ObjectSomeValuesFrom><ObjectInverseOf>{P}</ObjectInverseOf>"
            f"<ObjectComplementOf>{B}</ObjectComplementOf></ObjectSomeValuesFrom></SubClassOf>",
            f"{ON} [ owl:inverseOf :p ] ;"
            "owl:someValuesFrom [ a owl:Class ; owl:complementOf :B ] ]",
        ),
        (
            f'<SubClassOf>{A}<ObjectExactCardinality cardinality="2">{P}{B}'
            "</ObjectExactCardinality></SubClassOf>",
            f"{ON} :p ; owl:qualifiedCardinality {TWO} ; owl:onClass :B ]",
        ),
        (
            f'<SubClassOf>{A}<DataMaxCardinality cardinality="2">{SIZE}</DataMaxCardinality>'
            "</SubClassOf>",
            f"{ON} :size ; owl:maxCardinality {TWO} ]",
        ),
        (
            f"<DataPropertyRange>{SIZE}<DatatypeRestriction>{INTEGER}<FacetRestriction facet="
            f'"http://www.w3.org/2001/XMLSchema#minInclusive">{FIVE}</FacetRestriction>'
            "</DatatypeRestriction></DataPropertyRange>",
            ":size rdfs:range [ a rdfs:Datatype ; owl:onDatatype xsd:integer ;"
            "owl:withRestrictions ([ xsd:minInclusive 5 ]) ]",
        ),
        (
            f"<SubObjectPropertyOf><ObjectPropertyChain>{P}{Q}</ObjectPropertyChain>{P}"
            "</SubObjectPropertyOf>",
            ":p owl:propertyChainAxiom (:p :q)",
        ),
        (
            f"<TransitiveObjectProperty>{P}</TransitiveObjectProperty>",
            ":p a owl:TransitiveProperty",
        ),
        (f"<InverseObjectProperties>{P}{Q}</InverseObjectProperties>", ":p owl:inverseOf :q"),
        (f"<ClassAssertion>{A}{X}</ClassAssertion>", ":x a :A"),
        (f"<DataPropertyAssertion>{SIZE}{X}{FIVE}</DataPropertyAssertion>", ":x :size 5"),
        (
            f"<NegativeObjectPropertyAssertion>{P}{X}{Y}</NegativeObjectPropertyAssertion>",
            "[] a owl:NegativePropertyAssertion ; owl:assertionProperty :p ;"
            "owl:sourceIndividual :x ; owl:targetIndividual :y",
        ),
        (
            f"<SubClassOf><Annotation>{LABEL}<Literal>why</Literal></Annotation>{A}{B}</SubClassOf>",
            ':A rdfs:subClassOf :B . [] a owl:Axiom ; rdfs:label "why" ; owl:annotatedSource :A ;'
            "owl:annotatedProperty rdfs:subClassOf ; owl:annotatedTarget :B",
        ),
    ],
    ids=lambda text: text[:24],
)
def test_an_axiom_gives_the_triples_of_its_turtle_form(axiom, expected):
    assert canonical(owl_xml(axiom)) == canonical(turtle(f"<urn:o> a owl:Ontology . {expected} ."))

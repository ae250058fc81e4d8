import pytest

from kmgraph.file import File
from kmgraph.graph.ontologies import search
from kmgraph.model.concept import Text
from tests.files import shared
from tests.ontologies.samples import EX, terms, turtle

SHOP = """
:Machine a owl:Class ; rdfs:subClassOf owl:Thing ; rdfs:label "Maschine"@de, "machine"@en ;
    rdfs:comment "A remark." ; <http://purl.obolibrary.org/obo/IAO_0000115> "It does work." .
:Mill a owl:Class ; rdfs:label "milling machine"@en, "Fräse"@de, "铣床"@zh ;
    <http://www.geneontology.org/formats/oboInOwl#hasExactSynonym> "miller" ; :nickname "chipper" ;
    owl:equivalentClass [ owl:intersectionOf ( :Machine [ owl:intersectionOf ( :Asset ) ]
        [ a owl:Restriction ; owl:onProperty :cuts ; owl:someValuesFrom :Metal ] ) ] .
:nickname a owl:AnnotationProperty ; rdfs:subPropertyOf skos:altLabel .
:WorkCell rdfs:subClassOf [ owl:unionOf ( :Machine :Asset ) ] ; skos:definition "Holds a machine." .
:Either a owl:Class ; owl:equivalentClass [ owl:intersectionOf _:loop ] .
_:loop rdf:first :Asset ; rdf:rest _:loop .
:cuts a owl:ObjectProperty ; rdfs:subPropertyOf :changes .
:mass a owl:DatatypeProperty .
:make a skos:Concept ; skos:prefLabel "Make" ; skos:narrower :weld ; skos:altLabel "machine" .
:turn skos:broader :make ; skos:notation "4.2" ; <http://www.w3.org/2008/05/skos-xl#prefLabel>
    [ <http://www.w3.org/2008/05/skos-xl#literalForm> "Turning"@en ] .
"""


@pytest.fixture(scope="module")
def shop():
    return terms(turtle(SHOP))


def test_terms_have_their_kinds(shop):
    assert {name: term.kind for name, term in shop.items()} == {
        **dict.fromkeys(["Machine", "Mill", "WorkCell", "Either"], "class"),
        **dict.fromkeys(["make", "weld", "turn"], "concept"),
        "cuts": "object property",
        "mass": "data property",
    }


def test_parents_are_the_named_terms_that_a_term_is_sure_to_be_under(shop):
    parents = {
        name: [p.removeprefix(EX) for p in t.parents] for name, t in shop.items() if t.parents
    }
    assert parents == {
        "Mill": ["Asset", "Machine"],
        "Either": ["Asset"],
        "cuts": ["changes"],
        "weld": ["make"],
        "turn": ["make"],
    }


def test_terms_have_their_words(shop):
    assert [shop[key].name for key in ("Machine", "WorkCell", "turn")] == [
        "machine",
        "WorkCell",
        "Turning",
    ]
    assert shop["Machine"].definitions == (Text("It does work."), Text("A remark."))
    assert {text for text, _ in shop["Mill"].synonyms} == {"miller", "chipper"}
    assert shop["turn"].notation == "4.2"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("MACHINE", ["machine", "Make", "milling machine", "WorkCell"]),
        ("frase", ["milling machine"]),
        ("铣", ["milling machine"]),
        ("machine mill", ["milling machine"]),
        ("work cell", ["WorkCell"]),
        ("does work", ["machine"]),
        ("working cells", ["WorkCell"]),
        ("welding", ["weld"]),
        ("4.2", ["Turning"]),
        (EX + "mass", ["mass"]),
        ("miling machin", ["milling machine"]),
        ("zebra", []),
    ],
)
def test_search_puts_the_best_first(shop, text, expected):
    assert [term.name for term in search(list(shop.values()), text)] == expected
    assert [term.name for term in search(list(shop.values()), text, most=1)] == expected[:1]


def test_iof_terms_have_definitions_synonyms_and_parents():
    core = terms(File.read(shared("real/ontologies/iof/core/Core.rdf")))
    assert core["BusinessProcess"].definitions
    assert core["PlannedProcess"].iri in core["BusinessProcess"].parents
    named = [term for term in core.values() if term.synonyms]
    assert len(named) > 5
    assert all(term in search(list(core.values()), term.synonyms[0].text, 3) for term in named)

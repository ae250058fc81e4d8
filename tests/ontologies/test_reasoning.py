import fcntl
import sys

import pytest

from kmgraph.errors import InputError, KmgraphError, LimitError
from kmgraph.graph.ontologies import Verdict, check, link_axioms
from kmgraph.graph.vocabulary import Iris, term
from kmgraph.model.link import Link
from tests.files import program
from tests.ontologies.samples import EX, quads, turtle

SHOP = ":Make a owl:Class ; owl:disjointWith :Sell . :Sell a owl:Class ."
MAKE, SELL = EX + "Make", EX + "Sell"


def verdict(text, links=()):
    program("java")
    axioms = link_axioms(links, {MAKE, SELL}.__contains__)
    return check([*quads(turtle(text)), *axioms], seconds=120)


def test_only_confirmed_links_that_touch_a_class_give_axioms():
    def said(*fields):
        axioms = link_axioms([Link(*fields)], {MAKE}.__contains__)
        return [(s.value, p, o.value) for s, p, o in axioms if p != term("rdf:type")]

    assert said("urn:f", "exact", MAKE) == [("urn:f", term("owl:equivalentClass"), MAKE)]
    assert said("urn:f", "broader", MAKE) == [("urn:f", term("rdfs:subClassOf"), MAKE)]
    assert said("urn:f", "narrower", MAKE) == [(MAKE, term("rdfs:subClassOf"), "urn:f")]
    assert said("urn:f", "close", MAKE) == said("urn:f", "related", MAKE) == []
    assert (
        said("urn:f", "exact", MAKE, "suggested") == said("urn:f", "exact", MAKE, "rejected") == []
    )
    assert said("urn:concept", "exact", "urn:other") == []


def test_a_function_linked_to_two_disjoint_classes_is_named():
    torn, sound = Iris().function("c++ & 铣"), Iris().function("weld")
    links = [Link(torn, "exact", MAKE), Link(torn, "exact", SELL), Link(sound, "narrower", MAKE)]
    assert verdict(SHOP, links) == Verdict(True, (MAKE, SELL, torn))


def test_a_contradiction_about_an_individual_is_inconsistent():
    assert verdict(SHOP + ":x a :Make, :Sell .") == Verdict(False)


def test_imports_odd_datatypes_and_cycles_do_not_hide_an_answer(bait):
    text = f"""{SHOP} <urn:o> a owl:Ontology ; owl:imports <{bait}> ;
        <http://www.daml.org/2001/03/daml+oil#imports> <{bait}> .
    :due a owl:DatatypeProperty ; rdfs:range xsd:date . :unit a owl:DatatypeProperty .
    :size a owl:DatatypeProperty ; rdfs:range xsd:decimal .
    :x a :Make ; :due "2024-01-31"^^xsd:date ; :unit "3 m"^^:length ; :size 0.00000001 ;
        rdfs:comment "x"^^xsd:integer .
    :Late a owl:Class ; rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :due ;
        owl:hasValue "2020-01-01"^^xsd:date ] .
    :A a owl:Class ; rdfs:subClassOf :B, :Make . :B a owl:Class ; rdfs:subClassOf :A, :Sell .
    :within a owl:ObjectProperty, owl:TransitiveProperty, owl:AsymmetricProperty ."""
    assert verdict(text) == Verdict(True, (EX + "A", EX + "B"), weakened=(EX + "within",))


def test_what_hermit_refuses_is_explained_in_the_users_terms():
    text = """:within a owl:ObjectProperty, owl:TransitiveProperty . :A a owl:Class ;
    rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :within ; owl:maxCardinality 1 ] ."""
    with pytest.raises(InputError, match="shop#within"):
        verdict(text)


def test_without_java_the_error_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    with pytest.raises(KmgraphError, match="Install a Java runtime"):
        check([], seconds=10)


def test_the_time_limit_ends_java_too(monkeypatch, tmp_path):
    lock, java = tmp_path / "lock", tmp_path / "java"
    java.write_text(
        f"#!{sys.executable}\nimport fcntl, time\nheld = open({str(lock)!r}, 'w')\n"
        "fcntl.flock(held, fcntl.LOCK_EX)\ntime.sleep(60)\nheld.write('outlived')\nheld.flush()"
    )
    java.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(LimitError, match="time limit of 2 s"):
        check([], seconds=2)
    with lock.open("a+") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
    assert lock.read_text() == ""

import pytest

import kmgraph
from kmgraph.errors import ConflictError, KmgraphError
from kmgraph.operations.vocabulary import likely_matches, providers, terms_named
from tests.files import program, shared
from tests.linking.conftest import PROCESSES
from tests.ontologies.samples import turtle
from tests.samples import text

OWL_XML = """<?xml version="1.0"?>
<Ontology xmlns="http://www.w3.org/2002/07/owl#" ontologyIRI="http://example.org/make"
    xml:base="http://example.org/make">
  <Prefix name="rdfs" IRI="http://www.w3.org/2000/01/rdf-schema#"/>
  <Declaration><Class IRI="#Joining"/></Declaration>
  <Declaration><Class IRI="#W"/></Declaration>
  <SubClassOf><Class IRI="#W"/><Class IRI="#Joining"/></SubClassOf>
  <AnnotationAssertion><AnnotationProperty abbreviatedIRI="rdfs:label"/><IRI>#W</IRI>
    <Literal xml:lang="de">Schweißen</Literal></AnnotationAssertion>
</Ontology>"""


def tree(base, *name, **options):
    return [(row.depth, row.name) for row in kmgraph.ontology_tree(base, *name, **options)]


def test_the_published_ontologies_load_with_their_triple_counts(base):
    folder = shared("real/ontologies")
    files = [*sorted(folder.glob("iof/*/*.rdf")), *folder.glob("*.owl"), folder / "org.ttl"]
    assert kmgraph.ontology_add(base, files).unresolved == ()
    listed = kmgraph.ontology_list(base)
    every = [path for path in folder.rglob("*") if path.suffix in (".rdf", ".owl", ".ttl")]
    assert {row.name for row in listed} == {path.stem for path in every}
    counts = {"Core": 3889, "DIN8580": 1404, "DINEN62264": 180, "org": 748}
    assert {row.name: row.triples for row in listed}.items() >= counts.items()
    assert not any(row.unresolved for row in listed)
    assert kmgraph.ontology_add(base, "iof-alignment").unresolved == ()
    assert {row.status for row in kmgraph.ontology_add(base, files).ontologies} == {"unchanged"}


def test_owl_xml_keeps_its_classes_labels_and_hierarchy(base):
    kmgraph.ontology_add(base, text("make.owl", OWL_XML))
    assert tree(base) == [(0, "Joining"), (1, "Schweißen")]
    assert kmgraph.ontology_search(base, "schweissen")[0].iri == "http://example.org/make#W"


def test_a_replaced_and_a_removed_ontology_come_back_from_the_history(shop):
    kmgraph.link_add(shop, "tax", "Treasury")
    first = tree(shop)
    edition = text("Processes.csv", PROCESSES.replace("1.3,Treasury", "1.4,Cash"))
    with pytest.raises(ConflictError, match="--replace"):
        kmgraph.ontology_add(shop, edition)
    added = kmgraph.ontology_add(shop, edition, replace=True)
    assert (added.ontologies[0].status, added.notices[0][-8:]) == ("replaced", "kept: 1.")
    second = tree(shop)
    kmgraph.recover(shop, kmgraph.history(shop)[0].name)
    assert tree(shop) == first != second
    kmgraph.recover(shop, kmgraph.history(shop)[0].name)
    [outcome] = kmgraph.ontology_remove(shop, "PROCESSES")
    assert (kmgraph.ontology_list(shop), len(kmgraph.link_list(shop))) == ([], 1)
    kmgraph.recover(shop, outcome.name)
    assert tree(shop) == second


def test_what_is_no_ontology_is_refused(base):
    for files, options, cause in [
        ((), {}, "isa95 or iof-alignment"),
        ((), {"shipped": ["isa"]}, "ships isa95"),
        (text("l.tsv", "subject_id\tobject_id\na:b\ta:c\n"), {}, "link import"),
        (turtle(":m a km:Mesh ."), {}, "with `import`"),
        (turtle(":a a owl:Class ."), {"name": "a/b"}, "no slash"),
    ]:
        with pytest.raises(KmgraphError, match=cause):
            kmgraph.ontology_add(base, files, **options)
    assert kmgraph.ontology_list(base) == []


def test_a_cycle_and_an_import_that_is_missing_hide_no_term(base):
    file = turtle("""<urn:o> a owl:Ontology ; owl:imports <urn:absent> .
        :a skos:broader :b . :b skos:broader :a . :c skos:broader :b, :elsewhere .""")
    assert kmgraph.ontology_add(base, file, name="Loop 1.2").unresolved[0].iri == "urn:absent"
    assert kmgraph.ontology_list(base)[0].unresolved == ("urn:absent",)
    assert tree(base, "loop 1.2", depth=99) == [(0, "a"), (1, "b"), (2, "c")]
    assert [term.name for term in kmgraph.ontology_term(base, "c").broader] == ["b", "elsewhere"]
    assert kmgraph.ontology_map(base).covered == 0


def test_a_term_is_met_from_below_and_through_joins(shop):
    kmgraph.link_add(shop, "ledger", "Bookkeeping", relation="broader")
    kmgraph.link_add(shop, "audit", "ledger")
    kmgraph.link_add(shop, "tax", "Taxes", relation="narrower")
    kmgraph.link_add(shop, "stock", "Finance", relation="close")
    [finance] = terms_named(snapshot := shop.snapshot(), "FINANCE")
    found = providers(snapshot, finance.iri)
    assert {f.name: link.relation for f, link in found.items()} == dict.fromkeys(
        ["ledger", "audit"], "broader"
    )
    shown = kmgraph.ontology_term(shop, "1")
    assert [(row.mesh, row.score) for row in shown.meshes] == [
        *(("Books", 1), ("Middle", 0.6), ("Depot", 0.3))
    ]
    assert likely_matches(snapshot, ["Ledgers", "Zoo"]) == {"Ledgers": ("ledger",)}


def test_the_capability_map(shop):
    kmgraph.link_add(shop, "tax", "Taxes")
    kmgraph.link_add(shop, "audit", "Treasury", relation="broader", author="Ann")
    kmgraph.link_add(shop, "Books > Finance", "Logistics", relation="broader")
    kmgraph.link_add(shop, "stock", "Payroll", status="suggested")
    found = kmgraph.ontology_map(shop, meshes=["Depot", "Books"])
    rows = {
        row.term.name: (row.meshes, row.covered, row.terms, *row.scores) for row in found.branches
    }
    assert rows["Finance"] == (2, 2, 3, None, pytest.approx(0.65))
    assert rows["Taxes"] == (2, 1, 1, 0, 0.8)
    assert rows["Logistics"] == (1, 1, 2, 0, pytest.approx(2.3 / 3))
    assert [term.name for term in found.uncovered] == ["Bookkeeping", "Stock keeping", "People"]
    assert (found.covered, found.terms, found.authors) == (3, 6, ("Ann", "anonymous"))
    branch = kmgraph.ontology_map(shop, term="Treasury", top=1)
    assert (branch.meshes, len(branch.branches), branch.uncovered) == (("Middle",), 1, ())


def test_the_check_names_a_function_in_two_disjoint_classes_and_its_links(shop):
    program("java")
    kmgraph.ontology_add(shop, turtle(":A a owl:Class ; owl:disjointWith :B . :B a owl:Class ."))
    for function, term in (("tax", "A"), ("tax", "B"), ("stock", "A")):
        kmgraph.link_add(shop, function, term, relation="broader")
    found = kmgraph.ontology_check(shop)
    assert [end.name for end in found.unsatisfiable] == ["tax"]
    assert (found.links, [link.object.name for link in found.suspects]) == (3, ["A", "B"])


def test_an_address_in_place_of_a_file_says_to_download_it(base):
    with pytest.raises(kmgraph.KmgraphError, match="never fetches"):
        kmgraph.ontology_add(base, "https://example.org/core.owl")

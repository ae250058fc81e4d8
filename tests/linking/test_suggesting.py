import pytest

import kmgraph
from benchmarks import matching as benchmark
from kmgraph.errors import InputError
from tests.files import ROOT, shared
from tests.ontologies.samples import turtle as ontology
from tests.samples import document, flat, text, turtle


def pairs(base, *name, **options):
    found = kmgraph.link_suggest(base, *name, **options).suggestions
    return {(row.subject.name, row.object.name): row for row in found}


def test_terms_and_near_duplicates_are_suggested_until_decided(shop):
    kmgraph.import_(shop, document(flat("Other", ledgers=1)))
    assert pairs(shop).keys() == pairs(shop, "processes").keys() | {("ledger", "ledgers")}
    [twin] = pairs(shop, duplicates=True).values()
    assert (twin.merge.functions, twin.merge.meshes_with_several) == (("ledger", "ledgers"), 0)
    assert pairs(shop)["tax", "Taxes"].best
    assert kmgraph.link_list(shop) == []

    kmgraph.link_add(shop, "Taxes", "tax", status="rejected")
    kmgraph.link_add(shop, "ledger", "Bookkeeping")
    found = pairs(shop)
    assert not {("tax", "Taxes"), ("ledger", "Bookkeeping")} & found.keys()
    assert found["ledgers", "Bookkeeping"].merge == twin.merge
    kmgraph.link_add(shop, "ledgers", "Bookkeeping")
    assert pairs(shop, duplicates=True) == {}


def test_rejecting_candidates_makes_room_for_the_next(base):
    kmgraph.import_(base, document(flat("A", welding=1)))
    kinds = ["arc", "gas", "spot", "laser", "seam", "stud", "friction", "plasma", "orbital"]
    kmgraph.ontology_add(base, text("t.csv", "Name\n" + "".join(f"{k} welding\n" for k in kinds)))
    seen = []
    while found := pairs(base, top=1, threshold=0.1):
        seen += found
        kmgraph.link_add(base, *seen[-1], status="rejected")
    assert len(set(seen)) == len(seen) == len(kinds)


def test_two_vocabularies_are_matched_and_stored_suggestions_are_offered(shop):
    kmgraph.ontology_add(shop, text("other.csv", "Name\nKeeping of stocks\nWages\n"))
    kmgraph.link_add(shop, "Wages", "Payroll", status="suggested", reason="I think so")
    found = pairs(shop, "processes", source="other", top=1)
    assert list(found) == [("Keeping of stocks", "Stock keeping"), ("Wages", "Payroll")]
    assert found["Wages", "Payroll"].reason == "I think so"
    assert ("Wages", "Payroll") not in pairs(shop, "processes")


def test_the_parent_of_a_match_and_a_property_between_alike_classes_are_candidates(base):
    one = ":Pump a owl:Class . :feeds a owl:ObjectProperty ; rdfs:domain :Pump ; rdfs:range :Tank ."
    other = """<urn:Pump> rdfs:subClassOf <urn:Machine> . <urn:Machine> a owl:Class .
        <urn:supplies> a owl:ObjectProperty ; rdfs:domain <urn:Pump> ; rdfs:range <urn:Tank> ."""
    kmgraph.ontology_add(base, [ontology(one, "one.ttl"), ontology(other, "other.ttl")])
    found = pairs(base, "other", source="one")
    assert {names: row.best for names, row in found.items()} == {
        ("Pump", "Pump"): True,
        ("Pump", "Machine"): False,
        ("feeds", "supplies"): False,
    }


def test_initials_that_spell_a_terms_synonym_are_no_confident_match(base):
    kmgraph.import_(base, text("a.csv", "Function,A\nMonitor project status,1\n"))
    kmgraph.ontology_add(base, text("t.csv", "Name,Synonyms\nProduction planning,MPS\n"))
    assert [row.best for row in pairs(base).values()] == [False]


def test_a_functions_own_synonym_counts(shop):
    mesh = """:m a km:Mesh ; rdfs:label "M" ; km:hasPoint :p . :p km:hasFunction :f ;
        km:perfection 1 . :f skos:prefLabel "HR-17" ; skos:altLabel "Payroll" ."""
    kmgraph.import_(shop, turtle(mesh))
    assert ("HR-17", "Payroll") in pairs(shop)


def test_the_operator_names_the_model(shop, monkeypatch):
    monkeypatch.setenv("KMGRAPH_MODEL", "no such folder")
    with pytest.raises(InputError, match="no such folder"):
        kmgraph.link_suggest(shop)


@pytest.mark.parametrize("task", [benchmark.conference, lambda: benchmark.renamed(half=1)])
def test_suggestions_beat_exact_labels_and_rapidfuzz(task):
    shared("real/alignment")
    figures = benchmark.methods(task())
    exact, fuzzy, ours = (next(figures)[1] for _ in range(3))
    f1, in_first_five = 2, 4
    assert ours[f1] > max(exact[f1], fuzzy[f1])
    assert ours[in_first_five] > max(exact[in_first_five], min(fuzzy[in_first_five], 0.999))


def test_the_matcher_holds_no_name_from_the_benchmarks():
    shared("real/alignment")
    code = " ".join(path.read_text() for path in (ROOT / "kmgraph" / "matching").glob("*.py"))
    task = benchmark.conference()
    names = {term.name for term in task.sources + task.candidates}
    names |= {name for row in benchmark.processes() for name in row}
    assert [name for name in names if len(name) > 9 and name.lower() in code.lower()] == []

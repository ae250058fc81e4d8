"""Targets in other words than the base's: linked functions, and an ontology's terms."""

from dataclasses import replace

import pytest

import kmgraph
from kmgraph import Requirement, Target
from kmgraph.errors import InputError
from kmgraph.model.link import Link
from kmgraph.model.weights import ModuleWeight
from tests.samples import document, flat, order, text, turtle

F, T = "http://localhost:8000/id/function/", "https://example.org/terms#"
SCHEME = f"""
<{T}logistics> a skos:Concept ; skos:prefLabel "Logistics" ; skos:altLabel "Supply" .
<{T}storage> a skos:Concept ; skos:prefLabel "Storage" ; skos:broader <{T}logistics> .
<{T}transport> a skos:Concept ; skos:prefLabel "Transport" ; skos:broader <{T}logistics> .
<{T}stock> a skos:Concept ; skos:prefLabel "stock" .
<{T}bank1> a skos:Concept ; skos:prefLabel "Bank" .
<{T}bank2> a skos:Concept ; skos:prefLabel "Bank" .
"""


def asking(*names, level=1.0):
    return Target(tuple(Requirement(name, level) for name in names), "coverage")


def coverages(base, target=None, **how):
    return {row.mesh: row.coverage for row in kmgraph.select(base, target, **how).ranking}


@pytest.fixture
def linked(base):
    meshes = [
        flat("A", stock=0.4, trucks=0.6),
        flat("B", lager=0.9),
        flat("C", tax=1) | {"unassessed": ["trucks"]},
    ]
    kmgraph.import_(base, document(meshes))
    kmgraph.ontology_add(base, turtle(SCHEME, "terms.ttl"))
    links = [
        Link(f"{F}stock", "exact", f"{T}storage", author="Ann", time="2026-05-01"),
        Link(f"{F}lager", "exact", f"{T}storage"),
        Link(f"{F}trucks", "broader", f"{T}transport"),
        Link(f"{F}tax", "close", f"{T}logistics"),
        Link(f"{F}tax", "exact", f"{T}transport", "suggested"),
    ]
    with base.rewrite() as rewrite:
        rewrite.put_links(links)
    return base


@pytest.mark.parametrize("name", ["logistics", "Supply", f"<{T}logistics>", "Logistics (term)"])
def test_a_term_is_met_by_the_best_function_linked_to_it_or_to_a_narrower_one(linked, name):
    assert coverages(linked, asking(name)) == {"B": 0.9, "A": 0.6, "C": 0}


def test_a_term_may_be_asked_for_beside_its_parts(linked):
    found = coverages(linked, asking("Logistics", "Transport", "stock"))
    assert found == pytest.approx({"A": 1.6 / 3, "B": 1.8 / 3, "C": 0})
    pair = kmgraph.combine(linked, asking("Storage", "Transport"), at_most=2)
    assert [(s.function, s.mesh) for s in pair.supplies] == [
        ("Storage (term)", "B"),
        ("Transport (term)", "A"),
    ]


def test_a_function_s_name_stays_the_function_s(linked):
    assert coverages(linked, asking("stock"))["A"] == 0.4
    found = kmgraph.select(linked, asking("stock (term)"))
    assert found.ranking[0].coverage == 0
    assert found.notices[0].startswith('No function is linked to "stock (term)"')


def test_a_label_of_several_terms_is_refused_with_names_that_work(linked):
    with pytest.raises(InputError, match=rf"Bank \(term {T}bank1\)"):
        kmgraph.select(linked, asking("Bank"))
    [gap] = kmgraph.select(linked, asking(f"Bank (term {T}bank1)")).gaps
    assert gap.function == f"Bank (term {T}bank1)"
    with pytest.raises(InputError, match="more than once"):
        kmgraph.select(linked, asking("Logistics", "Supply"))


def test_a_target_in_terms_is_saved_and_read_from_every_kind_of_file(linked):
    expected, before = coverages(linked, asking("Logistics")), kmgraph.matrix(linked).similarity
    rdf = f"""[] a km:Target ; rdfs:label "T" ;
        km:hasRequirement [ km:requiresFunction <{T}logistics> ; km:level 1.0 ] ."""
    assert coverages(linked, turtle(rdf)) == expected
    assert coverages(linked, text("t.csv", "Function,Minimum\nLogistics,1\n")) == expected
    kmgraph.save_target(linked, asking("Supply"), name="Wide")
    assert coverages(linked, saved="Wide") == expected
    assert (kmgraph.matrix(linked).similarity == before).all()


def test_the_explanation_names_the_links(linked):
    found = kmgraph.explain(linked, asking("stock", "Transport"))
    links = {c.result.mesh: [gap.link for gap in c.requirements] for c in found.candidates}
    assert links == {
        "A": [None, 'Rated as "trucks", since "trucks" falls under "Transport".'],
        "B": [
            'Rated as "lager", since "lager" is the same as "Storage"; '
            '"stock" is the same as "Storage" (linked: Ann, 2026-05-01).',
            None,
        ],
        "C": [None, None],
    }
    assert [gap.status for gap in found.candidates[2].requirements] == ["missing", "not assessed"]
    assert found.candidates[0].extras == ()


def test_the_form_offers_the_terms_that_something_meets(linked, page):
    page.goto("/select")
    page.get_by_text("Or ask in an ontology’s terms").click()
    offered = page.locator("#terms .need > span").all_inner_texts()
    assert offered == ["Logistics (term)", "Storage (term)", "Transport (term)"]
    page.get_by_label("Logistics (term)", exact=True).fill("Excellent")
    page.get_by_role("button", name="See the gaps and reasons").click()
    assert page.locator("#best").inner_text() == "B"
    assert 'Rated as "lager"' in page.locator("#gaps").text_content()


def test_new_names_point_to_likely_matches_until_they_are_linked(example):
    sheet = text("other.csv", "Function,Other\nInspection of quality,1\nCanteen,1\n")
    [notice] = kmgraph.import_(example, sheet, dry_run=True).notices
    assert '"Inspection of quality" like "Quality inspection".' in notice

    kmgraph.save_target(example, asking("Inspection of quality"), name="Mine")
    [unknown] = kmgraph.select(example, saved="Mine").unknown_functions
    assert unknown.suggestions[0] == "Quality inspection"
    kmgraph.link_add(example, "Inspection of quality", "Quality inspection")
    found = kmgraph.select(example, saved="Mine")
    assert found.unknown_functions == ()
    assert order(found) == order(kmgraph.select(example, asking("Quality inspection")))


def test_the_name_of_a_saved_term_is_offered_no_link(linked):
    kmgraph.save_target(linked, asking("Storage"), name="In terms")
    found = kmgraph.link_suggest(linked, threshold=0.1).suggestions
    assert "Storage (term)" not in {end.name for row in found for end in (row.subject, row.object)}


@pytest.fixture
def own_words(base):
    sheet = "Module,Function,A,B\nMoney,Ledger,1,0\n,Tax,1,0\nGoods,Stock,0,1"
    needs = "Function,Minimum\nBooks,1\nTax,1\nStock,1"
    kmgraph.import_(base, text("systems.csv", sheet))
    kmgraph.import_(base, text("Mine.csv", needs))
    return base


def test_a_module_s_weight_holds_for_a_requirement_linked_into_it(own_words):
    kmgraph.link_add(own_words, "Books", "Ledger", author="Ann")
    target = replace(asking("Books", "Tax", "Stock"), modules=(ModuleWeight("Money", 9),))
    assert coverages(own_words, target) == pytest.approx({"A": 0.9, "B": 0.1})
    assert (
        kmgraph.select(own_words, target).gaps[0].link.startswith('Rated as "Ledger" (linked: Ann')
    )


def test_the_pages_lead_from_unmatched_words_to_a_ranking_in_them(own_words, page):
    page.goto("/select?saved=Mine")
    page.get_by_role("link", name="match the names").click()
    page.locator("#unmatched").get_by_role("link", name="Books").click()
    page.get_by_label("This term, function or IRI").fill("Ledger")
    page.get_by_role("button", name="Add the link").click()
    page.get_by_role("button", name="Merge and save").click()
    page.get_by_role("link", name="Choose a system for Mine").click()
    money = page.locator("[data-module=Money] details .need > span")
    assert money.all_inner_texts() == ["Tax", "Books"]
    assert "0.6667" in page.locator(".winner").inner_text()
    [job] = (cookie["value"] for cookie in page.context.cookies() if "job" in cookie["name"])
    assert page.request.get(f"/progress?job={job}").json()["step"].startswith(("Reading", "Match"))

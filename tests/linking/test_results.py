"""Links change the answers, and removing them changes the answers back."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kmgraph
from kmgraph.model.catalogue import Catalogue, Function
from kmgraph.model.joins import Joins
from kmgraph.model.link import Link
from kmgraph.operations.linking.links import Decision, Plan, carry_out, decide
from tests.samples import document, exported, turtle


def answers(base):
    ranking = kmgraph.select(base, saved="Example target", top=15).ranking
    return {
        "order": [row.mesh for row in ranking],
        "classes": [sorted(group.members) for group in kmgraph.cluster(base, classes=3).classes],
        "figures": [
            *kmgraph.matrix(base).similarity.ravel().tolist(),
            *(figure for row in ranking for figure in (row.fit, row.coverage)),
        ],
    }


@pytest.mark.parametrize("through_a_term", [False, True])
def test_w4_renamed_and_linked_is_as_before_and_unlinked_as_without(example, through_a_term):
    original, w4 = answers(example), exported(example, "W4")
    w4, new = w4[0] if isinstance(w4, list) else w4, {}
    for point in (point for point in w4["points"] if point.get("functions")):
        new[point["functions"][0]] = point["label"] = f"Feature {len(new)}"
        point["functions"] = [point["label"]]
    kmgraph.import_(example, document(w4), replace=True)
    apart = answers(example)
    assert (len(new), original["order"][0], apart["order"][-1]) == (17, "W4", "W4")

    pairs = [(name, old) for old, name in new.items()]
    if through_a_term:
        pairs = [(end, f"urn:term:{place}") for place, pair in enumerate(pairs) for end in pair]
    change = decide(example, [Decision(*pair) for pair in pairs], author="", dry_run=False)
    joined = answers(example)
    assert len(change.merged) == 17
    assert np.allclose(joined.pop("figures"), original.pop("figures"), rtol=0, atol=1e-12)
    assert joined == original

    assert len(kmgraph.link_remove(example, "Feature 0").parted) == 1
    carry_out(example, lambda now: Plan(removed=now.links), dry_run=False)
    assert answers(example) == apart


def test_the_shipped_links_change_no_figure_under_any_prefix(fresh):
    kmgraph.load_example(base := fresh(prefix="https://example.org/kb/"))
    before = answers(base)
    assert "model-labelled" in kmgraph.ontology_add(base, "isa95").notices[0]
    links = kmgraph.link_list(base)
    assert [(link.subject.kind, link.object.kind) for link in links] == [("function", "term")] * 17
    assert answers(base) == before


def test_the_shipped_links_respect_decisions_and_merge_nothing(example):
    term = "https://w3id.org/kmgraph/isa95#{}".format
    kmgraph.link_add(example, "Process control", term("ProductionTracking"))
    kmgraph.link_add(example, "Purchase audit", term("Procurement"), status="rejected")
    kmgraph.ontology_add(example, "isa95")
    assert example.snapshot().joins.all == []
    assert [link.status for link in kmgraph.link_list(example, "Purchase audit")] == ["rejected"]


def test_a_base_of_ones_own_gets_no_model_labelled_link(base):
    kmgraph.import_(base, kmgraph.File("own.csv", b"Function,A\nQuality inspection,1\n"))
    assert kmgraph.ontology_add(base, shipped=["isa95"]).notices == ()
    assert kmgraph.link_list(base) == []


FUNCTIONS = Catalogue(Function(f"f:{n}", str(n), (), n) for n in range(4))
PAIRS = st.lists(
    st.sampled_from([*(f.iri for f in FUNCTIONS), "t:1", "t:2"]),
    min_size=2,
    max_size=2,
    unique=True,
)


@given(st.lists(PAIRS, max_size=5), PAIRS)
def test_the_merge_foretold_is_the_merge_made(old, new):
    links = [Link(one, "exact", other) for one, other in [*old, new]]
    before, after = Joins(FUNCTIONS, links[:-1]), Joins(FUNCTIONS, links)
    made = {join.functions for join in after.all} - {join.functions for join in before.all}
    assert made == {before.made_by(*new)} - {()}


def test_a_term_is_met_across_equivalent_classes_and_links_between_terms(shop):
    same = "<http://www.w3.org/2002/07/owl#equivalentClass>"
    kmgraph.ontology_add(shop, turtle(f"<urn:Books> {same} <urn:GL> .", "a.ttl"))
    kmgraph.ontology_add(shop, turtle("<urn:Posting> rdfs:subClassOf <urn:GL> .", "b.ttl"))
    kmgraph.link_add(shop, "ledger", "urn:Posting")
    kmgraph.link_add(shop, "urn:Books", "Bookkeeping", relation="broader")
    kmgraph.link_add(shop, "urn:Books", "Taxes", relation="close")
    kmgraph.link_add(shop, "Treasury", "urn:Books", relation="broader")

    def coverages(name):
        target = kmgraph.Target((kmgraph.Requirement(name, 1),), "coverage")
        return [(row.mesh, row.coverage) for row in kmgraph.select(shop, target).ranking]

    assert coverages("Finance") == coverages("ledger") != coverages("Taxes")
    found = kmgraph.ontology_map(shop, "processes")
    assert [row.term.name for row in found.branches if row.meshes] == ["Finance", "Bookkeeping"]
    assert (found.covered, found.terms) == (1, 5)

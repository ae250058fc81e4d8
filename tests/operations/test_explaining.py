from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kmgraph
from kmgraph import ModuleWeight, Requirement, Target
from kmgraph.errors import InputError
from kmgraph.operations import wording
from tests.samples import NEEDS, order

WEIGHTS = st.sampled_from([0.5, 1, 2, 3])


@st.composite
def targets(draw):
    """Targets for the shop, with weights on functions and on modules within modules."""
    levels = st.sampled_from([0.3, 0.55, 0.9, 1])
    names = draw(st.sets(st.sampled_from(["ledger", "tax", "audit", "stock"]), min_size=2))
    modules = draw(st.sets(st.sampled_from(["Finance", "Control", "Logistics"])))
    return Target(
        tuple(Requirement(name, draw(levels), draw(WEIGHTS)) for name in sorted(names)),
        draw(st.sampled_from(["fit", "coverage"])),
        modules=tuple(ModuleWeight(name, draw(WEIGHTS)) for name in sorted(modules)),
    )


@given(target=targets())
def test_the_parts_add_up_to_the_scores_and_to_the_lead(shop, target):
    found = kmgraph.explain(shop, target, rounds=1)
    for candidate in found.candidates:
        score = getattr(candidate.result, target.rank_by)
        for rows in (candidate.requirements, candidate.modules):
            assert sum(row.part.fit for row in rows) == pytest.approx(candidate.result.fit)
            assert sum(r.part.coverage for r in rows) == pytest.approx(candidate.result.coverage)
            assert sum(row.part.lost for row in rows) == pytest.approx(1 - score)
    for edges in (found.lead.modules, found.lead.requirements):
        assert sum(edge.lead for edge in edges) == pytest.approx(found.lead.margin, abs=1e-9)


@given(target=targets())
def test_a_reported_change_changes_the_winner_and_a_slightly_smaller_one_does_not(shop, target):
    found = kmgraph.explain(shop, target, rounds=1)
    winner = order(found.selection)[0]
    totals = {given.module: given.weight for given in found.target.modules}

    def winner_after(change):
        return order(kmgraph.select(shop, change.applied_to(found.target), top=1))[0]

    def nearly(old, new):
        return old + 0.99 * (new - old)

    for change in found.robustness.changes:
        assert winner_after(change) == change.winner != winner
        if abs(change.change) > 1e-6:
            enclosing = [
                replace(m, weight=nearly(totals[m.module], m.weight)) for m in change.enclosing
            ]
            weight = nearly(change.current, change.weight)
            assert winner_after(replace(change, weight=weight, enclosing=enclosing)) == winner


def test_the_example_is_explained(example):
    found = kmgraph.explain(example, saved="Example target")
    assert [candidate.result.mesh for candidate in found.candidates] == ["W4", "W11", "W7"]
    best = found.candidates[0]
    assert best.by_function["Credentials management"].status == "missing"
    assert {extra.function: extra.perfection for extra in best.extras}["Purchase audit"] == 0.2356
    assert [(unmet.best, unmet.mesh) for unmet in found.unmet][-1] == (0.9623, "W6")
    assert wording.findings(found)[0].startswith("W4 leads W11 by 0.0085 in fit")
    for change in found.robustness.changes:
        as_shown = replace(change, weight=float(wording.tipping_weight(change)))
        assert order(kmgraph.select(example, as_shown.applied_to(found.target)))[0] != "W4"


def test_the_trials_follow_their_seed(example):
    one, again, other = (
        kmgraph.explain(example, saved="Example target", seed=seed).robustness.wins
        for seed in (1, 1, 2)
    )
    assert one == again != other
    assert sum(wins.share for wins in one) == pytest.approx(1)


def test_what_is_not_assessed_gives_a_range_and_a_question(shop):
    target = Target((Requirement("audit", 1), Requirement("stock", 1)), "coverage")
    found = kmgraph.explain(shop, target, meshes=["depot"])
    [depot] = found.candidates
    assert (depot.result.rank, depot.result.coverage, depot.highest_coverage) == (2, 0.5, 1)
    [asked] = found.questions
    assert (asked.mesh, asked.function, asked.decisive) == ("Depot", "audit", True)
    assert "could still make Depot win" in wording.findings(found)[2]


def test_a_lead_can_rest_on_qualifying_alone(shop):
    found = kmgraph.explain(shop, NEEDS)
    assert (found.lead.reason, found.robustness.changes) == ("qualifies", ())
    assert "Next is Books: cost is 90, above the limit of 60" in wording.why_first(found)


def test_one_mesh_has_no_rival(shop):
    kmgraph.delete(shop, ["Books", "Depot"])
    found = kmgraph.explain(shop, Target((Requirement("ledger", 0.5), Requirement("wages", 1))))
    assert found.lead is None
    assert wording.findings(found) == ["No system reaches the level asked in wages."]


@pytest.mark.parametrize("options", [{"top": 0}, {"spread": 1}, {"seed": -1}, {"rounds": 0}])
def test_options_out_of_range_are_refused(shop, options):
    with pytest.raises(InputError):
        kmgraph.explain(shop, NEEDS, **options)

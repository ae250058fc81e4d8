from dataclasses import replace

import pytest

import kmgraph
from kmgraph import Limit, Requirement, Target
from kmgraph.errors import ConflictError, InputError, NotFoundError
from tests.samples import PLANT, document, exported, six_tuple, text

WANTED = Target((Requirement("ledger", 1), Requirement("stock", 1)), "coverage")


@pytest.mark.parametrize(("size", "coverage"), [(1, 0.9141), (2, 0.9910), (3, 0.9977)])
def test_the_example_s_best_sets_cover_what_their_unions_do(example, size, coverage):
    found = kmgraph.combine(example, kmgraph.EXAMPLE / "target.csv", at_most=size)
    assert (len(found.meshes), round(found.coverage, 4), found.optimal) == (size, coverage, True)
    kmgraph.derive(example, found.expression, name="Union")
    [union] = kmgraph.explain(example, saved="Example target", meshes=["Union"]).candidates
    assert union.result.coverage == pytest.approx(found.coverage)


def test_it_says_who_supplies_what(shop):
    found = kmgraph.combine(shop, WANTED, at_most=2)
    assert [(row.function, row.mesh) for row in found.supplies] == [
        ("ledger", "Books"),
        ("stock", "Depot"),
    ]
    assert (found.coverage, found.cost) == (1, 110)


def test_a_limit_on_the_cost_is_the_budget_of_the_whole_set(shop):
    target = replace(WANTED, limits=(Limit("Cost", at_most=100),))
    found = kmgraph.combine(shop, target)
    assert (found.meshes, found.budget, found.cost) == (("Depot", "Middle"), 100, 70)
    assert kmgraph.combine(shop, target, budget=110).coverage == 1


def test_other_limits_bar_meshes_unless_they_are_owned(shop):
    target = replace(WANTED, limits=(Limit("vendor", equals="Acme"),))
    found = kmgraph.combine(shop, target)
    assert (found.meshes, found.coverage) == (("Books", "Middle"), pytest.approx(0.8))
    assert "break a limit of the target: 1" in found.notices[0]
    assert kmgraph.combine(shop, target, owned=["Depot"]).coverage == 1


def test_the_cheapest_set_that_is_enough(shop):
    found = kmgraph.combine(shop, WANTED, goal="cost", meets=0.75)
    assert (found.meshes, found.cost, found.feasible) == (("Depot", "Middle"), 70, True)
    missed = kmgraph.combine(shop, WANTED, goal="cost", at_most=1)
    assert (missed.feasible, missed.optimal) == (False, True)
    assert "nearest miss" in missed.verdict


def test_an_owned_mesh_that_adds_nothing_can_be_retired(shop):
    found = kmgraph.combine(shop, WANTED, owned=["middle", "Depot"], at_most=1)
    assert (found.meshes, found.retirable, found.cost) == (("Books",), ("Middle",), 90)
    assert found.expression == "Books + Depot"


def test_a_search_without_time_says_how_far_off_it_may_be(example):
    found = kmgraph.combine(example, like="W15", at_most=4, budget=None, seconds=0)
    assert found.coverage <= found.bound <= 1
    assert ("proved" if found.optimal else f"more than {found.bound:.4f}") in found.verdict


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"cost": "cots"}, 'Did you mean "cost"'),
        ({"cost": "vendor"}, "has a number"),
        ({"budget": -1}, "0 or more"),
        ({"owned": ["Bocks"]}, "Books"),
        ({"seconds": 1e6}, "at most 600"),
    ],
)
def test_unusable_options_are_refused(shop, options, cause):
    with pytest.raises((InputError, NotFoundError), match=cause):
        kmgraph.combine(shop, WANTED, **options)


def test_provenance_survives_export_and_edits(shop, fresh):
    made = kmgraph.derive(shop, "Books + depot", name="Suite")
    assert {row.function: row.mesh for row in made.functions}["stock"] == "Depot"
    shown = kmgraph.show(shop, "Suite")
    assert shown.provenance.expression == "Books + depot"
    assert (shown.provenance.origins["ledger"], shown.provenance.sources) == (
        "Books",
        ("Books", "Depot"),
    )
    file = kmgraph.export(shop, "Suite")
    assert b"prov:wasDerivedFrom" in file.content
    kmgraph.import_(other := fresh(), kmgraph.File(file.name, file.content))
    assert kmgraph.show(other, "Suite").provenance == shown.provenance
    assert "Only RDF" in kmgraph.export(shop, "Suite", format="json").notices[0]

    [mesh] = exported(shop, "Suite")
    kmgraph.import_(shop, document(mesh | {"attributes": {"cost": 1}}), replace=True)
    assert kmgraph.show(shop, "Suite").provenance == shown.provenance


def test_deriving_again_replaces_the_provenance(shop):
    kmgraph.derive(shop, "Books + Depot", name="Suite")
    assert kmgraph.derive(shop, "Books + Depot", name="Suite").status == "unchanged"
    assert kmgraph.derive(shop, "Books & Middle", name="Suite", dry_run=True).status == "differs"
    with pytest.raises(ConflictError):
        kmgraph.derive(shop, "Books & Middle", name="Suite")
    kmgraph.derive(shop, "Books & Middle", name="Suite", replace=True)
    assert kmgraph.show(shop, "Suite").provenance.sources == ("Books", "Middle")


def test_a_derived_mesh_keeps_messages_and_flows(base):
    kmgraph.import_(base, document(PLANT))
    assert kmgraph.derive(base, "Plant + Plant").name == "Plant + Plant"
    [plant, twice] = map(six_tuple, exported(base, "Plant", "Plant + Plant"))
    assert twice[4:] == plant[4:]


def test_an_empty_result_is_not_stored(shop):
    with pytest.raises(InputError, match="no function"):
        kmgraph.derive(shop, "Books - Middle")
    assert len(kmgraph.list(shop)) == 3


def test_a_budget_finds_the_one_attribute_that_is_a_price(example):
    found = kmgraph.combine(example, saved="Example target", budget=200_000)
    assert found.cost_attribute == "invented cost"
    assert 0 < found.cost <= 200_000
    kmgraph.import_(example, text("more.csv", "Mesh,Price per year\nW1,5000\n"))
    with pytest.raises(InputError, match='No system has the attribute "cost"'):
        kmgraph.combine(example, saved="Example target", budget=200_000)

"""Weights on modules, limits on attributes, and targets that are saved."""

import pytest

import kmgraph
from kmgraph import Limit, ModuleWeight, Requirement, Target
from kmgraph.errors import ConflictError, InputError, StaleError
from tests.samples import NEEDS, order, text, turtle

ALL = tuple(Requirement(name, 1) for name in ("ledger", "tax", "audit", "stock"))


def test_a_module_s_weight_is_shared_in_proportion(shop):
    wanted = (Requirement("ledger", 1, weight=3), *ALL[1:])
    modules = (ModuleWeight("finance", 10), ModuleWeight("Control", 1))
    found = kmgraph.select(shop, Target(wanted, "coverage", modules=modules))
    assert [gap.weight for gap in found.gaps] == pytest.approx([6, 2, 2, 1])
    assert found.ranking[0].coverage == pytest.approx((6 + 2 * 0.8 + 2 * 0.5 + 0.2) / 11)


def test_a_module_s_weight_can_change_the_winner(shop):
    assert order(kmgraph.select(shop, Target(ALL, "coverage")))[0] == "Books"
    heavy = Target(ALL, "coverage", modules=(ModuleWeight("Logistics", 9),))
    assert order(kmgraph.select(shop, heavy))[0] == "Depot"


def test_an_unknown_module_or_attribute_is_noticed(shop):
    target = Target(ALL, modules=(ModuleWeight("Finanse", 2),), limits=(Limit("cots", 5),))
    notices = " ".join(kmgraph.select(shop, target).notices)
    assert 'Did you mean "Finance"' in notices
    assert 'No system has the attribute "cots". Did you mean "cost"' in notices


@pytest.mark.parametrize(
    ("limit", "qualified", "reason"),
    [
        (Limit("Cost", at_most=50), {"Depot", "Middle"}, "Cost is 90, above the limit of 50"),
        (Limit("cost", at_least=95), set(), "cost is 90, below the limit of 95"),
        (Limit("vendor", equals="BETA"), {"Depot"}, "vendor is Acme, not BETA"),
        (Limit("vendor", at_most=1), set(), "vendor is Acme, which is not a number"),
        (Limit("users", at_least=1), set(), "users is not known"),
    ],
)
def test_a_broken_limit_ranks_last_with_its_reason(shop, limit, qualified, reason):
    found = kmgraph.select(shop, Target(ALL, "coverage", limits=(limit,)))
    assert set(order(found)[: found.qualified]) == qualified
    assert {row.mesh: row.broken_limits for row in found.ranking}["Books"] == (reason,)


def test_where_none_qualifies_the_nearest_misses_come_with_the_fewest_faults(shop):
    musts = tuple(Requirement(name, 0.7, must=True) for name in ("ledger", "tax", "stock"))
    found = kmgraph.select(shop, Target(musts, "coverage"))
    assert (order(found)[0], found.qualified) == ("Middle", 0)
    misses = [(row.mesh, len(row.missed_must_haves)) for row in found.nearest_misses]
    assert misses == [("Books", 1), ("Depot", 2), ("Middle", 3)]
    assert kmgraph.select(shop, Target(ALL)).nearest_misses == ()


def test_a_notice_says_when_fit_and_coverage_disagree(shop):
    found = kmgraph.select(shop, Target((Requirement("ledger", 0.62),), "fit"))
    assert (order(found)[0], found.other_winner) == ("Middle", "Books")
    assert "Middle is closest to the profile, and Books meets most" in found.notices[0]


@pytest.mark.parametrize("format", ["json", "ttl", "jsonld", "rdf"])
def test_weights_and_limits_survive_saving_and_export(shop, fresh, format):
    kmgraph.save_target(shop, NEEDS)
    assert kmgraph.targets(shop) == [NEEDS]
    file = kmgraph.export(shop, targets="Needs", format=format)
    file, expected = kmgraph.File(file.name, file.content), kmgraph.select(shop, NEEDS)
    assert kmgraph.select(shop, file) == kmgraph.select(shop, saved="needs") == expected
    assert kmgraph.import_(shop, file).targets[0].status == "unchanged"
    kmgraph.import_(other := fresh(), file)
    assert kmgraph.targets(other) == [NEEDS]


def test_a_sheet_keeps_the_scores_and_says_what_it_loses(shop):
    kmgraph.save_target(shop, NEEDS)
    file = kmgraph.export(shop, targets="Needs", format="csv")
    again, saved = (
        {row.mesh: row.coverage for row in kmgraph.select(shop, given).ranking}
        for given in (kmgraph.File(file.name, file.content), NEEDS)
    )
    assert again == pytest.approx(saved)
    assert "cannot hold limits" in file.notices[1]


def test_sparql_scores_a_saved_target_as_select_does(shop):
    kmgraph.save_target(shop, NEEDS)
    answer = kmgraph.query(shop, 'SELECT (km:coverage("Needs", "Depot") AS ?c) {}').json
    [depot] = (row for row in kmgraph.select(shop, NEEDS).ranking if row.mesh == "Depot")
    assert float(answer["results"]["bindings"][0]["c"]["value"]) == depot.coverage


def test_a_replaced_target_keeps_none_of_its_old_limits(shop):
    kmgraph.save_target(shop, NEEDS)
    plain = Target(ALL, name="Needs")
    with pytest.raises(ConflictError):
        kmgraph.save_target(shop, plain)
    with pytest.raises(StaleError):
        kmgraph.save_target(shop, plain, versions=["older"])
    assert kmgraph.save_target(shop, plain, replace=True).status == "replaced"
    assert kmgraph.targets(shop) == [plain]
    assert b"Limit" not in kmgraph.export(shop).content


def test_a_copy_is_a_scenario_of_its_own(shop):
    kmgraph.save_target(shop, NEEDS)
    kmgraph.save_target(shop, saved="Needs", name="Copy", rank_by="fit")
    kmgraph.save_target(shop, text("Stores.csv", "Function,Minimum\nstock,1\n"))
    assert kmgraph.targets(shop)[0].limits == NEEDS.limits
    found = kmgraph.scenarios(shop, ["Needs", "Stores"], top=1)
    assert [scenario.winner.mesh for scenario in found.scenarios] == ["Middle", "Depot"]
    assert [[row.rank for row in s.results] for s in found.scenarios] == [[1, 3], [2, 1]]
    assert len(kmgraph.scenarios(shop).scenarios) == 3


def test_a_limit_can_be_written_in_rdf(shop):
    target = turtle(
        """:t a km:Target ; rdfs:label "Cheap" ; km:rankBy "coverage" ;
        km:hasRequirement [ km:requiresFunction [ skos:prefLabel "ledger" ] ; km:level 1 ] ;
        km:hasLimit [ km:limitedAttribute "cost" ; km:atMost 30 ] ."""
    )
    assert order(kmgraph.select(shop, target))[0] == "Depot"


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"modules": (ModuleWeight("Finance", 0),)}, "weight above 0"),
        ({"modules": (ModuleWeight("Finance", 1), ModuleWeight("finance", 2))}, "more than one"),
        ({"limits": (Limit("cost"),)}, "needs a least value"),
        ({"limits": (Limit("cost", float("nan")),)}, "finite"),
        ({"limits": (Limit("cost", at_most=1, at_least=2),)}, "Swap"),
        ({"name": " "}, "a name"),
    ],
)
def test_an_unusable_target_is_not_saved(shop, parts, cause):
    with pytest.raises(InputError, match=cause):
        kmgraph.save_target(shop, Target(ALL, **parts))
    assert kmgraph.targets(shop) == []


def test_a_column_that_had_no_part_in_a_target_is_named(shop):
    sheet = text("needs.csv", "Function,Minimum,Books,Hunch\nledger,1,1,0.2\ntax,0.5,1,0.9\n")
    notices = kmgraph.select(shop, sheet).notices
    assert notices[0].startswith('In needs.csv, "Hunch" had no part')


def test_a_target_s_sheet_ranks_as_the_target_does(shop):
    def fits(target=None, **how):
        return [(row.mesh, row.fit) for row in kmgraph.select(shop, target, **how).ranking]

    def as_file(download):
        return kmgraph.File(download.name, download.content)

    deep = "Module,Function,Deep\nX,stock,0.5\nX,wages,0.9\n"
    kmgraph.import_(shop, text("deep.csv", deep))
    like = kmgraph.template(shop, like="Deep", rank_by="fit", format="csv")
    assert fits(as_file(like)) == fits(like="Deep")
    kmgraph.save_target(shop, Target((Requirement("ledger", 1), Requirement("stock", 0.3))))
    assert fits(as_file(kmgraph.export(shop, targets="Target", format="csv"))) == fits(
        saved="Target"
    )
    kmgraph.save_target(shop, like="Deep")
    assert "another layer" in kmgraph.export(shop, targets="Deep", format="csv").notices[0]

import pytest

from kmgraph.file import File
from kmgraph.model.scorecard import Demand
from tests.files import EXAMPLE
from tests.formats.sheets.sheets import meshes, paths, read, refusal, told


def targets(sheet, **options):
    return [(t.name, t.rank_by, t.demands) for t in read(sheet, **options).scorecard.targets]


def test_the_example_target():
    ((name, measure, demands),) = targets(File.read(EXAMPLE / "target.csv"))
    assert (name, measure) == ("target", "fit")
    assert demands[:3] == (Demand(0.2), Demand(0.4), None)


def test_a_minimum_with_weights_and_must_haves():
    sheet = "Function,Minimum,Weight,Must-have?\nFax,,,\nQuotes,4,2.5,Yes\nOrders,5,,no\nBins,3,0,"
    assert targets(sheet, scale="5") == [
        ("sheet", "coverage", (None, Demand(0.8, 2.5, True), Demand(1.0), None))
    ]


def test_target_and_minimum_beside_meshes_are_two_targets():
    sheet = "Function,A,Target,Minimum\nQuotes,1,0.9,0.5"
    assert meshes(sheet) == ["A"]
    assert targets(sheet) == [
        ("sheet (target)", "fit", (Demand(0.9),)),
        ("sheet (minimum)", "coverage", (Demand(0.5),)),
    ]


def test_named_targets_have_their_own_weights():
    sheet = "Function,Target: East,Target: West,Weight: West\nQuotes,1,0.5,3"
    assert targets(sheet) == [("East", "fit", (Demand(1),)), ("West", "fit", (Demand(0.5, 3),))]


def test_weights_without_levels_ask_for_full_marks():
    sheet = "Function,Weight,Priority,A\nQuotes,3,Must,1\nOrders,1,Could,0"
    assert targets(sheet) == [("sheet", "coverage", (Demand(1, 3, True), Demand(1)))]


def test_a_modules_weight_and_must_pass_to_its_functions():
    sheet = """
        Module,Function,Weight,Must,A
        Sales,,8,yes,
        ,Quotes,1,,1
        ,Orders,3,no,0
        Stock,,2,,
        ,Bins,,,1
    """
    assert targets(sheet)[0][2] == (Demand(1, 2, True), Demand(1, 6), Demand(1, 2))


def test_blank_levels_in_a_flat_target_are_not_sections():
    assert paths("Function,Target\nFax,\nQuotes,1\nTelex,\nPost,\nOrders,1") == [
        "Fax",
        "Quotes",
        "Telex",
        "Post",
        "Orders",
    ]


def test_a_target_with_no_level_demands_nothing():
    assert targets("Function,Target\nQuotes,0\nOrders,") == [("sheet", "fit", (None, None))]


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("Function,Target,Weight\nQuotes,1,-2", "cell C2: the weight '-2'"),
        ("Function,Target,Weight\nQuotes,1,High\nOrders,1,10", "--legend"),
        ("Function,Target,Weight\nQuotes,1,40%\nOrders,1,", "cell C3: no weight"),
        ("Function,Target,Must\nQuotes,1,perhaps", "cell C2: 'perhaps'"),
        ("Function,Target,Must\nQuotes,1,\nOrders,,yes", "cell C3: a must-have needs a level"),
        ("Function,Target,Target\nQuotes,1,0.5", "cells B1, C1: two target columns"),
    ],
)
def test_a_bad_target_is_refused_with_its_cause(sheet, cause):
    assert cause in str(refusal(sheet))


def notices(sheet):
    return told(read(sheet).understood.notices)


@pytest.mark.parametrize("word", ["Won't", "Won’t have", "W", "Out of scope"])
def test_a_wont_have_is_not_required(word):
    sheet = f"Module,Function,MoSCoW\nSales,Quotes,Must\n,Fax,{word}\nPay,,{word}\n,Tax,\n,Bank,C"
    assert targets(sheet)[0][2] == (Demand(1, 1, True), None, None, Demand(1))


def test_priorities_from_high_to_low_are_weights():
    sheet = "Requirement,Priority\nQuotes,High\nOrders,low\nBins,Medium"
    assert targets(sheet)[0][2] == (Demand(1, 3), Demand(1, 1), Demand(1, 2))
    assert "High = 3, low = 1, Medium = 2" in notices(sheet)
    legend = {"high": 1, "medium": 0.5, "low": 0.1}
    assert [demand.weight for demand in targets(sheet, legend=legend)[0][2]] == [1, 0.1, 0.5]


def test_priorities_that_make_no_difference_are_named():
    assert "Should and Could count the same" in notices("Item,Priority\nA,Must\nB,Should\nC,Could")
    assert "'Priority' has no part" in notices("Item,Weight,Priority\nA,2,High\nB,1,Low")


def test_a_list_with_only_weights_is_not_suspected_of_totals():
    assert "total" not in notices("Requirement,Weight\nQuotes,5\nOrders,2\nBins,3")


def test_a_module_with_a_weight_is_no_requirement_in_a_list_without_levels():
    sheet = "Module,Function,Weight\nSales,,8\n,Fax,1\n,Quotes,3\nPay,,2\n,Tax,\nTotal,,10"
    assert paths(sheet) == ["Sales/Fax", "Sales/Quotes", "Pay/Tax"]
    assert [demand.weight for demand in targets(sheet)[0][2]] == [2, 6, 2]

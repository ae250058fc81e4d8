import pytest

from kmgraph.formats.file import File
from kmgraph.model.scorecard import Demand
from tests.files import EXAMPLE
from tests.formats.sheets.sheets import meshes, paths, read, refusal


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
        ("Function,Target,Weight\nQuotes,1,High", "--legend"),
        ("Function,Target,Weight\nQuotes,1,40%\nOrders,1,", "cell C3: no weight"),
        ("Function,Target,Must\nQuotes,1,perhaps", "cell C2: 'perhaps'"),
        ("Function,Target,Must\nQuotes,1,\nOrders,,yes", "cell C3: a must-have needs a level"),
        ("Function,Target,Target\nQuotes,1,0.5", "cells B1, C1: two target columns"),
    ],
)
def test_a_bad_target_is_refused_with_its_cause(sheet, cause):
    assert cause in str(refusal(sheet))

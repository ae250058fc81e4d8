"""Finding the table, its columns and its totals among everything else on a sheet."""

import json
from dataclasses import asdict

import pytest

from kmgraph.formats.sheets import Column, UnknownWordsError
from tests.formats.sheets.sheets import (
    every_workbook,
    meshes,
    paths,
    perfections,
    read,
    refusal,
    told,
    xlsx,
)

HEADER, QUOTES, ORDERS = "Function,A,B\n", "Quotes,0.5,0\n", "Orders,0.25,1\n"
CLEAN = {"Quotes": [0.5, 0], "Orders": [0.25, 1]}


@pytest.mark.parametrize(
    ("sheet", "reported"),
    [
        (f"Evaluation, 2026\n\n{HEADER}{QUOTES}{ORDERS}", "row 1: above the header"),
        (f"Project,Apollo\nVersion,2\n\nWhat,A,B\n{QUOTES}{ORDERS}", "row 2: above the header"),
        (f"Yes,1\nNo,0\n\n{HEADER}{QUOTES}{ORDERS}", "row 2: above the header"),
        (f"{HEADER}{QUOTES}\n,,\n{ORDERS}", "rows 3 to 4: blank"),
        (f"{HEADER}{QUOTES}{HEADER}{ORDERS}", "row 3: the header again"),
        (f"{HEADER},(0-1),(0-1)\n{QUOTES}{ORDERS}", "row 2: names no function"),
        (f"{HEADER}---,---,---\n{QUOTES}{ORDERS}", "row 2: a dividing line"),
        (f"{HEADER}{QUOTES}{ORDERS}\nScored after the demos", "row 5: a note"),
        (f"{HEADER}{QUOTES}{ORDERS}Source: the demos", "row 4: a note"),
        (f"{HEADER}{QUOTES}{ORDERS}\nLegend\nYes,1\nNo,0", "rows 5 to 7: an explanation"),
        (f"{HEADER}{QUOTES}{ORDERS}Total,0.75,1", "row 4: a total"),
        (f"{HEADER}{QUOTES}{ORDERS}Average,0.38,0.50", "row 4: a total"),
        (f"{HEADER}{QUOTES}{ORDERS},0.75,1", "row 4: a total"),
        (f"{HEADER}{QUOTES}{ORDERS}Overall fit,37.5%,50%", "row 4: a total"),
        (f"{HEADER}{QUOTES}{ORDERS}Total,0.75,1\nRank,2,1", "row 5: a total"),
        (f"{HEADER}{QUOTES}{ORDERS}Total,#REF!,#REF!", "row 4: a total"),
        ("ID,Function,A,B\n7,Quotes,0.5,0\n9,Orders,0.25,1", "column A: 'ID'"),
        (",Function,A,B\n1,Quotes,0.5,0\n2,Orders,0.25,1", "column A: no header"),
        ("Function,A,A notes,B\nQuotes,0.5,slow,0\nOrders,0.25,,1", "column C: 'A notes'"),
        ("Function,A,B,Average\nQuotes,0.5,0,0.25\nOrders,0.25,1,0.625", "column D: 'Average'"),
        ("Function,Why,A,B\nQuotes,We send many a day,0.5,0\nOrders,,0.25,1", "column B: 'Why'"),
    ],
)
def test_what_is_not_data_is_left_out_and_reported(sheet, reported):
    assert perfections(sheet) == CLEAN
    assert reported in told(read(sheet).understood.skipped)


def test_the_understanding_is_plain_data():
    understood = read("Title\nNo.,Function,A,Notes\n1,Quotes,Yes,fine\n2,Orders,?,").understood
    assert understood.header_row == 2
    assert understood.words == {"Yes": 1, "?": None}
    assert understood.columns[0] == Column("A", "No.", "id")
    assert [column.role for column in understood.columns[1:]] == ["label", "mesh", "notes"]
    assert json.loads(json.dumps(asdict(understood)))["scale"] == "words; a blank means absent"


@pytest.mark.parametrize(
    "header",
    [",A,,B,\nFunction,Score,Comment,Score,Weighted", "Function,A,,B,\n,Score,Notes,Score,"],
)
def test_meshes_named_above_their_score_columns(header):
    sheet = f"{header}\nQuotes,0.5,slow,0,\nOrders,0.25,,1,"
    assert meshes(sheet) == ["A", "B"]
    assert perfections(sheet) == CLEAN


@pytest.mark.parametrize("name", ["Lotus Notes", "Notes", "ID", "2024", "Process", "Source"])
def test_a_column_of_scores_is_a_mesh_whatever_its_header(name):
    assert meshes(f"Function,{name},B\nQuotes,yes,no\nOrders,partial,yes") == [name, "B"]


def test_one_yes_among_the_comments_makes_no_mesh():
    assert meshes("Function,A,Comments\nQuotes,1,yes\nOrders,0\nBins,1\nLots,0") == ["A"]


def test_scores_left_of_the_labels_are_no_identifiers():
    assert meshes("A,Function,B\n4,Quotes,1\n2,Orders,3\n5,Bins,3", scale="5") == ["A", "B"]


@pytest.mark.parametrize(
    ("sheet", "words"),
    [
        ("Function,Notes,B\nQuotes,yse,no\nOrders,yes,no\nBins,no,no", ("yse",)),
        ("Function,A,Lotus Notes\nQuotes,STD,MOD\nOrders,MOD,STD", ("STD", "MOD")),
        ("Module,A,B\nSales,STD,yes\nStock,MOD,no\nShop,STD,no", ("STD", "MOD")),
        ("Area,Thing,A,B\nS,Quotes,STD,y\nS,Orders,MOD,n\nT,Bins,STD,y", ("STD", "MOD")),
        ("Function,A,B\nQuotes,Comes with the base price,yes", ("Comes with the base price",)),
    ],
)
def test_a_mesh_with_unknown_words_is_neither_dropped_nor_made_a_level(sheet, words):
    error = refusal(sheet)
    assert isinstance(error, UnknownWordsError)
    assert error.words == words


def test_a_lone_score_column_is_named_after_the_file():
    assert meshes("Feature,Status\nQuotes,y") == ["sheet"]


def test_a_repeated_mesh_is_refused_unless_it_agrees():
    assert "cells B1, C1" in str(refusal("Function,A,a\nQuotes,1,0"))
    assert meshes("Function,A,a\nQuotes,1,1") == ["A"]


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("", "is empty"),
        (HEADER, "no functions are listed"),
        (QUOTES + ORDERS, "--header-row"),
        ("Function,Notes\nQuotes,fine", "no column holds scores"),
        (f"{HEADER}Quotes,0,1,1\n{ORDERS}", "cell D1: the column has scores but no header"),
        (f"{HEADER}{QUOTES}\nFunction,B,A\n{ORDERS}", "row 4: a second table"),
    ],
)
def test_what_is_no_matrix_is_refused_with_its_cause(sheet, cause):
    assert cause in str(refusal(sheet))


def test_options_overrule_the_headers():
    sheet = "Function,x,y,z\nKind,Thing,Weight,B\nSales,Quotes,1,0"
    options = {"header_row": 2, "label_columns": ("B", "kind"), "mesh_columns": ("Weight",)}
    assert "two options" in str(refusal(sheet, **options, skip_columns=("D",)))
    options["label_columns"] = ("Thing", "A")
    assert perfections(sheet, **options, skip_columns=("D",)) == {"Quotes/Sales": [1]}
    assert "--skip-column Nope" in str(refusal(sheet, **options, skip_columns=("Nope",)))
    assert "--header-row 9" in str(refusal(sheet, header_row=9))


@pytest.mark.parametrize(
    ("sheet", "options"),
    [
        ("Function,A\nAudits,0.5\nTests,0.1\nTotal,0.9", {}),
        ("Function,A\nAudits,yes\nTotal,yes", {}),
        ("Function,A\nAudits,2\nTests,4\nCredit score,3\nBins,3", {"scale": "5"}),
        ("Function,A,B\nAudits,1,0\nTests,0,1\nTotal quality management,1,1", {}),
    ],
)
def test_a_name_alone_makes_no_total(sheet, options):
    assert len(paths(sheet, **options)) == sheet.count("\n")


def test_subtotals_under_each_module_and_weighted_totals():
    sheet = """
        Criteria,Weight,A,B
        Planning,40%,,
        Forecasts,10%,4,3
        Schedules,30%,2,5
        Subtotal,40%,1.0,1.8
        Usability,60%,,
        Mobile,60%,1,4
        Total Usability,60%,0.6,2.4
        Weighted score,100%,1.6,4.2
    """
    assert paths(sheet, scale="5") == [
        "Planning/Forecasts",
        "Planning/Schedules",
        "Usability/Mobile",
    ]


def test_subtotals_on_the_rows_of_modules():
    sheet = """
        Module,Function,A,B
        Sales,,0.75,0.5
        ,Quotes,1,0
        ,Orders,0.5,1
        Stock,,1,0.2
        ,Bins,1,0.2
        ,Average,0.875,0.35
    """
    assert paths(sheet) == ["Sales/Quotes", "Sales/Orders", "Stock/Bins"]


def test_counts_under_a_table_of_words():
    assert paths("Feature,A\nQuotes,y\nOrders,y\n\nDone,2\nTo do,0") == ["Quotes", "Orders"]
    assert paths("Feature,A\nQuotes,y\nOrders,y\nBins,partial\nTotal y,2\n% met,67%")[-1] == "Bins"


def test_a_formula_over_its_own_column_is_a_total_whatever_its_name():
    rows = [["Module", "Function", "A"], ["Sales", None, "=MAX(C3:C4)"]]
    rows += [[None, "Quotes", 1], [None, "Orders", 0], [None, "Best", "=MAX(C$3:C$4)"]]
    assert paths(xlsx({"S": rows})) == ["Sales/Quotes", "Sales/Orders"]


MATRIX = [["Function", "A"], ["Quotes", 1], ["Orders", 0]]


@every_workbook
def test_the_one_sheet_with_a_matrix_is_found(build):
    sheets = {"Intro": [["Read this"]], "Legend": [["Word", "Value"], ["Yes", 1]], "Data": MATRIX}
    understood = read(build(sheets)).understood
    assert (understood.sheet, understood.sheets) == ("Data", ("Intro", "Legend", "Data"))
    assert "sheet 'Intro': another sheet" in told(understood.skipped)


@pytest.mark.parametrize("second", [MATRIX, [["Function", "A"], ["Bins", "STD"], ["Lots", "MOD"]]])
def test_several_matrices_need_a_choice(second):
    file = xlsx({"One": MATRIX, "Two": second})
    assert "--sheet 'Two'" in str(refusal(file))
    assert paths(file, sheet="one") == ["Quotes", "Orders"]
    assert "'One', 'Two'" in str(refusal(file, sheet="Three"))

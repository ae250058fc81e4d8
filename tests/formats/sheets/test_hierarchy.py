import pytest

from tests.formats.sheets.sheets import (
    Styled,
    every_workbook,
    meshes,
    paths,
    perfections,
    read,
    refusal,
    told,
)

TREE = {"Sales/Quotes": [1, 0], "Sales/Orders": [0.5, 1], "Stock/Counting": [0, 0.2]}

LAYOUTS = {
    "repeated": "Module,Function,A,B|Sales,Quotes,1,0|sales,Orders,.5,1|Stock,Counting,0,.2",
    "once": "Module,Function,A,B|Sales,Quotes,1,0|,Orders,.5,1|Stock,Counting,0,.2",
    "unknown headers": "Wo,Was,A,B|Sales,Quotes,1,0|,Orders,.5,1|Stock,Counting,0,.2",
    "no headers": ",,A,B|Sales,Quotes,1,0|Sales,Orders,.5,1|Stock,Counting,0,.2",
    "staircase": "Feature,,A,B|Sales|,Quotes,1,0|,Orders,.5,1|Stock|,Counting,0,.2",
    "labels last": "A,B,Function,Module|1,0,Quotes,Sales|.5,1,Orders,Sales|0,.2,Counting,Stock",
    "levels reversed": "Level 2,Level 1,A,B|Quotes,Sales,1,0|Orders,,.5,1|Counting,Stock,0,.2",
    "sections": "Feature,A,B|Sales|Quotes,1,0|Orders,.5,1|Stock|Counting,0,.2",
    "sections among ids":
        "ID,Feature,A,B|Sales|R1,Quotes,1,0|R2,Orders,.5,1|Stock|R3,Counting,0,.2",
    "header per section": "Sales,A,B|Quotes,1,0|Orders,.5,1||Stock,A,B|Counting,0,.2",
    "spaces": "Feature,A,B|Sales|  Quotes,1,0|  Orders,.5,1|Stock|  Counting,0,.2",
    "outline": "No.,Name,A,B|1,Sales|1.1,Quotes,1,0|1.10,Orders,.5,1|2,Stock|2.1,Counting,0,.2",
    "outline unsorted":
        "#,Name,A,B|1.1,Quotes,1,0|2.0,Stock|1.2,Orders,.5,1|2.1,Counting,0,.2|1,Sales",
    "outline as dates":
        "Nr,Name,A,B|1,Sales|1-Jan,Quotes,1,0|1-Feb,Orders,.5,1|2,Stock|2-Jan,Counting,0,.2",
    "outline in labels":
        "Name,A,B|1 Sales|1.1 Quotes,1,0|1.2 Orders,.5,1|2. Stock|2.1 Counting,0,.2",
    "depths": "Level,Name,A,B|1,Sales|2,Quotes,1,0|2,Orders,.5,1|1,Stock|2,Counting,0,.2",
    "paths": "Function,A,B|Sales > Quotes,1,0|Sales > Orders,.5,1|Stock > Counting,0,.2",
    "slashes": "Path,A,B|Sales/Quotes,1,0|Sales/Orders,.5,1|Stock/Counting,0,.2",
    "paths in levels":
        "Module,Function,A,B|Sales,Sales > Quotes,1,0|,Orders,.5,1|Stock,Counting,0,.2",
}  # fmt: skip


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_tree(layout):
    assert perfections(LAYOUTS[layout].replace("|", "\n")) == TREE


@every_workbook
def test_cell_indents_nest(build):
    rows = [
        ["Feature", "A"],
        ["Sales"],
        [Styled("Quotes", indent=1), "y"],
        [Styled("As PDF", indent=2), "n"],
        ["Stock", "y"],
    ]
    assert perfections(build({"S": rows})) == {
        "Sales/Quotes/Quotes": [1],
        "Sales/Quotes/As PDF": [0],
        "Stock": [1],
    }


@every_workbook
def test_an_indent_that_all_functions_share_is_only_formatting(build):
    rows = [["Module", "Function", "A"]]
    rows += [[module, Styled(name, indent=1), 1] for module, name in ("Ma", "Mb", "Nc", "Nd")]
    assert paths(build({"S": rows})) == ["M/a", "M/b", "N/c", "N/d"]


@every_workbook
def test_merged_labels_and_scores_fill_their_range(build):
    rows = [
        ["Module", "Function", "A", "B"],
        ["Sales", "Quotes", "yes", None],
        [None, "Orders", 0, 0.5],
    ]
    file = build({"S": rows}, merges=[(1, 2, 0, 0), (1, 1, 2, 3)])
    assert perfections(file) == {"Sales/Quotes": [1, 1], "Sales/Orders": [0, 0.5]}


@every_workbook
def test_bold_tells_a_section_from_a_function_that_nobody_has(build):
    rows = [["Feature", "A"], [Styled("Sales", bold=True)], ["Fax"], ["Mail", "X"]]
    rows += [[Styled("Stock", bold=True)], ["Counting", "X"]]
    assert paths(build({"S": rows})) == ["Sales/Fax", "Sales/Mail", "Stock/Counting"]


@every_workbook
def test_outline_numbers_stored_as_numbers(build):
    rows = [["No.", "Name", "A"], [1, "Sales"], [1.1, "Quotes", 1], [1.1, "Orders"]]
    rows += [["1.10.1", "By mail", 0]]
    assert paths(build({"S": rows})) == ["Sales/Quotes", "Sales/Orders/By mail"]


def test_a_flat_list_stays_flat_when_nobody_has_its_first_function():
    sheet = "Feature,A,B\nFax,,\nMail,X,\nChat,,X"
    assert paths(sheet) == ["Fax", "Mail", "Chat"]
    assert "cell A2: no scores" in told(read(sheet).understood.notices)


def test_capitals_tell_sections_from_functions_without_scores():
    sheet = "Feature,A,B\nSALES\nFax\nMail,X,\nSTOCK\nChat,,X"
    assert paths(sheet) == ["SALES/Fax", "SALES/Mail", "STOCK/Chat"]


def test_sections_nest_and_span_level_columns():
    assert paths("Feature,A\nERP\nSales\nQuotes,1\nStock\nBins,0\nMES\nShop\nJobs,1") == [
        "ERP/Sales/Quotes",
        "ERP/Stock/Bins",
        "MES/Shop/Jobs",
    ]
    assert paths("Module,Function,A\nFront\nSales,Quotes,1\nBack\nStock,Bins,0") == [
        "Front/Sales/Quotes",
        "Back/Stock/Bins",
    ]


def test_a_stray_space_is_no_indent():
    assert paths("Function,A\nQuotes,1\n Orders,0\nBins,1") == ["Quotes", "Orders", "Bins"]


def test_a_slash_in_one_label_is_no_path():
    assert read("Function,A\nImport / export,1\nOrders,0").scorecard.rows[0] == ("Import / export",)


def test_a_gap_between_repeated_levels_is_not_filled():
    sheet = "Level 1,Level 2,Function,A\nS,Sub,a,1\nS,Sub,b,1\nS,,c,1"
    assert paths(sheet) == ["S/Sub/a", "S/Sub/b", "S/c"]


def test_a_module_keeps_its_own_score_inside_it():
    sheet = "Module,Function,A\nSales,Quotes,1\nSales,Orders,0\nSales,,0.9"
    assert perfections(sheet)["Sales/Sales"] == [0.9]


def test_the_same_name_under_two_modules_is_two_rows():
    assert paths("Module,Function,A\nSales,Reports,1\nStock,Reports,0") == [
        "Sales/Reports",
        "Stock/Reports",
    ]


def test_a_repeated_row_is_refused_unless_it_agrees():
    assert "cells A2, A4" in str(refusal("Function,A\nQuotes,1\nOrders,0\nQUOTES,0.5"))
    assert paths("Function,A\nQuotes,1\nOrders,0\nQUOTES,1.0") == ["Quotes", "Orders"]


def test_scores_without_a_function_are_refused():
    assert "cell A3" in str(refusal("Function,A,B\nQuotes,1,0\n,0.3,1\nOrders,0,1"))


@pytest.mark.parametrize("header", ["System,Function,Score", "ERP,Thing,Rating"])
def test_one_row_per_score(header):
    sheet = f"{header}\nA,Quotes,1\nA,Orders,0.5\nB,Quotes,0\nC,Orders,1\nC,Quotes,1"
    assert meshes(sheet) == ["A", "B", "C"]
    assert perfections(sheet) == {"Quotes": [1, 0, 1], "Orders": [0.5, "unlisted", 1]}


def test_one_row_per_score_names_the_cells_at_fault():
    error = refusal("Function,Vendor,Score\nQuotes,A,1\nQuotes,B,mabye\nQuotes,A,0")
    assert "cells C2, C4: two different values" in str(error)
    assert "cell C3: 'mabye'" in str(error)


def test_a_table_that_may_be_transposed_asks_which_way_it_runs():
    sheet = ",Sales,,Stock\nSystem,Quotes,Orders,Counting\nA,1,0.5,0\nB,0,1,0.2"
    assert "--mesh-column A" in str(refusal(sheet))
    assert perfections(sheet, mesh_columns=("A",)) == TREE
    assert paths(sheet, label_columns=("System",)) == ["A", "B"]
    assert "cell D4" in str(refusal(sheet.replace("0.2", "huh"), mesh_columns=("A",)))

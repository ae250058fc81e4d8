"""Sheets as consultants keep them, each of which invites a misreading."""

import pytest
from openpyxl.styles import Font

from kmgraph.file import File
from kmgraph.formats.sheets import write_scorecard
from tests.formats.sheets.sheets import (
    Styled,
    edited,
    every_workbook,
    meshes,
    paths,
    perfections,
    read,
    refusal,
    told,
    xlsx,
)

DEGREES = "Function,A,B | Quotes,1,0.5 | Orders,0.5,0.2 | Stock,0.3,0.8"
POINTS = "Function,A,B | Quotes,5,3 | Orders,4,2 | Stock,1,4"
THREE = ["Quotes", "Orders", "Stock"]
TREE = {"Sales/Quotes": [1, 0], "Sales/Orders": [0, 1], "Fin/GL": [1, 1], "Fin/AP": [1, 0]}


def csv(text):
    return text.replace(" | ", "\n")


def beside(column):
    rows = zip(DEGREES.split(" | "), column.split(","), strict=True)
    return "\n".join(map(",".join, rows))


def notices(source, **options):
    return told(read(source, **options).understood.notices)


def demands(source, **options):
    (target,) = read(source, **options).scorecard.targets
    return [demand and (demand.level, demand.weight, demand.must) for demand in target.demands]


@pytest.mark.parametrize(
    ("sheet", "scale"),
    [
        (f"{DEGREES} | mean,0.6,0.5", None),
        (f"{DEGREES} |  | Fit,60%,50%", None),
        (f"{DEGREES} | Min,0.3,0.2 | Max,1,0.8 | Median,0.5,0.5 | Std dev,0.36,0.3", None),
        (f"{DEGREES} |  | Recommended,yes,no | Shortlist?,yes,no", None),
        (DEGREES.replace("B | ", "B | Overall,0.6,0.5 | "), None),
        (f"{POINTS} | Total,10,9 | Max,15,15 | Percentage,67%,60% | Rank,1,2", "5"),
        (f"{POINTS} | Maximum possible,15,15 | Points achieved,10,9 | Position,1,2", "5"),
    ],
)
def test_summary_rows_are_no_functions(sheet, scale):
    assert paths(csv(sheet), scale=scale) == THREE


@pytest.mark.parametrize("name", ["Max", "Position", "Count", "Decision"])
def test_a_function_may_be_named_like_a_summary(name):
    assert paths(csv(f"{DEGREES} | {name},0.9,0.1")) == [*THREE, name]


def test_a_function_after_a_subtotal_stays_though_it_equals_the_sum():
    sheet = "Module,Function,A,B | Sales,Quotes,1,0 | Sales,Orders,0,1 | Sales total,,1,1"
    assert perfections(csv(f"{sheet} | Fin,GL,1,1 | Fin,AP,1,0")) == TREE
    assert "Fin/Credit score" in paths(csv(f"{sheet} | Fin,Credit score,1,1 | Fin,AP,1,0"))
    assert not notices(csv("Function,A,B | Quotes,1,0 | Orders,0,1 | GL,1,1"))


@pytest.mark.parametrize(
    ("column", "second"),
    [
        ("Weight in %,50,30,20", (1, 30, False)),
        ("Importance (1-5),1,5,3", (1, 5, False)),
        ("Mandatory Y/N,N,Y,N", (1, 1, True)),
        ("Showstopper,,x,", (1, 1, True)),
        ("Min. score,1,0.5,0.5", (0.5, 1, False)),
        ("Required level,good,Basic,excellent", (0.4, 1, False)),
    ],
)
def test_demands_under_other_headers(column, second):
    assert meshes(beside(column)) == ["A", "B"]
    assert demands(beside(column))[1] == second


@pytest.mark.parametrize("header", ["Total score", "Difference", "Ø"])
def test_computed_columns_are_no_meshes(header):
    assert meshes(beside(f"{header},0.75,0.35,0.55")) == ["A", "B"]


@pytest.mark.parametrize(
    "header", ["Priority", "Relevant", "Factor", "Effort (days)", "Score x Weight"]
)
def test_a_column_that_may_be_a_demand_is_refused_until_settled(header):
    sheet = beside(f"{header},1,0,1")
    assert "cell D1" in told(refusal(sheet).problems)
    assert meshes(sheet, mesh_columns=("D",)) == ["A", "B", header]
    assert meshes(sheet, skip_columns=("D",)) == ["A", "B"]


def test_grades_are_levels_but_not_scores():
    sheet = csv("Function,Target | Quotes,Good | Orders,basic | Stock,excellent")
    assert [level for level, _, _ in demands(sheet)] == [0.7, 0.4, 0.9]
    assert demands(sheet, legend={"good": 0.6})[0][0] == 0.6
    assert refusal(sheet.replace("Target", "Odoo")).words == ("Good", "basic", "excellent")


def test_a_column_for_each_answer():
    sheet = csv(
        ",Odoo,,,SAP,, | Requirement,Yes,Partial,No,Yes,Partial,No | Quotes,X,,,,X, "
        "| Orders,,X,,X,, | Stock,,,X,,,"
    )
    assert meshes(sheet) == ["Odoo", "SAP"]
    assert perfections(sheet) == {"Quotes": [1, 0.5], "Orders": [0.5, 1], "Stock": [0, None]}
    assert "cells B3, C3: more than one" in told(refusal(sheet.replace("s,X,,", "s,X,X,")).problems)
    coded = csv("Requirement,Standard,Custom,Not supported | Quotes,X,, | Orders,,X, | Stock,,,X")
    assert refusal(coded).words == ("Standard", "Custom")
    found = perfections(coded, legend={"Standard": 1, "Custom": 0.4})
    assert list(found.values()) == [[1], [0.4], [0]]


def test_a_stray_greater_than_sign():
    sheet = csv(f"{DEGREES} | Uptime > 99%,1,0 | Quote > Order,0,1")
    assert paths(sheet)[3:] == ["Uptime > 99%", "Quote/Order"]
    assert "cell A6: read as a module and a function" in notices(sheet)


def test_a_column_of_crosses_beside_ticks_needs_a_legend():
    sheet = csv("Function,A,B | Quotes,✓,x | Orders,x,x")
    assert refusal(sheet).words == ("x",)
    assert perfections(sheet, legend={"x": 0}) == {"Quotes": [1, 0], "Orders": [0, 0]}


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
def test_an_export_keeps_its_crosses(extension):
    scorecard = read(csv("Function,A,B | Quotes,X, | Orders,X,X")).scorecard
    again = read(File(f"again.{extension}", write_scorecard(scorecard, extension))).scorecard
    assert [score.word for score in again.products[0].scores] == ["X", "X"]


def test_rounded_averages_of_modules_are_not_their_own_scores():
    sheet = csv(
        "No,Function,A,B | 1,Sales,4,3 | 1.1,Quotes,5,3 | 1.2,Orders,4,2 | 1.3,Leads,4,3 "
        "| 2,Fin,2,4 | 2.1,GL,1,4 | 2.2,AP,2,5 | 2.3,AR,4,4"
    )
    assert len(paths(sheet, scale="5")) == 6


def headed(mark):
    return [
        ["Function", "A", "B"],
        *([mark("Sales"), 0.5, 0.5], ["Quotes", 1, 0], ["Orders", 0, 1]),
        *([mark("Fin"), 1, 0.5], ["GL", 1, 1], ["AP", 1, 0]),
    ]


@every_workbook
def test_bold_headings_with_averages(build):
    rows = headed(lambda name: Styled(name, bold=True))
    assert perfections(build({"S": rows})) == TREE
    rows[1][1] = rows[4][1] = 0.1
    assert "cells A2, A5: these look like headings" in notices(build({"S": rows}))


def test_headings_of_grouped_rows_and_headings_with_formulas():
    def group(workbook):
        for first in (3, 6):
            workbook["S"].row_dimensions.group(first, first + 1)

    assert perfections(xlsx({"S": headed(str)}, change=group)) == TREE
    formulas = [
        (f'r="C{row}" s="1" t="n">', f'r="C{row}"><f>AVERAGE(C{row + 1}:C{row + 2})</f>')
        for row in (2, 5)
    ]
    assert perfections(edited(xlsx({"S": headed(str)}), *formulas)) == TREE


@pytest.mark.parametrize(
    "sheet",
    [
        "Function,A,B | Sales,, | - Quotes,1,0 | - Orders,0,1 | Fin,, | • GL,1,1 | • AP,1,0",
        'Module,Function,A,B | Sales,Quotes,1,0 | """",Orders,0,1 | Fin,GL,1,1 | ditto,AP,1,0',
        "Module,Function,A,B | Sales,Quotes,1,0 | Sales (cont.),Orders,0,1 | Fin,GL,1,1 | ,AP,1,0",
    ],
)
def test_ornaments_are_no_part_of_a_label(sheet):
    assert perfections(csv(sheet)) == TREE


def test_a_sheet_for_each_module():
    sheets = {
        "Cover": [["Request for proposal"]],
        "Overview": [["Module", "A", "B"], ["Sales", 0.5, 0.5], ["Fin", 1, 0.5]],
        "Sales": [["Function", "A", "B"], ["Quotes", 1, 0], ["Orders", 0, 1]],
        "Fin": [["Function", "B", "A"], ["GL", 1, 1], ["AP", 0, 1]],
    }
    assert "--sheet '*'" in refusal(xlsx(sheets)).summary
    assert perfections(xlsx(sheets), sheet="*") == TREE
    sheets["Fin"][0][1] = "C"
    assert "do not both have 'B', 'C'" in told(refusal(xlsx(sheets), sheet="*").problems)


def test_sections_in_a_target_with_one_column_of_labels():
    sheet = csv("Function,Target | Sales, | Reports,1 | Quotes, | Fin, | Reports,0.5 | AP,")
    assert paths(sheet) == ["Sales/Reports", "Sales/Quotes", "Fin/Reports", "Fin/AP"]
    assert "cells A2, A5: read as modules" in notices(sheet)


def test_the_sum_of_a_targets_weights_is_no_function():
    sheet = csv("Function,Minimum,Weight | Quotes,1,2 | Orders,0.5,1 | Total,,3")
    assert paths(sheet) == ["Quotes", "Orders"]


def test_the_decimal_mark_of_an_amount_is_shown_or_asked_for():
    sheet = csv("System;Cost;Effort | A;90.000 €;0,5 | B;120.000 €;3 | Total;210.000 €;3,5")
    costs = {mesh: own["Cost"] for mesh, own in read(sheet).scorecard.attributes.items()}
    assert costs == {"A": 90_000, "B": 120_000}
    assert "90.000 € is read as 90000, since the decimal mark here is a comma" in notices(sheet)
    english = sheet.replace(",", ".").replace(";", ",")
    assert "cell B2: 90.000 € may have thousands" in told(refusal(english).problems)


def test_attributes_that_stay_text_among_numbers_are_named():
    sheet = csv("Cost,System | 12000,A | about 9000,B | 90k,C")
    assert read(sheet).scorecard.attributes["A"] == {"Cost": 12000}
    assert "cells A3, A4: kept as text" in notices(sheet)


def test_two_tables_side_by_side_are_refused():
    sheet = csv("Function,A,,Function,B | Quotes,1,,GL,1 | Orders,0,,AP,1")
    assert "cell D1: a second table" in told(refusal(sheet).problems)


def test_scores_on_another_scale_than_the_one_given():
    marks = csv("Marks (1 = best) | Function,A | Quotes,1 | Orders,3")
    assert "1 is best" in told(refusal(marks, scale="1-3").problems)
    assert perfections(marks, legend={"1": 1, "3": 0}) == {"Quotes": [1], "Orders": [0]}
    mixed = csv("Function,A,B | Quotes,80,0.8 | Orders,50,0.5 | Stock,100,1")
    assert "no score of 'B' is above 1" in notices(mixed, scale="100")


def test_a_struck_row_is_named():
    def strike(workbook):
        workbook["S"]["A3"].font = Font(strike=True)

    file = xlsx({"S": [["Function", "A"], ["Quotes", 1], ["Fax", 0]]}, change=strike)
    assert "cell A3: struck through" in notices(file)


def test_hidden_and_worked_out_columns_are_named():
    def hide(workbook):
        workbook["S"].column_dimensions["B"].hidden = True

    file = xlsx({"S": [["Function", "Kim", "Lee", "Odoo"], ["Quotes", 1, 0, 0.5]]}, change=hide)
    said = notices(edited(file, ('r="D2" s="1" t="n">', 'r="D2"><f>AVERAGE(B2:C2)</f>')))
    assert "'Kim' is hidden" in said
    assert "'Odoo' is worked out from other columns" in said

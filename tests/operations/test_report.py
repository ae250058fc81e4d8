import io
import re

import openpyxl
import pytest

import kmgraph
from kmgraph import Requirement, Target
from tests.samples import NEEDS, document, flat, text


def sheets(file):
    book = openpyxl.load_workbook(io.BytesIO(file.content))
    return {sheet.title: list(sheet.iter_rows()) for sheet in book}


def test_the_workbook_s_parts_add_up_to_the_score(example):
    book = sheets(kmgraph.report(example, saved="Example target", at_most=2, format="xlsx"))
    assert [cell.value for cell in book["Summary"][1]] == ["Best", "W4"]
    assert len(book["Ranking"]) == 16
    for title in ("Fit-gap", "Modules"):
        header, *rows = book[title]
        column = [cell.value for cell in header].index("W4: part of fit")
        assert sum(row[column].value for row in rows) == pytest.approx(0.9453, abs=5e-5)
    assert {row[3].value for row in book["Combination"][1:]} == {"W4", "W8"}


def test_the_report_is_one_file_with_the_whole_case(shop, tmp_path):
    kmgraph.report(shop, NEEDS, budget=200, output=tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    for said in ("Why Middle beats Books", "and is at most 60", "within 200", "How firm"):
        assert said in page
    assert not re.search(r"<(script|link|img|a)\b|url\(|@import", page)


def test_users_text_stays_text_in_both(base):
    formula, markup = "=HYPERLINK(1)", "</style><script>x</script>"
    kmgraph.import_(base, document([flat(name, **{name: 1}) for name in (formula, markup)]))
    target = Target((Requirement(formula, 1), Requirement(markup, 1)), name=formula)
    book = sheets(kmgraph.report(base, target, at_most=2, format="xlsx"))
    cells = [cell for rows in book.values() for row in rows for cell in row]
    assert formula in {cell.value for cell in cells}
    assert "f" not in {cell.data_type for cell in cells}
    assert b"<script>" not in kmgraph.report(base, target, at_most=2).content


def test_a_manager_sees_the_prices_and_what_the_set_leaves_open(base):
    sheet = "Function,A,B\nTax,1,0\nStock,0,1\nWages,?,0\n\nSystem,Price\nA,1200\nB,300"
    kmgraph.import_(base, text("systems.csv", sheet))
    target = Target(tuple(Requirement(name, 1) for name in ("Tax", "Stock", "Wages")), "coverage")
    book = sheets(kmgraph.report(base, target, at_most=2, format="xlsx"))
    assert [row[4].value for row in book["Ranking"]] == ["Price", 1200, 300]
    assert ("Its Price", "1,500") in {(name.value, said.value) for name, said in book["Summary"]}
    assert book["Combination"][3][5].value == "not assessed"
    page = kmgraph.report(base, target, at_most=2).content.decode()
    assert "It leaves a gap in Wages." in page
    assert ">1,200<" in kmgraph.report(base, target).content.decode()

import pytest

from tests.formats.sheets.sheets import every_workbook, paths, read, refusal

MATRIX = "Function;Odoo;SAP\nQuotes;yes;no\n\n"


def attributes(source):
    return read(source).scorecard.attributes


@every_workbook
def test_a_second_sheet(build):
    matrix = [["Function", "Odoo"], ["Quotes", 1]]
    costs = [["Name", "Cost", "Effort", "Cloud"], ["odoo", 12000, 1.234, "yes"]]
    assert attributes(build({"Costs": costs, "Scores": matrix})) == {
        "Odoo": {"Cost": 12000, "Effort": 1.234, "Cloud": True}
    }


def test_a_second_table():
    sheet = f"{MATRIX}Costs\nSystem;Cost;Vendor;Code\nOdoo;n/a;Odoo SA;007\nInfor;5;;"
    assert paths(sheet) == ["Quotes"]
    assert attributes(sheet) == {"Odoo": {"Vendor": "Odoo SA", "Code": "007"}, "Infor": {"Cost": 5}}


def test_a_file_of_only_attributes():
    scorecard = read('System,Cost\nOdoo,"$12,000"\nSAP,0.5').scorecard
    assert (scorecard.rows, scorecard.products) == ((), ())
    assert scorecard.attributes == {"Odoo": {"Cost": 12000}, "SAP": {"Cost": 0.5}}


@pytest.mark.parametrize(
    ("text", "value"),
    [("1.200.000", 1_200_000), ("1.200,50 €", 1200.5), ("1 200", 1200), ("2,5", 2.5), ("3x", "3x")],
)
def test_amounts(text, value):
    assert attributes(f"{MATRIX}System;Cost\nOdoo;{text}") == {"Odoo": {"Cost": value}}


def test_the_scores_show_which_mark_is_decimal():
    sheet = "Function;Odoo\nQuotes;0,5\n\nSystem;Cost\nOdoo;120.000"
    assert attributes(sheet) == {"Odoo": {"Cost": 120_000}}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("Odoo;120.000", "cell B5: 120.000 may have thousands or decimals"),
        ("Odoo;1.899 €", "may have thousands or decimals"),
        ("Odoo;$5\nSAP;€5", "Use one currency"),
        ("Odoo;5\nOdoo;6", "cell B6: Odoo already has another Cost"),
        ("Odoo;#REF!", "cell B5: the formula gives"),
    ],
)
def test_a_doubtful_attribute_is_refused(rows, cause):
    assert cause in str(refusal(f"{MATRIX}System;Cost\n{rows}"))


@pytest.mark.parametrize(
    "header", ["Product,Vendor A,Vendor B", "System,Cost accounting,Price lists"]
)
def test_scores_are_not_taken_for_attributes(header):
    assert "--label-column A" in str(refusal(f"{header}\nOne,yes,no\nTwo,no,yes"))


@every_workbook
@pytest.mark.parametrize("text", ["€120,000", "120.000 €"])
def test_money_shows_its_own_thousands_mark(build, text):
    matrix = [["Function", "Odoo", "SAP"], ["Quotes", "yes", 0.6]]
    costs = [["Product", "Cost"], ["Odoo", text], ["SAP", 185000]]
    assert attributes(build({"Scores": matrix, "Costs": costs}))["Odoo"] == {"Cost": 120_000}

import pytest

import kmgraph
from kmgraph.errors import InputError
from tests.samples import text

SHEET = (
    "Module,Function,Ann,Bob,Cy\nFinance,Ledger,0.8,good,\nFinance,Tax,0.1,90%,{}\nShop,Plan,,,\n"
)


@pytest.mark.parametrize(
    "typed",
    [
        ["0.6", "good", "80%"],
        ["Stock: 0.6 Good 80%"],
        ["Stock: 0,6; good; 80 %"],
        ["Stock: 0,6, good, 4/5"],
        ["Stock:0.6,good,0.8"],
        ["Stock\t0.6\tgood\t\t0.8"],
        ["Stock: 0.6", "", "stock: good 0.8"],
    ],
)
def test_ratings_are_read_as_people_type_them(base, typed):
    [row] = kmgraph.rate(base, ratings=typed).functions
    assert row.ratings == (0.6, 0.7, 0.8)
    assert (row.perfection, row.disagreement) == (0.7, pytest.approx(0.083554, abs=1e-6))
    assert (row.grade, row.verdict) == ("good", "3 evaluators agree")


def test_a_scale_applies_to_numbers_and_not_to_words(base):
    found = kmgraph.rate(base, ratings=["1 5 good ?"], options=kmgraph.SheetOptions(scale="1-5"))
    assert found.functions[0].ratings == (0, 1, 0.7, None)


@pytest.mark.parametrize(("cell", "rating"), [("0.5", 0.5), ("0", 0), ("no", 0), ("?", None)])
def test_a_blank_abstains_and_a_zero_counts(base, cell, rating):
    found = kmgraph.rate(base, text("r.csv", SHEET.format(cell)))
    ledger, tax, plan = found.functions
    assert found.evaluators == ("Ann", "Bob", "Cy")
    assert (ledger.function, ledger.ratings) == ("Finance > Ledger", (0.8, 0.7, None))
    assert tax.ratings == (0.1, 0.9, rating)
    assert tax.verdict.endswith("disagree")
    assert (plan.perfection, plan.verdict) == (None, "not rated")


@pytest.mark.parametrize("format", ["csv", "xlsx"])
@pytest.mark.parametrize("name", ["Acme ERP", "Score", "Target"])
def test_the_table_imports_as_a_matrix(base, format, name):
    sheet = kmgraph.as_sheet(
        kmgraph.rate(base, text("r.csv", SHEET.format(0.5)), name=name), "t", format=format
    )
    kmgraph.import_(base, kmgraph.File(sheet.name, sheet.content))
    assert [mesh.name for mesh in kmgraph.list(base)] == [name]
    points = {point.label: point.perfection for point in kmgraph.show(base, name).points}
    assert [points[label] for label in ("Ledger", "Tax")] == [0.75, 0.5]
    assert kmgraph.show(base, name).unassessed == ("Plan",)
    assert {"Finance", "Shop"} < points.keys()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "either"),
        ({"ratings": ["?"]}, "no ratings"),
        ({"ratings": ["Tax: 4"]}, '"4" is no rating of "Tax"'),
        ({"ratings": ["Tax superb"]}, "colon"),
        ({"ratings": ["3,4"], "options": kmgraph.SheetOptions(scale="5")}, "one rating or two"),
        ({"ratings": ["good"], "name": " "}, "name"),
        ({"table": text("r.csv", SHEET.format("superb"))}, "superb"),
        ({"table": [1]}, "path"),
    ],
)
def test_a_refusal_names_its_cause(base, arguments, cause):
    with pytest.raises(InputError, match=cause):
        kmgraph.rate(base, **arguments)

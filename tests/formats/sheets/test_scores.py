import datetime

import pytest

from kmgraph.formats.sheets import UnknownWordsError
from kmgraph.model.scorecard import Score
from tests.formats.sheets.sheets import (
    Styled,
    edited,
    every_workbook,
    perfections,
    read,
    refusal,
    xlsx,
)


def sheet_of(texts):
    return "Function;A;B\n" + "".join(
        f"Row {n};{text};?\n" for n, text in enumerate(texts.split(";"))
    )


def column(texts, **options):
    return [row[0] for row in perfections(sheet_of(texts), **options).values()]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ("0.5;0,25;1;.1;1E-2;０.５", [0.5, 0.25, 1, 0.1, 0.01, 0.5]),
        ("29%;96,38 %;3/4;4 of 5", [0.29, 0.9638, 0.75, 0.8]),
        ("Yes;PARTIAL;no.;Y;n;TRUE;nein", [1, 0.5, 0, 1, 0, 1, 0]),
        ("+;o;-;+/-", [1, 0.5, 0, 0.5]),
        ("✓;✔️;✗;x", [1, 1, 0, 0]),
        ("●;◑;○", [1, 0.5, 0]),
        ("unknown;?;N/A;yes", [None, None, None, 1]),
        ("X;;x", [1, 0, 1]),
        ("yes;;no", [1, None, 0]),
        ("0.5;;0", [0.5, None, 0]),
        ("0.5;;n/a", [0.5, 0, None]),
    ],
)
def test_scores_as_people_type_them(texts, expected):
    assert column(texts) == expected


@pytest.mark.parametrize(
    ("scale", "expected"), [("5", [0.2, 1, 0.5]), ("1-5", [0, 1, 0.5]), ("-5..5", [0.6, 1, 0.5])]
)
def test_a_scale_applies_to_numbers_but_not_to_percentages(scale, expected):
    assert column("1;5;50%", scale=scale) == expected


@pytest.mark.parametrize(
    ("texts", "options", "cause"),
    [
        (
            "1;4",
            {},
            "cell B3: 4 is outside the scale of 0 to 1. Say what the scores run over: --scale",
        ),
        ("0;4", {"scale": "1-5"}, "cell B2: 0 is outside the scale of 1 to 5"),
        ("120%", {}, "outside 0% to 100%"),
        ("1;#DIV/0!", {}, "cell B3: the formula gives the error #DIV/0!"),
        ("1;01. Feb", {}, "cell B3: a date is not a score"),
        ("1", {"scale": "5-1"}, "is not a scale"),
        ("1", {"legend": {"STD": 2}}, "from 0 to 1"),
    ],
)
def test_a_bad_score_is_refused_with_its_cause(texts, options, cause):
    assert cause in str(refusal(sheet_of(texts), **options))


@pytest.mark.parametrize(
    ("texts", "words"), [("yes;x", ("x",)), ("++;+", ("++", "+")), ("+;0;-", ("+", "-"))]
)
def test_words_that_their_company_leaves_in_doubt_need_a_legend(texts, words):
    assert refusal(sheet_of(texts)).words == words


def test_all_faults_come_in_one_go():
    error = refusal(sheet_of("STD;7;std;#N/A;MOD"))
    assert isinstance(error, UnknownWordsError)
    assert error.words == ("STD", "MOD")
    assert sorted(problem.where for problem in error.problems) == [
        "sheet.csv, cell B3",
        "sheet.csv, cell B5",
        "sheet.csv, cell B6",
        "sheet.csv, cells B2, B4",
    ]


def test_a_legend_adds_and_overrides_words_and_numbers():
    legend = {"std": 1, "FUT": None, "partial": 0.3, "9": None}
    assert column("STD;fut;Partial;9", legend=legend) == [1, None, 0.3, None]


def test_cells_keep_their_word_and_share_their_score():
    scores = read(sheet_of("Partial;Partial;0.5")).scorecard.products[0].scores
    assert scores == (Score(0.5, "Partial"), Score(0.5, "Partial"), Score(0.5))
    assert scores[0] is scores[1]


@every_workbook
def test_stored_percentages_and_numbers_as_text(build):
    rows = [["Function", "A", "B"], ["Quotes", Styled(0.29, number_format="0%"), "2,5"]]
    assert perfections(build({"S": rows}), scale="5") == {"Quotes": [0.29, 0.5]}


def test_a_score_that_became_a_date_is_refused():
    file = xlsx({"S": [["Function", "A"], ["Quotes", datetime.date(2026, 2, 1)], ["Orders", 1]]})
    assert "book.xlsx, sheet 'S', cell B2: a date is not a score" in str(refusal(file))


def test_a_formula_counts_only_with_its_result():
    file = xlsx({"S": [["Function", "A"], ["Quotes", "=1/2"], ["Orders", 1]]})
    assert "cell B2: a formula was saved without its result" in str(refusal(file))
    assert perfections(edited(file, ("</f><v />", "</f><v>0.5</v>")))["Quotes"] == [0.5]
    placeholder = edited(file, ("</f><v />", "</f><v>0</v>"))
    assert "without its result" in str(refusal(placeholder))
    assert perfections(edited(placeholder, ('fullCalcOnLoad="1"', "")))["Quotes"] == [0]

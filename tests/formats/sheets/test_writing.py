import csv
import io
import subprocess
import sys

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kmgraph.errors import InputError
from kmgraph.file import File
from kmgraph.formats.sheets import WRITABLE, write_scorecard, write_table
from kmgraph.model.names import fold, tidy
from kmgraph.model.scorecard import Demand, Demands, Product, Score, Scorecard
from tests.files import EXAMPLE
from tests.formats.sheets.sheets import read

AWKWARD = (
    "Total|Subtotal|Average|1.10|1|0.5|2024|Notes|ID|Target|Weight|Function|Module|System|Score|"
    "Mesh|Cost|Attributes|Legend|yes|x|?|=SUM(A1)|+ plus|-|---|@home|'quoted'|'=x|\"|a,b|a;b;c|"
    "a > b|a>b|a::b|a / b|1 a|1.1 b|# c|Note: d|#REF!|1-Jan|_x0041_|质量|Größe|ALL CAPS|e:|Sales"
)
NAMES = (
    (
        st.sampled_from(AWKWARD.split("|"))
        | st.text(st.characters(exclude_categories=["C"]), max_size=6)
    )
    .map(tidy)
    .filter(fold)
)
LEVELS = st.floats(0, 1) | st.sampled_from([0.0, 0.5, 1.0])
SCORES = (
    st.none()
    | st.builds(Score, st.none() | LEVELS)
    | st.sampled_from([Score(1.0, "X"), Score(0.0, "x"), Score(1.0, "✓"), Score(0.3, "partial")])
)
DEMANDS = st.none() | st.builds(Demand, LEVELS.filter(bool), st.floats(1e-3, 1e6), st.booleans())
VALUES = st.booleans() | st.integers(-(10**9), 10**9) | st.floats(-1e20, 1e20) | NAMES


@st.composite
def scorecards(draw):
    labels = draw(st.lists(NAMES, min_size=1, max_size=5, unique_by=fold))
    path = st.lists(st.sampled_from(labels), min_size=1, max_size=draw(st.integers(1, 4)))
    paths = draw(st.lists(path.map(tuple), min_size=1, max_size=7, unique=True))
    rows = tuple(p for p in paths if not any(q != p and q[: len(p)] == p for q in paths))
    names = draw(st.lists(NAMES, max_size=3, unique_by=fold))
    products = tuple(Product(name, draw(st.tuples(*[SCORES] * len(rows)))) for name in names)
    targets = tuple(
        Demands(
            f"T{number}",
            draw(st.sampled_from(["fit", "coverage"])),
            draw(st.tuples(*[DEMANDS] * len(rows))),
        )
        for number in range(draw(st.integers(0 if names else 1, 2)))
    )
    keys = draw(st.lists(NAMES, max_size=2, unique_by=fold))
    attributes = {name: {key: draw(VALUES) for key in keys} for name in names if keys}
    return Scorecard(rows, products, targets, attributes)


def round_trip(scorecard, extension):
    return read(File(f"out.{extension}", write_scorecard(scorecard, extension))).scorecard


@pytest.mark.parametrize("extension", WRITABLE)
@given(scorecard=scorecards())
def test_any_scorecard_reads_back(extension, scorecard):
    back = round_trip(scorecard, extension)
    assert back.rows == scorecard.rows
    assert back.attributes == scorecard.attributes
    assert [(p.name, [s.perfection for s in p.scores]) for p in back.products] == [
        (p.name, [s.perfection if s else 0 for s in p.scores]) for p in scorecard.products
    ]
    assert [(t.rank_by, t.demands) for t in back.targets] == [
        (t.rank_by, t.demands) for t in scorecard.targets
    ]


@pytest.mark.parametrize("extension", WRITABLE)
def test_the_example_and_attributes_alone_read_back(extension):
    for scorecard in (
        read(File.read(EXAMPLE / "meshes.csv")).scorecard,
        Scorecard((), attributes={"A": {"cloud": True, "share": 1.234}}),
    ):
        assert round_trip(scorecard, extension) == scorecard


def lines(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def test_ordinary_names_and_words_are_written_as_they_are():
    rows = (("Quality", "Total quality management"), ("Quality", "8D"), ("Quality", "Audits"))
    product = Product("ERP 2", (Score(0.5, "Partial"), Score(0.6, "MOD"), Score(None)))
    assert lines(write_scorecard(Scorecard(rows, (product,)), "csv")) == [
        ["Module", "Function", "ERP 2"],
        ["Quality", "Total quality management", "Partial"],
        ["Quality", "8D", "0.6"],
        ["Quality", "Audits", "unknown"],
    ]


def test_no_text_becomes_a_formula():
    table = (["=A1", "+1"], [["@x", -0.5], ["-x", 0.1 + 0.2]])
    assert lines(write_table(*table, "csv")) == [
        ["'=A1", "'+1"],
        ["'@x", "-0.5"],
        ["'-x", "0.30000000000000004"],
    ]
    sheet = openpyxl.load_workbook(io.BytesIO(write_table(*table, "xlsx"))).active
    assert list(sheet.values) == [("=A1", "+1"), ("@x", -0.5), ("-x", 0.1 + 0.2)]
    assert (sheet["A1"].data_type, sheet["A1"].quotePrefix) == ("s", True)


def test_the_blank_target_sheet_can_be_filled_in():
    rows = (("Sales", "Quotes for customers abroad"), ("Sales", "Orders"))
    blank = Scorecard(rows, targets=(Demands("wanted", "coverage", (None, None)),))
    workbook = openpyxl.load_workbook(io.BytesIO(write_scorecard(blank, "xlsx")))
    sheet = workbook.active
    assert next(sheet.values) == ("Module", "Function", "Minimum", "Weight", "Must")
    assert sheet.freeze_panes == "C2"
    assert sheet.column_dimensions["B"].width > len(rows[0][1])
    rules = sheet.data_validations.dataValidation
    assert [str(rule.sqref) for rule in rules] == ["C2:C3", "D2:D3", "E2:E3"]
    sheet["C3"], sheet["E3"] = 0.8, "yes"
    filled = io.BytesIO()
    workbook.save(filled)
    (target,) = read(File("wanted.xlsx", filled.getvalue())).scorecard.targets
    assert target == Demands("wanted", "coverage", (None, Demand(0.8, must=True)))


def test_what_no_sheet_can_hold_is_refused():
    twins = (Product("A", (Score(1.0),)), Product("a", (Score(0.0),)))
    with pytest.raises(InputError, match="reads back the same"):
        write_scorecard(Scorecard((("Quotes",),), twins), "csv")
    with pytest.raises(InputError, match="at least one function"):
        write_scorecard(Scorecard(()), "csv")
    with pytest.raises(InputError, match="xlsx, csv, tsv"):
        write_table(["A"], [], "ods")


def test_importing_the_package_loads_no_library():
    code = "import sys, kmgraph.formats.sheets; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"openpyxl", "xlrd", "chardet", "clevercsv", "numpy"} & set(loaded)

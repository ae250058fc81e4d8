"""Tables and matrices to learn from."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kmgraph
from kmgraph.errors import InputError
from kmgraph.file import File
from kmgraph.formats.sheets import SheetOptions, write_table
from kmgraph.operations.comparing import SimilarityMatrix
from kmgraph.operations.score_table import ScoreColumns, base_table
from kmgraph.operations.tables import matrix_from, table_from
from kmgraph.operations.targeting import aim_at
from tests.files import shared
from tests.formats.sheets.sheets import every_workbook, told

CLEAN = {"Cost": [90000, 1200.5, None], "Metal": ["Brass", "Steel", "Brass"]}
SIMILAR = [[1, 0.5, 0.2], [0.5, 1, 0.3], [0.2, 0.3, 1]]


def csv(text, encoding="utf-8"):
    return File("table.csv", text.replace(" | ", "\n").encode(encoding))


def columns(table):
    return {c.name: np.where(c.missing, None, c.values).tolist() for c in table.columns}


def refusal(reader, source):
    with pytest.raises(InputError) as caught:
        reader(csv(source) if isinstance(source, str) else source)
    return f"{caught.value.summary} {told(caught.value.problems)}"


@pytest.mark.parametrize(
    "text",
    [
        "Die,Cost,Metal | I,90000,Brass | II,1200.5,Steel | III,,brass",
        "Dies | As of:;2026 |  | Die;Cost;Metal | I;90.000 €;Brass | II;1.200,50 €;Steel "
        "| III;k.A.;Brass | Total;91.200,50 €;",
        'Cost,Metal,Name,Remarks | "$90,000",Brass,I,new | "$1,200.50",Steel,II, | n/a,Brass,III,',
        "No.\tDie\tCost\tMetal | 1\tI\t90000 kg\tBrass |  | 2\tII\t1200.5kg\tSteel "
        "| No.\tDie\tCost\tMetal | 3\tIII\t?\tBrass |  | Notes | made by\tKim",
        "Die,Cost,Metal | I,9e4,Brass | II,1200.5,Steel | III,NA,Brass | Average,45600.25,",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_table_as_people_save_it(text, encoding):
    table = table_from(csv(text, encoding))
    assert (table.rows, columns(table)) == (("I", "II", "III"), CLEAN)


@every_workbook
def test_a_workbook_with_a_title_a_row_of_units_and_other_sheets(build):
    rows = [["Dies"], ["Die", "t", "r"], [None, "mm", "mm"], ["I", 1.234, 2], ["II", 5.678, 3]]
    table = table_from(build({"Notes": [["a", "b"], ["c", "d"]], "Dies": rows}))
    assert columns(table) == {"t": [1.234, 5.678], "r": [2, 3]}
    assert table.column("T").unit == "mm"
    two = build({"Old": rows[1:4], "New": rows})
    assert "--sheet 'New'" in refusal(table_from, two)
    assert table_from(two, SheetOptions(sheet="new")).rows == ("I", "II")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("5.1,a | 4.9,b", {"Column A": [5.1, 4.9], "Column B": ["a", "b"]}),
        ("a,x | a,y | b,x", {"Column A": ["a", "a", "b"], "Column B": ["x", "y", "x"]}),
        ("City,2019,2020 | A,1,2", {"2019": [1], "2020": [2]}),
        ("n,n | 10,5 | 20,7 | 30,9 |  | 60,21", {"n": [10, 20, 30], "n (2)": [5, 7, 9]}),
        ("q,c | a,1 | a,2 | average,7", {"q": ["a", "a", "average"], "c": [1, 2, 7]}),
        ("z,p | 012,15% | 34,(0.5) | 34,1", {"z": ["012", "34", "34"], "p": [0.15, -0.5, 1]}),
    ],
)
def test_what_is_data(text, expected):
    assert columns(table_from(csv(text))) == expected


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("a,b | 1,2 | 2,about 3 | 3,4", "cell B3: 'about 3' is not a number"),
        ("a,b | 1,#DIV/0! | 2,3", "cell B2: the formula gives the error"),
        ("a;b | 90.000;5 | 120.000;7", "cell A2: 90.000 may have thousands"),
        ("a,b | 5 kg,1 | 300 g,2 | 7 kg,3", "cell A3: '300 g' is not in the unit"),
        ("a,b | 90k,1 | 120k,2 | 80000,3", "cell A4: '80000' is not in the unit"),
        ("a,b | €5,1 | $6,2 | €7,3", "cell A3: '$6' is not in the unit"),
        ("a,b | 1,2 | 1,5,2 | 4,5", "cell C3: values under no header"),
        ("a,b | 1,2 | 3,4 |  | c,d | u,v", "row 5: a second table"),
        ("a,b", "no rows under its header"),
        ({"a": [1, 2], "b": [1]}, '"b" has 1 values'),
        ({"a": [np.inf, 1]}, "'inf' is not a number"),
        ([[1, 2], [3]], "equally long rows"),
    ],
)
def test_a_fault_in_a_table_is_named(source, message):
    assert message in refusal(table_from, source)


def test_options_and_finding_columns():
    file = csv("a,level,Cost,x | p,low,1,0 | q,high,2,0")
    options = SheetOptions(legend={"low": 0, "high": 1}, mesh_columns=("a",), skip_columns=("D",))
    table = table_from(file, options)
    assert columns(table) == {"a": ["p", "q"], "level": [0, 1], "Cost": [1, 2]}
    assert (table.categorical, table.without(["LEVEL"]).codes().tolist()) == ([0], [[0, 1], [1, 2]])
    assert table_from(file, SheetOptions(label_columns=("level",))).rows == ("low", "high")
    with pytest.raises(InputError, match='Did you mean "Cost"'):
        table.column("costs")


def test_tables_in_python():
    assert columns(table_from(CLEAN)) == CLEAN
    values = np.array([[1.234, np.nan], [1e-20, 3]])
    np.testing.assert_array_equal(table_from(values).codes(), values)
    pandas = pytest.importorskip("pandas")
    table = table_from(pandas.DataFrame(CLEAN, index=["I", "II", "III"]).convert_dtypes())
    assert (table.rows, columns(table)) == (("I", "II", "III"), CLEAN)
    assert matrix_from(pandas.DataFrame(SIMILAR))[1].tolist() == SIMILAR


def test_the_papers_tables():
    cities, dies = (table_from(shared(f"methods/{n}.csv")) for n in ("cities", "die-cases"))
    assert (cities.rows[0], cities.codes()[0, 2:].tolist()) == (
        "Shanghai",
        [27.82, 950.06, 19.33, 16000],
    )
    assert (dies.categorical, dies.column("tolerance_mm").values[0]) == ([0, 4, 5, 6], 0.03)


@pytest.mark.parametrize(
    "text",
    [
        ",A,B,C | A,1,0.5,0.2 | B,0.5,1,0.3 | C,0.2,0.3,1 | Mean,0.57,0.6,0.5",
        "Systems |  | ;C;B;A;Notes | A;20%;0,5;-;x | B;0,3;-;0,5; | C;-;0,3;0,2;",
        ",A,B | B,0.5 | C,0.2,0.3",
        ",B,C | A,0.5,0.2 | B,,0.3",
        "A,1 | B,0.5,1 | C,0.2,0.3,1",
        "A | B,0.5 | C,0.2,0.3",
        "A,B,C | 1,0.5,0.2 | 0,1,0.3 | 0,0,1",
    ],
)
def test_a_matrix_whole_or_as_a_triangle(text):
    names, matrix = matrix_from(csv(text))
    assert (names, matrix.tolist()) == (("A", "B", "C"), SIMILAR)


@pytest.mark.parametrize("extension", ["csv", "tsv", "xlsx"])
@pytest.mark.parametrize("names", [("=A", "2024", "Total"), ("1", "2", "3"), ("0.5", "Mesh", "x")])
def test_a_written_matrix_reads_back(extension, names):
    written = write_table(*SimilarityMatrix(names, np.array(SIMILAR) ** 0.5).table(), extension)
    read = matrix_from(File(f"matrix.{extension}", written))
    assert (read[0], read[1].tolist()) == (names, (np.array(SIMILAR) ** 0.5).tolist())


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (",A,B | A,0,0.5 | B,0.5,0", "If these are distances"),
        (",A,B | A,1,0.5 | B,0.4,1", 'cell C2: the similarity of "A" to "B" is 0.5 here and 0.4'),
        (",A,B | A,100,50 | B,50,100", "give the range with --scale"),
        (",A,B | A,1,high | B,0.4,1", "cell C2: 'high' is not a number"),
        (",A,B,C | A,1 | B,0.5,1 | C,,0.3,1", '"A" to "C" is not given'),
        (",A,B | A,1,0.5 | B,0.5,1 | C,0.7,0.7", "3 rows and 2 columns"),
        (",A,B | A,1,0.5 | C,0.5,1", '"C" is only on one side'),
        (",Max | Notes,1", "0 rows"),
        (np.ones((2, 3)), "2 rows and 3 columns"),
    ],
)
def test_a_fault_in_a_matrix_is_named(source, message):
    assert message in refusal(matrix_from, source)


CELLS = [
    "",
    "",
    "1",
    "0.5",
    "1.000",
    "2,5 €",
    "5 kg",
    "A",
    "B",
    "Total",
    "Notes",
    "id",
    "?",
    "1e999",
]


@settings(max_examples=150)
@given(st.lists(st.lists(st.sampled_from(CELLS), max_size=4), max_size=6))
def test_any_sheet_is_read_or_refused(rows):
    file = csv("\n".join(map(";".join, rows)))
    with suppress(InputError):
        table = table_from(file)
        assert table.codes().shape == (len(table.rows), len(table.columns))
    with suppress(InputError):
        names, matrix = matrix_from(file)
        assert (matrix == matrix.T).all()
        assert matrix.diagonal().tolist() == [1] * len(names)


def test_a_base_as_a_table(base):
    sheet = (
        "Module,Function,A,B,C | Sales,Quotes,1,0,? | Sales,Orders,0.5,0.2,? | Fin,GL,0,1,1 "
        "| Fin,Ledger,0.4,0.6,0 |  | System,Cost,Vendor,Fin | A,10,X,1 | B,20,x, | C,ask,,"
    )
    kmgraph.import_(base, csv(sheet))
    table = base_table(snapshot := base.snapshot())
    assert (table.rows, columns(table)) == (
        ("A", "B", "C"),
        {
            "Sales": [0.75, 0.1, None],
            "Fin (module)": [0.2, 0.8, 0.5],
            "Cost": [10, 20, None],
            "Vendor": ["X", "X", None],
            "Fin": [1, None, None],
        },
    )
    assert table.notices == ('"Cost" is not a number for "C", and counts as missing there.',)
    aim = aim_at(snapshot, csv("Function,Target | Quotes,0.8 | GL,1 | Unheard of,1"))
    assert ScoreColumns.of(snapshot).profile(aim.columns, aim.levels).tolist() == [0.4, 0.5]

    kmgraph.link_add(base, "GL", "Ledger")
    joined = columns(base_table(base.snapshot(), "function", attributes=False))
    assert joined == {"Quotes": [1, 0, None], "Orders": [0.5, 0.2, None], "GL": [0.4, 1, 1]}

"""Encodings, separators, limits and damage."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kmgraph import limits
from kmgraph.errors import KmgraphError, LimitError
from kmgraph.file import File
from kmgraph.model.names import fold
from tests.files import EXAMPLE
from tests.formats.sheets.sheets import (
    Styled,
    edited,
    ods,
    ods_of,
    parts_of,
    paths,
    perfections,
    read,
    refusal,
    told,
    xls,
    xlsx,
    zipped,
)

CLEAN = (EXAMPLE / "meshes.csv").read_text()
ROWS = [["Module", "Function", "A"], ["Sales", Styled("Quotes", 1), 0.5], [None, "Orders", "no"]]


@pytest.mark.parametrize(
    ("label", "encoding"),
    [
        ("Qualitätsprüfung", "utf-8"),
        ("Qualitätsprüfung", "utf-8-sig"),
        ("Qualitätsprüfung", "utf-16"),
        ("Qualitätsprüfung", "utf-16-le"),
        ("Qualitätsprüfung", "cp1252"),
        ("Contrôle qualité", "cp1252"),
        ("Kontrola jakości łączna", "cp1250"),
        ("Контроль качества", "cp1251"),
        ("质量检验管理", "gbk"),
        ("品質管理システム", "cp932"),
    ],
)
def test_one_label_among_many_numbers_shows_the_encoding(label, encoding):
    content = CLEAN.replace("Purchase audit", label).encode(encoding)
    assert read(File("sheet.csv", content)).scorecard.rows[2][1] == label


@pytest.mark.parametrize(
    ("separator", "mark", "line_end"),
    [(";", ",", "\r\n"), ("\t", ",", "\n"), ("|", ".", "\r"), (", ", ".", "\n")],
)
def test_separators_decimal_marks_and_line_ends(separator, mark, line_end):
    text = CLEAN.translate({ord(","): separator, ord("."): mark, ord("\n"): line_end})
    assert read(File("sheet.txt", text.encode())).scorecard == read(CLEAN).scorecard


def test_an_unclosed_quote_does_not_swallow_the_rest():
    assert "row 3: a cell's quotation marks" in str(refusal('Function,A\na,1\n"b,1\nc,0'))


def test_a_workbook_is_known_by_its_content():
    assert paths(File("old.xls", xlsx({"S": ROWS}).content)) == ["Sales/Quotes", "Sales/Orders"]
    assert "rename it to .csv" in str(refusal(File("text.xlsx", CLEAN.encode())))


def test_hidden_rows_are_read_and_pointed_out():
    def hide(workbook):
        workbook["S"].row_dimensions[3].hidden = True

    reading = read(xlsx({"S": ROWS}, change=hide))
    assert len(reading.scorecard.rows) == 2
    assert "cell B3: hidden" in told(reading.understood.notices)


def ods_row(cells, repeats=1):
    return f'<table:table-row table:number-rows-repeated="{repeats}">{cells}</table:table-row>'


def ods_cell(text, repeats=1):
    content = f"<text:p>{text}</text:p>" if text else ""
    return (
        f'<table:table-cell table:number-columns-repeated="{repeats}">{content}</table:table-cell>'
    )


def ods_table(*rows, **keywords):
    return ods_of(f"<table:table>{''.join(rows)}</table:table>", **keywords)


def test_repeated_cells_in_ods_count_only_where_they_hold_something():
    file = ods_table(
        ods_row(ods_cell("Function") + ods_cell("A") + ods_cell("B") + ods_cell("", 16_000)),
        ods_row(ods_cell("Quotes") + ods_cell("yes", 2)),
        ods_row(ods_cell("", 16_384), 10**6),
    )
    assert perfections(file) == {"Quotes": [1, 1]}


def far_cell(workbook):
    workbook["S"]["XFD1048576"] = 1


ENTITY = '<!DOCTYPE a [<!ENTITY a "aaaa">]>'
PAST_A_LIMIT = {
    "far cell": lambda: xlsx({"S": ROWS}, change=far_cell),
    "far cell in xls": lambda: xls({"S": [*ROWS, *[[]] * 60_000, [None] * 255 + [1]]}),
    "merge": lambda: edited(xlsx({"S": ROWS}, [(1, 2, 0, 0)]), ('"A2:A3"', '"A2:XFD1048576"')),
    "repeats": lambda: ods_table(ods_row(ods_cell("1", 10**9), 10**9)),
    "entities in ods": lambda: ods_table(ods_row(ods_cell("&a;")), prolog=ENTITY),
    "entities in xlsx": lambda: edited(xlsx({"S": ROWS}), ("<worksheet ", f"{ENTITY}<worksheet ")),
    "separators": lambda: "," * (limits.CELLS + 1),
    "lines": lambda: "a\n" * (limits.SHEET_ROWS + 1),
    "ragged": lambda: "a," * 10_000 + "\na" * 1_000,
    "path": lambda: "Function,A\n" + "a > " * limits.LAYERS + "b,1",
    "indents": lambda: "Function,A" + "".join(f"\n{'  ' * n}a,y" for n in range(limits.LAYERS + 1)),
}


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_a_file_past_a_limit_is_refused(case):
    error = refusal(PAST_A_LIMIT[case]())
    assert isinstance(error, LimitError)
    assert "limit" in str(error)


@pytest.mark.parametrize("limit", ["UNPACKED_BYTES", "WORKBOOK_ELEMENTS"])
def test_a_workbook_that_unpacks_too_far_is_refused(limit, monkeypatch):
    file = xlsx({"S": ROWS})
    monkeypatch.setattr(limits, limit, 100)
    assert isinstance(refusal(file), LimitError)


def assert_sound_or_refused(file, **options):
    """Any other exception fails the test."""
    with suppress(KmgraphError):
        scorecard = read(file, **options).scorecard
        rows = {tuple(map(fold, path)) for path in scorecard.rows}
        assert len(rows) == len(scorecard.rows)
        assert all(all(path) and path for path in rows)
        assert not any(path[:length] in rows for path in rows for length in range(len(path)))
        for product in scorecard.products:
            assert product.name
            assert len(product.scores) == len(rows)
            assert all(0 <= (score.perfection or 0) <= 1 for score in product.scores if score)


def damaged(content, edits):
    data = bytearray(content)
    for share, length, new in edits:
        start = share * len(data) // 10_000
        data[start : start + length] = new
    return bytes(data)


EDITS = st.lists(
    st.tuples(
        st.integers(0, 10_000),
        st.sampled_from([0, 1, 1, 1, 2, 4, 50, 10**6]),
        st.binary(max_size=4) | st.sampled_from([b"9", b"-1", b'"', b"\xff\xff", b"\n", b","]),
    ),
    min_size=1,
    max_size=3,
)
SOUND = [
    *(build({"S": ROWS}, [(1, 2, 0, 0)]) for build in (xlsx, xls, ods)),
    File("sheet.csv", CLEAN.encode()),
]


@pytest.mark.parametrize("file", SOUND, ids=lambda file: file.extension)
@given(edits=EDITS)
def test_damaged_bytes(file, edits):
    assert_sound_or_refused(File(file.name, damaged(file.content, edits)))


@pytest.mark.parametrize(
    ("file", "part"), [(SOUND[0], "xl/worksheets/sheet1.xml"), (SOUND[2], "content.xml")]
)
@given(edits=EDITS)
def test_damaged_xml(file, part, edits):
    parts = parts_of(file)
    assert_sound_or_refused(zipped(file.name, parts | {part: damaged(parts[part], edits)}))


HEADERS = "|Module|Function|No.|Level|System|Score|Target|Weight|Must|Notes|Cost|A|B|Path|'ID"
TEXTS = (
    "||||1|0|0.5|2|1.1|1e308|-|yes|x|?|a|b|  c|a > b|Total|A|B|Function|Legend|Attributes|'|"
    "\u00ad|1-Jan|#REF!|1 a|1.1 b|50%"
)


@settings(max_examples=400)
@given(
    header=st.lists(st.sampled_from(HEADERS.split("|")), min_size=1, max_size=5),
    rows=st.lists(st.lists(st.sampled_from(TEXTS.split("|")), max_size=5), max_size=8),
    options=st.sampled_from([{}, {"scale": "2"}, {"header_row": 1}, {"mesh_columns": ("A",)}]),
)
def test_any_jumble_of_cells(header, rows, options):
    assert_sound_or_refused("\n".join(map(",".join, [header, *rows])), **options)


def test_a_guessed_encoding_is_pointed_out():
    content = CLEAN.replace("Purchase audit", "Prüfung").encode("cp1252")
    assert "CSV UTF-8" in told(read(File("sheet.csv", content)).understood.notices)
    assert not read(CLEAN).understood.notices

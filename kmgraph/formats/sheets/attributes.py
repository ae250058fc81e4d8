"""Tables with one row per mesh, of attributes such as cost and vendor."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from kmgraph.formats.sheets import amounts, cells
from kmgraph.formats.sheets.grid import Grid
from kmgraph.formats.sheets.report import Report, at_cells
from kmgraph.formats.sheets.scores import Key, explain_broken
from kmgraph.formats.sheets.vocabulary import (
    ATTRIBUTE_WORD,
    ATTRIBUTES,
    LABELS,
    OWNERS,
    Heading,
    heading,
    names_total,
    plain,
)
from kmgraph.model.names import fold, tidy

Value = bool | int | float | str

_TRUTHS = {"yes": True, "true": True, "ja": True, "no": False, "false": False, "nein": False}
_TITLE_ROWS = 10


@dataclass(frozen=True)
class AttributeTable:
    """Where a table of attributes is. `column` names the meshes."""

    grid: Grid
    header_row: int
    column: int
    body: Sequence[int]


def attribute_table(
    grid: Grid, rows: Sequence[int], meshes: Collection[str], key: Key, title: str = ""
) -> AttributeTable | None:
    """Return the table of attributes on `rows`, or None if they could be anything else.

    `meshes` are the folded names of the meshes nearby, and `title` is the text above the rows.
    """
    declared = bool(ATTRIBUTES.fullmatch(plain(title)))
    for start, header_row in enumerate(rows[:_TITLE_ROWS]):
        header, body = grid.rows[header_row], rows[start + 1 :]
        filled = [column for column, text in enumerate(header) if text]
        declared = declared or bool(ATTRIBUTES.fullmatch(plain(header[filled[0]])))
        if len(filled) > 1 or (filled[0] and grid.rows[rows[-1]][filled[0] - 1]):
            break
    else:
        return None
    if not body or (not declared and any(heading(header[column]) in LABELS for column in filled)):
        return None
    first = next(column for column, text in enumerate(grid.rows[body[0]]) if text)

    def known(column: int) -> int:
        return sum(fold(cells.name(grid.rows[row][column])) in meshes for row in body)

    named = [column for column in filled if heading(header[column]) is Heading.MESH]
    if named and heading(header[first]) not in OWNERS and not (declared and not header[first]):
        first = named[0]
    column = max([first, *filled[:3]], key=known) if meshes else first
    others = [other for other in filled if other != column]
    listed = bool(meshes) and 2 * known(column) > len(body)
    if not others or not (listed or heading(header[column]) in OWNERS):
        return None
    # "Cost" heads an attribute whatever it holds. "Cost accounting" may well be a function.
    scores = {
        other
        for other in others
        if not ATTRIBUTE_WORD.fullmatch(plain(header[other]))
        and _could_be_scores((grid.rows[row][other] for row in body), key)
    }
    usual = any(ATTRIBUTE_WORD.search(plain(header[c])) for c in others if c not in scores)
    if listed and not key.recognises(header[others[0]]):
        found = declared or usual or len(scores) < 3
    else:
        found = declared or (usual and 2 * len(scores) <= len(others))
    return AttributeTable(grid, header_row, column, body) if found else None


def _could_be_scores(texts: Iterable[str], key: Key) -> bool:
    filled = list(filter(None, texts))
    scores = sum(key.recognises(text) and (cells.number(text) or 0) <= 100 for text in filled)
    return 2 * scores >= len(filled)


def read_attributes(
    tables: Iterable[AttributeTable], meshes: Iterable[str], report: Report
) -> dict[str, dict[str, Value]]:
    """Return each mesh's attributes, under the name that it has among `meshes`."""
    spellings = {fold(mesh): mesh for mesh in meshes}
    attributes: dict[str, dict[str, Value]] = {}
    for table in tables:
        grid = table.grid
        mark = amounts.decimal_mark(grid, table.body, outlined=True)
        owners = {}
        for row in table.body:
            mesh = cells.name(grid.rows[row][table.column])
            is_late = row != table.body[0] and row in table.body[-_TITLE_ROWS:]
            if (
                is_late
                and fold(mesh) not in spellings
                and names_total(grid.rows[row][table.column])
            ):
                report.skip(grid.at_rows(row), f"a total: {cells.quote(mesh)}")
            elif mesh and sum(map(bool, grid.rows[row])) > 1:
                owners[row] = spellings.setdefault(fold(mesh), mesh)
            else:
                report.skip(grid.at_rows(row), "names no mesh, or gives it no attribute")
        for column, header in enumerate(grid.rows[table.header_row]):
            if column == table.column:
                continue
            if not header:
                if any(grid.rows[row][column] for row in owners):
                    report.fail(grid.at_cell(table.header_row, column), "name this attribute.")
                continue
            for row, value in _read_column(grid, owners, column, header, mark, report):
                known = attributes.setdefault(owners[row], {})
                if known.setdefault(cells.name(header), value) != value:
                    report.fail(
                        grid.at_cell(row, column),
                        f"{owners[row]} already has another {cells.name(header)}. Keep one.",
                    )
    return attributes


def _read_column(
    grid: Grid, rows: Iterable[int], column: int, header: str, mark: str, report: Report
) -> list[tuple[int, Value]]:
    values: list[tuple[int, Value]] = []
    currencies, told = set(), False
    for row in rows:
        text = grid.rows[row][column]
        money = amounts.amount_in(text)
        if cells.is_literal(text):
            values.append((row, text[1:]))
        elif amounts.is_missing(text):
            continue
        elif broken := explain_broken(text):
            report.fail(grid.at_cell(row, column), broken)
        elif plain(header) in ("version", "release") and not cells.is_literal(header):
            values.append((row, str(text)))
        elif money and not money.unit:
            currencies |= {money.currency.upper()} - {""}
            values.append((row, value := _value(money.ungrouped(mark), text)))
            if money.is_in_doubt(mark):
                report.fail(grid.at_cell(row, column), amounts.doubt_about(text))
            elif money.is_in_doubt("") and not told:
                told = True
                report.notice(
                    grid.at_cell(row, column), amounts.mark_used(mark, text, float(value))
                )
        else:
            values.append((row, _TRUTHS.get(fold(text), _value(text, text))))
    texts = [row for row, v in values if isinstance(v, str) and grid.rows[row][column][0] != "'"]
    counted = [row for row, v in values if not isinstance(v, str | bool)]
    counted += [row for row in texts if (a := amounts.amount_in(grid.rows[row][column])) and a.unit]
    if texts and 2 * len(counted) >= len(values):
        report.notice(
            at_cells(grid, [(row, column) for row in texts]),
            "kept as text, which no limit or sum can use. For a number, write only its digits, "
            "and put the unit in the header.",
        )
    if len(currencies) > 1:
        report.fail(
            grid.at_column(column),
            f"{cells.quote(header)} mixes {' and '.join(sorted(currencies))}. Use one currency.",
        )
    return values


def _value(figure: str, text: str) -> Value:
    """Return `figure` as a number, or else `text`. Codes such as 007 and 24/7 stay text."""
    number = cells.number(figure)
    if number is None or re.match(r"0[0-9]|.*[/a-df-z]", figure):
        return tidy(text)
    return int(figure) if re.fullmatch(r"-?[0-9]+", figure) else number

"""Any table with a row for each case, to learn from."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from kmgraph.errors import InputError
from kmgraph.formats.sheets import amounts, cells
from kmgraph.formats.sheets.data_columns import ColumnReader
from kmgraph.formats.sheets.footers import rounding
from kmgraph.formats.sheets.grid import Grid, letter
from kmgraph.formats.sheets.options import SheetOptions
from kmgraph.formats.sheets.report import Report, at_cells
from kmgraph.formats.sheets.vocabulary import ASIDE, Heading, heading, names_total, plain
from kmgraph.model.data_table import DataColumn, DataTable, numbered_apart
from kmgraph.model.names import SEPARATOR, did_you_mean, fold, nearest

_ROWS_SEARCHED = 60
_FOOTER_ROWS = 8
_COLUMNS_COMPARED = 3
_NAME = re.compile(r"(\w+ )?(name|id|no|nr)|unnamed: 0")
_COUNTED = re.compile(r"case|row|record|rule|sample|project|observation")
_YEAR = re.compile(r"(19|20)[0-9]{2}")


def data_table_on(grid: Grid, options: SheetOptions) -> DataTable:
    """Return the table on a sheet, without the titles, notes and totals around it."""
    report = Report.about(grid)
    rows = filled_rows(grid)
    start = header_among(grid, rows, options)
    for row in rows[:start]:
        report.notice(grid.at_rows(row), "left out: above the header")
    header = grid.rows[rows[start]]
    if not options.header_row and _is_data(header, [grid.rows[r] for r in rows[start + 1 :][:200]]):
        report.notice(grid.at_rows(rows[start]), "read as data, since it is like the rows below")
        headers = [f"Column {letter(column)}" for column in range(len(header))]
        return data_table_of(grid, headers, _cases(grid, [], rows[start:], report), options, report)
    body = rows[start + 1 :]
    units = [""] * len(header)
    if _gives_units(grid, body):
        report.notice(grid.at_rows(body[0]), "read as the units of the columns")
        units, body = grid.rows[body[0]], body[1:]
    body = _cases(grid, header, body, report)
    return data_table_of(grid, header, body, options, report, units)


def _is_data(first: list[str], below: list[list[str]]) -> bool:
    """Whether a table has no header. Years, and 1, 2, 3 above decimals, do name columns."""
    if not below:
        return False
    figures = [text for text in first if is_figure(text) and not _YEAR.fullmatch(text)]
    if not any(map(is_figure, below[0])) and not figures:
        others = [texts for texts in below if texts != first]
        again = sum(
            any(text == texts[at] for texts in others) for at, text in enumerate(first) if text
        )
        return again > 1 and 2 * again > sum(map(bool, first))
    counts = [[str(n) for n in range(start, start + len(figures))] for start in (0, 1)]
    if figures in counts and any(re.search(r"[.,]", text) for text in below[0]):
        return False
    return 2 * len(figures) > sum(map(is_figure, below[0]))


def filled_rows(grid: Grid) -> list[int]:
    """Return the rows that hold something. Raises `InputError` if none does."""
    if rows := [row for row, texts in enumerate(grid.rows) if any(texts)]:
        return rows
    raise InputError(f"{grid.title} is empty.")


def is_figure(text: str) -> bool:
    """Whether a cell holds a number, with or without a currency."""
    return _figure(text, ".") is not None


def _figure(text: str, mark: str) -> float | None:
    amount = amounts.amount_in(text)
    return cells.number(amount.ungrouped(mark) if amount and not amount.unit else text)


def header_among(grid: Grid, rows: Sequence[int], options: SheetOptions) -> int:
    """Return the place among `rows` of the first that spans the table, unless it only groups."""
    if options.header_row is not None:
        if options.header_row - 1 not in rows:
            raise InputError(f"{grid.title}: --header-row {options.header_row} is empty.")
        return rows.index(options.header_row - 1)
    sample = [grid.rows[row] for row in rows[:_ROWS_SEARCHED]]
    counts = [sum(map(bool, texts)) for texts in sample]
    widest = max(counts)
    for place, texts in enumerate(sample[:-1]):
        corner = not texts[0] and counts[place] == widest - 1
        if 2 * counts[place] <= widest and not corner:
            continue
        apart = rows[place + 1] > rows[place] + 1
        outdone = counts[place + 1] > counts[place] + corner or (
            apart and counts[place + 1] == counts[place] == 2 and len(sample) > place + 2
        )
        is_property = counts[place] == 2 and next(filter(None, texts)).endswith(":")
        if not is_property and not (outdone and not any(map(is_figure, sample[place + 1][:50]))):
            return place
    return 0


def _gives_units(grid: Grid, body: Sequence[int]) -> bool:
    """Whether the first row has only short words, each above a number."""
    if len(body) < 3:
        return False
    first, *others = (grid.rows[row] for row in body[:3])
    units = [
        len(text) <= 12 and not is_figure(text) and all(is_figure(row[at]) for row in others)
        for at, text in enumerate(first)
        if not amounts.is_missing(text)
    ]
    return all(units) and (len(units) > 1 or (bool(units) and not first[0]))


def _cases(grid: Grid, header: list[str], body: Sequence[int], report: Report) -> list[int]:
    """Return the rows that are not the header again, a note or a total."""
    kept: list[int] = []
    is_wide = sum(map(bool, header or grid.rows[body[0]])) > 2
    explaining = False
    late = min(body[-_FOOTER_ROWS:], default=0)
    for row in body:
        texts = grid.rows[row]
        first = next(filter(None, texts))
        apart = not any(grid.rows[row - 1])
        alone = texts.count("") == len(texts) - 1 and first is texts[0] and not is_figure(first)
        if apart:
            explaining = bool(kept and ASIDE.fullmatch(plain(first.partition(":")[0])))
        if texts == header:
            reason = "the header again"
        elif explaining or (alone and (is_wide or (apart and row == body[-1]))):
            reason = f"{cells.quote(first)} has no values, or is a note"
        elif kept and _is_total(grid, row, kept, is_late=row >= late):
            reason = "it sums up other rows"
        elif apart and kept and not alone and _is_another_header(texts, grid.rows[kept[-1]]):
            report.fail(
                grid.at_rows(row), "a second table starts here. Give it a sheet of its own."
            )
            break
        else:
            kept.append(row)
            continue
        report.notice(grid.at_rows(row), f"left out: {reason}")
    return kept


def _is_another_header(texts: list[str], above: list[str]) -> bool:
    pairs = zip(texts, above, strict=True)
    words = [text for text, over in pairs if is_figure(over) and not amounts.is_missing(text)]
    return len(words) > 1 and not any(map(is_figure, texts))


def _is_total(grid: Grid, row: int, above: Sequence[int], *, is_late: bool) -> bool:
    """Whether a row sums up others. Average may also be a category, as it is beside Good."""
    texts = grid.rows[row]
    first = next(filter(None, texts))
    apart = not any(grid.rows[row - 1])
    if not (first[0].isalpha() and names_total(first)):
        unnamed = is_late and (apart or not texts[0]) and len(above) > 2 and is_figure(first)
        return unnamed and _results(grid, texts, above, [np.sum])
    others = [grid.rows[other] for other in above[-_ROWS_SEARCHED:]]
    if any(other[texts.index(first)] == first for other in others):
        return False
    if apart or re.search("total|sum", plain(first)):
        return True
    formulas: list[Callable[..., Any]] = [np.mean, np.median, np.min, np.max, np.std, len]
    formulas.append(partial(np.std, ddof=1))
    return is_late and _results(grid, texts, above, formulas)


def _results(
    grid: Grid, texts: list[str], above: Sequence[int], formulas: Sequence[Callable[..., Any]]
) -> bool:
    """Whether a row's first few numbers all follow from the rows above by one of the formulas."""
    mark = amounts.decimal_mark(grid, above, outlined=False)
    columns = []
    for at in islice((at for at, text in enumerate(texts) if is_figure(text)), _COLUMNS_COMPARED):
        values = np.array([_figure(grid.rows[row][at], mark) for row in above], np.float64)
        if len(values := values[~np.isnan(values)].clip(-1e100, 1e100)) > 1:
            columns.append((_figure(texts[at], mark), rounding(texts[at], rounded=True), values))
    return bool(columns) and any(
        all(abs(formula(values) - shown) <= slack for shown, slack, values in columns)
        for formula in formulas
    )


def data_table_of(
    grid: Grid,
    header: Sequence[str],
    body: Sequence[int],
    options: SheetOptions,
    report: Report,
    units: Sequence[str] = (),
) -> DataTable:
    """Return the table that is known to be on the rows in `body`."""
    if not body:
        raise InputError(f"{grid.title} has no rows under its header.")
    reader = ColumnReader(grid, body, options.legend, report)
    names = [cells.name(text) for text in header]
    skipped, labels, wanted = (
        [_find(grid, names, given) for given in option]
        for option in (options.skip_columns, options.label_columns, options.mesh_columns)
    )
    used = [
        column
        for column, name in enumerate(names)
        if column not in skipped and (name or any(reader.texts(column)))
    ]
    if not labels and len(used) > 1:
        ids: list[int] = []
        for place, column in enumerate(used):
            name, leads = names[column], place == len(ids) < 2
            could = leads or place < 2 or _NAME.fullmatch(plain(name))
            leads = leads and (not ids or is_figure(reader.texts(ids[0])[0]))
            is_free = could and column not in wanted and len(ids) < len(used) - 1
            if is_free and _names_rows(name, reader.texts(column), leads=leads):
                ids.append(column)
        labels = sorted(ids, key=lambda column: is_figure(reader.texts(column)[0]))[:1]
        for column in ids:
            said = "read as the names of the rows" if column in labels else "left out: an id"
            report.notice(grid.at_column(column), said)
        used = [column for column in used if column not in ids]
    used = [column for column in used if column not in labels]
    for column in used:
        if not names[column] and column > min([*used, *labels]):
            filled = [row for row in body if grid.rows[row][column]]
            if 2 * len(filled) <= len(body):
                report.fail(
                    at_cells(grid, [(row, column) for row in filled]),
                    "values under no header. Name the column, or leave it out with --skip-column. "
                    "In delimited text, a value that holds the separator needs quotation marks.",
                )
    columns = []
    titles = numbered_apart(names[column] or f"Column {letter(column)}" for column in used)
    for column, title in zip(used, titles, strict=True):
        if column not in wanted and _is_notes(title, reader.texts(column)):
            report.notice(grid.at_column(column), "left out: notes (--mesh-column keeps it)")
            continue
        read = reader.read(column, title)
        unit = units[column].strip("[]()") if units and read.is_numeric else ""
        columns.append(DataColumn(title, read.values, read.unit or unit))
    if not columns:
        report.fail(grid.title, "no column is left to learn from.")
    if report.problems:
        raise report.error(grid.file)
    rows = tuple(f"Row {row + 1}" for row in body)
    if labels:
        parts = zip(*map(reader.texts, labels), strict=True)
        given = (SEPARATOR.join(map(cells.name, filter(None, part))) for part in parts)
        rows = numbered_apart(name or row for name, row in zip(given, rows, strict=True))
    return DataTable(grid.file, rows, tuple(columns), report.said())


def _is_notes(name: str, texts: Sequence[str]) -> bool:
    filled = list(islice(filter(None, texts), _ROWS_SEARCHED))
    return heading(name) is Heading.NOTES and 2 * sum(map(is_figure, filled)) <= len(filled)


def _find(grid: Grid, names: Sequence[str], given: str) -> int:
    for choices in (names, [letter(column) for column in range(len(names))]):
        if fold(given) in (keys := [fold(choice) for choice in choices]):
            return keys.index(fold(given))
    hint = did_you_mean(nearest(given, filter(None, names)))
    raise InputError(f"{grid.title} has no column {cells.quote(given)}.{hint}")


def _names_rows(name: str, texts: Sequence[str], *, leads: bool) -> bool:
    """Whether a column tells the rows apart, and says nothing else about them."""
    filled = list(filter(None, texts))
    if plain(name) in ("id", "name") or name == "#":
        return True
    if not filled or len(set(filled)) < len(filled):
        return False
    if not all(text.isdecimal() and len(text) < 16 for text in filled):
        sample = filled[:_ROWS_SEARCHED]
        counted = sum(bool(is_figure(text) or amounts.amount_in(text)) for text in sample)
        is_named = heading(name) in (Heading.ID, Heading.MESH) or _NAME.fullmatch(plain(name))
        return bool(is_named or (leads and 2 * counted < len(sample)))
    rising = bool((np.diff(np.array(filled, np.float64)) > 0).all())
    is_id = heading(name) is Heading.ID or _NAME.fullmatch(plain(name))
    return bool(is_id or (leads and rising and _COUNTED.fullmatch(plain(name) or "row")))

"""Any table with a row for each case, to learn from."""

import re
from collections.abc import Sequence
from itertools import islice

import numpy as np

from kmgraph.errors import InputError
from kmgraph.formats.sheets import amounts, cells
from kmgraph.formats.sheets.data_columns import ColumnReader
from kmgraph.formats.sheets.grid import Grid, letter
from kmgraph.formats.sheets.options import SheetOptions
from kmgraph.formats.sheets.report import Report
from kmgraph.formats.sheets.vocabulary import ASIDE, TOTAL_FILLER, Heading, heading, plain
from kmgraph.model.data_table import DataColumn, DataTable, numbered_apart
from kmgraph.model.names import SEPARATOR, did_you_mean, fold, nearest

_ROWS_SEARCHED = 60
_NAME = re.compile(r"(\w+ )?(name|id|no|nr)|unnamed: 0")
_COUNTED = re.compile(r"case|row|record|rule|sample|project|observation")
_STATISTIC = re.compile(r"\b(median|min(imum)?|count|std|st ?dev|standard deviation)\b")
_YEAR = re.compile(r"(19|20)[0-9]{2}")


def data_table_on(grid: Grid, options: SheetOptions) -> DataTable:
    """Return the table on a sheet, without the titles, notes and totals around it."""
    report = Report.about(grid)
    rows = filled_rows(grid)
    start = header_among(grid, rows, options)
    for row in rows[:start]:
        report.notice(grid.at_rows(row), "left out: above the header")
    header = grid.rows[rows[start]]
    figures = [text for text in header if is_figure(text) and not _YEAR.fullmatch(text)]
    below = [text for row in rows[start + 1 : start + 2] for text in grid.rows[row]]
    counting = figures in (
        [str(n) for n in range(first, first + len(figures))] for first in (0, 1)
    ) and any(re.search(r"[.,]", text) for text in below)
    if not options.header_row and not counting and 2 * len(figures) > sum(map(is_figure, below)):
        report.notice(grid.at_rows(rows[start]), "read as data, since it holds numbers")
        headers = [f"Column {letter(column)}" for column in range(len(header))]
        return data_table_of(grid, headers, _cases(grid, [], rows[start:], report), options, report)
    body = rows[start + 1 :]
    units = [""] * len(header)
    if _gives_units(grid, body):
        report.notice(grid.at_rows(body[0]), "read as the units of the columns")
        units, body = grid.rows[body[0]], body[1:]
    body = _cases(grid, header, body, report)
    return data_table_of(grid, header, body, options, report, units)


def filled_rows(grid: Grid) -> list[int]:
    """Return the rows that hold something. Raises `InputError` if none does."""
    if rows := [row for row, texts in enumerate(grid.rows) if any(texts)]:
        return rows
    raise InputError(f"{grid.title} is empty.")


def is_figure(text: str) -> bool:
    """Whether a cell holds a number, with or without a currency."""
    amount = amounts.amount_in(text)
    return cells.number(amount.ungrouped(".") if amount and not amount.unit else text) is not None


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
        elif kept and first[0].isalpha() and _names_total(first) and _stands_out(grid, row, kept):
            reason = f"{cells.quote(first)} sums up other rows"
        else:
            kept.append(row)
            continue
        report.notice(grid.at_rows(row), f"left out: {reason}")
    return kept


def _names_total(text: str) -> bool:
    return len(text) < 30 and not _STATISTIC.sub("", TOTAL_FILLER.sub("", plain(text))).strip(" /")


def _stands_out(grid: Grid, row: int, above: Sequence[int]) -> bool:
    """Whether a word such as Average is no category of its column, as it is beside Good."""
    texts = grid.rows[row]
    column = texts.index(next(filter(None, texts)))
    others = [grid.rows[other] for other in above[-_ROWS_SEARCHED:]]
    words = [other[column] for other in others if not is_figure(other[column])]
    lacks = any(not text and all(other[at] for other in others) for at, text in enumerate(texts))
    said_total = "total" in plain(texts[column]) and texts[column] not in words
    return lacks or said_total or (len(set(words)) == len(words) and len(above) > 2)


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
        ids = [
            column
            for column in islice(used, min(len(used) - 1, 2))
            if column not in wanted and _names_rows(names[column], reader, column, used[0])
        ]
        labels = sorted(ids, key=lambda column: is_figure(reader.texts(column)[0]))[:1]
        for column in ids:
            said = "read as the names of the rows" if column in labels else "left out: an id"
            report.notice(grid.at_column(column), said)
        used = [column for column in used if column not in ids]
    used = [column for column in used if column not in labels]
    columns = []
    titles = numbered_apart(names[column] or f"Column {letter(column)}" for column in used)
    for column, title in zip(used, titles, strict=True):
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


def _find(grid: Grid, names: Sequence[str], given: str) -> int:
    for choices in (names, [letter(column) for column in range(len(names))]):
        if fold(given) in (keys := [fold(choice) for choice in choices]):
            return keys.index(fold(given))
    hint = did_you_mean(nearest(given, filter(None, names)))
    raise InputError(f"{grid.title} has no column {cells.quote(given)}.{hint}")


def _names_rows(name: str, reader: ColumnReader, column: int, first: int) -> bool:
    """Whether a column tells the rows apart, and says nothing else about them."""
    texts = reader.texts(column)
    filled = list(filter(None, texts))
    if plain(name) in ("id", "name") or name == "#":
        return True
    if not filled or len(set(filled)) < len(filled):
        return False
    if not any(map(is_figure, filled[:_ROWS_SEARCHED])):
        is_named = heading(name) in (Heading.ID, Heading.MESH) or _NAME.fullmatch(plain(name))
        has_units = all(map(amounts.amount_in, filled[:_ROWS_SEARCHED]))
        return bool(is_named or (column == first and not has_units))
    if not all(text.isdecimal() for text in filled):
        return column == first and 2 * sum(map(is_figure, filled)) < len(filled)
    rising = bool((np.diff(np.array(filled, np.float64)) > 0).all())
    is_id = heading(name) is Heading.ID or _NAME.fullmatch(plain(name))
    return bool(is_id or (column == first and rising and _COUNTED.fullmatch(plain(name) or "row")))

"""Finding the table on a sheet: its header, its rows, and the blocks around it."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby, islice

from kmgraph.formats.sheets import cells
from kmgraph.formats.sheets.attributes import AttributeTable, attribute_table
from kmgraph.formats.sheets.grid import Grid
from kmgraph.formats.sheets.report import Report
from kmgraph.formats.sheets.scores import Key
from kmgraph.formats.sheets.vocabulary import (
    ASIDE,
    CROSSES,
    LABELS,
    LEVELS,
    TICKS,
    WORDS,
    Heading,
    heading,
    plain,
    word_key,
)
from kmgraph.model.names import fold

_ROWS_SEARCHED = 60
_CELLS_SAMPLED = 40
_UNDER_A_NAME = (Heading.SCORE, Heading.NOTES, Heading.COMPUTED)


@dataclass(frozen=True)
class Table:
    """A header, the rows below it that hold something, and any tables of attributes nearby."""

    grid: Grid
    header_row: int
    headers: list[str]
    body: list[int]
    attributes: list[AttributeTable]


def find_table(grid: Grid, key: Key, header_row: int | None, report: Report) -> Table | None:
    """Return a sheet's table, or None if no row could be its header. `header_row` counts from 0."""
    if header_row is None:
        header_row = _find_header(grid, key)
        if header_row is None:
            return None
    headers, header_rows = _read_header(grid, header_row, key)
    names = {fold(cells.name(header)) for header in headers if header}
    body: list[int] = []
    attributes: list[AttributeTable] = []
    title = ""
    blanks: list[list[int]] = []
    for filled, run in groupby(range(len(grid.rows)), lambda row: any(grid.rows[row])):
        block = list(run)
        where = grid.at_rows(block[0], block[-1])
        if not filled:
            if block[-1] + 1 < len(grid.rows):
                blanks.append(block)
            continue
        apart = header_row not in block and bool(body or block[0] < header_row)
        if apart and (table := attribute_table(grid, block, names, key, title)):
            attributes.append(table)
        elif apart and body and _is_legend(grid, block, key):
            report.skip(where, f"an explanation: {_start(grid.rows[block[0]])}")
        else:
            for row in block:
                if row > header_rows[-1]:
                    body.append(row)
                elif row < header_rows[0]:
                    report.skip(grid.at_rows(row), f"above the header: {_start(grid.rows[row])}")
        title = _first(grid.rows[block[-1]])
    if blanks:
        others = sum(map(len, blanks[1:]))
        more = f", like {others:,} later row{'s' * (others > 1)}" if others else ""
        report.skip(grid.at_rows(blanks[0][0], blanks[0][-1]), f"blank{more}")
    body = _without_repeated_headers(grid, header_rows, body, key, report)
    return Table(grid, header_row, headers, body, attributes)


def _first(texts: Iterable[str]) -> str:
    return next(filter(None, texts), "")


def _start(texts: Iterable[str]) -> str:
    return cells.quote(_first(texts))


def _sample(texts: Iterable[str]) -> list[str]:
    return list(islice(filter(None, texts), _CELLS_SAMPLED))


def _has_scores(texts: list[str], key: Key) -> bool:
    """Whether a row holds scores. Years and version numbers may well be the names of meshes."""
    filled = _sample(texts)
    scores = sum(
        key.recognises(text)
        and not cells.is_date(text)
        and heading(text) is None
        and (cells.number(text) or 0) <= max(key.scale.high, 100)
        for text in filled[1:]
    )
    return scores > 0 and 3 * scores >= len(filled) - 2


def _names_labels(texts: list[str]) -> bool:
    filled = _sample(texts)
    return any(heading(text) in (*LABELS, *LEVELS) for text in filled[:8] + filled[-8:])


def _is_property(text: str) -> bool:
    """Whether a cell starts a line such as "Author, Kim" above the table."""
    return text.endswith(":") or heading(text) is Heading.ADMINISTRATIVE


def _reach(texts: list[str]) -> int:
    """Count a row's cells. An empty corner counts, as headers often have one."""
    return sum(map(bool, texts)) + texts.index(_first(texts))


def _heads_ticks(grid: Grid, row: int) -> bool:
    """Whether a row's words, such as Yes and No, stand above nothing but ticks."""
    columns = [at for at, text in enumerate(grid.rows[row]) if word_key(text) in WORDS]
    own = {word_key(grid.rows[row][at]) for at in columns}
    below = {word_key(texts[at]) for texts in grid.rows[row + 1 : row + 6] for at in columns} - {""}
    return len(own) > 1 and bool(below) and below <= TICKS | CROSSES and own.isdisjoint(below)


def _find_header(grid: Grid, key: Key) -> int | None:
    """The header is the fullest row before the scores start, unless one says "Function"."""
    rows = list(islice((row for row, texts in enumerate(grid.rows) if any(texts)), _ROWS_SEARCHED))
    widest = max((sum(map(bool, grid.rows[row])) for row in rows), default=0)
    best: tuple[bool, int, int, int] | None = None
    block = 0
    scores_started = False
    for row in rows:
        texts = grid.rows[row]
        count = sum(map(bool, texts))
        block += row > 0 and not any(grid.rows[row - 1])
        if count < 2 and (texts[0] or widest != 2):
            continue
        if count == 2 and _is_property(_first(texts)):
            continue
        known = count > 1 and _names_labels(texts)
        scored = _has_scores(texts, key) and not (known and _heads_ticks(grid, row))
        rank = (known, _reach(texts), block, -row)
        if scored or scores_started:
            takes_over = best is None or (not scored and not best[0] and rank[1] >= best[1])
            best = rank if known and takes_over else best
        elif best is None or rank > best:
            best = rank
        scores_started = scores_started or (scored and 2 * count > widest)
    return None if best is None else -best[3]


def _read_header(grid: Grid, row: int, key: Key) -> tuple[list[str], list[int]]:
    """Return each column's header, and the one or two rows that they are on."""
    headers = grid.rows[row]
    below = grid.rows[row + 1] if row + 1 < len(grid.rows) else []
    above = grid.rows[row - 1] if row else []
    if _are_subheaders(below, headers) and not _has_scores(below, key):
        return _joined(headers, below), [row, row + 1]
    if _are_subheaders(headers, above):
        return _joined(above, headers), [row - 1, row]
    if sum(map(bool, above)) > 1:
        joined = [
            lower or (upper if heading(upper) else "")
            for upper, lower in zip(above, headers, strict=True)
        ]
        if joined != headers:
            return joined, [row - 1, row]
    return headers, [row]


def _are_subheaders(lower: list[str], upper: list[str]) -> bool:
    """Whether `lower` divides the meshes that `upper` names, as in Score, Comment, Score, ..."""
    names = {text for text in upper if text and heading(text) is None}
    under = [fold(low) for up, low in zip(upper, lower, strict=False) if up in names and low]
    if len(names) > 1 and sum(heading(text) is Heading.SCORE for text in under) > 1:
        return True
    divided = [heading(low) for up, low in zip(upper, lower, strict=False) if up in names]
    labelled = _names_labels(upper) and not _first(lower[:1] if lower[:1] != upper[:1] else [])
    return labelled and Heading.SCORE in divided


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    headers, mesh = [], ""
    for above, below in zip(upper, lower, strict=True):
        mesh = (above if heading(above) is None else "") if above else mesh
        if mesh and heading(below) is Heading.SCORE:
            headers.append(mesh)
        elif mesh and heading(below) in _UNDER_A_NAME:
            headers.append(f"{mesh} {below}" if heading(f"{mesh} {below}") else below)
        else:
            headers.append(below or above)
    return headers


def _is_legend(grid: Grid, block: list[int], key: Key) -> bool:
    """Whether a block is headed "Legend" or the like, and is not a module of that name."""
    first = _first(grid.rows[block[0]])
    if not ASIDE.fullmatch(plain(first.partition(":")[0])) or _has_scores(grid.rows[block[0]], key):
        return False
    return all(
        key.recognises(_first(texts)) or not _has_scores(texts, key)
        for texts in (grid.rows[row] for row in block[1:])
    ) and (
        plain(first).startswith(("legend", "légende", "key")) or not _continues(grid, block, key)
    )


def _continues(grid: Grid, block: list[int], key: Key) -> bool:
    """Whether the next rows after a block hold scores, so that it may be their heading."""
    return any(_has_scores(texts, key) for texts in grid.rows[block[-1] + 1 : block[-1] + 4])


def _without_repeated_headers(
    grid: Grid, header_rows: list[int], body: list[int], key: Key, report: Report
) -> list[int]:
    """Drop the header where it is repeated. A module's name in its first cell stays."""
    kept = body
    for header_row in header_rows:
        header = grid.rows[header_row]
        named = [column for column, text in enumerate(header) if text]
        if len(named) < 2 or all(key.recognises(header[column]) for column in named[1:]):
            continue
        corner, last = named[0], fold(header[named[-1]])
        repeats = {
            row
            for row in kept
            if fold(grid.rows[row][named[-1]]) == last
            and all(fold(grid.rows[row][column]) == fold(header[column]) for column in named[1:])
        }
        modules = {
            row
            for row in repeats
            if _first(grid.rows[row][: corner + 1])
            and fold(_first(grid.rows[row])) != fold(header[corner])
        }
        for row in sorted(repeats):
            report.skip(grid.at_rows(row), "the header again")
        kept = [row for row in kept if row not in repeats or row in modules]
        if (
            modules
            and not heading(header[corner])
            and header[corner] != grid.rows[min(modules)][corner]
        ):
            kept.insert(0, header_row)
            modules.add(header_row)
        for row in modules:
            keep = grid.rows[row].index(_first(grid.rows[row])) + 1
            grid.rows[row] = grid.rows[row][:keep] + [""] * (len(header) - keep)
    return kept

"""Forms with one tick column for each answer, such as Yes, Partial and No."""

from dataclasses import replace

from kmgraph.formats.sheets import cells
from kmgraph.formats.sheets.columns import Field, Role
from kmgraph.formats.sheets.entries import Matrix
from kmgraph.formats.sheets.report import at_cells
from kmgraph.formats.sheets.vocabulary import ANSWER, CROSSES, TICKS, heading, plain, word_key

_STRAY_CELLS = 2
_ROWS_BY_CHANCE = 4


def join_answers(matrix: Matrix) -> None:
    """Make one mesh of each run of answer columns. Its word in a row is the ticked header."""
    runs: list[dict[str, Field]] = [{}]
    for column in matrix.columns.fields:
        fits = _is_ticked(matrix, column)
        if not fits or word_key(column.header) in runs[-1]:
            runs.append({})
        if fits:
            runs[-1][word_key(column.header)] = column
    for columns in (list(run.values()) for run in runs if len(run) > 1):
        ticks = [sum(map(_is_tick, row)) for row in zip(*(c.texts for c in columns), strict=True)]
        if any(ticks) and sum(_evidence(matrix, column.header) for column in columns) > 1:
            _join(matrix, columns)
        elif max(ticks) == 1 and sum(ticks) > _ROWS_BY_CHANCE:
            matrix.report.notice(
                at_cells(matrix.grid, [(matrix.table.header_row, c.index) for c in columns]),
                "read as meshes, though no row has two ticks. If they are one mesh's answers, "
                "give each header its perfection with --legend.",
            )


def _is_tick(text: str) -> bool:
    return word_key(text) in TICKS or word_key(text) in CROSSES


def _evidence(matrix: Matrix, header: str) -> int:
    """Return 2 for a header that is a score, and 1 for one that may also name an edition."""
    word = word_key(header)
    if word in matrix.key.legend or (word in matrix.key.words and word not in ("x", "y", "j")):
        return 2
    return int(bool(ANSWER.fullmatch(plain(header))))


def _is_ticked(matrix: Matrix, column: Field) -> bool:
    if column.role not in (Role.MESH, Role.ID) or column.chosen or cells.is_literal(column.header):
        return False
    others = sum(count for text, count in column.counts.items() if not _is_tick(text))
    if _evidence(matrix, column.header):
        return others <= _STRAY_CELLS
    return bool(column.header) and not column.kind and 2 * others <= sum(column.counts.values())


def _join(matrix: Matrix, columns: list[Field]) -> None:
    grid, first = matrix.grid, columns[0].index
    for row in matrix.table.body:
        texts = grid.rows[row]
        filled = [column for column in columns if texts[column.index]]
        if not filled:
            continue
        # A row of numbers stays one, to be judged as a total.
        if len(filled) > 1 and any(cells.number(texts[c.index]) is None for c in filled):
            matrix.report.fail(
                at_cells(grid, [(row, column.index) for column in filled]),
                "more than one answer. Keep one, or give each column with --mesh-column if they "
                "are meshes.",
            )
        text = texts[filled[0].index]
        texts[first] = filled[0].header if _is_tick(text) else text
        matrix.origins[row, first] = (row, filled[0].index)
    above = grid.rows[matrix.table.header_row - 1][first] if matrix.table.header_row else ""
    mesh = replace(columns[0], header=above if above and not heading(above) else "Answer")
    others = [product for product in matrix.products if product not in columns]
    matrix.products = sorted([*others, mesh], key=lambda product: product.index)
    for column in columns:
        column.role = Role.ANSWER
    if "a column for each answer" not in matrix.layout:
        matrix.layout.append("a column for each answer")

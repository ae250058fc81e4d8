"""From a table whose columns have roles to a scorecard, with an account of how it was read."""

from collections.abc import Sequence

from kmgraph.formats.sheets import cells
from kmgraph.formats.sheets.answers import join_answers
from kmgraph.formats.sheets.cautions import check_meshes, check_one_table, check_scale
from kmgraph.formats.sheets.columns import Field, Role
from kmgraph.formats.sheets.entries import Matrix
from kmgraph.formats.sheets.grid import letter
from kmgraph.formats.sheets.report import at_cells
from kmgraph.formats.sheets.rows import read_rows
from kmgraph.formats.sheets.scores import Scored, explain_broken, read_scores
from kmgraph.formats.sheets.targets import read_targets
from kmgraph.formats.sheets.vocabulary import PRODUCT_WORD, ROLE_WORD, Heading, plain
from kmgraph.model.names import fold
from kmgraph.model.scorecard import Product, Scorecard
from kmgraph.progress import Progress

_LEFT_OUT = {
    Role.ID: "identifiers",
    Role.NOTES: "notes",
    Role.COMPUTED: "worked out from other columns",
}


def read_matrix(matrix: Matrix, stem: str, progress: Progress) -> tuple[Scorecard, Scored]:
    """Return a matrix's rows, products and targets. Faults go to its report."""
    progress("Finding the functions", 0, 0)
    check_one_table(matrix)
    check_meshes(matrix)
    join_answers(matrix)
    rows = read_rows(matrix)
    entries, indexes = rows.functions, matrix.score_columns
    if not entries and not matrix.report.problems:
        matrix.report.fail(
            matrix.grid.at_rows(matrix.table.header_row),
            "no functions are listed under the header.",
        )
    texts = [[entry.texts[index] for entry in entries] for index in indexes]
    scored = read_scores(
        texts,
        matrix.key,
        matrix.grid,
        lambda position, column: matrix.place(entries[position], indexes[column]),
        matrix.report,
        products=len(matrix.products),
    )
    check_scale(matrix, texts)
    products: dict[str, tuple[Field, Product]] = {}
    for done, (column, own) in enumerate(zip(matrix.products, texts, strict=False), start=1):
        name = _mesh_name(matrix, column, own, stem)
        product = Product(name, tuple(map(scored.scores.__getitem__, own)))
        first, original = products.setdefault(fold(name), (column, product))
        if name and first is not column:
            _tell_of_repeat(matrix, first, column, same=original.scores == product.scores)
        progress("Reading scores", done, len(matrix.products))
    _tell_of_columns(matrix)
    scorecard = Scorecard(
        tuple(entry.path for entry in entries),
        tuple(product for _, product in products.values() if product.name),
        read_targets(matrix, rows, scored.scores, stem),
    )
    return scorecard, scored


def _mesh_name(matrix: Matrix, column: Field, texts: Sequence[str], stem: str) -> str:
    grid, report, name = matrix.grid, matrix.report, cells.name(column.header)
    if matrix.one_row_per_score:
        return name
    where = grid.at_cell(matrix.table.header_row, column.index)
    declared = column.chosen or cells.is_literal(column.header)
    doubtful = not declared and ROLE_WORD.search(plain(name))
    if broken := explain_broken(column.header):
        report.fail(where, broken)
    elif not name and any(texts):
        report.fail(
            where,
            "the column has scores but no header. Name its mesh, or leave it out with "
            "--skip-column. In delimited text, a label or a decimal that holds the separator "
            "needs quotation marks.",
        )
    elif column.kind is Heading.SCORE and len(matrix.products) == 1:
        report.notice(where, f"{cells.quote(name)} names no mesh, so it is named after the file")
        return stem
    elif doubtful and not (column.kind or grid.turned or PRODUCT_WORD.search(plain(name))):
        report.fail(
            where,
            f"{cells.quote(name)} may not be a mesh. Head it Weight, Must, Minimum or Target if "
            f"it is one of those. {_either_option(column)}",
        )
    elif column.kind or doubtful:
        report.notice(
            where, f"{cells.quote(name)} is read as a mesh. If it is none, --skip-column."
        )
    elif not any(texts):
        report.notice(where, f"the mesh {cells.quote(name)} has no scores")
    return name


def _either_option(column: Field) -> str:
    at = letter(column.index)
    return f"Otherwise give --mesh-column {at} to read it as a mesh, or --skip-column {at}."


def _tell_of_repeat(matrix: Matrix, first: Field, second: Field, *, same: bool) -> None:
    name, row = cells.quote(cells.name(second.header)), matrix.table.header_row
    if same:
        second.role = Role.SKIPPED
    else:
        matrix.report.fail(
            at_cells(matrix.grid, [(row, first.index), (row, second.index)]),
            f"two columns are headed {name}. Rename one, or leave it out with --skip-column.",
        )


def _tell_of_columns(matrix: Matrix) -> None:
    for column in matrix.columns.having(*_LEFT_OUT, Role.SKIPPED):
        header = cells.quote(column.header) if column.header else "no header"
        if column.kind is Heading.PRIORITY and column.scored >= 0.5 and not column.chosen:
            matrix.report.fail(
                matrix.grid.at_cell(matrix.table.header_row, column.index),
                f"{header} may hold weights, ranks or must-haves. Head it Weight if a higher "
                f"number counts more, or Must if it says yes or no. {_either_option(column)}",
            )
        reason = _LEFT_OUT.get(column.role or Role.SKIPPED)
        matrix.report.skip(
            matrix.grid.at_column(column.index),
            f"{header}: {reason} (--mesh-column reads it as a mesh)"
            if reason
            else f"{header}: left out as asked, or a repeat of another column",
        )

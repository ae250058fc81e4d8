"""From a file to a scorecard: choosing the sheet, and putting the steps together."""

from dataclasses import replace

from kmgraph.errors import InputError
from kmgraph.file import File
from kmgraph.formats.sheets import cells, choice
from kmgraph.formats.sheets.attributes import AttributeTable, attribute_table, read_attributes
from kmgraph.formats.sheets.columns import DEMAND_ROLES, Role, assign_roles
from kmgraph.formats.sheets.entries import Matrix
from kmgraph.formats.sheets.files import read_grids
from kmgraph.formats.sheets.grid import Grid, letter
from kmgraph.formats.sheets.matrix import read_matrix
from kmgraph.formats.sheets.options import SheetOptions
from kmgraph.formats.sheets.report import Report
from kmgraph.formats.sheets.results import Column, Reading, Understanding
from kmgraph.formats.sheets.scores import Key, Scored
from kmgraph.formats.sheets.stacking import EVERY_SHEET, stack, sums_up
from kmgraph.formats.sheets.table import Table, find_table
from kmgraph.formats.sheets.vocabulary import LABELS, OWNERS, Heading, heading
from kmgraph.model.names import fold, listed, tidy
from kmgraph.model.scorecard import Scorecard
from kmgraph.progress import Progress, silent

_AS_IT_IS = SheetOptions()


def read_sheet(
    file: File, options: SheetOptions = _AS_IT_IS, *, progress: Progress = silent
) -> Reading:
    """Return the matrix, target or attributes in a workbook or in delimited text.

    Raises `InputError` with every fault in its `problems`: `UnknownWordsError` if some words need
    a legend, and `LimitError` if the file is past a limit.

    >>> reading = read_sheet(File("erp.csv", b"Function;Odoo;SAP\\nStock > Counting;yes;0,8"))
    >>> reading.scorecard.rows
    (('Stock', 'Counting'),)
    >>> [product.scores[0].perfection for product in reading.scorecard.products]
    [1.0, 0.8]
    """
    key = Key(options)
    progress("Reading the file", 0, 0)
    grids = read_grids(file, progress)
    for grid in grids:
        grid.spread_merges(key.recognises)
    chosen = _choose_sheets(file, grids, key, options)
    grid = chosen[0]
    sheets = tuple(other.name for other in grids if other.name is not None)
    if not options.label_columns + options.mesh_columns and (table := _attributes(grid, key)):
        return _read_only_attributes(table, grids, sheets)

    report = Report.about(grid)
    parts: list[tuple[Matrix, Scorecard, Scored]] = []
    for part in chosen:
        own = replace(report, problems=[])
        if found := _lay_out(part, key, options, own):
            parts.append((found, *read_matrix(found, tidy(file.stem), progress)))
        report.problems += own.problems
    if len(parts) < len(chosen):
        raise report.error(file.name)
    for found, card, _ in list(parts):
        if len(parts) > 1 and sums_up(card, [part for part in chosen if part is not found.grid]):
            report.skip(found.grid.title, "a summary of the other sheets")
            parts = [part for part in parts if part[0] is not found]
    matrix, scorecard, _ = parts[0]
    layout = [way for found, _, _ in parts for way in found.layout]
    scales = {scored.scale: found.grid for found, _, scored in reversed(parts)}
    stacked = options.sheet == EVERY_SHEET and grid.name is not None
    if stacked:
        scorecard = stack([(found.grid, card) for found, card, _ in parts], report)
        layout.insert(0, "a sheet for each module")
    for scale, other in scales.items():
        if other is not matrix.grid:
            report.notice(other.title, f"read otherwise than the first sheet: {scale}")
    meshes = [product.name for product in scorecard.products]
    tables = [table for found, _, _ in parts for table in found.table.attributes]
    for other in grids:
        if any(other is part for part in chosen):
            continue
        if table := _attributes(other, key, *meshes):
            tables.append(table)
        else:
            report.skip(other.title, "another sheet")
    for table in tables:
        where = table.grid.at_rows(table.header_row, table.body[-1])
        headers = table.grid.rows[table.header_row]
        names = [cells.name(text) for at, text in enumerate(headers) if text and at != table.column]
        report.notice(where, f"read as attributes of meshes: {listed(names, 10)}")
    scorecard = replace(scorecard, attributes=read_attributes(tables, meshes, report))
    if report.problems:
        raise report.error(file.name)
    turned = matrix.grid.turned
    understood = Understanding(
        sheet=EVERY_SHEET if stacked else grid.name,
        sheets=sheets,
        header_row=(matrix.labels[-1] if turned else matrix.table.header_row) + 1,
        layout=", ".join(dict.fromkeys(layout)) or "a flat list",
        scale=parts[0][2].scale,
        words={word: value for _, _, scored in parts for word, value in scored.words.items()},
        columns=tuple(
            Column(
                str(column.index + 1) if turned else letter(column.index),
                cells.name(column.header),
                str(column.role),
            )
            for column in matrix.columns.fields
        ),
        skipped=tuple(report.skipped),
        notices=tuple(report.notices),
    )
    return Reading(scorecard, understood)


def _attributes(grid: Grid, key: Key, *meshes: str) -> AttributeTable | None:
    """Return a sheet's table of attributes, if that is all that it holds."""
    rows = [row for row, texts in enumerate(grid.rows) if any(texts)]
    if any(heading(text) in LABELS for row in rows[1:20] for text in grid.rows[row][:1]):
        return None
    return attribute_table(grid, rows, set(map(fold, meshes)), key, grid.name or "")


def _read_only_attributes(
    table: AttributeTable, grids: list[Grid], sheets: tuple[str, ...]
) -> Reading:
    grid, report = table.grid, Report.about(table.grid)
    attributes = read_attributes([table], (), report)
    if report.problems:
        raise report.error(grid.file)
    for row in range(table.header_row):
        report.skip(grid.at_rows(row), "above the header")
    for other in grids:
        if other is not grid:
            report.skip(other.title, "another sheet")
    columns = tuple(
        Column(
            letter(index), cells.name(text), "mesh name" if index == table.column else "attribute"
        )
        for index, text in enumerate(grid.rows[table.header_row])
        if text
    )
    understood = Understanding(
        sheet=grid.name,
        sheets=sheets,
        header_row=table.header_row + 1,
        layout="attributes, one row per mesh",
        scale="no scores; a blank means not given",
        words={},
        columns=columns,
        skipped=tuple(report.skipped),
        notices=tuple(report.notices),
    )
    return Reading(Scorecard((), attributes=attributes), understood)


def _choose_sheets(file: File, grids: list[Grid], key: Key, options: SheetOptions) -> list[Grid]:
    """Return the sheets that were asked for, or else the only one that holds a matrix."""
    filled = choice.filled_sheets(file, grids)
    if options.sheet and options.sheet != EVERY_SHEET and grids[0].name is not None:
        return [choice.named_sheet(file, grids, options.sheet)]
    if len(filled) == 1:
        return filled
    found = {grid.name: _meshes_on(grid, key, options) for grid in filled}
    meshes = [mesh for own in found.values() for mesh in own or ()]
    matrices = [
        grid
        for grid in filled
        if found[grid.name] is not None and not _attributes(grid, key, *meshes)
    ]
    choices = choice.main_sheets(matrices) or [grid for grid in filled if _attributes(grid, key)]
    if len(choices) == 1 or (matrices and options.sheet == EVERY_SHEET):
        return choices
    if not choices:
        raise InputError(
            f"{file.name} has no sheet with functions down and scores across. To see why, give "
            f"--sheet one of {choice.listed(grids)}."
        )
    raise InputError(
        f"{file.name} has {len(choices)} sheets that could be imported. Choose one with --sheet, "
        f"or give --sheet '{EVERY_SHEET}' to read each as a module.",
        choice.offers(choices),
    )


def _meshes_on(grid: Grid, key: Key, options: SheetOptions) -> list[str] | None:
    """Return the headers of a sheet's meshes, or None if it holds no matrix."""
    # Finding a table may rewrite rows, and the chosen sheet is read again.
    grid = replace(grid, rows=list(grid.rows))
    table = _table(grid, key, options, Report())
    if table is None or not table.body:
        return None
    columns = assign_roles(table, key, options, Report())
    meshes = columns.having(Role.MESH, Role.SCORE)
    headed = any(column.kind in LABELS for column in columns.labels)
    scores = any(column.scored >= 0.5 for column in meshes) or columns.having(*DEMAND_ROLES)
    if columns.labels and (scores or (headed and not all(column.is_prose for column in meshes))):
        return [cells.name(column.header) for column in meshes]
    return None


def _table(grid: Grid, key: Key, options: SheetOptions, report: Report) -> Table | None:
    row = None if options.header_row is None else options.header_row - 1
    if row is not None and not (0 <= row < len(grid.rows) and any(grid.rows[row])):
        report.fail(grid.title, f"--header-row {options.header_row} is empty or not on the sheet.")
        return None
    table = find_table(grid, key, row, report)
    if table is None:
        report.fail(
            grid.title,
            "no header was found. A matrix has a row that names the meshes, above a column of "
            "functions and their scores. If it has one, give its number with --header-row. A "
            "list of requirements needs a second column, headed Minimum, Weight or Must.",
        )
    return table


def _lay_out(grid: Grid, key: Key, options: SheetOptions, report: Report) -> Matrix | None:
    """Find a sheet's table and the roles of its columns, or report why it is no matrix."""
    table = _table(grid, key, options, report)
    if table is None:
        return None
    columns = assign_roles(table, key, options, report)
    first = next((c for c in columns.fields if c.role not in (Role.ID, Role.SKIPPED)), None)
    names_meshes = first and first.role is Role.MESH and first.is_text and not columns.labels
    if first and names_meshes and options.mesh_columns:
        return _lay_out_turned(table, first.index, key, options, report)
    where = grid.at_rows(table.header_row)
    if not table.body:
        report.fail(where, "no functions are listed under the header.")
    elif not columns.labels:
        report.fail(
            where,
            "no column names the functions. Give it with --label-column, or the right header "
            "with --header-row.",
        )
    elif not columns.having(Role.MESH, Role.SCORE, *DEMAND_ROLES):
        report.fail(
            where,
            "no column holds scores. Head one with a mesh's name, or with Target, Minimum, Weight "
            "or Must, or give it with --mesh-column.",
        )
    elif (
        not options.label_columns
        and [column.kind in OWNERS for column in columns.labels] == [True]
        and not columns.having(Role.SCORE, *DEMAND_ROLES)
    ):
        column = columns.labels[0]
        report.fail(
            grid.at_cell(table.header_row, column.index),
            f"{cells.quote(column.header)} may head the names below it or those beside it. Give "
            f"--mesh-column {letter(column.index)} if each row is a mesh, or --label-column "
            f"{letter(column.index)} if each row is a function. For a table of attributes, write "
            "Attributes above it.",
        )
    return None if report.problems else Matrix(table, columns, key, report)


def _lay_out_turned(
    table: Table, names: int, key: Key, options: SheetOptions, report: Report
) -> Matrix | None:
    """Read a table with meshes down and functions across, under a row of modules if it has one."""
    grid, row = table.grid, table.header_row
    above = grid.rows[row - 1] if row else []
    levels = [row - 1, row] if any(above[names + 1 :]) and not above[names] else [row]
    report.skipped[:] = [skip for skip in report.skipped if skip.where != grid.at_rows(levels[0])]
    turned = grid.turn({*levels, *table.body})
    turned.rows[names][levels[0] : row + 1] = ["Module", "Function"][-len(levels) :]
    unwanted = set(map(fold, options.skip_columns))
    for index, header in enumerate(table.headers):
        aside = index < names or heading(header) in (Heading.NOTES, Heading.COMPUTED)
        if any(turned.rows[index]) and (aside or unwanted & {fold(header), fold(letter(index))}):
            report.skip(grid.at_column(index), f"{cells.quote(header)}: not a function")
            turned.rows[index] = [""] * len(grid.rows)
    # What the turned table would report as blank or above its header has been told already.
    inner = Report(problems=report.problems)
    matrix = _lay_out(turned, key, SheetOptions(header_row=names + 1), inner)
    if matrix is None:
        return None
    table = replace(matrix.table, attributes=table.attributes)
    return Matrix(table, matrix.columns, key, report, ["meshes down and functions across"])

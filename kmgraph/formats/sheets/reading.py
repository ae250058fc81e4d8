"""From a file to a scorecard: choosing the sheet, and putting the steps together."""

from dataclasses import replace

from kmgraph.errors import InputError, Problem
from kmgraph.formats.file import File
from kmgraph.formats.sheets import cells
from kmgraph.formats.sheets.attributes import AttributeTable, attribute_table, read_attributes
from kmgraph.formats.sheets.columns import DEMAND_ROLES, Role, assign_roles
from kmgraph.formats.sheets.entries import Matrix
from kmgraph.formats.sheets.files import read_grids
from kmgraph.formats.sheets.grid import Grid, letter
from kmgraph.formats.sheets.matrix import read_matrix
from kmgraph.formats.sheets.options import SheetOptions
from kmgraph.formats.sheets.report import Report
from kmgraph.formats.sheets.results import Column, Reading, Understanding
from kmgraph.formats.sheets.scores import Key
from kmgraph.formats.sheets.table import Table, find_table
from kmgraph.formats.sheets.vocabulary import ASIDE, LABELS, OWNERS, Heading, heading, plain
from kmgraph.model.names import fold, tidy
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
    grid = _choose_sheet(file, grids, key, options)
    sheets = tuple(other.name for other in grids if other.name is not None)
    if not options.label_columns + options.mesh_columns and (table := _attributes(grid, key)):
        return _read_only_attributes(table, grids, sheets)

    report = Report()
    if grid.guessed_encoding:
        report.notice(
            file.name,
            f"read as {grid.guessed_encoding}. If letters look wrong, save it as CSV UTF-8.",
        )
    matrix = _lay_out(grid, key, options, report)
    if matrix is None:
        raise report.error(file.name)
    scorecard, scored = read_matrix(matrix, tidy(file.stem), progress)
    meshes = [product.name for product in scorecard.products]
    tables = list(matrix.table.attributes)
    for other in grids:
        if other is grid:
            continue
        if table := _attributes(other, key, *meshes):
            tables.append(table)
        else:
            report.skip(other.title, "another sheet")
    scorecard = replace(scorecard, attributes=read_attributes(tables, meshes, report))
    if report.problems:
        raise report.error(file.name)
    turned = matrix.grid.turned
    understood = Understanding(
        sheet=grid.name,
        sheets=sheets,
        header_row=(matrix.labels[-1] if turned else matrix.table.header_row) + 1,
        layout=", ".join(matrix.layout) or "a flat list",
        scale=scored.scale,
        words=scored.words,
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
    grid, report = table.grid, Report()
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
    )
    return Reading(Scorecard((), attributes=attributes), understood)


def _choose_sheet(file: File, grids: list[Grid], key: Key, options: SheetOptions) -> Grid:
    """Return the sheet that was asked for, or else the only one that holds a matrix."""
    filled = [grid for grid in grids if any(map(any, grid.rows))]
    if not filled:
        raise InputError(f"{file.name} is empty.")
    names = ", ".join(f"'{grid.name}'" for grid in grids)
    if options.sheet and grids[0].name is not None:
        for grid in grids:
            if fold(grid.name or "") == fold(options.sheet):
                return grid
        raise InputError(
            f"{file.name} has no sheet '{options.sheet}'. Give --sheet one of {names}."
        )
    if len(filled) == 1:
        return filled[0]
    found = {grid.name: _meshes_on(grid, key, options) for grid in filled}
    meshes = [mesh for own in found.values() for mesh in own or ()]
    matrices = [
        grid
        for grid in filled
        if found[grid.name] is not None and not _attributes(grid, key, *meshes)
    ]
    main = [g for g in matrices if not g.hidden and not ASIDE.fullmatch(plain(g.name or ""))]
    choices = main or matrices or [grid for grid in filled if _attributes(grid, key)]
    if len(choices) == 1:
        return choices[0]
    if not choices:
        raise InputError(
            f"{file.name} has no sheet with functions down and scores across. To see why, give "
            f"--sheet one of {names}."
        )
    raise InputError(
        f"{file.name} has {len(choices)} sheets that could be imported. Choose one with --sheet.",
        [Problem(grid.title, f"--sheet '{grid.name}' reads this one") for grid in choices],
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
            "functions and their scores. If it has one, give its number with --header-row.",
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
            "no column holds scores. Head one with a mesh's name, Target or Minimum, or give it "
            "with --mesh-column.",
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

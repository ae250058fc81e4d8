"""Which of a workbook's sheets is meant."""

from collections.abc import Sequence

from kmgraph.errors import InputError, Problem
from kmgraph.file import File
from kmgraph.formats.sheets.files import EXTENSIONS, read_grids
from kmgraph.formats.sheets.grid import Grid
from kmgraph.formats.sheets.options import SheetOptions
from kmgraph.formats.sheets.vocabulary import ASIDE, plain
from kmgraph.model.names import fold
from kmgraph.progress import Progress


def only_sheet(file: File, options: SheetOptions, progress: Progress) -> Grid:
    """Return the sheet that was asked for, or else the only one that could hold a table."""
    if file.extension not in EXTENSIONS:
        raise InputError(f"{file.name} is not a sheet. Use one of .{', .'.join(EXTENSIONS)}.")
    grids = read_grids(file, progress)
    if options.sheet and grids and grids[0].name is not None:
        choices = [named_sheet(file, grids, options.sheet)]
    else:
        filled = filled_sheets(file, grids)
        tables = [g for g in filled if sum(map(any, g.rows)) > 1 and len(g.rows[0]) > 1]
        choices = main_sheets(tables or filled)
    if len(choices) > 1:
        raise InputError(
            f"{file.name} has {len(choices)} sheets with a table. Choose one with --sheet.",
            offers(choices),
        )
    choices[0].spread_merges(lambda text: False)
    return choices[0]


def filled_sheets(file: File, grids: Sequence[Grid]) -> list[Grid]:
    """Return the sheets that hold something. Raises `InputError` if none does."""
    if filled := [grid for grid in grids if any(map(any, grid.rows))]:
        return filled
    raise InputError(f"{file.name} is empty.")


def named_sheet(file: File, grids: Sequence[Grid], name: str) -> Grid:
    """Return the sheet of that name. Raises `InputError` with the choices."""
    for grid in grids:
        if fold(grid.name or "") == fold(name):
            return grid
    raise InputError(f"{file.name} has no sheet '{name}'. Give --sheet one of {listed(grids)}.")


def main_sheets(grids: list[Grid]) -> list[Grid]:
    """Return the sheets that are neither hidden nor called Notes or the like, if any is."""
    return [g for g in grids if not g.hidden and not ASIDE.fullmatch(plain(g.name or ""))] or grids


def listed(grids: Sequence[Grid]) -> str:
    """Name the sheets for a message."""
    return ", ".join(f"'{grid.name}'" for grid in grids)


def offers(grids: Sequence[Grid]) -> list[Problem]:
    """Say how to choose each of these sheets."""
    return [Problem(grid.title, f"--sheet '{grid.name}' reads this one") for grid in grids]

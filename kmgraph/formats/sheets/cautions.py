"""Signs that a matrix, though it reads without a fault, does not mean what it was read as."""

import re
from collections.abc import Sequence
from itertools import pairwise

from kmgraph.formats.sheets import cells
from kmgraph.formats.sheets.columns import Role
from kmgraph.formats.sheets.entries import Matrix
from kmgraph.formats.sheets.report import at_cells
from kmgraph.formats.sheets.scores import UNLISTED
from kmgraph.formats.sheets.vocabulary import Heading
from kmgraph.model.names import fold

_BEST_IS_ONE = re.compile(r"(?<![\d.,])1 ?(=|:|is) ?(the )?(best|excellent|very good|sehr gut)\b")
_ROWS_SEARCHED = 20
_FEWEST_NUMBERS = 3


def check_one_table(matrix: Matrix) -> None:
    """Refuse two lists of functions side by side, each with meshes of its own."""
    fields = matrix.columns.fields
    lists = [c for c in fields if c.kind is Heading.FUNCTION and c.is_text and not c.chosen]
    meshes = [column.index for column in matrix.columns.having(Role.MESH)]
    for first, second in pairwise(lists):
        between = any(first.index < index < second.index for index in meshes)
        if between and meshes[-1] > second.index and first.texts != second.texts:
            matrix.report.fail(
                matrix.grid.at_cell(matrix.table.header_row, second.index),
                "a second table starts here, with other functions. Put it below the first, or "
                "on a sheet of its own.",
            )


def check_meshes(matrix: Matrix) -> None:
    """Name the meshes that the user does not see, or that a formula makes of other columns."""
    grid = matrix.grid
    for mesh in matrix.columns.having(Role.MESH):
        if mesh.index in grid.sums_across:
            doubt = "is worked out from other columns"
        elif any(mesh.index in columns for columns in grid.hidden_columns):
            doubt = "is hidden"
        else:
            continue
        matrix.report.notice(
            grid.at_column(mesh.index),
            f"{cells.quote(mesh.header)} {doubt}, but read as a mesh. If it is none, "
            "--skip-column.",
        )


def check_scale(matrix: Matrix, columns: Sequence[Sequence[str]]) -> None:
    """Check that the meshes, whose cells are in `columns`, are all on the scale that was given."""
    grid, scale = matrix.grid, matrix.key.scale
    if scale.high <= 1:
        return
    around = {*range(matrix.table.header_row + 1), *range(len(grid.rows))[-_ROWS_SEARCHED:]}
    said = [
        (row, column)
        for row in sorted(around)
        for column, text in enumerate(grid.rows[row])
        if len(text) > 5 and _BEST_IS_ONE.search(fold(text))
    ]
    if said and "1" not in matrix.key.legend:
        matrix.report.fail(
            at_cells(grid, said),
            "this says that 1 is best, but --scale counts upward. Give each number its "
            "perfection instead, as in --legend 1=1 --legend 2=0.75.",
        )
    low = []
    for mesh, texts in zip(matrix.products, columns, strict=False):
        bare = {t: cells.number(t) for t in set(texts) - {UNLISTED} if not cells.is_share(t)}
        numbers = {text: number for text, number in bare.items() if number is not None}
        if 0 < max(numbers.values(), default=0) <= 1 < len(numbers):
            low += [mesh] * (sum(text in numbers for text in texts) >= _FEWEST_NUMBERS)
    if low:
        names = ", ".join(cells.quote(mesh.header) for mesh in low[:_ROWS_SEARCHED])
        matrix.report.notice(
            grid.title,
            f"no score of {names} is above 1, yet the scale is {scale}. If 1 means full there, "
            "write those scores as percentages.",
        )

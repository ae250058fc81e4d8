"""A matrix while it is being read: its rows as entries, and everything needed to judge them."""

from dataclasses import dataclass, field

from kmgraph.formats.sheets.columns import LEVEL_ROLES, Columns, Role
from kmgraph.formats.sheets.grid import Grid, Place
from kmgraph.formats.sheets.report import Report
from kmgraph.formats.sheets.scores import Key
from kmgraph.formats.sheets.table import Table
from kmgraph.model.names import LabelPath


@dataclass(slots=True, eq=False)
class Entry:
    """One row of the table."""

    row: int
    texts: list[str]
    scored: bool
    """Whether any mesh or target has a score in it."""
    path: LabelPath = ()


@dataclass
class Matrix:
    """A table whose columns have roles."""

    table: Table
    columns: Columns
    key: Key
    report: Report
    layout: list[str] = field(default_factory=list)
    """The ways of showing the hierarchy that were met."""
    origins: dict[Place, Place] = field(default_factory=dict)
    """For a sheet with one row per score: the cell that each gathered score came from."""

    def __post_init__(self) -> None:
        self.grid: Grid = self.table.grid
        self.products = self.columns.having(Role.MESH, Role.SCORE)
        self.one_row_per_score = bool(self.columns.having(Role.SCORE))
        self.levels = self.columns.having(*LEVEL_ROLES)
        self.labels = [column.index for column in self.columns.labels]

    @property
    def score_columns(self) -> list[int]:
        """The columns of the meshes, and then those of the targets' levels."""
        return [column.index for column in (*self.products, *self.levels)]

    def entries(self) -> list[Entry]:
        """Return the rows of the table. Without meshes or levels, a weight counts as a score."""
        columns = self.score_columns or [
            column.index for column in self.columns.having(Role.WEIGHT, Role.MUST)
        ]
        rows = self.grid.rows
        return [
            Entry(row, rows[row], any(map(rows[row].__getitem__, columns)))
            for row in self.table.body
        ]

    def label_column(self, entry: Entry) -> int | None:
        """Return the innermost label column that a row fills."""
        return next((column for column in reversed(self.labels) if entry.texts[column]), None)

    def label(self, entry: Entry) -> str:
        """Return the text of a row's innermost label."""
        column = self.label_column(entry)
        return "" if column is None else entry.texts[column]

    def at_label(self, entry: Entry) -> str:
        """Name the cell of a row's innermost label, for a message."""
        column = self.label_column(entry)
        return self.grid.at_cell(entry.row, self.labels[-1] if column is None else column)

    def place(self, entry: Entry, column: int) -> Place:
        """Return the cell of the sheet that an entry's text is from."""
        return self.origins.get((entry.row, column), (entry.row, column))

    def after_gap(self, entry: Entry) -> bool:
        """Whether the row above is blank."""
        return entry.row > 0 and not any(self.grid.rows[entry.row - 1])

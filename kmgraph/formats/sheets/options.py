"""What a user can say about a sheet when it cannot speak for itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class SheetOptions:
    """Corrections to how a sheet is read. Columns are named by header or by letter."""

    sheet: str | None = None
    """The sheet that holds the matrix, or "*" to read each such sheet as a module."""
    scale: str | None = None
    """What the numbers run over: "5" for 0 to 5, or a range such as "1-5"."""
    legend: Mapping[str, float | None] = field(default_factory=dict)
    """Each word's perfection, or None for not assessed. It overrides the built-in words."""
    header_row: int | None = None
    """The header's row, as the spreadsheet numbers it."""
    label_columns: tuple[str, ...] = ()
    """The columns that name modules and functions, outermost first."""
    mesh_columns: tuple[str, ...] = ()
    """Columns that hold a mesh's scores, whatever their headers suggest."""
    skip_columns: tuple[str, ...] = ()
    """Columns to leave out."""

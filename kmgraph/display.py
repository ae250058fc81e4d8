"""Results that are tables: they show as one in a notebook, and convert to a data frame."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import islice
from typing import Any

from kmgraph.errors import InputError

Table = tuple[Sequence[str], Iterable[Sequence[Any]]]

_ROWS, _COLUMNS = 30, 20


class Tabular:
    """A result whose main part is a table."""

    __slots__ = ()

    def table(self) -> Table:
        """Return the header and the rows."""
        raise NotImplementedError

    def to_frame(self) -> Any:
        """Return the table as a `pandas.DataFrame`."""
        try:
            import pandas
        except ImportError:
            raise InputError("A data frame needs pandas: pip install pandas") from None
        header, rows = self.table()
        return pandas.DataFrame(map(list, rows), columns=list(header))

    def _repr_html_(self) -> str:
        header, rows = self.table()
        shown = list(islice(rows, _ROWS + 1))
        body = "".join(_row("td", row) for row in shown[:_ROWS])
        more = f"<caption>The first {_ROWS} rows</caption>" if shown[_ROWS:] else ""
        return f"<table>{more}<thead>{_row('th', header)}</thead><tbody>{body}</tbody></table>"


def _row(tag: str, values: Sequence[Any]) -> str:
    shown = [*values[:_COLUMNS], *["…"] * (len(values) > _COLUMNS)]
    return f"<tr>{''.join(f'<{tag}>{escape(cell_text(value))}</{tag}>' for value in shown)}</tr>"


def cell_text(value: Any) -> str:
    """Return a value as tables show it, with four decimals for a fraction."""
    return f"{value:.4f}" if isinstance(value, float) else "" if value is None else str(value)

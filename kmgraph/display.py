"""How results show at a prompt and in a notebook, and how they become data frames."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from html import escape
from itertools import islice
from typing import Any

from kmgraph.errors import InputError

Table = tuple[Sequence[str], Iterable[Sequence[Any]]]

_ROWS, _COLUMNS = 30, 20
_LONGEST_VALUE = 60


class Brief:
    """A dataclass whose repr names every field, but gives only the size of a long value."""

    __slots__ = ()

    def __init_subclass__(cls) -> None:
        # `dataclass` writes a full repr for each class that has none of its own.
        if "__repr__" not in vars(cls):
            cls.__repr__ = Brief.__repr__  # type: ignore[method-assign]

    def __repr__(self: Any) -> str:
        shown = (f"{f.name}={_brief(getattr(self, f.name))}" for f in fields(self) if f.repr)
        return f"{type(self).__name__}({', '.join(shown)})"


class Tabular(Brief):
    """A result whose main part is a table."""

    __slots__ = ()

    def table(self) -> Table:
        """Return the header and the rows."""
        raise NotImplementedError

    def caption(self) -> str:
        """Return what a reader must know to read the table, if anything."""
        return ""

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
        notices = [*map(str, getattr(self, "notices", ()))]
        if shown[_ROWS:] or header[_COLUMNS:]:
            notices.insert(0, "This is the start of the table. to_frame() gives all of it.")
        table = f"<table><thead>{_row('th', header)}</thead><tbody>{body}</tbody></table>"
        return _paragraphs([self.caption()]) + table + _paragraphs(notices)


def cell_text(value: Any) -> str:
    """Return a value as tables show it, with four decimals for a fraction."""
    return f"{value:.4f}" if isinstance(value, float) else "" if value is None else str(value)


def _row(tag: str, values: Sequence[Any]) -> str:
    shown = [*values[:_COLUMNS], *["…"] * (len(values) > _COLUMNS)]
    return f"<tr>{''.join(f'<{tag}>{escape(cell_text(value))}</{tag}>' for value in shown)}</tr>"


def _paragraphs(texts: Iterable[str]) -> str:
    return "".join(f"<p>{escape(text)}</p>" for text in texts if text)


def _brief(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, str):
        return repr(value)
    if isinstance(value, bytes):
        return f"<{len(value):,} bytes>"
    if shape := getattr(value, "shape", None):
        return f"<array of {' × '.join(map(str, shape))}>"
    if isinstance(value, Sequence | Mapping):
        is_short = len(value) < _LONGEST_VALUE and len(repr(value)) <= _LONGEST_VALUE
        return repr(value) if is_short else f"<{len(value):,} item{'s' * (len(value) > 1)}>"
    return text if len(text := repr(value)) <= _LONGEST_VALUE else f"<{type(value).__name__}>"

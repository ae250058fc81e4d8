"""A column's values, as users give them for a new case and as they read them."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from kmgraph.errors import InputError
from kmgraph.formats.sheets import amounts, cells
from kmgraph.model.attributes import shown
from kmgraph.model.data_table import DataColumn
from kmgraph.model.names import fold, quoted
from kmgraph.operations.frames import cell_of, label_of

Value = float | str | None
Values = str | Sequence[str] | Mapping[str, Value]
"""What is known of a new case: entries such as "thickness=7.2", a mapping, or a row of a
DataFrame. "?" is unknown."""

_NEAR = 10


def entries(given: Values, names: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield each name with its value. Either may hold "=", so the known `names` decide."""
    if hasattr(given, "items"):
        yield from ((label_of(name), cell_of(value)) for name, value in given.items())
        return
    known = set(map(fold, names))
    for entry in [given] if isinstance(given, str) else given:
        if not isinstance(entry, str):
            raise InputError(f'Give each value with its name, as in {{"NAME": {entry}}}.')
        signs = [at for at, character in enumerate(entry) if character == "="][: len(known) + 9]
        if not signs:
            raise InputError(f"Write {quoted(entry)} as NAME=VALUE.")
        at = next((at for at in signs[::-1] if fold(entry[:at]) in known), signs[0])
        yield entry[:at].strip(), entry[at + 1 :].strip()


def number_for(column: DataColumn, text: str) -> float:
    """Read a number as people type it. A unit or a currency must be the column's own."""
    name, unit, amount = column.name, column.unit, amounts.amount_in(text)
    number = cells.number(amount.ungrouped(".") if amount else text)
    if number is None or not math.isfinite(number):
        raise InputError(f"{quoted(name)} needs a number, not {quoted(text)}.")
    stated = {word.removesuffix("s") for word in fold(unit).split()}
    for own in filter(None, amount[1:] if amount else ()):
        if own.removesuffix("s") not in stated:
            wanted = f"in {unit}" if unit else "without a unit"
            raise InputError(f"Give {quoted(name)} as a number {wanted}, not as {quoted(text)}.")
    return _settled(column, amount.figure) if amount and amount.is_in_doubt("") else number


def _settled(column: DataColumn, text: str) -> float:
    """Return the one reading of a number such as 1.200 that suits a column's own numbers."""
    decimal, whole = float(text.replace(",", ".")), float(text.replace(",", "").replace(".", ""))
    sizes = np.abs(column.values[~column.missing & (column.values != 0)])
    low, high = sizes.min(initial=np.inf) / _NEAR, sizes.max(initial=0) * _NEAR
    suits = [number for number in (decimal, whole) if low <= abs(number) <= high]
    if len(suits) == 1:
        return suits[0]
    if suits and not (sizes % 1).any():
        return whole
    raise InputError(
        f"{quoted(text)} could have decimals or thousands. Give {quoted(column.name)} as "
        f"{decimal:.4f} or as {whole:.0f}."
    )


def figure(value: Value, digits: int = 4) -> str:
    """Return a value for reading, with a number cut to a few digits.

    >>> figure(181234.56), figure(0.60550001), figure(181234.56, 3), figure(None)
    ('181,200', '0.6055', '181,000', '?')
    """
    if value is None or isinstance(value, str):
        return value or "?"
    return shown(float(f"{value:.{digits}g}"))

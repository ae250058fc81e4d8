"""A column's values, as users give them for a new case and as they read them."""

import math
from collections.abc import Iterator, Mapping, Sequence

from kmgraph.errors import InputError
from kmgraph.formats.sheets import amounts, cells
from kmgraph.model.attributes import shown
from kmgraph.model.names import fold, quoted
from kmgraph.operations.frames import cell_of, label_of

Value = float | str | None
Values = str | Sequence[str] | Mapping[str, Value]
"""What is known of a new case: entries such as "thickness=7.2", a mapping, or a row of a
DataFrame. "?" is unknown."""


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


def number_for(name: str, text: str, unit: str = "") -> float:
    """Read a number as people type it. A unit or a currency must be the column's own."""
    amount = amounts.amount_in(text)
    number = cells.number(amount.ungrouped(".") if amount else text)
    if number is None or not math.isfinite(number):
        raise InputError(f"{quoted(name)} needs a number, not {quoted(text)}.")
    stated = {word.removesuffix("s") for word in fold(unit).split()}
    for own in filter(None, amount[1:] if amount else ()):
        if own.removesuffix("s") not in stated:
            wanted = f"in {unit}" if unit else "without a unit"
            raise InputError(f"Give {quoted(name)} as a number {wanted}, not as {quoted(text)}.")
    return number


def figure(value: Value, digits: int = 4) -> str:
    """Return a value for reading, with a number cut to a few digits.

    >>> figure(181234.56), figure(0.60550001), figure(181234.56, 3), figure(None)
    ('181,200', '0.6055', '181,000', '?')
    """
    if value is None or isinstance(value, str):
        return value or "?"
    return shown(float(f"{value:.{digits}g}"))

"""Numbers as people type them into forms."""

import math
import re
from contextlib import suppress

from kmgraph.errors import InputError
from kmgraph.model.names import quoted

_GROUPED = re.compile(r"-?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?")


def number_from(text: str, what: str) -> float:
    """Read a finite number. `what` starts the message if it is none.

    >>> [number_from(text, "It") for text in ("120,000", "120 000", "0,125", "2,5")]
    [120000.0, 120000.0, 0.125, 2.5]
    """
    bare = "".join(text.split())
    with suppress(ValueError):
        number = float(bare.replace(",", "" if _GROUPED.fullmatch(bare) else "."))
        if math.isfinite(number):
            return number
    raise InputError(f"{what} needs a number, not {quoted(text)}.")


def whole_from(text: str, what: str, least: int, most: int) -> int:
    """Read a whole number in a range."""
    if (number := number_from(text, what)) % 1 or not least <= number <= most:
        raise InputError(f"{what} needs a whole number from {least} to {most:,}, not {text}.")
    return int(number)


def as_typed(number: float) -> str:
    """Return the shortest text that reads back as exactly this number."""
    return repr(number).removesuffix(".0")

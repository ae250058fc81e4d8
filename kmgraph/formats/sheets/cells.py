"""What the text of one cell is: a number, a date, an error, a path, or text marked as literal."""

import math
import re
from decimal import Decimal

from kmgraph.formats.sheets.vocabulary import (
    ANSWER,
    ASIDE,
    ATTRIBUTES,
    ROLE_WORD,
    TOTAL_WORD,
    WORDS,
    heading,
    plain,
    word_key,
)
from kmgraph.model.names import fold, tidy

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
PATH_SEPARATOR = re.compile(r" [>›»→] ")
ERROR = re.compile(r"#[A-ZÄÖÜ][A-ZÄÖÜ/0_]+[!?]|#N/A|#NV|Err:[0-9]{3}")

_NUMBER = re.compile(r"([+-]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][+-]?[0-9]{1,3})?) ?(%?)")
_FRACTION = re.compile(r"([0-9]+(?:[.,][0-9]+)?) ?(?:/|⁄|of|out of|von) ?([1-9][0-9]{0,2})")
_MONTH = r"(jan|feb|m[aä]r|mrz|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DATE = re.compile(
    rf"[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}([ T].*)?|[0-9]{{1,2}}[./][0-9]{{1,2}}[./][0-9]{{4}}"
    rf"|[0-9]{{1,2}}[-. ]+{_MONTH}|{_MONTH}[- ][0-9]{{1,2}}|[0-9]{{2}}:[0-9]{{2}}:[0-9]{{2}}",
    re.IGNORECASE,
)
_LONGEST_NUMBER = 400


def number(text: str) -> float | None:
    """Return the number in a cell, with either decimal mark, or None if it holds none.

    >>> number("0,5"), number("96.38 %"), number("3/4"), number("yes")
    (0.5, 0.9638, 0.75, None)
    """
    if len(text) > _LONGEST_NUMBER:
        return None
    if not text.isascii():
        text = fold(text).replace("−", "-")
    if found := _NUMBER.fullmatch(text):
        digits = found[1].replace(",", ".")
        value = float(Decimal(digits).scaleb(-2)) if found[2] else float(digits)
    elif found := _FRACTION.fullmatch(text):
        value = float(found[1].replace(",", ".")) / int(found[2])
    else:
        return None
    return value + 0.0 if math.isfinite(value) else None


def is_share(text: str) -> bool:
    """Whether a number is a percentage or a fraction, and so brings its own scale."""
    if text.replace(".", "", 1).isdecimal():
        return False
    return text.endswith(("%", "％")) or _FRACTION.fullmatch(fold(text)) is not None


def is_date(text: str) -> bool:
    """Whether a cell shows a date, as 1/2 and 1.2 do after a spreadsheet program has seen them."""
    return _DATE.fullmatch(text) is not None


def is_special(text: str) -> bool:
    """Whether a label or a name could be taken for something else."""
    key = plain(text)
    return bool(
        not text[:1].isalpha()
        or not key
        or heading(text)
        or word_key(text) in WORDS
        or TOTAL_WORD.search(key)
        or ROLE_WORD.search(key)
        or ANSWER.fullmatch(key)
        or ASIDE.match(key)
        or ATTRIBUTES.fullmatch(key)
        or re.search(r"[>›»→0-9]", text)
    )


def is_literal(text: str) -> bool:
    """Whether a cell starts with the apostrophe that says "this is a name, whatever it looks like".

    >>> is_literal("'Total"), is_literal("'=SUM"), is_literal("'Smart' search")
    (True, True, False)
    """
    return text.startswith("'") and text != "'" and is_special(text[1:])


def name(text: str) -> str:
    """Return the label or the name in a cell."""
    return tidy(text[1:] if is_literal(text) else text)


def quote(text: str) -> str:
    """Return a cell's text for a message."""
    text = tidy(text)
    return repr(text if len(text) <= 60 else f"{text[:57]}...")

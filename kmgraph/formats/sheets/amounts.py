"""Numbers as people type them outside a matrix: with thousands marks, a currency or a unit."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from kmgraph.formats.sheets import cells
from kmgraph.formats.sheets.grid import Grid, StoredNumber
from kmgraph.formats.sheets.vocabulary import WORDS, word_key
from kmgraph.model.names import fold

AMBIGUOUS_NUMBER = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
"""Matches a number whose mark may set off either thousands or decimals."""

MULTIPLIERS = frozenset(["k", "m", "mio", "mn", "bn", "tsd", "thousand", "million"])

_CURRENCY = r"[$€£¥₹]|usd|eur|gbp|chf|cny|jpy"
_CURRENCY_CODES = {"$": "usd", "€": "eur", "£": "gbp"}
_SHORT_UNIT = r"[kcmµμn]?m[23]?|[km]?g|m?s|h|min|[kmg]?(?:w|wh|pa|hz)|[kmgt]b|m?l|k|mio|bn|°[cf]?"
_AMOUNT = re.compile(
    rf"([+-]?)({_CURRENCY})? ?(-?[0-9][0-9.,'’ ]*?)(?:[.,]-)?"
    rf"(?:({_SHORT_UNIT})| (?!(?:{_CURRENCY})$)([^\W\d_][\w/°.-]{{0,15}}|°[cf]?))?"
    rf" ?({_CURRENCY})?"
)
_GROUPED = re.compile(r"(-?[1-9][0-9]{0,2}([.,'’ ])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]([0-9]+))?")
_DECIMAL = re.compile(r"[+-]?[0-9]*([.,])[0-9]+")
_NO_UNIT_PRICE = re.compile(r"[1-9][0-9]{1,2}[.,][0-9]{3}|[1-9][.,]000")
_LONGEST = 400
_ROWS_SAMPLED = 200


class Amount(NamedTuple):
    """The parts of a cell such as `€ 1.200` or `4.2 mm`, folded."""

    figure: str
    currency: str = ""
    unit: str = ""

    def is_in_doubt(self, mark: str) -> bool:
        """Whether it may have thousands or decimals, given the decimal mark or "" for unknown.

        Money seldom has three decimals, so 90.000 € is in doubt even where the mark is a point.
        """
        unsure = not mark or bool(self.currency and mark in self.figure)
        return unsure and AMBIGUOUS_NUMBER.fullmatch(self.figure) is not None

    def ungrouped(self, mark: str) -> str:
        """Return the figure without its thousands marks."""
        grouped = _GROUPED.fullmatch(self.figure)
        if not grouped or (AMBIGUOUS_NUMBER.fullmatch(self.figure) and grouped[2] == mark):
            return self.figure
        return grouped[1].replace(grouped[2], "") + (f".{grouped[3]}" if grouped[3] else "")


def amount_in(text: str) -> Amount | None:
    """Return the parts of a typed amount, or None if the cell is anything else.

    >>> amount_in("€ 1.200,-"), amount_in("4.2mm").unit, amount_in("2B")
    (Amount(figure='1.200', currency='eur', unit=''), 'mm', None)
    """
    if isinstance(text, StoredNumber) or len(text) > _LONGEST:
        return None
    text = fold(text).replace("−", "-")
    owed = re.fullmatch(r"\(([^()-]*[.,$€£][^()-]*)\)", text)
    found = _AMOUNT.fullmatch(f"-{owed[1]}" if owed else text)
    if not found:
        return None
    sign, before, figure, short, unit, after = found.groups("")
    currency = _CURRENCY_CODES.get(before or after, before or after)
    return Amount(sign.strip("+") + figure.strip(), currency, short or unit)


def is_missing(text: str) -> bool:
    """Whether a cell says that its value is not known."""
    return text in ("", "-", "–", "—", "--") or WORDS.get(word_key(text), 0) is None


def doubt_about(text: str) -> str:
    """Say what to do about an amount that `is_in_doubt`."""
    return (
        f"{text} may have thousands or decimals. Write it without a thousands mark, "
        "or with a fourth decimal."
    )


def mark_used(mark: str, text: str, value: float) -> str:
    """Say how an amount was read that only the sheet's decimal mark decided."""
    name = "comma" if mark == "," else "point"
    return f"{text} is read as {value:.15g}, since the decimal mark here is a {name}"


def decimal_mark(grid: Grid, body: Iterable[int], *, outlined: bool) -> str:
    """Return the decimal mark that a sheet's numbers show, or "" if they do not.

    In a sheet that may be `outlined`, a bare 1.10 shows nothing. Failing all else, money such as
    €120,000 shows the thousands mark: only a small price, as of fuel, has three decimals.
    """
    rows = dict.fromkeys([*range(len(grid.rows))[:_ROWS_SAMPLED], *list(body)[:_ROWS_SAMPLED]])
    texts = [text for row in rows for text in grid.rows[row][:50]]
    marks = marks_shown(texts, outlined=outlined)
    if not marks and grid.separator == ",":
        return "."
    marks = marks or {
        "." if "," in amount.figure else ","
        for amount in map(amount_in, texts)
        if amount and amount.currency and _NO_UNIT_PRICE.fullmatch(amount.figure)
    }
    return marks.pop() if len(marks) == 1 else ""


def marks_shown(texts: Iterable[str], *, outlined: bool = False) -> set[str]:
    """Return the decimal marks that some cells leave no doubt of."""
    return {_mark_shown(text, outlined) for text in texts} - {""}


def _mark_shown(text: str, outlined: bool) -> str:
    amount = amount_in(text)
    if not amount or AMBIGUOUS_NUMBER.fullmatch(amount.figure) or cells.is_date(text):
        return ""
    grouped = _GROUPED.fullmatch(amount.figure)
    if grouped and grouped[2] in ".,":
        return "," if grouped[2] == "." else "."
    decimal = _DECIMAL.fullmatch(re.sub("['’ ]", "", amount.figure))
    sure = not outlined or grouped or amount.currency or amount.figure.startswith("0")
    return decimal[1] if decimal and sure else ""

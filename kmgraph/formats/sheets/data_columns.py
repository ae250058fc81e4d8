"""One column of a table to learn from, as numbers or as words."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kmgraph.formats.sheets import amounts, cells
from kmgraph.formats.sheets.amounts import AMBIGUOUS_NUMBER, Amount
from kmgraph.formats.sheets.grid import Grid, Place, StoredNumber
from kmgraph.formats.sheets.report import Report, at_cells
from kmgraph.formats.sheets.scores import explain_broken
from kmgraph.formats.sheets.vocabulary import word_key
from kmgraph.model.data_table import DataColumn

_NOT_PLAIN = re.compile(r"[^0-9.eE+\n-]|\n0[0-9]")
_NO_DIGITS = re.compile(r"\n([^0-9\n]+)(?=\n|$)")
_CODE = re.compile(r"0[0-9]+")
_MOST_UNITS = 3
_MOST_FAULTS = 20
_CELLS_SAMPLED = 2_000


@dataclass(frozen=True)
class ColumnReader:
    """Reads the columns of `grid` on the rows in `body`. Faults go to `report`."""

    grid: Grid
    body: Sequence[int]
    legend: Mapping[str, float | None]
    report: Report

    @cached_property
    def _mark(self) -> str:
        return amounts.decimal_mark(self.grid, self.body, outlined=False)

    @cached_property
    def _legend(self) -> dict[str, float | None]:
        return {word_key(word): value for word, value in self.legend.items()}

    def texts(self, column: int) -> list[str]:
        """Return a column's cells."""
        rows = self.grid.rows
        return [rows[row][column] for row in self.body]

    def read(self, column: int, name: str) -> DataColumn:
        """Return a column as numbers if at least half of its values are, and else as words."""
        texts = self.texts(column)
        marks = amounts.marks_shown(dict.fromkeys(texts[:_CELLS_SAMPLED]))
        mark = next(iter(marks)) if len(marks) == 1 else "" if marks else self._mark
        if not self.legend and (plain := plain_numbers(texts, mark)) is not None:
            return DataColumn(name, plain)
        counts = Counter(texts)
        known = {t: self._legend[word_key(t)] for t in counts if word_key(t) in self._legend}
        known |= {text: None for text in counts if text not in known and amounts.is_missing(text)}
        typed = {text: amounts.amount_in(text) for text in counts if text not in known}
        if len({_unit(amount) for amount in typed.values() if amount}) > _MOST_UNITS:
            typed = {text: a if a and not a.unit else None for text, a in typed.items()}
        numbers = {
            text: cells.number(amount.ungrouped(mark) if amount else text)
            for text, amount in typed.items()
        }
        faults = {text: cause for text in typed if (cause := explain_broken(text))}
        words = {text for text, number in numbers.items() if number is None} - faults.keys()
        given = sum(counts[t] for t, number in (known | numbers).items() if number is not None)
        if sum(counts[word] for word in words) > given or any(map(_CODE.fullmatch, typed)):
            self._fail(column, texts, faults)
            blank = {t for t, value in known.items() if value is None}
            blank -= {"-", "--"} if "+" in counts else set()
            said = {text: None if text in blank else cells.name(text) for text in counts}
            return DataColumn.of_words(name, [said[text] for text in texts])
        for word in words:
            faults[word] = (
                f"{cells.quote(word)} is not a number, as the rest of {cells.quote(name)} is. "
                "Correct it, empty it if it is not known, or leave the column out with "
                "--skip-column."
            )
        figures = {text: number for text, number in numbers.items() if number is not None}
        unit, odd = _common_unit({t: typed[t] for t in figures}, figures, counts)
        faults |= {
            text: f"{cells.quote(text)} is not in the unit of the rest of {cells.quote(name)}. "
            "Use one unit and one currency."
            for text in odd
        }
        doubtful = [t for t in figures if (amount := typed[t]) and amount.is_in_doubt("")]
        if len(marks) != 1 and doubtful:
            faults |= {
                t: amounts.doubt_about(t) for t, a in typed.items() if a and a.is_in_doubt(mark)
            }
            said_so = amounts.mark_used(mark, doubtful[0], figures[doubtful[0]])
            self.report.notice(self.grid.at_column(column), said_so)
        self._fail(column, texts, faults)
        values = known | numbers
        return DataColumn(name, np.array([values[text] for text in texts], np.float64), unit)

    def _fail(self, column: int, texts: Sequence[str], faults: Mapping[str, str]) -> None:
        places: dict[str, list[Place]] = defaultdict(list)
        for row, text in zip(self.body, texts, strict=True):
            if text in faults:
                many = len(places) >= _MOST_FAULTS and faults[text] not in places
                places["these have faults too." if many else faults[text]].append((row, column))
        for cause, found in places.items():
            self.report.fail(at_cells(self.grid, found), cause)


def plain_numbers(texts: Sequence[str], mark: str) -> NDArray[np.float64] | None:
    """Return cells that are all bare numbers or missing, at NumPy's speed. None if they are not."""
    joined = "\n".join(["", *texts])
    for word in list(dict.fromkeys(_NO_DIGITS.findall(joined)))[:_MOST_FAULTS]:
        if amounts.is_missing(word):
            joined = re.sub(rf"\n{re.escape(word)}(?=\n|$)", "\n", joined)
    if mark == "," and "." not in joined:
        joined = joined.replace(",", ".")
    elif mark != "." and any(
        AMBIGUOUS_NUMBER.fullmatch(text) for text in texts if not isinstance(text, StoredNumber)
    ):
        return None
    if not _NOT_PLAIN.search(joined):
        with suppress(ValueError):
            values = np.array([text or "nan" for text in joined.split("\n")[1:]], np.float64)
            if len(values) == len(texts) and not np.isinf(values).any():
                return values
    return None


def _unit(amount: Amount) -> str:
    return amount.unit.removesuffix("s") if len(amount.unit) > 3 else amount.unit


def _common_unit(
    typed: Mapping[str, Amount | None], numbers: Mapping[str, float], counts: Mapping[str, int]
) -> tuple[str, Collection[str]]:
    """Return the unit and currency of most cells, and the cells that cannot be in them."""

    def commonest(kinds: Mapping[str, str]) -> str:
        tally = Counter[str]()
        for text, kind in kinds.items():
            tally[kind] += counts[text]
        return max(tally, key=tally.__getitem__, default="")

    units = {t: _unit(a) if a else "%" if t.endswith("%") else "" for t, a in typed.items()}
    currencies = {text: a.currency for text, a in typed.items() if a and a.currency}
    unit, currency = commonest(units), commonest(currencies)
    shares = {"%", ""} >= set(units.values()) and all(
        abs(numbers[text]) <= 1 for text, own in units.items() if not own
    )
    bare_fits = unit != "%" and unit not in amounts.MULTIPLIERS
    odd = {t for t, own in units.items() if own != unit and not shares and (own or not bare_fits)}
    odd |= {text for text, own in currencies.items() if own != currency}
    example = next((text for text, own in units.items() if own == unit), "")
    spelt = re.search(re.escape(unit) + "s?", example, re.IGNORECASE) if unit.strip("%") else None
    return f"{spelt[0] if spelt else unit.strip('%')} {currency.upper()}".strip(), odd

"""Rows that sum up other rows. A name only raises the suspicion: the cells must bear it out."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

lazy import numpy as np
lazy from numpy.typing import NDArray

from kmgraph.formats.sheets import cells
from kmgraph.formats.sheets.columns import Role
from kmgraph.formats.sheets.entries import Entry, Matrix
from kmgraph.formats.sheets.footers import is_footer, rounding
from kmgraph.formats.sheets.grid import Place
from kmgraph.formats.sheets.report import at_cells
from kmgraph.formats.sheets.scores import UNLISTED
from kmgraph.formats.sheets.vocabulary import TOTAL_FILLER, TOTAL_WORD, plain

type Tally = NDArray[np.float64]

_COLUMNS_COMPARED = 32
_LEVELS_COMPARED = 4
_FOOTER_ROWS = 5


class _Arithmetic:
    """Compares a row's numbers with the sums and averages of other rows.

    A tally has, for each column: the sum, the sum of squares, the count of scores, the count of
    rows, the weighted sum and the sum of weights. Tallies add up, so each row is read once.
    """

    def __init__(self, matrix: Matrix, entries: Sequence[Entry]) -> None:
        self._high = matrix.key.scale.high
        self._columns = matrix.score_columns[: len(matrix.products) or None][:_COLUMNS_COMPARED]
        texts = [[entry.texts[column] for column in self._columns] for entry in entries]
        amounts = {text: matrix.key.amount(text) for text in {t for row in texts for t in row}}
        values = np.array([[amounts[text] for text in row] for row in texts], dtype=float)
        weight = next((column.index for column in matrix.columns.having(Role.WEIGHT)), None)
        given = [None if weight is None else cells.number(e.texts[weight]) for e in entries]
        weights = np.array([[1.0 if value is None else value] for value in given]).clip(0, 1e50)
        known = ~np.isnan(values)
        values = np.nan_to_num(values).clip(-1e50, 1e50)
        rows = np.ones_like(values)
        self.tallies = np.stack(
            [values, values**2, known, rows, weights * values, weights * rows], axis=1
        )

    def compare(self, entry: Entry, tally: Tally, *, rounded: bool = False) -> int | None:
        """Return None if the row does not sum up `tally`, else in how many columns that tells.

        A column in which all the rows are equal to it tells nothing. With `rounded`, only
        averages count, and they may have been rounded to whole numbers.
        """
        texts = [entry.texts[column] for column in self._columns]
        numbers = [(i, n) for i, t in enumerate(texts) if (n := cells.number(t)) is not None]
        if not numbers or not tally[2].any():
            return None
        total, squares, count, rows, weighted, weights = tally
        means = [total / count.clip(1), total / rows, weighted / weights.clip(1e-300)]
        shares = [mean / self._high for mean in means]
        sums = [total, weighted, weighted / 100]
        for result in means if rounded else [*sums, *means, *shares, *(100 * s for s in shares)]:
            if all(abs(result[i] - n) <= rounding(texts[i], rounded) for i, n in numbers):
                spread = (squares[i] - 2 * n * total[i] + n * n * count[i] for i, n in numbers)
                return sum(bool(value > 1e-9) for value in spread)
        return None


def _is_figures(matrix: Matrix, entry: Entry) -> bool:
    """Whether a row's scores are all numbers or broken formulas, as a total's are."""
    return entry.scored and all(
        cells.number(text) is not None or cells.ERROR.fullmatch(text)
        for column in matrix.score_columns
        if (text := entry.texts[column]) not in ("", UNLISTED, "-")
    )


def _is_beyond_scale(matrix: Matrix, entry: Entry) -> bool:
    texts = (entry.texts[column] for column in matrix.score_columns)
    return any(
        cells.ERROR.fullmatch(text) or (cells.number(text) or 0) > matrix.key.scale.high
        for text in texts
    )


def _suspects(matrix: Matrix, entries: Sequence[Entry]) -> dict[Entry, bool]:
    """Return the rows named like totals, each with whether its name says nothing else."""
    suspects = {}
    labels = {""}
    for entry in entries:
        label = matrix.label(entry)
        name = plain(label)
        if not label:
            suspects[entry] = False
        elif TOTAL_WORD.search(name) and not cells.is_literal(label):
            suspects[entry] = " ".join(TOTAL_FILLER.sub("", name).strip(" /:%").split()) in labels
        labels.add(name)
        labels.update(plain(entry.texts[column]) for column in matrix.labels[:-1])
    return suspects


def _footer(matrix: Matrix, entries: Sequence[Entry]) -> list[Entry]:
    """Return the last rows, if they hold counts or amounts under a table of words."""
    scored = [entry for entry in entries if entry.scored]
    if scored and _is_figures(matrix, scored[0]):
        return []
    footer = []
    while scored and (_is_figures(matrix, scored[-1]) or not matrix.label(scored[-1])):
        footer.append(scored.pop())
    if not (footer and scored):
        return []
    apart = matrix.after_gap(footer[-1]) or TOTAL_WORD.search(plain(matrix.label(footer[-1])))
    if not apart or any(_is_figures(matrix, entry) for entry in scored):
        return []
    return footer if any(_is_beyond_scale(matrix, entry) for entry in footer) else []


def _closing(matrix: Matrix, entries: Sequence[Entry]) -> set[Entry]:
    """Return the last few rows of figures in the table and in each of its modules."""
    closing: set[Entry] = set()
    room = 0
    for entry, below in zip(reversed(entries), [None, *reversed(entries)], strict=False):
        if below is None or below.path[:-1] != entry.path[:-1] or not below.scored:
            room = _FOOTER_ROWS
        room = room - 1 if room > 0 and _is_figures(matrix, entry) else -1
        if room >= 0:
            closing.add(entry)
    return closing


def _notations(matrix: Matrix, entry: Entry) -> set[str]:
    """Return the ways in which a row writes its scores."""
    texts = {entry.texts[column] for column in matrix.score_columns[:_COLUMNS_COMPARED]}
    return {
        "word" if cells.number(text) is None else "share" if cells.is_share(text) else "number"
        for text in texts - {"", UNLISTED}
    }


def _rows_of(matrix: Matrix, places: set[Place]) -> set[int]:
    columns = set(matrix.score_columns)
    return {row for row, column in places if column in columns}


class _Judge:
    """Decides whether a row is a total, given how it compares with the rows above."""

    def __init__(
        self, matrix: Matrix, entries: Sequence[Entry], suspects: dict[Entry, bool]
    ) -> None:
        self._matrix, self._suspects = matrix, suspects
        self._last = entries[-_FOOTER_ROWS:]
        self._summaries: set[str] = set()
        self.notations: set[str] = set()
        """How the rows kept so far write their scores."""
        ordinary = [entry for entry in entries if entry.scored and entry not in suspects]
        texts = Counter(e.texts[column] for column in matrix.score_columns for e in ordinary)
        self._usual = {number for number in map(cells.number, texts) if number is not None}
        self._repeated = {cells.number(text) for text, count in texts.items() if count > 1}
        self._last_ordinary = max((entry.row for entry in ordinary), default=0)
        self._in_words = bool(ordinary) and not self._usual
        identifiers = [column.index for column in matrix.columns.having(Role.ID, Role.OUTLINE)]
        self._always_filled = [
            column
            for column in (matrix.labels[-1], *identifiers)
            if ordinary and all(entry.texts[column] for entry in ordinary)
        ]

    def is_total(self, entry: Entry, matches: list[int | None], after_total: bool) -> bool:
        """`matches` has the result of `_Arithmetic.compare` for each run of rows above."""
        matrix = self._matrix
        if self._suspects.get(entry):
            return (
                any(matches)
                or (0 in matches and "total" in plain(matrix.label(entry)))
                or after_total
                or self._in_words
                or _is_beyond_scale(matrix, entry)
                or not all(entry.texts[column] for column in self._always_filled)
            )
        label = plain(matrix.label(entry))
        if entry in self._last and _is_beyond_scale(matrix, entry) and _is_filler(label):
            return True
        # With scores such as 1 to 5, "Credit score" often equals an average by chance.
        numbers = {cells.number(entry.texts[column]) for column in matrix.score_columns} - {None}
        apart = matrix.after_gap(entry) and entry in self._last
        if entry in self._suspects:
            closes = after_total and entry.row > self._last_ordinary
            return any(matches) and (closes or apart or not numbers <= self._usual)
        if after_total and entry in self._last and self._is_outside(entry) and any(matches):
            return True
        # Without such a name it takes another notation, and a gap or several different results.
        notations = _notations(matrix, entry)
        if not notations.isdisjoint(self.notations):
            return False
        several = notations == {"share"} and len(numbers) > 1 and max(m or 0 for m in matches) > 1
        if (any(matches) and (apart or several)) or label in self._summaries:
            self._summaries.add(label)
            return True
        return False

    def _is_outside(self, entry: Entry) -> bool:
        """Whether a row lacks a cell that all others have, or has a number that is no score."""
        lacks = not all(entry.texts[column] for column in self._always_filled)
        return lacks or _is_beyond_scale(self._matrix, entry)

    def doubt(self, entry: Entry, matches: list[int | None]) -> str:
        """Say why a row that is no total might be one, or return "" if nothing suggests it."""
        if self._suspects.get(entry):
            return "since it is no sum or average of the other rows"
        if entry not in self._last:
            return ""
        notations = _notations(self._matrix, entry)
        if notations and notations.isdisjoint(self.notations):
            return "though it is scored in another way than the rows above"
        numbers = {cells.number(entry.texts[column]) for column in self._matrix.score_columns}
        apart = self._matrix.after_gap(entry)
        if not apart and (entry is not self._last[-1] or numbers - {None} <= self._repeated):
            return ""
        columns = max(match or 0 for match in matches) + apart
        return "though it equals a sum or average of the rows above" if columns > 1 else ""


def _is_filler(name: str) -> bool:
    return not TOTAL_FILLER.sub("", name).strip(" ./:%")


def without_totals(
    matrix: Matrix, entries: list[Entry], summaries: Sequence[Entry] | None = None
) -> list[Entry]:
    """Drop the rows that sum up rows above them.

    The second pass sees only functions, and is given the modules' subtotals as `summaries`. It
    says which rows it keeps in spite of their names.
    """
    suspects = _suspects(matrix, entries)
    footer = set(_footer(matrix, entries))
    formulas = _rows_of(matrix, matrix.grid.sums_above)
    closing = _closing(matrix, entries)
    if not entries:
        return entries
    arithmetic, judge = _Arithmetic(matrix, entries), _Judge(matrix, entries, suspects)
    of_modules = [_Arithmetic(matrix, summaries).tallies.sum(axis=0)] if summaries else []
    running = 0 * arithmetic.tallies[0]
    starts: dict[object, Tally] = {"top": running}
    kept: list[Entry] = []
    total = False
    for position, entry in enumerate(entries):
        label = matrix.label(entry)
        matches: list[int | None] = []
        is_late = position >= len(entries) - 2 * _FOOTER_ROWS
        closes = is_late and is_footer(matrix, entry, kept, total or matrix.after_gap(entry))
        if closes or entry in footer or entry.row in formulas:
            total = True
        elif not kept and suspects.get(entry) and _is_figures(matrix, entry):
            below = [at for at, other in enumerate(entries) if other not in suspects]
            matches = [arithmetic.compare(entry, arithmetic.tallies[below].sum(axis=0))]
            total = judge.is_total(entry, matches, total)
        elif kept and (entry in suspects or entry in closing) and _is_figures(matrix, entry):
            tallies = [running - start for start in starts.values()] + of_modules
            matches = [arithmetic.compare(entry, tally) for tally in tallies]
            total = judge.is_total(entry, matches, total)
        elif summaries is not None and not entry.scored and suspects.get(entry):
            weights = matrix.columns.having(Role.WEIGHT)
            total = bool(matrix.products) or any(entry.texts[c.index] for c in weights)
        else:
            total = False
        if total:
            what = f"a total: {cells.quote(label)}" if label else "a total"
            matrix.report.skip(matrix.grid.at_rows(entry.row), what)
            starts["total"] = running
            continue
        if summaries is not None and matches and (doubt := judge.doubt(entry, matches)):
            matrix.report.notice(
                matrix.at_label(entry),
                f"{cells.quote(label)} is read as a function, {doubt}. Delete the row if it is "
                "a total.",
            )
        judge.notations |= _notations(matrix, entry)
        for column in matrix.labels[:-1][:_LEVELS_COMPARED]:
            if entry.texts[column] and (not kept or entry.texts[column] != kept[-1].texts[column]):
                starts[column] = running
        if not entry.scored or (kept and entry.path[:-1] != kept[-1].path[:-1]):
            starts["module"] = running
        if entry.scored:
            running = running + arithmetic.tallies[position]
        kept.append(entry)
    return kept


def head_their_runs(matrix: Matrix, entries: Sequence[Entry], heads: Sequence[int]) -> bool:
    """Whether the rows at `heads` give the sum or average of the rows down to the next one."""
    arithmetic = _Arithmetic(matrix, entries)
    suspects = _suspects(matrix, entries)
    results = []
    for head, end in pairwise([*heads, len(entries)]):
        inside = [at for at in range(head + 1, end) if not suspects.get(entries[at])]
        tally = arithmetic.tallies[inside].sum(axis=0)
        ways = (False, True) if matrix.key.scale.high > 1 else (False,)
        found = [arithmetic.compare(entries[head], tally, rounded=way) for way in ways]
        results.append(max((columns for columns in found if columns is not None), default=None))
    return any(results) and 3 * results.count(None) < len(results)


def subtotals(
    matrix: Matrix, entries: Sequence[Entry], nodes: Sequence[int], parents: Sequence[int]
) -> set[Entry]:
    """Return the modules' rows whose scores only sum up the rows inside them.

    `nodes` places each entry in a tree, in which `parents` come before their children.
    """
    modules = set(parents)
    heads = [
        (entry, node)
        for entry, node in zip(entries, nodes, strict=True)
        if node in modules and entry.scored
    ]
    figures = [(entry, node) for entry, node in heads if _is_figures(matrix, entry)]
    if not figures:
        return set()
    arithmetic = _Arithmetic(matrix, entries)
    leaves = np.zeros((len(parents), *arithmetic.tallies.shape[1:]))
    children = leaves.copy()
    suspects = _suspects(matrix, entries)
    for tally, node, entry in zip(arithmetic.tallies, nodes, entries, strict=True):
        if suspects.get(entry):
            continue
        if node not in modules:
            leaves[node] += tally
        if entry.scored:
            children[parents[node]] += tally
    for node in range(len(parents) - 1, 0, -1):
        leaves[parents[node]] += leaves[node]

    def matching(*, rounded: bool) -> dict[Entry, int]:
        results = [
            (arithmetic.compare(entry, tally[node], rounded=rounded), entry)
            for entry, node in figures
            for tally in (leaves, children)
        ]
        found = [(columns, entry) for columns, entry in results if columns is not None]
        return {entry: columns for columns, entry in sorted(found, key=lambda pair: pair[0])}

    telling = matching(rounded=False)
    near = matching(rounded=True) if matrix.key.scale.high > 1 else {}
    # One module's score may equal the average below by chance. Those of most modules do not.
    habit = 2 * len(telling) > len(heads) and any(telling.values())
    if len(near) == len(heads) > 1 and sum(near.values()) > 3:
        return set(near)
    formulas = _rows_of(matrix, matrix.grid.sums_below)
    found = {
        entry
        for entry, _ in figures
        if entry.row in formulas or (entry in telling and (habit or telling[entry] > 2))
    }
    if kept := [e for e, _ in figures if e not in found and (telling.get(e) or near.get(e))]:
        matrix.report.notice(
            at_cells(matrix.grid, [(e.row, matrix.label_column(e) or 0) for e in kept]),
            "read as a module's own scores, though they are near the average or sum of the rows "
            "inside it. Clear them if they are subtotals.",
        )
    return found

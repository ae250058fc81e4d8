"""Rows under a matrix that give its statistics, ranks or verdicts, known by name and by value."""

import re
import statistics
from collections.abc import Callable, Sequence
from itertools import combinations

from kmgraph.formats.sheets import cells
from kmgraph.formats.sheets.entries import Entry, Matrix
from kmgraph.formats.sheets.vocabulary import plain

_COLUMNS_COMPARED = 32
_POINTS = r"( (score|points|value|rating))?"
_STATISTICS: dict[str, list[Callable[[list[float]], float]]] = {
    rf"(min(imum)?|lowest|worst){_POINTS}": [min],
    rf"(max(imum)?|highest|best){_POINTS}": [max],
    rf"median{_POINTS}": [statistics.median],
    r"std|sd|(std\.?|st|standard) ?dev(iation)?": [statistics.pstdev, statistics.stdev],
    r"count|anzahl": [len, lambda values: sum(map(bool, values))],
}
_PLACE = re.compile(r"position|place|platz(ierung)?")
_VERDICT = re.compile(r"recommend(ed|ation)|shortlist(ed)?|verdict|decision|winner|empfehlung")


def rounding(text: str, rounded: bool = False) -> float:
    """Return how far the number shown may be from the exact result."""
    decimals = re.search(r"[.,]([0-9]+)", text)
    if text.endswith("%"):
        return 0.0051 * 10.0 ** -len(decimals[1] if decimals else "") + 1e-9
    if decimals:
        return 0.51 * 10.0 ** -len(decimals[1]) + 1e-9
    return 0.5 if rounded or len(text) > 1 else 1e-9


def is_footer(matrix: Matrix, entry: Entry, above: Sequence[Entry], apart: bool) -> bool:
    """Whether one of the last rows speaks of the functions `above`, instead of being one.

    It is `apart` if a blank row or a total comes just before it.
    """
    label = matrix.label(entry)
    if cells.is_literal(label) or len(above) < 2:
        return False
    name = plain(label)
    if _VERDICT.fullmatch(name):
        return apart
    formulas = next((own for words, own in _STATISTICS.items() if re.fullmatch(words, name)), [])
    if not formulas and not _PLACE.fullmatch(name):
        return False
    columns = []
    for column in matrix.score_columns[:_COLUMNS_COMPARED]:
        amounts = (matrix.key.amount(other.texts[column]) for other in above)
        values = [max(min(amount, 1e50), -1e50) for amount in amounts if amount is not None]
        if len(values) > 1 and (shown := cells.number(entry.texts[column])) is not None:
            columns.append((shown, rounding(entry.texts[column]), values))
    if not formulas:
        ranks = [shown for shown, _, _ in columns]
        is_order = all(rank == 1 + sum(other < rank for other in ranks) for rank in ranks)
        return apart and is_order and any(a != b for a, b in combinations(ranks, 2))
    # With nothing but 0 and 1, any function equals the maximum or the minimum by chance.
    telling = apart or any(len(set(values)) > 2 for _, _, values in columns)
    return bool(telling and columns) and any(
        all(abs(formula(values) - shown) <= slack for shown, slack, values in columns)
        for formula in formulas
    )

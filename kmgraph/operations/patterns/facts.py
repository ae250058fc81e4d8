"""What a user knows of a new case, in numbers or in the words of the rules."""

from collections.abc import Sequence

from kmgraph.errors import InputError
from kmgraph.formats.sheets.amounts import is_missing
from kmgraph.model.data_table import DataColumn, DataTable
from kmgraph.model.names import fold, listed, quoted
from kmgraph.operations.patterns.terms import Scale, is_score
from kmgraph.operations.values import Values, entries, number_for

_MOST_OFFERED = 10


def place_of(name: str, data: DataTable, whole: DataTable) -> int:
    """Return a column's place in `data`, which is the part of the `whole` table that varies."""
    if (column := whole.column(name)) not in data.columns:
        raise InputError(
            f"{quoted(column.name)} is in no rule: it is empty, free text or always the same."
        )
    return data.columns.index(column)


def facts_from(
    given: Values, data: DataTable, whole: DataTable, scales: Sequence[Scale]
) -> dict[int, float]:
    """Return the number or the category's code for each column's place. A word is its centre."""
    facts = {}
    for name, typed in entries(given, whole.names):
        if (place := place_of(name, data, whole)) in facts:
            raise InputError(f"{quoted(data.names[place])} is given twice. Keep one value.")
        if not is_missing(typed):
            facts[place] = _value(typed, data.columns[place], scales[place])
    if len(given) and not facts:
        raise InputError("Give at least one value to predict from.")
    return dict(sorted(facts.items()))


def _value(text: str, column: DataColumn, scale: Scale) -> float:
    meanings = {word: float(code) for code, word in enumerate(column.categories)}
    meanings |= {term.word: term.cloud.centre for term in scale.terms if term.cloud}
    for word, value in meanings.items():
        if fold(word) == fold(text):
            return value
    wanted = f"one of {listed(list(map(quoted, meanings)), _MOST_OFFERED)}"
    if column.is_numeric:
        if any(map(str.isdecimal, text)):
            number = number_for(column, text)
            if 0 <= number <= 1 or not is_score(column):
                return number
        kind = " from 0 to 1" if is_score(column) else f" in {column.unit}" * bool(column.unit)
        wanted = f"a number{kind}, or {wanted}"
    raise InputError(f"{quoted(column.name)} needs {wanted}, not {quoted(text)}.")

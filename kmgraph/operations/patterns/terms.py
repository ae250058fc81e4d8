"""The words in which a table's columns are described, and their clouds."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kmgraph.model.data_table import DataColumn
from kmgraph.numeric.association import Variable
from kmgraph.numeric.association.variables import Word
from kmgraph.numeric.clouds import Cloud
from kmgraph.operations.values import figure

_OF_SCORES = {"low": "weak", "middle": "middling", "high": "strong"}
_MOST_CATEGORIES = 50


@dataclass(frozen=True)
class Term:
    """A word, and the `count` of rows that it describes. Numbers have a `span` and a cloud."""

    word: str
    count: int
    span: tuple[float, float] | None = None
    cloud: Cloud | None = None

    def meaning(self) -> str:
        """Return the numbers that the word covers, such as "0.2 to 0.45", or nothing."""
        return " to ".join(dict.fromkeys(map(roughly, self.span or ())))


@dataclass(frozen=True)
class Scale:
    """A column's words from low to high, or its 50 commonest categories. `known` rows fill it."""

    column: str
    unit: str
    known: int
    terms: tuple[Term, ...]


def is_score(column: DataColumn) -> bool:
    """Whether a column holds the perfections of a module or a function."""
    return column.kind in ("module", "function")


def spoken(column: DataColumn, word: Word) -> str:
    """Return a category's name, or a cloud's. A score is weak or strong rather than low or high."""
    if isinstance(word, int):
        return column.categories[word]
    return " ".join(_OF_SCORES.get(w, w) for w in word.split()) if is_score(column) else word


def phrase(column: DataColumn, word: Word) -> str:
    """Return "strong Production", "cost high" or "vendor is Acme"."""
    if is_score(column):
        return f"{spoken(column, word)} {column.name}"
    return f"{column.name} {'' if column.is_numeric else 'is '}{spoken(column, word)}"


def scale_of(column: DataColumn, variable: Variable, places: NDArray[np.int32]) -> Scale:
    """Return a column's words, given the place of each row's word among the variable's."""
    counts = np.bincount(places + 1, minlength=len(variable.words) + 1)[1:].tolist()
    terms = [Term(spoken(column, code), counts[k]) for k, code in enumerate(variable.codes)]
    terms = sorted(terms, key=lambda term: -term.count)[:_MOST_CATEGORIES]
    for place, (word, cloud) in enumerate(variable.terms.items()):
        assert isinstance(cloud, Cloud)
        own = column.values[places == place]
        span = (float(own.min()), float(own.max())) if len(own) else None
        terms.append(Term(spoken(column, word), len(own), span, cloud))
    return Scale(column.name, column.unit, sum(counts), tuple(terms))


def roughly(value: float) -> str:
    """Return a number to read beside a word.

    >>> roughly(123456.7), roughly(0.87654), roughly(2019.0)
    ('123,500', '0.88', '2,019')
    """
    return figure(value, 2 if abs(value) < 1 else 4)

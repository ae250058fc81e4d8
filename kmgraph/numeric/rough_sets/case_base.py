"""What was learned from a table of cases, and what can be asked of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from kmgraph import display
from kmgraph.errors import InputError
from kmgraph.numeric import arrays
from kmgraph.numeric.arrays import Floats, Indices
from kmgraph.numeric.case_table import Match, Measure, Table, match_table
from kmgraph.numeric.rough_sets import groups
from kmgraph.numeric.rough_sets.questions import Question, Verdict, judge
from kmgraph.numeric.rough_sets.reduction import all_reducts


@dataclass(frozen=True)
class Retrieval(display.Tabular):
    """The most similar cases, best first, of the `searched` ones: a bucket's if `indexed`."""

    matches: tuple[Match, ...]
    indexed: bool
    searched: int

    def table(self) -> display.Table:
        """Return a row for each match."""
        return match_table(self.matches)


@dataclass(frozen=True, eq=False)
class CaseBase(display.Tabular):
    """N cases with M attributes, cut into intervals, reduced, weighted and indexed."""

    data: Table = field(repr=False)
    classes: Floats
    """The distinct decisions, in rising order: one number each, or one row."""
    labels: Indices
    """Each case's position in `classes`."""
    cuts: tuple[Floats, ...]
    """Each attribute's cuts, in rising order. A categorical attribute has none."""
    fewest_cuts: bool
    """Whether it is proved that fewer cuts at the widest gaps would lower the dependency."""
    codes: Indices
    """N × M: each value's interval or category, counted from 1, or 0 if it is missing."""
    dependency: float
    """The share of cases that no case with the same codes contradicts."""
    reduct: tuple[int, ...]
    """Columns that keep the dependency, of which none can be spared."""
    minimal: bool
    """Whether it is proved that no reduct of these codes is smaller."""
    core: tuple[int, ...]
    """The columns that are in every reduct."""
    significance: Floats
    """The dependency that all attributes lose without each one."""
    weights: Floats
    """Each attribute's weight in a similarity. They add up to 1."""
    index: Mapping[tuple[int, ...], Indices] = field(repr=False)
    """The cases by their codes on the reduct."""
    questions: tuple[Question, ...]
    """The reduct as questions, the most telling first."""
    measure: Measure
    seed: int

    def table(self) -> display.Table:
        """Return a row for each attribute."""
        return ("Column", "Cuts", "Significance", "Weight", "In reduct", "In core"), (
            [
                *(at, tuple(float(f"{cut:.12g}") for cut in cuts)),
                *(self.significance[at], self.weights[at], at in self.reduct, at in self.core),
            ]
            for at, cuts in enumerate(self.cuts)
        )

    def caption(self) -> str:
        """Give the dependency, and say whether the reduct is the smallest."""
        proved = "" if self.minimal else "not "
        return f"The dependency is {self.dependency:.4f}. The reduct is {proved}proved minimal."

    def retrieve(self, query: ArrayLike, *, top: int = 5, everywhere: bool = False) -> Retrieval:
        """Return the `top` cases that are most similar to M values, of which any may be NaN.

        Only the query's bucket is searched, unless it has fewer than `top` cases, the query lacks
        an attribute of the reduct, or `everywhere` is set. Ties keep the table's order.

        Raises InputError if the query does not fit the table.
        """
        values = self.data.queries(query, 1)
        check_measurable(self.data, values, self.measure, "The query")
        top = arrays.whole_number(top, "The number of cases to retrieve", 1)
        bucket = None if everywhere else self.index.get(self._bucket(values))
        if bucket is None or len(bucket) < top or np.isnan(values[list(self.reduct)]).any():
            bucket = None
        rows = np.arange(len(self.labels)) if bucket is None else bucket
        matches = self.data.most_similar(values, rows, self.weights, self.measure, top)
        return Retrieval(matches, bucket is not None, len(rows))

    def classify(self, answers: Sequence[int | None]) -> Verdict:
        """Return the class that some answers lead to, with the share of cases that agree.

        `answers` follows `questions`, and may end early. Each is a position in the question's
        `bands`, or None for no answer. Raises InputError if there is no such question or band.
        """
        return judge(self.questions, self.data, self.codes, self.labels, answers)

    def reducts(self) -> list[tuple[int, ...]]:
        """Return every reduct, smallest first. Raises LimitError if there are too many to try."""
        keys = groups.attribute_keys(self.codes)
        return all_reducts(keys, groups.settled(groups.joined(keys), self.labels))

    def dependency_on(self, columns: ArrayLike) -> float:
        """Return the share of cases whose decision follows from these columns."""
        return float(groups.positive(self._keys(columns), self.labels).mean())

    def approximate(self, rows: ArrayLike, columns: ArrayLike) -> tuple[Indices, Indices]:
        """Return the cases that, judged by `columns`, are surely and possibly among `rows`."""
        inside = np.zeros(len(self.labels), dtype=np.int64)
        inside[arrays.indices(rows, "The rows", 0, len(inside) - 1)] = 1
        sure = groups.positive(self._keys(columns), inside)
        return np.flatnonzero(sure & (inside == 1)), np.flatnonzero(~sure | (inside == 1))

    def _keys(self, columns: ArrayLike) -> groups.Keys:
        chosen = arrays.indices(columns, "The columns", 0, len(self.cuts) - 1)
        return groups.joined(groups.attribute_keys(self.codes[:, chosen]))

    def _bucket(self, query: Floats) -> tuple[int, ...]:
        """Return the query's codes on the reduct, with −1 for a category that no case has."""
        codes = []
        for column in self.reduct:
            if self.data.categorical[column]:
                same = self.codes[self.data.values[:, column] == query[column], column]
                codes.append(int(same[0]) if len(same) else -1)
            else:
                codes.append(int(groups.code(query[column], self.cuts[column])))
        return tuple(codes)


def check_measurable(table: Table, values: Floats, measure: Measure, name: str) -> None:
    """Raise InputError if the measure is a ratio and a number is negative."""
    if measure == "ratio" and len(negative := np.argwhere((values < 0) & ~table.categorical)):
        raise InputError(
            f"{name} has {values[tuple(negative[0])]} in column {negative[0][-1]}, but the ratio "
            "of two numbers shows their likeness only if neither is negative. "
            "Use the measure 'range'."
        )

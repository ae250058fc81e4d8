"""Rules in words, and what they predict for a new row."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kmgraph.display import Table, Tabular
from kmgraph.errors import InputError
from kmgraph.numeric.arrays import Floats, Indices
from kmgraph.numeric.association.variables import Variable, Word
from kmgraph.numeric.clouds import Cloud, checks
from kmgraph.numeric.clouds.checks import Seed
from kmgraph.numeric.clouds.reasoning import ACTIVE_WIDTHS, conclude

FEW = 5
"""A rule that fewer rows bear out deserves a caution."""


class Item(NamedTuple):
    """A column, and the word that describes its value or the code of its category."""

    column: int
    word: Word

    def __str__(self) -> str:
        return f"x{self.column} is {self.word}"


@dataclass(frozen=True)
class Rule:
    """Of the `covered` rows that meet all `conditions`, `count` meet the `conclusion` too.

    Only rows with a value in the conclusion's column are covered. `lift` is the confidence over
    the conclusion's share of all such rows. `strength` is the least confidence that so many rows
    assure, less that share. `chance` bounds the probability that unrelated columns would give so
    striking a rule, among all that were tried. `level` is 0 for the finest words.
    """

    conditions: tuple[Item, ...]
    conclusion: Item
    count: int
    covered: int
    support: float
    confidence: float
    lift: float
    strength: float
    chance: float
    level: int

    @property
    def few(self) -> bool:
        """Whether so few rows stand behind the rule that it may well be chance."""
        return self.count < FEW


@dataclass(frozen=True)
class Prediction:
    """A number or a category's code, the word of the best fitting rule, and the rules used."""

    value: float
    word: Word
    rules: tuple[Rule, ...]


@dataclass(frozen=True, eq=False)
class RuleSet(Tabular):
    """The `rules` of a table, strongest first: the best of the `found` that met the thresholds.

    `levels` has the variables at each level of words, finest first, and `assigned` for each level
    the place of each row's word, as variables × rows with −1 for none. `ignored` lists the columns
    that are empty or constant. `complete` is false if the search was cut short for time or size;
    the rules that it gives are right even then.
    """

    rules: tuple[Rule, ...]
    found: int
    complete: bool
    levels: tuple[tuple[Variable, ...], ...]
    assigned: tuple[NDArray[np.int32], ...]
    ignored: tuple[int, ...]
    rows: int
    columns: int
    seed: int | None

    @property
    def variables(self) -> tuple[Variable, ...]:
        """The variables with their finest words."""
        return self.levels[0]

    def table(self) -> Table:
        """Return a row for each rule."""
        return ("If", "Then", "Support", "Confidence", "Lift", "Holds for", "Out of", "Chance"), (
            [
                *(" and ".join(map(str, r.conditions)), str(r.conclusion)),
                *(r.support, r.confidence, r.lift, r.count, r.covered, r.chance),
            ]
            for r in self.rules
        )

    def caption(self) -> str:
        """Say how many rules there are."""
        cut = " The search was cut short, so rules may be missing." * (not self.complete)
        return f"The strongest {len(self.rules):,} of {self.found:,} rules.{cut}"

    def witnesses(self, rule: Rule) -> tuple[Indices, Indices]:
        """Return the rows that bear a rule out, and those that go against it."""
        variables, assigned = self.levels[rule.level], self.assigned[rule.level]
        place = {variable.columns[0]: k for k, variable in enumerate(variables)}
        *given, then = (
            assigned[place[column]] == variables[place[column]].words.index(word)
            for column, word in (*rule.conditions, rule.conclusion)
        )
        covered = np.logical_and.reduce([*given, assigned[place[rule.conclusion.column]] >= 0])
        return np.flatnonzero(covered & then), np.flatnonzero(covered & ~then)

    def describe(self, row: ArrayLike, level: int = 0) -> tuple[Item, ...]:
        """Return the best fitting word for each variable that has a value in a row."""
        table = self._checked(row)[None]
        places = [(variable, variable.assign(table)[0]) for variable in self.levels[level]]
        return tuple(Item(v.columns[0], v.words[place]) for v, place in places if place >= 0)

    def predict(self, row: ArrayLike, column: int, *, seed: Seed = None) -> Prediction | None:
        """Return what the rules say of one column, from a row's others; None if no rule applies.

        The strongest rule whose conditions are the row's own words gives the word. A number is
        drawn towards the best fitting rule for another word, if that fits no better. Coarser levels
        serve only where the finer are silent. Raises InputError if no variable is just that column.
        """
        values, random = self._checked(row), checks.generator(seed)
        if all(variable.columns != (column,) for variable in self.variables):
            raise InputError(f"Column {column} has no words of its own, so no rule predicts it.")
        for level, variables in enumerate(self.levels):
            by_column = {variable.columns[0]: variable for variable in variables}
            rules = [r for r in self.rules if r.conclusion.column == column and r.level == level]
            items = dict.fromkeys(item for rule in rules for item in rule.conditions)
            far = {i: by_column[i.column].distance(i.word, values, random) for i in items}
            fits = [(math.hypot(*(far[item] for item in r.conditions)), r) for r in rules]
            own = set(self.describe(values, level))
            if first := next((fit for fit in fits if own.issuperset(fit[1].conditions)), None):
                distance, rule = min(first[0], ACTIVE_WIDTHS), first[1]
                rivals = [
                    f for f in fits if f[0] >= distance and f[1].conclusion != rule.conclusion
                ]
                rival = sorted(rivals, key=lambda fit: fit[0])[:1]
                return _answer(by_column[column], [(distance, rule), *rival], random)
        return None

    def _checked(self, row: ArrayLike) -> Floats:
        values = checks.measurements(row, "The row", 1)
        if len(values) != self.columns:
            raise InputError(
                f"The row must have {self.columns} values, with NaN for unknown ones, "
                f"but it has {len(values)}."
            )
        return values


def _answer(variable: Variable, fits: list[tuple[float, Rule]], seed: Seed) -> Prediction:
    distances, rules = zip(*fits, strict=True)
    word = rules[0].conclusion.word
    if variable.codes:
        return Prediction(float(word), word, rules[:1])
    terms = [variable.terms[rule.conclusion.word] for rule in rules]
    clouds = [term for term in terms if isinstance(term, Cloud)]
    # A mined rule does not say whether its conclusion rises or falls with its conditions.
    value, used = conclude(clouds, np.array(distances), [0.0] * len(clouds), seed)
    return Prediction(value, word, tuple(rules[k] for k in used))

"""The entry point: from a table of numbers to its rules in words."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from kmgraph.errors import InputError
from kmgraph.numeric import arrays
from kmgraph.numeric.arrays import Floats
from kmgraph.numeric.association.derivation import Demands, derive
from kmgraph.numeric.association.itemsets import allowance, mine, rows_needed
from kmgraph.numeric.association.rules import Item, Rule, RuleSet
from kmgraph.numeric.association.variables import Variable, learn
from kmgraph.numeric.clouds import checks
from kmgraph.numeric.clouds.partition import word_count
from kmgraph.progress import Progress, silent

FEWEST_ROWS = 4
"""Two words of two rows each: the least in which anything can be seen twice."""


def find_rules(
    table: ArrayLike,
    *,
    categorical: Iterable[int] = (),
    conclusions: Iterable[int] | None = None,
    words: int = 3,
    variables: Sequence[Variable] = (),
    levels: int = 1,
    support: float = 0.06,
    confidence: float = 0.75,
    least_count: int = 2,
    improvement: float | None = 0.02,
    most_conditions: int = 3,
    most_rules: int = 200,
    seconds: float = 10.0,
    seed: int | None = None,
    progress: Progress = silent,
) -> RuleSet:
    """Return the strongest rules such as "column 0 high and column 2 low: column 5 high".

    `table` is rows × columns, with NaN for a missing value. The columns in `categorical` hold whole
    numbers as codes, and those in `variables` have the caller's own words. Every other gets 2 to 5
    `words`. Each of the `levels` after the first mines again with two words of each variable
    merged. With a `seed`, a value between two words falls to one by chance, as in Li, Di, Li and
    Shi (2000); without, to the one that fits it better.

    A rule concludes one of the columns in `conclusions`, or any. It reaches `support`,
    `confidence` and `least_count`, and is more confident by `improvement` than any rule with only
    some of its conditions, or none. `improvement=None` keeps the redundant rules as well.

    Raises InputError for a faulty argument, under four rows, or under two columns that vary.

    >>> mined = find_rules([[1, 90], [2, 80], [8, 20], [9, 10]], words=2, conclusions=[1])
    >>> [(rule.conditions[0].word, rule.conclusion.word, rule.lift) for rule in mined.rules]
    [('low', 'high', 2.0), ('high', 'low', 2.0)]
    """
    values = checks.measurements(table, "The table's values", 2)
    rows, columns = values.shape
    if rows < FEWEST_ROWS:
        raise InputError(f"Rules need at least {FEWEST_ROWS} rows to learn from, not {rows}.")
    least = max(rows_needed(support, rows), arrays.whole_number(least_count, "The least count", 1))
    longest = arrays.whole_number(most_conditions, "The number of conditions", 1) + 1
    levels = arrays.whole_number(levels, "The number of levels", 1)
    demands = Demands(
        arrays.degrees([confidence], "The confidence")[0],
        None if improvement is None else arrays.degrees([improvement], "The improvement")[0],
        arrays.whole_number(most_rules, "The number of rules", 1),
    )
    random = checks.generator(seed)
    ladder = _ladder(_variables(values, variables, categorical, word_count(words)), levels)
    wanted = _concluded(conclusions, ladder[0], columns)
    effort = allowance(seconds, progress)

    rules: list[Rule] = []
    known: set[Item] = set()
    found, complete = 0, True
    assigned = tuple(np.array([v.assign(values, random) for v in own], np.int32) for own in ladder)
    for level, (current, coded) in enumerate(zip(ladder, assigned, strict=True)):
        sets = mine(coded, least, longest, effort)
        vocabulary = [[Item(v.columns[0], word) for word in v.words] for v in current]
        names = [vocabulary[v][word] for v, word in zip(sets.variables, sets.words, strict=True)]
        concluded = np.array([name.column in wanted for name in names], dtype=bool)
        new = np.array([name not in known for name in names], dtype=bool)
        best, count = derive(sets, names, concluded, new, demands, level)
        rules += best
        known.update(names)
        found, complete = found + count, complete and sets.complete
    rules.sort(key=lambda rule: -rule.strength)
    used = {column for variable in ladder[0] for column in variable.columns}
    return RuleSet(
        rules=tuple(rules[: demands.most]),
        found=found,
        complete=complete,
        levels=ladder,
        assigned=assigned,
        ignored=tuple(column for column in range(columns) if column not in used),
        rows=rows,
        columns=columns,
        seed=seed,
    )


def _columns(columns: Iterable[int], name: str, count: int) -> list[int]:
    return [int(column) for column in arrays.indices(list(columns), name, 0, count - 1)]


def _variables(
    table: Floats, given: Sequence[Variable], categorical: Iterable[int], words: int
) -> tuple[Variable, ...]:
    count = table.shape[1]
    coded = set(_columns(categorical, "The categorical columns", count))
    taken = _columns((c for v in given for c in v.columns), "The columns of variables", count)
    if len(set(taken)) < len(taken):
        raise InputError("A column can belong to only one variable.")
    learnt = [learn(table, c, words, category=c in coded) for c in range(count) if c not in taken]
    variables = sorted([*given, *filter(None, learnt)], key=lambda variable: variable.columns)
    if len(variables) < 2:
        raise InputError(
            f"Rules need at least two columns whose values vary, but there are {len(variables)}."
        )
    return tuple(variables)


def _ladder(finest: tuple[Variable, ...], levels: int) -> tuple[tuple[Variable, ...], ...]:
    ladder = [finest]
    while len(ladder) < levels and any(len(variable.terms) > 2 for variable in ladder[-1]):
        ladder.append(tuple(variable.coarser() for variable in ladder[-1]))
    return tuple(ladder)


def _concluded(
    columns: Iterable[int] | None, variables: Sequence[Variable], count: int
) -> set[int]:
    first = {column: variable.columns[0] for variable in variables for column in variable.columns}
    if columns is None:
        return set(first.values())
    asked = _columns(columns, "The columns to conclude", count)
    if asked and not any(column in first for column in asked):
        raise InputError(f"No rule can conclude column {asked[0]}: it is empty or constant.")
    return {first[column] for column in asked if column in first}

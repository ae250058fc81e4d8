"""Rules in words, such as "strong production and strong supply: cost high", and predictions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from kmgraph.display import Table, Tabular
from kmgraph.errors import InputError
from kmgraph.formats.sheets import SheetOptions
from kmgraph.knowledge_base import KnowledgeBase
from kmgraph.model.data_table import DataTable
from kmgraph.numeric.association import Item, Rule, RuleSet, find_rules
from kmgraph.numeric.association.answer import FEWEST_ROWS
from kmgraph.operations.columns import varying
from kmgraph.operations.importing import NO_OPTIONS
from kmgraph.operations.patterns.facts import facts_from, place_of
from kmgraph.operations.patterns.terms import Scale, phrase, scale_of, spoken
from kmgraph.operations.score_table import By, base_table
from kmgraph.operations.tables import TableSource, snapshot_of, table_from
from kmgraph.operations.values import Values
from kmgraph.progress import Progress, silent

_MOST_DESCRIBED = 1_000
_MOST_NAMED = 8
_MOST_PREDICTED = 30
_RULES_TO_PREDICT = 2_000
_SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Statement:
    """That a column has a word, and that as a phrase."""

    column: str
    word: str
    text: str


@dataclass(frozen=True)
class WordRule:
    """Of the `covered` rows that meet the `conditions`, `count` meet the `conclusion` too.

    `support` is their share of all rows, and `confidence` of the covered. `lift` says how many
    times likelier the conditions make the conclusion. `caution` is empty only for a rule that
    chance can hardly explain. Up to eight `examples` and `exceptions` are named.
    """

    text: str
    conditions: tuple[Statement, ...]
    conclusion: Statement
    support: float
    confidence: float
    lift: float
    count: int
    covered: int
    caution: str
    examples: tuple[str, ...]
    exceptions: tuple[str, ...]


@dataclass(frozen=True)
class Predicted:
    """What the `rules` expect in a column: a word and, for numbers, a value. Or None."""

    column: str
    word: str | None = None
    value: float | None = None
    rules: tuple[WordRule, ...] = ()


@dataclass(frozen=True)
class Rules(Tabular):
    """The strongest `rules`, out of all that were `found` in so many `rows`.

    `scales` has each column's words. `described` gives the first 1,000 rows in those words, in the
    order of `scales`. `complete` is false if there were too many combinations to try them all.
    """

    rules: tuple[WordRule, ...]
    found: int
    complete: bool
    rows: int
    scales: tuple[Scale, ...]
    described: dict[str, tuple[str | None, ...]]
    predictions: tuple[Predicted, ...]
    seed: int | None
    notices: tuple[str, ...]

    def table(self) -> Table:
        """Return a row for each prediction, or without any, for each rule."""
        if self.predictions:
            return ("Column", "Word", "Value", "Rules", "Caution"), (
                [
                    *(p.column, p.word or "no rule applies", p.value),
                    "; ".join(rule.text for rule in p.rules),
                    "; ".join(dict.fromkeys(rule.caution for rule in p.rules if rule.caution)),
                ]
                for p in self.predictions
            )
        header = "If", "Then", "Support", "Confidence", "Lift", "Holds for", "Out of", "Caution"
        rows = (
            [
                *(" and ".join(part.text for part in r.conditions), r.conclusion.text),
                *(r.support, r.confidence, r.lift, r.count, r.covered, r.caution),
            ]
            for r in self.rules
        )
        return header, rows

    def caption(self) -> str:
        """Say how many rules there are, where the table lists them."""
        count = f"These are the strongest {len(self.rules):,} of {self.found:,} rules."
        return "" if self.predictions else count if self.rules else "No rule holds."


def rules(
    base: KnowledgeBase | None,
    table: TableSource = None,
    *,
    about: Sequence[str] = (),
    given: Values = (),
    by: By = "module",
    words: int = 3,
    levels: int = 1,
    conditions: int = 2,
    support: float = 0.06,
    confidence: float = 0.75,
    redundant: bool = False,
    top: int = 20,
    seed: int | None = None,
    options: SheetOptions = NO_OPTIONS,
    progress: Progress = silent,
) -> Rules:
    """Describe the meshes, or the rows of a `table`, in words, and return the rules among those.

    Rules conclude the columns in `about`, or any. With facts `given`, each as NAME=VALUE, those
    columns are predicted. Each column gets 2 to 5 `words`, and each of the `levels` after the first
    merges two of them. A rule that a shorter one implies is left out unless `redundant`. With a
    `seed`, a value between two words falls to one by chance.

    Raises `InputError` for a faulty file, under four rows, or under two columns that vary.
    """
    if table is not None:
        whole = table_from(table, options, progress=progress)
    elif (snapshot := snapshot_of(base)).profiles.names:
        whole = base_table(snapshot, by)
    else:
        raise InputError("The base has no meshes to find rules in. Import some, or give a table.")
    noun = "systems" if table is None else "rows"
    if len(whole.rows) < FEWEST_ROWS:
        raise InputError(
            f"Rules need at least {FEWEST_ROWS} {noun} to learn from. "
            f"{whole.name} has {len(whole.rows)}."
        )
    data = varying(whole, 2)
    names = [about] if isinstance(about, str | int) else about
    wanted = list(dict.fromkeys(place_of(name, data, whole) for name in names))
    search = partial(
        find_rules,
        words=words,
        levels=levels,
        most_conditions=conditions,
        support=support,
        confidence=confidence,
        seed=seed,
        progress=progress,
    )
    if redundant:
        search = partial(search, improvement=None)
    mined = search(
        data.codes(), categorical=data.categorical, conclusions=wanted or None, most_rules=top
    )
    found = list(zip(data.columns, mined.variables, mined.assigned[0], strict=True))
    scales = tuple(scale_of(*own) for own in found)
    facts = facts_from(given, data, whole, scales)
    unknown = [place for place in wanted or range(len(found)) if facts and place not in facts]
    notices = data.notices
    if facts and not unknown:
        raise InputError("Nothing is left to predict. Leave out the value that you want to know.")
    if not mined.complete:
        notices += ("There were too many combinations to try them all, so rules may be missing.",)
    if not wanted and unknown[_MOST_PREDICTED:]:
        unknown = unknown[-_MOST_PREDICTED:]
        notices += (f"Only the last {_MOST_PREDICTED} columns are predicted. Name any other.",)
    described = {
        name: tuple(spoken(c, v.words[at[row]]) if at[row] >= 0 else None for c, v, at in found)
        for row, name in enumerate(data.rows[:_MOST_DESCRIBED])
    }
    return Rules(
        rules=tuple(_worded(rule, mined, data, noun) for rule in mined.rules),
        found=mined.found,
        complete=mined.complete,
        rows=mined.rows,
        scales=scales,
        described=described,
        predictions=tuple(_predicted(data, facts, place, search, noun) for place in unknown),
        seed=seed,
        notices=notices,
    )


def _worded(rule: Rule, mined: RuleSet, data: DataTable, noun: str) -> WordRule:
    def statement(item: Item) -> Statement:
        column = data.columns[item.column]
        return Statement(column.name, spoken(column, item.word), phrase(column, item.word))

    conditions, conclusion = tuple(map(statement, rule.conditions)), statement(rule.conclusion)
    examples, exceptions = (
        tuple(data.rows[row] for row in rows[:_MOST_NAMED]) for rows in mined.witnesses(rule)
    )
    caution = "may be chance" * (rule.chance > _SIGNIFICANCE)
    return WordRule(
        text=f"{' and '.join(part.text for part in conditions)}: {conclusion.text}",
        conditions=conditions,
        conclusion=conclusion,
        support=rule.support,
        confidence=rule.confidence,
        lift=rule.lift,
        count=rule.count,
        covered=rule.covered,
        caution=f"only {rule.count} {noun}" if rule.few else caution,
        examples=examples,
        exceptions=exceptions,
    )


def _predicted(
    data: DataTable, facts: dict[int, float], place: int, search: Callable[..., RuleSet], noun: str
) -> Predicted:
    """Mine the given columns alone, where no rule on other columns can crowd theirs out."""
    part, last = data.only(data.names[at] for at in (*facts, place)), len(facts)
    mined = search(
        part.codes(), categorical=part.categorical, conclusions=[last], most_rules=_RULES_TO_PREDICT
    )
    column = data.columns[place]
    if (answer := mined.predict([*facts.values(), np.nan], last)) is None:
        return Predicted(column.name)
    seen = np.nanmin(column.codes), np.nanmax(column.codes)
    value = float(np.clip(answer.value, *seen)) if column.is_numeric else None
    used = tuple(_worded(rule, mined, part, noun) for rule in answer.rules)
    return Predicted(column.name, spoken(column, answer.word), value, used)

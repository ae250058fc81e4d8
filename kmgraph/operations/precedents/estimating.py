"""Estimate a number such as a cost by analogy, or decline where the median would do as well."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from kmgraph.display import Table, Tabular
from kmgraph.errors import InputError
from kmgraph.formats.sheets import SheetOptions
from kmgraph.knowledge_base import KnowledgeBase
from kmgraph.model.attributes import shown
from kmgraph.model.names import listed, quoted
from kmgraph.numeric import trees
from kmgraph.numeric.trees import LEAST_ROWS, Estimator, Model, Verdict
from kmgraph.operations.importing import NO_OPTIONS
from kmgraph.operations.precedents.analogues import Precedent, precedent, worded
from kmgraph.operations.precedents.memory import remembered
from kmgraph.operations.precedents.subjects import Records, Subject
from kmgraph.operations.score_table import By
from kmgraph.operations.tables import TableSource, snapshot_of, table_from
from kmgraph.operations.targeting import TargetSource, aim_at
from kmgraph.operations.values import Value, Values, figure
from kmgraph.progress import Progress, silent

MODELS: dict[Model, str] = {
    "median": "the median",
    "regression-tree": "a tree of means",
    "shannon-tree": "a Shannon tree",
    "possibilistic-tree": "a possibilistic tree",
    "stepwise": "a weighted sum of a few columns",
    "linear": "a weighted sum",
    "power-law": "a power law",
    "linear-tree": "a tree of weighted sums",
    "cubic-tree": "a tree of curves",
    "forest": "a forest of means",
    "quadratic-forest": "a forest of curves",
}


@dataclass(frozen=True)
class EstimateRule:
    """Conditions, with the number of past `cases` that meet them and these cases' `mean`."""

    conditions: tuple[str, ...]
    cases: int
    mean: float
    text: str


@dataclass(frozen=True)
class Estimated:
    """One estimate. In trials, four in five true values lay as near as `low` and `high` do.

    These three and the `rule` are None if estimates are declined. `outside` names the columns in
    which it is well beyond past cases. `stated` has the known values of the meshes it is made of.
    """

    name: str
    value: float | None
    low: float | None
    high: float | None
    given: dict[str, Value]
    rule: EstimateRule | None
    analogues: tuple[Precedent, ...]
    outside: tuple[str, ...]
    stated: dict[str, float]

    @property
    def remarks(self) -> list[str]:
        """Sentences on what is known beside the estimate, and on what could make it wrong."""
        said = []
        if self.stated:
            parts = listed(
                [f"{shown(value)} for {name}" for name, value in self.stated.items()], 10
            )
            total = f", together {figure(sum(self.stated.values()), 12)}" * (len(self.stated) > 1)
            said.append(f"The base states {parts}{total}.")
        if self.outside and self.value is not None:
            said.append(f"It is beyond every past case in {listed(self.outside)}: take care.")
        return said


@dataclass(frozen=True, slots=True)
class HeldOut:
    """A past case's true value, and its estimate by a model that had not seen it."""

    name: str
    actual: float
    estimated: float


@dataclass(frozen=True)
class Estimation(Tabular):
    """The `estimates` of one attribute, learned from so many `cases`.

    `error` is the cross-validated mean absolute error, and `errors` has that of each model tried.
    Unless it is clearly below `median_error`, the estimates are `declined`. The `rules` are the
    model itself if `rules_decide`, and otherwise a small tree that imitates it.
    """

    source: str
    attribute: str
    unit: str
    cases: int
    summary: str
    declined: bool
    verdict: Verdict
    model: Model
    error: float | None
    median: float
    median_error: float
    errors: dict[Model, float]
    estimates: tuple[Estimated, ...]
    rules: tuple[EstimateRule, ...]
    rules_decide: bool
    held_out: tuple[HeldOut, ...]
    seed: int
    notices: tuple[str, ...]

    def caption(self) -> str:
        """Say how far to trust the estimates, or why there are none."""
        remarks = self.estimates[0].remarks if len(self.estimates) == 1 else []
        return " ".join([self.summary, *remarks])

    def table(self) -> Table:
        """Return a row for each estimate, or without any, for each rule."""
        if not self.estimates:
            rows = ([" and ".join(r.conditions), r.cases, r.mean] for r in self.rules)
            return ("Where", "Cases", f"Mean {self.attribute}"), rows
        return ("Case", f"Estimated {self.attribute}", "From", "To", "Nearest analogue"), (
            [own.name, own.value, own.low, own.high, own.analogues[0].name]
            for own in self.estimates
        )


def estimate(
    base: KnowledgeBase | None,
    table: TableSource = None,
    *,
    attribute: str | None = None,
    given: Values = (),
    target: TargetSource = None,
    saved: str | None = None,
    like: str | None = None,
    combination: str | None = None,
    by: By = "module",
    model: Model | None = None,
    seed: int = 0,
    options: SheetOptions = NO_OPTIONS,
    progress: Progress = silent,
) -> Estimation:
    """Estimate an attribute such as cost from the meshes that have one, or a column of a `table`.

    On a base it is for a `target`, a `saved` one, the mesh named by `like`, or a `combination`
    such as "W4 + W8". On a table it is for the `given` values. With none of these, it is for the
    rows that lack the attribute. Cross-validation chooses the `model` unless one is named.

    Raises `InputError` if there is no number to learn from, or a value is faulty.
    """
    ways = sum(way is not None for way in (target, saved, like, combination))
    if table is not None:
        if ways:
            raise InputError("With a table, describe the new case by its values, not by a target.")
        records = Records.of_table(table_from(table, options, progress=progress), attribute, given)
        return _estimation(records, _learn(records, model, seed, progress))
    if ways > 1 or len(given):
        raise InputError(
            "Estimate for one target, saved target, mesh or combination. Values need a table."
        )
    snapshot = snapshot_of(base)
    records = Records.of_base(snapshot, attribute, by)
    if like is not None:
        records = records.for_mesh(snapshot.find("mesh", like).name)
    elif combination is not None:
        records = records.for_combination(snapshot, combination, by)
    elif ways:
        records = records.for_target(aim_at(snapshot, target, saved=saved, options=options), by)
    else:
        records = records.for_blanks()
    key = "estimate", records.outcome.values.tobytes(), by, model, seed
    learned = remembered(snapshot, key, lambda: _learn(records, model, seed, progress))
    return _estimation(records, learned)


def _learn(records: Records, model: Model | None, seed: int, progress: Progress) -> Estimator:
    table, outcome = records.table, records.outcome
    if outcome.missing.all():
        raise InputError(f"No other system has a value for {quoted(outcome.name)} to learn from.")
    return trees.learn_estimator(
        table.codes(),
        outcome.values,
        categorical=table.categorical,
        model=model,
        seed=seed,
        progress=progress,
    )


def _estimation(records: Records, learned: Estimator) -> Estimation:
    table, outcome, known = records.table, records.outcome, learned.sample.known
    leaves = {rule.node: rule for rule in learned.tree.rules()}

    @cache
    def rule(node: int) -> EstimateRule:
        rows = leaves[node].rows
        conditions = tuple(worded(table, condition) for condition in leaves[node].conditions)
        mean = float(outcome.values[rows].mean())
        where = f"Where {', and '.join(conditions)}" if conditions else "On the whole"
        count = f"{len(rows):,} case{'s' * (len(rows) > 1)}"
        text = f"{where}, {outcome.name} averages {figure(mean)} over {count}."
        return EstimateRule(conditions, len(rows), mean, text)

    def estimated(subject: Subject) -> Estimated:
        found, offered = learned.estimate(subject.query.codes), learned.better
        is_extreme = not known.min() <= found.value <= known.max()
        return Estimated(
            subject.name,
            found.value if offered else None,
            found.low if offered else None,
            found.high if offered else None,
            subject.query.values,
            rule(found.rule.node) if offered else None,
            tuple(precedent(table, [outcome], match, subject.query) for match in found.analogues),
            (*(table.names[column] for column in found.outside), *[outcome.name] * is_extreme),
            subject.stated,
        )

    names = (table.rows[row] for row in learned.sample.rows)
    held_out = tuple(map(HeldOut, names, known.tolist(), learned.held_out.tolist(), strict=True))
    return Estimation(
        source=table.name,
        attribute=outcome.name,
        unit=outcome.unit,
        cases=len(known),
        summary=_summary(learned, outcome.name),
        declined=not learned.better,
        verdict=learned.verdict,
        model=learned.model,
        error=learned.error,
        median=float(np.median(known)),
        median_error=learned.median_error,
        errors=dict(learned.errors),
        estimates=tuple(map(estimated, records.subjects)),
        rules=tuple(map(rule, leaves)) if learned.better else (),
        rules_decide=learned.tree_decides,
        held_out=held_out if learned.better else (),
        seed=learned.seed,
        notices=(*table.notices, *(n for own in records.subjects for n in own.query.notices)),
    )


def _summary(learned: Estimator, name: str) -> str:
    known = learned.sample.known
    count, median = len(known), figure(float(np.median(known)))
    if learned.verdict == "too-few-rows":
        return (
            f"No estimate: {name} is known in {count} case{'s' * (count > 1)}, and it takes "
            f"{LEAST_ROWS} to test a model. The median is {median}."
        )
    if learned.verdict == "constant":
        return f"No estimate is needed: {name} is {median} in all {count:,} cases."
    errors = (
        f"is off by {figure(learned.error, 3)} on average on cases that it has not seen. Always "
        f"guessing the median, {median}, is off by {figure(learned.median_error, 3)}."
    )
    if learned.better:
        return f"Learned from {count:,} cases, {MODELS[learned.model]} {errors}"
    chance = " Chance could explain the difference." * (learned.verdict == "uncertain")
    tried = "the model" if len(learned.errors) == 1 else "the best model"
    return f"No estimate: learned from {count:,} cases, {tried} {errors}{chance}"

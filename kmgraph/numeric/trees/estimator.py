"""An estimator that knows its own error, and explains each estimate by a rule and analogues."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from kmgraph.display import Table, Tabular
from kmgraph.errors import InputError
from kmgraph.numeric import arrays, machine
from kmgraph.numeric.arrays import Floats
from kmgraph.numeric.case_table import Match, check_choice, match_table
from kmgraph.numeric.trees.models import Fitter, Model, Predictor
from kmgraph.numeric.trees.regression import model_tree
from kmgraph.numeric.trees.sample import Sample
from kmgraph.numeric.trees.tree import Rule, Tree
from kmgraph.numeric.trees.validation import (
    LEAST_ROWS,
    Verdict,
    bounded,
    cross_validate,
    median_errors,
)
from kmgraph.progress import Progress, silent

_SKETCH_DEPTH = 3
_SLIGHTLY = 0.05
"""By what share of a column's range a query may pass its ends without being outside."""


@dataclass(frozen=True)
class Estimate(Tabular):
    """An estimate, with a range from `low` to `high` and its reasons.

    `analogues` are the rows under the `rule` that are most like the query. `outside` lists the
    columns in which the query is beyond all rows that were learned from: the range may not hold.
    """

    value: float
    low: float
    high: float
    rule: Rule
    analogues: tuple[Match, ...]
    outside: tuple[int, ...]

    def table(self) -> Table:
        """Return a row for each analogue."""
        return match_table(self.analogues)

    def caption(self) -> str:
        """Give the estimate and its range."""
        beyond = f" The query is beyond all rows in columns {list(self.outside)}."
        likely = f"The estimate is {self.value:.6g}, likely from {self.low:.6g} to {self.high:.6g}."
        return likely + beyond * bool(self.outside)


@dataclass(frozen=True, eq=False)
class Estimator(Tabular):
    """A fitted model, and how well it does. Errors are mean absolute, in the outcome's unit."""

    model: Model
    """The model in use. It is "median" if none was asked for and none is better."""
    verdict: Verdict
    error: float | None
    """The best model's cross-validated error, corrected for its being chosen. None if untried."""
    median_error: float
    """The error of always guessing the median."""
    errors: Mapping[Model, float]
    """The cross-validated error of each model that was tried."""
    held_out: Floats
    """For each of `sample.rows`, the estimate of the model in use when it had not seen that row."""
    tree: Tree
    """The model itself if `tree_decides`, and otherwise a small tree that imitates it."""
    relevance: Floats
    """The share of the outcome's variance that one split of each column explains."""
    sample: Sample = field(repr=False)
    predictor: Predictor = field(repr=False)
    seed: int

    @property
    def better(self) -> bool:
        """Whether the model beats the median. If not, its estimates should not be offered."""
        return self.verdict == "better"

    @property
    def tree_decides(self) -> bool:
        """Whether estimates come from `tree`, and are not merely explained by it."""
        return self.predictor is self.tree

    def table(self) -> Table:
        """Return the error of the median, and of each model that was tried."""
        errors: dict[Model, float] = {"median": self.median_error, **self.errors}
        rows = ((model, error, model == self.model) for model, error in errors.items())
        return ("Model", "Error", "In use"), rows

    def caption(self) -> str:
        """Give the verdict."""
        return f"The model is {self.model}. Its verdict against the median is: {self.verdict}."

    def predict(self, queries: ArrayLike) -> Floats:
        """Return an estimate for each row of `queries`, in which NaN is a missing value."""
        return bounded(self.predictor.predict(queries), self.sample.known)

    def estimate(self, query: ArrayLike, *, analogues: int = 5, coverage: float = 0.8) -> Estimate:
        """Return the estimate for one row, with its range, its rule and its analogues.

        The range held the share `coverage` of the outcomes in cross-validation. Raises InputError
        if the query does not fit the table.
        """
        table = self.sample.table
        values = table.queries(query, 1)
        analogues = arrays.whole_number(analogues, "The number of analogues", 0)
        coverage = float(arrays.degrees([coverage], "The coverage")[0])
        value, rule = float(self.predict(values[None])[0]), self.tree.rule_for(values)
        low, high = bounded(self._range(value, coverage), self.sample.known).tolist()
        matches = table.most_similar(values, rule.rows, self.relevance, "range", analogues)
        seen = table.values[self.sample.rows]
        least, most = np.fmin.reduce(seen), np.fmax.reduce(seen)
        beyond = np.maximum(least - values, values - most) > _SLIGHTLY * (most - least)
        new = ~np.isnan(values) & ~(seen == values).any(axis=0)
        outside = np.flatnonzero(np.where(table.categorical, new, beyond))
        return Estimate(value, low, high, rule, matches, tuple(outside.tolist()))

    def _range(self, value: float, coverage: float) -> Floats:
        """Return the value with a conformal margin: a factor for a power law, else a distance."""
        truth = self.sample.known
        rank = min(max(math.ceil((len(truth) + 1) * coverage), 1), len(truth)) - 1
        sides = np.array([-1.0, 1.0])
        if self.model == "power-law":
            margin = np.sort(np.abs(np.log(truth) - np.log(self.held_out)))[rank]
            return np.asarray(value * np.exp(sides * margin))
        return np.asarray(value + sides * np.sort(np.abs(truth - self.held_out))[rank])


def learn_estimator(
    table: ArrayLike,
    outcome: ArrayLike,
    *,
    categorical: ArrayLike = (),
    model: Model | None = None,
    classes: int = 5,
    seed: int = 0,
    progress: Progress = silent,
) -> Estimator:
    """Return an estimator of a numeric outcome, with its error beside that of the median.

    `table` is rows × columns, with NaN for a missing value. The columns listed in `categorical`
    hold whole numbers that stand for categories. Rows whose `outcome` is NaN are left out, and the
    others keep their numbers. Without `model`, cross-validation chooses one, and falls back on the
    median unless that one is `better`. The paper's trees cut the outcome's range into `classes`.

    Raises InputError if no row has an outcome, or an argument cannot be used.

    >>> sizes = np.arange(12.0)
    >>> estimator = learn_estimator(sizes[:, None], 100 + 20 * sizes)
    >>> estimator.better, round(estimator.estimate([4.5]).value)
    (True, 190)
    >>> learn_estimator([[1], [2], [3]], [10, 20, 30]).verdict
    'too-few-rows'
    """
    sample = Sample.checked(table, outcome, categorical)
    classes = arrays.whole_number(classes, "The number of classes", 1)
    seed = arrays.whole_number(seed, "The seed", 0)
    known = sample.known
    if model is not None:
        check_choice(model, "The model", get_args(Model))
    if model == "power-law" and known.min() <= 0:
        raise InputError(f"A power law needs outcomes above 0, but one is {known.min()}.")

    with machine.serial_blas():
        trial = None
        verdict: Verdict = "too-few-rows" if len(known) < LEAST_ROWS else "constant"
        if len(known) >= LEAST_ROWS and known.min() < known.max():
            trial = cross_validate(sample, model, classes, seed, progress)
            verdict = trial.verdict
        used = trial if model or verdict == "better" else None
        fitter = Fitter(sample, classes, seed)
        name = used.model if used else "median"
        predictor = fitter.fit(name)
        # A rule says nothing of the polynomial in its leaf, so it would not explain the estimate.
        is_plain = name not in ("linear-tree", "cubic-tree")
        tree = predictor if isinstance(predictor, Tree) and is_plain else _sketch(sample, predictor)
    return Estimator(
        model=name,
        verdict=verdict,
        error=trial.error if trial else None,
        median_error=float(median_errors(known).mean()),
        errors=trial.errors if trial else {},
        held_out=used.held_out if used else np.full(len(known), np.median(known)),
        tree=tree,
        relevance=fitter.relevance,
        sample=sample,
        predictor=predictor,
        seed=seed,
    )


def _sketch(sample: Sample, predictor: Predictor) -> Tree:
    """Return a small tree that splits as a model's estimates do, with the true outcomes' means."""
    imitated = replace(sample, outcome=predictor.predict(sample.table.values))
    least = max(len(sample.rows) // 20, 3)
    tree = model_tree(imitated, 0, least, most_depth=_SKETCH_DEPTH)
    nodes = (replace(node, value=float(sample.outcome[node.rows].mean())) for node in tree.nodes)
    return replace(tree, nodes=tuple(nodes))

"""Choosing a model by cross-validation, and judging whether it beats guessing the median."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
lazy from scipy.special import stdtrit

from kmgraph.numeric.arrays import Floats, Indices
from kmgraph.numeric.trees.models import Fitter, Model, eligible
from kmgraph.numeric.trees.sample import Sample
from kmgraph.progress import Progress

Verdict = Literal["better", "no-better", "uncertain", "too-few-rows", "constant"]
"""How a model compares with the median. It is "uncertain" if chance could explain its lead."""

LEAST_ROWS = 8
"""The fewest rows with an outcome on which a model is judged."""

_FALSE_ALARMS = 0.05
_LEAST_GAIN = 0.02
_AS_GOOD = 1.02
_RESAMPLES = 200
_FEW_ROWS = 100


@dataclass(frozen=True, eq=False)
class Trial:
    """The best model, its estimates for rows that it had not seen, and every model's error."""

    model: Model
    held_out: Floats
    error: float
    errors: Mapping[Model, float]
    verdict: Verdict


def median_errors(outcome: Floats) -> Floats:
    """Return how far each outcome is from the median, which no constant guess can beat."""
    return np.asarray(np.abs(outcome - np.median(outcome)))


def bounded(estimates: Floats, outcome: Floats) -> Floats:
    """Return the estimates, kept from being negative if no known outcome is."""
    return np.maximum(estimates, 0) if outcome.min() >= 0 else estimates


def cross_validate(
    sample: Sample, model: Model | None, classes: int, seed: int, progress: Progress
) -> Trial:
    """Return the trial of one model, or else of the simplest that is as good as the best."""
    random = np.random.default_rng(seed)
    outcome, models = sample.known, [model] if model else eligible(sample)
    _, distinct, case = np.unique(_originals(sample), return_index=True, return_inverse=True)
    count = min(len(distinct), 10 if len(outcome) < _FEW_ROWS else 5)
    fold = random.permutation(len(distinct))[case] % count
    fitters = [
        Fitter(replace(sample, rows=sample.rows[fold != at]), classes, seed) for at in range(count)
    ]
    held_out: dict[Model, Floats] = {}
    errors: dict[Model, float] = {}
    for done, name in enumerate(models):
        # The slowest model can win only where curves beat planes.
        if name == "quadratic-forest" and not model and errors["cubic-tree"] >= errors["linear"]:
            continue
        estimates = np.empty(len(outcome))
        for at, fitter in enumerate(fitters):
            progress("Cross-validating models", done * count + at, len(models) * count)
            unseen = sample.table.values[sample.rows[fold == at]]
            estimates[fold == at] = fitter.fit(name).predict(unseen)
        held_out[name] = bounded(estimates, outcome)
        errors[name] = float(np.abs(held_out[name] - outcome).mean())
    misses = np.abs(np.array(list(held_out.values())) - outcome)
    at = _choose(misses.mean(axis=1))
    best = list(errors)[at]
    error = errors[best] + _optimism(misses, at, random)
    verdict = _verdict(misses[at], error, median_errors(outcome), distinct, len(models))
    return Trial(best, held_out[best], error, errors, verdict)


def _originals(sample: Sample) -> Indices:
    """Return for each row the first of which it is a copy. A model must not be tested on those.

    Equal rows are separate cases if their outcomes differ, or if there are only categories or so
    few kinds of row that a new case will repeat one too.
    """
    own, outcome = np.arange(len(sample.rows)), sample.known
    if sample.table.categorical.all() or len(np.unique(outcome)) == len(outcome):
        return own
    values = np.nan_to_num(sample.table.values[sample.rows], nan=np.inf)
    _, first, kind = np.unique(values, axis=0, return_index=True, return_inverse=True)
    original = first[kind.ravel()]
    differ = np.isin(original, original[outcome != outcome[original]])
    return own if len(first) < LEAST_ROWS else np.where(differ, own, original)


def _choose(errors: Floats) -> int:
    return int(np.argmax(errors <= errors.min() * _AS_GOOD))


def _optimism(misses: Floats, chosen: int, random: np.random.Generator) -> float:
    """Return by how much the chosen model's error flatters it, for having been chosen.

    The choice is repeated on resampled rows, and the winner of each is compared with the chosen
    model on the rows that the resample left out.
    """
    rows = misses.shape[1]
    excess, left_out = 0.0, 0
    for _ in range(_RESAMPLES):
        drawn = np.bincount(random.integers(rows, size=rows), minlength=rows)
        excess += (misses[_choose(misses @ drawn)] - misses[chosen])[drawn == 0].sum()
        left_out += int((drawn == 0).sum())
    return max(float(excess) / left_out, 0)


def _verdict(
    misses: Floats, error: float, baseline: Floats, distinct: Indices, models: int
) -> Verdict:
    """Judge the lead over the median by a paired t-test, corrected for the number of models."""
    if error >= baseline.mean() * (1 - _LEAST_GAIN):
        return "no-better"
    lead = (baseline - misses)[distinct]
    needed = stdtrit(len(lead) - 1, 1 - _FALSE_ALARMS / models) * lead.std(ddof=1)
    return "better" if lead.mean() * math.sqrt(len(lead)) > needed else "uncertain"

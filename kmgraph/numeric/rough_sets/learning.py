"""From a table of cases to a case base: check, cut, reduce, weigh and index."""

from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from kmgraph.errors import InputError
from kmgraph.numeric import arrays
from kmgraph.numeric.arrays import Floats, Indices
from kmgraph.numeric.case_table import Measure, Table, check_choice, finite_or_missing
from kmgraph.numeric.rough_sets import groups
from kmgraph.numeric.rough_sets.case_base import CaseBase, check_measurable
from kmgraph.numeric.rough_sets.gaps import Ladder, choose_counts
from kmgraph.numeric.rough_sets.questions import ask
from kmgraph.numeric.rough_sets.reduction import smallest_reduct
from kmgraph.numeric.rough_sets.separation import separating_cuts
from kmgraph.numeric.rough_sets.weighting import Weighting, significance, weigh
from kmgraph.progress import Progress, silent

Cutting = Literal["gaps", "classes"]

FEW_CASES = 8
"""From this many cases on, a column's widest gaps are mostly accidents."""


def learn_cases(
    table: ArrayLike,
    decisions: ArrayLike,
    *,
    categorical: ArrayLike = (),
    cutting: Cutting | None = None,
    intervals: ArrayLike | None = None,
    least_intervals: int = 2,
    weighting: Weighting = "reduct",
    measure: Measure = "ratio",
    seed: int = 0,
    progress: Progress = silent,
) -> CaseBase:
    """Return the cuts, a reduct, the core, the weights and an index of some past cases.

    `table` is cases × attributes, with NaN for a missing value. The columns listed in `categorical`
    hold whole numbers that stand for categories. `decisions` has a number or a row for each case,
    and is compared as it is.

    `cutting="gaps"` is the paper's way: each numeric attribute is cut at its widest gaps, into as
    few intervals as keep the dependency highest, or into as many as `intervals` gives for each
    numeric attribute. `"classes"` cuts where the decisions part, which makes a shorter
    questionnaire, and is the default from 8 cases on. `measure="range"` allows negative numbers.
    `docs/cases.md` has the formulas.

    Raises InputError if the table is empty, or an argument breaks these rules.

    >>> cases = learn_cases([[1, 5], [2, 9], [8, 5], [9, 9]], [0, 0, 1, 1])
    >>> cases.reduct, cases.cuts[0].tolist(), cases.classify([1]).label
    ((0,), [5.0], 1)
    >>> cases.retrieve([7, np.nan], top=1).matches[0].row
    2
    """
    data = Table.checked(table, categorical)
    classes, labels = _classes(decisions, len(data.values))
    if cutting is None:
        cutting = "gaps" if len(labels) < FEW_CASES or intervals is not None else "classes"
    check_choice(cutting, "The cutting", get_args(Cutting))
    check_choice(weighting, "The weighting", get_args(Weighting))
    check_choice(measure, "The measure", get_args(Measure))
    check_measurable(data, data.values, measure, "The table")
    least = arrays.whole_number(least_intervals, "The least number of intervals", 1)
    seed = arrays.whole_number(seed, "The seed", 0)

    ladders = [Ladder(values, column) for column, values in enumerate(data.values.T)]
    finest = np.column_stack([ladder.finest for ladder in ladders])
    attainable = groups.settled(groups.joined(groups.attribute_keys(finest)), labels)
    preferred, fewest = np.arange(len(ladders)), False
    if cutting == "classes":
        if intervals is not None:
            raise InputError("Numbers of intervals can be given only with the cutting 'gaps'.")
        cuts, preferred = separating_cuts(data, attainable, least, progress)
    else:
        counts = np.array([ladder.most for ladder in ladders])
        numeric = ~data.categorical
        if intervals is None:
            counts[numeric] = np.minimum(counts[numeric], min(least, len(labels)))
            counts, fewest = choose_counts(ladders, counts, attainable, seed, progress)
        else:
            counts[numeric] = np.minimum(counts[numeric], _counts(intervals, int(numeric.sum())))
        cuts = list(map(Ladder.cuts, ladders, counts.tolist(), strict=True))

    codes = np.column_stack(list(map(groups.code, data.values.T, cuts, strict=True)))
    keys = groups.attribute_keys(codes)
    together = groups.joined(keys)
    found, minimal = smallest_reduct(keys[preferred], groups.settled(together, labels), progress)
    reduct = sorted(preferred[found].tolist())
    lost = significance(keys, labels)
    return CaseBase(
        data=data,
        classes=classes,
        labels=labels,
        cuts=tuple(
            own[:0] if coded else own for own, coded in zip(cuts, data.categorical, strict=True)
        ),
        fewest_cuts=fewest,
        codes=codes,
        dependency=float(groups.positive(together, labels).mean()),
        reduct=tuple(reduct),
        minimal=minimal,
        core=tuple(np.flatnonzero(lost).tolist()),
        significance=lost,
        weights=weigh(keys, labels, reduct, weighting, seed),
        index=_index(codes[:, reduct]),
        questions=ask(data, cuts, codes, labels, reduct),
        measure=measure,
        seed=seed,
    )


def _classes(decisions: ArrayLike, cases: int) -> tuple[Floats, Indices]:
    """Return the distinct decisions, with the missing one last, and each case's among them."""
    values = finite_or_missing(decisions, "The decisions", None)
    if values.ndim not in (1, 2) or len(values) != cases or not values.size:
        raise InputError(
            f"The decisions must have a number or a row for each of the {cases:,} cases, "
            f"but their shape is {values.shape}."
        )
    comparable = np.nan_to_num(values, nan=np.inf).reshape(cases, -1)
    _, first, labels = np.unique(comparable, axis=0, return_index=True, return_inverse=True)
    return values[first], labels.ravel()


def _counts(intervals: ArrayLike, numeric: int) -> Indices:
    counts = arrays.indices(intervals, "The numbers of intervals", 1, np.iinfo(np.int32).max)
    if len(counts) != numeric:
        raise InputError(
            f"There are {len(counts)} numbers of intervals for {numeric} numeric attributes."
        )
    return counts.astype(np.int64)


def _index(codes: Indices) -> dict[tuple[int, ...], Indices]:
    buckets: dict[tuple[int, ...], list[int]] = {}
    for row, own in enumerate(codes.tolist()):
        buckets.setdefault(tuple(own), []).append(row)
    return {own: np.array(rows) for own, rows in buckets.items()}

"""The reduct as a questionnaire, and the class that some answers lead to."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kmgraph.display import Brief
from kmgraph.errors import InputError
from kmgraph.numeric import arrays
from kmgraph.numeric.arrays import Floats, Indices
from kmgraph.numeric.case_table import Condition, Table
from kmgraph.numeric.rough_sets import groups
from kmgraph.numeric.rough_sets.reduction import by_information


@dataclass(frozen=True)
class Question:
    """One attribute of the reduct, with its intervals or categories as the possible answers.

    `typical` is each band's median value in the table. `agreement` is the share of cases that this
    question and those before it lead to their own class.
    """

    column: int
    bands: tuple[Condition, ...]
    typical: tuple[float, ...]
    agreement: float


@dataclass(frozen=True, eq=False)
class Verdict(Brief):
    """The commonest class among the cases that agree with some answers.

    `rows` are those cases, `shares` gives each class's share of them, and `share` that of `label`.
    If no case agrees with every answer, `exact` is false and `rows` are the cases that come
    nearest. `next_question` is the position of the most telling open question, if one would help.
    """

    label: int
    share: float
    shares: Floats
    rows: Indices
    exact: bool
    next_question: int | None


def ask(
    table: Table, cuts: Sequence[Floats], codes: Indices, labels: Indices, reduct: list[int]
) -> tuple[Question, ...]:
    """Return a question for each attribute of the reduct, the most telling first."""
    keys = groups.attribute_keys(codes[:, reduct])
    order = by_information(keys, labels, [])
    questions = []
    for at, known in zip(order, np.cumsum(keys[order], axis=0, dtype=np.uint64), strict=True):
        column = reduct[at]
        values = table.values[:, column]
        if table.categorical[column]:
            bands = [Condition(column, equals=int(level)) for level in groups.levels(values)]
        else:
            edges = pairwise([None, *cuts[column].tolist(), None])
            bands = [Condition(column, above, at_most) for above, at_most in edges]
        ordered, sizes = np.sort(values), np.bincount(codes[:, column])[1:]
        starts = arrays.offsets(sizes)[:-1]
        typical = (ordered[starts + (sizes - 1) // 2] + ordered[starts + sizes // 2]) / 2
        agreement = _agreement(known, labels)
        questions.append(Question(column, tuple(bands), tuple(typical.tolist()), agreement))
    return tuple(questions)


def judge(
    questions: Sequence[Question],
    table: Table,
    codes: Indices,
    labels: Indices,
    answers: Sequence[int | None],
) -> Verdict:
    """Return the verdict on the answers to the first questions."""
    if len(answers) > len(questions):
        raise InputError(f"There are {len(answers)} answers to {len(questions)} questions.")
    distance = np.zeros(len(labels))
    unanswered = list(range(len(questions)))
    for at, (question, answer) in enumerate(zip(questions, answers, strict=False)):
        if answer is None:
            continue
        band, last = arrays.whole_number(answer, f"Answer {at}", 0), len(question.bands) - 1
        if band > last:
            raise InputError(f"Answer {at} must be a band from 0 to {last}, not {band}.")
        own = codes[:, question.column]
        apart = np.abs(own - 1 - band) / (1 if table.categorical[question.column] else last or 1)
        distance += np.where(own == groups.MISSING, 1, np.minimum(apart, 1))
        unanswered.remove(at)
    rows = np.flatnonzero(distance <= distance.min() + arrays.NOISE)
    shares = np.bincount(labels[rows], minlength=labels.max() + 1) / len(rows)
    keys = groups.attribute_keys(codes[:, [questions[at].column for at in unanswered]][rows])
    doubt = np.where((keys != keys[:, :1]).any(axis=1), groups.doubt(keys, labels[rows]), np.inf)
    helps = shares.max() < 1 and np.isfinite(doubt).any()
    following = unanswered[doubt.argmin()] if helps else None
    exact = bool(distance.min() == 0)
    return Verdict(int(shares.argmax()), float(shares.max()), shares, rows, exact, following)


def _agreement(keys: groups.Keys, labels: Indices) -> float:
    """Return the share of cases that belong to the commonest class of their group."""
    group = np.unique(keys, return_inverse=True)[1]
    _, first, sizes = np.unique(
        keys + groups.keys_of(labels, -1), return_index=True, return_counts=True
    )
    commonest = np.zeros(len(keys), dtype=np.int64)
    np.maximum.at(commonest, group[first], sizes)
    return float(commonest.sum() / len(keys))

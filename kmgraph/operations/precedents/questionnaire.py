"""The few functions that tell a base's classes apart, as questions that lead to one of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from kmgraph import numeric
from kmgraph.errors import InputError
from kmgraph.formats.sheets.amounts import is_missing
from kmgraph.knowledge_base import Snapshot
from kmgraph.model.data_table import DataColumn, DataTable
from kmgraph.model.names import LabelPath, fold, listed, quoted
from kmgraph.numeric import rough_sets
from kmgraph.numeric.arrays import Floats, Indices
from kmgraph.numeric.rough_sets import CaseBase
from kmgraph.operations.clustering import Classes
from kmgraph.operations.score_table import ScoreColumns
from kmgraph.operations.sources import level_from
from kmgraph.operations.values import Values, entries
from kmgraph.progress import Progress

_MOST_FUNCTIONS = 100
_SURE_ENOUGH = 0.9
_MOST_SCORES, _MOST_MESHES = 25, 12
_LOWEST = {0: "Not at all", 0.2: "Hardly", 0.5: "A little at most", 1: "Fairly well at most"}
_BETWEEN = {0.2: "Barely", 0.4: "A little", 0.7: "Fairly well", 1: "Well"}
_HIGHEST = {0.2: "At least a little", 0.5: "At least fairly well", 0.7: "Well", 1: "Very well"}


@dataclass(frozen=True, slots=True)
class Choice:
    """One possible answer: a `span` of scores that ends at `high`. `level` is a typical one."""

    label: str
    span: str
    level: float
    high: float


@dataclass(frozen=True)
class KeyQuestion:
    """How well a system must do one function. `chosen` is a place among the `choices`.

    `agreement` is the share of meshes that the questions up to this one put in their own class.
    `scores` has some scores of each class's members, from the lowest to the highest.
    """

    function: str
    modules: LabelPath
    choices: tuple[Choice, ...]
    chosen: int | None
    skipped: bool
    agreement: float
    scores: tuple[tuple[float, ...], ...]


@dataclass(frozen=True, slots=True)
class ClassShare:
    """A class, numbered from 1, and its share of the meshes that fit the answers."""

    number: int
    reference: str
    share: float


@dataclass(frozen=True)
class Questionnaire:
    """The questions, the most telling first, and where the answers so far lead.

    `ask_next` is the function to ask about, or None when it is done. `leads_to` is None until a
    question is answered. So many meshes are `fitting`, and `meshes` names the first. If none fits
    every answer, `exact` is false and they are the nearest.
    """

    questions: tuple[KeyQuestion, ...]
    ask_next: str | None
    leads_to: ClassShare | None
    classes: tuple[ClassShare, ...]
    fitting: int
    meshes: tuple[str, ...]
    exact: bool


@dataclass(frozen=True)
class ClassTable:
    """The meshes' scores in the functions that were considered, and what was learned from them."""

    table: DataTable
    modules: tuple[LabelPath, ...]
    classes: Classes
    learned: CaseBase

    @classmethod
    def of(cls, snapshot: Snapshot, classes: Classes, progress: Progress) -> ClassTable:
        """Learn the classes from the scores. What is not assessed is 0, as in the classes."""
        meshes, layout = snapshot.profiles, ScoreColumns.of(snapshot, "function")
        number = {name: at for at, group in enumerate(classes.classes) for name in group.members}
        labels = np.array([number[name] for name in meshes.names])
        if not layout.names:
            raise InputError("The base has no functions to ask about.")
        kept = _most_telling(layout.scores(meshes.occurrences, labels), np.bincount(labels))
        functions = [layout.functions[at][0] for at in kept]
        scores = numeric.best_perfections(meshes.occurrences, [f.position for f in functions])
        columns = tuple(map(DataColumn, (layout.names[at] for at in kept), scores.T, strict=True))
        notices = [
            f"Of {len(layout.names):,} functions, the {len(kept)} in which the classes differ most "
            "were considered."
        ] * (len(kept) < len(layout.names))
        notices += ["The classes are weak, so take the result as a rough guide."] * classes.is_weak
        learned = rough_sets.learn_cases(
            _in_steps(scores), labels, cutting="classes", progress=progress
        )
        table = DataTable("The base", meshes.names, columns, tuple(notices))
        return cls(table, tuple(f.modules for f in functions), classes, learned)

    def answered(self, given: Values) -> Questionnaire:
        """Return the questionnaire with these levels as answers. An unknown one is skipped."""
        asked, answers = self.learned.questions, self._answers(given)
        kept = tuple(q for q in asked if answers.get(q.column, 0) is not None)
        verdict = replace(self.learned, questions=kept).classify(
            [answers.get(question.column) for question in kept]
        )
        shares = tuple(
            ClassShare(int(label) + 1, self.classes.classes[int(label)].reference, share)
            for label, share in zip(self.learned.classes, verdict.shares.tolist(), strict=True)
        )
        has_begun = any(answer is not None for answer in answers.values())
        ask_next = None
        if verdict.next_question is not None and not (has_begun and verdict.share >= _SURE_ENOUGH):
            ask_next = self.table.names[kept[verdict.next_question].column]
        return Questionnaire(
            tuple(self._question(question, answers) for question in asked),
            ask_next,
            shares[verdict.label] if has_begun or len(shares) == 1 else None,
            shares,
            len(verdict.rows),
            tuple(self.table.rows[row] for row in verdict.rows[:_MOST_MESHES]),
            verdict.exact,
        )

    def _answers(self, given: Values) -> dict[int, int | None]:
        names = [self.table.names[question.column] for question in self.learned.questions]
        columns = {fold(name): self.table.position(name) for name in names}
        answers: dict[int, int | None] = {}
        for name, typed in entries(given, names):
            if (column := columns.get(fold(name))) is None:
                known = listed(list(map(quoted, names)), 20) or "nothing"
                raise InputError(f"No question is about {quoted(name)}. They are about {known}.")
            if column in answers:
                raise InputError(f"{quoted(name)} is given twice.")
            answers[column] = None
            if not is_missing(typed):
                step = _in_steps(np.array(level_from(typed)))
                answers[column] = int(np.searchsorted(self.learned.cuts[column], step))
        return answers

    def _question(self, asked: rough_sets.Question, answers: dict[int, int | None]) -> KeyQuestion:
        scores, labels = self.table.columns[asked.column].codes, self.learned.labels
        return KeyQuestion(
            self.table.names[asked.column],
            self.modules[asked.column],
            tuple(_choices(self.learned.cuts[asked.column], asked.typical)),
            answers.get(asked.column),
            answers.get(asked.column, 0) is None,
            asked.agreement,
            tuple(_some(scores[labels == label]) for label in range(labels.max() + 1)),
        )


def _in_steps(scores: Floats) -> Floats:
    """Round scores up to tenths. Nobody can say whether they need 0.62 or 0.64."""
    return np.ceil((scores * 10).round(9)) / 10


def _choices(cuts: Floats, typical: tuple[float, ...]) -> Iterator[Choice]:
    edges: Iterator[Any] = pairwise([None, *(np.floor((cuts * 10).round(9)) / 10).tolist(), None])
    for level, (low, high) in zip(typical, edges, strict=True):
        if low is None:
            words, edge, span = _LOWEST, high, f"up to {high:g}" if high else "0"
        elif high is None:
            words, edge, span = _HIGHEST, low, f"above {low:g}"
        else:
            words, edge, span = _BETWEEN, high, f"above {low:g}, up to {high:g}"
        label = next(word for top, word in words.items() if edge <= top)
        yield Choice(label, span, round(level, 2), 1.0 if high is None else high)


def _most_telling(sums: Floats, sizes: Indices) -> list[int]:
    """Return the functions in which each class stands out most, taking the classes in turn."""
    means = sums / np.maximum(sizes, 1)[:, None]
    ranked = np.argsort(-np.abs(means - means.mean(axis=0)), axis=1, kind="stable")
    return sorted(list(dict.fromkeys(ranked.T.ravel().tolist()))[:_MOST_FUNCTIONS])


def _some(scores: Floats) -> tuple[float, ...]:
    places = np.linspace(0, len(scores) - 1, min(len(scores), _MOST_SCORES)).round().astype(int)
    return tuple(np.sort(scores)[places].tolist())

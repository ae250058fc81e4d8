"""What decides the outcome of past cases, and which of them resemble a new one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kmgraph.display import Table, Tabular
from kmgraph.errors import InputError
from kmgraph.formats.sheets import SheetOptions
from kmgraph.knowledge_base import KnowledgeBase
from kmgraph.model.data_table import DataColumn, DataTable
from kmgraph.model.names import listed, quoted
from kmgraph.numeric.rough_sets import CaseBase, Cutting, Weighting, learn_cases
from kmgraph.numeric.rough_sets.learning import FEW_CASES
from kmgraph.operations.clustering import default_classes
from kmgraph.operations.columns import describing
from kmgraph.operations.importing import NO_OPTIONS
from kmgraph.operations.precedents.analogues import Precedent, Query, precedent
from kmgraph.operations.precedents.memory import remembered
from kmgraph.operations.precedents.questionnaire import ClassTable, Questionnaire
from kmgraph.operations.standings import check_not_empty
from kmgraph.operations.tables import TableSource, snapshot_of, table_from
from kmgraph.operations.values import Values
from kmgraph.progress import Progress, silent


@dataclass(frozen=True, slots=True)
class Factor:
    """A column's `weight` in a similarity, and the dependency that is lost without it."""

    name: str
    weight: float
    significance: float
    cuts: tuple[float, ...]


@dataclass(frozen=True)
class Cases(Tabular):
    """What was learned from so many `cases` about their `decisions`.

    `dependency` is the share of cases whose decisions follow from the other columns. The `reduct`
    does as well as all of these, and is `minimal` if no smaller one can. No reduct can do without
    the `core`. A base has a `questionnaire`. A table has the `matches` for the `given` values,
    found among `searched` cases.
    """

    source: str
    cases: int
    decisions: tuple[str, ...]
    summary: str
    dependency: float
    reduct: tuple[str, ...]
    minimal: bool
    core: tuple[str, ...]
    factors: tuple[Factor, ...]
    notices: tuple[str, ...]
    questionnaire: Questionnaire | None
    given: dict[str, float | str | None]
    matches: tuple[Precedent, ...]
    searched: int

    def table(self) -> Table:
        """Return a row for each answer to a question, for each match, or else for each column."""
        if self.questionnaire:
            return ("Function", "Answer", "Scores", "Chosen"), (
                [question.function, choice.label, choice.span, at == question.chosen]
                for question in self.questionnaire.questions
                for at, choice in enumerate(question.choices)
            )
        if self.matches:
            return ("Case", "Similarity", *self.given, *self.decisions), (
                [m.name, m.similarity, *(r.value for r in m.reasons), *m.outcome.values()]
                for m in self.matches
            )
        return ("Column", "Weight", "Role"), (
            [factor.name, factor.weight, self.role(factor.name)] for factor in self.factors
        )

    def caption(self) -> str:
        """Say what decides the outcome, and where a questionnaire's answers lead."""
        best = self.questionnaire.leads_to if self.questionnaire else None
        leads = f" This leads to class {best.number}, like {best.reference}." if best else ""
        return self.summary + leads

    def role(self, name: str) -> str:
        """Return "core" or "reduct" for a column that is in one, and else nothing."""
        return "core" if name in self.core else "reduct" * (name in self.reduct)


def cases(
    base: KnowledgeBase | None,
    table: TableSource = None,
    *,
    given: Values = (),
    decisions: Sequence[str] = (),
    top: int = 5,
    weighting: Weighting = "reduct",
    cutting: Cutting | None = None,
    everywhere: bool = False,
    options: SheetOptions = NO_OPTIONS,
    progress: Progress = silent,
) -> Cases:
    """Find the few questions that tell the classes apart, or the past cases most like a new one.

    Without a `table`, `given` has the levels that answer the questions. With one, it describes the
    new case, and `decisions` names the columns of outcomes: by default the last. The `top` cases
    come from those that agree with it on the reduct if there are enough, unless `everywhere`.

    Raises `InputError` for an empty base, a table with under two cases, or a faulty value.
    """
    if table is None:
        if (list(decisions), weighting, cutting) != ([], "reduct", None):
            raise InputError("Decisions, a weighting and a cutting need a table of cases.")
        snapshot = check_not_empty(snapshot_of(base))
        known = remembered(
            snapshot,
            "cases",
            lambda: ClassTable.of(snapshot, default_classes(snapshot, progress), progress),
        )
        found = _findings(known.table, ("class",), known.learned, "systems")
        return replace(found, questionnaire=known.answered(given))

    whole = table_from(table, options, progress=progress)
    names = [decisions] if isinstance(decisions, str | int) else decisions
    whole, outcomes = _decided(whole, names)
    data = describing(whole, outcomes, given)
    query, codes = Query.typed(data, given), data.codes()
    is_signed = bool((codes < 0).any() or (query.codes < 0).any())
    learned = learn_cases(
        codes,
        np.column_stack([column.codes for column in outcomes]),
        categorical=data.categorical,
        cutting=cutting,
        weighting=weighting,
        measure="range" if is_signed else "ratio",
        progress=progress,
    )
    found = _findings(data, tuple(column.name for column in outcomes), learned, "cases")
    found = replace(found, notices=(*found.notices, *query.notices, *_cautions(learned, query)))
    if not query.values:
        return found
    retrieved = learned.retrieve(query.codes, top=top, everywhere=everywhere)
    matches = tuple(precedent(data, outcomes, match, query) for match in retrieved.matches)
    return replace(found, given=query.values, matches=matches, searched=retrieved.searched)


def _decided(table: DataTable, names: Sequence[str]) -> tuple[DataTable, tuple[DataColumn, ...]]:
    """Return the cases that have an outcome, and the columns of outcomes."""
    names = names or table.names[-1:]
    known = ~np.all([column.missing for column in table.only(names).columns], axis=0)
    if known.sum() < 2:
        raise InputError(
            f"{table.name} needs at least two cases with a value in "
            f"{listed(list(map(quoted, table.only(names).names)))}, and has {known.sum()}."
        )
    if not known.all():
        left_out = listed([table.rows[row] for row in np.flatnonzero(~known)])
        table = DataTable(
            table.name,
            tuple(table.rows[row] for row in np.flatnonzero(known)),
            tuple(replace(column, values=column.values[known]) for column in table.columns),
            (*table.notices, f"Left out for lack of an outcome: {left_out}."),
        )
    return table, table.only(names).columns


def _findings(table: DataTable, decisions: tuple[str, ...], learned: CaseBase, rows: str) -> Cases:
    names, count, outcome = table.names, len(table.rows), listed(decisions)
    reduct = tuple(names[column] for column in learned.reduct)
    decided = round(learned.dependency * count)
    if len(learned.classes) == 1:
        summary = f"There is only one {outcome}, so there is nothing to tell apart."
    elif not reduct:
        summary = f"Nothing that is known of these {rows} settles their {outcome}."
    else:
        summary = (
            f"In {'all' if decided == count else f'{decided:,} of the'} {count:,} {rows}, the "
            f"{outcome} can be told from {listed(reduct, 6)}."
            + " A smaller set may do as well."
            * (not learned.minimal)
        )
    cuts = (tuple(own.tolist()) for own in learned.cuts)
    factors = map(
        Factor, names, learned.weights.tolist(), learned.significance.tolist(), cuts, strict=True
    )
    return Cases(
        source=table.name,
        cases=count,
        decisions=decisions,
        summary=summary,
        dependency=learned.dependency,
        reduct=reduct,
        minimal=learned.minimal,
        core=tuple(names[column] for column in learned.core),
        factors=tuple(factors),
        notices=table.notices,
        questionnaire=None,
        given={},
        matches=(),
        searched=0,
    )


def _cautions(learned: CaseBase, query: Query) -> Iterator[str]:
    if len(learned.labels) < FEW_CASES:
        yield "With so few cases, other columns may tell them apart by chance just as well."
    elif 2 * len(learned.classes) > len(learned.labels):
        yield (
            "Most cases have an outcome of their own, so the weights say little. "
            "For a number such as a cost, make an estimate instead."
        )
    elif 2 * len(learned.index) > len(learned.labels):
        yield "Few cases agree in all of these columns, so some may tell them apart by chance."
    if 0 < len(query.values) < len(query.codes):
        yield (
            f"Only {len(query.values)} of {len(query.codes)} columns are given. That lowers "
            "each similarity in proportion."
        )
    if learned.measure == "range":
        yield "Some numbers are negative, so all are compared by their distance, not their ratio."

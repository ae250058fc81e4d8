"""What an estimate is about: the column to learn, the rows to learn from, and the new cases."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from kmgraph.errors import InputError
from kmgraph.knowledge_base import Snapshot
from kmgraph.model.data_table import DataColumn, DataTable
from kmgraph.model.expression import evaluate
from kmgraph.model.mesh import Mesh
from kmgraph.model.names import fold, listed, quoted, tidy
from kmgraph.model.target import Target
from kmgraph.operations.aim import Aim
from kmgraph.operations.attributes import absence_of
from kmgraph.operations.columns import describing
from kmgraph.operations.precedents.analogues import Query
from kmgraph.operations.score_table import By, ScoreColumns, base_table
from kmgraph.operations.targeting import aim_at
from kmgraph.operations.values import Values

MOST_ESTIMATES = 1_000

_EFFORT = re.compile(r"cost|price|effort|hours|labou?r")


@dataclass(frozen=True)
class Subject:
    """A case to estimate. `stated` has the known values of the meshes that it is made of."""

    name: str
    query: Query
    stated: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Records:
    """Past cases, their `outcome`, and the `subjects` to estimate it for."""

    table: DataTable
    outcome: DataColumn
    subjects: tuple[Subject, ...] = ()

    @classmethod
    def of_table(cls, table: DataTable, column: str | None, given: Values) -> Records:
        """Return a user's table, with only the columns that are known of the cases to estimate.

        The error that is measured then holds for them.
        """
        outcome = outcome_of(table, column)
        numbers = {fold(own.name) for own in table.columns if own.is_numeric}
        if column is None and numbers <= {"target", "minimum", "weight"} and numbers - {"weight"}:
            raise InputError(
                f"{table.name} looks like a target. Give it as one (--target-file), or name the "
                "column to estimate."
            )
        data = describing(table, [outcome], given)
        if values := Query.typed(data, given).values:
            data = data.only(values)
            return cls(data, outcome, (Subject("The new case", Query.typed(data, values)),))
        if known := [c.name for c in data.columns if not c.missing[outcome.missing].all()]:
            data = data.only(known)
        return cls(data, outcome).for_blanks()

    @classmethod
    def of_base(cls, snapshot: Snapshot, attribute: str | None, by: By) -> Records:
        """Return the meshes' scores and one attribute. A target has no other attributes."""
        table = base_table(snapshot, by)
        scores = table.only(column.name for column in table.columns if column.kind != "attribute")
        attributes = table.without(scores.names)
        if attribute is not None and (absence := absence_of(snapshot, attribute)):
            raise InputError(absence)
        if attribute is None and not any(column.is_numeric for column in attributes.columns):
            raise InputError(
                "No system has a number such as a cost to learn from. Import a table with a row "
                'for each system, and the columns "System" and "Cost".'
            )
        if not scores.columns:
            raise InputError("The base has no functions to estimate from.")
        return cls(scores, outcome_of(attributes, attribute))

    def for_blanks(self) -> Records:
        """Estimate the rows that have no outcome, if anything is known of them."""
        codes = self.table.codes()
        rows = np.flatnonzero(self.outcome.missing & ~np.isnan(codes).all(axis=1))
        subjects = tuple(
            Subject(self.table.rows[row], Query.coded(self.table, codes[row]))
            for row in rows[:MOST_ESTIMATES]
        )
        cut = f"Of {len(rows):,} rows without a value, the first {MOST_ESTIMATES:,} are estimated."
        return replace(self._noting(*[cut] * (len(rows) > MOST_ESTIMATES)), subjects=subjects)

    def for_mesh(self, name: str) -> Records:
        """Estimate a mesh from the others, so that its own value cannot give the answer away."""
        row, values = self.table.rows.index(name), self.outcome.values.copy()
        values[row] = np.nan
        query = Query.coded(self.table, self.table.codes()[row])
        subject = Subject(name, query, self._stated([name]))
        return Records(self.table, replace(self.outcome, values=values), (subject,))

    def for_target(self, aim: Aim, by: By) -> Records:
        """Estimate a system that has the target's levels, and nothing else."""
        asked = aim.target.requirements
        functions = [
            function or next(iter(aim.terms.get(ask.function, ())), None)
            for ask, function in zip(asked, aim.functions, strict=True)
        ]
        columns = [aim.snapshot.joins.column(f) if f else -1 for f in functions]
        unknown = [quoted(ask.function) for ask, at in zip(asked, columns, strict=True) if at < 0]
        if len(unknown) == len(asked):
            raise InputError(f"No system has {listed(unknown)}, so there is nothing to go by.")
        codes = ScoreColumns.of(aim.snapshot, by).profile(columns, aim.levels)
        notices = [f"The estimate leaves out {listed(unknown)}, which no system has."]
        subject = Subject(aim.target.name, Query.coded(self.table, codes))
        return replace(self._noting(*aim.notices, *notices * bool(unknown)), subjects=(subject,))

    def for_combination(self, snapshot: Snapshot, expression: str, by: By) -> Records:
        """Estimate one system that does what an expression such as `W4 + W8` gives."""
        sources: dict[str, None] = {}

        def find(typed: str) -> Mesh:
            entry = snapshot.find("mesh", typed)
            sources[entry.name] = None
            return snapshot.mesh(entry)

        mesh = evaluate(expression, find, tidy(expression) or "Combination").mesh
        if len(sources) == 1:
            return self.for_mesh(*sources)
        found = self.for_target(aim_at(snapshot, Target.like(mesh)), by)
        stated = self._stated(list(sources))
        return replace(found, subjects=(replace(found.subjects[0], stated=stated),))

    def _stated(self, names: list[str]) -> dict[str, float]:
        values = ((name, self.outcome.values[self.table.rows.index(name)]) for name in names)
        return {name: float(value) for name, value in values if not np.isnan(value)}

    def _noting(self, *notices: str) -> Records:
        return replace(self, table=replace(self.table, notices=(*self.table.notices, *notices)))


def outcome_of(table: DataTable, name: str | None) -> DataColumn:
    """Return the column asked for, or "cost", or the last like it, or the last of numbers."""
    if name is not None:
        if not (column := table.column(name)).is_numeric:
            raise InputError(f"{quoted(column.name)} holds words. Only a number can be estimated.")
    elif numbers := [column for column in table.columns[::-1] if column.is_numeric]:
        column = max(
            numbers, key=lambda c: (fold(c.name) == "cost", bool(_EFFORT.search(fold(c.name))))
        )
    else:
        raise InputError(f"{table.name} has no column of numbers to estimate.")
    if column.missing.all():
        raise InputError(f"{quoted(column.name)} has no values to learn from.")
    return column

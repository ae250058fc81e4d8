"""The meshes of a base as a table to learn from: scores by module or function, and attributes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from kmgraph import limits, numeric
from kmgraph.errors import InputError, LimitError
from kmgraph.knowledge_base import Snapshot
from kmgraph.model.attributes import Value, number_in, shown
from kmgraph.model.catalogue import Function
from kmgraph.model.data_table import DataColumn, DataTable, numbered_apart
from kmgraph.model.names import fold, quoted
from kmgraph.model.outline import outline
from kmgraph.operations.attributes import attributes_by_row
from kmgraph.operations.standings import check_not_empty

By = Literal["module", "function"]

_MOST_SCORES = 10 * limits.CELLS


@dataclass(frozen=True, eq=False)
class ScoreColumns:
    """The outermost modules of a base, or its functions, as the columns of a table.

    A score is the mean of the best perfections in a column's `functions`, with absent as 0.
    Functions that links have joined count once.
    """

    by: By
    names: tuple[str, ...]
    functions: tuple[tuple[Function, ...], ...]
    width: int

    @classmethod
    def of(cls, snapshot: Snapshot, by: By = "module") -> ScoreColumns:
        """Return a base's columns. A function in no module stands for one."""
        if by not in ("module", "function"):
            raise InputError(f"Describe meshes by module or by function, not by {by}.")
        catalogue = snapshot.catalogue
        functions = [f for f in catalogue if snapshot.joins.column(f) == f.position]
        if by == "function":
            names = tuple(catalogue.name(function.iri) for function in functions)
            return cls(by, names, tuple((function,) for function in functions), catalogue.width)
        sections = outline([f.modules or (catalogue.name(f.iri),) for f in functions]).sections()
        groups = tuple(tuple(functions[place] for place in own.inside) for own in sections)
        return cls(by, tuple(section.label for section in sections), groups, catalogue.width)

    @cached_property
    def _place(self) -> NDArray[np.int64]:
        places = np.zeros(self.width, np.int64)
        for place, functions in enumerate(self.functions):
            places[[function.position for function in functions]] = place
        return places

    @property
    def _sizes(self) -> list[int]:
        return [len(functions) for functions in self.functions]

    def scores(
        self, occurrences: numeric.Occurrences, groups: NDArray[np.int64] | None = None
    ) -> NDArray[np.float64]:
        """Return meshes × columns, or with each mesh's group, the sums of each group's scores."""
        rows = np.arange(occurrences.shape[0]) if groups is None else groups
        height = int(rows.max(initial=-1)) + 1
        if height * len(self.names) > _MOST_SCORES:
            raise LimitError(
                f"{height:,} meshes × {len(self.names):,} {self.by}s is more than the limit of "
                f"{_MOST_SCORES:,} scores. Group the functions in modules, and work by module."
            )
        index = occurrences.by_function
        firsts = np.flatnonzero(~index.again)
        columns = np.searchsorted(index.starts, firsts, side="right") - 1
        sums = np.zeros((height, len(self.names)))
        best = np.maximum.reduceat(index.perfection, firsts)
        np.add.at(sums, (rows[index.mesh[firsts]], self._place[columns]), best)
        return sums / self._sizes

    def profile(self, columns: Sequence[int], levels: Iterable[float]) -> NDArray[np.float64]:
        """Return the scores of one profile, such as an `Aim`'s `columns` and `levels`.

        A function that is not listed counts as 0, and the column -1 is passed over.
        """
        best = np.zeros(self.width + 1)
        np.maximum.at(best, np.array(columns, np.int64), list(levels))
        sums = np.bincount(self._place, best[:-1], len(self.names))
        return np.asarray(sums / self._sizes, np.float64)

    def unassessed(self, snapshot: Snapshot) -> NDArray[np.bool_]:
        """Return meshes × columns, true where none of a column's functions was assessed."""
        return np.asarray(self.scores(snapshot.profiles.unassessed) == 1)


def base_table(snapshot: Snapshot, by: By = "module", attributes: bool = True) -> DataTable:
    """Return a row for each mesh: its scores as in `ScoreColumns`, and then its attributes.

    A score is missing where nothing in its column was assessed.
    """
    layout = ScoreColumns.of(check_not_empty(snapshot), by)
    scores = layout.scores(snapshot.profiles.occurrences)
    scores[layout.unassessed(snapshot) & (scores == 0)] = np.nan
    meshes = snapshot.profiles.names
    given: dict[str, tuple[str, list[Value | None]]] = {}
    for row, own in enumerate(attributes_by_row(snapshot) if attributes else ()):
        for name, value in own.items():
            if fold(name) not in given:
                given[fold(name)] = name, [None] * len(meshes)
            given[fold(name)][1][row] = value
    # An attribute keeps its name beside a module of the same one, since users ask for it by name.
    labels = [f"{name} ({by})" if fold(name) in given else name for name in layout.names]
    names = numbered_apart([*(name for name, _ in given.values()), *labels])[len(given) :]
    columns = [DataColumn(name, own, kind=by) for name, own in zip(names, scores.T, strict=True)]
    notices = []
    for name, values in given.values():
        numbers = [number_in(value) for value in values]
        words = [at for at, value in enumerate(values) if value is not None and numbers[at] is None]
        if len(words) > len(numbers) - numbers.count(None):
            said = [None if value is None else shown(value) for value in values]
            columns.append(DataColumn.of_words(name, said, "attribute"))
            continue
        columns.append(DataColumn(name, np.array(numbers, np.float64), kind="attribute"))
        if words:
            more = f" and {len(words) - 1:,} more" if len(words) > 1 else ""
            notices.append(
                f"{quoted(name)} is not a number for {quoted(meshes[words[0]])}{more}, and "
                "counts as missing there."
            )
    return DataTable("The base", meshes, tuple(columns), tuple(notices))

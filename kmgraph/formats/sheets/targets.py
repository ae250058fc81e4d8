"""The Target, Minimum, Weight and Must columns as targets."""

import math
from collections.abc import Mapping

from kmgraph.formats.sheets import cells
from kmgraph.formats.sheets.columns import DEMAND_ROLES, Field, Role
from kmgraph.formats.sheets.entries import Entry, Matrix
from kmgraph.formats.sheets.report import at_cells
from kmgraph.formats.sheets.rows import Rows
from kmgraph.formats.sheets.scores import explain_broken
from kmgraph.formats.sheets.vocabulary import MUSTS, PRIORITIES, WONTS, WORDS, Heading, word_key
from kmgraph.model.names import fold, listed, tidy
from kmgraph.model.scorecard import Demand, Demands, Measure, Score


def read_targets(
    matrix: Matrix, rows: Rows, scores: Mapping[str, Score | None], stem: str
) -> tuple[Demands, ...]:
    """Return a target for each level column, or one of full marks if there are only weights."""
    columns: dict[tuple[Role | None, str], Field] = {}
    for column in matrix.columns.having(*DEMAND_ROLES):
        first = columns.setdefault((column.role, fold(_own_name(column))), column)
        if first is not column:
            row = matrix.table.header_row
            matrix.report.fail(
                at_cells(matrix.grid, [(row, first.index), (row, column.index)]),
                f"two {column.role} columns. Leave one out with --skip-column, or say which "
                f"target each is for, as in '{str(column.role).title()}: Plant 2'.",
            )
    weights = {c: _weights(matrix, rows, c) for c in matrix.columns.having(Role.WEIGHT)}
    musts = {c: _musts(matrix, rows, c) for c in matrix.columns.having(Role.MUST)}
    count = len(rows.functions)

    wanted: list[tuple[str, str, Measure, list[float]]] = []
    filled = [column for column in matrix.levels if column.counts or _own_name(column)]
    weighed = [column for column in (*weights, *musts) if column.counts]
    for column in filled or ([] if weighed and matrix.products else matrix.levels):
        own = _own_name(column)
        several = sum(not _own_name(other) for other in filled or matrix.levels) > 1
        name = own or (f"{stem} ({column.role})" if several else stem)
        given = (scores[entry.texts[column.index]] for entry in rows.functions)
        levels = [(score and score.perfection) or 0.0 for score in given]
        wanted.append((name, own, "fit" if column.role is Role.TARGET else "coverage", levels))
    if not wanted and weighed:
        wanted.append((stem, _own_name(weighed[0]), "coverage", [1.0] * count))
        matrix.report.notice(
            matrix.grid.at_column(weighed[0].index),
            f"the target {cells.quote(stem)} asks for full marks, since no Minimum or Target "
            "column gives levels. Only a full score meets a must-have.",
        )

    targets = []
    unmet: dict[tuple[Field, int], bool] = {}
    for name, own, measure, levels in wanted:
        weight, must = (
            columns.get((role, fold(own))) or columns.get((role, ""))
            for role in (Role.WEIGHT, Role.MUST)
        )
        demands: list[Demand | None] = []
        for position, level in enumerate(levels):
            share = weights[weight][position] if weight else 1.0
            needed = musts[must][position] if must else False
            if needed is None:
                demands.append(None)
                continue
            demands.append(Demand(level, share, needed) if level and share else None)
            if must and needed:
                unmet[must, position] = unmet.get((must, position), True) and not demands[-1]
        targets.append(Demands(name, measure, tuple(demands)))
    places = [matrix.place(rows.functions[p], c.index) for (c, p), lost in unmet.items() if lost]
    if places:
        matrix.report.fail(
            at_cells(matrix.grid, places),
            "a must-have needs a level and a weight above 0. Give it those, or clear the cell.",
        )
    if targets:
        _tell_priorities(matrix)
    return tuple(targets)


def _tell_priorities(matrix: Matrix) -> None:
    """Say what became of each column of priorities in words."""
    is_weighted = bool(matrix.columns.having(Role.WEIGHT))
    for column in matrix.columns.fields:
        where, words = matrix.grid.at_column(column.index), {word_key(t): t for t in column.counts}
        lesser = [
            text for key, text in words.items() if MUSTS.get(key) is False and key not in WONTS
        ]
        if column.role is Role.WEIGHT and words and _is_graded(matrix, column):
            said = (f"{text} = {PRIORITIES[key]:g}" for key, text in words.items())
            matrix.report.notice(where, f"read as weights: {', '.join(said)}")
        elif column.role is Role.MUST and lesser[1:] and not is_weighted:
            matrix.report.notice(
                where, f"{listed(lesser)} count the same. A column Weight tells them apart."
            )
        elif column.role is Role.NOTES and column.kind is Heading.PRIORITY and words:
            matrix.report.notice(
                where,
                f"{cells.quote(column.header)} has no part in the target. Only Weight and Must "
                "columns count, or priorities that are all like Must and Should, or like High and "
                "Low where there are no weights.",
            )


def _own_name(column: Field) -> str:
    """Return the name in a header such as "Target: Plant 2"."""
    return tidy(column.header.partition(": ")[2])


def _is_graded(matrix: Matrix, column: Field) -> bool:
    """Whether a column has only words such as High and Low, and the legend has none of them."""
    keys = map(word_key, column.counts)
    return all(key in PRIORITIES and key not in matrix.key.legend for key in keys)


def _weight(matrix: Matrix, entry: Entry, column: Field) -> float | None:
    text = entry.texts[column.index]
    key = word_key(text)
    if key in PRIORITIES and _is_graded(matrix, column):
        return PRIORITIES[key]
    weight = matrix.key.legend.get(key, cells.number(text))
    if weight is not None and weight >= 0:
        return weight
    if text and WORDS.get(key, 1) not in (0, None):
        if weight is None and not explain_broken(text):
            matrix.report.unknown_words.append(tidy(text))
        matrix.report.fail(
            matrix.grid.at_cell(*matrix.place(entry, column.index)),
            explain_broken(text)
            or f"the weight {cells.quote(text)} is not a number of 0 or more. Correct it, give "
            "a word its weight with --legend WORD=0.5, or use --skip-column.",
        )
    return 0.0 if WORDS.get(key) == 0 else None


def _weights(matrix: Matrix, rows: Rows, column: Field) -> list[float]:
    """Return each function's weight. A module's weight is shared among its functions."""
    given = [_weight(matrix, entry, column) for entry in rows.functions]
    weights = [1.0 if weight is None else weight for weight in given]
    blank = {position for position, weight in enumerate(given) if weight is None}
    for module in sorted(rows.modules, key=lambda entry: -len(entry.path)):
        inside = rows.modules[module]
        total = sum(weights[position] for position in inside)
        is_formula = (module.row, column.index) in matrix.grid.sums_below
        weight = None if is_formula else _weight(matrix, module, column)
        if weight is None or not 0 < total < math.inf:
            continue
        blank -= set(inside)
        if not math.isclose(weight, total):
            for position in inside:
                weights[position] = weight * (weights[position] / total)
            matrix.report.notice(
                matrix.grid.at_cell(module.row, column.index),
                "the module's weight is shared among its functions, in proportion to their own",
            )
    levels = [level.index for level in matrix.levels if level.counts]
    missing = [
        (entry.row, column.index)
        for entry in (rows.functions[position] for position in sorted(blank))
        if not levels or any(_asks(matrix, entry.texts[level]) for level in levels)
    ]
    if missing and any(text.endswith("%") for text in column.counts):
        matrix.report.fail(
            at_cells(matrix.grid, missing),
            "no weight, while the others are percentages. Give one, or 0 if it does not count.",
        )
    elif missing and column.counts:
        matrix.report.notice(at_cells(matrix.grid, missing), "no weight, so it counts as 1")
    return weights


def _asks(matrix: Matrix, level: str) -> bool:
    """Whether a level is above 0. A word that the key does not know is a grade, or a fault."""
    return bool(matrix.key.amount(level) or (level and not matrix.key.recognises(level)))


def _must(matrix: Matrix, entry: Entry, column: Field) -> bool | None:
    text = entry.texts[column.index]
    key = word_key(text)
    if key in WONTS and key not in matrix.key.legend:
        return None
    value = matrix.key.legend.get(key, MUSTS.get(key, WORDS.get(key, cells.number(text))))
    if text and value not in (0, 1) and not (value is None and key in matrix.key.words):
        matrix.report.fail(
            matrix.grid.at_cell(*matrix.place(entry, column.index)),
            f"{cells.quote(text)} does not say whether this is a must-have. Write yes or no, "
            "or head the column Minimum if it holds levels.",
        )
    return value == 1


def _musts(matrix: Matrix, rows: Rows, column: Field) -> list[bool | None]:
    """Return which functions are must-haves, with None for a won't-have.

    A module's must or won't holds for the functions that do not say, the innermost module's first.
    """
    musts = [_must(matrix, entry, column) for entry in rows.functions]
    for module in sorted(rows.modules, key=lambda entry: len(entry.path)):
        if (must := _must(matrix, module, column)) is not False:
            for position in rows.modules[module]:
                if not rows.functions[position].texts[column.index]:
                    musts[position] = must
    return musts

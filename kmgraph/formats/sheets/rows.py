"""From a table's rows to its functions: no notes or totals, each once, none inside another."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from kmgraph import limits
from kmgraph.formats.sheets import cells
from kmgraph.formats.sheets.columns import DEMAND_ROLES, Field, Role
from kmgraph.formats.sheets.entries import Entry, Matrix
from kmgraph.formats.sheets.grid import too_large
from kmgraph.formats.sheets.hierarchy import assign_paths
from kmgraph.formats.sheets.labels import drop_ornaments, tell_of_lone_paths
from kmgraph.formats.sheets.report import at_cells
from kmgraph.formats.sheets.scores import UNLISTED, explain_broken
from kmgraph.formats.sheets.totals import subtotals, without_totals
from kmgraph.formats.sheets.vocabulary import ASIDE, LABELS, heading, plain, word_key
from kmgraph.model.names import SEPARATOR, LabelPath, fold

_RULE = re.compile(r"[-=_*~`:.–— ]*")


@dataclass(frozen=True)
class Rows:
    """The functions, and for each row that only heads a module, the functions inside it."""

    functions: list[Entry]
    modules: dict[Entry, list[int]]


class _Tree:
    """Numbers the paths, so that equal ones meet and each keeps its first spelling."""

    def __init__(self) -> None:
        self.parents = [0]
        self.paths: list[LabelPath] = [()]
        self._children: dict[tuple[int, str], int] = {}

    def find(self, parent: int, label: str) -> int | None:
        return self._children.get((parent, fold(label)))

    def add(self, path: LabelPath, node: int = 0) -> int:
        for label in path:
            child = self._children.setdefault((node, fold(label)), len(self.parents))
            if child == len(self.parents):
                self.parents.append(node)
                self.paths.append((*self.paths[node], label))
            node = child
        return node


def read_rows(matrix: Matrix) -> Rows:
    """Return the rows of a matrix that are functions, each with its path."""
    entries = _without_notes(matrix, matrix.entries())
    drop_ornaments(matrix, entries)
    entries = without_totals(matrix, entries)
    entries = _labelled(matrix, entries)
    assign_paths(matrix, entries)
    tell_of_lone_paths(matrix, entries)
    tree = _Tree()
    nodes = {entry: tree.add(entry.path) for entry in entries}
    if matrix.one_row_per_score:
        entries = _gather(matrix, entries, nodes)
    summaries = subtotals(matrix, entries, [nodes[entry] for entry in entries], tree.parents)
    inner = set(tree.parents)
    heads, functions = [], []
    for entry in entries:
        if entry in summaries:
            matrix.report.skip(
                matrix.grid.at_rows(entry.row),
                f"the scores of {cells.quote(entry.path[-1])}: a subtotal of the rows below",
            )
        has_own_score = entry.scored and matrix.score_columns and entry not in summaries
        if nodes[entry] in inner and not has_own_score:
            heads.append(entry)
        elif _is_empty_heading(matrix, entry):
            matrix.report.skip(
                matrix.grid.at_rows(entry.row),
                f"a note or an empty module: {cells.quote(entry.path[-1])}",
            )
        else:
            if nodes[entry] in inner:
                nodes[entry] = _own_point(matrix, entry, tree, nodes[entry])
            entry.path = tree.paths[nodes[entry]]
            functions.append(entry)
    outermost = [head for head in heads if head in summaries and len(head.path) == 1]
    functions = _each_once(matrix, without_totals(matrix, functions, outermost), nodes)
    _tell_of_odd_rows(matrix, functions)
    inside: dict[int, list[int]] = {nodes[head]: [] for head in heads}
    for position, entry in enumerate(functions):
        node = nodes[entry]
        while inside and (node := tree.parents[node]):
            inside.get(node, []).append(position)
    return Rows(functions, {head: inside[nodes[head]] for head in heads})


def _without_notes(matrix: Matrix, entries: list[Entry]) -> list[Entry]:
    """Drop comment lines and the remarks under the table."""
    last = max((position for position, e in enumerate(entries) if e.scored), default=len(entries))
    kept = []
    below = False
    for position, entry in enumerate(entries):
        label = "" if entry.scored else next(filter(None, entry.texts))
        alone = bool(label) and sum(map(bool, entry.texts)) == 1
        if position > last and matrix.after_gap(entry):
            below = alone and not (
                position + 1 < len(entries) and _is_inside(matrix, entries[position + 1], entry)
            )
            below = below and (len(matrix.labels) == 1 or not entry.texts[matrix.labels[-1]])
        start, colon, rest = label.partition(":")
        remark = re.match(r"(#|//|\*+) |\((blank|leer)\)$", label) or (
            colon and rest and ASIDE.fullmatch(plain(start))
        )
        if _is_decoration(matrix, entry):
            matrix.report.skip(matrix.grid.at_rows(entry.row), "a dividing line")
        elif alone and (below or (remark and not cells.is_literal(label))):
            matrix.report.skip(matrix.grid.at_rows(entry.row), f"a note: {cells.quote(label)}")
        else:
            kept.append(entry)
    return kept


def _is_decoration(matrix: Matrix, entry: Entry) -> bool:
    """Whether a row is drawn with dashes or the like. A tick beside a label is not."""
    label = matrix.label(entry)
    if not _RULE.fullmatch(label) or (entry.scored and 0 < len(label) < 3):
        return False
    return all(map(_RULE.fullmatch, entry.texts))


def _is_inside(matrix: Matrix, entry: Entry, module: Entry) -> bool:
    """Whether a row is set further in than the one above it."""
    column, outer = matrix.label_column(entry), matrix.label_column(module)
    if column is None or outer is None or column != outer:
        return column is not None
    return any(
        offsets.get((entry.row, column), 0) > offsets.get((module.row, column), 0)
        for offsets in (matrix.grid.indents, matrix.grid.spaces)
    )


def _labelled(matrix: Matrix, entries: list[Entry]) -> list[Entry]:
    """Drop the rows that name nothing. It is a fault if they have scores."""
    grid, kept = matrix.grid, []
    headers = [fold(column.header) for column in matrix.columns.labels]
    outline = [column.index for column in matrix.columns.having(Role.ID)]
    for entry in entries:
        labels = [entry.texts[column] for column in matrix.labels]
        texts = (entry.texts[column] for column in matrix.score_columns)
        if broken := next(filter(None, map(explain_broken, labels)), None):
            matrix.report.fail(matrix.at_label(entry), broken)
        elif not any(map(cells.name, labels)):
            if any(matrix.key.recognises(text) for text in texts if text != "-"):
                matrix.report.fail(
                    matrix.at_label(entry),
                    "the row has scores but names no function. Name it, or delete the row.",
                )
            elif heading_text := _heading_among_ids(entry, outline):
                entry.texts = [""] * len(entry.texts)
                entry.texts[matrix.labels[0]] = heading_text
                kept.append(entry)
            else:
                first = cells.quote(next(filter(None, entry.texts)))
                matrix.report.skip(grid.at_rows(entry.row), f"names no function: {first}")
        elif (
            entry.scored
            and list(map(fold, labels)) == headers
            and heading(labels[-1]) in LABELS
            and not any(map(matrix.key.recognises, texts))
        ):
            matrix.report.fail(
                grid.at_rows(entry.row),
                "a second table starts here, with other columns. Give it a sheet of its own.",
            )
            break
        else:
            kept.append(entry)
    return kept


def _heading_among_ids(entry: Entry, columns: Sequence[int]) -> str:
    """Return a section's name where it stands alone in the column of numbers."""
    filled = [column for column, text in enumerate(entry.texts) if text]
    text = entry.texts[filled[0]]
    return (
        text
        if len(filled) == 1 and filled[0] in columns and re.search(r"[^\W\d]{4}|^\D+$", text)
        else ""
    )


def _gather(matrix: Matrix, entries: list[Entry], nodes: dict[Entry, int]) -> list[Entry]:
    """Turn one row per score into one row per function, with a new column for each mesh."""
    grid = matrix.grid
    (names,), (scores,) = matrix.columns.having(Role.MESH_NAME), matrix.columns.having(Role.SCORE)
    matrix.layout.insert(0, "one row per score")
    meshes: dict[str, Field] = {}
    owners, mesh = [], ""
    for entry in entries:
        mesh = entry.texts[names.index] or mesh
        name = fold(cells.name(mesh))
        if name and name not in meshes:
            meshes[name] = Field(len(grid.rows[0]) + len(meshes), mesh, role=Role.MESH)
        owners.append(meshes.get(name))
    if len(meshes) * len(set(nodes.values())) > limits.CELLS:
        raise too_large(grid.title, limits.CELLS, "pairs of mesh and function")
    demands = [column.index for column in matrix.columns.having(*DEMAND_ROLES)]
    gathered: dict[int, Entry] = {}
    for entry, owner in zip(entries, owners, strict=True):
        if nodes[entry] not in gathered:
            whole = Entry(entry.row, entry.texts + [UNLISTED] * len(meshes), False, entry.path)
            gathered[nodes[entry]], nodes[whole] = whole, nodes[entry]
        whole = gathered[nodes[entry]]
        whole.scored |= entry.scored
        moves = [(column, column, "") for column in demands if entry.texts[column]]
        if owner:
            moves.append((scores.index, owner.index, UNLISTED))
        elif entry.scored:
            matrix.report.fail(grid.at_cell(entry.row, names.index), "name this score's mesh.")
        for source, column, vacant in moves:
            if whole.texts[column] == vacant:
                whole.texts[column] = entry.texts[source]
                matrix.origins[whole.row, column] = (entry.row, source)
            elif not _same(whole.texts[column], entry.texts[source]):
                matrix.report.fail(
                    at_cells(grid, [matrix.place(whole, column), (entry.row, source)]),
                    f"two different values for {cells.quote(entry.path[-1])}. Keep one.",
                )
            elif vacant:
                matrix.report.skip(grid.at_rows(entry.row), "repeats an earlier row")
    matrix.products = list(meshes.values())
    return list(gathered.values())


def _same(text: str, other: str) -> bool:
    value = cells.number(text)
    return word_key(text) == word_key(other) or (value is not None and value == cells.number(other))


def _is_empty_heading(matrix: Matrix, entry: Entry) -> bool:
    if entry.scored or not matrix.products:
        return False
    if len(matrix.labels) > 1:
        return not entry.texts[matrix.labels[-1]] and sum(map(bool, entry.texts)) == 1
    return "section rows" in matrix.layout and (entry.row, matrix.labels[0]) in matrix.grid.bold


def _own_point(matrix: Matrix, entry: Entry, tree: _Tree, module: int) -> int:
    """Return a new place inside a module for its own score, numbered if its name is taken."""
    label = name = tree.paths[module][-1]
    count = 1
    while tree.find(module, label) is not None:
        count += 1
        label = f"{name} ({count})"
        if count > limits.REPEATS:
            raise too_large(matrix.at_label(entry), limits.REPEATS, "rows for one module")
    if count > 1:
        matrix.report.notice(
            matrix.at_label(entry),
            f"{cells.quote(name)} is scored more than once. This score is {cells.quote(label)}.",
        )
    return tree.add((label,), module)


def _each_once(matrix: Matrix, entries: list[Entry], nodes: dict[Entry, int]) -> list[Entry]:
    columns = matrix.score_columns + [c.index for c in matrix.columns.having(*DEMAND_ROLES)]
    first: dict[int, Entry] = {}
    for entry in entries:
        original = first.setdefault(nodes[entry], entry)
        if original is entry:
            continue
        name = cells.quote(SEPARATOR.join(entry.path[-3:]))
        if all(_same(original.texts[column], entry.texts[column]) for column in columns):
            matrix.report.skip(
                matrix.grid.at_rows(entry.row), f"{name} again, with the same scores"
            )
        else:
            places = [(e.row, matrix.label_column(e) or 0) for e in (original, entry)]
            matrix.report.fail(
                at_cells(matrix.grid, places),
                f"{name} is listed twice, with different scores. Delete or rename one row.",
            )
    return list(first.values())


def _tell_of_odd_rows(matrix: Matrix, functions: list[Entry]) -> None:
    def tell(entries: list[Entry], message: str) -> None:
        if entries:
            places = [(entry.row, matrix.label_column(entry) or 0) for entry in entries]
            matrix.report.notice(at_cells(matrix.grid, places), message)

    tell(
        [e for e in functions if e.row in matrix.grid.hidden_rows], "hidden, but read all the same"
    )
    tell(
        [e for e in functions if (e.row, matrix.label_column(e)) in matrix.grid.struck],
        "struck through, but read all the same. Delete the row if it no longer counts.",
    )
    if matrix.products and len(matrix.labels) == 1:
        tell(
            [entry for entry in functions if not entry.scored],
            "no scores, and read as a function. If it is a module, indent the rows inside it.",
        )

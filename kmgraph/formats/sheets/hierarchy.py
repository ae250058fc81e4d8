"""Each row's path: from level columns, outline numbers, indents, section rows and path cells."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise

from kmgraph import limits
from kmgraph.errors import LimitError
from kmgraph.formats.sheets import cells
from kmgraph.formats.sheets.columns import Field, Role
from kmgraph.formats.sheets.entries import Entry, Matrix
from kmgraph.formats.sheets.grid import too_large
from kmgraph.formats.sheets.labels import splitter
from kmgraph.formats.sheets.report import at_cells
from kmgraph.formats.sheets.totals import head_their_runs
from kmgraph.formats.sheets.vocabulary import Heading
from kmgraph.model.names import fold

Parents = list[int | None]
"""For each entry, the position of the entry that it is listed under."""

_FINAL_ZEROS = re.compile(r"([.,]0{1,3}){1,9}$")
_NUMBERED = re.compile(r"([0-9]+(?:\.[0-9]+)*)[.)]?\s+(\S.*)", re.DOTALL)


def assign_paths(matrix: Matrix, entries: list[Entry]) -> None:
    """Set the path of each entry. Every entry has a label."""
    split = splitter(matrix, entries)
    if len(matrix.labels) > 1:
        matrix.layout.append("level columns")
        parents, own = _by_levels(matrix, entries)
    else:
        labels = [entry.texts[matrix.labels[0]] for entry in entries]
        parents = _outline(matrix, entries, labels) or _nest(_depths(matrix, entries))
        own = [[label] for label in labels]
    size = 0
    for position in _parents_first(parents):
        entry, parent = entries[position], parents[position]
        path = () if parent is None else entries[parent].path
        for text in own[position]:
            parts = split(text)
            repeats = 0 < len(path) < len(parts) and all(
                fold(outer) == fold(part) for outer, part in zip(path, parts, strict=False)
            )
            path = parts if repeats else path + parts
            if len(parts) > 1 and "paths" not in matrix.layout:
                matrix.layout.append("paths")
            if len(path) >= limits.LAYERS:
                raise LimitError(
                    f"{matrix.at_label(entry)}: deeper than the limit of {limits.LAYERS:,} layers."
                )
        entry.path = path
        size += len(path)
        if size > limits.CELLS:
            raise too_large(matrix.at_label(entry), limits.CELLS, "labels in the paths of its rows")


def _parents_first(parents: Parents) -> list[int]:
    """Order the positions so that each comes after its parent, which a sorted outline may not."""
    order: dict[int, None] = {}
    for start in range(len(parents)):
        chain: dict[int, None] = {}
        position: int | None = start
        while position is not None and position not in order and position not in chain:
            chain[position] = None
            position = parents[position]
        order |= dict.fromkeys(reversed(chain))
    return list(order)


def _by_levels(matrix: Matrix, entries: list[Entry]) -> tuple[Parents, list[list[str]]]:
    """Return each row's parent, and the labels that it adds to that row's path.

    Level columns may have section rows across them, and indents in the last of them.
    """
    own = _filled_levels(matrix, entries)
    first, last = matrix.labels[0], matrix.labels[-1]
    sections = {
        position
        for position, (entry, below) in enumerate(pairwise(entries))
        if not entry.scored
        and matrix.label_column(entry) == first
        and fold(below.texts[first]) not in ("", fold(entry.texts[first]))
    }
    if matrix.products and 0 in sections:
        matrix.layout.append("section rows")
    else:
        sections.clear()
    indents = _indents(matrix, entries)
    modules = [own[p][:-1] if entry.texts[last] else p for p, entry in enumerate(entries)]
    parents: Parents = []
    section = None
    for _, group in groupby(range(len(entries)), modules.__getitem__):
        run = list(group)
        for position, above in zip(run, _nest([(indents[p], 0) for p in run]), strict=True):
            if position in sections:
                parents.append(None)
                section = position
            elif above is None:
                parents.append(section)
            else:
                parents.append(run[above])
                own[position] = own[position][-1:]
    return parents, own


def _filled_levels(matrix: Matrix, entries: list[Entry]) -> list[list[str]]:
    """Return each row's labels, with those that are written only once carried down to it."""
    rows = [[entry.texts[column] for column in matrix.labels] for entry in entries]
    repeated = [
        any(above[level] and above[level] == below[level] for above, below in pairwise(rows))
        for level in range(len(matrix.labels))
    ]
    filled, unexpected, above = [], [], [""] * len(matrix.labels)
    for entry, texts in zip(entries, rows, strict=True):
        written = [level for level, text in enumerate(texts) if text]
        for level in range(written[-1]):
            if texts[level] and fold(texts[level]) != fold(above[level]):
                break
            if not texts[level] and (level < written[0] or not repeated[level]):
                texts[level] = above[level]
                if repeated[level] and above[level]:
                    unexpected.append((entry.row, matrix.labels[level]))
        above = texts
        filled.append(list(filter(None, texts)))
    if unexpected:
        matrix.report.notice(
            at_cells(matrix.grid, unexpected), "blank, and taken to be the module above"
        )
    return filled


def _nest(depths: Sequence[tuple[float, int]]) -> Parents:
    """List each row under the nearest row above it that is less deep."""
    parents: Parents = []
    open_rows: list[int] = []
    for position, depth in enumerate(depths):
        while open_rows and depths[open_rows[-1]] >= depth:
            open_rows.pop()
        parents.append(open_rows[-1] if open_rows else None)
        open_rows.append(position)
    return parents


def _indents(matrix: Matrix, entries: list[Entry]) -> list[float]:
    """Return each row's indent. A stray space before a label is none."""
    places = [(entry.row, matrix.labels[-1]) for entry in entries]
    spaces = [matrix.grid.spaces.get(place, 0) for place in places]
    least = min(spaces, default=0)
    steps = [p for p, (above, below) in enumerate(pairwise(spaces)) if below > above]
    under_headings = len(matrix.labels) == 1 and 2 * sum(
        not entries[position].scored for position in steps
    ) > len(steps)
    if not under_headings:
        spaces = [count - least if count - least > 1 else 0 for count in spaces]
        if spaces[:1] != [0] or sum(map(bool, spaces)) < 2:
            spaces = [0] * len(spaces)
    indents = [
        matrix.grid.indents.get(place, 0) * 100 + count
        for place, count in zip(places, spaces, strict=True)
    ]
    if len({i for i, (r, c) in zip(indents, places, strict=True) if matrix.grid.rows[r][c]}) > 1:
        matrix.layout.append("indents")
    return indents


def _depths(matrix: Matrix, entries: list[Entry]) -> list[tuple[float, int]]:
    indents = _indents(matrix, entries)
    candidates = [
        position
        for position, entry in enumerate(entries[:-1])
        if not entry.scored and indents[position + 1] == indents[position]
    ]
    paths = sum(bool(cells.PATH_SEPARATOR.search(matrix.label(entry))) for entry in entries)
    sections = [] if 2 * paths >= len(entries) else _sections(matrix, entries, candidates)
    if len(set(indents)) == 1 and not paths:
        sections = sorted({*sections, *_scored_sections(matrix, entries)})
    ranks = {}
    runs = _runs(sections)
    for run in runs:
        for rank, position in enumerate(reversed(run[-len(runs[0]) :]), start=1):
            ranks[position] = -rank
    if ranks:
        matrix.layout.append("section rows")
    return [(indent, ranks.get(position, 0)) for position, indent in enumerate(indents)]


def _scored_sections(matrix: Matrix, entries: list[Entry]) -> list[int]:
    """Return the rows that stand out and sum up the rows below them, as a section's heading may."""
    grid, column = matrix.grid, matrix.labels[0]
    formulas = {row for row, at in grid.sums_below if at in matrix.score_columns}
    marks: list[Callable[[Entry], bool]] = [
        lambda entry: entry.row in formulas,
        lambda entry: (entry.row, column) in grid.bold,
        lambda entry: entry.row not in grid.grouped_rows,
        lambda entry: matrix.label(entry).isupper() and len(matrix.label(entry)) > 3,
    ]
    for mark in marks:
        heads = [position for position, entry in enumerate(entries[:-1]) if mark(entry)]
        if heads[:1] != [0] or 2 * len(heads) > len(entries) or not entries[0].scored:
            continue
        if mark is marks[0] or (len(heads) > 1 and head_their_runs(matrix, entries, heads)):
            return heads
        if len(heads) > 1 and mark is not marks[-1]:
            matrix.report.notice(
                at_cells(grid, [(entries[position].row, column) for position in heads]),
                "these look like headings, but have scores of their own and are read as "
                "functions. If they are modules, indent the rows inside them.",
            )
            break
    return []


def _runs(positions: list[int]) -> list[list[int]]:
    grouped = groupby(enumerate(positions), lambda pair: pair[1] - pair[0])
    return [[position for _, position in run] for _, run in grouped]


def _sections(matrix: Matrix, entries: list[Entry], candidates: list[int]) -> list[int]:
    """Tell the rows without scores that head a section from functions that nobody scored."""
    if not candidates:
        return []
    grid, column = matrix.grid, matrix.labels[0]
    scored = [entry for entry in entries if entry.scored]
    merged = {rows.start for rows, columns in grid.merges if len(columns) > 1}
    others = [other.index for other in matrix.columns.having(Role.ID, Role.WEIGHT, Role.MUST)]
    texts = {entry.texts[index] for index in matrix.score_columns for entry in scored}
    sparse = ("" in texts or len(matrix.score_columns) == 1) and not any(
        matrix.key.amount(text) == 0 for text in texts
    )

    def marked(mark: Callable[[Entry], bool]) -> list[int]:
        rare = 3 * sum(map(mark, scored)) <= len(scored)
        return [position for position in candidates if rare and mark(entries[position])]

    if styled := marked(lambda entry: (entry.row, column) in grid.bold or entry.row in merged):
        return styled
    if candidates[0] != 0 or not scored:
        return []
    # Among rows without scores, one whose name is scored elsewhere is a function too.
    names = [fold(matrix.label(entry)) for entry in entries]
    functions = {name for name, entry in zip(names, entries, strict=True) if entry.scored}
    runs = _runs(candidates)
    candidates = [
        p for run in runs for p in run if len(run) <= len(runs[0]) or names[p] not in functions
    ]
    runs = _runs(candidates)
    for mark in (
        lambda entry: matrix.label(entry).endswith(":"),
        lambda entry: not any(entry.texts[index] for index in others),
        lambda entry: entry is entries[0] or matrix.after_gap(entry),
        lambda entry: matrix.label(entry).isupper(),
    ):
        found = marked(mark)
        most = len(runs[0]) == 1 and 2 * len(found) > len(runs)
        if len(found) > 1 and found[0] == 0 and (sparse or most):
            return found
    if sparse:
        regular = entries[-1].scored and all(len(run) <= len(runs[0]) for run in runs)
        if len(runs) < 2:
            return []
        if not (regular or matrix.products or len(set(names)) < len(names)):
            matrix.report.notice(
                at_cells(grid, [(entries[position].row, column) for position in candidates]),
                "read as functions that are not required. If some are modules, give the others "
                "a 0.",
            )
            return []
        matrix.report.notice(
            at_cells(grid, [(entries[run[-1]].row, column) for run in runs]),
            "read as modules, since they have no scores. If one is a function, give it a 0.",
        )
    return candidates


def _outline(matrix: Matrix, entries: list[Entry], labels: list[str]) -> Parents | None:
    """Return the parents that outline numbers give. Numbers inside `labels` are cut from them."""
    for column in matrix.columns.having(Role.ID):
        texts = [entry.texts[column.index] for entry in entries]
        parents = _by_depth(column, texts) or _by_number(texts, entries)
        if parents:
            column.role = Role.OUTLINE
            matrix.layout.append("outline numbers")
            return parents
    found = [_NUMBERED.fullmatch(label) for label in labels]
    if 2 * sum(map(bool, found)) > len(labels) and (
        parents := _by_number([match[1] if match else "" for match in found], entries)
    ):
        labels[:] = [
            match[2] if match else label for match, label in zip(found, labels, strict=True)
        ]
        matrix.layout.append("outline numbers")
        return parents
    return None


def _by_depth(column: Field, texts: list[str]) -> Parents | None:
    depths = [cells.number(text) for text in texts]
    if column.kind is not Heading.DEPTH or None in depths:
        return None
    return _nest([(depth or 0, 0) for depth in depths])


def _by_number(texts: list[str], entries: list[Entry]) -> Parents | None:
    """List 2.1 under 2. A row without a number is a section, or belongs with the row above."""
    numbers = [tuple(re.findall(r"[^\W_]+", _FINAL_ZEROS.sub("", text[:5000]))) for text in texts]
    # The first row of each number, and then the latest as they pass: numbers may start again.
    rows = {number: position for position, number in reversed(list(enumerate(numbers)))}
    parents: Parents = []
    top = section = None
    nested = False
    for position, number in enumerate(numbers):
        parent = None
        if number:
            # A spreadsheet program makes a date of 2.1, but leaves 2 alone.
            parent = top if cells.is_date(texts[position]) else _numbered_parent(number, rows)
            nested = nested or parent is not None
            parent = section if parent is None else parent
            top = position if len(number) == 1 else top
            rows[number] = position
        elif not entries[position].scored:
            section = position
        elif position:
            parent = parents[-1] if entries[position - 1].scored else position - 1
        parents.append(parent)
    return parents if nested and _is_forest(parents) else None


def _numbered_parent(number: tuple[str, ...], rows: dict[tuple[str, ...], int]) -> int | None:
    """Find 1.10 for 1.10.2, also where a spreadsheet program has made the number 1.1 of it."""
    for length in range(min(len(number), limits.LAYERS + 1) - 1, 0, -1):
        prefix = number[:length]
        shortened = (prefix[0], prefix[1].rstrip("0")) if length == 2 else prefix
        if (parent := rows.get(prefix, rows.get(shortened))) is not None:
            return parent
    return None


def _is_forest(parents: Parents) -> bool:
    seen = set()
    for position in _parents_first(parents):
        if parents[position] is not None and parents[position] not in seen:
            return False
        seen.add(position)
    return True

"""The text of a label cell: its ornaments, and the path that it may spell out."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise

from kmgraph.formats.sheets import cells
from kmgraph.formats.sheets.entries import Entry, Matrix
from kmgraph.formats.sheets.report import at_cells
from kmgraph.formats.sheets.vocabulary import Heading
from kmgraph.model.names import LabelPath, fold, tidy

_FIGURE = re.compile(r"[$€£]? ?[0-9]")
_BULLET = re.compile(r"[•·▪◦●○■►‣]\s*(?=\w)|[-–*]\s+(?=[^\W\d])")
_DITTO = re.compile(r"[\"“”„〃]{1,2}|''|-\"-|ditto|dito|dto\.?|same as above", re.IGNORECASE)
_CONTINUED = re.compile(r"\s*\((cont(\.|inued|'d|d\.?)?|forts(\.|etzung))\)$", re.IGNORECASE)


def drop_ornaments(matrix: Matrix, entries: list[Entry]) -> None:
    """Take away ditto marks, "(continued)" and the bullets of a list, which count as an indent."""
    last = matrix.labels[-1]
    bullets = [_BULLET.match(entry.texts[last]) for entry in entries]
    is_list = 2 * sum(map(bool, bullets)) >= max(len(entries), 3)
    above = dict.fromkeys(matrix.labels, "")
    for entry, bullet in zip(entries, bullets, strict=True):
        entry.texts = texts = list(entry.texts)
        for column in matrix.labels[:-1]:
            if above[column] and _DITTO.fullmatch(texts[column]):
                texts[column] = above[column]
            above[column] = texts[column] or above[column]
        for column in matrix.labels[:-1] if entry.scored else matrix.labels:
            if texts[column].endswith(")") and not cells.is_literal(texts[column]):
                texts[column] = _CONTINUED.sub("", texts[column]) or texts[column]
        if bullet and is_list:
            texts[last] = texts[last][bullet.end() :]
            matrix.grid.spaces[entry.row, last] = matrix.grid.spaces.get((entry.row, last), 0) + 2


def tell_of_lone_paths(matrix: Matrix, entries: list[Entry]) -> None:
    """Say where one > among plain names makes a module that no other row has."""
    paths = [
        entry
        for entry in entries
        if len(entry.path) > 1 and matrix.label(entry).endswith(f"> {entry.path[-1]}")
    ]
    if not paths or 2 * len(paths) > len(entries):
        return
    uses = Counter(fold(label) for entry in entries for label in entry.path)
    if lone := [e for e in paths if uses[fold(e.path[-2])] == uses[fold(e.path[-1])] == 1]:
        matrix.report.notice(
            at_cells(matrix.grid, [(e.row, matrix.label_column(e) or 0) for e in lone]),
            "read as a module and a function. If it is one name, start it with an apostrophe.",
        )


def splitter(matrix: Matrix, entries: list[Entry]) -> Callable[[str], LabelPath]:
    """Return the function that divides a cell. "In/out" is a path only where all cells are.

    "Uptime > 99%" is one only where other rows show that Uptime is a module.
    """
    labels = [matrix.label(entry) for entry in entries]
    declared = matrix.columns.labels[-1].kind is Heading.PATH
    separator = cells.PATH_SEPARATOR
    if len(matrix.labels) == 1 and not any(map(separator.search, labels)):
        for mark in (">", "::", "\\", "|", "/") if declared else (">", "::", " / "):
            marked = [label for label in labels if mark in label and not cells.is_literal(label)]
            starts = {label.partition(mark)[0] for label in marked}
            if marked and (declared or len(starts) < len(marked) >= 0.9 * len(labels)):
                separator = re.compile(re.escape(mark))
                break
    known: dict[str, LabelPath] = {}
    pieces = re.compile(f"({separator.pattern})").split
    modules = {fold(entry.texts[column]) for entry in entries for column in matrix.labels[:-1]}
    for label in filter(separator.search, labels):
        pairs = pairwise(separator.split(label))
        modules.update(fold(outer) for outer, inner in pairs if not _FIGURE.match(inner))

    def split(text: str) -> LabelPath:
        if text not in known:
            parts = [""] if cells.is_literal(text) else pieces(tidy(text))
            joined = parts[:1]
            for outer, mark, inner in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
                compares = mark == " > " and _FIGURE.match(inner) and not _FIGURE.match(outer)
                if compares and not declared and fold(outer) not in modules:
                    joined[-1] += mark + inner
                    matrix.report.notice(
                        matrix.grid.title,
                        f"{cells.quote(outer + mark + inner)} is read as one name. If it is a "
                        "path, write › for >.",
                    )
                else:
                    joined.append(inner)
            path = tuple(filter(None, map(str.strip, joined)))
            known[text] = path if len(path) > 1 else (cells.name(text),)
        return known[text]

    return split

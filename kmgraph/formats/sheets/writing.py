"""From a scorecard or a table to a file that reads back the same."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import repeat

from kmgraph.errors import InputError, LimitError, Problem
from kmgraph.file import File
from kmgraph.formats.sheets import cells
from kmgraph.formats.sheets.amounts import AMBIGUOUS_NUMBER
from kmgraph.formats.sheets.files.delimited import write_delimited
from kmgraph.formats.sheets.files.xlsx_writer import Input, Page, Value, write_xlsx
from kmgraph.formats.sheets.options import SheetOptions
from kmgraph.formats.sheets.reading import read_sheet
from kmgraph.formats.sheets.scores import Key
from kmgraph.formats.sheets.vocabulary import ROLE_WORD, WORDS, heading, plain, word_key
from kmgraph.model.names import tidy
from kmgraph.model.scorecard import Score, Scorecard

WRITABLE = ("xlsx", "csv", "tsv")

_NOT_ASSESSED = "unknown"


def write_table(header: Sequence[str], rows: Iterable[Sequence[Value]], extension: str) -> bytes:
    """Return a table of text and numbers as a file. No text in it becomes a formula.

    >>> write_table(["Mesh", "Fit"], [["=A1", 0.5]], "csv").decode("utf-8-sig").split()
    ['Mesh,Fit', "'=A1,0.5"]
    """
    return _write([Page("Table", [header, *rows])], extension)


def write_scorecard(scorecard: Scorecard, extension: str) -> bytes:
    """Return a file that `read_sheet` reads, with no options, to the same rows and perfections.

    A target that demands nothing gives the blank sheet to fill in. The file is read back before
    it is returned, and `InputError` is raised if it cannot be made to say the same.
    """
    problems: tuple[Problem, ...] = ()
    # Apostrophes show in the sheet, so names that merely look odd get them only if they must.
    for needs_mark in (_is_misleading, cells.is_special):
        content = _write(_pages(scorecard, needs_mark), extension)
        try:
            read = read_sheet(File(f"export.{extension}", content)).scorecard
        except LimitError:
            raise
        except InputError as error:
            problems = error.problems
        else:
            if _essence(read) == _essence(scorecard):
                return content
    raise InputError(
        "These meshes cannot be written as a sheet that reads back the same. "
        "Export them as JSON or RDF.",
        problems,
    )


def _essence(scorecard: Scorecard) -> object:
    """Return what a sheet must keep."""
    return (
        [tuple(map(tidy, path)) for path in scorecard.rows],
        [
            (tidy(product.name), [score.perfection if score else 0 for score in product.scores])
            for product in scorecard.products
        ],
        [(target.rank_by, tuple(target.demands)) for target in scorecard.targets],
        {
            (tidy(mesh), tidy(name)): tidy(value) if isinstance(value, str) else value
            for mesh, attributes in scorecard.attributes.items()
            for name, value in attributes.items()
            if tidy(str(value))
        },
    )


def _is_misleading(text: str) -> bool:
    return cells.is_literal(text) or cells.PATH_SEPARATOR.search(text) is not None


def _pages(scorecard: Scorecard, needs_mark: Callable[[str], bool]) -> list[Page]:
    def marked(text: str) -> str:
        text = tidy(text)
        return f"'{text}" if text and needs_mark(text) else text

    pages = []
    if scorecard.rows and (scorecard.products or scorecard.targets):
        pages.append(_matrix_page(scorecard, marked))
    elif scorecard.rows or scorecard.products or not any(scorecard.attributes.values()):
        raise InputError("A sheet needs at least one function, and one mesh or target.")
    if names := list({name: None for own in scorecard.attributes.values() for name in own}):
        rows: list[Sequence[Value]] = [["Mesh", *map(marked, names)]]
        for mesh, own in scorecard.attributes.items():
            values = (own.get(name) for name in names)
            if own:
                rows.append(
                    [marked(mesh), *(marked(v) if isinstance(v, str) else v for v in values)]
                )
        pages.append(Page("Attributes", rows))
    return pages


def _matrix_page(scorecard: Scorecard, marked: Callable[[str], str]) -> Page:
    paths = [[marked(label) for label in path] for path in scorecard.rows]
    depth = max(map(len, paths))
    if depth == 1 and not scorecard.products:
        # In a single column, a function left blank could be taken for a section's heading.
        paths, depth = [["", *path] for path in paths], 2
    modules = ["Module"] if depth == 2 else [f"Level {level}" for level in range(1, depth)]
    header: list[Value] = [*modules, "Function"]
    columns: list[Sequence[Value]] = [
        [path[level] if level < len(path) else "" for path in paths] for level in range(depth)
    ]
    # Beside a 0 a blank means not assessed. A row of nothing but blanks could be a heading.
    rows = list(zip(*(product.scores for product in scorecard.products), strict=True))
    has_zero = any(score is None or score.perfection == 0 for row in rows for score in row)
    unknown = [
        None if has_zero and any(score != Score(None) for score in row) else _NOT_ASSESSED
        for row in rows
    ]
    worded = _worded_scores(scorecard)
    for product in scorecard.products:
        name = tidy(product.name)
        header.append(
            f"'{name}" if heading(name) or ROLE_WORD.search(plain(name)) else marked(name)
        )
        columns.append(list(map(_score_value, product.scores, unknown, repeat(worded))))
    inputs: dict[int, Input] = {}
    for target in scorecard.targets:
        suffix = f": {tidy(target.name)}" if len(scorecard.targets) > 1 else ""
        inputs |= {len(header): "level", len(header) + 1: "weight", len(header) + 2: "must"}
        level = "Target" if target.rank_by == "fit" else "Minimum"
        header += [level + suffix, "Weight" + suffix, "Must" + suffix]
        columns += [
            [demand.level if demand else None for demand in target.demands],
            [demand.weight if demand else None for demand in target.demands],
            [("yes" if demand.must else "no") if demand else None for demand in target.demands],
        ]
    title = "Meshes" if scorecard.products else "Target"
    return Page(title, [header, *zip(*columns, strict=True)], min(depth, 3), inputs)


def _score_value(score: Score | None, unknown: str | None, worded: set[Score]) -> Value:
    if score is None:
        return 0
    if score.word and score in worded:
        return score.word
    return unknown if score.perfection is None else score.perfection


def _worded_scores(scorecard: Scorecard) -> set[Score]:
    """Return the scores whose words need no legend, in the company of the other such words."""
    columns = [
        {
            score: word_key(score.word)
            for score in set(product.scores)
            if score and score.word and WORDS.get(word_key(score.word), -1) == score.perfection
            if not word_key(score.word).startswith(cells.FORMULA_STARTS)
        }
        for product in scorecard.products
    ]
    words = Key(SheetOptions()).words_among(column.values() for column in columns)
    return {
        score
        for column in columns
        for score, word in column.items()
        if words.get(word, -1) == score.perfection
    }


def _write(pages: Sequence[Page], extension: str) -> bytes:
    kind = extension.lower().removeprefix(".")
    if kind not in WRITABLE:
        raise InputError(f"Cannot write a sheet as .{kind}. Choose one of {', '.join(WRITABLE)}.")
    if kind == "xlsx":
        return write_xlsx(pages)
    rows: list[Sequence[Value]] = []
    for page in pages:
        if page.title == "Attributes":
            rows += [[], [page.title]] if rows else [[page.title]]
        rows += page.rows
    return write_delimited(([*map(_text, row)] for row in rows), "\t" if kind == "tsv" else ",")


def _text(value: Value) -> str:
    if isinstance(value, str):
        return f"'{value}" if value.startswith(cells.FORMULA_STARTS) else value
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value).upper()
    text = re.sub(r"^([01])\.0$", r"\1", str(value))
    return f"{text}0" if AMBIGUOUS_NUMBER.fullmatch(text) else text

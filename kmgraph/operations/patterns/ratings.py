"""Several evaluators' ratings of a system's functions, pooled into perfection degrees."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from kmgraph.display import Table, Tabular
from kmgraph.errors import InputError
from kmgraph.file import File
from kmgraph.formats.sheets import SheetOptions, cells, read_sheet
from kmgraph.formats.sheets.scores import Key
from kmgraph.knowledge_base import KnowledgeBase
from kmgraph.model.names import SEPARATOR, fold, quoted, tidy
from kmgraph.numeric.clouds import GRADES, level_of, pool_ratings
from kmgraph.operations.importing import NO_OPTIONS
from kmgraph.operations.tables import TableSource, file_from
from kmgraph.progress import Progress, silent

NAME = "Rated system"
"""What the system is called unless the user names it."""

_VERDICTS = ((0.1, "agree"), (0.2, "differ"), (1, "disagree"))
_SEPARATORS = tuple(map(re.compile, (r"[;\t]", r",\s+", r"\s+", r",")))
_UNNAMED = "Function"

_Given = tuple[dict[str, list[float | None]], tuple[str, ...], tuple[str, ...]]


@dataclass(frozen=True)
class Rated:
    """One function's `ratings` from 0 to 1, with None for an abstention, and their cloud.

    `perfection` is their mean, or None if nobody rated it. `disagreement` is the cloud's width, on
    the scale of a standard deviation, and `randomness` rises when a few evaluators stand apart.
    """

    function: str
    ratings: tuple[float | None, ...]
    verdict: str
    perfection: float | None = None
    grade: str | None = None
    disagreement: float | None = None
    randomness: float | None = None


@dataclass(frozen=True)
class Ratings(Tabular):
    """The pooled ratings of the system `name`. A table names its `evaluators`."""

    name: str
    functions: tuple[Rated, ...]
    evaluators: tuple[str, ...]
    notices: tuple[str, ...]

    def table(self) -> Table:
        """Return a matrix that can be imported as it is. The disagreement is in its comments."""
        rows = (
            [row.function, "?", row.verdict]
            if row.perfection is None
            else [row.function, row.perfection, f"{row.verdict}; spread {row.disagreement:.2f}"]
            for row in self.functions
        )
        # An apostrophe keeps a name such as "Target" from being read as a heading.
        mark = "'" * (cells.is_special(self.name) or cells.is_literal(self.name))
        return ("Function", mark + self.name, "Comment"), rows


def rate(
    base: KnowledgeBase | None,
    table: TableSource = None,
    *,
    ratings: Sequence[str] = (),
    name: str = NAME,
    options: SheetOptions = NO_OPTIONS,
    progress: Progress = silent,
) -> Ratings:
    """Turn several evaluators' ratings of each function into a perfection and their disagreement.

    A `table` has functions down and evaluators across. Or each of the `ratings` is a line such as
    "Stock: 0.6 good 80%". A blank or "?" abstains. The base is neither read nor changed.
    Raises `InputError` for a rating that has no meaning.
    """
    if (table is None) == (not ratings):
        raise InputError("Give either some ratings, such as 0.6 good 80%, or a table of them.")
    if not tidy(name):
        raise InputError("The rated system needs a name.")
    grades = {word: level_of(word) for word in GRADES}
    options = replace(options, legend=grades | dict(options.legend))
    if table is None:
        lines = ratings.splitlines() if isinstance(ratings, str) else ratings
        given, evaluators, notices = _typed(lines, Key(options))
    else:
        given, evaluators, notices = _tabled(file_from(table), options, progress)
    functions = tuple(_pooled(*own) for own in given.items())
    if all(row.perfection is None for row in functions):
        raise InputError("There are no ratings to pool. Give at least one.")
    return Ratings(tidy(name), functions, evaluators, notices)


def _pooled(function: str, ratings: list[float | None]) -> Rated:
    if ratings.count(None) == len(ratings):
        return Rated(function, tuple(ratings), "not rated")
    pool = pool_ratings(ratings)
    mood = next(word for most, word in _VERDICTS if pool.disagreement <= most)
    verdict = f"{pool.count} evaluators {mood}" if pool.count > 1 else "one rating only"
    grade = pool.grade if pool.degree else "absent"
    return Rated(
        function, tuple(ratings), verdict, pool.degree, grade, pool.disagreement, pool.randomness
    )


def _tabled(file: File, options: SheetOptions, progress: Progress) -> _Given:
    try:
        reading = read_sheet(file, options, progress=progress)
    except InputError as error:
        layout = "A table of ratings has a row for each function, and a column for each evaluator."
        raise InputError(f"{error.summary} {layout}", error.problems) from error
    card, understood = reading.scorecard, reading.understood
    if not card.products:
        raise InputError(f"{file.name} has no column of ratings. Give each evaluator one.")
    # A matrix's blanks read as absent only where no cell says so, so then each zero is a blank.
    blank = 0 if understood.scale.endswith("a blank means absent") else None
    columns = (
        [s.perfection if s and s.perfection != blank else None for s in evaluator.scores]
        for evaluator in card.products
    )
    rows = zip(map(SEPARATOR.join, card.rows), map(list, zip(*columns, strict=True)), strict=True)
    notices = [f"Left out: {part}" for part in understood.skipped] + [*map(str, understood.notices)]
    return dict(rows), tuple(evaluator.name for evaluator in card.products), tuple(notices)


def _typed(lines: Sequence[str], key: Key) -> _Given:
    given: dict[str, list[float | None]] = {}
    spelt: dict[str, str] = {}
    for line in filter(str.strip, lines):
        label, _, text = (part.strip() for part in line.rpartition(":"))
        if ":" not in line and "\t" in text and not key.recognises(text.partition("\t")[0]):
            label, _, text = text.partition("\t")
        function = spelt.setdefault(fold(label), tidy(label) or _UNNAMED)
        if "," in text and key.score(text) and all(map(key.score, text.split(","))):
            raise InputError(
                f"{quoted(text)} could be one rating or two. Write {text.replace(',', '.')} for "
                "one, or put a space after the comma for two."
            )
        given.setdefault(function, []).extend(_ratings(text, key, function))
    return given, (), ()


def _ratings(text: str, key: Key, function: str) -> list[float | None]:
    """Split a text at ever weaker separators until each part is a rating."""
    if not text:
        return []
    if score := key.score(text):
        return [score.perfection]
    for separator in _SEPARATORS:
        if len(parts := separator.split(text)) > 1:
            return [rating for part in parts for rating in _ratings(part.strip(), key, function)]
    where = "" if function == _UNNAMED else f" of {quoted(function)}"
    raise InputError(
        f"{quoted(text)} is no rating{where}. Use a number from {key.scale}, a percentage, "
        f"{', '.join(GRADES)}, or ? for no opinion. Other numbers need a scale, such as 1-5, and a "
        "function's name needs a colon after it."
    )

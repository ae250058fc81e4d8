"""From the text of cells to perfections: scales, words, legends and blanks."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from kmgraph.errors import InputError
from kmgraph.formats.sheets import cells
from kmgraph.formats.sheets.grid import UNCALCULATED, Grid, Place
from kmgraph.formats.sheets.options import SheetOptions
from kmgraph.formats.sheets.report import Report, at_cells
from kmgraph.formats.sheets.vocabulary import CROSSES, TICKS, WORDS, word_key
from kmgraph.model.names import tidy
from kmgraph.model.scorecard import Score
lazy from kmgraph.numeric.clouds.grades import GRADES, level_of

UNLISTED = "\0"
"""Stands for a pair of mesh and function that a sheet with one row per score does not list."""

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Scale:
    """The numbers that mean absent and perfect."""

    low: float = 0.0
    high: float = 1.0

    @classmethod
    def parse(cls, text: str | None) -> Scale:
        """Read the --scale option.

        >>> Scale.parse("5"), Scale.parse("-2 to 2")
        (Scale(low=0.0, high=5.0), Scale(low=-2.0, high=2.0))
        """
        if text is None or not text.strip():
            return cls()
        figure = r"(-?[0-9]{1,9}(?:[.,][0-9]+)?)"
        found = re.fullmatch(rf"(?:{figure} *(?:-|–|\.\.|to) *)?{figure}", text.strip())
        low, high = (cells.number(end) or 0.0 for end in found.groups("0")) if found else (0.0, 0.0)
        if low >= high:
            raise InputError(
                f"--scale {text} is not a scale. Give the highest score, such as 5, or a range "
                "from the lowest to the highest, such as 1-5."
            )
        return cls(low, high)

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}"


class Key:
    """The scale and the words by which cells are read."""

    def __init__(self, options: SheetOptions) -> None:
        self.scale = Scale.parse(options.scale)
        self.legend = {
            word_key(word): None if value is None else float(value)
            for word, value in options.legend.items()
        }
        for word, value in options.legend.items():
            if value is not None and not 0 <= value <= 1:
                raise InputError(
                    f"--legend {word}={value}: a perfection runs from 0 to 1. "
                    f"Write {word}=? for not assessed."
                )
        self.words = WORDS | self.legend

    def recognises(self, text: str) -> bool:
        """Whether a cell looks like a score, though it may be out of range or broken."""
        return (
            cells.number(text) is not None
            or word_key(text) in self.words
            or cells.ERROR.fullmatch(text) is not None
            or cells.is_date(text)
        )

    def amount(self, text: str) -> float | None:
        """Return the number that a cell adds to a total, before any scaling."""
        value = cells.number(text)
        return self.words.get(word_key(text)) if value is None else value

    def score(self, text: str, words: Mapping[str, float | None] | None = None) -> Score | None:
        """Return a cell's score, or None if it has none on this scale and with these words."""
        value = cells.number(text)
        if value is None or (self.legend and word_key(text) in self.legend):
            words = self.words if words is None else words
            key = word_key(text)
            return Score(words[key], tidy(text)) if key in words else None
        if not cells.is_share(text):
            value = (value - self.scale.low) / (self.scale.high - self.scale.low)
        return Score(min(max(value, 0.0), 1.0)) if -_ROUNDING <= value <= 1 + _ROUNDING else None

    def words_among(self, columns: Iterable[Iterable[str]]) -> dict[str, float | None]:
        """Return the words as these columns use them, without those that they leave in doubt."""
        used = [
            {word_key(t) for t in texts if t == "0" or not t[:1].isdigit()} for texts in columns
        ]
        met = set().union(*used)
        words = dict(WORDS)
        doubtful: set[str] = set()
        yes = {word for word in met - CROSSES if WORDS.get(word) == 1}
        crossed = [keys for keys in used if keys & CROSSES]
        if crossed and all(keys & TICKS for keys in crossed):
            words |= dict.fromkeys(CROSSES, 0.0)
        elif met & TICKS or any(keys & yes for keys in crossed):
            doubtful |= CROSSES
        if met & {"++", "--"}:
            doubtful |= {"+", "-"}
        elif {"+", "-"} <= met:
            words["o"] = 0.5
            if "0" in met:
                doubtful |= {"+", "-"}
        if not met & set("●◕◐◑◔"):
            doubtful.add("○")
        return {word: words[word] for word in words.keys() - doubtful} | self.legend


@dataclass(frozen=True)
class Scored:
    """The score of each distinct text, and how the texts were understood."""

    scores: Mapping[str, Score | None]
    words: dict[str, float | None]
    scale: str


def read_scores(
    columns: Sequence[Sequence[str]],
    key: Key,
    grid: Grid,
    locate: Callable[[int, int], Place],
    report: Report,
    *,
    products: int,
) -> Scored:
    """Score the cells of `columns`, the first of which are `products` and the others levels.

    `locate` gives the cell at a position in a column. Cells with no score go to `report`.
    """
    distinct = [dict.fromkeys(column) for column in columns]
    words = key.words_among(distinct)
    texts = {text: None for column in distinct for text in column if text not in ("", UNLISTED)}
    scores = {text: key.score(text, words) for text in texts}
    unknown = {text for text, score in scores.items() if score is None}
    if words_in_levels := unknown.difference(*distinct[:products]):
        for text in words_in_levels:
            if word_key(text) in GRADES:
                scores[text] = Score(level_of(word_key(text)), tidy(text))
    faulty = {text for text, score in scores.items() if score is None}
    if faulty:
        places = defaultdict(list)
        for index, column in enumerate(columns):
            for position, text in enumerate(column):
                if text in faulty:
                    places[text].append(locate(position, index))
        _explain(places, key.scale, grid, report)

    met: dict[str, tuple[str, float | None]] = {}
    for score in scores.values():
        if score and score.word:
            met.setdefault(word_key(score.word), (score.word, score.perfection))
    kinds = dict.fromkeys(
        "words" if score.word else "percentages" if cells.is_share(text) else "numbers"
        for text, score in scores.items()
        if score
    )
    scale = " and ".join(kinds).replace("numbers", f"numbers from {key.scale}") or "no scores"
    zeros = {text for text, score in scores.items() if score and score.perfection == 0}
    says_no = any(not zeros.isdisjoint(column) for column in distinct[:products])
    blank = "not required" if not products else "not assessed" if says_no else "absent"
    scores |= {"": Score(None if says_no else 0.0), UNLISTED: None}
    return Scored(scores, dict(met.values()), f"{scale}; a blank means {blank}")


def explain_broken(text: str) -> str | None:
    """Say what is wrong with a cell that holds an error or a formula without a result."""
    if text == UNCALCULATED:
        return (
            "a formula was saved without its result. Open the workbook in a spreadsheet program, "
            "recalculate it and save it."
        )
    if cells.ERROR.fullmatch(text):
        return f"the formula gives the error {text}. Mend it, or type the value."
    return None


def _explain(places: Mapping[str, list[Place]], scale: Scale, grid: Grid, report: Report) -> None:
    causes: dict[str, list[Place]] = defaultdict(list)
    spellings: dict[str, str] = {}
    outside: dict[float, list[Place]] = defaultdict(list)
    for text, found in places.items():
        value = cells.number(text)
        if value is not None and not cells.is_share(text):
            outside[value] += found
        elif value is not None:
            causes[f"{text} is outside 0% to 100%."] += found
        elif broken := explain_broken(text):
            causes[broken] += found
        elif cells.is_date(text):
            causes[
                "a date is not a score. Spreadsheet programs turn entries such as 1/2 and 3.5 "
                "into dates: format the cells as numbers and type them again, or leave a column "
                "of dates out with --skip-column."
            ] += found
        else:
            word = spellings.setdefault(word_key(text), tidy(text))
            example = word if word.isalnum() else cells.quote(word)
            known = word_key(word) in WORDS
            cause = "is in doubt beside the other marks" if known else "has no known meaning here"
            causes[
                f"{cells.quote(word)} {cause}. Correct it, give its perfection "
                f"with --legend {example}=0.5 (=? for not assessed), or leave its column out "
                "with --skip-column."
            ] += found
    report.unknown_words += spellings.values()
    if outside:
        causes[_explain_range(min(outside), max(outside), scale)] = [
            place for found in outside.values() for place in found
        ]
    for message, found in causes.items():
        report.fail(at_cells(grid, sorted(found)), message)


def _explain_range(lowest: float, highest: float, scale: Scale) -> str:
    what = f"{lowest:g} is" if lowest == highest else f"numbers from {lowest:g} to {highest:g} are"
    if scale != Scale():
        advice = "Correct the cells or --scale, or give a number a meaning with --legend."
    elif lowest < 0:
        advice = "Correct the cells, or give the range with --scale, such as --scale=-2..2."
    elif highest <= 100:
        top = next(top for top in (2, 3, 4, 5, 10, 100) if highest <= top)
        advice = (
            f"Say what the scores run over: --scale {top} if 0 means absent, or --scale 1-{top} "
            "if 1 does."
        )
    else:
        advice = (
            "Give --scale if these are scores. Costs and other attributes belong in a second "
            "table, with one row per mesh."
        )
    return f"{what} outside the scale of {scale}. {advice}"

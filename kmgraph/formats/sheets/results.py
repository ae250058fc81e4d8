"""What reading a sheet gives: the scorecard, and an account of how it was understood."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from kmgraph.errors import InputError, Problem
from kmgraph.model.scorecard import Scorecard


@dataclass(frozen=True)
class Column:
    """One column of the table, and the value of the `Role` that it was given."""

    letter: str
    header: str
    role: str


@dataclass(frozen=True)
class Understanding:
    """How a sheet was read, for the user to check before anything is stored."""

    sheet: str | None
    """The sheet that was read, "*" for a sheet per module, or None for delimited text."""
    sheets: tuple[str, ...]
    header_row: int
    layout: str
    scale: str
    words: Mapping[str, float | None]
    """Each word among the scores, with its perfection or None for not assessed."""
    columns: tuple[Column, ...]
    skipped: tuple[Problem, ...]
    """Everything that was left out, and why."""
    notices: tuple[Problem, ...] = ()
    """What was read in one way where another was possible, for the user to check."""


@dataclass(frozen=True)
class Reading:
    """A sheet's content, and how it was understood."""

    scorecard: Scorecard
    understood: Understanding


class UnknownWordsError(InputError):
    """Some scores are words that need a legend. `words` lists them."""

    def __init__(
        self, summary: str, problems: Iterable[Problem] = (), words: Iterable[str] = ()
    ) -> None:
        super().__init__(summary, problems)
        self.words = tuple(words)

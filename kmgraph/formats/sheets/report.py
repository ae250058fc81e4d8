"""What a reading found wrong, left out or had to decide, gathered to be told in one go."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kmgraph.errors import InputError, Problem
from kmgraph.formats.sheets.grid import Grid, Place
from kmgraph.formats.sheets.results import UnknownWordsError

_CELLS_NAMED = 20


@dataclass
class Report:
    """The faults, omissions and decisions of one reading."""

    problems: list[Problem] = field(default_factory=list)
    skipped: list[Problem] = field(default_factory=list)
    notices: list[Problem] = field(default_factory=list)
    unknown_words: list[str] = field(default_factory=list)

    @classmethod
    def about(cls, grid: Grid) -> Report:
        """Begin a report with what reading a sheet's bytes had to guess."""
        report = cls()
        if grid.guessed_encoding:
            report.notice(
                grid.file,
                f"read as {grid.guessed_encoding}. If letters look wrong, save it as CSV UTF-8.",
            )
        return report

    def said(self) -> tuple[str, ...]:
        """Return the first notices as sentences."""
        said = [f"{n.where}: {n.message.rstrip('.')}." for n in self.notices[:_CELLS_NAMED]]
        more = len(self.notices) - len(said)
        return (*said, f"There are {more:,} more notices.") if more else tuple(said)

    def fail(self, where: str, message: str) -> None:
        """Note a fault for which the file is refused."""
        self.problems.append(Problem(where, message))

    def skip(self, where: str, message: str) -> None:
        """Note something that is left out."""
        self.skipped.append(Problem(where, message))

    def notice(self, where: str, message: str) -> None:
        """Note a decision that the user may want to check."""
        self.notices.append(Problem(where, message))

    def error(self, file: str) -> InputError:
        """Return the error that lists every fault."""
        count = len(self.problems)
        summary = f"{file} cannot be read: {count} problem{'s' if count > 1 else ''}."
        if self.unknown_words:
            return UnknownWordsError(summary, self.problems, dict.fromkeys(self.unknown_words))
        return InputError(summary, self.problems)


def at_cells(grid: Grid, places: Sequence[Place]) -> str:
    """Name the cells that share a fault."""
    named = ", ".join(grid.address(*place) for place in places[:_CELLS_NAMED])
    more = f" and {len(places) - _CELLS_NAMED:,} more" if len(places) > _CELLS_NAMED else ""
    return f"{grid.title}, cell{'s' if len(places) > 1 else ''} {named}{more}"

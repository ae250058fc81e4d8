"""The errors that kmgraph raises. Each says what was wrong, where, and what to do."""

from collections.abc import Iterable
from dataclasses import dataclass

_PROBLEMS_IN_MESSAGE = 200


@dataclass(frozen=True)
class Problem:
    """One fault in an input. `where` is a file, sheet and cell, or empty if `message` says it."""

    where: str
    message: str

    def __str__(self) -> str:
        return f"{self.where}: {self.message}" if self.where else self.message


class KmgraphError(Exception):
    """The root of all kmgraph errors. `problems` lists every fault that was found."""

    def __init__(self, summary: str, problems: Iterable[Problem] = ()) -> None:
        super().__init__(summary)
        self.summary = summary
        self.problems = tuple(problems)

    def __str__(self) -> str:
        lines = [f"  {problem}" for problem in self.problems[:_PROBLEMS_IN_MESSAGE]]
        if len(self.problems) > _PROBLEMS_IN_MESSAGE:
            lines.append(f"  and {len(self.problems) - _PROBLEMS_IN_MESSAGE} more")
        return "\n".join([self.summary, *lines])


class InputError(KmgraphError, ValueError):
    """A file, an array or an argument cannot be used as it is."""


class LimitError(InputError):
    """An input is past one of the limits in `kmgraph.limits`."""


class InvalidMeshError(InputError):
    """A mesh or a target breaks a rule in `shapes/`."""


class NotFoundError(KmgraphError, LookupError):
    """The base holds nothing of that name."""


class ConflictError(KmgraphError):
    """A write would overwrite something different, and was not told to."""


class StaleError(ConflictError):
    """A write was based on a version that someone has changed since."""


class ReadOnlyError(KmgraphError):
    """A write was asked of a base that is open for reading only."""


class BusyError(KmgraphError):
    """All workers are taken. The same request can succeed later."""


class StorageError(KmgraphError):
    """The base cannot be opened, read or written."""

"""Timing a job beside its peer, and printing the outcome."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal


class DisagreementError(Exception):
    """kmgraph and its peer gave different answers, so their times cannot be compared."""


@dataclass(frozen=True)
class Comparison:
    """One row of the table. `target` is the least ratio of the peer's time to ours that we want.

    With the `unit` MB, both figures are memory instead.
    """

    case: str
    seconds: float
    peer: str
    peer_seconds: float
    target: float | None = None
    unit: Literal["s", "MB"] = "s"

    @property
    def ratio(self) -> float:
        """How many times faster than the peer kmgraph was."""
        return self.peer_seconds / self.seconds


def timed[T](work: Callable[[], T], *, runs: int = 5, warm_up: bool = True) -> tuple[float, T]:
    """Return the shortest time of several runs, in seconds, and the last run's result."""
    if warm_up:
        work()
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def require(agreed: bool, what: str) -> None:
    """Raise DisagreementError unless both sides `agreed`."""
    if not agreed:
        raise DisagreementError(f"kmgraph and its peer disagree on {what}.")


def table(comparisons: Iterable[Comparison]) -> str:
    """Return the comparisons as a Markdown table."""
    rows = [("Case", "kmgraph", "Peer", "Peer's figure", "Ratio", "Target")]
    for row in comparisons:
        target = ""
        if row.target is not None:
            target = f"{row.target:.3g}× {'met' if row.ratio >= row.target else 'MISSED'}"
        ours, theirs = (_shown(figure, row.unit) for figure in (row.seconds, row.peer_seconds))
        rows.append((row.case, ours, row.peer, theirs, f"{row.ratio:.2f}×", target))
    return markdown(rows)


def markdown(rows: Sequence[Sequence[str]]) -> str:
    """Return a Markdown table whose header is the first row."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [" | ".join(map(str.ljust, cells, widths, strict=True)) for cells in rows]
    lines.insert(1, " | ".join("-" * width for width in widths))
    return "\n".join(f"| {line} |" for line in lines)


def _shown(figure: float, unit: str) -> str:
    if unit == "MB":
        return f"{figure:,.0f} MB"
    return f"{figure:.2f} s" if figure >= 1 else f"{figure * 1000:.1f} ms"

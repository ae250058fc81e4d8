"""Printing. Results go to standard output; progress and notices go to standard error."""

import sys
import time
from collections.abc import Iterable, Sequence
from typing import Any

from kmgraph.display import cell_text
lazy from kmgraph.operations.results import to_json

_CONTROLS = {code: "\ufffd" for code in (*range(0x20), *range(0x7F, 0xA0)) if code not in (9, 10)}


class _Progress:
    """One line that redraws itself on a terminal, and a line every few seconds elsewhere."""

    def __init__(self) -> None:
        self._due: float | None = None
        self._step = ""
        self._drawn = False

    def __call__(self, step: str, done: int, total: int) -> None:
        now = time.monotonic()
        if self._due is None:
            self._due = now + 0.5
        if now < self._due and (step == self._step or not self._step):
            return
        line = _plain(f"{step}: {done:,} of {total:,}" if total > 1 else f"{step}...")
        self._step, self._drawn = step, sys.stderr.isatty()
        self._due = now + (0.1 if self._drawn else 3)
        sys.stderr.write(f"\r\x1b[K{line}" if self._drawn else f"{line}\n")
        sys.stderr.flush()

    def clear(self) -> None:
        if self._drawn:
            sys.stderr.write("\r\x1b[K")
        self._due, self._step, self._drawn = None, "", False


progress = _Progress()


def say(*lines: str) -> None:
    """Print lines of a result. Control characters in users' text never reach the terminal."""
    progress.clear()
    sys.stdout.write(_plain("".join(f"{line}\n" for line in lines)))


def notice(*lines: str) -> None:
    """Print notices."""
    progress.clear()
    sys.stdout.flush()
    sys.stderr.write(_plain("".join(f"{line}\n" for line in lines)))


def emit(content: bytes) -> None:
    """Print a document as it is."""
    progress.clear()
    sys.stdout.flush()
    sys.stdout.buffer.write(content if content.endswith(b"\n") else content + b"\n")


def emit_json(result: Any) -> None:
    """Print a result as one JSON document."""
    emit(to_json(result))


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print aligned columns. Numbers align right, and fractions have four decimals."""
    values = list(rows)
    cells = [header, *([cell_text(value) for value in row] for row in values)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    numeric = [any(isinstance(row[at], int | float) for row in values) for at in range(len(header))]
    lines = (
        "  ".join(
            cell.rjust(width) if right else cell.ljust(width)
            for cell, width, right in zip(row, widths, numeric, strict=True)
        ).rstrip()
        for row in cells
    )
    say(*lines)


def _plain(text: str) -> str:
    return text.translate(_CONTROLS)

"""From a scorecard or a table to a file."""

import csv
import io
from collections.abc import Iterable, Sequence

from kmgraph.model.scorecard import Scorecard

WRITABLE = ("xlsx", "csv", "tsv")


def write_table(
    header: Sequence[str], rows: Iterable[Sequence[str | float | None]], extension: str
) -> bytes:
    """Return a table as delimited text."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t" if extension == "tsv" else ",").writerows([header, *rows])
    return text.getvalue().encode()


def write_scorecard(scorecard: Scorecard, extension: str) -> bytes:
    """Return a scorecard's products as a matrix."""
    depth = max(map(len, scorecard.rows))
    header = ["Module"] * (depth - 1) + ["Function"] + [p.name for p in scorecard.products]
    rows = [
        [*path, *[""] * (depth - len(path))]
        + [(p.scores[place] or 0) and getattr(p.scores[place], "perfection") for p in scorecard.products]  # noqa
        for place, path in enumerate(scorecard.rows)
    ]
    return write_table(header, rows, extension)

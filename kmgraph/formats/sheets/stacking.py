"""One scorecard from a workbook that has a sheet for each module."""

from collections.abc import Sequence
from dataclasses import replace

from kmgraph.formats.sheets import cells
from kmgraph.formats.sheets.grid import Grid
from kmgraph.formats.sheets.report import Report
from kmgraph.model.names import fold, tidy
from kmgraph.model.scorecard import Scorecard

EVERY_SHEET = "*"


def stack(parts: Sequence[tuple[Grid, Scorecard]], report: Report) -> Scorecard:
    """Return the sheets' rows under the sheets' names. All need the same meshes and targets."""
    top, first = parts[0]
    scores = {fold(product.name): product.scores[:0] for product in first.products}
    demands = {fold(target.name): target.demands[:0] for target in first.targets}
    rows: list[tuple[str, ...]] = []
    modules: dict[str, Grid] = {}
    for grid, scorecard in parts:
        module = tidy(grid.name or "")
        if not module or modules.setdefault(fold(module), grid) is not grid:
            report.fail(grid.title, "the sheet needs a name of its own to be a module. Rename it.")
        elif differing := _columns(first).keys() ^ _columns(scorecard).keys():
            names = _columns(first) | _columns(scorecard)
            report.fail(
                grid.title,
                f"this sheet and '{top.name}' do not both have "
                f"{', '.join(sorted(names[column] for column in differing))}. Give every sheet "
                "the same meshes and targets, or hide a sheet to leave it out.",
            )
        else:
            rows += [(module, *path) for path in scorecard.rows]
            for product in scorecard.products:
                scores[fold(product.name)] += product.scores
            for target in scorecard.targets:
                demands[fold(target.name)] += target.demands
    return Scorecard(
        tuple(rows),
        tuple(replace(product, scores=scores[fold(product.name)]) for product in first.products),
        tuple(replace(target, demands=demands[fold(target.name)]) for target in first.targets),
    )


def sums_up(scorecard: Scorecard, others: Sequence[Grid]) -> bool:
    """Whether most rows of a sheet are named after the other sheets."""
    names = {fold(grid.name or "") for grid in others}
    return 2 * sum(fold(path[-1]) in names for path in scorecard.rows) > len(scorecard.rows)


def _columns(scorecard: Scorecard) -> dict[tuple[str, str], str]:
    """Name a scorecard's meshes and targets for a message."""
    return {("mesh", fold(p.name)): cells.quote(p.name) for p in scorecard.products} | {
        (t.rank_by, fold(t.name)): f"the target {cells.quote(t.name)} ranked by {t.rank_by}"
        for t in scorecard.targets
    }

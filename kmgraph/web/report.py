"""A decision as one file: a fit-gap workbook, or a page that needs nothing else.

The page is made from the service's own templates and styles, without Flask or a request.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import cache
from pathlib import Path

lazy from jinja2 import Environment, FileSystemLoader

from kmgraph.formats.sheets import SheetOptions
from kmgraph.knowledge_base import KnowledgeBase
from kmgraph.model.scorecard import Measure
from kmgraph.numeric.combination import Goal
from kmgraph.operations.combining import Wish, combination_for
from kmgraph.operations.explaining import CANDIDATES, explanation_of
from kmgraph.operations.fit_gap import fit_gap_workbook
from kmgraph.operations.importing import NO_OPTIONS
from kmgraph.operations.prices import COST, prices_of
from kmgraph.operations.results import Download, Output, format_of
from kmgraph.operations.selecting import selection_from
from kmgraph.operations.standings import Standings, check_not_empty
from kmgraph.operations.targeting import TargetSource, aim_at
from kmgraph.progress import Progress, silent
from kmgraph.web.phrases import FILTERS

_HERE = Path(__file__).parent
_RANKED = 1_000
_STYLES = ("style.css", "decision.css", "report.css")


def report(
    base: KnowledgeBase,
    target: TargetSource = None,
    *,
    saved: str | None = None,
    like: str | None = None,
    meshes: Sequence[str] = (),
    top: int = CANDIDATES,
    rank_by: Measure | None = None,
    seed: int = 0,
    at_most: int | None = None,
    budget: float | None = None,
    owned: Sequence[str] = (),
    goal: Goal | None = None,
    meets: float = 1.0,
    cost: str = COST,
    format: str | None = None,
    output: Output = None,
    options: SheetOptions = NO_OPTIONS,
    progress: Progress = silent,
) -> Download:
    """Return all that `explain` finds as a printable HTML report, or as an xlsx workbook.

    Given `at_most`, a `budget`, `owned` meshes or a `goal`, it also has what `combine` finds.
    """
    format = format_of(format, output, ("html", "xlsx"))
    snapshot = check_not_empty(base.snapshot())
    aim = aim_at(snapshot, target, saved=saved, like=like, rank_by=rank_by, options=options)
    standings = Standings(snapshot, aim)
    found = explanation_of(standings, meshes, top, seed=seed, progress=progress)
    combination = None
    if owned or (at_most, budget, goal) != (None, None, None):
        wish = Wish(at_most, budget, owned, goal or "coverage", meets, cost)
        combination = combination_for(snapshot, aim, wish, progress)
    ranking = selection_from(standings, _RANKED) if format == "xlsx" else found.selection
    prices = prices_of(snapshot, (row.mesh for row in ranking.ranking), cost)
    found = replace(found, selection=ranking, prices=prices)
    if format == "xlsx":
        content = fit_gap_workbook(found, combination)
    else:
        styles = "".join((_HERE / "static" / name).read_text("utf-8") for name in _STYLES)
        page = _templates().get_template("report.html")
        shown = {"found": found, "combination": combination, "today": date.today()}
        content = page.render(shown, styles=styles).encode()
    name = f"{aim.target.name} {'fit-gap' if format == 'xlsx' else 'report'}.{format}"
    return Download(name, content, found.selection.notices).save(output)


@cache
def _templates() -> Environment:
    loader = FileSystemLoader(_HERE / "templates")
    templates = Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    templates.filters.update(FILTERS)
    templates.globals["on_paper"] = True
    return templates

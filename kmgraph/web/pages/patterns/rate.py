"""Pool several evaluators' ratings, typed or in a table, and draw how far they agree."""

from typing import Any

from flask import request
from flask.typing import ResponseReturnValue

from kmgraph.numeric.clouds import GRADES, Cloud
from kmgraph.operations.patterns import ratings
from kmgraph.operations.patterns.ratings import Rated, Ratings
from kmgraph.web.context import base
from kmgraph.web.pages.own_file import OwnFile, answer, asked, page_with_uploads
from kmgraph.web.pages.paging import page_of
from kmgraph.web.pages.patterns.cloud_chart import shape_of

blueprint = page_with_uploads("rate")


@blueprint.get("/rate")
def index() -> ResponseReturnValue:
    """Ask for ratings, and show what they amount to."""
    return answer(_pooled)


def _pooled(shown: dict[str, Any]) -> Ratings | None:
    shown["grades"] = GRADES
    typed = "" if shown["file"] else request.args.get("ratings", "").strip()
    if not shown["file"] and not typed:
        return None
    name, options = asked("name", str, ratings.NAME), OwnFile.asked().options()
    found = ratings.rate(base(), shown["file"], ratings=typed, name=name, options=options)
    shown["page"] = page_of(sorted(found.functions, key=lambda row: -(row.disagreement or 0)))
    shown["curve"] = _curve
    return found


def _curve(row: Rated) -> str:
    if row.perfection is None or not row.disagreement:
        return ""
    return shape_of(Cloud(row.perfection, row.disagreement), 0, 1).curve

"""Rules in words, the clouds behind the words, and a form that predicts from them."""

from functools import partial
from typing import Any, cast

from flask import request
from flask.typing import ResponseReturnValue

from kmgraph.errors import InputError
from kmgraph.operations.patterns import word_rules
from kmgraph.operations.patterns.terms import roughly
from kmgraph.operations.patterns.word_rules import Rules
from kmgraph.operations.score_table import By
from kmgraph.web.context import base
from kmgraph.web.pages.own_file import (
    OwnFile,
    answer,
    asked,
    page_with_uploads,
    typed_case,
)
from kmgraph.web.pages.patterns.cloud_chart import chart_of
from kmgraph.web.pages.typed import number_from, whole_from
from kmgraph.web.steps import progress

blueprint = page_with_uploads("rules")

_MOST_COLUMNS = 24


@blueprint.get("/rules")
def index() -> ResponseReturnValue:
    """Show the rules of the base or of an upload."""
    return answer(_rules)


def _rules(shown: dict[str, Any]) -> Rules | None:
    if not shown["file"] and not base().snapshot().profiles.names:
        return None
    given = {} if "format" in request.args else typed_case()
    find = partial(
        word_rules.rules,
        base(),
        shown["file"],
        about=request.args.get("about") or (),
        by=cast(By, request.args.get("by") or "module"),
        words=_whole("words", 2, 5, 3),
        levels=2 if "broader" in request.args else 1,
        conditions=_whole("conditions", 1, 4, 2),
        support=_share("support", 6),
        confidence=_share("confidence", 75),
        redundant="redundant" in request.args,
        top=_whole("top", 1, 100_000, 10_000 if "format" in request.args else 12),
        options=OwnFile.asked().options(),
        progress=progress,
    )
    try:
        found = find(given=given)
    except InputError as error:  # A mistyped value must not take its form away.
        if not given:
            raise
        found, shown["mistyped"] = find(), error
    used = {part.column for rule in found.rules for part in (*rule.conditions, rule.conclusion)}
    names = [scale.column for scale in found.scales]
    ranked = sorted(
        range(len(names)), key=lambda at: (names[at] not in given, names[at] not in used)
    )
    shown |= {"places": sorted(ranked[:_MOST_COLUMNS]), "chart_of": chart_of, "roughly": roughly}
    return found


def _whole(name: str, least: int, most: int, default: int) -> int:
    return asked(name, lambda text: whole_from(text, name.title(), least, most), default)


def _share(name: str, percent: float) -> float:
    return asked(name, lambda text: number_from(text, name.title()), percent) / 100

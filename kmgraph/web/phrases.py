"""The filters with which templates put results into words."""

from collections.abc import Callable, Sequence
from typing import Any

from kmgraph.model.attributes import shown
from kmgraph.model.names import SEPARATOR, listed
from kmgraph.model.outline import outline
from kmgraph.operations import wording
from kmgraph.operations.selecting import MEANINGS
from kmgraph.operations.standings import Gap


def percent(share: float) -> str:
    """Return a share as a whole percentage that is 0% or 100% only if it is exactly that.

    >>> percent(0.998), percent(1 - 1e-15), percent(0.001), percent(0.25)
    ('>99%', '100%', '<1%', '25%')
    """
    share = round(share, 9)
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def level(value: float) -> str:
    """Return a level or a perfection with two decimals, or up to four if it has them.

    >>> level(0.9), level(0.8995), level(1 / 3)
    ('0.90', '0.8995', '0.3333')
    """
    return f"{value:.4f}".removesuffix("0").removesuffix("0")


def by_module(gaps: Sequence[Gap]) -> list[int]:
    """Return the places of some requirements, with those of one module together."""
    tree = outline([gap.modules for gap in gaps])
    return [place for branch in (*tree.descendants(), tree) for place in branch.own]


FILTERS: dict[str, Callable[..., Any]] = {
    "by_module": by_module,
    "conditions": wording.conditions,
    "faults": wording.faults,
    "findings": wording.findings,
    "level": level,
    "links_used": wording.links_used,
    "listed": listed,
    "meaning": MEANINGS.get,
    "path": SEPARATOR.join,
    "percent": percent,
    "price_title": wording.price_title,
    "score": "{:.4f}".format,
    "shortcomings": wording.shortcomings,
    "shown": shown,
    "tipping_weight": wording.tipping_weight,
    "why_first": wording.why_first,
}

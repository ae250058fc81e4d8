"""Show a long list a page at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

from flask import request


@dataclass(frozen=True)
class Page[Item]:
    """Page `number` of `last`, out of `total` items."""

    items: Sequence[Item]
    number: int
    last: int
    total: int

    def link(self, number: int) -> str:
        """Return the query string of another page of the same view."""
        others = [pair for pair in request.args.items(multi=True) if pair[0] != "page"]
        return "?" + urlencode([*others, ("page", number)])


def page_of[Item](items: Sequence[Item], size: int = 50) -> Page[Item]:
    """Return the page that the request asks for, or the nearest that exists."""
    last = max(1, math.ceil(len(items) / size))
    number = min(max(request.args.get("page", 1, type=int), 1), last)
    return Page(items[(number - 1) * size : number * size], number, last, len(items))

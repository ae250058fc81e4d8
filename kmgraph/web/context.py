"""What every view needs from the application."""

from typing import cast

from flask import current_app, g, request, url_for

from kmgraph.knowledge_base import KnowledgeBase
from kmgraph.web.settings import Settings, origin_of


def base() -> KnowledgeBase:
    """Return the base as this request may use it. It refuses writes that are not allowed."""
    whole = cast(KnowledgeBase, current_app.extensions["kmgraph.base"])
    return whole if g.get("may_write") else whole.read_only()


def public_url(endpoint: str) -> str:
    """Return a route's whole address, as clients see it."""
    return origin_of(settings().public_url or request.host_url) + url_for(endpoint)


def settings() -> Settings:
    """Return how the service is set up."""
    return cast(Settings, current_app.extensions["kmgraph.settings"])

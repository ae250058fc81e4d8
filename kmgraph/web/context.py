"""What every view needs from the application."""

from typing import cast

from flask import current_app

from kmgraph.knowledge_base import KnowledgeBase


def base() -> KnowledgeBase:
    """Return the base that this application serves."""
    return cast(KnowledgeBase, current_app.extensions["kmgraph.base"])

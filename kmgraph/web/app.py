"""The application factory."""

from flask import Flask

from kmgraph import limits
from kmgraph.knowledge_base import KnowledgeBase
from kmgraph.web import api, failures, guard, pages, protocols, sign_in, steps
from kmgraph.web.settings import Settings


def create_app(base: KnowledgeBase, settings: Settings | None = None) -> Flask:
    """Return the WSGI application for a base."""
    app = Flask(__name__)
    app.config.update(
        MAX_CONTENT_LENGTH=limits.FILE_BYTES + limits.FORM_BYTES,
        MAX_FORM_MEMORY_SIZE=limits.FORM_BYTES,
    )
    app.extensions["kmgraph.base"] = base
    app.extensions["kmgraph.settings"] = settings or Settings()
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    guard.install(app)
    failures.install(app)
    app.register_blueprint(sign_in.blueprint)
    app.register_blueprint(api.blueprint)
    app.register_blueprint(steps.blueprint)
    pages.install(app)
    protocols.install(app)
    return app

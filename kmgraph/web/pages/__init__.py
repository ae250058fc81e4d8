"""The pages, one blueprint for each subject. All work without JavaScript."""

from flask import Flask

from kmgraph.web.pages import (
    classes,
    comparison,
    decision,
    editor,
    history,
    linking,
    meshes,
    patterns,
    precedents,
    query,
    selection,
    shaping,
    targets,
    upload,
)
from kmgraph.web.phrases import FILTERS


def install(app: Flask) -> None:
    """Register the pages."""
    app.jinja_env.filters.update(FILTERS)
    for subject in (meshes, editor, comparison, classes, selection, decision, targets):
        app.register_blueprint(subject.blueprint)
    for subject in (upload, query, history, shaping):
        app.register_blueprint(subject.blueprint)
    for blueprint in (*linking.BLUEPRINTS, *patterns.BLUEPRINTS, *precedents.BLUEPRINTS):
        app.register_blueprint(blueprint)

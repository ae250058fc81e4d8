"""The pages, one blueprint for each subject. All work without JavaScript."""

from flask import Flask

from kmgraph.web.pages import classes, history, meshes, query, selection, upload


def install(app: Flask) -> None:
    """Register the pages."""
    for subject in (meshes, classes, selection, upload, query, history):
        app.register_blueprint(subject.blueprint)

"""The W3C protocols: SPARQL, the Graph Store, and IRIs that resolve."""

from flask import Flask

from kmgraph.web.protocols import graph_store, linked_data, sparql


def install(app: Flask) -> None:
    """Register the protocols."""
    for protocol in (sparql, graph_store, linked_data):
        app.register_blueprint(protocol.blueprint)

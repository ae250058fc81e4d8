"""The one graph on the server in which kmgraph keeps its own records."""

import pyoxigraph as ox

RESERVED = "urn:kmgraph:"
"""No graph of a shared base has a name that starts so."""


def own(*names: object) -> ox.NamedNode:
    """Return one of kmgraph's own IRIs."""
    return ox.NamedNode(RESERVED + ":".join(map(str, names)))


def control(*patterns: str) -> str:
    """Return triple patterns, set in the control graph."""
    return f"GRAPH {own('base')} {{ {' . '.join(patterns)} }}"

"""Suggest which concepts mean the same. May import `model`, `numeric`, `errors` and `progress`.

Concepts come in and pairs of IRIs go out: nothing here knows of RDF or of a base. NumPy and
RapidFuzz are loaded by the first call, and an embedding model only when one is named.
"""

from kmgraph.matching.suggestion import CONFIDENT, DEFAULT_MODEL, THRESHOLD, Match, suggest

__all__ = ["CONFIDENT", "DEFAULT_MODEL", "THRESHOLD", "Match", "suggest"]

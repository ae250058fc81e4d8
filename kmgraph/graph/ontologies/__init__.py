"""Other people's ontologies: read them, list and search their terms, and reason over them.

Nothing here reaches the network, and nothing here writes to a base.
"""

from kmgraph.graph.ontologies.reading import Loaded, Ontology, Unresolved, read_ontologies
from kmgraph.graph.ontologies.reasoning import Verdict, check, link_axioms
from kmgraph.graph.ontologies.searching import search
from kmgraph.graph.ontologies.terms import concepts

__all__ = [
    "Loaded",
    "Ontology",
    "Unresolved",
    "Verdict",
    "check",
    "concepts",
    "link_axioms",
    "read_ontologies",
    "search",
]

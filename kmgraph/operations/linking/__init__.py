"""Ontologies, and the links that tie functions, points and meshes to their terms."""

from kmgraph.operations.linking.capabilities import ontology_map
from kmgraph.operations.linking.checking import ontology_check
from kmgraph.operations.linking.exchange import link_export, link_import
from kmgraph.operations.linking.links import link_add, link_list, link_remove
from kmgraph.operations.linking.ontologies import ontology_add, ontology_list, ontology_remove
from kmgraph.operations.linking.suggesting import link_suggest
from kmgraph.operations.linking.terms import ontology_search, ontology_term, ontology_tree

__all__ = [
    "link_add",
    "link_export",
    "link_import",
    "link_list",
    "link_remove",
    "link_suggest",
    "ontology_add",
    "ontology_check",
    "ontology_list",
    "ontology_map",
    "ontology_remove",
    "ontology_search",
    "ontology_term",
    "ontology_tree",
]

"""The routes for ontologies and links."""

from kmgraph.operations import linking
from kmgraph.web.api.endpoint import Endpoint

ENDPOINTS = (
    Endpoint(linking.ontology_add, "POST"),
    Endpoint(linking.ontology_list, "GET"),
    Endpoint(linking.ontology_remove, "POST"),
    Endpoint(linking.ontology_search, "GET"),
    Endpoint(linking.ontology_tree, "GET"),
    Endpoint(linking.ontology_term, "GET"),
    Endpoint(linking.ontology_map, "GET"),
    Endpoint(linking.ontology_check, "POST"),
    Endpoint(linking.link_add, "POST"),
    Endpoint(linking.link_list, "GET"),
    Endpoint(linking.link_remove, "POST"),
    Endpoint(linking.link_suggest, "GET"),
    Endpoint(linking.link_import, "POST"),
    Endpoint(linking.link_export, "GET"),
)

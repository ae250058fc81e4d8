"""The JSON API: one route for each operation, at `/api/` and the operation's name."""

from functools import partial

from flask import Blueprint, Response, jsonify, request

from kmgraph.operations import (
    browsing,
    clustering,
    combining,
    comparing,
    deriving,
    explaining,
    exporting,
    importing,
    linking,
    overview,
    patterns,
    precedents,
    querying,
    safekeeping,
    saved_targets,
    selecting,
    shaping,
)
from kmgraph.web.api.endpoint import Endpoint
from kmgraph.web.api.openapi import describe
from kmgraph.web.context import base
from kmgraph.web.report import report

ENDPOINTS = (
    Endpoint(browsing.list_, "GET"),
    Endpoint(browsing.show, "GET"),
    Endpoint(browsing.functions, "GET"),
    Endpoint(browsing.targets, "GET"),
    Endpoint(comparing.compare, "GET"),
    Endpoint(comparing.matrix, "GET"),
    Endpoint(clustering.cluster, "GET"),
    Endpoint(overview.strengths, "GET"),
    Endpoint(overview.side_by_side, "GET"),
    Endpoint(overview.heat_map, "GET"),
    Endpoint(exporting.export, "GET"),
    Endpoint(exporting.template, "GET"),
    Endpoint(selecting.select, "POST"),
    Endpoint(explaining.explain, "POST"),
    Endpoint(combining.combine, "POST"),
    Endpoint(report, "POST"),
    Endpoint(saved_targets.save_target, "POST"),
    Endpoint(saved_targets.scenarios, "GET"),
    Endpoint(deriving.derive, "POST"),
    Endpoint(querying.query, "POST"),
    Endpoint(importing.validate, "POST"),
    Endpoint(importing.import_, "POST"),
    Endpoint(importing.load_example, "POST"),
    Endpoint(browsing.delete, "POST"),
    Endpoint(querying.update, "POST"),
    Endpoint(safekeeping.history, "GET"),
    Endpoint(safekeeping.recover, "POST"),
    Endpoint(safekeeping.backup, "GET"),
    Endpoint(safekeeping.restore, "POST"),
    Endpoint(shaping.shapes_set, "POST"),
    Endpoint(shaping.shapes_list, "GET"),
    Endpoint(shaping.shapes_clear, "POST"),
    Endpoint(patterns.hierarchy, "POST"),
    Endpoint(patterns.rules, "POST"),
    Endpoint(patterns.rate, "POST"),
    Endpoint(precedents.cases, "POST"),
    Endpoint(precedents.estimate, "POST"),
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

blueprint = Blueprint("api", __name__)

for _endpoint in ENDPOINTS:
    blueprint.add_url_rule(
        f"/api/{_endpoint.name}",
        _endpoint.name,
        partial(Endpoint.respond, _endpoint),
        methods=[_endpoint.method],
    )


@blueprint.get("/api/openapi.json")
def openapi() -> Response:
    """Describe the API."""
    return jsonify(describe(ENDPOINTS) | {"servers": [{"url": request.script_root or "/"}]})


@blueprint.get("/health")
def health() -> Response:
    """Answer if the base can be read."""
    base().snapshot()
    return jsonify(status="ok")

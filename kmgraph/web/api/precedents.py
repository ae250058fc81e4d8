"""The routes for key questions, similar cases and estimates."""

from kmgraph.operations.precedents import cases, estimate
from kmgraph.web.api.endpoint import Endpoint

ENDPOINTS = (Endpoint(cases, "POST"), Endpoint(estimate, "POST"))

"""The routes of the family tree, rules in words and pooled ratings. Each may take an upload."""

from kmgraph.operations.patterns import hierarchy, rate, rules
from kmgraph.web.api.endpoint import Endpoint

ENDPOINTS = (Endpoint(hierarchy, "POST"), Endpoint(rules, "POST"), Endpoint(rate, "POST"))

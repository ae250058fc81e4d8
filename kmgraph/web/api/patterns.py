"""TODO."""

from kmgraph.web.api.endpoint import Endpoint

ENDPOINTS: tuple[Endpoint, ...] = ()

"""The pages on ontologies and links."""

from kmgraph.web.pages.linking import links, ontologies

BLUEPRINTS = [ontologies.blueprint, links.blueprint]

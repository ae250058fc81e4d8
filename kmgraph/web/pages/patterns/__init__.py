"""The pages of the family tree, the rules in words and the pooled ratings."""

from kmgraph.web.pages.patterns import hierarchy, rate, rules

BLUEPRINTS = [hierarchy.blueprint, rules.blueprint, rate.blueprint]

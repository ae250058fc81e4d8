"""The pages that learn from past cases."""

from kmgraph.model.expression import operand
from kmgraph.operations.values import figure
from kmgraph.web.pages.precedents import cases, estimate

BLUEPRINTS = [cases.blueprint, estimate.blueprint]

cases.blueprint.add_app_template_filter(figure)
cases.blueprint.add_app_template_filter(operand)

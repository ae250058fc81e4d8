"""Estimating a number, such as a cost, from past cases: by decision trees and their rivals.

`learn_estimator` is the entry point. It lets `validation` choose among the `models`, and judge
whether the best beats the median. `tree` holds a grown tree and its rules, and `growth` grows one
by a criterion: the paper's in `classification`, or least squares in `regression`, whose leaves are
`polynomials`. `linear` has the models without splits, and `sample` what all of them learn from.
"""

from kmgraph.numeric.case_table import Condition, Match
from kmgraph.numeric.trees.classification import Criterion, Score, grow_tree
from kmgraph.numeric.trees.estimator import Estimate, Estimator, learn_estimator
from kmgraph.numeric.trees.models import Model
from kmgraph.numeric.trees.regression import Forest, grow_forest, grow_model_tree
from kmgraph.numeric.trees.sample import Scale
from kmgraph.numeric.trees.tree import Node, Rule, Tree
from kmgraph.numeric.trees.validation import LEAST_ROWS, Verdict

__all__ = [
    "LEAST_ROWS",
    "Condition",
    "Criterion",
    "Estimate",
    "Estimator",
    "Forest",
    "Match",
    "Model",
    "Node",
    "Rule",
    "Scale",
    "Score",
    "Tree",
    "Verdict",
    "grow_forest",
    "grow_model_tree",
    "grow_tree",
    "learn_estimator",
]

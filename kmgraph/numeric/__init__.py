"""The mathematics: arrays in, arrays out. `docs/tutorials/researcher.md` runs each method.

Meshes, functions, rows and columns are known here only by their index. The package imports
`display`, `errors`, `limits` and `progress` and nothing else of kmgraph. Importing it loads NumPy.
A subpackage is loaded when one of its names is first used, and numba by the first input that is
large enough to repay it. Every function may be called from several threads at once.
"""

from kmgraph.numeric.classes import Decomposition, Method, decompose
from kmgraph.numeric.clustering import cluster
from kmgraph.numeric.comparison import Overlap, best_pairing, compare
from kmgraph.numeric.occurrences import Occurrences
from kmgraph.numeric.search import Candidate
from kmgraph.numeric.selection import Scores, best_perfections, rank, score
from kmgraph.numeric.similarity import similarity_matrix
lazy from kmgraph.numeric.association import Variable, find_rules, frequent_itemsets
lazy from kmgraph.numeric.clouds import (
    Cloud,
    JointCloud,
    fit_cloud,
    floating,
    pool_ratings,
    soft_partition,
    synthesize,
)
lazy from kmgraph.numeric.combination import combine
lazy from kmgraph.numeric.equivalence import nearest_equivalence
lazy from kmgraph.numeric.rough_sets import learn_cases
lazy from kmgraph.numeric.trees import grow_forest, grow_model_tree, grow_tree, learn_estimator

__all__ = [
    "Candidate",
    "Cloud",
    "Decomposition",
    "JointCloud",
    "Method",
    "Occurrences",
    "Overlap",
    "Scores",
    "Variable",
    "best_pairing",
    "best_perfections",
    "cluster",
    "combine",
    "compare",
    "decompose",
    "find_rules",
    "fit_cloud",
    "floating",
    "frequent_itemsets",
    "grow_forest",
    "grow_model_tree",
    "grow_tree",
    "learn_cases",
    "learn_estimator",
    "nearest_equivalence",
    "pool_ratings",
    "rank",
    "score",
    "similarity_matrix",
    "soft_partition",
    "synthesize",
]

"""The mathematics: arrays in, arrays out. `docs/tutorials/researcher.md` runs each method.

Meshes, functions, rows and columns are known here only by their index. The package imports
`display`, `errors`, `limits` and `progress` and nothing else of kmgraph. Importing it loads NumPy.
A subpackage is loaded when one of its names is first used, and numba by the first input that is
large enough to repay it. Every function may be called from several threads at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kmgraph.numeric.classes import Decomposition, Method, decompose
from kmgraph.numeric.clustering import cluster
from kmgraph.numeric.comparison import Overlap, best_pairing, compare
from kmgraph.numeric.occurrences import Occurrences
from kmgraph.numeric.search import Candidate
from kmgraph.numeric.selection import Scores, best_perfections, rank, score
from kmgraph.numeric.similarity import similarity_matrix

if TYPE_CHECKING:
    from kmgraph.numeric.association import Variable, find_rules, frequent_itemsets
    from kmgraph.numeric.clouds import (
        Cloud,
        JointCloud,
        fit_cloud,
        floating,
        pool_ratings,
        soft_partition,
        synthesize,
    )
    from kmgraph.numeric.combination import combine
    from kmgraph.numeric.equivalence import nearest_equivalence
    from kmgraph.numeric.rough_sets import learn_cases
    from kmgraph.numeric.trees import grow_forest, grow_model_tree, grow_tree, learn_estimator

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

_SUBPACKAGES = "clouds", "association", "combination", "equivalence", "rough_sets", "trees"


def __getattr__(name: str) -> Any:
    for subpackage in _SUBPACKAGES if name in __all__ else ():
        if name in (module := import_module(f"{__name__}.{subpackage}")).__all__:
            return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__

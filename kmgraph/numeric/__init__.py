"""The mathematics of meshes: arrays in, arrays out.

Meshes and functions are known here only by their index. The package imports `errors`, `limits`
and `progress` and nothing else of kmgraph. Importing it loads NumPy; numba is loaded by the first
input that is large enough to repay it. Every function may be called from several threads at once.
"""

from kmgraph.numeric.classes import Decomposition, Method, decompose
from kmgraph.numeric.clustering import cluster
from kmgraph.numeric.comparison import Overlap, best_pairing, compare
from kmgraph.numeric.occurrences import Occurrences
from kmgraph.numeric.search import Candidate
from kmgraph.numeric.selection import Scores, best_perfections, rank, score
from kmgraph.numeric.similarity import similarity_matrix

__all__ = [
    "Candidate",
    "Decomposition",
    "Method",
    "Occurrences",
    "Overlap",
    "Scores",
    "best_pairing",
    "best_perfections",
    "cluster",
    "compare",
    "decompose",
    "rank",
    "score",
    "similarity_matrix",
]

"""The fuzzy equivalence matrix nearest to a similarity matrix, as a family tree.

`tree` holds such a matrix as a row of leaves. `linkage`, `exact`, `local` and `fcmbp` each find
one, the last two with the kernels in `loops`. `answer` checks the input and picks among them.
`cuts` parts a tree into groups, and `rows` gives a table the similarities to start from.
"""

from kmgraph.numeric.equivalence.answer import METHODS, Hierarchy, Method, nearest_equivalence
from kmgraph.numeric.equivalence.fcmbp import count_shapes

__all__ = ["METHODS", "Hierarchy", "Method", "count_shapes", "nearest_equivalence"]

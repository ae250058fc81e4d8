"""The best set of meshes for a target, or the cheapest that meets it, with a proof.

`problem` turns the input into deficits, `heuristics` finds a good set, and `search` proves or
improves it with the bounds of `relaxation`. `triples` tries the last three places, compiled where
there is much to try. `answer` sets the goals in order and explains the result.
"""

from kmgraph.numeric.combination.answer import Combination, Goal, combine

__all__ = ["Combination", "Goal", "combine"]

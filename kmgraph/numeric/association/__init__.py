"""Association rules in words, mined from a table of numbers.

`variables` turns columns into words, `itemsets` finds the frequent sets of words with the bit
counts of `counting`, and `derivation` makes rules of them. `answer` runs these in turn, and `rules`
holds the result and predicts from it.
"""

from kmgraph.numeric.association.answer import find_rules
from kmgraph.numeric.association.itemsets import Itemsets, frequent_itemsets
from kmgraph.numeric.association.rules import FEW, Item, Prediction, Rule, RuleSet
from kmgraph.numeric.association.variables import Variable

__all__ = [
    "FEW",
    "Item",
    "Itemsets",
    "Prediction",
    "Rule",
    "RuleSet",
    "Variable",
    "find_rules",
    "frequent_itemsets",
]

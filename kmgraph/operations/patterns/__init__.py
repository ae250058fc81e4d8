"""Patterns in a base or in a user's table: the family tree, rules in words, and pooled ratings."""

from kmgraph.operations.patterns.family_tree import hierarchy
from kmgraph.operations.patterns.ratings import rate
from kmgraph.operations.patterns.word_rules import rules

__all__ = ["hierarchy", "rate", "rules"]

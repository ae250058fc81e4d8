"""Learning from past cases: key questions and similar cases, and estimates by analogy."""

from kmgraph.operations.precedents.estimating import estimate
from kmgraph.operations.precedents.retrieving import cases

__all__ = ["cases", "estimate"]

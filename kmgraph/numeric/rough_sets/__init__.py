"""Which attributes of past cases decide their outcome, and which cases resemble a new one.

`learn_cases` is the entry point, and `CaseBase` its result. `gaps` and `separation` cut numbers
into intervals, `groups` finds the cases that agree, `reduction` the attributes that suffice and
`weighting` their weights. `questions` puts the reduct to someone as a questionnaire.
"""

from kmgraph.numeric.case_table import Condition, Match, Measure
from kmgraph.numeric.rough_sets.case_base import CaseBase, Retrieval
from kmgraph.numeric.rough_sets.learning import Cutting, learn_cases
from kmgraph.numeric.rough_sets.questions import Question, Verdict
from kmgraph.numeric.rough_sets.weighting import Weighting

__all__ = [
    "CaseBase",
    "Condition",
    "Cutting",
    "Match",
    "Measure",
    "Question",
    "Retrieval",
    "Verdict",
    "Weighting",
    "learn_cases",
]

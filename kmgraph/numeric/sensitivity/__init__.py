"""Why a mesh wins, and how little it would take for another to.

Build one `Contest` for a target and hand it to `parts`, `tipping_points`, `shake` and
`unknown_ranges`. All of them score and rank as `selection` does.
"""

from kmgraph.numeric.sensitivity.contest import Contest
from kmgraph.numeric.sensitivity.shaking import shake
from kmgraph.numeric.sensitivity.shares import Parts, parts
from kmgraph.numeric.sensitivity.tipping import TippingPoint, tipping_points
from kmgraph.numeric.sensitivity.unknowns import Question, Unknowns, unknown_ranges

__all__ = [
    "Contest",
    "Parts",
    "Question",
    "TippingPoint",
    "Unknowns",
    "parts",
    "shake",
    "tipping_points",
    "unknown_ranges",
]

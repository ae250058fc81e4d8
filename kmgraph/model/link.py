"""A link from a function, a point or a mesh to a term, or between two functions."""

from dataclasses import dataclass
from typing import Literal

Relation = Literal["exact", "close", "broader", "narrower", "related"]
LinkStatus = Literal["suggested", "confirmed", "rejected"]


@dataclass(frozen=True, slots=True)
class Link:
    """Both ends are IRIs. As in SKOS, `broader` says that the object is the broader one.

    `author` made it at `time`, in ISO 8601, for `reason`. A suggestion has a `confidence`.
    """

    subject: str
    relation: Relation
    object: str
    status: LinkStatus = "confirmed"
    author: str = ""
    time: str = ""
    reason: str = ""
    confidence: float | None = None

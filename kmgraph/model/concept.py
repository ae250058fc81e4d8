"""A concept: a term of an ontology, or a function, as search and matching see it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

ConceptKind = Literal["class", "concept", "function", "object property", "data property"]


class Text(NamedTuple):
    """Words, and their language tag if they have one."""

    text: str
    language: str = ""


@dataclass(frozen=True, slots=True)
class Concept:
    """`name` is what to show: the best label, or else the end of the IRI.

    `parents` are the IRIs of the next broader concepts. A function has the labels of its
    `modules` instead, outermost first. `notation` is a code such as `4.2.1`. A property has the
    IRIs of the classes in its domain and range as `ends`. `equivalents` are the IRIs of the named
    classes that its ontology calls equivalent to it.
    """

    iri: str
    name: str
    kind: ConceptKind = "concept"
    labels: tuple[Text, ...] = ()
    synonyms: tuple[Text, ...] = ()
    definitions: tuple[Text, ...] = ()
    parents: tuple[str, ...] = ()
    modules: tuple[str, ...] = ()
    notation: str = ""
    ends: tuple[str, ...] = ()
    equivalents: tuple[str, ...] = ()

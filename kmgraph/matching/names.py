"""The names of a concept, and their other readings: words run together, and acronyms."""

from collections.abc import Container, Iterator
from typing import Literal, NamedTuple

from kmgraph.matching.words import Word, words
from kmgraph.model.concept import Concept, Text

_LONGEST_ACRONYM = 6


class Name(NamedTuple):
    """One way to call a concept. `words` are the `parts` that are not fillers.

    In a `reading` other than the plain one, a single word stands for several.
    """

    label: Text
    parts: tuple[Word, ...]
    words: tuple[str, ...]
    synonym: bool = False
    reading: Literal["plain", "joined", "acronym"] = "plain"


def name(label: Text, *, synonym: bool = False) -> Name:
    """Return a label cut into words."""
    parts = tuple(words(*label))
    return Name(label, parts, _content(parts), synonym)


def names(concept: Concept) -> list[Name]:
    """Return a concept's labels, or its local name if it has none, and then its synonyms."""
    found = [name(label) for label in concept.labels or (Text(concept.name),)]
    return found + [name(label, synonym=True) for label in concept.synonyms]


def readings(plain: Name, known: Container[str], acronyms: Container[str]) -> Iterator[Name]:
    """Yield `plain` with a run of its words turned into one `known` word or one of `acronyms`."""
    parts = plain.parts
    for start, first in enumerate(parts[:-1]):
        joined = first.text + parts[start + 1].text
        if not joined.isdigit() and (joined in known or f"{joined}s" in known):
            yield _contracted(plain, start, start + 2, joined, "joined")
        if first.filler or not acronyms:
            continue
        every = content = first.text[0]
        for end, last in enumerate(parts[start + 1 : start + _LONGEST_ACRONYM], start + 2):
            every += last.text[0]
            if last.filler:
                continue
            content += last.text[0]
            for initials in dict.fromkeys((every, content)):
                if initials in acronyms:
                    yield _contracted(plain, start, end, initials, "acronym")


def acronyms_in(plain: Name) -> Iterator[str]:
    """Yield the words of a name that are written like acronyms."""
    for part in plain.parts:
        if part.capitals and not part.filler and 2 <= len(part.text) <= _LONGEST_ACRONYM:
            yield part.text
            if part.text.endswith("s"):
                yield part.text[:-1]


def _contracted(
    plain: Name, start: int, end: int, text: str, reading: Literal["joined", "acronym"]
) -> Name:
    parts = (*plain.parts[:start], Word(text, False, False), *plain.parts[end:])
    return Name(plain.label, parts, _content(parts), plain.synonym, reading)


def _content(parts: tuple[Word, ...]) -> tuple[str, ...]:
    return tuple([part.text for part in parts if not part.filler])

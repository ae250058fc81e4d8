"""The names of a concept, and the runs of their words that others write as one word."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from kmgraph.matching.words import Word, words
from kmgraph.model.concept import Concept, Text

_LONGEST_ACRONYM = 6
_MOST_WORDS = 40


class Contraction(NamedTuple):
    """A word that can stand for `parts[start:end]` of a name: all of them joined, or initials."""

    text: str
    start: int
    end: int
    acronym: bool


class Name(NamedTuple):
    """One way to call a concept. `words` are the `parts` that are not fillers."""

    label: Text
    parts: tuple[Word, ...]
    words: tuple[str, ...]
    synonym: bool
    contractions: tuple[Contraction, ...] = ()

    @property
    def letters(self) -> str:
        """The words in alphabetical order, for comparing names letter by letter."""
        return " ".join(sorted(self.words)) or self.label.text


def labels(concept: Concept) -> Sequence[Text]:
    """Return a concept's labels, or its local name if it has none."""
    return concept.labels or (Text(concept.name),)


def names(concept: Concept) -> list[Name]:
    """Return a concept's labels and then its synonyms, cut into words."""
    return [
        _name(label, tuple(words(*label)[:_MOST_WORDS]), synonym)
        for texts, synonym in ((labels(concept), False), (concept.synonyms, True))
        for label in texts
    ]


def with_contractions(own: Sequence[list[Name]], others: Sequence[Name]) -> list[list[Name]]:
    """Return each list of names, with those contractions noted that occur in `others`."""
    known = {word for name in others for word in name.words}
    acronyms = {acronym for name in others for acronym in _acronyms(name)}
    return [
        [
            name._replace(contractions=found)
            if (found := tuple(_contractions(name.parts, known, acronyms)))
            else name
            for name in each
        ]
        for each in own
    ]


def contracted(name: Name, contraction: Contraction) -> Name:
    """Return a name with a contraction in place of its run of words."""
    text, start, end, _ = contraction
    parts = (*name.parts[:start], Word(text, False, False), *name.parts[end:])
    return _name(name.label, parts, name.synonym)


def _name(label: Text, parts: tuple[Word, ...], synonym: bool) -> Name:
    return Name(label, parts, tuple([part.text for part in parts if not part.filler]), synonym)


def _contractions(
    parts: Sequence[Word], known: Container[str], acronyms: Container[str]
) -> Iterator[Contraction]:
    for start, first in enumerate(parts[:-1]):
        joined = first.text + parts[start + 1].text
        for form in (joined, f"{joined}s", joined.removesuffix("s")):
            if form in known and form != first.text and not form.isdigit():
                yield Contraction(form, start, start + 2, False)
                break
        if first.filler or not acronyms:
            continue
        every = content = first.text[0]
        for end, last in enumerate(parts[start + 1 : start + _LONGEST_ACRONYM], start + 2):
            every += last.text[0]
            if not last.filler:
                content += last.text[0]
                if every in acronyms:
                    yield Contraction(every, start, end, True)
                elif content in acronyms:
                    yield Contraction(content, start, end, True)


def _acronyms(name: Name) -> Iterator[str]:
    for part in name.parts:
        if part.capitals and not part.filler and 2 <= len(part.text) <= _LONGEST_ACRONYM:
            yield part.text

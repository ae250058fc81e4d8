"""Find concepts by their words."""

import heapq
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

import Stemmer  # type: ignore[import-not-found, unused-ignore]
lazy from rapidfuzz import fuzz, process

from kmgraph.graph.vocabulary import local_name
from kmgraph.model.concept import Concept

_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_ACCENT = re.compile("[\u0300-\u036f\u00ad]")
_GAP = re.compile(r"[\s_,;:.!?/()\[\]\"'’–—-]+")
_LEAST_LIKENESS = 80


def search(concepts: Sequence[Concept], text: str, most: int = 20) -> list[Concept]:
    """Return the concepts that hold every word of `text`, best first, whatever case and accents.

    A whole name comes before its start, its words, parts of its words, and their English stems.
    At each of those steps a label comes before a synonym, and that before a local name or notation.
    Definitions come last. Where nothing holds the words, the names spelt most alike are returned.

    >>> terms = [Concept("urn:x:1", "Work order"), Concept("urn:x:2", "Order")]
    >>> [concept.name for concept in search(terms, "order")]
    ['Order', 'Work order']
    """
    wanted, iri = _plain(text), text.strip().strip("<>")
    if not wanted:
        return list(concepts[:most])
    words = wanted.split()
    stems = Stemmer.Stemmer("en").stemWords(words)
    ranked = []
    for place, concept in enumerate(concepts):
        names, everything = _index(concept)
        if concept.iri == iri:
            ranked.append(((-1, 0, 0), place))
        elif all(stem in everything for stem in stems) or all(w in everything for w in words):
            ranks = list(_ranks(names, wanted, words, stems))
            if all(word in everything for word in words):
                ranks.append((5 if f" {wanted}" in everything else 6, 0, len(everything)))
            ranked += [(min(ranks), place)] if ranks else []
    found = [concepts[place] for _, place in heapq.nsmallest(most, ranked)]
    return found or _spelt_alike(concepts, wanted, most)


def _ranks(
    names: tuple[tuple[int, str], ...], wanted: str, words: list[str], stems: list[str]
) -> Iterator[tuple[int, int, int]]:
    for field, name in names:
        if all(word in name for word in words):
            starts = all(f" {word}" in f" {name}" for word in words)
            step = 0 if name == wanted else 1 if name.startswith(wanted) else 2 if starts else 3
            yield step, field, len(name)
        elif all(f" {stem}" in f" {name}" for stem in stems):
            yield 4, field, len(name)


def _spelt_alike(concepts: Sequence[Concept], wanted: str, most: int) -> list[Concept]:
    names = [(name, place) for place, c in enumerate(concepts) for _, name in _index(c)[0]]
    choices = [name for name, _ in names]
    found = process.extract(
        wanted, choices, scorer=fuzz.token_sort_ratio, limit=None, score_cutoff=_LEAST_LIKENESS
    )
    places = dict.fromkeys(names[position][1] for _, _, position in found)
    return [concepts[place] for place in places][:most]


@lru_cache(maxsize=1 << 16)
def _index(concept: Concept) -> tuple[tuple[tuple[int, str], ...], str]:
    """Return a concept's names, each with the rank of its field, and all its words in one text."""
    local = local_name(concept.iri)
    fields = (
        {concept.name, *(label.text for label in concept.labels)},
        {synonym.text for synonym in concept.synonyms},
        {local, _HUMP.sub(" ", local), concept.notation},
    )
    names = tuple((rank, _plain(t)) for rank, texts in enumerate(fields) for t in texts if t)
    definitions = (_plain(definition.text) for definition in concept.definitions)
    return names, "\n ".join(["", *(name for _, name in names), *definitions])


def _plain(text: str) -> str:
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return _GAP.sub(" ", text.casefold()).strip()

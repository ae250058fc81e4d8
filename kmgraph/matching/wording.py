"""How alike two names are, word by word."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel

from kmgraph.matching.lexicon import INFLECTED, Lexicon
from kmgraph.matching.names import Name, contracted
from kmgraph.matching.opposites import contrast
from kmgraph.model.names import fold

_MOST_PAIRS = 12

# How much letters count beside words and in their place, and the share that any two names have.
_LETTERS = 0.4
_LETTERS_ALONE = 0.85
_CHANCE_LETTERS = 0.3
_BY_CHANCE = 0.1

# What is left of a score after each kind of difference.
_REWRITTEN = 0.99
_REORDERED = 0.97
_SYNONYM = 0.96
_ACRONYM = 0.88
_ACRONYM_AS_SYNONYM = 0.55
_SUBSTITUTED = 0.85
_DISTINCT = 0.7

_DIFFERENCES = {
    "spelling": "nearly the same spelling",
    "abbreviation": "same words, abbreviated",
}


class Wording(NamedTuple):
    """A score in [0, 1], the share of words in common, a reason, and what speaks against it."""

    score: float
    shared: float
    reason: str
    contrast: str


class _Overlap(NamedTuple):
    score: float
    shared: float
    reason: str
    first: Name
    second: Name
    only_first: list[str]
    only_second: list[str]


def compare(ours: Sequence[Name], theirs: Sequence[Name], lexicon: Lexicon) -> Wording:
    """Return how alike the closest names of two concepts are."""
    best = max(
        (each for pair in _likely_pairs(ours, theirs) for each in _overlaps(*pair, lexicon)),
        key=lambda overlap: overlap.score,
    )
    return Wording(
        best.score,
        best.shared,
        best.reason,
        contrast(best.first, best.second, best.only_first, best.only_second),
    )


def _likely_pairs(ours: Sequence[Name], theirs: Sequence[Name]) -> Iterable[tuple[Name, Name]]:
    """Return all pairs of names or, of many, those with the most letters in common."""
    if len(ours) * len(theirs) <= _MOST_PAIRS:
        return product(ours, theirs)
    rows, columns = ([name.letters for name in side] for side in (ours, theirs))
    shares = process.cdist(rows, columns, scorer=fuzz.ratio)
    places = np.argsort(-shares, axis=None, kind="stable")[:_MOST_PAIRS].tolist()
    return [(ours[place // len(theirs)], theirs[place % len(theirs)]) for place in places]


def _overlaps(first: Name, second: Name, lexicon: Lexicon) -> Iterator[_Overlap]:
    """Compare two names as they are, and with each contraction that the other one uses."""
    yield _overlap(first, second, lexicon)
    for each in first.contractions:
        if each.text in second.words:
            yield _overlap(contracted(first, each), second, lexicon, acronym=each.acronym)
    for each in second.contractions:
        if each.text in first.words:
            yield _overlap(first, contracted(second, each), lexicon, acronym=each.acronym)


def _overlap(first: Name, second: Name, lexicon: Lexicon, *, acronym: bool = False) -> _Overlap:
    """Score the weighted share of words that find a partner, and the share of common letters."""
    synonym = first.synonym or second.synonym
    trust = _SYNONYM if synonym else 1.0
    if fold(first.label.text) == fold(second.label.text) != "":
        reason = "same name as a synonym" if synonym else "same name"
        return _Overlap(trust, trust, reason, first, second, [], [])
    links = [
        (-kin[other].likeness, here, there, kin[other].difference)
        for here, kin in enumerate(map(lexicon.kin, first.words))
        for there, other in enumerate(second.words)
        if other in kin
    ]
    ours, theirs = list(first.words), list(second.words)
    partners: dict[int, int] = {}
    differences = set()
    shared = 0.0
    for unlikeness, here, there, difference in sorted(links):
        if here not in partners and there not in partners.values():
            partners[here] = there
            differences.add(difference)
            shared -= unlikeness * (lexicon.weight(ours[here]) + lexicon.weight(theirs[there]))
            if -unlikeness >= INFLECTED.likeness:
                ours[here] = theirs[there] = ""
    shared /= sum(map(lexicon.weight, first.words + second.words)) or 1.0
    letters = _common_letters(first, second)
    score = max(shared, shared + _LETTERS * (letters - shared), _LETTERS_ALONE * letters)
    score *= trust * _REWRITTEN
    if acronym:
        # A synonym in capitals already stands for its own label, so other initials fit by chance.
        score *= _ACRONYM_AS_SYNONYM if synonym else _ACRONYM
    order = [partners[here] for here in sorted(partners)]
    if reordered := order != sorted(order):
        score *= _REORDERED
    unpaired = (len(ours) > len(partners)) + (len(theirs) > len(partners))
    if unpaired == 2:
        # If both sets use both words, they are unlikely to be one set's synonym for the other's.
        distinct = all(any(map(lexicon.is_established, side)) for side in (ours, theirs))
        score *= _DISTINCT if distinct else _SUBSTITUTED
    reason = _reason(unpaired, differences, reordered, acronym) + " (by a synonym)" * synonym
    return _Overlap(
        score, shared, reason, first, second, [*filter(None, ours)], [*filter(None, theirs)]
    )


def _common_letters(first: Name, second: Name) -> float:
    """Return the share of letters in common, in which what unrelated names have counts little."""
    if not first.words or not second.words:
        return 0.0
    share = max(
        Indel.normalized_similarity(first.letters, second.letters),
        Indel.normalized_similarity(" ".join(first.words), " ".join(second.words)),
    )
    return max((share - _CHANCE_LETTERS) / (1 - _CHANCE_LETTERS), _BY_CHANCE * share)


def _reason(unpaired: int, differences: set[str], reordered: bool, acronym: bool) -> str:
    if acronym:
        return "an acronym and some other words" if unpaired else "an acronym of the same words"
    if differences <= {"resemblance"}:
        return "words that look alike"
    if unpaired == 2 or "resemblance" in differences:
        return "some words in common"
    if unpaired:
        return "one name contains the other"
    for difference, reason in _DIFFERENCES.items():
        if difference in differences:
            return reason
    changes = ["order"] * reordered + ["form"] * ("form" in differences)
    return f"same words in another {' and '.join(changes)}" if changes else "same words"

"""How alike two names are, word by word."""

from typing import NamedTuple

from kmgraph.matching.lexicon import INFLECTED, Lexicon
from kmgraph.matching.names import Name
from kmgraph.matching.opposites import contrast
from kmgraph.model.names import fold

_READING = {"plain": 1.0, "joined": 0.98, "acronym": 0.85}
_SYNONYM = 0.96
_REWRITTEN = 0.99
_REORDERED = 0.97
_SUBSTITUTED = 0.85
_DIFFERENCES = {
    "spelling": "nearly the same spelling",
    "abbreviation": "same words, abbreviated",
}


class Wording(NamedTuple):
    """A score in [0, 1], its reason, and what speaks against the pair if anything does."""

    score: float
    reason: str = ""
    contrast: str = ""


def compare(first: Name, second: Name, lexicon: Lexicon) -> Wording:
    """Return the weighted share of the words of both names that find a partner in the other."""
    if first.reading == second.reading == "acronym":
        return Wording(0.0)
    synonym = first.synonym or second.synonym
    trust = _SYNONYM if synonym else 1.0
    if fold(first.label.text) == fold(second.label.text) != "":
        return Wording(trust, "same name as a synonym" if synonym else "same name")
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
    against = contrast(first, second, [*filter(None, ours)], [*filter(None, theirs)])
    if not partners:
        return Wording(0.0, "", against)
    score = shared / sum(map(lexicon.weight, first.words + second.words))
    score *= trust * _REWRITTEN * _READING[first.reading] * _READING[second.reading]
    order = [partners[here] for here in sorted(partners)]
    if reordered := order != sorted(order):
        score *= _REORDERED
    unpaired = (len(ours) > len(partners)) + (len(theirs) > len(partners))
    if unpaired == 2:
        score *= _SUBSTITUTED
    reason = _reason(unpaired, differences, reordered, {first.reading, second.reading})
    return Wording(score, f"{reason} (by a synonym)" if synonym else reason, against)


def _reason(unpaired: int, differences: set[str], reordered: bool, readings: set[str]) -> str:
    if "acronym" in readings:
        return "an acronym and some other words" if unpaired else "an acronym of the same words"
    if differences == {"resemblance"}:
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

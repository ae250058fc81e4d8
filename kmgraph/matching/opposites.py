"""Telling when two names that look alike mean different things."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import product

from kmgraph.matching.names import Name
from kmgraph.matching.words import stem

_NEGATIONS = frozenset({"no", "non", "not", "without", "nicht", "ohne", "kein", "sans", "sin"})
_DIRECTIONS = ({"to", "from"}, {"in", "out"}, {"on", "off"}, {"up", "down"})
_MARK = re.compile(r"[\d.]+|[a-z][+#]*|[ivx]{2,4}")


def _both_ways(pairs: str) -> list[tuple[str, str]]:
    found = [pair.partition("/")[::2] for pair in pairs.split()]
    return [*found, *((second, first) for first, second in found)]


_PREFIXES = _both_ways(
    "un/ non/ dis/ de/ in/ im/ ir/ il/ anti/ im/ex in/ex in/out in/de en/de en/dis a/de up/down "
    "pre/post over/under inter/intra sub/super micro/macro min/max on/off for/back ein/aus "
    "auf/ab be/ent innen/aussen"
)
# Opposites that no prefix gives away.
_ANTONYMS = frozenset(
    (stem(first), stem(second))
    for first, second in _both_ways(
        "payable/receivable debit/credit buy/sell send/receive open/close start/end start/stop "
        "first/last high/low upper/lower left/right hot/cold long/short before/after add/remove "
        "accept/reject read/write push/pull gain/loss incoming/outgoing public/private"
    )
)


def contrast(first: Name, second: Name, ours: Sequence[str], theirs: Sequence[str]) -> str:
    """Return what sets two names against each other, or nothing.

    `ours` and `theirs` are the words of each that the other lacks in any form.
    """
    spelled, other_spelled = ({part.text for part in name.parts} for name in (first, second))
    if spelled ^ other_spelled in _DIRECTIONS:
        return "opposite directions"
    if not ours and not theirs:
        return "opposite directions" if _reversed(first, second) else ""
    if _NEGATIONS.isdisjoint(first.words) != _NEGATIONS.isdisjoint(second.words) and (
        _NEGATIONS.issuperset(ours) or _NEGATIONS.issuperset(theirs)
    ):
        return "a negation"
    if any(map(_MARK.fullmatch, ours)) and any(map(_MARK.fullmatch, theirs)):
        return "different numbers or letters"
    if any(_opposed(word, other) for word, other in product(ours, theirs)):
        return "opposite words"
    return ""


@lru_cache(maxsize=1 << 16)
def _opposed(word: str, other: str) -> bool:
    return (stem(word), stem(other)) in _ANTONYMS or any(
        stem(word.removeprefix(ours)) == stem(other.removeprefix(theirs))
        for ours, theirs in _prefixes_of(word)
        if other.startswith(theirs)
    )


@lru_cache(maxsize=1 << 16)
def _prefixes_of(word: str) -> list[tuple[str, str]]:
    return [pair for pair in _PREFIXES if word.startswith(pair[0])]


def _reversed(first: Name, second: Name) -> bool:
    """Spot "has x" against "is x of", and "x to y" against "y to x"."""
    ours, theirs = ([stem(part.text) for part in name.parts] for name in (first, second))
    if not ours or not theirs:
        return False
    if (ours[-1] in ("of", "by")) != (theirs[-1] in ("of", "by")):
        return True
    if "to" in ours and "to" in theirs:
        before, after = set(ours[: ours.index("to")]), set(ours[ours.index("to") + 1 :])
        place = theirs.index("to")
        return bool((before - after) & {*theirs[place:]} and (after - before) & {*theirs[:place]})
    return False

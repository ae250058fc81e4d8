"""The words in use: how much each tells, and which may stand for which."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA, LCSseq

from kmgraph.matching.names import Name
from kmgraph.matching.words import stem

_ONCE = 0.5
_ENOUGH_NAMES = 100
_SHORTEST_HEAD = 5
_LONGEST_WORD = 60
_VOWEL = re.compile("[aeiou]")


class Kinship(NamedTuple):
    """How surely one word stands for another, and what to call the difference."""

    likeness: float
    difference: str


SAME = Kinship(1.0, "")
INFLECTED = Kinship(0.95, "form")
_MISSPELLED = Kinship(0.85, "spelling")
_ABBREVIATED = Kinship(0.8, "abbreviation")
_RESEMBLING = Kinship(0.4, "resemblance")


def rarity(uses: int, count: int) -> float:
    """Return an inverse document frequency, smoothed so that it is nearly flat in a small set."""
    return math.log((count + 20) / (min(uses, count) + 2))


class Lexicon:
    """The words of two sets of names. Without `right`, `left` is compared with itself."""

    def __init__(self, left: Sequence[Name], right: Sequence[Name] | None) -> None:
        uses = Counter(word for name in left for word in name.words)
        if right is None:
            self._established = {word for word, count in uses.items() if count > 1}
        else:
            others = Counter(word for name in right for word in name.words)
            self._established = uses.keys() & others.keys()
            uses += others
        every = [*left, *(right or ())]
        self._stems = {word: {stem(word)} for word in uses}
        for name in every:
            if name.label.language:
                for word in name.words:
                    self._stems[word].add(stem(word, name.label.language))
        self._by_stem = defaultdict(list)
        self._by_initial = defaultdict(list)
        self._by_head = defaultdict(list)
        self._stem_uses: Counter[str] = Counter()
        for word, stems in self._stems.items():
            self._stem_uses[stem(word)] += uses[word]
            for root in stems:
                self._by_stem[root].append(word)
            if _is_ordinary(word):
                self._by_initial[word[0]].append(word)
                for head in _heads(word):
                    self._by_head[head].append(word)
        self._lengths = {
            initial: np.array([len(word) for word in block])
            for initial, block in self._by_initial.items()
        }
        self._count = len(every)
        self._weights: dict[str, float] = {}
        self._kin: dict[str, dict[str, Kinship]] = {}

    def __contains__(self, word: object) -> bool:
        return word in self._stems

    def is_established(self, word: str) -> bool:
        """Say whether both sets use a word, or the one set uses it twice."""
        return word in self._established

    def weight(self, word: str) -> float:
        """Return how much a word tells: the rarer, the more, unless it occurs only once.

        Such a word is often a code or a slip, and it favours no candidate over another.
        """
        if word not in self._weights:
            uses = self._stem_uses[stem(word)]
            weight = math.sqrt(rarity(uses, self._count))
            self._weights[word] = (
                weight if uses > 1 or self._count < _ENOUGH_NAMES else _ONCE * weight
            )
        return self._weights[word]

    def kin(self, word: str) -> dict[str, Kinship]:
        """Return the words that `word` may stand for, itself included."""
        if word not in self._kin:
            found = dict(self._lookalikes(word)) if _is_ordinary(word) else {}
            for root in sorted(self._stems.get(word, {stem(word)})):
                found.update(dict.fromkeys(self._by_stem.get(root, ()), INFLECTED))
            if word.isalpha():
                plurals = (f"{word}s", word.removesuffix("s"))
                found.update({form: INFLECTED for form in plurals if form in self and form[1:]})
            self._kin[word] = found | {word: SAME}
        return self._kin[word]

    def _lookalikes(self, word: str) -> Iterator[tuple[str, Kinship]]:
        for other in (*self._by_head.get(word, ()), *filter(self.__contains__, _heads(word))):
            yield other, _RESEMBLING
        if block := self._by_initial.get(word[0]):
            common = process.cdist([word], block, scorer=LCSseq.similarity)[0]
            shorter = np.minimum(self._lengths[word[0]], len(word))
            for place in np.flatnonzero(common >= shorter - shorter // 4).tolist():
                if kinship := self._kinship(word, block[place]):
                    yield block[place], kinship

    def _kinship(self, word: str, other: str) -> Kinship | None:
        short, long = sorted((word, other), key=len)
        slips = 2 if len(short) >= 9 else 1 if len(long) >= 5 else 0
        # A word that both sides use is a word in its own right, and no slip or short form.
        doubtful = short in self._established
        if OSA.distance(short, long, score_cutoff=slips) <= slips:
            return _RESEMBLING if doubtful and long in self._established else _MISSPELLED
        if _abbreviates(short, long):
            return _RESEMBLING if doubtful else _ABBREVIATED
        if len(short) >= 5 and OSA.distance(stem(short), stem(long), score_cutoff=1) <= 1:
            return _RESEMBLING
        return None


def _is_ordinary(word: str) -> bool:
    return word.isalpha() and 3 <= len(word) <= _LONGEST_WORD


def _heads(word: str) -> list[str]:
    """Return the endings of a word that could be the last part of a compound."""
    return [word[start:] for start in range(3, len(word) - _SHORTEST_HEAD + 1)]


def _abbreviates(short: str, long: str) -> bool:
    """Say whether `short` is the start of `long`, with or without its end, or its consonants."""
    if len(long) - len(short) < 2 or LCSseq.similarity(short, long) < len(short):
        return False
    return (
        long.startswith(short)
        or (len(short) > 3 and long.startswith(short[:-1]) and long[-1] == short[-1])
        or not _VOWEL.search(short, 1)
    )

"""Cutting a label into words, spelled one way."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import Stemmer  # type: ignore[import-not-found, unused-ignore]

from kmgraph.model.names import fold

_FILLERS = {
    "en": "a an and are as at be been by for from has have in into is it its of on or that the "
    "to was which with",
    "de": "am das dem den der des die durch ein eine einer eines fur hat im ist mit oder und vom "
    "von zu zum zur",
    "fr": "au aux d de des du en et l la le les ou par pour un une",
    "es": "con de del el en la las los o para por un una y",
}
_FILLER_SETS = {language: frozenset(words.split()) for language, words in _FILLERS.items()}
_OUTLINE_NUMBER = re.compile(r"^\d+(?:(?:\.\d+)+\.?|[.)])\s+(?=[^\W\d])")
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_PIECE = re.compile(rf"[{_UNSPACED}]+|\d+(?:\.\d+)*|(?:[^\W\d_{_UNSPACED}]|[\u0900-\u0dff])+[+#]*")
_HUMP = re.compile(r"(?<=[a-zß-ÿ])(?=[A-ZÀ-Þ])|(?<=[A-Z])(?=[A-Z][a-z])(?![A-Z]s$)")
_DOTTED = re.compile(r"\b(?:[A-Z][.&/]){1,5}[A-Z]\b")
_POSSESSIVE = re.compile(r"['’]s\b")
_ACCENT = re.compile("[\u0300-\u036f]")
_SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=\w{3})([iy])s(?=e[sdr]?$|ers$|ing$|ation|able$)", r"\1z"),
        (r"(?<=\w{3})our(?=s?$|ed$|ing$|al$|able$|ite)", "or"),
        (r"(?<=\w{2})([tb])re(?=s?$)", r"\1er"),
        (r"(?<=\w{3})ogue(?=s?$)", "og"),
        (r"(?<=\w{3})mme(?=s?$)", "m"),
        (r"(?<=\w[cf])ence(?=s?$)", "ense"),
        # Umlauts written as two letters. Their dots are gone by now, so both forms meet.
        (r"(?<!q)([aou])e(?=\w{2})", r"\1"),
    )
]


class Word(NamedTuple):
    """A word. A `filler`, such as "of", counts only for acronyms and for direction."""

    text: str
    filler: bool
    capitals: bool


def words(label: str, language: str = "") -> list[Word]:
    """Return the words of a label, a local name or a definition.

    >>> [word.text for word in words("4.2 hasXMLColour_codes") if not word.filler]
    ['xml', 'color', 'codes']
    """
    label = _POSSESSIVE.sub("", _OUTLINE_NUMBER.sub("", unicodedata.normalize("NFKC", label)))
    label = _DOTTED.sub(lambda found: found[0][::2], label)
    found = [word for chunk in label.split() for word in _chunk_words(chunk, language)]
    if all(word.filler for word in found):
        return [word._replace(filler=False) for word in found]
    if found[-1].filler and found[-1].capitals and len(found[-1].text) == 1:
        found[-1] = found[-1]._replace(filler=False)
    return found


def spaced(label: str) -> str:
    """Return a label as running text: no outline number, and a local name taken apart.

    >>> spaced("shelfLife_inDays")
    'shelf Life in Days'
    """
    label = _OUTLINE_NUMBER.sub("", label)
    return label if " " in label else _HUMP.sub(" ", label).replace("_", " ")


@lru_cache(maxsize=1 << 16)
def stem(word: str, language: str = "") -> str:
    """Return a word without its endings, by the Snowball rules of its language or of English."""
    try:
        # A stemmer keeps state, so threads cannot share one.
        stemmer = Stemmer.Stemmer(_primary(language), 0)
    except KeyError, UnicodeError:
        return stem(word)
    return str(stemmer.stemWord(word))


def _primary(language: str) -> str:
    return language.partition("-")[0].lower() or "en"


@lru_cache(maxsize=1 << 16)
def _chunk_words(chunk: str, language: str) -> tuple[Word, ...]:
    fillers = _FILLER_SETS.get(_primary(language), frozenset())
    found = []
    for piece in _PIECE.findall(chunk.replace("\u00ad", "")):
        if re.match(f"[{_UNSPACED}]", piece):
            starts = range(max(1, len(piece) - 1))
            found += [Word(piece[start : start + 2], False, False) for start in starts]
            continue
        for part in _HUMP.split(piece):
            if len(part) > 2 and part[:-1].isupper():
                part = part.removesuffix("s")
            text, capitals = _spelled(part), part.isupper()
            acronym = capitals and len(text) == 2 and text not in ("of", "to", "by", "in", "or")
            filler = (text in fillers or text in _FILLER_SETS["en"]) and not acronym
            found.append(Word(text, filler, capitals))
    return tuple(word for word in found if word.text)


def _spelled(word: str) -> str:
    text = _ACCENT.sub("", unicodedata.normalize("NFD", fold(word)))
    for pattern, replacement in _SPELLINGS:
        text = pattern.sub(replacement, text)
    return unicodedata.normalize("NFC", text)

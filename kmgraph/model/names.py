"""How labels are compared, told apart and suggested."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

lazy from rapidfuzz import fuzz, process

SEPARATOR = " > "

LabelPath = tuple[str, ...]
"""Labels from the outermost module down."""

_CONTROLS = (code for code in (*range(0x20), *range(0x7F, 0xA0)) if not chr(code).isspace())
_INVISIBLE = dict.fromkeys(
    [*_CONTROLS, *map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff\ufffe\uffff")]
)


def tidy(label: str) -> str:
    """Return a label as it is kept: composed, with single spaces and no invisible marks."""
    return " ".join(unicodedata.normalize("NFC", label).translate(_INVISIBLE).split())


@lru_cache(maxsize=1 << 16)
def fold(label: str) -> str:
    """Return the form in which labels are compared.

    >>> fold("  Quality\u00a0INSPECTION ") == fold("quality inspection")
    True
    """
    return tidy(unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", label).casefold()))


def split(name: str) -> LabelPath:
    """Return the path that a name such as `Finance > Reports` spells out."""
    return tuple(tidy(name).split(SEPARATOR))


def tell_apart(paths: Sequence[LabelPath]) -> list[str]:
    """Name each path with as much of its end as no other path shares.

    >>> tell_apart([("Finance", "Reports"), ("Sales", "Reports"), ("Sales", "Quotes")])
    ['Finance > Reports', 'Sales > Reports', 'Quotes']
    """
    names = [""] * len(paths)
    open_places = list(range(len(paths)))
    length = 1
    while open_places:
        endings = {place: SEPARATOR.join(paths[place][-length:]) for place in open_places}
        counts = Counter(map(fold, endings.values()))
        open_places = []
        for place, ending in endings.items():
            names[place] = ending
            if counts[fold(ending)] > 1 and len(paths[place]) > length:
                open_places.append(place)
        length += 1
    return names


def nearest(name: str, choices: Iterable[str], count: int = 3) -> tuple[str, ...]:
    """Return the choices that `name` most likely misspells, best first.

    >>> nearest("Qualty inspecton", ["Process control", "Quality inspection"])
    ('Quality inspection',)
    """
    found = process.extract(
        name, list(choices), scorer=fuzz.WRatio, processor=fold, limit=count, score_cutoff=65
    )
    return tuple(choice for choice, _, _ in found)


def did_you_mean(names: Sequence[str]) -> str:
    """Return a sentence that offers `names`, with a leading space, or nothing if there are none."""
    return f" Did you mean {' or '.join(map(quoted, names))}?" if names else ""


def quoted(label: str) -> str:
    """Return a label as messages show it."""
    return f'"{label}"'


def listed(names: Sequence[str], most: int = 3) -> str:
    """Join some names, and count the rest.

    >>> listed(["A", "B"]), listed(list("ABCDE"))
    ('A and B', 'A, B, C and 2 more')
    """
    *others, last = (
        [*names[:most], f"{len(names) - most:,} more"] if names[most:] else names or [""]
    )
    return f"{', '.join(others)} and {last}" if others else last


def natural_order(name: str) -> list[tuple[int, str]]:
    """Return a sort key under which W2 comes before W10."""
    return [
        (len(part.lstrip("0")), part.lstrip("0")) if place % 2 else (0, part)
        for place, part in enumerate(re.split("([0-9]+)", fold(name)))
    ]

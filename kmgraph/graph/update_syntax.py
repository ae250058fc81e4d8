"""Cut a SPARQL update into its operations. Oxigraph checks the syntax, and parses the pieces."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_TOKEN = re.compile(
    r"""
      (?P<skip> \s+ | \#[^\n\r]* )
    | \"\"\" (?: [^"\\] | \\. | "(?!"") )*+ \"\"\" | ''' (?: [^'\\] | \\. | '(?!'') )*+ '''
    | " (?: [^"\\\n] | \\. )*+ " | ' (?: [^'\\\n] | \\. )*+ '
    | < [^<>"{}|^`\x00-\x20]*+ >
    | (?: [^\s{};<"'\#\\] | \\. )++
    | .
    """,
    re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True)
class Operation:
    """One operation: the declarations before it, and its keywords, names and `{...}` blocks."""

    prologue: str
    parts: tuple[str, ...]

    @property
    def words(self) -> list[str]:
        """The parts in upper case, with `{` for each block."""
        return ["{" if part[0] == "{" else part.upper() for part in self.parts]

    def after(self, *words: str) -> list[str]:
        """Return each part that follows these keywords."""
        mine, count = self.words, len(words)
        return [
            self.parts[place + count]
            for place in range(len(mine) - count)
            if tuple(mine[place : place + count]) == words
        ]


def operations(update: str) -> Iterator[Operation]:
    """Yield the operations of an update. It does not judge their syntax."""
    prologue, parts = "", list[str]()
    for part in (*_parts(update), ";"):
        if part != ";":
            parts.append(part)
            if part[0] in "<\"'" and parts[0].upper().startswith(("PREFIX", "BASE", "VERSION")):
                prologue += " ".join(parts) + "\n"
                parts = []
        elif parts:
            yield Operation(prologue, tuple(parts))
            parts = []


def _parts(update: str) -> Iterator[str]:
    depth = start = 0
    for token in _TOKEN.finditer(update):
        text = token[0]
        if text == "{":
            start, depth = start if depth else token.start(), depth + 1
        elif text == "}":
            if not (depth := depth - 1):
                yield update[start : token.end()]
        elif not depth and not token["skip"]:
            yield text
    if depth > 0:
        yield update[start:]

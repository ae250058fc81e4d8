"""Say where SPARQL is faulty. Oxigraph's own message lists its grammar's character classes."""

import re

from kmgraph.errors import InputError
from kmgraph.graph.vocabulary import PREFIXES
from kmgraph.model.names import quoted

_PLACE = re.compile(r"error at (\d+):(\d+): expected (?:one of )?(.*)", re.DOTALL)
_SENTENCE = re.compile(r"(?:^|, )([A-Z]\w* [\w *-]+)")
_PREFIX = re.compile(r"(?<![\w.:%\\?$-])([^\W\d_][\w.-]*|):")
_NO_NAMES = re.compile(
    r"""(?s)"{3}.*?"{3}|\'{3}.*?\'{3}|"(?:[^"\\\n]|\\.)*+"?|\'(?:[^\'\\\n]|\\.)*+\'?"""
    r"|<(?:\w+://[^<>\n]*+|[^<>\s]*+)>|#[^\n]*"
)
"""Strings, IRIs and comments."""
_SHOWN = 40


def invalid(text: str, error: SyntaxError) -> InputError:
    """Word a syntax error. The query page puts its cursor at `error at LINE:COLUMN`."""
    if not (found := _PLACE.match(error.msg)):
        return InputError(f"This is not valid SPARQL: {error.msg}")
    line, column = int(found[1]), int(found[2])
    read = "".join(text.split("\n")[line - 1 : line])[:column].strip()[-_SHOWN:]
    near = f", near {quoted(read)}" if read else ""
    causes = [
        f"The prefix {prefix}: is unknown. Add PREFIX {prefix}: <...>."
        for prefix in _undeclared(text)[:1]
    ] or [f"{cause.strip()}." for cause in _SENTENCE.findall(found[3])]
    # The parser reports the furthest place that it looked at, which can be past the fault.
    place = f"This is not valid SPARQL: error at {line}:{column} or before{near}."
    return InputError(" ".join([place, *causes]))


def _undeclared(text: str) -> list[str]:
    bare = _NO_NAMES.sub(" ", text)
    declared = {*PREFIXES, *re.findall(r"(?i)prefix\s+([\w.-]*):", bare)}
    return [prefix for prefix in _PREFIX.findall(bare) if prefix not in declared]

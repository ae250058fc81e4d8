"""Expressions over meshes, such as `(W4 + W8) - W5`.

sum     = product, {("+" | "∪" | "-" | "−"), product}
product = operand, {("&" | "*" | "∩"), operand}
operand = name | quoted name | "(", sum, ")"
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from kmgraph.errors import InputError, LimitError, NotFoundError
from kmgraph.model.algebra import Derived, difference, intersection, union
from kmgraph.model.mesh import Mesh
from kmgraph.model.names import quoted, tidy

MOST_CHARACTERS = 10_000
MOST_NAMES = 100
MOST_NESTING = 50

Operation = Callable[[Derived, Derived, str], Derived]

_SUMS: dict[str, Operation] = {"+": union, "∪": union, "-": difference, "−": difference}
_PRODUCTS: dict[str, Operation] = dict.fromkeys("&*∩", intersection)
_LETTER = r"""[^\s+∪\-−&*∩()"“”]"""
_BARE = re.compile(rf"(?!'){_LETTER}+(?:(?:\s+|-){_LETTER}+)*")
_QUOTED = re.compile(r""""(?:[^"]|"")*+"|'(?:[^']|'')*+'|“[^”]*”""")
_HOW_TO_QUOTE = "If it is part of a name, put the name in double quotes."


class _Token(NamedTuple):
    """A sign, a bracket, the end (an empty `text`), or a name."""

    text: str
    start: int
    stop: int
    is_name: bool = False


class _Step(NamedTuple):
    """An operation on the two latest results, and the part of the text that it stands for."""

    operation: Operation
    start: int
    stop: int


def evaluate(text: str, find: Callable[[str], Mesh], name: str) -> Derived:
    """Return the mesh that an expression describes, under `name` and without attributes.

    Intersection binds first; union and difference go from left to right. `find` returns the mesh
    of a name, or raises NotFoundError. A name may hold spaces. It needs quotes if it holds a sign
    or a bracket, and a quote inside quotes is written twice. A hyphen between two letters belongs
    to the name, unless only the parts on either side of it are meshes.

    Raises InputError for a faulty expression or a step that leaves no function, NotFoundError for
    an unknown name, and LimitError past the limits in this module. Each says where.
    """
    if len(text) > MOST_CHARACTERS:
        raise LimitError(
            f"The expression has {len(text):,} characters; the limit is {MOST_CHARACTERS:,}."
        )
    if not (name := tidy(name)):
        raise InputError("The new mesh needs a name.")
    find = cache(find)
    program = _Parser(list(_tokens(text, find))).program()
    results: list[Derived] = []
    for step in program:
        if isinstance(step, _Token):
            try:
                results.append(Derived.of(find(step.text)))
            except NotFoundError as error:
                raise NotFoundError(f"{_at(step.start)}: {error}") from None
            continue
        other, one = results.pop(), results.pop()
        try:
            results.append(step.operation(one, other, name))
        except InputError as error:
            part = text[step.start : step.stop]
            raise type(error)(f"{_at(step.start)}, in {part}: {error}") from None
    [result] = results
    return Derived(replace(result.mesh, name=name, attributes={}), result.origins)


def operand(name: str) -> str:
    """Return a mesh's name as it is written in an expression.

    >>> print(operand("Business Central"), operand('S/4-HANA ("cloud")'))
    Business Central "S/4-HANA (""cloud"")"
    """
    return name if _BARE.fullmatch(name) and "-" not in name else quoted(name.replace('"', '""'))


def _at(place: int) -> str:
    return f"At character {place + 1} of the expression"


def _tokens(text: str, find: Callable[[str], Mesh]) -> Iterator[_Token]:
    place = 0
    while place < len(text):
        if match := _BARE.match(text, place):
            yield from _hyphenated(match, find)
        elif match := _QUOTED.match(text, place):
            mark = match[0][-1]
            yield _Token(match[0][1:-1].replace(2 * mark, mark), *match.span(), is_name=True)
        elif text[place] in "\"'“”":
            raise InputError(f"{_at(place)}: this quote has no partner. Put one at each end.")
        elif not text[place].isspace():
            yield _Token(text[place], place, place + 1)
        place = match.end() if match else place + 1
    yield _Token("", place, place)


def _hyphenated(match: re.Match[str], find: Callable[[str], Mesh]) -> Iterator[_Token]:
    """Yield a bare name, or the differences that it spells if only its parts are meshes."""

    def known(name: str) -> bool:
        try:
            find(name)
        except NotFoundError:
            return False
        return True

    parts = match[0].split("-")
    if len(parts) == 1 or known(match[0]) or not all(map(known, parts)):
        parts = [match[0]]
    start = match.start()
    for part in parts:
        if start > match.start():
            yield _Token("-", start - 1, start)
        yield _Token(part, start, start + len(part), is_name=True)
        start += len(part) + 1


class _Parser:
    """Turns tokens into names and steps in postfix order, before any mesh is built."""

    def __init__(self, tokens: list[_Token]) -> None:
        self._tokens, self._place = tokens, 0
        self._program: list[_Token | _Step] = []

    def program(self) -> list[_Token | _Step]:
        if (names := sum(token.is_name for token in self._tokens)) > MOST_NAMES:
            raise LimitError(
                f"The expression names {names} meshes; the limit is {MOST_NAMES}. "
                "Save a part of it as a mesh first."
            )
        self._sum(0)
        self._close(None)
        return self._program

    def _take(self) -> _Token:
        self._place += 1
        return self._tokens[self._place - 1]

    def _sum(self, depth: int) -> None:
        self._chain(_SUMS, lambda: self._chain(_PRODUCTS, lambda: self._operand(depth)))

    def _chain(self, signs: dict[str, Operation], read_part: Callable[[], None]) -> None:
        start = self._tokens[self._place].start
        read_part()
        while not (token := self._tokens[self._place]).is_name and token.text in signs:
            self._take()
            read_part()
            stop = self._tokens[self._place - 1].stop
            self._program.append(_Step(signs[token.text], start, stop))

    def _operand(self, depth: int) -> None:
        token = self._take()
        if token.is_name:
            self._program.append(token)
        elif token.text != "(":
            where = f"before {quoted(token.text)}" if token.text else "at the end"
            raise InputError(
                f"{_at(token.start)}: a mesh is missing {where}. Write its name, as in A + B, and "
                "put a name that holds signs or brackets in double quotes."
            )
        elif depth == MOST_NESTING:
            raise LimitError(
                f"{_at(token.start)}: brackets may be nested only {MOST_NESTING} deep. "
                "Remove those that are not needed."
            )
        else:
            self._sum(depth + 1)
            self._close(token)

    def _close(self, bracket: _Token | None) -> None:
        """Read the partner of `bracket`, or else the end of the text."""
        token = self._take()
        if token.is_name or token.text == "(":
            raise InputError(
                f"{_at(token.start)}: a sign is missing before {quoted(token.text)}. "
                f"Write +, - or & there. {_HOW_TO_QUOTE}"
            )
        if bracket and not token.text:
            raise InputError(f'{_at(bracket.start)}: this bracket is never closed. Add a ")".')
        if token.text and not bracket:
            raise InputError(
                f"{_at(token.start)}: this bracket closes nothing. Remove it. {_HOW_TO_QUOTE}"
            )

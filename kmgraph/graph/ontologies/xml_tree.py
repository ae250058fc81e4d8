"""Users' XML as a tree, in the sandbox. External entities are refused, and others bounded."""

from collections.abc import Callable
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from kmgraph import limits
from kmgraph.errors import InputError, LimitError, Problem
from kmgraph.graph import sandbox

BASE = "{http://www.w3.org/XML/1998/namespace}base"
LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"


def tag(element: Element) -> str:
    """Return an element's name without its namespace."""
    return element.tag.rpartition("}")[2]


def read[Result](
    name: str, content: bytes, kind: str, convert: Callable[..., Result], *arguments: Any
) -> Result:
    """Return `convert(root, *arguments)`, whose `ValueError` means that the file is no `kind`."""
    result: Result = sandbox.run(
        f"Reading {name}",
        _read,
        name,
        content,
        kind,
        convert,
        arguments,
        seconds=20 + len(content) / 200_000,
        memory=300_000_000 + len(content) * limits.EXPANSION,
    )
    return result


def _read[Result](
    name: str, content: bytes, kind: str, convert: Callable[..., Result], arguments: tuple[Any, ...]
) -> Result:
    try:
        return convert(ElementTree.fromstring(content), *arguments)
    except RecursionError:
        raise LimitError(f"{name} is nested too deeply.") from None
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        if "amplification" in str(error):
            raise LimitError(
                f"{name} expands to too many times its size. Write out its entities."
            ) from None
        raise InputError(f"{name} is not valid {kind}.", [Problem(name, str(error))]) from None

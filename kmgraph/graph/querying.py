"""Answer users' SPARQL queries, in a sandbox and without touching the network."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, cast

import pyoxigraph as ox

from kmgraph import limits
from kmgraph.errors import InputError
from kmgraph.graph import sandbox
from kmgraph.graph.revisions import Revision
from kmgraph.graph.vocabulary import PREFIXES


@dataclass(frozen=True)
class Answer:
    """A serialised result: SPARQL results JSON for a `table`, Turtle for a `graph`."""

    form: Literal["table", "graph"]
    content: bytes


def answer(revision: Revision | None, query: str, seconds: float) -> Answer:
    """Return a query's whole result. Raises `InputError` for a faulty or a runaway query."""
    path = str(revision.path.absolute()) if revision else None
    memory = limits.QUERY_MEMORY_BYTES
    return sandbox.run("The query", _answer, path, query, seconds=seconds, memory=memory)


@lru_cache(maxsize=1)
def _open(path: str | None) -> ox.Store:
    return ox.Store.read_only(path) if path else ox.Store()


def _answer(path: str | None, query: str) -> Answer:
    if (fault := _fault_without("service", query)) is not None:
        if re.search(r"(?i)service\s*(silent)?\s*[<?$\w:][^\s{]*\s*\{", query):
            raise InputError("SERVICE is not allowed: a query reads this base and nothing else.")
        raise _invalid(fault)
    union = _fault_without("from", query) is None
    try:
        found = _open(path).query(query, prefixes=PREFIXES, use_default_graph_as_union=union)
        if isinstance(found, ox.QueryTriples):
            turtle = ox.serialize(found, format=ox.RdfFormat.TURTLE, prefixes=PREFIXES)
            return Answer("graph", cast(bytes, turtle))
        return Answer("table", cast(bytes, found.serialize(format=ox.QueryResultsFormat.JSON)))
    except SyntaxError as error:
        raise _invalid(error) from None
    except (RuntimeError, ValueError) as error:
        raise InputError(f"The query cannot be answered: {error}.") from None


def _fault_without(keyword: str, query: str) -> SyntaxError | None:
    """Parse a query with a word misspelt throughout. Only a keyword of that name then fails.

    This leaves the question to Oxigraph's own parser, with which no other agrees in all cases.
    """
    spoilt, count = re.subn(f"(?i)(?<={keyword[0]}){keyword[1]}(?={keyword[2:]})", "q", query)
    try:
        if count:
            ox.Store().query(spoilt, prefixes=PREFIXES)
    except SyntaxError as error:
        return error
    except RuntimeError:
        pass  # It parsed, which is all that is asked here.
    return None


def _invalid(error: SyntaxError) -> InputError:
    return InputError(f"The query is not valid SPARQL: {' '.join(error.msg.split())[:300]}")

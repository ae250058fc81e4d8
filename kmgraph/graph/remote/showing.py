"""A base's graphs as plain named graphs on the server, for its other SPARQL clients."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import batched, groupby
from typing import Any

import pyoxigraph as ox

from kmgraph.errors import ConflictError, InputError, Problem
from kmgraph.graph.dataset import Store
from kmgraph.graph.graphs import DEFAULT, graph_named, is_empty
from kmgraph.graph.remote.control import RESERVED, own
from kmgraph.graph.remote.endpoint import Endpoint, RefusedError, Row
from kmgraph.graph.remote.lease import Lease
from kmgraph.graph.remote.packs import text_of
from kmgraph.graph.vocabulary import PREFIXES

_REQUEST_TRIPLES, _OPERATION_TRIPLES, _QUERY_GRAPHS, _QUERY_TRIPLES = 5000, 1000, 200, 5000
_XSD = PREFIXES["xsd"]
_NUMBERS = {_XSD + name for name in ("double", "float", "decimal", "integer", "boolean")}
_TIMES = {_XSD + name for name in ("date", "dateTime")}

Step = tuple[ox.NamedNode, str | None]
"""A triple to add to a graph, or None to drop that graph."""


class Showing:
    """The plain graphs of the base that has this `prefix`."""

    def __init__(self, endpoint: Endpoint, prefix: str) -> None:
        self._endpoint, self._prefix = endpoint, prefix

    def refuse_losses(self, before: Store, names: Sequence[str]) -> None:
        """Raise `ConflictError` if one of these graphs holds anything but what `before` has.

        A graph that is empty on the server has nothing to lose.
        """
        if reserved := [name for name in names if name.startswith(RESERVED)]:
            raise InputError(f"A shared store keeps <{reserved[0]}> for itself. Use another name.")
        problems, ours = [], dict[str, int]()
        for name, size in self._sizes(names):
            if is_empty(before, name):
                problems.append(Problem("", f"{_shown(name)} is someone else's graph."))
            else:
                ours[name] = size
        for name, rows in self._contents(ours):
            if not _are_alike(list(self._triples(before, name)), rows):
                problems.append(Problem("", f"{_shown(name)} was edited directly on the server."))
        if problems:
            raise ConflictError(
                f"Nothing was stored, as it would overwrite triples at {self._endpoint.name} that "
                "kmgraph did not put there. Use another name, or MOVE or DROP each of these "
                "graphs on the server and try again.",
                problems,
            )

    def show(self, store: Store, names: Iterable[str], lease: Lease) -> None:
        """Make some graphs on the server hold what `store` has. No request ends inside a mesh."""
        steps: list[Step] = []
        for name in names:
            graph, text = _shown(name), (text_of(store, name) or b"").decode()
            lines = text.split("\n")[:-1]
            if "_:" in text or '"NaN"' in text:
                lines = [f"{triple} ." for triple in self._triples(store, name)]
            steps += [(graph, None), *((graph, line) for line in lines)]
            if len(steps) >= _REQUEST_TRIPLES:
                for some in batched(steps, 4 * _REQUEST_TRIPLES, strict=False):
                    self._send(some, lease)
                steps = []
        if steps:
            self._send(steps, lease)

    def _send(self, steps: Sequence[Step], lease: Lease) -> None:
        """Halve what the server refuses, down to a literal that it takes only as a string."""
        lease.check()
        try:
            self._endpoint.update(*_operations(steps))
        except RefusedError as error:
            if error.status in (401, 403):
                raise
            if len(steps) > 1:
                self._send(steps[: len(steps) // 2], lease)
                self._send(steps[len(steps) // 2 :], lease)
                return
            [(graph, line)] = steps
            quad = next(ox.parse(line or "", ox.RdfFormat.N_TRIPLES), None)
            if quad is None or not isinstance(quad.object, ox.Literal):
                raise
            plain = ox.Triple(quad.subject, quad.predicate, ox.Literal(quad.object.value))
            self._endpoint.update(*_operations([(graph, f"{plain} .")]))

    def _triples(self, store: Store, name: str) -> Iterator[ox.Triple]:
        """Yield a graph with an IRI for each blank node, which lets it span requests.

        NaN becomes a string, since as a number it damages the indexes of Virtuoso 7.2.5.
        """

        def named(node: Any) -> Any:
            if isinstance(node, ox.BlankNode):
                return ox.NamedNode(f"{self._prefix}.well-known/genid/{node.value}")
            is_nan = node.value == "NaN" and _value(node)[1] in _NUMBERS
            return ox.Literal("NaN") if is_nan else node

        for quad in store.quads_for_pattern(None, None, None, graph_named(name)):
            yield ox.Triple(named(quad.subject), quad.predicate, named(quad.object))

    def _sizes(self, names: Sequence[str]) -> Iterator[tuple[str, int]]:
        """Yield the graphs that have triples on the server, and how many."""
        for some in batched(names, _QUERY_GRAPHS, strict=False):
            counts = f"SELECT ?at (COUNT(*) AS ?size) WHERE {{ {_union(some)} }} GROUP BY ?at"
            for row in self._endpoint.rows("?at", f"{{ {counts} }}", rest="?size"):
                if size := int(row.get("size", {"value": "0"})["value"]):
                    yield some[int(row["at"]["value"])], size

    def _contents(self, sizes: dict[str, int]) -> Iterator[tuple[str, list[Row]]]:
        waiting = list(sizes)
        while waiting:
            some = [waiting.pop()]
            total = sizes[some[0]]
            while waiting and total < _QUERY_TRIPLES and len(some) < _QUERY_GRAPHS:
                some.append(waiting.pop())
                total += sizes[some[-1]]
            found: dict[str, list[Row]] = {name: [] for name in some}
            for row in self._endpoint.rows("?at ?s ?p ?o", _union(some), total):
                found[some[int(row["at"]["value"])]].append(row)
            yield from found.items()


def _shown(name: str) -> ox.NamedNode:
    """The server's default graph is everyone's, so the base's own gets a name."""
    return own("default") if name == DEFAULT else ox.NamedNode(name)


def _union(names: Sequence[str]) -> str:
    """Return a pattern for the triples of some graphs, with each graph's place in `?at`."""
    rows = (f"({_shown(name)} {ox.Literal(str(at))})" for at, name in enumerate(names))
    return f"VALUES (?g ?at) {{ {' '.join(rows)} }} GRAPH ?g {{ ?s ?p ?o }}"


def _operations(steps: Sequence[Step]) -> Iterator[str]:
    for (graph, drops), group in groupby(steps, lambda step: (step[0], step[1] is None)):
        if drops:
            yield f"DROP SILENT GRAPH {graph}"
        else:
            for some in batched(
                [line or "" for _, line in group], _OPERATION_TRIPLES, strict=False
            ):
                yield f"INSERT DATA {{ GRAPH {graph} {{ {' '.join(some)} }} }}"


def _are_alike(ours: Sequence[ox.Triple], theirs: Sequence[Row]) -> bool:
    """Compare graphs, allowing for what servers do to literals.

    Numbers and truth values count to five digits, and times to the second. Other typed values
    only have to exist.
    """
    mine, served = (dict[tuple[str, str], list[tuple[str, str]]]() for _ in range(2))
    for triple in ours:
        subject, predicate, value = map(_value, triple)
        mine.setdefault((subject[0], predicate[0]), []).append(value)
    for row in theirs:
        text, datatype = row["o"]["value"], row["o"].get("datatype", "")
        value = _typed(text, datatype, row["o"].get("xml:lang"))
        served.setdefault((row["s"]["value"], row["p"]["value"]), []).append(value)
    return mine.keys() == served.keys() and all(_match(mine[k], served[k]) for k in mine)


def _value(node: Any) -> tuple[str, str]:
    if isinstance(node, ox.Literal):
        return _typed(node.value, node.datatype.value, node.language)
    return node.value, ""


def _typed(text: str, datatype: str, language: str | None) -> tuple[str, str]:
    """Return a value's text with its language, and its datatype unless it is a string."""
    if language:
        return f"{text}@{language.lower()}", ""
    return text, datatype.replace(f"{_XSD}string", "")


def _match(mine: list[tuple[str, str]], served: list[tuple[str, str]]) -> bool:
    texts = [{text for text, _ in values} for values in (mine, served)]
    return len(served) <= len(mine) and all(
        [
            *(any(_may_be(one, o) for o in served) for one in mine if one[0] not in texts[1]),
            *(any(_may_be(one, o) for one in mine) for o in served if o[0] not in texts[0]),
        ]
    )


def _may_be(mine: tuple[str, str], served: tuple[str, str]) -> bool:
    if mine[1] in _TIMES:
        with suppress(ValueError, TypeError):
            gap = datetime.fromisoformat(mine[0]) - datetime.fromisoformat(served[0])
            return abs(gap.total_seconds()) < 1
    if mine[1] not in _NUMBERS:
        # A literal that the server refused is there as a plain string, without its language.
        return bool(mine[1]) or mine[0].rpartition("@")[0] == served[0]
    try:
        one, other = (float({"true": 1, "false": 0}.get(text, text)) for text, _ in (mine, served))
    except ValueError:
        return False
    return math.isclose(one, other, rel_tol=1e-5, abs_tol=1e-14) or str(one) == str(other)

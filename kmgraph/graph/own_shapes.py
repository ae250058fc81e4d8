"""Users' own SHACL shapes, which pySHACL checks in a worker process beside kmgraph's rules."""

import resource
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, cast

import pyoxigraph as ox
lazy import pyshacl
lazy import rdflib

from kmgraph import limits
from kmgraph.errors import InputError, Problem
from kmgraph.graph import sandbox
from kmgraph.graph.dataset import Entry, Store, label, load, moved, rows
from kmgraph.graph.validation import Violation, added_shapes, show
from kmgraph.graph.vocabulary import LAYER, Iris
from kmgraph.model.names import quoted

_BATCH_QUADS = 20_000
_MOST_FAULTS = 1_000
_REPORT = ox.NamedNode("urn:report")
_WARM_UP = b"""@prefix sh: <http://www.w3.org/ns/shacl#> .
<a:s> sh:targetNode <a:s> ; sh:property [ sh:path <a:p> ; sh:minCount 1 ] ;
    sh:sparql [ sh:select "SELECT $this { }" ] ."""


@dataclass(frozen=True)
class Shape:
    """A shape of the base's own, and the class, node or property that it `applies_to`."""

    name: str
    applies_to: str


def shapes_in(store: Store, iris: Iris) -> list[Shape]:
    """Return the base's own shapes that have a target."""
    found = rows(store, "shape_targets", iris.shapes)
    return [Shape(label(store, shape), target.value) for shape, target in found]


class OwnShapes:
    """The shapes in a store's graph of shapes, and the meshes and targets that wait for them.

    A shape sees whole meshes and targets as they were written, and nothing else of the base.
    """

    def __init__(self, store: Store, iris: Iris) -> None:
        own = store.quads_for_pattern(None, None, None, iris.shapes)
        self._shapes = _ntriples([*added_shapes(), *own])
        self._batch, self._size = Store(), 0
        self._names: dict[Any, str] = {}
        self._found: list[Problem] = []

    def note(self, store: Store, entry: Entry, name_of: Callable[[str], str | None]) -> None:
        """Put a mesh or target up for checking."""
        if self._shapes and len(self._found) < _MOST_FAULTS:
            quads = store.quads_for_pattern(None, None, None, entry.graph)
            self._batch.extend(written := [quad for quad in quads if quad.predicate != LAYER])
            self._names[entry.graph] = f"{entry.kind.title()} {quoted(entry.name)}"
            self._size += len(written)
            if self._size >= _BATCH_QUADS:
                self._check(name_of)

    def violations(self, name_of: Callable[[str], str | None]) -> list[Problem]:
        """Hand over the faults so far. Raises `InputError` if the shapes cannot be run."""
        if self._size:
            self._check(name_of)
        found, self._found = sorted(self._found, key=str)[:_MOST_FAULTS], []
        return found

    def check_themselves(self) -> None:
        """Raise `InputError` unless the shapes are valid SHACL."""
        if self._shapes:
            self._report(None)

    def _check(self, name_of: Callable[[str], str | None]) -> None:
        batch = self._batch
        report = self._report(_ntriples(batch))
        self._batch, self._size = Store(), 0
        for shape, focus, path, value, message in rows(report, "results", _REPORT):
            around = [*batch.quads_for_pattern(None, None, focus)]
            if not isinstance(focus, ox.Literal):
                around += batch.quads_for_pattern(focus, None, None)
            where = self._names[around[0].graph_name] if around else ""
            nodes = dict.fromkeys(node for node in (focus, path, value) if node is not None)
            text = f"{', '.join(show(batch, node, name_of) for node in nodes)}: {message.value}"
            iri = shape.value if isinstance(shape, ox.NamedNode) else f"urn:blank:{shape.value}"
            self._found.append(Violation(where, text, iri, str(focus), str(value or "")))

    def _report(self, data: bytes | None) -> Store:
        seconds = limits.QUERY_SECONDS * max(1, self._size / _BATCH_QUADS)
        what, memory = "Checking the base's own shapes", limits.QUERY_MEMORY_BYTES
        text = sandbox.run(what, _validate, self._shapes, data, seconds=seconds, memory=memory)
        report = Store()
        found = ox.parse(text, ox.RdfFormat.N_TRIPLES, lenient=True)
        report.extend(moved(quad, _REPORT) for quad in found)
        return report


def _ntriples(quads: Iterable[ox.Quad]) -> bytes:
    return cast(bytes, ox.serialize((q.triple for q in quads), format=ox.RdfFormat.N_TRIPLES))


def _validate(shapes: bytes, data: bytes | None) -> bytes:
    """Return pySHACL's report. Without `data`, the shapes are held to SHACL's own shapes."""

    def report_on(store: Any, triples: bytes) -> Any:
        graph = rdflib.Graph().parse(data=triples, format="turtle")
        return pyshacl.validate(store, shacl_graph=graph, meta_shacl=data is None)[1]

    load(store := Store(), data or b"", bulk=False)
    report_on(Store(), _WARM_UP)
    try:
        with _without_files_or_sockets():
            report = report_on(store, shapes)
        if isinstance(report, Exception):
            raise report
    except MemoryError:
        raise
    except Exception as error:  # pySHACL lets the errors of re, rdflib and Oxigraph through.
        cause = Problem("", str(getattr(error, "message", error)).strip())
        raise InputError("The base's own shapes cannot be run. Mend them.", [cause]) from None
    return cast(bytes, report.serialize(format="nt", encoding="utf-8"))


@contextmanager
def _without_files_or_sockets() -> Iterator[None]:
    """Keep a shape's SPARQL from reaching anything. All that pySHACL needs must be loaded."""
    allowed = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, allowed[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, allowed)

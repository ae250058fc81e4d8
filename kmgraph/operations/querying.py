"""Answer SPARQL queries, and carry out SPARQL updates."""

import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any

from kmgraph import limits
from kmgraph.display import Table, Tabular
from kmgraph.errors import InputError
from kmgraph.graph import classes, querying, sandbox, syntax
from kmgraph.graph.querying import Dataset, Form
from kmgraph.knowledge_base import KnowledgeBase, Outcome, Snapshot
from kmgraph.operations import clustering
from kmgraph.operations.sparql_jobs import Job
from kmgraph.progress import Progress, silent

MEDIA_TYPES: dict[Form, Mapping[str, str]] = {
    "table": querying.RESULT_MEDIA_TYPES,
    "boolean": querying.RESULT_MEDIA_TYPES,
    "graph": syntax.MEDIA_TYPES,
}
"""The formats for each form of result, the default first."""


@dataclass(frozen=True)
class Bounds:
    """What users' SPARQL may do: how long it may run, and which SERVICE endpoints it may call."""

    seconds: float = limits.QUERY_SECONDS
    memory: int = limits.QUERY_MEMORY_BYTES
    services: tuple[str, ...] = ()


UNBOUNDED = Bounds(memory=sys.maxsize)
"""For work that only a service has to bound."""


DEFAULT_BOUNDS = Bounds()
Formats = Annotated[Mapping[Form, str | None] | None, "local"]


@dataclass(frozen=True)
class QueryResult(Tabular):
    """A whole result. `format` is None, and `content` empty, if none that was asked for suits."""

    form: Form
    format: str | None
    content: bytes = field(repr=False)

    @property
    def media_type(self) -> str:
        """The type of `content`."""
        return MEDIA_TYPES[self.form][self.format or ""]

    @cached_property
    def json(self) -> dict[str, Any]:
        """The result of a SELECT or an ASK in the default format, parsed."""
        return dict(json.loads(self.content))

    def table(self) -> Table:
        """Return the variables, and each solution's values as text. An ASK has one of each."""
        if self.form == "boolean":
            return ["answer"], [[str(self.json["boolean"]).lower()]]
        names = self.json["head"]["vars"]
        return names, [
            [str(solution[name]["value"]) if name in solution else "" for name in names]
            for solution in self.json["results"]["bindings"]
        ]


def query(
    base: KnowledgeBase,
    sparql: str,
    *,
    format: str | None = None,
    default_graphs: Sequence[str] = (),
    named_graphs: Sequence[str] = (),
    formats: Formats = None,
    bounds: Bounds = DEFAULT_BOUNDS,
    progress: Progress = silent,
) -> QueryResult:
    """Answer a SPARQL query. Unless graphs are named, its default graph is the union of all.

    `format` is json, xml, csv or tsv for a SELECT or an ASK, and an RDF extension for a graph;
    without it the result is JSON or Turtle. A query that mentions the classes waits for them.
    Raises `InputError` for a faulty query or a SERVICE that is not allowed, and `LimitError`
    for a runaway one.
    """
    snapshot = base.snapshot()
    path = snapshot.revision.path if snapshot.revision else None
    if snapshot.revision and classes.needs_classes(
        " ".join([sparql, *default_graphs, *named_graphs])
    ):
        path = classes.view_with(snapshot.revision, lambda: class_quads(snapshot, progress))
    chosen = formats or {
        form: next((name for name in known if format in (name, None)), None)
        for form, known in MEDIA_TYPES.items()
    }
    job = _job(snapshot, sparql, default_graphs, named_graphs, bounds)
    form, content = sandbox.run(
        "The query",
        job.answer,
        path and str(path),
        chosen,
        seconds=bounds.seconds,
        memory=bounds.memory,
    )
    if chosen[form] is None and not formats:
        raise InputError(f"This result comes as {', '.join(MEDIA_TYPES[form])}, not as {format}.")
    return QueryResult(form, chosen[form], content)


def update(
    base: KnowledgeBase,
    sparql: str,
    *,
    default_graphs: Sequence[str] = (),
    named_graphs: Sequence[str] = (),
    bounds: Bounds = DEFAULT_BOUNDS,
    progress: Progress = silent,
) -> list[Outcome]:
    """Carry out a SPARQL update whole, or not at all. Return the meshes and targets it changed.

    Triples without a graph are deleted from whichever graph has them, and inserted into the
    graph of the mesh that they are about. Raises `InvalidMeshError` if the update would leave a
    mesh invalid, and otherwise what `query` raises.
    """
    with base.rewrite() as rewrite:
        rewrite.progress = progress
        lent = class_quads(rewrite.before, progress) if classes.needs_classes(sparql) else b""
        job = _job(rewrite.before, sparql, default_graphs, named_graphs, bounds)
        rewrite.hand_over(
            lambda path: sandbox.run(
                "The update", job.update, path, lent, seconds=bounds.seconds, memory=bounds.memory
            )
        )
    return rewrite.outcomes


def class_quads(snapshot: Snapshot, progress: Progress = silent) -> bytes:
    """Return the default classes as N-Quads."""
    iris = dict(zip(snapshot.profiles.names, snapshot.profiles.iris, strict=True))
    if not iris:
        return b""
    found = clustering.default_classes(snapshot, progress)
    members = [[iris[name] for name in group.members] for group in found.classes]
    memberships = {iris[name]: degrees for name, degrees in found.memberships.items()}
    return classes.class_quads(snapshot.iris, members, memberships)


def _job(
    snapshot: Snapshot, sparql: str, default: Sequence[str], named: Sequence[str], bounds: Bounds
) -> Job:
    revision = snapshot.revision
    where = (str(revision.directory), revision.name) if revision else None
    dataset = Dataset(tuple(filter(None, default)), tuple(filter(None, named)))
    return Job(sparql, dataset, snapshot.iris.prefix, where, bounds.services, bounds.memory)

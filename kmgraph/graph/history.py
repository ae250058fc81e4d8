"""What each write replaced or deleted, kept outside the dataset that users can reach.

`history/REVISION.zip` holds `index.json`, one N-Quads file for each mesh, target or graph,
and `shared.nq` with what the base said about their functions and whatever else they mention.
"""

import json
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO, Literal

import pyoxigraph as ox

from kmgraph.errors import StorageError
from kmgraph.graph import revisions
from kmgraph.graph.dataset import Entry, Store, entries, load
from kmgraph.graph.descriptions import described, reachable, shared_graphs
from kmgraph.graph.functions import functions_in
from kmgraph.graph.graphs import graph_named
from kmgraph.graph.intake import Statement
from kmgraph.graph.revisions import Revision
from kmgraph.graph.vocabulary import Iris

_KEYS = "kind", "name", "event", "iri", "graph"
_EVENTS = {True: "replaced", False: "deleted"}


@dataclass(frozen=True)
class Past:
    """A mesh, a target or another graph, as it was until `revision` replaced or deleted it."""

    revision: int
    time: str
    kind: Literal["mesh", "target", "graph"]
    name: str
    event: Literal["replaced", "deleted"]
    iri: str
    graph: str
    archive: Path
    member: str


def write(
    revision: Revision,
    before: Store,
    iris: Iris,
    gone: Mapping[Entry, bool],
    lost: Mapping[str, bool],
) -> None:
    """Keep what a revision drops: the `lost` graphs, and meshes and targets that are `gone`.

    Both say for each whether a new version takes its place.
    """
    listed = [
        (entry.kind, entry.name, _EVENTS[replaced], entry.iri, entry.graph_iri)
        for entry, replaced in gone.items()
    ] + [
        ("graph", name.removeprefix(iris.prefix) or "default", _EVENTS[replaced], name, name)
        for name, replaced in lost.items()
    ]

    def fill(stream: BinaryIO) -> None:
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            now = datetime.now(UTC).isoformat(timespec="seconds")
            index = {"time": now, "entries": [dict(zip(_KEYS, row, strict=True)) for row in listed]}
            archive.writestr("index.json", json.dumps(index))
            for number, row in enumerate(listed):
                archive.writestr(f"{number}.nq", _nquads(_graph(before, graph_named(row[-1]))))
            shared = reachable(before, _mentioned(before, list(gone), iris), shared_graphs(iris))
            archive.writestr("shared.nq", _nquads(shared))

    if listed:
        keep(revision.directory, revision.name, fill)


def keep(directory: Path, revision: str, archive: bytes | Callable[[BinaryIO], None]) -> None:
    """Put one revision's archive in a base's history."""
    (directory / "history").mkdir(exist_ok=True)
    revisions.replace_file(directory / "history" / f"{revision}.zip", archive)


def archive_of(revision: Revision) -> bytes:
    """Return a revision's archive, or nothing if it replaced and deleted nothing."""
    path = revision.directory / "history" / f"{revision.name}.zip"
    return path.read_bytes() if path.exists() else b""


def forget_after(directory: Path, number: int) -> None:
    """Remove the archives of all revisions after one."""
    for later, path in _archives(directory):
        if later > number:
            path.unlink()


def read(revision: Revision) -> Iterator[Past]:
    """Yield all that was replaced or deleted up to a revision, the latest first."""
    for number, path in _archives(revision.directory):
        if number <= revisions.number_of(revision.name):
            index = json.loads(_members(path, "index.json")[0])
            for place, fields in enumerate(index["entries"]):
                yield Past(number, index["time"], **fields, archive=path, member=f"{place}.nq")


def statements(versions: Sequence[Past], now: Store, iris: Iris) -> list[Statement]:
    """Return past meshes and targets, with descriptions of what they mention that `now` lacks."""
    store = Store()
    for path in dict.fromkeys(past.archive for past in versions):
        names = [past.member for past in versions if past.archive == path]
        load(store, b"".join(_members(path, "shared.nq", *names)), bulk=True)
    shared = shared_graphs(iris)
    for quad in [quad for graph in shared for quad in _graph(store, graph)]:
        if any(any(now.quads_for_pattern(quad.subject, None, None, graph)) for graph in shared):
            store.remove(quad)
    quads = described(store, entries(store, "mesh") + entries(store, "target"), iris, whole=False)
    return [(quad.subject, quad.predicate, quad.object) for quad in quads]


def nquads_of(past: Past) -> bytes:
    """Return one past graph."""
    return _members(past.archive, past.member)[0]


def _archives(directory: Path) -> list[tuple[int, Path]]:
    paths = (directory / "history").glob("[0-9]*-*.zip")
    return sorted(((revisions.number_of(path.name), path) for path in paths), reverse=True)


def _members(path: Path, *names: str) -> list[bytes]:
    try:
        with zipfile.ZipFile(path) as archive:
            return [archive.read(name) for name in names]
    except (OSError, zipfile.BadZipFile) as error:
        raise StorageError(f"Cannot read {path}: {error}. Move it out of the base.") from error


def _mentioned(store: Store, gone: Sequence[Entry], iris: Iris) -> set[object]:
    """Return the nodes that the shared graphs may describe. Mostly those are only functions."""
    if any(any(_graph(store, graph)) for graph in shared_graphs(iris) if graph != iris.functions):
        quads = (quad for entry in gone for quad in _graph(store, entry.graph))
        return {node for quad in quads for node in (quad.subject, quad.object)}
    return {ox.NamedNode(iri) for entry in gone for iri in functions_in(store, entry.graph)}


def _graph(store: Store, graph: ox.NamedNode | ox.DefaultGraph) -> Iterator[ox.Quad]:
    return store.quads_for_pattern(None, None, None, graph)


def _nquads(quads: Iterator[ox.Quad]) -> bytes:
    return ox.serialize(quads, format=ox.RdfFormat.N_QUADS) or b""

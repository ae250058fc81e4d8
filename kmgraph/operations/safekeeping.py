"""Nothing lost: the history of replaced and deleted meshes, and backups of a whole base."""

import io
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from kmgraph.errors import ConflictError, InputError, NotFoundError
from kmgraph.formats.file import File
from kmgraph.graph import graphs, revisions, sandbox
from kmgraph.graph import history as archive
from kmgraph.graph.history import Past
from kmgraph.graph.vocabulary import Iris
from kmgraph.knowledge_base import KnowledgeBase, Outcome, Snapshot
from kmgraph.model.names import did_you_mean, fold, nearest, quoted
from kmgraph.operations.results import Download, Output
from kmgraph.progress import Progress, silent

Backup = Annotated[str | os.PathLike[str] | File, "upload"]

_RESTORE_SECONDS = 24 * 3600
_RESTORE_MEMORY = 16 * 10**9


@dataclass(frozen=True)
class PastVersion:
    """A mesh, target or graph as it was until the write `revision` replaced or deleted it."""

    revision: int
    time: str
    kind: str
    name: str
    event: str


def history(base: KnowledgeBase, name: str | None = None) -> list[PastVersion]:
    """List the replaced and deleted versions, the latest first: all, or those of one name."""
    return [
        PastVersion(past.revision, past.time, past.kind, past.name, past.event)
        for past in _past(base.snapshot())
        if name is None or fold(past.name) == fold(name)
    ]


def recover(
    base: KnowledgeBase, names: str | Sequence[str] = (), *, revision: int | None = None
) -> list[Outcome]:
    """Bring meshes, targets or graphs back from the history. What they overwrite goes into it.

    Each comes back as it was before its last change, or before the write numbered `revision`.
    Without names, all that that write replaced or deleted comes back.
    """
    names = [names] if isinstance(names, str) else names
    if not names and revision is None:
        raise InputError("Name what to recover, or the revision to undo. `history` lists both.")
    known = [past for past in _past(base.snapshot()) if revision in (None, past.revision)]
    when = "" if revision is None else f" at revision {revision}"
    if not known:
        raise NotFoundError(f"The history has nothing{when}.")
    latest = {fold(past.name): past for past in reversed(known)}
    for name in names:
        if fold(name) not in latest:
            hint = did_you_mean(nearest(name, (past.name for past in latest.values())))
            raise NotFoundError(f"The history has nothing named {quoted(name)}{when}.{hint}")
    chosen = list(dict.fromkeys(latest[fold(name)] for name in names)) or known
    outcomes = []
    if entries := [past for past in chosen if past.kind != "graph"]:
        with base.write(replace=True) as draft:
            draft.put_triples("The history", archive.statements(entries, draft.before.iris))
        outcomes += draft.outcomes
    if others := [past for past in chosen if past.kind == "graph"]:
        with base.rewrite() as rewrite:
            for past in others:
                rewrite.put_back(past.graph, archive.nquads_of(past))
        outcomes += [Outcome("graph", past.name, "added") for past in others]
    return outcomes


def backup(base: KnowledgeBase, *, output: Output = None) -> Download:
    """Return every graph of the base as N-Quads, at one moment, while others go on using it.

    With `output` the file is streamed there, and the result's content is empty.
    """
    snapshot = base.snapshot()
    if snapshot.revision is None:
        raise NotFoundError(f"There is no base in {base.directory} to back up.")
    if output is None:
        graphs.dump(snapshot.store, stream := io.BytesIO())
        return Download("backup.nq", stream.getvalue())
    with revisions.storage_errors(f"Cannot write {os.fspath(output)}"):
        revisions.replace_file(Path(output), lambda file: graphs.dump(snapshot.store, file))
    return Download(Path(output).name, b"")


def restore(
    base: KnowledgeBase, file: Backup, *, replace: bool = False, progress: Progress = silent
) -> list[Outcome]:
    """Make the base hold a backup and nothing else, once the backup has passed the shapes.

    A base that has content needs `replace`, and keeps its meshes and targets in its history.
    """
    name = file.name if isinstance(file, File) else os.fspath(file)
    source = file.content if isinstance(file, File) else Path(file).absolute()
    room = {"seconds": _RESTORE_SECONDS, "memory": _RESTORE_MEMORY}
    progress(f"Reading {name}", 0, 0)
    prefix = sandbox.run(f"Reading {name}", graphs.prefix_in, name, source, **room)
    with base.rewrite(prefix=prefix) as rewrite:
        iris = rewrite.before.iris
        if not replace and any(rewrite.before.store):
            raise ConflictError(
                "The base is not empty. Use --replace to put the backup in its place."
            )
        rewrite.progress = progress
        old = Iris(prefix) if prefix else iris
        rewrite.hand_over(
            lambda path: sandbox.run(
                f"Reading {name}", graphs.replace_all, path, name, source, old, iris, **room
            )
        )
    return rewrite.outcomes


def _past(snapshot: Snapshot) -> list[Past]:
    return list(archive.read(snapshot.revision)) if snapshot.revision else []

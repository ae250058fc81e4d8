"""Nothing lost: the history of replaced and deleted meshes, and backups of a whole base."""

import io
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from kmgraph.errors import ConflictError, InputError, NotFoundError
from kmgraph.file import File
from kmgraph.graph import graphs, revisions, sandbox
from kmgraph.graph import history as archive
from kmgraph.graph.history import Past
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
    base.check_writable()
    names = [names] if isinstance(names, str) else names
    if not names and revision is None:
        raise InputError("Name what to recover, or the revision to undo. `history` lists both.")
    known = [past for past in _past(base.snapshot()) if revision in (None, past.revision)]
    when = "" if revision is None else f" at revision {revision}"
    if not known:
        raise NotFoundError(f"The history has nothing{when}.")
    chosen = [past for name in names for past in _latest(known, name, when)] or known
    outcomes = []
    if others := [past for past in chosen if past.kind == "graph"]:
        with base.rewrite() as rewrite:
            for past in others:
                rewrite.put_back(past.graph, archive.nquads_of(past))
        outcomes += [Outcome("graph", past.name, "added") for past in others]
    if entries := [past for past in dict.fromkeys(chosen) if past.kind != "graph"]:
        with base.write(replace=True) as draft:
            statements = archive.statements(entries, draft.before.store, draft.before.iris)
            draft.put_triples("The history", statements)
        outcomes = draft.outcomes + outcomes
    return outcomes


def _latest(known: list[Past], name: str, when: str) -> list[Past]:
    """Return what the last write that dropped anything of this name dropped under it."""
    if not (named := [past for past in known if fold(past.name) == fold(name)]):
        hint = did_you_mean(nearest(name, dict.fromkeys(past.name for past in known)))
        raise NotFoundError(f"The history has nothing named {quoted(name)}{when}.{hint}")
    return [past for past in named if past.revision == named[0].revision]


def backup(base: KnowledgeBase, *, output: Output = None) -> Download:
    """Return every graph of the base as N-Quads, at one moment, while others go on using it.

    With `output` the file is streamed there, and the result's content is empty.
    """
    snapshot = base.snapshot()
    if snapshot.revision is None:
        raise NotFoundError(f"There is no base in {base.location} to back up.")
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
        if prefix not in (None, own := rewrite.before.iris.prefix):
            raise ConflictError(
                f"The backup's IRIs start with {prefix}, and this base's with {own}. "
                "Restore it into a new folder or an empty store, without --prefix."
            )
        if not replace and any(rewrite.before.store):
            raise ConflictError(
                "The base is not empty. Use --replace to put the backup in its place."
            )
        rewrite.progress = progress
        rewrite.hand_over(
            lambda path: sandbox.run(
                f"Reading {name}", graphs.replace_all, path, name, source, **room
            )
        )
    return rewrite.outcomes


def _past(snapshot: Snapshot) -> list[Past]:
    return list(archive.read(snapshot.revision)) if snapshot.revision else []

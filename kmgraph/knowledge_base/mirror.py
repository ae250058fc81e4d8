"""This machine's copy of a base that lives in a SPARQL server.

The copy is an ordinary base in the user's cache folder, so reads and the gate work as they do on
any other. It is used only after the server has named its latest write, and it can be deleted.
"""

import fcntl
import hashlib
import logging
import secrets
import shutil
import socket
import threading
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import platformdirs

from kmgraph.errors import StorageError
from kmgraph.graph import extraction, history, revisions
from kmgraph.graph.dataset import CLASSES, Entry, label
from kmgraph.graph.graphs import graph_named, name_of
from kmgraph.graph.remote import packs
from kmgraph.graph.remote.endpoint import Endpoint
from kmgraph.graph.remote.lease import Lease
from kmgraph.graph.remote.log import Log, Record
from kmgraph.graph.remote.turn import Turn
from kmgraph.graph.revisions import Revision
from kmgraph.graph.staging import Stage
from kmgraph.graph.vocabulary import TYPE, Iris
from kmgraph.knowledge_base.change import Share
from kmgraph.knowledge_base.snapshot import PROFILES, Snapshot
from kmgraph.model.profiles import Profiles

_ORIGIN = "origin"
"""The file in a revision's cache that names the server's write which it copies."""


class Mirror:
    """The copy of the base at one URL. A base that replaces it there gets a folder of its own."""

    def __init__(self, url: str) -> None:
        self._endpoint = Endpoint(url)
        self._log = Log(self._endpoint)
        self.name = self._endpoint.name
        key = hashlib.sha256(self.name.encode()).hexdigest()[:16]
        self._root = platformdirs.user_cache_path("kmgraph") / "mirrors" / key
        self._thread = threading.local()
        head = self._log.head()
        self.prefix = head.prefix if head else None
        """The base's prefix when it was opened."""
        self.directory = self._folder(head)

    def refresh(self) -> Path:
        """Bring the copy up to the server's latest write, and return its folder."""
        if writing := getattr(self._thread, "writing", None):
            return Path(writing)
        head = self._log.head()
        while head and _origin(folder := self._folder(head)) != head.revision:
            self._make_root()
            with revisions.writing(folder):
                head = self._fetch(folder)
        self.directory = folder = self._folder(head)
        return folder

    @contextmanager
    def writing(self) -> Iterator[tuple[Path, Share]]:
        """Wait to be the only writer anywhere. Yield the folder, and the way to store a change."""
        with self._alone() as owner, Lease(self._endpoint, owner) as lease:
            self.refresh()
            turn = Turn(self._endpoint, lease)
            folder = self._root / turn.base

            def share(before: Snapshot, revision: Revision, graphs: Collection[str]) -> None:
                if (turn.head and turn.head.revision) != _origin(folder):
                    raise StorageError(f"The copy in {folder} changed meanwhile. Try again.")
                _note_origin(revision, revision.name)
                turn.store(before.store, revision, before.iris.prefix, graphs)

            self._thread.writing = folder
            try:
                with revisions.writing(folder):
                    yield folder, share
            except StorageError:
                if not turn.is_stored:  # Otherwise only the copy failed, and it can be fetched.
                    raise
            finally:
                self._thread.writing = None
                if not turn.head:
                    shutil.rmtree(folder, ignore_errors=True)
            self._show(turn)

    def _show(self, turn: Turn) -> None:
        try:
            if turn.is_behind and (now := revisions.current(self.refresh())):
                turn.show(now[1].store)
        except StorageError as error:
            logging.getLogger("kmgraph").warning(
                "The write is stored, but other SPARQL clients may not see all of it until the "
                "next write. %s",
                error,
            )

    def _fetch(self, folder: Path) -> Record | None:
        """Copy the latest write if it belongs in this folder, and return it."""
        head = self._log.head()
        if head and self._folder(head) == folder and _origin(folder) != head.revision:
            try:
                with revisions.storage_errors(f"Cannot keep a copy of the base in {folder}"):
                    self._copy(head, folder)
            except StorageError:
                # A write that repacks the base removes the packs that were being fetched.
                if not (now := self._log.head()) or now.start == head.start:
                    raise
                return now
        return head

    def _copy(self, head: Record, folder: Path) -> None:
        origin = _origin(folder)
        known = revisions.number_of(origin) if origin else 0
        news = self._log.since(head, known + 1)
        if news[-1].parent != origin:  # The server went back to an earlier state.
            news, known = self._log.since(head, 1), 0
        local = revisions.current(folder) if known >= head.start else None
        before = Snapshot(Iris(head.prefix), local[1] if local else None)
        history.forget_after(folder, known)
        kept = [record for record in news if record.parts["history"]]
        for record, content in zip(kept, self._log.download(kept, "history"), strict=True):
            history.keep(folder, record.revision, content)
        with closing(Stage(folder, before.revision, head.number)) as stage:
            needed = [record for record in news if record.number >= head.start]
            graphs = packs.unpack(self._log.download(needed, "pack"), stage)

            def prepare(revision: Revision) -> None:
                _note_origin(revision, head.revision)
                if before.has_cached(PROFILES):
                    profiles = _profiles_after(before, Snapshot(before.iris, revision), graphs)
                    revision.remember(PROFILES, profiles.to_bytes())

            stage.publish(head.prefix, prepare)

    @contextmanager
    def _alone(self) -> Iterator[str]:
        """Wait for this machine's other writers. Yield a name that only its writers have."""
        self._make_root()
        with revisions.storage_errors(f"Cannot write to {self._root}"):
            lock = (self._root / "writer.lock").open("a+")
        with lock:
            with revisions.storage_errors(f"Cannot write to {self._root}"):
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not lock.seek(0, 2):
                    print(secrets.token_hex(16), file=lock, flush=True)
                lock.seek(0)
                name = f"{socket.gethostname()} {self._root} {lock.read()}"
            yield hashlib.sha256(name.encode()).hexdigest()[:16]

    def _make_root(self) -> None:
        doing = "Set XDG_CACHE_HOME to a folder that can take a copy of the base"
        with revisions.storage_errors(doing):
            self._root.mkdir(0o700, parents=True, exist_ok=True)

    def _folder(self, head: Record | None) -> Path:
        return self._root / (head.base if head else "none")


def _profiles_after(before: Snapshot, after: Snapshot, graphs: Collection[str]) -> Profiles:
    """Return the arrays of `after`, reading only the graphs in which it differs from `before`."""
    store, catalogue = after.store, after.catalogue
    gone = {entry.iri for name in graphs if (entry := before.by_graph.get(name))}
    found = []
    for name in graphs:
        graph: Any = graph_named(name)
        for node, *_ in store.quads_for_pattern(None, TYPE, CLASSES["mesh"], graph):
            mesh = Entry("mesh", label(store, node, graph), name_of(node), name)
            layers = extraction.read_layers(store, mesh)
            found.append(extraction.read_profile(store, mesh, catalogue, layers))
    return before.unjoined.changed(gone, found, catalogue.width)


def _origin(folder: Path) -> str | None:
    """Return the server's name for the write that a copy has reached."""
    with suppress(OSError, ValueError):
        if head := revisions.read_head(folder):
            name = (folder / "cache" / head.revision / _ORIGIN).read_text()
            return name if revisions.NAME.fullmatch(name) else None
    return None


def _note_origin(revision: Revision, name: str) -> None:
    revision.cache.mkdir(parents=True, exist_ok=True)
    revisions.replace_file(revision.cache / _ORIGIN, name.encode())

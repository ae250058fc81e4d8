"""A base of meshes, in a folder or in a SPARQL server."""

import copy
import os
import re
import threading
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

from kmgraph.errors import InputError, ReadOnlyError
from kmgraph.graph import revisions
from kmgraph.graph.vocabulary import DEFAULT_PREFIX, Iris
from kmgraph.knowledge_base.change import Change, Share
from kmgraph.knowledge_base.draft import Draft
from kmgraph.knowledge_base.rewrite import Rewrite
from kmgraph.knowledge_base.snapshot import Snapshot
lazy from kmgraph.knowledge_base.mirror import Mirror

_HOST_AND_PORT = re.compile(r"[\w.-]+:\d{2,5}(/|$)")


class KnowledgeBase:
    """A base that any number of threads and processes can use at once.

    `location` is a folder, or the URL of a SPARQL server that several machines can share. The
    first write creates the base, with its own IRIs under `prefix`. It holds nothing that needs
    closing, though it can be used in a `with` block.
    """

    writable = True

    def __init__(self, location: str | os.PathLike[str], *, prefix: str | None = None) -> None:
        self._mirror: Mirror | None = None
        if "://" in (given := os.fspath(location)):
            self._mirror = Mirror(given)
            self.location, known = self._mirror.name, self._mirror.prefix
        elif _HOST_AND_PORT.match(given) and not Path(given).exists():
            raise InputError(f"Write a server as http://{given}, or a folder as ./{given}.")
        else:
            self.location = str(Path(given).expanduser().absolute())
            head = revisions.read_head(self.directory)
            known = head.prefix if head else None
        if known and prefix and known != prefix:
            raise InputError(f"This base has the prefix {known}, which cannot be changed.")
        self._prefix = prefix
        self._blank = Snapshot(Iris(prefix or DEFAULT_PREFIX))
        self._latest = [self._blank]  # A list, which read-only views share.
        self._lock = threading.Lock()

    @property
    def directory(self) -> Path:
        """The base's folder, or that of this machine's copy of a base in a server."""
        return self._mirror.directory if self._mirror else Path(self.location)

    def __repr__(self) -> str:
        return f"kmgraph.open({self.location!r})"

    def __enter__(self) -> KnowledgeBase:
        return self

    def __exit__(self, *error: object) -> None:
        self._latest[0] = self._blank

    def snapshot(self) -> Snapshot:
        """Return the base as it is now. Later writes, by anyone, do not change a snapshot."""
        directory = self._mirror.refresh() if self._mirror else self.directory
        with self._lock:
            head, known = revisions.read_head(directory), self._latest[0].revision
            if not (head and known and head.revision == known.name):
                now = revisions.current(directory)
                self._latest[0] = Snapshot(Iris(now[0].prefix), now[1]) if now else self._blank
            return self._latest[0]

    def read_only(self) -> KnowledgeBase:
        """Return the same base, refusing every write with `ReadOnlyError`."""
        view = copy.copy(self)
        view.writable = False
        return view

    def check_writable(self) -> None:
        """Raise `ReadOnlyError` if a write would be refused."""
        if not self.writable:
            raise ReadOnlyError("The base is open for reading only.")

    @contextmanager
    def write(
        self, *, replace: bool = False, versions: Collection[str] = (), dry_run: bool = False
    ) -> Iterator[Draft]:
        """Yield a draft. Its changes are stored together when the block ends, or not at all.

        Raises `InvalidMeshError` if they break a rule, and `ConflictError` if they would
        overwrite something different without `replace`. Given `versions`, it may overwrite or
        delete only those, and raises `StaleError` otherwise. A `dry_run` stores nothing.
        """
        with nullcontext(Change(self.snapshot(), None)) if dry_run else self._change() as change:
            yield (draft := Draft(change, replace=replace, versions=versions))
            draft.commit()

    @contextmanager
    def rewrite(self, *, prefix: str | None = None) -> Iterator[Rewrite]:
        """Like `write`, for changes to graphs and triples. A base that is new gets `prefix`."""
        with self._change(prefix) as change:
            yield (rewrite := Rewrite(change))
            rewrite.commit()

    @contextmanager
    def _change(self, prefix: str | None = None) -> Iterator[Change]:
        self.check_writable()
        with (
            self._writing() as (directory, share),
            revisions.storage_errors(
                f"Cannot write to the base in {directory}, which is unchanged"
            ),
        ):
            before = self.snapshot()
            if prefix and not before.revision and not self._prefix:
                before = Snapshot(Iris(prefix))
            with closing(Change(before, directory, share)) as change:
                del before
                yield change
            self.snapshot()  # Lets go of the old revision, so that it can be removed.

    @contextmanager
    def _writing(self) -> Iterator[tuple[Path, Share | None]]:
        if self._mirror:
            with self._mirror.writing() as turn:
                yield turn
        else:
            with revisions.writing(self.directory):
                yield self.directory, None

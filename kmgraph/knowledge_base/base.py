"""A base of meshes in a folder."""

import os
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from kmgraph.errors import InputError
from kmgraph.graph import revisions
from kmgraph.graph.vocabulary import DEFAULT_PREFIX, Iris
from kmgraph.knowledge_base.draft import Draft
from kmgraph.knowledge_base.snapshot import Snapshot


class KnowledgeBase:
    """A base that any number of threads and processes can use at once.

    The first write creates it, with its own IRIs under `prefix`. It holds nothing that needs
    closing, though it can be used in a `with` block.
    """

    def __init__(self, directory: str | os.PathLike[str], *, prefix: str | None = None) -> None:
        if "://" in os.fspath(directory):
            raise InputError(
                f"{os.fspath(directory)} is a URL. A base is a folder on this machine."
            )
        self.directory = Path(directory).expanduser().absolute()
        self._blank = Snapshot(Iris(prefix or DEFAULT_PREFIX))
        self._latest = self._blank
        self._lock = threading.Lock()
        head = revisions.read_head(self.directory)
        if head and prefix and head.prefix != prefix:
            raise InputError(f"This base has the prefix {head.prefix}, which cannot be changed.")

    def __repr__(self) -> str:
        return f"kmgraph.open({str(self.directory)!r})"

    def __enter__(self) -> "KnowledgeBase":
        return self

    def __exit__(self, *error: object) -> None:
        self._latest = self._blank

    def snapshot(self) -> Snapshot:
        """Return the base as it is now. Later writes, by anyone, do not change a snapshot."""
        with self._lock:
            head, known = revisions.read_head(self.directory), self._latest.revision
            if not (head and known and head.revision == known.name):
                now = revisions.current(self.directory)
                self._latest = Snapshot(Iris(now[0].prefix), now[1]) if now else self._blank
            return self._latest

    @contextmanager
    def write(self, *, replace: bool = False, dry_run: bool = False) -> Iterator[Draft]:
        """Yield a draft. Its changes are stored together when the block ends, or not at all.

        Raises `InvalidMeshError` if they break a rule, and `ConflictError` if they would
        overwrite something different without `replace`. A `dry_run` checks, and stores nothing.
        """
        if dry_run:
            yield (draft := Draft(self.snapshot(), None, replace=replace))
            draft.commit()
            return
        doing = f"Cannot write to the base in {self.directory}, which is unchanged"
        with revisions.writing(self.directory), revisions.storage_errors(doing):
            with closing(Draft(self.snapshot(), self.directory, replace=replace)) as draft:
                yield draft
                draft.commit()
            self.snapshot()  # Lets go of the old revision, so that it can be removed.

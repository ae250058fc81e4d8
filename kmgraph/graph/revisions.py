"""A base on disk: a series of Oxigraph stores that never change once they are published.

    base.json            the format version, the IRI prefix and the current revision
    revisions/NAME/      an Oxigraph store; it shares unchanged files with the one before
    cache/NAME/          what was computed from that revision; safe to delete
    write.lock           held by the one writer; empty until the first write is done

A writer changes a hard-linked copy of the current revision, then publishes it by replacing
`base.json`. So a write is whole or absent whenever it is cut off, and any number of processes
read while one writes. Readers hold a shared lock on their revision, which keeps it on disk.
"""

import fcntl
import json
import os
import re
import secrets
import shutil
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from kmgraph.errors import StorageError
from kmgraph.graph.dataset import Store

FORMAT = 1

_REVISION = re.compile(r"[0-9]+-[0-9a-f]{12}")


@dataclass(frozen=True)
class Head:
    """What `base.json` holds."""

    format: int
    prefix: str
    revision: str


class Revision:
    """One state of a base. It stays on disk for as long as this object lives."""

    def __init__(self, directory: Path, name: str) -> None:
        self.name = name
        self.path = directory / "revisions" / name
        self.cache = directory / "cache" / name
        descriptor = os.open(self.path, os.O_RDONLY)
        weakref.finalize(self, os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_SH)
        self.path.stat()  # It may have been removed while this process waited for the lock.

    @cached_property
    def store(self) -> Store:
        """The store, for reading."""
        with storage_errors(f"Cannot open the store in {self.path}"):
            return Store.read_only(str(self.path))

    def remember(self, name: str, content: bytes) -> None:
        """Put a file in this revision's cache, if the disk takes it."""
        with suppress(OSError):
            self.cache.mkdir(parents=True, exist_ok=True)
            _replace(self.cache / name, content)


def read_head(directory: Path) -> Head | None:
    """Return the head of the base in a directory, or None if nothing was written there yet."""
    path = directory / "base.json"
    try:
        fields = json.loads(path.read_bytes())
        if fields["format"] != FORMAT:
            raise StorageError(
                f"The base in {directory} has format {fields['format']}, and this kmgraph reads "
                f"format {FORMAT}. Upgrade kmgraph to open it."
            )
        return Head(**fields)
    except FileNotFoundError:
        return None
    except NotADirectoryError:
        raise StorageError(f"{directory} is a file. A base is a folder.") from None
    except (OSError, ValueError, TypeError, KeyError) as error:
        raise StorageError(f"Cannot read {path}: {error}. Restore it from a backup.") from error


def current(directory: Path) -> tuple[Head, Revision] | None:
    """Return the head and its revision, or None for a base that does not exist yet."""
    while head := read_head(directory):
        try:
            return head, Revision(directory, head.revision)
        except OSError as error:
            if read_head(directory) == head:
                raise StorageError(f"Cannot open the base in {directory}: {error}.") from error
    return None


@contextmanager
def writing(directory: Path) -> Iterator[None]:
    """Wait to be the only writer. Afterwards remove the revisions that nobody reads."""
    with storage_errors(f"Cannot write to the base in {directory}"):
        (directory / "revisions").mkdir(parents=True, exist_ok=True)
        lock = (directory / "write.lock").open("a")
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if read_head(directory) is None and os.fstat(lock.fileno()).st_size:
            raise StorageError(
                f"The base in {directory} has lost its base.json. Restore that file."
            )
        try:
            yield
            if read_head(directory) and not lock.tell():
                lock.write("This folder holds a kmgraph base.\n")
        finally:
            _sweep(directory)


def branch(directory: Path, parent: Revision | None) -> Path:
    """Start the next revision as a copy of `parent`, and return its folder."""
    number = int(parent.name.partition("-")[0]) + 1 if parent else 1
    path = directory / "revisions" / f"{number}-{secrets.token_hex(6)}"
    if parent:
        parent.store.backup(path)
    return path


def publish(directory: Path, prefix: str, revision: Revision) -> None:
    """Make a revision the current one. Its store must be flushed and closed."""
    _sync(revision.path)
    _sync(revision.path.parent)
    head = Head(FORMAT, prefix, revision.name)
    _replace(directory / "base.json", json.dumps(asdict(head), indent=1).encode() + b"\n")
    _sync(directory)


@contextmanager
def storage_errors(doing: str) -> Iterator[None]:
    """Report a failure of the disk or of the store as a `StorageError`."""
    try:
        yield
    except (OSError, RuntimeError) as error:
        raise StorageError(f"{doing}: {error}.") from error


def _sweep(directory: Path) -> None:
    head = read_head(directory)
    for path in (directory / "revisions").iterdir():
        if _REVISION.fullmatch(path.name.removesuffix(".tmp")) and not (
            head and path.name == head.revision
        ):
            with suppress(OSError), _opened(path) as descriptor:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(directory / "cache" / path.name, ignore_errors=True)
                shutil.rmtree(path)


def _replace(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.{secrets.token_hex(6)}")
    try:
        draft.write_bytes(content)
        _sync(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _sync(path: Path) -> None:
    with _opened(path) as descriptor:
        os.fsync(descriptor)


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)

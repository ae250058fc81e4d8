"""A base on disk: a series of Oxigraph stores that never change once they are published.

    base.json            the format version, the IRI prefix and the current revision
    revisions/NAME/      an Oxigraph store; it shares unchanged files with the one before
    cache/NAME/          what was computed from that revision; safe to delete
    history/NAME.zip     what that revision replaced or deleted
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
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from kmgraph.errors import StorageError
from kmgraph.graph.dataset import Store

FORMAT = 1

NAME = re.compile(r"[0-9]+-[0-9a-f]{12}")


@dataclass(frozen=True)
class Head:
    """What `base.json` holds."""

    format: int
    prefix: str
    revision: str


class Revision:
    """One state of a base. It stays on disk for as long as this object lives."""

    def __init__(self, directory: Path, name: str) -> None:
        self.directory, self.name = directory, name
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
            replace_file(self.cache / name, content)


def size_of(store: Path) -> int:
    """Return the bytes that a store takes on disk."""
    return sum(file.stat().st_size for file in store.iterdir())


def number_of(revision: str) -> int:
    """Return a revision's place in the series, from its name."""
    return int(revision.partition("-")[0])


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
            raise StorageError(f"The base in {directory} has lost its base.json. Restore it.")
        with storage_errors(f"Cannot write to the base in {directory}"):
            _sweep(directory)
        try:
            yield
        finally:
            with suppress(OSError):
                if read_head(directory) and not lock.tell():
                    os.write(lock.fileno(), b"This folder holds a kmgraph base.\n")
            _sweep(directory)


def branch(directory: Path, parent: Revision | None, number: int | None = None) -> Path:
    """Start the next revision, or that of a `number`, as a copy of `parent`. Return its folder."""
    number = number or (number_of(parent.name) + 1 if parent else 1)
    path = directory / "revisions" / f"{number}-{secrets.token_hex(6)}"
    if parent:
        parent.store.backup(path)
    return path


def publish(directory: Path, prefix: str, revision: Revision) -> None:
    """Make a revision the current one. Its store must be flushed and closed."""
    _sync(revision.path)
    _sync(revision.path.parent)
    head = Head(FORMAT, prefix, revision.name)
    replace_file(directory / "base.json", json.dumps(asdict(head), indent=1).encode() + b"\n")


@contextmanager
def storage_errors(doing: str) -> Iterator[None]:
    """Report a failure of the disk or of the store as a `StorageError`."""
    try:
        yield
    except (OSError, RuntimeError) as error:
        raise StorageError(f"{doing}: {error}.") from error


def _sweep(directory: Path) -> None:
    """Remove old revisions that nobody reads, and all that unfinished writes left behind."""
    head = read_head(directory)
    for path in (directory / "revisions").iterdir():
        name = path.name.removesuffix(".tmp")
        if NAME.fullmatch(name) and not (head and name == head.revision):
            if not head or number_of(name) > number_of(head.revision):
                for unpublished in (directory / "history").glob(f"*{name}.zip*"):
                    unpublished.unlink()
            with suppress(OSError), _opened(path) as descriptor:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(directory / "cache" / name, ignore_errors=True)
                shutil.rmtree(path)


def replace_file(path: Path, content: bytes | Callable[[BinaryIO], object]) -> None:
    """Write a file whole or not at all, from bytes or by a function that is given the stream."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(6)}")
    try:
        with draft.open("wb") as stream:
            stream.write(content) if isinstance(content, bytes) else content(stream)
        _sync(draft)
        draft.replace(path)
        _sync(path.parent)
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

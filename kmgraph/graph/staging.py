"""The next revision of a base, while it is written."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from kmgraph.graph import revisions
from kmgraph.graph.dataset import Graph, Store, load
from kmgraph.graph.revisions import Revision

_BULK_BYTES = 2_000_000
"""From this size on, the bulk loader is faster than a transaction."""

_CHUNK_BYTES = 64_000_000
"""How much text goes to the bulk loader at once. Its memory grows with that."""


class Stage:
    """A private copy of the store. Loading runs on a second thread, beside the caller's checks."""

    def __init__(self, directory: Path, parent: Revision | None, number: int | None = None) -> None:
        self._directory = directory
        self.path = revisions.branch(directory, parent, number)
        self._inherited = revisions.size_of(parent.path) if parent else 0
        self._loaded = 0
        self._stores: list[Store] = []
        self._loader = ThreadPoolExecutor(1)
        self._loading: Future[None] | None = None
        self._waiting = bytearray()

    def add(self, nquads: bytes) -> None:
        """Add quads. They are in the store by the time that `store` returns it."""
        self._waiting += nquads
        self._loaded += len(nquads)
        if len(self._waiting) >= _CHUNK_BYTES:
            self._load()

    def drop(self, graph: Graph) -> None:
        """Remove a graph that was stored before this write. Call it before adding its successor."""
        self._open().remove_graph(graph)

    def store(self) -> Store:
        """Return the store with all changes so far. Keep no reference to it past `close`."""
        self._load()
        self._wait()
        return self._open()

    def publish(self, prefix: str, prepare: Callable[[Revision], None]) -> None:
        """Make this the current revision, after `prepare` has filled its cache."""
        self.store().flush()
        if self._loaded > max(_BULK_BYTES, self._inherited):
            # Or else reads search overlapping files, until some small write has to wait for this.
            self.store().optimize()
        self.close()
        revision = Revision(self._directory, self.path.name)
        prepare(revision)
        revisions.publish(self._directory, prefix, revision)

    def close(self) -> None:
        """Let go of the store. Oxigraph closes it when the last reference goes."""
        self._loader.shutdown()
        self._stores.clear()

    def _open(self) -> Store:
        """Open the store as late as possible, so that a worker process can change it first."""
        if not self._stores:
            self._stores.append(Store(self.path))
        return self._stores[0]

    def _load(self) -> None:
        if self._waiting:
            self._wait()
            text, self._waiting = bytes(self._waiting), bytearray()
            bulk = len(text) >= _BULK_BYTES
            self._loading = self._loader.submit(load, self._open(), text, bulk=bulk)

    def _wait(self) -> None:
        loading, self._loading = self._loading, None
        if loading:
            loading.result()

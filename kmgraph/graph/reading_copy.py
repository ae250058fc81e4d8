"""A worker's view of a published store, which moves into memory once that would have paid off.

Oxigraph answers three to five times faster from memory. A copy takes time and room, so it is made
only of a small store, in the background, after queries have used as much time as copying needs.
"""

import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import pyoxigraph as ox

from kmgraph.graph.dataset import Store, load
from kmgraph.graph.revisions import size_of

_COPY_SECONDS_PER_BYTE = 1e-8
_MEMORY_SHARE = 1 / 8
"""The largest store to copy, by its size on disk, as a share of what a query may use."""

_PAGED = re.compile("limit|offset", re.IGNORECASE)


class _View:
    def __init__(self, path: str | None) -> None:
        self.disk = Store.read_only(path) if path else Store()
        self.size = size_of(Path(path)) if path else 0
        self.memory: Store | None = None
        self.seconds = 0.0
        self.is_copying = False

    def copy(self) -> None:
        store = Store()
        load(store, self.disk.dump(format=ox.RdfFormat.N_QUADS) or b"", bulk=True)
        for graph in self.disk.named_graphs():
            store.add_graph(graph)
        self.memory = store


_view = lru_cache(maxsize=2)(_View)


@contextmanager
def store_for(path: str | None, query: str, memory: int) -> Iterator[Store]:
    """Yield the store to run a query on.

    The two stores order results differently, so the pages of one result always come from disk.
    """
    view, start = _view(path), time.monotonic()
    yield view.disk if view.memory is None or _PAGED.search(query) else view.memory
    view.seconds += time.monotonic() - start
    pays = view.seconds > view.size * _COPY_SECONDS_PER_BYTE and view.size < memory * _MEMORY_SHARE
    if pays and not view.is_copying:
        view.is_copying = True
        threading.Thread(target=view.copy, daemon=True).start()

"""The graphs that one write changed, exactly as kmgraph has them.

Servers rename blank nodes and rewrite literals, so a pack travels as compressed text. Its first
line lists the graphs to show to other clients. Each graph follows as a line with its name and its
length, which is null if it was dropped, and then its N-Triples.
"""

import gzip
import io
import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import pyoxigraph as ox

from kmgraph.errors import StorageError
from kmgraph.graph.dataset import Store
from kmgraph.graph.graphs import DEFAULT, graph_named, has_graph
from kmgraph.graph.staging import Stage


def text_of(store: Store, name: str) -> bytes | None:
    """Return a graph as N-Triples, or None if the store has no such graph."""
    if not has_graph(store, name):
        return None
    return store.dump(format=ox.RdfFormat.N_TRIPLES, from_graph=graph_named(name))


def pack(store: Store, names: Iterable[str], to_show: Sequence[str]) -> bytes:
    """Return a pack of some graphs."""
    with gzip.GzipFile(fileobj=(packed := io.BytesIO()), mode="wb", compresslevel=3) as stream:
        stream.write(json.dumps(to_show).encode() + b"\n")
        for name in names:
            text = text_of(store, name)
            stream.write(json.dumps([name, None if text is None else len(text)]).encode() + b"\n")
            stream.write(text or b"")
    return packed.getvalue()


def to_show(packed: bytes) -> list[str]:
    """Return the graphs that the server's other clients had yet to get when a pack was made."""
    with _opened(packed) as stream:
        return list(json.loads(stream.readline()))


def unpack(packs: Iterable[bytes], stage: Stage) -> set[str]:
    """Give each graph its state in the first pack that has it. Return the graphs' names."""
    seen, empty = set[str](), []
    for packed in packs:
        for name, text in _graphs(packed):
            if name not in seen:
                seen.add(name)
                stage.drop(graph := graph_named(name))
                if text:
                    # In N-Triples a line break only ever ends a triple.
                    ending = b" .\n" if name == DEFAULT else f" {graph} .\n".encode()
                    stage.add(text.replace(b" .\n", ending))
                elif text is not None:
                    empty.append(graph)
    for graph in empty:
        stage.store().add_graph(graph)
    return seen


def _graphs(packed: bytes) -> Iterator[tuple[str, bytes | None]]:
    with _opened(packed) as stream:
        stream.readline()
        while line := stream.readline():
            name, length = json.loads(line)
            yield name, None if length is None else stream.read(length)


@contextmanager
def _opened(packed: bytes) -> Iterator[gzip.GzipFile]:
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(packed)) as stream:
            yield stream
    except (OSError, EOFError, ValueError, zlib.error) as error:
        summary = f"A write in the shared store is damaged: {error}. Restore it from a backup."
        raise StorageError(summary) from None

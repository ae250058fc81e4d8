"""A base in each SPARQL server, beside the same base in a folder. It needs `virtuoso-t`."""

import os
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from unittest import mock

import kmgraph
from benchmarks import bases
from benchmarks.timing import Comparison, require, timed
from tests import servers

MESHES = 1000


def run() -> Iterator[Comparison]:
    """Yield the times of an import, a first read, a small write and a selection."""
    starts = {"Oxigraph": servers.oxigraph, "Virtuoso": partial(servers.virtuoso, rows=10_000)}
    with bases.folder() as folder:
        local, best = _times(str(folder / "base"), folder)
    for name, start in starts.items():
        with (
            bases.folder() as folder,
            start(folder) as server,
            mock.patch.dict(os.environ, server.environment),
        ):
            shared, found = _times(server.url, folder)
        require(found == best, f"the ranking in {name}")
        for job, seconds in shared.items():
            yield Comparison(f"{job}, {MESHES:,} meshes in {name}", seconds, "A folder", local[job])


def _times(location: str, folder: Path) -> tuple[dict[str, float], object]:
    def machine(name: str) -> kmgraph.KnowledgeBase:
        with mock.patch.dict(os.environ, XDG_CACHE_HOME=str(folder / name)):
            return kmgraph.open(location)

    writer, reader, seeds = machine("writer"), machine("reader"), count(1)
    files = [bases.meshes(MESHES), bases.target()]
    select = partial(kmgraph.select, reader, saved="Example target")

    def write() -> object:
        return kmgraph.import_(writer, bases.meshes(1, next(seeds)), replace=True)

    once = partial(timed, runs=1, warm_up=False)
    times = {
        "Import": once(lambda: kmgraph.import_(writer, files))[0],
        "A machine's first selection": once(select)[0],
        "Replace one mesh": timed(write)[0],
        "Replace one mesh and select elsewhere": timed(lambda: (write(), select()))[0],
    }
    times["Select"], found = timed(select)
    return times, found.ranking

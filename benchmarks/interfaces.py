"""The main operations through Python, the command line, HTTP and their pages, on five bases.

Each figure is the best of three calls after one to warm up, or one call if that was slow. So
Python, HTTP and pages show steady use, and the command line a cold process on a warm disk.
"""

import json
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import kmgraph
from benchmarks import bases
from benchmarks.matching import DATA
from benchmarks.servers import Server, kmgraph_on
from benchmarks.timing import Comparison, markdown, timed
from kmgraph.web.api import ENDPOINTS

SHEETS = "dynamics-processes.csv", "browsers.csv"
SAVED = "Example target"
_SLOW_SECONDS = 2


@dataclass(frozen=True)
class Call:
    """One operation, with its keywords for Python and HTTP, and its arguments as a command."""

    name: str
    page: str
    keywords: dict[str, Any] = field(default_factory=dict)
    arguments: tuple[str, ...] = ()


def calls(first: str, second: str) -> list[Call]:
    """Return the operations to time, given two meshes of the base."""
    saved, aimed, query = {"saved": SAVED}, ("--saved", SAVED), urlencode({"saved": SAVED})
    pair, sparql = urlencode({"mesh": [first, second]}, True), "SELECT ?m { ?m a km:Mesh } LIMIT 9"
    return [
        Call("list", "/"),
        Call("show", f"/mesh?{urlencode({'name': first})}", {"mesh": first}, (first,)),
        Call("compare", f"/compare?{pair}", {"first": first, "second": second}, (first, second)),
        Call("cluster", "/classes"),
        Call("heat-map", "/similarity"),
        Call("select", f"/select?{query}", saved | {"top": 10}, (*aimed, "--top", "10")),
        Call("explain", f"/decision?{query}", saved, aimed),
        Call("combine", f"/combine?{query}", saved | {"at_most": 2}, (*aimed, "--at-most", "2")),
        Call("rules", "/rules"),
        Call("cases", "/cases"),
        Call("query", f"/query?{urlencode({'query': sparql})}", {"sparql": sparql}, (sparql,)),
    ]


def run() -> Iterator[Comparison]:
    """Print a table of milliseconds. There is no peer, so nothing is yielded."""
    columns = {}
    with bases.folder() as folder:
        kmgraph.load_example(kmgraph.open(folder / "Example"))
        places = [folder / "Example"]
        if DATA.is_dir():
            places += (_real(name, folder) for name in SHEETS)
        for place in places:
            columns[place.name] = _times(place)
    for count in (1_000, 10_000):
        columns[f"{count:,} meshes"] = _times(bases.stored(count).directory)
    rows = [(name, *(times[name] for times in columns.values())) for name in columns["Example"]]
    print(markdown([("Operation", *columns), *rows]), end="\n\n")
    yield from ()


def _real(name: str, folder: Path) -> Path:
    """Import a real sheet, with a target that asks for every tenth function."""
    base = kmgraph.open(folder / name)
    kmgraph.import_(base, DATA / "sheets" / name)
    wanted = (kmgraph.Requirement(f.name, 1) for f in kmgraph.functions(base)[::10])
    kmgraph.save_target(base, kmgraph.Target(tuple(wanted), "coverage", SAVED))
    return base.directory


def _times(directory: Path) -> dict[str, str]:
    base, found = kmgraph.open(directory), {}
    meshes = kmgraph.list(base)
    with kmgraph_on(directory) as server:
        for call in calls(meshes[0].name, meshes[-1].name):
            print(f"Timing {call.name} on {len(meshes)} meshes", file=sys.stderr)
            command = bases.KMGRAPH, "--base", directory, call.name, *call.arguments
            ways = (
                partial(getattr(kmgraph, call.name.replace("-", "_")), base, **call.keywords),
                partial(bases.command, *command),
                partial(_ask, server, call),
                partial(server.request, call.page),
            )
            found[call.name] = " / ".join(f"{_seconds(way) * 1000:.0f}" for way in ways)
    return found


def _ask(server: Server, call: Call) -> bytes:
    [method] = (endpoint.method for endpoint in ENDPOINTS if endpoint.name == call.name)
    if method == "GET":
        return server.request(f"/api/{call.name}?{urlencode(call.keywords)}")
    body = json.dumps(call.keywords).encode()
    return server.request(f"/api/{call.name}", body, Content_Type="application/json")


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    runs = 1 if time.perf_counter() - start > _SLOW_SECONDS else 3
    return timed(work, runs=runs, warm_up=False)[0]

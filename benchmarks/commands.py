"""Cold commands: help beside importing Flask, and a selection on a large base and a small one."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import kmgraph
from benchmarks import bases
from benchmarks.timing import Comparison, timed

KMGRAPH = Path(sys.executable).parent / "kmgraph"
MESHES = 10_000


def run() -> Iterator[Comparison]:
    """Yield the times of whole processes."""
    ours, flask = _seconds(KMGRAPH, "--help"), _seconds(sys.executable, "-c", "import flask")
    yield Comparison("kmgraph --help", ours, 'python -c "import flask"', flask, 0.5)
    with bases.folder() as folder:
        times = []
        for count in (MESHES, 15):
            base = kmgraph.open(folder / str(count))
            kmgraph.import_(base, [bases.meshes(count), bases.target()])
            select = "select", "--saved", "Example target"
            times.append(_seconds(KMGRAPH, "--base", base.directory, *select))
        case = f"A cold kmgraph select, {MESHES:,} meshes"
        yield Comparison(case, times[0], "The same on 15 meshes", times[1], 0.5)


def _seconds(*command: str | Path) -> float:
    return timed(partial(subprocess.run, command, check=True, capture_output=True))[0]

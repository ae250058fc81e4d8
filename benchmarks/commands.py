"""Whole processes: help beside importing Flask, and how import and selection grow with a base."""

import sys
from collections.abc import Iterator
from functools import partial

from benchmarks import bases
from benchmarks.timing import Comparison, timed


def run() -> Iterator[Comparison]:
    """Yield times and peak memory."""
    ours = timed(partial(bases.command, bases.KMGRAPH, "--help"))[0]
    flask = timed(partial(bases.command, sys.executable, "-c", "import flask"))[0]
    yield Comparison("kmgraph --help", ours, 'python -c "import flask"', flask, 0.5)

    tiny, small, large = map(bases.stored, (15, 1_000, 10_000))
    select = "select", "--saved", "Example target"
    commands = [(bases.KMGRAPH, "--base", base.directory, *select) for base in (tiny, small, large)]
    tiny_time, small_time, large_time = (timed(partial(bases.command, *c))[0] for c in commands)
    small_memory, large_memory = (bases.peak_megabytes(*command) for command in commands[1:])
    case, peer = "A cold kmgraph select, 10,000 meshes", "The same on 1,000"
    yield Comparison(case, large_time, "The same on 15", tiny_time, 0.5)
    yield Comparison(case, large_time, peer, small_time, 1 / 12)
    yield Comparison(f"{case}: memory", large_memory, peer, small_memory, 1 / 12, "MB")
    case = "kmgraph import, 10,000 meshes"
    yield Comparison(case, large.seconds, peer, small.seconds, 1 / 12)
    yield Comparison(f"{case}: memory", large.megabytes, peer, small.megabytes, 1 / 12, "MB")

"""Generated bases: planted classes, with uneven layers, second fathers and repeated functions."""

import atexit
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import kmgraph
from benchmarks.timing import timed

MODULES, LEAVES, FUNCTIONS, CLASSES = 7, 32, 120, 6
NAMES = ["Quality inspection", "Purchase audit", *(f"Function {n}" for n in range(2, FUNCTIONS))]
KMGRAPH = Path(sys.executable).parent / "kmgraph"

_MEASURE = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
_folders = ExitStack()
atexit.register(_folders.close)


def meshes(count: int, seed: int = 0) -> kmgraph.File:
    """Return a JSON file of meshes named W1, W2 and so on, with 40 points each."""
    chance = random.Random(seed)
    kinds = [{f: chance.random() for f in chance.sample(NAMES, 45)} for _ in range(CLASSES)]
    documents = [_mesh(f"W{n}", chance.choice(kinds), chance) for n in range(1, count + 1)]
    return kmgraph.File("generated.json", json.dumps(documents).encode())


def target(seed: int = 0) -> kmgraph.Target:
    """Return a target of 20 requirements, under the name that the example questions use."""
    chance = random.Random(seed)
    wanted = (kmgraph.Requirement(f, chance.uniform(0.3, 1)) for f in chance.sample(NAMES, 20))
    return kmgraph.Target(tuple(wanted), name="Example target")


@contextmanager
def folder() -> Iterator[Path]:
    """Yield a folder that is removed afterwards."""
    with tempfile.TemporaryDirectory() as name:
        yield Path(name)


@dataclass(frozen=True)
class Stored:
    """A generated base, and the time and peak memory that `kmgraph import` took to make it."""

    directory: Path
    seconds: float
    megabytes: float


@cache
def stored(count: int) -> Stored:
    """Return a base with so many meshes and the target, which lasts until the process ends."""
    place = _folders.enter_context(folder())
    (place / "meshes.json").write_bytes(meshes(count).content)
    work = partial(
        peak_megabytes, KMGRAPH, "--base", place / "base", "import", place / "meshes.json"
    )
    seconds, megabytes = timed(work, runs=1, warm_up=False)
    kmgraph.save_target(kmgraph.open(place / "base"), target())
    return Stored(place / "base", seconds, megabytes)


def command(*arguments: str | Path) -> None:
    """Run a command quietly."""
    subprocess.run(arguments, check=True, capture_output=True)


def peak_megabytes(*arguments: str | Path) -> float:
    """Run a command, and return the most memory that it held."""
    # A child's peak starts at its parent's size, so a small process stands between.
    measure = [sys.executable, "-c", _MEASURE, *arguments]
    return int(subprocess.run(measure, check=True, capture_output=True).stdout) / 1000


def _mesh(name: str, kind: dict[str, float], chance: random.Random) -> dict[str, Any]:
    points: list[dict[str, Any]] = [{"id": "root", "label": name}]
    pairs = set()
    for number in range(MODULES):
        points.append({"id": f"m{number}", "label": f"Module {number}"})
        pairs.add(("root" if number < 5 else f"m{number - 5}", f"m{number}"))
    functions = chance.sample(sorted(kind), LEAVES - 2)
    for number, function in enumerate(functions + functions[:2]):
        perfection = round(min(1, max(0.01, chance.gauss(kind[function], 0.1))), 3)
        points.append(
            {
                "id": f"p{number}",
                "label": function,
                "functions": [function],
                "perfection": perfection,
            }
        )
        fathers = {number % MODULES, chance.randrange(MODULES) if number < 2 else number % MODULES}
        pairs |= {(f"m{father}", f"p{number}") for father in fathers}
    return {
        "name": name,
        "points": points,
        "complexity": [{"father": father, "son": son} for father, son in sorted(pairs)],
        "messages": [{"from": "m2", "to": "m3", "flows": ["orders"]}],
    }

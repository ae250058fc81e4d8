"""The last two or three places of a set, filled by trying all that a quick bound lets through.

With one mesh fixed, thresholds at each column's median rule out most pairs. Small tables try the
others in NumPy. Large ones are rounded down to bytes for the compiled loop in `loops`.
"""

import importlib
import math
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kmgraph.numeric import arrays, machine
from kmgraph.numeric.arrays import NOISE, Floats, Indices
from kmgraph.numeric.combination.effort import Effort
from kmgraph.numeric.combination.problem import Limits

VECTOR = 64
"""The bytes that the compiled loop reads at once."""

COMPILED_CELLS = 2e8
"""The array cells that NumPy reads in about the time it takes to load numba."""

_BLOCK_CELLS = 1 << 16
_TASK_BYTES = 2e9
_BYTES_PER_CELL = 64
_MOST_COPIES = 8
_MEDIAN_ROWS = 255


class Table(NamedTuple):
    """Meshes × open columns, of which the first `musts` are must-haves. No row exceeds `left`.

    `thresholds` are those that bounded the table as a whole.
    """

    deficits: Floats
    left: Floats
    cost: Floats
    musts: int
    thresholds: Floats


def find(
    table: Table, firsts: int | None, room: Callable[[], Limits], by_cost: bool, effort: Effort
) -> Iterator[Indices]:
    """Yield ever better sets of rows within `room()`, the best of all among them.

    They are pairs if `firsts` is None. Otherwise they are pairs or triples, with a row among the
    first `firsts`. Better means cheaper if `by_cost`, and else a smaller deficit.
    """
    if firsts is None:
        # A free row that helps nowhere turns each pair into a triple.
        deficits, cost = np.vstack((table.left, table.deficits)), np.append(0.0, table.cost)
        for found in find(table._replace(deficits=deficits, cost=cost), 1, room, by_cost, effort):
            yield found[1:] - 1
        return
    meshes, width = table.deficits.shape
    large = max(firsts * meshes * meshes * width / 6, effort.work) > COMPILED_CELLS
    yield from (_compiled if large else _vectorised)(table, firsts, room, by_cost, effort)


def _medians(values: NDArray[Any]) -> NDArray[Any]:
    sample = values[:: len(values) // _MEDIAN_ROWS + 1]
    middle: NDArray[Any] = np.sort(sample, axis=0)[len(sample) // 2]
    return middle


def _vectorised(
    table: Table, firsts: int, room: Callable[[], Limits], by_cost: bool, effort: Effort
) -> Iterator[Indices]:
    deficits, cost = table.deficits, table.cost
    caps = np.array([_medians(deficits), table.thresholds])
    size, many = _BLOCK_CELLS // deficits.size + 1, _BLOCK_CELLS // 4 // len(table.left) + 1
    for start in range(0, min(firsts, len(deficits) - 1), size):
        effort.spend(2 * size * deficits.size)
        rows = min(size, firsts - start)
        first, second, partners = _in_reach(deficits[start:], rows, caps, room().deficit)
        starts, best_partner = arrays.offsets(partners), first.searchsorted(first)
        for done in range(0, starts[-1], many):
            effort.spend(_BLOCK_CELLS)
            triple = np.arange(done, min(done + many, starts[-1]))
            pair = starts.searchsorted(triple, "right") - 1
            other = best_partner[pair] + triple - starts[pair]
            a, b, c = start + first[pair], start + second[pair], start + second[other]
            least = np.minimum(deficits.take(a, axis=0), deficits.take(b, axis=0))
            totals = np.minimum(least, deficits.take(c, axis=0), out=least).sum(axis=1)
            price, limits = cost[a] + cost[b] + cost[c] * (b != c), room()
            if (within := (totals <= limits.deficit) & (price <= limits.cost)).any():
                best = np.where(within, price if by_cost else totals, np.inf).argmin()
                yield np.unique([a[best], b[best], c[best]])


def _in_reach(
    deficits: Floats, firsts: int, caps: Floats, allowed: float
) -> tuple[Indices, Indices, Indices]:
    """Return the pairs of rows a < b, with a below `firsts`, that may be part of a triple.

    Each row of `caps` gives a bound of the kind that `loops` states. The pairs of one a come best
    first, each with the number of them, from the best on, whose b may complete it.
    """
    thresholds = np.minimum(deficits[:firsts], caps[:, None])
    capped = np.minimum(thresholds[..., None], np.ascontiguousarray(deficits.T)).sum(axis=2)
    capped[:, np.tri(firsts, len(deficits), dtype=np.bool_)] = np.inf
    most = (allowed + thresholds.sum(axis=2)) * (1 + NOISE)
    passes = capped <= (most - capped.min(axis=2))[..., None]
    a, b = np.nonzero(passes.all(axis=0))
    tightest = passes.sum(axis=2).argmin(axis=0)[a]
    # Complex numbers sort by their real part and then by their imaginary part.
    keys = a + 1j * capped[tightest, a, b]
    order = keys.argsort(kind="stable")
    keys = keys[order]
    reach = keys.searchsorted(a + 1j * (most[tightest, a] - keys.imag), "right")
    return a, b[order], np.minimum(reach, np.arange(1, len(a) + 1)) - a.searchsorted(a)


def _compiled(
    table: Table, firsts: int, room: Callable[[], Limits], by_cost: bool, effort: Effort
) -> Iterator[Indices]:
    effort.spend(4 * table.deficits.size)
    loading = _loop()
    while not wait([loading], timeout=min(max(effort.seconds_left, 0), 0.1)).done:
        effort.spend(-effort.CALL)
    loop = loading.result()
    rough, scale = _rounded_down(table)
    fixed = rough, _medians(rough), scale, np.ascontiguousarray(table.deficits), table.cost, by_cost
    tasks = _tasks(firsts, *rough.shape)
    while batch := list(islice(tasks, 8 if firsts > 1 else 2)):
        effort.spend(0)
        limits = room()

        def run(task: tuple[int, int, int, int], limits: Limits = limits) -> tuple[Indices, int]:
            if effort.seconds_left <= 0:
                return np.zeros(0, np.int64), 0
            result: tuple[Indices, int] = loop(*fixed, limits.deficit, limits.cost, *task)
            return result

        for found, tried in machine.spread(run, batch, threaded=True):
            if len(found):
                yield found
            effort.spend(tried * rough.shape[1] / _BYTES_PER_CELL)


def _tasks(firsts: int, meshes: int, width: int) -> Iterator[tuple[int, int, int, int]]:
    """Yield short pieces of work: a range of first rows, and which of how many parts of it."""
    start = 0
    while start < firsts:
        size = (meshes - start) ** 2 / 2 * width
        stop = min(start + max(int(_TASK_BYTES / size), 1), firsts)
        parts = math.ceil(size / _TASK_BYTES)
        yield from ((start, stop, part, parts) for part in range(parts))
        start = stop


def _rounded_down(table: Table) -> tuple[NDArray[np.uint8], float]:
    """Return the deficits as bytes, and how many units of them make a deficit of 1 at most.

    A heavy column is shared out over several, so that the light ones keep their precision.
    """
    spans = table.left[table.musts :] if table.musts < len(table.left) else table.left
    full = float(min(spans.max(), 2 * spans.mean()))
    copies = np.minimum(np.ceil(table.left / full), _MOST_COPIES).astype(np.int64)
    scale = 255 / full
    units = np.minimum(table.deficits * (scale * (1 + NOISE) / copies), 255).astype(np.uint8)
    rough = np.zeros((len(units), -(-int(copies.sum()) // VECTOR) * VECTOR), np.uint8)
    rough = machine.aligned_zeros(rough.size // 8).view(np.uint8).reshape(rough.shape)
    rough[:, : copies.sum()] = np.repeat(units, copies, axis=1)
    return rough, scale * (1 + 4 * NOISE)


@cache
def _loop() -> Future[Any]:
    """Start compiling on a thread of its own, so that a search can give up waiting for it."""
    pool = ThreadPoolExecutor(1, thread_name_prefix="kmgraph-compiler")
    loading = pool.submit(lambda: importlib.import_module(f"{__package__}.loops").ready())
    pool.shutdown(wait=False)
    return loading

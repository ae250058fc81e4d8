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
    """Meshes × open columns, of which the first `musts` are must-haves. No row exceeds `left`."""

    deficits: Floats
    left: Floats
    cost: Floats
    musts: int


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
    medians = _medians(deficits)
    size, many = _BLOCK_CELLS // deficits.size + 1, _BLOCK_CELLS // len(medians) + 1
    for start in range(0, min(firsts, len(deficits) - 1), size):
        effort.spend(size * deficits.size)
        rows = min(size, firsts - start)
        pairs = _Pairs.in_reach(deficits[start:], rows, medians, room().deficit)
        for done in range(0, pairs.starts[-1], many):
            effort.spend(_BLOCK_CELLS)
            limits = room()
            a, b, c = pairs.triples(done, done + many, limits.deficit) + start
            least = np.minimum(deficits.take(a, axis=0), deficits.take(b, axis=0))
            totals = np.minimum(least, deficits.take(c, axis=0), out=least).sum(axis=1)
            price = cost[a] + cost[b] + cost[c] * (b != c)
            if (within := (totals <= limits.deficit) & (price <= limits.cost)).any():
                best = np.where(within, price if by_cost else totals, np.inf).argmin()
                yield np.unique([a[best], b[best], c[best]])


class _Pairs(NamedTuple):
    """Pairs of rows a < b that may be part of a triple, by the two bounds that `loops` states.

    The pairs of one a come best first. Pair i may be completed by the b of each of the first
    `starts[i + 1] - starts[i]` of them. `paired` is a pair's deficit, and `alone` that of its a.
    """

    a: Indices
    b: Indices
    paired: Floats
    alone: Floats
    starts: Indices

    @classmethod
    def in_reach(cls, deficits: Floats, firsts: int, medians: Floats, allowed: float) -> "_Pairs":
        thresholds = np.minimum(deficits[:firsts], medians)
        capped = np.minimum(thresholds[:, :, None], np.ascontiguousarray(deficits.T)).sum(axis=1)
        capped[np.tri(*capped.shape, dtype=np.bool_)] = np.inf
        most = (allowed + thresholds.sum(axis=1)) * (1 + NOISE)
        a, b = np.nonzero(capped <= (most - capped.min(axis=1))[:, None])
        # Complex numbers sort by their real part and then by their imaginary part.
        keys = a + 1j * capped[a, b]
        order = keys.argsort(kind="stable")
        keys, b = keys[order], b[order]
        reach = keys.searchsorted(a + 1j * (most[a] - keys.imag), "right")
        partners = np.minimum(reach, np.arange(1, len(a) + 1)) - a.searchsorted(a)
        paired = np.minimum(deficits.take(a, axis=0), deficits.take(b, axis=0)).sum(axis=1)
        return cls(a, b, paired, deficits[:firsts].sum(axis=1)[a], arrays.offsets(partners))

    def triples(self, start: int, stop: int, allowed: float) -> Indices:
        """Return the rows a, b and c of those triples from start:stop that are worth adding up."""
        counts = np.diff(np.minimum(np.maximum(self.starts, start), stop))
        one = np.repeat(np.arange(len(counts)), counts)
        other = (self.a.searchsorted(self.a) - self.starts[:-1])[one]
        other += np.arange(start, start + len(one))
        kept = self.paired[one] + self.paired[other] <= (allowed + self.alone[one]) * (1 + NOISE)
        one, other = one[kept], other[kept]
        return np.array([self.a[one], self.b[one], self.b[other]])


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

"""The compiled loop over triples of meshes. Importing this module loads numba.

Bytes only ever rule a triple out: they are rounded down, and whatever they let through is added
up again in full precision.
"""

import importlib
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kmgraph.numeric.arrays import NOISE, Floats, Indices
from kmgraph.numeric.combination.triples import VECTOR
from kmgraph.numeric.kernels import Kernel, subroutine

ir: Any = importlib.import_module("llvmlite.ir")
cgutils: Any = importlib.import_module("numba.core.cgutils")
extending: Any = importlib.import_module("numba.extending")
types: Any = importlib.import_module("numba.core.types")

Bytes = NDArray[np.uint8]

_RUN = 128
"""The vectors whose bytes can be added in pairs without passing 16 bits."""


def _lanes(bits: int, value: int) -> Any:
    """Return a vector constant with `value` in each lane of so many bits."""
    count = 8 * VECTOR // bits
    return ir.VectorType(ir.IntType(bits), count)([value] * count)


def _add_run(builder: Any, rows: list[Any], start: Any, stop: Any) -> Any:
    """Emit the sum of the minima of two rows, over the vectors start:stop."""
    zero = _lanes(16, 0)
    words, highs = (cgutils.alloca_once_value(builder, zero) for _ in range(2))
    with cgutils.for_range_slice(builder, start, stop, start.type(1)) as (index, _):
        x, y = (builder.load(builder.gep(row, [index]), align=1) for row in rows)
        least = builder.bitcast(builder.select(builder.icmp_unsigned("<", x, y), x, y), zero.type)
        builder.store(builder.add(builder.load(words), least), words)
        builder.store(builder.add(builder.load(highs), builder.lshr(least, _lanes(16, 8))), highs)
    # A word is 256·high + low, so taking 255·high away leaves the sum of its two bytes.
    sums = builder.sub(builder.load(words), builder.mul(builder.load(highs), _lanes(16, 255)))
    wide = _lanes(32, 0).type
    sums = builder.bitcast(sums, wide)
    sums = builder.add(builder.and_(sums, _lanes(32, 0xFFFF)), builder.lshr(sums, _lanes(32, 16)))
    name = f"llvm.vector.reduce.add.v{wide.count}i32"
    add_up = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(wide.element, [wide]), name
    )
    return builder.call(add_up, [sums])


def _sum_of_minima(typing_context: Any, one: Any, i: Any, other: Any, j: Any) -> Any:
    """Σ min(one[i], other[j]) over rows of whole vectors, in contiguous matrices of one width.

    The compiler widens each byte before it adds, which is several times slower than this. The
    instructions are LLVM's portable ones, so they serve on any processor.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        whole, rows = ir.IntType(64), []
        for place in (0, 2):
            matrix = context.make_array(signature.args[place])(context, builder, arguments[place])
            width = builder.extract_value(matrix.shape, 1)
            row = builder.gep(matrix.data, [builder.mul(arguments[place + 1], width)])
            rows.append(builder.bitcast(row, _lanes(8, 0).type.as_pointer()))
        vectors = builder.udiv(width, whole(VECTOR))
        total = cgutils.alloca_once_value(builder, whole(0))
        with cgutils.for_range_slice(builder, whole(0), vectors, whole(_RUN)) as (start, _):
            stop = builder.add(start, whole(_RUN))
            stop = builder.select(builder.icmp_signed("<", stop, vectors), stop, vectors)
            run = builder.zext(_add_run(builder, rows, start, stop), whole)
            builder.store(builder.add(builder.load(total), run), total)
        return builder.load(total)

    return types.int64(one, types.int64, other, types.int64), generate


sum_of_minima: Callable[[Bytes, int, Bytes, int], int] = extending.intrinsic(_sum_of_minima)


@subroutine
def _sort(order: Indices, count: int, keys: Indices) -> None:
    """Shell sort, which compiles in a fraction of the time that NumPy's sorts take."""
    gap = count
    while gap > 1:
        gap = gap * 3 // 10 | 1
        for place in range(gap, count):
            row, free = order[place], place
            while free >= gap and keys[order[free - gap]] > keys[row]:
                order[free] = order[free - gap]
                free -= gap
            order[free] = row


def _best_triple(
    rough: Bytes,
    medians: Bytes,
    scale: float,
    deficits: Floats,
    cost: Floats,
    by_cost: bool,
    allowed: float,
    money: float,
    start: int,
    stop: int,
    part: int,
    parts: int,
    scratch: Bytes,
    sums: Indices,
    found: Indices,
) -> int:
    """Put in `found` the best rows a < b, c with a in start:stop, and return how many were tried.

    b and c may be the same row. With u = min(a, medians), two bounds come before the bytes:

        Σ min(a, b, c) ≥ Σ min(u, b) + Σ min(u, c) − Σ u
        Σ min(a, b, c) ≥ Σ min(a, b) + Σ min(a, c) − Σ a
    """
    meshes, width = rough.shape
    order, capped, paired = sums[0], sums[1], sums[2]
    most, tried = int(allowed * scale), 0
    for a in range(start, stop):
        for column in range(width):
            scratch[0, column] = min(rough[a, column], medians[column])
        capped_a, alone = sum_of_minima(scratch, 0, scratch, 0), sum_of_minima(rough, a, rough, a)
        least = capped_a
        for b in range(a + 1, meshes):
            capped[b] = sum_of_minima(scratch, 0, rough, b)
            least = min(least, capped[b])
        count = 0
        for b in range(a + 1, meshes):
            if capped[b] + least - capped_a <= most and cost[a] + cost[b] <= money:
                paired[b] = sum_of_minima(rough, a, rough, b)
                order[count] = b
                count += 1
        _sort(order, count, capped)
        tried += meshes - a + 8 * count
        for place in range(part, count, parts):
            b = order[place]
            for column in range(width):
                scratch[1, column] = min(rough[a, column], rough[b, column])
            for earlier in range(place + 1):
                c = order[earlier]
                if capped[b] + capped[c] - capped_a > most:
                    break
                price = cost[a] + cost[b] + (cost[c] if c != b else 0.0)
                if paired[b] + paired[c] - alone > most or price > money:
                    continue
                tried += 1
                if sum_of_minima(scratch, 1, rough, c) > most:
                    continue
                tried += 8
                total = 0.0
                for column in range(deficits.shape[1]):
                    total += min(deficits[a, column], deficits[b, column], deficits[c, column])
                    if total > allowed:
                        break
                if total <= allowed:
                    found[0], found[1], found[2] = a, b, c
                    if by_cost:
                        money = price * (1 - NOISE) if price else -1.0
                    else:
                        allowed = total - NOISE * max(total, 1.0)
                        most = int(allowed * scale) if allowed >= 0 else -1
    return tried


_kernel = Kernel(_best_triple)


def best_triple(rough: Bytes, *arguments: Any) -> tuple[Indices, int]:
    """Return the rows that `_best_triple` finds, if any, and the number that it tried."""
    scratch, found = np.empty((2, rough.shape[1]), np.uint8), np.full(3, -1)
    loop: Callable[..., int] = _kernel.compiled()
    tried = loop(rough, *arguments, scratch, np.empty((3, len(rough)), np.int64), found)
    return np.unique(found[found >= 0]), tried


def ready() -> Callable[..., tuple[Indices, int]]:
    """Return `best_triple`, compiled."""
    rough = np.zeros((2, VECTOR), np.uint8)
    best_triple(rough, rough[0], 1.0, np.zeros((2, 2)), np.zeros(2), False, 0.0, 0.0, 0, 0, 0, 1)
    return best_triple

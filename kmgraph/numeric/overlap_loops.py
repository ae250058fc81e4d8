"""The loops that add up what meshes share: min(α_a, α_b) · min(μ_a, μ_b) over paired occurrences.

A *cell* is all the occurrences of one function in one mesh; it is *single* or *repeated*. The
single cells of common functions are laid out in dense panels, where the sums vectorise. All other
cells are listed by function, so that only meshes which share a function meet.

Every pair of meshes adds its terms in the same order, and a mesh's total weight is what it shares
with itself. That is why equal meshes come out at exactly 1.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kmgraph.numeric.arrays import Flags, Floats, Indices, SmallInts
from kmgraph.numeric.kernels import Kernel, subroutine, widest_vectors

WIDTH = 128
"""The meshes in one panel."""

DEPTH = 8
"""The functions that are added in one pass over a row of sums."""

_BLOCK = WIDTH * DEPTH
_TILE = 16


class Rows(NamedTuple):
    """The arrays of an `Occurrences`."""

    starts: Indices
    function: SmallInts
    layer: SmallInts
    perfection: Floats


class Panels(NamedTuple):
    """Single cells of common functions, each array flattened from panels × slots × WIDTH.

    A function that is always on one layer, and never repeats, is *even*, and needs only its
    `weight` α·μ. The others need `layer` and `perfection`. A function's slot is -1 where it has
    none, and the numbers of slots are multiples of DEPTH.
    """

    even_slot: Indices
    uneven_slot: Indices
    even_slots: int
    uneven_slots: int
    weight: Floats
    layer: Floats
    perfection: Floats


class Singles(NamedTuple):
    """The single cells that are in no panel, by function and then by mesh."""

    starts: Indices
    mesh: NDArray[np.uint32]
    layer: Floats
    perfection: Floats


class Repeats(NamedTuple):
    """The repeated cells, by function and then by mesh.

    Cell k owns the entries `bounds[k]:bounds[k + 1]` of `layer` and `perfection`.
    """

    starts: Indices
    mesh: SmallInts
    bounds: Indices
    layer: SmallInts
    perfection: Floats


@subroutine
def _least(a: float, b: float) -> float:
    # Unlike min(), this compiles to one vector instruction.
    return a if a < b else b


@subroutine
def _most(a: float, b: float) -> float:
    return a if a > b else b


@subroutine
def _shared(layer: SmallInts, perfection: Floats, a: int, b: int) -> float:
    p, q = np.uint64(a), np.uint64(b)
    return _least(layer[p], layer[q]) * _least(perfection[p], perfection[q])


@subroutine
def _cell_end(function: SmallInts, first: int, stop: int) -> int:
    end = first + 1
    while end < stop and function[end] == function[first]:
        end += 1
    return end


def _assign(layer: SmallInts, perfection: Floats, a: int, few: int, b: int, many: int) -> Indices:
    """Return, for each of `many` occurrences from b, its partner among `few` from a, or -1.

    This is the Hungarian method by shortest augmenting paths, in O(few² · many) steps.
    """
    partner = np.full(many + 1, -1)
    if layer[a] == layer[a + few - 1] and layer[b] == layer[b + many - 1]:
        # With one layer on each side, pairing in order of perfection is optimal.
        partner[many - few : many] = np.arange(few)
        return partner[:many]
    price_a, price_b = np.zeros(few), np.zeros(many + 1)
    slack, previous = np.empty(many), np.empty(many, np.int64)
    reached = np.empty(many + 1, np.bool_)
    for newcomer in range(few):
        at = many
        partner[at] = newcomer
        slack[:] = np.inf
        reached[:] = False
        while partner[at] >= 0:
            reached[at] = True
            p, step, nearest = partner[at], np.inf, 0
            for q in range(many):
                if not reached[q]:
                    cost = -_shared(layer, perfection, a + p, b + q) - price_a[p] - price_b[q]
                    if cost < slack[q]:
                        slack[q], previous[q] = cost, at
                    if slack[q] < step or (slack[q] == step and partner[q] < 0):
                        step, nearest = slack[q], q
            for q in range(many + 1):
                if reached[q]:
                    price_a[partner[q]] += step
                    price_b[q] -= step
                else:
                    slack[q] -= step
            at = nearest
        while at != many:
            partner[at] = partner[previous[at]]
            at = previous[at]
    return partner[:many]


assign = Kernel(subroutine(_assign))


@subroutine
def _paired_two(layer: SmallInts, perfection: Floats, a: int, b: int, many: int) -> float:
    """Return the most that two occurrences from a can share with `many` from b."""
    total, best_first, best_second = 0.0, 0.0, 0.0
    for q in range(b, b + many):
        first, second = _shared(layer, perfection, a, q), _shared(layer, perfection, a + 1, q)
        total = _most(total, _most(best_first + second, best_second + first))
        best_first, best_second = _most(best_first, first), _most(best_second, second)
    return total


@subroutine
def _paired(layer: SmallInts, perfection: Floats, a: int, few: int, b: int, many: int) -> float:
    """Return the most that `few` occurrences from a can share with `many` from b."""
    partner, total = _assign(layer, perfection, a, few, b, many), 0.0
    for q in range(many):
        if partner[q] >= 0:
            total += _shared(layer, perfection, a + partner[q], b + q)
    return total


def _survey(rows: Rows, functions: int) -> tuple[Indices, Indices, Indices, Flags]:
    """Return, by function: single cells, repeated cells, entries in those, and whether even."""
    starts, function, layer, _ = rows
    singles, repeats = np.zeros(functions, np.int64), np.zeros(functions, np.int64)
    entries = np.zeros(functions, np.int64)
    lowest, highest = np.full(functions, 1 << 30, np.int32), np.zeros(functions, np.int32)
    for i in range(len(starts) - 1):
        first, stop = starts[i], starts[i + 1]
        while first < stop:
            f, end = np.uint32(function[first]), _cell_end(function, first, stop)
            if end == first + 1:
                singles[f] += 1
                lowest[f], highest[f] = min(lowest[f], layer[first]), max(highest[f], layer[first])
            else:
                repeats[f] += 1
                entries[f] += end - first
            first = end
    return singles, repeats, entries, (lowest == highest) & (repeats == 0)


survey = Kernel(_survey)


def _lay_out(
    rows: Rows, panels: Panels, singles: Singles, repeats: Repeats, next_entry: Indices
) -> None:
    """Put each cell in its place. `next_entry` says where each function's repeats begin."""
    starts, function, layer, perfection = rows
    next_single, next_repeat = singles.starts.copy(), repeats.starts.copy()
    for i in range(len(starts) - 1):
        panel, lane = divmod(i, WIDTH)
        first, stop = starts[i], starts[i + 1]
        while first < stop:
            f, end = function[first], _cell_end(function, first, stop)
            if end > first + 1:
                repeats.mesh[next_repeat[f]] = i
                for entry in range(first, end):
                    repeats.layer[next_entry[f]] = layer[entry]
                    repeats.perfection[next_entry[f]] = perfection[entry]
                    next_entry[f] += 1
                next_repeat[f] += 1
                repeats.bounds[next_repeat[f]] = next_entry[f]
            elif panels.even_slot[f] >= 0:
                at = (panel * panels.even_slots + panels.even_slot[f]) * WIDTH + lane
                panels.weight[at] = layer[first] * perfection[first]
            elif panels.uneven_slot[f] >= 0:
                at = (panel * panels.uneven_slots + panels.uneven_slot[f]) * WIDTH + lane
                panels.layer[at], panels.perfection[at] = layer[first], perfection[first]
            else:
                at = next_single[f]
                singles.mesh[at] = i
                singles.layer[at], singles.perfection[at] = layer[first], perfection[first]
                next_single[f] += 1
            first = end


lay_out = Kernel(_lay_out)


@subroutine
def _add_even(weight: Floats, ours: int, theirs: int, one: float, sums: Floats) -> None:
    """Add DEPTH even functions to the WIDTH × WIDTH sums between two panels.

    Minima and additions compete for the same units of a processor. Multiplying by a 1 that the
    compiler cannot see changes no result, and moves the additions to the multiply-add units.
    """
    widest_vectors()
    a, b = weight[ours : ours + _BLOCK], weight[theirs : theirs + _BLOCK]
    for pair in range(WIDTH // 2):
        i, row = 2 * pair, 2 * pair * WIDTH
        for j in range(WIDTH):
            upper, lower = sums[row + j], sums[row + WIDTH + j]
            for k in range(DEPTH):
                upper += one * _least(a[k * WIDTH + i], b[k * WIDTH + j])
                lower += one * _least(a[k * WIDTH + i + 1], b[k * WIDTH + j])
            sums[row + j], sums[row + WIDTH + j] = upper, lower


@subroutine
def _add_uneven(layer: Floats, perfection: Floats, ours: int, theirs: int, sums: Floats) -> None:
    """Add DEPTH uneven functions to the WIDTH × WIDTH sums between two panels."""
    widest_vectors()
    layer_a, layer_b = layer[ours : ours + _BLOCK], layer[theirs : theirs + _BLOCK]
    mu_a, mu_b = perfection[ours : ours + _BLOCK], perfection[theirs : theirs + _BLOCK]
    for i in range(WIDTH):
        for j in range(WIDTH):
            total = sums[i * WIDTH + j]
            for k in range(DEPTH):
                p, q = k * WIDTH + i, k * WIDTH + j
                total += _least(layer_a[p], layer_b[q]) * _least(mu_a[p], mu_b[q])
            sums[i * WIDTH + j] = total


def _share_panels(panels: Panels, panel: int, one: float, sums: Floats, out: Floats) -> None:
    """Write what one panel's meshes share, in panels, with themselves and all earlier meshes."""
    low, even, uneven = panel * WIDTH, panels.even_slots * WIDTH, panels.uneven_slots * WIDTH
    for other in range(panel + 1):
        sums[:] = 0.0
        for at in range(0, even, _BLOCK):
            _add_even(panels.weight, panel * even + at, other * even + at, one, sums)
        for at in range(0, uneven, _BLOCK):
            ours, theirs = panel * uneven + at, other * uneven + at
            _add_uneven(panels.layer, panels.perfection, ours, theirs, sums)
        for i in range(min(WIDTH, len(out) - low)):
            row = out[low + i, other * WIDTH :]
            for j in range(WIDTH if other < panel else i + 1):
                row[j] = sums[i * WIDTH + j]


share_panels = Kernel(_share_panels, allow="contract")


def _share_repeats_with_panels(
    rows: Rows, panels: Panels, panel: int, sums: Floats, out: Floats
) -> None:
    """Add what the repeated cells of one panel's meshes share with every single cell in a panel."""
    starts, function, layer, perfection = rows
    cells = []
    for i in range(panel * WIDTH, min((panel + 1) * WIDTH, len(out))):
        first, stop = starts[i], starts[i + 1]
        while first < stop:
            slot, end = panels.uneven_slot[function[first]], _cell_end(function, first, stop)
            if end > first + 1 and slot >= 0:
                cells.append((slot, i % WIDTH, first, end))
            first = end
    best, layer_b, mu_b = np.zeros(WIDTH), panels.layer, panels.perfection
    for low in range(0, len(out), WIDTH):
        sums[:] = 0.0
        for slot, i, first, end in cells:
            # Unsigned offsets vectorise, and unlike slices they count no references across threads.
            at, row = np.uint64(low * panels.uneven_slots + slot * WIDTH), np.uint64(i * WIDTH)
            for entry in range(first + 2, end):
                alpha, mu = float(layer[entry]), perfection[entry]
                for j in range(np.uint64(WIDTH)):
                    one = _least(alpha, layer_b[at + j]) * _least(mu, mu_b[at + j])
                    best[j] = _most(best[j], one)
            alpha, mu = float(layer[first]), perfection[first]
            alpha_2, mu_2 = float(layer[first + 1]), perfection[first + 1]
            for j in range(np.uint64(WIDTH)):
                one = _least(alpha, layer_b[at + j]) * _least(mu, mu_b[at + j])
                two = _least(alpha_2, layer_b[at + j]) * _least(mu_2, mu_b[at + j])
                sums[row + j] += _most(best[j], _most(one, two))
            if end > first + 2:
                best[:] = 0.0
        for i in range(min(WIDTH, len(out) - panel * WIDTH)):
            part = out[panel * WIDTH + i, low : low + WIDTH]
            for j in range(len(part)):
                part[j] += sums[i * WIDTH + j]


share_repeats_with_panels = Kernel(_share_repeats_with_panels)


def _share_lists(rows: Rows, singles: Singles, repeats: Repeats, panel: int, out: Floats) -> None:
    """Add what one panel's meshes share through listed cells.

    Cells of one kind meet in the row of the later mesh. A repeated and a single cell meet in the
    row of the repeated one.
    """
    starts, function, layer, perfection = rows
    single_starts, mesh_b, layer_b, mu_b = singles
    repeat_starts, repeat_mesh, bounds, repeat_layer, repeat_mu = repeats
    for i in range(panel * WIDTH, min((panel + 1) * WIDTH, len(out))):
        row = out[i]
        first, stop = starts[i], starts[i + 1]
        while first < stop:
            f, end = function[first], _cell_end(function, first, stop)
            # Unsigned indices spare the compiled loop a test for counting from the end.
            low, high = np.uint64(single_starts[f]), np.uint64(single_starts[f + 1])
            if end == first + 1:
                alpha, mu = float(layer[first]), perfection[first]
                for b in range(low, high):
                    if mesh_b[b] > i:
                        break
                    row[mesh_b[b]] += _least(alpha, layer_b[b]) * _least(mu, mu_b[b])
            else:
                for b in range(low, high):
                    best = 0.0
                    for a in range(first, end):
                        shared = _least(float(layer[a]), layer_b[b]) * _least(
                            perfection[a], mu_b[b]
                        )
                        best = _most(best, shared)
                    row[mesh_b[b]] += best
                own = repeat_starts[f]
                while repeat_mesh[own] < i:
                    own += 1
                for k in range(repeat_starts[f], own + 1):
                    p, few, q, many = bounds[own], end - first, bounds[k], bounds[k + 1] - bounds[k]
                    if few > many:
                        p, few, q, many = q, many, p, few
                    if few == 2:
                        row[repeat_mesh[k]] += _paired_two(repeat_layer, repeat_mu, p, q, many)
                    else:
                        row[repeat_mesh[k]] += _paired(repeat_layer, repeat_mu, p, few, q, many)
            first = end


share_lists = Kernel(_share_lists)


def _normalise(total: Floats, panel: int, out: Floats) -> None:
    """Turn the sums on both sides of the diagonal into similarities, for one panel's meshes."""
    low, high = panel * WIDTH, min((panel + 1) * WIDTH, len(out))
    for left in range(0, high, _TILE):
        for i in range(max(low, left), high):
            p = np.uint64(i)
            for j in range(np.uint64(left), np.uint64(min(left + _TILE, i))):
                shared = out[p, j] + out[j, p]
                value = _least(2.0 * shared / (total[p] + total[j]), 1.0)
                out[p, j] = out[j, p] = value
    for i in range(low, high):
        out[i, i] = 1.0


normalise = Kernel(_normalise)

"""The similarity of every mesh to every other."""

from typing import Any

import numpy as np

from kmgraph.numeric import machine
from kmgraph.numeric import overlap_loops as loops
from kmgraph.numeric.arrays import Flags, Floats, Indices, offsets
from kmgraph.numeric.occurrences import Occurrences, as_occurrences
from kmgraph.progress import Progress, silent

COMMON_SHARE = 0.2
"""A function goes into the dense panels when at least this share of the meshes has it."""

PANEL_MESHES = 64
"""With fewer meshes than this, panels would be mostly padding."""


def similarity_matrix(
    perfection: Any, layers: Any = None, *, progress: Progress = silent
) -> Floats:
    """Return the N × N similarities of N meshes, in float64.

    `perfection` is a meshes × functions matrix of degrees in [0, 1], dense or `scipy.sparse`, with
    `layers` as in `Occurrences.from_matrix`; or an `Occurrences`, in which functions may repeat.

        similarity = 2 · Σ_pairs min(α_a, α_b) · min(μ_a, μ_b) / (Σ_V α·μ + Σ_W α·μ)

    Repeated functions are paired so that the sum is largest. The result is exactly symmetric,
    within [0, 1], and exactly 1 on the diagonal and between equal meshes. A mesh with no
    occurrence has similarity 0 to every other.

    Raises InputError for a wrong shape or a value out of range, and LimitError if the result
    would not fit in memory.

    >>> similarity_matrix([[1.0, 0.5], [0.5, 0.0]]).tolist()
    [[1.0, 0.5], [0.5, 1.0]]
    """
    base = as_occurrences(perfection, layers)
    meshes = base.shape[0]
    out = machine.square_of_zeros(meshes)
    rows = loops.Rows(base.starts, base.function, base.layer, base.perfection)
    steps = _steps(base)
    panels, singles, repeats = _lay_out(rows, base.shape, steps)

    def share(panel: int) -> None:
        if panels.even_slots or panels.uneven_slots:
            sums = machine.aligned_zeros(loops.WIDTH**2)
            loops.share_panels.compiled()(panels, panel, 1.0, sums, out)
            if panels.uneven_slots and len(repeats.mesh):
                loops.share_repeats_with_panels.compiled()(rows, panels, panel, sums, out)
        if len(singles.mesh) or len(repeats.mesh):
            loops.share_lists.sized(steps)(rows, singles, repeats, panel, out)

    # Later panels have more meshes before them, so starting there keeps all threads busy.
    order = range(_panel_count(meshes))[::-1]
    threaded = meshes > 2 * loops.WIDTH
    done, work = 0, sum(order) + len(order)
    for panel, _ in zip(order, machine.spread(share, order, threaded=threaded), strict=True):
        done += panel + 1
        progress("Comparing meshes", done, work)

    # An empty mesh shares nothing, so any total but 0 gives it the right similarity.
    total = np.where(out.diagonal() > 0, out.diagonal(), 1.0)
    normalise = loops.normalise.sized(steps)
    list(machine.spread(lambda panel: normalise(total, panel, out), order, threaded=threaded))
    return out


def _steps(base: Occurrences) -> float:
    """Estimate the loop steps that the matrix takes, or return infinity if it may use panels."""
    meshes = base.shape[0]
    if meshes >= PANEL_MESHES:
        return np.inf
    count = np.bincount(base.function).astype(np.float64)
    repeats = np.maximum(count / max(meshes, 1), 1)
    return float((count**2 * repeats).sum() / 2 + 6 * count.sum() + meshes**2)


def _panel_count(meshes: int) -> int:
    return -(-meshes // loops.WIDTH)


def _slots(chosen: Flags) -> tuple[Indices, int]:
    count = -(-int(chosen.sum()) // loops.DEPTH) * loops.DEPTH
    return np.where(chosen, np.cumsum(chosen) - 1, -1), count


def _lay_out(
    rows: loops.Rows, shape: tuple[int, int], steps: float
) -> tuple[loops.Panels, loops.Singles, loops.Repeats]:
    meshes, functions = shape
    single_cells, repeated_cells, entries, even = loops.survey.sized(steps)(rows, functions)
    common = (single_cells >= COMMON_SHARE * meshes) & (meshes >= PANEL_MESHES)
    even_slot, even_slots = _slots(common & even)
    uneven_slot, uneven_slots = _slots(common & ~even)
    lanes = _panel_count(meshes) * loops.WIDTH
    panels = loops.Panels(
        even_slot,
        uneven_slot,
        even_slots,
        uneven_slots,
        weight=machine.aligned_zeros(lanes * even_slots),
        layer=machine.aligned_zeros(lanes * uneven_slots),
        perfection=machine.aligned_zeros(lanes * uneven_slots),
    )

    starts = offsets(np.where(common, 0, single_cells))
    cells = int(starts[-1])
    singles = loops.Singles(starts, np.empty(cells, np.uint32), np.empty(cells), np.empty(cells))

    starts, first_entry = offsets(repeated_cells), offsets(entries)
    cells = int(starts[-1])
    repeats = loops.Repeats(
        starts,
        mesh=np.empty(cells, np.int32),
        bounds=np.zeros(cells + 1, np.int64),
        layer=np.empty(first_entry[-1], np.int32),
        perfection=np.empty(first_entry[-1]),
    )
    loops.lay_out.sized(steps)(rows, panels, singles, repeats, first_entry)
    return panels, singles, repeats

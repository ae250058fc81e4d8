"""Two meshes side by side: how alike they are, and which functions make them so."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kmgraph.display import Table, Tabular
from kmgraph.numeric import arrays
from kmgraph.numeric.arrays import Floats, Indices, SmallInts
from kmgraph.numeric.occurrences import Occurrences, as_occurrences
from kmgraph.numeric.overlap_loops import assign


@dataclass(frozen=True, eq=False)
class Overlap(Tabular):
    """What two meshes have in common.

    `pairs` counts the paired occurrences, and `matching` is their share of all occurrences. The
    arrays run over `function`: the columns that either mesh has, in rising order. `contribution`
    adds up to `similarity`; the perfections are each side's largest, or 0 where it lacks one.
    """

    similarity: float
    matching: float
    pairs: int
    function: Indices
    contribution: Floats
    perfection_a: Floats
    perfection_b: Floats

    def table(self) -> Table:
        """Return a row for each function that either mesh has."""
        columns = self.function, self.perfection_a, self.perfection_b, self.contribution
        rows = zip(*(column.tolist() for column in columns), strict=True)
        return ("Function", "First", "Second", "Contribution"), rows

    def caption(self) -> str:
        """Give both measures."""
        return f"The similarity is {self.similarity:.4f}, and the matching {self.matching:.4f}."


def compare(meshes: Occurrences | ArrayLike, a: int, b: int) -> Overlap:
    """Return the overlap of rows `a` and `b` of some meshes, given as for `similarity_matrix`.

    Both measures are in [0, 1]. A mesh with no occurrence scores 1 against itself, with no
    contributions, and 0 against any other. Raises InputError for an index out of range.

    >>> overlap = compare([[1.0, 0.5], [0.5, 0.0]], 0, 1)
    >>> overlap.similarity, overlap.pairs, overlap.contribution.tolist()
    (0.5, 1, [0.5, 0.0])
    """
    both = as_occurrences(meshes).take([a, b])
    layer, perfection, split = both.layer, both.perfection, int(both.starts[1])
    function, cell = np.unique(both.function, return_inverse=True)
    cell[split:] += len(function)
    counts = np.bincount(cell, minlength=2 * len(function))
    count_a, count_b = counts.reshape(2, -1)
    first_a, first_b = arrays.offsets(counts)[:-1].reshape(2, -1)
    largest = np.zeros(len(counts))
    np.maximum.at(largest, cell, perfection)

    paired = np.minimum(count_a, count_b)
    single = (count_a == 1) & (count_b == 1)
    partners = [np.column_stack((first_a[single], first_b[single]))]
    repeated = np.flatnonzero((paired > 0) & ~single)
    steps = float((count_a * count_b * paired)[repeated].sum())
    for f in repeated:
        runs = int(first_a[f]), int(count_a[f]), int(first_b[f]), int(count_b[f])
        partners.append(_pair(layer, perfection, *runs, steps))
    p, q = np.concatenate(partners).T
    shared = np.minimum(layer[p], layer[q]) * np.minimum(perfection[p], perfection[q])

    weight = layer * perfection
    total = float(weight[:split].sum() + weight[split:].sum())
    contribution = 2 * np.bincount(cell[p], shared, len(function)) / (total or 1.0)
    if not len(function):
        similarity = matching = float(a == b)
    else:
        equal = all(
            np.array_equal(x[:split], x[split:]) for x in (both.function, layer, perfection)
        )
        similarity = 1.0 if equal else min(float(contribution.sum()), 1.0)
        matching = 2 * len(p) / len(layer)
    best_a, best_b = largest.reshape(2, -1)
    return Overlap(
        similarity, matching, len(p), function.astype(np.int64), contribution, best_a, best_b
    )


def best_pairing(
    layer_a: ArrayLike, perfection_a: ArrayLike, layer_b: ArrayLike, perfection_b: ArrayLike
) -> list[tuple[int, int]]:
    """Return the pairs (index in a, index in b) in which one function's occurrences share most.

    Every occurrence of the shorter side is paired. Raises InputError for a value out of range or
    lists of different lengths.

    >>> best_pairing([3, 2], [0.50, 0.76], [2, 3], [0.75, 0.51])
    [(0, 1), (1, 0)]
    """
    sides = []
    for layers, perfections in ((layer_a, perfection_a), (layer_b, perfection_b)):
        layer, mu = arrays.layer_numbers(layers), arrays.degrees(perfections, "Perfections")
        arrays.check_lengths(layer=layer, perfection=mu)
        order = np.lexsort((mu, layer))
        sides.append((layer[order], mu[order], order))
    m, n = (len(order) for _, _, order in sides)
    if not m or not n:
        return []
    layer, mu, order = (np.concatenate(parts) for parts in zip(*sides, strict=True))
    pairs = order[_pair(layer, mu, 0, m, m, n, m * n * min(m, n))]
    return sorted((int(p), int(q)) for p, q in pairs)


def _pair(
    layer: SmallInts, perfection: Floats, a: int, m: int, b: int, n: int, steps: float
) -> Indices:
    """Return rows (entry of a, entry of b) that best pair m entries from a with n from b."""
    if m > n:
        return _pair(layer, perfection, b, n, a, m, steps)[:, ::-1]
    partner = assign.sized(steps)(layer, perfection, a, m, b, n)
    taken = np.flatnonzero(partner >= 0)
    return np.column_stack((a + partner[taken], b + taken))

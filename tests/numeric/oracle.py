"""The formulas as plainly as possible. A mesh is a list of (function, layer, perfection)."""

import itertools
import math

import numpy as np

from kmgraph.numeric import Occurrences


def pack(meshes, functions=None):
    entries = [(i, *occurrence) for i, mesh in enumerate(meshes) for occurrence in mesh]
    columns = list(zip(*entries, strict=True)) or [[]] * 4
    if functions is None:
        functions = max(columns[1], default=0) + 1
    return Occurrences.from_entries(*columns, (len(meshes), functions))


def cell(mesh, function):
    return [(layer, mu) for f, layer, mu in mesh if f == function and mu > 0]


def shared(a, b):
    return min(a[0], b[0]) * min(a[1], b[1])


def best_shared(ours, theirs):
    few, many = sorted((ours, theirs), key=len)
    pairings = itertools.permutations(many, len(few))
    return max(sum(map(shared, few, partners, strict=True)) for partners in pairings)


def similarity(v, w):
    common = {f for f, _, _ in v} & {f for f, _, _ in w}
    total = sum(layer * mu for _, layer, mu in v + w)
    return 2 * sum(best_shared(cell(v, f), cell(w, f)) for f in common) / total if total else 0.0


def matching(v, w):
    pairs = sum(min(len(cell(v, f)), len(cell(w, f))) for f in {f for f, _, _ in v})
    return 2 * pairs / (len(v) + len(w))


def fit_and_coverage(mesh, target, flat):
    """`target` is a list of (function, layer, level, weight)."""
    common = total = covered = wanted = 0.0
    for function, layer, level, weight in target:
        asked = (1 if flat else layer, level)
        found = [(1 if flat else alpha, mu) for alpha, mu in cell(mesh, function)] or [(0, 0)]
        best = max(found, key=lambda x: (round(shared(asked, x), 12), -x[0] * x[1]))
        common += weight * shared(asked, best)
        total += weight * (asked[0] * level + best[0] * best[1])
        covered += weight * min(level, max(mu for _, mu in found))
        wanted += weight * level
    return 2 * common / total, covered / wanted


def error(r, g):
    """Q, for memberships that are meshes × classes."""
    return sum(
        (r[i, j] - 1 + math.prod(1 - g[i] * g[j])) ** 2 for i, j in np.ndindex(len(g), len(g))
    )

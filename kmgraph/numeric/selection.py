"""How well each mesh answers a target, and the order that follows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kmgraph.display import Table, Tabular
from kmgraph.errors import InputError
from kmgraph.numeric import arrays
from kmgraph.numeric.arrays import NOISE, Flags, Floats, Indices, SmallInts
from kmgraph.numeric.occurrences import Occurrences, as_occurrences

_SAMPLE_STEP = 16


@dataclass(frozen=True, eq=False)
class Scores(Tabular):
    """Two measures in [0, 1] for each mesh. `fit` marks down an excess; `coverage` does not."""

    fit: Floats
    coverage: Floats

    def table(self) -> Table:
        """Return a row for each mesh, in their own order."""
        rows = zip(range(len(self.fit)), self.fit.tolist(), self.coverage.tolist(), strict=True)
        return ("Mesh", "Fit", "Coverage"), rows


class Terms(NamedTuple):
    """What occurrences add to the sums in `score`: min(α) · min(μ), α_W · μ_W and min(μ)."""

    shared: Floats
    own: Floats
    covered: Floats


def score(
    occurrences: Occurrences | ArrayLike,
    function: ArrayLike,
    level: ArrayLike,
    *,
    layer: ArrayLike | None = None,
    weight: ArrayLike | None = None,
) -> Scores:
    """Return the fit and the coverage of every mesh, given as for `similarity_matrix`.

    The target is given as equally long lists. `function` holds column indices, each at most once,
    and -1 for any function that the base does not know, which no mesh meets. `level` is in [0, 1]
    and `weight` is not negative (1 if left out); 0 in either means not required. Without `layer`
    the target is a flat list, and every α counts as 1 on both sides.

        fit      = 2 · Σ w · min(α_T, α_W) · min(μ_T, μ_W) / (Σ w · α_T · μ_T + Σ w · α_W · μ_W)
        coverage = Σ w · min(μ_T, μ_W) / Σ w · μ_T

    The sums run over the target's functions. Of a repeated function, fit takes the occurrence
    that shares most (then the lightest) and coverage the most perfect.

    Raises InputError if the target requires nothing, or a value is out of range.

    >>> scores = score([[1.0, 0.5], [0.5, 0.0]], [0, 1], [0.5, 0.5])
    >>> scores.fit.round(3).tolist(), scores.coverage.tolist()
    ([0.8, 0.667], [1.0, 0.5])
    """
    occurrences = as_occurrences(occurrences)
    columns = _columns(occurrences, function)
    levels = arrays.degrees(level, "Levels")
    layers = np.ones(len(columns), np.int32) if layer is None else arrays.layer_numbers(layer)
    arrays.check_lengths(function=columns, level=levels, layer=layers)
    weights = relative_weights(levels, weight)
    known, times = np.unique(columns[columns >= 0], return_counts=True)
    if (times > 1).any():
        raise InputError(f"The target names function {known[times > 1][0]} more than once.")

    index, meshes = occurrences.by_function, occurrences.shape[0]
    shared_sum, own_sum, covered_sum = np.zeros((3, meshes))
    wanted_weight = wanted_level = 0.0
    # The target's sums grow in step with the meshes', so a perfect answer scores exactly 1.
    for k in np.flatnonzero(weights):
        w, wanted = weights[k], levels[k]
        wanted_weight += w * (layers[k] * wanted)
        wanted_level += w * wanted
        if columns[k] < 0:
            continue
        cells = slice(index.starts[columns[k]], index.starts[columns[k] + 1])
        mesh, wanted_layer = index.mesh[cells], None if layer is None else layers[k]
        shared, own, covered = terms(
            index.perfection[cells], index.layer[cells], index.again[cells], wanted, wanted_layer
        )
        if w != 1:
            shared, own, covered = w * shared, w * own, w * covered
        np.add.at(own_sum, mesh, own)
        np.add.at(covered_sum, mesh, covered)
        if layer is not None:
            np.add.at(shared_sum, mesh, shared)
    own_sum += wanted_weight
    fit = np.divide(covered_sum if layer is None else shared_sum, own_sum, out=own_sum)
    fit *= 2
    covered_sum /= wanted_level
    return Scores(fit, covered_sum)


def terms(
    perfection: Floats,
    layer: SmallInts,
    again: Flags,
    level: Floats | float,
    wanted_layer: SmallInts | int | None,
) -> Terms:
    """Return the unweighted terms of some occurrences, each against the level wanted of it.

    `again` marks the repeats, whose terms move to the occurrence before them. `perfection` may
    have several rows, each a variant of all the occurrences. The results must not be changed.
    """
    own = perfection
    shared = covered = np.minimum(own, level)
    if wanted_layer is not None:
        shared, own = np.minimum(layer, wanted_layer) * covered, layer * own
    if again.any():
        shared, own = shared.copy(), own.copy()
        repeats = np.broadcast_to(again, own.shape).ravel()
        _keep_best_repeats(repeats, shared.ravel(), own.ravel(), covered.ravel())
    return Terms(shared, own, covered)


def relative_weights(levels: Floats, weight: ArrayLike | None) -> Floats:
    """Return the weights over their largest, and 0 for whatever is not required.

    Raises InputError for a weight out of range, or if nothing is required.
    """
    weights = np.ones(len(levels)) if weight is None else _weights(weight)
    arrays.check_lengths(level=levels, weight=weights)
    weights[levels == 0] = 0
    if not weights.any():
        raise InputError("The target requires nothing. Give at least one function a level above 0.")
    weights /= weights.max()
    return weights


def meets(perfection: Floats, level: Floats) -> Flags:
    """Return where a perfection reaches its level, as a must-have asks."""
    return perfection >= level - NOISE


def flags(values: ArrayLike | None, name: str, length: int) -> Flags:
    """Return a list of so many truth values, all false if there are none."""
    if values is None:
        return np.zeros(length, np.bool_)
    given = arrays.numbers(values, name, 1)
    if len(given) != length or ((given != 0) & (given != 1)).any():
        raise InputError(f"{name} must be a list of {length} values, each true or false.")
    return given.astype(np.bool_)


def best_perfections(occurrences: Occurrences | ArrayLike, function: ArrayLike) -> Floats:
    """Return each mesh's largest perfection in each of these columns, meshes × len(function).

    It is 0 where the mesh lacks the function, and throughout for the column -1. Raises InputError
    for an index out of range.

    >>> best_perfections([[1.0, 0.5], [0.5, 0.0]], [1, -1]).tolist()
    [[0.5, 0.0], [0.0, 0.0]]
    """
    occurrences = as_occurrences(occurrences)
    columns, index = _columns(occurrences, function), occurrences.by_function
    best = np.zeros((len(columns), occurrences.shape[0]))
    for k in np.flatnonzero(columns >= 0):
        cells = slice(index.starts[columns[k]], index.starts[columns[k] + 1])
        np.maximum.at(best[k], index.mesh[cells], index.perfection[cells])
    return best.T


def rank(
    first: ArrayLike, second: ArrayLike, *, missed: ArrayLike | None = None, top: int | None = None
) -> Indices:
    """Return the mesh indices, best first: all of them, or only the first `top`.

    Meshes that `missed` a must-have come after all that did not. Then the higher `first` wins,
    then the higher `second`, then the lower index. Differences of up to 1e-12 are ties. Raises
    InputError unless the lists are equally long and the measures finite.

    >>> rank([0.3, 0.1 + 0.2, 0.9], [0.8, 0.7, 1.0], missed=[False, False, True]).tolist()
    [0, 1, 2]
    """
    major, minor = _measure(first), _measure(second)
    failed = np.zeros(len(major), np.bool_)
    if missed is not None:
        failed = arrays.numbers(missed, "Missed must-haves", 1) != 0
    arrays.check_lengths(first=major, second=minor, missed=failed)
    wanted = len(major) if top is None else arrays.whole_number(top, "The length of the ranking", 0)
    passed = _best(~failed, major, minor, wanted)
    return np.append(passed, _best(failed, major, minor, wanted - len(passed)))


def _columns(occurrences: Occurrences, function: ArrayLike) -> Indices:
    last = occurrences.shape[1] - 1
    return arrays.indices(function, "Function indices", -1, last).astype(np.int64)


def _weights(weight: ArrayLike) -> Floats:
    weights = arrays.numbers(weight, "Weights", 1).astype(np.float64)
    wrong = ~np.isfinite(weights) | (weights < 0)
    if wrong.any():
        raise InputError(
            f"Weights must be finite and not negative, but one is {weights[wrong][0]}."
        )
    return weights


def _keep_best_repeats(again: Flags, shared: Floats, own: Floats, covered: Floats) -> None:
    """Move the terms that count to the first of each mesh's occurrences, and zero the others."""
    later = np.flatnonzero(again)
    leading = np.where(again[later - 1], 0, later - 1)
    head = np.maximum.accumulate(leading)
    np.maximum.at(covered, head, covered[later])
    first_shared = shared[head]
    np.maximum.at(shared, head, shared[later])
    own[head[first_shared < shared[head] - NOISE]] = np.inf
    tied = shared[later] >= shared[head] - NOISE
    np.minimum.at(own, head[tied], own[later[tied]])
    shared[head] = np.minimum(shared[head], own[head])
    shared[later] = own[later] = covered[later] = 0


def _measure(values: ArrayLike) -> Floats:
    measure = arrays.numbers(values, "A measure", 1).astype(np.float64, copy=False)
    if not np.isfinite(measure).all():
        raise InputError("Meshes can be ranked only by finite numbers.")
    return measure


def _best(among: Flags, major: Floats, minor: Floats, count: int) -> Indices:
    if not count or not among.any():
        return np.zeros(0, np.int64)
    sample = major[::_SAMPLE_STEP][among[::_SAMPLE_STEP]]
    if count <= len(sample):
        # A sample's best are no better than everyone's, so no mesh below them is needed. The
        # margin is the longest chain of ties that could reach down from there.
        among = among & (major >= np.partition(sample, -count)[-count] - NOISE * len(major))
    meshes = np.flatnonzero(among)
    meshes = meshes[np.argsort(-major[meshes])]
    places = arrays.offsets(np.diff(major[meshes]) < -NOISE)
    is_tied = np.bincount(places)[places] > 1
    tied = meshes[is_tied]
    meshes[is_tied] = tied[np.lexsort((tied, _places(minor[tied], places[is_tied])))]
    return meshes[:count]


def _places(values: Floats, earlier: Indices) -> Indices:
    """Split the places that meshes share so far by falling value. Ties still share a place."""
    order = np.lexsort((-values, earlier))
    steps = (np.diff(values[order]) < -NOISE) | (np.diff(earlier[order]) > 0)
    places = np.empty(len(values), np.int64)
    places[order] = arrays.offsets(steps)
    return places

"""Crisp groupings of meshes, from which the solvers start, and how well a grouping separates."""

import numpy as np

from kmgraph.numeric.arrays import NOISE, Floats, Indices

_SPARE_AXES = 10
_POWER_STEPS = 4
_LLOYD_STEPS = 20


def separation(similarity: Floats, copies: Floats, labels: Indices) -> float:
    """Return the mean silhouette of N meshes in c groups, times (N − c) / N. It is in [-1, 1].

    A mesh's silhouette is (b − a) / max(a, b), where a is its mean distance (1 − similarity) to
    the rest of its group, and b that to the nearest other group. It is 0 for a mesh that is alone
    in its group, and for all meshes if there is one group. The factor charges each group one mesh;
    without it, a small base gains by setting every odd mesh apart. Mesh i counts `copies[i]` times.

    >>> similarity = np.array([[1, 0.75, 0], [0.75, 1, 0], [0, 0, 1]])
    >>> round(separation(similarity, np.ones(3), np.array([0, 0, 1])), 4)
    0.1667
    """
    groups, labels = np.unique(labels, return_inverse=True)
    if len(groups) < 2:
        return 0.0
    members = _members(labels, len(groups), copies)
    sizes, meshes = members.sum(axis=1), np.arange(len(labels))
    distances = sizes[:, None] - members @ similarity
    others = sizes[labels] - 1
    inside = (distances[labels, meshes] - (1 - similarity.diagonal())) / np.maximum(others, 1)
    distances[labels, meshes] = np.inf
    outside = (distances / sizes[:, None]).min(axis=0)
    silhouette = (outside - inside) / np.maximum(np.maximum(outside, inside), NOISE)
    mean = np.average(np.where(others > 0, silhouette, 0), weights=copies)
    return float(mean * (1 - len(groups) / copies.sum()))


def matched_memberships(similarity: Floats, copies: Floats, labels: Indices) -> Floats:
    """Return memberships, groups × meshes, with one value for a mesh's group and one for the rest.

    The two values reproduce the mean similarity within groups and between them. Where all meshes
    are alike, Q has long flat valleys, and a start that is far off slides into one in which the
    largest membership no longer tells the groups apart.
    """
    groups = int(labels.max()) + 1
    members = _members(labels, groups, copies)
    sums, sizes = members @ similarity @ members.T, members.sum(axis=1)
    pairs_within = sizes @ sizes
    within = np.clip(sums.trace() / pairs_within, 0.01, 1 - 1e-6)
    between = (sums.sum() - sums.trace()) / max(sizes.sum() ** 2 - pairs_within, 1)
    # At the upper end of this range the two values would be equal.
    other = np.linspace(0, np.sqrt(1 - (1 - within) ** (1 / groups)), 200, endpoint=False)
    own = np.sqrt(1 - (1 - within) / (1 - other**2) ** (groups - 1))
    composed = 1 - (1 - own * other) ** 2 * (1 - other**2) ** (groups - 2)
    best = np.argmin(np.abs(composed - between))
    return np.where(members > 0, float(own[best]), float(other[best]))


class Spectrum:
    """Meshes as points along the leading eigenvectors of their centred similarities.

    It serves groupings into as many as `axes` groups.
    """

    def __init__(self, similarity: Floats, copies: Floats, axes: int, seed: int) -> None:
        self._similarity, self._copies, self._seed = similarity, copies, seed
        meshes = len(similarity)
        basis = np.random.default_rng(seed).normal(size=(meshes, min(axes + _SPARE_AXES, meshes)))
        for _ in range(_POWER_STEPS):
            basis = np.linalg.qr(self._centred(basis))[0]
        values, vectors = np.linalg.eigh(basis.T @ self._centred(basis))
        self._points = (basis @ (vectors * np.sqrt(np.maximum(values, 0))))[:, ::-1]

    def _centred(self, vectors: Floats) -> Floats:
        product = self._similarity @ (vectors - vectors.mean(axis=0))
        centred: Floats = product - product.mean(axis=0)
        return centred

    def groupings(self, groups: int, tries: int) -> list[tuple[float, Indices]]:
        """Return the distinct results of several k-means runs, each after its `separation`.

        The best separated comes first, and no group is empty.
        """
        points = np.ascontiguousarray(self._points[:, :groups])
        random = np.random.default_rng([self._seed, groups])
        found = {}
        for _ in range(tries):
            labels = _k_means(points, self._copies, groups, random)
            first = np.unique(labels, return_index=True)[1]
            found[first[labels].tobytes()] = labels
        scored = [(separation(self._similarity, self._copies, x), x) for x in found.values()]
        return sorted(scored, key=lambda grouping: -grouping[0])


def _members(labels: Indices, groups: int, copies: Floats) -> Floats:
    members = np.zeros((groups, len(labels)))
    members[labels, np.arange(len(labels))] = copies
    return members


def _k_means(points: Floats, copies: Floats, groups: int, random: np.random.Generator) -> Indices:
    """Run Lloyd's algorithm from centres picked by greedy k-means++."""
    norms = np.einsum("ij,ij->i", points, points)

    def distances(centres: Floats) -> Floats:
        squares = np.einsum("ij,ij->i", centres, centres)[:, None] - 2 * centres @ points.T + norms
        return np.asarray(np.maximum(squares, NOISE))

    picked = [int(random.integers(len(points)))]
    nearest = distances(points[picked])[0]
    while len(picked) < groups:
        odds = np.cumsum(nearest * copies)
        candidates = np.searchsorted(odds, random.random(8) * odds[-1])
        outcomes = np.minimum(nearest, distances(points[candidates]))
        best = np.argmin(outcomes @ copies)
        picked.append(int(candidates[best]))
        nearest = outcomes[best]

    centres, labels = points[picked], np.full(len(points), -1)
    for _ in range(_LLOYD_STEPS):
        squares = distances(centres)
        previous, labels = labels, squares.argmin(axis=0)
        for empty in np.flatnonzero(np.bincount(labels, minlength=groups) == 0):
            spare = np.bincount(labels)[labels] > 1
            labels[np.argmax(squares.min(axis=0) * spare)] = empty
        if (labels == previous).all():
            break
        members = _members(labels, groups, copies)
        centres = members @ points / members.sum(axis=1)[:, None]
    return labels

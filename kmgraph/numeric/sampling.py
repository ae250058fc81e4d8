"""A sample of a large base in which small classes show too."""

from hashlib import blake2b

import numpy as np

from kmgraph.numeric.arrays import NOISE, Floats, Indices
from kmgraph.numeric.landmarks import LANDMARKS, against
from kmgraph.numeric.occurrences import Occurrences
from kmgraph.numeric.similarity import similarity_matrix
from kmgraph.progress import Progress

DRAWN = 1_500
"""The distinct meshes that are drawn at random."""

_MOST_ADDED = 600
_UNUSUAL = 3_000
_NEIGHBOURS = 8
_GROUP = 30
_NEARER = 0.9


def originals_in(base: Occurrences) -> Indices:
    """Return for each mesh the first one that equals it. An empty mesh equals only itself."""
    firsts: dict[bytes, int] = {}
    original, starts = np.arange(base.shape[0]), base.starts.tolist()
    for row in np.flatnonzero(np.diff(base.starts)).tolist():
        own, digest = slice(starts[row], starts[row + 1]), blake2b(digest_size=16)
        for column in (base.function, base.layer, base.perfection):
            digest.update(column[own].data)
        original[row] = firsts.setdefault(digest.digest(), row)
    return original


def draw(
    base: Occurrences, original: Indices, random: np.random.Generator, progress: Progress
) -> Indices:
    """Return meshes drawn until DRAWN are distinct, and some of each group that those miss."""
    order = random.permutation(len(original))
    firsts = np.sort(np.unique(original[order], return_index=True)[1])
    drawn, rest = np.split(order, [firsts[DRAWN]])
    distance, done = np.empty(len(order)), 0
    for rows, similarity in against(base, rest, order[firsts[:LANDMARKS]]):
        distance[rows] = _distance(similarity)
        done += len(rows)
        progress("Looking for small classes", done, len(rest))
    unusual = rest[np.argsort(-distance[rest], kind="stable")[:_UNUSUAL]]
    added = _missed(similarity_matrix(base.take(unusual)), distance[unusual])
    return np.concatenate([drawn, unusual[added]])


def _missed(similarity: Floats, from_sample: Floats) -> Indices:
    """Return groups of meshes that are clearly nearer to each other than to the sample.

    Any mesh has some near neighbours by chance. Only in a class are they near each other too.
    """
    np.fill_diagonal(similarity, 0)
    if len(similarity) <= _NEIGHBOURS:
        return np.empty(0, dtype=np.int64)
    near = np.array(
        [np.argpartition(row, -_NEIGHBOURS)[-_NEIGHBOURS:].copy() for row in similarity]
    )
    mutual = similarity[near[:, :, None], near[:, None, :]].sum(axis=(1, 2))
    own = 1 - mutual / (_NEIGHBOURS * (_NEIGHBOURS - 1))
    added = np.zeros(len(similarity), dtype=np.bool_)
    while added.sum() < _MOST_ADDED:
        ratio = np.where(added, np.inf, (own + NOISE) / (from_sample[near].mean(axis=1) + NOISE))
        centre = np.argmin(ratio)
        if ratio[centre] > _NEARER:
            break
        nearest = np.argsort(-similarity[centre], kind="stable")[: _GROUP - 1]
        added[nearest[1 - similarity[centre, nearest] < from_sample[centre]]] = True
        added[near[centre]] = added[centre] = True
        from_sample = np.minimum(from_sample, _distance(similarity[:, added]))
    return np.flatnonzero(added)


def _distance(similarity: Floats) -> Floats:
    """Return each row's distance to its eighth nearest column, which a stray few cannot lower."""
    return 1 - np.partition(similarity, -_NEIGHBOURS, axis=1)[:, -_NEIGHBOURS]

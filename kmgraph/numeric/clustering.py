"""Fuzzy classes straight from the meshes, in memory that grows with their number only."""

from dataclasses import replace
from typing import Any

import numpy as np

from kmgraph.errors import InputError, LimitError
from kmgraph.numeric import machine, sampling
from kmgraph.numeric.arrays import Floats
from kmgraph.numeric.classes import (
    Decomposition,
    Method,
    checked_options,
    decompose_counted,
    references_in,
)
from kmgraph.numeric.landmarks import Landmarks, against
from kmgraph.numeric.objective import Objective
from kmgraph.numeric.occurrences import Occurrences, as_occurrences
from kmgraph.numeric.search import in_order
from kmgraph.numeric.similarity import similarity_matrix
from kmgraph.progress import Progress, silent

MOST_EXACT = 2_000
"""Up to this many distinct meshes, classes come from the similarity of every pair."""

MOST_CLASSES = 100
"""The most classes that can be asked for."""


def cluster(
    perfection: Any,
    classes: int | None = None,
    *,
    layers: Any = None,
    seed: int = 0,
    method: Method = "quasi-newton",
    progress: Progress = silent,
) -> Decomposition:
    """Return the classes of any number of meshes, given as for `similarity_matrix`.

    Up to 2,000 distinct meshes this is `decompose` of their similarities. Beyond that the result
    is `approximate`: a seeded sample is decomposed, by `method`, and each other mesh gets the
    memberships that best reproduce its similarities to members of those classes. Either way no
    class is empty, equal meshes get equal memberships, and a `seed` gives the same result again.

    Raises InputError as those two functions do, and LimitError for more than 100 classes.

    >>> result = cluster([[1, 0.9, 0], [0.9, 1, 0], [0, 0.1, 1], [0, 0, 0.8]])
    >>> result.labels.tolist(), result.approximate
    ([0, 0, 1, 1], False)
    """
    base = as_occurrences(perfection, layers)
    classes, seed = checked_options(classes, seed, method)
    meshes = base.shape[0]
    if not meshes:
        raise InputError("There are no meshes to put into classes.")
    if classes and min(classes, meshes - 1) > MOST_CLASSES:
        raise LimitError(f"Cannot make {classes} classes: the limit is {MOST_CLASSES}.")
    random, original = np.random.default_rng(seed), sampling.originals_in(base)
    distinct = np.unique(original)
    is_exact = len(distinct) <= MOST_EXACT
    sample = original if is_exact else original[sampling.draw(base, original, random, progress)]
    rows, counts = np.unique(sample, return_counts=True)
    similarity = similarity_matrix(base.take(rows), progress=progress)
    found = decompose_counted(similarity, counts, classes, seed, method, progress)
    del similarity

    memberships = np.empty((meshes, found.memberships.shape[1]))
    memberships[rows] = found.memberships
    if not is_exact:
        others, done = np.setdiff1d(distinct, rows), 0
        landmarks = Landmarks(found.memberships, counts, random)
        with machine.serial_blas():
            for chunk, similarity in against(base, others, rows[landmarks.chosen]):
                memberships[chunk] = landmarks.memberships(similarity)
                done += len(chunk)
                progress("Placing the other meshes", done, len(others))
    memberships = np.ascontiguousarray(in_order(memberships[original].T).T)
    return replace(
        found,
        memberships=memberships,
        error=found.error if is_exact else _estimated_error(base, memberships, random),
        labels=memberships.argmax(axis=1),
        references=references_in(memberships),
        sample=None if is_exact else len(sample),
    )


def _estimated_error(base: Occurrences, memberships: Floats, random: np.random.Generator) -> float:
    """Return Q, with its diagonal exact and the rest scaled up from the pairs of a fresh draw."""
    meshes, drawn = len(memberships), sampling.DRAWN
    rows = random.choice(meshes, drawn, replace=False)
    diagonal = (1 - memberships**2).prod(axis=1) ** 2
    error, _ = Objective(similarity_matrix(base.take(rows)), np.ones(drawn))(memberships[rows].T)
    pairs = max(error - diagonal[rows].sum(), 0)
    return float(diagonal.sum() + pairs * meshes * (meshes - 1) / (drawn * (drawn - 1)))

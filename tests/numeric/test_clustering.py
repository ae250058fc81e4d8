"""Classes straight from the meshes: exact on a small base, and from a sample on a large one."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from kmgraph.errors import InputError, LimitError
from kmgraph.numeric import cluster, clustering, decompose, sampling, similarity_matrix
from kmgraph.numeric.objective import Objective
from tests.numeric import paper, planted


@pytest.fixture
def small_samples(monkeypatch):
    monkeypatch.setattr(clustering, "MOST_EXACT", 300)
    monkeypatch.setattr(sampling, "DRAWN", 200)
    monkeypatch.setattr(sampling, "LANDMARKS", 100)
    monkeypatch.setattr(sampling, "_UNUSUAL", 300)
    monkeypatch.setattr(sampling, "_MOST_ADDED", 100)


def noisy(labels, seed=0):
    random = np.random.default_rng(seed)
    centres = random.random((labels.max() + 1, 40)) * (random.random((labels.max() + 1, 40)) < 0.5)
    return np.clip(centres[labels] + random.normal(0, 0.08, (len(labels), 40)), 0, 1)


@pytest.mark.parametrize("classes", [None, 4])
def test_a_small_base_gets_the_classes_of_its_matrix(classes):
    meshes = np.vstack([paper.PERFECTION, paper.PERFECTION[:3], np.zeros((2, 17))])
    found, exact = cluster(meshes, classes), decompose(similarity_matrix(meshes), classes)
    assert (found.approximate, found.sample) == (False, None)
    assert found.memberships == pytest.approx(exact.memberships, abs=1e-6)
    assert found.references.tolist() == exact.references.tolist()
    assert (found.error, found.separation) == pytest.approx((exact.error, exact.separation))


def test_a_large_base_needs_no_square_matrix_and_keeps_its_small_classes():
    labels = np.random.default_rng(0).permutation(np.repeat(range(4), [8000, 3950, 35, 15]))
    meshes = noisy(labels)
    tracemalloc.start()
    try:
        found = cluster(meshes, 4)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert found.approximate
    assert adjusted_rand_score(labels, found.labels) == 1
    assert peak < 8 * len(labels) ** 2 / 4


@pytest.mark.parametrize("generator", planted.GENERATORS)
def test_a_sample_finds_the_planted_classes_and_nearly_the_least_error(small_samples, generator):
    base, labels = planted.plant(generator, 900, 4, even=False, seed=3)
    found, similarity = cluster(base), similarity_matrix(base)
    assert found.approximate
    assert adjusted_rand_score(labels, found.labels) >= 0.95
    error, _ = Objective(similarity, np.ones(900))(found.memberships.T)
    assert found.error == pytest.approx(error, rel=0.15)
    assert error <= 1.15 * decompose(similarity, 4).error


def test_meshes_that_resemble_nothing_take_no_class_from_the_others(small_samples):
    labels, random = np.arange(1000) % 3, np.random.default_rng(1)
    strays = random.random((50, 40)) * (random.random((50, 40)) < 0.2)
    found = cluster(np.vstack([noisy(labels), strays, np.zeros((5, 40))]), 3)
    assert adjusted_rand_score(labels, found.labels[:1000]) == 1


@pytest.mark.parametrize("classes", [1, 9])
def test_sampled_classes_repeat_and_are_never_empty(small_samples, classes):
    meshes = noisy(np.arange(500) % 2)
    meshes = np.vstack([meshes, meshes[::-1]])
    found, again = (cluster(form, classes, seed=5) for form in (meshes, sparse.csr_array(meshes)))
    assert found.approximate
    assert np.array_equal(found.memberships, again.memberships)
    assert np.array_equal(found.memberships, found.memberships[::-1])
    assert found.labels[found.references].tolist() == list(range(classes))
    assert list(dict.fromkeys(found.labels.tolist())) == list(range(classes))
    assert found.memberships.min() >= 0
    assert found.memberships.max() <= 1


def test_copies_of_a_few_meshes_need_no_sample():
    labels = np.repeat(range(3), [9000, 999, 1])
    found = cluster(np.eye(3)[labels], 3)
    assert not found.approximate
    assert np.array_equal(found.labels, labels)
    with pytest.raises(InputError, match="only 3 of the 10000 meshes are distinct"):
        cluster(np.eye(3)[labels], 4)


def test_what_cannot_be_clustered_is_refused():
    with pytest.raises(InputError, match="no meshes"):
        cluster(np.zeros((0, 3)))
    with pytest.raises(InputError, match="seed"):
        cluster(np.eye(3), seed=-1)
    with pytest.raises(LimitError, match="limit is 100"):
        cluster(np.eye(200), 101)

import csv

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score, silhouette_score

from kmgraph.errors import InputError
from kmgraph.numeric import decompose, similarity_matrix
from tests.files import shared
from tests.numeric import oracle, paper, planted, strategies

EXAMPLE = similarity_matrix(paper.PERFECTION, 3)
METHODS = ["quasi-newton", "gradient"]


def assert_well_formed(result, meshes, classes):
    g = result.memberships
    assert g.shape == (meshes, classes)
    assert ((g >= 0) & (g <= 1)).all()
    assert (result.labels == g.argmax(axis=1)).all()
    assert result.labels[result.references].tolist() == list(range(classes))
    for k, reference in enumerate(result.references):
        assert g[reference, k] == pytest.approx(g[result.labels == k, k].max(), abs=1e-12)


@pytest.mark.parametrize("seed", range(20))
def test_the_papers_classes(seed):
    result = decompose(EXAMPLE, 3, seed=seed)
    assert result.error <= 1.0608
    assert result.error == pytest.approx(oracle.error(EXAMPLE, result.memberships))
    assert (result.references + 1).tolist() == [8, 4, 13]
    members = [(np.flatnonzero(result.labels == k) + 1).tolist() for k in range(3)]
    assert members == [[1, 2, 3, 5, 8, 12], [4, 6, 7, 11], [9, 10, 13, 14, 15]]
    assert (result.converged, result.seed, result.evidence) == (True, seed, ())


@pytest.mark.parametrize("seed", range(5))
def test_the_gradient_method_comes_close(seed):
    result = decompose(EXAMPLE, 3, seed=seed, method="gradient")
    assert 1.061 <= result.error <= 1.091
    assert (result.method, result.iterations) == ("gradient", 500)


@pytest.mark.parametrize("seed", range(5))
def test_three_classes_are_chosen_for_the_example(seed):
    result = decompose(EXAMPLE, seed=seed)
    assert np.array_equal(result.memberships, decompose(EXAMPLE, 3, seed=seed).memberships)
    assert [candidate.classes for candidate in result.evidence] == [1, 2, 3, 4, 5, 6]
    best = [6.5505, 2.7043, 1.0607, 0.4779, 0.3005, 0.2154]
    assert [candidate.error for candidate in result.evidence] == pytest.approx(best, abs=5e-5)
    assert max(result.evidence, key=lambda candidate: candidate.score).classes == 3


def test_with_four_classes_w5_stands_alone():
    labels = decompose(EXAMPLE, 4).labels
    assert np.flatnonzero(labels == labels[4]).tolist() == [4]


def test_equal_meshes_count_in_full_and_stay_together():
    r = similarity_matrix(paper.PERFECTION[[*range(15), 0, 0, 3, 4]])
    result = decompose(r)
    classes = len(result.references)
    assert np.array_equal(result.memberships[15:], result.memberships[[0, 0, 3, 4]])
    assert result.error == pytest.approx(oracle.error(r, result.memberships))
    silhouette = silhouette_score(1 - r, result.labels, metric="precomputed")
    assert result.evidence[classes - 1].score == pytest.approx(silhouette * (19 - classes) / 19)


@pytest.mark.parametrize("generator", planted.GENERATORS)
@pytest.mark.parametrize(
    ("meshes", "classes", "even"),
    [(300, 3, False), (400, 12, True), pytest.param(1000, 7, False, marks=pytest.mark.long)],
)
def test_planted_classes_and_their_number_come_back(generator, meshes, classes, even):
    base, labels = planted.plant(generator, meshes, classes, even=even, seed=classes)
    r = similarity_matrix(base)
    assert generator is not planted.alike or r.min() > 0.7
    result = decompose(r)
    assert_well_formed(result, meshes, classes)
    assert adjusted_rand_score(labels, result.labels) >= 0.98


@pytest.mark.parametrize("seed", range(8))
def test_tight_convergence_does_not_blur_the_classes_of_a_small_base(seed):
    base, labels = planted.plant(planted.faint, 24, 3, even=seed % 2, seed=seed)
    result = decompose(similarity_matrix(base), 3)
    assert result.converged
    assert adjusted_rand_score(labels, result.labels) == 1


def test_the_gradient_method_also_serves_a_large_base():
    base, labels = planted.plant(planted.alike, 300, 5, even=False, seed=0)
    r = similarity_matrix(base)
    result = decompose(r, 5, method="gradient")
    assert adjusted_rand_score(labels, result.labels) >= 0.98
    assert decompose(r, 5).error <= result.error


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=25)
@given(st.lists(strategies.meshes | st.just([]), min_size=2, max_size=8), st.data())
def test_no_class_is_ever_empty(method, meshes, data):
    r = similarity_matrix(oracle.pack(meshes))
    most = min(len(meshes) - 1, len(np.unique(r.round(9), axis=0)))
    classes = data.draw(st.integers(1, most))
    result = decompose(r, classes, method=method)
    assert_well_formed(result, len(meshes), classes)
    assert result.error == pytest.approx(oracle.error(r, result.memberships), abs=1e-12)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("meshes", "classes"), [(12, 11), (60, 15)])
@pytest.mark.parametrize("between", [0, 0.5, 1 - 1e-9])
def test_classes_are_filled_even_where_the_data_has_none(method, meshes, classes, between):
    r = np.where(np.eye(meshes), 1, between)
    assert_well_formed(decompose(r, classes, method=method), meshes, classes)


@pytest.mark.parametrize(
    "r", [[[1]], np.eye(2), np.ones((2, 2)), np.ones((70, 70)), np.eye(9), np.eye(70)]
)
def test_one_class_is_chosen_where_nothing_sets_meshes_apart(r):
    assert_well_formed(decompose(r), len(r), 1)


def test_empty_meshes_leave_the_other_classes_alone():
    result = decompose(similarity_matrix(np.vstack((np.zeros((2, 17)), paper.PERFECTION))), 3)
    assert sorted(result.references - 1) == [4, 8, 13]
    assert result.memberships[:2].max() < 1e-4


def test_progress_reaches_its_total():
    calls = []
    decompose(EXAMPLE, progress=lambda *call: calls.append(call[1:]))
    assert calls[-1] == (6, 6)


@pytest.mark.parametrize(
    ("r", "options", "message"),
    [
        (np.zeros((0, 0)), {}, "no meshes"),
        ([[1]], {"classes": 2}, "only one mesh"),
        (np.eye(3), {"classes": 3}, "fewer classes than meshes.*at most 2"),
        (np.ones((5, 5)), {"classes": 2}, "all 5 meshes are identical"),
        (np.kron(np.eye(2), np.ones((3, 3))), {"classes": 3}, "only 2 of the 6"),
        (np.eye(3), {"classes": 0}, "at least 1"),
        (np.eye(3), {"classes": 1.5}, "whole number"),
        (np.eye(3), {"seed": -1}, "seed must be at least 0"),
        (np.eye(3), {"method": "newton"}, "method"),
        (np.ones((2, 3)), {}, "square"),
        ([1, 1], {}, "square"),
        ([[1, 0.2], [0.3, 1]], {}, r"symmetric, but \[0, 1\] is 0.2"),
        ([[1, np.nan], [np.nan, 1]], {}, "one is nan"),
        ([[1, 2], [2, 1]], {}, "from 0 to 1"),
    ],
)
def test_bad_input_is_refused(r, options, message):
    with pytest.raises(InputError, match=message):
        decompose(r, **options)


@pytest.mark.parametrize(
    ("sheet", "labels", "a", "b", "expected"),
    [
        ("dynamics-processes.csv", 3, "Supply Chain Management", "Business Central", 0.527607),
        ("browsers.csv", 2, "chrome 100", "firefox 100", 0.920545),
    ],
)
def test_real_sheets(sheet, labels, a, b, expected):
    with shared(f"real/sheets/{sheet}").open(encoding="utf-8", newline="") as file:
        names, *rows = (row[labels:] for row in csv.reader(file))
    degrees = {"X": 1, "yes": 1, "partial": 0.5}
    r = similarity_matrix(np.array([[degrees.get(cell, 0) for cell in row] for row in rows]).T)
    assert r[names.index(a), names.index(b)] == pytest.approx(expected, abs=5e-7)
    chosen = decompose(r)
    assert chosen.converged
    assert chosen.error < chosen.evidence[0].error
    assert_well_formed(decompose(r, 8), len(names), 8)

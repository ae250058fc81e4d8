import numpy as np
import pytest
from hypothesis import given
from scipy.optimize import linear_sum_assignment

from kmgraph.errors import InputError
from kmgraph.numeric import best_pairing, compare
from tests.numeric import oracle, paper, strategies


def test_the_two_factories():
    overlap = compare(oracle.pack(paper.factories()), 0, 1)
    assert overlap.similarity == pytest.approx(0.769911, abs=5e-7)
    assert (overlap.matching, overlap.pairs) == (28 / 44, 14)


def test_pairing_beats_sorting_by_weight():
    v, w = [(3, 0.50), (2, 0.76)], [(3, 0.51), (2, 0.75)]
    by_weight = [sorted(side, key=np.prod) for side in (v, w)]
    assert sum(map(oracle.shared, *by_weight, strict=True)) == pytest.approx(2.02)
    base = oracle.pack([[(0, *x) for x in side] for side in (v, w)])
    assert compare(base, 0, 1).similarity * sum(map(np.prod, v + w)) / 2 == pytest.approx(3.0)


@given(strategies.meshes, strategies.meshes)
def test_every_part_agrees_with_the_oracle(v, w):
    overlap = compare(oracle.pack([v, w]), 0, 1)
    assert overlap.similarity == pytest.approx(oracle.similarity(v, w), abs=1e-12)
    assert overlap.matching == oracle.matching(v, w)
    assert overlap.function.tolist() == sorted({f for f, _, _ in v + w})
    total = sum(layer * mu for _, layer, mu in v + w)
    for k, f in enumerate(overlap.function):
        a, b = oracle.cell(v, f), oracle.cell(w, f)
        assert overlap.contribution[k] == pytest.approx(2 * oracle.best_shared(a, b) / total)
        assert overlap.perfection_a[k] == max((mu for _, mu in a), default=0)
        assert overlap.perfection_b[k] == max((mu for _, mu in b), default=0)


@pytest.mark.parametrize(("m", "n"), [(0, 2), (1, 4), (7, 3), (12, 12), (150, 200)])
@pytest.mark.parametrize("deepest", [1, 3, 1000])
def test_pairing_is_optimal(m, n, deepest):
    random = np.random.default_rng(m)
    layer, mu = random.integers(1, deepest + 1, m + n), random.integers(1, 21, m + n) / 20
    shared = np.minimum.outer(layer[:m], layer[m:]) * np.minimum.outer(mu[:m], mu[m:])
    pairs = best_pairing(layer[:m], mu[:m], layer[m:], mu[m:])
    assert len({a for a, _ in pairs}) == len({b for _, b in pairs}) == len(pairs) == min(m, n)
    best = shared[linear_sum_assignment(shared, maximize=True)].sum()
    assert sum(shared[pair] for pair in pairs) == pytest.approx(best, rel=1e-12)


@pytest.mark.parametrize(("a", "b", "expected"), [(0, 0, 1), (0, 1, 0), (0, 2, 0), (2, 0, 0)])
def test_an_empty_mesh_resembles_only_itself(a, b, expected):
    overlap = compare(oracle.pack([[], [], [(0, 2, 0.5)]]), a, b)
    assert (overlap.similarity, overlap.matching, overlap.pairs) == (expected, expected, 0)


@pytest.mark.parametrize("index", [-1, 1, 0.5])
def test_an_unknown_mesh_is_refused(index):
    with pytest.raises(InputError, match="Mesh indices"):
        compare(oracle.pack([[]]), 0, index)

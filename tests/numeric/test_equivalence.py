from itertools import combinations, pairwise

import numpy as np
import pytest
from scipy.optimize import nnls
from scipy.spatial.distance import squareform

from kmgraph.errors import InputError, LimitError
from kmgraph.numeric.equivalence import METHODS, count_shapes, levels, nearest_equivalence
from tests.numeric.paper import SIMILARITY

FIVE = squareform([0.85, 0.70, 0.95, 0.50, 0.25, 0.75, 0.80, 0.60, 0.40, 0.15]) + np.eye(5)


def uniform(items, seed, steps=None):
    pairs = np.random.default_rng(seed).random(items * (items - 1) // 2)
    return squareform(np.round(pairs * steps) / steps if steps else pairs) + np.eye(items)


def composed(matrix):
    return np.minimum(matrix[:, :, None], matrix[None]).max(axis=1)


def every_tree(leaves):
    """Yield each binary tree as the sets of leaves under its joints."""
    if len(leaves) == 1:
        yield []
    for size in range(1, len(leaves)):
        for right in combinations(leaves[1:], size):
            left = [leaf for leaf in leaves if leaf not in right]
            for one in every_tree(left):
                for other in every_tree(right):
                    yield [set(leaves), *one, *other]


def least_error(matrix, joints):
    """A pair's level is the sum of the rises, none negative, of the joints that hold it."""
    pairs = list(combinations(range(len(matrix)), 2))
    holds = np.array([[joint.issuperset(pair) for joint in joints] for pair in pairs], dtype=float)
    return nnls(holds, [matrix[pair] for pair in pairs])[1] ** 2


@pytest.mark.parametrize("method", ["auto", "exact", "local", "fcmbp", "ep-fcmbp"])
def test_the_worked_example_of_five(method):
    tree = nearest_equivalence(FIVE, method=method, generations=40)
    assert (tree.error, tree.closure_error) == pytest.approx((0.333542, 0.825), abs=1e-6)
    assert tree.levels == pytest.approx([0.95, 0.8, 0.516667, 0.4625], abs=1e-6)
    assert (tree.order + 1).tolist() == [5, 3, 2, 1, 4]
    assert tree.optimal == (method in ("auto", "exact", "fcmbp"))


def test_average_linkage_of_the_five_hangs_on_a_tie():
    errors = {
        round(nearest_equivalence(m, method="average").error, 6) for m in (FIVE, FIVE[::-1, ::-1])
    }
    assert errors == {0.333542, 0.383333}


def test_the_fifteen_meshes():
    tree, closure = (nearest_equivalence(SIMILARITY, method=m) for m in ("auto", "closure"))
    assert (closure.error, closure.distance) == pytest.approx((3.079236, 2.481627), abs=1e-6)
    assert (tree.error, tree.distance) == pytest.approx((0.585375, 1.082012), abs=1e-6)
    assert tree.optimal
    assert tree.average_error == pytest.approx(tree.error)
    groups = [[item + 1 for item in group] for group in tree.groups(0.7)]
    assert groups == [[1, 2, 3, 8], [4, 6, 7, 11], [5], [9, 10, 12, 13, 14, 15]]


def test_the_number_of_trees_that_the_paper_counts():
    counts = [f"{count_shapes(n) * np.prod(np.arange(1.0, n + 1)):.2e}" for n in (12, 15, 20)]
    assert counts == ["2.30e+11", "6.71e+15", "7.83e+23"]


@pytest.mark.parametrize("steps", [None, 1, 4])
@pytest.mark.parametrize("items", [3, 4, 5, 6])
def test_the_complete_searches_equal_the_best_of_all_trees(items, steps):
    trees = list(every_tree(range(items)))
    assert len(trees) == {3: 3, 4: 15, 5: 105, 6: 945}[items]
    for seed in range(3):
        matrix = uniform(items, seed, steps)
        best = min(least_error(matrix, joints) for joints in trees)
        for method in ("exact", "fcmbp"):
            assert nearest_equivalence(matrix, method=method).error == pytest.approx(best, abs=1e-9)


@pytest.mark.parametrize("seed", range(10))
def test_the_levels_of_a_fixed_tree_are_the_least_squares(seed):
    random, matrix = np.random.default_rng(seed), uniform(12, seed)
    order, keys = random.permutation(12), random.random(11)

    def joints(low, high):
        if high - low < 2:
            return []
        split = low + 1 + keys[low : high - 1].argmin()
        return [set(order[low:high]), *joints(low, split), *joints(split, high)]

    error = levels.fitted(matrix, order, keys).error(matrix)
    assert error == pytest.approx(least_error(matrix, joints(0, 12)))


@pytest.mark.parametrize("steps", [None, 3])
@pytest.mark.parametrize("method", METHODS)
def test_each_method_gives_an_equivalence_whose_cuts_are_its_partitions(method, steps):
    matrix = uniform(6 if method == "fcmbp" else 11, 7, steps)
    tree = nearest_equivalence(matrix, method=method, generations=30)
    found = tree.matrix()
    assert (composed(found) == found).all()
    assert (found == found.T).all()
    assert tree.error == pytest.approx(np.square(matrix - found).sum() / 2)
    for level in (0, *tree.levels, 1):
        labels = tree.partition(level)
        assert ((labels[:, None] == labels) == (found >= level - 1e-12)).all()
    members = [[item] for item in range(len(matrix))]
    for (first, second), level in zip(tree.merges, tree.levels, strict=True):
        assert found[np.ix_(members[first], members[second])] == pytest.approx(level)
        members.append(members[first] + members[second])
    assert members[-1] == tree.order.tolist()


def test_the_closure_is_the_limit_of_max_min_composition():
    closed = matrix = uniform(14, 3)
    for _ in range(4):
        closed = composed(closed)
    assert (nearest_equivalence(matrix, method="closure").matrix() == closed).all()


@pytest.mark.parametrize("seed", range(6))
def test_local_search_finds_the_optimum_of_eleven_in_any_order_of_the_items(seed):
    matrix, order = uniform(11, seed), np.random.default_rng(seed).permutation(11)
    best = nearest_equivalence(matrix[np.ix_(order, order)]).error
    assert nearest_equivalence(matrix, method="local").error == pytest.approx(best)


def test_beyond_eighteen_the_default_beats_both_linkages_and_repeats_itself():
    tree, again = (nearest_equivalence(uniform(30, 0), seed=5) for _ in range(2))
    assert (tree.method, tree.optimal, tree.timed_out) == ("local", False, False)
    assert tree.error < min(0.99 * tree.average_error, 0.35 * tree.closure_error)
    assert (tree.matrix() == again.matrix()).all()


def test_evolution_keeps_its_best_and_stops_at_its_target():
    history = nearest_equivalence(uniform(9, 1), method="ep-fcmbp", generations=60).history
    assert len(history) == 61
    assert all(later <= earlier for earlier, later in pairwise(history))
    assert history[-1] < history[0]
    early = nearest_equivalence(uniform(9, 1), method="ep-fcmbp", target_error=history[10])
    assert early.history == history[: history.index(history[10]) + 1]


@pytest.mark.parametrize("method", ["exact", "fcmbp", "local", "ep-fcmbp"])
def test_a_search_that_is_out_of_time_claims_nothing(method):
    tree = nearest_equivalence(FIVE, method=method, seconds=0)
    assert (tree.timed_out, tree.optimal) == (True, False)


@pytest.mark.parametrize("method", METHODS)
def test_an_equivalence_comes_back_as_it_is(method):
    closed = nearest_equivalence(FIVE, method="closure").matrix()
    for matrix in (np.eye(1), uniform(2, 0), np.eye(4), np.ones((4, 4)), closed):
        tree = nearest_equivalence(matrix, method=method)
        assert (tree.error, tree.optimal) == (0, True)
        assert (tree.matrix() == matrix).all()


@pytest.mark.parametrize(
    ("matrix", "options", "cause"),
    [
        ([], {}, "empty"),
        ([[1, 0.5]], {}, "square"),
        ([[1, 0.5], [0.4, 1]], {}, "symmetric"),
        ([[1, np.nan], [np.nan, 1]], {}, "from 0 to 1"),
        ([[1, 2], [2, 1]], {}, "from 0 to 1"),
        ([[0, 0.5], [0.5, 0]], {}, "diagonal"),
        ([[1, "high"], ["high", 1]], {}, "numbers"),
        (FIVE, {"method": "magic"}, "ep-fcmbp"),
        (FIVE, {"seed": -1}, "seed"),
        (FIVE, {"seconds": -1}, "time limit"),
    ],
)
def test_a_faulty_input_is_refused_with_its_cause(matrix, options, cause):
    with pytest.raises(InputError, match=cause):
        nearest_equivalence(matrix, **options)


@pytest.mark.parametrize(("method", "items"), [("fcmbp", 10), ("exact", 23)])
def test_a_complete_search_refuses_what_it_cannot_finish(method, items):
    with pytest.raises(LimitError, match="at most"):
        nearest_equivalence(uniform(items, 0), method=method)

"""The worked example and the benchmark of the trees, and the estimator's honesty."""

import csv
from typing import get_args

import numpy as np
import pytest
from sklearn.datasets import load_diabetes
from sklearn.tree import DecisionTreeRegressor

from benchmarks.estimate import peaks, peaks_accuracy, peaks_sample
from kmgraph.errors import InputError
from kmgraph.numeric.trees import (
    Model,
    Scale,
    grow_forest,
    grow_model_tree,
    grow_tree,
    learn_estimator,
)
from kmgraph.numeric.trees.classification import Impurity, possibilistic, shannon
from kmgraph.numeric.trees.sample import Sample
from tests.files import shared

NAN = np.nan
JOBS = np.array([[1, 2, 3, 4, 6, 7, 9, 11], [10, 40, 20, 60, 10, 50, 30, 60]]).T
CLASSES = [0, 0, 0, 1, 1, 2, 1, 2]
KINDS = [(c, score) for c in ("shannon", "possibilistic") for score in ("sum", "weighted")]


def test_impurities_are_as_worked_out():
    counts = np.array([[4.0, 2, 2], [6, 3, 1]])
    assert shannon(counts) == pytest.approx([1.5, 1.295462], abs=1e-6)
    assert possibilistic(counts) == pytest.approx([0.792481, 0.597494], abs=1e-6)


@pytest.mark.parametrize(
    ("column", "threshold", "expected"),
    [
        (0, 3, [0.970951, 0.606844, 0.666667, 0.416667]),
        (0, 5, [1.811278, 0.905639, 1.333333, 0.666667]),
        (0, 9, [1.448816, 1.267714, 1.194988, 1.045614]),
        (1, 40, [1.889246, 0.951205, 1.166667, 0.604167]),
    ],
)
def test_root_splits_score_as_worked_out(column, threshold, expected):
    sample, left = Sample.checked(JOBS, CLASSES, ()), JOBS[None, :, column] <= threshold
    scores = [Impurity(sample, Scale(0, 2, 3), *k).scores(sample.rows, left)[0] for k in KINDS]
    assert scores == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("criterion", "score"), KINDS)
def test_the_trees_are_as_worked_out(criterion, score):
    tree = grow_tree(JOBS, CLASSES, classes=3, criterion=criterion, score=score)
    grid = np.mgrid[0.05:12:0.1, 0.5:70:1].reshape(2, -1).T
    x1, x2 = grid.T
    if (criterion, score) == ("shannon", "weighted"):
        expected = np.select([x1 <= 3, x1 <= 6.8, x2 <= 36], [0, 1, 1], 2)
    else:
        expected = np.select([x1 <= 3, x1 > 9.6, x1 <= 5, x2 <= 34], [0, 2, 1, 1], 2)
    assert tree.predict(grid) == pytest.approx((expected + 0.5) * 2 / 3)


def test_the_test_function_has_its_stated_values():
    assert peaks(np.array([[0, 0], [0, 1.5]])) == pytest.approx([0.981012, 7.996620], abs=1e-6)


def test_the_papers_printed_rules_match_the_test_function():
    grid = np.stack(np.meshgrid(*[np.linspace(-3, 3, 601)] * 2), axis=-1).reshape(-1, 2)
    heights, said = peaks(grid), np.full(len(grid), -9)
    for rule in csv.DictReader(shared("methods/peaks-rules.csv").read_text().splitlines()):
        low = [float(rule[f"{x}_from"] or "-inf") for x in ("x1", "x2")]
        high = [float(rule[f"{x}_below"] or "inf") for x in ("x1", "x2")]
        said[((grid >= low) & (grid < high)).all(axis=1)] = int(rule["class"])
    off = np.abs(Scale(heights.min(), heights.max(), 5).classify(heights) - said)
    assert (round((off == 0).mean(), 3), off.max()) == (0.875, 1)


@pytest.mark.parametrize(
    ("criterion", "score", "classes", "percent"),
    [
        ("shannon", "sum", 5, 89.5),
        ("shannon", "sum", 10, 80.7),
        ("shannon", "weighted", 5, 90.5),
        ("possibilistic", "sum", 5, 88.9),
    ],
)
def test_the_papers_tree_is_as_accurate_as_specified(criterion, score, classes, percent):
    found = []
    for seed in range(20):
        points, heights, scale = peaks_sample(seed, classes)
        settings = {"classes": classes, "span": (scale.low, scale.high), "score": score}
        tree = grow_tree(points, heights, criterion=criterion, **settings)
        found.append(peaks_accuracy(tree.predict, seed, classes))
        if (score, classes) == ("sum", 5):
            root = tree.nodes[1].condition
            assert (root.column, root.at_most) == (0, pytest.approx(1.8, abs=0.1))
    assert np.mean(found) == pytest.approx(percent, abs=0.06)


def test_model_trees_beat_the_papers_tree():
    points, heights, _ = peaks_sample(0, 10)
    assert peaks_accuracy(grow_model_tree(points, heights).predict, 0, 10) > 91
    assert peaks_accuracy(grow_forest(points, heights).predict, 0, 10) > 95


def messy(rows, seed=0):
    """A size, a category, a constant, an empty column and noise, with a tenth missing."""
    random = np.random.default_rng(seed)
    size, kind = random.uniform(1, 10, rows), random.integers(0, 3, rows)
    table = np.column_stack([size, kind, [7] * rows, [NAN] * rows, random.random(rows)])
    table[random.random(table.shape) < 0.1] = NAN
    return table, 50 + 30 * size + 100 * (kind == 1) + random.normal(0, 5, rows)


def test_exactly_one_rule_applies_to_any_row():
    tree, queries = grow_tree(*messy(80), categorical=[1]), messy(200, seed=1)[0]
    queries[:9, 1] = 5
    holds = np.array(
        [
            np.all([test.holds(queries[:, test.column]) for test in rule.conditions], axis=0)
            for rule in tree.rules()
        ]
    )
    assert (holds.sum(axis=0) == 1).all()
    assert [tree.rules()[at].value for at in holds.argmax(axis=0)] == tree.predict(queries).tolist()
    assert sorted(row for rule in tree.rules() for row in rule.rows) == list(range(80))


def test_pruning_shrinks_a_tree_and_never_raises_its_error():
    tree, (table, outcome) = grow_tree(*messy(150), categorical=[1]), messy(100, seed=1)
    pruned, classify = tree.pruned(table, outcome), tree.scale.classify
    before, after = (
        np.sum(classify(t.predict(table)) != classify(outcome)) for t in (tree, pruned)
    )
    assert after <= before
    assert len(pruned.nodes) < len(tree.nodes) / 2


def test_the_edge_cases():
    assert grow_tree([[1], [1], [1]], [0, 10, 10], classes=2).predict([[5]]).tolist() == [7.5]
    assert grow_tree([[1], [1]], [0, 10], classes=2).predict([[5]]).tolist() == [2.5]
    assert grow_tree([[1], [2]], [4, 4], least_rows=0).predict([[5]]).tolist() == [4]
    assert learn_estimator(np.arange(9)[:, None], [4] * 9).verdict == "constant"
    assert learn_estimator([[7]] * 12, range(12)).verdict == "no-better"
    assert learn_estimator(np.arange(9)[:, None], [*range(7), NAN, NAN]).verdict == "too-few-rows"


@pytest.mark.parametrize(
    ("table", "outcome", "settings", "message"),
    [
        (np.empty((0, 1)), [], {}, "empty"),
        ([[1], [np.inf]], [1, 2], {}, "not finite"),
        ([[1], [2]], [NAN, NAN], {}, "No row has an outcome"),
        ([[1], [2]], [1, 2], {"steps": 1}, "at least 2"),
        ([[1], [2]], [1], {}, "equally long"),
    ],
)
def test_a_bad_table_is_refused(table, outcome, settings, message):
    with pytest.raises(InputError, match=message):
        grow_tree(table, outcome, **settings)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("model", get_args(Model)[1:-1])
def test_every_model_learns_from_a_messy_table(model):
    found = learn_estimator(*messy(60), categorical=[1], model=model)
    assert (found.model, found.better) == (model, True)
    estimate = found.estimate([5, 1, 7, NAN, 0.5])
    assert estimate.low < estimate.value < estimate.high
    unseen, truth = messy(200, seed=1)
    assert np.abs(found.predict(unseen) - truth).mean() < np.abs(np.median(truth) - truth).mean()
    assert {match.row for match in estimate.analogues} <= set(estimate.rule.rows)
    assert estimate.outside == ()
    assert found.estimate([50, 9, NAN, NAN, NAN]).outside == (0, 1)


def test_pure_noise_is_declined():
    random = np.random.default_rng(0)
    found = [learn_estimator(random.random((15, 6)), random.lognormal(size=15)) for _ in range(12)]
    assert {estimator.model for estimator in found} == {"median"}


def test_on_noisy_data_the_default_beats_scikit_learns_tree_and_knows_its_error():
    table, outcome = load_diabetes(return_X_y=True)
    found = learn_estimator(table[:200], outcome[:200])
    error = np.abs(found.predict(table[200:]) - outcome[200:]).mean()
    for depth in (None, 3):
        peer = DecisionTreeRegressor(max_depth=depth, random_state=0)
        peer.fit(table[:200], outcome[:200])
        assert error < np.abs(peer.predict(table[200:]) - outcome[200:]).mean()
    assert found.error == pytest.approx(error, rel=0.15)
    ranges = np.array([(e.low, e.high) for e in map(found.estimate, table[200:])])
    inside = (ranges[:, 0] <= outcome[200:]) & (outcome[200:] <= ranges[:, 1])
    assert inside.mean() == pytest.approx(0.8, abs=0.08)


def test_copies_of_a_row_do_not_vouch_for_each_other():
    noise = np.tile(np.random.default_rng(1).random((20, 4)), (3, 1))
    assert not learn_estimator(noise[:, :3], noise[:, 3], model="forest").better
    tiers = np.arange(60) % 12
    prices = np.random.default_rng(1).random(12)[tiers]
    assert learn_estimator(tiers[:, None], prices, categorical=[0], model="linear").better


def test_a_far_query_gets_the_nearest_analogues_and_a_rule_that_fits():
    sizes = np.arange(40.0)
    learned = learn_estimator(sizes[:, None], 3 * sizes, model="linear-tree")
    found = learned.estimate([1000], analogues=2)
    assert [match.row for match in found.analogues] == [39, 38]
    assert (learned.tree_decides, found.rule.value > 100) == (False, True)

"""The trees' accuracy and time beside scikit-learn's, on a smooth function and on noisy data."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from sklearn.datasets import load_diabetes
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from benchmarks.timing import Comparison, timed
from kmgraph.numeric.arrays import Floats
from kmgraph.numeric.trees import Scale, grow_forest, grow_tree, learn_estimator

SEEDS, POINTS, TRAINED = range(20), 1089, 544
PAPERS_TREE, BEST_MODEL = {5: 88, 10: 79}, {5: 98, 10: 96}
"""The least accuracy that we want, in percent, by the number of classes."""

Predict = Callable[[Floats], Floats]
Learn = Callable[[Floats, Floats, Scale], Predict]


def run() -> Iterator[Comparison]:
    """Yield the time to learn once. The targets are accuracies, which each case states."""
    forests = _learned(lambda points, heights, _: grow_forest(points, heights).predict, 5)
    chosen = _learned(lambda points, heights, _: learn_estimator(points, heights).predict, 5)
    for classes in PAPERS_TREE:
        peer_seconds, peers = _learned(_peers_tree, classes)
        peer = f"scikit-learn entropy tree, {_accuracy(peers, classes):.1f}%"
        for name, (seconds, models), goal in (
            ("the paper's tree", _learned(_papers_tree, classes), PAPERS_TREE[classes]),
            ("quadratic forest", forests, BEST_MODEL[classes]),
            ("default model", chosen, BEST_MODEL[classes]),
        ):
            right = _accuracy(models, classes)
            case = f"Peaks in {classes} classes, {name}: {right:.1f}% {_met(right >= goal, goal)}"
            yield Comparison(case, seconds, peer, peer_seconds)
    yield from _diabetes()


def peaks(points: Floats) -> Floats:
    """Return the test function's height at each (x, y)."""
    x, y = points.T
    return np.asarray(
        3 * (1 - x) ** 2 * np.exp(-(x**2) - (y + 1) ** 2)
        - 10 * (x / 5 - x**3 - y**5) * np.exp(-(x**2) - y**2)
        - np.exp(-((x + 1) ** 2) - y**2) / 3
    )


def peaks_sample(seed: int, classes: int) -> tuple[Floats, Floats, Scale]:
    """Return the points to learn from, their heights, and the classes of all points."""
    points = _points(seed)
    heights = peaks(points)
    return points[:TRAINED], heights[:TRAINED], Scale(heights.min(), heights.max(), classes)


def peaks_accuracy(predict: Predict, seed: int, classes: int) -> float:
    """Return the percentage of the other points whose estimate is in the right class."""
    unseen, classify = _points(seed)[TRAINED:], peaks_sample(seed, classes)[2].classify
    return 100 * float(np.mean(classify(predict(unseen)) == classify(peaks(unseen))))


def _points(seed: int) -> Floats:
    return np.random.default_rng(seed).uniform(-3, 3, (POINTS, 2))


def _learned(learn: Learn, classes: int) -> tuple[float, list[Predict]]:
    seconds, models = timed(
        lambda: [learn(*peaks_sample(seed, classes)) for seed in SEEDS],
        runs=1,
        warm_up=False,
    )
    return seconds / len(SEEDS), models


def _accuracy(models: list[Predict], classes: int) -> float:
    return float(np.mean([peaks_accuracy(model, s, classes) for s, model in enumerate(models)]))


def _met(reached: bool, goal: float) -> str:
    return f"({goal:.3g} {'met' if reached else 'MISSED'})"


def _papers_tree(points: Floats, heights: Floats, scale: Scale) -> Predict:
    span = scale.low, scale.high
    return grow_tree(points, heights, classes=scale.classes, span=span, score="sum").predict


def _peers_tree(points: Floats, heights: Floats, scale: Scale) -> Predict:
    tree = DecisionTreeClassifier(criterion="entropy", random_state=0)
    tree.fit(points, scale.classify(heights))
    return lambda unseen: np.array([scale.midpoint(label) for label in tree.predict(unseen)])


def _diabetes() -> Iterator[Comparison]:
    """Compare mean absolute errors in five folds. Each side chooses its settings within a fold."""
    table, outcome = load_diabetes(return_X_y=True)
    folds = list(KFold(5, shuffle=True, random_state=0).split(table))

    def error(fit: Callable[[Floats, Floats], DecisionTreeRegressor]) -> float:
        misses = [fit(table[a], outcome[a]).predict(table[b]) - outcome[b] for a, b in folds]
        return float(np.abs(np.concatenate(misses)).mean())

    plain = DecisionTreeRegressor(random_state=0)
    grid = {"max_depth": [2, 3, 4, 6], "min_samples_leaf": [1, 5, 10, 20]}
    tuned = GridSearchCV(plain, grid, scoring="neg_mean_absolute_error")
    seconds, ours = timed(partial(error, learn_estimator), runs=1, warm_up=False)
    for name, peer in (("tree", plain), ("tuned tree", tuned)):
        peer_seconds, theirs = timed(partial(error, peer.fit), runs=1, warm_up=False)
        case = f"Diabetes, default model: error {ours:.1f} {_met(ours <= theirs, theirs)}"
        peer = f"scikit-learn {name}, error {theirs:.1f}"
        yield Comparison(case, seconds / len(folds), peer, peer_seconds / len(folds))

"""The paper's two searches over orders of the leaves and shapes: exhaustive and evolutionary."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations

import numpy as np

from kmgraph.numeric import arrays
from kmgraph.numeric.arrays import Floats, Indices
from kmgraph.numeric.combination.effort import Effort, ExhaustedError
from kmgraph.numeric.equivalence import levels
from kmgraph.numeric.equivalence.tree import Tree

_POPULATION = 50
_OPPONENTS = 10


def count_shapes(leaves: int) -> int:
    """Return the number of shapes in which no joint has more leaves on its left than its right.

    >>> [count_shapes(leaves) for leaves in range(1, 9)]
    [1, 1, 1, 2, 3, 6, 11, 24]
    """
    counts = [0, 1]
    for n in range(2, arrays.whole_number(leaves, "The number of leaves", 1) + 1):
        counts.append(sum(counts[m] * counts[n - m] for m in range(1, n // 2 + 1)))
    return counts[leaves]


def _shapes(leaves: int) -> Iterator[tuple[float, ...]]:
    if leaves == 1:
        yield ()
    for m in range(1, leaves // 2 + 1):
        for left in _shapes(m):
            for right in _shapes(leaves - m):
                yield (*left, -float(leaves), *right)


def exhaustive(similarity: Floats, effort: Effort) -> Tree:
    """Return the best of every shape with every order. Raises ExhaustedError."""
    orders = np.array(list(permutations(range(len(similarity)))))
    trees = len(orders) * count_shapes(len(similarity))
    winners = []
    for shape in _shapes(len(similarity)):
        effort.spend(orders.size)
        keys = np.tile(shape, (len(orders), 1))
        gains = levels.gains(similarity, orders, keys, trees_in_all=trees)
        winners.append((gains.max(), int(gains.argmax()), shape))
    _, order, shape = max(winners)
    return levels.fitted(similarity, orders[order], np.array(shape))


def evolve(
    similarity: Floats, seed: int, generations: int, target: float, effort: Effort
) -> tuple[Tree, list[float], bool]:
    """Return EP-FCMBP's best tree, the least error in each generation, and whether time sufficed.

    The history starts with the random population.
    """
    random, leaves = np.random.default_rng(seed), len(similarity)
    squares = float(np.square(similarity).sum() - leaves) / 2

    def rate(orders: Indices, keys: Floats) -> Floats:
        trees = _POPULATION * (generations + 1)
        return (squares - levels.gains(similarity, orders, keys, trees_in_all=trees)).clip(0)

    orders = random.permuted(np.tile(np.arange(leaves), (_POPULATION, 1)), axis=1)
    keys = random.random((_POPULATION, leaves - 1))
    errors = rate(orders, keys)
    history, finished = [float(errors.min())], False
    with suppress(ExhaustedError):
        while len(history) <= generations and history[-1] > target:
            effort.spend(_POPULATION * similarity.size)
            young = _mutated(orders, keys, random)
            errors = np.append(errors, rate(*young))
            alive = _survivors(errors, random)
            orders, keys = np.vstack((orders, young[0]))[alive], np.vstack((keys, young[1]))[alive]
            errors = errors[alive]
            history.append(float(errors.min()))
        finished = True
    best = errors.argmin()
    return levels.fitted(similarity, orders[best], keys[best]), history, finished


def _mutated(orders: Indices, keys: Floats, random: np.random.Generator) -> tuple[Indices, Floats]:
    """Return a child of each parent: swap two leaves or redraw a key, and repeat at even odds."""
    orders, keys, leaves = orders.copy(), keys.copy(), orders.shape[1]
    changing = np.arange(len(orders))
    while len(changing):
        swaps = random.random(len(changing)) < 0.5
        rows = changing[swaps]
        i = random.integers(leaves, size=len(rows))
        j = (i + random.integers(1, leaves, size=len(rows))) % leaves
        orders[rows, i], orders[rows, j] = orders[rows, j], orders[rows, i]
        rows = changing[~swaps]
        keys[rows, random.integers(leaves - 1, size=len(rows))] = random.random(len(rows))
        changing = changing[random.random(len(changing)) < 0.5]
    return orders, keys


def _survivors(errors: Floats, random: np.random.Generator) -> Indices:
    """Return those with most wins. The best wins every bout and every tie, so it survives."""
    opponents = random.integers(len(errors), size=(len(errors), _OPPONENTS))
    wins = (errors[:, None] <= errors[opponents]).sum(axis=1)
    return np.lexsort((errors, -wins))[:_POPULATION]

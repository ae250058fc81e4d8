"""The loops that fit levels to a binary tree and move its subtrees.

Nodes 0 to N − 1 are leaves, N to 2N − 2 are joints, and node 2N − 1 is an anchor whose first child
is the root. `links` and `values` have a column for each node, and the rows named below. `SUM` is
the total similarity between a joint's two sides. A tree's gain is Σ r² less its error.
"""

import numpy as np

from kmgraph.numeric.arrays import Floats, Indices
from kmgraph.numeric.kernels import Kernel, subroutine

LEFT, RIGHT, PARENT, SIZE, QUEUE, _HEAD, _NEXT, _OWNER = range(8)
SUM, LEVEL, _TOTAL, _PAIRS, _CROSS, _PLAIN, _GUESS, _MEAN_ABOVE, _PAIRS_ABOVE = range(9)

IMPROVE = -1
"""The rank that asks for a move only if it helps."""

IMPROVEMENT = 1e-12
"""The share by which a gain must rise to count as higher."""

_TRIED = 3


def blank(leaves: int) -> tuple[Indices, Floats]:
    """Return the `links` and `values` of a tree that is yet to be planted."""
    return np.zeros((8, 2 * leaves), dtype=np.int64), np.zeros((9, 2 * leaves))


@subroutine
def _walk(links: Indices, top: int) -> int:
    """List the nodes from `top` down in the queue, parents first, and return their number."""
    leaves = links.shape[1] // 2
    links[QUEUE, 0] = top
    done, count = 0, 1
    while done < count:
        node = links[QUEUE, done]
        done += 1
        if node >= leaves:
            links[QUEUE, count] = links[LEFT, node]
            links[QUEUE, count + 1] = links[RIGHT, node]
            count += 2
    return count


@subroutine
def _fit(links: Indices, values: Floats) -> float:
    """Return the gain under the best ordered levels: isotonic regression on the tree.

    From the leaves up, a joint pools with the lowest of the groups just below its own for as long
    as that one's mean is the lower. Those groups are chained through `_HEAD` and `_NEXT`.
    """
    leaves = links.shape[1] // 2
    gain = 0.0
    for place in range(_walk(links, links[LEFT, 2 * leaves - 1]) - 1, -1, -1):
        node = links[QUEUE, place]
        if node < leaves:
            continue
        total = values[SUM, node]
        pairs = float(links[SIZE, links[LEFT, node]] * links[SIZE, links[RIGHT, node]])
        head = -1
        for side in range(2):
            child = links[side, node]
            if child >= leaves:
                links[_NEXT, child] = head
                head = child
        while True:
            lowest, mean, group = -1, total / pairs, head
            while group >= 0:
                if links[_OWNER, group] == group and values[LEVEL, group] < mean:
                    lowest, mean = group, values[LEVEL, group]
                group = links[_NEXT, group]
            if lowest < 0:
                break
            links[_OWNER, lowest] = node
            gain -= values[_TOTAL, lowest] * mean
            total += values[_TOTAL, lowest]
            pairs += values[_PAIRS, lowest]
            group = links[_HEAD, lowest]
            while group >= 0:
                following = links[_NEXT, group]
                if links[_OWNER, group] == group:
                    links[_NEXT, group] = head
                    head = group
                group = following
        links[_HEAD, node], links[_OWNER, node] = head, node
        values[_TOTAL, node], values[_PAIRS, node], values[LEVEL, node] = total, pairs, mean
        gain += total * mean
    return gain


def _plant(
    r: Floats, orders: Indices, keys: Floats, links: Indices, values: Floats, gains: Floats
) -> None:
    """Find the gain of each row of leaves, split at its lowest key. The last stays, with levels.

    The joint in gap k is node N + k.
    """
    leaves = len(r)
    anchor = 2 * leaves - 1
    for tree in range(len(orders)):
        for gap in range(leaves - 1):
            low, high, key = gap, gap + 1, keys[tree, gap]
            while low > 0 and keys[tree, low - 1] > key:
                low -= 1
            while high < leaves - 1 and keys[tree, high] >= key:
                high += 1
            total = 0.0
            for i in range(low, gap + 1):
                for j in range(gap + 1, high + 1):
                    total += r[orders[tree, i], orders[tree, j]]
            values[SUM, leaves + gap] = total
            links[_HEAD, leaves + gap], links[_NEXT, leaves + gap] = low, high
        for node in range(anchor):
            if node < leaves:
                child, low, high = orders[tree, node], node, node
            else:
                child, low, high = node, links[_HEAD, node], links[_NEXT, node]
            # The parent is in one of the two gaps beside the node's leaves: that of higher key.
            if high < leaves - 1 and (low == 0 or keys[tree, high] >= keys[tree, low - 1]):
                side, parent = LEFT, leaves + high
            elif low > 0:
                side, parent = RIGHT, leaves + low - 1
            else:
                side, parent = LEFT, anchor
            links[side, parent], links[PARENT, child] = child, parent
            links[SIZE, child] = high - low + 1
        gains[tree] = _fit(links, values)
    for place in range(anchor):
        node = links[QUEUE, place]
        if node >= leaves:
            values[LEVEL, node] = values[LEVEL, links[_OWNER, node]]


@subroutine
def _replace(links: Indices, old: int, new: int) -> None:
    parent = links[PARENT, old]
    links[LEFT if links[LEFT, parent] == old else RIGHT, parent] = new
    links[PARENT, new] = parent


@subroutine
def _carry(links: Indices, values: Floats, node: int, moved: int) -> None:
    """Count `moved` more leaves, or fewer, under every joint above `node`."""
    sign = 1.0 if moved > 0 else -1.0
    parent = links[PARENT, node]
    while parent != links.shape[1] - 1:
        other = links[LEFT, parent] + links[RIGHT, parent] - node
        values[SUM, parent] += sign * values[_CROSS, other]
        links[SIZE, parent] += moved
        node, parent = parent, links[PARENT, parent]


@subroutine
def _attach(links: Indices, values: Floats, subtree: int, point: int) -> None:
    """Join a detached subtree, by the joint that it kept, to the node `point`."""
    joint = links[PARENT, subtree]
    _carry(links, values, point, links[SIZE, subtree])
    _replace(links, point, joint)
    links[LEFT, joint], links[RIGHT, joint], links[PARENT, point] = subtree, point, joint
    links[SIZE, joint] = links[SIZE, subtree] + links[SIZE, point]
    values[SUM, joint] = values[_CROSS, point]


@subroutine
def _misorder(upper: float, upper_pairs: float, lower: float, lower_pairs: float) -> float:
    """Return the gain lost by pooling a joint with the one below, if its mean is the higher."""
    if upper <= lower:
        return 0.0
    return (upper - lower) ** 2 * upper_pairs * lower_pairs / (upper_pairs + lower_pairs)


@subroutine
def _guess(links: Indices, values: Floats, count: int, moved: int) -> float:
    """Rate each queued node as the place for a subtree, and return the queued joints' plain gain.

    `_PLAIN` is the rise in gain if levels need no order. `_GUESS` also charges for each joint on
    the way down whose mean is above a child's. On entry `_TOTAL` has the means, 2 for a leaf.
    """
    leaves = links.shape[1] // 2
    root = links[QUEUE, 0]
    values[_PLAIN, root] = values[_GUESS, root] = values[_MEAN_ABOVE, root] = 0.0
    values[_PAIRS_ABOVE, root] = 1.0
    gain = 0.0
    for place in range(count):
        node = links[QUEUE, place]
        mean, pairs = values[_TOTAL, node], values[_PAIRS, node]
        above, pairs_above = values[_MEAN_ABOVE, node], values[_PAIRS_ABOVE, node]
        if node >= leaves:
            own = values[SUM, node] * mean
            gain += own
            guess = values[_GUESS, node]
            for side in range(2):
                child = links[side, node]
                guess += _misorder(mean, pairs, values[_TOTAL, child], values[_PAIRS, child])
            for side in range(2):
                child, other = links[side, node], links[1 - side, node]
                new_pairs = pairs + moved * links[SIZE, other]
                new = (values[SUM, node] + values[_CROSS, other]) / new_pairs
                rise = new * new * new_pairs - own
                loss = _misorder(above, pairs_above, new, new_pairs)
                loss += _misorder(new, new_pairs, values[_TOTAL, other], values[_PAIRS, other])
                values[_PLAIN, child] = values[_PLAIN, node] + rise
                values[_GUESS, child] = guess + rise - loss
                values[_MEAN_ABOVE, child], values[_PAIRS_ABOVE, child] = new, new_pairs
        new_pairs = float(moved * links[SIZE, node])
        new = values[_CROSS, node] / new_pairs
        loss = _misorder(above, pairs_above, new, new_pairs)
        loss += _misorder(new, new_pairs, mean, pairs)
        values[_PLAIN, node] += new * new * new_pairs
        values[_GUESS, node] += new * new * new_pairs - loss
    return gain


def _regraft(
    r: Floats, links: Indices, values: Floats, subtrees: Indices, ranks: Indices, points: Indices
) -> float:
    """Move each subtree to the place of the given rank, or to a better one, and return the gain.

    `points` is room for two more places than the highest rank, and at least four.
    """
    leaves = len(r)
    anchor = 2 * leaves - 1
    gain = _fit(links, values)
    for turn in range(len(subtrees)):
        subtree, rank = subtrees[turn], ranks[turn]
        joint, moved = links[PARENT, subtree], links[SIZE, subtree]
        if joint == anchor:
            continue
        plain = 0.0
        for leaf in range(leaves):
            values[_CROSS, leaf] = 0.0
        for place in range(_walk(links, subtree)):
            node = links[QUEUE, place]
            if node < leaves:
                for leaf in range(leaves):
                    values[_CROSS, leaf] += r[node, leaf]
            else:
                pairs = links[SIZE, links[LEFT, node]] * links[SIZE, links[RIGHT, node]]
                plain += values[SUM, node] ** 2 / pairs

        home = links[LEFT, joint] + links[RIGHT, joint] - subtree
        _replace(links, joint, home)
        count = _walk(links, links[LEFT, anchor])
        for place in range(count - 1, -1, -1):
            node = links[QUEUE, place]
            if node >= leaves:
                left, right = links[LEFT, node], links[RIGHT, node]
                values[_CROSS, node] = values[_CROSS, left] + values[_CROSS, right]
        _carry(links, values, home, -moved)
        for place in range(count):
            node = links[QUEUE, place]
            values[_TOTAL, node], values[_PAIRS, node] = 2.0, 1.0
            if node >= leaves:
                pairs = links[SIZE, links[LEFT, node]] * links[SIZE, links[RIGHT, node]]
                values[_TOTAL, node], values[_PAIRS, node] = values[SUM, node] / pairs, pairs
        plain += _guess(links, values, count, moved)

        wanted, found = _TRIED if rank == IMPROVE else rank + 1, 0
        for place in range(count):
            node, slot = links[QUEUE, place], found
            if node == home:
                continue
            while slot > 0 and values[_GUESS, points[slot - 1]] < values[_GUESS, node]:
                points[slot] = points[slot - 1]
                slot -= 1
            points[slot] = node
            found = min(found + 1, wanted)

        if rank != IMPROVE:
            gain = -1.0 if found else gain
        for slot in range(0 if rank == IMPROVE else max(found - 1, 0), found):
            point, needed = points[slot], gain + IMPROVEMENT * (1 + gain)
            if plain + values[_PLAIN, point] > needed:
                _attach(links, values, subtree, point)
                trial = _fit(links, values)
                if trial > needed:
                    home, gain = point, trial
                _replace(links, joint, point)
                _carry(links, values, point, -moved)
        _attach(links, values, subtree, home)
    return gain


plant = Kernel(_plant)
regraft = Kernel(_regraft)

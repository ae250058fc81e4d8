"""From frequent sets to the strongest rules that say something new."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kmgraph.numeric.arrays import NOISE, Flags, Floats, Indices
from kmgraph.numeric.association.itemsets import Itemsets
from kmgraph.numeric.association.rules import Item, Rule

_Z = 1.96


@dataclass(frozen=True)
class Demands:
    """What a rule must meet. With no `improvement`, redundant rules pass too."""

    confidence: float
    improvement: float | None
    most: int


def derive(
    sets: Itemsets, names: Sequence[Item], wanted: Flags, new: Flags, demands: Demands, level: int
) -> tuple[list[Rule], int]:
    """Return the strongest rules of each length, and how many rules there are in all.

    A rule concludes an item that is `wanted`, and has at least one that is `new`.
    """
    if not sets.layers:
        return [], 0
    rules, found = [], 0
    shares = sets.layers[0].counts / sets.covered(1)[:, 0]
    tried = int(wanted.sum()) * sum(len(layer.counts) for layer in sets.layers[:-1])
    for size, (covered, fresh) in enumerate(_confident(sets, shares, demands), start=1):
        layer = sets.layers[size]
        has_new = new[layer.items].any(axis=1, keepdims=True)
        index, place = np.nonzero(fresh & wanted[layer.items] & has_new)
        found += len(index)
        counts, covers = layer.counts[index], covered[index, place]
        usual = shares[layer.items[index, place]]
        strengths = _assured(counts, covers) - usual
        for k in np.argsort(-strengths, kind="stable")[: demands.most].tolist():
            items = [names[item] for item in layer.items[index[k]]]
            conclusion = items.pop(place[k])
            count, cover = int(counts[k]), int(covers[k])
            rules.append(
                Rule(
                    conditions=tuple(items),
                    conclusion=conclusion,
                    count=count,
                    covered=cover,
                    support=count / sets.rows,
                    confidence=count / cover,
                    lift=count / cover / float(usual[k]),
                    strength=float(strengths[k]),
                    chance=min(1.0, tried * _luck(count, cover, float(usual[k]))),
                    level=level,
                )
            )
    return rules, found


def _confident(sets: Itemsets, shares: Floats, demands: Demands) -> Iterator[tuple[Indices, Flags]]:
    """Yield for each layer from pairs on, and each item of a set taken as the conclusion, the rows
    that meet the conditions and whether the rule passes.
    """
    # The highest confidence in an item that any part of the rest of its set gives, even none.
    best = shares[:, None]
    for size, layer in enumerate(sets.layers[1:], start=2):
        covered = sets.covered(size)
        confidence = layer.counts[:, None] / covered
        passes = confidence >= demands.confidence
        if demands.improvement is not None:
            simpler = np.zeros(confidence.shape)
            for dropped, subsets in enumerate(layer.subsets.T):
                np.maximum(simpler, np.insert(best[subsets], dropped, 0, axis=1), out=simpler)
            passes &= (confidence > simpler) & (confidence - simpler >= demands.improvement - NOISE)
            best = np.maximum(simpler, confidence)
        yield covered, passes


def _luck(count: int, covered: int, share: float) -> float:
    """Return Chernoff's bound on the chance of `count` hits or more, where a `share` are hits."""
    if count <= share * covered:
        return 1.0
    parts = (count, share), (covered - count, 1 - share)
    return math.exp(-sum(n * math.log(n / (covered * p)) for n, p in parts if n))


def _assured(counts: Indices, covered: Indices) -> Floats:
    """Return the lower end of Wilson's 95% interval for a confidence."""
    spread = _Z * np.sqrt(counts * (1 - counts / covered) + _Z**2 / 4)
    lower: Floats = (counts + _Z**2 / 2 - spread) / (covered + _Z**2)
    return lower

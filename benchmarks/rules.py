"""Frequent itemsets of 100,000 rows × 12 attributes, beside mlxtend and pyfim.

Every side starts from the words in its own input form, which is made before the clock starts.
Each peer is timed with the faster of its algorithms. kmgraph's time includes making a dictionary
of the sets.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.timing import Comparison, require, timed
from kmgraph.numeric.arrays import Floats, Indices
from kmgraph.numeric.association import find_rules, frequent_itemsets

ROWS, ATTRIBUTES, WORDS, SUPPORT = 100_000, 12, 3, 0.06
CORRELATIONS = (0.1, 0.5, 0.9)

Counts = dict[frozenset[int], int]


def run() -> Iterator[Comparison]:
    """Yield both peers' times at each correlation. Needs mlxtend and pyfim."""
    for correlation in CORRELATIONS:
        words = _in_words(_table(correlation))
        ours, sets = timed(lambda words=words: frequent_itemsets(words, SUPPORT).counts())
        counts = {frozenset(WORDS * c + w for c, w in items): n for items, n in sets.items()}
        case = f"{len(counts):,} itemsets of 100,000 × 12, correlation {correlation}"
        for peer, target in ((_mlxtend, 15), (_pyfim, 2)):
            results = list(peer(words))
            require(all(theirs == counts for _, _, theirs in results), "the itemsets")
            seconds, name, _ = min(results, key=lambda result: result[0])
            yield Comparison(case, ours, name, seconds, target)


def _table(correlation: float) -> Floats:
    random = np.random.default_rng(0)
    shared, own = random.normal(size=(ROWS, 1)), random.normal(size=(ROWS, ATTRIBUTES))
    return correlation**0.5 * shared + (1 - correlation) ** 0.5 * own


def _in_words(table: Floats) -> Indices:
    variables = find_rules(table, words=WORDS, most_conditions=1).variables
    return np.column_stack([variable.assign(table) for variable in variables])


def _mlxtend(words: Indices) -> Iterator[tuple[float, str, Counts]]:
    import pandas
    from mlxtend.frequent_patterns import apriori, fpgrowth

    frame = pandas.DataFrame((words[:, :, None] == np.arange(WORDS)).reshape(ROWS, -1))
    for name, mine in (("apriori", partial(apriori, low_memory=True)), ("fpgrowth", fpgrowth)):
        seconds, found = timed(partial(mine, frame, SUPPORT), runs=1, warm_up=False)
        counts = (round(share * ROWS) for share in found.support)
        yield seconds, f"mlxtend {name}", dict(zip(found.itemsets, counts, strict=True))


def _pyfim(words: Indices) -> Iterator[tuple[float, str, Counts]]:
    import fim

    baskets = (words + WORDS * np.arange(ATTRIBUTES)).tolist()
    for mine in (fim.apriori, fim.eclat, fim.fpgrowth):
        job = partial(mine, baskets, supp=-round(SUPPORT * ROWS), report="a")
        seconds, found = timed(job, runs=3, warm_up=False)
        yield seconds, f"pyfim {mine.__name__}", {frozenset(items): n for items, n in found}

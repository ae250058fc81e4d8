"""Reducts beside brute force and beside their time limit, and retrieval beside CBRKit."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np

from benchmarks.timing import Comparison, require, timed
from kmgraph.numeric.arrays import Floats, Indices
from kmgraph.numeric.rough_sets import learn_cases

CASES, ATTRIBUTES, WORDS, TOP = 10_000, 50, 10, 5
SMALL_TABLES, SECONDS = 200, 10.0


def run() -> Iterator[Comparison]:
    """Yield the times to reduce small tables and large ones, and to retrieve from a large one."""
    random = np.random.default_rng(0)
    small = [
        (random.integers(3, size=(30, 8)), random.integers(3, size=30)) for _ in range(SMALL_TABLES)
    ]
    seconds, ours = timed(
        lambda: [learn_cases(*pair, categorical=range(8)).reducts() for pair in small], runs=1
    )
    peer_seconds, theirs = timed(lambda: [_brute_force(*pair) for pair in small], runs=1)
    require(ours == theirs, "the reducts")
    case = f"All reducts of {SMALL_TABLES} tables of 30 × 8"
    yield Comparison(case, seconds, "Brute force", peer_seconds)

    table = random.uniform(1, 100, (CASES, ATTRIBUTES))
    table[:, :WORDS] = random.integers(4, size=(CASES, WORDS))
    planted = 2 * table[:, 0] + (table[:, WORDS] + table[:, WORDS + 1] > 100)
    for name, decisions in (("planted", planted), ("random", random.integers(4, size=CASES))):
        for cutting in ("gaps", "classes"):
            work = partial(learn_cases, table, decisions, categorical=range(WORDS), cutting=cutting)
            seconds, found = timed(work, runs=1, warm_up=False)
            require(found.dependency_on(found.reduct) == 1, "whether the reduct suffices")
            case = f"Reduct of 10,000 × 50, {name}, cut by {cutting}: {len(found.reduct)} kept"
            yield Comparison(case, seconds, "The time allowed", SECONDS, 1)
    yield from _retrieval(table, planted)


def _brute_force(table: Indices, decisions: Indices) -> list[tuple[int, ...]]:
    rows = list(zip(table.tolist(), decisions.tolist(), strict=True))

    def decided(columns: tuple[int, ...]) -> int:
        groups: dict[tuple[int, ...], list[int]] = {}
        for row, decision in rows:
            groups.setdefault(tuple(row[at] for at in columns), []).append(decision)
        return sum(len(group) for group in groups.values() if len(set(group)) == 1)

    every = tuple(range(table.shape[1]))
    whole, found = decided(every), list[tuple[int, ...]]()
    for size in range(len(every) + 1):
        for columns in combinations(every, size):
            if not any(set(less) <= set(columns) for less in found) and decided(columns) == whole:
                found.append(columns)
    return found


def _retrieval(table: Floats, decisions: Floats) -> Iterator[Comparison]:
    """Score every case on both sides, without our index. CBRKit skips the columns of weight 0."""
    import cbrkit

    def ratio(x: float, y: float) -> float:
        return min(x, y) / max(x, y)

    cases = {number: dict(enumerate(row)) for number, row in enumerate(table.tolist())}
    query = np.concatenate((table[0, :WORDS], table[1, WORDS:]))
    for weighting in ("equal", "reduct"):
        learned = learn_cases(
            table, decisions, categorical=range(WORDS), cutting="classes", weighting=weighting
        )
        weights = {at: weight for at, weight in enumerate(learned.weights.tolist()) if weight}
        measure = cbrkit.sim.attribute_value(
            {at: cbrkit.sim.generic.equality() if at < WORDS else ratio for at in weights},
            aggregator=cbrkit.sim.aggregator("fmean", weights),
        )
        retriever = cbrkit.retrieval.dropout(cbrkit.retrieval.build(measure), limit=TOP)
        peer_seconds, theirs = timed(
            partial(
                cbrkit.retrieval.apply_query, cases, dict(enumerate(query.tolist())), retriever
            ),
            runs=3,
        )
        seconds, ours = timed(partial(learned.retrieve, query, top=TOP, everywhere=True))
        require([match.row for match in ours.matches] == list(theirs.ranking), "the ranking")
        scores = [theirs.similarities[match.row].value for match in ours.matches]
        require(np.allclose(scores, [match.similarity for match in ours.matches]), "the scores")
        case = f"Top {TOP} of 10,000 cases, {len(weights)} weighted attributes"
        yield Comparison(case, seconds, "CBRKit", peer_seconds, 10)

import itertools
import math
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from kmgraph.errors import InputError
from kmgraph.numeric.combination import combine, effort, triples
from tests.numeric import paper

CONSTRAINTS = ("must", "at_most", "cost", "budget", "owned")


def case(seed, constraints, goal, meshes=9):
    """A small problem, with many ties in two cases out of three."""
    random = np.random.default_rng(seed)
    width = random.integers(3, 14)
    table = random.random((meshes, width)) * (
        random.random((meshes, width)) < random.uniform(0.2, 1)
    )
    level, weight = random.uniform(0.3, 1, width), random.lognormal(0, 1, width)
    cost = random.uniform(1, 5, meshes)
    if seed % 3:
        steps = (1, 4)[seed % 3 - 1]
        table, level = np.round(table * steps) / steps, np.ceil(level * steps) / steps
        weight, cost = np.append(1, random.integers(0, 3, width - 1)), random.integers(0, 5, meshes)
    choices = {
        "must": random.random(width) < 0.25,
        "at_most": int(random.integers(0, 6)),
        "cost": np.where(random.random(meshes) < 0.1, np.nan, cost),
        "budget": int(random.integers(0, 12)),
        "owned": random.choice(meshes, random.integers(1, 4), replace=False),
    }
    options = {name: choices[name] for name in constraints}
    meets = random.choice([0.6, 0.8, 1.0])
    return table, level, {"weight": weight, "goal": goal, "meets": meets, **options}


def brute_force(table, level, options):
    """Return a key for every allowed set, of which the least is the best."""
    owned, cost = list(options.get("owned", ())), options.get("cost", np.zeros(len(table)))
    must, weight = options.get("must", np.zeros(len(level), bool)), options["weight"]
    free, keys = [mesh for mesh in range(len(table)) if mesh not in owned], {}
    for size in range(options.get("at_most", len(table)) + 1):
        for chosen in itertools.combinations(free, size):
            price = round(float(cost[list(chosen)].sum()), 9)
            if math.isnan(price) and (options["goal"] == "cost" or "budget" in options):
                continue
            if price > options.get("budget", math.inf):
                continue
            reached = np.minimum(table[[*owned, *chosen]].max(axis=0, initial=0), level)
            missed = int((must & (reached < level)).sum())
            lost = round(1 - weight @ reached / (weight @ level), 10)
            if options["goal"] == "coverage":
                keys[chosen] = missed, lost, size, math.inf if math.isnan(price) else price
            else:
                enough = not missed and 1 - lost >= options["meets"] - 1e-10
                keys[chosen] = missed, -1 if enough else lost, price, size, lost
    return keys


def check(table, level, options):
    found, keys = combine(table, level, **options), brute_force(table, level, options)
    key = keys[found.chosen]
    assert found.optimal
    assert key == min(keys.values())
    assert found.feasible == (not key[0] and (options["goal"] == "coverage" or key[1] == -1))
    assert found.feasible != bool(found.missed)
    kept = [*found.chosen, *(m for m in options.get("owned", ()) if m not in found.retirable)]
    assert set(found.supplier) - {-1} <= set(kept)
    supplied = np.minimum(
        [table[m, k] if m >= 0 else 0 for k, m in enumerate(found.supplier)], level
    )
    weight = options["weight"]
    assert weight @ supplied / (weight @ level) == pytest.approx(found.coverage)
    assert 1 - found.coverage == pytest.approx(
        key[1 if options["goal"] == "coverage" else 4], abs=1e-9
    )


MIXES = [
    mix
    for size in range(len(CONSTRAINTS) + 1)
    for mix in itertools.combinations(CONSTRAINTS, size)
    if "cost" in mix or "budget" not in mix
]


@pytest.mark.parametrize("goal", ["coverage", "cost"])
@pytest.mark.parametrize("mix", MIXES, ids="+".join)
def test_it_equals_brute_force(mix, goal):
    for seed in range(6):
        check(*case(6 * MIXES.index(mix) + seed, mix, goal))


@pytest.mark.parametrize("goal", ["coverage", "cost"])
def test_the_compiled_loop_equals_brute_force(monkeypatch, goal):
    monkeypatch.setattr(triples, "COMPILED_CELLS", -1)
    monkeypatch.setattr(triples, "_TASK_BYTES", 2000)
    for seed, mix in enumerate(2 * MIXES):
        table, level, options = case(seed, mix, goal, meshes=12)
        check(table, level, options | {"at_most": 2 + seed % 5 // 2, "seconds": math.inf})


def test_the_compiled_loop_adds_up_very_wide_rows(monkeypatch):
    monkeypatch.setattr(triples, "COMPILED_CELLS", -1)
    table, ones = np.random.default_rng(0).random((8, 40_000)) ** 4, np.ones(40_000)
    check(table, ones, {"weight": ones, "goal": "coverage", "at_most": 3, "seconds": math.inf})


@pytest.mark.parametrize(("at_most", "coverage"), [(1, 0.9141), (2, 0.9910), (3, 0.9977)])
def test_the_example(at_most, coverage):
    found = combine(paper.PERFECTION, paper.TARGET, at_most=at_most)
    assert (round(found.coverage, 4), len(found.chosen)) == (coverage, at_most)
    assert (found.optimal, found.bound, found.cost) == (True, found.coverage, None)


def test_a_nearest_miss_names_what_it_misses():
    table = [[1, 0, 0.5], [0, 1, 0], [0, 0, 0.9]]
    found = combine(table, [1, 1, 1], must=[True, True, False], at_most=1)
    assert (found.chosen, found.feasible, found.missed) == ((0,), False, (1,))
    assert found.supplier == (0, -1, 0)
    found = combine(table, [1, 1, 1], goal="cost", cost=[1, 2, 4])
    assert (found.chosen, found.cost, found.feasible, found.missed) == ((0, 1, 2), 7, False, (2,))


def test_of_two_equal_owned_meshes_only_the_dearer_is_retired():
    table = [[1, 0, 0], [1, 0, 0], [0, 0.5, 0], [0, 1, 1]]
    found = combine(table, [1, 1, 1], owned=[0, 1, 2], cost=[9, 5, 1, 3])
    assert (found.chosen, found.cost, found.retirable) == ((3,), 3, (0, 2))
    assert found.supplier == (1, 3, 3)


def test_nothing_to_choose_from_gives_the_empty_set():
    found = combine(np.zeros((0, 2)), [1, 1])
    assert (found.chosen, found.coverage, found.optimal, found.supplier) == ((), 0, True, (-1, -1))


@pytest.mark.parametrize("goal", ["coverage", "cost"])
def test_a_search_that_runs_out_of_time_bounds_the_optimum(monkeypatch, goal):
    random = np.random.default_rng(3)
    table, level = random.random((30, 40)) ** 3, np.ones(40)
    limits = {"at_most": 5} if goal == "coverage" else {"cost": random.uniform(1, 2, 30)}
    options = {"goal": goal, "meets": 0.7, **limits}
    exact, reports, stopped = combine(table, level, **options), [], 0
    for seconds in (1, 30, 100, 300):
        ticks = itertools.count()
        monkeypatch.setattr(effort, "time", SimpleNamespace(monotonic=ticks.__next__))
        found = combine(
            table, level, **options, seconds=seconds, progress=lambda *a: reports.append(a)
        )
        stopped += not found.optimal
        assert next(ticks) < seconds + 30
        if goal == "coverage":
            assert 0 < found.coverage <= exact.coverage <= found.bound <= 1
        else:
            assert found.bound <= exact.cost
    assert stopped >= 3
    assert 0 < found.bound != 1
    assert reports


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level": [1]}, "1 levels"),
        ({"level": [0, 0]}, "requires nothing"),
        ({"perfections": [[2, 0]]}, "Perfections must be from 0 to 1"),
        ({"must": [0, 2]}, "true or false"),
        ({"at_most": -1}, "at least 0"),
        ({"cost": [-1]}, "Costs must be from 0"),
        ({"cost": [1, 1]}, "2 costs"),
        ({"budget": 3}, "needs the cost"),
        ({"cost": [1], "budget": math.nan}, "The budget"),
        ({"owned": [1]}, "Owned meshes"),
        ({"goal": "fit"}, "The goal"),
        ({"meets": 90}, "from 0 to 1"),
        ({"seconds": -1}, "time limit"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        combine(**{"perfections": [[1, 0]], "level": [1, 1], **options})


def test_a_small_problem_loads_neither_numba_nor_scipy():
    program = (
        "import sys, numpy; from kmgraph.numeric.combination import combine;"
        "combine(numpy.random.default_rng(0).random((30, 60)), [1] * 60, at_most=4);"
        "print({'numba', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"

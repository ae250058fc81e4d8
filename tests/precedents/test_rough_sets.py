"""The worked example of stamping dies, and reducts against brute force."""

from collections import defaultdict
from itertools import combinations, permutations, product

import numpy as np
import pytest

from kmgraph.errors import InputError, LimitError
from kmgraph.numeric.rough_sets import learn_cases

NAN = np.nan
# Accessory, thickness, strength, arc radius and material, called a to e.
DIES = [
    [0, 4.2, 410, 0.65, 0],
    [0, 7.0, 340, 0.55, 1],
    [1, 9.6, 400, 0.75, 2],
    [0, 7.5, 440, 0.60, 1],
    [1, 6.8, 440, 0.55, 1],
]
DESIGNS = [[0, 0, 0.03], [0, 0, 0.02], [1, 1, 0.03], [2, 1, 0.04], [2, 0, 0.04]]
QUERY = [0, 7.2, 420, 0.60, 1]


def dies(**settings):
    return learn_cases(DIES, DESIGNS, categorical=[0, 4], **settings)


def letters(columns):
    return "".join("abcde"[column] for column in columns)


def dependency(codes, decisions, columns):
    groups = defaultdict(list)
    for row, decision in zip(codes, decisions, strict=True):
        groups[tuple(row[list(columns)])].append(decision)
    return sum(len(group) for group in groups.values() if len(set(group)) == 1) / len(codes)


def reducts(codes, decisions):
    every = range(codes.shape[1])
    whole, found = dependency(codes, decisions, every), []
    for size in range(len(every) + 1):
        for columns in combinations(every, size):
            is_new = not any(set(smaller) <= set(columns) for smaller in found)
            if is_new and dependency(codes, decisions, columns) == whole:
                found.append(columns)
    return found


def random_table(seed):
    random = np.random.default_rng(seed)
    rows, width = random.integers(1, 25), random.integers(1, 7)
    table = random.integers(0, random.integers(2, 6), (rows, width)) ** 2.0
    table[random.random(table.shape) < random.choice([0, 0.2])] = NAN
    return table, random.integers(0, 3, rows), np.flatnonzero(random.random(width) < 0.3)


@pytest.mark.parametrize(
    ("column", "count", "cuts", "codes"),
    [
        (1, 2, [5.5], [1, 2, 2, 2, 2]),
        (1, 3, [5.5, 8.55], [1, 2, 3, 2, 2]),
        (2, 2, [370], [2, 1, 2, 2, 2]),
        (2, 3, [370, 425], [2, 1, 2, 3, 3]),
        (3, 2, [0.70], [1, 1, 2, 1, 1]),
        (3, 3, [0.625, 0.70], [2, 1, 3, 1, 1]),
    ],
)
def test_numbers_are_cut_at_their_widest_gaps(column, count, cuts, codes):
    found = dies(intervals=[count] * 3)
    assert found.cuts[column] == pytest.approx(cuts)
    assert found.codes[:, column].tolist() == codes


def test_71_of_the_80_interval_counts_tell_all_dies_apart():
    every = product(range(1, 6), range(1, 5), range(1, 5))
    assert sum(dies(intervals=counts).dependency == 1 for counts in every) == 71


@pytest.mark.parametrize(
    ("settings", "counts", "gamma", "every", "core", "fifths"),
    [
        ({"intervals": [1, 1, 1]}, [1, 1, 1], 0.6, "ae", "ae", [1, 0, 0, 0, 3]),
        ({"least_intervals": 1}, [1, 2, 1], 1, "ace", "ace", [2, 0, 2, 0, 4]),
        ({}, [2, 2, 2], 1, "ace abcd", "ac", [2, 0, 2, 0, 0]),
        ({"intervals": [3, 3, 3]}, [3, 3, 3], 1, "ac", "ac", [2, 0, 2, 0, 0]),
        ({"intervals": [5, 4, 4]}, [5, 4, 4], 1, "b ac ad cd", "", [0] * 5),
    ],
)
def test_the_dies_reduce_as_worked_out(settings, counts, gamma, every, core, fifths):
    found = dies(**settings)
    assert [len(cuts) + 1 for cuts in found.cuts[1:4]] == counts
    assert found.dependency == gamma
    assert [letters(reduct) for reduct in found.reducts()] == every.split()
    assert (letters(found.reduct), found.minimal) == (every.split()[0], True)
    assert letters(found.core) == core
    assert found.significance * 5 == pytest.approx(fifths)


@pytest.mark.parametrize(
    ("weighting", "radius", "weights", "scores"),
    [
        ("reduct", 0.6, [1, 0, 1, 0, 2], [0.494048, 0.952381, 0.238095, 0.988636, 0.738636]),
        ("literal", 0.6, [1, 0, 1, 0, 0], [0.988095, 0.904762, 0.476190, 0.977273, 0.477273]),
        ("shapley", 0.6, [13, 7, 17, 8, 15], [0.684386, 0.931680, 0.464008, 0.982455, 0.752862]),
        ("equal", 0.6, [1] * 5, [0.696520, 0.939683, 0.500476, 0.982909, 0.763131]),
        ("equal", NAN, [1] * 5, [0.511905, 0.756349, 0.340476, 0.782909, 0.579798]),
    ],
)
def test_the_dies_score_as_worked_out(weighting, radius, weights, scores):
    found = dies(weighting=weighting)
    assert found.weights == pytest.approx(np.divide(weights, sum(weights)))
    matches = found.retrieve([0, 7.2, 420, radius, 1]).matches
    assert [match.row for match in matches] == np.argsort(scores)[::-1].tolist()
    for match in matches:
        assert match.similarity == pytest.approx(scores[match.row], abs=1e-6)
        assert match.parts.sum() == pytest.approx(match.similarity)


def test_only_the_bucket_is_searched_when_it_is_enough():
    found = dies().retrieve(QUERY, top=1)
    assert (found.indexed, found.searched, found.matches[0].row) == (True, 1, 3)
    for query, settings in [
        (QUERY, {"top": 2}),
        (QUERY, {"top": 1, "everywhere": True}),
        ([0, 7.2, NAN, 0.6, 1], {"top": 1}),
        ([0, 7.2, 420, 0.6, 9], {"top": 1}),
    ]:
        assert dies().retrieve(query, **settings).searched == 5


def test_a_set_lies_between_its_approximations():
    lower, upper = dies().approximate([0, 1], [0, 4])
    assert (lower.tolist(), upper.tolist()) == ([0], [0, 1, 3])
    assert dies().dependency_on([0, 4]) == 0.6


@pytest.mark.parametrize("cutting", ["gaps", "classes"])
def test_reducts_equal_brute_force(cutting):
    for seed in range(120):
        table, decisions, coded = random_table(seed)
        found = learn_cases(table, decisions, categorical=coded, cutting=cutting)
        expected = reducts(found.codes, decisions)
        assert found.reducts() == expected
        assert found.minimal
        assert found.reduct in expected
        assert len(found.reduct) == len(expected[0])
        assert set(found.core) == set.intersection(*map(set, expected))
        uncut = np.nan_to_num(table, nan=-1)
        assert found.dependency == dependency(uncut, decisions, range(table.shape[1]))


def test_interval_counts_are_the_fewest_that_keep_the_dependency():
    for seed in range(10):
        random = np.random.default_rng(seed)
        table, decisions = random.random((6, 2)), random.integers(0, 3, 6)
        enough = [
            counts
            for counts in product(range(2, 7), repeat=2)
            if learn_cases(table, decisions, intervals=counts).dependency == 1
        ]
        found = learn_cases(table, decisions, cutting="gaps")
        assert tuple(len(cuts) + 1 for cuts in found.cuts) == min(enough, key=sum)
        assert found.fewest_cuts


def test_shapley_weights_average_the_gains_over_all_orders():
    random = np.random.default_rng(1)
    table, decisions = random.integers(0, 3, (20, 4)), random.integers(0, 2, 20)
    found, gains = learn_cases(table, decisions, weighting="shapley"), np.zeros(4)
    for order in permutations(range(4)):
        steps = [dependency(found.codes, decisions, order[:size]) for size in range(5)]
        gains[list(order)] += np.diff(steps)
    assert found.weights == pytest.approx(gains / gains.sum())


@pytest.mark.parametrize("cutting", ["gaps", "classes"])
def test_a_wide_table_gets_a_reduct_without_a_spare_column(cutting):
    random = np.random.default_rng(0)
    table, decisions = random.random((200, 40)), random.integers(0, 3, 200)
    found = learn_cases(table, decisions, cutting=cutting, weighting="shapley")
    assert dependency(found.codes, decisions, found.reduct) == 1
    for rest in combinations(found.reduct, len(found.reduct) - 1):
        assert dependency(found.codes, decisions, rest) < 1
    assert not found.minimal
    assert found.weights.sum() == pytest.approx(1)
    with pytest.raises(LimitError, match="too many sets"):
        found.reducts()


def test_following_the_questions_leads_each_case_to_its_class():
    random = np.random.default_rng(3)
    table, decisions = random.random((40, 6)), random.integers(0, 4, 40)
    found = learn_cases(table, decisions, cutting="classes")
    assert found.questions[-1].agreement == 1
    for row, decision in enumerate(decisions):
        answers = [None] * len(found.questions)
        while (at := found.classify(answers).next_question) is not None:
            answers[at] = found.codes[row, found.questions[at].column] - 1
        verdict = found.classify(answers)
        assert (verdict.label, verdict.share, verdict.exact) == (decision, 1, True)


def test_the_edge_cases():
    single = learn_cases([[1, 7], [2, 7]], [5, 5])
    assert (single.reduct, single.dependency, len(single.cuts[1])) == ((), 1, 0)
    assert learn_cases([[1], [1], [2], [2]], [0, 1, 2, 2]).dependency == 0.5
    zeros = learn_cases([[0, NAN], [4, NAN], [NAN, 1]], [0, 1, 2], weighting="equal")
    assert [m.similarity for m in zeros.retrieve([0, NAN]).matches] == [1, 0, 0]
    ends = learn_cases([[1], [3]], [0, 1])
    assert [ends.retrieve([x], top=1).matches[0].row for x in (0, 2, 2.1, 99)] == [0, 0, 1, 1]
    signed = learn_cases([[-4], [4]], [0, 1], measure="range")
    assert [m.similarity for m in signed.retrieve([-2]).matches] == [0.75, 0.25]


@pytest.mark.parametrize(
    ("table", "decisions", "settings", "message"),
    [
        (np.empty((0, 2)), [], {}, "empty"),
        ([[-1], [1]], [0, 1], {}, "negative"),
        ([[np.inf], [1]], [0, 1], {}, "not finite"),
        ([["a"], [1]], [0, 1], {}, "real numbers"),
        ([[0], [1]], [0], {}, "each of the 2 cases"),
        ([[0.5], [1]], [0, 1], {"categorical": [0]}, "whole numbers"),
        ([[0], [1]], [0, 1], {"weighting": "best"}, "one of"),
    ],
)
def test_a_bad_table_is_refused(table, decisions, settings, message):
    with pytest.raises(InputError, match=message):
        learn_cases(table, decisions, **settings)

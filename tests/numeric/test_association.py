import csv
from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from kmgraph.errors import InputError
from kmgraph.numeric.association import Variable, find_rules, frequent_itemsets, itemsets
from kmgraph.numeric.clouds import Cloud, JointCloud, generalise
from tests.files import shared

PLACE, ELEVATION, ROAD, SEA, INCOME = 0, 2, 3, 4, 5
EVERY_RULE = {"least_count": 1, "improvement": None, "most_conditions": 4, "most_rules": 10_000}
PUBLISHED = [
    ({PLACE: "southeast", ROAD: "high", SEA: "close"}, (INCOME, "high"), (3, 3)),
    ({PLACE: "north by east", ROAD: "high", SEA: "close"}, (INCOME, "high"), (1, 1)),
    ({PLACE: "northeast", ROAD: "high", SEA: "middle"}, (INCOME, "middle"), (1, 1)),
    ({PLACE: "north", ROAD: "middle", SEA: "middle"}, (INCOME, "middle"), (1, 1)),
    ({PLACE: "northwest", ROAD: "low", SEA: "far"}, (INCOME, "low"), (4, 4)),
    ({PLACE: "central", ROAD: "high", SEA: "middle"}, (INCOME, "middle"), (1, 1)),
    ({PLACE: "southwest", ROAD: "low", SEA: "far"}, (INCOME, "low"), (2, 2)),
    ({PLACE: "south", ROAD: "high", SEA: "middle"}, (INCOME, "middle"), (1, 1)),
    ({ELEVATION: "low"}, (ROAD, "high"), (7, 9)),
    ({ELEVATION: "high"}, (ROAD, "low"), (2, 2)),
    ({ELEVATION: "middle", PLACE: "northwest"}, (ROAD, "low"), (4, 4)),
    ({ELEVATION: "middle", PLACE: "north"}, (ROAD, "middle"), (1, 1)),
]


@pytest.fixture
def cities():
    """The paper's 16 cities, and a variable for the place and for each other column."""
    header, *rows = csv.reader(shared("methods/cities.csv").read_text().splitlines())
    terms = {}
    for name, word, shape, *numbers in csv.reader(
        shared("methods/city-terms.csv").read_text().splitlines()[1:]
    ):
        n = [float(number) for number in numbers if number]
        if shape == "2d":
            terms.setdefault((0, 1), {})[word] = JointCloud((Cloud(*n[:3]), Cloud(*n[3:6])), n[6])
        else:
            terms.setdefault((header.index(name) - 1,), {})[word] = Cloud(*n, shape)
    table = np.array([row[1:] for row in rows], dtype=float)
    return table, [Variable(columns, terms[columns]) for columns in sorted(terms)]


def in_words(table, variables):
    return np.column_stack([variable.assign(table) for variable in variables])


def counted(mined):
    return {(frozenset(r.conditions), r.conclusion): (r.count, r.covered) for r in mined.rules}


def plain_counts(words):
    counts = Counter()
    for row, copies in Counter(map(tuple, words.tolist())).items():
        items = [item for item in enumerate(row) if item[1] >= 0]
        for size in range(len(items) + 1):
            counts.update(dict.fromkeys(combinations(items, size), copies))
    return counts


def linked(rows, seed=0):
    """Column 1 follows column 0, column 2 runs against it, and column 3 is noise."""
    random = np.random.default_rng(seed)
    x = random.choice([10.0, 20.0, 30.0], rows)
    return np.column_stack([x, 5 * x, -x, np.zeros(rows)]) + random.normal(size=(rows, 4))


def test_the_cities_give_all_twelve_published_rules(cities):
    table, variables = cities
    sets = frequent_itemsets(in_words(table, variables))
    assert sets.distinct_rows == 10
    assert [len(layer.counts) for layer in sets.layers] == [20, 67, 84, 47, 10]
    found = counted(find_rules(table, variables=variables, **EVERY_RULE))
    assert len(found) == 429
    for conditions, conclusion, counts in PUBLISHED:
        assert found[frozenset(conditions.items()), conclusion] == counts


def test_synthesized_places_merge_their_rules(cities):
    table, (place, *others) = cities
    terms = generalise(generalise(place.terms, ("northwest", "southwest")), ("south", "central"))
    variables = [Variable((0, 1), terms), *others]
    assert len(frequent_itemsets(in_words(table, variables)).counts()) == 200
    found = counted(find_rules(table, variables=variables, **EVERY_RULE))
    assert len(found) == 376
    west = {(PLACE, "northwest or southwest"), (ROAD, "low"), (SEA, "far")}
    middle = {(PLACE, "south or central"), (ROAD, "high"), (SEA, "middle")}
    assert found[frozenset(west), (INCOME, "low")] == (6, 6)
    assert found[frozenset(middle), (INCOME, "middle")] == (2, 2)


def test_by_chance_lanzhou_mostly_has_few_roads(cities):
    table, variables = cities
    words = variables[2].assign(np.tile(table[6], (20_000, 1)), seed=0)
    assert (words == 0).mean() == pytest.approx(0.84, abs=0.015)


@pytest.mark.parametrize(
    ("rows", "columns", "words", "support"),
    [(1, 3, 2, 1), (50, 6, 2, 0.06), (300, 5, 3, 0), (40, 3, 9, 0.9), (12_000, 5, 12, 0.0003)],
)
def test_the_itemsets_are_those_of_plain_counting(rows, columns, words, support):
    table = np.random.default_rng(rows).integers(-1, words, (rows, columns))
    plain = {items: n for items, n in plain_counts(table).items() if items and n / rows >= support}
    assert frequent_itemsets(table, support).counts() == plain


def test_a_threshold_is_inclusive_where_its_product_rounds_up():
    assert 0.07 * 100 > 7
    assert frequent_itemsets([[0]] * 7 + [[-1]] * 93, 0.07).counts() == {((0, 0),): 7}


@pytest.mark.parametrize("improvement", [None, 0, 0.1])
@pytest.mark.parametrize("seed", range(3))
def test_the_rules_and_their_pruning_are_those_of_the_definition(seed, improvement):
    words = np.random.default_rng(seed).integers(-1, 2, (40, 5))
    counts, plain = plain_counts(words), {}

    def both(conditions, then):
        return counts[tuple(sorted([*conditions, then]))]

    def covered(conditions, then):
        return sum(both(conditions, (then[0], word)) for word in (0, 1))

    def confidence(conditions, then):
        return both(conditions, then) / covered(conditions, then)

    for items, count in counts.items():
        for then in items if len(items) > 1 and count >= 3 else ():
            given = tuple(item for item in items if item != then)
            parts = (part for size in range(len(given)) for part in combinations(given, size))
            gain = confidence(given, then) - max(confidence(part, then) for part in parts)
            is_new = improvement is None or (gain > 0 and gain >= improvement - 1e-12)
            if confidence(given, then) >= 0.5 and is_new:
                plain[frozenset(given), then] = count, covered(given, then)
    table = np.where(words < 0, np.nan, words)
    options = EVERY_RULE | {"improvement": improvement, "confidence": 0.5}
    mined = find_rules(table, categorical=range(5), **options)
    assert counted(mined) == plain != {}
    for rule in mined.rules:
        assert rule.lift == pytest.approx(rule.confidence / confidence((), rule.conclusion))
        assert tuple(map(len, mined.witnesses(rule))) == (rule.count, rule.covered - rule.count)
        assert (rule.support, rule.few) == (rule.count / 40, rule.count < 5)


def test_planted_links_are_found_and_predict():
    table = linked(300)
    mined = find_rules(table, conclusions=[1])
    assert {rule.conditions[0].column for rule in mined.rules} == {0, 2}
    assert [len(rule.conditions) for rule in mined.rules] == [1] * 6
    for x, word in ((10, "low"), (20, "middle"), (30, "high")):
        answer = mined.predict([x, np.nan, np.nan, np.nan], 1)
        assert (answer.word, answer.value) == (word, pytest.approx(5 * x, abs=1))
    assert mined.predict([np.nan, np.nan, np.nan, 0], 1) is None


def test_rules_in_noise_are_marked_as_chance_and_planted_ones_are_not():
    for seed in range(5):
        noise = np.random.default_rng(seed).random((60, 12))
        assert min(rule.chance for rule in find_rules(noise).rules if not rule.few) > 0.05
    assert max(rule.chance for rule in find_rules(linked(60), conclusions=[1]).rules) < 1e-3


def test_a_column_that_few_rows_fill_still_gets_its_rules():
    table = linked(300)
    table[90:, 1] = np.nan
    assert [rule.confidence for rule in find_rules(table, conclusions=[1]).rules] == [1] * 6


def test_a_rule_is_silent_about_a_row_that_another_word_describes():
    table = np.column_stack([np.arange(40), np.append(np.zeros(20), np.arange(20) % 4)])
    mined = find_rules(table, categorical=[1], conclusions=[1], words=2)
    assert [rule.conditions for rule in mined.rules] == [((0, "low"),)]
    assert mined.predict([19, np.nan], 1).value == 0
    assert mined.predict([21, np.nan], 1) is None


def test_a_higher_level_finds_what_is_spread_over_two_words():
    x = np.repeat([1, 2, 9], 10)
    options = {"categorical": [1], "conclusions": [0], "levels": 2}
    mined = find_rules(np.column_stack([x, x > 5]), **options)
    assert {(r.conclusion.word, r.level) for r in mined.rules} == {
        ("high", 0),
        ("low or middle", 1),
    }


def test_constant_and_empty_columns_are_left_out():
    table = np.column_stack([linked(30), np.ones(30), np.full(30, np.nan)])
    mined = find_rules(table)
    assert mined.ignored == (4, 5)
    assert mined.rules == find_rules(linked(30)).rules != ()


def test_a_seed_repeats_a_run():
    assert (
        find_rules(linked(99), words=5, seed=3).rules
        == find_rules(linked(99), words=5, seed=3).rules
    )


def test_a_search_that_is_cut_short_says_so_and_counts_rightly(monkeypatch):
    assert not find_rules(linked(30), seconds=0).complete
    table = np.random.default_rng(0).integers(2, size=(60, 6))
    monkeypatch.setattr(itemsets, "MOST_SETS", 20)
    sets = frequent_itemsets(table)
    assert not sets.complete
    assert sets.counts().items() < plain_counts(table).items()


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        (linked(3), {}, "at least 4 rows"),
        (np.ones((9, 3)), {}, "two columns whose values vary"),
        ([[1, "high"]] * 5, {}, "numbers"),
        ([[1, np.inf]] * 5, {}, "within"),
        (linked(9), {"support": 6}, "support"),
        (linked(9), {"confidence": -1}, "confidence"),
        (linked(9), {"conclusions": [4]}, "conclude"),
        (linked(9), {"categorical": [0]}, "whole"),
    ],
)
def test_a_faulty_input_is_refused_with_its_cause(table, options, cause):
    with pytest.raises(InputError, match=cause):
        find_rules(table, **options)

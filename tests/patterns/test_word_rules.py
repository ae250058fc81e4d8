import pytest

import kmgraph
from kmgraph.errors import InputError
from tests.samples import document, flat, text

PROJECTS = {
    "Name": [f"P{n}" for n in range(40)],
    "Users": [10 + n % 3 if n % 2 else 500 + n for n in range(40)],
    "Hosting": ["cloud" if n % 2 else "own" for n in range(40)],
    "Days": [None if n < 20 else 30 + n % 4 if n % 2 else 300 + n for n in range(40)],
    "Country": ["DE"] * 40,
}


def test_modules_and_attributes_make_rules_in_words(base):
    kinds = [(0.9, 0.8, 900), (0.9, 0.1, 200), (0.1, 0.8, 210), (0.2, 0.2, 100)] * 3
    meshes = [
        flat(f"S{n}", production=production, supply=supply) | {"attributes": {"cost": cost}}
        for n, (production, supply, cost) in enumerate(kinds)
    ]
    kmgraph.import_(base, document(meshes))
    found = kmgraph.rules(base, about="Cost", words=2)
    rule = found.rules[0]
    assert rule.text == "strong production and strong supply: cost high"
    assert (rule.support, rule.confidence, rule.lift) == (0.25, 1, 4)
    assert (rule.examples, rule.caution) == (("S0", "S4", "S8"), "only 3 systems")
    assert found.described["S1"] == ("strong", "weak", "low")
    [answer] = kmgraph.rules(base, words=2, given=["production=90%", "supply = Strong"]).predictions
    assert (answer.column, answer.word, answer.value) == ("cost", "high", pytest.approx(900))
    with pytest.raises(InputError, match="from 0 to 1"):
        kmgraph.rules(base, given=["production=90"])


def test_every_rule_of_the_example_is_true_of_its_description(example):
    found = kmgraph.rules(example, top=1_000)
    columns = [scale.column for scale in found.scales]
    rows = [set(zip(columns, words, strict=True)) for words in found.described.values()]
    assert len(found.rules) == found.found > 50
    for rule in found.rules:
        covered = [row for row in rows if row >= {(c.column, c.word) for c in rule.conditions}]
        count = sum((rule.conclusion.column, rule.conclusion.word) in row for row in covered)
        assert (rule.count, rule.covered) == (count, len(covered))
        assert rule.caution
    assert kmgraph.rules(example, redundant=True).found > found.found
    assert "weak or middling" in {
        c.word for r in kmgraph.rules(example, levels=2, top=99).rules for c in r.conditions
    }
    assert len(kmgraph.rules(example, by="function").scales) > len(found.scales)


def test_a_table_with_words_gaps_and_a_constant_column(base):
    found = kmgraph.rules(base, PROJECTS, words=2)
    by_text = {rule.text: rule for rule in found.rules}
    assert (by_text["Users low: Hosting is cloud"].count, found.rules[0].caution) == (20, "")
    assert by_text["Hosting is own: Days high"].confidence == 1
    assert '"Country"' in found.notices[-1]
    hosting, days = kmgraph.rules(base, PROJECTS, words=2, given={"users": 520}).predictions
    assert (hosting.word, hosting.value, days.value) == ("own", None, pytest.approx(329, abs=3))


@pytest.mark.parametrize(
    ("table", "arguments", "cause"),
    [
        (None, {}, "no meshes"),
        ({"a": [1, 2, 3], "b": [4, 5, 7]}, {}, "at least 4 rows"),
        ({"a": [1.5, 2, 3, 4], "b": [1, 1, 1, None]}, {}, "1 column in which"),
        (text("t.csv", "a,b\n1,2\n2,lots\n3,4\n4,5\n"), {}, "B3.*not a number"),
        (PROJECTS, {"about": ["Dais"]}, 'Did you mean "Days"'),
        (PROJECTS, {"about": ["Country"]}, "always the same"),
        (PROJECTS, {"given": ["Users"]}, "NAME=VALUE"),
        (PROJECTS, {"given": ["Users=?"]}, "at least one value"),
        (PROJECTS, {"given": ["Users=many"]}, '"low", "middle" and "high"'),
        (PROJECTS, {"given": ["Hosting=moon"]}, '"cloud" and "own"'),
        (PROJECTS, {"given": ["Users=9"], "about": ["Users"]}, "left to predict"),
        (PROJECTS, {"confidence": 75}, "confidence"),
    ],
)
def test_a_refusal_names_its_cause(base, table, arguments, cause):
    with pytest.raises(InputError, match=cause):
        kmgraph.rules(base, table, **arguments)

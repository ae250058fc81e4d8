"""Key questions, similar cases and estimates, in Python, on the command line and in the API."""

import io
import json

import numpy as np
import pytest

import kmgraph
from kmgraph.cli import main
from kmgraph.errors import InputError, NotFoundError
from kmgraph.operations.results import to_json
from kmgraph.operations.score_table import base_table
from kmgraph.web.app import create_app
from tests.precedents.tables import DESIGN, DIES, NEW_DIE, as_csv, jobs

DIE_FILE = kmgraph.File("dies.csv", DIES)


@pytest.fixture(scope="module")
def priced(tmp_path_factory):
    base = kmgraph.open(tmp_path_factory.mktemp("priced"))
    kmgraph.load_example(base)
    return base


def sheet(columns):
    return kmgraph.File("sheet.csv", as_csv(columns))


def test_each_mesh_answers_its_way_to_its_own_class(priced):
    scores = base_table(priced.snapshot(), "function")
    start = kmgraph.cases(priced)
    assert (len(start.reduct), start.minimal, start.dependency) == (2, True, 1)
    assert start.questionnaire.leads_to is None
    for group in kmgraph.cluster(priced).classes:
        for name in group.members:
            given = {}
            while ask := (found := kmgraph.cases(priced, given=given).questionnaire).ask_next:
                given[ask] = scores.column(ask).values[scores.rows.index(name)]
            assert found.leads_to.reference == group.reference
            assert name in found.meshes


def test_a_choice_holds_its_typical_level_and_its_upper_end(priced):
    for place, question in enumerate(kmgraph.cases(priced).questionnaire.questions):
        for at, choice in enumerate(question.choices):
            for level in (choice.level, choice.high):
                found = kmgraph.cases(priced, given=f"{question.function.upper()} = {level}")
                assert found.questionnaire.questions[place].chosen == at


def test_a_skipped_question_is_not_asked_again(priced):
    first, second = (q.function for q in kmgraph.cases(priced).questionnaire.questions)
    assert kmgraph.cases(priced, given={first: None}).questionnaire.ask_next == second
    found = kmgraph.cases(priced, given=[f"{first}=?", f"{second}="]).questionnaire
    assert (found.ask_next, found.leads_to) == (None, None)


def test_a_base_with_one_class_has_no_questions(base):
    with pytest.raises(InputError, match="no meshes"):
        kmgraph.cases(base)
    kmgraph.import_(base, sheet({"Function": ["a", "b"], "Only": [0.5, 0.9]}))
    found = kmgraph.cases(base).questionnaire
    assert (found.questions, found.leads_to.reference) == ((), "Only")
    with pytest.raises(InputError, match="No system has a number"):
        kmgraph.estimate(base)


def test_the_dies_give_the_worked_result_with_reasons(base):
    found = kmgraph.cases(base, DIE_FILE, decisions=DESIGN, given=NEW_DIE)
    assert found.reduct == ("accessory", "strength", "material")
    assert found.core == ("accessory", "strength")
    assert [match.name for match in found.matches] == ["IV", "II", "V", "I", "III"]
    best = found.matches[0]
    assert best.similarity == pytest.approx(0.988636, abs=1e-6)
    assert sum(reason.share for reason in best.reasons) == pytest.approx(best.similarity)
    assert best.outcome == {"die type": "complex", "fixation": "underlay plank", "tolerance": 0.04}
    typed = ["Material=LOW carbon steel", "radius=0,6", "strength = 420", "thickness=7,2"]
    assert (
        kmgraph.cases(base, DIE_FILE, decisions=DESIGN, given=[*typed, "accessory=punch"]).matches
        == found.matches
    )
    header, rows = found.table()
    assert dict(zip(header, next(rows), strict=True))["strength"] == 440


def test_a_messy_table_is_learned_from_with_notices(base):
    table = jobs() | {"frost": list(range(-12, 12))}
    table["size"] = [
        hours and ("large" if hours > 700 else "small") for hours in table.pop("hours")
    ]
    table["users"][5] = None
    found = kmgraph.cases(base, table, given={"users": 70, "hosted": "clowd"})
    assert (found.cases, found.decisions) == (22, ("size",))
    assert "sites" not in found.reduct
    for part in (
        "J0 and J1",
        '"story" is left out',
        'Did you mean "cloud"',
        "2 of 4 columns",
        "negative",
    ):
        assert part in " ".join(found.notices)


@pytest.mark.parametrize(
    ("table", "settings", "message"),
    [
        (None, {"given": ["Tax=1"]}, "No question is about"),
        (None, {"given": ["Production monitoring=7"]}, "from 0 to 1"),
        (None, {"decisions": ["cost"]}, "need a table"),
        (DIE_FILE, {"given": ["tolerance=1"]}, "is the outcome"),
        (DIE_FILE, {"given": ["thickness"]}, "NAME=VALUE"),
        (DIE_FILE, {"given": ["thickness=thick"]}, "needs a number"),
        (DIE_FILE, {"given": ["thickness=7 cm"]}, "without a unit"),
        (DIE_FILE, {"given": ["thickness=7", "Thickness=8"]}, "twice"),
        (DIE_FILE, {"decisions": ["die typ"]}, 'Did you mean "die type"'),
        ({"size": [1], "kind": ["a"]}, {}, "at least two cases"),
        ({"kind": ["a", "b", "a"]}, {}, "no column to learn from"),
        ({"size": [1, 2, "big"], "kind": list("aba")}, {}, "is not a number"),
    ],
)
def test_cases_refuses_with_the_cause(priced, table, settings, message):
    with pytest.raises(InputError, match=message):
        kmgraph.cases(priced, table, **settings)


def test_a_target_is_estimated_from_its_analogues(priced):
    found = kmgraph.estimate(priced, saved="Example target")
    [own] = found.estimates
    assert (found.attribute, found.declined) == ("invented cost", False)
    assert found.error < found.median_error / 2
    assert (own.analogues[0].name, own.analogues[0].outcome) == ("W4", {"invented cost": 206000})
    assert own.low < 206000 < own.high
    assert own.rule in found.rules
    assert sum(rule.cases for rule in found.rules) == 15
    from_file = kmgraph.estimate(priced, target=kmgraph.EXAMPLE / "target.csv")
    assert from_file.estimates[0].value == own.value


def test_a_combination_is_estimated_as_one_system(priced):
    [both] = kmgraph.estimate(priced, combination="W4 + W13").estimates
    assert both.stated == {"W4": 206000, "W13": 130000}
    assert 206000 < both.value < 336000
    assert both.outside == ("invented cost",)


def test_a_meshs_own_cost_does_not_reach_its_estimate(example):
    before = kmgraph.estimate(example, like="W4").estimates[0]
    kmgraph.import_(example, sheet({"System": ["W4"], "invented cost": [900]}), replace=True)
    after = kmgraph.estimate(example, like="w4").estimates[0]
    assert (after.value, after.stated) == (before.value, {"W4": 900})
    assert "W4" not in [analogue.name for analogue in after.analogues]
    assert kmgraph.estimate(example, saved="Example target").median_error > 40000


def test_real_costs_come_before_the_invented_and_too_few_are_declined(example):
    kmgraph.import_(example, sheet({"System": ["W1", "W2"], "Cost": [500, 700]}))
    found = kmgraph.estimate(example)
    assert (found.attribute, found.verdict, found.median) == ("Cost", "too-few-rows", 600)
    assert [own.value for own in found.estimates] == [None] * 13


def test_a_table_is_estimated_for_its_blanks_or_for_a_new_case(base):
    table = {name: [*values, None] for name, values in jobs().items()}
    table["job"][-1] = "Nothing known"
    found = kmgraph.estimate(base, table)
    assert [own.name for own in found.estimates] == ["J0", "J1"]
    for own, users, hosted in zip(found.estimates, table["users"], table["hosted"], strict=False):
        assert own.value == pytest.approx(100 + 10 * users + 400 * (hosted == "cloud"), abs=20)
    full = kmgraph.estimate(base, table, given={"users": 50, "hosted": "Cloud"})
    assert full.estimates[0].value == pytest.approx(1000, abs=20)
    # The error is that of knowing only what was given.
    assert kmgraph.estimate(base, table, given="users=50").error > 5 * full.error


def test_a_column_named_target_is_estimated_beside_other_numbers(base):
    found = kmgraph.estimate(base, {"size": range(12), "target": range(5, 29, 2)}, given="size=4.5")
    assert found.estimates[0].value == pytest.approx(14, abs=0.01)


def test_noise_is_declined_but_its_analogues_are_shown(base):
    random = np.random.default_rng(0)
    table = {"size": random.random(20), "cost": random.random(20)}
    for model in (None, "shannon-tree"):
        found = kmgraph.estimate(base, table, given={"size": 0.5}, model=model)
        [own] = found.estimates
        assert (found.declined, own.value, own.rule, found.rules) == (True, None, None, ())
        assert found.summary.startswith("No estimate")
        assert own.analogues


@pytest.mark.parametrize(
    ("table", "settings", "message"),
    [
        (None, {"attribute": "invented cots"}, "Did you mean"),
        (None, {"like": "W1", "combination": "W1 + W2"}, "one target"),
        (None, {"combination": "W1 + W99"}, "no mesh named"),
        (None, {"model": "oracle"}, "must be one of"),
        (None, {"target": kmgraph.Target((kmgraph.Requirement("Tax", 1),))}, "nothing to go by"),
        (DIE_FILE, {"attribute": "material"}, "holds words"),
        (DIE_FILE, {"like": "W1"}, "not by a target"),
        (kmgraph.EXAMPLE / "target.csv", {}, "looks like a target"),
        ({"size": [1, 2, 3], "cost": [1, 2, "dear"]}, {}, "is not a number"),
    ],
)
def test_estimate_refuses_with_the_cause(priced, table, settings, message):
    with pytest.raises((InputError, NotFoundError), match=message):
        kmgraph.estimate(priced, table, **settings)


def test_the_commands_print_what_the_functions_find(priced, tmp_path, capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as exit:
            main(["--base", str(priced.directory), *map(str, arguments)])
        assert exit.value.code == 0
        return capsys.readouterr().out

    (dies := tmp_path / "dies.csv").write_bytes(DIES)
    (past := tmp_path / "jobs.csv").write_bytes(as_csv(jobs()))
    assert json.loads(run("cases", "--json")) == json.loads(to_json(kmgraph.cases(priced)))
    assert "reference is W13" in run("cases", "--given", "Measure management=90%")
    assert "brass (100%)" in run("cases", dies, "--given", "material=brass")
    assert "invented cost of about 202,000" in run("estimate", "--saved", "Example target")
    assert "invented cost averages" in run("estimate")
    assert "J1" in run("estimate", past, "--column", "hours")
    assert "No estimate" in run("estimate", dies, "--given", "thickness=7")


def test_the_api_takes_values_as_json_and_tables_as_uploads(priced):
    client = create_app(priced).test_client()
    given = {"Measure management": 0.9}
    found = client.post("/api/cases", json={"given": given})
    assert found.data == to_json(kmgraph.cases(priced, given=given))
    found = client.post("/api/estimate", json={"like": "W4"})
    assert found.data == to_json(kmgraph.estimate(priced, like="W4"))
    for typed in (["material=brass"], ["material=brass", "strength=400"]):
        form = {"table": (io.BytesIO(DIES), "dies.csv"), "decisions": DESIGN, "given": typed}
        assert client.post("/api/cases", data=form).json["matches"][0]["name"] == "III"
    form = {"table": (io.BytesIO(as_csv(jobs())), "jobs.csv"), "format": "csv"}
    assert b"Estimated hours" in client.post("/api/estimate", data=form).data
    assert client.post("/api/cases", json={"table": "dies.csv"}).status_code == 400


def test_a_typed_number_with_three_decimals_is_read_by_its_column():
    table = {"users": [5, 3000], "mm": [4.2, 9.6], "kg": [2.5, 900], "kind": ["a", "b"]}
    for typed in ("users=1.200 mm=7.125", "users=1,200 mm=7,125"):
        assert kmgraph.cases(None, table, given=typed.split()).given == {"users": 1200, "mm": 7.125}
    assert kmgraph.cases(None, table, given={"kg": 1.234}).given == {"kg": 1.234}
    with pytest.raises(InputError, match=r"as 1\.2340 or as 1234"):
        kmgraph.cases(None, table, given="kg=1.234")


def test_questions_take_grades_and_make_the_table(example):
    found = kmgraph.cases(example, given={"Production monitoring": "excellent"})
    chosen = [row[:2] for row in found.table()[1] if row[-1]]
    assert chosen == [["Production monitoring", "Very well"]]
    assert found.caption().endswith("like W4.")

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kmgraph.errors import InputError, LimitError, NotFoundError
from kmgraph.formats.documents import MeshDocument
from kmgraph.model.expression import evaluate, operand
from kmgraph.model.names import fold, tidy
from tests import samples

FUNCTIONS = {
    "A": "ab",
    "B": "bc",
    "C": "cd",
    "A-C": "z",
    "SAP S/4-HANA": "s",
    "Business Central": "t",
    'Odoo (v17) "free"': "u",
    "O'Neil": "v",
}


def mesh(name, functions):
    document = samples.flat(name, **dict.fromkeys(functions, 0.5))
    return MeshDocument(**document, attributes={"cost": 1}).to_model()


def find(name):
    for known, functions in FUNCTIONS.items():
        if fold(known) == fold(name):
            return mesh(known, functions)
    raise NotFoundError(f'There is no mesh "{name}".')


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(A + B) - C", "ab"),
        ("(a∪b)−c", "ab"),
        ("A + B & C", "abc"),
        ("(A + B) * C", "c"),
        ("A ∩ B", "b"),
        ("A - B + C", "acd"),
        ("A - (B + C)", "a"),
        ("A-B", "a"),
        ("A-C", "z"),
        ("A -C", "ab"),
        ("C + A-B", "ad"),
        ('"SAP S/4-HANA" + Business Central', "st"),
        ("SAP S/4-HANA+business  central", "st"),
        ('"Odoo (v17) ""free""" + O\'Neil', "uv"),
        ("'Odoo (v17) \"free\"' + “A”", "abu"),
    ],
)
def test_an_expression_gives_these_functions(text, expected):
    points = evaluate(text, find, "New").mesh.lowest
    assert "".join(sorted(f for point in points for f in point.functions)) == expected


def test_the_result_has_its_name_its_origins_and_no_attributes():
    assert evaluate("(A + C) - B", find, "New").origins == {"a": "A", "d": "C"}
    for text in ("A", "A + B"):
        made = evaluate(text, find, " New  one").mesh
        assert (made.name, made.attributes) == ("New one", {})
    with pytest.raises(InputError, match="needs a name"):
        evaluate("A", find, " ")


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("", InputError, "character 1 .*missing at the end"),
        ("A + + B", InputError, r'character 5 .*missing before "\+"'),
        ("A + (B", InputError, "character 5 .*never closed"),
        ("A + B)", InputError, "character 6 .*closes nothing"),
        ('A + "B', InputError, "character 5 .*quote has no partner"),
        ("Odoo (v17)", InputError, "character 6 .*sign is missing.*double quotes"),
        ("A + Z-9", NotFoundError, 'character 5 .*no mesh "Z-9"'),
        ("B + (A & C)", InputError, "character 6 .*in A & C.*no function"),
        ("(" * 51 + "A" + ")" * 51, LimitError, "character 51 .*50 deep"),
        ("+".join("A" * 101), LimitError, "101 meshes"),
        ("A" * 10_001, LimitError, "10,001 characters"),
    ],
    ids=range(11),
)
def test_a_fault_is_reported_with_its_place(text, error, message):
    with pytest.raises(error, match=message):
        evaluate(text, find, "New")


@given(st.text("ab '\"“”()+-−&", min_size=1).map(tidy).filter(bool))
def test_any_name_can_be_written(name):
    made = evaluate(f"{operand(name)} + {operand(name)}", lambda asked: mesh(asked, "f"), "New")
    assert made.origins == {"f": name}


@settings(max_examples=300)
@given(st.text("AB '\"“()+-&\n", max_size=8))
def test_any_text_is_evaluated_or_refused(text):
    with suppress(InputError, NotFoundError):
        assert evaluate(text, find, "New").mesh.lowest

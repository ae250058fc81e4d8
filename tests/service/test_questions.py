"""The competency questions, and the terms and functions that only this store has."""

import pytest

import kmgraph
from kmgraph.errors import NotFoundError
from kmgraph.graph.resources import questions

ID = "http://localhost:8000/id/"

# The number of rows, and the start of the first, on the example, the two factories and ISA-95.
ANSWERS = {
    "01-meshes": (17, [f"{ID}mesh/Factory+2", "Factory 2", "22"]),
    "02-lowest-layer": (
        17,
        [f"{ID}mesh/W4/point/Material+management", "Material management", "3", "0.994"],
    ),
    "03-best-at-a-function": (5, ["W15", "0.9444"]),
    "04-lacking-a-function": (6, [f"{ID}mesh/Factory+1"]),
    "05-modules": (6, ["Production management", "0.946"]),
    "06-rare-strengths": (23, [f"{ID}function/voucher+delete", "voucher delete", "1"]),
    "07-messages": (
        4,
        ["Factory 1", "Production management", "Financial management", "material costs"],
    ),
    "08-shortfalls": (6, ["Basic data management", "0.9657", "0.9562"]),
    "09-classes": (4, [f"{ID}class/1", "Factory 1", "2"]),
    "10-borderline": (6, ["W12"]),
    "11-alike-and-strong": (3, ["W15"]),
    "12-best-for-a-target": (5, ["W4"]),
    "13-through-an-ontology": (5, ["W15", "0.9673", "3"]),
}


def rows(base, sparql):
    return kmgraph.query(base, sparql).table()[1]


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    kmgraph.load_example(base := kmgraph.open(tmp_path_factory.mktemp("base")))
    kmgraph.import_(base, kmgraph.EXAMPLE / "factories.json")
    kmgraph.ontology_add(base, "isa95")
    return base


@pytest.mark.parametrize("name", questions())
def test_a_question_gets_its_answer(known, name):
    count, first = ANSWERS[name]
    found = rows(known, questions()[name].sparql)
    assert (len(found), found[0][: len(first)]) == (count, first)


def test_the_functions_agree_with_the_operations(known):
    pair, best = (
        kmgraph.compare(known, "Factory 1", "Factory 2"),
        kmgraph.select(known, saved="Example target").ranking[0],
    )
    calls = {
        'km:similarity("factory 1", <mesh/Factory+2>)': pair.similarity,
        'km:matching("Factory 1", "Factory 2")': pair.matching,
        'km:fit("Example target", "W4")': best.fit,
        "km:coverage(<mesh/W4>, <target/Example+target>)": best.coverage,
        'km:fit("W4", "W4")': 1,
    }
    for call, value in calls.items():
        assert float(rows(known, f"SELECT ({call} AS ?x) {{}}")[0][0]) == value


def test_a_misspelt_name_is_an_error_and_another_iri_is_unbound(known):
    assert rows(known, 'SELECT (km:similarity("W4", km:Mesh) AS ?x) {}') == [[""]]
    with pytest.raises(NotFoundError, match='Did you mean "W4"'):
        rows(known, 'SELECT * { ?m a km:Mesh FILTER (km:similarity(?m, "W44") > 0) }')


def test_classes_and_measures_are_never_stale(example):
    sparql = "SELECT ?n (km:fit(?m, ?m) AS ?f) { ?m km:isReference true ; rdfs:label ?n }"
    assert sorted(rows(example, sparql)) == [["W13", "1"], ["W4", "1"], ["W8", "1"]]
    kmgraph.delete(example, ["W4", "W1"])
    references = [[group.reference, "1"] for group in kmgraph.cluster(example).classes]
    assert sorted(rows(example, sparql)) == sorted(references)
    assert ["W4", "1"] not in references

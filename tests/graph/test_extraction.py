import pytest
from hypothesis import given, settings

import kmgraph
from kmgraph import limits
from kmgraph.errors import LimitError
from tests.samples import document, flat, meshes


def chain(length, *extra):
    points = [{"id": str(number)} for number in range(length)]
    points[-1] |= {"functions": ["f"], "perfection": 1}
    pairs = [*zip(range(length), range(1, length), strict=False), *extra]
    complexity = [{"father": str(father), "son": str(son)} for father, son in pairs]
    return document({"name": "Chain", "points": points, "complexity": complexity})


def occurrences(base):
    table, named = base.snapshot().profiles.occurrences, list(base.snapshot().catalogue)
    names = [named[column].name for column in table.function]
    return sorted(zip(names, table.layer.tolist(), table.perfection.tolist(), strict=True))


def test_layers_are_right_at_the_greatest_depth(base):
    kmgraph.import_(base, chain(limits.LAYERS))
    assert occurrences(base) == [("f", limits.LAYERS, 1.0)]
    assert kmgraph.show(base, "Chain").tree()[-1].point.layer == limits.LAYERS


def test_a_second_father_shortens_the_path(base):
    kmgraph.import_(base, chain(60, (1, 58)))
    assert occurrences(base) == [("f", 4, 1.0)]


@pytest.mark.parametrize(
    "extra", [(), [(0, 1000)], [(1000, 0)]], ids=["chain", "shortcut", "cycle"]
)
def test_a_deeper_mesh_is_refused(base, extra):
    with pytest.raises(LimitError, match='"Chain" is deeper than the limit of 1000'):
        kmgraph.import_(base, chain(limits.LAYERS + 1, *extra))


def test_too_many_repeats_of_a_function_are_refused(base):
    mesh = flat("M", **{f"p{number}": 1 for number in range(limits.REPEATS + 1)})
    for point in mesh["points"][1:]:
        point["functions"] = ["f"]
    with pytest.raises(LimitError, match="one function on 1001 points"):
        kmgraph.import_(base, document(mesh))


@settings(max_examples=25)
@given(meshes())
def test_occurrences_are_those_of_the_definition(fresh, mesh):
    def layer(id):
        fathers = [pair["father"] for pair in mesh["complexity"] if pair["son"] == id]
        return 1 + min(map(layer, fathers), default=0)

    kmgraph.import_(base := fresh(), document(mesh))
    assert occurrences(base) == sorted(
        (function, layer(point["id"]), point["perfection"])
        for point in mesh["points"]
        for function in point.get("functions", ())
        if point["perfection"] > 0
    )

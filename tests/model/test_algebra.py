from collections import Counter
from dataclasses import replace
from functools import reduce

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kmgraph
from kmgraph.errors import InputError
from kmgraph.formats.documents import MeshDocument
from kmgraph.model.algebra import Derived, difference, intersection, union
from kmgraph.model.mesh import Complexity, Mesh, Message, Point
from kmgraph.model.names import fold
from tests import samples

OPERATIONS = (union, intersection, difference)


def tree(name, *points, pairs=(), messages=(), unassessed=()):
    """A mesh from ("Module/Point", "functions", perfection). Each path is its point's id."""
    made, links = {"root": Point("root", name)}, {}
    for path, functions, perfection in points:
        father = "root"
        for depth, label in enumerate(labels := path.split("/"), 1):
            id = "/".join(labels[:depth])
            made.setdefault(id, Point(id, label))
            links[father, id], father = Complexity(father, id), id
        made[path] = Point(path, labels[-1], tuple(functions.split()), perfection)
    links.update({(pair.father, pair.son): pair for pair in pairs})
    parts = tuple(made.values()), tuple(links.values()), tuple(messages)
    return Derived.of(Mesh(name, *parts, {"cost": 1}, tuple(unassessed)))


def outline(derived):
    mesh = derived.mesh
    return sorted(
        (
            "/".join((*mesh.modules[p.id], p.label)),
            *p.functions,
            p.perfection,
            derived.origins[p.id],
        )
        for p in mesh.lowest
    )


def occurrences(derived):
    mesh = derived.mesh
    return Counter(
        (fold(function), mesh.layers[point.id], point.perfection)
        for point in mesh.lowest
        for function in point.functions
        if point.perfection
    )


def perfections(derived):
    found = {}
    for function, _, perfection in occurrences(derived).elements():
        found.setdefault(function, []).append(perfection)
    return found


def best(derived):
    return {f: max(values) for f, values in perfections(derived).items()} if derived else {}


def attempt(operation, one, other):
    try:
        return operation(one, other)
    except InputError:
        return None


@st.composite
def operands(draw, name, repeats=True):
    """Meshes with so few labels that paths collide, with inherited flows and unknowns."""
    mesh = MeshDocument(**draw(samples.meshes(name))).to_model()
    functions, points = draw(st.permutations("abcdefghijklmn")), []
    for place, point in enumerate(mesh.points):
        point = replace(point, label=draw(st.sampled_from("XxY")))
        if point.functions:
            some = st.lists(st.sampled_from("abcD"), min_size=1, max_size=3, unique=True)
            point = replace(
                point,
                functions=tuple(draw(some)) if repeats else (functions[place],),
                perfection=draw(st.sampled_from([0.5, 0.25, 1.0, 0.0])),
            )
        points.append(point)
    pairs = []
    for pair in mesh.complexity:
        sources = [m for m in mesh.messages if pair.father in (m.sender, m.receiver)]
        sources += [c for c in mesh.complexity if c != pair and pair.father in (c.father, c.son)]
        pairs.append(replace(pair, inherited=tuple(sorted({f for s in sources for f in s.flows}))))
    rated = {fold(f) for point in points if point.perfection for f in point.functions}
    unassessed = tuple(sorted(draw(st.sets(st.sampled_from("abcde"))) - rated))
    mesh = replace(mesh, points=tuple(points), complexity=tuple(pairs), unassessed=unassessed)
    return Derived.of(mesh)


@settings(max_examples=30)
@given(operands("V"), operands("W"))
def test_every_result_is_a_valid_mesh(base, v, w):
    results = [made for operation in OPERATIONS if (made := attempt(operation, v, w))]
    results += [made for result in results if (made := attempt(union, w, result))]
    meshes = [replace(made.mesh, name=f"M{place}") for place, made in enumerate(results)]
    assert kmgraph.validate(base, [v.mesh, *meshes]).violations == ()
    for made in results:
        assert len(made.mesh.by_id) == len(made.mesh.points)
        assert made.origins.keys() == {point.id for point in made.mesh.lowest}
        for point in made.mesh.lowest:
            source = perfections({"V": v, "W": w}[made.origins[point.id]])
            assert all(point.perfection in source[fold(f)] for f in point.functions)


@given(operands("V"), operands("W"))
def test_repeated_functions_are_merged_in_pairs(v, w):
    ours, theirs = perfections(v), perfections(w)
    either, both, only = (
        perfections(made) if (made := attempt(operation, v, w)) else {} for operation in OPERATIONS
    )
    assert only == {f: only[f] for f in ours.keys() - theirs.keys()}
    assert all(sorted(only[f]) == sorted(ours[f]) for f in only)
    for f in ours.keys() | theirs.keys() | either.keys():
        one, other = ours.get(f, []), theirs.get(f, [])
        assert len(both.get(f, [])) == min(len(one), len(other))
        assert max(either[f]) == max(one + other)
        assert sorted(either[f] + both.get(f, [])) == sorted(one + other)
    if ours:
        assert occurrences(union(v, v)) == occurrences(intersection(v, v)) == occurrences(v)


@settings(max_examples=40)
@given(st.tuples(*(operands(name, repeats=False) for name in "VWX")))
def test_the_laws_of_fuzzy_sets_hold(meshes):
    def plus(a, b):
        return attempt(union, a, b) if a and b else a or b

    def times(a, b):
        return a and b and attempt(intersection, a, b)

    def minus(a, b):
        return attempt(difference, a, b) if a and b else a

    v, w, x = meshes
    assert best(times(v, w)) == {
        f: min(mu, best(w)[f]) for f, mu in best(v).items() if f in best(w)
    }
    for operation in (plus, times):
        assert best(operation(v, w)) == best(operation(w, v))
        assert best(reduce(operation, meshes)) == best(operation(v, operation(w, x)))
    assert best(plus(v, times(v, w))) == best(times(v, plus(v, w))) == best(v)
    assert best(times(v, plus(w, x))) == best(plus(times(v, w), times(v, x)))
    assert best(minus(v, plus(w, x))) == best(minus(minus(v, w), x))


def test_a_function_keeps_the_place_of_its_perfection_and_points_split():
    v = tree("V", ("Money/Books", "entry audit tax", 0.5))
    w = tree("W", ("MONEY/books", "Entry", 0.9), ("Law/Checks", "audit", 0.5), ("T", "tax", 0.2))
    assert outline(union(v, w)) == [
        ("Money/Books", "audit", "tax", 0.5, "V"),
        ("Money/books", "Entry", 0.9, "W"),
    ]
    assert outline(intersection(v, w)) == [
        ("Money/Books", "entry", "audit", 0.5, "V"),
        ("T", "tax", 0.2, "W"),
    ]
    assert union(v, w).mesh.attributes == {}


def test_a_point_splits_by_origin_and_joins_again():
    v, w = tree("V", ("P", "a b", 0.5)), tree("W", ("P", "c", 0.5))
    assert outline(union(v, w)) == [("P", "a", "b", 0.5, "V"), ("P", "c", 0.5, "W")]
    assert outline(union(difference(v, tree("X", ("Q", "b", 1.0))), v)) == outline(v)


def test_a_lowest_point_becomes_the_son_of_its_namesake_module():
    v = tree("V", ("Stock", "count", 0.5))
    w = tree("W", ("Stock/Bins", "pick", 1.0))
    expected = [("Stock/Bins", "pick", 1.0, "W"), ("Stock/Stock", "count", 0.5, "V")]
    assert outline(union(v, w)) == outline(union(w, v)) == expected


def test_a_root_that_holds_functions_stays_the_root_only_when_alone():
    v = Derived.of(Mesh("V", (Point("v", "All", ("a", "b"), 0.5),)))
    w = tree("W", ("P", "b", 1.0))
    assert occurrences(difference(v, w)) == {("a", 1, 0.5): 1}
    assert occurrences(union(v, w)) == {("a", 2, 0.5): 1, ("b", 2, 1.0): 1}


def test_a_message_between_new_kin_moves_to_their_complexity_relationship():
    points = ("A/P", "a", 1.0), ("B/Q", "b", 1.0)
    v = tree("V", *points, messages=[Message("A/P", "B", ("orders",))])
    w = tree("W", *points, pairs=[Complexity("B", "A/P")])
    mesh = union(v, w).mesh
    assert mesh.messages == ()
    assert Complexity("B", "A/P", ("orders",)) in mesh.complexity


def test_a_further_father_is_dropped_only_for_a_cycle():
    points = ("A/P", "a", 1.0), ("B/Q", "b", 1.0)
    v, w = (tree(n, *points, pairs=[Complexity(*ends)]) for n, ends in (("V", "AB"), ("W", "BA")))
    pairs = union(v, w).mesh.complexity
    assert Complexity("A", "B") in pairs
    assert Complexity("B", "A") not in pairs


def test_a_point_with_two_fathers_merges_by_the_first_label():
    v = tree("V", ("B/P", "a", 0.5), ("A/R", "r", 1.0), pairs=[Complexity("A", "B/P")])
    w = tree("W", ("A/P", "a", 0.9))
    assert Complexity("B", "A/P") in union(v, w).mesh.complexity


def test_flows_stay_only_with_both_ends():
    v = tree(
        "V",
        ("A/P", "a", 1.0),
        ("B/Q", "b", 1.0),
        pairs=[Complexity("A", "A/P", ("plans",), ("orders",))],
        messages=[Message("B", "A", ("orders",))],
    )
    whole = difference(v, tree("W", ("R", "c", 1.0))).mesh
    assert (set(whole.complexity), whole.messages) == (set(v.mesh.complexity), v.mesh.messages)
    part = difference(v, tree("W", ("R", "b", 0.1))).mesh
    assert part.complexity == (Complexity("root", "A"), Complexity("A", "A/P", ("plans",)))
    assert part.messages == ()


def test_what_is_not_assessed_stays_open_where_it_matters():
    v = tree("V", ("P", "a b", 1.0), unassessed="cde")
    w = tree("W", ("P", "a c", 1.0), unassessed="bdf")
    assert union(v, w).mesh.unassessed == ("d", "e", "f")
    assert intersection(v, w).mesh.unassessed == ("c", "d", "b")
    assert difference(v, w).mesh.unassessed == ("d", "e")
    assert best(difference(v, w)) == {"b": 1.0}


def test_a_result_without_functions_is_refused():
    v, w = tree("V", ("P", "a", 1.0)), tree("W", ("P", "a", 0.0), ("Q", "b", 1.0))
    with pytest.raises(InputError, match=r"V ∩ W.*no function"):
        intersection(v, w)
    with pytest.raises(InputError, match="no function"):
        difference(v, v)

"""The laws of similarity and matching, on the matrix and on single comparisons alike."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kmgraph.numeric import compare, similarity_matrix
from tests.numeric import oracle
from tests.numeric.strategies import FUNCTIONS, functions, layers, meshes, perfections

ROUNDING = 1e-12

# One layer and perfection for each function, on which all meshes made from it agree.
catalogues = st.lists(st.tuples(layers, perfections), min_size=FUNCTIONS, max_size=FUNCTIONS)
some = st.sets(functions, min_size=1)
any_number = st.sets(functions)


def measures(v, w):
    """Return the similarity by both routes, and the matching."""
    base = oracle.pack([v, w])
    overlap = compare(base, 0, 1)
    return np.array([similarity_matrix(base)[0, 1], overlap.similarity, overlap.matching])


def agreed(catalogue, v, w):
    return measures(*([(f, *catalogue[f]) for f in mesh] for mesh in (v, w)))


@given(meshes, meshes)
def test_range_and_symmetry(v, w):
    result = measures(v, w)
    assert ((result >= 0) & (result <= 1)).all()
    assert np.abs(result - measures(w, v)).max() < ROUNDING


@given(meshes, st.data())
def test_equal_meshes_score_exactly_one(v, data):
    assert (measures(v, data.draw(st.permutations(v))) == 1).all()


@given(meshes, meshes)
def test_no_common_function_scores_zero(v, w):
    assert not measures(v, [(f + FUNCTIONS, layer, mu) for f, layer, mu in w]).any()


@given(meshes, meshes, st.permutations(range(FUNCTIONS)), st.data())
def test_order_and_numbering_do_not_matter(v, w, numbering, data):
    shuffled = [
        [(numbering[f], layer, mu) for f, layer, mu in data.draw(st.permutations(mesh))]
        for mesh in (v, w)
    ]
    assert np.abs(measures(v, w) - measures(*shuffled)).max() < ROUNDING


def assert_rises_on_approach(v, w, three, occurrence):
    low, middle, high = sorted(three)
    for far, partner in ((low, high), (high, low)):
        other = [*w, occurrence(partner)]
        before, after = (measures([*v, occurrence(x)], other) for x in (far, middle))
        assert (after >= before - ROUNDING).all()


@given(meshes, meshes, st.tuples(layers, layers, layers), perfections)
def test_nearing_the_partners_layer_raises_similarity(v, w, three, mu):
    assert_rises_on_approach(v, w, three, lambda layer: (FUNCTIONS, layer, mu))


@given(meshes, meshes, st.tuples(perfections, perfections, perfections), layers)
def test_nearing_the_partners_perfection_raises_similarity(v, w, three, layer):
    assert_rises_on_approach(v, w, three, lambda mu: (FUNCTIONS, layer, mu))


def test_nearing_a_layer_can_lower_similarity_if_perfections_differ():
    w = [(0, 3, 0.1), (1, 3, 1)]
    assert measures([(0, 3, 1), (1, 3, 1)], w)[0] < measures([(0, 2, 1), (1, 3, 1)], w)[0]


@given(catalogues, some, any_number, some)
def test_extra_functions_that_the_other_lacks_do_not_help(catalogue, w, extra, x):
    v = w | (extra - x)
    assert (agreed(catalogue, v, x) <= agreed(catalogue, w, x) + ROUNDING).all()


@given(catalogues, st.permutations(range(FUNCTIONS)), st.integers(1, 3), st.integers(4, 6), some)
def test_adding_functions_that_the_other_has_does_not_hurt(catalogue, order, cut, end, rest):
    v, w = set(order[:cut]), set(order[cut:end])
    x = v | rest
    assert (agreed(catalogue, w, x) <= agreed(catalogue, v | w, x) + ROUNDING).all()


@given(catalogues, some, any_number, any_number, any_number)
def test_an_intersection_is_no_nearer_to_a_mesh_that_has_both(catalogue, both, a, b, rest):
    v, w = both | a, both | b
    x = v | w | rest
    nearer = np.minimum(agreed(catalogue, v, x), agreed(catalogue, w, x))
    assert (agreed(catalogue, v & w, x) <= nearer + ROUNDING).all()

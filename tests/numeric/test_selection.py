import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kmgraph.errors import InputError
from kmgraph.numeric import Occurrences, best_perfections, rank, score
from tests.numeric import oracle, paper
from tests.numeric.strategies import FUNCTIONS, functions, layers, meshes, perfections

bases = st.lists(meshes | st.just([]), min_size=1, max_size=4)
targets = st.lists(
    st.tuples(functions | st.just(-1), layers, perfections, st.sampled_from([1, 0.3, 7])),
    min_size=1,
    unique_by=lambda requirement: requirement[0],
)


@pytest.mark.parametrize("layer", [None, [3] * 17])
def test_the_papers_target(layer):
    scores = score(
        Occurrences.from_matrix(paper.PERFECTION, 3), range(17), paper.TARGET, layer=layer
    )
    listed = np.array([4, 11, 7, 6, 13, 10, 8]) - 1
    fit = [0.9453, 0.9367, 0.9020, 0.8949, 0.5174, 0.4982, 0.4316]
    coverage = [0.9141, 0.8810, 0.8967, 0.8098, 0.3969, 0.3803, 0.3222]
    assert scores.fit[listed] == pytest.approx(fit, abs=5e-5)
    assert scores.coverage[listed] == pytest.approx(coverage, abs=5e-5)
    assert rank(scores.fit, scores.coverage)[:4].tolist() == listed[:4].tolist()


@settings(max_examples=200)
@given(bases, targets, st.booleans())
def test_scores_agree_with_the_oracle(base, target, flat):
    function, layer, level, weight = zip(*target, strict=True)
    scores = score(
        oracle.pack(base, FUNCTIONS), function, level, layer=None if flat else layer, weight=weight
    )
    result = np.column_stack((scores.fit, scores.coverage))
    expected = [oracle.fit_and_coverage(mesh, target, flat) for mesh in base]
    assert np.abs(result - expected).max() < 1e-11
    assert ((result >= 0) & (result <= 1)).all()


@given(targets, meshes)
def test_a_perfect_answer_scores_exactly_one_whatever_else_it_has(target, extra):
    function, layer, level, weight = zip(*[(f + 1, *rest) for f, *rest in target], strict=True)
    mesh = [*zip(function, layer, level, strict=True), *((f + 9, *rest) for f, *rest in extra)]
    scores = score(oracle.pack([mesh]), function, level, layer=layer, weight=weight)
    assert scores.fit[0] == scores.coverage[0] == 1


def test_only_fit_marks_down_an_excess():
    scores = score(Occurrences.from_matrix([[1.0], [0.5]]), [0], [0.6])
    assert rank(scores.fit, scores.coverage).tolist() == [1, 0]
    assert rank(scores.coverage, scores.fit).tolist() == [0, 1]


def test_of_repeats_that_share_equally_fit_takes_the_lightest():
    # 3 × 0.2 exceeds 2 × 0.3 by rounding alone, and belongs to the heavier occurrence.
    scores = score(oracle.pack([[(0, 9, 0.2), (0, 2, 0.3)]]), [0], [0.3], layer=[3])
    assert scores.fit[0] == pytest.approx(2 * 0.6 / (0.9 + 0.6))


def test_unknown_functions_are_unmet_and_zeros_are_not_required():
    base = Occurrences.from_matrix([[1, 1, 1]])
    scores = score(base, [-1, 0, -1, 1, 2], [1, 1, 1, 0, 1], weight=[1, 1, 1, 1, 0])
    assert (scores.fit[0], scores.coverage[0]) == (1 / 2, 1 / 3)


def test_an_empty_base_has_an_empty_ranking():
    scores = score(oracle.pack([], 0), [-1], [1])
    assert rank(scores.fit, scores.coverage).tolist() == []


@pytest.mark.parametrize(
    ("function", "level", "options", "message"),
    [
        ([], [], {}, "requires nothing"),
        ([0], [0], {}, "requires nothing"),
        ([0], [1], {"weight": [0]}, "requires nothing"),
        ([0, 0], [1, 1], {}, "more than once"),
        ([2], [1], {}, "from -1 to 1"),
        ([0], [np.nan], {}, "Levels"),
        ([0], [1, 1], {}, "equally long"),
        ([0], [1], {"weight": [-1]}, "Weights"),
        ([0], [1], {"weight": [np.inf]}, "Weights"),
        ([0], [1], {"layer": [0]}, "Layers"),
    ],
)
def test_bad_targets_are_refused(function, level, options, message):
    with pytest.raises(InputError, match=message):
        score(Occurrences.from_matrix([[1, 1]]), function, level, **options)


@given(bases, st.lists(functions | st.just(-1)))
def test_best_perfections(base, columns):
    expected = [
        [max((mu for _, mu in oracle.cell(mesh, f)), default=0) for f in columns] for mesh in base
    ]
    assert best_perfections(oracle.pack(base, FUNCTIONS), columns).tolist() == expected


@pytest.mark.parametrize("top", [None, 0, 1, 10, 700, 5000])
@pytest.mark.parametrize("missing", [0, 0.5, 0.995])
def test_rank_ignores_rounding_noise(top, missing):
    random = np.random.default_rng(0)
    first, second = random.integers(0, 8, (2, 1000)) / 8
    missed = random.random(1000) < missing
    expected = sorted(range(1000), key=lambda i: (missed[i], -first[i], -second[i], i))
    noisy = np.array([first, second]) + random.uniform(-4e-13, 4e-13, (2, 1000))
    assert rank(*noisy, missed=missed, top=top).tolist() == expected[:top]


def test_rank_respects_small_real_differences():
    assert rank([0.5, 0.5 + 1e-10], [1, 0]).tolist() == [1, 0]


@pytest.mark.parametrize(("first", "message"), [([np.nan], "finite"), ([1, 1], "equally long")])
def test_rank_refuses_bad_measures(first, message):
    with pytest.raises(InputError, match=message):
        rank(first, [1])

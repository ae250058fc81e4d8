import math
from itertools import combinations

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from kmgraph.errors import InputError
from kmgraph.numeric.clouds import (
    GRADES,
    Cloud,
    JointCloud,
    fit_cloud,
    fit_joint_cloud,
    floating,
    generalise,
    grade_of,
    level_of,
    pool_ratings,
    predict,
    soft_partition,
    synthesize,
)
from kmgraph.numeric.clouds.partition import assign

NARROW, WIDE = Cloud(14, 1, 0.1), Cloud(18, 2, 0.3)
TURNED = JointCloud((Cloud(0, 2), Cloud(0, 1)), 30)


def triple(cloud):
    return approx((cloud.centre, cloud.width, cloud.randomness), abs=1e-6)


def plane(x, y, width):
    return JointCloud((Cloud(x, width), Cloud(y, 1)))


def test_the_worked_examples():
    assert Cloud(20, 3).membership(23) == approx(0.606531, abs=1e-6)
    assert Cloud(20, 3).span(0.5) == approx((16.467770, 23.532230), abs=1e-6)
    assert TURNED.membership([1, 1]) == approx(0.740640, abs=1e-6)
    assert triple(fit_cloud([14, 19, 20, 20, 21, 26])) == (20, 2.924400, 2.499577)
    assert triple(floating([NARROW, WIDE], 15)) == (15, 1.25, 0.15)
    assert triple(synthesize(NARROW, WIDE)) == (16.666667, 0.908789 + 1.817578, 0.233333)
    corners = [plane(0, 0, 1), plane(4, 0, 2), plane(0, 4, 3)]
    assert floating(corners, [1, 1]).axes[0].width == approx(1.75)


def test_the_worked_prediction_of_income_from_road_density():
    low = Cloud(300, 120, shape="half-down"), Cloud(4500, 1200, shape="half-down")
    middle = Cloud(600, 90), Cloud(8000, 1200)
    assert predict([low, middle], 400) == approx(5454.545455)
    assert predict([middle], 510) == approx(6800)
    assert predict([low], 420) == approx(5700)
    assert math.isnan(predict([low, middle], 5000))


def test_the_backward_generator_undoes_the_forward_one():
    values, memberships = Cloud(20, 3, 0.3).drops(40_000, seed=1)
    found = fit_cloud(values, memberships)
    assert (found.centre, found.width, found.randomness) == approx((20, 3, 0.3), abs=0.06)
    assert fit_cloud(values).width == approx(3, abs=0.05)
    assert (Cloud(20, 3, 0.3).drops(40_000, seed=1)[0] == values).all()


def test_a_turned_cloud_leans_anticlockwise_and_projects_as_its_drops_do():
    points, memberships = TURNED.drops(40_000, seed=2)
    assert TURNED.membership(points) == approx(memberships)
    assert np.corrcoef(points.T)[0, 1] > 0.4
    widths = [axis.width for axis in fit_joint_cloud(points).axes]
    assert widths == approx([axis.width for axis in TURNED.projected()], rel=0.02)


@pytest.mark.parametrize(
    "cloud", [TURNED, JointCloud((Cloud(1, 2), Cloud(0, 1, shape="half-up"), Cloud(5, 3)))]
)
def test_drops_of_one_membership_have_it(cloud):
    assert cloud.membership(cloud.contour(0.3, 50)) == approx(0.3)


def test_a_half_cloud_is_flat_on_one_side():
    down, up = Cloud(5, 1, shape="half-down"), Cloud(5, 1, shape="half-up")
    assert down.membership([-99, 6]) == approx([1, math.exp(-0.5)])
    assert up.membership([4, 99]) == approx([math.exp(-0.5), 1])
    assert down.span(math.exp(-2)) == approx((-np.inf, 7))


def test_synthesis_climbs_to_any():
    terms = soft_partition(range(100), 5)
    while len(terms) > 1:
        terms = generalise(terms)
    assert terms["any"].membership([-1e6, 50, 1e6]) == approx(1)


@pytest.mark.parametrize("seed", range(8))
def test_a_partition_is_the_best_of_all_splits(seed):
    line = np.sort(np.random.default_rng(seed).lognormal(size=14))
    splits = [np.split(line, cuts) for cuts in combinations(range(1, 14), 2)]
    best = min(splits, key=lambda groups: sum(len(group) * group.var() for group in groups))
    centres = [cloud.centre for cloud in soft_partition([*line, np.nan]).values()]
    assert centres == approx([group.mean() for group in best])


def test_a_larger_number_never_gets_a_lower_word():
    clouds = list(soft_partition([0, 0.01, 0.3, 0.31, 0.32, 0.75, 0.9, 1]).values())
    assert clouds[2].membership(0.16) > max(cloud.membership(0.16) for cloud in clouds[:2])
    words = assign(clouds, np.linspace(-1, 2, 301))
    assert (np.diff(words) >= 0).all()
    assert set(words) == {0, 1, 2}


def test_far_and_missing_values_and_ties():
    clouds = [Cloud(0, 1), Cloud(10, 1)]
    assert assign(clouds, np.array([-1e9, 1e9, np.nan, 5])).tolist() == [0, 1, -1, 0]
    assert assign(clouds, np.full(2_000, 5.0), seed=0).mean() == approx(0.5, abs=0.05)


def test_few_distinct_values_give_fewer_words():
    assert list(soft_partition([0, 0, 1, 1], 5)) == ["low", "high"]


def test_grades_and_ratings():
    assert [grade_of(level_of(word.upper())) for word in GRADES] == list(GRADES)
    assert (grade_of(0), grade_of(1)) == ("basic", "excellent")
    agreed, split = pool_ratings([0.7, "good", None]), pool_ratings([0.4, 1.0, np.nan])
    assert (agreed.degree, agreed.disagreement, agreed.count) == (0.7, 0, 2)
    assert (split.degree, split.disagreement) == approx((0.7, 0.3 * math.sqrt(math.pi / 2)))


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: Cloud(0, 0), "width above 0"),
        (lambda: Cloud(0, 1, -1), "randomness"),
        (lambda: Cloud(0, 1).span(0), "above 0"),
        (lambda: Cloud(0, 1).membership(["tall"]), "numbers"),
        (lambda: TURNED.membership([1, 2, 3]), "2 coordinates"),
        (lambda: fit_cloud([3, 3, np.nan]), "two different"),
        (lambda: soft_partition([3, 3]), "two different"),
        (lambda: soft_partition([1, 2], 6), "at most 5"),
        (lambda: floating([NARROW, WIDE], 19), "between"),
        (lambda: floating([plane(k, k, 1) for k in range(3)], [1, 1]), "no area"),
        (lambda: floating([plane(0, 0, 1), plane(4, 0, 1), plane(0, 4, 1)], [3, 3]), "between"),
        (lambda: level_of("superb"), "basic, good, excellent"),
        (lambda: pool_ratings([None]), "no ratings"),
        (lambda: pool_ratings([1.5]), "Ratings"),
    ],
)
def test_a_faulty_input_is_refused_with_its_cause(attempt, cause):
    with pytest.raises(InputError, match=cause):
        attempt()

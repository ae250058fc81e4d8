"""Results in a notebook, and data frames as input."""

import numpy as np
import pandas as pd
import pytest

import kmgraph
from kmgraph import numeric
from kmgraph.errors import InputError
from tests.numeric.paper import PERFECTION, SIMILARITY, TARGET

X = np.column_stack((np.arange(12.0), np.arange(12) % 3))
Y = 100 + 20 * X[:, 0]
JOBS = pd.DataFrame({"users": X[:, 0], "site": X[:, 1], "cost": Y}, index=range(70, 82))

RESULTS = {
    "Q = 1.0607": lambda: numeric.cluster(PERFECTION, 3),
    "similarity is 0.8880": lambda: numeric.compare(PERFECTION, 0, 1),
    "<td>3</td><td>0.9453</td>": lambda: numeric.score(PERFECTION, range(17), TARGET),
    "coverage of 0.9910": lambda: numeric.combine(PERFECTION, TARGET, at_most=2),
    "error is 0.5854": lambda: numeric.nearest_equivalence(SIMILARITY, method="average"),
    "<td>x0 is low</td><td>x1 is low</td>": lambda: numeric.find_rules(np.c_[X[:, 0], Y]),
    "<td>4</td><td>0.3333</td>": lambda: numeric.frequent_itemsets(X[:, 1:]),
    "<td>(5.5,)</td>": lambda: numeric.learn_cases(X, Y > 200),
    "<td>4</td><td>1.0000</td>": lambda: numeric.learn_cases(X, Y > 200).retrieve(X[4]),
    "<td>x0 ≤ 5.5</td><td>6</td>": lambda: numeric.grow_tree(X, Y, classes=2, steps=2),
    "<td>median</td><td>60.0000</td>": lambda: numeric.learn_estimator(X, Y, model="linear"),
    "estimate is 190": lambda: numeric.learn_estimator(X, Y, model="stepwise").estimate([4.5, 0]),
    "No estimate: cost is known in 5": lambda: kmgraph.estimate(None, JOBS[:5], given={"users": 2}),
    "<td>cost</td><td>high</td>": lambda: kmgraph.rules(None, JOBS, given={"users": 11}),
    "every row: &quot;&lt;b&gt;": lambda: kmgraph.hierarchy(None, JOBS[:4].assign(**{"<b>": 1})),
}


@pytest.mark.parametrize("shown", RESULTS)
def test_a_result_shows_briefly_and_becomes_a_frame(shown):
    found = RESULTS[shown]()
    assert shown in found._repr_html_()
    assert len(repr(found)) < 700
    assert len(found.to_frame()) == len(list(found.table()[1])) > 0


def test_every_name_of_numeric_loads():
    assert all(getattr(numeric, name) is not None for name in dir(numeric))


def test_scipy_reads_the_tree():
    from scipy.cluster.hierarchy import cophenet
    from scipy.spatial.distance import squareform

    tree = numeric.nearest_equivalence(SIMILARITY, method="average")
    np.testing.assert_allclose(1 - squareform(cophenet(tree.linkage())), tree.matrix())


def test_a_frame_keeps_its_index_and_its_kinds():
    frame = JOBS.astype({"site": "category"}).assign(cost=pd.to_timedelta(Y, unit="min"))
    frame.loc[75, "cost"] = pd.NaT
    found = kmgraph.estimate(None, frame)
    (own,) = found.estimates
    assert (own.name, own.given, found.unit) == ("75", {"users": 5, "site": "2"}, "h")
    assert own.value == pytest.approx(200 / 60)


def test_numbered_columns_and_a_row_as_the_new_case():
    frame = JOBS.set_axis(range(3), axis=1).convert_dtypes()
    found = kmgraph.cases(None, frame, decisions=1, given=frame.loc[77, [0, 2]])
    assert found.matches[0].name == "77"
    assert kmgraph.estimate(None, frame, attribute=0, given={2: 1e-5}).attribute == "0"
    assert numeric.learn_estimator(frame.mask(frame == 1), Y, model="linear").better


def test_ratings_in_a_frame():
    frame = pd.DataFrame({"Ann": [0.125, 0], "Bob": [None, "good"]}, index=["Stock", "Tax"])
    assert [own.ratings for own in kmgraph.rate(None, frame).functions] == [(0.125, None), (0, 0.7)]


def test_a_matrix_without_names_is_no_table():
    plain = "\n".join(",".join(map(str, row)) for row in SIMILARITY).encode()
    for source in (SIMILARITY, pd.DataFrame(SIMILARITY), kmgraph.File("m.csv", plain)):
        assert round(kmgraph.hierarchy(None, source, method="average").error, 6) == 0.585375
    with pytest.raises(InputError, match="distances"):
        kmgraph.hierarchy(None, 1 - SIMILARITY)
    assert len(kmgraph.hierarchy(None, pd.DataFrame(PERFECTION), method="average").meshes) == 15


def test_free_text_does_not_hide_duplicates():
    frame = JOBS.iloc[[*range(12), 3]].assign(about=[f"job {n}" for n in range(13)])
    (pair,) = kmgraph.hierarchy(None, frame, method="average").near_duplicates
    assert ({pair.first, pair.second}, pair.similarity) == ({"73", "73 (2)"}, 1)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: kmgraph.hierarchy(JOBS), "None and then your table"),
        (lambda: kmgraph.estimate(None, JOBS, given=[3, 1]), "with its name"),
        (lambda: numeric.find_rules(JOBS.assign(site="north")), "one value is 'north'"),
    ],
)
def test_a_slip_is_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()

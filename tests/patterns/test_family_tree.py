import numpy as np
import pytest

import kmgraph
from kmgraph.errors import InputError, LimitError
from kmgraph.numeric.equivalence.rows import row_similarity
from kmgraph.operations.patterns import family_tree
from kmgraph.operations.patterns.branches import unfolded
from tests.files import DATA
from tests.samples import document, flat, text

PAPER = DATA / "similarity.csv"


def test_the_example_has_a_proved_tree_and_four_clear_groups(example):
    tree = kmgraph.hierarchy(example)
    assert (tree.optimal, tree.near_duplicates) == (True, ())
    numbers = sorted(sorted(int(name[1:]) for name in group) for group in tree.groups)
    assert numbers == [[1, 2, 3, 8], [4, 6, 7, 11], [5], [9, 10, 12, 13, 14, 15]]
    similarity = kmgraph.matrix(example, tree.meshes).similarity
    pairs = [(i, j) for j in range(15) for i in range(j)]
    error = sum((similarity[i, j] - min(tree.joins[i:j])) ** 2 for i, j in pairs)
    assert tree.error == pytest.approx(error)
    assert [len(tree.at(cut).groups) for cut in (0, 0.5, 1)] == [1, 2, 15]
    assert kmgraph.hierarchy(kmgraph.open(example.directory)) == tree
    assert set(kmgraph.hierarchy(example, meshes=["w1", "W9"]).meshes) == {"W1", "W9"}


def test_a_write_renews_the_tree_and_a_copy_is_a_near_duplicate(base):
    kmgraph.import_(base, document(flat("A", f=0.9, g=0.5)))
    assert list(kmgraph.hierarchy(base).table()[1]) == [("A", 1, None, None, None)]
    kmgraph.import_(base, document([flat("B", h=1), flat("Copy", f=0.9, g=0.49)]))
    [pair] = kmgraph.hierarchy(base).near_duplicates
    assert (pair.first, pair.second) == ("A", "Copy")
    assert pair.similarity == pytest.approx(kmgraph.compare(base, "A", "Copy").similarity)
    assert kmgraph.hierarchy(base, alike=1).near_duplicates == ()


def test_a_similarity_matrix_is_recognised_even_when_given_as_a_table(base):
    for tree in (kmgraph.hierarchy(base, matrix=PAPER), kmgraph.hierarchy(base, PAPER)):
        assert (tree.error, tree.optimal) == (pytest.approx(0.585375, abs=1e-6), True)


def test_the_similarity_of_rows_is_gowers():
    random = np.random.default_rng(0)
    table = np.where(random.random((300, 4)) < 0.3, np.nan, random.integers(-3, 4, (300, 4)))
    apart = np.abs(table[:, None] - table) / 6
    apart[..., 2] = np.sign(apart[..., 2])
    plain = 1 - np.ma.masked_invalid(apart).mean(axis=2).filled(np.nan)
    np.testing.assert_allclose(row_similarity(table, [2]), plain, atol=1e-12)


def test_a_table_with_gaps_and_a_constant_column(base):
    table = "Die,Size,Metal,Plant\nA,1,brass,X\nB,1,Brass,X\nC,9,,X\nD,,steel,X\n"
    tree = kmgraph.hierarchy(base, text("dies.csv", table), cut=0.9)
    assert sorted(tree.groups) == [("A", "B"), ("C",), ("D",)]
    assert '"Plant"' in tree.notices[-2]
    assert '"C" and "D"' in tree.notices[-1]


@pytest.mark.parametrize("seed", range(3))
def test_a_large_tree_folds_into_few_tips_that_hold_every_row(base, seed):
    table = np.random.default_rng(seed).normal(size=(400, 3))
    tree = kmgraph.hierarchy(base, table, method="closure")
    root = unfolded(tree, 20)
    assert len(root.tips()) == 20
    assert [row for tip in root.tips() for row in range(tip.start, tip.stop)] == list(range(400))
    assert sum(tip.size == 1 for tip in root.tips()) < 5
    branches = [root]
    for branch in branches:
        assert branch.level == min(tree.joins[branch.start : branch.stop - 1], default=1)
        branches += branch.parts


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "no meshes"),
        ({"table": PAPER, "matrix": PAPER}, "only one"),
        ({"matrix": PAPER, "cut": 70}, "cut"),
        ({"matrix": PAPER, "method": "fcmbp"}, "at most 9"),
        ({"method": "../magic"}, "must be one of"),
        ({"table": text("t.csv", "Name,Size\nA,1\nB,1\n")}, "0 columns in which the rows differ"),
        ({"table": text("t.csv", "Name,Size\nA,1\nB,2\nC,big\n")}, "B4.*not a number"),
        ({"table": text("m.csv", ",A,B\nA,1,0.5\nB,0.4,1\n")}, "opposite"),
    ],
)
def test_a_refusal_names_its_cause(base, arguments, cause):
    with pytest.raises(InputError, match=cause):
        kmgraph.hierarchy(base, **arguments)


def test_too_many_rows_are_refused(base):
    with pytest.raises(LimitError, match="at most 10,000"):
        kmgraph.hierarchy(base, {"size": np.arange(family_tree.MOST_ITEMS + 1) / 2})

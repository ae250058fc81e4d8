import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from kmgraph import limits
from kmgraph.errors import InputError, LimitError
from kmgraph.numeric import Occurrences
from tests.numeric import oracle, strategies

MATRIX = np.array([[0.5, 0, 1], [0, 0, 0], [0, 0.25, 0.75]])


def unpack(base):
    entries = list(zip(base.function, base.layer, base.perfection, strict=True))
    return [entries[a:b] for a, b in zip(base.starts, base.starts[1:], strict=False)]


@given(st.lists(strategies.meshes | st.just([]), max_size=5))
def test_entries_are_kept_and_sorted(meshes):
    assert unpack(oracle.pack(meshes)) == [sorted(mesh) for mesh in meshes]


def test_entries_come_in_any_order_and_lose_their_zeros():
    base = Occurrences.from_entries([1, 0, 1, 0], [2, 1, 0, 0], [2, 3, 4, 0], [1, 1, 1, 0], (3, 3))
    assert unpack(base) == [[(1, 3, 1)], [(0, 4, 1), (2, 2, 1)], []]


@pytest.mark.parametrize(
    "form", [np.array, np.asfortranarray, np.ndarray.tolist, sparse.csc_array, sparse.coo_matrix]
)
@pytest.mark.parametrize(
    ("layers", "expected"),
    [
        (None, [1, 1, 1, 1]),
        (3, [3, 3, 3, 3]),
        ([2, 3, 4], [2, 4, 3, 4]),
        ([[2, 0, 3], [0, np.nan, 0], [0, 4, 5]], [2, 3, 4, 5]),
        (sparse.coo_array([[2, 0, 3], [0, 0, 0], [0, 4, 5]]), [2, 3, 4, 5]),
        (sparse.csr_matrix([[2, 0, 3], [0, 0, 0], [0, 4, 5]]), [2, 3, 4, 5]),
    ],
)
def test_every_form_of_matrix_and_layers(form, layers, expected):
    base = Occurrences.from_matrix(form(MATRIX), layers)
    assert (base.shape, base.starts.tolist()) == ((3, 3), [0, 2, 2, 4])
    assert base.function.tolist() == [0, 2, 1, 2]
    assert base.perfection.tolist() == [0.5, 1, 0.25, 0.75]
    assert base.layer.tolist() == expected


def test_stored_zeros_are_dropped_without_changing_the_callers_matrix():
    matrix = sparse.csr_array(([0.0, 0.5], [1, 0], [0, 2]), shape=(1, 2))
    assert unpack(Occurrences.from_matrix(matrix)) == [[(0, 1, 0.5)]]
    assert matrix.data.tolist() == [0, 0.5]


@pytest.mark.parametrize("rows", [[], [1], [2, 0, 2]])
def test_take(rows):
    base = Occurrences.from_matrix(MATRIX, [2, 3, 4])
    assert base.take(rows).shape == (len(rows), 3)
    assert unpack(base.take(rows)) == [unpack(base)[row] for row in rows]


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Occurrences.from_entries([2], [0], [1], [1], (2, 2)), "Mesh indices"),
        (lambda: Occurrences.from_entries([0], [-1], [1], [1], (2, 2)), "Function indices"),
        (lambda: Occurrences.from_entries([0], [0], [1, 1], [1], (2, 2)), "equally long"),
        (lambda: Occurrences.from_entries([0], [0], [1], [1], 2), "shape"),
        (lambda: Occurrences([0, 1], [0], [1], [0.0], (1, 1)), "perfection 0"),
        (lambda: Occurrences([0, 0], [0], [1], [1.0], (1, 1)), "Starts"),
        (lambda: Occurrences.from_matrix(MATRIX).take([3]), "from 0 to 2"),
        (lambda: Occurrences.from_matrix(MATRIX).take([True, False]), "true or false"),
    ],
)
def test_bad_arrays_are_refused(build, message):
    with pytest.raises(InputError, match=message):
        build()


def test_limits_are_inclusive():
    most = [(0, limits.LAYERS, 0.5)] * limits.REPEATS
    assert len(oracle.pack([most]).layer) == limits.REPEATS
    with pytest.raises(LimitError, match="Mesh 1 has function 0 more than"):
        oracle.pack([most, [*most, (0, 1, 1)]])
    with pytest.raises(LimitError, match="layer"):
        oracle.pack([[(0, limits.LAYERS + 1, 1)]])

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

from kmgraph.errors import InputError, LimitError
from kmgraph.numeric import similarity, similarity_matrix
from kmgraph.numeric.kernels import Kernel
from tests.numeric import oracle, paper

PATHS = {
    "interpreted lists": (False, 2.0),
    "compiled lists": (True, 2.0),
    "panels": (True, 0.0),
    "panels and lists": (True, 0.3),
}


@pytest.fixture(params=PATHS)
def path(request, monkeypatch):
    compiled, common_share = PATHS[request.param]
    monkeypatch.setattr(Kernel, "sized", lambda k, _: k.compiled() if compiled else k._loop)
    monkeypatch.setattr(similarity, "COMMON_SHARE", common_share)
    monkeypatch.setattr(similarity, "PANEL_MESHES", 1)


def random_meshes(seed, count, *, deepest, repeats):
    """Functions run from rare to common. The even-numbered keep one layer and never repeat."""
    random = np.random.default_rng(seed)
    meshes = []
    for _ in range(count):
        mesh = []
        for f in np.flatnonzero(random.random(21) < np.linspace(0.05, 0.95, 21)).tolist():
            times = int(random.integers(2, 5)) if f % 2 and random.random() < repeats else 1
            for _ in range(times):
                layer = int(random.integers(1, deepest + 1)) if f % 2 else min(f + 1, deepest)
                mesh.append((f, layer, 1 - random.random()))
        meshes.append(mesh)
    return meshes


def test_the_papers_105_similarities():
    assert similarity_matrix(paper.PERFECTION, 3) == pytest.approx(paper.SIMILARITY, abs=5.1e-5)


@pytest.mark.usefixtures("path")
def test_the_two_factories():
    assert similarity_matrix(oracle.pack(paper.factories()))[0, 1] == pytest.approx(
        0.769911, abs=5e-7
    )


@pytest.mark.usefixtures("path")
@pytest.mark.parametrize(("deepest", "repeats"), [(1, 0), (1000, 0), (1, 0.4), (4, 0.4), (1000, 1)])
def test_every_path_agrees_with_the_oracle(deepest, repeats):
    meshes = random_meshes(deepest, 14, deepest=deepest, repeats=repeats)
    meshes += [[], meshes[0][::-1], [], meshes[5]]
    result = similarity_matrix(oracle.pack(meshes))
    expected = np.array([[oracle.similarity(v, w) for w in meshes] for v in meshes])
    np.fill_diagonal(expected, 1)
    assert np.abs(result - expected).max() < 1e-12
    assert (result == result.T).all()
    assert (result.diagonal() == 1).all()
    assert result[0, 15] == result[5, 17] == 1


@pytest.mark.parametrize("count", [127, 128, 129, 400])
def test_panel_edges_and_threads(count):
    meshes = random_meshes(count, count - 20, deepest=6, repeats=0.1)
    meshes += meshes[:20]
    result = similarity_matrix(oracle.pack(meshes))
    for i in (0, 64, 126, count - 2, count - 1):
        expected = [oracle.similarity(meshes[i], mesh) for mesh in meshes]
        assert np.abs(result[i] - expected).max() < 1e-12
    assert (result == result.T).all()
    assert (result.diagonal(count - 20) == 1).all()


@pytest.mark.parametrize("filled", [0.05, 0.2, 1])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_one_layer_is_one_minus_bray_curtis(filled, form):
    random = np.random.default_rng(0)
    matrix = random.random((300, 301)) * (random.random((300, 301)) < filled)
    result = similarity_matrix(form(matrix), 3)
    assert result.dtype == np.float64
    assert np.abs(1 - squareform(pdist(matrix, "braycurtis")) - result).max() < 1e-12


@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (1, 0), (1, 3), (3, 0), (3, 2), (300, 2)])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_empty_meshes_resemble_only_themselves(shape, form):
    assert np.array_equal(similarity_matrix(form(np.zeros(shape))), np.eye(shape[0]))


def test_progress_rises_to_its_total():
    calls = []
    similarity_matrix(np.ones((300, 4)), progress=lambda *call: calls.append(call[1:]))
    assert len(calls) > 1
    assert calls == sorted(calls)
    assert calls[-1][0] == calls[-1][1]


@pytest.mark.parametrize(
    ("perfection", "layers", "message"),
    [
        ([[np.nan]], None, "from 0 to 1, but one is nan"),
        ([[-0.1]], None, "one is -0.1"),
        ([[1.5]], None, "one is 1.5"),
        (sparse.csr_array([[np.inf]]), None, "one is inf"),
        ([0.5, 0.5], None, "must be a matrix"),
        ([[0.5], [0.5, 1]], None, "rectangular"),
        ([["high"]], None, "real numbers"),
        ([[1j]], None, "real numbers"),
        ([[1]], 0, "Layers must be from 1"),
        ([[1]], [np.nan], "Layers must be from 1"),
        ([[1]], 2.5, "whole numbers"),
        ([[1]], [1, 2], "their shape is"),
        (oracle.pack([[]]), 3, "their own layers"),
    ],
)
def test_bad_input_is_refused(perfection, layers, message):
    with pytest.raises(InputError, match=message):
        similarity_matrix(perfection, layers)


def test_a_matrix_too_large_for_memory_is_refused():
    with pytest.raises(LimitError, match="3,000,000 meshes take 72,000"):
        similarity_matrix(sparse.csr_array((3_000_000, 2)))

import numpy as np
import pytest

from kmgraph.numeric import objective, similarity_matrix
from kmgraph.numeric.objective import Objective
from tests.numeric import oracle, paper


@pytest.fixture(params=["broadcast", "compiled", "threaded"], autouse=True)
def _path(request, monkeypatch):
    if request.param != "broadcast":
        monkeypatch.setattr(objective, "BROADCAST_MESHES", 0)
    if request.param == "threaded":
        monkeypatch.setattr(objective, "_TERMS_PER_TASK", 20)


def test_the_papers_memberships():
    error, _ = Objective(similarity_matrix(paper.PERFECTION), np.ones(15))(paper.MEMBERSHIPS.T)
    assert error == pytest.approx(1.5706, abs=5e-5)


@pytest.mark.parametrize("classes", [1, 4])
@pytest.mark.parametrize("copies", [[1] * 7, [1, 3, 1, 2, 1, 1, 2]])
def test_the_gradient_matches_finite_differences(classes, copies):
    random = np.random.default_rng(classes)
    r, g = similarity_matrix(random.random((7, 5))), random.random((7, classes))
    g[:2, 0], g[2] = 1, 0  # Two full memberships make a factor of the product vanish.
    error, gradient = Objective(r, np.array(copies, dtype=float))(g.T)

    kind = np.repeat(np.arange(7), copies)
    r, g = r[np.ix_(kind, kind)], g[kind]
    assert error == pytest.approx(oracle.error(r, g), rel=1e-12)
    for mesh, k in np.ndindex(g.shape):
        step = np.zeros_like(g)
        step[mesh, k] = 1e-6
        slope = (oracle.error(r, g + step) - oracle.error(r, g - step)) / 2e-6
        assert gradient[k, kind[mesh]] == pytest.approx(slope, abs=1e-7)

import pytest
from hypothesis import HealthCheck, settings

import kmgraph

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture
def base(tmp_path):
    """A base that nothing was written to yet."""
    return kmgraph.open(tmp_path / "base")


@pytest.fixture
def example(base):
    """The 15 meshes and their saved target."""
    kmgraph.load_example(base)
    return base


@pytest.fixture
def fresh(tmp_path_factory):
    """Makes further empty bases."""
    return lambda **settings: kmgraph.open(tmp_path_factory.mktemp("base"), **settings)

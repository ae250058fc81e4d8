import pytest

from tests.samples import stock_shop


@pytest.fixture
def shop(base):
    return stock_shop(base)

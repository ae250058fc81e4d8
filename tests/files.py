"""Where the tests find their files."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "kmgraph" / "example"
DATA = ROOT / "tests" / "data"


def shared(path):
    """Return a file or folder under ../shared/data, or skip the test where that is absent."""
    found = ROOT.parent / "shared" / "data" / path
    if not found.exists():
        pytest.skip(f"needs shared/data/{path} beside the checkout")
    return found

"""Where the tests find their files."""

import os
import shutil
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


def program(*names):
    """Return a program's path. Without it the test is skipped, except in CI, where it fails."""
    found = next(filter(None, map(shutil.which, names)), None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {names[0]} on the PATH")
    return found

"""Choose manufacturing and enterprise software from knowledge meshes kept as RDF.

`open` returns a base. Each command is a function that takes the base first:

>>> import tempfile, kmgraph
>>> base = kmgraph.open(tempfile.mkdtemp())
>>> len(kmgraph.import_(base, kmgraph.EXAMPLE / "meshes.csv").meshes)
15
>>> best = kmgraph.select(base, kmgraph.EXAMPLE / "target.csv").ranking[0]
>>> best.mesh, round(best.fit, 4)
('W4', 0.9453)

Each name is loaded when it is first used, so that a command pays only for its own operation.
"""

import ast
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kmgraph.api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    if name in _homes():
        module, own_name = _homes()[name]
        return getattr(import_module(module), own_name)
    if not name.startswith("_") and find_spec(f"kmgraph.{name}"):
        return import_module(f"kmgraph.{name}")
    raise AttributeError(f"module 'kmgraph' has no attribute {name!r}")


def __dir__() -> Any:
    return sorted([*_homes(), "errors", "limits", "numeric"])


@cache
def _homes() -> dict[str, tuple[str, str]]:
    """Return the module of each name in `api.py`, and its name there, without running that file."""
    statements = ast.parse(Path(__file__).with_name("api.py").read_bytes()).body
    return {
        alias.asname or alias.name: (statement.module, alias.name)
        for statement in statements
        if isinstance(statement, ast.ImportFrom) and statement.module
        for alias in statement.names
    }

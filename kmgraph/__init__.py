"""Choose manufacturing and enterprise software from knowledge meshes kept as RDF.

`open` returns a base. Each command is a function that takes the base first:

>>> import tempfile, kmgraph
>>> base = kmgraph.open(tempfile.mkdtemp())
>>> len(kmgraph.import_(base, kmgraph.EXAMPLE / "meshes.csv").meshes)
15
>>> best = kmgraph.select(base, kmgraph.EXAMPLE / "target.csv").ranking[0]
>>> best.mesh, round(best.fit, 4)
('W4', 0.9453)

Each name is loaded when it is first used, so that importing the package costs nothing.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kmgraph.api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    if not name.startswith("_") and find_spec(f"kmgraph.{name}"):
        return import_module(f"kmgraph.{name}")
    if not name.startswith("_") and name in _api().__all__:
        return getattr(_api(), name)
    raise AttributeError(f"module 'kmgraph' has no attribute {name!r}")


def __dir__() -> Any:
    return sorted([*_api().__all__, "errors", "limits", "numeric"])


def _api() -> Any:
    return import_module("kmgraph.api")

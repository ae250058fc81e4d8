"""How long work reports its progress."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with a step's name, the units done and the units in all (0 when that is unknown)."""


def silent(step: str, done: int, total: int) -> None:
    """Report nothing."""

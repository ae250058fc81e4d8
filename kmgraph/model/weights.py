"""Weights on modules, and how they reach the functions inside."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from kmgraph.errors import InputError
from kmgraph.model.names import SEPARATOR, LabelPath, fold, quoted, split

LIGHTEST, HEAVIEST = 1e-100, 1e100


@dataclass(frozen=True, slots=True)
class ModuleWeight:
    """What a module counts in all. `module` is its path, or an ending that no other has."""

    module: str
    weight: float


def check_weight(weight: float, of: str) -> None:
    """Raise `InputError` unless a weight is above 0, and small enough to be added to others."""
    if not 0 < weight < HEAVIEST:
        raise InputError(f"{quoted(of)} needs a weight above 0 and below 1e100, not {weight:g}.")


class Modules:
    """The modules on some paths, to be found by name."""

    def __init__(self, paths: Iterable[LabelPath]) -> None:
        self._by_label: dict[str, dict[LabelPath, LabelPath]] = {}
        for path in dict.fromkeys(paths):
            key = _folded(path)
            for depth in range(1, len(path) + 1):
                self._by_label.setdefault(key[depth - 1], {}).setdefault(key[:depth], path[:depth])

    def names(self) -> list[str]:
        """Return each module's whole path."""
        return [SEPARATOR.join(path) for same in self._by_label.values() for path in same.values()]

    def find(self, name: str) -> LabelPath | None:
        """Return a module's path. Raises `InputError`, with the choices, if several fit."""
        key = _folded(split(name))
        namesakes = self._by_label.get(key[-1], {})
        if key in namesakes:
            return namesakes[key]
        fitting = [path for folded, path in namesakes.items() if folded[-len(key) :] == key]
        if len(fitting) > 1:
            choices = ", ".join(quoted(SEPARATOR.join(path)) for path in fitting)
            raise InputError(f"The module {quoted(name)} could be any of {choices}. Write one.")
        return fitting[0] if fitting else None


def shared_out(
    weights: Sequence[float], paths: Sequence[LabelPath], modules: Mapping[LabelPath, float]
) -> list[float]:
    """Return the weights of functions under `paths`, once each module's weight is shared out.

    The functions in a module keep their proportions, and together count what it does.

    >>> shared_out([1, 3, 1], [("A",), ("A", "B"), ("C",)], {("A",): 2})
    [0.5, 1.5, 1]
    """
    shared = list(weights)
    totals = {_folded(path): weight for path, weight in modules.items()}
    depths = set(map(len, totals))
    inside: dict[LabelPath, list[int]] = {}
    for place, key in enumerate(map(_folded, paths) if totals else ()):
        for depth in depths:
            if depth <= len(key) and key[:depth] in totals:
                inside.setdefault(key[:depth], []).append(place)
    for key in sorted(inside, key=len, reverse=True):
        total = sum(shared[place] for place in inside[key])
        for place in inside[key]:
            shared[place] = max(totals[key] * (shared[place] / total), LIGHTEST)
    return shared


def is_within(path: LabelPath, module: LabelPath) -> bool:
    """Say whether a path is that of a module, or of something under it."""
    return _folded(path[: len(module)]) == _folded(module)


def _folded(path: LabelPath) -> LabelPath:
    return tuple(map(fold, path))

"""A knowledge mesh: the six-tuple (P, R, M, F_P, F_R, F_M), with functions given by name.

These values hold whatever a file says. The rules that a mesh must follow are in `shapes/`.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from kmgraph import limits
from kmgraph.errors import LimitError
from kmgraph.model.names import LabelPath
from kmgraph.model.scorecard import Attributes


@dataclass(frozen=True, slots=True)
class Point:
    """A module or sub-module. `rating` is the word from which `perfection` was read, if any."""

    id: str
    label: str
    functions: tuple[str, ...] = ()
    perfection: float | None = None
    rating: str | None = None


@dataclass(frozen=True, slots=True)
class Complexity:
    """A father and its son, by id, with their message flows and the flows that the son inherits."""

    father: str
    son: str
    flows: tuple[str, ...] = ()
    inherited: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Message:
    """A message relationship between two points, by id, with its message flows."""

    sender: str
    receiver: str
    flows: tuple[str, ...] = ()


@dataclass(frozen=True)
class Mesh:
    """One system. `unassessed` names the functions that nobody has rated for it."""

    name: str
    points: tuple[Point, ...]
    complexity: tuple[Complexity, ...] = ()
    messages: tuple[Message, ...] = ()
    attributes: Attributes = field(default_factory=dict)
    unassessed: tuple[str, ...] = ()

    @cached_property
    def by_id(self) -> dict[str, Point]:
        """The points, keyed by id."""
        return {point.id: point for point in self.points}

    @cached_property
    def layers(self) -> dict[str, int]:
        """The layer of each point that the root reaches, keyed by id."""
        return layers_of(self._pairs, self.by_id)

    @cached_property
    def modules(self) -> dict[str, LabelPath]:
        """For each point, the labels between it and the root on its first shortest path."""
        check_depth(self._pairs, lambda _: self.name)
        found: dict[str, LabelPath] = {}
        inside: dict[str | None, LabelPath] = {None: ()}
        for layer, generation in enumerate(_generations(self._pairs, self.by_id), 1):
            for point, father in generation.items():
                if father is not None and father not in inside:
                    above = self.by_id.get(father) if layer > 2 else None
                    inside[father] = (*found[father], above.label) if above else ()
                found[point] = inside[father]
        return found

    @property
    def lowest(self) -> list[Point]:
        """The points that have no son."""
        fathers = {pair.father for pair in self.complexity}
        return [point for point in self.points if point.id not in fathers]

    def places(self) -> Iterator[tuple[str, LabelPath]]:
        """Yield each function with the modules that its point sits under."""
        for point in self.points:
            for function in point.functions:
                yield function, self.modules.get(point.id, ())
        for function in self.unassessed:
            yield function, ()

    @property
    def _pairs(self) -> list[tuple[str, str]]:
        return [(pair.father, pair.son) for pair in self.complexity]


def layers_of[Id: Hashable](pairs: Sequence[tuple[Id, Id]], points: Iterable[Id]) -> dict[Id, int]:
    """Return 1 plus the length of each point's shortest father path, from (father, son) pairs.

    >>> layers_of([("a", "b"), ("b", "c"), ("c", "d"), ("a", "d")], "abcd")
    {'a': 1, 'b': 2, 'd': 2, 'c': 3}
    """
    generations = enumerate(_generations(pairs, points), 1)
    return {point: layer for layer, generation in generations for point in generation}


def check_depth[Id: Hashable](pairs: Iterable[tuple[Id, Id]], mesh_of: Callable[[Id], str]) -> None:
    """Raise `LimitError` if any chain of fathers and sons is too long. Cycles are passed over."""
    sons = _sons(pairs)
    heights: dict[Id, int] = {}
    stack = [(point, False) for point in sons]
    while stack:
        point, finished = stack.pop()
        if finished:
            heights[point] = 1 + max(heights.get(son, 1) for son in sons[point])
            if heights[point] > limits.LAYERS:
                raise LimitError(
                    f'Mesh "{mesh_of(point)}" is deeper than the limit of {limits.LAYERS} layers.'
                )
        elif point not in heights:
            heights[point] = 0
            stack.append((point, True))
            stack.extend((son, False) for son in sons[point] if son in sons)


def _sons[Id: Hashable](pairs: Iterable[tuple[Id, Id]]) -> dict[Id, list[Id]]:
    sons: dict[Id, list[Id]] = {}
    for father, son in pairs:
        sons.setdefault(father, []).append(son)
    return sons


def _generations[Id: Hashable](
    pairs: Collection[tuple[Id, Id]], points: Iterable[Id]
) -> Iterator[dict[Id, Id | None]]:
    """Search breadth first: yield each layer's points, with the father that reached them first."""
    sons = _sons(pairs)
    unseen = {son for _, son in pairs}
    generation: dict[Id, Id | None] = {point: None for point in points if point not in unseen}
    while generation:
        yield generation
        fathers, generation = generation, {}
        for father in fathers:
            for son in sons.get(father, ()):
                if son in unseen:
                    unseen.remove(son)
                    generation[son] = father

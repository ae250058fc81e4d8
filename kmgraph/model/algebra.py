"""New meshes from old: union, intersection and difference.

Each operation decides which occurrences stay. `_Assembly` then builds a valid mesh around them.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from kmgraph.errors import InputError
from kmgraph.model.mesh import Complexity, Mesh, Message, Point
from kmgraph.model.names import fold, quoted
from kmgraph.numeric import best_pairing


@dataclass(frozen=True)
class Derived:
    """A valid mesh, and for each lowest-layer point's id the stored mesh that it came from."""

    mesh: Mesh
    origins: Mapping[str, str]

    @classmethod
    def of(cls, mesh: Mesh) -> Derived:
        """Return a stored mesh as its own origin."""
        return cls(mesh, {point.id: mesh.name for point in mesh.lowest})


def union(one: Derived, other: Derived, name: str | None = None) -> Derived:
    """Return the functions of either mesh, each at its higher perfection.

    A function stays where it is in the mesh whose perfection it takes, `one` on a tie. It is not
    assessed if neither has it and one has not assessed it. Raises InputError if none is left.
    """
    v, w = _Operand(one), _Operand(other)
    for function in v.having.keys() | w.having.keys():
        v.kept[function] = set(v.having.get(function, ()))
        w.kept[function] = set(w.having.get(function, ()))
        for p, q in _pairs(v, w, function):
            side, point = (v, p) if v.perfection(p) < w.perfection(q) else (w, q)
            side.kept[function].remove(point)
    unknown = (v.unassessed | w.unassessed) - v.having.keys() - w.having.keys()
    return _assemble(name or _written(one, "+", other), [v, w], unknown, lambda _: True)


def intersection(one: Derived, other: Derived, name: str | None = None) -> Derived:
    """Return the functions of both meshes, each at its lower perfection.

    A function stays where it is in the mesh whose perfection it takes, `one` on a tie. It is not
    assessed if the answer depends on what is not assessed. Raises InputError if none is left.
    """
    v, w = _Operand(one), _Operand(other)
    for function in v.having:
        for p, q in _pairs(v, w, function):
            side, point = (v, p) if v.perfection(p) <= w.perfection(q) else (w, q)
            side.kept[function].add(point)
    possible = (v.unassessed | v.having.keys()) & (w.unassessed | w.having.keys())
    unknown = possible & (v.unassessed | w.unassessed)
    both = v.named & w.named
    return _assemble(name or _written(one, "∩", other), [v, w], unknown, both.__contains__)


def difference(one: Derived, other: Derived, name: str | None = None) -> Derived:
    """Return the functions of `one` that `other` lacks or has not assessed.

    Raises InputError if none is left.
    """
    v, w = _Operand(one), _Operand(other)
    for function in v.having.keys() - w.having.keys():
        v.kept[function] = set(v.having[function])
    unknown = v.unassessed - w.having.keys()
    return _assemble(name or _written(one, "−", other), [v], unknown, lambda f: f not in w.named)


def _written(one: Derived, sign: str, other: Derived) -> str:
    return f"({one.mesh.name} {sign} {other.mesh.name})"


class _Operand:
    """One mesh of an operation. `having` and `kept` hold point ids by folded function name."""

    def __init__(self, derived: Derived) -> None:
        self.mesh, self.origins = derived.mesh, derived.origins
        self.having: dict[str, list[str]] = {}
        self.kept: defaultdict[str, set[str]] = defaultdict(set)
        self.lowest = {point.id: point for point in self.mesh.lowest}
        for point in self.lowest.values():
            for function in _by_fold(point.functions if point.perfection else ()):
                self.having.setdefault(function, []).append(point.id)
        self.unassessed = set(map(fold, self.mesh.unassessed))
        self.modules = [point for point in self.mesh.points if point.id not in self.lowest]
        self.named = {*self.having, *(fold(f) for point in self.modules for f in point.functions)}

    def perfection(self, point: str) -> float:
        return self.lowest[point].perfection or 0.0

    def descent(self) -> Iterator[tuple[Point, str | None]]:
        """Yield the points from the root down, each with its father on its first shortest path."""
        mesh, fathers, layers = self.mesh, defaultdict(list), defaultdict(list)
        for pair in mesh.complexity:
            if mesh.layers[pair.father] < mesh.layers[pair.son]:
                fathers[pair.son].append(pair.father)
        for point in mesh.points:
            layers[mesh.layers[point.id]].append(point)
        ranks: dict[str | None, int] = {None: 0}
        for layer in sorted(layers):
            paths = {}
            for point in layers[layer]:
                father = min(fathers[point.id], key=ranks.__getitem__, default=None)
                paths[point.id] = ranks[father], fold(point.label)
                yield point, father
            places = {path: place for place, path in enumerate(sorted(set(paths.values())))}
            ranks.update((id, places[path]) for id, path in paths.items())


def _pairs(v: _Operand, w: _Operand, function: str) -> list[tuple[str, str]]:
    """Return the points of both sides whose occurrences of a function are paired."""
    ps, qs = v.having.get(function, []), w.having.get(function, [])
    if len(ps) * len(qs) <= 1:
        return list(zip(ps, qs, strict=False))
    pairs = best_pairing(
        [v.mesh.layers[p] for p in ps],
        [v.perfection(p) for p in ps],
        [w.mesh.layers[q] for q in qs],
        [w.perfection(q) for q in qs],
    )
    return [(ps[i], qs[j]) for i, j in pairs]


def _by_fold(names: Iterable[str]) -> dict[str, str]:
    """Return the first spelling of each name, keyed by its folded form."""
    spellings: dict[str, str] = {}
    for name in names:
        spellings.setdefault(fold(name), name)
    return spellings


@dataclass(eq=False)
class _Node:
    """A point of the result. Only a lowest-layer point has an `origin`."""

    point: Point
    sides: set[_Operand]
    origin: str | None = None
    sons: dict[_Node, _Flows] = field(default_factory=dict)


@dataclass
class _Flows:
    carried: list[str] = field(default_factory=list)
    inherited: list[str] = field(default_factory=list)


def _assemble(
    name: str, sides: Sequence[_Operand], unknown: set[str], stays: Callable[[str], bool]
) -> Derived:
    """Build the result. `stays` says which functions of inner points it keeps."""
    if not any(points for side in sides for points in side.kept.values()):
        raise InputError(f"The mesh {quoted(name)} would have no function, so it cannot be made.")
    assembly = _Assembly(name)
    for side in sides:
        assembly.place(side, stays)
    assembly.join(sides)
    spellings = _by_fold(function for side in sides for function in side.mesh.unassessed)
    return assembly.finish(name, tuple(spellings[f] for f in spellings if f in unknown))


class _Assembly:
    """The points of the operands, merged by their paths of labels."""

    def __init__(self, name: str) -> None:
        self._root = _Node(Point("root", name), set())
        self._modules: dict[tuple[_Node, str], _Node] = {}
        self._lowest: defaultdict[tuple[_Node, str], list[_Node]] = defaultdict(list)
        self._nodes: dict[tuple[_Operand, str], _Node] = {}
        self._emptied: dict[tuple[_Operand, str], tuple[_Node, str]] = {}
        self._messages: defaultdict[tuple[_Node, _Node], list[str]] = defaultdict(list)
        self._whole_systems: list[_Node] = []

    def place(self, side: _Operand, stays: Callable[[str], bool]) -> None:
        """Add one operand's modules and kept occurrences, each below its first father."""
        for point, father in side.descent():
            above = self._root if father is None else self._nodes[side, father]
            path = above, fold(point.label)
            if point.id not in side.lowest:
                node = self._root if father is None else self._module(path, point)
                functions = (*node.point.functions, *(f for f in point.functions if stays(fold(f))))
                node.point = replace(node.point, functions=tuple(_by_fold(functions).values()))
            elif kept := {
                folded: function
                for folded, function in _by_fold(point.functions).items()
                if point.id in side.kept[folded]
            }:
                node = self._piece(path, side, point, kept)
                self._whole_systems += [node] * (father is None)
            else:
                self._emptied[side, point.id] = path
                continue
            node.sides.add(side)
            self._nodes[side, point.id] = node

    def _module(self, path: tuple[_Node, str], point: Point) -> _Node:
        if path not in self._modules:
            self._modules[path] = _Node(Point(point.id, point.label), set())
            path[0].sons[self._modules[path]] = _Flows()
        return self._modules[path]

    def _piece(
        self, path: tuple[_Node, str], side: _Operand, point: Point, kept: dict[str, str]
    ) -> _Node:
        """Return a point for these functions: the other operand's if nothing sets them apart."""
        origin = side.origins[point.id]
        for node in self._lowest[path]:
            alike = (node.origin, node.point.perfection) == (origin, point.perfection)
            if (
                alike
                and side not in node.sides
                and not kept.keys() & map(fold, node.point.functions)
            ):
                node.point = replace(node.point, functions=(*node.point.functions, *kept.values()))
                return node
        node = _Node(replace(point, functions=tuple(kept.values())), set(), origin)
        self._lowest[path].append(node)
        path[0].sons[node] = _Flows()
        return node

    def join(self, sides: Sequence[_Operand]) -> None:
        """Add the further fathers and all flows, and drop the modules that hold nothing."""
        for (side, id), path in self._emptied.items():
            if heirs := [node for node in self._lowest[path] if side not in node.sides]:
                self._nodes[side, id] = heirs[0]
        for side in sides:
            for pair in side.mesh.complexity:
                father, son = self._nodes[side, pair.father], self._nodes.get((side, pair.son))
                if son and (son in father.sons or father not in _below(son)):
                    flows = father.sons.setdefault(son, _Flows())
                    flows.carried += pair.flows
                    flows.inherited += pair.inherited
        alive = self._prune()
        for path, module in self._modules.items():
            for node in self._lowest[path] if module in alive else ():
                if not node.sides & module.sides:
                    # The flows pass through the module, so that what is inherited still arrives.
                    module.sons[node] = flows = path[0].sons.pop(node)
                    path[0].sons[module].carried += flows.carried
                    path[0].sons[module].inherited += flows.inherited
        for side in sides:
            for message in side.mesh.messages:
                sender = self._nodes.get((side, message.sender))
                receiver = self._nodes.get((side, message.receiver))
                if sender in alive and receiver in alive and sender is not receiver:
                    kin = sender.sons.get(receiver) or receiver.sons.get(sender)
                    (kin.carried if kin else self._messages[sender, receiver]).extend(message.flows)

    def _prune(self) -> set[_Node]:
        alive = set()
        for node in reversed(_downwards(self._root)):
            node.sons = {son: flows for son, flows in node.sons.items() if son in alive}
            if node.sons or node.origin is not None:
                alive.add(node)
        return alive

    def finish(self, name: str, unassessed: tuple[str, ...]) -> Derived:
        """Return the mesh, with distinct ids and only such inherited flows as have a source."""
        root = self._root
        if list(root.sons) == self._whole_systems[:1] and not root.point.functions:
            root = self._whole_systems[0]
            self._messages.clear()
        nodes = _downwards(root)
        ids = _distinct_ids(nodes)
        spellings: dict[str, str] = {}

        def spelled(flows: Iterable[str]) -> tuple[str, ...]:
            return tuple(dict.fromkeys(spellings.setdefault(fold(flow), flow) for flow in flows))

        messages, complexity = [], []
        received: defaultdict[_Node, set[str]] = defaultdict(set)
        for (sender, receiver), carried in self._messages.items():
            messages.append(Message(ids[sender], ids[receiver], spelled(carried)))
            received[sender].update(messages[-1].flows)
            received[receiver].update(messages[-1].flows)
        for father in nodes:
            carriers = defaultdict(set)
            for son, flows in father.sons.items():
                for flow in spelled(flows.carried):
                    carriers[flow].add(son)
            for son, flows in father.sons.items():
                inherited = tuple(
                    flow
                    for flow in spelled(flows.inherited)
                    if flow in received[father] or any(node is not son for node in carriers[flow])
                )
                complexity.append(
                    Complexity(ids[father], ids[son], spelled(flows.carried), inherited)
                )
                received[son].update(complexity[-1].flows, inherited)
        points = tuple(replace(node.point, id=ids[node]) for node in nodes)
        mesh = Mesh(name, points, tuple(complexity), tuple(messages), unassessed=unassessed)
        return Derived(mesh, {ids[node]: node.origin for node in nodes if node.origin is not None})


def _below(top: _Node) -> set[_Node]:
    """Return a node and all that lie under it."""
    found, stack = {top}, [top]
    while stack:
        new = stack.pop().sons.keys() - found
        found |= new
        stack += new
    return found


def _downwards(root: _Node) -> list[_Node]:
    """Return the nodes in outline order, each after all of its fathers."""
    waiting: defaultdict[_Node, int] = defaultdict(int)
    for node in _below(root):
        for son in node.sons:
            waiting[son] += 1
    order, stack = [], [root]
    while stack:
        order.append(node := stack.pop())
        for son in reversed(node.sons):
            waiting[son] -= 1
            if not waiting[son]:
                stack.append(son)
    return order


def _distinct_ids(nodes: Iterable[_Node]) -> dict[_Node, str]:
    """Give each node its old id, with a number after it if that is taken."""
    ids, taken = {}, set()
    numbers: defaultdict[str, Iterator[int]] = defaultdict(lambda: count(2))
    for node in nodes:
        id = node.point.id
        while id in taken:
            id = f"{node.point.id}-{next(numbers[node.point.id])}"
        taken.add(id)
        ids[node] = id
    return ids

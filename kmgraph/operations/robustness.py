"""How firm a winner is: the weights that would unseat it, and the meshes that win when shaken."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from kmgraph.model.names import LabelPath, fold, split
from kmgraph.model.outline import Branch, outline
from kmgraph.model.target import Target
from kmgraph.model.weights import ModuleWeight, is_within, shared_out
from kmgraph.numeric import sensitivity
from kmgraph.operations.aim import Aim
from kmgraph.operations.standings import Standings

_MOST_CHANGES = 10


@dataclass(frozen=True)
class WeightChange:
    """Setting the weight of a function or a module to `weight` makes `winner` win.

    Inside a weighted module, that module's weight moves by the same amount, so that its other
    functions count what they did. `enclosing` has those new weights.
    """

    kind: Literal["function", "module"]
    name: str
    current: float
    weight: float
    change: float
    enclosing: tuple[ModuleWeight, ...]
    winner: str

    def applied_to(self, target: Target) -> Target:
        """Return the explanation's target with this change made."""
        modules = {fold(given.module): given for given in (*target.modules, *self.enclosing)}
        requirements = target.requirements
        if self.kind == "module":
            modules[fold(self.name)] = ModuleWeight(self.name, self.weight)
        else:
            requirements = tuple(
                replace(ask, weight=self.weight) if ask.function == self.name else ask
                for ask in requirements
            )
        return replace(target, requirements=requirements, modules=tuple(modules.values()))


@dataclass(frozen=True, slots=True)
class Wins:
    """The share of the shaken rounds that a mesh wins."""

    mesh: str
    share: float


@dataclass(frozen=True)
class Robustness:
    """The smallest changes of one weight that change the winner, the smallest first.

    In each of the `rounds`, every weight and perfection was moved at random by up to `spread`
    times its value. `wins` has the meshes that won any.
    """

    changes: tuple[WeightChange, ...]
    wins: tuple[Wins, ...]
    rounds: int
    spread: float
    seed: int


def robustness_of(standings: Standings, *, rounds: int, spread: float, seed: int) -> Robustness:
    """Try the winner against other weights and perfections."""
    shares = sensitivity.shake(standings.contest, seed=seed, rounds=rounds, spread=spread)
    rows = np.flatnonzero(shares)
    rows = rows[np.lexsort((standings.place[rows], -shares[rows]))]
    wins = tuple(Wins(standings.names[row], float(shares[row])) for row in rows)
    return Robustness(_changes(standings), wins, rounds, spread, seed)


def _changes(standings: Standings) -> tuple[WeightChange, ...]:
    branches = list(outline(standings.aim.paths).descendants())
    points = sensitivity.tipping_points(standings.contest, [branch.inside for branch in branches])
    found: dict[tuple[int, ...], WeightChange] = {}
    for point in points:
        known = found.get(point.requirements)
        if known or len(found) < _MOST_CHANGES:
            branch = None if point.group is None else branches[point.group]
            change = _in_users_terms(standings.aim, point, branch, standings.names[point.winner])
            # A module with one requirement tips where that does. Keep the simpler way to say it.
            if not known or len(change.enclosing) < len(known.enclosing):
                found[point.requirements] = change
    return tuple(found.values())


def _in_users_terms(
    aim: Aim, point: sensitivity.TippingPoint, branch: Branch | None, winner: str
) -> WeightChange:
    """Turn a factor on shared-out weights into the numbers that stand in the target."""
    asks = [aim.target.requirements[place] for place in point.requirements]
    paths = [aim.paths[place] for place in point.requirements]
    weighted = {split(given.module): given for given in aim.target.modules}
    inner = {
        path: given.weight
        for path, given in weighted.items()
        if branch and is_within(path, branch.path)
    }
    current = sum(shared_out([ask.weight for ask in asks], paths, inner))
    added = point.change * sum(aim.weights[place] for place in point.requirements)

    def grown(path: LabelPath) -> float:
        pairs = zip(aim.weights, aim.paths, strict=True)
        return 1 + added / sum(weight for weight, own in pairs if is_within(own, path))

    enclosing = tuple(
        replace(given, weight=given.weight * grown(path))
        for path, given in weighted.items()
        if path not in inner and is_within(branch.path if branch else paths[0], path)
    )
    return WeightChange(
        "module" if branch else "function",
        branch.name if branch else asks[0].function,
        current,
        current * point.factor,
        point.change,
        enclosing,
        winner,
    )

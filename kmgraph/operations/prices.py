"""Which attribute is a mesh's price, and what each mesh costs."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

from kmgraph.errors import InputError
from kmgraph.knowledge_base import Snapshot
from kmgraph.model.attributes import number_in, value_of
from kmgraph.model.names import fold, quoted
from kmgraph.operations.attributes import absence_of, attributes_by_row, known_attributes

COST = "cost"


@dataclass(frozen=True)
class Prices:
    """The prices of some meshes, by name, and the attribute that holds them."""

    attribute: str
    of: dict[str, float]


def cost_attribute(snapshot: Snapshot, asked: str) -> str:
    """Return the attribute asked for. "cost" also means the only one called a cost or a price."""
    known = known_attributes(snapshot)
    if fold(asked) != COST or COST in known:
        return asked
    prices = [a.name for key, a in known.items() if a.span and re.search(r"\b(cost|price)", key)]
    return prices[0] if len(prices) == 1 else asked


def prices_of(snapshot: Snapshot, meshes: Iterable[str], cost: str = COST) -> Prices | None:
    """Return the prices that some meshes state, or None if none does."""
    attribute = cost_attribute(snapshot, cost)
    own, row = attributes_by_row(snapshot), snapshot.profiles.row_by_name
    numbers = ((mesh, number_in(value_of(own[row[mesh]], attribute))) for mesh in meshes)
    stated = {mesh: number for mesh, number in numbers if number is not None}
    return Prices(attribute, stated) if stated else None


def costs_by_row(snapshot: Snapshot, attribute: str, *, needed: bool) -> list[float] | None:
    """Return each mesh's cost, with NaN where it is not known. None if no mesh has one."""
    costs = [number_in(value_of(own, attribute)) for own in attributes_by_row(snapshot)]
    for name, cost in zip(snapshot.profiles.names, costs, strict=True):
        if cost is not None and cost < 0:
            raise InputError(f"The {attribute} of {quoted(name)} is below 0. Correct it.")
    if any(cost is not None for cost in costs):
        return [math.nan if cost is None else cost for cost in costs]
    if needed:
        cause = absence_of(snapshot, attribute) or f"No system has a number as its {attribute}."
        raise InputError(f"A budget needs the cost of each system. {cause}")
    return None

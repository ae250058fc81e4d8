"""The attributes of all meshes at once, for limits and budgets."""

import json
from collections import Counter
from dataclasses import dataclass

from kmgraph.graph.extraction import read_all_attributes
from kmgraph.knowledge_base import Snapshot
from kmgraph.model.attributes import Value, number_in, shown
from kmgraph.model.names import did_you_mean, fold, nearest, quoted
from kmgraph.model.scorecard import Attributes

_MOST_VALUES = 50


@dataclass(frozen=True)
class KnownAttribute:
    """An attribute that some mesh has: the `span` of its numbers, or its commonest `values`."""

    name: str
    span: tuple[float, float] | None
    values: tuple[str, ...]


def attributes_by_row(snapshot: Snapshot) -> list[Attributes]:
    """Return each mesh's attributes, in the order of the base's arrays."""

    def read() -> list[Attributes]:
        found = read_all_attributes(snapshot.store)
        return [found.get(graph, {}) for graph in snapshot.profiles.graphs]

    return snapshot.cached(
        "attributes.json", read, lambda rows: json.dumps(rows).encode(), json.loads
    )


def known_attributes(snapshot: Snapshot) -> dict[str, KnownAttribute]:
    """Return the attributes that the base has, keyed by folded name."""
    groups: dict[str, tuple[str, list[Value]]] = {}
    for attributes in attributes_by_row(snapshot):
        for name, value in attributes.items():
            groups.setdefault(fold(name), (name, []))[1].append(value)
    return {key: _summary(*groups[key]) for key in sorted(groups)}


def absence_of(snapshot: Snapshot, name: str) -> str | None:
    """Return a sentence that no mesh has an attribute, with the nearest. None if one has it."""
    names = {fold(own): own for row in attributes_by_row(snapshot) for own in row}
    if fold(name) in names:
        return None
    return (
        f"No system has the attribute {quoted(name)}.{did_you_mean(nearest(name, names.values()))}"
    )


def _summary(name: str, values: list[Value]) -> KnownAttribute:
    numbers = [number for number in map(number_in, values) if number is not None]
    if 2 * len(numbers) > len(values):
        return KnownAttribute(name, (min(numbers), max(numbers)), ())
    commonest = Counter(map(shown, values)).most_common(_MOST_VALUES)
    return KnownAttribute(name, None, tuple(sorted(text for text, _ in commonest)))

"""Functions grouped by the modules that they are listed under."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from kmgraph.model.names import SEPARATOR, LabelPath, fold

DEEPEST = 6
"""The levels of an outline. Modules below the last are joined into one label."""


@dataclass
class Branch:
    """A module. `own` and `inside` hold the places of the functions directly and anywhere in it."""

    path: LabelPath = ()
    label: str = ""
    own: list[int] = field(default_factory=list)
    inside: list[int] = field(default_factory=list)
    below: dict[str, Branch] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """The whole path, such as `Finance > Reports`."""
        return SEPARATOR.join(self.path)

    def descendants(self) -> Iterator[Branch]:
        """Yield the modules at any depth, each before those under it."""
        for branch in self.below.values():
            yield branch
            yield from branch.descendants()

    def sections(self) -> list[Branch]:
        """Return the outermost modules, and one without a path for the functions outside them."""
        loose = Branch((), "Other functions" if self.below else "Functions", self.own, self.own)
        return [*self.below.values(), *([loose] if self.own else [])]


def outline(paths: Sequence[LabelPath]) -> Branch:
    """Return the tree over functions that sit under these modules, in order of first mention.

    >>> [(b.name, b.inside) for b in outline([("A", "B"), ("C",), ("a",)]).descendants()]
    [('A', [0, 2]), ('A > B', [0]), ('C', [1])]
    """
    root = Branch()
    for place, path in enumerate(paths):
        branch = root
        root.inside.append(place)
        for depth in range(min(len(path), DEEPEST)):
            labels = path[depth:] if depth == DEEPEST - 1 else path[depth : depth + 1]
            label = SEPARATOR.join(labels)
            if fold(label) not in branch.below:
                branch.below[fold(label)] = Branch((*branch.path, *labels), label)
            branch = branch.below[fold(label)]
            branch.inside.append(place)
        branch.own.append(place)
    return root

"""Which functions count as one: those that confirmed exact links join, directly or by a term."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from kmgraph.model.catalogue import Catalogue, Function
from kmgraph.model.link import Link


@dataclass(frozen=True)
class Join:
    """Two or more functions that count as one, the first met first, and the links that say so."""

    functions: tuple[Function, ...]
    links: tuple[Link, ...]

    def between(self, start: str, end: str) -> tuple[Link, ...]:
        """Return the shortest chain of links from one of these functions to another."""
        chains, reached = {start: tuple[Link, ...]()}, [start]
        for iri in reached:
            for link in self.links:
                other = {link.subject: link.object, link.object: link.subject}.get(iri)
                if other is not None and other not in chains:
                    chains[other] = (*chains[iri], link)
                    reached.append(other)
            if end in chains:
                break
        return chains[end]


class Joins:
    """The joins among a base's functions. A link between two terms joins nothing."""

    def __init__(self, catalogue: Catalogue, links: Iterable[Link]) -> None:
        touching = defaultdict(list)
        for link in links:
            is_exact = (link.status, link.relation) == ("confirmed", "exact")
            if is_exact and (link.subject in catalogue or link.object in catalogue):
                touching[link.subject].append(link)
                touching[link.object].append(link)
        self.all: list[Join] = []
        self._reached: dict[str, tuple[Function, ...]] = {}
        self._catalogue = catalogue
        self._of: dict[str, Join] = {}
        while touching:
            reached, used = [next(iter(touching))], dict[Link, None]()
            for iri in reached:
                for link in touching.pop(iri, ()):
                    used[link] = None
                    reached.append(link.object if link.subject == iri else link.subject)
            functions = _in_order(catalogue[iri] for iri in reached if iri in catalogue)
            self._reached |= dict.fromkeys(reached, functions)
            if len(functions) > 1:
                join = Join(functions, tuple(used))
                self.all.append(join)
                self._of |= {function.iri: join for function in functions}

    def of(self, iri: str) -> Join | None:
        """Return the join that a function is in."""
        return self._of.get(iri)

    def made_by(self, one: str, other: str) -> tuple[Function, ...]:
        """Return the functions that a new exact link would make one, or none if it joins none."""
        catalogue = self._catalogue
        ours, theirs = (
            self._reached.get(iri) or ((catalogue[iri],) if iri in catalogue else ())
            for iri in (one, other)
        )
        joins = ours and theirs and ours != theirs and (one in catalogue or other in catalogue)
        return _in_order(ours + theirs) if joins else ()

    def column(self, function: Function) -> int:
        """Return a function's column in the joined arrays, which is that of its join's first."""
        join = self._of.get(function.iri)
        return (join.functions[0] if join else function).position


def _in_order(functions: Iterable[Function]) -> tuple[Function, ...]:
    return tuple(sorted(set(functions), key=lambda function: function.position))

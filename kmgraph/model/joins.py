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
        self._of: dict[str, Join] = {}
        while touching:
            reached, used = [next(iter(touching))], dict[Link, None]()
            for iri in reached:
                for link in touching.pop(iri, ()):
                    used[link] = None
                    reached.append(link.object if link.subject == iri else link.subject)
            functions = {catalogue[iri] for iri in reached if iri in catalogue}
            if len(functions) > 1:
                join = Join(tuple(sorted(functions, key=lambda f: f.position)), tuple(used))
                self.all.append(join)
                self._of |= {function.iri: join for function in functions}

    def of(self, iri: str) -> Join | None:
        """Return the join that a function is in."""
        return self._of.get(iri)

    def column(self, function: Function) -> int:
        """Return a function's column in the joined arrays, which is that of its join's first."""
        join = self._of.get(function.iri)
        return (join.functions[0] if join else function).position

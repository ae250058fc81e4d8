"""After users have changed graphs freely, bring them back into a base's order.

Each mesh and target has a graph to itself. What is written to the default graph about one moves
there, and what describes a function moves to the functions' graph. Other graphs are users' own.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import pyoxigraph as ox

from kmgraph.graph.batch import Batch
from kmgraph.graph.dataset import CLASSES, Entry, Kind, Store, moved
from kmgraph.graph.descriptions import is_ours
from kmgraph.graph.functions import RECORDS, rival_labels
from kmgraph.graph.graphs import DEFAULT, graph_named, is_empty, name_of
from kmgraph.graph.intake import PARTS, Intake
from kmgraph.graph.vocabulary import TYPE, Iris, term
from kmgraph.model.catalogue import Catalogue

_LINK = term("km:Link")
_GROUP_QUADS = 50_000

Group = dict[Any, list[ox.Quad]]
"""Some graphs, each with its quads."""


class Arrangement:
    """A store in which some graphs were `touched`. That set grows as statements move.

    `stored` has the meshes and targets that the base had, by IRI.
    """

    def __init__(
        self,
        store: Store,
        touched: set[str],
        iris: Iris,
        catalogue: Catalogue,
        stored: Mapping[str, Entry],
    ) -> None:
        self._store, self._iris, self._catalogue, self._stored = store, iris, catalogue, stored
        self._taken = {entry.graph_iri for entry in stored.values()}
        self._strays: list[ox.Quad] = []
        self.touched = touched
        self.functions: set[str] = set()

    def arrange(self, iri_for: Callable[[Kind, str], str]) -> None:
        """Move each statement to where it belongs, a few graphs at a time."""
        waiting = set(self.touched)
        if DEFAULT in waiting:
            # A mesh whose type moved to the default graph still has its parts in its own.
            rootless = (n for n in waiting & self._taken if not _roots(self._quads(n)))
            together = {DEFAULT, *rootless, *self._graphs_named_in(self._quads(DEFAULT))}
            self._arrange({graph_named(n): self._quads(n) for n in sorted(together)}, iri_for)
            waiting -= together
        for group in self._groups(waiting):
            self._arrange(group, iri_for)
        for name in self.touched & self._taken:
            if is_empty(self._store, name):
                self._store.remove_graph(graph_named(name))

    def batches(self) -> Iterator[Batch]:
        """Yield what the shapes have to check of the touched graphs."""
        for group in self._groups(self.touched - {self._iris.functions.value}):
            parts = (quads if _roots(quads) else filter(is_ours, quads) for quads in group.values())
            yield Batch("", (quad for quads in parts for quad in quads))
        (last := Batch("", ())).set_aside(self._strays)
        yield last

    def _groups(self, names: Iterable[str]) -> Iterator[Group]:
        group, size = Group(), 0
        for name in sorted(names):
            group[graph_named(name)] = quads = self._quads(name)
            if (size := size + len(quads)) >= _GROUP_QUADS:
                yield group
                group, size = {}, 0
        yield group

    def _graphs_named_in(self, quads: Iterable[ox.Quad]) -> Iterator[str]:
        """Yield the graph of each mesh or target that some statements say something about."""
        for node in {node for quad in quads for node in (quad.subject, quad.object)}:
            if not isinstance(node, ox.Literal | ox.Triple):
                claims = [self._store.quads_for_pattern(None, owns, node) for owns in PARTS]
                claims += [self._store.quads_for_pattern(node, TYPE, c) for c in CLASSES.values()]
                yield from (name_of(claim.graph_name) for found in claims for claim in found)

    def _arrange(self, group: Group, iri_for: Callable[[Kind, str], str]) -> None:
        iris = self._iris
        homes: dict[Any, Any] = {}
        quads: list[ox.Quad] = []
        for graph, found in group.items():
            name, roots = name_of(graph), _roots(found)
            is_shared = name in (DEFAULT, iris.functions.value)
            if not (roots or is_shared or name in self._taken):
                links = _links(found) if graph == iris.links else ()
                self._strays += (quad for quad in found if quad.subject not in links)
                continue
            if not is_shared and graph not in (iris.other, iris.links):
                if roots & homes.keys():
                    continue  # It is a copy, which the write is refused for.
                homes |= {
                    r: graph for r in roots if len(roots) == 1 or self._home(r.value) == graph
                }
            quads += found

        def graph_for(root: Any, iri: str) -> Any:
            return homes.get(root) or self._home(iri)

        statements = list(dict.fromkeys((q.subject, q.predicate, q.object) for q in quads))
        intake = Intake(statements, iris, self._catalogue, iri_for, graph_for)
        self.functions |= intake.functions
        for quad in quads:
            new = intake.place((quad.subject, quad.predicate, quad.object))
            if new is not None and new.graph_name == iris.other:
                self._strays.append(new := moved(new, quad.graph_name))
            elif new is not None and new.graph_name == iris.functions:
                self._strays += [new] * (new.predicate not in RECORDS)
            if new != quad and not self._is_record(quad):
                self._move(quad, new)

    def _is_record(self, quad: ox.Quad) -> bool:
        """Say whether the catalogue is going to write this statement anew."""
        is_function = (
            isinstance(quad.subject, ox.NamedNode) and quad.subject.value in self._catalogue
        )
        return is_function and quad.predicate in RECORDS and quad.graph_name == self._iris.functions

    def _move(self, old: ox.Quad, new: ox.Quad | None) -> None:
        self._store.remove(old)
        self.touched.add(name_of(old.graph_name))
        if new is None or new in self._store:
            return
        # As in an import, a mesh's file does not relabel a function that others share.
        is_copied = new.graph_name == self._iris.functions and name_of(old.graph_name) != DEFAULT
        if not (is_copied and rival_labels(self._store, new)):
            self._store.add(new)
            self.touched.add(name_of(new.graph_name))

    def _home(self, iri: str) -> Any:
        """Return the graph that a mesh or target has, or would get. None for a blank node's id."""
        if stored := self._stored.get(iri):
            return stored.graph
        return ox.NamedNode(iri) if ":" in iri else None

    def _quads(self, name: str) -> list[ox.Quad]:
        return list(self._store.quads_for_pattern(None, None, None, graph_named(name)))


def _roots(quads: Iterable[ox.Quad]) -> set[Any]:
    return {q.subject for q in quads if q.predicate == TYPE and q.object in CLASSES.values()}


def _links(quads: Iterable[ox.Quad]) -> set[Any]:
    return {q.subject for q in quads if q.predicate == TYPE and q.object == _LINK}

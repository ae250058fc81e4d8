"""After users have changed graphs freely, bring them back into a base's order.

Each mesh and target has a graph to itself. What is written to the default graph about one moves
there, and what describes a function moves to the functions' graph. Other graphs are users' own.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import pyoxigraph as ox

from kmgraph.graph.batch import Batch
from kmgraph.graph.dataset import CLASSES, Entry, Graph, Kind, Store, moved
from kmgraph.graph.descriptions import is_ours
from kmgraph.graph.graphs import DEFAULT, graph_named, name_of
from kmgraph.graph.intake import PARTS, Intake
from kmgraph.graph.vocabulary import TYPE, Iris, term
from kmgraph.model.catalogue import Catalogue

_LINK = term("km:Link")
_GROUP_QUADS = 50_000

Group = dict[Graph, list[ox.Quad]]


class Arrangement:
    """A store in which some graphs were `touched`. That set grows as statements move."""

    def __init__(
        self,
        store: Store,
        touched: set[str],
        iris: Iris,
        catalogue: Catalogue,
        stored: Mapping[str, Entry],
    ) -> None:
        self._store, self._iris, self._catalogue, self._stored = store, iris, catalogue, stored
        self.touched = touched
        self.functions: set[str] = set()

    def batches(self, source: str, iri_for: Callable[[Kind, str], str]) -> Iterator[Batch]:
        """Put the graphs in order a few at a time, and yield what the shapes have to check."""
        for group in self._groups():
            yield self._arrange(source, group, iri_for)

    def _groups(self) -> Iterator[Group]:
        waiting = dict.fromkeys(sorted(self.touched))
        group: Group = {}
        if DEFAULT in waiting:
            names = {DEFAULT, *self._graphs_named_in(self._quads(ox.DefaultGraph()))}
            self.touched |= names
            yield {graph: self._quads(graph) for graph in map(graph_named, sorted(names))}
            waiting = {name: None for name in waiting if name not in names}
        size = 0
        for graph in map(graph_named, waiting):
            group[graph] = self._quads(graph)
            if (size := size + len(group[graph])) >= _GROUP_QUADS:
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

    def _arrange(self, source: str, group: Group, iri_for: Callable[[Kind, str], str]) -> Batch:
        iris, default = self._iris, ox.DefaultGraph()
        shared = default, iris.functions, iris.other, iris.links
        roots: dict[Any, set[Any]] = {
            graph: {
                q.subject for q in quads if q.predicate == TYPE and q.object in CLASSES.values()
            }
            for graph, quads in group.items()
        }
        homes = {
            root: graph
            for graph, found in roots.items()
            for root in found
            if graph not in shared and (len(found) == 1 or self._is_at_home(root, graph))
        }

        def graph_for(root: Any, iri: str) -> Any:
            stored = self._stored.get(iri)
            return homes.get(root) or (stored.graph if stored else ox.NamedNode(iri))

        open_to_moves = [graph for graph in group if roots[graph] or graph in shared[:2]]
        quads = [quad for graph in open_to_moves for quad in group[graph]]
        statements = list(dict.fromkeys((q.subject, q.predicate, q.object) for q in quads))
        intake = Intake(statements, iris, self._catalogue, iri_for, graph_for)
        self.functions |= intake.functions
        placed, aside = (
            [],
            [q for graph in group if graph not in open_to_moves for q in group[graph]],
        )
        for quad in quads:
            new = intake.place((quad.subject, quad.predicate, quad.object))
            is_mesh_twice = (
                roots[quad.graph_name] & homes.keys() and quad.graph_name not in homes.values()
            )
            if new is not None and (new.graph_name == iris.other or is_mesh_twice):
                new = moved(new, quad.graph_name)
                aside.append(new)
            if new != quad and (new or quad.graph_name != iris.functions):
                self._move(quad, new)
            placed += [new] if new else []
        links = {q.subject for q in aside if (q.predicate, q.object) == (TYPE, _LINK)}
        batch = Batch(source, placed + [quad for quad in aside if is_ours(quad)])
        batch.set_aside(q for q in aside if q.graph_name != iris.links or q.subject not in links)
        return batch

    def _move(self, old: ox.Quad, new: ox.Quad | None) -> None:
        self._store.remove(old)
        if new:
            self._store.add(new)
            self.touched.add(name_of(new.graph_name))

    def _is_at_home(self, root: Any, graph: Graph) -> bool:
        stored = self._stored.get(root.value)
        return bool(graph == (stored.graph if stored else root))

    def _quads(self, graph: Graph) -> list[ox.Quad]:
        return list(self._store.quads_for_pattern(None, None, None, graph))

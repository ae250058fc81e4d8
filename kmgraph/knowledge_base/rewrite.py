"""A write of graphs and triples, as SPARQL Update, the Graph Store Protocol and backups make it."""

from collections.abc import Callable, Iterable
from typing import Any

from kmgraph.errors import ConflictError, InputError
from kmgraph.graph import descriptions, graphs, links
from kmgraph.graph.arrangement import Arrangement
from kmgraph.graph.dataset import Entry, Store
from kmgraph.graph.functions import follow_edits
from kmgraph.graph.own_shapes import OwnShapes
from kmgraph.knowledge_base.change import Change, Outcome
from kmgraph.knowledge_base.snapshot import Snapshot
from kmgraph.model.link import Link
from kmgraph.model.names import fold, quoted
from kmgraph.progress import Progress, silent


class Rewrite:
    """Free changes to a copy of the store. `commit` passes what they touched through the gate."""

    def __init__(self, change: Change) -> None:
        self.outcomes = change.outcomes
        self.progress: Progress = silent
        self._change = change
        self._touched = change.touched

    @property
    def before(self) -> Snapshot:
        """The base as this write found it."""
        return self._change.before

    @property
    def store(self) -> Store:
        """The copy, as it stands."""
        return self._change.stage.store()

    def hand_over(self, work: Callable[[str], Iterable[str]]) -> None:
        """Let another process change the store at a path. `work` returns the graphs it touched."""
        self._touched.update(work(str(self._change.stage.path)))

    def drop(self, graph: str) -> None:
        """Remove a graph."""
        self._touched.add(graph)
        self.store.remove_graph(graphs.graph_named(graph))

    def add(self, graph: str, quads: Iterable[Any]) -> None:
        """Add one document's triples to a graph."""
        self._touched.add(graph)
        graphs.add_triples(self.store, graph, quads)

    def put_back(self, graph: str, nquads: bytes) -> None:
        """Add a graph's N-Quads, with their own blank nodes. They replace an ontology or shapes."""
        if self._is_whole(graph):
            self.drop(graph)
        self._touched.add(graph)
        self._change.stage.add(nquads)

    def put_links(self, new: Iterable[Link], *, removed: Iterable[Link] = ()) -> None:
        """Remove some links, and store others in place of any between the same two ends."""
        store, iris = self.store, self.before.iris
        self._touched.add(iris.links.value)
        for link in removed:
            links.remove_link(store, iris, link.subject, link.object)
        links.put_links(store, iris, new)

    def commit(self) -> None:
        """Publish the changes, or raise `InvalidMeshError` or `ConflictError` and keep none."""
        if self._touched:
            self._review(self.store)
            self._change.publish()

    def _review(self, store: Store) -> None:
        change, before = self._change, self.before
        iris = before.iris
        if iris.classes.value in self._touched:
            raise InputError(f"The graph {iris.classes} is computed, and cannot be written.")
        arrangement = Arrangement(store, self._touched, iris, change.catalogue, before.by_iri)
        arrangement.arrange(change.iri_for)
        if iris.shapes.value in self._touched:
            self._adopt_shapes(store)
        was = [entry for name in self._touched if (entry := before.by_graph.get(name))]
        now: dict[object, Entry] = {}
        derived = []
        for batch in arrangement.batches():
            batch.refuse_unknown_terms()
            entries = batch.entries()
            if change.passes(batch, store, {entry.iri for entry in entries}):
                for entry in entries:
                    self._refuse_double(entry, now)
                    derived.append(change.take_in(batch.store, entry, place_functions=True))
            self.progress("Checking", len(derived), 0)
        change.refuse_violations()
        change.functions |= arrangement.functions
        if iris.functions.value in self._touched:
            change.functions |= follow_edits(before.store, store, iris, change.catalogue)
            change.reconsider(f.iri for f in before.catalogue if f.iri not in change.functions)
        if iris.links.value in self._touched:
            links.reconcile(before.store, store, iris)
        for name in sorted(self._touched - before.by_graph.keys() - {iris.functions.value}):
            if not graphs.is_empty(before.store, name) and self._is_lost(store, name):
                change.lost_graphs[name] = not graphs.is_empty(store, name)
        self._account(store, was, now.values())
        change.stage.add(b"".join(derived))

    def _adopt_shapes(self, store: Store) -> None:
        """Hold this write to the new shapes, along with all that it leaves alone."""
        change = self._change
        change.own_shapes = shapes = OwnShapes(store, self.before.iris)
        shapes.check_themselves()
        for done, (name, entry) in enumerate(self.before.by_graph.items()):
            if name not in self._touched:
                shapes.note(store, entry, change.name_of)
                self.progress("Checking the stored meshes", done, len(self.before.by_graph))

    def _is_whole(self, name: str) -> bool:
        """Say whether a graph is one document, an ontology or the shapes, and no collection."""
        return name == self.before.iris.shapes.value or name in self.before.ontologies.values()

    def _is_lost(self, store: Store, name: str) -> bool:
        """Say whether a graph was emptied, or is one document that lost any triple."""
        if not self._is_whole(name):
            return graphs.is_empty(store, name)
        old = descriptions.quads_in(self.before.store, graphs.graph_named(name))
        return not all(quad in store for quad in old)

    def _refuse_double(self, entry: Entry, seen: dict[object, Entry]) -> None:
        """Raise `ConflictError` if another has the same name, IRI or graph. Else note them."""
        before, name = self.before, (entry.kind, fold(entry.name))
        keys = {"IRI": entry.iri, "name": name, "graph": entry.graph}
        stored = {"IRI": before.by_iri.get(entry.iri), "name": before.by_name.get(name)}
        for same, key in keys.items():
            if (rival := stored.get(same)) and rival.graph_iri in self._touched:
                rival = None
            if rival := seen.get(key, rival):
                raise ConflictError(
                    f"The {entry.kind} {quoted(entry.name)} in {entry.graph} would have the same "
                    f"{same} as {quoted(rival.name)} in {rival.graph}, so nothing was stored. "
                    f"Change its {same}, or write to that graph instead."
                )
            seen[key] = entry

    def _account(self, store: Store, was: Iterable[Entry], now: Iterable[Entry]) -> None:
        """Say what became of each mesh and target, and keep the old versions in the history."""
        old, new = ({entry.iri: entry for entry in entries} for entries in (was, now))
        for iri, entry in sorted((old | new).items()):
            if iri not in old:
                self.outcomes.append(Outcome(entry.kind, entry.name, "added"))
            elif iri in new and descriptions.version(store, entry.graph) == self.before.version(
                old[iri]
            ):
                self._change.release(old[iri], remember=False)
            else:
                self._change.release(old[iri])
                status: Any = "replaced" if iri in new else "deleted"
                self.outcomes.append(Outcome(entry.kind, entry.name, status))

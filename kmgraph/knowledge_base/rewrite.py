"""A write of graphs and triples, as SPARQL Update, the Graph Store Protocol and backups make it."""

from collections.abc import Callable, Iterable
from typing import Any

from kmgraph.errors import ConflictError, InputError
from kmgraph.graph import descriptions, graphs, links
from kmgraph.graph.arrangement import Arrangement
from kmgraph.graph.dataset import Entry, Store
from kmgraph.graph.functions import follow_edits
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
        self._touched: set[str] = set()

    @property
    def before(self) -> Snapshot:
        """The base as this write found it."""
        return self._change.before

    def hand_over(self, work: Callable[[str], Iterable[str]]) -> None:
        """Let another process change the store at a path. `work` returns the graphs it touched."""
        self._touched.update(work(str(self._change.stage.path)))

    def drop(self, graph: str) -> None:
        """Remove a graph."""
        self._touched.add(graph)
        self._change.stage.store().remove_graph(graphs.graph_named(graph))

    def add(self, graph: str, quads: Iterable[Any]) -> None:
        """Add one document's triples to a graph."""
        self._touched.add(graph)
        graphs.add_triples(self._change.stage.store(), graph, quads)

    def put_back(self, graph: str, nquads: bytes) -> None:
        """Add what a graph held before, with its own blank nodes."""
        self._touched.add(graph)
        self._change.stage.add(nquads)

    def put_links(self, new: Iterable[Link], *, removed: Iterable[Link] = ()) -> None:
        """Remove some links, and store others in place of any between the same two ends."""
        store, iris = self._change.stage.store(), self.before.iris
        self._touched.add(iris.links.value)
        for link in removed:
            links.remove_link(store, iris, link.subject, link.object)
        links.put_links(store, iris, new)

    def commit(self) -> None:
        """Publish the changes, or raise `InvalidMeshError` or `ConflictError` and keep none."""
        if self._touched:
            self._review(self._change.stage.store())
            self._change.publish()

    def _review(self, store: Store) -> None:
        change, before = self._change, self.before
        iris = before.iris
        if iris.classes.value in self._touched:
            raise InputError(f"The graph {iris.classes} is computed, and cannot be written.")
        arrangement = Arrangement(store, self._touched, iris, change.catalogue, before.by_iri)
        now: list[Entry] = []
        derived = []
        for batch in arrangement.batches("", change.iri_for):
            entries = batch.entries()
            if change.passes(batch, store, {entry.iri for entry in entries}):
                derived += [change.take_in(batch.store, e, place_functions=True) for e in entries]
                now += entries
            self.progress("Checking", len(now), 0)
        change.refuse_violations()
        change.functions |= arrangement.functions
        if iris.functions.value in arrangement.touched:
            change.functions |= follow_edits(before.store, store, iris, change.catalogue)
            change.reconsider(f.iri for f in before.catalogue if f.iri not in change.functions)
        if iris.links.value in arrangement.touched:
            links.reconcile(before.store, store, iris)
        was = [entry for name in arrangement.touched if (entry := before.by_graph.get(name))]
        self._refuse_doubles(was, now)
        own = arrangement.touched - before.by_graph.keys() - {iris.functions.value}
        change.lost_graphs += (
            name
            for name in sorted(own)
            if graphs.is_empty(store, name) > graphs.is_empty(before.store, name)
        )
        self._account(store, was, now)
        change.stage.add(b"".join(derived))

    def _refuse_doubles(self, was: list[Entry], now: list[Entry]) -> None:
        gone, seen = set(was), dict[object, Entry]()
        for entry in now:
            key = entry.kind, fold(entry.name)
            stored = self.before.by_name.get(key), self.before.by_iri.get(entry.iri)
            rivals = [rival for rival in stored if rival not in gone]
            for rival in filter(None, [*rivals, seen.get(key), seen.get(entry.iri)]):
                same = "IRI" if rival.iri == entry.iri else "name"
                raise ConflictError(
                    f"The {entry.kind} {quoted(entry.name)} in {entry.graph} would have the same "
                    f"{same} as the one in {rival.graph}, so nothing was stored. "
                    f"Change that {same}, or write to that graph."
                )
            seen[key] = seen[entry.iri] = entry

    def _account(self, store: Store, was: list[Entry], now: list[Entry]) -> None:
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

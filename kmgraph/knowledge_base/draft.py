"""A write of whole meshes and targets: put them, replace them or delete them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Literal

from kmgraph.errors import ConflictError, InputError, Problem, StaleError
from kmgraph.graph import descriptions, extraction, triples
from kmgraph.graph.batch import Batch
from kmgraph.graph.dataset import Entry, Kind, Store
from kmgraph.graph.functions import RECORDS, function_node
from kmgraph.graph.graphs import all_names, name_of
from kmgraph.graph.intake import Intake, Statement
from kmgraph.graph.shared import SharedGraphs
from kmgraph.graph.vocabulary import KM
from kmgraph.knowledge_base.change import Change, Outcome, Status
from kmgraph.knowledge_base.snapshot import Snapshot
from kmgraph.model.catalogue import Function, Mention
from kmgraph.model.mesh import Mesh
from kmgraph.model.names import fold, natural_order, quoted
from kmgraph.model.target import Target
from kmgraph.model.versions import counterparts, has_same_scores

Origin = Literal["rdf", "document", "sheet", "amendment"]

_BATCH_CHARACTERS = 8_000_000


class Draft:
    """Meshes and targets on their way into a base.

    `versions`, if given, are the only stored ones that may go. With `keep`, each mesh and target
    that passes the shapes is listed in `kept`.
    """

    def __init__(
        self,
        change: Change,
        *,
        replace: bool = False,
        versions: Collection[str] = (),
        keep: bool = False,
    ) -> None:
        self.catalogue, self.outcomes = change.catalogue, change.outcomes
        self.replace = replace or bool(versions)
        self.kept: list[Mesh | Target] = []
        self._change, self._versions, self._keep = change, versions, keep
        self._shared = SharedGraphs(change.before.store, change.before.iris, change.catalogue)
        self._sources: dict[tuple[str, str], str] = {}
        self._conflicts: list[Problem] = []

    @property
    def before(self) -> Snapshot:
        """The base as this write found it."""
        return self._change.before

    @property
    def new_functions(self) -> list[Function]:
        """The functions that this write brings to the base."""
        return self._change.new_functions

    @property
    def redescribes(self) -> bool:
        """Whether this write changes what the base says of things that meshes share."""
        return self._shared.changes_known

    def claim(self, mentions: Sequence[Mention]) -> list[Function]:
        """Return the function that each of a file's mentions means, adding those that are new."""
        claimed = self.catalogue.claim(mentions, self.before.iris.function)
        for function in claimed:
            function_node(function.iri)
        return claimed

    def claim_names(self, items: Iterable[Mesh | Target]) -> dict[str, str]:
        """Claim the functions that one file's meshes and targets name. Map names to IRIs."""
        mentions: dict[str, Mention] = {}
        names = set()
        for item in items:
            for name, modules in item.places():
                names.add(name)
                if fold(name) not in mentions:
                    mentions[fold(name)] = Mention(name, modules)
        claimed = dict(zip(mentions, self.claim(list(mentions.values())), strict=True))
        return {name: claimed[fold(name)].iri for name in names}

    def put(
        self,
        source: str,
        items: Iterable[Mesh | Target],
        functions: Mapping[str, str],
        *,
        origin: Origin = "document",
    ) -> None:
        """Store meshes and targets. `functions` maps the names that they use to claimed IRIs.

        A new version keeps the old one's IRIs, and the triples that users attached to it. A
        `sheet` changes a mesh only if its scores differ. An `amendment` needs no leave to replace.
        """
        texts: list[str] = []
        size = 0
        for item in items:
            kind: Kind = "mesh" if isinstance(item, Mesh) else "target"
            stored = self.before.by_name.get((kind, fold(item.name)))
            nodes = self._kept_nodes(item, stored) if stored else {}
            iri = self._change.iri_for(kind, item.name)
            entry = Entry(kind, item.name, iri, stored.graph_iri if stored else iri)
            self._note(source, entry)
            if isinstance(item, Mesh):
                texts.append(triples.mesh_quads(item, entry, functions, nodes))
            else:
                texts.append(triples.target_quads(item, entry, functions, nodes))
            if (size := size + len(texts[-1])) >= _BATCH_CHARACTERS:
                self._admit(Batch(source, "".join(texts)), origin)
                texts, size = [], 0
        if texts:
            self._admit(Batch(source, "".join(texts)), origin)

    def put_triples(self, source: str, statements: Sequence[Statement]) -> None:
        """Store the meshes and targets in users' own RDF, exactly as they wrote them."""
        before = self.before

        def graph_for(_: Any, iri: str) -> Any:
            return (before.by_iri.get(iri) or Entry("mesh", "", iri, iri)).graph

        intake = Intake(statements, before.iris, self.catalogue, self._change.iri_for, graph_for)
        batch = Batch(source, intake.quads())
        if not batch.entries():
            raise InputError(
                f"{source} holds no mesh: nothing in it has the type km:Mesh, where km: is <{KM}>."
            )
        for entry in batch.entries():
            self._note(source, entry)
        batch.set_aside(descriptions.quads_in(batch.store, before.iris.other))
        of_functions = descriptions.quads_in(batch.store, before.iris.functions)
        batch.set_aside(quad for quad in of_functions if quad.predicate not in RECORDS)
        batch.refuse_unknown_terms()
        self._change.functions |= intake.functions
        self._admit(batch, "rdf")

    def delete(self, entry: Entry) -> None:
        """Remove a stored mesh or target, and the functions that only it used."""
        self._drop(entry)
        self.outcomes.append(Outcome(entry.kind, entry.name, "deleted"))

    def commit(self) -> None:
        """Publish the changes as the next revision, or raise all that speaks against them."""
        change = self._change
        change.refuse_violations()
        if self._versions and {outcome.status for outcome in self.outcomes} == {"added"}:
            raise StaleError("Someone has deleted or renamed this since you read it.")
        if self._conflicts and change.directory:
            summary = "Nothing was stored. Use --replace to overwrite what the base has."
            raise ConflictError(summary, self._conflicts)
        if self._goes_ahead and (change.is_staged or self._shared.added or self.new_functions):
            change.touched.update(name_of(quad.graph_name) for quad in self._shared.added)
            self._shared.write(change.stage.store())
            change.publish()

    @property
    def _goes_ahead(self) -> bool:
        """False for a dry run, and for a write that is already bound to be refused."""
        return bool(self._change.directory) and not self._change.violations and not self._conflicts

    def _admit(self, batch: Batch, origin: Origin) -> None:
        change, before = self._change, self.before
        entries = sorted(batch.entries(), key=lambda entry: (entry.kind, natural_order(entry.name)))
        leaving = {rival.iri for entry in entries for rival in self._rivals(entry)}
        others = before.store if before.by_iri else None
        if not change.passes(batch, others, leaving | change.dropped.keys()):
            return
        self._shared.take_from(batch, replace=self.replace)
        derived = []
        for entry in entries:
            status = self._status(batch, entry, origin)
            met = before.version(self._rivals(entry)[0]) if status == "differs" else None
            self.outcomes.append(Outcome(entry.kind, entry.name, status, met))
            if self._keep:
                self.kept.append(self._read(batch.store, entry)[0])
            if status == "unchanged":
                batch.store.remove_graph(entry.graph)
            else:
                derived.append(change.take_in(batch.store, entry, place_functions=origin == "rdf"))
        if derived and self._goes_ahead:
            change.touched.update(all_names(batch.store))
            change.stage.add(b"".join([batch.nquads(), *derived]))

    def _status(self, batch: Batch, entry: Entry, origin: Origin) -> Status:
        rivals = self._rivals(entry)
        is_known = entry.graph_iri in [rival.graph_iri for rival in rivals]
        if not is_known and self.before.store.contains_named_graph(entry.graph):
            raise ConflictError(
                f"{quoted(entry.name)} needs the graph {entry.graph} to itself, but the base has "
                "a graph of that name. Drop or move that graph, or use another name."
            )
        if not rivals:
            return "added"
        same_name = [fold(rival.name) for rival in rivals] == [fold(entry.name)]
        if same_name and self._is_same(batch.store, entry, origin):
            return "unchanged"
        if not self.replace and origin != "amendment":
            for rival in rivals:
                clash = f"a different {rival.kind} named {quoted(rival.name)}"
                if fold(rival.name) != fold(entry.name):
                    clash += f", with the same IRI as {quoted(entry.name)}"
                self._conflicts.append(Problem(batch.source, f"The base has {clash}."))
            return "differs"
        for rival in rivals:
            self._drop(rival)
        if origin != "rdf":
            descriptions.carry_over(self.before.store, batch.store, entry.graph, self.before.iris)
        return "replaced"

    def _is_same(self, store: Store, entry: Entry, origin: Origin) -> bool:
        stores = store, self.before.store
        if origin == "rdf":
            return descriptions.are_alike(*(descriptions.quads_in(s, entry.graph) for s in stores))
        new, old = (self._read(s, entry)[0] for s in stores)
        if origin == "sheet" and isinstance(new, Mesh) and isinstance(old, Mesh):
            return new == old or has_same_scores(new, old, self._is_known)
        return new == old

    def _is_known(self, name: str) -> bool:
        [function] = self.catalogue.find([Mention(name)])
        return function is not None and function.iri in self.before.catalogue

    def _kept_nodes(self, item: Mesh | Target, stored: Entry) -> extraction.Nodes:
        """Return the stored version's nodes, for the parts that the new one has under any id."""
        old, nodes = self._read(self.before.store, stored)
        if isinstance(item, Mesh) and isinstance(old, Mesh):
            nodes |= {
                ("point", new): nodes["point", id] for new, id in counterparts(item, old).items()
            }
        return nodes

    def _drop(self, entry: Entry) -> None:
        if self._versions and self.before.version(entry) not in self._versions:
            raise StaleError(
                f"Someone has changed {quoted(entry.name)} since you read it, so nothing was "
                "stored. Read it again, and make your change to that version."
            )
        if entry.iri not in self._change.dropped:
            self._change.release(entry)
            if self._goes_ahead:
                self._change.touched.add(entry.graph_iri)
                self._change.stage.drop(entry.graph)

    def _note(self, source: str, entry: Entry) -> None:
        """Refuse a name or an IRI that this write has had before."""
        keys = {(entry.kind, fold(entry.name)): quoted(entry.name), ("", entry.iri): entry.iri}
        for key, shown in keys.items():
            if (first := self._sources.get(key)) is not None:
                where = source if first == source else f"{first} and {source}"
                raise InputError(
                    f"The {entry.kind} {shown} is given twice, in {where}. Rename one."
                )
            self._sources[key] = source

    def _rivals(self, entry: Entry) -> list[Entry]:
        """Return what the base has under the same name or the same IRI."""
        named = self.before.by_name.get((entry.kind, fold(entry.name)))
        return list(filter(None, dict.fromkeys([named, self.before.by_iri.get(entry.iri)])))

    def _read(self, store: Store, entry: Entry) -> tuple[Mesh | Target, extraction.Nodes]:
        read = extraction.read_mesh if entry.kind == "mesh" else extraction.read_target
        return read(store, entry, self.catalogue)

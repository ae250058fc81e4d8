"""One write to a base. Everything that is stored passes the shapes here."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from kmgraph.errors import ConflictError, InputError, InvalidMeshError, Problem
from kmgraph.graph import descriptions, extraction, triples
from kmgraph.graph.batch import Batch
from kmgraph.graph.dataset import Entry, Kind, Store
from kmgraph.graph.functions import function_node
from kmgraph.graph.intake import Intake, Statement
from kmgraph.graph.shared import SharedGraphs
from kmgraph.graph.staging import Stage
from kmgraph.knowledge_base.snapshot import PROFILES, Snapshot
from kmgraph.model.catalogue import Catalogue, Function, Mention
from kmgraph.model.mesh import Mesh
from kmgraph.model.names import fold, natural_order, quoted
from kmgraph.model.profiles import Profile
from kmgraph.model.target import Target

_BATCH_CHARACTERS = 8_000_000

Status = Literal["added", "replaced", "unchanged", "differs", "deleted"]


@dataclass(frozen=True)
class Outcome:
    """What a write does to one mesh or target. Only a dry run ends with one that `differs`."""

    kind: Kind
    name: str
    status: Status


class Draft:
    """Changes to a snapshot. Without a `directory` they are checked, and not stored.

    With `keep`, each mesh and target that passes the shapes is listed in `kept`.
    """

    def __init__(
        self, before: Snapshot, directory: Path | None, *, replace: bool, keep: bool = False
    ) -> None:
        self.before, self.replace = before, replace
        self.kept: list[Mesh | Target] = []
        self.catalogue = Catalogue(before.catalogue)
        self.outcomes: list[Outcome] = []
        self._directory, self._keep = directory, keep
        self._shared = SharedGraphs(before.store, before.iris, before.catalogue, self.catalogue)
        self._stage: Stage | None = None
        self._sources: dict[tuple[str, str], str] = {}
        self._dropped: set[str] = set()
        self._profiles: list[Profile] = []
        self._violations: list[Problem] = []
        self._conflicts: list[Problem] = []

    @property
    def new_functions(self) -> list[Function]:
        """The functions that this write brings to the base."""
        return self._shared.new_functions()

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
        amend: bool = False,
    ) -> None:
        """Store meshes and targets. `functions` maps the names that they use to claimed IRIs.

        A new version keeps the old one's IRIs, and the triples that users attached to it. With
        `amend` it is an edit of the stored one, and needs no leave to replace it.
        """
        texts: list[str] = []
        size = 0
        for item in items:
            kind: Kind = "mesh" if isinstance(item, Mesh) else "target"
            stored = self.before.by_name.get((kind, fold(item.name)))
            nodes = self._read(self.before.store, stored)[1] if stored else {}
            iri = self._iri_for(kind, item.name)
            self._note(source, kind, item.name, iri)
            if isinstance(item, Mesh):
                texts.append(triples.mesh_quads(item, iri, functions, nodes))
            else:
                texts.append(triples.target_quads(item, iri, functions, nodes))
            if (size := size + len(texts[-1])) >= _BATCH_CHARACTERS:
                self._admit(Batch(source, "".join(texts)), verbatim=False, amend=amend)
                texts, size = [], 0
        if texts:
            self._admit(Batch(source, "".join(texts)), verbatim=False, amend=amend)

    def put_triples(self, source: str, statements: Sequence[Statement]) -> None:
        """Store the meshes and targets in users' own RDF, exactly as they wrote them."""
        intake = Intake(statements, self.before.iris, self.catalogue, self._iri_for)
        batch = Batch(source, intake.quads())
        if not batch.entries():
            raise InputError(f"{source} holds no mesh: nothing in it has the type km:Mesh.")
        for entry in batch.entries():
            self._note(source, entry.kind, entry.name, entry.iri)
        self._shared.used |= intake.functions
        self._admit(batch, verbatim=True, amend=False)

    def delete(self, entry: Entry) -> None:
        """Remove a stored mesh or target, and the functions that only it used."""
        self._drop(entry)
        self.outcomes.append(Outcome(entry.kind, entry.name, "deleted"))

    def commit(self) -> None:
        """Publish the changes as the next revision, or raise all that speaks against them."""
        if self._violations:
            summary = "This breaks the rules for meshes and targets, so nothing was stored."
            raise InvalidMeshError(summary, self._violations)
        if self._conflicts and self._directory:
            summary = "Nothing was stored. Use --replace to overwrite what the base has."
            raise ConflictError(summary, self._conflicts)
        if (self._stage or self._shared.has_news) and (stage := self._staged()):
            self._shared.write(stage)
            profiles = self.before.profiles.changed(
                self._dropped, self._profiles, self.catalogue.width
            )
            stage.publish(
                self.before.iris.prefix,
                lambda revision: revision.remember(PROFILES, profiles.to_bytes()),
            )

    def close(self) -> None:
        """Let go of the old revision, and of whatever was not published."""
        if self._stage:
            self._stage.close()
        del self.before

    def _admit(self, batch: Batch, *, verbatim: bool, amend: bool) -> None:
        entries = sorted(batch.entries(), key=lambda entry: (entry.kind, natural_order(entry.name)))
        if self.before.by_iri:
            leaving = {rival.iri for entry in entries for rival in self._rivals(entry)}
            batch.meet(self.before.store, leaving | self._dropped)
        if violations := batch.check(self._name_of):
            self._violations += violations
            return
        self._shared.take_from(batch, replace=self.replace)
        changed = False
        for entry in entries:
            status = self._status(batch, entry, verbatim=verbatim, replace=self.replace or amend)
            self.outcomes.append(Outcome(entry.kind, entry.name, status))
            if self._keep:
                self.kept.append(self._read(batch.store, entry)[0])
            if status != "unchanged":
                self._take_in(batch, entry, verbatim=verbatim)
            if status in ("added", "replaced"):
                changed = True
            else:
                batch.store.remove_graph(entry.graph)
        if changed and (stage := self._staged()):
            stage.add(batch.nquads())

    def _status(self, batch: Batch, entry: Entry, *, verbatim: bool, replace: bool) -> Status:
        if not (rivals := self._rivals(entry)):
            return "added"
        read: Callable[[Store], object] = (
            (lambda store: descriptions.quads_in(store, entry.graph))
            if verbatim
            else (lambda store: self._read(store, entry)[0])
        )
        same_name = [fold(rival.name) for rival in rivals] == [fold(entry.name)]
        if same_name and read(batch.store) == read(self.before.store):
            return "unchanged"
        if not replace:
            for rival in rivals:
                clash = f"a different {rival.kind} named {quoted(rival.name)}"
                if fold(rival.name) != fold(entry.name):
                    clash += f", with the same IRI as {quoted(entry.name)}"
                self._conflicts.append(Problem(batch.source, f"The base has {clash}."))
            return "differs"
        for rival in rivals:
            self._drop(rival)
        if not verbatim:
            descriptions.carry_over(self.before.store, batch.store, entry.graph, self.before.iris)
        return "replaced"

    def _take_in(self, batch: Batch, entry: Entry, *, verbatim: bool) -> None:
        unplaced = self._shared.note_use(batch.store, entry)
        if entry.kind == "mesh":
            self._profiles.append(extraction.read_profile(batch.store, entry, self.catalogue))
            if verbatim and unplaced:
                mesh, _ = extraction.read_mesh(batch.store, entry, self.catalogue)
                self.catalogue.settle(unplaced, mesh.places())

    def _drop(self, entry: Entry) -> None:
        if entry.iri not in self._dropped:
            self._dropped.add(entry.iri)
            self._shared.note_release(entry)
            if stage := self._staged():
                stage.drop(entry.graph)

    def _staged(self) -> Stage | None:
        """Return the next revision, unless this write is a dry run or already refused."""
        if not self._directory or self._violations or self._conflicts:
            return None
        self._stage = self._stage or Stage(self._directory, self.before.revision)
        return self._stage

    def _note(self, source: str, kind: Kind, name: str, iri: str) -> None:
        """Refuse a name or an IRI that this write has had before."""
        for key, shown in (((kind, fold(name)), quoted(name)), (("", iri), f"<{iri}>")):
            if (first := self._sources.get(key)) is not None:
                where = source if first == source else f"{first} and {source}"
                raise InputError(f"The {kind} {shown} is given twice, in {where}. Rename one.")
            self._sources[key] = source

    def _rivals(self, entry: Entry) -> list[Entry]:
        """Return what the base has under the same name or the same IRI."""
        named = self.before.by_name.get((entry.kind, fold(entry.name)))
        return [
            rival for rival in dict.fromkeys([named, self.before.by_iri.get(entry.iri)]) if rival
        ]

    def _iri_for(self, kind: Kind, name: str) -> str:
        if stored := self.before.by_name.get((kind, fold(name))):
            return stored.iri
        iri = self.before.iris.named(kind, name)
        while iri in self.before.by_iri:
            iri += "()"  # A name's own brackets are escaped, so no name gives this IRI.
        return iri

    def _read(self, store: Store, entry: Entry) -> tuple[Mesh | Target, extraction.Nodes]:
        read = extraction.read_mesh if entry.kind == "mesh" else extraction.read_target
        return read(store, entry, self.catalogue)

    def _name_of(self, iri: str) -> str | None:
        if iri in self.catalogue:
            return self.catalogue.name(iri)
        return stored.name if (stored := self.before.by_iri.get(iri)) else None

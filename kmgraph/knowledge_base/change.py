"""What every write has in common: the one SHACL gate, the history and the next revision."""

from collections.abc import Callable, Collection, Container, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from kmgraph.errors import InvalidMeshError, Problem
from kmgraph.graph import extraction, history, triples
from kmgraph.graph.batch import Batch
from kmgraph.graph.dataset import Entry, Kind, Store
from kmgraph.graph.functions import functions_in, record_functions
from kmgraph.graph.own_shapes import OwnShapes
from kmgraph.graph.revisions import Revision
from kmgraph.graph.staging import Stage
from kmgraph.knowledge_base.snapshot import PROFILES, Snapshot
from kmgraph.model.catalogue import Catalogue, Function
from kmgraph.model.names import fold
from kmgraph.model.profiles import Profile

Status = Literal["added", "replaced", "unchanged", "differs", "deleted"]

Share = Callable[[Snapshot, Revision, Collection[str]], None]
"""Stores a revision in a server, given the state before it and the graphs that may differ."""


@dataclass(frozen=True)
class Outcome:
    """What a write does to one mesh or target, and the `version` that it met, if one differed.

    Only a dry run ends with one that `differs`.
    """

    kind: Kind | Literal["graph"]
    name: str
    status: Status
    version: str | None = None


class Change:
    """The way from one snapshot to the next. Without a `directory`, it is only checked."""

    def __init__(
        self, before: Snapshot, directory: Path | None, share: Share | None = None
    ) -> None:
        self.before, self.directory, self._share = before, directory, share
        self.touched: set[str] = set()
        """The graphs that this write may change, apart from that of the functions."""
        self.catalogue = Catalogue(before.catalogue)
        self.functions: set[str] = set()
        """The IRIs of the functions that this write uses or describes."""
        self.outcomes: list[Outcome] = []
        self.violations: list[Problem] = []
        self.dropped: dict[str, Entry] = {}
        self.lost_graphs: dict[str, bool] = {}
        """The other graphs that this write empties (False) or replaces (True)."""
        self._known = before.catalogue
        self._stage: Stage | None = None
        self._past: list[Entry] = []
        self._taken: set[str] = set()
        self._profiles: list[Profile] = []
        self._released: set[str] = set()

    @property
    def is_staged(self) -> bool:
        """Whether anything was changed yet."""
        return self._stage is not None

    @property
    def stage(self) -> Stage:
        """The next revision, which is started when it is first needed."""
        if self.directory is None:
            raise RuntimeError("A dry run has no stage.")
        self._stage = self._stage or Stage(self.directory, self.before.revision)
        return self._stage

    @cached_property
    def own_shapes(self) -> OwnShapes:
        """The users' shapes that this write is held to: the base's, unless others are set."""
        return OwnShapes(self.before.store, self.before.iris)

    @property
    def new_functions(self) -> list[Function]:
        """The functions that this write brings to the base."""
        return [f for f in self.catalogue if f.iri in self.functions and f.iri not in self._known]

    def passes(self, batch: Batch, others: Store | None, leaving: Container[str]) -> bool:
        """Check a batch against the shapes, beside the `others` that are not `leaving`."""
        if others is not None:
            batch.meet(others, leaving)
        found = batch.check(self.name_of)
        self.violations += found
        return not found

    def take_in(self, store: Store, entry: Entry, *, place_functions: bool) -> bytes:
        """Note a mesh or target that passed, and return the N-Quads that derive from it."""
        self._taken.add(entry.iri)
        self.own_shapes.note(store, entry, self.name_of)
        has_news = len(self.catalogue) > len(self._known)
        used = functions_in(store, entry.graph) - self.functions if has_news else set()
        self.functions |= used
        if entry.kind != "mesh":
            return b""
        if place_functions and has_news:
            new = (iri for iri in functions_in(store, entry.graph) if iri not in self._known)
            if unplaced := [iri for iri in new if not self.catalogue[iri].modules]:
                mesh, _ = extraction.read_mesh(store, entry, self.catalogue)
                self.catalogue.settle(unplaced, mesh.places())
        layers = extraction.read_layers(store, entry)
        self._profiles.append(extraction.read_profile(store, entry, self.catalogue, layers))
        return triples.layer_quads(entry, layers).encode()

    def release(self, entry: Entry, *, remember: bool = True) -> None:
        """Note that a stored mesh or target goes, and whether the history is to keep it."""
        self.dropped[entry.iri] = entry
        if remember:
            self._past.append(entry)
            self.reconsider(functions_in(self.before.store, entry.graph))

    def reconsider(self, functions: Iterable[str]) -> None:
        """Have some functions removed at the end, unless something uses them then."""
        self._released.update(functions)

    def iri_for(self, kind: Kind, name: str) -> str:
        """Return the IRI that a mesh or target of this name has, or would get."""
        if stored := self.before.by_name.get((kind, fold(name))):
            return stored.iri
        iri = self.before.iris.named(kind, name)
        while iri in self.before.by_iri:
            iri += "()"  # A name's own brackets are escaped, so no name gives this IRI.
        return iri

    def refuse_violations(self) -> None:
        """Raise `InvalidMeshError` if any batch failed."""
        self.violations += self.own_shapes.violations(self.name_of)
        if self.violations:
            summary = "This breaks the rules for meshes and targets, so nothing was stored."
            raise InvalidMeshError(summary, self.violations)

    def publish(self) -> None:
        """Make the stage the current revision, with its function records, history and arrays."""
        self.refuse_violations()
        before, catalogue = self.before, self.catalogue
        renamed = {old.iri for old in self._known if catalogue[old.iri] != old}
        kept = self.functions | renamed
        record_functions(self.stage.store(), before.iris, catalogue, kept, self._released)
        profiles = before.unjoined.changed(self.dropped, self._profiles, catalogue.width)
        gone = {entry: entry.iri in self._taken for entry in self._past}

        def prepare(revision: Revision) -> None:
            history.write(revision, before.store, before.iris, gone, self.lost_graphs)
            revision.remember(PROFILES, profiles.to_bytes())
            if self._share:
                self._share(before, revision, self.touched | {before.iris.functions.value})

        self.stage.publish(before.iris.prefix, prepare)

    def close(self) -> None:
        """Let go of the old revision, and of whatever was not published."""
        if self._stage:
            self._stage.close()
        del self.before

    def name_of(self, iri: str) -> str | None:
        """Return what to call a function, mesh or target in a message."""
        if iri in self.catalogue:
            return self.catalogue.name(iri)
        return stored.name if (stored := self.before.by_iri.get(iri)) else None

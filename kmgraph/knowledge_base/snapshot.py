"""A base at one moment, with what has been computed from it."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, cast
from zipfile import BadZipFile

from kmgraph.errors import NotFoundError
from kmgraph.graph import descriptions, extraction
from kmgraph.graph.dataset import Entry, Kind, Store, entries
from kmgraph.graph.functions import is_in_a_mesh, read_catalogue
from kmgraph.graph.graphs import all_names
from kmgraph.graph.links import read_links
from kmgraph.graph.revisions import Revision
from kmgraph.graph.vocabulary import Iris, local_name
from kmgraph.model.catalogue import Catalogue, Function
from kmgraph.model.joins import Joins
from kmgraph.model.link import Link
from kmgraph.model.mesh import Mesh
from kmgraph.model.names import did_you_mean, fold, natural_order, nearest, quoted
from kmgraph.model.profiles import Profiles
from kmgraph.model.scorecard import Attributes
from kmgraph.model.target import Target

PROFILES = "profiles.npz"


class Snapshot:
    """One revision, for reading. Without a revision it is a base that has no content yet."""

    def __init__(self, iris: Iris, revision: Revision | None = None) -> None:
        self.iris, self.revision = iris, revision
        self._values: dict[str, Any] = {}
        self._locks: dict[str, threading.Lock] = {}

    @cached_property
    def store(self) -> Store:
        """The RDF store, which is the only truth. All else here derives from it."""
        return self.revision.store if self.revision else Store()

    @cached_property
    def catalogue(self) -> Catalogue:
        """The functions."""
        return read_catalogue(self.store, self.iris)

    @cached_property
    def links(self) -> list[Link]:
        """The links, of every status."""
        return read_links(self.store, self.iris)

    @cached_property
    def joins(self) -> Joins:
        """The functions that count as one."""
        return Joins(self.catalogue, self.links)

    @cached_property
    def ontologies(self) -> dict[str, str]:
        """The graph of each loaded ontology, keyed by the ontology's name."""
        start = self.iris.ontology("")
        names = (name for name in all_names(self.store) if name.startswith(start))
        return {local_name(name): name for name in sorted(names)}

    @cached_property
    def profiles(self) -> Profiles:
        """The meshes as the measures see them, with each function in its `joins.column`."""
        joined = (function for join in self.joins.all for function in join.functions)
        return self.unjoined.joined({f.position: self.joins.column(f) for f in joined})

    @property
    def unjoined(self) -> Profiles:
        """The meshes as arrays, with each function in the column of its own `position`."""
        return self.cached(PROFILES, self._extract, Profiles.to_bytes, Profiles.from_bytes)

    @cached_property
    def meshes(self) -> list[Entry]:
        """The meshes, in the order of their names and of the rows of `profiles`."""
        profiles = self.unjoined
        columns = zip(profiles.names, profiles.iris, profiles.graphs, strict=True)
        return [Entry("mesh", *fields) for fields in columns]

    @cached_property
    def targets(self) -> list[Entry]:
        """The saved targets, in the order of their names."""
        return sorted(entries(self.store, "target"), key=lambda entry: natural_order(entry.name))

    @cached_property
    def by_name(self) -> dict[tuple[Kind, str], Entry]:
        """Meshes and targets, keyed by kind and folded name."""
        return {(entry.kind, fold(entry.name)): entry for entry in self.meshes + self.targets}

    @cached_property
    def by_iri(self) -> dict[str, Entry]:
        """Meshes and targets, keyed by IRI."""
        return {entry.iri: entry for entry in self.meshes + self.targets}

    @cached_property
    def by_graph(self) -> dict[str, Entry]:
        """Meshes and targets, keyed by the IRI of their graph."""
        return {entry.graph_iri: entry for entry in self.meshes + self.targets}

    def is_rated(self, function: Function | None) -> bool:
        """Say whether some mesh lists a function or one joined to it, and not only a target."""
        return function is not None and (
            self.joins.column(function) in self.profiles.used
            or is_in_a_mesh(self.store, function.iri)
        )

    def version(self, entry: Entry) -> str:
        """Return what tells this state of a mesh or target from every other."""
        return descriptions.version(self.store, entry.graph)

    def find(self, kind: Kind, name: str) -> Entry:
        """Return the mesh or target of that name. Raises `NotFoundError`, with the nearest."""
        if entry := self.by_name.get((kind, fold(name))):
            return entry
        names = [entry.name for entry in (self.meshes if kind == "mesh" else self.targets)]
        hint = did_you_mean(nearest(name, names)) if names else " It has none yet."
        raise NotFoundError(f"The base has no {kind} named {quoted(name)}.{hint}")

    def find_all(self, kind: Kind, names: str | Sequence[str]) -> list[Entry]:
        """Like `find` for several names. Each entry comes once."""
        names = [names] if isinstance(names, str) else names
        return list(dict.fromkeys(self.find(kind, name) for name in names))

    def chosen(self, meshes: str | Sequence[str], targets: str | Sequence[str]) -> list[Entry]:
        """Return the meshes, then the targets, of those names."""
        return self.find_all("mesh", meshes) + self.find_all("target", targets)

    def mesh(self, entry: Entry) -> Mesh:
        """Read a whole mesh."""
        return extraction.read_mesh(self.store, entry, self.catalogue)[0]

    def attributes(self, entry: Entry) -> Attributes:
        """Read a mesh's attributes."""
        return extraction.read_attributes(self.store, entry)[0]

    def target(self, entry: Entry) -> Target:
        """Read a saved target."""
        return extraction.read_target(self.store, entry, self.catalogue)[0]

    def has_cached(self, name: str) -> bool:
        """Say whether `cached` has a value at hand."""
        return name in self._values or bool(self.revision and (self.revision.cache / name).exists())

    def cached[Value](
        self,
        name: str,
        compute: Callable[[], Value],
        dump: Callable[[Value], bytes],
        load: Callable[[bytes], Value],
    ) -> Value:
        """Return a value that is computed once for this revision, and kept on disk as `name`."""
        with self._locks.setdefault(name, threading.Lock()):
            if name not in self._values and self.revision:
                with suppress(OSError, ValueError, EOFError, BadZipFile):
                    self._values[name] = load((self.revision.cache / name).read_bytes())
            if name not in self._values:
                self._values[name] = compute()
                if self.revision:
                    self.revision.remember(name, dump(self._values[name]))
            return cast(Value, self._values[name])

    def _extract(self) -> Profiles:
        store = self.store
        found = [
            extraction.read_profile(
                store, mesh, self.catalogue, extraction.read_layers(store, mesh)
            )
            for mesh in entries(store, "mesh")
        ]
        return Profiles.empty().changed((), found, self.catalogue.width)

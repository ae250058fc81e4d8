"""Files to ontologies, with the imports that can be found without the network."""

import hashlib
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from pathlib import Path, PurePath
from typing import Any, NamedTuple
from urllib.parse import unquote

import pyoxigraph as ox

from kmgraph.errors import InputError
from kmgraph.file import File
from kmgraph.graph.ontologies import catalog, source
from kmgraph.graph.ontologies.scheme import scheme_quads
from kmgraph.graph.vocabulary import TYPE, below, term
from kmgraph.model.concept import Concept
from kmgraph.model.names import fold, tidy


@dataclass(frozen=True)
class Ontology:
    """One file's distinct triples, in the default graph, with blank nodes that are its own.

    `name` is the file's stem. `iri` is that of its `owl:Ontology`, or else of its SKOS scheme.
    Other ontologies may import it by that, or by its `version_iri`.
    """

    name: str
    iri: str | None
    source: File
    quads: tuple[ox.Quad, ...] = field(repr=False)
    version_iri: str | None = None
    imports: tuple[str, ...] = ()


class Header(NamedTuple):
    """An ontology's IRI, that of its version, and those that it imports."""

    iri: str | None
    version: str | None
    imports: tuple[str, ...]


@dataclass(frozen=True)
class Unresolved:
    """An import of the ontology named `importer` that was not found, and why."""

    iri: str
    importer: str
    reason: str


@dataclass(frozen=True)
class Loaded:
    """The ontologies of the files given, in their order, and then those that a catalog added."""

    ontologies: tuple[Ontology, ...]
    unresolved: tuple[Unresolved, ...]


def read_ontologies(
    files: Sequence[File],
    *,
    prefix: str,
    beside: Path | None,
    loaded: Container[str] = (),
    read_taxonomy: Callable[[File], Sequence[Concept]] | None = None,
) -> Loaded:
    """Return the ontologies in some files, and what they import.

    An import is looked for among `files`, then among the IRIs that are `loaded` already, then in
    the catalog in or above the folder `beside`. Give no folder for uploads. A file that is not RDF
    goes to `read_taxonomy`, and becomes a SKOS scheme under `prefix`.

    Raises `InputError` if one of `files` is damaged, empty or past a limit.
    """
    catalogs = [file for file in files if PurePath(file.name).name == catalog.NAME]
    shelf = _Shelf(prefix, beside, [catalog.read_catalog(file) for file in catalogs])
    for file in files:
        if file in catalogs:
            continue
        if file.extension in source.EXTENSIONS:
            shelf.add(file)
        elif read_taxonomy:
            shelf.add(file, read_taxonomy(file))
        else:
            raise InputError(f"{file.name} is no .ttl, .rdf, .owl, .owx, .nt or .jsonld file.")
    if not shelf.ontologies:
        raise InputError("No ontology was given. A catalog only says where imports are kept.")
    unresolved = []
    for ontology in shelf.ontologies:  # The list grows as imports are found.
        for iri in ontology.imports:
            if shelf.holds(iri) or is_among(iri, loaded):
                continue
            try:
                shelf.add(shelf.find(iri))
            except InputError as error:
                unresolved.append(Unresolved(iri, ontology.name, tidy(str(error))))
    return Loaded(tuple(shelf.ontologies), tuple(unresolved))


def is_among(iri: str, loaded: Container[str]) -> bool:
    """Say whether an import is one of some IRIs, with or without a last slash or hash."""
    return any(spelling in loaded for spelling in _spellings(iri))


class _Shelf:
    """The ontologies read so far."""

    def __init__(self, prefix: str, beside: Path | None, given: list[catalog.Catalog]) -> None:
        self.ontologies: list[Ontology] = []
        self._prefix, self._beside, self._given = prefix, beside, given

    def add(self, file: File, taxonomy: Sequence[Concept] | None = None) -> None:
        """Read a file, unless one with the same content is here."""
        if any(file.content == other.source.content for other in self.ontologies):
            return
        stem, taken = tidy(file.stem) or "ontology", {fold(o.name) for o in self.ontologies}
        names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        name = next(name for name in names if fold(name) not in taken)
        base = below(self._prefix, "ontology", fold(name))
        quads = source.parse(file, base) if taxonomy is None else scheme_quads(base, name, taxonomy)
        self.ontologies.append(_described(name, file, _own(quads, base.encode() + file.content)))

    def holds(self, iri: str) -> bool:
        """Whether an import is here: by IRI, by a given catalog, or as a file without an IRI."""
        spellings = _spellings(iri)
        listed = {_file_name(given.place(iri)) for given in self._given}
        return any(
            other.iri in spellings
            or other.version_iri in spellings
            or (name := PurePath(other.source.name).name) in listed
            or (other.iri is None and name == _file_name(iri))
            for other in self.ontologies
        )

    def find(self, iri: str) -> File:
        """Return the file that the catalog on disk has for an import, or raise `InputError`."""
        for spelling in _spellings(iri):
            if self._catalog and self._catalog.place(spelling):
                return self._catalog.open(spelling)
        raise InputError("No file given with it has this IRI, and imports are never fetched.")

    @cached_property
    def _catalog(self) -> catalog.Catalog | None:
        return catalog.find_catalog(self._beside) if self._beside else None


def _spellings(iri: str) -> tuple[str, ...]:
    bare = iri.rstrip("/#")
    return iri, bare, f"{bare}/", f"{bare}#"


def _file_name(address: str) -> str:
    return unquote(address.rpartition("/")[2])


def _own(quads: Iterable[ox.Quad], identity: bytes) -> tuple[ox.Quad, ...]:
    """Drop graphs and repeats, and name blank nodes alike on each reading but unlike any others."""
    mark = hashlib.sha256(identity).hexdigest()[:16]
    blanks: dict[ox.BlankNode, ox.BlankNode] = {}

    def own(node: Any) -> Any:
        if isinstance(node, ox.BlankNode):
            return blanks.setdefault(node, ox.BlankNode(f"o{mark}n{len(blanks)}"))
        return node

    return tuple(dict.fromkeys(ox.Quad(own(s), p, own(o)) for s, p, o, _ in quads))


def _described(name: str, file: File, quads: tuple[ox.Quad, ...]) -> Ontology:
    if not quads:
        raise InputError(f"{file.name} holds no triples, so it is no ontology.")
    return Ontology(name, (found := header(quads)).iri, file, quads, found.version, found.imports)


def header(quads: Sequence[ox.Quad]) -> Header:
    """Return what an ontology's triples say about the ontology itself."""

    def having(predicate: ox.NamedNode) -> list[ox.Quad]:
        return [q for q in quads if q.predicate == predicate and isinstance(q.object, ox.NamedNode)]

    imports = tuple(dict.fromkeys(value.value for _, _, value, _ in having(term("owl:imports"))))
    typed = having(TYPE)
    declared = [
        quad.subject.value
        for kind in (term("owl:Ontology"), term("skos:ConceptScheme"))
        for quad in typed
        if quad.object == kind and isinstance(quad.subject, ox.NamedNode)
    ]
    # Some files also declare the ontologies that they import.
    iri = min(declared, key=imports.__contains__, default=None)
    versions = (o.value for s, _, o, _ in having(term("owl:versionIRI")) if s.value == iri)
    return Header(iri, next(versions, None), imports)

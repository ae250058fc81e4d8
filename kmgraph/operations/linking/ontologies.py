"""Add, list and remove ontologies."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Any, Literal

from kmgraph.errors import ConflictError, InputError, NotFoundError
from kmgraph.file import File
from kmgraph.formats.sssom import read_sssom
from kmgraph.formats.taxonomy import read_taxonomy
from kmgraph.graph.ontologies import Unresolved, catalog, read_ontologies, stored
from kmgraph.graph.ontologies.reading import is_among
from kmgraph.graph.vocabulary import KM, local_name, packaged
from kmgraph.knowledge_base import KnowledgeBase, Outcome, Snapshot
from kmgraph.model.link import Link
from kmgraph.model.names import did_you_mean, fold, nearest, quoted, tidy
from kmgraph.operations.linking.exchange import files_in, plan_for
from kmgraph.operations.sources import Sources
from kmgraph.operations.vocabulary import vocabulary
from kmgraph.progress import Progress, silent

SHIPPED = {"isa95": "isa95.ttl", "iof-alignment": "iof.ttl"}
"""The ontologies that come with kmgraph, and their files."""

OWN_ONTOLOGY = KM.removesuffix("#")


@dataclass(frozen=True)
class ListedOntology:
    """A loaded ontology. `links` counts the confirmed links to its terms.

    `unresolved` has the IRIs that it imports and that no loaded ontology has.
    """

    name: str
    title: str
    description: str
    iri: str | None
    graph: str
    triples: int
    terms: int
    links: int
    unresolved: tuple[str, ...]


@dataclass(frozen=True)
class AddedOntology:
    """What became of one ontology."""

    name: str
    status: Literal["added", "replaced", "unchanged"]
    iri: str | None
    triples: int
    terms: int


@dataclass(frozen=True)
class AddedOntologies:
    """The ontologies of the files given and of their imports, and the imports not found."""

    ontologies: tuple[AddedOntology, ...]
    unresolved: tuple[Unresolved, ...]
    notices: tuple[str, ...]


def ontology_add(
    base: KnowledgeBase,
    files: Sources = (),
    *,
    shipped: Sequence[str] = (),
    name: str | None = None,
    replace: bool = False,
    progress: Progress = silent,
) -> AddedOntologies:
    """Load OWL, SKOS or a taxonomy in a sheet, with the imports that are found offline.

    Each is named after its file, unless one file is given a `name`. One that differs from the
    loaded one of that name needs `replace`, and the old one goes to the history.

    `shipped` names ontologies that come with kmgraph: `isa95` and `iof-alignment`. In the example
    base, `isa95` also brings the example's model-labelled links, which merge no functions.
    """
    base.check_writable()
    given: list[Any] = list(files) if isinstance(files, list | tuple) else [files]
    if url := next((f for f in given if isinstance(f, str) and "://" in f), None):
        raise InputError(f"kmgraph never fetches an ontology. Download {url}, and add that file.")
    by_name = [f for f in given if isinstance(f, str) and f in SHIPPED and not Path(f).is_file()]
    given = [source for source in given if source not in by_name]
    shipped = [*([shipped] if isinstance(shipped, str) else shipped), *by_name]
    sources = _renamed([*files_in(given), *map(_shipped, shipped)], name)
    paths = [Path(source) for source in given if isinstance(source, str | os.PathLike)]
    progress("Reading", 0, 0)
    loaded = read_ontologies(
        sources,
        prefix=base.snapshot().iris.prefix,
        beside=paths[0].absolute().parent if paths else None,
        loaded=_loaded_iris(base.snapshot(), but={fold(file.stem) for file in sources}),
        read_taxonomy=read_taxonomy,
    )
    statuses: dict[str, Any] = {}
    notices = []
    with base.rewrite() as rewrite:
        before = rewrite.before
        names = {fold(known): known for known in before.ontologies}
        for done, ontology in enumerate(loaded.ontologies):
            progress("Storing", done, len(loaded.ontologies))
            own = names.get(fold(ontology.name), ontology.name)
            arriving = stored.Arriving(ontology, graph := before.iris.ontology(own))
            statuses[own] = "replaced" if own in before.ontologies else "added"
            if own in before.ontologies and arriving.is_in(before.store):
                statuses[own] = "unchanged"
            elif own in before.ontologies and not replace:
                raise ConflictError(
                    f"The base has a different ontology named {quoted(own)}, so nothing was "
                    "stored. Use --replace to put this one in its place, or --name to keep both."
                )
            else:
                rewrite.put_back(graph, arriving.nquads())
        if "isa95" in shipped and (links := _example_links(before)):
            rewrite.put_links(links)
            notices.append(
                f"The example's functions got {len(links)} links to it. "
                "They are model-labelled: no expert has checked them."
            )
    now = {row.name: row for row in ontology_list(base) if row.name in statuses}
    added = [
        AddedOntology(own, status, row.iri, row.triples, row.terms)
        for own, status in statuses.items()
        if (row := now.get(own))
    ]
    notices += _stranded(before, base.snapshot())
    return AddedOntologies(tuple(added), loaded.unresolved, tuple(notices))


def ontology_list(base: KnowledgeBase) -> list[ListedOntology]:
    """List the loaded ontologies."""
    snapshot = base.snapshot()
    loaded, known = _loaded_iris(snapshot), vocabulary(snapshot)
    confirmed = [link for link in snapshot.links if link.status == "confirmed"]
    found = []
    for name, graph in snapshot.ontologies.items():
        about = stored.about(snapshot.store, graph)
        terms = {term.iri for term in known.ontologies[name]}
        found.append(
            ListedOntology(
                name,
                about.title,
                about.description,
                about.header.iri,
                graph,
                len(stored.triples(snapshot.store, graph)),
                len(terms),
                sum(link.subject in terms or link.object in terms for link in confirmed),
                tuple(iri for iri in about.header.imports if not is_among(iri, loaded)),
            )
        )
    return found


def ontology_remove(base: KnowledgeBase, names: str | Sequence[str]) -> list[Outcome]:
    """Move ontologies to the history. Links to their terms stay, and still join functions.

    Each outcome has the name under which `recover` brings the ontology back.
    """
    if not (names := [names] if isinstance(names, str) else names):
        raise InputError("Name the ontologies to remove.")
    with base.rewrite() as rewrite:
        before = rewrite.before
        graphs = dict.fromkeys(before.ontologies[find_ontology(before, name)] for name in names)
        for graph in graphs:
            rewrite.drop(graph)
    return [Outcome("graph", graph.removeprefix(before.iris.prefix), "deleted") for graph in graphs]


def find_ontology(snapshot: Snapshot, name: str | None) -> str:
    """Return a loaded ontology's name as it is kept. Without a name, that of the only one."""
    names = list(snapshot.ontologies)
    if not names:
        raise NotFoundError("The base has no ontology yet. Add a file, or the shipped isa95.")
    if name is None and names[1:]:
        raise InputError(f"Name one of the ontologies: {', '.join(map(quoted, names))}.")
    if found := [own for own in names if name is None or fold(own) == fold(name)]:
        return name if name in found else found[0]
    hint = did_you_mean(nearest(name or "", names) or names[:10])
    raise NotFoundError(f"The base has no ontology named {quoted(name or '')}.{hint}")


def _loaded_iris(snapshot: Snapshot, *, but: set[str] | None = None) -> set[str]:
    """Return the IRIs by which the loaded ontologies can be imported."""
    graphs = (g for name, g in snapshot.ontologies.items() if fold(name) not in (but or ()))
    headers = (stored.about(snapshot.store, graph).header for graph in graphs)
    return {OWN_ONTOLOGY, *(iri for h in headers for iri in (h.iri, h.version) if iri)}


def _renamed(files: list[File], name: str | None) -> list[File]:
    if not files:
        raise InputError(f"Give a file, or a shipped ontology's name: {' or '.join(SHIPPED)}.")
    if not name:
        return files
    catalogs = [file for file in files if PurePath(file.name).name == catalog.NAME]
    [file, *others] = [file for file in files if file not in catalogs] or catalogs
    if others or "/" in name or not tidy(name).strip("."):
        raise InputError("A name is for one file, and is not blank and has no slash.")
    return [File(f"{tidy(name)}.{file.extension or 'owl'}", file.content), *catalogs]


def _shipped(name: str) -> File:
    if name not in SHIPPED:
        raise NotFoundError(f"kmgraph ships {' and '.join(SHIPPED)}, and no {quoted(name)}.")
    return File(f"{name}.ttl", _alignment(SHIPPED[name]).content)


def _alignment(name: str) -> File:
    return File.read(packaged("ontology/alignments", name)[0])


def _example_links(snapshot: Snapshot) -> list[Link]:
    """Return the example's links that a base lacks, if it has all of the example's functions."""
    iris = {fold(function.name): function.iri for function in snapshot.catalogue}
    links = [
        replace(link, subject=iris.get(local_name(link.subject), ""))
        for link in read_sssom(_alignment("example-links.sssom.tsv")).links
    ]
    if not all(link.subject for link in links):
        return []
    linked = {iri for link in snapshot.links for iri in (link.subject, link.object)}
    # An exact link to a term that has links already could merge functions unseen.
    harmless = (link for link in links if link.relation != "exact" or link.object not in linked)
    return plan_for(snapshot, harmless, replace=False).stored


def _stranded(before: Snapshot, after: Snapshot) -> list[str]:
    """Return a notice if links lead to terms that a new edition lacks."""
    if not before.links or not before.ontologies:
        return []
    lost = vocabulary(before).terms.keys() - vocabulary(after).terms.keys()
    count = sum(link.subject in lost or link.object in lost for link in after.links)
    return [f"Links to terms that the new edition lacks, which are kept: {count:,}."] * bool(count)

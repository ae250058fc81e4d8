"""The ends of links: what a name or an IRI means, and what to call an IRI."""

import re
from dataclasses import dataclass
from typing import Literal

from kmgraph.errors import InputError, NotFoundError, Problem
from kmgraph.graph.extraction import read_mesh
from kmgraph.graph.links import as_point, end_node
from kmgraph.graph.vocabulary import PREFIXES, local_name
from kmgraph.knowledge_base import Snapshot
from kmgraph.model.catalogue import Mention
from kmgraph.model.names import SEPARATOR, did_you_mean, fold, nearest, quoted, split, tidy
from kmgraph.operations.vocabulary import terms_named, vocabulary

_IRI = re.compile(r"<?([A-Za-z][A-Za-z0-9+.-]*:\S+?|https?://.*?)>?")
_SCHEMES = "urn", "tag", "mailto"


@dataclass(frozen=True, slots=True)
class End:
    """One end of a link. `place` is a function's modules, a point's mesh or a term's ontology.

    It is `unknown` if the base holds nothing with that IRI.
    """

    iri: str
    kind: Literal["function", "term", "mesh", "point", "unknown"]
    name: str
    place: str = ""


def end_at(snapshot: Snapshot, iri: str) -> End:
    """Describe an IRI. Raises `InputError` if it is none."""
    if iri in (catalogue := snapshot.catalogue):
        return End(iri, "function", catalogue.name(iri), SEPARATOR.join(catalogue[iri].modules))
    if term := (known := vocabulary(snapshot)).terms.get(iri):
        return End(iri, "term", term.name, known.homes[iri])
    if (entry := snapshot.by_iri.get(iri)) and entry.kind == "mesh":
        return End(iri, "mesh", entry.name)
    if (point := as_point(snapshot.store, iri)) and (entry := snapshot.by_iri.get(point[0])):
        return End(iri, "point", f"{entry.name}{SEPARATOR}{point[1]}", entry.name)
    return End(iri, "unknown", iri)


def find_ends(snapshot: Snapshot, subject: str, object: str) -> tuple[End, End]:
    """Return the two things that a user named. The second is never the first, if another fits."""
    start = find_end(snapshot, subject)
    fitting = [*_own(snapshot, object), *_terms(snapshot, object)]
    if not (others := [iri for iri in fitting if iri != start.iri]):
        others = fitting or [_any_iri(snapshot, object)]
    end = _one(snapshot, object, others)
    if end == start:
        raise InputError(f"Both ends are {quoted(start.name)}. A link joins two different things.")
    return start, end


def find_end(snapshot: Snapshot, name: str) -> End:
    """Return the function, mesh, point (as `Mesh > label`) or term of a name, or else any IRI."""
    fitting = _own(snapshot, name) or _terms(snapshot, name) or [_any_iri(snapshot, name)]
    return _one(snapshot, name, fitting)


def find_term(snapshot: Snapshot, name: str) -> str:
    """Return the IRI of the one loaded term with a name. Raises `NotFoundError` or `InputError`."""
    if not (fitting := _terms(snapshot, name)):
        hint = did_you_mean(nearest(name, _term_names(snapshot)))
        raise NotFoundError(f"No loaded ontology has a term named {quoted(name)}.{hint}")
    return _one(snapshot, name, fitting).iri


def _own(snapshot: Snapshot, name: str) -> list[str]:
    """Return the IRIs of the function, or else the mesh or the points, that a name fits."""
    catalogue, (first, *rest) = snapshot.catalogue, split(name)
    mesh = snapshot.by_name.get(("mesh", fold(first)))
    if mesh and rest and all(fold(function.name) != fold(name) for function in catalogue):
        whole, nodes = read_mesh(snapshot.store, mesh, catalogue)
        wanted = [*map(fold, rest)]
        points = [
            nodes["point", point.id].value
            for point in whole.points
            if [*map(fold, (*whole.modules.get(point.id, ()), point.label))][-len(rest) :] == wanted
            or rest == [point.id]
        ]
        if points:
            return points
        if not any(fold(first) in map(fold, f.modules) for f in catalogue):
            raise NotFoundError(f"{quoted(mesh.name)} has no point {quoted(SEPARATOR.join(rest))}.")
    if function := catalogue.find([Mention(tidy(name))])[0]:
        return [function.iri]
    mesh = snapshot.by_name.get(("mesh", fold(name)))
    return [mesh.iri] if mesh else []


def _terms(snapshot: Snapshot, name: str) -> list[str]:
    """Return the IRIs of the terms that a name fits, also as `ontology:LocalName`."""
    if found := terms_named(snapshot, name):
        return [term.iri for term in found]
    prefix, _, local = fold(name).partition(":")
    ontologies = vocabulary(snapshot).ontologies
    terms = (term for own in ontologies if fold(own) == prefix for term in ontologies[own])
    return [term.iri for term in terms if local in (fold(local_name(term.iri)), fold(term.name))]


def _any_iri(snapshot: Snapshot, name: str) -> str:
    """Return a name as an IRI. One like `isa95:Acounting` is a slip, unless it is in brackets."""
    asked = name
    if given := _IRI.fullmatch(name.strip()):
        prefix, _, asked = (iri := given[1]).partition(":")
        if prefix in PREFIXES:
            return end_node(PREFIXES[prefix] + asked).value
        is_whole = given[0][0] == "<" or asked.startswith("//") or prefix in _SCHEMES
        linked = (end for link in snapshot.links for end in (link.subject, link.object))
        if is_whole or iri in linked or end_at(snapshot, iri).kind != "unknown":
            return end_node(iri).value
    names = [*(f.name for f in snapshot.catalogue), *snapshot.unjoined.names]
    hint = did_you_mean(nearest(asked, dict.fromkeys([*names, *_term_names(snapshot)])))
    raise NotFoundError(
        f"The base has no function, mesh or term named {quoted(name)}, "
        f"and that is no full IRI.{hint}"
    )


def _term_names(snapshot: Snapshot) -> list[str]:
    return list(dict.fromkeys(term.name for term in vocabulary(snapshot).terms.values()))


def _one(snapshot: Snapshot, name: str, iris: list[str]) -> End:
    first, *others = ends = [end_at(snapshot, iri) for iri in dict.fromkeys(iris)]
    if others:
        raise InputError(
            f"{quoted(name)} fits several things. Give the IRI of the one you mean.",
            [Problem(end.iri, f"a {end.kind}{end.place and ' of '}{end.place}") for end in ends],
        )
    return first

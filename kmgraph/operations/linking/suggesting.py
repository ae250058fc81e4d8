"""Suggest links that nobody has decided on yet."""

import math
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from kmgraph import matching
from kmgraph.display import Table, Tabular
from kmgraph.errors import InputError
from kmgraph.graph.ontologies import concepts
from kmgraph.knowledge_base import KnowledgeBase, Snapshot
from kmgraph.matching.suggestion import one_to_one
from kmgraph.model.concept import Concept
from kmgraph.model.link import Link, Relation
from kmgraph.operations.linking.ends import End, end_at
from kmgraph.operations.linking.links import by_pair
from kmgraph.operations.linking.merges import Merge, merge_of
from kmgraph.operations.linking.ontologies import find_ontology
from kmgraph.operations.linking.terms import listed_term
from kmgraph.operations.target_terms import stands_for_term
from kmgraph.operations.vocabulary import as_concept, vocabulary
from kmgraph.progress import Progress, silent

Model = Annotated[str | os.PathLike[str] | None, "local"]
"""A hub name or a folder. Like every `local` parameter, it is not offered over HTTP."""

_MOST_CANDIDATES = 50
_STEP = 5
_REMEMBERED = 6
_matched: dict[object, list[matching.Match]] = {}
"""The latest matches by their whole input, which does not change while links are reviewed."""


@dataclass(frozen=True, slots=True)
class Suggestion:
    """A link worth a look. `score` orders pairs, and is not a probability.

    `best` marks the pairs of a one-to-one alignment. `merge` has the functions that would count
    as one if it were confirmed as exact. `definition` is the object's.
    """

    subject: End
    object: End
    relation: Relation
    score: float
    reason: str
    best: bool
    merge: Merge | None
    definition: str


@dataclass(frozen=True)
class Suggestions(Tabular):
    """Each subject's candidates, best first, starting with the subject that has the best."""

    suggestions: tuple[Suggestion, ...]
    used_model: bool

    def table(self) -> Table:
        """Return a row for each suggestion."""
        header = ["Subject", "Candidate", "In", "Score", "Reason", "Would merge"]
        return [*header, "Subject IRI", "Candidate IRI"], (
            [
                *(row.subject.name, row.object.name, row.object.place, row.score, row.reason),
                *(row.merge.names if row.merge else "", row.subject.iri, row.object.iri),
            ]
            for row in self.suggestions
        )


def link_suggest(
    base: KnowledgeBase,
    ontology: str | None = None,
    *,
    source: str | None = None,
    duplicates: bool = False,
    top: int = 5,
    threshold: float = matching.THRESHOLD,
    model: Model = None,
    progress: Progress = silent,
) -> Suggestions:
    """Rank candidates for each function: the terms of all ontologies, and other functions.

    `ontology` keeps to that one's terms, and `duplicates` to other functions. With `source`, that
    ontology's terms are matched instead of the functions. Nothing is stored. Pairs that were
    confirmed or rejected are left out, and links stored as suggested are included.

    An embedding model finds pairs that share no word. `model` or else the variable KMGRAPH_MODEL
    names one: a hub name, a folder, or `default`.
    """
    if not 1 <= top <= _MOST_CANDIDATES:
        raise InputError(f"Ask for 1 to {_MOST_CANDIDATES} candidates each, not {top}.")
    if duplicates and (ontology or source):
        raise InputError("Near-duplicates are sought among the functions. Name no ontology.")
    named = os.fspath(model or os.environ.get("KMGRAPH_MODEL", "")) or None
    named = matching.DEFAULT_MODEL if named == "default" else named
    snapshot = base.snapshot()
    progress("Reading the terms", 0, 0)
    ours = _terms(snapshot, source) if source else _functions(snapshot)
    own = {concept.iri for concept in ours}
    terms = [] if duplicates else [t for t in _terms(snapshot, ontology) if t.iri not in own]
    links = [link for link in snapshot.links if link.status == "suggested"]
    if ontology or source or duplicates:
        others = own if duplicates else {term.iri for term in terms}
        links = [link for link in links if _spans(link, own, others)]
    contests: list[tuple[list[Concept], list[Concept] | None]] = [(ours, terms)]
    if not (ontology or source):
        # What only a target asks for is matched as new words are, more freely than near-duplicates.
        rated = {function.iri for function in snapshot.catalogue if snapshot.is_rated(function)}
        if asked := [concept for concept in ours if concept.iri not in rated]:
            contests.append((asked, [concept for concept in ours if concept.iri in rated]))
        contests.append((ours, None))
    for sides in contests:
        known = by_pair(links)
        found = _undecided(snapshot, *sides, top, threshold, named, progress)
        links += (link for link in found if frozenset((link.subject, link.object)) not in known)
    return Suggestions(tuple(_ranked(snapshot, links)), used_model=named is not None)


def _spans(link: Link, ours: set[str], theirs: set[str]) -> bool:
    ends = link.subject, link.object
    return any(one in ours and other in theirs for one, other in (ends, ends[::-1]))


def _functions(snapshot: Snapshot) -> list[Concept]:
    """Return the functions, with any synonyms and definitions that users gave them in RDF."""
    described = {c.iri: c for c in concepts(snapshot.store, snapshot.iris.functions.value)}
    found = []
    for function in snapshot.catalogue:
        if stands_for_term(snapshot, function):
            continue
        plain = as_concept(function)
        words = described.get(function.iri, plain)
        found.append(replace(words, name=plain.name, kind=plain.kind, modules=plain.modules))
    return found


def _terms(snapshot: Snapshot, ontology: str | None) -> list[Concept]:
    known = vocabulary(snapshot)
    if ontology:
        return known.ontologies[find_ontology(snapshot, ontology)]
    return list(known.terms.values())


def _undecided(
    snapshot: Snapshot,
    ours: Sequence[Concept],
    theirs: Sequence[Concept] | None,
    top: int,
    threshold: float,
    model: str | None,
    progress: Progress,
) -> Iterator[Link]:
    """Yield the matcher's pairs that have no link, unless the subject has its exact partner."""
    linked, homes = by_pair(snapshot.links), vocabulary(snapshot).homes
    # Decided pairs must not use up a subject's places. Growing in steps keeps the key the same.
    degrees = Counter(iri for pair in linked for iri in pair)
    most = max((degrees[concept.iri] for concept in ours), default=0)
    asked = _STEP * math.ceil((top + min(most, _MOST_CANDIDATES)) / _STEP)
    key = tuple(ours), None if theirs is None else tuple(theirs), asked, threshold, model
    if (matches := _matched.get(key)) is None:
        matches = matching.suggest(
            ours, theirs, top=asked, threshold=threshold, model=model, progress=progress
        )
        for old in list(_matched)[: 1 - _REMEMBERED]:
            _matched.pop(old, None)
        _matched[key] = matches
    settled = {
        (one, homes[other])
        for link in snapshot.links
        if (link.status, link.relation) == ("confirmed", "exact")
        for one, other in ((link.subject, link.object), (link.object, link.subject))
        if other in homes
    }
    counts = Counter[str]()
    for match in matches:
        one, other = match.source, match.candidate
        if frozenset((one, other)) in linked or (one, homes.get(other)) in settled:
            continue
        if theirs is None and not snapshot.joins.made_by(one, other):
            continue
        if counts[one] < top:
            counts[one] += 1
            yield Link(one, "exact", other, "suggested", "", "", match.reason, match.score)


def _ranked(snapshot: Snapshot, links: list[Link]) -> Iterator[Suggestion]:
    links = sorted(links, key=lambda link: -(link.confidence or 0))
    sure = (link for link in links if (link.confidence or 0) >= matching.CONFIDENT)
    aligned = one_to_one((link.subject, link.object) for link in sure)
    by_subject: dict[str, list[Link]] = {}
    for link in links:
        by_subject.setdefault(link.subject, []).append(link)
    for iri, candidates in by_subject.items():
        subject = end_at(snapshot, iri)
        for link in candidates:
            joined = snapshot.joins.made_by(iri, link.object)
            yield Suggestion(
                subject,
                end_at(snapshot, link.object),
                link.relation,
                link.confidence or 0.0,
                link.reason or f"suggested by {link.author or 'a file'}",
                (iri, link.object) in aligned,
                merge_of(snapshot, joined) if joined else None,
                listed_term(vocabulary(snapshot), link.object).definition,
            )

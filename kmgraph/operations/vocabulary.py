"""The terms of a base's loaded ontologies, and the functions that meet them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from weakref import WeakKeyDictionary

from kmgraph import matching
from kmgraph.graph.ontologies import concepts
from kmgraph.knowledge_base import Snapshot
from kmgraph.model.catalogue import Function
from kmgraph.model.concept import Concept, Text
from kmgraph.model.link import Link
from kmgraph.model.names import fold, split

_MOST_NAMES, _MOST_MATCHES = 200, 3


class Vocabulary:
    """The terms of each ontology, and the one hierarchy that they all make.

    A term that several ontologies describe has the words and the parents of all of them.
    """

    def __init__(self, ontologies: Mapping[str, Sequence[Concept]], links: Iterable[Link]) -> None:
        self.terms: dict[str, Concept] = {}
        self.homes: dict[str, str] = {}
        """The name of the ontology that labels each term, or else of the first that has it."""
        for name, terms in ontologies.items():
            for term in terms:
                known = self.terms.get(term.iri)
                if not known or (term.labels and not known.labels):
                    self.homes[term.iri] = name
                self.terms[term.iri] = _merged(known, term) if known else term
        self.ontologies = {
            name: [self.terms[term.iri] for term in terms] for name, terms in ontologies.items()
        }
        self.children: dict[str, list[str]] = {}
        for term in self.terms.values():
            for parent in term.parents:
                self.children.setdefault(parent, []).append(term.iri)
        self.within: dict[str, list[tuple[str, Link]]] = {}
        """For each IRI, what confirmed links call the same as it or narrower, with each link."""
        for link in links:
            if link.status == "confirmed" and link.relation in ("exact", "broader"):
                self.within.setdefault(link.object, []).append((link.subject, link))
            if link.status == "confirmed" and link.relation in ("exact", "narrower"):
                self.within.setdefault(link.subject, []).append((link.object, link))
        self.aligned: dict[str, list[str]] = {
            iri: [other for other, _ in inside if other in self.terms]
            for iri, inside in self.within.items()
            if iri in self.terms
        }
        """For each term, those that a link or an equivalence puts in it beside its children."""
        for term in self.terms.values():
            for other in term.equivalents:
                self.aligned.setdefault(term.iri, []).append(other)
                self.aligned.setdefault(other, []).append(term.iri)

    def branch(self, iri: str) -> list[str]:
        """Return a term and all that are narrower, the nearest first."""
        return _reached([iri], self.children)

    def reach(self, iri: str) -> list[str]:
        """Like `branch`, but also across the equivalences and links between terms."""
        return _reached([iri], self.children, self.aligned)

    def tops(self, ontology: str) -> list[str]:
        """Return the terms of an ontology that have no parent in it, and one of each cycle."""
        terms = self.ontologies[ontology]
        own, found, reached = {term.iri for term in terms}, [], set[str]()
        for term in sorted(terms, key=lambda term: not own.isdisjoint(term.parents)):
            if term.iri not in reached:
                found.append(term.iri)
                reached.update(self.branch(term.iri))
        return found

    def above(self, iris: Iterable[str]) -> list[str]:
        """Return some terms and all in whose `reach` they are, the nearest first."""
        return _reached(iris, self._around)

    @cached_property
    def _around(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for outer, inside in (*self.children.items(), *self.aligned.items()):
            for iri in inside:
                found[iri].append(outer)
        return found

    @cached_property
    def by_name(self) -> dict[str, list[Concept]]:
        """The terms under each folded label or notation, and under synonyms that are neither."""
        labelled, synonymous = defaultdict(list), defaultdict(list)
        for term in self.terms.values():
            names = {term.name, term.notation, f"{term.notation} {term.name}"}
            for name in {*map(fold, names), *(fold(label.text) for label in term.labels)} - {""}:
                labelled[name].append(term)
            for name in {fold(synonym.text) for synonym in term.synonyms}:
                synonymous[name].append(term)
        return {**synonymous, **labelled}


_known: WeakKeyDictionary[Snapshot, Vocabulary] = WeakKeyDictionary()


def vocabulary(snapshot: Snapshot) -> Vocabulary:
    """Return a snapshot's terms, which are read once."""
    if snapshot not in _known:
        terms = {
            name: concepts(snapshot.store, graph) for name, graph in snapshot.ontologies.items()
        }
        _known[snapshot] = Vocabulary(terms, snapshot.links)
    return _known[snapshot]


def terms_named(snapshot: Snapshot, name: str) -> list[Concept]:
    """Return the terms with that IRI, or else that label or notation, or else that synonym."""
    if not snapshot.ontologies:
        return []
    known = vocabulary(snapshot)
    if term := known.terms.get(name.strip().removeprefix("<").removesuffix(">")):
        return [term]
    return list(known.by_name.get(fold(name), ()))


def providers(snapshot: Snapshot, term_iri: str) -> dict[Function, Link]:
    """Return the functions that meet a term, each with the link to the nearest term that says so.

    A function meets a term if a confirmed link calls it the same as that term or narrower, or
    says so of a term in its reach. A function that is joined to such a one meets it by that link.
    """
    known, catalogue = vocabulary(snapshot), snapshot.catalogue
    found: dict[Function, Link] = {}
    for term in known.reach(term_iri):
        for iri, link in known.within.get(term, ()):
            if iri in catalogue:
                found.setdefault(catalogue[iri], link)
    for function, link in list(found.items()):
        for joined in join.functions if (join := snapshot.joins.of(function.iri)) else ():
            found.setdefault(joined, link)
    return found


def likely_matches(
    snapshot: Snapshot, names: Iterable[str], among: Collection[Function] | None = None
) -> dict[str, tuple[str, ...]]:
    """Return the names of up to three functions for each new name that has any, best first.

    The functions are the snapshot's, or those `among`. Only the first 200 names are looked at.
    """
    catalogue = snapshot.catalogue
    functions = {function.iri: function for function in (catalogue if among is None else among)}
    asked = list(dict.fromkeys(names))[:_MOST_NAMES]
    if not functions or not asked:
        return {}
    sources = [as_concept(Function(name, name, split(name)[:-1], 0)) for name in asked]
    candidates = [*map(as_concept, functions.values())]
    found: dict[str, tuple[str, ...]] = {}
    for match in matching.suggest(
        sources, candidates, top=_MOST_MATCHES, threshold=matching.CONFIDENT
    ):
        iri = match.candidate
        name = catalogue.name(iri) if iri in catalogue else functions[iri].name
        found[match.source] = (*found.get(match.source, ()), name)
    return found


def as_concept(function: Function) -> Concept:
    """Return a function as search and matching see it."""
    labels = (Text(function.label),)
    return Concept(function.iri, function.label, "function", labels, modules=function.modules)


def _reached(starts: Iterable[str], *steps: Mapping[str, Sequence[str]]) -> list[str]:
    seen = set(found := list(dict.fromkeys(starts)))
    for iri in found:
        for other in (other for step in steps for other in step.get(iri, ())):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found


def _merged(one: Concept, other: Concept) -> Concept:
    return replace(
        one if one.labels or not other.labels else other,
        labels=tuple(dict.fromkeys(one.labels + other.labels)),
        synonyms=tuple(dict.fromkeys(one.synonyms + other.synonyms)),
        definitions=tuple(dict.fromkeys(one.definitions + other.definitions)),
        parents=tuple(dict.fromkeys(one.parents + other.parents)),
        equivalents=tuple(dict.fromkeys(one.equivalents + other.equivalents)),
    )

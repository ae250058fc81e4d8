"""Browse and search the terms of the loaded ontologies."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from kmgraph.errors import InputError
from kmgraph.graph.ontologies import search
from kmgraph.graph.vocabulary import local_name
from kmgraph.knowledge_base import KnowledgeBase, Snapshot
from kmgraph.model.concept import Concept, ConceptKind, Text
from kmgraph.operations.linking.ends import find_term
from kmgraph.operations.linking.links import ListedLink, listed_links, pair_of
from kmgraph.operations.linking.ontologies import find_ontology
from kmgraph.operations.linking.scores import Scores
from kmgraph.operations.vocabulary import Vocabulary, providers, vocabulary

_ROOMY_ROWS = 60


@dataclass(frozen=True, slots=True)
class ListedTerm:
    """A term in brief, with the number of terms directly under it, and its `depth` in a tree."""

    iri: str
    name: str
    notation: str
    kind: ConceptKind
    ontology: str
    definition: str
    narrower: int
    depth: int = 0

    @property
    def title(self) -> str:
        """The notation and the name."""
        return f"{self.notation} {self.name}".strip()


@dataclass(frozen=True, slots=True)
class Provider:
    """A function that meets a term, and the link that says so."""

    function: str
    link: ListedLink


@dataclass(frozen=True, slots=True)
class MeshScore:
    """How well a mesh does in a term's branch."""

    mesh: str
    score: float


@dataclass(frozen=True)
class ShownTerm:
    """A term with its words, its neighbours and its links, and what meets it, best mesh first."""

    term: ListedTerm
    labels: tuple[Text, ...]
    synonyms: tuple[Text, ...]
    definitions: tuple[Text, ...]
    broader: tuple[ListedTerm, ...]
    narrower: tuple[ListedTerm, ...]
    links: tuple[ListedLink, ...]
    functions: tuple[Provider, ...]
    meshes: tuple[MeshScore, ...]


def ontology_search(
    base: KnowledgeBase, text: str, *, ontology: str | None = None, top: int = 20
) -> list[ListedTerm]:
    """Find terms by label in any language, synonym, notation, local name or definition."""
    check_positive(top, "number of terms")
    snapshot = base.snapshot()
    known = vocabulary(snapshot)
    if ontology or not snapshot.ontologies:
        among = known.ontologies[find_ontology(snapshot, ontology)]
    else:
        among = list(known.terms.values())
    return [listed_term(known, term.iri) for term in search(among, text, top)]


def ontology_tree(
    base: KnowledgeBase,
    ontology: str | None = None,
    *,
    term: str | None = None,
    depth: int | None = None,
) -> list[ListedTerm]:
    """List an ontology's terms, or one term's branch, each followed by those under it.

    Without `depth`, there are as many levels as fit in about 60 rows.
    """
    snapshot = base.snapshot()
    return outline(vocabulary(snapshot), roots_of(snapshot, ontology, term), depth)


def ontology_term(base: KnowledgeBase, term: str) -> ShownTerm:
    """Show one term, given by its IRI, label, synonym or notation."""
    snapshot = base.snapshot()
    known, iri = vocabulary(snapshot), find_term(snapshot, term)
    concept, meeting = known.terms[iri], providers(snapshot, iri)
    scores, names = Scores(snapshot).of(iri).scores, snapshot.profiles.names
    best = (row for row in (-scores).argsort(kind="stable") if scores[row] > 0)
    return ShownTerm(
        listed_term(known, iri),
        concept.labels,
        concept.synonyms,
        concept.definitions,
        tuple(listed_term(known, parent) for parent in concept.parents),
        tuple(listed_term(known, child) for child in known.children.get(iri, ())),
        listed_links(snapshot, (link for link in snapshot.links if iri in pair_of(link))),
        tuple(
            Provider(snapshot.catalogue.name(function.iri), link)
            for function, link in zip(
                meeting, listed_links(snapshot, meeting.values()), strict=True
            )
        ),
        tuple(MeshScore(names[row], float(scores[row])) for row in best),
    )


def roots_of(snapshot: Snapshot, ontology: str | None, term: str | None) -> list[str]:
    """Return one term, or else the top terms of an ontology, with its properties last."""
    if term:
        return [find_term(snapshot, term)]
    known = vocabulary(snapshot)
    tops = known.tops(find_ontology(snapshot, ontology))
    return sorted(tops, key=lambda iri: is_property(known.terms[iri]))


def outline(known: Vocabulary, roots: Sequence[str], depth: int | None) -> list[ListedTerm]:
    """Return some levels of terms, depth first. A term with several parents comes once."""
    if depth is not None:
        check_positive(depth, "depth")
    under: dict[str, list[str]] = {}
    seen, level, levels = set(roots), list(roots), 1
    while level and levels != depth:
        found = {}
        for iri in level:
            found[iri] = [child for child in known.children.get(iri, ()) if child not in seen]
            seen.update(found[iri])
        if depth is None and len(seen) > _ROOMY_ROWS and (levels > 1 or len(roots) > 1):
            break
        under |= found
        level, levels = [child for children in found.values() for child in children], levels + 1
    rows, stack = [], [(iri, 0) for iri in reversed(roots)]
    while stack:
        iri, deep = stack.pop()
        rows.append(listed_term(known, iri, deep))
        stack += ((child, deep + 1) for child in reversed(under.get(iri, ())))
    return rows


def listed_term(known: Vocabulary, iri: str, depth: int = 0) -> ListedTerm:
    """Describe a term, which may be one of an ontology that is not loaded."""
    term = known.terms.get(iri) or Concept(iri, local_name(iri))
    home, narrower = known.homes.get(iri, ""), len(known.children.get(iri, ()))
    definition = _in_english(term.definitions)
    return ListedTerm(iri, term.name, term.notation, term.kind, home, definition, narrower, depth)


def is_property(term: Concept) -> bool:
    """Say whether a term is a property, which no function can be."""
    return term.kind.endswith("property")


def check_positive(number: int, what: str) -> None:
    """Raise `InputError` for a number below 1."""
    if number < 1:
        raise InputError(f"The {what} must be 1 or more, not {number}.")


def _in_english(texts: Iterable[Text]) -> str:
    best = min(texts, key=lambda text: text.language[:2] not in ("", "en"), default=None)
    return best.text if best else ""

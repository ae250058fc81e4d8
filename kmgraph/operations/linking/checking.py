"""Whether the links and the ontologies contradict each other."""

import threading
from dataclasses import dataclass

from kmgraph.errors import BusyError, NotFoundError
from kmgraph.graph.ontologies import check, link_axioms, stored
from kmgraph.graph.ontologies.reading import is_among
from kmgraph.graph.resources import published
from kmgraph.knowledge_base import KnowledgeBase
from kmgraph.model.names import listed
from kmgraph.operations.linking.ends import End, end_at
from kmgraph.operations.linking.links import ListedLink, listed_links, pair_of
from kmgraph.operations.linking.ontologies import OWN_ONTOLOGY, ontology_list
from kmgraph.operations.querying import Bounds
from kmgraph.operations.vocabulary import vocabulary
from kmgraph.progress import Progress, silent

_FIVE_MINUTES = Bounds(seconds=300)
_reasoners = threading.BoundedSemaphore(2)


@dataclass(frozen=True)
class OntologyCheck:
    """HermiT's verdict. `unsatisfiable` has the classes and functions that nothing can be.

    `suspects` are the links that were checked and touch one of those. Where the whole is not
    `consistent`, nothing at all can be, and no class is named.
    """

    consistent: bool
    unsatisfiable: tuple[End, ...]
    suspects: tuple[ListedLink, ...]
    links: int
    notices: tuple[str, ...]

    @property
    def verdict(self) -> str:
        """The outcome in a sentence."""
        if not self.consistent:
            return "The ontologies and links contradict each other outright."
        if self.unsatisfiable:
            return "These are unsatisfiable: the ontologies and links allow nothing to be one."
        return "No contradiction was found, and every class is satisfiable."


def ontology_check(
    base: KnowledgeBase, *, bounds: Bounds = _FIVE_MINUTES, progress: Progress = silent
) -> OntologyCheck:
    """Run the HermiT reasoner on the loaded ontologies and the confirmed links. It needs Java.

    An exact link counts as equivalence, and a broader or narrower one as a subclass, where one
    end is a function or an OWL class. Raises `LimitError` when the time in `bounds` is up.
    """
    snapshot = base.snapshot()
    if not snapshot.ontologies and not snapshot.links:
        raise NotFoundError("The base has no ontology and no link to check.")
    terms = vocabulary(snapshot).terms

    def is_class(iri: str) -> bool:
        return iri in snapshot.catalogue or (iri in terms and terms[iri].kind == "class")

    links = [link for link in snapshot.links if link_axioms([link], is_class)]
    graphs = snapshot.ontologies.values()
    quads = [quad for graph in graphs for quad in stored.triples(snapshot.store, graph)]
    imports = {
        iri for graph in graphs for iri in stored.about(snapshot.store, graph).header.imports
    }
    if is_among(OWN_ONTOLOGY, imports):
        quads += published("ontology").quads
    if not _reasoners.acquire(blocking=False):
        raise BusyError("Two checks are running already. Try again when one is done.")
    try:
        progress("Reasoning", 0, 0)
        verdict = check([*quads, *link_axioms(links, is_class)], seconds=bounds.seconds)
    finally:
        _reasoners.release()
    notices = [
        f"{row.name} imports <{iri}>, which is not loaded and was not checked."
        for row in ontology_list(base)
        for iri in row.unresolved
    ]
    if weakened := [end_at(snapshot, iri).name for iri in verdict.weakened]:
        notices.append(f"Axioms on {listed(weakened)} that OWL 2 DL forbids were left out.")
    faulty = set(verdict.unsatisfiable)
    return OntologyCheck(
        verdict.consistent,
        tuple(end_at(snapshot, iri) for iri in verdict.unsatisfiable),
        listed_links(snapshot, (link for link in links if pair_of(link) & faulty)),
        len(links),
        tuple(notices),
    )

"""The capability map: which meshes cover each branch of an ontology, and what none covers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from kmgraph.display import Table, Tabular
from kmgraph.knowledge_base import KnowledgeBase
from kmgraph.operations.linking.scores import Scores
from kmgraph.operations.linking.terms import (
    ListedTerm,
    check_positive,
    is_property,
    listed_term,
    outline,
    roots_of,
)
from kmgraph.operations.vocabulary import vocabulary


@dataclass(frozen=True, slots=True)
class Capability:
    """A branch, which `meshes` meshes of the base cover through `functions` linked functions.

    Some mesh covers `covered` of its `terms`. A term that only groups others is not counted.
    `scores` has one for each mesh on the map, which is None where a mesh scores nothing and was
    not assessed.
    """

    term: ListedTerm
    terms: int
    covered: int
    functions: int
    meshes: int
    scores: tuple[float | None, ...]


@dataclass(frozen=True)
class CapabilityMap(Tabular):
    """Branches down and `meshes` across. `uncovered` has the broadest terms that none covers.

    `authors` made the links that the map rests on.
    """

    meshes: tuple[str, ...]
    branches: tuple[Capability, ...]
    uncovered: tuple[ListedTerm, ...]
    terms: int
    covered: int
    authors: tuple[str, ...]

    def table(self) -> Table:
        """Return a row for each branch."""
        header = ["Level", "Term", "Terms", "Terms covered", "Meshes covering", *self.meshes]
        return header, (
            [row.term.depth + 1, row.term.title, row.terms, row.covered, row.meshes, *row.scores]
            for row in self.branches
        )


def ontology_map(
    base: KnowledgeBase,
    ontology: str | None = None,
    *,
    term: str | None = None,
    meshes: str | Sequence[str] = (),
    depth: int | None = None,
    top: int = 15,
) -> CapabilityMap:
    """Show which meshes cover each branch of an ontology or of one term, and what none covers.

    A mesh's score in a branch is its mean over the functions linked into it. The map has the
    `meshes` named, or else the `top` that score most over its rows. Without `depth`, it has as
    many levels as fit in about 60 rows.
    """
    check_positive(top, "number of meshes")
    snapshot = base.snapshot()
    known, scores, profiles = vocabulary(snapshot), Scores(snapshot), snapshot.profiles
    roots = [i for i in roots_of(snapshot, ontology, term) if not is_property(known.terms[i])]
    rows, covered = outline(known, roots, depth), scores.covered
    chosen = [profiles.row[entry.iri] for entry in snapshot.find_all("mesh", meshes)]
    if not chosen:
        totals = np.zeros(len(profiles.names))
        for iri in (row.iri for row in rows if row.iri in covered):
            totals += scores.of(iri).scores
        chosen = (-totals).argsort(kind="stable")[:top].tolist()

    def counted(branch: Collection[str]) -> tuple[int, int]:
        linked = scores.linked.intersection(branch)
        return sum(iri in linked or iri not in known.children for iri in branch), len(linked)

    def capability(row: ListedTerm) -> Capability:
        branch, (values, unassessed, functions) = known.branch(row.iri), scores.of(row.iri)
        cells = (None if unassessed[at] and not values[at] else float(values[at]) for at in chosen)
        covering = int(np.count_nonzero(values))
        return Capability(row, *counted(branch), functions, covering, tuple(cells))

    whole = {iri for root in roots for iri in known.branch(root)}
    broadest = {
        *roots,
        *(child for iri in whole & covered for child in known.children.get(iri, ())),
    }
    reached = {iri for root in roots for iri in known.reach(root)}
    links = (link for iri in reached for _, link in known.within.get(iri, ()))
    return CapabilityMap(
        tuple(profiles.names[at] for at in chosen),
        tuple(map(capability, rows)),
        tuple(listed_term(known, i) for i in known.terms if i in broadest and i not in covered),
        *counted(whole),
        tuple(sorted({link.author for link in links} - {""})),
    )

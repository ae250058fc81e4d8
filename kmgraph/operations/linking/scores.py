"""How well each mesh does in the branch of a term."""

from functools import cached_property
from statistics import fmean
from typing import NamedTuple

import numpy as np

from kmgraph.graph.extraction import read_mesh
from kmgraph.graph.links import as_point
from kmgraph.knowledge_base import Snapshot
from kmgraph.numeric.arrays import Flags, Floats
from kmgraph.operations.vocabulary import providers, vocabulary


class Branch(NamedTuple):
    """A score for each mesh, whether it has an unassessed function there, and the functions."""

    scores: Floats
    unassessed: Flags
    functions: int


class Scores:
    """A mesh's score is its mean over the functions that meet a term, a missing one counting 0.

    A linked point or mesh gives the mean of its own lowest points instead, if that is higher.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._known = snapshot, vocabulary(snapshot)

    def of(self, term: str) -> Branch:
        """Return the scores of all meshes, in the order of the profiles."""
        snapshot, profiles = self._snapshot, self._snapshot.profiles
        columns = sorted(set(map(snapshot.joins.column, providers(snapshot, term))))
        scores, unassessed = np.zeros(count := len(profiles.names)), np.zeros(count, np.bool_)
        rated, unrated = profiles.occurrences.by_function, profiles.unassessed.by_function
        for column in columns:
            span, best = slice(*rated.starts[column : column + 2]), np.zeros(count)
            np.maximum.at(best, rated.mesh[span], rated.perfection[span])
            scores += best / len(columns)
            unassessed[unrated.mesh[slice(*unrated.starts[column : column + 2])]] = True
        for narrower in self._known.reach(term) if self._parts else ():
            for iri, _ in self._known.within.get(narrower, ()):
                if iri in self._parts:
                    row, score = self._parts[iri]
                    scores[row] = max(scores[row], score)
        return Branch(scores, unassessed, len(columns))

    @cached_property
    def covered(self) -> set[str]:
        """The terms in which some mesh scores."""
        return set(self._known.above(self._direct))

    @cached_property
    def linked(self) -> set[str]:
        """The terms in which some mesh scores other than through their children."""
        aligned = self._known.aligned
        return self._direct | {t for t in aligned if not self.covered.isdisjoint(aligned[t])}

    @cached_property
    def _direct(self) -> set[str]:
        snapshot = self._snapshot
        counts = np.diff(snapshot.profiles.occurrences.by_function.starts)
        had = {f.iri for f in snapshot.catalogue if counts[snapshot.joins.column(f)]}
        had |= {iri for iri, (_, score) in self._parts.items() if score}
        within = self._known.within
        return {term for term in within if any(iri in had for iri, _ in within[term])}

    @cached_property
    def _parts(self) -> dict[str, tuple[int, float]]:
        """The row and the score of each linked point and mesh."""
        snapshot, rows = self._snapshot, self._snapshot.profiles.row
        by_mesh: dict[str, set[str]] = {}
        for iri in {iri for linked in self._known.within.values() for iri, _ in linked}:
            if iri not in snapshot.catalogue and iri not in self._known.terms:
                mesh = point[0] if (point := as_point(snapshot.store, iri)) else iri
                if mesh in rows:
                    by_mesh.setdefault(mesh, set()).add(iri)
        return {
            iri: (rows[mesh], score)
            for mesh, iris in by_mesh.items()
            for iri, score in self._means(mesh, iris).items()
        }

    def _means(self, mesh_iri: str, iris: set[str]) -> dict[str, float]:
        snapshot = self._snapshot
        mesh, nodes = read_mesh(snapshot.store, snapshot.by_iri[mesh_iri], snapshot.catalogue)
        ids = {nodes["point", point.id].value: point.id for point in mesh.points}
        sons: dict[str, list[str]] = {}
        for pair in mesh.complexity:
            sons.setdefault(pair.father, []).append(pair.son)
        means = {}
        for iri in iris:
            seen = set(below := [ids.get(iri, mesh.points[0].id)])
            for point in below:
                below += (new := set(sons.get(point, ())) - seen)
                seen |= new
            means[iri] = fmean(mesh.by_id[p].perfection or 0 for p in seen if p not in sons)
        return means

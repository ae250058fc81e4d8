"""Similarity, matching, fit and coverage as SPARQL functions."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

from kmgraph import numeric
from kmgraph.errors import InputError, KmgraphError
from kmgraph.graph.dataset import Entry, Kind
from kmgraph.graph.querying import Argument, Measure
from kmgraph.graph.revisions import Revision
from kmgraph.graph.vocabulary import Iris
from kmgraph.knowledge_base import Snapshot
from kmgraph.model.names import fold
from kmgraph.operations.sparql_jobs import MEASURES
lazy from kmgraph.operations.targeting import scores_for


class Measures:
    """The functions for one query. Each takes two meshes, or a target and a mesh, by IRI or name.

    An IRI that is neither leaves the result unbound, as SPARQL expects. A name that is neither
    is a typing mistake, which `raise_faults` reports.
    """

    def __init__(self, prefix: str, where: tuple[str, str] | None) -> None:
        self._snapshot = _snapshot(prefix, where)
        self._fault: KmgraphError | None = None
        self._scores = lru_cache(maxsize=256)(self._score)
        self._overlaps = lru_cache(maxsize=256)(self._overlap)

    def by_name(self) -> dict[str, Measure]:
        """Return the functions by their local names."""
        ways = self._between, self._between, self._against, self._against
        return {n: partial(self._call, way, n) for n, way in zip(MEASURES, ways, strict=True)}

    def raise_faults(self) -> None:
        """Raise the first error that a call met. Oxigraph would pass over it in silence."""
        if self._fault:
            raise self._fault

    def _call(
        self, way: Callable[[str, Argument, Argument], float | None], name: str, *given: Argument
    ) -> float | None:
        try:
            if len(given) != 2:
                raise InputError(f"km:{name} takes two arguments, not {len(given)}.")
            return way(name, given[0], given[1])
        except KmgraphError as error:
            self._fault = self._fault or error
            return None

    def _between(self, measure: str, first: Argument, second: Argument) -> float | None:
        one, other = self._find(first, "mesh"), self._find(second, "mesh")
        if not (one and other and one.kind == other.kind == "mesh"):
            return None
        rows = self._snapshot.profiles.row
        return float(getattr(self._overlaps(rows[one.iri], rows[other.iri]), measure))

    def _against(self, measure: str, first: Argument, second: Argument) -> float | None:
        target, mesh = self._find(first, "target", "mesh"), self._find(second, "mesh", "target")
        if target and mesh and mesh.kind == "target":
            target, mesh = mesh, target
        if not (target and mesh and mesh.kind == "mesh" and (scores := self._scores(target))):
            return None
        return float(getattr(scores, measure)[self._snapshot.profiles.row[mesh.iri]])

    def _overlap(self, first: int, second: int) -> numeric.Overlap:
        return numeric.compare(self._snapshot.profiles.occurrences, first, second)

    def _score(self, entry: Entry) -> numeric.Scores | None:
        return scores_for(self._snapshot, entry)

    def _find(self, given: Argument, *kinds: Kind) -> Entry | None:
        if given.is_iri:
            return self._snapshot.by_iri.get(given.text)
        named = (self._snapshot.by_name.get((kind, fold(given.text))) for kind in kinds)
        return next(filter(None, named), None) or self._snapshot.find("mesh", given.text)


@lru_cache(maxsize=1)
def _snapshot(prefix: str, where: tuple[str, str] | None) -> Snapshot:
    return Snapshot(Iris(prefix), Revision(Path(where[0]), where[1]) if where else None)

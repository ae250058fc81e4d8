"""Compare two meshes, or all of them."""

from collections.abc import Sequence
from dataclasses import dataclass

from kmgraph import numeric
from kmgraph.knowledge_base import KnowledgeBase
from kmgraph.operations.results import Matrix, Table
from kmgraph.progress import Progress, silent


@dataclass(frozen=True, slots=True)
class ComparedFunction:
    """A function's best perfection in each mesh, and its part of their similarity."""

    function: str
    first: float
    second: float
    contribution: float


@dataclass(frozen=True)
class Comparison:
    """Two meshes. `matching` counts shared functions; `similarity` weighs layer and perfection."""

    first: str
    second: str
    similarity: float
    matching: float
    functions: tuple[ComparedFunction, ...]


@dataclass(frozen=True, eq=False)
class SimilarityMatrix:
    """The similarity of each pair of meshes, in the order of `meshes` both ways."""

    meshes: tuple[str, ...]
    similarity: Matrix

    def table(self) -> Table:
        """Return a header and a row for each mesh."""
        rows = zip(self.meshes, self.similarity, strict=True)
        return ("Mesh", *self.meshes), ([name, *row.tolist()] for name, row in rows)


def compare(base: KnowledgeBase, first: str, second: str) -> Comparison:
    """Return how alike two meshes are, and which functions make them so."""
    snapshot = base.snapshot()
    profiles, catalogue = snapshot.profiles, snapshot.catalogue
    one, other = snapshot.find("mesh", first), snapshot.find("mesh", second)
    found = numeric.compare(profiles.occurrences, profiles.row[one.iri], profiles.row[other.iri])
    names = {function.position: catalogue.name(function.iri) for function in catalogue}
    columns = found.function, found.perfection_a, found.perfection_b, found.contribution
    functions = tuple(
        ComparedFunction(names[column], *values)
        for column, *values in zip(*(column.tolist() for column in columns), strict=True)
    )
    return Comparison(one.name, other.name, found.similarity, found.matching, functions)


def matrix(
    base: KnowledgeBase, meshes: Sequence[str] = (), *, progress: Progress = silent
) -> SimilarityMatrix:
    """Return the similarity of every pair of meshes, or of the meshes that are named."""
    snapshot = base.snapshot()
    names, occurrences = snapshot.profiles.names, snapshot.profiles.occurrences
    if meshes:
        rows = [snapshot.profiles.row[entry.iri] for entry in snapshot.find_all("mesh", meshes)]
        names, occurrences = tuple(names[row] for row in rows), occurrences.take(rows)
    return SimilarityMatrix(names, numeric.similarity_matrix(occurrences, progress=progress))

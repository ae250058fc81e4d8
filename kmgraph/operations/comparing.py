"""Compare two meshes, or all of them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kmgraph import numeric
from kmgraph.display import Table, Tabular
from kmgraph.errors import LimitError
from kmgraph.knowledge_base import KnowledgeBase
from kmgraph.operations.querying import UNBOUNDED, Bounds
from kmgraph.operations.results import Matrix, to_json
from kmgraph.progress import Progress, silent

BYTES_PER_PAIR = 1_000
"""The memory allowed for one similarity on its way into a sheet or a response."""


@dataclass(frozen=True, slots=True)
class ComparedFunction:
    """A function's best perfection in each mesh, and its part of their similarity."""

    function: str
    first: float
    second: float
    contribution: float


@dataclass(frozen=True)
class Comparison(Tabular):
    """Two meshes. `matching` counts shared functions; `similarity` weighs layer and perfection."""

    first: str
    second: str
    similarity: float
    matching: float
    functions: tuple[ComparedFunction, ...]

    def caption(self) -> str:
        """Return the two measures."""
        return f"Similarity {self.similarity:.4f}, matching {self.matching:.4f}."

    def table(self) -> Table:
        """Return a row for each function."""
        rows = ([f.function, f.first, f.second, f.contribution] for f in self.functions)
        return ["Function", self.first, self.second, "Contribution"], rows


@dataclass(frozen=True, eq=False)
class SimilarityMatrix(Tabular):
    """The similarity of each pair of meshes, in the order of `meshes` both ways."""

    meshes: tuple[str, ...]
    similarity: Matrix

    def table(self) -> Table:
        """Return a header and a row for each mesh."""
        rows = zip(self.meshes, self.similarity, strict=True)
        return ("Mesh", *self.meshes), ([name, *row.tolist()] for name, row in rows)

    def json_lines(self, progress: Progress = silent) -> Iterator[bytes]:
        """Yield its JSON a row at a time. Whole, that takes many times the matrix's memory."""
        yield b'{"meshes":%b,"similarity":[\n' % to_json(self.meshes)
        for done, row in enumerate(self.similarity, 1):
            yield to_json(row) + (b",\n" if done < len(self.meshes) else b"\n")
            progress("Writing similarities", done, len(self.meshes))
        yield b"]}\n"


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
    base: KnowledgeBase,
    meshes: Sequence[str] = (),
    *,
    bounds: Bounds = UNBOUNDED,
    progress: Progress = silent,
) -> SimilarityMatrix:
    """Return the similarity of every pair of meshes, or of the meshes that are named.

    Raises `LimitError` for more meshes than the memory in `bounds` allows. Over HTTP that is 1,000
    meshes, unless the service was given other than 1,000 MB for a query.
    """
    snapshot = base.snapshot()
    names, occurrences = snapshot.profiles.names, snapshot.profiles.occurrences
    if meshes:
        rows = [snapshot.profiles.row[entry.iri] for entry in snapshot.find_all("mesh", meshes)]
        names, occurrences = tuple(names[row] for row in rows), occurrences.take(rows)
    if len(names) > (most := math.isqrt(bounds.memory // BYTES_PER_PAIR)):
        raise LimitError(
            f"A matrix of {len(names):,} meshes is too large here: the limit is {most:,}. Name the "
            "meshes that you need. For all of them, use `kmgraph matrix --json` or Python."
        )
    return SimilarityMatrix(names, numeric.similarity_matrix(occurrences, progress=progress))

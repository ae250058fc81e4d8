"""The family tree of a base's meshes, or of the rows of a user's table or similarity matrix."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np
lazy from pydantic import TypeAdapter

from kmgraph.display import Table, Tabular
from kmgraph.errors import InputError, LimitError
from kmgraph.formats.sheets import SheetOptions
from kmgraph.knowledge_base import KnowledgeBase, Snapshot
from kmgraph.model.data_table import DataTable
from kmgraph.model.names import fold, quoted
from kmgraph.numeric import arrays, similarity_matrix
from kmgraph.numeric.arrays import NOISE, Floats
from kmgraph.numeric.equivalence import Method, nearest_equivalence
from kmgraph.numeric.equivalence.answer import SECONDS, method_for
from kmgraph.numeric.equivalence.cuts import clearest_cut, runs
from kmgraph.numeric.equivalence.rows import row_similarity
from kmgraph.operations.columns import varying
from kmgraph.operations.frames import is_frame
from kmgraph.operations.importing import NO_OPTIONS
from kmgraph.operations.querying import UNBOUNDED, Bounds
from kmgraph.operations.results import to_json
from kmgraph.operations.tables import TableSource, matrix_from, snapshot_of, table_from
from kmgraph.progress import Progress, silent

MOST_ITEMS = 10_000
"""The meshes or rows of one tree. The similarities of so many take 800 MB."""

_BYTES_PER_PAIR = 110
"""A tree takes about 30. The rest leaves a server room for its other work."""

ALIKE = 0.95
"""The similarity from which two systems count as near-duplicates, unless the user says another."""

METHOD_NAMES: dict[Method, str] = {
    "auto": "the best for the size",
    "exact": "exact search",
    "local": "local search",
    "average": "average linkage",
    "closure": "transitive closure",
    "fcmbp": "exhaustive FCMBP",
    "ep-fcmbp": "evolutionary EP-FCMBP",
}

_ROUNDING = 1e-3

_Items = tuple[Sequence[str], Floats, tuple[str, ...]]


@dataclass(frozen=True, slots=True)
class Pair:
    """Two items, and their own similarity, which the tree only approximates."""

    first: str
    second: str
    similarity: float


@dataclass(frozen=True)
class FamilyTree(Tabular):
    """The `meshes` in the order of their tree, with the level at which each joins the next.

    Any two are related at the lowest of the `joins` between them. `error` sums, over all pairs,
    the squared difference between that level and their similarity, and `optimal` says that no tree
    has less. `distance` is sqrt(2 · error). `groups` are those related at `cut` or above.
    `nearest` pairs each mesh with the one most like it, and `near_duplicates` are those pairs that
    reach `alike`. `history` is EP-FCMBP's error in each generation.
    """

    error: float
    optimal: bool
    method: Method
    distance: float
    average_error: float
    closure_error: float
    timed_out: bool
    seed: int
    history: tuple[float, ...]
    meshes: tuple[str, ...]
    joins: tuple[float, ...]
    nearest: tuple[Pair, ...]
    notices: tuple[str, ...]
    cut: float = 0.0
    groups: tuple[tuple[str, ...], ...] = ()
    alike: float = ALIKE
    near_duplicates: tuple[Pair, ...] = ()

    def at(self, cut: float | None = None, alike: float = ALIKE) -> FamilyTree:
        """Return the same tree with another cut. By default that is where groups are clearest."""
        cut = clearest_cut(self.joins) if cut is None else cut
        least = arrays.degrees([alike], "The similarity of near-duplicates")[0] - NOISE
        close = tuple(pair for pair in self.closest() if pair.similarity >= least)
        groups = tuple(self.meshes[run] for run in runs(self.joins, cut))
        return replace(self, cut=cut, groups=groups, alike=alike, near_duplicates=close)

    def closest(self) -> list[Pair]:
        """Return each pair in `nearest` once, the most alike first."""
        pairs: dict[frozenset[str], Pair] = {}
        for pair in self.nearest:
            pairs.setdefault(frozenset((pair.first, pair.second)), pair)
        return sorted(pairs.values(), key=lambda pair: -pair.similarity)

    def verdict(self) -> str:
        """Say how the tree was found, and whether it is proved to be the best."""
        found = f"Found by {METHOD_NAMES[self.method]}"
        if self.optimal:
            return f"{found}, and proved optimal: no tree fits the similarities better."
        return f"{found}{' before time ran out' * self.timed_out}. It is not proved optimal."

    def caption(self) -> str:
        """Give the cut, the error and the verdict."""
        return f"Groups at {self.cut:g}. The error is {self.error:.4f}. {self.verdict()}"

    def table(self) -> Table:
        """Return a header and a row for each mesh, group by group."""
        numbers = [number for number, group in enumerate(self.groups, 1) for _ in group]
        others = [pair.second for pair in self.nearest]
        similarities = [pair.similarity for pair in self.nearest]
        header = "Name", "Group", "Joins the next at", "Most like", "Similarity"
        return header, zip_longest(self.meshes, numbers, self.joins, others, similarities)


def hierarchy(
    base: KnowledgeBase | None,
    table: TableSource = None,
    *,
    matrix: TableSource = None,
    meshes: Sequence[str] = (),
    method: Method = "auto",
    cut: float | None = None,
    alike: float = ALIKE,
    seed: int = 0,
    seconds: float = SECONDS,
    options: SheetOptions = NO_OPTIONS,
    bounds: Bounds = UNBOUNDED,
    progress: Progress = silent,
) -> FamilyTree:
    """Return the family tree that fits the meshes' similarities best, its groups and duplicates.

    It is of all meshes, or of the named `meshes`, of the rows of a `table`, or of a similarity
    `matrix`. Raises `InputError` for a faulty file, and `LimitError` if the method cannot take so
    many items, or the memory in `bounds` cannot.
    """
    if (table is not None) + (matrix is not None) + bool(meshes) > 1:
        raise InputError("Give only one of a table, a matrix and some meshes.")
    arrays.degrees([cut or 0, alike], "The cut and the similarity of near-duplicates")
    snapshot = snapshot_of(base) if table is None and matrix is None else None
    most = most_items(bounds)

    def grow() -> FamilyTree:
        if snapshot is not None:
            items = _of_base(snapshot, meshes, method, most, progress)
        elif matrix is not None:
            items = (*matrix_from(matrix, options, progress=progress), ())
        else:
            items = _of_table(table, method, most, options, progress)
        return _grown(*items, method, seed, seconds, progress)

    if snapshot is not None and not meshes and (seed, seconds) == (0, SECONDS):
        kept: FamilyTree = snapshot.cached(_cache(snapshot, method), grow, to_json, _from_json)
        return kept.at(cut, alike)
    return grow().at(cut, alike)


def most_items(bounds: Bounds) -> int:
    """Return how many items a tree may have within some bounds."""
    return min(MOST_ITEMS, math.isqrt(bounds.memory // _BYTES_PER_PAIR))


def sample_tree(snapshot: Snapshot, size: int) -> FamilyTree:
    """Return a quick tree of so many of the meshes, drawn at random, the same each time."""

    def grow() -> FamilyTree:
        names = np.random.default_rng(0).permutation(snapshot.profiles.names)[:size].tolist()
        items = _of_base(snapshot, names, "average", size, silent)
        return _grown(*items, "average", 0, SECONDS, silent)

    kept: FamilyTree = snapshot.cached(f"hierarchy-{size}.json", grow, to_json, _from_json)
    return kept


def is_at_hand(snapshot: Snapshot) -> bool:
    """Say whether the default tree of this revision has been grown already."""
    return snapshot.has_cached(_cache(snapshot, "auto"))


def _cache(snapshot: Snapshot, method: Method) -> str:
    return f"hierarchy-{method_for(method, len(snapshot.profiles.names))}.json"


def _from_json(content: bytes) -> FamilyTree:
    return TypeAdapter(FamilyTree).validate_json(content)


def _check_size(items: int, method: Method, most: int) -> None:
    if items > most:
        raise LimitError(
            f"A family tree holds at most {most:,} items here, not {items:,}. Choose some of "
            "them, such as the members of one class."
        )
    method_for(method, items)


def _of_base(
    snapshot: Snapshot, meshes: Sequence[str], method: Method, most: int, progress: Progress
) -> _Items:
    profiles = snapshot.profiles
    if not profiles.names:
        raise InputError("The base has no meshes to put in a tree. Import some, or give a table.")
    rows = [profiles.row[entry.iri] for entry in snapshot.find_all("mesh", meshes)]
    names = [profiles.names[row] for row in rows] or profiles.names
    _check_size(len(names), method, most)
    occurrences = profiles.occurrences.take(rows) if rows else profiles.occurrences
    return names, similarity_matrix(occurrences, progress=progress), ()


def _of_table(
    source: TableSource, method: Method, most: int, options: SheetOptions, progress: Progress
) -> _Items:
    given = table_from(source, options, progress=progress)
    if _is_square(given, is_frame(source)):
        notice = "It is the same down and across, so it was read as a similarity matrix."
        return *matrix_from(source, options, progress=progress), (notice,)
    _check_size(len(given.rows), method, most)
    table = varying(given, 1)
    codes, notices = table.codes(), table.notices
    similarity = row_similarity(codes, table.categorical, progress)
    np.fill_diagonal(similarity, 1)
    if (apart := np.isnan(similarity)).any():
        first, second = (table.rows[row] for row in divmod(int(apart.argmax()), len(apart)))
        notices += (
            f"Rows that fill no column in common, such as {quoted(first)} and {quoted(second)}, "
            "count as not alike at all.",
        )
        similarity[apart] = 0
    return table.rows, similarity, notices


def _is_square(table: DataTable, counts_places: bool) -> bool:
    """Say whether a table's names, or else its numbers, are those of a matrix of pairs."""
    shared = set(map(fold, table.rows)) & set(map(fold, table.names))
    are_places = counts_places and all(name.isdecimal() for name in shared)
    if 2 * len(shared) > max(len(table.rows), len(table.names)) and not are_places:
        return True
    if len(table.rows) != len(table.columns) or table.categorical:
        return False
    codes = table.codes()
    is_mirrored = not (np.abs(codes - codes.T) > _ROUNDING).any()
    return is_mirrored and any(np.allclose(codes.diagonal(), same) for same in (0, 1))


def _grown(
    names: Sequence[str],
    similarity: Floats,
    notices: tuple[str, ...],
    method: Method,
    seed: int,
    seconds: float,
    progress: Progress,
) -> FamilyTree:
    tree = nearest_equivalence(
        similarity, method=method, seed=seed, seconds=seconds, progress=progress
    )
    order, nearest = tree.order.tolist(), []
    for item in order if len(order) > 1 else ():
        other = int(np.where(np.arange(len(order)) == item, -1, similarity[item]).argmax())
        nearest.append(Pair(names[item], names[other], float(similarity[item, other])))
    return FamilyTree(
        error=tree.error,
        optimal=tree.optimal,
        method=tree.method,
        distance=tree.distance,
        average_error=tree.average_error,
        closure_error=tree.closure_error,
        timed_out=tree.timed_out,
        seed=tree.seed,
        history=tree.history,
        meshes=tuple(names[item] for item in order),
        joins=tuple(tree.gaps.tolist()),
        nearest=tuple(nearest),
        notices=notices,
    )

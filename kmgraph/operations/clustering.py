"""Sort a base's meshes into fuzzy classes, each with a reference mesh."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from kmgraph import numeric
from kmgraph.errors import InputError
from kmgraph.knowledge_base import KnowledgeBase, Snapshot
from kmgraph.numeric import Candidate, Method
from kmgraph.operations.results import Table
from kmgraph.progress import Progress, silent

_CACHE = "classes.json"
_MOST_TO_WAIT_FOR = 1_000


@dataclass(frozen=True)
class MeshClass:
    """The meshes that belong most to one class, the most typical first. That is its `reference`."""

    reference: str
    members: tuple[str, ...]


@dataclass(frozen=True)
class Classes:
    """Classes, and each mesh's membership from 0 to 1 in each of them.

    `error` is Q, the squared error with which the memberships reproduce the similarities. Where
    the number of classes was chosen from the data, `evidence` lists the numbers that were tried.
    """

    error: float
    classes: tuple[MeshClass, ...]
    memberships: dict[str, tuple[float, ...]]
    evidence: tuple[Candidate, ...]
    method: str
    seed: int
    iterations: int
    converged: bool

    def table(self) -> Table:
        """Return a header and a row for each mesh, class by class."""
        numbers = range(1, len(self.classes) + 1)
        header = "Mesh", "Class", "Reference", *(f"Membership {number}" for number in numbers)
        rows = (
            [name, number, group.reference, *self.memberships[name]]
            for number, group in enumerate(self.classes, 1)
            for name in group.members
        )
        return header, rows


def cluster(
    base: KnowledgeBase,
    *,
    classes: int | None = None,
    method: Method = "quasi-newton",
    seed: int = 0,
    progress: Progress = silent,
) -> Classes:
    """Sort the meshes into classes. Their number is chosen from the data unless it is given.

    Raises `InputError` for an empty base, or for more classes than its meshes can fill.
    """
    snapshot = base.snapshot()
    if (classes, method, seed) == (None, "quasi-newton", 0):
        return default_classes(snapshot, progress)
    return _classes(snapshot, classes, method, seed, progress)


def default_classes(snapshot: Snapshot, progress: Progress = silent) -> Classes:
    """Return the classes under default settings, which are computed once for each revision."""
    return snapshot.cached(
        _CACHE,
        lambda: _classes(snapshot, None, "quasi-newton", 0, progress),
        lambda found: json.dumps(asdict(found)).encode(),
        _from_json,
    )


def quick_classes(snapshot: Snapshot, progress: Progress = silent) -> Classes | None:
    """Return the default classes, unless the base is large and they would have to be waited for."""
    if len(snapshot.profiles.names) > _MOST_TO_WAIT_FOR and not snapshot.has_cached(_CACHE):
        return None
    return default_classes(snapshot, progress)


def _classes(
    snapshot: Snapshot, classes: int | None, method: Method, seed: int, progress: Progress
) -> Classes:
    names = snapshot.profiles.names
    if not names:
        raise InputError("The base has no meshes to sort into classes. Import some first.")
    return classes_among(names, snapshot.profiles.occurrences, classes, method, seed, progress)


def classes_among(
    names: Sequence[str],
    occurrences: numeric.Occurrences,
    classes: int | None = None,
    method: Method = "quasi-newton",
    seed: int = 0,
    progress: Progress = silent,
) -> Classes:
    """Return the classes of the meshes that have these names and occurrences."""
    similarity = numeric.similarity_matrix(occurrences, progress=progress)
    found = numeric.decompose(similarity, classes, seed=seed, method=method, progress=progress)
    groups = []
    for column, reference in enumerate(found.references):
        order = np.argsort(-found.memberships[:, column], kind="stable")
        others = order[(found.labels[order] == column) & (order != reference)]
        groups.append(
            MeshClass(names[reference], tuple(names[row] for row in [reference, *others]))
        )
    memberships = dict(zip(names, map(tuple, found.memberships.tolist()), strict=True))
    run = found.method, found.seed, found.iterations, found.converged
    return Classes(found.error, tuple(groups), memberships, found.evidence, *run)


def _from_json(content: bytes) -> Classes:
    fields = json.loads(content)
    fields["classes"] = tuple(
        MeshClass(c["reference"], tuple(c["members"])) for c in fields["classes"]
    )
    fields["memberships"] = {name: tuple(row) for name, row in fields["memberships"].items()}
    fields["evidence"] = tuple(Candidate(**candidate) for candidate in fields["evidence"])
    return Classes(**fields)

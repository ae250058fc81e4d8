"""Sort a base's meshes into fuzzy classes, each with a reference mesh."""

import json
import threading
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import asdict, dataclass, replace

import numpy as np

from kmgraph import numeric
from kmgraph.display import Table, Tabular
from kmgraph.errors import InputError
from kmgraph.graph.classes import keep_latest, read_latest
from kmgraph.knowledge_base import KnowledgeBase, Snapshot
from kmgraph.numeric import Candidate, Method
from kmgraph.numeric.classes import MOST_CHOSEN
from kmgraph.progress import Progress, silent

WEAK_SEPARATION = 0.1

_CACHE = "default-classes.json"
_MOST_TO_WAIT_FOR = 300
_one_long_run = threading.Lock()


@dataclass(frozen=True)
class MeshClass:
    """The meshes that belong most to one class, the most typical first. That is its `reference`."""

    reference: str
    members: tuple[str, ...]


@dataclass(frozen=True)
class Classes(Tabular):
    """Classes, and each mesh's membership from 0 to 1 in each of them.

    `error` is Q, the squared error with which the memberships reproduce the similarities. Where
    the number of classes was chosen from the data, `evidence` lists the numbers that were tried.
    `separation`, from -1 to 1, says how much nearer a mesh is to its own class than to the next.

    The classes of a large base are `approximate`: they were found in a `sample` of so many meshes,
    and the others were fitted to them. Then `error` is an estimate for the whole base, while
    `separation` and `evidence` describe the sample.
    """

    error: float
    classes: tuple[MeshClass, ...]
    memberships: dict[str, tuple[float, ...]]
    evidence: tuple[Candidate, ...]
    method: str
    seed: int
    iterations: int
    converged: bool
    separation: float
    approximate: bool
    sample: int | None

    @property
    def is_weak(self) -> bool:
        """Whether meshes are hardly nearer to their own class than to the next."""
        is_a_choice = max(len(self.classes), len(self.evidence)) > 1
        return is_a_choice and self.separation < WEAK_SEPARATION

    def table(self) -> Table:
        """Return a header and a row for each mesh, class by class."""
        numbers = range(1, len(self.classes) + 1)
        header = "Mesh", "Class", "Reference", *(f"Membership {number}" for number in numbers)
        if self.approximate:
            header = header[0], "Class (approximate)", *header[2:]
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

    Beyond 2,000 distinct meshes the classes come from a sample, and say that they are approximate.
    Raises `InputError` for an empty base, or for more classes than its meshes can fill.
    """
    return classes_of(base.snapshot(), classes, method, seed, progress)


def classes_of(
    snapshot: Snapshot,
    classes: int | None = None,
    method: Method = "quasi-newton",
    seed: int = 0,
    progress: Progress = silent,
) -> Classes:
    """Like `cluster`, for one revision."""
    if (classes, method, seed) == (None, "quasi-newton", 0):
        return default_classes(snapshot, progress)
    return _classes(snapshot, classes, method, seed, progress)


def default_classes(snapshot: Snapshot, progress: Progress = silent) -> Classes:
    """Return the classes under default settings, which are computed once for each revision."""

    def dump(found: Classes) -> bytes:
        # `asdict` would copy each membership, one by one.
        content = json.dumps(vars(found), default=asdict).encode()
        if snapshot.revision and not is_quick(snapshot):
            keep_latest(snapshot.revision, content)
        return content

    return snapshot.cached(
        _CACHE, lambda: _classes(snapshot, None, "quasi-newton", 0, progress), dump, _from_json
    )


def quick_classes(snapshot: Snapshot, progress: Progress = silent) -> Classes | None:
    """Return the default classes, unless the base is large and they would have to be waited for."""
    if not is_quick(snapshot) and not snapshot.has_cached(_CACHE):
        return None
    return default_classes(snapshot, progress)


def is_quick(snapshot: Snapshot, classes: int | None = None) -> bool:
    """Say whether finding so many classes, or choosing their number, can be waited for."""
    meshes = len(snapshot.profiles.names)
    return meshes <= _MOST_TO_WAIT_FOR and min(classes or 0, meshes) <= MOST_CHOSEN


def older_classes(snapshot: Snapshot) -> Classes | None:
    """Return the last default classes of any revision, without the meshes that are gone since.

    They are for showing, marked as older. A class whose reference is gone gets its next member.
    """
    with suppress(ValueError):
        if snapshot.revision and (content := read_latest(snapshot.revision)):
            return _among(_from_json(content), set(snapshot.profiles.names))
    return None


def _among(found: Classes, names: set[str]) -> Classes | None:
    left = [tuple(name for name in group.members if name in names) for group in found.classes]
    kept = [column for column, members in enumerate(left) if members]
    groups = tuple(MeshClass(left[column][0], left[column]) for column in kept)
    memberships = {name: row for name, row in found.memberships.items() if name in names}
    if len(kept) < len(left):
        memberships = {name: tuple(row[k] for k in kept) for name, row in memberships.items()}
    return replace(found, classes=groups, memberships=memberships) if kept else None


def _classes(
    snapshot: Snapshot, classes: int | None, method: Method, seed: int, progress: Progress
) -> Classes:
    names = snapshot.profiles.names
    if not names:
        raise InputError("The base has no meshes to sort into classes. Import some first.")
    with nullcontext() if is_quick(snapshot, classes) else _one_long_run:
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
    found = numeric.cluster(occurrences, classes, seed=seed, method=method, progress=progress)
    groups = []
    for column, reference in enumerate(found.references):
        order = np.argsort(-found.memberships[:, column], kind="stable")
        others = order[(found.labels[order] == column) & (order != reference)]
        groups.append(
            MeshClass(names[reference], tuple(names[row] for row in [reference, *others]))
        )
    memberships = dict(zip(names, map(tuple, found.memberships.tolist()), strict=True))
    run = found.method, found.seed, found.iterations, found.converged
    quality = found.separation, found.approximate, found.sample
    return Classes(found.error, tuple(groups), memberships, found.evidence, *run, *quality)


def _from_json(content: bytes) -> Classes:
    try:
        fields = json.loads(content)
        fields["classes"] = tuple(
            MeshClass(c["reference"], tuple(c["members"])) for c in fields["classes"]
        )
        fields["memberships"] = {name: tuple(row) for name, row in fields["memberships"].items()}
        fields["evidence"] = tuple(Candidate(**candidate) for candidate in fields["evidence"])
        return Classes(**fields)
    except (KeyError, TypeError) as error:
        raise ValueError("These classes were kept by another version.") from error

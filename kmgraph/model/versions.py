"""How a new version of a mesh relates to the stored one."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator

from kmgraph.model.mesh import Mesh, Point
from kmgraph.model.names import fold


def counterparts(new: Mesh, old: Mesh) -> dict[str, str]:
    """Map the ids of points that only the new version has to those that they take the place of.

    Two points correspond if they alone share their path of labels, or else their functions.
    """
    pairs: dict[str, str] = {}
    keys: list[Callable[[Mesh, Point], Hashable]] = [
        lambda mesh, point: mesh.layers.get(point.id) == 1,
        lambda mesh, point: tuple(map(fold, (*mesh.modules.get(point.id, ()), point.label))),
        lambda _, point: frozenset(map(fold, point.functions)),
    ]
    for key in keys:
        gone = {id for id in old.by_id if id not in new.by_id} - set(pairs.values())
        come = {id for id in new.by_id if id not in old.by_id} - pairs.keys()
        was, now = _unique(old, gone, key), _unique(new, come, key)
        pairs |= {id: was[value] for value, id in now.items() if value in was}
    return pairs


def has_same_scores(sheet: Mesh, stored: Mesh, is_known: Callable[[str], bool]) -> bool:
    """Say whether a sheet's column tells nothing new about a stored mesh.

    It may lack the words of the scores and all that a sheet cannot hold. It may have a 0 for a
    function that the stored mesh does not list, if the base knows that function.
    """
    new, old = (dict(_scores(mesh)) for mesh in (sheet, stored))
    extra = new.keys() - old.keys()
    return (
        (dict(sheet.attributes), set(sheet.unassessed))
        == (stored.attributes, set(stored.unassessed))
        and all(key[-1] == 0 and is_known(key[-2]) for key in extra)
        and all(key in new for key in old)
        and all(new[key] == word or not (word and new[key]) for key, word in old.items())
    )


def _scores(mesh: Mesh) -> Iterator[tuple[tuple[tuple[str, ...], str, float | None], str | None]]:
    for point in mesh.lowest:
        for function in point.functions:
            yield (mesh.modules[point.id], function, point.perfection), point.rating


def _unique(
    mesh: Mesh, ids: set[str], key: Callable[[Mesh, Point], Hashable]
) -> dict[Hashable, str]:
    values = {id: key(mesh, mesh.by_id[id]) for id in ids}
    counts = Counter(values.values())
    return {value: id for id, value in values.items() if value and counts[value] == 1}

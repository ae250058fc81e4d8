"""The family tree, with a slider that cuts it into groups."""

from functools import lru_cache, partial
from typing import Any, cast

from flask import request
from flask.typing import ResponseReturnValue

from kmgraph.numeric.equivalence import Method
from kmgraph.numeric.equivalence.answer import MOST_ITEMS
from kmgraph.numeric.equivalence.cuts import runs
from kmgraph.operations.patterns import family_tree
from kmgraph.operations.patterns.branches import unfolded
from kmgraph.operations.patterns.family_tree import ALIKE, METHOD_NAMES, FamilyTree
from kmgraph.operations.sources import degree_from
from kmgraph.web.context import base, settings
from kmgraph.web.pages.own_file import OwnFile, answer, asked, page_with_uploads
from kmgraph.web.pages.paging import page_of
from kmgraph.web.pages.patterns.dendrogram import Dendrogram
from kmgraph.web.pages.typed import whole_from
from kmgraph.web.steps import progress

blueprint = page_with_uploads("hierarchy")

_TIPS = 40
_GROUPS_ON_A_PAGE = 12
_SAMPLE = 1_000
_MOST_TO_WAIT_FOR = 500


@blueprint.get("/hierarchy")
def index() -> ResponseReturnValue:
    """Draw the tree of the base or of an upload, or the branch from `start` to `stop`."""
    return answer(_tree)


def _tree(shown: dict[str, Any]) -> FamilyTree | None:
    snapshot, method = base().snapshot(), cast(Method, request.args.get("method"))
    cut = asked("cut", partial(degree_from, what="The cut"), None)
    alike = asked("alike", partial(degree_from, what="The similarity of near-duplicates"), ALIKE)
    if shown["file"]:
        is_matrix = request.args.get("kind") == "matrix"
        tree = _of_upload(OwnFile.asked(), is_matrix, method or "auto").at(cut, alike)
    elif (size := len(snapshot.profiles.names)) > family_tree.most_items(settings().bounds):
        shown["sampled_from"] = size
        tree = family_tree.sample_tree(snapshot, _SAMPLE).at(cut, alike)
    elif size:
        is_slow = size > _MOST_TO_WAIT_FOR and not family_tree.is_at_hand(snapshot)
        shown["is_quick"] = is_slow and not method
        method = method or ("average" if is_slow else "auto")
        tree = family_tree.hierarchy(base(), method=method, cut=cut, alike=alike, progress=progress)
    else:
        return None
    size = len(tree.meshes)
    start = asked("start", lambda text: whole_from(text, "The branch", 0, size - 1), 0)
    stop = asked("stop", lambda text: whole_from(text, "The branch", start + 1, size), size)
    picture = Dendrogram(tree, unfolded(tree, _TIPS, start, stop))
    numbered = enumerate(runs(tree.joins, tree.cut), 1)
    groups = [(number, run) for number, run in numbered if run.start < stop and run.stop > start]
    groups.sort(key=lambda group: group[1].start - group[1].stop)
    shown["picture"] = picture
    shown["groups"] = page_of(groups, _GROUPS_ON_A_PAGE)
    shown["methods"] = {
        m: name for m, name in METHOD_NAMES.items() if size <= MOST_ITEMS.get(m, size)
    }
    return tree


@lru_cache(maxsize=16)
def _of_upload(own: OwnFile, is_matrix: bool, method: Method) -> FamilyTree:
    """Keep an upload's tree while its slider moves. A ticket never names another file."""
    table, matrix = (None, own.file()) if is_matrix else (own.file(), None)
    return family_tree.hierarchy(
        base(),
        table,
        matrix=matrix,
        method=method,
        options=own.options(),
        bounds=settings().bounds,
        progress=progress,
    )

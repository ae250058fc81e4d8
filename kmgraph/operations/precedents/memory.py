"""What was learned from a base, kept for as long as its revision is in use."""

from collections.abc import Callable, Hashable
from typing import Any, cast
from weakref import WeakKeyDictionary

from kmgraph.knowledge_base import Snapshot

_MOST_KEPT = 8
_kept: WeakKeyDictionary[Snapshot, dict[Hashable, Any]] = WeakKeyDictionary()


def remembered[Learned](snapshot: Snapshot, key: Hashable, learn: Callable[[], Learned]) -> Learned:
    """Return what `learn` gives, without learning it again for the last few keys."""
    known = _kept.get(snapshot, {})
    if key not in known:
        known = _kept[snapshot] = dict([*list(known.items())[1 - _MOST_KEPT :], (key, learn())])
    return cast(Learned, known[key])

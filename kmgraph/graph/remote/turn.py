"""What a writer does on the server while it holds the lease."""

import secrets
from collections.abc import Collection

from kmgraph.errors import StorageError
from kmgraph.graph import history
from kmgraph.graph.dataset import Store
from kmgraph.graph.graphs import all_names
from kmgraph.graph.remote import packs
from kmgraph.graph.remote.endpoint import Endpoint
from kmgraph.graph.remote.lease import Lease
from kmgraph.graph.remote.log import Content, Log, Record, count_parts
from kmgraph.graph.remote.showing import Showing
from kmgraph.graph.revisions import Revision, number_of

SPARE_TRIPLES = 20_000
"""Once the packs hold this many more outdated triples than current ones, one replaces them all."""


class Turn:
    """At most one write, and then the plain graphs that it or an earlier one left behind."""

    def __init__(self, endpoint: Endpoint, lease: Lease) -> None:
        self._endpoint, self._lease, self._log = endpoint, lease, Log(endpoint)
        self.head, is_shown = self._log.state()
        self.base = self.head.base if self.head else secrets.token_hex(8)
        self.is_behind, self.is_stored = not is_shown, False
        self._to_show: list[str] = []
        if self.head and self.is_behind:
            self._to_show = packs.to_show(next(self._log.download([self.head], "pack")))

    def store(self, before: Store, after: Revision, prefix: str, touched: Collection[str]) -> None:
        """Make a revision the server's latest. Only `touched` graphs may differ from `before`."""
        head = self.head
        triples, outdated = (head.triples, head.outdated) if head else (0, 0)
        changed, visible = [], []
        for name in sorted(touched):
            old, new = (packs.text_of(store, name) for store in (before, after.store))
            if old != new:
                changed.append(name)
                was, now = ((text or b"").count(b"\n") for text in (old, new))
                triples, outdated = triples + now - was, outdated + was
                if was or now:
                    visible.append(name)
        number = number_of(after.name)
        start = head.start if head and outdated <= triples + SPARE_TRIPLES else number
        if start == number:
            changed, outdated = all_names(after.store), 0
        to_show = sorted({*visible, *self._to_show})
        contents: dict[Content, bytes] = {
            "pack": packs.pack(after.store, changed, to_show),
            "history": history.archive_of(after),
        }
        parts = {kind: count_parts(content) for kind, content in contents.items()}
        parent = head.revision if head else None
        record = Record(self.base, prefix, after.name, parent, start, parts, triples, outdated)
        try:
            in_place = sorted(set(visible).difference(self._to_show))
            Showing(self._endpoint, prefix).refuse_losses(before, in_place)
            self._log.upload(record, contents)
            if self._log.head() != head:
                raise StorageError("Another write took its turn. Try again.")
        except StorageError as error:
            raise StorageError(f"Nothing was stored. {error}") from None
        self._log.commit(record, self._lease)
        self.head, self._to_show = record, to_show
        self.is_behind = self.is_stored = True

    def show(self, store: Store) -> None:
        """Bring the plain graphs up to `store`, which holds the latest write."""
        if self.head:
            Showing(self._endpoint, self.head.prefix).show(store, self._to_show, self._lease)
            self._log.finish(self.head, self._lease)

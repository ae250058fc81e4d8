"""The series of writes on the server, which is the truth about a shared base.

A write uploads its pack, its history and its record, none of which counts yet. Then it adds one
triple, the new head. So it is whole or absent on any server that stores a triple whole.
"""

import base64
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import batched
from typing import Literal

import pyoxigraph as ox

from kmgraph.errors import StorageError
from kmgraph.graph.remote.control import control, own
from kmgraph.graph.remote.endpoint import Endpoint, RefusedError
from kmgraph.graph.remote.lease import Lease
from kmgraph.graph.revisions import NAME, number_of

FORMAT = 1

Content = Literal["pack", "history"]

_BASE, _HEAD, _SHOWN, _NUMBER = own("base"), own("head"), own("shown"), own("number")
_RECORD = own("record")
_PART_BYTES = 48_000
_PARTS_UP, _PARTS_DOWN, _RECORDS_DOWN = 12, 100, 200


@dataclass(frozen=True)
class Record:
    """One write. `base` tells this base from any other that the server had before."""

    base: str
    prefix: str
    revision: str
    parent: str | None
    start: int
    """The number of the latest write whose pack holds every graph."""
    parts: dict[Content, int]
    triples: int
    outdated: int
    """How many triples in the packs since `start` were replaced by later ones."""

    @property
    def number(self) -> int:
        """Its place in the series."""
        return number_of(self.revision)

    @property
    def literal(self) -> ox.Literal:
        """The record as the server keeps it. Later ones sort higher."""
        fields = {"order": f"{self.number:012}", "format": FORMAT, **asdict(self)}
        return ox.Literal(json.dumps(fields))


def count_parts(content: bytes) -> int:
    """Return the number of literals that some content takes."""
    return -(-len(content) // _PART_BYTES)


class Log:
    """The writes on one server."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint

    def head(self) -> Record | None:
        """Return the latest write, with one small query. None means that there is no base yet."""
        return self.state()[0]

    def state(self) -> tuple[Record | None, bool]:
        """Return the latest write, and whether the plain graphs are known to show it."""
        pattern = control(f"{_BASE} ?key ?value")
        query = f"SELECT ?key ?value WHERE {{ {pattern} }} ORDER BY DESC(STR(?value))"
        for _ in range(2):  # Without snapshots, a query can pass between two heads.
            rows = [(r["key"]["value"], r["value"]["value"]) for r in self._endpoint.glance(query)]
            heads = [self._record(value) for key, value in rows if key == _HEAD.value]
            if not rows:
                return None, True
            if heads and [head.number for head in heads].count(heads[0].number) == 1:
                return heads[0], (_SHOWN.value, heads[0].revision) in rows
        raise self._damaged("it has no single latest write")

    def since(self, head: Record, number: int) -> list[Record]:
        """Return the writes from `head` back to the one of that `number`."""
        known = {}
        for numbers in batched(range(number, head.number), _RECORDS_DOWN, strict=False):
            nodes = " ".join(str(own("write", n)) for n in numbers)
            pattern = f"VALUES ?write {{ {nodes} }} {control(f'?write {_RECORD} ?record')}"
            for row in self._endpoint.rows("?record", pattern):
                record = self._record(row["record"]["value"])
                known[record.revision] = record
        found = [head]
        while found[-1].number > number:
            if not (parent := known.pop(found[-1].parent or "", None)):
                raise self._damaged(f"write {found[-1].number - 1} is missing")
            found.append(parent)
        return found

    def download(self, records: Sequence[Record], kind: Content) -> Iterator[bytes]:
        """Yield the pack, or the history, of each write."""

        def parts() -> Iterator[bytes]:
            nodes = [own(kind, r.revision, n) for r in records for n in range(r.parts[kind])]
            for some in batched(nodes, _PARTS_DOWN, strict=False):
                values = f"VALUES ?part {{ {' '.join(map(str, some))} }}"
                pattern = f"{values} {control(f'?part {own(kind)} ?text')}"
                rows = self._endpoint.rows("?part", pattern, len(some), "?text")
                texts = {row["part"]["value"]: row["text"]["value"] for row in rows}
                try:
                    yield from (base64.b64decode(texts[node.value]) for node in some)
                except KeyError, ValueError:
                    raise self._damaged(f"a {kind} cannot be read") from None

        stream = parts()
        for record in records:
            yield b"".join([next(stream) for _ in range(record.parts[kind])])

    def upload(self, record: Record, contents: Mapping[Content, bytes]) -> None:
        """Send all that a write consists of. It does not count until `commit`."""
        parts = [(kind, n) for kind, count in record.parts.items() for n in range(count)]
        triples = [f"{own('write', record.number)} {_RECORD} {record.literal}"]
        for some in batched(parts, _PARTS_UP, strict=False):
            for kind, n in some:
                text = base64.b64encode(contents[kind][n * _PART_BYTES :][:_PART_BYTES]).decode()
                node = own(kind, record.revision, n)
                triples.append(f"{node} {_NUMBER} {ox.Literal(record.number)}")
                triples.append(f"{node} {own(kind)} {ox.Literal(text)}")
            self._endpoint.update(f"INSERT DATA {{ {control(*triples)} }}")
            triples = []

    def commit(self, record: Record, lease: Lease) -> None:
        """Make an uploaded write count, or raise a `StorageError` that says whether it may have."""
        head = control(f"{_BASE} {_HEAD} {record.literal}")
        failure = None
        try:
            self._endpoint.update(f"INSERT {{ {head} }} WHERE {{ {lease.held} }}")
        except StorageError as error:
            failure = error
        try:
            now = self.head()
            if now and now.number >= record.number and self.since(now, record.number)[-1] == record:
                return
            is_sure = failure is None or isinstance(failure, RefusedError)
        except StorageError as error:
            failure, is_sure = failure or error, False
        cause = failure or "Another write took its turn, as this one was out of touch too long."
        if is_sure:
            raise StorageError(f"Nothing was stored. {cause}")
        raise StorageError(
            "The store did not confirm this write. It is there whole or not at all, so look "
            f"before you repeat it. {cause}"
        )

    def finish(self, head: Record, lease: Lease) -> None:
        """Note that the plain graphs show `head`, and remove what no longer counts."""
        shown, part = ox.Literal(head.revision), "?part ?key ?value"
        numbered = f"?part {_NUMBER} ?n"
        of_another = f"!CONTAINS(STR(?part), {shown})"

        def removal(gone: str, pattern: str, condition: str) -> str:
            where = f"{lease.held} {control(pattern)} FILTER ({condition})"
            return f"DELETE {{ {control(gone)} }} WHERE {{ {where} }}"

        operations = [
            f"INSERT {{ {control(f'{_BASE} {_SHOWN} {shown}')} }} WHERE {{ {lease.held} }}",
            removal(
                f"{_BASE} ?key ?value",
                f"{_BASE} ?key ?value",
                f"STR(?value) != {head.literal} && STR(?value) != {shown}",
            ),
            removal(part, f"?part {_NUMBER} {ox.Literal(head.number)} . {part}", of_another),
        ]
        if head.start == head.number:
            is_pack = f"STRSTARTS(STR(?part), {ox.Literal(own('pack').value)})"
            is_old = f"?n < {ox.Literal(head.start)}"
            operations.append(removal(part, f"{numbered} . {part}", f"{is_old} && {is_pack}"))
        self._endpoint.update(*operations)

    def _record(self, text: str) -> Record:
        try:
            fields = json.loads(text)
            if (format := fields.pop("format")) != FORMAT:
                raise StorageError(
                    f"The base at {self._endpoint.name} has format {format}, and this kmgraph "
                    f"reads format {FORMAT}. Upgrade kmgraph to open it."
                )
            del fields["order"]
            record = Record(**fields)
            # Both become the names of files.
            if NAME.fullmatch(record.revision) and re.fullmatch("[0-9a-f]{16}", record.base):
                return record
        except ValueError, TypeError, KeyError, AttributeError:
            pass
        raise self._damaged("a record cannot be read")

    def _damaged(self, how: str) -> StorageError:
        return StorageError(
            f"The base at {self._endpoint.name} is damaged: {how}. "
            f"Restore the server's graph {_BASE} from a backup."
        )

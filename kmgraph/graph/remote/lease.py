"""The turn of the one writer.

Racing DELETE/INSERT/WHERE updates can all succeed, on Oxigraph as on Virtuoso, so a swap cannot
choose the writer. Instead each adds its claim, then reads all claims, and withdraws unless it is
alone. That needs only a server on which a finished update shows in the next query.

The holder keeps changing a beat. A claim ends when another writer sees no beat for `SECONDS`,
so no two clocks have to agree.
"""

import random
import secrets
import threading
import time
from collections.abc import Iterable
from contextlib import suppress

import pyoxigraph as ox

from kmgraph.errors import StorageError
from kmgraph.graph.remote.control import control, own
from kmgraph.graph.remote.endpoint import Endpoint

SECONDS = 20.0

_LEASE, _CLAIM, _BEAT = own("lease"), own("claim"), own("beat")


class Lease:
    """Entering waits for the turn. An `owner` has one at a time, so its older claims are dead."""

    def __init__(self, endpoint: Endpoint, owner: str) -> None:
        self._endpoint, self._owner = endpoint, owner
        self._token = f"{owner} {secrets.token_hex(8)}"
        self._ended = threading.Event()
        self.held = control(_claim(self._token))
        """A pattern that matches for as long as nobody has taken the turn away."""

    def __enter__(self) -> Lease:
        try:
            self._acquire()
        except BaseException:
            self.release()
            raise
        threading.Thread(target=self._keep, daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self.release()

    def check(self) -> None:
        """Raise `StorageError` if the turn was taken away."""
        if not self._endpoint.glance(f"SELECT (1 AS ?held) WHERE {{ {self.held} }}"):
            raise StorageError(
                f"This write was out of touch with the store at {self._endpoint.name} for so "
                "long that another took its turn. Try again."
            )

    def release(self) -> None:
        """Give the turn up. If the server cannot be reached, the claim runs out."""
        if not self._ended.is_set():
            self._ended.set()
            with suppress(StorageError):
                self._remove([self._token])

    def _acquire(self) -> None:
        since: dict[tuple[str, frozenset[str]], float] = {}
        pause = 0.02
        while True:
            claims, now = self._values(_CLAIM), time.monotonic()
            if not claims:
                self._endpoint.update(f"INSERT DATA {{ {self.held} }}")
                if self._values(_CLAIM) == {self._token}:
                    return
                self._remove([self._token])
            else:
                beats = self._values(_BEAT)
                since = {(claim, beats): since.get((claim, beats), now) for claim in claims}
                if dead := [
                    claim
                    for (claim, _), seen in since.items()
                    if now - seen > SECONDS or claim.startswith(f"{self._owner} ")
                ]:
                    self._remove(dead)
                    continue
            time.sleep(random.uniform(0, pause))
            pause = min(pause * 2, 0.5)

    def _keep(self) -> None:
        old = control(f"{_LEASE} {_BEAT} ?beat")
        while not self._ended.wait(SECONDS / 10):
            new = control(f"{_LEASE} {_BEAT} {ox.Literal(secrets.token_hex(8))}")
            with suppress(StorageError):
                self._endpoint.update(
                    f"DELETE {{ {old} }} WHERE {{ {self.held} {old} }}",
                    f"INSERT {{ {new} }} WHERE {{ {self.held} }}",
                )

    def _values(self, property: ox.NamedNode) -> frozenset[str]:
        pattern = control(f"{_LEASE} {property} ?value")
        found = self._endpoint.glance(f"SELECT ?value WHERE {{ {pattern} }}")
        return frozenset(row["value"]["value"] for row in found)

    def _remove(self, tokens: Iterable[str]) -> None:
        self._endpoint.update(f"DELETE DATA {{ {control(*map(_claim, tokens))} }}")


def _claim(token: str) -> str:
    return f"{_LEASE} {_CLAIM} {ox.Literal(token)}"

"""kmgraph and Oxigraph as servers on loopback."""

import http.client
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from benchmarks.timing import require

PROGRAMS = Path(sys.executable).parent


@dataclass(frozen=True)
class Server:
    """A running server, and one kept-alive connection to it."""

    process: subprocess.Popen[bytes]
    connection: http.client.HTTPConnection

    def request(self, path: str, body: bytes | None = None, **headers: str) -> bytes:
        """GET a path, or POST a body to it, and return the answer."""
        named = {key.replace("_", "-"): value for key, value in headers.items()}
        self.connection.request("GET" if body is None else "POST", path, body, named)
        response = self.connection.getresponse()
        require(response.status < 300, f"{path}, which gave {response.status}")
        return response.read()

    def ask(self, sparql: str) -> bytes:
        """Return a query's result as JSON."""
        path = f"/sparql?query={quote(sparql)}"
        return self.request(path, Accept="application/sparql-results+json")

    def peak_megabytes(self) -> float:
        """Return the most memory that the server has held."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1000


def kmgraph_on(base: Path) -> AbstractContextManager[Server]:
    """Serve a base."""
    return _serving("kmgraph", "--base", str(base), "serve", "--port", "{}")


def oxigraph_on(nquads: Path) -> AbstractContextManager[Server]:
    """Load a file into a store beside it, optimise that, and serve it."""
    store = ["--location", str(nquads.with_suffix(".store"))]
    for step in (["load", "--file", str(nquads)], ["optimize"]):
        subprocess.run([PROGRAMS / "oxigraph", *step, *store], check=True, capture_output=True)
    return _serving("oxigraph", "serve", *store, "--union-default-graph", "--bind", "127.0.0.1:{}")


@contextmanager
def _serving(program: str, *arguments: str) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [PROGRAMS / program, *(argument.replace("{}", str(port)) for argument in arguments)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            connection = http.client.HTTPConnection("127.0.0.1", port)
            for _ in range(400):
                try:
                    connection.connect()
                    break
                except ConnectionError:
                    time.sleep(0.05)
            yield Server(process, connection)
        finally:
            process.terminate()

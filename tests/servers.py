"""Start `kmgraph serve` as a user would, and the SPARQL servers that can hold a base."""

import re
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pytest
import requests

from tests.files import program

USER, PASSWORD = "writer", "s3cret-pass"

# Virtuoso is the harder case: it cuts results short, and its updates are not atomic.
on_each_server = pytest.mark.parametrize(
    "server", [pytest.param("oxigraph", marks=pytest.mark.long), "virtuoso"], indirect=True
)

_VIRTUOSO = """
[Database]
DatabaseFile = virtuoso.db
[Parameters]
ServerPort = 127.0.0.1:{sql}
DisableUnixSocket = 1
NumberOfBuffers = 20000
MaxDirtyBuffers = 15000
[HTTPServer]
ServerPort = 127.0.0.1:{http}
ServerThreads = 30
MaxKeepAlives = 30
[SPARQL]
ResultSetMaxRows = {rows}
"""


@contextmanager
def started(command, **settings):
    """Yield the URL that a serving command announces."""
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **settings) as server:
        try:
            line = server.stderr.readline()
            found = re.search(r"http://\S+/", line)
            assert found, line + server.stderr.read()
            threading.Thread(target=sys.stderr.writelines, args=[server.stderr]).start()
            yield found[0]
        finally:
            server.terminate()
            server.wait()


def serving(base, *options, **settings):
    command = [sys.executable, "-m", "kmgraph", "--base", base.location, "serve", "--port", "0"]
    return started([*command, *options], **settings)


@dataclass
class TripleStore:
    """A running SPARQL server, as one of its other clients uses it."""

    url: str
    query_path: str
    update_path: str
    environment: dict = field(default_factory=dict)
    auth: object = None

    def select(self, query):
        accept = {"Accept": "application/sparql-results+json"}
        found = self._post(self.query_path, {"query": query}, accept).json()
        names, rows = found["head"]["vars"], found["results"]["bindings"]
        return [tuple(row[name]["value"] for name in names) for row in rows]

    def update(self, update):
        self._post(self.update_path, {"update": update}, {})

    def graphs(self):
        """Return the size of each graph that was not there when the server started."""
        counts = "SELECT ?g (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } } GROUP BY ?g"
        is_own = re.compile("openlinksw|w3.org|activitystreams|[/:](DAV/|sparql)$")
        return {name: int(size) for name, size in self.select(counts) if not is_own.search(name)}

    def clear(self):
        if names := self.graphs():
            self.update(";".join(f"DROP SILENT GRAPH <{name}>" for name in names))
        assert not self.graphs()

    def _post(self, path, form, headers):
        answer = requests.post(self.url + path, form, headers=headers, auth=self.auth, timeout=60)
        assert answer.ok, answer.text
        return answer


@contextmanager
def oxigraph(folder):
    """Yield `oxigraph serve` on its disk store."""
    [port] = free_ports(1)
    command = [program(str(Path(sys.executable).with_name("oxigraph")), "oxigraph"), "serve"]
    with _listening([*command, "--location", ".", "--bind", f"127.0.0.1:{port}"], folder, port):
        yield TripleStore(f"http://127.0.0.1:{port}", "/query", "/update")


@contextmanager
def virtuoso(folder, rows):
    """Yield a Virtuoso that cuts results at so many `rows`, and lets only one account write."""
    server, (sql, http) = program("virtuoso-t"), free_ports(2)
    client = program(*(str(Path(server).with_name(name)) for name in ("isql-vt", "isql")))
    (folder / "virtuoso.ini").write_text(_VIRTUOSO.format(sql=sql, http=http, rows=rows))
    with _listening([server, "-f", "-c", "virtuoso.ini"], folder, sql, http):
        account = (
            f"DB.DBA.USER_CREATE('{USER}', '{PASSWORD}'); GRANT SPARQL_UPDATE TO \"{USER}\"; "
            f"DB.DBA.RDF_DEFAULT_USER_PERMS_SET('{USER}', 15);"
        )
        command = [client, f"127.0.0.1:{sql}", "dba", "dba", f"exec={account}"]
        subprocess.run(command, check=True, capture_output=True)
        environment = {"KMGRAPH_STORE_USER": USER, "KMGRAPH_STORE_PASSWORD": PASSWORD}
        auth = requests.auth.HTTPDigestAuth(USER, PASSWORD)
        yield TripleStore(f"http://127.0.0.1:{http}", "/sparql", "/sparql-auth", environment, auth)


def free_ports(count):
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [listener.getsockname()[1] for listener in sockets]


@contextmanager
def _listening(command, folder, *ports):
    log, deadline = folder / "server.out", time.monotonic() + 120
    with (
        log.open("w") as output,
        subprocess.Popen(command, cwd=folder, stdout=output, stderr=output) as server,
    ):
        try:
            for port in ports:
                while not _accepts(port):
                    assert server.poll() is None, log.read_text()
                    assert time.monotonic() < deadline, log.read_text()
                    time.sleep(0.05)
            yield
        finally:
            server.kill()


def _accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0

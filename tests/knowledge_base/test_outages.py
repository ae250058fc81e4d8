"""A shared base under races, cut connections and killed writers."""

import os
import random
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

import kmgraph
from kmgraph.errors import StorageError
from kmgraph.graph.remote import lease
from kmgraph.web.app import create_app
from tests.knowledge_base.proxy import LOSE_ANSWER, LOSE_REQUEST, proxy_to
from tests.knowledge_base.test_sharing import plain, sizes, whole
from tests.samples import document, flat
from tests.servers import on_each_server

pytestmark = on_each_server

WRITER = """
import itertools, sys, kmgraph
base = kmgraph.open(sys.argv[1])
for n in itertools.count(int(sys.argv[2])):
    sheet = f"Function,A,B\\nf{n},1,1\\n"
    kmgraph.import_(base, kmgraph.File("m.csv", sheet.encode()), replace=True)
    print(n, flush=True)
"""


@pytest.fixture
def proxy(server):
    with proxy_to(server.url) as running:
        yield running


def put(base, number):
    """Replace two meshes, so that both have just the function of this number."""
    kmgraph.import_(base, document([flat(n, **{f"f{number}": 1}) for n in "AB"]), replace=True)


def stored(base):
    """Return the number that was put. Half a write would leave two functions."""
    [function] = kmgraph.functions(base)
    assert (
        base.snapshot().profiles.occurrences.function.tolist()
        == [*base.snapshot().profiles.used] * 2
    )
    return int(function.name[1:])


def write_nothing(base):
    kmgraph.update(base, "INSERT DATA {}")


def test_racing_writers_lose_no_update(machine):
    machines = [machine() for _ in range(4)]
    kmgraph.update(machines[0], "INSERT DATA { <a:s> <a:count> 0 }")
    step = "DELETE { ?s <a:count> ?n } INSERT { ?s <a:count> ?m } "
    step += "WHERE { ?s <a:count> ?n BIND (?n + 1 AS ?m) }"
    writes = int(os.environ.get("KMGRAPH_TEST_RACES", "12"))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: kmgraph.update(machines[number % 4], step), range(writes)))
    found = kmgraph.query(machine(), "SELECT ?n { ?s <a:count> ?n }")
    assert found.table()[1] == [[str(writes)]]


def test_a_connection_cut_at_any_request_leaves_a_write_whole_or_absent(
    server, proxy, machine, caplog
):
    """The request at the cut reaches the server, so both sides of every request are tried."""
    writer, reader, endings = machine(proxy.url), machine(), set()
    put(writer, last := 1000)
    for cut in count():
        proxy.requests.clear()
        caplog.clear()

        def rule(_, cut=cut):
            late = len(proxy.requests) - 1 - cut
            return None if late < 0 else LOSE_REQUEST if late else LOSE_ANSWER

        proxy.rule = rule
        try:
            put(writer, cut)
            ending, allowed = "behind" if "next write" in caplog.text else "done", [cut]
        except StorageError as error:
            is_unsure = "did not confirm" in str(error)
            ending, allowed = ("unsure", [last, cut]) if is_unsure else ("refused", [last])
            assert "Cannot reach the store" in str(error)  # noqa: PT017
        was_cut, proxy.rule = len(proxy.requests) > cut, lambda _: None
        endings.add(ending)
        last = stored(reader)
        assert last in allowed
        if ending != "refused":
            write_nothing(writer)
        shown = server.select(
            "SELECT ?f { GRAPH ?g { ?p <https://w3id.org/kmgraph/ontology#hasFunction> ?f } }"
        )
        assert shown == [(f"http://localhost:8000/id/function/f{last}",)] * 2
        if not was_cut:
            break
    assert endings == {"refused", "unsure", "behind", "done"}
    assert whole(machine()) == whole(writer)


def test_a_lost_answer_to_any_request_goes_unnoticed(server, proxy, machine):
    writer, seen = machine(proxy.url), set()

    def rule(request):
        is_challenged = server.auth and "Authorization" not in request.headers
        if is_challenged or request.body in seen:
            seen.discard(request.body)
            return None
        seen.add(request.body)
        return LOSE_ANSWER

    put(writer, 1)
    proxy.rule = rule
    put(writer, 2)
    assert (stored(reader := machine()), len(kmgraph.history(reader))) == (2, 2)
    assert plain(server) == sizes(reader)


def test_no_read_is_answered_from_the_copy_alone(proxy, machine):
    put(base := machine(proxy.url), 1)
    client = create_app(base).test_client()
    proxy.rule = lambda _: LOSE_REQUEST
    with pytest.raises(StorageError, match=f"Cannot reach the store at {proxy.url}"):
        kmgraph.list(base)
    for path in ("/", "/api/list", "/sparql?query=ASK{}"):
        answer = client.get(path, headers={"Accept": "text/html" if path == "/" else "*/*"})
        assert (answer.status_code, "Cannot reach the store" in answer.text) == (503, True)
    proxy.rule = lambda _: None
    assert client.get("/api/list").status_code == 200


def test_a_slow_writer_keeps_its_turn_and_a_silent_one_loses_it(proxy, machine, monkeypatch):
    monkeypatch.setattr(lease, "SECONDS", 1.0)
    slow, other = machine(proxy.url), machine()
    put(slow, 1)

    def write(pool):
        with slow.write() as draft:
            draft.delete(draft.before.find("mesh", "A"))
            waiting = pool.submit(put, other, 2)
            time.sleep(1.3)
            assert not waiting.done()
            proxy.rule = lambda _: LOSE_REQUEST
            waiting.result(60)
            proxy.rule = lambda _: None

    with ThreadPoolExecutor(1) as pool, pytest.raises(Exception, match="Nothing was stored"):
        write(pool)
    assert stored(slow) == 2


def test_killed_writers_lose_nothing_that_they_acknowledged(server, machine, monkeypatch):
    """Set KMGRAPH_TEST_KILLS for a longer run."""
    monkeypatch.setattr(lease, "SECONDS", 0.2)
    chance, survivor = random.Random(0), machine()
    for round in range(1, int(os.environ.get("KMGRAPH_TEST_KILLS", "2")) + 1):
        command = [sys.executable, "-c", WRITER, server.url, str(round * 1000)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writer:
            first = writer.stdout.readline()
            time.sleep(chance.uniform(0, 0.3))
            writer.kill()
            acknowledged = int([first, *writer.stdout][-1])
        assert writer.returncode == -signal.SIGKILL
        assert stored(survivor) - acknowledged in (0, 1)
        write_nothing(survivor)
        assert plain(server) == sizes(survivor)
    assert whole(kmgraph.open(server.url)) == whole(survivor)

"""Classes that are not quick to find: in the background, and approximate."""

import json
import subprocess
import sys
import threading
import time

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

import kmgraph
from kmgraph import numeric
from kmgraph.cli import main
from kmgraph.numeric import sampling
from kmgraph.operations import clustering
from kmgraph.web.app import create_app
from kmgraph.web.settings import Settings
from tests.samples import document, flat
from tests.web.test_accessibility import faults

WORKING, OLDER = "being worked out", "These are older classes"


class Gate:
    """Holds each background run until it is opened, and notes how many meshes the run had."""

    def __init__(self, cluster):
        self.cluster, self.open, self.sizes, self.error = cluster, threading.Event(), [], None

    def __call__(self, meshes, *options, progress, **settings):
        if threading.current_thread().name == "kmgraph-classes":
            progress("Holding", 1, 4)
            self.sizes.append(meshes.shape[0])
            assert self.open.wait(60)
            if self.error:
                raise self.error
        return self.cluster(meshes, *options, progress=progress, **settings)


@pytest.fixture
def gate(example, monkeypatch):
    monkeypatch.setattr(clustering, "_MOST_TO_WAIT_FOR", 5)
    monkeypatch.setattr(numeric, "cluster", gate := Gate(numeric.cluster))
    yield gate
    gate.open.set()


def until(check):
    deadline = time.monotonic() + 60
    while not check():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def settled(client, path="/classes"):
    until(lambda: WORKING not in client.get(path).text)
    return client.get(path)


def test_pages_show_progress_and_then_the_classes(gate, client):
    until(lambda: 'value="1" max="4"' in client.get("/classes").text)
    for path in ("/classes", "/similarity", "/classes?classes=2"):
        text = client.get(path).text
        assert WORKING in text
        assert 'http-equiv="refresh"' in text
        assert OLDER not in text
    assert "Waiting for other classes" in text
    assert gate.sizes == [15]
    gate.open.set()
    assert "Why 3 classes?" in settled(client).text
    assert "refresh" not in client.get("/classes").text
    assert settled(client, "/classes?classes=2").text.count("Start a target from") == 2
    assert gate.sizes == [15, 15]
    refused = settled(client, "/classes?classes=20")
    assert (refused.status_code, "Ask for at most 14" in refused.text) == (400, True)


def test_older_classes_are_marked_and_never_used(gate, example, client):
    gone = ["W13", *kmgraph.cluster(example).classes[1].members]
    assert "W4" in gone
    kmgraph.delete(example, gone)
    kmgraph.import_(example, document([flat("New", a=1)]))
    for path in ("/classes", "/similarity"):
        text = client.get(path).text
        assert OLDER in text
        assert "1 newer system is in no class yet" in text
        assert not [name for name in gone if f">{name}<" in text]
    assert (text.count('class="frame"'), ">New<" in text) == (2, False)
    older = clustering.older_classes(example.snapshot())
    assert [len(group.members) for group in older.classes] == [6, 4]
    assert {len(row) for row in older.memberships.values()} == {2}
    assert clustering.quick_classes(example.snapshot()) is None
    assert kmgraph.select(example, saved="Example target").guided_path is None
    gate.open.set()
    classed = kmgraph.query(example, "SELECT ?m { ?m km:belongsToClass ?c }").table()[1]
    assert len(classed) == 11
    assert OLDER not in settled(client).text


def test_revisions_between_two_runs_are_skipped(gate, example, client):
    until(lambda: "Holding" in client.get("/classes").text)
    for name in ("W1", "W2", "W3"):
        kmgraph.delete(example, [name])
        client.get("/classes")
    gate.open.set()
    settled(client)
    assert gate.sizes == [15, 12]


def test_a_failure_is_shown_until_it_is_tried_again(gate, client):
    gate.error = MemoryError()
    gate.open.set()
    for path in ("/classes", "/similarity"):
        assert "MemoryError" in settled(client, path).text
    assert gate.sizes == [15]
    gate.error = None
    assert client.get("/classes?retry=1").location == "/classes"
    assert "Why 3 classes?" in settled(client).text


def test_the_page_follows_the_run_in_a_browser(gate, example, browser):
    kmgraph.cluster(example)
    kmgraph.delete(example, ["W4"])
    server = make_server("127.0.0.1", 0, create_app(example), threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    try:
        with browser.new_context() as context:
            page = context.new_page()
            page.goto(f"http://127.0.0.1:{server.port}/classes")
            expect(page.get_by_text(OLDER)).to_be_visible()
            assert faults(page) == []
            expect(page.get_by_role("progressbar", name="Holding")).to_be_visible()
            gate.open.set()
            expect(page.get_by_role("heading", name="Why")).to_be_visible(timeout=30_000)
            expect(page.get_by_text(OLDER)).to_have_count(0)
    finally:
        server.shutdown()


def test_a_process_ends_without_waiting_for_a_run(example):
    script = """
import sys, threading, time, kmgraph
from kmgraph.numeric import machine
from kmgraph.operations import class_runs, clustering
running = threading.Event()
clustering._MOST_TO_WAIT_FOR = 5
def endless(*_):
    while True:
        machine.spread(time.sleep, [0.05] * 2, threaded=True)
        running.set()
        time.sleep(0.02)
clustering.classes_among = endless
base = kmgraph.open(sys.argv[1])
class_runs.ClassRuns(base).status(base.snapshot())
running.wait()
"""
    command = [sys.executable, "-c", script, example.directory]
    ended = subprocess.run(command, capture_output=True, timeout=60)
    assert (ended.returncode, ended.stderr) == (0, b"")


def test_every_interface_says_that_classes_are_approximate(example, client, monkeypatch, capsys):
    def command(*words):
        with pytest.raises(SystemExit, match="0"):
            main(["--base", str(example.directory), *words])
        return capsys.readouterr().out

    assert client.get("/api/cluster?classes=3").json["approximate"] is False
    assert "approximate" not in command("cluster", "--classes", "3")
    monkeypatch.setattr(numeric.clustering, "MOST_EXACT", 12)
    monkeypatch.setattr(sampling, "DRAWN", 12)
    monkeypatch.setattr(sampling, "LANDMARKS", 12)
    found = kmgraph.cluster(example)
    assert (found.approximate, found.sample, len(found.memberships)) == (True, 12, 15)
    assert json.loads(command("cluster", "--json"))["approximate"] is True
    assert client.get("/api/cluster").json["approximate"] is True
    assert "approximate" in client.get("/api/cluster?format=csv").text
    assert client.get("/api/heat-map").json["approximate"] is True
    assert client.get("/api/strengths").json[0]["approximate"] is True
    for name in ("cluster", "strengths", "heat-map"):
        assert "approximate" in command(name)
    for path in ("/classes", "/similarity"):
        assert "These classes are approximate" in client.get(path).text


def test_a_number_that_was_asked_for_can_be_weak_too(base, client):
    meshes = [flat(f"S{n}", shared=1, **{f"own{n}": 0.5 + n / 100}) for n in range(9)]
    kmgraph.import_(base, document(meshes))
    assert "These classes are weak" in client.get("/classes?classes=3").text
    assert "These classes are weak" not in client.get("/classes?classes=1").text


def test_a_matrix_over_http_has_a_limit(example):
    client = create_app(example, Settings(bounds=kmgraph.Bounds(memory=100_000))).test_client()
    refused = client.get("/api/matrix")
    assert refused.status_code == 400
    assert "15 meshes is too large here: the limit is 10" in refused.json["error"]
    assert client.get("/api/matrix?meshes=W1&meshes=W2").json["meshes"] == ["W1", "W2"]
    whole = kmgraph.matrix(example)
    assert json.loads(b"".join(whole.json_lines()))["similarity"] == whole.similarity.tolist()

import os
import random
import resource
import signal
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

import kmgraph
from kmgraph.errors import ConflictError, InputError, InvalidMeshError, NotFoundError, StaleError
from tests.graph.test_rdf_files import OWN
from tests.samples import PLANT, document, flat, turtle


def quads(base):
    return set(kmgraph.backup(base).content.splitlines())


def test_each_past_version_can_be_recovered(base):
    for perfection in (0.1, 0.2, 0.3):
        kmgraph.import_(base, document(flat("A", f=perfection)), replace=True)
    kmgraph.delete(base, "A")
    events = [(past.revision, past.event) for past in kmgraph.history(base, "a")]
    assert events == [(4, "deleted"), (3, "replaced"), (2, "replaced")]
    for revision, perfection in ((None, 0.3), (2, 0.1), (None, 0.3)):
        kmgraph.recover(base, "A", revision=revision)
        assert kmgraph.show(base, "A").points[1].perfection == perfection
    with pytest.raises(NotFoundError, match="nothing named"):
        kmgraph.recover(base, "B")


def test_everything_comes_back_after_drop_all(example):
    kmgraph.import_(example, [document(PLANT), turtle(OWN)])
    kmgraph.update(example, "INSERT DATA { <a:a> <a:b> [] . GRAPH <a:g> { <a:a> <a:b> 1 } }")
    before, ranking = quads(example), kmgraph.select(example, saved="Example target")
    assert {outcome.status for outcome in kmgraph.update(example, "DROP ALL")} == {"deleted"}
    assert (quads(example), kmgraph.list(example), kmgraph.functions(example)) == (set(), [], [])
    kmgraph.recover(example, revision=kmgraph.history(example)[0].revision)
    assert quads(example) == before
    assert kmgraph.select(example, saved="Example target") == ranking


def test_the_history_page_brings_a_mesh_back(page, example):
    kmgraph.delete(example, "W4")
    page.goto("/history")
    page.get_by_role("button", name="Bring back W4").click()
    expect(page.get_by_role("heading", name="W4", exact=True)).to_be_visible()


def test_a_write_based_on_an_old_version_is_refused(base):
    kmgraph.import_(base, document(flat("A", f=0.1)))
    read = [kmgraph.show(base, "A").version]
    kmgraph.import_(base, document(flat("A", f=0.2)), versions=read)
    with pytest.raises(StaleError, match='changed "A"'):
        kmgraph.import_(base, document(flat("A", f=0.3)), versions=read)
    kmgraph.delete(base, "A")
    with pytest.raises(StaleError, match="deleted"):
        kmgraph.import_(base, document(flat("A", f=0.3)), versions=read)


def test_a_backup_restores_to_the_same_base_while_it_is_served(fresh, base, url, tmp_path):
    source = fresh(prefix="https://example.org/erp/")
    kmgraph.load_example(source)
    kmgraph.import_(source, [document(PLANT), turtle(OWN)])
    kmgraph.update(source, "INSERT DATA { <a:a> <a:b> [] . GRAPH <a:g> { <a:a> <a:b> 1 } }")
    kmgraph.backup(source, output=tmp_path / "all.nq")
    kmgraph.restore(base, tmp_path / "all.nq")
    assert quads(base) == quads(source)
    assert kmgraph.functions(base) == kmgraph.functions(source)
    assert base.snapshot().iris.prefix == "https://example.org/erp/"


def test_restoring_over_content_needs_replace_and_keeps_the_history(example, fresh):
    kmgraph.import_(other := fresh(prefix="https://example.org/erp/"), document(PLANT))
    with pytest.raises(ConflictError, match="into a new folder"):
        kmgraph.restore(example, kmgraph.File("a.nq", kmgraph.backup(other).content), replace=True)
    kmgraph.import_(other := fresh(), document(PLANT))
    file = kmgraph.File("other.nq", kmgraph.backup(other).content)
    with pytest.raises(ConflictError, match="--replace"):
        kmgraph.restore(example, file)
    kmgraph.restore(example, file, replace=True)
    assert [f.name for f in kmgraph.functions(example)] == [
        f.name for f in kmgraph.functions(other)
    ]
    kmgraph.recover(example, "W4")
    assert [mesh.name for mesh in kmgraph.list(example)] == ["Plant", "W4"]


@pytest.mark.parametrize(
    ("damage", "error"),
    [
        (lambda text: text[:-9], InputError),
        (lambda text: text.replace(b"0.994", b"9"), InvalidMeshError),
    ],
)
def test_a_damaged_backup_changes_nothing(example, damage, error):
    before = quads(example)
    with pytest.raises(error):
        kmgraph.restore(
            example, kmgraph.File("b.nq", damage(kmgraph.backup(example).content)), replace=True
        )
    assert quads(example) == before


def test_a_full_disk_gives_an_error_and_an_intact_base(example, tmp_path):
    rows = "".join(f"f{number},0.5,0.25\n" for number in range(3000))
    (tmp_path / "big.csv").write_text(f"Function,A,B\n{rows}")
    before = quads(example)

    def no_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))

    command = [
        sys.executable,
        "-m",
        "kmgraph",
        "--base",
        example.directory,
        "import",
        tmp_path / "big.csv",
    ]
    ended = subprocess.run(command, preexec_fn=no_room, capture_output=True, text=True)
    assert (ended.returncode, "Traceback" in ended.stderr) == (1, False)
    assert "which is unchanged" in ended.stderr
    assert quads(example) == before
    assert len(kmgraph.import_(example, tmp_path / "big.csv").meshes) == 2


WRITER = """
import itertools, sys, kmgraph
base = kmgraph.open(sys.argv[1])
print(0, flush=True)
for n in itertools.count(int(sys.argv[2])):
    if n % 2:
        sheet = f"Function,A {n},B {n},Latest\\nf,1,1,1\\ng{n},1,1,1\\n"
        kmgraph.import_(base, kmgraph.File("m.csv", sheet.encode()), replace=True)
    else:
        mesh = ('[] a km:Mesh ; rdfs:label "%s {n}" ; km:hasPoint '
                '[ km:hasFunction <a:other> ; km:perfection 1 ]').format(n=n)
        kmgraph.update(base, f"INSERT DATA {{ {mesh % 'A'} }} ; INSERT DATA {{ {mesh % 'B'} }}")
    print(n, flush=True)
"""


def test_killed_writers_lose_nothing_that_they_acknowledged(base):
    """Set KMGRAPH_TEST_KILLS for a longer run."""
    chance, acknowledged = random.Random(0), set()
    for round in range(1, int(os.environ.get("KMGRAPH_TEST_KILLS", "10")) + 1):
        command = [sys.executable, "-c", WRITER, base.directory, str(round * 1001)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writer:
            lines = [writer.stdout.readline() for _ in range(chance.randint(1, 3))]
            time.sleep(chance.uniform(0, 0.15))
            writer.kill()
            acknowledged.update(line.strip() for line in [*lines[1:], *writer.stdout])
        assert writer.returncode == -signal.SIGKILL
        names = [mesh.name for mesh in kmgraph.list(kmgraph.open(base.directory))]
        first, second = ({name[2:] for name in names if name[0] == side} for side in "AB")
        assert first == second >= acknowledged
        count = kmgraph.query(base, "SELECT (COUNT(*) AS ?n) { ?mesh a km:Mesh }").table()[1]
        assert count == [[str(len(names))]]
    imports = sum(int(number) % 2 for number in first)
    assert len(kmgraph.history(base, "Latest")) == imports - 1

"""What holds for a base wherever it lives: in a folder, in Oxigraph's server or in Virtuoso."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import kmgraph
from kmgraph.errors import ConflictError, InputError, InvalidMeshError, NotFoundError, StorageError
from tests.samples import PLANT, document, flat, text

MESHES = kmgraph.EXAMPLE / "meshes.csv"


only_in_a_folder = pytest.mark.parametrize("server", ["folder"], indirect=True)


@pytest.fixture
def base(anywhere):
    return anywhere


def names(base):
    return [mesh.name for mesh in kmgraph.list(base)]


def head(base):
    return json.loads((base.directory / "base.json").read_text())


def test_reading_creates_nothing(base, server):
    assert names(base) == []
    assert kmgraph.query(base, "ASK { ?s ?p ?o }").json["boolean"] is False
    assert not base.directory.exists()
    assert not (server and server.graphs())


def test_a_base_persists_and_records_its_format(example):
    assert head(example)["format"] == 1
    assert names(kmgraph.open(example.location)) == [f"W{number}" for number in range(1, 16)]


@only_in_a_folder
def test_a_later_format_is_refused_with_what_to_do(example):
    (example.directory / "base.json").write_text(json.dumps(head(example) | {"format": 2}))
    with pytest.raises(StorageError, match=r"format 2.*Upgrade"):
        kmgraph.open(example.location)


@only_in_a_folder
def test_a_damaged_head_is_an_error_and_costs_no_data(example):
    before = (example.directory / "base.json").read_bytes()
    (example.directory / "base.json").write_text("{")
    with pytest.raises(StorageError, match=r"base\.json"):
        kmgraph.import_(example, document(PLANT))
    (example.directory / "base.json").write_bytes(before)
    assert len(names(example)) == 15


@only_in_a_folder
def test_a_lost_head_never_lets_a_write_remove_the_data(example):
    (example.directory / "base.json").unlink()
    with pytest.raises(StorageError, match=r"base\.json"):
        kmgraph.import_(example, document(PLANT))
    assert any((example.directory / "revisions").iterdir())


def test_the_prefix_is_chosen_once(base, fresh):
    base = kmgraph.open(base.location, prefix="https://example.org/erp/")
    kmgraph.import_(base, document(PLANT))
    assert kmgraph.list(kmgraph.open(base.location))[0].iri == "https://example.org/erp/mesh/Plant"
    with pytest.raises(InputError, match="cannot be changed"):
        kmgraph.open(base.location, prefix="https://example.org/other/")
    with pytest.raises(InputError, match="not an IRI"):
        fresh(prefix="no iri/")


@pytest.mark.parametrize("file", [MESHES, document(PLANT), kmgraph.EXAMPLE / "target.csv"])
def test_importing_a_file_again_changes_nothing(base, file):
    kmgraph.import_(base, file)
    before = head(base)
    again = kmgraph.import_(base, file)
    assert {outcome.status for outcome in again.meshes + again.targets} == {"unchanged"}
    assert (head(base), again.new_functions) == (before, ())


def test_a_different_mesh_of_the_same_name_needs_replace(example):
    other = document([flat("new", a=1), flat(" w4 ", a=0.5)])
    before = head(example)
    with pytest.raises(ConflictError, match=r'(?s)--replace.*"W4"'):
        kmgraph.import_(example, other)
    assert head(example) == before
    assert [m.status for m in kmgraph.import_(example, other, dry_run=True).meshes] == [
        "added",
        "differs",
    ]
    kmgraph.import_(example, other, replace=True)
    assert kmgraph.compare(example, "W4", "new").similarity == pytest.approx(2 / 3)
    assert len(names(example)) == 16


def test_files_import_whole_or_not_at_all(example):
    before = head(example)
    with pytest.raises(InvalidMeshError) as refusal:
        kmgraph.import_(
            example, [document(PLANT, "a.json"), document([flat("A", f=2), flat("B", f=-1)])]
        )
    assert len(refusal.value.problems) == 2
    assert (head(example), len(kmgraph.functions(example))) == (before, 17)
    assert [path.name for path in (example.directory / "revisions").iterdir()] == [
        before["revision"]
    ]


def test_one_name_twice_in_an_import_is_refused(base):
    with pytest.raises(InputError, match="given twice"):
        kmgraph.import_(base, document([flat("A", f=1), flat("a", f=0.5)]), replace=True)


def test_a_deleted_mesh_leaves_no_triple(base):
    kmgraph.import_(base, [document(PLANT), document(flat("Other", audit=1), "b.json")])
    with pytest.raises(NotFoundError, match='Did you mean "Plant"'):
        kmgraph.delete(base, ["Other", "Plants"])
    kmgraph.delete(base, "plant")
    assert (names(base), [f.name for f in kmgraph.functions(base)]) == (["Other"], ["audit"])
    kmgraph.delete(base, "Other")
    assert (
        kmgraph.query(base, "ASK { { ?s ?p ?o } UNION { GRAPH ?g {} } }").json["boolean"] is False
    )


def test_every_triple_is_in_one_graph(example):
    kmgraph.import_(example, document(PLANT))
    twice = "ASK { GRAPH ?g { ?s ?p ?o } GRAPH ?h { ?s ?p ?o } FILTER (?g != ?h) }"
    assert kmgraph.query(example, twice).json["boolean"] is False


@pytest.mark.parametrize("damage", [shutil.rmtree, lambda cache: spoil(cache)])
def test_caches_can_be_lost(example, damage):
    kmgraph.import_(example, document(PLANT))
    kmgraph.delete(example, "W2")
    before = kmgraph.select(example, like="W4")
    damage(example.directory / "cache")
    assert kmgraph.select(kmgraph.open(example.location), like="W4") == before


def spoil(cache):
    for path in cache.glob("*/*"):
        path.write_bytes(path.read_bytes()[:100])


def test_a_write_by_another_process_shows_at_once(example):
    assert kmgraph.select(example, saved="Example target").ranking[0].mesh == "W4"
    command = [sys.executable, "-m", "kmgraph", "--base", example.location, "delete", "W4"]
    subprocess.run(command, check=True, capture_output=True)
    found = kmgraph.select(example, saved="Example target")
    assert found.ranking[0].mesh == "W11"
    assert "W4" not in kmgraph.cluster(example).memberships


def test_a_snapshot_outlives_later_writes(example):
    snapshot = kmgraph.open(example.location).snapshot()
    for name in ("W4", "W5"):
        kmgraph.delete(example, name)
    assert len(snapshot.mesh(snapshot.find("mesh", "W4")).points) == 24


def test_writers_take_turns_and_old_revisions_go(base):
    def write(number):
        kmgraph.import_(kmgraph.open(base.location), text("m.csv", f"Function,M{number}\nf,1\n"))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write, range(12)))
    write(12)
    assert len(names(base)) == 13
    assert len(list((base.directory / "revisions").iterdir())) == 1

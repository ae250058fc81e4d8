"""Several machines on one SPARQL server, beside that server's other clients."""

import random
import shutil
import stat

import pytest
import requests

import kmgraph
from kmgraph.errors import ConflictError, InputError, LimitError, StorageError
from kmgraph.graph.remote import turn
from kmgraph.graph.vocabulary import KM
from tests.samples import PLANT, document, flat, text
from tests.servers import on_each_server, serving

pytestmark = on_each_server

ID = "http://localhost:8000/id/"
CONTROL = "urn:kmgraph:base"
AWKWARD = r"""
<a:s> <a:p> "a\\u0022 } ; DROP ALL # _: .\n", "\u0000\u0001\r\t'é中😀\u2028", "", "x"@en-GB, true,
    0.12345678901234567, 1.2345678901234567e-5, "NaN"^^xsd:double, 1000000000000000000000000000000,
    "junk"^^xsd:integer, "P1D"^^xsd:duration, "2020-01-01T00:00:00+01:00"^^xsd:dateTime,
    "<a"^^rdf:XMLLiteral, <http://example.org/é%20😀>, [ <a:q> [ <a:r> 1, 1.0, 1e0 ] ] ;
  <a:yes> true ; <a:close> 0.10000001e0, 0.10000002e0
"""


@pytest.fixture
def base(anywhere):
    return anywhere


def whole(base):
    """Return all that a machine knows of a base."""
    snapshot = base.snapshot()
    return (
        sorted(kmgraph.backup(base).content.split(b"\n")),
        sorted(map(str, snapshot.store.named_graphs())),
        {name: snapshot.version(entry) for name, entry in snapshot.by_iri.items()},
        [snapshot.profiles.names, snapshot.profiles.occurrences.perfection.tolist()],
        kmgraph.functions(base),
        kmgraph.history(base),
    )


def sizes(base):
    """Return the graphs that the server's other clients should see."""
    counts = "SELECT ?g (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } } GROUP BY ?g"
    return {name: int(size) for name, size in kmgraph.query(base, counts).table()[1]}


def plain(server):
    return {name: size for name, size in server.graphs().items() if "urn:kmgraph:" not in name}


def test_every_kind_of_write_reaches_other_machines_and_clients(base, server, machine):
    follower, chance = machine(), random.Random(0)
    perfections = {f"f{number}": chance.random() for number in range(30)}
    attached = f"""<{ID}mesh/B> a <{KM}Mesh> ; <http://www.w3.org/2000/01/rdf-schema#label> "B" ;
        <{KM}hasPoint> [ <{KM}hasFunction> <a:f> ; <{KM}perfection> 1 ] . <a:x> <a:y> [] ."""
    writes = [
        lambda base: kmgraph.import_(base, document([PLANT, flat("A", **perfections)])),
        lambda base: kmgraph.import_(base, kmgraph.EXAMPLE / "target.csv"),
        lambda base: kmgraph.import_(base, text("b.ttl", attached)),
        lambda base: kmgraph.update(
            base, f"INSERT DATA {{ {AWKWARD} GRAPH <a:g> {{ {AWKWARD} }} }}"
        ),
        lambda base: kmgraph.update(base, "CREATE GRAPH <a:empty> ; MOVE <a:g> TO <a:h>"),
        lambda base: kmgraph.update(base, "DELETE WHERE { ?s <a:yes> ?o }"),
        lambda base: kmgraph.import_(base, document(flat("A", f1=0.1)), replace=True),
        lambda base: kmgraph.delete(base, ["Plant", "B"]),
        lambda base: kmgraph.recover(base, "A"),
    ]
    for number, write in enumerate(writes):
        write([base, follower][number % 2])
        assert whole(base) == whole(follower)
        assert plain(server).keys() == sizes(base).keys()
    newcomer = machine()
    assert whole(newcomer) == whole(base)
    points = newcomer.snapshot().mesh(newcomer.snapshot().find("mesh", "A")).points
    assert {p.functions[0]: p.perfection for p in points if p.functions} == perfections
    assert plain(server)[f"{ID}mesh/A"] == sizes(base)[f"{ID}mesh/A"]
    assert ("a\\u0022 } ; DROP ALL # _: .\n",) in server.select(
        "SELECT ?o { GRAPH <urn:kmgraph:default> { <a:s> <a:p> ?o } }"
    )


def test_backup_and_restore_move_a_base_between_the_two_kinds(base, server, machine, fresh):
    kmgraph.load_example(first := fresh(prefix="https://example.org/erp/"))
    kmgraph.restore(base, kmgraph.File("b.nq", kmgraph.backup(first).content))
    kmgraph.restore(last := fresh(), kmgraph.File("b.nq", kmgraph.backup(machine()).content))
    assert whole(last) == whole(first)
    assert plain(server) == sizes(first)
    best = server.select(
        f"SELECT (COUNT(*) AS ?n) {{ GRAPH ?g {{ ?mesh a <{KM}Mesh> ; <{KM}hasPoint> [] }} }}"
    )
    count = "SELECT (COUNT(*) AS ?n) { ?mesh a km:Mesh ; km:hasPoint [] }"
    assert [list(row) for row in best] == kmgraph.query(first, count).table()[1]


def test_other_peoples_graphs_are_never_read_or_changed(base, server):
    theirs = {"a:theirs": 1, f"{ID}mesh/Taken": 1}
    for name in theirs:
        server.update(f"INSERT DATA {{ GRAPH <{name}> {{ <a:s> <a:p> <a:o> }} }}")
    kmgraph.import_(base, document(PLANT))
    seen = f"ASK {{ {{ <a:s> ?p ?o }} UNION {{ GRAPH <{CONTROL}> {{ ?s ?p ?o }} }} }}"
    assert kmgraph.query(base, seen).json["boolean"] is False
    with pytest.raises(ConflictError, match="mesh/Taken> is someone else's"):
        kmgraph.import_(base, document(flat("Taken", f=1)), replace=True)
    with pytest.raises(ConflictError, match="a:theirs> is someone else's"):
        kmgraph.update(base, "INSERT DATA { GRAPH <a:theirs> { <a:s> <a:p> 2 } }")
    with pytest.raises(InputError, match="keeps <urn:kmgraph:base> for itself"):
        kmgraph.update(base, f"INSERT DATA {{ GRAPH <{CONTROL}> {{ <a:s> <a:p> 2 }} }}")
    kmgraph.update(base, f"CREATE GRAPH <a:theirs> ; DROP SILENT GRAPH <{CONTROL}>")
    kmgraph.update(base, "DROP ALL")
    assert plain(server) == theirs
    assert [outcome.name for outcome in kmgraph.recover(base, "Plant")] == ["Plant"]


@pytest.mark.parametrize(
    "edit",
    [
        "INSERT { ?point <a:note> 'checked' }",
        "DELETE { ?point km:perfection ?old }",
        "DELETE { ?point km:perfection ?old } INSERT { ?point km:perfection 0.251e0 }",
    ],
)
def test_an_edit_on_the_server_is_not_overwritten(base, server, edit):
    graph = f"<{ID}mesh/A>"
    kmgraph.import_(base, document(flat("A", last=0.25, **{f"f{n}": 1 for n in range(20)})))
    before = whole(base)
    where = "WHERE { ?point km:perfection ?old FILTER (?old < 1) }"
    server.update(f"PREFIX km: <{KM}> WITH {graph} {edit} {where}")
    with pytest.raises(ConflictError, match="mesh/A> was edited directly"):
        kmgraph.delete(base, "A")
    assert whole(base) == before
    server.update(f"DROP SILENT GRAPH {graph}")
    kmgraph.import_(base, document(flat("A", f=1)), replace=True)
    assert plain(server) == sizes(base)


def test_a_date_or_a_language_edited_on_the_server_is_not_overwritten(base, server):
    date = "^^<http://www.w3.org/2001/XMLSchema#date>"
    edits = {
        "a:day": (f'"2020-01-01"{date}', f'"2020-01-02"{date}'),
        "a:word": ('"a"@en', '"a"@de'),
    }
    stored = (f"GRAPH <{name}> {{ <a:s> <a:p> {old} }}" for name, (old, _) in edits.items())
    kmgraph.update(base, f"INSERT DATA {{ {' '.join(stored)} }}")
    for name, (_, new) in edits.items():
        server.update(f"DROP SILENT GRAPH <{name}>")
        server.update(f"INSERT DATA {{ GRAPH <{name}> {{ <a:s> <a:p> {new} }} }}")
    with pytest.raises(ConflictError) as caught:
        kmgraph.update(base, "DROP ALL")
    assert len(caught.value.problems) == 2


def test_old_packs_go_and_the_history_stays(base, server, machine, monkeypatch):
    monkeypatch.setattr(turn, "SPARE_TRIPLES", 0)
    follower = machine()
    for number in range(1, 9):
        kmgraph.import_(base, document(flat("A", f=1 / number)), replace=True)
        if number in (1, 7):
            assert whole(follower) == whole(base)
    packs = server.select(f"SELECT ?s {{ GRAPH <{CONTROL}> {{ ?s <urn:kmgraph:pack> ?o }} }}")
    assert 1 <= len(packs) <= 2
    newcomer = machine()
    assert whole(newcomer) == whole(base)
    kmgraph.recover(newcomer, revision=2)
    assert base.snapshot().profiles.occurrences.perfection.tolist() == [1]


def test_the_copy_is_private_and_can_be_deleted(base):
    kmgraph.import_(base, document(PLANT))
    before = whole(base)
    assert stat.S_IMODE(base.directory.parent.stat().st_mode) == 0o700
    shutil.rmtree(base.directory.parent)
    assert whole(base) == before


def test_a_server_that_lost_the_base_is_believed_and_the_copy_is_kept(base, server):
    kmgraph.import_(base, document(PLANT))
    copy = base.directory
    server.clear()
    assert kmgraph.list(base) == []
    kmgraph.import_(base, document(flat("A", f=1)))
    assert [[m.name for m in kmgraph.list(b)] for b in (base, kmgraph.open(copy))] == [
        ["A"],
        ["Plant"],
    ]


def test_a_server_that_went_back_in_time_is_followed(base, server, machine):
    kmgraph.import_(base, document([flat("A", f=1), flat("B", f=1)]))
    server.update(
        f"INSERT {{ GRAPH <a:saved> {{ ?s ?p ?o }} }} WHERE {{ GRAPH <{CONTROL}> {{ ?s ?p ?o }} }}"
    )
    kmgraph.delete(base, "A")
    server.update(f"DROP SILENT GRAPH <{CONTROL}>")
    server.update(
        f"INSERT {{ GRAPH <{CONTROL}> {{ ?s ?p ?o }} }} WHERE {{ GRAPH <a:saved> {{ ?s ?p ?o }} }}"
    )
    kmgraph.delete(other := machine(), "B")
    assert whole(base) == whole(other)
    assert [past.name for past in kmgraph.history(base)] == ["B"]


@pytest.mark.parametrize("lost", ["head", "pack", "record"])
def test_damaged_records_are_an_error(base, server, machine, lost):
    for name in "AB":
        kmgraph.import_(base, document(flat(name, f=1)))
    server.update(f"DELETE WHERE {{ GRAPH <{CONTROL}> {{ ?s <urn:kmgraph:{lost}> ?o }} }}")
    with pytest.raises(StorageError, match=r"(?i)restore .* from a backup"):
        kmgraph.import_(machine(), document(flat("C", f=1)))


def test_a_runaway_query_ends_at_its_deadline(example):
    runaway = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"
    with pytest.raises(LimitError, match=r"0\.2"):
        kmgraph.query(example, runaway, bounds=kmgraph.Bounds(seconds=0.2))


def test_two_services_see_each_others_writes(base, tmp_path, monkeypatch):
    with serving(base) as one:
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "elsewhere"))
        with serving(base) as other:
            for number, (writer, reader) in enumerate([(one, other), (other, one)]):
                mesh = f'[] a km:Mesh ; rdfs:label "M{number}" ; km:hasPoint '
                mesh += "[ km:hasFunction <a:f> ; km:perfection 1 ]"
                update = {"update": f"INSERT DATA {{ {mesh} }}"}
                requests.post(f"{writer}sparql", update, timeout=60).raise_for_status()
                listed = requests.get(f"{reader}api/list", timeout=60).json()
                assert [mesh["name"] for mesh in listed] == ["M0", "M1"][: number + 1]

"""Users' own shapes guard every kind of write, and can reach nothing."""

import socket

import pytest

import kmgraph
from kmgraph.errors import InputError, InvalidMeshError
from kmgraph.graph import validation
from tests.samples import document, flat, turtle

SH = "@prefix sh: <http://www.w3.org/ns/shacl#> .\n"
MODEST = f"""{SH}
<urn:modest> a sh:NodeShape ; rdfs:label "Nobody is perfect" ; sh:targetSubjectsOf km:perfection ;
    sh:property [ sh:path km:perfection ; sh:maxExclusive 1 ; sh:message "Stay below 1." ] ;
    sh:property [ sh:path rdfs:comment ; sh:minCount 1 ; sh:severity sh:Warning ] ."""
AS_SPARQL = f"""{SH}
<urn:modest> sh:targetSubjectsOf km:perfection ; sh:sparql [ sh:message "Stay below 1." ;
    sh:select "SELECT $this {{ $this <https://w3id.org/kmgraph/ontology#perfection> 1e0 }}" ] ."""
PERFECT = document(flat("B", f=1))


@pytest.fixture
def stocked(base):
    kmgraph.import_(base, document(flat("A", f=0.5)))
    return base


@pytest.mark.parametrize("shapes", [MODEST, AS_SPARQL])
def test_every_kind_of_write_is_held_to_them(stocked, shapes):
    kmgraph.shapes_set(stocked, turtle(shapes))
    before = kmgraph.backup(stocked)
    raise_all = """DELETE { GRAPH ?g { ?p km:perfection ?mu } }
        INSERT { GRAPH ?g { ?p km:perfection 1e0 } } WHERE { GRAPH ?g { ?p km:perfection ?mu } }"""
    for write, name in [
        (lambda: kmgraph.import_(stocked, PERFECT), "B"),
        (lambda: kmgraph.import_(stocked, PERFECT, dry_run=True), "B"),
        (lambda: kmgraph.update(stocked, raise_all), "A"),
    ]:
        with pytest.raises(InvalidMeshError, match=f'Mesh "{name}": "f".*Stay below 1.'):
            write()
    assert kmgraph.backup(stocked) == before
    found = kmgraph.validate(stocked, PERFECT)
    assert not found.conforms
    assert b"Stay below 1." in found.report().content

    kmgraph.import_(stocked, document(flat("C", f=0.9)))
    assert len(kmgraph.shapes_clear(stocked)) == 1
    assert kmgraph.import_(stocked, PERFECT).meshes[0].status == "added"


def test_shapes_that_the_base_breaks_are_refused(stocked):
    kmgraph.import_(stocked, PERFECT)
    with pytest.raises(InvalidMeshError, match='Mesh "B"'):
        kmgraph.shapes_set(stocked, turtle(MODEST))
    assert kmgraph.shapes_list(stocked) == []


@pytest.mark.parametrize(
    ("shapes", "cause"),
    [
        ("<urn:s> sh:minCount 1 .", "has a target"),
        ('<urn:s> sh:targetClass km:Mesh ; sh:property [ sh:minCount "x" ] .', "cannot be run"),
        ('<urn:s> sh:targetClass km:Mesh ; sh:pattern "(" .', "cannot be run"),
    ],
)
def test_faulty_shapes_are_refused(stocked, shapes, cause):
    with pytest.raises(InputError, match=cause):
        kmgraph.shapes_set(stocked, turtle(SH + shapes))


def test_a_shape_cannot_call_a_service(stocked):
    with socket.create_server(("127.0.0.1", 0)) as mock:
        mock.setblocking(False)
        address = f"http://127.0.0.1:{mock.getsockname()[1]}/"
        query = f"PREFIX m: <{address}> SELECT $this {{ SERVICE#\\nm: {{ ?s ?p ?o }} }}"
        shapes = f'{SH}<urn:s> sh:targetClass km:Mesh ; sh:sparql [ sh:select "{query}" ] .'
        with pytest.raises(InputError, match="cannot be run"):
            kmgraph.shapes_set(stocked, turtle(shapes))
        with pytest.raises(BlockingIOError):
            mock.accept()


def test_a_file_added_to_the_folder_of_shapes_counts_too(stocked, monkeypatch):
    added = kmgraph.graph.syntax.parse("a", turtle(MODEST).content, "ttl", "urn:a")
    files = [*validation._files(), added]
    monkeypatch.setattr(validation, "_files", lambda: files)
    with pytest.raises(InvalidMeshError, match="Stay below"):
        kmgraph.import_(stocked, PERFECT)


def test_the_page_sets_and_clears_them(page, stocked):
    page.goto("/shapes")
    file = {"name": "s.ttl", "mimeType": "text/turtle", "buffer": turtle(MODEST).content}
    page.get_by_label("Files with your shapes").set_input_files(file)
    page.get_by_role("button", name="Set these shapes").click()
    assert "Nobody is perfect" in page.locator("#own dl").inner_text()
    page.get_by_role("button", name="Clear them").click()
    page.get_by_text("None yet").wait_for()


def test_replaced_shapes_come_back_from_the_history(stocked):
    first = kmgraph.shapes_set(stocked, turtle(MODEST))
    kmgraph.shapes_set(stocked, turtle(f"{SH}<urn:other> sh:targetClass km:Mesh ."))
    [past] = kmgraph.history(stocked)
    assert past.event == "replaced"
    kmgraph.recover(stocked, past.name)
    assert kmgraph.shapes_list(stocked) == first

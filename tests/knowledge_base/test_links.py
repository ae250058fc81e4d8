from dataclasses import replace

import pytest

import kmgraph
from kmgraph.errors import InvalidMeshError
from kmgraph.model.link import Link
from tests.samples import document, flat

A, B, C = (f"http://localhost:8000/id/function/{name}" for name in "abc")
TERM = "https://example.org/term"
IN_LINKS = "DATA {{ GRAPH <graph/links> {{ <{}> skos:exactMatch <{}> }} }}".format


@pytest.fixture
def apart(base):
    meshes = [flat("A", a=0.5), flat("B", b=0.5) | {"unassessed": ["a"]}, flat("C", c=0.5)]
    kmgraph.import_(base, document(meshes))
    return base


def put(base, *links, removed=()):
    with base.rewrite() as rewrite:
        rewrite.put_links(links, removed=removed)


def alike(base):
    return kmgraph.matrix(base).similarity[0].tolist()


@pytest.mark.parametrize(
    ("links", "expected"),
    [
        ([Link(A, "exact", B)], [1, 1, 0]),
        ([Link(A, "exact", TERM), Link(B, "exact", TERM), Link(C, "exact", B)], [1, 1, 1]),
        ([Link(A, "close", B), Link(A, "exact", C, "suggested")], [1, 0, 0]),
        ([Link(A, "exact", B), Link(B, "exact", A, "rejected")], [1, 0, 0]),
        ([Link(A, "exact", TERM), Link(TERM, "exact", "a:t"), Link(B, "exact", "a:t")], [1, 0, 0]),
    ],
    ids=["direct", "through a term", "not exact or not confirmed", "rejected later", "two terms"],
)
def test_only_confirmed_exact_links_join_and_removing_them_parts(apart, links, expected):
    put(apart, *links)
    assert alike(apart) == expected
    assert kmgraph.list(apart)[1].unassessed == 1 - expected[1]
    put(apart, removed=links)
    assert (alike(apart), apart.snapshot().links) == ([1, 0, 0], [])


def test_a_link_keeps_every_field_and_only_a_confirmed_one_is_a_plain_triple(apart):
    link = Link(A, "broader", TERM, "suggested", "Ann", "2027-01-02T10:00:00Z", "why", 0.0)
    for status, is_stated in (("suggested", False), ("confirmed", True), ("rejected", False)):
        put(apart, replace(link, status=status))
        assert apart.snapshot().links == [replace(link, status=status)]
        assert kmgraph.query(apart, "ASK { ?f skos:broadMatch ?t }").json["boolean"] is is_stated


def test_sparql_can_add_and_delete_a_link_as_a_plain_triple(apart):
    kmgraph.update(apart, "INSERT " + IN_LINKS(A, B))
    assert (alike(apart), len(apart.snapshot().links)) == ([1, 1, 0], 1)
    kmgraph.update(apart, "DELETE " + IN_LINKS(A, B))
    assert (alike(apart), apart.snapshot().links) == ([1, 0, 0], [])


def test_links_pass_the_gate(apart):
    with pytest.raises(InvalidMeshError, match="two different IRIs"):
        put(apart, Link(A, "exact", A))
    put(apart, Link(A, "exact", B))
    with pytest.raises(InvalidMeshError, match="one status"):
        kmgraph.update(apart, "DELETE WHERE { ?link km:linkStatus ?status }")


def test_links_outlive_their_functions_and_come_back_after_drop_all(apart):
    put(apart, Link(A, "exact", B))
    kmgraph.delete(apart, "B")
    kmgraph.recover(apart, "B")
    assert alike(apart) == [1, 1, 0]
    kmgraph.update(apart, "DROP ALL")
    kmgraph.recover(apart, revision=kmgraph.history(apart)[0].revision)
    assert alike(apart) == [1, 1, 0]

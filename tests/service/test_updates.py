import socket

import pyoxigraph as ox
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kmgraph
from kmgraph.errors import ConflictError, InputError, InvalidMeshError, LimitError
from kmgraph.graph.validation import violations
from tests.samples import PLANT, document

EX = "PREFIX : <http://example.org/> "
W4 = "<http://localhost:8000/id/mesh/W4>"
AUDIT = "<http://localhost:8000/id/mesh/W4/point/Purchase+audit>"
FUNCTION = "<http://localhost:8000/id/function/purchase+audit>"
NEW = f""":m a km:Mesh ; rdfs:label "New" ; km:hasPoint _:r, _:a, _:b . _:r km:hasSon _:a, _:b .
    _:a km:hasFunction {FUNCTION} ; km:perfection 1 .
    _:b km:hasFunction :f ; km:perfection 0.5 . :f skos:prefLabel "Forecasting" ."""


def update(base, sparql, **options):
    return [(o.name, o.status) for o in kmgraph.update(base, EX + sparql, **options)]


def rows(base, sparql):
    return kmgraph.query(base, EX + sparql).table()[1]


def best_at(base, function):
    return kmgraph.select(base, kmgraph.Target((kmgraph.Requirement(function, 1),))).ranking[0]


@pytest.mark.parametrize(
    "sparql",
    [
        f"DELETE {{ ?p km:perfection ?x }} INSERT {{ ?p km:perfection 1 }} WHERE {{ ?p km:perfection ?x FILTER (?p = {AUDIT}) }}",
        f"WITH {W4} DELETE {{ {AUDIT} km:perfection ?x }} INSERT {{ {AUDIT} km:perfection 1 }} WHERE {{ {AUDIT} km:perfection ?x }}",
        f"delete where{{graph ?g{{{AUDIT} km:perfection ?x}}}};# }};\ninsert data{{graph{W4}{{{AUDIT} km:perfection 1}}}};",
    ],
    ids=["no graph named", "WITH", "invalid between two operations"],
)
def test_an_accepted_update_shows_at_once(example, sparql):
    assert update(example, sparql) == [("W4", "replaced")]
    assert (best_at(example, "Purchase audit").mesh, best_at(example, "Purchase audit").fit) == (
        "W4",
        1,
    )
    assert rows(example, f"SELECT ?g ?x {{ GRAPH ?g {{ {AUDIT} km:perfection ?x }} }}") == [
        [W4[1:-1], "1"]
    ]


@pytest.mark.parametrize(
    ("sparql", "cause"),
    [
        (f"INSERT DATA {{ {AUDIT} km:perfection 0.1 }}", "several perfections"),
        ("DELETE WHERE { ?p km:hasFunction ?f }", "no function"),
        (f"DELETE DATA {{ {W4} a km:Mesh }}", "not declared a mesh"),
        (f"INSERT DATA {{ GRAPH :g {{ {AUDIT} km:perfection 7 }} }}", "no part of a mesh"),
        (f"INSERT DATA {{ GRAPH :g {{ :x km:hasSon {AUDIT} }} }}", "no part of a mesh"),
        (f"INSERT DATA {{ :x km:hasSon {AUDIT} }}", "not a point of that mesh"),
        (f"INSERT DATA {{ {NEW} :m km:hasPoint {AUDIT} }}", "in both mesh"),
        (f"INSERT DATA {{ GRAPH :g {{ {NEW} :m km:hasPoint {AUDIT} }} }}", "in both mesh"),
        ('DELETE WHERE { ?r km:level ?x } ; INSERT DATA { :a :b "c" }', "one level"),
    ],
)
def test_an_update_that_leaves_a_mesh_invalid_is_refused_whole(example, sparql, cause):
    before = kmgraph.backup(example).content
    with pytest.raises(InvalidMeshError, match=cause):
        update(example, f"INSERT DATA {{ GRAPH :notes {{ :a :b 1 }} }} ; {sparql}")
    assert kmgraph.backup(example).content == before


@pytest.mark.parametrize(
    "sparql", [f"COPY {W4} TO :copy", f"INSERT DATA {{ {NEW.replace('New', 'w4')} }}"]
)
def test_a_mesh_cannot_exist_twice(example, sparql):
    with pytest.raises(ConflictError, match="would have the same"):
        update(example, sparql)


@pytest.mark.parametrize(("graph", "home"), [("{}", "m"), ("GRAPH :g {{ {} }}", "g")])
def test_a_new_mesh_can_be_inserted(example, graph, home):
    assert update(example, f"INSERT DATA {{ {graph.format(NEW)} }}") == [("New", "added")]
    assert best_at(example, "forecasting").mesh == best_at(example, "Purchase audit").mesh == "New"
    assert rows(example, "SELECT ?g { GRAPH ?g { :m a km:Mesh } }") == [
        [f"http://example.org/{home}"]
    ]
    file = kmgraph.export(example, "New")
    assert (
        kmgraph.import_(example, kmgraph.File(file.name, file.content)).meshes[0].status
        == "unchanged"
    )
    assert update(example, f"DROP GRAPH :{home}") == [("New", "deleted")]
    assert len(kmgraph.functions(example)) == 17


def test_layers_follow_a_change_and_cannot_be_written(example):
    layer = f"SELECT ?layer {{ {AUDIT} km:layer ?layer }}"
    assert update(example, f"INSERT DATA {{ {AUDIT} km:layer 9 }}") == []
    assert rows(example, layer) == [["3"]]
    update(
        example,
        f"INSERT {{ ?root km:hasSon {AUDIT} }} WHERE {{ {W4} km:hasPoint ?root . ?root km:layer 1 }}",
    )
    assert rows(example, layer) == [["2"]]


def test_labels_rename_meshes_and_functions(example):
    for node, key, new in ((W4, "rdfs:label", "Four"), (FUNCTION, "skos:prefLabel", "Checks")):
        update(
            example, f'DELETE WHERE {{ {node} {key} ?x }} ; INSERT DATA {{ {node} {key} "{new}" }}'
        )
    assert kmgraph.show(example, "Four").points[4].functions == ("Checks",)


def test_the_functions_keep_their_records_whatever_is_done_to_their_graph(example):
    before = kmgraph.functions(example)
    update(
        example,
        "DROP GRAPH <graph/functions> ; INSERT DATA { <function/process+control> km:position 0 }",
    )
    assert kmgraph.functions(kmgraph.open(example.directory)) == before


def test_own_triples_about_a_mesh_go_with_it_and_own_graphs_stay(example):
    update(
        example, f'INSERT DATA {{ {W4} :audit [ :by "Ann" ] . GRAPH :g {{ {W4} rdfs:label "A" }} }}'
    )
    assert b"Ann" in kmgraph.export(example, "W4").content
    kmgraph.delete(example, "W4")
    assert rows(example, f"SELECT ?g ?o {{ GRAPH ?g {{ {W4} ?p ?o }} }}") == [
        ["http://example.org/g", "A"]
    ]


def test_an_update_can_use_the_classes_and_the_measures(example):
    pattern = 'WHERE { ?m km:isReference true FILTER (km:similarity(?m, "W4") < 1) }'
    update(example, f"INSERT {{ GRAPH :g {{ ?m a :Rival }} }} {pattern}")
    assert rows(example, "SELECT ?n { ?m a :Rival ; rdfs:label ?n } ORDER BY ?n") == [
        ["W13"],
        ["W8"],
    ]
    assert b"isReference" not in kmgraph.backup(example).content
    assert update(example, f"INSERT DATA {{ {W4} km:isReference false }}") == []
    assert rows(example, f"SELECT ?x {{ {W4} km:isReference ?x }}") == [["true"]]
    with pytest.raises(InputError, match="computed"):
        update(example, "INSERT DATA { GRAPH <graph/classes> { :a :b :c } }")


def test_an_update_that_changes_nothing_makes_no_revision(example):
    revision = example.snapshot().revision.name
    assert update(example, "DELETE WHERE { ?s :absent ?o } ; DROP SILENT GRAPH :absent") == []
    assert example.snapshot().revision.name == revision


def test_a_runaway_update_is_stopped_and_leaves_nothing(example):
    runaway = (
        "INSERT { :a :b ?n } WHERE { SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i } }"
    )
    with pytest.raises(LimitError, match="time limit"):
        update(example, f"DROP GRAPH <mesh/W1> ; {runaway}", bounds=kmgraph.Bounds(seconds=0.5))
    assert len(kmgraph.list(example)) == 15


@pytest.mark.parametrize(
    "sparql",
    [
        "LOAD <{url}>",
        "load silent<{url}>into graph :g",
        "INSERT DATA {{}};LOAD:",
        "PREFIX u:<{url}>LOADu:",
        "LOAD <{file}>",
        "INSERT {{ ?s ?p ?o }} WHERE {{ SERVICE <{url}> {{ ?s ?p ?o }} }}",
        "INSERT {{ ?s ?p ?o }} WHERE {{ FILTER (?a<?b#>)}}\n) }} ; LOAD <{url}>",
    ],
)
def test_no_update_reaches_the_network_or_a_file(base, tmp_path, sparql):
    (file := tmp_path / "secret.nt").write_text("<a:a> <a:b> <a:c> .")
    with socket.create_server(("127.0.0.1", 0)) as mock:
        mock.setblocking(False)
        url = f"http://127.0.0.1:{mock.getsockname()[1]}/"
        with pytest.raises(InputError):
            kmgraph.update(base, f"PREFIX : <{url}> " + sparql.format(url=url, file=file.as_uri()))
        update(
            base,
            f"INSERT {{ ?s ?p ?o }} USING <{url}> USING <{file.as_uri()}> WHERE {{ ?s ?p ?o }}",
        )
        with pytest.raises(BlockingIOError):
            mock.accept()
    assert rows(base, "ASK { ?s ?p ?o }") == [["false"]]


GRAPHS = st.sampled_from(["GRAPH :g", "GRAPH :h", "GRAPH <http://example.org/i>"])
TRIPLES = st.sampled_from([":a :p :b", ':b :p "x;}"@en', ":a :q 1, 2 ; :p :c", ":b :q '''#{\n'''"])
OPERATIONS = st.one_of(
    st.builds("{} DATA {{ {} {{ {} }} }}".format, st.sampled_from(["INSERT", "INSERT", "DELETE"]), GRAPHS, TRIPLES),
    st.builds("{} SILENT {}".format, st.sampled_from(["CLEAR", "DROP", "CREATE"]), GRAPHS),
    st.builds("ADD SILENT {} TO {}".format, GRAPHS, GRAPHS),
    st.builds("CREATE SILENT {1} ; {0} {1} TO {2}".format, st.sampled_from(["COPY", "MOVE"]), GRAPHS, GRAPHS),
    st.builds("DELETE WHERE {{ {} {{ ?s :q ?o }} }}".format, GRAPHS),
    st.just("DELETE { GRAPH ?g { ?s :p ?o } } INSERT { GRAPH ?g { ?o :p ?s ; :r ?none } } WHERE { GRAPH ?g { ?s :p ?o } }"),
    st.just("WITH :g INSERT { ?s :r ?o } WHERE { ?s :q ?o FILTER (?o<2) }"),
    st.just("INSERT { GRAPH :h { ?s :s ?g } } USING :g USING NAMED :i WHERE { ?s ?p ?o GRAPH ?g { ?x ?y ?z } }"),
    st.just("DROP NAMED"),
)  # fmt: skip


@settings(max_examples=40)
@given(st.lists(OPERATIONS, min_size=3, max_size=8))
def test_updates_of_named_graphs_do_what_oxigraph_does(fresh, operations):
    sparql = " ;\n".join(["INSERT DATA { GRAPH :g { :a :p :b ; :q 1 } }", *operations])
    (reference := ox.Store()).update(EX + sparql)
    update(base := fresh(), sparql)
    assert set(base.snapshot().store) == set(reference)


@pytest.mark.parametrize("graph", ["{}", "GRAPH <graph/functions> {{ {} }}"])
def test_a_function_cannot_become_a_part_of_a_stored_mesh(example, graph):
    statement = "<function/purchase+audit> km:hasSon <mesh/W4/point/Purchase+audit>"
    with pytest.raises(InputError):
        update(example, f"INSERT DATA {{ {graph.format(statement)} }}")


@settings(max_examples=40)
@given(st.data())
def test_whatever_an_update_gets_through_the_base_stays_valid(fresh, data):
    kmgraph.import_(
        base := fresh(), [document(PLANT), document(PLANT | {"name": "Twin"}, "b.json")]
    )
    quads = sorted(base.snapshot().store, key=str)
    quad, other = (data.draw(st.sampled_from(quads)) for _ in range(2))
    graph = data.draw(
        st.sampled_from(["", f"GRAPH {quad.graph_name}", f"GRAPH {other.graph_name}", "GRAPH :g"])
    )
    moved = f"{other.subject} {quad.predicate} {quad.object}"
    sparql = data.draw(st.sampled_from([f"DELETE DATA {{ {quad.triple} }} ;", ""]))
    try:
        update(base, f"{sparql} INSERT DATA {{ {f'{graph} {{ {moved} }}' if graph else moved} }}")
    except InputError, ConflictError:
        assert sorted(base.snapshot().store, key=str) == quads
    snapshot = base.snapshot()
    assert violations(snapshot.store, "", lambda _: None) == []
    assert snapshot.unjoined.to_bytes() == snapshot._extract().to_bytes()
    assert all(kmgraph.show(base, mesh.name).points for mesh in kmgraph.list(base))


@pytest.mark.parametrize(
    ("sparql", "outcomes"),
    [
        (f'INSERT DATA {{ {W4} a km:Mesh ; rdfs:comment "x" }}', [("W4", "replaced")]),
        (f"DELETE DATA {{ {W4} a km:Mesh }} ; INSERT DATA {{ {W4} a km:Mesh }}", []),
        (f"MOVE {W4} TO DEFAULT", []),
        (f"MOVE {W4} TO :g", []),
        ("DELETE WHERE { ?m km:isReference ?r }", []),
        ('VERSION "1.2" INSERT DATA { :a :b 1 }', []),
        ("INSERT DATA { :a :b 1 } ; PREFIX e: <a:> BASE <b:/> INSERT DATA { e:a <b> 2 }", []),
        (
            f"DELETE {{ {W4} ?p ?o }} INSERT {{ :z ?p ?o }} WHERE {{ {W4} ?p ?o }}",
            [("W4", "added"), ("W4", "deleted")],
        ),
    ],
)
def test_ordinary_ways_to_restate_or_move_a_mesh_work(example, sparql, outcomes):
    before = kmgraph.show(example, "W4").points
    assert update(example, sparql) == outcomes
    assert kmgraph.show(example, "W4").points == before


def test_a_mesh_can_be_dropped_and_inserted_again_in_one_update(base):
    update(base, f"INSERT DATA {{ {NEW} }}")
    assert update(base, f"DROP ALL ; INSERT DATA {{ {NEW.replace('0.5', '1')} }}") == [
        ("New", "replaced")
    ]


def test_nothing_written_to_the_functions_graph_harms_the_base(example):
    blank = '[] a km:Function ; km:position "x" ; km:functionName "n"'
    update(example, f"INSERT DATA {{ GRAPH <graph/functions> {{ {blank} . {AUDIT} km:layer 7 }} }}")
    assert kmgraph.functions(kmgraph.open(example.directory))[-1].name == "n"
    assert rows(example, f"SELECT ?layer {{ {AUDIT} km:layer ?layer }}") == [["3"]]


def test_computed_values_cannot_be_read_once_they_are_out_of_date(example):
    with pytest.raises(InputError, match="two updates"):
        update(
            example, "DROP GRAPH <mesh/W1> ; INSERT { :a :b ?m } WHERE { ?m km:isReference true }"
        )


def test_old_copies_do_not_undo_later_changes_to_what_is_shared(example, client):
    update(example, f"INSERT DATA {{ {W4} :vendor :acme . :acme :phone 1 }}")
    old = kmgraph.export(example, "W3").content
    kmgraph.delete(example, "W4")
    update(
        example,
        f'DELETE WHERE {{ {FUNCTION} skos:prefLabel ?x . :acme :phone ?y }} ; INSERT DATA {{ {FUNCTION} skos:prefLabel "Checks" . :acme :phone 2 }}',
    )
    kmgraph.recover(example, "W4")
    assert (
        client.put(
            "/store?graph=http://localhost:8000/id/mesh/W3", data=old, content_type="text/turtle"
        ).status_code
        == 204
    )
    assert rows(
        example,
        f"SELECT * {{ {FUNCTION} skos:prefLabel ?a ; km:functionName ?b . :acme :phone ?c }}",
    ) == [["Checks", "Checks", "2"]]

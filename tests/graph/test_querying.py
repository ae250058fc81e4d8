import socket

import pytest

import kmgraph
from kmgraph import Bounds
from kmgraph.errors import InputError, LimitError

COUNT = "SELECT (COUNT(*) AS ?n) {} WHERE {{ ?mesh a km:Mesh }}"
CROSS_JOIN = "{ ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"


def rows(base, sparql):
    return kmgraph.query(base, sparql).table()[1]


def test_the_default_graph_is_the_union_unless_the_query_names_one(example):
    assert rows(example, COUNT.format("")) == [["15"]]
    assert rows(example, COUNT.format("from <http://localhost:8000/id/mesh/W4>")) == [["1"]]


def test_keywords_as_plain_words_are_harmless(example):
    sparql = (
        'SELECT ?service { ?from a km:Mesh ; rdfs:label "W4" BIND ("Field Service" AS ?service) }'
    )
    assert rows(example, sparql) == [["Field Service"]]


def test_perfections_compare_and_divide_as_users_type_them(example):
    assert rows(
        example, "SELECT (COUNT(*) AS ?n) { ?p km:perfection ?x FILTER (?x = 0.9638) }"
    ) == [["2"]]
    assert rows(
        example, "SELECT DISTINCT (?x / 2.5 AS ?y) { ?p km:perfection ?x FILTER (?x = 0) }"
    ) == [["0"]]


def test_a_construct_gives_turtle(example):
    found = kmgraph.query(example, 'CONSTRUCT WHERE { ?mesh a km:Mesh ; rdfs:label "W4" }')
    assert (found.form, found.content.count(b"a km:Mesh")) == ("graph", 1)


@pytest.mark.parametrize("sparql", ["SELECT", "DROP ALL", "SELECT ?service { ?s }", ""])
def test_what_is_no_query_is_refused(example, sparql):
    with pytest.raises(InputError, match="not valid SPARQL"):
        kmgraph.query(example, sparql)


def test_a_syntax_error_names_its_cause_or_its_place(base):
    declared = "PREFIX a: <a:> SELECT * { _:b a:b:c 'x:y', <z:z> # w:w\n"
    for run, sparql, told in [
        (kmgraph.query, declared + "FILTER (?o = iof:Plan) }", "The prefix iof: is unknown"),
        (kmgraph.update, "INSERT DATA { :a km:rating 1 }", "The prefix : is unknown"),
        (kmgraph.query, declared + "; km:layer }", 'at 2:12 or before, near "; km:layer }".'),
        (kmgraph.query, "SELECT ?s (COUNT(?o) AS ?n) { ?s ?p ?o }", "variable that is unbound."),
        (kmgraph.query, "ASK { ?s <http://a b> ?o }", "IRI parsing failed."),
    ]:
        with pytest.raises(InputError) as caught:
            run(base, sparql)
        assert told in str(caught.value)


@pytest.mark.parametrize(
    "pattern",
    [
        "SERVICE <{url}> {{ ?s ?p ?o }}",
        "service silent<{url}>{{ ?s ?p ?o }}",
        "?s ?p ?o .SERVICE#\n<{url}>{{}}",
        "BIND (<{url}> AS ?x) LATERAL {{ SeRvIcE?x{{ ?s ?p ?o }} }}",
        "FILTER EXISTS {{ SERVICE:{{ ?s ?p ?o }} }}",
        "?s ?p 1SERVICE <{url}> {{ ?s ?p ?o }}",
        "\\u0053ERVICE <{url}> {{ ?s ?p ?o }}",
    ],
)
def test_no_query_reaches_the_network(example, pattern):
    with socket.create_server(("127.0.0.1", 0)) as mock:
        mock.setblocking(False)
        url = f"http://127.0.0.1:{mock.getsockname()[1]}/"
        with pytest.raises(InputError):
            kmgraph.query(example, f"PREFIX : <{url}> ASK {{ {pattern.format(url=url)} }}")
        assert rows(example, f"ASK FROM <{url}> {{ ?s ?p ?o }}") == [["false"]]
        with pytest.raises(BlockingIOError):
            mock.accept()


def test_a_runaway_query_is_stopped(example):
    with pytest.raises(LimitError, match=r"time limit of 0\.3 s"):
        kmgraph.query(example, f"SELECT (COUNT(*) AS ?n) {CROSS_JOIN}", bounds=Bounds(seconds=0.3))


def test_a_result_too_large_is_an_error_and_never_cut_short(example):
    with pytest.raises(LimitError, match="memory limit of 400 MB"):
        kmgraph.query(example, f"SELECT * {CROSS_JOIN}", bounds=Bounds(memory=400_000_000))


def test_deep_nesting_costs_only_that_query(example):
    with pytest.raises(LimitError, match="nested too deeply"):
        kmgraph.query(example, "ASK { FILTER " + "(" * 50_000 + "1" + ")" * 50_000 + " }")
    assert rows(example, COUNT.format("")) == [["15"]]

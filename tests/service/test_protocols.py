import json
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import urlopen

import pytest
import rdflib
from playwright.sync_api import expect
from rdflib.namespace import SH
from rdflib.plugins.stores.sparqlstore import SPARQLUpdateStore
from SPARQLWrapper import JSON, POST, XML, SPARQLWrapper

import kmgraph
from kmgraph.web.app import create_app
from tests.files import program
from tests.samples import PLANT, document, flat
from tests.servers import serving

ID = "http://localhost:8000/id/"
W4 = f"/store?graph={ID}mesh/W4"
NAMES = 'SELECT ?name { ?mesh a km:Mesh ; rdfs:label ?name FILTER (?name = "W4") }'
GRAPH = "CONSTRUCT WHERE { ?mesh a km:Mesh }"
KM = rdflib.Namespace("https://w3id.org/kmgraph/ontology#")


@pytest.mark.parametrize(
    ("query", "accept", "media_type"),
    [
        (NAMES, None, "application/sparql-results+json"),
        (NAMES, "application/json", "application/sparql-results+json"),
        (NAMES, "text/csv;q=0.5, application/sparql-results+xml", "application/sparql-results+xml"),
        (NAMES, "text/csv; charset=utf-8", "text/csv"),
        (NAMES, "text/tab-separated-values", "text/tab-separated-values"),
        (GRAPH, "*/*", "text/turtle"),
        (GRAPH, "application/sparql-results+json, application/rdf+xml", "application/rdf+xml"),
        (GRAPH, "application/ld+json", "application/ld+json"),
        (GRAPH, "application/n-triples", "application/n-triples"),
    ],
)
def test_results_come_in_the_format_that_is_asked_for(client, example, query, accept, media_type):
    response = client.get(
        "/sparql", query_string={"query": query}, headers={"Accept": accept} if accept else {}
    )
    assert (response.mimetype, "W4" in response.text) == (media_type, True)


def test_a_format_that_does_not_suit_is_refused(client):
    assert (
        client.get(f"/sparql?query={NAMES}", headers={"Accept": "text/turtle"}).status_code == 406
    )


def test_the_service_describes_itself(client):
    described = rdflib.Graph().parse(data=client.get("/sparql").text)
    assert {KM.similarity, rdflib.URIRef("http://localhost/sparql")} <= set(described.objects())


def test_a_graph_write_passes_the_gate(client, example):
    turtle = client.get(W4).text
    broken = {"data": turtle.replace("0.2356", "7"), "content_type": "text/turtle"}
    assert "Purchase audit" in client.put(W4, **broken).json["problems"][0]["message"]
    response = client.put(W4, **broken, headers={"Accept": "text/turtle"})
    report = rdflib.Graph().parse(data=response.text)
    assert (response.status_code, next(report.objects(None, SH.conforms)).value) == (422, False)

    assert (
        client.put(W4, data=turtle.replace("0.2356", "1"), content_type="text/turtle").status_code
        == 204
    )
    assert kmgraph.show(example, "W4").points[4].perfection == 1
    assert client.delete(W4).status_code == 204
    assert len(kmgraph.list(example)) == 14


def test_an_export_can_be_put_to_any_graph(client, base, fresh):
    kmgraph.import_(source := fresh(), [document(PLANT), kmgraph.EXAMPLE / "meshes.csv"])
    for path, names in (
        ("/store/plant", ["Plant"]),
        ("/store?default", ["W1", "W2"]),
        ("/store/two", ["W3", "W4"]),
    ):
        content = kmgraph.export(source, names).content
        assert client.put(path, data=content, content_type="text/turtle").status_code in (201, 204)
        assert all(kmgraph.show(base, name) == kmgraph.show(source, name) for name in names)
    assert "Plant system" in client.get("/store/plant").text


def test_two_editors_cannot_overwrite_each_other(client, example):
    read = client.get(W4)
    headers = {"If-Match": read.headers["ETag"], "Content-Type": "text/turtle"}
    assert read.headers["ETag"] == f'"{kmgraph.show(example, "W4").version}"'
    assert client.get(W4, headers={"If-None-Match": read.headers["ETag"]}).status_code == 304
    statuses = [
        client.put(W4, data=read.text.replace("0.2356", new), headers=headers).status_code
        for new in ("0.1", "0.2")
    ]
    assert statuses == [204, 412]
    assert client.delete(W4, headers=headers).status_code == 412
    assert kmgraph.show(example, "W4").points[4].perfection == 0.1


@pytest.mark.parametrize(
    "path",
    [
        "mesh/W4",
        "mesh/W4/point/Purchase+audit",
        "function/purchase+audit",
        "target/Example+target",
        "class/1",
        "mesh/C%2B%2B+%2F+%E8%B4%A8",
    ],
)
def test_an_iri_resolves_to_rdf_or_to_a_page(client, example, path):
    kmgraph.import_(example, document(flat("C++ / 质", f=1)))
    for accept, format in (("*/*", "turtle"), ("application/ld+json", "json-ld")):
        graph = rdflib.Graph().parse(
            data=client.get(f"/id/{path}", headers={"Accept": accept}).text, format=format
        )
        assert graph.value(rdflib.URIRef(ID + path), rdflib.RDF.type).startswith(KM)
    page = client.get(
        f"/id/{path}", headers={"Accept": "text/html,*/*;q=0.8"}, follow_redirects=True
    )
    assert (page.status_code, page.mimetype) == (200, "text/html")


def test_iris_resolve_under_any_prefix(fresh):
    kmgraph.load_example(base := fresh(prefix="https://example.org/erp/"))
    client = create_app(base).test_client()
    assert "<https://example.org/erp/mesh/W4> a km:Mesh" in client.get("/erp/mesh/W4").text
    assert client.get("/erp/mesh/W44").status_code == 404


@pytest.mark.parametrize(
    ("path", "word"), [("/ontology", "lowest-layer point"), ("/shapes", "OneRoot")]
)
def test_the_vocabularies_resolve(client, path, word):
    assert len(rdflib.Graph().parse(data=client.get(path).text)) > 200
    assert word.split()[0] in client.get(path, headers={"Accept": "text/html"}).text.replace(
        "LowestLayer", "lowest-layer"
    )


def test_standard_clients_work(url, example):
    endpoint = url + "sparql"
    wrapper = SPARQLWrapper(endpoint, returnFormat=JSON)
    wrapper.setQuery(NAMES)
    assert wrapper.queryAndConvert()["results"]["bindings"][0]["name"]["value"] == "W4"
    wrapper.setReturnFormat(XML)
    wrapper.setQuery(GRAPH)
    assert len(wrapper.queryAndConvert()) == 15
    wrapper.setMethod(POST)
    wrapper.setQuery("DROP GRAPH <mesh/W1>")
    wrapper.query()

    store = SPARQLUpdateStore(endpoint, endpoint)
    assert len(set(rdflib.Dataset(store).subjects(rdflib.RDF.type, KM.Mesh))) == 14
    graph = rdflib.Graph(store, identifier=ID + "mesh/W4")
    graph.add((graph.identifier, rdflib.RDFS.comment, rdflib.Literal("ours")))
    assert b"ours" in kmgraph.export(example, "W4").content

    curl = [
        program("curl"),
        "-sS",
        "--noproxy",
        "*",
        endpoint,
        "-H",
        "Accept: text/csv",
        "--data-urlencode",
        f"query={NAMES}",
    ]
    assert subprocess.run(curl, capture_output=True, check=True).stdout == b"name\r\nW4\r\n"


def test_other_requests_go_on_beside_runaway_queries(example):
    runaway = quote("SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }")
    with serving(example, "--timeout", "2") as url, ThreadPoolExecutor() as pool:
        running = [pool.submit(urlopen, f"{url}sparql?query={runaway}") for _ in range(2)]
        assert b"W4" in urlopen(f"{url}sparql?query={quote(NAMES)}").read()
        for job in running:
            assert isinstance(refusal := job.exception(), HTTPError)
            assert (refusal.code, "time limit of 2 s" in json.load(refusal)["error"]) == (400, True)


def test_an_operator_can_allow_a_service(base):
    class Mock(BaseHTTPRequestHandler):
        def do_POST(self):
            paths.append(self.path)
            self.rfile.read(int(self.headers["Content-Length"]))
            body = b'{"head":{"vars":["x"]},"results":{"bindings":[{"x":{"type":"literal","value":"far"}}]}}'
            self.send_response(200)
            self.send_header("Content-Type", "application/sparql-results+json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    paths = []
    with HTTPServer(("127.0.0.1", 0), Mock) as mock:
        threading.Thread(target=mock.serve_forever, daemon=True).start()
        allowed = f"http://127.0.0.1:{mock.server_port}/service"
        bounds = kmgraph.Bounds(services=(allowed,))
        call = f"SERVICE <{allowed}> {{ ?x ?y ?z }}"
        assert kmgraph.query(base, f"SELECT ?x {{ {call} }}", bounds=bounds).table()[1] == [["far"]]
        with pytest.raises(kmgraph.errors.InputError, match="not allowed"):
            kmgraph.query(
                base, f"ASK {{ {call} {call.replace('service>', 'service/2>')} }}", bounds=bounds
            )
        mock.shutdown()
    assert paths == ["/service"]


def test_the_query_page_runs_examples_links_results_and_downloads(page, example):
    page.goto("/sparql")
    page.get_by_role("link", name="What are the lowest-layer points").click()
    expect(page.locator("#result h2")).to_have_text("17 rows")
    page.get_by_role("link", name="point/Material+management").click()
    expect(page.get_by_role("heading", name="Material management")).to_be_visible()

    page.goto("/query")
    page.get_by_label("SPARQL query").fill('SELECT ("=1+1 <b>" AS ?x) {')
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("not valid SPARQL")
    page.keyboard.type("}")
    page.get_by_role("button", name="Run").click()
    expect(page.locator("#result td")).to_have_text("=1+1 <b>")
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    assert download.value.path().read_text("utf-8-sig").splitlines() == ["x", "'=1+1 <b>"]


@pytest.mark.parametrize(
    ("arguments", "status", "part"),
    [
        ({"query": NAMES, "default-graph-uri": ""}, 200, "W4"),
        ({"query": "DESCRIBE <class/1>"}, 200, "Class 1"),
        ({"query": 'SELECT ("\\u0001" AS ?x) {}', "format": "xml"}, 400, "XML cannot hold"),
        ({"query": "CONSTRUCT { <a:a> <a:/1> 1 } {}", "format": "rdf"}, 400, "XML cannot hold"),
        ({"query": 'SELECT (km:fit("W4") AS ?x) {}'}, 400, "two arguments"),
    ],
)
def test_unusual_requests_get_a_right_answer_or_their_cause(
    client, example, arguments, status, part
):
    response = client.get("/sparql", query_string=arguments)
    assert (response.status_code, part in response.text) == (status, True)


def test_a_graph_may_have_any_iri(client):
    sent = {"data": "<a:s> <a:p> 1 .", "content_type": "text/turtle"}
    assert client.put("/store?graph=http://a..b:99999/g", **sent).status_code == 201

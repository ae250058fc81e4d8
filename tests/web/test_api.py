import io
import json

import pytest
from openapi_spec_validator import validate

import kmgraph
from kmgraph.operations.results import to_json
from kmgraph.web.api import ENDPOINTS
from tests.samples import NEEDS, PLANT, document, flat, stock_shop

TARGET = kmgraph.EXAMPLE / "target.csv"


def upload(name, content):
    return io.BytesIO(content if isinstance(content, bytes) else json.dumps(content).encode()), name


def test_the_openapi_document_is_valid_and_lists_every_operation(client):
    described = client.get("/api/openapi.json").json
    validate(described)
    assert set(described["paths"]) == {f"/api/{endpoint.name}" for endpoint in ENDPOINTS}
    assert "coverage" in described["components"]["schemas"]["Ranked"]["properties"]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("list", {"search": "w1"}),
        ("show", {"mesh": "W4"}),
        ("compare", {"first": "W1", "second": "W2"}),
        ("matrix", {"meshes": ["W1", "W2"]}),
        ("cluster", {"classes": 2, "seed": 1}),
        ("strengths", {"classes": 2}),
        ("side_by_side", {"meshes": ["W1", "W2"]}),
        ("heat_map", {"most": 6}),
        ("scenarios", {"top": 2}),
        ("functions", {}),
        ("targets", {}),
    ],
)
def test_a_route_answers_as_its_function_does(client, example, name, arguments):
    response = client.get(f"/api/{name.replace('_', '-')}", query_string=arguments)
    assert response.data == to_json(getattr(kmgraph, name)(example, **arguments))


def test_a_target_comes_as_json_as_a_file_or_by_name(client, example):
    [target] = client.get("/api/targets").json
    for request in (
        {"json": {"target": target, "top": 1}},
        {"json": {"saved": "Example target", "top": 1}},
        {"data": {"target": upload("t.csv", TARGET.read_bytes()), "top": "1"}},
    ):
        [best] = client.post("/api/select", **request).json["ranking"]
        assert (best["mesh"], round(best["fit"], 4)) == ("W4", 0.9453)


def test_a_decision_is_made_through_the_api(client, base):
    stock_shop(base)
    target = json.loads(to_json(NEEDS))
    assert client.post("/api/save-target", json={"target": target}).json["status"] == "added"
    explained = client.post("/api/explain", json={"saved": "Needs", "seed": 3})
    assert explained.json == json.loads(to_json(kmgraph.explain(base, NEEDS, seed=3)))
    found = client.post("/api/combine", json={"target": target, "budget": 100, "at_most": 1}).json
    assert (found["meshes"], found["optimal"]) == (["Books"], True)
    assert client.post("/api/derive", json={"expression": "Books+Depot"}).json["status"] == "added"
    report = client.post("/api/report", json={"saved": "Needs"})
    assert report.headers["Content-Disposition"] == 'attachment; filename="Needs report.html"'


def test_import_export_and_delete(client):
    sheet = upload("s.csv", b"Function,A\nf,4\ng,good\n")
    sent = {"files": [sheet, upload("p.json", PLANT)], "scale": "5", "legend": ["good=0.6"]}
    assert len(client.post("/api/import", data=sent).json["meshes"]) == 2
    assert client.get("/api/list").json[0]["mean_perfection"] == pytest.approx(0.7)
    response = client.get("/api/export?meshes=Plant&format=csv")
    assert response.headers["Content-Disposition"] == "attachment; filename=Plant.csv"
    assert "message relationships" in response.headers.getlist("Kmgraph-Notice")[0]
    assert client.post("/api/delete", json={"meshes": ["A"]}).json[0]["status"] == "deleted"
    assert client.post("/api/query", json={"sparql": "ASK { ?s ?p ?o }"}).json["boolean"] is True
    assert client.get("/api/matrix?format=csv").text.splitlines()[1].startswith("Plant,1")


@pytest.mark.parametrize(
    ("route", "request_", "status", "cause"),
    [
        ("GET /api/show?mesh=W44", {}, 404, "W4"),
        ("GET /api/show", {}, 400, "required"),
        ("GET /api/cluster?clases=2", {}, 400, "classes"),
        ("GET /api/export?output=x.ttl", {}, 400, "unknown"),
        ("GET /api/delete", {}, 405, "not allowed"),
        ("POST /api/select", {"json": {"target": str(TARGET)}}, 400, "target"),
        ("POST /api/import", {"json": {"files": [str(TARGET)]}}, 400, "files"),
        ("POST /api/select", {"data": "{"}, 400, "not valid JSON"),
        ("POST /api/import", {"data": {"files": upload("m.json", flat("A", f=2))}}, 422, "0 to 1"),
        (
            "POST /api/import",
            {"data": {"files": upload("m.json", flat("W1", f=1))}},
            409,
            "replace",
        ),
    ],
)
def test_a_refusal_is_json_with_its_cause(client, example, route, request_, status, cause):
    method, path = route.split()
    response = client.open(path, method=method, **request_)
    assert (response.status_code, set(response.json)) == (status, {"error", "problems"})
    assert cause in response.text


def test_an_odd_mesh_name_stays_text_in_a_download_header(client, base):
    kmgraph.import_(base, document(flat('../a";\nb 质量', f=1)))
    header = client.get("/api/export").headers["Content-Disposition"]
    assert header.endswith("filename*=UTF-8''..-a%22%3B%20b%20%E8%B4%A8%E9%87%8F.ttl")

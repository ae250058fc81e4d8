"""The W3C's tests of the SPARQL 1.1 Protocol and the Graph Store Protocol."""

import http.client
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest
import rdflib
from rdflib import RDF, RDFS, Namespace
from rdflib.compare import isomorphic

import kmgraph
from tests.files import shared
from tests.servers import serving

MF = Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")
HT = Namespace("http://www.w3.org/2011/http#")
CNT = Namespace("http://www.w3.org/2011/content#")
UT = Namespace("http://www.w3.org/2009/sparql/tests/test-update#")
STATUSES = {"OK": "200", "Created": "201", "NoContent": "204", "NotFound": "404"}
FORMATS = {"boolean": "sparql-results", "tabular": "sparql-results", "RDF": "text/turtle"}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    base = kmgraph.open(tmp_path_factory.mktemp("base"))
    with serving(base) as url:
        yield base, urlsplit(url).netloc


def send(address, method, path, body=None, headers=()):
    connection = http.client.HTTPConnection(address)
    connection.request(method, path, body, dict(headers))
    response = connection.getresponse()
    return response, response.read()


def headers_of(manifest, message):
    listed = manifest.items(manifest.value(message, HT.headers))
    return {
        str(manifest.value(header, HT.fieldName)).lower(): str(
            manifest.value(header, HT.fieldValue)
        )
        for header in listed
    }


def body_of(manifest, message):
    if body := manifest.value(message, HT.body):
        encoding = manifest.value(body, CNT.characterEncoding) or "utf-8"
        return manifest.value(body, CNT.chars).encode(str(encoding))
    return None


def run(manifest, case, base, address):
    kmgraph.update(base, "DROP ALL")
    for data in manifest.objects(case, UT.graphData):
        triples = Path(urlsplit(manifest.value(data, UT.graph)).path).read_bytes()
        graph = quote(manifest.value(data, RDFS.label))
        send(address, "PUT", f"/store?graph={graph}", triples, {"Content-Type": "text/turtle"})
    location = ""
    for request in manifest.items(manifest.value(manifest.value(case, MF.action), HT.requests)):
        path = manifest.value(request, HT.absolutePath).replace("$LOCATION$", location)
        path = "/store" + path.removeprefix("/gsp") if path.startswith("/gsp") else path
        method = str(manifest.value(request, HT.methodName))
        sent = body_of(manifest, request), headers_of(manifest, request)
        response, content = send(address, method, path, *sent)
        location = response.getheader("Location", location)
        check(manifest, manifest.value(request, HT.resp), response, content)


def check(manifest, expected, response, content):
    names = [status.partition("#")[2] for status in manifest.objects(expected, MF.expectedStatus)]
    allowed = [STATUSES.get(name) or name.removeprefix("StatusCode").rstrip("x") for name in names]
    assert str(response.status).startswith(tuple(allowed)), content
    if format := manifest.value(expected, MF.expectedFormat):
        assert FORMATS[str(format)] in response.getheader("Content-Type")
    if (boolean := manifest.value(expected, MF.expectedBoolean)) is not None:
        assert f'"boolean":{boolean}'.encode() in content
    for name, value in headers_of(manifest, expected).items():
        assert response.getheader(name) == value
    if body := body_of(manifest, expected):
        assert isomorphic(rdflib.Graph().parse(data=content), rdflib.Graph().parse(data=body))


@pytest.mark.parametrize(
    ("folder", "kind", "count"),
    [("protocol", MF.ProtocolTest, 34), ("graph-store-protocol", MF.GraphStoreProtocolTest, 14)],
)
def test_the_manifest_passes(service, subtests, folder, kind, count):
    manifest = rdflib.Graph()
    for path in shared(f"real/w3c-sparql/{folder}").glob("manifest*.ttl"):
        manifest.parse(path)
    cases = sorted(manifest.subjects(RDF.type, kind))
    assert len(cases) == count
    for case in cases:
        with subtests.test(case.partition("#")[2]):
            run(manifest, case, *service)

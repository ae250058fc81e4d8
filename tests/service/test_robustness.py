"""The service under many clients at once, and under requests generated from its description."""

import http.client
import json
import os
import random
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote, urlsplit

import pytest
import schemathesis
from hypothesis import Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

import kmgraph
from kmgraph.web.api import ENDPOINTS
from kmgraph.web.app import create_app
from tests.samples import document, flat

CLIENTS = 16


def test_many_clients_get_no_server_error_and_no_stale_answer(example, url):
    """Each client owns a mesh, and reads back what it wrote. KMGRAPH_TEST_SECONDS makes it longer."""
    kmgraph.import_(example, document([flat(f"C{n}", **{f"f{n}": 1}) for n in range(CLIENTS)]))
    end = time.monotonic() + float(os.environ.get("KMGRAPH_TEST_SECONDS", "3"))

    def client(number):
        connection, chance = http.client.HTTPConnection(urlsplit(url).netloc), random.Random(number)
        point = f"<mesh/C{number}/point/f{number}>"

        def ask(path, body=None):
            connection.request("POST" if body else "GET", path, body and json.dumps(body))
            response = connection.getresponse()
            content = response.read()
            assert response.status == 200, content
            return json.loads(content)

        while True:
            value = chance.randint(1, 999) / 1000
            change = f"DELETE WHERE {{ {point} km:perfection ?x }} ; INSERT DATA {{ {point} km:perfection {value} }}"
            ask("/api/update", {"sparql": change})
            for _ in range(3):
                found = ask("/sparql?query=" + quote(f"SELECT ?x {{ {point} km:perfection ?x }}"))
                assert [float(row["x"]["value"]) for row in found["results"]["bindings"]] == [value]
                target = {"requirements": [{"function": f"f{number}", "level": 1}]}
                [best] = ask("/api/select", {"target": target, "top": 1})["ranking"]
                assert (best["mesh"], best["coverage"]) == (f"C{number}", value)
            assert ask(
                "/sparql?query=" + quote(f"ASK {{ <mesh/C{number}> km:belongsToClass ?c }}")
            )["boolean"]
            if time.monotonic() > end:
                return

    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(client, range(CLIENTS)))
    kmgraph.delete(example, "C0")
    assert len(list((example.directory / "revisions").iterdir())) <= 2 + CLIENTS


@pytest.fixture(scope="module")
def schema(tmp_path_factory):
    kmgraph.load_example(base := kmgraph.open(tmp_path_factory.mktemp("base")))
    return schemathesis.openapi.from_wsgi("/api/openapi.json", create_app(base))


@pytest.mark.parametrize("endpoint", ENDPOINTS, ids=lambda endpoint: endpoint.name)
def test_generated_requests_get_the_described_answer_or_a_refusal(schema, endpoint):
    """KMGRAPH_TEST_EXAMPLES makes it longer."""
    examples = int(os.environ.get("KMGRAPH_TEST_EXAMPLES", "10"))

    @settings(max_examples=examples, phases=[Phase.generate])
    @given(schema[f"/api/{endpoint.name}"][endpoint.method].as_strategy())
    def check(case):
        case.call_and_validate(checks=[not_a_server_error, response_schema_conformance])

    check()

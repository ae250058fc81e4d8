import pytest

import kmgraph
from kmgraph.errors import InputError


@pytest.mark.parametrize("host", ["other.example", "localhost.other.example:8000", "[", ""])
def test_another_host_name_is_refused(client, host):
    assert client.get("/api/list", environ_overrides={"HTTP_HOST": host}).status_code in (400, 403)


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:9999"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
@pytest.mark.parametrize("path", ["/load-example", "/api/load-example"])
def test_another_site_cannot_write(client, base, headers, path):
    assert client.post(path, headers=headers).status_code == 403
    assert kmgraph.list(base) == []


def test_pages_carry_a_strict_policy(client):
    policy = client.get("/").headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'")
    assert "unsafe" not in policy


def test_the_server_binds_to_loopback(base, url):
    assert url.startswith("http://127.0.0.1:")
    with pytest.raises(InputError, match="loopback"):
        kmgraph.serve(base, host="0.0.0.0")
    with pytest.raises(InputError, match="--port"):
        kmgraph.serve(base, port=int(url.split(":")[2].strip("/")))

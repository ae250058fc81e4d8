"""A server on 10,000 meshes: selection beside SPARQL, a change of one mesh, pages and memory."""

import itertools
import json
import statistics
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import kmgraph
from benchmarks import bases
from benchmarks.servers import Server, kmgraph_on, oxigraph_on
from benchmarks.timing import Comparison, require, timed
from kmgraph.operations.results import to_json

MESHES = 10_000
PAGES = (
    *("/", "/?search=W12", "/mesh?name=W7", "/edit?name=W7", "/compare?mesh=W1&mesh=W2&mesh=W3"),
    *("/classes", "/similarity", "/select", "/targets", "/derive?expression=W1%2BW2"),
    *(f"/{page}?saved=Example+target" for page in ("select", "decision", "combine", "estimate")),
    *("/hierarchy", "/rules", "/cases", "/ontologies", "/links", "/import", "/query", "/history"),
)

_RANKING = """PREFIX km: <https://w3id.org/kmgraph/ontology#>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
SELECT ?name ?coverage {{
  {{ SELECT ?mesh (SUM(IF(?best < ?level, ?best, ?level)) / {total:e} AS ?coverage) {{
      {{ SELECT ?mesh ?level (MAX(?perfection) AS ?best) {{
          VALUES (?function ?level) {{ {values} }}
          GRAPH ?mesh {{ ?point km:hasFunction ?function ; km:perfection ?perfection }}
      }} GROUP BY ?mesh ?function ?level }}
  }} GROUP BY ?mesh ORDER BY DESC(?coverage) LIMIT 10 }}
  ?mesh rdfs:label ?name
}} ORDER BY DESC(?coverage)"""


def run() -> Iterator[Comparison]:
    """Yield the selection, the change, the slowest pages and the server's memory."""
    directory = bases.stored(MESHES).directory
    with kmgraph_on(directory) as server:
        server.request("/api/cluster")
        yield _selection(server, directory)
        yield from _pages(server)
        large = _change(server)
        peak = server.peak_megabytes()
    with kmgraph_on(bases.stored(1_000).directory) as server:
        case = f"Replace one mesh and select over HTTP, {MESHES:,} meshes"
        yield Comparison(case, large, "The same on 1,000", _change(server))
    yield Comparison(f"Memory of the server, {MESHES:,} meshes", peak, "The limit", 1000, 1, "MB")


def _select(server: Server, target: kmgraph.Target) -> list[dict[str, object]]:
    body = to_json({"target": target, "top": 10})
    answer = server.request("/api/select", body, Content_Type="application/json")
    return list(json.loads(answer)["ranking"])


def _selection(server: Server, directory: Path) -> Comparison:
    base, target = kmgraph.open(directory), replace(bases.target(), rank_by="coverage")
    iris = {function.name: function.iri for function in base.snapshot().catalogue}
    asks = [ask for ask in target.requirements if ask.function in iris]
    values = " ".join(f"(<{iris[ask.function]}> {ask.level:.17e})" for ask in asks)
    query = _RANKING.format(total=sum(a.level for a in target.requirements), values=values)
    seconds, ours = timed(lambda: _select(server, target), runs=20)
    with bases.folder() as folder:
        kmgraph.backup(base, output=folder / "base.nq")
        with oxigraph_on(folder / "base.nq") as peer:
            peer_seconds, answer = timed(lambda: peer.ask(query), runs=3)
    theirs = [row["name"]["value"] for row in json.loads(answer)["results"]["bindings"]]
    require([row["mesh"] for row in ours] == theirs, "the ranking")
    case = f"Selection over HTTP, {MESHES:,} meshes"
    return Comparison(case, seconds, "One SPARQL query on oxigraph serve", peer_seconds, 100)


def _pages(server: Server) -> Iterator[Comparison]:
    """Yield the three slowest pages, by the 95th percentile of 20 requests."""
    found = {}
    for page in PAGES:
        server.request(page)
        times = [
            timed(lambda p=page: server.request(p), runs=1, warm_up=False)[0] for _ in range(20)
        ]
        found[page] = statistics.quantiles(times, n=20, method="inclusive")[-1]
    for page in sorted(found, key=found.__getitem__, reverse=True)[:3]:
        case = f"Among the slowest of {len(PAGES)} pages: {page.partition('?')[0]}"
        yield Comparison(case, found[page], "The limit", 0.2, 1)


def _change(server: Server) -> float:
    """Time storing another version of W1, and the selection right after it."""
    files = (bases.meshes(1, seed).content for seed in itertools.count(1))
    head = b'--x\r\nContent-Disposition: form-data; name="files"; filename="a.json"\r\n\r\n'

    def change() -> None:
        body = head + next(files) + b"\r\n--x--\r\n"
        server.request(
            "/api/import?replace=true", body, Content_Type="multipart/form-data; boundary=x"
        )
        _select(server, bases.target())

    return timed(change)[0]

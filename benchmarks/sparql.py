"""The competency questions through `/sparql`, beside `oxigraph serve` and beside rdflib.

The peers get the same triples, classes included. The two questions that call kmgraph's own
functions have no peer. Against `oxigraph serve` the target is 1.5 times its time, or 3 ms more.
No result is cached, but in steady use kmgraph's worker has a copy of the store in memory.
"""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial

import rdflib

import kmgraph
from benchmarks import bases
from benchmarks.servers import kmgraph_on, oxigraph_on
from benchmarks.timing import Comparison, require, timed
from kmgraph.graph.resources import questions
from kmgraph.operations.querying import class_quads
from kmgraph.operations.sparql_jobs import MEASURES

MESHES = 1_000

Rows = list[list[str | float]]


def run() -> Iterator[Comparison]:
    """Yield each question beside the server, then all of them beside rdflib."""
    asked = {
        name: question.sparql
        for name, question in questions().items()
        if not any(f"km:{measure}(" in question.sparql for measure in MEASURES)
    }
    with bases.folder() as folder, ExitStack() as servers:
        base = kmgraph.open(folder / "base")
        kmgraph.import_(base, [bases.meshes(MESHES), bases.target()])
        kmgraph.ontology_add(base, "isa95")
        kmgraph.link_add(base, "Quality inspection", "Quality test execution management")
        data = folder / "data.nq"
        data.write_bytes(kmgraph.backup(base).content + class_quads(base.snapshot()))
        ours = servers.enter_context(kmgraph_on(base.directory))
        theirs = servers.enter_context(oxigraph_on(data))
        graph = rdflib.Graph()
        graph += (quad[:3] for quad in rdflib.Dataset().parse(data, format="nquads").quads())

        ours.ask("ASK { ?mesh km:isReference ?any }")  # Computes the classes.
        first, peer_first = (
            timed(lambda c=c: list(map(c.ask, asked.values())), runs=1, warm_up=False)[0]
            for c in (ours, theirs)
        )
        case = f"SPARQL, {len(asked)} questions on {MESHES:,} meshes"
        yield Comparison(f"{case}, first time", first, "oxigraph serve", peer_first, 0.67)

        total = peer_total = rdflib_total = 0.0
        for name, sparql in asked.items():
            seconds, answer = timed(partial(ours.ask, sparql), runs=15)
            peer_seconds, expected = timed(partial(theirs.ask, sparql), runs=15)
            slow_seconds, slow = timed(partial(_ask_rdflib, graph, sparql), runs=1, warm_up=False)
            require(_rows(answer) == _rows(expected) == _rows(slow), f"question {name}")
            total, rdflib_total = total + seconds, rdflib_total + slow_seconds
            peer_total += peer_seconds
            target = round(min(1 / 1.5, peer_seconds / (peer_seconds + 0.003)), 2)
            yield Comparison(f"SPARQL {name}", seconds, "oxigraph serve", peer_seconds, target)
        yield Comparison(f"{case}, in steady use", total, "oxigraph serve", peer_total, 0.67)
        yield Comparison(f"{case}, in steady use", total, "rdflib, in process", rdflib_total, 20)


def _ask_rdflib(graph: rdflib.Graph, sparql: str) -> bytes:
    """rdflib needs no LATERAL to join in the written order, and does not know the word."""
    return graph.query(sparql.replace("LATERAL", "")).serialize(format="json") or b""


def _rows(content: bytes) -> Rows:
    """Return a result in a form that does not depend on how numbers are spelt."""
    result = json.loads(content)
    return [
        [
            round(float(term["value"]), 9) if "datatype" in term else term.get("value", "")
            for term in (solution.get(name, {}) for name in result["head"]["vars"])
        ]
        for solution in result["results"]["bindings"]
    ]

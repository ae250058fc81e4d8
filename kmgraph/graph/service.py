"""The SPARQL service description."""

from collections.abc import Iterable, Iterator

import pyoxigraph as ox

from kmgraph.graph import querying, syntax
from kmgraph.graph.vocabulary import TYPE, term


def service_description(
    url: str, measures: Iterable[str], *, writable: bool
) -> Iterator[ox.Triple]:
    """Yield what the endpoint at `url` supports."""
    service = ox.BlankNode("service")
    formats = [*querying.RESULT_FORMATS.values(), *syntax.FORMATS.values()]
    offers = {
        "sd:endpoint": [ox.NamedNode(url)],
        "sd:supportedLanguage": [term("sd:SPARQL11Query"), *[term("sd:SPARQL11Update")] * writable],
        "sd:feature": [term("sd:UnionDefaultGraph"), term("sd:EmptyGraphs")],
        "sd:resultFormat": [ox.NamedNode(iri) for iri in dict.fromkeys(f.iri for f in formats)],  # type: ignore[attr-defined]
        "sd:extensionFunction": [term(f"km:{name}") for name in measures],
    }
    yield ox.Triple(service, TYPE, term("sd:Service"))
    for property, values in offers.items():
        yield from (ox.Triple(service, term(property), value) for value in values)

"""RDF's file formats, in and out. Reading never touches the network or another file."""

import codecs
import io
from collections.abc import Iterable, Iterator
from typing import cast
from xml.parsers import expat

import pyoxigraph as ox
lazy import rdflib

from kmgraph import limits
from kmgraph.errors import InputError, LimitError, Problem
from kmgraph.graph import sandbox
from kmgraph.graph.vocabulary import PREFIXES

type RdflibGraph = rdflib.Graph

FORMATS = {
    "ttl": ox.RdfFormat.TURTLE,
    "trig": ox.RdfFormat.TRIG,
    "nt": ox.RdfFormat.N_TRIPLES,
    "nq": ox.RdfFormat.N_QUADS,
    "rdf": ox.RdfFormat.RDF_XML,
    "owl": ox.RdfFormat.RDF_XML,
    "xml": ox.RdfFormat.RDF_XML,
    "jsonld": ox.RdfFormat.JSON_LD,
}
MEDIA_TYPES = {extension: format.media_type for extension, format in FORMATS.items()}

_DECLARED = ("km", "owl", "prov", "rdf", "rdfs", "sh", "skos", "xsd")
_SMALL_FILE = 200_000

__all__ = [
    "FORMATS",
    "MEDIA_TYPES",
    "RdflibGraph",
    "from_rdflib",
    "parse",
    "serialize",
    "to_rdflib",
]


def parse(name: str, content: bytes, extension: str, base_iri: str) -> list[ox.Quad]:
    """Return a file's quads, in its own order. Raises `InputError` with the line of a fault."""
    size = max(len(content), _SMALL_FILE)
    arguments = name, content, extension, base_iri, size * limits.EXPANSION
    room = {"seconds": 20 + size // 200_000, "memory": 250_000_000 + 2 * size * limits.EXPANSION}
    try:
        plain = sandbox.run(f"Reading {name}", _to_nquads, *arguments, **room)
    except LimitError:
        raise LimitError(
            f"{name} is nested too deeply, or its entities and prefixes expand past the limit of "
            f"{limits.EXPANSION} times its size. Write it out plainly."
        ) from None
    return list(ox.parse(plain, ox.RdfFormat.N_QUADS, lenient=True))


def serialize(statements: Iterable[ox.Quad] | Iterable[ox.Triple], extension: str) -> bytes:
    """Return statements as a file. A format without named graphs gets their union."""
    format = FORMATS[extension]
    if extension not in ("trig", "nq"):
        statements = (item.triple if isinstance(item, ox.Quad) else item for item in statements)
    prefixes = {name: iri for name, iri in PREFIXES.items() if name in _DECLARED}
    content = cast(bytes, ox.serialize(statements, format=format, prefixes=prefixes))
    return well_formed(content) if format == ox.RdfFormat.RDF_XML else content


def well_formed(xml: bytes) -> bytes:
    """Return XML that Oxigraph wrote, or raise `InputError` if no parser would take it."""
    try:
        expat.ParserCreate(namespace_separator=" ").Parse(xml, True)
    except expat.ExpatError:
        raise InputError(
            "XML cannot hold this: it has a control character, or a property whose IRI does not "
            "end in a name. Ask for JSON or Turtle."
        ) from None
    return xml


def from_rdflib(graph: RdflibGraph) -> bytes:
    """Return an rdflib graph or dataset as N-Triples, in an order that does not vary."""
    union = rdflib.Graph()
    union += (statement[:3] for statement in graph)
    return b"".join(sorted(union.serialize(format="nt", encoding="utf-8").splitlines(True)))


def to_rdflib(quads: Iterable[ox.Quad]) -> RdflibGraph:
    """Return the union of some quads as an rdflib graph."""
    graph = rdflib.Graph()
    for prefix, namespace in PREFIXES.items():
        graph.bind(prefix, namespace)
    return graph.parse(data=serialize(quads, "nt"), format="nt")


def _to_nquads(name: str, content: bytes, extension: str, base_iri: str, most: int) -> bytes:
    output = io.BytesIO()

    def checked() -> Iterator[ox.Quad]:
        text = content.removeprefix(codecs.BOM_UTF8)
        for quad in ox.parse(text, FORMATS[extension], base_iri=base_iri):
            if isinstance(quad.object, ox.Triple):
                raise InputError(f"{name} holds a triple term of RDF 1.2. Write it in RDF 1.1.")
            yield quad
            if output.tell() > most:
                raise LimitError(name)

    try:
        ox.serialize(checked(), output, ox.RdfFormat.N_QUADS)
    except SyntaxError as error:
        cause = error.msg
        if "LoadDocumentCallback" in cause:
            cause = "Its @context is in another document, which is never fetched. Paste it in."
        summary = f"{name} is not valid {FORMATS[extension].name} in UTF-8."
        raise InputError(summary, [Problem(name, cause)]) from None
    return output.getvalue()

"""Small ontologies, and ways to read them."""

import pyoxigraph as ox

from kmgraph.file import File
from kmgraph.formats.taxonomy import read_taxonomy
from kmgraph.graph.dataset import moved
from kmgraph.graph.ontologies import concepts, read_ontologies
from kmgraph.graph.vocabulary import DEFAULT_PREFIX, PREFIXES, local_name

EX = "http://example.org/shop#"
HEAD = "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in (PREFIXES | {"": EX}).items())


def turtle(text, name="shop.ttl"):
    return File(name, (HEAD + text).encode())


def read(*files, beside=None, **options):
    return read_ontologies(
        files, prefix=DEFAULT_PREFIX, beside=beside, read_taxonomy=read_taxonomy, **options
    )


def quads(*files, **options):
    return [quad for ontology in read(*files, **options).ontologies for quad in ontology.quads]


def terms(file):
    """Return a file's concepts by the ends of their IRIs."""
    store, graph = ox.Store(), ox.NamedNode("urn:graph")
    store.extend(moved(quad, graph) for quad in quads(file))
    return {local_name(concept.iri): concept for concept in concepts(store, graph.value)}

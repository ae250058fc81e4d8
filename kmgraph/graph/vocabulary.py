"""Namespaces, the files that define them, and the IRIs that a base makes up."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote_plus, unquote_plus

from pyoxigraph import NamedNode

from kmgraph.errors import InputError

KM = "https://w3id.org/kmgraph/ontology#"
DEFAULT_PREFIX = "http://localhost:8000/id/"
PREFIXES = {
    "km": KM,
    "dcterms": "http://purl.org/dc/terms/",
    "owl": "http://www.w3.org/2002/07/owl#",
    "prov": "http://www.w3.org/ns/prov#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "sd": "http://www.w3.org/ns/sparql-service-description#",
    "sh": "http://www.w3.org/ns/shacl#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}


def term(name: str) -> NamedNode:
    """Return the node for a prefixed name such as `km:Mesh`."""
    prefix, local = name.split(":")
    return NamedNode(PREFIXES[prefix] + local)


TYPE = term("rdf:type")
LABEL = term("rdfs:label")
PREF_LABEL = term("skos:prefLabel")
LAYER = term("km:layer")


def packaged(folder: str, pattern: str = "*.ttl") -> list[Path]:
    """Return files of `ontology` or `shapes`, from a wheel or from a checkout."""
    package = Path(__file__).parent.parent
    root = package / "_data" if (package / "_data").is_dir() else package.parent
    return sorted((root / folder).glob(pattern))


def local_name(iri: str) -> str:
    """Return the last part of an IRI, decoded.

    >>> local_name("http://localhost:8000/id/function/c%2B%2B+compiler")
    'c++ compiler'
    """
    start = max(iri.rfind("#"), iri.rfind("/"))
    return unquote_plus(iri[(start if start >= 0 else iri.rfind(":")) + 1 :]) or iri


def below(iri: str, kind: str, *names: str) -> str:
    """Return an IRI under another. Different names never give the same IRI."""
    parts = (quote_plus(name) if name.strip(".") else "%2E" * len(name) for name in names)
    return "/".join([iri.removesuffix("/"), kind, *parts])


@dataclass(frozen=True)
class Iris:
    """The IRIs under one base's prefix."""

    prefix: str = DEFAULT_PREFIX

    def __post_init__(self) -> None:
        try:
            NamedNode(self.prefix)
        except ValueError as error:
            raise InputError(f"The prefix {self.prefix} is not an IRI: {error}.") from error
        if not self.prefix.endswith("/") or {"#", "?"} & set(self.prefix):
            raise InputError(f'The prefix {self.prefix} must end in "/", and hold no "#" or "?".')

    def named(self, kind: str, name: str) -> str:
        """Return the IRI for a new `mesh`, `target` or `function`."""
        return below(self.prefix, kind, name)

    def function(self, name: str) -> str:
        """Return the IRI for a new function."""
        return self.named("function", name)

    @property
    def functions(self) -> NamedNode:
        """The graph that describes the functions."""
        return NamedNode(self.prefix + "graph/functions")

    @property
    def links(self) -> NamedNode:
        """The graph of links."""
        return NamedNode(self.prefix + "graph/links")

    @property
    def shapes(self) -> NamedNode:
        """The graph of the base's own SHACL shapes."""
        return NamedNode(self.prefix + "graph/shapes")

    def ontology(self, name: str) -> str:
        """Return the name of the graph that holds a loaded ontology."""
        return below(self.prefix + "graph", "ontology", name)

    @property
    def classes(self) -> NamedNode:
        """The graph in which queries see the classes. It is computed, and never stored."""
        return NamedNode(self.prefix + "graph/classes")

    @property
    def other(self) -> NamedNode:
        """The graph for users' triples that are about no mesh, target or function."""
        return NamedNode(self.prefix + "graph/other")

"""An ontology's file, and its triples in whichever syntax it turns out to be."""

import codecs
import re

import pyoxigraph as ox

from kmgraph.errors import InputError
from kmgraph.file import File
from kmgraph.graph import syntax
from kmgraph.graph.ontologies.owl_xml import to_ntriples

_UNTELLING = ("owl", "owx", "rdf", "rdfs", "skos", "xml", "")
_SPELLINGS = {"json": "jsonld", "n3": "ttl", "turtle": "ttl"}
EXTENSIONS = frozenset([*syntax.FORMATS, *_UNTELLING, *_SPELLINGS])

_HEAD = 100_000
_XML = re.compile(rb"<(\?xml|!|[\w.:-]+\s+[\w.:-]+\s*=)")
_TAG = re.compile(rb"<!--.*?(?:-->|\Z)|<(?:[\w.-]+:)?([A-Za-z][\w.-]*)([^<>]*)", re.DOTALL)
_JSON = re.compile(rb"\{|\[\s*\{")
_OTHER_SYNTAX = re.compile(rb"^((Prefix|Ontology)[ \t]*[(:]|format-version:)", re.MULTILINE)
_DECLARATION = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)["'][^>]*>""")


def parse(file: File, base_iri: str) -> list[ox.Quad]:
    """Return a file's quads. Its content decides where the extension, like .owl, says little."""
    content, extension = _in_utf8(file), _SPELLINGS.get(file.extension, file.extension)
    if extension in _UNTELLING or extension not in syntax.FORMATS:
        extension = _syntax(file.name, content[:_HEAD].lstrip())
    if extension == "owx":
        content, extension = to_ntriples(file.name, content, base_iri), "nt"
    return syntax.parse(file.name, content, extension, base_iri)


def _syntax(name: str, head: bytes) -> str:
    if _XML.match(head):
        root = next((tag for tag in _TAG.finditer(head) if tag[1]), None)
        return "owx" if root and root[1] == b"Ontology" and b":about" not in root[2] else "rdf"
    if _OTHER_SYNTAX.search(head):
        raise InputError(
            f"{name} is in functional, Manchester or OBO syntax, which kmgraph does not read. "
            "Save it as Turtle, RDF/XML or OWL/XML."
        )
    return "jsonld" if _JSON.match(head) else "ttl"


def _in_utf8(file: File) -> bytes:
    """Follow a byte-order mark or an XML declaration, since Oxigraph reads only UTF-8."""
    content = file.content.removeprefix(codecs.BOM_UTF8)
    encoding = declared[1].decode() if (declared := _DECLARATION.match(content)) else "utf-8"
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    if encoding.lower() == "utf-8":
        return content
    try:
        content = content.decode(encoding).encode()
    except LookupError, UnicodeError:
        raise InputError(f"{file.name} cannot be read as {encoding}. Save it as UTF-8.") from None
    return content[declared.end() :] if (declared := _DECLARATION.match(content)) else content

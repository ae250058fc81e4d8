"""The XML catalog in which ontology editors note which local file holds which import."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit
from xml.etree.ElementTree import Element

from kmgraph import limits
from kmgraph.errors import InputError, LimitError
from kmgraph.file import File
from kmgraph.graph.ontologies import xml_tree

NAME = "catalog-v001.xml"


@dataclass(frozen=True)
class Catalog:
    """Where each IRI is kept. An uploaded catalog has no `folder`, and so opens no file."""

    places: dict[str, str]
    rewrites: dict[str, str]
    folder: Path | None = None

    def place(self, iri: str) -> str:
        """Return the address that the catalog gives for an IRI, or nothing."""
        if iri in self.places:
            return self.places[iri]
        start = max(filter(iri.startswith, self.rewrites), key=len, default=None)
        return "" if start is None else self.rewrites[start] + iri.removeprefix(start)

    def open(self, iri: str) -> File:
        """Return the file for an IRI. Raises `InputError` unless it is inside the folder."""
        place = self.place(iri)
        try:
            address = urlsplit(place)
            if self.folder and address.scheme in ("", "file") and not address.netloc:
                path = (self.folder / unquote(address.path)).resolve()
                if path.is_relative_to(self.folder):
                    return _read(path)
        except InputError:
            raise
        except ValueError, OSError, RuntimeError:
            raise InputError(f"The catalog points to {place}, which is no path.") from None
        raise InputError(f"The catalog points to {place}, which is not in the catalog's folder.")


def read_catalog(file: File, folder: Path | None = None) -> Catalog:
    """Return a catalog's entries. Raises `InputError` if it is damaged."""
    places, rewrites = xml_tree.read(file.name, file.content, "as an XML catalog", _entries)
    return Catalog(places, rewrites, folder)


def find_catalog(beside: Path) -> Catalog | None:
    """Return the catalog in a folder, or else the nearest one above it."""
    start = beside.resolve()
    for folder in (start, *start.parents):
        if (folder / NAME).is_file():
            return read_catalog(_read(folder / NAME), folder)
    return None


def _entries(root: Element) -> tuple[dict[str, str], dict[str, str]]:
    places: dict[str, str] = {}
    rewrites: dict[str, str] = {}

    def visit(element: Element, base: str) -> None:
        base = _joined(base, element.get(xml_tree.BASE, ""))
        given = element.attrib
        if {"name", "uri"} <= given.keys():
            places.setdefault(given["name"], _joined(base, given["uri"]))
        elif {"uriStartString", "rewritePrefix"} <= given.keys():
            rewrites.setdefault(given["uriStartString"], _joined(base, given["rewritePrefix"]))
        for child in element:
            visit(child, base)

    visit(root, "")
    return places, rewrites


def _joined(base: str, address: str) -> str:
    """Resolve an address, but keep the steps up that `urljoin` drops from a relative base."""
    if any(urlsplit(part).scheme or part.startswith("/") for part in (base, address)):
        return urljoin(base, address)
    return base[: base.rfind("/") + 1] + address


def _read(path: Path) -> File:
    try:
        if not path.is_file():
            raise InputError(f"The catalog points to {path}, which is missing.")
        if path.stat().st_size > limits.FILE_BYTES:
            raise LimitError(f"{path} is larger than the limit of {limits.FILE_BYTES // 10**6} MB.")
        return File(str(path), path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error

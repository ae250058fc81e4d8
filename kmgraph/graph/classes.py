"""The classes in a base's cache: as triples in a view of a revision, and the last ones found."""

import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import pyoxigraph as ox

from kmgraph.graph.dataset import Store, load
from kmgraph.graph.revisions import Revision, replace_file, storage_errors
from kmgraph.graph.vocabulary import LABEL, TYPE, Iris, below, term

_MENTION = re.compile(
    "[:#](MeshClass|Membership|belongsToClass|(has|is)(Reference|Membership)|membershipDegree)"
    "|[:/]classes|class/"
)


def needs_classes(sparql: str) -> bool:
    """Say whether SPARQL mentions the classes' terms, IRIs or graph, under whatever prefix."""
    return bool(_MENTION.search(sparql))


def class_quads(
    iris: Iris, members: Sequence[Sequence[str]], memberships: Mapping[str, Sequence[float]]
) -> bytes:
    """Return N-Quads. Meshes are given by IRI, and each class's first member is its reference."""

    def statements() -> Iterator[tuple[str, ox.NamedNode, ox.NamedNode | ox.Literal]]:
        for column, meshes in enumerate(members):
            iri = iris.named("class", str(column + 1))
            yield iri, TYPE, term("km:MeshClass")
            yield iri, LABEL, ox.Literal(f"Class {column + 1}")
            yield iri, term("km:hasReference"), ox.NamedNode(meshes[0])
            for mesh in meshes:
                yield mesh, term("km:belongsToClass"), ox.NamedNode(iri)
                yield mesh, term("km:isReference"), ox.Literal(mesh == meshes[0])
            for number, (mesh, degrees) in enumerate(memberships.items(), 1):
                membership = below(iri, "membership", str(number))
                yield mesh, term("km:hasMembership"), ox.NamedNode(membership)
                yield membership, term("km:isMembershipIn"), ox.NamedNode(iri)
                yield membership, term("km:membershipDegree"), ox.Literal(degrees[column])

    graph = iris.classes
    quads = (ox.Quad(ox.NamedNode(s), p, value, graph) for s, p, value in statements())
    return ox.serialize(quads, format=ox.RdfFormat.N_QUADS) or b""


def view_with(revision: Revision, quads: Callable[[], bytes]) -> Path:
    """Return a store that is a revision with more quads. It is made once, in the cache."""
    path = revision.cache / "with-classes"
    if not path.exists():
        content = quads()
        with storage_errors(f"Cannot keep the classes in {revision.cache}"):
            revision.cache.mkdir(parents=True, exist_ok=True)
            draft = Path(tempfile.mkdtemp(dir=revision.cache))
            try:
                revision.store.backup(draft / "store")
                _extend(draft / "store", content)
                (draft / "store").rename(path)
            except OSError:
                if not path.exists():  # Otherwise another process was quicker.
                    raise
            finally:
                shutil.rmtree(draft)
    return path


def keep_latest(revision: Revision, content: bytes) -> None:
    """Keep some classes beyond the life of their revision, if the disk takes them."""
    with suppress(OSError):
        _latest(revision).parent.mkdir(exist_ok=True)
        replace_file(_latest(revision), content)


def read_latest(revision: Revision) -> bytes | None:
    """Return what was last given to `keep_latest`, for any revision of the same base."""
    with suppress(OSError):
        return _latest(revision).read_bytes()
    return None


def _latest(revision: Revision) -> Path:
    return revision.directory / "cache" / "latest-classes.json"


def _extend(path: Path, nquads: bytes) -> None:
    store = Store(path)
    load(store, nquads, bulk=False)
    store.flush()

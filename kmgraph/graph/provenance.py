"""Where a derived mesh came from, in PROV-O.

These triples use no term of the kmgraph ontology, so a base treats them as it does users' own:
they outlive edits, and go wherever the mesh is exported as RDF.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import pyoxigraph as ox

from kmgraph.graph import triples
from kmgraph.graph.dataset import Entry, Store, label
from kmgraph.graph.extraction import Nodes
from kmgraph.graph.intake import Statement
from kmgraph.graph.vocabulary import TYPE, Iris, below, term
from kmgraph.model.mesh import Mesh

_DERIVED_FROM, _GENERATED_BY = term("prov:wasDerivedFrom"), term("prov:wasGeneratedBy")
_DESCRIPTION = term("dcterms:description")


@dataclass(frozen=True)
class Provenance:
    """The `expression` that made a mesh, the meshes in it, and the source of each point, by id."""

    expression: str | None
    sources: tuple[str, ...]
    origins: dict[str, str]


def with_provenance(
    mesh: Mesh,
    provenance: Provenance,
    functions: Mapping[str, str],
    sources: Mapping[str, str],
    iris: Iris,
) -> list[Statement]:
    """Return the triples of a derived mesh. `functions` and `sources` map names to IRIs.

    The mesh itself is a blank node, which the base names when it takes the triples in.
    """
    iri = iris.named("mesh", mesh.name)
    text = triples.mesh_quads(mesh, Entry("mesh", mesh.name, iri, iri), functions, {})
    named, this, making = ox.NamedNode(iri), ox.BlankNode("mesh"), ox.BlankNode("making")
    statements: list[Statement] = [
        (this if quad.subject == named else quad.subject, quad.predicate, quad.object)
        for quad in ox.parse(text, ox.RdfFormat.N_QUADS)
    ]
    statements += [
        (this, _GENERATED_BY, making),
        (making, TYPE, term("prov:Activity")),
        (making, _DESCRIPTION, ox.Literal(provenance.expression or "")),
    ]
    for source in (ox.NamedNode(sources[name]) for name in provenance.sources):
        statements += [(this, _DERIVED_FROM, source), (making, term("prov:used"), source)]
    return statements + [
        (ox.NamedNode(below(iri, "point", id)), _DERIVED_FROM, ox.NamedNode(sources[name]))
        for id, name in provenance.origins.items()
    ]


def is_derived(store: Store, entry: Entry) -> bool:
    """Say whether a mesh names another as its source."""
    return any(store.quads_for_pattern(ox.NamedNode(entry.iri), _DERIVED_FROM, None, entry.graph))


def read_provenance(store: Store, entry: Entry, nodes: Nodes) -> Provenance | None:
    """Return what a mesh says of its sources, if anything. `nodes` are those of its points."""
    this = ox.NamedNode(entry.iri)
    sources: dict[object, list[str]] = {}
    names: dict[ox.NamedNode, str] = {}
    for subject, _, source, _ in store.quads_for_pattern(None, _DERIVED_FROM, None, entry.graph):
        if isinstance(source, ox.NamedNode):
            names[source] = names.get(source) or label(store, source)
            sources.setdefault(subject, []).append(names[source])
    if this not in sources:
        return None
    expressions = (
        said.object.value
        for made in store.quads_for_pattern(this, _GENERATED_BY, None, entry.graph)
        if isinstance(made.object, ox.BlankNode | ox.NamedNode)
        for said in store.quads_for_pattern(made.object, _DESCRIPTION, None, entry.graph)
        if isinstance(said.object, ox.Literal)
    )
    points = {key[1]: node for key, node in nodes.items() if key[0] == "point"}
    origins = {id: min(sources[node]) for id, node in points.items() if node in sources}
    return Provenance(next(expressions, None), tuple(sorted(sources[this])), origins)

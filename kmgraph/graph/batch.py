"""Some meshes and targets on their way into a base, held in memory while they are checked."""

from collections.abc import Callable, Container, Iterable
from typing import Any, cast

import pyoxigraph as ox

from kmgraph.errors import InputError, Problem
from kmgraph.graph.dataset import Entry, Store, entries, label, load, rows
from kmgraph.graph.descriptions import is_ours
from kmgraph.graph.functions import FUNCTION
from kmgraph.graph.graphs import name_of
from kmgraph.graph.intake import HAS_POINT, PARTS
from kmgraph.graph.resources import published
from kmgraph.graph.validation import violations
from kmgraph.graph.vocabulary import KM, term
from kmgraph.model.mesh import check_depth
from kmgraph.model.names import did_you_mean, nearest

_STRAY = (
    "The statement {} is about no part of a mesh or target here. "
    "Link its subject to one, in the same graph, or remove it."
)


class Batch:
    """Quads in the graphs that they are bound for. `source` names the file they came from."""

    def __init__(self, source: str, quads: str | Iterable[ox.Quad]) -> None:
        self.source = source
        self.store = Store()
        self._strays: list[ox.Quad] = []
        if isinstance(quads, str):
            load(self.store, quads.encode(), bulk=True)
        else:
            self.store.bulk_extend(quads)

    def entries(self) -> list[Entry]:
        """Return the meshes and the targets."""
        return entries(self.store, "mesh") + entries(self.store, "target")

    def meet(self, base: Store, leaving: Container[str]) -> None:
        """Copy in the claims of stored meshes on these parts, so that the shapes can see a clash.

        `leaving` holds the IRIs of those that this write removes or replaces.
        """
        for owns in PARTS:
            for quad in list(self.store.quads_for_pattern(None, owns, None)):
                for claim in base.quads_for_pattern(None, owns, quad.object):
                    if cast(ox.NamedNode, claim.subject).value not in leaving:
                        self.store.add(claim)

    def check(self, called: Callable[[str], str | None]) -> list[Problem]:
        """Return the rules that are broken. Raises `LimitError` for a mesh that is too deep."""
        pairs = self.store.quads_for_pattern(None, term("km:hasSon"), None)
        check_depth(((pair.subject, pair.object) for pair in pairs), self._mesh_of)
        found: list[Problem] = [*violations(self.store, self.source, called)]
        return found or [Problem(self.source, _STRAY.format(quad.triple)) for quad in self._strays]

    def set_aside(self, quads: Iterable[ox.Quad]) -> None:
        """Note statements that belong to no mesh. In kmgraph's own terms, those are mistakes."""
        self._strays += (q for q in quads if is_ours(q) and q.object != FUNCTION)

    def refuse_unknown_terms(self) -> None:
        """Raise `InputError` for terms in kmgraph's namespace that its ontology does not define."""
        found = (row[0].value for row in rows(self.store, "terms"))
        known = {name_of(quad.subject) for quad in published("ontology").quads}
        if unknown := sorted(iri for iri in found if iri.startswith(KM) and iri not in known):
            names = [f"km:{iri.removeprefix(KM)}" for iri in sorted(known) if iri.startswith(KM)]
            raise InputError(
                "This uses terms that the kmgraph ontology does not have.",
                [
                    Problem(
                        self.source, f"{name} is unknown.{did_you_mean(nearest(name, names, 1))}"
                    )
                    for name in (f"km:{iri.removeprefix(KM)}" for iri in unknown)
                ],
            )

    def take(self, graph: ox.NamedNode) -> list[ox.Quad]:
        """Remove one graph, and return it."""
        quads = list(self.store.quads_for_pattern(None, None, None, graph))
        self.store.remove_graph(graph)
        return quads

    def nquads(self) -> bytes:
        """Return all that is left."""
        return cast(bytes, self.store.dump(format=ox.RdfFormat.N_QUADS))

    def _mesh_of(self, point: Any) -> str:
        owners = (quad.subject for quad in self.store.quads_for_pattern(None, HAS_POINT, point))
        return label(self.store, cast(ox.NamedNode, next(owners, point)))

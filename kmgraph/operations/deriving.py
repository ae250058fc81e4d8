"""Make a new mesh from stored ones, and record where each of its functions came from."""

from dataclasses import dataclass

from kmgraph.display import Table, Tabular
from kmgraph.graph.provenance import Provenance, with_provenance
from kmgraph.knowledge_base import KnowledgeBase
from kmgraph.knowledge_base.change import Status
from kmgraph.model.expression import evaluate
from kmgraph.model.mesh import Mesh
from kmgraph.model.names import natural_order, tidy


@dataclass(frozen=True, slots=True)
class Origin:
    """A function of a derived mesh, and the mesh whose perfection it took."""

    function: str
    perfection: float
    mesh: str


@dataclass(frozen=True)
class Derivation(Tabular):
    """A mesh made by an expression, and what became of it, or would in a `dry_run`."""

    name: str
    expression: str
    status: Status
    dry_run: bool
    sources: tuple[str, ...]
    functions: tuple[Origin, ...]

    def table(self) -> Table:
        """Return a header and a row for each function."""
        rows = ([origin.function, origin.perfection, origin.mesh] for origin in self.functions)
        return ("Function", "Perfection", "From"), rows


def derive(
    base: KnowledgeBase,
    expression: str,
    *,
    name: str | None = None,
    replace: bool = False,
    dry_run: bool = False,
) -> Derivation:
    """Store the mesh that an expression such as `(W4 + W8) - W5` gives, with its provenance.

    `+` is the union, `&` the intersection and `-` the difference. The expression is also the
    `name`, unless one is given. Raises `InputError` for a faulty expression or a result with no
    function, and `ConflictError` if the name is taken and `replace` is not set.
    """
    with base.write(replace=replace, dry_run=dry_run) as draft:
        snapshot, sources = draft.before, dict[str, str]()

        def find(typed: str) -> Mesh:
            entry = snapshot.find("mesh", typed)
            sources[entry.name] = entry.iri
            return snapshot.mesh(entry)

        made = evaluate(expression, find, name or expression)
        mesh, used = made.mesh, tuple(sorted(sources, key=natural_order))
        record = Provenance(tidy(expression), used, dict(made.origins))
        functions = draft.claim_names([mesh])
        statements = with_provenance(mesh, record, functions, sources, snapshot.iris)
        draft.put_triples("The expression", statements)
    origins = tuple(
        Origin(function, point.perfection or 0.0, made.origins[point.id])
        for point in mesh.lowest
        for function in point.functions
    )
    return Derivation(mesh.name, tidy(expression), draft.outcomes[0].status, dry_run, used, origins)

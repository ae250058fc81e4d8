"""Export: meshes and targets as files that import back."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from kmgraph.errors import InputError
from kmgraph.formats import sheets
from kmgraph.graph import provenance, syntax
from kmgraph.graph.dataset import Entry
from kmgraph.graph.descriptions import described
from kmgraph.knowledge_base import KnowledgeBase, Snapshot
from kmgraph.model import tabulation
from kmgraph.model.names import LabelPath, listed
from kmgraph.model.scorecard import Measure
from kmgraph.model.target import Target
from kmgraph.operations.results import Download, Output, format_of
from kmgraph.operations.targeting import resolve
lazy from kmgraph.formats.documents import write_documents

WRITABLE = (*syntax.FORMATS, "json", *sheets.WRITABLE)


def export(
    base: KnowledgeBase,
    meshes: str | Sequence[str] = (),
    *,
    targets: str | Sequence[str] = (),
    format: str | None = None,
    output: Output = None,
) -> Download:
    """Return some meshes and saved targets as a file. Without names, return every mesh.

    The format is an extension, and Turtle unless given. RDF of the whole base also has the saved
    targets and all of users' own triples. `notices` say what a format cannot hold.
    """
    format = format_of(format, output, WRITABLE)
    snapshot = base.snapshot()
    whole = not meshes and not targets
    entries = _chosen(snapshot, meshes, targets, with_targets=format in syntax.FORMATS)
    notices: list[str] = []
    if format in syntax.FORMATS:
        quads = described(snapshot.store, entries, snapshot.iris, whole=whole)
        content = syntax.serialize(quads, format)
    elif format == "json":
        content = write_documents(
            [snapshot.mesh(e) if e.kind == "mesh" else snapshot.target(e) for e in entries]
        )
    elif not targets:
        if not entries:
            raise InputError("The base has no mesh to put in a sheet.")
        card, notices = tabulation.tabulate([snapshot.mesh(entry) for entry in entries])
        content = sheets.write_scorecard(card, format)
    elif len(entries) == 1:
        target, notices = _for_a_sheet(snapshot, entries[0])
        content, more = _target_sheet(snapshot, target, format, {})
        notices += more
    else:
        raise InputError("A sheet holds either meshes or one target. Export them one by one.")
    if whole and snapshot.targets and format not in syntax.FORMATS:
        notices.append("The saved targets are not in this file. Name them with --target.")
    if format not in syntax.FORMATS and any(
        provenance.is_derived(snapshot.store, entry) for entry in entries
    ):
        notices.append("Only RDF records which meshes a derived mesh came from.")
    name = entries[0].name if len(entries) == 1 else "meshes"
    return Download(f"{name}.{format}", content, tuple(notices)).save(output)


def template(
    base: KnowledgeBase,
    *,
    like: str | None = None,
    rank_by: Measure = "coverage",
    format: str | None = None,
    output: Output = None,
) -> Download:
    """Return a target sheet with a row for every function: blank, or filled in `like` a mesh."""
    format = format_of(format, output, tuple(sheets.WRITABLE))
    snapshot = base.snapshot()
    if not snapshot.catalogue:
        raise InputError("The base has no functions to list yet. Import meshes first.")
    mesh = snapshot.mesh(snapshot.find("mesh", like)) if like else None
    target = Target(Target.like(mesh).requirements if mesh else (), rank_by)
    content, notices = _target_sheet(snapshot, target, format, dict(mesh.places() if mesh else ()))
    return Download(f"target.{format}", content, notices).save(output)


def to_rdflib(base: KnowledgeBase, meshes: str | Sequence[str] = ()) -> syntax.RdflibGraph:
    """Return some meshes, or the whole base, as an `rdflib.Graph`."""
    snapshot = base.snapshot()
    entries = _chosen(snapshot, meshes, (), with_targets=True)
    return syntax.to_rdflib(described(snapshot.store, entries, snapshot.iris, whole=not meshes))


def _chosen(
    snapshot: Snapshot,
    meshes: str | Sequence[str],
    targets: str | Sequence[str],
    *,
    with_targets: bool,
) -> list[Entry]:
    if meshes or targets:
        return snapshot.chosen(meshes, targets)
    return snapshot.meshes + (snapshot.targets if with_targets else [])


def _for_a_sheet(snapshot: Snapshot, entry: Entry) -> tuple[Target, list[str]]:
    """Return a saved target with its modules' weights shared out, and what a sheet cannot hold."""
    aim = resolve(snapshot, snapshot.target(entry))
    weighted = zip(aim.target.requirements, aim.weights, strict=True)
    notices = []
    if aim.target.modules:
        notices.append("In this sheet, each module's weight is shared out among its functions.")
    if aim.target.limits:
        notices.append("A sheet cannot hold limits on attributes. JSON and RDF keep them.")
    requirements = tuple(replace(ask, weight=weight) for ask, weight in weighted)
    return replace(aim.target, requirements=requirements), notices


def _target_sheet(
    snapshot: Snapshot, target: Target, format: str, places: Mapping[str, LabelPath]
) -> tuple[bytes, tuple[str, ...]]:
    """Write each function under its `places` or its own modules. A sheet's rows give the layers."""
    catalogue, asks = snapshot.catalogue, target.requirements
    modules = {catalogue.name(f.iri): f.modules for f in catalogue} | dict(places)
    if asks and asks[0].layer is None and target.rank_by == "fit":
        modules = dict.fromkeys(modules, ())
    content = sheets.write_scorecard(tabulation.tabulate_target(target, modules), format)
    moved = [
        ask.function for ask in asks if ask.layer not in (None, len(modules[ask.function]) + 2)
    ]
    notice = (
        f"This sheet has {listed(moved)} on another layer than the target, which changes the fit. "
        "JSON and RDF keep the layers."
    )
    return content, (notice,) if moved else ()

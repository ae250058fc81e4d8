"""Commands that compare, classify and select meshes."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

import kmgraph
from kmgraph.cli import console
from kmgraph.cli.content import Meshes
from kmgraph.cli.options import Json, Measure, Sheet, base_of, reads_sheets, reported

if TYPE_CHECKING:
    from kmgraph.formats.sheets import SheetOptions
    from kmgraph.operations.selecting import Selection

app = typer.Typer()

_SHOWN = 20


class Method(StrEnum):
    """The solvers."""

    quasi_newton = "quasi-newton"
    gradient = "gradient"


@app.command()
def compare(context: typer.Context, first: str, second: str, json: Json = False) -> None:
    """Show how alike two meshes are, and why.

    Example: kmgraph compare W4 W11
    """
    found = kmgraph.compare(base_of(context), first, second)
    if not reported(found, json):
        console.say(f"Similarity: {found.similarity:.6f}", f"Matching:   {found.matching:.6f}", "")
        rows = ([f.function, f.first, f.second, f.contribution] for f in found.functions)
        console.table(["Function", found.first, found.second, "Contribution"], rows)


@app.command()
def matrix(
    context: typer.Context, meshes: Meshes = None, output: Sheet = None, json: Json = False
) -> None:
    """Show the similarity of every pair of meshes.

    Example: kmgraph matrix --output similarity.xlsx
    """
    found = kmgraph.matrix(base_of(context), meshes or (), progress=console.progress)
    if not reported(found, json, output):
        console.table(*found.table())


@app.command()
def cluster(
    context: typer.Context,
    classes: Annotated[
        int | None, typer.Option(metavar="C", help="How many. By default the data decides.")
    ] = None,
    method: Annotated[Method, typer.Option(help="The solver.")] = Method.quasi_newton,
    seed: Annotated[int, typer.Option(metavar="S", help="The same seed, the same classes.")] = 0,
    output: Sheet = None,
    json: Json = False,
) -> None:
    """Sort the meshes into classes, each with a reference mesh.

    Example: kmgraph cluster --classes 3
    """
    found = kmgraph.cluster(
        base_of(context), classes=classes, method=method.value, seed=seed, progress=console.progress
    )
    if reported(found, json, output):
        return
    rows: Any = (
        [number, group.reference, len(group.members), ", ".join(group.members)]
        for number, group in enumerate(found.classes, 1)
    )
    console.table(["Class", "Reference", "Size", "Members, most typical first"], rows)
    console.say("", f"Error Q: {found.error:.4f}")
    if len(found.evidence) > 1:
        console.say("", "The number of classes is the one that separates the meshes best:")
        rows = (
            [
                tried.classes,
                tried.score,
                tried.error,
                "chosen" * (tried.classes == len(found.classes)),
            ]
            for tried in found.evidence
        )
        console.table(["Classes", "Separation", "Error Q", ""], rows)


@app.command()
@reads_sheets
def select(
    context: typer.Context,
    options: "SheetOptions",
    target: Annotated[
        str | None, typer.Argument(metavar="TARGET_FILE", help="A sheet, JSON or RDF.")
    ] = None,
    saved: Annotated[str | None, typer.Option(metavar="NAME", help="Use a saved target.")] = None,
    like: Annotated[str | None, typer.Option(metavar="MESH", help="Use a mesh as target.")] = None,
    top: Annotated[
        int | None, typer.Option(metavar="K", min=1, help=f"How many to list. On screen: {_SHOWN}.")
    ] = None,
    rank_by: Annotated[Measure | None, typer.Option(help="By default the target says.")] = None,
    output: Sheet = None,
    json: Json = False,
) -> None:
    """Rank all meshes for a target.

    Example: kmgraph select --saved "Example target" --top 5
    """
    if [target, saved, like].count(None) != 2:
        raise typer.BadParameter("Give one of TARGET_FILE, --saved and --like.")
    found = kmgraph.select(
        base_of(context),
        target,
        saved=saved,
        like=like,
        top=top if json or output else top or _SHOWN,
        rank_by=rank_by.value if rank_by else None,
        options=options,
        progress=console.progress,
    )
    if not reported(found, json, output):
        _print_selection(found)
    console.notice(*found.notices)


def _print_selection(found: "Selection") -> None:
    meaning = "closest to the profile" if found.rank_by == "fit" else "at least the levels"
    console.say(
        f"Best of {found.meshes} by {found.rank_by} ({meaning}): {found.ranking[0].mesh}", ""
    )
    header, cells = found.table()
    rows = list(cells)
    used = [at for at in range(len(header)) if at < 4 or any(row[at] for row in rows)]
    console.table([header[at] for at in used], ([row[at] for at in used] for row in rows))
    if path := found.guided_path:
        end = path.members[0]
        verdict = "which is the best of all" if path.agrees else f"which is only number {end.rank}"
        console.say(
            "",
            f"Guided path: the best reference mesh is {path.references[0].mesh}. "
            f"The best in its class is {end.mesh}, {verdict}.",
        )

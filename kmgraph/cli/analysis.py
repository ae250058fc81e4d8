"""Commands that compare meshes, sort them into classes and make new ones."""

import sys
from enum import StrEnum
from typing import Annotated, Any

import typer

import kmgraph
from kmgraph.cli import console
from kmgraph.cli.content import Meshes
from kmgraph.cli.options import Json, Replace, Sheet, base_of, reported

app = typer.Typer()

Classes = Annotated[
    int | None, typer.Option(metavar="C", help="How many. By default the data decides.")
]

_SHADES = "·░▒▓█"
_APPROXIMATE = "These classes are approximate: they were found in a sample of the meshes."
_TABLE_MEMORY = 4_000_000_000
_MEMBERS_SHOWN = 50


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
        console.table(*found.table())


@app.command()
def matrix(
    context: typer.Context, meshes: Meshes = None, output: Sheet = None, json: Json = False
) -> None:
    """Show the similarity of every pair of meshes.

    A table or a sheet holds at most 2,000 meshes; --json holds any number.

    Example: kmgraph matrix --output similarity.xlsx
    """
    is_a_table = output is not None or not json
    bounds = kmgraph.Bounds(memory=_TABLE_MEMORY if is_a_table else sys.maxsize)
    found = kmgraph.matrix(base_of(context), meshes or (), bounds=bounds, progress=console.progress)
    if not reported(found, False, output) and not json:
        console.table(*found.table())
    if json:
        console.progress.clear()
        sys.stdout.flush()
        sys.stdout.buffer.writelines(found.json_lines(console.progress))


@app.command()
def cluster(
    context: typer.Context,
    classes: Classes = None,
    method: Annotated[Method, typer.Option(help="The solver.")] = Method.quasi_newton,
    seed: Annotated[int, typer.Option(metavar="S", help="The same seed, the same classes.")] = 0,
    output: Sheet = None,
    json: Json = False,
) -> None:
    """Sort the meshes into classes, each with a reference mesh.

    Beyond 2,000 distinct meshes the classes come from a sample, and are approximate.

    Example: kmgraph cluster --classes 3
    """
    found = kmgraph.cluster(
        base_of(context), classes=classes, method=method.value, seed=seed, progress=console.progress
    )
    if reported(found, json, output):
        return
    rows: Any = (
        [number, group.reference, len(group.members), _some(group.members)]
        for number, group in enumerate(found.classes, 1)
    )
    console.table(["Class", "Reference", "Size", "Members, most typical first"], rows)
    console.say("", f"Error Q{', estimated' * found.approximate}: {found.error:.4f}")
    if found.approximate:
        console.say(
            f"These classes are approximate: they were found in a sample of {found.sample:,} out "
            f"of {len(found.memberships):,} meshes, and the others were fitted to them."
        )
    if found.is_weak:
        console.say("These classes are weak: meshes are hardly nearer to their own than the next.")
    if len(found.evidence) > 1:
        among = "sample" if found.approximate else "meshes"
        console.say("", f"The number of classes is the one that separates the {among} best:")
        rows = (
            [
                tried.classes,
                tried.score,
                tried.error,
                "chosen" * (tried.classes == len(found.classes)),
            ]
            for tried in found.evidence
        )
        error = "Q of the sample" if found.approximate else "Error Q"
        console.table(["Classes", "Separation", error, ""], rows)


def _some(members: tuple[str, ...]) -> str:
    more = len(members) - _MEMBERS_SHOWN
    return ", ".join(members[:_MEMBERS_SHOWN]) + f" and {more:,} more (see --output)" * (more > 0)


@app.command()
def strengths(context: typer.Context, classes: Classes = None, json: Json = False) -> None:
    """Show the modules in which each class is stronger and weaker than the base as a whole.

    Example: kmgraph strengths
    """
    found = kmgraph.strengths(base_of(context), classes=classes, progress=console.progress)
    if not reported(found, json):
        rows = (
            [number, group.reference, verdict, module.module, module.mean, module.overall]
            for number, group in enumerate(found, 1)
            for verdict, modules in (("strong", group.strengths), ("weak", group.weaknesses))
            for module in modules
        )
        console.table(["Class", "Reference", "", "Module", "Mean", "Whole base"], rows)
        if found[0].approximate:
            console.say("", _APPROXIMATE)


@app.command("side-by-side")
def side_by_side(
    context: typer.Context, meshes: Meshes = None, output: Sheet = None, json: Json = False
) -> None:
    """Show some meshes' perfections in columns.

    Example: kmgraph side-by-side W4 W7 W11
    """
    found = kmgraph.side_by_side(base_of(context), meshes or ())
    if not reported(found, json, output):
        console.table(*found.table())


@app.command("heat-map")
def heat_map(
    context: typer.Context,
    most: Annotated[int, typer.Option(metavar="N", help="Of more meshes, show a sample.")] = 60,
    json: Json = False,
) -> None:
    """Draw the similarity of the meshes, in the order of their classes.

    Example: kmgraph heat-map --most 30
    """
    found = kmgraph.heat_map(base_of(context), most=most)
    if not reported(found, json):
        numbers = (number for number, size in enumerate(found.classes, 1) for _ in range(size))
        shades = ("".join(_SHADES[round(value * 4)] for value in row) for row in found.similarity)
        rows = zip(numbers, found.meshes, shades, strict=True)
        console.table(["Class", "Mesh", f"Similarity, from 0 to 1: {_SHADES}"], rows)
        if found.approximate:
            console.say("", _APPROXIMATE)
    if len(found.meshes) < found.total:
        console.notice(f"This is a sample of {len(found.meshes)} out of {found.total:,} meshes.")


@app.command()
def derive(
    context: typer.Context,
    expression: Annotated[str, typer.Argument(help="+ is union, & intersection, - difference.")],
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="By default the expression.")
    ] = None,
    replace: Replace = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Store nothing.")] = False,
    json: Json = False,
) -> None:
    """Make a new mesh from stored ones, and record where its functions came from.

    Example: kmgraph derive "W4 + W8" --name Suite
    """
    found = kmgraph.derive(
        base_of(context), expression, name=name, replace=replace, dry_run=dry_run
    )
    if not reported(found, json):
        console.table(*found.table())
        console.say("", "Nothing was stored." if dry_run else f"Mesh {found.status}: {found.name}.")

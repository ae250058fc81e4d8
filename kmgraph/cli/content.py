"""Commands that put things into a base, show them and take them out."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated

import typer

import kmgraph
from kmgraph.cli import console
from kmgraph.cli.options import (
    Json,
    Measure,
    Options,
    Replace,
    Targets,
    base_of,
    reads_sheets,
    reported,
    wrote,
)
lazy from kmgraph.knowledge_base import Outcome
lazy from kmgraph.operations.importing import Imported, SheetReport

app = typer.Typer()

Files = Annotated[list[str], typer.Argument(metavar="FILE", help="Sheets, JSON or RDF.")]
Meshes = Annotated[list[str] | None, typer.Argument(metavar="MESH", help="Mesh names.")]
Output = Annotated[
    str, typer.Option("--output", "-o", metavar="FILE", help="Its extension gives the format.")
]

_MOST_LISTED = 20


@app.command("import")
@reads_sheets
def import_(
    context: typer.Context,
    files: Files,
    options: Options,
    replace: Replace = False,
    versions: Annotated[
        list[str] | None,
        typer.Option(
            "--if-version", metavar="V", help="Replace only this version, from `show`. Repeatable."
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what was understood, and store nothing.")
    ] = False,
    json: Json = False,
) -> None:
    """Store the meshes and targets in some files.

    Example: kmgraph import products.xlsx --scale 5
    """
    result = kmgraph.import_(
        base_of(context),
        files,
        replace=replace,
        versions=versions or (),
        dry_run=dry_run,
        options=options,
        progress=console.progress,
    )
    if not reported(result, json):
        _print_import(result)
    console.notice(*result.notices)


@app.command("load-example")
def load_example(context: typer.Context, replace: Replace = False, json: Json = False) -> None:
    """Import the example's 15 meshes and its target.

    Example: kmgraph load-example
    """
    result = kmgraph.load_example(base_of(context), replace=replace)
    if not reported(result, json):
        _print_import(result)


@app.command()
@reads_sheets
def validate(
    context: typer.Context,
    files: Files,
    options: Options,
    shacl: Annotated[
        bool, typer.Option("--shacl", help="Print the standard SHACL report, in Turtle.")
    ] = False,
    json: Json = False,
) -> None:
    """Check files against the rules for meshes.

    Example: kmgraph validate plant.ttl
    """
    result = kmgraph.validate(base_of(context), files, options=options, progress=console.progress)
    if shacl:
        console.emit(result.report().content)
    elif not reported(result, json):
        names = _some([*result.meshes, *result.targets])
        console.say(*map(str, result.violations) if result.violations else [f"Valid: {names}."])
    if not result.conforms:
        console.notice(f"Not valid. Faults found: {len(result.violations)}.")
        raise typer.Exit(1)


@app.command()
def export(
    context: typer.Context,
    output: Output,
    meshes: Meshes = None,
    targets: Targets = None,
    json: Json = False,
) -> None:
    """Write meshes as RDF, JSON or a sheet. Without names, write all.

    Example: kmgraph export W4 W8 --output two.ttl
    """
    file = kmgraph.export(base_of(context), meshes or (), targets=targets or (), output=output)
    wrote(file, output, json)


@app.command()
def template(
    context: typer.Context,
    output: Output,
    like: Annotated[str | None, typer.Option(metavar="MESH", help="Start from its levels.")] = None,
    rank_by: Annotated[Measure, typer.Option(help="What the levels mean.")] = Measure.coverage,
    json: Json = False,
) -> None:
    """Write a target sheet to fill in.

    Example: kmgraph template --output needs.xlsx
    """
    file = kmgraph.template(base_of(context), like=like, rank_by=rank_by.value, output=output)
    wrote(file, output, json)


@app.command("list")
def list_(
    context: typer.Context,
    search: Annotated[str, typer.Option(metavar="TEXT", help="Only names that hold it.")] = "",
    json: Json = False,
) -> None:
    """List the meshes.

    Example: kmgraph list --search W1
    """
    base = base_of(context)
    meshes = kmgraph.list(base, search=search)
    if not reported(meshes, json) and meshes:
        rows = ([m.name, m.functions, m.mean_perfection, m.unassessed] for m in meshes)
        console.table(["Mesh", "Functions", "Mean perfection", "Not assessed"], rows)
    if not meshes:
        hint = "with that in its name" if search else "yet. Try `kmgraph import FILE`"
        console.notice(f"The base in {base.location} has no mesh {hint}.")


@app.command()
def functions(context: typer.Context, json: Json = False) -> None:
    """List the functions, by the names that targets use.

    Example: kmgraph functions
    """
    found = kmgraph.functions(base_of(context))
    if not reported(found, json):
        rows = (
            [function.name, " > ".join(function.modules), function.meshes] for function in found
        )
        console.table(["Function", "Module", "Meshes"], rows)


@app.command()
def targets(context: typer.Context, json: Json = False) -> None:
    """List the saved targets.

    Example: kmgraph targets
    """
    found = kmgraph.targets(base_of(context))
    if not reported(found, json):
        rows = ([target.name, len(target.requirements), target.rank_by] for target in found)
        console.table(["Target", "Requirements", "Ranked by"], rows)


@app.command()
def show(context: typer.Context, mesh: str, json: Json = False) -> None:
    """Show one mesh as a tree.

    Example: kmgraph show W4
    """
    found = kmgraph.show(base_of(context), mesh)
    if reported(found, json):
        return
    console.say(
        f"{found.name} (version {found.version})",
        *(f"{name}: {value}" for name, value in found.attributes.items()),
        "",
    )
    rows = (
        [
            "  " * row.depth + row.point.label + (" (also elsewhere)" if row.again else ""),
            row.point.layer,
            "not assessed" if row.unassessed else row.point.perfection,
            ", ".join(row.other_functions),
        ]
        for row in found.tree()
    )
    console.table(["Point", "Layer", "Perfection", "Functions"], rows)
    if links := found.links():
        console.say("")
        rows = ([link.kind, link.start, link.end, ", ".join(link.flows)] for link in links)
        console.table(["Relationship", "From", "To", "Flows"], rows)
    if made := found.provenance:
        console.say("", f"Derived from {made.expression or _some(made.sources)}.")
    if found.unassessed:
        console.say("", f"Not assessed: {_some(found.unassessed)}.")


@app.command()
def delete(
    context: typer.Context, meshes: Meshes = None, targets: Targets = None, json: Json = False
) -> None:
    """Delete meshes or saved targets.

    Example: kmgraph delete W5
    """
    if not meshes and not targets:
        raise typer.BadParameter("Name a mesh, or a saved target with --target.")
    outcomes = kmgraph.delete(base_of(context), meshes or (), targets=targets or ())
    if not reported(outcomes, json):
        print_outcomes(outcomes)


def _print_import(result: Imported) -> None:
    for sheet in result.sheets:
        if result.dry_run:
            _print_sheet(sheet)
        console.notice(*(f"Left out: {skipped}" for skipped in sheet.understood.skipped))
    print_outcomes([*result.meshes, *result.targets], dry_run=result.dry_run)
    if new := result.new_functions:
        listed = ", ".join(new) if result.dry_run else _some(new, 5)
        console.say(f"Functions new to the base ({len(new)}): {listed}.")
    if result.dry_run:
        console.say("Nothing was stored.")


def _print_sheet(sheet: SheetReport) -> None:
    read = sheet.understood
    place = f"{sheet.file}, sheet {read.sheet}" if read.sheet else sheet.file
    console.say(f"{place}, header in row {read.header_row}", f"Layout: {read.layout}")
    console.say(f"Scale: {read.scale}")
    if read.words:
        meanings = (f"{word} = {'?' if v is None else v}" for word, v in read.words.items())
        console.say(f"Words: {', '.join(meanings)}")
    for role in Counter(column.role for column in read.columns):
        named = [f"{c.header} ({c.letter})".strip() for c in read.columns if c.role == role]
        console.say(f"Columns read as {role}: {_some(named)}")
    console.say("", *("  " * depth + label for depth, label, _ in sheet.outline()), "")


def print_outcomes(outcomes: Sequence[Outcome], *, dry_run: bool = False) -> None:
    """Say what became of meshes and targets."""
    groups: dict[tuple[str, str], list[str]] = {}
    for outcome in outcomes:
        groups.setdefault((outcome.kind, outcome.status), []).append(outcome.name)
    for (kind, status), names in groups.items():
        plural = kind if len(names) == 1 else "meshes" if kind == "mesh" else f"{kind}s"
        if status == "differs":
            status = "different in the base, and stored only with --replace"
        elif dry_run and status != "unchanged":
            status = f"to be {status}"
        console.say(f"{len(names)} {plural} {status}: {_some(names)}.")


def _some(names: Sequence[str], most: int = _MOST_LISTED) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")

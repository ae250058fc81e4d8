"""Commands for the history and for backups."""

from typing import Annotated

import typer

import kmgraph
from kmgraph.cli import console
from kmgraph.cli.content import print_outcomes
from kmgraph.cli.options import Json, base_of, reported, wrote

app = typer.Typer()


@app.command()
def history(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(help="Only this mesh or target.")] = None,
    json: Json = False,
) -> None:
    """List the versions that were replaced or deleted.

    Example: kmgraph history W4
    """
    found = kmgraph.history(base_of(context), name)
    if not reported(found, json):
        rows = ([past.revision, past.time, past.kind, past.name, past.event] for past in found)
        console.table(["Revision", "Time", "Kind", "Name", "Event"], rows)


@app.command()
def recover(
    context: typer.Context,
    names: Annotated[list[str] | None, typer.Argument(help="Meshes or targets.")] = None,
    revision: Annotated[
        int | None, typer.Option(metavar="N", help="As before this write. Default: the last.")
    ] = None,
    json: Json = False,
) -> None:
    """Bring meshes back from the history.

    Example: kmgraph recover W4
    """
    outcomes = kmgraph.recover(base_of(context), names or (), revision=revision)
    if not reported(outcomes, json):
        print_outcomes(outcomes)


@app.command()
def backup(
    context: typer.Context,
    file: Annotated[str | None, typer.Argument(help="Where to write it.")] = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="FILE", help="The same, as an option.")
    ] = None,
    json: Json = False,
) -> None:
    """Write the whole base as N-Quads.

    Example: kmgraph backup base.nq
    """
    if (path := file or output) is None:
        raise typer.BadParameter("Name the file to write.")
    wrote(kmgraph.backup(base_of(context), output=path), path, json)


@app.command()
def restore(
    context: typer.Context,
    file: Annotated[str, typer.Argument(help="N-Quads, as `backup` writes them.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace what the base holds.")
    ] = False,
    json: Json = False,
) -> None:
    """Make the base hold a backup.

    Example: kmgraph restore base.nq
    """
    outcomes = kmgraph.restore(base_of(context), file, replace=replace, progress=console.progress)
    if not reported(outcomes, json):
        print_outcomes(outcomes)

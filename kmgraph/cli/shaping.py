"""Commands for a base's own shapes."""

from typing import Annotated

import typer

import kmgraph
from kmgraph.cli import console
from kmgraph.cli.options import Json, base_of, reported
lazy from kmgraph.graph.own_shapes import Shape

app, shapes = typer.Typer(), typer.Typer(no_args_is_help=True)
app.add_typer(shapes, name="shapes", help="Hold every write to SHACL shapes of your own.")


@shapes.command("set")
def set_(
    context: typer.Context,
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="SHACL, in RDF.")],
    json: Json = False,
) -> None:
    """Make these the base's own shapes, if all that it holds passes them.

    Example: kmgraph shapes set house-rules.ttl
    """
    _print(kmgraph.shapes_set(base_of(context), files, progress=console.progress), json)


@shapes.command("list")
def list_(context: typer.Context, json: Json = False) -> None:
    """List the base's own shapes.

    Example: kmgraph shapes list
    """
    _print(kmgraph.shapes_list(base_of(context)), json)


@shapes.command()
def clear(context: typer.Context, json: Json = False) -> None:
    """Remove the base's own shapes.

    Example: kmgraph shapes clear
    """
    if not reported(removed := kmgraph.shapes_clear(base_of(context)), json):
        console.say(f"Shapes removed: {len(removed)}.")


def _print(found: list[Shape], json: bool) -> None:
    if not reported(found, json):
        console.table(["Shape", "Applies to"], ([s.name, s.applies_to] for s in found))

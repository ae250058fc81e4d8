"""The options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from enum import StrEnum
from typing import Annotated, Any, TypedDict
lazy from importlib.metadata import version

import typer

import kmgraph
from kmgraph.cli import console
lazy from kmgraph.knowledge_base import KnowledgeBase
lazy from kmgraph.operations.results import Download
lazy from kmgraph.operations.sources import legend_from


class Measure(StrEnum):
    """What a ranking follows."""

    fit = "fit"
    coverage = "coverage"


type Options = kmgraph.SheetOptions
"""For commands' signatures. The alias keeps `--help` from loading the readers of sheets."""

Command = Callable[..., None]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document, at full precision.")]
Sheet = Annotated[
    str | None,
    typer.Option("--output", "-o", metavar="FILE", help="Write the table as .xlsx, .csv or .tsv."),
]
Targets = Annotated[
    list[str] | None, typer.Option("--target", metavar="NAME", help="A saved target. Repeatable.")
]
Replace = Annotated[
    bool, typer.Option("--replace", help="Overwrite what the base has under the same name.")
]


def _print_version(asked: bool) -> None:
    if asked:
        console.say(f"kmgraph {version('kmgraph')}")
        raise typer.Exit


def choose_base(
    context: typer.Context,
    base: Annotated[
        str,
        typer.Option(
            envvar="KMGRAPH_BASE",
            metavar="DIR_OR_URL",
            help="A folder or a SPARQL server. The first write creates the base.",
        ),
    ] = "kmgraph-base",
    prefix: Annotated[
        str | None,
        typer.Option(
            envvar="KMGRAPH_PREFIX", metavar="IRI", help="What a new base's own IRIs start with."
        ),
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Remember the base for `base_of`."""
    context.obj = base, prefix


def base_of(context: typer.Context) -> KnowledgeBase:
    """Open the base that the command line names."""
    location, prefix = context.obj
    return kmgraph.open(location, prefix=prefix)


def wrote(file: Download, path: str, as_json: bool) -> None:
    """Report a file that was written."""
    console.notice(*file.notices, f"Wrote {path}.")
    if as_json:
        console.emit_json({"output": path, "notices": file.notices})


def reported(result: Any, as_json: bool, output: str | None = None) -> bool:
    """Write a result as a sheet or as JSON if asked to. Return False if it still needs printing."""
    if output is not None:
        wrote(kmgraph.as_sheet(result, "table", output=output), output, False)
    if as_json:
        console.emit_json(result)
    return as_json or output is not None


def _many(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=f"{help} Repeatable.")


def _sheet_options(
    sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="The sheet to read, or * for one per module.")
    ] = None,
    scale: Annotated[
        str | None, typer.Option(metavar="N", help="Numbers run from 0 to N, or over a range: 1-5.")
    ] = None,
    legend: Annotated[
        list[str] | None, _many("--legend", "WORD=0.5", "A word's score; ? is not assessed.")
    ] = None,
    header_row: Annotated[int | None, typer.Option(metavar="N", help="The header's row.")] = None,
    label_columns: Annotated[
        list[str] | None, _many("--label-column", "COLUMN", "It names modules or functions.")
    ] = None,
    mesh_columns: Annotated[
        list[str] | None, _many("--mesh-column", "COLUMN", "It holds a mesh's scores.")
    ] = None,
    skip_columns: Annotated[
        list[str] | None, _many("--skip-column", "COLUMN", "Leave it out.")
    ] = None,
) -> Options:
    labels, meshes, skipped = (tuple(c or ()) for c in (label_columns, mesh_columns, skip_columns))
    words = legend_from(legend or ())
    return kmgraph.SheetOptions(sheet, scale, words, header_row, labels, meshes, skipped)


def reads_sheets(command: Command) -> Command:
    """Give a command the options for reading sheets, and pass them as its `options` parameter."""
    return _gathering(command, "options", _sheet_options)


class Given(TypedDict):
    """A target, as the operations take it."""

    target: str | None
    saved: str | None
    like: str | None
    options: Options


def _given(
    options: Options,
    target: Annotated[
        str | None, typer.Argument(metavar="TARGET_FILE", help="A sheet, JSON or RDF.")
    ] = None,
    saved: Annotated[str | None, typer.Option(metavar="NAME", help="Use a saved target.")] = None,
    like: Annotated[str | None, typer.Option(metavar="MESH", help="Use a mesh as target.")] = None,
) -> Given:
    if [target, saved, like].count(None) != 2:
        raise typer.BadParameter("Give one of TARGET_FILE, --saved and --like.")
    return Given(target=target, saved=saved, like=like, options=options)


def takes_target(command: Command) -> Command:
    """Give a command the ways to name a target, and pass them as its `given` parameter."""
    return reads_sheets(_gathering(command, "given", _given))


def _gathering(command: Command, name: str, gather: Callable[..., Any]) -> Command:
    """Put the parameters of `gather` in the place of one, which gets what `gather` returns."""
    own = dict(inspect.signature(command).parameters)
    del own[name]
    added = inspect.signature(gather).parameters

    @functools.wraps(command)
    def wrapper(**values: Any) -> None:
        gathered = gather(**{key: values.pop(key) for key in added})
        command(**values, **{name: gathered})

    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own.values(), *added.values())]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    wrapper.__dict__["__signature__"] = inspect.Signature(parameters)
    return wrapper

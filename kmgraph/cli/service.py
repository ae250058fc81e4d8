"""Commands that open a base to SPARQL and to browsers."""

import os
import sys
from typing import Annotated

import typer

import kmgraph
from kmgraph import limits
from kmgraph.cli import console
from kmgraph.cli.content import print_outcomes
from kmgraph.cli.options import Json, base_of, reported

app = typer.Typer()

Sparql = Annotated[
    str,
    typer.Argument(metavar="SPARQL_OR_FILE", help="The text, its file, or - for standard input."),
]
Seconds = Annotated[
    float,
    typer.Option(
        "--timeout", metavar="SECONDS", min=0.01, max=1e6, help="For each query or update."
    ),
]
Megabytes = Annotated[
    int, typer.Option("--memory", metavar="MB", min=300, help="For each query or update.")
]
Services = Annotated[
    list[str] | None,
    typer.Option("--allow-service", metavar="URL", help="Let SERVICE call it. Repeatable."),
]
_MEGABYTES = limits.QUERY_MEMORY_BYTES // 10**6


@app.command()
def query(
    context: typer.Context,
    sparql: Sparql,
    format: Annotated[
        str | None, typer.Option(metavar="F", help="json, xml, csv or tsv; for a graph, ttl, nt...")
    ] = None,
    seconds: Seconds = limits.QUERY_SECONDS,
    megabytes: Megabytes = _MEGABYTES,
    services: Services = None,
    json: Json = False,
) -> None:
    """Answer a SPARQL query.

    Example: kmgraph query "SELECT ?name { ?mesh a km:Mesh ; rdfs:label ?name }"
    """
    found = kmgraph.query(
        base_of(context),
        _text_of(sparql),
        format=format,
        formats={"table": "json", "boolean": "json", "graph": "jsonld"} if json else None,
        bounds=_bounds(seconds, megabytes, services),
        progress=console.progress,
    )
    if json or format or found.form == "graph":
        console.emit(found.content)
    else:
        console.table(*found.table())


@app.command()
def update(
    context: typer.Context,
    sparql: Sparql,
    seconds: Seconds = limits.QUERY_SECONDS,
    megabytes: Megabytes = _MEGABYTES,
    services: Services = None,
    json: Json = False,
) -> None:
    """Carry out a SPARQL update, if all meshes stay valid.

    Example: kmgraph update changes.ru
    """
    bounds = _bounds(seconds, megabytes, services)
    base, text = base_of(context), _text_of(sparql)
    outcomes = kmgraph.update(base, text, bounds=bounds, progress=console.progress)
    if not reported(outcomes, json):
        print_outcomes(outcomes)
    if not outcomes:
        console.notice("Done. No mesh or target changed.")


@app.command()
def serve(
    context: typer.Context,
    host: Annotated[
        str,
        typer.Option(metavar="H", help="The address to bind. Beyond loopback it needs a token."),
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="P", min=0, max=65535, help="0 takes any free port.")
    ] = 8000,
    tokens: Annotated[
        list[str] | None,
        typer.Option("--token", envvar="KMGRAPH_TOKEN", metavar="T", help="It reads and writes."),
    ] = None,
    read_tokens: Annotated[
        list[str] | None,
        typer.Option(
            "--read-token", envvar="KMGRAPH_READ_TOKEN", metavar="T", help="It only reads."
        ),
    ] = None,
    read_only: Annotated[bool, typer.Option("--read-only", help="Refuse every write.")] = False,
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The address behind a proxy. Needs a token.")
    ] = None,
    origins: Annotated[
        list[str] | None,
        typer.Option("--cors-origin", metavar="ORIGIN", help="Let its pages read. Repeatable."),
    ] = None,
    seconds: Seconds = limits.QUERY_SECONDS,
    megabytes: Megabytes = _MEGABYTES,
    services: Services = None,
) -> None:
    """Serve the pages, the JSON API and SPARQL.

    Example: kmgraph serve --port 8080
    """
    base, (location, prefix) = base_of(context), context.obj
    if public_url and "://" in public_url and not prefix and base.snapshot().revision is None:
        base = kmgraph.open(location, prefix=f"{public_url.rstrip('/')}/id/")

    def announce(url: str) -> None:
        console.notice(f"Serving {base.location} at {url} (Ctrl+C stops it)")

    kmgraph.serve(
        base,
        host=host,
        port=port,
        ready=announce,
        tokens=tuple(tokens or ()),
        read_tokens=tuple(read_tokens or ()),
        read_only=read_only,
        public_url=public_url,
        origins=tuple(origins or ()),
        bounds=_bounds(seconds, megabytes, services),
    )


def _bounds(seconds: float, megabytes: int, services: list[str] | None) -> kmgraph.Bounds:
    return kmgraph.Bounds(seconds, megabytes * 10**6, tuple(services or ()))


def _text_of(argument: str) -> str:
    if argument == "-":
        return sys.stdin.read()
    # Unlike pathlib's, this test takes a query that is too long to be a file name.
    if os.path.exists(argument) or not set(argument) & set(" \n{<"):  # noqa: PTH110
        return kmgraph.File.read(argument).text
    return argument

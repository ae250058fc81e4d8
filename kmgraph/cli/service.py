"""Commands that open a base to SPARQL and to browsers."""

import os
import sys
from typing import Annotated

import typer

import kmgraph
from kmgraph.cli import console
from kmgraph.cli.options import Json, base_of

app = typer.Typer()


@app.command()
def query(
    context: typer.Context,
    sparql: Annotated[
        str,
        typer.Argument(
            metavar="SPARQL_OR_FILE", help="A query, its file, or - for standard input."
        ),
    ],
    json: Json = False,
) -> None:
    """Answer a SPARQL query.

    Example: kmgraph query "SELECT ?name { ?mesh a km:Mesh ; rdfs:label ?name }"
    """
    found = kmgraph.query(base_of(context), _text_of(sparql))
    if json or found.form == "graph":
        console.emit(found.content)
    else:
        console.table(*found.table())


@app.command()
def serve(
    context: typer.Context,
    host: Annotated[str, typer.Option(metavar="H", help="The address to bind.")] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="P", min=0, max=65535, help="0 takes any free port.")
    ] = 8000,
) -> None:
    """Serve the pages and the JSON API.

    Example: kmgraph serve --port 8080
    """
    base = base_of(context)

    def announce(url: str) -> None:
        console.notice(f"Serving {base.directory} at {url} (Ctrl+C stops it)")

    kmgraph.serve(base, host=host, port=port, ready=announce)


def _text_of(argument: str) -> str:
    if argument == "-":
        return sys.stdin.read()
    # Unlike pathlib's, this test takes a query that is too long to be a file name.
    if os.path.exists(argument) or not set(argument) & set(" \n{<"):  # noqa: PTH110
        return kmgraph.File.read(argument).content.decode("utf-8-sig", errors="replace")
    return argument

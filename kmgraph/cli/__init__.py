"""The `kmgraph` command. Each command parses its arguments, calls one operation and prints.

Operations are reached through `kmgraph`'s lazy names, so that help appears at once.
"""

import io
import sys

import typer

from kmgraph.cli import (
    analysis,
    content,
    deciding,
    linking,
    patterns,
    precedents,
    safekeeping,
    service,
    shaping,
)
from kmgraph.cli.console import notice, progress
from kmgraph.cli.options import choose_base
from kmgraph.errors import KmgraphError

app = typer.Typer(
    help="Choose manufacturing and enterprise software from a base of knowledge meshes.",
    callback=choose_base,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for commands in (
    content,
    deciding,
    analysis,
    patterns,
    precedents,
    linking,
    shaping,
    service,
    safekeeping,
):
    app.add_typer(commands.app)


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Exit with 0 when done, 1 for refused input and 2 for wrong usage."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="kmgraph")
    except KmgraphError as error:
        notice(str(error))
        sys.exit(1)
    finally:
        progress.clear()

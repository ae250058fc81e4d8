"""The arguments that the commands which learn from a base or a table share."""

from enum import StrEnum
from typing import Annotated, Any

import typer


class Description(StrEnum):
    """What a mesh is described by."""

    module = "module"
    function = "function"


def option(metavar: str, help: str, *names: str) -> Any:
    """Return an option that takes a value."""
    return typer.Option(*names, metavar=metavar, help=help)


Table = Annotated[
    str | None,
    typer.Argument(
        metavar="[TABLE]", help="A sheet with a row for each case, instead of the base."
    ),
]
Given = Annotated[
    list[str] | None, option("NAME=VALUE", "A value of a new case; ? is unknown. Repeatable.")
]
By = Annotated[Description, typer.Option(help="What describes a mesh.")]

"""What all results share: their JSON, and the files that they can become."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
lazy import pydantic_core

from kmgraph.display import Tabular
from kmgraph.errors import InputError
lazy from kmgraph.formats.sheets import WRITABLE, write_table

Output = Annotated[str | os.PathLike[str] | None, "local"]
"""A file to write. Parameters marked `local` are not offered over HTTP."""


class _AsLists:
    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> pydantic_core.CoreSchema:
        return handler.generate_schema(list[list[float]])  # type: ignore[no-any-return]


Matrix = Annotated[NDArray[np.float64], _AsLists()]


@dataclass(frozen=True)
class Download:
    """A file for the user. `notices` say what its format could not hold."""

    name: str
    content: bytes = field(repr=False)
    notices: tuple[str, ...] = ()

    def save(self, output: Output) -> Download:
        """Write the file, if given a path, and return it."""
        if output is not None:
            try:
                Path(output).write_bytes(self.content)
            except OSError as error:
                raise InputError(f"Cannot write {os.fspath(output)}: {error.strerror}.") from error
        return self


def to_json(result: Any) -> bytes:
    """Return a result as JSON, with numbers at full precision."""
    return pydantic_core.to_json(result, fallback=lambda array: array.tolist())


def format_of(format: str | None, output: Output, choices: Sequence[str]) -> str:
    """Return the format that was asked for, or that of `output`, or else the first choice."""
    if format is None:
        format = choices[0] if output is None else Path(output).suffix
    if (format := format.lower().removeprefix(".")) not in choices:
        what = f"the format .{format}" if format else "a file without an extension"
        raise InputError(f"Cannot write {what}. Use one of .{', .'.join(choices)}.")
    return format


def as_sheet(
    result: Tabular, name: str, *, format: str | None = None, output: Output = None
) -> Download:
    """Return a result's table as an xlsx, CSV or TSV file."""
    format = format_of(format, output, tuple(WRITABLE))
    return Download(f"{name}.{format}", write_table(*result.table(), format)).save(output)

"""A user's file, as a name and its bytes."""

import os
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from kmgraph import limits
from kmgraph.errors import InputError, LimitError


@dataclass(frozen=True)
class File:
    """A file's bytes. The extension of `name` says which format they are in."""

    name: str
    content: bytes = field(repr=False)

    def __post_init__(self) -> None:
        if len(self.content) > limits.FILE_BYTES:
            raise LimitError(
                f"{self.name} is larger than the limit of {limits.FILE_BYTES // 10**6} MB. "
                "Split it into several files."
            )

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> File:
        """Read a file from disk. Raises `InputError` if it is unreadable or too large."""
        try:
            with Path(path).open("rb") as stream:
                return cls(os.fspath(path), stream.read(limits.FILE_BYTES + 1))
        except OSError as error:
            raise InputError(f"Cannot read {os.fspath(path)}: {error.strerror}.") from error

    @property
    def text(self) -> str:
        """The content as UTF-8. Raises `InputError` if it is not."""
        try:
            return self.content.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError(f"{self.name} is not in UTF-8: see byte {error.start}.") from None

    @property
    def extension(self) -> str:
        """The extension in lower case, without its dot."""
        return PurePath(self.name).suffix.lower().removeprefix(".")

    @property
    def stem(self) -> str:
        """The name without folders and extension."""
        return PurePath(self.name).stem

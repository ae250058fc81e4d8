"""What users hand in: paths, uploads, rdflib graphs and model values, read but not yet stored."""

import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from kmgraph.errors import InputError
from kmgraph.file import File
from kmgraph.formats.sheets import EXTENSIONS, Reading, SheetOptions, read_sheet
from kmgraph.graph import intake, syntax
from kmgraph.graph.vocabulary import Iris, below
from kmgraph.model.mesh import Mesh
from kmgraph.model.names import fold
from kmgraph.model.target import Target
from kmgraph.numeric.clouds.grades import GRADES, level_of
from kmgraph.operations import frames
from kmgraph.progress import Progress
lazy from kmgraph.formats.documents import read_documents

Source = str | os.PathLike[str] | File | Mesh | Target | syntax.RdflibGraph
"""A path, a file's name and bytes, a mesh, a target, a DataFrame or an `rdflib.Graph`."""

Sources = Source | Sequence[Source]

READABLE = (*EXTENSIONS, "json", *syntax.FORMATS)


@dataclass
class Contents:
    """All that some sources hold, by kind and under each source's name."""

    sheets: dict[str, Reading] = field(default_factory=dict)
    documents: dict[str, list[Mesh | Target]] = field(default_factory=dict)
    rdf: dict[str, Any] = field(default_factory=dict)

    @property
    def statements(self) -> list[intake.Statement]:
        """The triples of all RDF sources, as one graph."""
        return intake.merge(self.rdf)


def read_sources(
    sources: Sources, options: SheetOptions, iris: Iris, progress: Progress
) -> Contents:
    """Read every source. Raises `InputError` with the faults of all of them."""
    given: Any = sources if isinstance(sources, list | tuple) else [sources]
    contents, errors, seen = Contents(), [], dict[str, File]()
    for source in given:
        try:
            if isinstance(source, Mesh | Target):
                contents.documents.setdefault("Python", []).append(source)
                continue
            file = as_file(source)
            if seen.get(file.name) != file:
                while file.name in seen:
                    file = File(f"./{file.name}", file.content)
                seen[file.name] = file
                _read(file, contents, options, iris, progress)
        except InputError as error:
            errors.append(error)
    if len(errors) > 1:
        summary = " ".join(error.summary for error in errors)
        raise InputError(summary, [problem for error in errors for problem in error.problems])
    if errors:
        raise errors[0]
    if not seen and not contents.documents:
        raise InputError("No file was given.")
    return contents


def legend_from(entries: Iterable[str]) -> dict[str, float | None]:
    """Read a legend as users type it. A question mark means not assessed.

    >>> legend_from(["SUP=1", "MOD = 0,5", "3RD=25%", "TBD=?"])
    {'SUP': 1.0, 'MOD': 0.5, '3RD': 0.25, 'TBD': None}
    """
    legend: dict[str, float | None] = {}
    for entry in entries:
        word, _, meaning = (part.strip() for part in entry.rpartition("="))
        if not word:
            raise InputError(f'Write the legend entry "{entry}" as WORD=0.5, or as WORD=?.')
        legend[word] = None if meaning == "?" else degree_from(meaning, f'The word "{word}"')
    return legend


def degree_from(text: str, what: str) -> float:
    """Read a typed number from 0 to 1, or a percentage. `what` starts the message if it is none."""
    with suppress(ArithmeticError):
        number = Decimal(text.strip().removesuffix("%").replace(",", "."))
        number /= 100 if text.strip().endswith("%") else 1
        if 0 <= number <= 1:
            return float(number)
    raise InputError(f'{what} needs a number from 0 to 1, not "{text}".')


def level_from(text: str) -> float:
    """Read a typed level: a number from 0 to 1, a percentage, or a grade such as "good"."""
    if fold(text) in GRADES:
        return level_of(fold(text))
    try:
        return degree_from(text, "The level")
    except InputError as error:
        raise InputError(f"{error} You can also write {', '.join(GRADES)}.") from None


def as_file(source: Source) -> File:
    """Return a path, a DataFrame or an `rdflib.Graph` as a file."""
    if isinstance(source, File):
        return source
    if "rdflib" in sys.modules and isinstance(source, sys.modules["rdflib"].Graph):
        return File("graph.nt", syntax.from_rdflib(source))
    if isinstance(source, str | os.PathLike):
        return File.read(source)
    if frames.is_frame(source):
        return frames.as_file(source)
    raise InputError(
        f"Cannot read a {type(source).__name__}. Give a path, a kmgraph.File, a kmgraph.Mesh, "
        "a kmgraph.Target, a DataFrame or an rdflib.Graph."
    )


def _read(
    file: File, contents: Contents, options: SheetOptions, iris: Iris, progress: Progress
) -> None:
    if file.extension in EXTENSIONS:
        contents.sheets[file.name] = read_sheet(file, options, progress=progress)
    elif file.extension == "json":
        contents.documents[file.name] = read_documents(file)
    elif file.extension in syntax.FORMATS:
        progress(f"Reading {file.name}", 0, 0)
        base_iri = below(iris.prefix, "file", file.stem) + "/"
        contents.rdf[file.name] = syntax.parse(file.name, file.content, file.extension, base_iri)
    else:
        raise InputError(
            f"Cannot tell the format of {file.name} from its extension. "
            f"Use one of .{', .'.join(READABLE)}."
        )

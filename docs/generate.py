"""Write the reference pages that derive from the code: `python -m docs.generate`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from kmgraph.cli import app
from kmgraph.graph.resources import published
from kmgraph.graph.vocabulary import KM
from kmgraph.web.api import ENDPOINTS

_KINDS = {
    "Classes": "owl:Class",
    "Properties between things": "owl:ObjectProperty",
    "Properties with values": "owl:DatatypeProperty",
    "Datatypes": "rdfs:Datatype",
}


def commands(group: Any = None) -> Iterator[tuple[str, Any]]:
    """Yield each command under its whole name."""
    for name, command in (group or typer.main.get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from ((f"{name} {inner}", leaf) for inner, leaf in commands(command))
        else:
            yield name, command


def command_page() -> Iterator[str]:
    """Yield the lines of the table of commands."""
    methods = {endpoint.name: endpoint.method for endpoint in ENDPOINTS}
    yield "# Commands\n"
    yield "`kmgraph COMMAND --help` lists the options. [Interfaces](interfaces.md) says how the"
    yield "same names work in Python and over HTTP.\n"
    yield "| Command | What it does | HTTP |\n|---|---|---|"
    for name, command in commands():
        route = name.replace(" ", "-")
        http = f"`{methods[route]} /api/{route}`" if route in methods else ""
        yield f"| `{name}` | {command.help.splitlines()[0]} | {http} |"


def term_page() -> Iterator[str]:
    """Yield the lines of the ontology's reference."""
    found = published("ontology")
    yield "# Terms of the ontology\n"
    yield f"The namespace is `{KM}`, written `km:`. It is not registered: the"
    yield "service serves it at `/ontology`, from the files in [`ontology/`](../ontology)."
    for title, kind in _KINDS.items():
        yield f"\n## {title}\n\n| Term | Definition |\n|---|---|"
        for iri in sorted(found.instances(kind)):
            if iri.startswith(KM):
                [definition] = found.texts(iri, "skos:definition")
                yield f"| `km:{iri.removeprefix(KM)}` | {definition} |"


def pages() -> dict[Path, str]:
    """Return the text of each generated page."""
    made = {"commands.md": command_page(), "terms.md": term_page()}
    return {Path(__file__).with_name(name): "\n".join(made[name]) + "\n" for name in made}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")

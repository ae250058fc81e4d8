"""The command groups for ontologies and links."""

import typer

from kmgraph.cli import links, ontologies

app = typer.Typer()
app.add_typer(ontologies.app, name="ontology")
app.add_typer(links.app, name="link")

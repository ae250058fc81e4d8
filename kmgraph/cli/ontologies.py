"""The `ontology` commands."""

from collections.abc import Iterable
from typing import Annotated

import typer

import kmgraph
from kmgraph.cli import console
from kmgraph.cli.links import print_links
from kmgraph.cli.options import Json, Replace, Sheet, base_of, reported
from kmgraph.model.names import listed
lazy from kmgraph.operations.linking.terms import ListedTerm

app = typer.Typer(help="Load, browse and check ontologies.", no_args_is_help=True)

Name = Annotated[
    str | None, typer.Argument(metavar="ONTOLOGY", help="Needed if the base has several.")
]
Branch = Annotated[str | None, typer.Option(metavar="NAME", help="Only this term's branch.")]
Depth = Annotated[int | None, typer.Option(metavar="N", help="Levels. Default: as many as fit.")]

_MOST_SHOWN = 10


@app.command()
def add(
    context: typer.Context,
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE...", help="Files, or the shipped isa95 or iof-alignment."),
    ],
    name: Annotated[str | None, typer.Option(help="What to call it. Default: as its file.")] = None,
    replace: Replace = False,
    json: Json = False,
) -> None:
    """Load OWL, SKOS or a taxonomy in a sheet. Imports are never fetched.

    Example: kmgraph ontology add isa95
    """
    found = kmgraph.ontology_add(
        base_of(context), files, name=name, replace=replace, progress=console.progress
    )
    if not reported(found, json):
        for row in found.ontologies:
            terms = f"{row.terms:,} term{'s' * (row.terms != 1)}"
            console.say(f"{row.name} {row.status}: {terms}, {row.triples:,} triples.")
    missing = (f"{u.importer} imports <{u.iri}>, not loaded. {u.reason}" for u in found.unresolved)
    console.notice(*missing, *found.notices)


@app.command("list")
def list_(context: typer.Context, json: Json = False) -> None:
    """List the loaded ontologies.

    Example: kmgraph ontology list
    """
    if reported(found := kmgraph.ontology_list(base_of(context)), json):
        return
    if not found:
        console.notice("The base has no ontology. Try: kmgraph ontology add isa95")
        return
    rows = ([row.name, row.terms, row.triples, row.links, row.title or row.iri] for row in found)
    console.table(["Ontology", "Terms", "Triples", "Links", "Title"], rows)
    console.notice(*(f"{r.name} imports <{i}>, not loaded." for r in found for i in r.unresolved))


@app.command()
def remove(
    context: typer.Context,
    names: Annotated[list[str], typer.Argument(metavar="ONTOLOGY...")],
    json: Json = False,
) -> None:
    """Move ontologies to the history. Links to their terms stay.

    Example: kmgraph ontology remove isa95
    """
    if not reported(outcomes := kmgraph.ontology_remove(base_of(context), names), json):
        console.say(*(f"Removed. To undo: kmgraph recover {row.name}" for row in outcomes))


@app.command()
def search(
    context: typer.Context,
    words: Annotated[list[str], typer.Argument(metavar="TEXT...")],
    ontology: Annotated[str | None, typer.Option(metavar="NAME", help="Only this one.")] = None,
    top: Annotated[int, typer.Option(metavar="K", help="How many to list.")] = 20,
    json: Json = False,
) -> None:
    """Find terms by label in any language, synonym, local name or definition.

    Example: kmgraph ontology search recipe
    """
    found = kmgraph.ontology_search(base_of(context), " ".join(words), ontology=ontology, top=top)
    if not reported(found, json):
        if found:
            console.table(["Term", "In", "IRI"], ([t.title, t.ontology, t.iri] for t in found))
        else:
            console.notice("No term has those words.")


@app.command()
def tree(
    context: typer.Context,
    ontology: Name = None,
    term: Branch = None,
    depth: Depth = None,
    json: Json = False,
) -> None:
    """Print an ontology's terms as a tree.

    Example: kmgraph ontology tree isa95 --depth 2
    """
    rows = kmgraph.ontology_tree(base_of(context), ontology, term=term, depth=depth)
    if not reported(rows, json):
        for row, after in zip(rows, [*(row.depth for row in rows[1:]), 0], strict=False):
            folded = f" (+{row.narrower})" if row.narrower and after <= row.depth else ""
            console.say(_indented(row) + folded)


@app.command()
def term(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="TERM", help="A label, notation or IRI.")],
    json: Json = False,
) -> None:
    """Show a term, its links, and the functions and meshes that meet it.

    Example: kmgraph ontology term "Quality operations"
    """
    if reported(found := kmgraph.ontology_term(base_of(context), name), json):
        return
    console.say(f"{found.term.title} <{found.term.iri}>", *(t.text for t in found.definitions))
    words = (text.text for text in found.labels + found.synonyms)
    _say("Also called", (word for word in words if word != found.term.name))
    _say("Broader", (term.name for term in found.broader))
    _say("Narrower", (term.name for term in found.narrower))
    _say("Met by", (provider.function for provider in found.functions))
    _say("Best meshes", (f"{row.mesh} {row.score:.2f}" for row in found.meshes[:_MOST_SHOWN]))
    if found.links:
        print_links(found.links)


@app.command("map")
def map_(
    context: typer.Context,
    ontology: Name = None,
    term: Branch = None,
    meshes: Annotated[
        list[str] | None, typer.Option("--mesh", metavar="NAME", help="A column. Repeatable.")
    ] = None,
    depth: Depth = None,
    top: Annotated[int, typer.Option(metavar="K", help="Or else this many best meshes.")] = 15,
    output: Sheet = None,
    json: Json = False,
) -> None:
    """Show which meshes cover each branch of an ontology, and what none covers.

    Example: kmgraph ontology map isa95 --top 5
    """
    found = kmgraph.ontology_map(
        base_of(context), ontology, term=term, meshes=meshes or (), depth=depth, top=top
    )
    if reported(found, json, output):
        return
    rows = (
        [_indented(row.term), row.meshes]
        + ["?" if score is None else f"{score:.2f}" if score else "-" for score in row.scores]
        for row in found.branches
    )
    console.table(["Term", "Meshes", *found.meshes], rows)
    console.say("", f"Some mesh covers {found.covered:,} of {found.terms:,} terms.")
    _say("None covers", (term.name for term in found.uncovered))


@app.command()
def check(
    context: typer.Context,
    seconds: Annotated[
        float,
        typer.Option("--timeout", metavar="SECONDS", min=0.01, max=1e6, help="The time limit."),
    ] = 300,
    json: Json = False,
) -> None:
    """Look for contradictions among the ontologies and links, and exit with 1 if there are any.

    This runs the HermiT reasoner, which needs Java.

    Example: kmgraph ontology check --timeout 60
    """
    bounds = kmgraph.Bounds(seconds)
    found = kmgraph.ontology_check(base_of(context), bounds=bounds, progress=console.progress)
    if not reported(found, json):
        console.say(found.verdict, *(f"  {end.name} <{end.iri}>" for end in found.unsatisfiable))
        if found.suspects:
            console.say("", "Look at these links:")
            print_links(found.suspects)
    console.notice(*found.notices)
    raise typer.Exit(int(not found.consistent or bool(found.unsatisfiable)))


def _indented(term: ListedTerm) -> str:
    return "  " * term.depth + term.title


def _say(heading: str, names: Iterable[str]) -> None:
    if found := list(names):
        console.say(f"{heading}: {listed(found, _MOST_SHOWN)}")

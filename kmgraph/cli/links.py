"""The `link` commands."""

import getpass
from collections.abc import Iterable
from contextlib import suppress
from enum import StrEnum
from typing import Annotated

import typer

import kmgraph
from kmgraph.cli import console
from kmgraph.cli.options import Json, Sheet, base_of, reported, wrote
lazy from kmgraph.operations.linking.links import LinkChange, ListedLink

app = typer.Typer(help="Link functions to terms and to each other.", no_args_is_help=True)


class Relation(StrEnum):
    """How the second end stands to the first."""

    exact = "exact"
    close = "close"
    broader = "broader"
    narrower = "narrower"
    related = "related"


class Status(StrEnum):
    """How far a link has come."""

    suggested = "suggested"
    confirmed = "confirmed"
    rejected = "rejected"


Subject = Annotated[
    str, typer.Argument(metavar="FROM", help='A function, mesh, point ("Mesh > label") or term.')
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the effect, and store nothing.")]
Only = Annotated[Status | None, typer.Option(help="Only these links.")]

_MOST_SHOWN = 20


@app.command()
def add(
    context: typer.Context,
    subject: Subject,
    object: Annotated[str, typer.Argument(metavar="TO", help="A term, a function or any IRI.")],
    relation: Annotated[
        Relation, typer.Option(help="With broader, FROM falls under TO.")
    ] = Relation.exact,
    status: Annotated[
        Status, typer.Option(help="A rejected pair is not suggested again.")
    ] = Status.confirmed,
    author: Annotated[
        str, typer.Option(envvar="KMGRAPH_AUTHOR", metavar="NAME", help="Default: your login.")
    ] = "",
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why.")] = "",
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Confirm a link, or reject it. Functions that exact links join count as one.

    Example: kmgraph link add "Purchase audit" https://example.org/InvoiceCheck
    """
    with suppress(KeyError, OSError):
        author = author or getpass.getuser()
    change = kmgraph.link_add(
        base_of(context),
        subject,
        object,
        relation=relation.value,
        status=status.value,
        author=author,
        reason=reason,
        dry_run=dry_run,
    )
    _report(change, json)


@app.command("list")
def list_(
    context: typer.Context,
    of: Annotated[
        str | None, typer.Argument(metavar="NAME", help="Only this function, mesh or term.")
    ] = None,
    status: Only = None,
    json: Json = False,
) -> None:
    """List the links, with who made them, when and why.

    Example: kmgraph link list --status confirmed
    """
    found = kmgraph.link_list(base_of(context), of, status=status.value if status else None)
    if not reported(found, json):
        if found:
            print_links(found)
        else:
            console.notice("There are no such links. Try: kmgraph link suggest")


@app.command()
def remove(
    context: typer.Context,
    subject: Subject,
    object: Annotated[
        str | None, typer.Argument(metavar="TO", help="The other end. Default: every one.")
    ] = None,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Remove a link. The results are again as they were without it.

    Example: kmgraph link remove "Purchase audit" https://example.org/InvoiceCheck
    """
    _report(kmgraph.link_remove(base_of(context), subject, object, dry_run=dry_run), json)


@app.command()
def suggest(
    context: typer.Context,
    ontology: Annotated[
        str | None, typer.Argument(help="Default: all ontologies, and the other functions.")
    ] = None,
    source: Annotated[
        str | None, typer.Option(metavar="ONTOLOGY", help="Match its terms, not the functions.")
    ] = None,
    duplicates: Annotated[
        bool, typer.Option("--duplicates", help="Only near-duplicate functions.")
    ] = False,
    top: Annotated[int, typer.Option(metavar="K", help="Candidates for each.")] = 5,
    threshold: Annotated[float, typer.Option(metavar="X", help="The least score.")] = 0.4,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help='An embedding model: a hub name, a folder or "default".'),
    ] = None,
    output: Sheet = None,
    json: Json = False,
) -> None:
    """Rank the links that are worth a look. Nothing is stored.

    Example: kmgraph link suggest --duplicates
    """
    found = kmgraph.link_suggest(
        base_of(context),
        ontology,
        source=source,
        duplicates=duplicates,
        top=top,
        threshold=threshold,
        model=model,
        progress=console.progress,
    )
    if reported(found, json, output):
        return
    if found.suggestions:
        header, rows = found.table()
        console.table(header[:6], (row[:6] for row in rows))
    else:
        console.notice("There is nothing to suggest. A lower --threshold or a --model finds more.")


@app.command("import")
def import_(
    context: typer.Context,
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="SSSOM TSV.")],
    confirm: Annotated[
        bool, typer.Option("--confirm", help="Also confirm what no person curated.")
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite the base's own decisions.")
    ] = False,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Read links from SSSOM files.

    Example: kmgraph link import links.sssom.tsv --dry-run
    """
    base = base_of(context)
    change = kmgraph.link_import(base, files, confirm=confirm, replace=replace, dry_run=dry_run)
    _report(change, json)


@app.command()
def export(
    context: typer.Context,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE", help="A .tsv file. Default: print it."),
    ] = None,
    status: Only = None,
    json: Json = False,
) -> None:
    """Write the links as SSSOM TSV.

    Example: kmgraph link export --output links.sssom.tsv
    """
    file = kmgraph.link_export(
        base_of(context), status=status.value if status else None, output=output
    )
    if output is not None:
        wrote(file, output, json)
    elif json:
        console.emit_json({"name": file.name, "content": file.content.decode()})
    else:
        console.emit(file.content)


def print_links(links: Iterable[ListedLink]) -> None:
    """Print links as a table."""
    rows = (
        [k.subject.name, k.relation, k.object.name, k.status, k.author, k.time[:10], k.reason]
        for k in links
    )
    console.table(["From", "Relation", "To", "Status", "By", "On", "Why"], rows)


def _report(change: LinkChange, as_json: bool) -> None:
    if not reported(change, as_json):
        for links, verb in ((change.stored, ""), (change.removed, "removed")):
            for k in links[:_MOST_SHOWN]:
                start = f"{'to be ' * change.dry_run}{verb or k.status}".capitalize()
                console.say(f'{start}: "{k.subject.name}" {k.phrase} "{k.object.name}".')
            console.say(*[f"And {len(links) - _MOST_SHOWN:,} more."] * (len(links) > _MOST_SHOWN))
        would, no_longer = ("would", "would no longer") if change.dry_run else ("now", "no longer")
        console.say(*(f"{m.names} {would} count as one function. {m.reach}" for m in change.merged))
        console.say(*(f"{merge.names} {no_longer} all count as one." for merge in change.parted))
        if change.dry_run:
            console.say("No functions would merge. " * (not change.merged) + "Nothing was stored.")
    console.notice(*change.notices)

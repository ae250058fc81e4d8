"""Commands that learn from past cases: key questions, similar cases and estimates."""

from typing import Annotated, Any

import typer

import kmgraph
from kmgraph.cli import console
from kmgraph.cli.learning import By, Description, Given, Table, option
from kmgraph.cli.options import Json, Options, Sheet, base_of, reads_sheets, reported
lazy from kmgraph.operations.precedents.analogues import Precedent
lazy from kmgraph.operations.precedents.estimating import Estimated, Estimation
lazy from kmgraph.operations.precedents.questionnaire import Questionnaire
lazy from kmgraph.operations.values import figure

app = typer.Typer()

_MOST_RULES = 20


@app.command()
@reads_sheets
def cases(
    context: typer.Context,
    options: Options,
    table: Table = None,
    given: Given = None,
    decisions: Annotated[
        list[str] | None,
        typer.Option(
            "--decision", metavar="COLUMN", help="An outcome. By default the last. Repeatable."
        ),
    ] = None,
    top: Annotated[int, typer.Option(metavar="K", min=1, help="How many cases to list.")] = 5,
    weighting: Annotated[str, option("WAY", "reduct, literal, shapley or equal.")] = "reduct",
    cutting: Annotated[str | None, option("WAY", "gaps or classes. By default by size.")] = None,
    everywhere: Annotated[
        bool, typer.Option("--everywhere", help="Score every case, without the index.")
    ] = False,
    output: Sheet = None,
    json: Json = False,
) -> None:
    """Ask the few questions that lead to a class, or find the past cases most like a new one.

    Example: kmgraph cases --given "Measure management=0.2" --given "Production monitoring=0.9"
    """
    ways: dict[str, Any] = {"weighting": weighting, "cutting": cutting}
    found = kmgraph.cases(
        base_of(context),
        table,
        given=given or (),
        decisions=decisions or (),
        top=top,
        **ways,
        everywhere=everywhere,
        options=options,
        progress=console.progress,
    )
    if not reported(found, json, output):
        console.say(found.summary, "")
        if found.questionnaire:
            _print_questionnaire(found.questionnaire)
        else:
            rows = ([f.name, f.weight, found.role(f.name)] for f in found.factors)
            console.table(["Column", "Weight", "Role"], rows)
            console.say("")
            if found.matches:
                _print_precedents(found.matches, found.given)
            else:
                console.say("Describe a new case with --given NAME=VALUE to find the most similar.")
    console.notice(*found.notices)


@app.command()
@reads_sheets
def estimate(
    context: typer.Context,
    options: Options,
    table: Table = None,
    attribute: Annotated[
        str | None,
        typer.Option("--attribute", "--column", metavar="NAME", help="By default the cost."),
    ] = None,
    given: Given = None,
    target: Annotated[
        str | None, typer.Option("--target-file", metavar="FILE", help="Estimate for this target.")
    ] = None,
    saved: Annotated[str | None, option("NAME", "For a saved target.")] = None,
    like: Annotated[str | None, option("MESH", "For a mesh, from the others.")] = None,
    combination: Annotated[str | None, option("EXPRESSION", 'For one such as "W4 + W8".')] = None,
    by: By = Description.module,
    model: Annotated[
        str | None,
        option("NAME", "Such as shannon-tree. By default the data decides."),
    ] = None,
    seed: Annotated[int, option("S", "The same seed, the same trials.")] = 0,
    output: Sheet = None,
    json: Json = False,
) -> None:
    """Estimate a cost or an effort from the meshes that have one, or from a table of past cases.

    Example: kmgraph estimate --saved "Example target"
    """
    ways: dict[str, Any] = {"by": by.value, "model": model}
    found = kmgraph.estimate(
        base_of(context),
        table,
        attribute=attribute,
        given=given or (),
        target=target,
        saved=saved,
        like=like,
        combination=combination,
        **ways,
        seed=seed,
        options=options,
        progress=console.progress,
    )
    if not reported(found, json, output):
        _print_estimation(found)
    console.notice(*found.notices)


def _print_questionnaire(found: Questionnaire) -> None:
    for number, question in enumerate(found.questions, 1):
        skipped = " (skipped)" * question.skipped
        console.say(f"{number}. How well must it do {question.function}?{skipped}")
        for at, choice in enumerate(question.choices):
            mark = "x" if at == question.chosen else " "
            console.say(f"   [{mark}] {choice.label}: {choice.span}")
    if best := found.leads_to:
        console.say(
            "",
            f"This leads to class {best.number}, whose reference is {best.reference}. It holds "
            f"{best.share:.0%} of the systems that {'fit' if found.exact else 'come nearest'}.",
            f'Rank all systems from there: kmgraph select --like "{best.reference}"',
        )
    if found.ask_next:
        console.say("", f'Answer next with a level from 0 to 1: --given "{found.ask_next}=0.9"')


def _print_precedents(matches: tuple[Precedent, ...], given: dict[str, Any]) -> None:
    """Print the new case and the past ones side by side, with each value's likeness."""
    rows = [["Similarity", "", *(f"{match.similarity:.4f}" for match in matches)]]
    for at, (name, value) in enumerate(given.items()):
        reasons = (match.reasons[at] for match in matches)
        cells = (f"{figure(r.value, 6)} ({r.likeness or 0:.0%})" for r in reasons)
        rows.append([name, figure(value, 6), *cells])
    for name in matches[0].outcome:
        rows.append([name, "", *(figure(match.outcome[name], 12) for match in matches)])
    console.table(["", "New", *(match.name for match in matches)], rows)


def _print_estimation(found: Estimation) -> None:
    if len(found.estimates) == 1:
        _print_estimate(found, found.estimates[0])
    elif found.estimates and not found.declined:
        header, rows = found.table()
        console.table(header, ([figure(cell) for cell in row] for row in rows))
        console.say("")
    elif found.rules:
        console.say(*(rule.text for rule in found.rules[:_MOST_RULES]))
        more = len(found.rules) - _MOST_RULES
        console.say(*[f"--json has {more:,} more rules."] * (more > 0), "")
    console.say(found.summary)


def _print_estimate(found: Estimation, own: Estimated) -> None:
    if own.rule:
        value, low, high = (figure(number, 3) for number in (own.value, own.low, own.high))
        console.say(
            f"{own.name}: {found.attribute} of about {value} {found.unit}".rstrip()
            + f", likely from {low} to {high}.",
            f"{'Rule' if found.rules_decide else 'Rule of thumb'}: {own.rule.text}",
        )
    console.say(*own.remarks, "")
    rows = ([m.name, m.similarity, figure(m.outcome[found.attribute], 12)] for m in own.analogues)
    console.table(["Analogue", "Similarity", found.attribute], rows)
    console.say("")

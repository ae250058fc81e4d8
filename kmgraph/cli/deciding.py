"""Commands that take a target: rank for it, explain, combine, report and keep it."""

from enum import StrEnum
from typing import Annotated, Any

import typer

import kmgraph
from kmgraph.cli import console, verdicts
from kmgraph.cli.content import Output, print_outcomes
from kmgraph.cli.options import (
    Given,
    Json,
    Measure,
    Replace,
    Sheet,
    base_of,
    reported,
    takes_target,
    wrote,
)

app = typer.Typer()

_SHOWN = 20


class Goal(StrEnum):
    """What a combination is best at."""

    coverage = "coverage"
    cost = "cost"


RankBy = Annotated[Measure | None, typer.Option(help="By default the target says.")]
Top = Annotated[int, typer.Option(metavar="K", min=1, help="How many of the best to explain.")]
Named = Annotated[
    list[str] | None, typer.Option("--mesh", metavar="MESH", help="Explain this one. Repeatable.")
]
Seed = Annotated[int, typer.Option(metavar="S", help="The same seed, the same trials.")]
AtMost = Annotated[int | None, typer.Option(metavar="K", min=0, help="How many meshes to get.")]
Budget = Annotated[float | None, typer.Option(metavar="N", help="The most that they may cost.")]
Owned = Annotated[
    list[str] | None, typer.Option(metavar="MESH", help="One that is there already. Repeatable.")
]
Aims = Annotated[Goal | None, typer.Option(help="Cover most, or meet the target at least cost.")]
Meets = Annotated[float, typer.Option(metavar="SHARE", help="The coverage that --goal cost needs.")]
Cost = Annotated[str, typer.Option(metavar="ATTRIBUTE", help="The attribute with the prices.")]


@app.command()
@takes_target
def select(
    context: typer.Context,
    given: Given,
    top: Annotated[
        int | None, typer.Option(metavar="K", min=1, help=f"How many to list. On screen: {_SHOWN}.")
    ] = None,
    rank_by: RankBy = None,
    output: Sheet = None,
    json: Json = False,
) -> None:
    """Rank all meshes for a target.

    Example: kmgraph select --saved "Example target" --top 5
    """
    found = kmgraph.select(
        base_of(context),
        **given,
        top=top if json or output else top or _SHOWN,
        rank_by=_value(rank_by),
        progress=console.progress,
    )
    if not reported(found, json, output):
        verdicts.print_selection(found)
    console.notice(*found.notices)


@app.command()
@takes_target
def explain(
    context: typer.Context,
    given: Given,
    meshes: Named = None,
    top: Top = 3,
    rank_by: RankBy = None,
    rounds: Annotated[int, typer.Option(metavar="N", help="How many trials to shake.")] = 500,
    spread: Annotated[
        float, typer.Option(metavar="SHARE", help="How far a trial moves weights and scores.")
    ] = 0.1,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Say why the winner wins, where each candidate falls short, and how firm that is.

    Example: kmgraph explain --saved "Example target" --top 1
    """
    found = kmgraph.explain(
        base_of(context),
        **given,
        meshes=meshes or (),
        top=top,
        rank_by=_value(rank_by),
        rounds=rounds,
        spread=spread,
        seed=seed,
        progress=console.progress,
    )
    if not reported(found, json):
        verdicts.print_explanation(found)
    console.notice(*found.selection.notices)


@app.command()
@takes_target
def combine(
    context: typer.Context,
    given: Given,
    at_most: AtMost = None,
    budget: Budget = None,
    owned: Owned = None,
    goal: Aims = Goal.coverage,
    meets: Meets = 1.0,
    cost: Cost = "cost",
    seconds: Annotated[float, typer.Option(metavar="S", help="When to stop searching.")] = 10.0,
    output: Sheet = None,
    json: Json = False,
) -> None:
    """Find the best set of meshes for a target, or the cheapest that meets it.

    Example: kmgraph combine --saved "Example target" --at-most 2
    """
    found = kmgraph.combine(
        base_of(context),
        **given,
        at_most=at_most,
        budget=budget,
        owned=owned or (),
        goal=_value(goal),
        meets=meets,
        cost=cost,
        seconds=seconds,
        progress=console.progress,
    )
    if not reported(found, json, output):
        verdicts.print_combination(found)
    console.notice(*found.notices)


@app.command()
@takes_target
def report(
    context: typer.Context,
    given: Given,
    output: Output,
    meshes: Named = None,
    top: Top = 3,
    rank_by: RankBy = None,
    seed: Seed = 0,
    at_most: AtMost = None,
    budget: Budget = None,
    owned: Owned = None,
    goal: Aims = None,
    meets: Meets = 1.0,
    cost: Cost = "cost",
    json: Json = False,
) -> None:
    """Write the decision as a printable report (.html) or a fit-gap workbook (.xlsx).

    Example: kmgraph report --saved "Example target" --at-most 2 --output decision.html
    """
    file = kmgraph.report(
        base_of(context),
        **given,
        meshes=meshes or (),
        top=top,
        rank_by=_value(rank_by),
        seed=seed,
        at_most=at_most,
        budget=budget,
        owned=owned or (),
        goal=_value(goal),
        meets=meets,
        cost=cost,
        output=output,
        progress=console.progress,
    )
    wrote(file, output, json)


@app.command("save-target")
@takes_target
def save_target(
    context: typer.Context,
    given: Given,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="By default its own.")
    ] = None,
    rank_by: RankBy = None,
    replace: Replace = False,
    json: Json = False,
) -> None:
    """Keep a target in the base, or copy a saved one.

    Example: kmgraph save-target --saved "Example target" --name Minimums --rank-by coverage
    """
    outcome = kmgraph.save_target(
        base_of(context), **given, name=name, rank_by=_value(rank_by), replace=replace
    )
    if not reported(outcome, json):
        print_outcomes([outcome])


@app.command()
def scenarios(
    context: typer.Context,
    targets: Annotated[
        list[str] | None, typer.Argument(metavar="TARGET", help="Saved targets. By default all.")
    ] = None,
    top: Annotated[int, typer.Option(metavar="K", min=1, help="How many of each to list.")] = 5,
    output: Sheet = None,
    json: Json = False,
) -> None:
    """Compare the rankings for several saved targets.

    Example: kmgraph scenarios --top 3
    """
    found = kmgraph.scenarios(base_of(context), targets or (), top=top)
    if not reported(found, json, output):
        console.table(*found.table())


def _value(choice: StrEnum | None) -> Any:
    return choice and choice.value

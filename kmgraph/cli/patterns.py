"""Commands that find patterns: the family tree, rules in words, and pooled ratings."""

from collections.abc import Iterator
from enum import StrEnum
from pathlib import PurePath
from typing import Annotated

import typer

import kmgraph
from kmgraph.cli import console
from kmgraph.cli.learning import By, Description, Given, Table, option
from kmgraph.cli.options import Json, Options, Sheet, base_of, reads_sheets, reported
lazy from kmgraph.formats.sheets import EXTENSIONS
lazy from kmgraph.model.names import listed
lazy from kmgraph.operations.patterns.branches import Branch, unfolded
lazy from kmgraph.operations.patterns.family_tree import FamilyTree
lazy from kmgraph.operations.patterns.terms import roughly
lazy from kmgraph.operations.patterns.word_rules import Rules

app = typer.Typer()

_TIPS = 40
_MOST_LISTED = 30


class Method(StrEnum):
    """The ways to grow a tree."""

    auto = "auto"
    exact = "exact"
    local = "local"
    average = "average"
    closure = "closure"
    fcmbp = "fcmbp"
    ep_fcmbp = "ep-fcmbp"


@app.command()
@reads_sheets
def hierarchy(
    context: typer.Context,
    options: Options,
    table: Table = None,
    matrix: Annotated[str | None, option("FILE", "A similarity matrix to use instead.")] = None,
    meshes: Annotated[list[str] | None, option("NAME", "Only it. Repeatable.", "--mesh")] = None,
    method: Annotated[Method, typer.Option(help="By default the best for the size.")] = Method.auto,
    cut: Annotated[float | None, option("LEVEL", "Group those this alike, from 0 to 1.")] = None,
    alike: Annotated[float, option("LEVEL", "The similarity of near-duplicates.")] = 0.95,
    seed: Annotated[int, option("S", "The same seed, the same tree.")] = 0,
    seconds: Annotated[float, option("N", "The time that the search may take.")] = 45.0,
    output: Sheet = None,
    json: Json = False,
) -> None:
    """Draw the family tree of the meshes, with its groups and near-duplicates.

    Example: kmgraph hierarchy --cut 0.7
    """
    found = kmgraph.hierarchy(
        base_of(context),
        table,
        matrix=matrix,
        meshes=meshes or (),
        method=method.value,
        cut=cut,
        alike=alike,
        seed=seed,
        seconds=seconds,
        options=options,
        progress=console.progress,
    )
    console.notice(*found.notices)
    if reported(found, json, output):
        return
    console.say(*_drawn(found, unfolded(found, _TIPS)), "", f"Groups at {found.cut:g}:")
    groups = sorted(enumerate(found.groups, 1), key=lambda group: -len(group[1]))[:_MOST_LISTED]
    rows = ([number, len(group), listed(group, 6)] for number, group in sorted(groups))
    console.table(["Group", "Size", "Members"], rows)
    pairs = found.near_duplicates
    console.say("", f"Near-duplicates, at {found.alike:g} or more:{'' if pairs else ' none'}")
    console.say(*(f"{p.similarity:.4f}  {p.first} and {p.second}" for p in pairs[:_MOST_LISTED]))
    console.say(
        "",
        f"Error: {found.error:.4f} (average linkage {found.average_error:.4f}, "
        f"transitive closure {found.closure_error:.4f})",
        found.verdict(),
    )
    if max(len(pairs), len(found.groups)) > _MOST_LISTED:
        console.notice(f"Each list shows at most {_MOST_LISTED}. --output or --json gives all.")


def _drawn(tree: FamilyTree, branch: Branch, first: str = "", rest: str = "") -> Iterator[str]:
    if branch.parts:
        yield f"{first}{branch.level:.3f}"
        yield from _drawn(tree, branch.parts[0], f"{rest}├ ", f"{rest}│ ")
        yield from _drawn(tree, branch.parts[1], f"{rest}└ ", f"{rest}  ")
    else:
        more = f" and {branch.size - 1:,} more, at {branch.level:.3f}" * (branch.size > 1)
        yield f"{first}{tree.meshes[branch.start]}{more}"


@app.command()
@reads_sheets
def rules(
    context: typer.Context,
    options: Options,
    table: Table = None,
    about: Annotated[list[str] | None, option("COLUMN", "Conclude only it. Repeatable.")] = None,
    given: Given = None,
    by: By = Description.module,
    words: Annotated[int, option("N", "The words for each column, from 2 to 5.")] = 3,
    levels: Annotated[int, option("N", "Each further level merges two words.")] = 1,
    conditions: Annotated[int, option("N", "The most conditions in a rule.")] = 2,
    support: Annotated[float, option("SHARE", "The least share of rows behind a rule.")] = 0.06,
    confidence: Annotated[float, option("SHARE", "How often a rule must hold.")] = 0.75,
    redundant: Annotated[
        bool, typer.Option("--redundant", help="Keep rules that a shorter one implies.")
    ] = False,
    top: Annotated[int, option("K", "How many rules to give.")] = 20,
    seed: Annotated[int | None, option("S", "Let chance decide borderline words.")] = None,
    output: Sheet = None,
    json: Json = False,
) -> None:
    """Describe modules and attributes in words, and find the rules among them.

    Example: kmgraph rules --given "Production management=strong"
    """
    found = kmgraph.rules(
        base_of(context),
        table,
        about=about or (),
        given=given or (),
        by=by.value,
        words=words,
        levels=levels,
        conditions=conditions,
        support=support,
        confidence=confidence,
        redundant=redundant,
        top=top,
        seed=seed,
        options=options,
        progress=console.progress,
    )
    console.notice(*found.notices)
    if not reported(found, json, output):
        (_say_predictions if given else _say_rules)(found)


def _say_rules(found: Rules) -> None:
    for rule in found.rules:
        console.say(
            rule.text,
            f"    holds for {rule.count:,} of {rule.covered:,}; support {rule.support:.0%}, "
            f"confidence {rule.confidence:.0%}, lift {rule.lift:.2f}"
            + (f"; caution: {rule.caution}" if rule.caution else ""),
        )
    none = "No rule holds. Try a lower --confidence or --support, or --words 2."
    some = f"\nThese are the strongest {len(found.rules):,} of {found.found:,} rules."
    console.say(some if found.rules else none, "")
    used = {part.column for rule in found.rules for part in (*rule.conditions, rule.conclusion)}
    rows = (
        [scale.column, term.word, term.meaning(), term.count]
        for scale in found.scales
        for term in scale.terms
        if term.span and (scale.column in used or len(found.scales) <= _MOST_LISTED)
    )
    console.table(["Column", "Word", "Means", "Rows"], rows)


def _say_predictions(found: Rules) -> None:
    for answer in found.predictions:
        value = "" if answer.value is None else f", about {roughly(answer.value)}"
        console.say(f"{answer.column}: {answer.word or 'no rule applies'}{value}")
        for rule in answer.rules:
            caution = f"; caution: {rule.caution}" if rule.caution else ""
            console.say(f"    {rule.text} ({rule.count:,} of {rule.covered:,}{caution})")


@app.command()
@reads_sheets
def rate(
    context: typer.Context,
    options: Options,
    ratings: Annotated[
        list[str],
        typer.Argument(
            metavar="TABLE | RATING...",
            help='A sheet with functions down and evaluators across, or "Stock: 0.6 good 80%".',
        ),
    ],
    name: Annotated[str, option("NAME", "The system that was rated.", "--name")] = "Rated system",
    output: Sheet = None,
    json: Json = False,
) -> None:
    """Turn several evaluators' ratings into perfections, and show where they disagree.

    Example: kmgraph rate "Stock: 0.6 good 80%" --name Acme --output acme.csv
    """
    is_file = len(ratings) == 1 and PurePath(ratings[0]).suffix[1:].lower() in EXTENSIONS
    found = kmgraph.rate(
        base_of(context),
        ratings[0] if is_file else None,
        ratings=() if is_file else ratings,
        name=name,
        options=options,
        progress=console.progress,
    )
    console.notice(*found.notices)
    if not reported(found, json, output):
        rows = (
            [r.function, r.perfection, r.grade, r.disagreement, r.verdict] for r in found.functions
        )
        console.table(["Function", "Perfection", "Grade", "Disagreement", ""], rows)

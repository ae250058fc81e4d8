"""Selections, explanations and combinations as text."""

from collections.abc import Sequence

from kmgraph.cli import console
lazy from kmgraph.model.attributes import shown
lazy from kmgraph.model.names import listed
lazy from kmgraph.operations import wording
lazy from kmgraph.operations.combining import Combination
lazy from kmgraph.operations.explaining import Explanation
lazy from kmgraph.operations.gaps import Candidate
lazy from kmgraph.operations.selecting import MEANINGS, Selection
lazy from kmgraph.operations.standings import Gap


def print_selection(found: Selection) -> None:
    """Print the ranking, and the guided path."""
    _print_ranking(found)
    _print_links(found.gaps)
    if not (path := found.guided_path):
        console.notice("This base is large: run `kmgraph cluster` to get the guided path too.")
        return
    end = path.members[0]
    verdict = "which is the best of all" if path.agrees else f"which is only number {end.rank}"
    console.say(
        "",
        f"Guided path: the best reference mesh is {path.references[0].mesh}. "
        f"The best in its class is {end.mesh}, {verdict}.",
    )


def print_explanation(found: Explanation) -> None:
    """Print the ranking, the findings, and each candidate's gaps."""
    _print_ranking(found.selection)
    if prices := found.prices:
        each = (f"{mesh} {shown(price)}" for mesh, price in prices.of.items())
        console.say("", f"{wording.price_title(prices.attribute)}: {'; '.join(each)}")
    console.say("", *wording.findings(found))
    for candidate in found.candidates:
        _print_candidate(candidate, found.target.rank_by)
    tried = found.robustness
    lists = {
        "Met by no system": [
            f"{u.function}: {u.level:.4g} asked, {u.best:.4g} on offer" for u in found.unmet
        ],
        "Questions for the vendors": [asked.question for asked in found.questions],
        "Weights that change the winner": list(map(wording.weight_change, tried.changes)),
        f"Trials won (seed {tried.seed})": [f"{w.mesh}: {w.share:.1%}" for w in tried.wins],
    }
    for title, lines in lists.items():
        if lines:
            console.say("", f"{title}:", *(f"  {line}" for line in lines))


def print_combination(found: Combination) -> None:
    """Print the set, its proof, and who supplies what."""
    cost = "" if found.cost is None else f", {found.cost_attribute} {shown(found.cost)}"
    chosen = " + ".join(found.meshes) or "Nothing to add"
    console.say(f"{wording.conditions(found)}:", f"{chosen}: coverage {found.coverage:.4f}{cost}")
    console.say(*wording.shortcomings(found), "")
    console.table(*found.table())


def _print_ranking(found: Selection) -> None:
    measure = f"{found.rank_by} ({MEANINGS[found.rank_by]})"
    best = "Best" if found.qualified else "None qualifies. Highest"
    console.say(f"{best} of {found.meshes} by {measure}: {found.ranking[0].mesh}", "")
    header, cells = found.table()
    rows = list(cells)
    used = [at for at in range(len(header)) if at < 4 or any(row[at] for row in rows)]
    console.table([header[at] for at in used], ([row[at] for at in used] for row in rows))
    if misses := found.nearest_misses:
        console.say(
            "", "Nearest misses:", *(f"  {row.mesh}: {wording.faults(row)}" for row in misses)
        )


def _print_links(gaps: Sequence[Gap]) -> None:
    if lines := [f"{gap.function}: {gap.link}" for gap in gaps if gap.link]:
        console.say("", *lines)


def _print_candidate(candidate: Candidate, measure: str) -> None:
    result, part = candidate.result, f"Part of {measure}"
    console.say("", f"{result.rank}. {result.mesh}", "")
    console.table(
        ["Module", "Requirements", "Met", "Covered", part, "Lost"],
        (
            [m.module, m.requirements, m.met, m.covered, getattr(m.part, measure), m.part.lost]
            for m in candidate.modules
        ),
    )
    console.say("")
    console.table(
        ["Function", "Level", "Has", "Status", part, "Lost"],
        (
            [g.function, g.level, g.perfection, g.status, getattr(g.part, measure), g.part.lost]
            for g in candidate.requirements
        ),
    )
    _print_links(candidate.requirements)
    if result.unassessed:
        span = f"{result.coverage:.4f} to {candidate.highest_coverage:.4f}"
        console.say("", f"Coverage once all is assessed: from {span}.")
    if extras := [extra.function for extra in candidate.extras]:
        console.say("", f"Beyond the target: {listed(extras, 10)}.")

"""A decision's findings as sentences, which the terminal, pages and workbook share."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

from kmgraph.model.attributes import shown
from kmgraph.model.names import listed
from kmgraph.operations.combining import Combination
from kmgraph.operations.explaining import Explanation
from kmgraph.operations.robustness import WeightChange
from kmgraph.operations.standings import Ranked


def findings(found: Explanation) -> list[str]:
    """Return what a reader in a hurry should know, most important first."""
    sentences = why_first(found), _firmness(found), _unknowns(found), _unmet(found)
    return [sentence for sentence in sentences if sentence]


def faults(row: Ranked) -> str:
    """Say why a mesh does not qualify, or nothing if it does."""
    missed = row.missed_must_haves
    must = f"misses the must-have{'s' * (len(missed) > 1)} {listed(missed)}"
    return "; ".join([must] * bool(missed) + list(row.broken_limits))


def why_first(found: Explanation) -> str:
    """Say why the first mesh beats the second."""
    if not (lead := found.lead):
        return ""
    first, second, measure = lead.first.mesh, lead.second.mesh, found.target.rank_by
    if lead.reason == "qualifies":
        return f"{first} is the only one that qualifies. Next is {second}: {faults(lead.second)}."
    if lead.reason == "name":
        return f"{first} and {second} are level on both measures."
    if lead.reason == "other measure":
        other = "coverage" if measure == "fit" else "fit"
        return f"{first} and {second} are level on {measure}, and {first} has the better {other}."
    edges = lead.modules if len(found.candidates[0].modules) > 1 else lead.requirements
    ahead = [edge.name for edge in edges if edge.lead > 0][:2]
    behind = [edge.name for edge in edges[::-1] if edge.lead < 0][:2]
    return (
        f"{first} leads {second} by {lead.margin:.4f} in {measure}"
        + (f", above all in {listed(ahead)}." if ahead else ".")
        + (f" {second} does better in {listed(behind)}." if behind else "")
    )


def links_used(found: Explanation) -> dict[tuple[str, str], list[str]]:
    """Return each requirement and sentence on a link, with the candidates that it holds for."""
    used: dict[tuple[str, str], list[str]] = {}
    for candidate in found.candidates:
        for gap in candidate.requirements:
            if gap.link:
                used.setdefault((gap.function, gap.link), []).append(candidate.result.mesh)
    return used


def price_title(attribute: str) -> str:
    """Return an attribute's name as a heading."""
    return attribute[:1].upper() + attribute[1:]


def conditions(found: Combination) -> str:
    """Say what kind of set a combination is, and within which bounds it was sought."""
    kind = "The cheapest set" if found.goal == "cost" else "The best set"
    said = kind if found.feasible else "The nearest miss"
    if found.at_most is not None:
        said += f" of at most {found.at_most:,} system{'s' * (found.at_most != 1)}"
    if found.budget is not None:
        said += f", within {shown(found.budget)}"
    owned = [member.mesh for member in found.members if member.owned]
    return f"{said}, to add to {listed(owned, 5)}" if owned else said


def shortcomings(found: Combination) -> list[str]:
    """Say how sure a combination is, what it leaves open, and what it makes needless."""
    gaps = [s.function for s in found.supplies if s.status not in ("met", "exceeded")]
    gaps = [function for function in gaps if function not in found.missed]
    sentences = [
        (found.missed, f"It does not meet {listed(found.missed, 5)}."),
        (gaps, f"It{' also' * bool(found.missed)} leaves a gap in {listed(gaps, 5)}."),
        (found.retirable, f"{listed(found.retirable, 10)} could be retired with no loss."),
    ]
    return [found.verdict, *(sentence for names, sentence in sentences if names)]


def tipping_weight(change: WeightChange) -> str:
    """Return the new weight in four digits, rounded so that typing them makes the change."""
    rounding = ROUND_CEILING if change.change > 0 else ROUND_FLOOR
    return f"{Context(4, rounding).plus(Decimal(change.weight)).normalize():f}"


def weight_change(change: WeightChange) -> str:
    """Say what one change of weight is, and what it does."""
    others = listed([f"{module.module} to {module.weight:.4g}" for module in change.enclosing])
    return (
        f"{change.winner} wins if the weight of {change.name} "
        f"{'rises' if change.change > 0 else 'falls'} from {change.current:.4g} to "
        f"{tipping_weight(change)}{f', taking {others}' if others else ''}."
    )


def _firmness(found: Explanation) -> str:
    if not found.lead:
        return ""
    tried, best = found.robustness, found.lead.first.mesh
    share = next((wins.share for wins in tried.wins if wins.mesh == best), 0.0)
    shaken = (
        f"With each function’s weight and score varied by up to {tried.spread:.0%}, "
        f"{best} wins {round(share * tried.rounds):,} of {tried.rounds:,} trials."
    )
    if not tried.changes:
        return f"{shaken} No change of a single weight unseats it."
    return f"{shaken} {weight_change(tried.changes[0])}"


def _unknowns(found: Explanation) -> str:
    if found.challengers:
        count = found.open_questions
        return (
            f"What is not assessed could still make {listed(found.challengers)} win. "
            f"{count:,} question{'s' * (count != 1)} to the vendors would settle it."
        )
    if any(row.unassessed for row in found.selection.ranking):
        return "Nothing that is still unassessed could change the winner."
    return ""


def _unmet(found: Explanation) -> str:
    names = [unmet.function for unmet in found.unmet]
    return f"No system reaches the level asked in {listed(names)}." if names else ""

"""The case for a choice: each candidate's gaps, what is still unknown, and how firm it all is."""

from collections.abc import Sequence
from dataclasses import dataclass

from kmgraph.errors import LimitError
from kmgraph.formats.sheets import SheetOptions
from kmgraph.knowledge_base import KnowledgeBase
from kmgraph.model.scorecard import Measure
from kmgraph.model.target import Target
from kmgraph.numeric import sensitivity
from kmgraph.operations import gaps
from kmgraph.operations.gaps import Candidate, Lead, Unmet
from kmgraph.operations.importing import NO_OPTIONS
from kmgraph.operations.prices import Prices, prices_of
from kmgraph.operations.robustness import Robustness, robustness_of
from kmgraph.operations.selecting import Selection, selection_from
from kmgraph.operations.standings import Standings, check_not_empty
from kmgraph.operations.targeting import TargetSource, aim_at
from kmgraph.progress import Progress, silent

ROUNDS, SPREAD, CANDIDATES = 500, 0.1, 3

_LISTED = 20
_MOST_CANDIDATES, _MOST_LINES = 1_000, 2_000_000


@dataclass(frozen=True, slots=True)
class VendorQuestion:
    """A requirement that was not assessed for a mesh, and could bear on the winner.

    `swing` is the most that the answer adds to the mesh's score. It is `decisive` if this one
    answer could change the winner.
    """

    mesh: str
    function: str
    level: float
    must: bool
    swing: float
    decisive: bool
    question: str


@dataclass(frozen=True)
class Explanation:
    """A selection with its reasons. `target` is the target in the base's own names.

    `lead` says why the first beats the second. `unmet` has the requirements that no mesh meets.
    `challengers` could still win once all is assessed, and `questions` are the most telling of
    the `open_questions` that would settle it. `prices` are those of the ranking's meshes.
    """

    target: Target
    selection: Selection
    candidates: tuple[Candidate, ...]
    lead: Lead | None
    unmet: tuple[Unmet, ...]
    challengers: tuple[str, ...]
    questions: tuple[VendorQuestion, ...]
    open_questions: int
    robustness: Robustness
    prices: Prices | None


def explain(
    base: KnowledgeBase,
    target: TargetSource = None,
    *,
    saved: str | None = None,
    like: str | None = None,
    meshes: Sequence[str] = (),
    top: int = CANDIDATES,
    rank_by: Measure | None = None,
    rounds: int = ROUNDS,
    spread: float = SPREAD,
    seed: int = 0,
    options: SheetOptions = NO_OPTIONS,
    progress: Progress = silent,
) -> Explanation:
    """Rank as `select` does, and explain the `top` candidates, or else the `meshes` named.

    The winner is tried in so many `rounds`, each with all weights and perfections moved at random
    by up to `spread` times their value. The same `seed` gives the same result.
    """
    snapshot = check_not_empty(base.snapshot())
    aim = aim_at(snapshot, target, saved=saved, like=like, rank_by=rank_by, options=options)
    return explanation_of(Standings(snapshot, aim), meshes, top, rounds, spread, seed, progress)


def explanation_of(
    standings: Standings,
    meshes: Sequence[str] = (),
    top: int = CANDIDATES,
    rounds: int = ROUNDS,
    spread: float = SPREAD,
    seed: int = 0,
    progress: Progress = silent,
) -> Explanation:
    """Explain some standings. See `explain`."""
    snapshot, target, names = standings.snapshot, standings.aim.target, standings.names
    selection = selection_from(standings, max(top, _LISTED) if top > 0 else top, progress)
    named = [snapshot.profiles.row[entry.iri] for entry in snapshot.find_all("mesh", meshes)]
    rows, leaders = named or standings.order[:top].tolist(), standings.order[:2].tolist()
    most = min(
        _MOST_CANDIDATES, _MOST_LINES // (len(snapshot.catalogue) + len(target.requirements))
    )
    if len(rows) > most:
        raise LimitError(f"At most {most:,} candidates can be explained at once. Ask for fewer.")
    unknowns = sensitivity.unknown_ranges(standings.contest, standings.aim.profiles.unassessed)
    candidates = {
        row: gaps.candidate_at(standings, row, float(unknowns.highest[row]))
        for row in dict.fromkeys([*rows, *leaders])
    }
    first, *second = (candidates[row] for row in leaders)
    progress("Trying other weights", 0, 0)
    return Explanation(
        target,
        selection,
        tuple(candidates[row] for row in rows),
        gaps.lead_of(first, second[0], target.rank_by) if second else None,
        gaps.unmet_in(standings),
        tuple(names[row] for row in sorted(unknowns.challengers, key=standings.place.item)),
        tuple(_worded(question, target, names) for question in unknowns.questions),
        unknowns.open_questions,
        robustness_of(standings, rounds=rounds, spread=spread, seed=seed),
        prices_of(snapshot, (row.mesh for row in selection.ranking)),
    )


def _worded(open: sensitivity.Question, target: Target, names: Sequence[str]) -> VendorQuestion:
    ask, mesh = target.requirements[open.requirement], names[open.mesh]
    need = "We must have" if ask.must else "We need"
    level = "it in full" if ask.level == 1 else f"at least {ask.level * 100:.4g}%"
    question = f"How well does {mesh} support “{ask.function}”? {need} {level}."
    return VendorQuestion(
        mesh, ask.function, ask.level, ask.must, open.swing, open.decisive, question
    )

"""A decision as a fit-gap workbook."""

from collections.abc import Iterator, Sequence

from kmgraph.formats.sheets.files.xlsx_writer import Value
from kmgraph.formats.workbook import Tab, write_workbook
from kmgraph.model.attributes import shown
from kmgraph.model.names import SEPARATOR
from kmgraph.operations import wording
from kmgraph.operations.combining import Combination
from kmgraph.operations.explaining import Explanation
from kmgraph.operations.selecting import MEANINGS

_SCORE, _LEVEL, _SHARE = "0.0000", "0.00", "0.0%"


def fit_gap_workbook(found: Explanation, combination: Combination | None) -> bytes:
    """Return the workbook. A sheet that would have no row is left out."""
    summary = [*_summary(found, combination)]
    tabs = [
        Tab("Summary", ["Decision", found.target.name], summary, frozen_columns=0, filtered=False),
        _ranking(found),
        _requirements(found),
        _modules(found),
    ]
    if combination:
        header, rows = combination.table()
        tabs.append(Tab("Combination", header, list(rows), {"Level": _LEVEL, "Perfection": _LEVEL}))
    return write_workbook([tab for tab in (*tabs, *_findings(found), _links(found)) if tab.rows])


def _summary(found: Explanation, combination: Combination | None) -> Iterator[Sequence[Value]]:
    selection, target = found.selection, found.target
    best = selection.ranking[0]
    yield "Best" if best.qualifies else "Highest score, though none qualifies", best.mesh
    yield "Fit", round(best.fit, 4)
    yield "Coverage", round(best.coverage, 4)
    yield "Ranked by", f"{target.rank_by} ({MEANINGS[target.rank_by]})"
    yield "Systems that qualify", f"{selection.qualified:,} of {selection.meshes:,}"
    yield "Requirements", len(target.requirements)
    yield from (("Limit", str(limit)) for limit in target.limits)
    yield from ((f"Weight of {given.module}", given.weight) for given in target.modules)
    yield from (("Finding", text) for text in wording.findings(found))
    yield from _combination(combination) if combination else ()
    notices = dict.fromkeys([*selection.notices, *(combination.notices if combination else ())])
    yield from (("Notice", text) for text in notices)
    for row in selection.nearest_misses:
        yield "Nearest miss", f"{row.mesh}: {wording.faults(row)}"
    for candidate in found.candidates:
        if (row := candidate.result).unassessed:
            span = f"from {row.coverage:.4f} to {candidate.highest_coverage:.4f}"
            yield f"Coverage of {row.mesh} once all is assessed", span
    yield "Seed of the trials", str(found.robustness.seed)


def _combination(found: Combination) -> Iterator[Sequence[Value]]:
    yield wording.conditions(found), " + ".join(found.meshes) or "Nothing to add"
    yield "Its coverage", round(found.coverage, 4)
    if found.cost is not None:
        yield f"Its {found.cost_attribute}", shown(found.cost)
    yield from (("About the set", text) for text in wording.shortcomings(found))


def _ranking(found: Explanation) -> Tab:
    titles, cells = found.selection.table()
    header, rows = ["System" if t == "Mesh" else t for t in titles], [*map(list, cells)]
    formats = {"Fit": _SCORE, "Coverage": _SCORE}
    if prices := found.prices:
        header.insert(4, wording.price_title(prices.attribute))
        is_whole = all(price == round(price) for price in prices.of.values())
        formats[header[4]] = "#,##0" if is_whole else "#,##0.00"
        for row, result in zip(rows, found.selection.ranking, strict=True):
            row.insert(4, prices.of.get(result.mesh))
    return Tab("Ranking", header, rows, formats, 2)


def _links(found: Explanation) -> Tab:
    rows = [[*link, ", ".join(meshes)] for link, meshes in wording.links_used(found).items()]
    return Tab("Links", ["Requirement", "Link", "Systems"], rows)


def _requirements(found: Explanation) -> Tab:
    measure = found.target.rank_by
    header, formats = ["Function", "Module", "Level", "Weight", "Must"], {"Level": _LEVEL}
    rows: list[list[Value]] = [
        [gap.function, SEPARATOR.join(gap.modules), gap.level, gap.weight, "yes" * gap.must]
        for gap in found.candidates[0].requirements
    ]
    for candidate in found.candidates:
        titles = [f"{candidate.result.mesh}: {t}" for t in ("has", "status", f"part of {measure}")]
        header += titles
        formats |= zip(titles, (_LEVEL, "General", _SCORE), strict=True)
        for row, gap in zip(rows, candidate.requirements, strict=True):
            row += [gap.perfection, gap.status, getattr(gap.part, measure)]
    return Tab("Fit-gap", header, rows, formats | {"Weight": "0.00#"})


def _modules(found: Explanation) -> Tab:
    measure = found.target.rank_by
    header, formats = (
        ["Module", "Requirements", "Share of the target"],
        {"Share of the target": _SHARE},
    )
    rows: list[list[Value]] = [
        [module.module, module.requirements, module.share] for module in found.candidates[0].modules
    ]
    for candidate in found.candidates:
        titles = [f"{candidate.result.mesh}: {t}" for t in ("met", "covered", f"part of {measure}")]
        header += titles
        formats |= dict(zip(titles, ("0", _SHARE, _SCORE), strict=True))
        for row, module in zip(rows, candidate.modules, strict=True):
            row += [module.met, module.covered, getattr(module.part, measure)]
    return Tab("Modules", header, rows, formats)


def _findings(found: Explanation) -> Iterator[Tab]:
    yield Tab(
        "Met by none",
        ["Function", "Level", "Must", "Best on offer", "From"],
        [[u.function, u.level, "yes" * u.must, u.best, u.mesh] for u in found.unmet],
        {"Level": _LEVEL, "Best on offer": _LEVEL},
    )
    yield Tab(
        "Questions",
        ["System", "Question", "Could add", "Decides alone", "Answer"],
        [[q.mesh, q.question, q.swing, "yes" * q.decisive, None] for q in found.questions],
        {"Could add": _SCORE},
    )
    yield Tab(
        "Beyond the target",
        ["System", "Module", "Function", "Has"],
        [
            [candidate.result.mesh, SEPARATOR.join(extra.modules), extra.function, extra.perfection]
            for candidate in found.candidates
            for extra in candidate.extras
        ],
        {"Has": _LEVEL},
    )
    yield Tab(
        "Weights",
        ["Function or module", "Weight now", "Tips at", "Change", "New winner", "In words"],
        [
            [c.name, c.current, c.weight, c.change, c.winner, wording.weight_change(c)]
            for c in found.robustness.changes
        ],
        {"Weight now": _SCORE, "Tips at": _SCORE, "Change": "+0.0%;-0.0%"},
    )
    yield Tab(
        "Trials",
        ["System", "Trials won"],
        [[wins.mesh, wins.share] for wins in found.robustness.wins],
        {"Trials won": _SHARE},
    )

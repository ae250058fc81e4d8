"""The target form as a tree to draw: what is open, what a search hides, and what is asked."""

from collections.abc import Sequence
from dataclasses import dataclass

from kmgraph.model.names import fold
from kmgraph.model.outline import Branch
from kmgraph.model.target import Target
from kmgraph.operations.standings import Gap
from kmgraph.operations.target_terms import is_term_name
from kmgraph.web.pages.target_form import OF_FUNCTION, OF_MODULE, TargetForm
from kmgraph.web.phrases import percent

_MOST_UNFOLDED = 60


@dataclass(frozen=True)
class Node:
    """A module, and its own functions, each with whether a search hides it."""

    name: str
    label: str
    is_open: bool
    is_hidden: bool
    below: list[Node]
    functions: list[tuple[str, bool]]


def tree_of(form: TargetForm, search: str) -> Node:
    """Return the base's functions. Those with a mistake are in view, whatever the search."""
    wanted = fold(search)
    faulty = {key.partition(":")[2] for key in form.errors}
    filled = {*form.named(OF_FUNCTION), *form.named(OF_MODULE)}
    if len(form.names) <= _MOST_UNFOLDED:
        filled = set(form.names)
    unfolding = faulty | (filled if len(filled) <= _MOST_UNFOLDED and not wanted else set())

    def node(branch: Branch, is_found: bool) -> Node:
        is_found = is_found or wanted in fold(branch.label)
        below = [node(inner, is_found) for inner in branch.below.values()]
        functions = [
            (name, not (is_found or wanted in fold(name) or name in faulty))
            for name in (form.names[place] for place in branch.own)
        ]
        in_view = any(not n.is_hidden for n in below) or any(not out for _, out in functions)
        is_open = (
            (in_view and bool(wanted) and (not is_found or len(branch.inside) <= _MOST_UNFOLDED))
            or any(inner.is_open or inner.name in unfolding for inner in below)
            or any(name in unfolding for name, _ in functions)
        )
        is_hidden = not in_view and branch.name not in faulty
        return Node(branch.name, branch.label, is_open, is_hidden, below, functions)

    return node(form.tree, False)


def terms_of(form: TargetForm, offered: Sequence[str]) -> Node | None:
    """Return the ontologies' terms that are on offer or asked for, and not in the tree already."""
    asked = [name for name in form.named(OF_FUNCTION) if is_term_name(name)]
    listed = set(form.names)
    own = [(name, False) for name in dict.fromkeys([*offered, *asked]) if name not in listed]
    return Node("", "", bool(asked), False, [], own) if own else None


def strays_of(form: TargetForm) -> Node | None:
    """Return the functions and modules that the form names and the base does not have."""
    modules, functions = {branch.name for branch in form.tree.descendants()}, set(form.names)
    below = [Node(n, n, False, False, [], []) for n in form.named(OF_MODULE) if n not in modules]
    unknown = (name for name in form.named(OF_FUNCTION) if name not in functions)
    own = [(name, False) for name in unknown if not is_term_name(name)]
    return Node("", "", True, False, below, own) if below or own else None


def placeholders(form: TargetForm, target: Target | None) -> dict[str, str]:
    """Return, by field, the level or the weight that holds as long as it is left blank."""
    found = form.inherited()
    own = {ask.function: ask.weight for ask in target.requirements} if target else {}
    given = {module.module: module.weight for module in target.modules} if target else {}

    def weigh(branch: Branch) -> float:
        total = sum(own.get(form.names[place], 0.0) for place in branch.own)
        if total := total + sum(map(weigh, branch.below.values())):
            found[f"total:{branch.name}"] = f"{total:.4g}"
        return total and given.get(branch.name, total)

    weigh(form.tree)
    return found | {f"weight:{name}": "1" for name in own}


def tallies(form: TargetForm, gaps: tuple[Gap, ...]) -> dict[str, str]:
    """Say for each module how many of its functions are required, and their share of the target."""
    asked = {gap.function: gap.weight * gap.level for gap in gaps}
    total, found = sum(asked.values()), {}
    for branch in form.tree.descendants():
        parts = [asked[form.names[place]] for place in branch.inside if form.names[place] in asked]
        found[branch.name] = size = f"{len(branch.inside):,}"
        if parts and total:
            share = percent(sum(parts) / total)
            found[branch.name] = f"{len(parts):,} of {size} · {share} of the target"
    return found

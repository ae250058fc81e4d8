"""From whatever a user gives as a target, to requirements on a base's functions."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import cast

from kmgraph import numeric
from kmgraph.errors import InputError, InvalidMeshError
from kmgraph.formats.sheets import Reading, SheetOptions
from kmgraph.graph.dataset import Entry
from kmgraph.knowledge_base import Change, Draft, Snapshot
from kmgraph.model import tabulation
from kmgraph.model.catalogue import Catalogue, Function, Mention, moves
from kmgraph.model.link import Link
from kmgraph.model.names import (
    SEPARATOR,
    did_you_mean,
    fold,
    listed,
    nearest,
    quoted,
    split,
)
from kmgraph.model.scorecard import Measure
from kmgraph.model.target import Requirement, Target
from kmgraph.model.weights import Modules, ModuleWeight, check_weight
from kmgraph.operations.aim import Aim
from kmgraph.operations.importing import NO_OPTIONS, put_contents
from kmgraph.operations.sources import Contents, Source, read_sources
from kmgraph.operations.target_terms import name_of, term_meant
from kmgraph.operations.vocabulary import providers, terms_named
from kmgraph.progress import silent

TargetSource = Source | None


def aim_at(
    snapshot: Snapshot,
    target: TargetSource = None,
    *,
    saved: str | None = None,
    like: str | None = None,
    rank_by: Measure | None = None,
    options: SheetOptions = NO_OPTIONS,
) -> Aim:
    """Resolve a target for scoring. Requirements on functions that count as one are merged."""
    aim = resolve(snapshot, target, saved=saved, like=like, rank_by=rank_by, options=options)
    return _joined(aim) if snapshot.joins.all else aim


def resolve(
    snapshot: Snapshot,
    target: TargetSource = None,
    *,
    saved: str | None = None,
    like: str | None = None,
    rank_by: Measure | None = None,
    options: SheetOptions = NO_OPTIONS,
) -> Aim:
    """Check a target given as a file or a value, by its `saved` name, or `like` a mesh."""
    if sum(way is not None for way in (target, saved, like)) != 1:
        raise InputError("Give one target: a file, a saved target's name, or a mesh to be like.")
    if saved is not None:
        found = _by_name(snapshot, snapshot.target(snapshot.find("target", saved)))
    elif like is not None:
        found = _by_name(snapshot, Target.like(snapshot.mesh(snapshot.find("mesh", like))))
    elif isinstance(target, Target):
        found = _by_name(snapshot, target)
    else:
        contents = read_sources(cast(Source, target), options, snapshot.iris, silent)
        found = _from_file(snapshot, contents, rank_by)
    return _checked(found, rank_by or found.target.rank_by)


def scores_for(snapshot: Snapshot, entry: Entry) -> numeric.Scores | None:
    """Score every mesh for a saved target or a mesh. None if that requires nothing."""
    is_mesh = entry.kind == "mesh"
    target = Target.like(snapshot.mesh(entry)) if is_mesh else snapshot.target(entry)
    if not target.requirements:
        return None
    return aim_at(snapshot, target).scores()


def _joined(aim: Aim) -> Aim:
    """Make two requirements on functions that count as one into the stricter of both."""
    kept: dict[int | str, tuple[Requirement, Function | None]] = {}
    notices = list(aim.notices)
    for ask, function in zip(aim.target.requirements, aim.functions, strict=True):
        key = aim.snapshot.joins.column(function) if function else ask.function
        if key in kept:
            first, function = kept[key]
            names = f"{quoted(first.function)} and {quoted(ask.function)}"
            notices.append(f"{names} are linked as one function, which is asked for once.")
            level, weight = max(first.level, ask.level), max(first.weight, ask.weight)
            ask = replace(first, level=level, weight=weight, must=first.must or ask.must)
        kept[key] = ask, function
    requirements, functions = zip(*kept.values(), strict=True)
    target = replace(aim.target, requirements=requirements)
    return replace(aim, target=target, functions=functions, notices=tuple(notices))


def _by_name(snapshot: Snapshot, target: Target) -> Aim:
    return Aim(snapshot, target, _functions_of(snapshot.catalogue, target))


def _functions_of(catalogue: Catalogue, target: Target) -> tuple[Function | None, ...]:
    _refuse_repeats(target.requirements)
    return tuple(catalogue.find([Mention(wanted.function) for wanted in target.requirements]))


def _refuse_repeats(requirements: Sequence[Requirement]) -> None:
    names = Counter(fold(wanted.function) for wanted in requirements)
    if twice := [wanted for wanted in requirements if names[fold(wanted.function)] > 1]:
        raise InputError(f"The target asks for {quoted(twice[0].function)} more than once.")


def _from_file(snapshot: Snapshot, contents: Contents, rank_by: Measure | None) -> Aim:
    if contents.sheets:
        [(name, reading)] = contents.sheets.items()
        return _from_sheet(snapshot, name, reading, rank_by)
    [name] = [*contents.documents, *contents.rdf]
    # The file goes through the gate of a base that has this one's functions and nothing else.
    draft = Draft(Change(Snapshot(snapshot.iris), None), keep=True)
    draft.catalogue.adopt(snapshot.catalogue)
    put_contents(draft, contents, silent)
    try:
        draft.commit()
    except InvalidMeshError as error:
        raise InvalidMeshError(f"{name} cannot serve as a target.", error.problems) from None
    items = [item for item in draft.kept if isinstance(item, Target)] or draft.kept
    if len(items) != 1:
        names = ", ".join(quoted(item.name) for item in items[:5])
        raise InputError(f"{name} holds several targets or meshes ({names}). Keep one in it.")
    target = items[0] if isinstance(items[0], Target) else Target.like(items[0])
    found = _functions_of(draft.catalogue, target)
    asks = tuple(
        replace(ask, function=f"<{f.iri}>")
        if f and f.iri not in snapshot.catalogue and terms_named(snapshot, f.iri)
        else ask
        for ask, f in zip(target.requirements, found, strict=True)
    )
    known = tuple(f if f and f.iri in snapshot.catalogue else None for f in found)
    return Aim(snapshot, replace(target, requirements=asks), known)


def _from_sheet(snapshot: Snapshot, name: str, reading: Reading, rank_by: Measure | None) -> Aim:
    card = reading.scorecard
    columns = [target for target in card.targets if target.rank_by == rank_by] or card.targets
    if not columns:
        raise InputError(
            f'{name} has no column of levels. Head it "Target" to ask for the closest profile, '
            'or "Minimum" to ask for at least those levels.'
        )
    if len(columns) > 1:
        raise InputError(f"{name} has both a Target and a Minimum column. Choose with --rank-by.")
    functions = snapshot.catalogue.find(mentions := tabulation.mentions_in(card))
    labels = Counter(fold(row[-1]) for row in card.rows)
    names = [row[-1] if labels[fold(row[-1])] == 1 else SEPARATOR.join(row) for row in card.rows]
    asked = zip(functions, columns[0].demands, strict=True)
    target = tabulation.target_in(card, columns[0], names)
    notices = *_unused_columns(snapshot, name, reading), *moves(mentions, functions)
    return Aim(snapshot, target, tuple(f for f, demand in asked if demand), notices)


def _unused_columns(snapshot: Snapshot, name: str, reading: Reading) -> Iterator[str]:
    """Yield the reader's doubts, and name the columns of scores that are no mesh of the base."""
    yield from map(str, reading.understood.notices)
    headers = [product.name for product in reading.scorecard.products]
    if unused := [quoted(text) for text in headers if ("mesh", fold(text)) not in snapshot.by_name]:
        yield (
            f"In {name}, {listed(unused, 5)} had no part in this. Head a column Weight or Must to "
            "make it count, or import the file if it rates systems."
        )


def _checked(found: Aim, rank_by: Measure) -> Aim:
    """Drop what is not required, and call each function or term what the base calls it."""
    snapshot, target = found.snapshot, replace(found.target, rank_by=rank_by)
    catalogue, terms = snapshot.catalogue, dict[str, Mapping[Function, Link]]()
    if target.rank_by not in ("fit", "coverage"):
        raise InputError(f"Rank by fit or by coverage, not by {target.rank_by}.")
    kept: list[tuple[Requirement, Function | None]] = []
    for wanted, function in zip(target.requirements, found.functions, strict=True):
        if not 0 <= wanted.level <= 1:
            raise InputError(
                f"{quoted(wanted.function)} needs a level from 0 to 1, not {wanted.level:g}."
            )
        check_weight(wanted.weight, wanted.function)
        if wanted.must and not wanted.level:
            raise InputError(f"{quoted(wanted.function)} is a must-have. Give it a level above 0.")
        if wanted.level:
            name = catalogue.name(function.iri) if function else wanted.function
            if term := term_meant(snapshot, name, function):
                name, function = name_of(snapshot, term), None
                terms[name] = providers(snapshot, term.iri)
            kept.append((replace(wanted, function=name), function))
    if not kept:
        raise InputError("The target requires nothing. Give at least one function a level above 0.")
    if len({wanted.layer is None for wanted, _ in kept}) > 1:
        raise InputError("Give a layer for every requirement of the target, or for none.")
    for limit in target.limits:
        limit.check()
    requirements, functions = zip(*kept, strict=True)
    modules, notices = _module_weights(catalogue, target)
    if terms:
        _refuse_repeats(requirements)
    if unmet := [quoted(name) for name in terms if not terms[name]]:
        notices += (f"No function is linked to {listed(unmet, 5)} yet, so no system meets that.",)
    target = replace(target, requirements=requirements, modules=modules)
    return Aim(snapshot, target, functions, (*found.notices, *notices), terms)


def _module_weights(
    catalogue: Catalogue, target: Target
) -> tuple[tuple[ModuleWeight, ...], tuple[str, ...]]:
    """Call each weighted module by its whole path, and say which ones the base does not have."""
    known = Modules(function.modules for function in (catalogue if target.modules else ()))
    found: dict[str, ModuleWeight] = {}
    notices: list[str] = []
    for given in target.modules:
        check_weight(given.weight, given.module)
        path = known.find(given.module)
        name = SEPARATOR.join(path or split(given.module))
        if fold(name) in found:
            raise InputError(f"The target gives the module {quoted(name)} more than one weight.")
        found[fold(name)] = ModuleWeight(name, given.weight)
        if path is None:
            hint = "" if notices else did_you_mean(nearest(name, known.names()))
            notices.append(f"The base has no module {quoted(name)} to give a weight to.{hint}")
    return tuple(found.values()), tuple(notices)

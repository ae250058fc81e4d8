"""From whatever a user gives as a target, to requirements on a base's functions."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import cast

from kmgraph import numeric
from kmgraph.errors import InputError, InvalidMeshError
from kmgraph.formats.sheets import Reading, SheetOptions
from kmgraph.graph.dataset import Entry
from kmgraph.knowledge_base import Change, Draft, Snapshot
from kmgraph.model import tabulation
from kmgraph.model.catalogue import Catalogue, Function, Mention
from kmgraph.model.joins import Joins
from kmgraph.model.names import SEPARATOR, LabelPath, did_you_mean, fold, nearest, quoted, split
from kmgraph.model.scorecard import Measure
from kmgraph.model.target import Requirement, Target
from kmgraph.model.weights import Modules, ModuleWeight, check_weight, shared_out
from kmgraph.operations.importing import NO_OPTIONS, put_contents
from kmgraph.operations.sources import Contents, Source, read_sources
from kmgraph.progress import silent

TargetSource = Source | None


@dataclass(frozen=True)
class Aim:
    """A target that requires something, with the base's function for each requirement, or None.

    `moved` gives the column of each function that a link has joined to another, by its IRI.
    """

    target: Target
    functions: tuple[Function | None, ...]
    notices: tuple[str, ...] = ()
    moved: Mapping[str, int] = field(default_factory=dict)

    @cached_property
    def paths(self) -> list[LabelPath]:
        """The modules that each requirement is listed under."""
        return [function.modules if function else () for function in self.functions]

    @cached_property
    def weights(self) -> list[float]:
        """What each requirement counts, once the modules' weights are shared out."""
        modules = {split(given.module): given.weight for given in self.target.modules}
        return shared_out([ask.weight for ask in self.target.requirements], self.paths, modules)

    @property
    def levels(self) -> list[float]:
        """Each requirement's level."""
        return [ask.level for ask in self.target.requirements]

    @property
    def layers(self) -> list[int] | None:
        """Each requirement's layer, or None for a flat list."""
        return [ask.layer for ask in self.target.requirements if ask.layer is not None] or None

    @property
    def columns(self) -> list[int]:
        """Each requirement's column in the base's arrays, or -1."""
        return [self.moved.get(f.iri, f.position) if f else -1 for f in self.functions]

    def scores(self, occurrences: numeric.Occurrences) -> numeric.Scores:
        """Return each mesh's fit and coverage."""
        return numeric.score(
            occurrences, self.columns, self.levels, layer=self.layers, weight=self.weights
        )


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
    return _joined(snapshot.joins, aim) if snapshot.joins.all else aim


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
    catalogue = snapshot.catalogue
    if saved is not None:
        found = _by_name(catalogue, snapshot.target(snapshot.find("target", saved)))
    elif like is not None:
        found = _by_name(catalogue, Target.like(snapshot.mesh(snapshot.find("mesh", like))))
    elif isinstance(target, Target):
        found = _by_name(catalogue, target)
    else:
        contents = read_sources(cast(Source, target), options, snapshot.iris, silent)
        found = _from_file(snapshot, contents, rank_by)
    return _checked(
        catalogue, replace(found.target, rank_by=rank_by or found.target.rank_by), found
    )


def scores_for(snapshot: Snapshot, entry: Entry) -> numeric.Scores | None:
    """Score every mesh for a saved target or a mesh. None if that requires nothing."""
    is_mesh = entry.kind == "mesh"
    target = Target.like(snapshot.mesh(entry)) if is_mesh else snapshot.target(entry)
    if not target.requirements:
        return None
    return aim_at(snapshot, target).scores(snapshot.profiles.occurrences)


def _joined(joins: Joins, aim: Aim) -> Aim:
    """Point requirements at the joined columns. Two in one column become the stricter of both."""
    moved = {f.iri: joins.column(f) for f in aim.functions if f and joins.of(f.iri)}
    kept: dict[int | str, tuple[Requirement, Function | None]] = {}
    notices = list(aim.notices)
    for ask, function in zip(aim.target.requirements, aim.functions, strict=True):
        key = joins.column(function) if function else ask.function
        if key in kept:
            first, function = kept[key]
            names = f"{quoted(first.function)} and {quoted(ask.function)}"
            notices.append(f"{names} are linked as one function, which is asked for once.")
            level, weight = max(first.level, ask.level), max(first.weight, ask.weight)
            ask = replace(first, level=level, weight=weight, must=first.must or ask.must)
        kept[key] = ask, function
    requirements, functions = zip(*kept.values(), strict=True)
    return Aim(replace(aim.target, requirements=requirements), functions, tuple(notices), moved)


def _by_name(catalogue: Catalogue, target: Target) -> Aim:
    names = Counter(fold(wanted.function) for wanted in target.requirements)
    if twice := [wanted for wanted in target.requirements if names[fold(wanted.function)] > 1]:
        raise InputError(f"The target asks for {quoted(twice[0].function)} more than once.")
    mentions = [Mention(wanted.function) for wanted in target.requirements]
    return Aim(target, tuple(catalogue.find(mentions)))


def _from_file(snapshot: Snapshot, contents: Contents, rank_by: Measure | None) -> Aim:
    if contents.sheets:
        [(name, reading)] = contents.sheets.items()
        return _from_sheet(snapshot.catalogue, name, reading, rank_by)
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
    found = _by_name(draft.catalogue, target).functions
    return Aim(target, tuple(f if f and f.iri in snapshot.catalogue else None for f in found))


def _from_sheet(catalogue: Catalogue, name: str, reading: Reading, rank_by: Measure | None) -> Aim:
    card = reading.scorecard
    columns = [target for target in card.targets if target.rank_by == rank_by] or card.targets
    if not columns:
        raise InputError(
            f'{name} has no column of levels. Head it "Target" to ask for the closest profile, '
            'or "Minimum" to ask for at least those levels.'
        )
    if len(columns) > 1:
        raise InputError(f"{name} has both a Target and a Minimum column. Choose with --rank-by.")
    functions = catalogue.find(tabulation.mentions_in(card))
    labels = Counter(fold(row[-1]) for row in card.rows)
    names = [row[-1] if labels[fold(row[-1])] == 1 else SEPARATOR.join(row) for row in card.rows]
    asked = zip(functions, columns[0].demands, strict=True)
    target = tabulation.target_in(card, columns[0], names)
    return Aim(target, tuple(function for function, demand in asked if demand))


def _checked(catalogue: Catalogue, target: Target, found: Aim) -> Aim:
    """Drop what is not required, and call each function what the base calls it."""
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
            kept.append((replace(wanted, function=name), function))
    if not kept:
        raise InputError("The target requires nothing. Give at least one function a level above 0.")
    if len({wanted.layer is None for wanted, _ in kept}) > 1:
        raise InputError("Give a layer for every requirement of the target, or for none.")
    for limit in target.limits:
        limit.check()
    requirements, functions = zip(*kept, strict=True)
    modules, notices = _module_weights(catalogue, target)
    return Aim(replace(target, requirements=requirements, modules=modules), functions, notices)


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

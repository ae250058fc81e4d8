"""The target form's fields: from what was typed to a target, and back.

A field is named after what it is about, so that a link can be read and outlives changes to the
base. A function has `level:`, `weight:`, `must:` and `layer:`. A module has `all:`, the level of
the functions in it that state none, and `total:`, its weight. An attribute has `min:`, `max:`
and `is:`.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from kmgraph import limits
from kmgraph.errors import InputError, Problem
from kmgraph.knowledge_base import Snapshot
from kmgraph.model.attributes import Limit, number_in, shown
from kmgraph.model.catalogue import Function
from kmgraph.model.names import quoted
from kmgraph.model.outline import Branch, outline
from kmgraph.model.scorecard import Measure
from kmgraph.model.target import Requirement, Target
from kmgraph.model.weights import HEAVIEST, ModuleWeight
from kmgraph.operations.aim import modules_of
from kmgraph.operations.sources import level_from
from kmgraph.web.pages.typed import as_typed, number_from, whole_from

OF_FUNCTION = ("level", "weight", "must", "layer")
OF_MODULE = ("all", "total")
OF_ATTRIBUTE = ("min", "max", "is")

_PLAIN = ("rank_by", "layers", "name", "opened", "version")
_PREFIXES = tuple(f"{kind}:" for kind in (*OF_FUNCTION, *OF_MODULE, *OF_ATTRIBUTE))
_bound = partial(number_from, what="The limit")
_layer = partial(whole_from, what="The layer", least=1, most=limits.LAYERS)


def is_field(key: str) -> bool:
    """Say whether a request's key belongs to the target form."""
    return key in _PLAIN or key.startswith(_PREFIXES)


class TargetForm:
    """The `fields` that are filled in, over a base's functions, and the `errors` in them."""

    def __init__(self, snapshot: Snapshot, given: Iterable[tuple[str, str]] = ()) -> None:
        self.fields = {key: text.strip() for key, text in given if text.strip() and is_field(key)}
        self.errors: dict[str, str] = {}
        self._snapshot = snapshot
        self._list_functions(set(self.named(OF_FUNCTION)))

    def _list_functions(self, asked: set[str]) -> None:
        """Lay out the tree. Of linked functions it has those that are `asked`, or else one."""
        snapshot, catalogue = self._snapshot, self._snapshot.catalogue
        spare, self._own_words = set[Function](), set[str]()
        for join in snapshot.joins.all:
            usual = min(join.functions, key=lambda function: not function.modules)
            chosen = [f for f in join.functions if catalogue.name(f.iri) in asked] or [usual]
            spare |= set(join.functions).difference(chosen)
            self._own_words |= {catalogue.name(f.iri) for f in chosen if f != usual}
        functions = [function for function in catalogue if function not in spare]
        paths = [modules_of(snapshot, function) for function in functions]
        self.names = [catalogue.name(function.iri) for function in functions]
        self.tree = outline(paths)
        self._layers = {
            name: min(len(path) + 2, limits.LAYERS)
            for name, path in zip(self.names, paths, strict=True)
        }

    @property
    def rank_by(self) -> Measure:
        """What the levels mean."""
        return "fit" if self.fields.get("rank_by") == "fit" else "coverage"

    @property
    def is_blank(self) -> bool:
        """Whether no level and no must-have is given."""
        return not self.named(("level", "must", "all"))

    def named(self, kinds: tuple[str, ...]) -> list[str]:
        """Return the names that have a field of one of these kinds."""
        parts = (key.partition(":") for key in self.fields)
        return list(dict.fromkeys(name for kind, _, name in parts if kind in kinds and name))

    def inherited(self) -> dict[str, str]:
        """Return, by field, the level that a function or a module takes from one around it."""
        found: dict[str, str] = {}
        waiting = [(self.tree, "")]
        for branch, text in waiting:
            waiting += [(b, self.fields.get(f"all:{b.name}", text)) for b in branch.below.values()]
            if text:
                found |= {f"all:{below.name}": text for below in branch.below.values()}
                found |= {f"level:{self.names[place]}": text for place in branch.own}
        return found

    def fill(self, target: Target) -> None:
        """Enter a target. A module whose functions all have one level gets that level instead."""
        self._list_functions({ask.function for ask in target.requirements})
        fields = {"rank_by": str(target.rank_by), "name": target.name}
        for ask in target.requirements:
            name = ask.function
            fields[f"level:{name}"] = as_typed(ask.level)
            fields[f"weight:{name}"] = "" if ask.weight == 1 else as_typed(ask.weight)
            fields[f"must:{name}"] = "yes" * ask.must
            if ask.layer is not None:
                fields["layers"] = "yes"
                fields[f"layer:{name}"] = str(ask.layer) * (ask.layer != self._layers.get(name, 2))
        for branch in self.tree.descendants():
            names = [self.names[place] for place in branch.inside]
            if not self._own_words.isdisjoint(names):
                continue  # Only a field of its own keeps such a name.
            keys = [f"level:{name}" for name in names]
            if len(keys) > 1 and len(levels := {fields.get(key, "") for key in keys}) == 1:
                fields |= dict.fromkeys(keys, "") | {f"all:{branch.name}": levels.pop()}
        fields |= {f"total:{given.module}": as_typed(given.weight) for given in target.modules}
        fields |= _limit_fields(target.limits)
        self.fields = {key: text for key, text in fields.items() if text}

    def target(self) -> Target:
        """Return the target. Raises `InputError`, and fills in `errors`."""
        self.errors = {}
        self._check_modules({branch.name: branch for branch in self.tree.descendants()})
        modules = [
            ModuleWeight(name, self._read(f"total:{name}", _weight) or 1.0)
            for name in self.named(("total",))
        ]
        requirements, bounds = tuple(self._requirements()), tuple(self._limits())
        if self.errors:
            problems = (Problem(key.partition(":")[2], text) for key, text in self.errors.items())
            raise InputError("Some fields need mending.", problems)
        name = self.fields.get("name", "Target")
        return Target(requirements, self.rank_by, name, tuple(modules), bounds)

    def _read[Read](self, key: str, read: Callable[[str], Read]) -> Read | None:
        try:
            return read(self.fields[key]) if key in self.fields else None
        except InputError as error:
            self.errors[key] = error.summary
            return None

    def _check_modules(self, branches: dict[str, Branch]) -> None:
        for name in self.named(("all",)):
            self._read(f"all:{name}", level_from)
            if name not in branches:
                self.errors[f"all:{name}"] = "The base has no such module. Clear this level."

    def _requirements(self) -> Iterator[Requirement]:
        inherited, has_errors = self.inherited(), bool(self.errors)
        for name in dict.fromkeys([*self.names, *self.named(OF_FUNCTION)]):
            key, must = f"level:{name}", f"must:{name}" in self.fields
            level, weight = self._read(key, level_from), self._read(f"weight:{name}", _weight)
            if key not in self.fields and key in inherited:
                if has_errors:
                    continue
                level = level_from(inherited[key])
            if must and not level:
                self.errors.setdefault(key, "A must-have needs a level above 0.")
            if level:
                layer = None
                if "layers" in self.fields:
                    layer = self._read(f"layer:{name}", _layer) or self._layers.get(name, 2)
                yield Requirement(name, level, weight or 1.0, must, layer)

    def _limits(self) -> Iterator[Limit]:
        for name in sorted(self.named(OF_ATTRIBUTE)):
            most, least = (self._read(f"{kind}:{name}", _bound) for kind in ("max", "min"))
            if most is not None and least is not None and least > most:
                self.errors[f"min:{name}"] = "The least is above the most."
            yield Limit(name, most, least, self.fields.get(f"is:{name}"))


def _weight(text: str) -> float:
    if not 0 < (weight := number_from(text, "The weight")) < HEAVIEST:
        raise InputError(f"The weight needs a number above 0 and below 1e100, not {quoted(text)}.")
    return weight


def _limit_fields(given: tuple[Limit, ...]) -> dict[str, str]:
    """Return one row of fields for each attribute, with the tightest of its limits."""
    bounds: dict[str, float] = {}
    fields = {}
    for limit in given:
        for kind, bound, tighter in (("max", limit.at_most, min), ("min", limit.at_least, max)):
            if bound is not None:
                key = f"{kind}:{limit.attribute}"
                bounds[key] = tighter(bound, bounds.get(key, bound))
        if limit.equals is not None:
            number = number_in(limit.equals)
            text = shown(limit.equals) if number is None else as_typed(number)
            fields[f"is:{limit.attribute}"] = text
    return fields | {key: as_typed(bound) for key, bound in bounds.items()}

"""The functions of a base, and which of them a label or a row of a sheet means."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from kmgraph.errors import InputError, Problem
from kmgraph.model.names import SEPARATOR, LabelPath, fold, nearest, quoted, split, tell_apart

_WITH_IRI = re.compile(r"(?:(?P<name>.+) )?<(?P<iri>(?:[a-z][a-z0-9+.-]*://|urn:)[^\s<>]+)>")


@dataclass(frozen=True, slots=True)
class Function:
    """A function. `modules` is where the base first met it, and `position` its array column."""

    iri: str
    name: str
    modules: LabelPath
    position: int

    @property
    def label(self) -> str:
        """The name without the modules that tell it apart."""
        return split(self.name)[-1]


@dataclass(frozen=True, slots=True)
class Mention:
    """A function as a file gives it: the name as typed, and the modules around it.

    A sheet's row is `located`: its modules help to say which function it is. Elsewhere the
    name alone decides, and the modules only place a function that is new.
    """

    name: str
    modules: LabelPath = ()
    located: bool = False

    @property
    def path(self) -> LabelPath:
        """All that says which function is meant."""
        return (*self.modules, *split(self.name)) if self.located else split(self.name)


class Catalogue:
    """Functions by IRI and by name, in the order in which the base met them."""

    def __init__(self, functions: Iterable[Function] = ()) -> None:
        self._by_iri: dict[str, Function] = {}
        self._by_label: defaultdict[str, list[str]] = defaultdict(list)
        self._names: Counter[str] = Counter()
        self.width = 0
        self.adopt(functions)

    def __iter__(self) -> Iterator[Function]:
        return iter(self._by_iri.values())

    def __len__(self) -> int:
        return len(self._by_iri)

    def __contains__(self, iri: str) -> bool:
        return iri in self._by_iri

    def __getitem__(self, iri: str) -> Function:
        return self._by_iri[iri]

    def name(self, iri: str) -> str:
        """Return the name that means this function alone. It ends in the IRI if it has to."""
        name = self._by_iri[iri].name
        return name if self._names[fold(name)] == 1 else f"{name} <{iri}>"

    def suggest(self, name: str) -> tuple[str, ...]:
        """Return the names nearest to one that is unknown."""
        return nearest(name, map(self.name, self._by_iri))

    def adopt(self, functions: Iterable[Function]) -> None:
        """Add functions that have their positions already."""
        for function in sorted(functions, key=lambda function: function.position):
            self.put(function)

    def put(self, function: Function) -> Function:
        """Add a function, or replace the one with its IRI."""
        if old := self._by_iri.get(function.iri):
            self._by_label[fold(old.label)].remove(old.iri)
            self._names[fold(old.name)] -= 1
        self._by_iri[function.iri] = function
        self._by_label[fold(function.label)].append(function.iri)
        self._names[fold(function.name)] += 1
        self.width = max(self.width, function.position + 1)
        return function

    def find(self, mentions: Sequence[Mention]) -> list[Function | None]:
        """Return the function that each of one file's distinct mentions means, or None if new.

        Raises `InputError`, with the choices, for a mention that fits several.
        """
        found: list[Function | None] = [None] * len(mentions)
        groups: defaultdict[str, dict[int, Mention]] = defaultdict(dict)
        for place, mention in enumerate(mentions):
            if given := _WITH_IRI.fullmatch(mention.name):
                found[place] = self._by_iri.get(given["iri"])
            else:
                groups[fold(mention.path[-1])][place] = mention
        problems: list[Problem] = []
        for label, group in groups.items():
            namesakes = [self._by_iri[iri] for iri in self._by_label.get(label, ())]
            for place, fitting in _match(group, namesakes).items():
                found[place] = fitting[0]
                if len(fitting) > 1:
                    choices = ", ".join(quoted(self.name(function.iri)) for function in fitting)
                    typed = quoted(SEPARATOR.join(group[place].path))
                    problems.append(Problem("", f"{typed} could be any of {choices}."))
        if problems:
            raise InputError("Some labels fit several functions. Write the one you mean.", problems)
        return found

    def claim(self, mentions: Sequence[Mention], mint: Callable[[str], str]) -> list[Function]:
        """Like `find`, but add the functions that are new, with IRIs from `mint(name)`."""
        found = dict(enumerate(self.find(mentions)))
        new = {place: mentions[place] for place, function in found.items() if function is None}
        for place, name in self._names_for(new).items():
            if given := _WITH_IRI.fullmatch(name):
                name, iri = given["name"] or given["iri"], given["iri"]
            else:
                iri = mint(fold(name))
                while iri in self._by_iri:
                    iri += "()"  # A name's own brackets are escaped, so no name gives this IRI.
            modules = new[place].modules or split(name)[:-1]
            found[place] = self.put(Function(iri, name, modules, self.width))
        return [self._by_iri[function.iri] for function in found.values() if function]

    def relabel(self, iri: str, old: str, new: str) -> None:
        """Let a function's name follow its label, if it was named after that label."""
        if (function := self._by_iri.get(iri)) and new and fold(function.label) == fold(old):
            self.put(replace(function, name=SEPARATOR.join([*split(function.name)[:-1], new])))

    def settle(self, iris: Iterable[str], places: Iterable[tuple[str, LabelPath]]) -> None:
        """Give some functions the modules of their first place, among places listed by name."""
        waiting = {self.name(iri): self._by_iri[iri] for iri in iris}
        for name, modules in places:
            if function := waiting.pop(name, None):
                self.put(replace(function, modules=modules))

    def _names_for(self, new: Mapping[int, Mention]) -> dict[int, str]:
        """Name new functions. Those that shared their label are given longer names too."""
        names = {place: mention.name for place, mention in new.items()}
        groups = defaultdict(list)
        for place, mention in new.items():
            groups[fold(mention.path[-1])].append(place)
        for label, places in groups.items():
            known = [self._by_iri[iri] for iri in self._by_label.get(label, ())]
            if len(places) + len(known) == 1:
                continue
            told = tell_apart([*(new[place].path for place in places), *map(_home, known)])
            for place, name in zip(places, told, strict=False):
                if new[place].located:
                    names[place] = name
            for function, name in zip(known, told[len(places) :], strict=True):
                if len(split(name)) > len(split(function.name)):
                    self.put(replace(function, name=name))
        return names


def moves(mentions: Iterable[Mention], found: Iterable[Function | None]) -> list[str]:
    """Return a notice if some rows were taken for functions that the base lists elsewhere."""
    moved = [
        f"{quoted(SEPARATOR.join(mention.path))} for {quoted(SEPARATOR.join(_home(function)))}"
        for mention, function in zip(mentions, found, strict=True)
        if function and mention.modules and function.modules
        if _common_ending(mention.path, _home(function)) == 1
    ]
    more = f" and {len(moved) - 5} more" if moved[5:] else ""
    notice = (
        f"Taken as moved to another module: {', '.join(moved[:5])}{more}. "
        "Give a row another label if it is a different function."
    )
    return [notice] if moved else []


def _home(function: Function) -> LabelPath:
    """Return a function's whole path, which ends in its name."""
    path, name = (*function.modules, function.label), split(function.name)
    return path if _common_ending(path, name) == len(name) else name


def _common_ending(one: LabelPath, other: LabelPath) -> int:
    pairs = zip(reversed(one), reversed(other), strict=False)
    return sum(1 for _ in takewhile(lambda pair: fold(pair[0]) == fold(pair[1]), pairs))


def _match(group: Mapping[int, Mention], namesakes: list[Function]) -> dict[int, list[Function]]:
    """Pair mentions one-to-one with functions of the same label, the closest paths first."""
    by_module = defaultdict(list)
    for function in namesakes:
        by_module[tuple(map(fold, _home(function)[-2:]))].append(function)
    pairs: dict[tuple[int, int], dict[int, list[Function]]] = {}
    for place, mention in group.items():
        path = mention.path
        for function in by_module[tuple(map(fold, path[-2:]))] if path[1:] else namesakes:
            if closeness := _closeness(mention, function, alone=len(namesakes) == 1):
                pairs.setdefault(closeness, {}).setdefault(place, []).append(function)
    matched: dict[int, list[Function]] = {}
    taken: set[str] = set()
    for closeness in sorted(pairs, reverse=True):
        for place, functions in pairs[closeness].items():
            free = [function for function in functions if function.iri not in taken]
            if free and place not in matched:
                matched[place] = free
                taken.add(free[0].iri)
    if len(group) == len(namesakes) == 1 and not matched:
        [(place, mention)] = group.items()
        if mention.located and namesakes[0].name == namesakes[0].label:
            matched[place] = namesakes  # It has only moved to another module.
    return matched


def _closeness(mention: Mention, function: Function, *, alone: bool) -> tuple[int, int] | None:
    """Rank how well a mention fits a function, or return None where their modules differ."""
    path, name, home = mention.path, split(function.name), _home(function)
    shared = _common_ending(path, home)
    if shared == len(path) == len(home if mention.located else name):
        return 2, shared
    if shared >= len(name) or shared == len(path) or alone:
        return 1, shared
    return None

"""A taxonomy in a sheet: terms in a hierarchy, without scores."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import groupby

from kmgraph import limits
from kmgraph.errors import InputError, LimitError, Problem
from kmgraph.file import File
from kmgraph.formats.sheets import cells
from kmgraph.formats.sheets.entries import Entry
from kmgraph.formats.sheets.files import EXTENSIONS, read_grids
from kmgraph.formats.sheets.grid import Grid
from kmgraph.formats.sheets.hierarchy import _NUMBERED, Parents, _by_number, _nest, _parents_first
from kmgraph.formats.sheets.vocabulary import LABELS, Heading, heading, plain
from kmgraph.model.concept import Concept, Text
from kmgraph.model.names import SEPARATOR, LabelPath, fold, tidy
from kmgraph.progress import silent

_ROLES = {
    "definition": r"(.* )?(definitions?|descriptions?)|meaning|scope note|beschreibung|définition",
    "synonym": r"synonyms?|synonyme|alias(es)?|alt(ernative)? ?(label|name|term)s?|also known as"
    r"|abbreviations?|acronyms?",
    "parent": r"parent( (id|code|name|term))?|broader( term)?",
    "id": r"(.* )(id|code|number)|notation|identifier",
    "label": r"(pref(erred)? ?)?(label|name|term|concept|title|activity|task|class)|bezeichnung"
    r"|begriff|nom|process element",
}
_SHARED_ROLES: dict[Heading | None, str] = {Heading.ID: "id", Heading.DEPTH: "depth"}
_LANGUAGE = re.compile(r"[(\[@]((?!id\b)[a-z]{2}(?:-[A-Za-z]{2,4})?)[)\]]?$")
_OUTLINE = re.compile(r"[0-9]+(\.[0-9]+)*\.?")
_SSSOM = re.compile(rb"(?i)subject[_ ]id\t")
_TITLE_ROWS = 30


@dataclass
class _Table:
    """The rows under a header, and the columns that play each role."""

    grid: Grid
    rows: list[int]
    columns: dict[str, list[int]]
    languages: dict[int, str] = field(default_factory=dict)

    def column(self, index: int) -> list[str]:
        return [self.grid.rows[row][index] for row in self.rows]

    def texts(self, row: int, role: str, separator: str = "") -> list[Text]:
        return [
            Text(name, self.languages.get(column, ""))
            for column in self.columns[role]
            for cell in [self.grid.rows[row][column]]
            for part in (re.split(separator, cell) if separator else [cell])
            if (name := cells.name(part))
        ]


def read_taxonomy(file: File) -> list[Concept]:
    """Return the terms of a file's largest table. Each `iri` is a key within that file.

    The hierarchy comes from level columns, or else a parent column, outline numbers, a column of
    depths, or indents. Columns may give an id, a definition and synonyms (divided by ; or |), and
    a header such as `Label (de)` gives a language. A term's key is its id, its outline number or
    its path, so that it survives a new edition where those do.

    >>> terms = read_taxonomy(File("plan.csv", b"No,Name\\n1,Make\\n1.1,Weld"))
    >>> [(term.notation, term.name, term.parents) for term in terms]
    [('1', 'Make', ()), ('1.1', 'Weld', ('1',))]
    """
    if file.extension not in EXTENSIONS:
        raise InputError(
            f"{file.name} is neither an ontology (.ttl, .rdf, .owl, .owx, .nt, .jsonld) nor a "
            f"sheet (.{', .'.join(EXTENSIONS)})."
        )
    if _SSSOM.search(file.content):
        raise InputError(f"{file.name} holds links in SSSOM. Bring it in with `link import`.")
    tables = [_table(grid) for grid in read_grids(file, silent) if not grid.hidden]
    table = max(tables, key=lambda table: len(table.rows), default=None)
    if not table or not table.rows:
        raise InputError(f'{file.name} holds no terms. List them in a column headed "Name".')
    outline = _outline_column(table)
    numbers = [""] * len(table.rows) if outline is None else table.column(outline)
    others = [column for column in table.columns["id"] if column != outline]
    ids = table.column(others[0]) if others else [""] * len(table.rows)
    if len(table.columns["label"]) > 1:
        paths = _level_paths(table)
    else:
        labels = table.column(table.columns["label"][0])
        found = [_NUMBERED.fullmatch(label) for label in labels]
        if outline is None and 2 * sum(map(bool, found)) > len(labels):
            numbers = [match[1] if match else "" for match in found]
            labels = [m[2] if m else label for m, label in zip(found, labels, strict=True)]
        paths = _paths(table, labels, _parents(table, labels, numbers, ids))
    return _concepts(table, paths, numbers, ids)


def _role(header: str) -> str:
    key = plain(_LANGUAGE.sub("", header) if "@" in header else header)
    if role := next((role for role, words in _ROLES.items() if re.fullmatch(words, key)), ""):
        return role
    kind = heading(key)
    return "label" if kind in LABELS else _SHARED_ROLES.get(kind, "")


def _header(grid: Grid, filled: list[int]) -> int | None:
    """Find the row that names the columns. A lone word is one only at the very top."""
    for row in filled[:_TITLE_ROWS]:
        roles = [_role(text) for text in grid.rows[row] if text]
        if any(roles) and (row == filled[0] or sum(map(bool, roles)) > 1):
            numbered = any(_OUTLINE.fullmatch(text) for text in grid.rows[row][:1])
            return None if numbered else row
    return None


def _table(grid: Grid) -> _Table:
    grid.spread_merges(lambda _: False)
    filled = [row for row, texts in enumerate(grid.rows) if any(texts)]
    header = _header(grid, filled)
    table = _Table(grid, [r for r in filled if header is None or r > header], defaultdict(list))
    columns = table.columns
    for index in range(len(grid.rows[0]) if filled else 0):
        title = "" if header is None else grid.rows[header][index]
        if texts := list(filter(None, table.column(index))):
            numeric = 2 * sum(bool(_OUTLINE.fullmatch(text)) for text in texts) > len(texts)
            role = _role(title)
            if numeric and (role == "label" or not title):
                role = "id"
            elif not title and index - 1 in columns["label"]:
                role = "label"
            columns[role or ("" if numeric else "unknown")].append(index)
            if language := _LANGUAGE.search(title):
                table.languages[index] = language[1].lower()
    if not columns["label"]:
        columns["label"] = columns["unknown"][: None if header is None else 1]
    while columns["label"][1:] and _groups(table, columns["label"][0] - 1):
        columns["label"].insert(0, columns["label"][0] - 1)
    spoken = {column: table.languages.get(column, "") for column in columns["label"]}
    first = next(iter(spoken.values()), "")
    columns["translation"] = [column for column in spoken if spoken[column] != first]
    columns["label"] = [column for column in spoken if spoken[column] == first]
    if header is None and columns["id"] and len(columns["label"]) > 1:
        label, following = columns["label"][:2]
        if all(table.column(label)) and len(set(table.column(label))) == len(table.rows):
            columns["label"], columns["definition"] = [label], [following]
    table.rows = [row for row in table.rows if table.texts(row, "label")]
    return table


def _groups(table: _Table, column: int) -> bool:
    """Say whether a column with an unknown header is a level above the one to its right."""
    if column not in table.columns["unknown"] or table.languages:
        return False
    outer, inner = ([*filter(None, table.column(index))] for index in (column, column + 1))
    return len([*groupby(outer)]) == len(set(outer)) < len([*groupby(inner)])


def _numbered_parents(numbers: list[str]) -> Parents | None:
    return _by_number(numbers, [Entry(row, [], scored=True) for row in range(len(numbers))])


def _outline_column(table: _Table) -> int | None:
    return next((c for c in table.columns["id"] if _numbered_parents(table.column(c))), None)


def _level_paths(table: _Table) -> list[LabelPath]:
    """Return each row's path. Blank cells before its first label repeat the row above."""
    paths = []
    above = [""] * len(table.columns["label"])
    for row in table.rows:
        texts = [cells.name(table.grid.rows[row][column]) for column in table.columns["label"]]
        start = next(level for level, text in enumerate(texts) if text)
        above = above[:start] + texts[start:]
        paths.append(tuple(filter(None, above)))
    return paths


def _parents(table: _Table, labels: list[str], numbers: list[str], ids: list[str]) -> Parents:
    grid, columns = table.grid, table.columns
    if columns["parent"]:
        return _named_parents(table, labels, numbers, ids)
    if numbered := _numbered_parents(numbers):
        return numbered
    if columns["depth"]:
        return _nest([(cells.number(text) or 0, 0) for text in table.column(columns["depth"][0])])
    places = [(row, columns["label"][0]) for row in table.rows]
    return _nest([(grid.indents.get(place, 0), grid.spaces.get(place, 0)) for place in places])


def _named_parents(table: _Table, labels: list[str], numbers: list[str], ids: list[str]) -> Parents:
    """Find the row that each cell of the parent column names, by id, or else number or label."""
    named = table.column(column := table.columns["parent"][0])
    known: dict[str, dict[str, int]] = {}
    for texts in (labels, numbers, ids):
        terms: dict[str, dict[str, int]] = defaultdict(dict)
        for at, text in enumerate(texts):
            terms[fold(text)][fold(ids[at] or numbers[at] or named[at])] = at
        known |= terms
    problems = []
    for row, text in zip(table.rows, named, strict=True):
        if text and (count := len(known.get(fold(text), ()))) != 1:
            cause = "several terms are {}. Give each an id, and name the parent by that."
            message = (cause if count else "no term is {}.").format(cells.quote(text))
            problems.append(Problem(table.grid.at_cell(row, column), message))
    if problems:
        raise InputError(f"{table.grid.title} names parents that it does not list once.", problems)
    return [max(known[fold(text)].values()) if text else None for text in named]


def _paths(table: _Table, labels: list[str], parents: Parents) -> list[LabelPath]:
    paths: list[LabelPath] = [()] * len(labels)
    for place in _parents_first(parents):
        parent, where = parents[place], table.grid.at_rows(table.rows[place])
        if parent is not None and not paths[parent]:
            raise InputError(f"{where}: {cells.quote(labels[place])} is listed under itself.")
        label = labels[place]
        parts = [label] if cells.is_literal(label) else cells.PATH_SEPARATOR.split(tidy(label))
        paths[place] = (*(() if parent is None else paths[parent]), *map(cells.name, parts))
        if len(paths[place]) > limits.LAYERS:
            raise LimitError(f"{where}: deeper than the limit of {limits.LAYERS:,} layers.")
    return paths


def _concepts(
    table: _Table, paths: list[LabelPath], numbers: list[str], ids: list[str]
) -> list[Concept]:
    """Make one term of each key, and of each level that has no row of its own."""
    uses = Counter(numbers)
    folded = [tuple(map(fold, path)) for path in paths]
    keys = [
        tidy(id_) or (tidy(number) if uses[number] == 1 else "") or SEPARATOR.join(path)
        for id_, number, path in zip(ids, numbers, folded, strict=True)
    ]
    key_of = dict(zip(reversed(folded), reversed(keys), strict=True))
    language = table.languages.get(table.columns["label"][0], "")
    found: dict[str, Concept] = {}

    def add(key: str, path: LabelPath, row: int | None = None, notation: str = "") -> None:
        old = found.get(key) or Concept(key, path[-1], labels=(Text(path[-1], language),))
        if fold(old.name) != fold(path[-1]):
            where = table.grid.title if row is None else table.grid.at_rows(row)
            raise InputError(
                f"{where}: {cells.quote(key)} is already the id of {cells.quote(old.name)}. "
                "Give each term an id of its own."
            )

        def more(texts: tuple[Text, ...], role: str, separator: str = "") -> tuple[Text, ...]:
            new = [] if row is None else table.texts(row, role, separator)
            return tuple(dict.fromkeys([*texts, *new]))

        parents = [key_of[tuple(map(fold, path[:-1]))]] if path[:-1] else []
        found[key] = Concept(
            key,
            old.name,
            labels=more(old.labels, "translation"),
            synonyms=more(old.synonyms, "synonym", r"[;|\n]"),
            definitions=more(old.definitions, "definition"),
            parents=tuple(p for p in dict.fromkeys([*old.parents, *parents]) if p != key),
            notation=old.notation or notation,
        )

    for place, path in enumerate(paths):
        for length in range(1, len(path)):
            if (start := folded[place][:length]) not in key_of:
                key_of[start] = SEPARATOR.join(start)
                add(key_of[start], path[:length])
        key_of[folded[place]] = keys[place]
        add(keys[place], path, table.rows[place], tidy(numbers[place] or ids[place]))
    return list(found.values())

"""What each column of a table is for, judged by its header and its cells together."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from itertools import compress, islice

from kmgraph.formats.sheets import cells
from kmgraph.formats.sheets.grid import letter
from kmgraph.formats.sheets.options import SheetOptions
from kmgraph.formats.sheets.report import Report
from kmgraph.formats.sheets.scores import Key
from kmgraph.formats.sheets.table import Table
from kmgraph.formats.sheets.vocabulary import (
    DEMANDS,
    LABELS,
    MUSTS,
    OWNERS,
    PRIORITIES,
    Heading,
    heading,
    word_key,
)
from kmgraph.model.names import fold, natural_order

_TEXTS_SAMPLED = 300
_LEVELS_TRIED = 10
_IDENTIFIER = re.compile(r"[A-Za-z]{0,6}[-_. ]?[0-9]+([-.][0-9]+)*[.a-z]?|[A-Z]\.?|[IVX]+\.?")


class Role(StrEnum):
    """What a column is read as."""

    LABEL = "label"
    MESH = "mesh"
    MESH_NAME = "mesh name"
    SCORE = "score"
    ANSWER = "answer"
    TARGET = "target"
    MINIMUM = "minimum"
    WEIGHT = "weight"
    MUST = "must"
    OUTLINE = "outline"
    ID = "id"
    NOTES = "notes"
    COMPUTED = "computed"
    SKIPPED = "skipped"


LEVEL_ROLES = (Role.TARGET, Role.MINIMUM)
DEMAND_ROLES = (*LEVEL_ROLES, Role.WEIGHT, Role.MUST)

_ASIDES: dict[Heading | None, Role] = {
    Heading.ID: Role.ID,
    Heading.NOTES: Role.NOTES,
    Heading.ADMINISTRATIVE: Role.NOTES,
    Heading.COMPUTED: Role.COMPUTED,
}


@dataclass(eq=False)
class Field:
    """One column that has a header or cells."""

    index: int
    header: str
    texts: tuple[str, ...] = field(default=(), repr=False)
    counts: dict[str, int] = field(default_factory=dict, repr=False)
    """How often the column's first distinct texts occur."""
    scored: float = 0.0
    """The share of its filled cells that look like scores."""
    role: Role | None = None
    chosen: bool = False
    """Whether an option gave the role."""

    @cached_property
    def kind(self) -> Heading | None:
        """What the header suggests."""
        kind = heading(self.header)
        # "Required features" heads either yes and no, or the features themselves.
        if kind in DEMANDS and self.is_text and MUSTS.keys().isdisjoint(map(word_key, self.counts)):
            return None if heading(self.header.split()[-1]) is Heading.FUNCTION else kind
        return kind

    @property
    def is_text(self) -> bool:
        """Whether the column holds mostly words that are not scores."""
        return bool(self.counts) and self.scored < 0.5

    @property
    def is_prose(self) -> bool:
        """Whether the column holds sentences, nearly all different."""
        return (
            self.scored < 0.2
            and len(self.counts) > 0.8 * sum(self.counts.values())
            and sum(text.count(" ") for text in self.counts) >= 2 * len(self.counts)
        )

    def share(self, texts: Iterable[str]) -> float:
        """Return the share of the filled cells that hold one of `texts`."""
        return sum(self.counts[text] for text in texts) / max(1, sum(self.counts.values()))


@dataclass(frozen=True)
class Columns:
    """A table's columns, each with its role. `labels` run from the outermost level inward."""

    fields: list[Field]
    labels: list[Field]

    def having(self, *roles: Role) -> list[Field]:
        """Return the columns that have one of `roles`, from left to right."""
        return [column for column in self.fields if column.role in roles]


def assign_roles(table: Table, key: Key, options: SheetOptions, report: Report) -> Columns:
    """Give every column a role. One that might hold a mesh's scores is taken to hold them."""
    fields = _profile(table, key)
    labels = _chosen(table, fields, options.label_columns, "--label-column", Role.LABEL, report)
    _chosen(table, fields, options.skip_columns, "--skip-column", Role.SKIPPED, report)
    chosen = _chosen(table, fields, options.mesh_columns, "--mesh-column", Role.MESH, report)
    for column in fields:
        column.role = column.role or _role_by_header(column)
    _weigh_by_priority(fields)
    if not labels:
        labels = _find_labels(fields)
        for column in labels:
            column.role = Role.LABEL
    first_label = min((column.index for column in labels), default=0)
    answers = {
        word_key(text)
        for column in fields
        if column.role in (None, Role.MESH) and column.header and column.kind is None
        for text in column.counts
        if not key.recognises(text) and len(text) <= 20
    }
    named = [any(texts) for texts in zip(*(column.texts for column in labels), strict=True)]
    for column in fields:
        if column.role is None and not any(compress(column.texts, named)) and column.counts:
            column.role = Role.NOTES if labels and (column.kind or not column.header) else None
        column.role = column.role or _role_by_cells(
            column, column.index < first_label, answers, key
        )
    _set_prose_aside([column for column in fields if column.role is Role.MESH], chosen)
    labels = _find_mesh_names(fields, labels, chosen, fixed=bool(options.label_columns))
    return Columns(fields, labels if options.label_columns else _outermost_first(labels))


def _profile(table: Table, key: Key) -> list[Field]:
    rows = [table.grid.rows[row] for row in table.body] or [[""] * len(table.headers)]
    fields = []
    for index, texts in enumerate(zip(*rows, strict=True)):
        counts = Counter(texts)
        del counts[""]
        if counts or table.headers[index]:
            column = Field(index, table.headers[index], texts)
            column.counts = dict(islice(counts.items(), _TEXTS_SAMPLED))
            column.scored = column.share(filter(key.recognises, column.counts))
            fields.append(column)
    return fields


def _chosen(
    table: Table,
    fields: list[Field],
    names: Iterable[str],
    option: str,
    role: Role,
    report: Report,
) -> list[Field]:
    """Give `role` to the columns that an option names: by header, or failing that by letter."""
    chosen = []
    for name in names:
        found = [column for column in fields if fold(cells.name(column.header)) == fold(name)] or [
            column for column in fields if letter(column.index) == name.strip().upper()
        ]
        if not found:
            headers = ", ".join(cells.quote(column.header) for column in fields[:30])
            report.fail(
                table.grid.at_rows(table.header_row),
                f"{option} {name} is neither a header nor the letter of a column in use. "
                f"The headers are {headers}.",
            )
        for column in found:
            if column.role is None:
                column.role, column.chosen = role, True
                chosen.append(column)
            elif column.role is not role:
                report.fail(table.grid.at_column(column.index), "two options name this column.")
    return chosen


def _role_by_header(column: Field) -> Role | None:
    if cells.is_literal(column.header):
        return Role.MESH
    if column.kind in DEMANDS and column.kind:
        return Role[column.kind.name]
    if column.kind is Heading.OPTIONAL:
        return Role.NOTES
    if column.kind is Heading.PRIORITY:
        ranks = {MUSTS.get(word_key(text)) for text in column.counts}
        return Role.MUST if True in ranks and None not in ranks else Role.NOTES
    return None


def _weigh_by_priority(fields: list[Field]) -> None:
    """A priority of High, Medium and Low gives the weights, unless another column does."""
    for column in fields:
        is_free = column.kind is Heading.PRIORITY and column.counts and not column.chosen
        is_graded = is_free and all(word_key(text) in PRIORITIES for text in column.counts)
        if is_graded and not any(other.role is Role.WEIGHT for other in fields):
            column.role = Role.WEIGHT


def _is_identifiers(column: Field) -> bool:
    """Whether a column holds codes such as R-12, or numbers that count up from 1 or more."""
    numbered = (t for t in column.counts if _IDENTIFIER.fullmatch(t) or cells.is_date(t))
    distinct = len(column.counts) > 0.7 * sum(column.counts.values())
    if column.kind in OWNERS or column.share(numbered) < 0.8 or not distinct:
        return False
    numbers = [int(value) for value in map(cells.number, column.texts) if value is not None]
    return column.is_text or not numbers or (numbers == sorted(numbers) and numbers[0] > 0)


def _find_labels(fields: list[Field]) -> list[Field]:
    """Return the columns with a level's header, and the text columns that complete them."""
    free = [column for column in fields if column.role is None]
    known = {c for c in free if c.kind in LABELS and (c.is_text or not c.counts)}
    if not any(column.counts for column in known):
        known.update([c for c in free if c.kind in LABELS and c.counts][:1])
    texts = {
        column
        for column in free
        if column.is_text
        and column.kind in (None, Heading.DEPTH, Heading.NOTES, *OWNERS)
        and not _is_identifiers(column)
    }
    uses = Counter(word_key(t) for c in texts if c.kind is None and c.header for t in c.counts)
    last_known = max((column.index for column in known), default=-1)
    labels: list[Field] = []
    groups = [0] * len(fields[0].texts) if fields else []
    for column in free:
        if column in texts:
            # Columns that draw on the same few words, or partly on scores, hold answers.
            answers = column.header and (
                column.share(text for text in column.counts if uses[word_key(text)] > 1) > 0.5
                or column.scored > 0.2
            )
            if column.index < last_known:
                is_label = column.kind is not Heading.NOTES and not answers
            else:
                is_label = not labels or (not answers and _completes(column, labels[-1], groups))
        else:
            is_label = column in known or (column.kind in LABELS and column.index < last_known)
        if is_label:
            labels.append(column)
            numbers = {(0, ""): 0}
            pairs = zip(groups, column.texts, strict=True)
            groups = [numbers.setdefault(pair, len(numbers)) for pair in pairs]
        elif labels and column.index > last_known and column.scored >= 0.5 and not column.kind:
            break
    return labels or [c for c in free if c.is_text and c.kind in (None, Heading.ID)][:1]


def _completes(column: Field, previous: Field, groups: list[int]) -> bool:
    """Whether `column` tells apart rows that the labels so far leave alike or unnamed.

    Rows with the same labels so far are in the same group, and those with none in group 0.
    """
    rows = [(group, text) for group, text in zip(groups, column.texts, strict=True) if text]
    unnamed = sum(not group for group, _ in rows)
    if not column.header and 2 * unnamed > len(rows):
        return True
    if previous.kind in (Heading.FUNCTION, Heading.PATH) and (
        column.kind or len({text for _, text in rows}) < 0.8 * len(rows)
    ):
        return False
    named = len({group for group, _ in rows})
    return len(set(rows)) - named + unnamed > len(rows) / 4 or 2 * named < len(rows)


def _role_by_cells(column: Field, before_labels: bool, answers: set[str], key: Key) -> Role:
    """Return a column's role. Its header can set it aside only if its cells are no scores."""
    kind = column.kind
    if before_labels and (kind in (Heading.ID, Heading.DEPTH) or _is_identifiers(column)):
        return Role.ID
    if column.header and kind not in _ASIDES:
        return Role.SKIPPED if kind in LABELS and column.is_text else Role.MESH
    scores = {text: key.score(text) for text in column.counts}
    fitting = column.share(t for t in column.counts if scores[t] or word_key(t) in answers)
    positive = [
        text
        for text, score in scores.items()
        if (score.perfection if score else word_key(text) in answers)
    ]
    if kind is Heading.COMPUTED:
        positive = [text for text in positive if cells.number(text) is None]
    elif kind is Heading.ADMINISTRATIVE:
        positive = [text for text in positive if not text.isdigit()]
    elif kind is Heading.ID and _is_identifiers(column):
        positive = []
    stray = sum(column.counts.values()) == 1 and len(column.texts) > 3
    if (fitting > 0.5 and positive and not stray) or (not column.header and column.scored > 0.5):
        return Role.MESH
    return _ASIDES.get(kind, Role.NOTES)


def _set_prose_aside(meshes: list[Field], chosen: list[Field]) -> None:
    """Sentences beside meshes scored in numbers are notes. Beside words they may be answers."""
    prose = {c for c in meshes if c.is_prose and not c.kind and not cells.is_literal(c.header)}
    others = [column for column in meshes if column not in prose]
    if prose and others and all(c.share(filter(cells.number, c.counts)) > 0.3 for c in others):
        for column in prose.difference(chosen):
            column.role = Role.NOTES


def _find_mesh_names(
    fields: list[Field], labels: list[Field], chosen: list[Field], *, fixed: bool
) -> list[Field]:
    """In a sheet with one row per score, mark the mesh's name and its score. Returns the labels."""
    meshes = [column for column in fields if column.role is Role.MESH]
    named = [column for column in chosen if column.is_text] + [
        column
        for column in fields
        if column.kind in OWNERS
        and (column.role is Role.MESH or (column.role is Role.LABEL and not fixed))
    ]
    scores = list(set(meshes).difference(named))
    if len(scores) != 1 or not labels:
        return labels
    generic = scores[0].kind in (Heading.SCORE, Heading.DEPTH)
    if generic and not named and not fixed:
        unknown = [column for column in labels[:_LEVELS_TRIED] if column.kind is None]
        named = [column for column in unknown if _repeats_rows(column, labels)][:1]
    named = [c for c in named if generic or (c.is_text and _repeats_rows(c, labels))]
    rest = [column for column in labels if column not in named]
    if not named or not rest:
        return labels
    for column in named:
        column.role = Role.NOTES
    min(named, key=lambda c: (c not in chosen, c.kind is Heading.VENDOR)).role = Role.MESH_NAME
    scores[0].role = Role.SCORE
    return rest


def _repeats_rows(column: Field, labels: list[Field]) -> bool:
    """Whether the same functions come again for each text in `column`."""
    rows = list(zip(*(label.texts for label in labels if label is not column), strict=True))
    inner = labels[-1] is not column or any(label.kind is Heading.FUNCTION for label in labels)
    return inner and 0 < len(set(rows)) <= 0.6 * len(rows)


def _outermost_first(labels: list[Field]) -> list[Field]:
    """Order levels by the numbers in their headers, or put Function after coarser modules."""
    numbered = [re.fullmatch(r"(\D+)([0-9]{1,4})", column.header) for column in labels]
    if all(numbered) and len({found[1] for found in numbered if found}) == 1:
        return sorted(labels, key=lambda column: natural_order(column.header))
    first = labels[0] if labels else None
    if first and first.kind is Heading.FUNCTION and len(labels) > 1:
        modules = labels[1:]
        if all(c.kind is Heading.MODULE and len(c.counts) <= len(first.counts) for c in modules):
            return [*modules, first]
    return labels

"""The editor's fields: from a mesh to rows of text, and from what was typed back to a mesh.

Rows call a point by its `handle`: its label as it was when the editor opened, with its id where
two labels are the same. A point that is new is called by its label.
"""

import json
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, zip_longest
from typing import Any

from werkzeug.datastructures import MultiDict

from kmgraph.errors import InputError, Problem
from kmgraph.graph.validation import Violation
from kmgraph.graph.vocabulary import local_name
from kmgraph.model.attributes import Value, number_in
from kmgraph.model.mesh import Complexity, Mesh, Message, Point
from kmgraph.model.names import did_you_mean, fold, nearest, quoted, tidy
from kmgraph.web.pages.typed import as_typed, number_from

Row = dict[str, str]
Cell = tuple[str, int, str]
"""A table, a row in it and a column."""

COLUMNS = {
    "point": ("id", "handle", "rated", "rating", "label", "father", "functions", "score"),
    "message": ("from", "to", "flows"),
    "link": ("father", "son", "flows", "inherited"),
    "attribute": ("name", "value"),
}
_UNKNOWN = "?"
_MOST_SUGGESTIONS = 20


@dataclass
class MeshForm:
    """A mesh as tables of text. A row that has `remove` set is kept on show, and not stored."""

    name: str = ""
    tables: dict[str, list[Row]] = field(default_factory=lambda: {key: [] for key in COLUMNS})
    unassessed: str = ""
    errors: dict[Cell, str] = field(default_factory=dict)
    _ids: dict[str, str] = field(default_factory=dict)
    _cells: dict[tuple[str, str], list[Cell]] = field(default_factory=dict)

    @classmethod
    def from_mesh(cls, mesh: Mesh) -> MeshForm:
        """Fill the form in. A point's first father is in its row; others, and flows, in links."""
        labels = Counter(fold(point.label) for point in mesh.points)
        handles = {
            p.id: p.label if labels[fold(p.label)] == 1 else f"{p.label} [{p.id}]"
            for p in mesh.points
        }
        form, fathers, open = cls(mesh.name), dict[str, str](), dict.fromkeys(mesh.unassessed)
        for pair in mesh.complexity:
            father, son = handles[pair.father], handles[pair.son]
            if fathers.setdefault(pair.son, father) != father or pair.flows or pair.inherited:
                form.add("link", father, son, "\n".join(pair.flows), "\n".join(pair.inherited))
        unassessed = set(mesh.unassessed)
        for point in mesh.points:
            score = "" if point.perfection is None else as_typed(point.perfection)
            if point.perfection == 0 and point.functions and unassessed >= set(point.functions):
                score = _UNKNOWN
                for name in point.functions:
                    open.pop(name, None)
            kept = point.id, handles[point.id], score, point.rating or ""
            father, functions = fathers.get(point.id, ""), "\n".join(point.functions)
            form.add("point", *kept, point.label, father, functions, score)
        for sent in mesh.messages:
            form.add("message", handles[sent.sender], handles[sent.receiver], "\n".join(sent.flows))
        for name, value in mesh.attributes.items():
            form.add("attribute", name, _value_typed(value))
        form.unassessed = "\n".join(open)
        return form

    @classmethod
    def from_fields(cls, fields: MultiDict[str, str]) -> MeshForm:
        """Read a submitted form, without its blank rows."""
        form = cls(fields.get("name", ""), unassessed=fields.get("unassessed", ""))
        for table, columns in COLUMNS.items():
            removed = set(fields.getlist(f"{table}.remove"))
            texts = (fields.getlist(f"{table}.{column}") for column in columns)
            for number, row in enumerate(zip_longest(*texts, fillvalue="")):
                if any(map(str.strip, row)):
                    form.add(table, *row)["remove"] = "yes" * (str(number) in removed)
        return form

    def add(self, table: str, *texts: str) -> Row:
        """Append a row, which is blank where no text is given."""
        self.tables[table].append(dict(zip_longest(COLUMNS[table], texts, fillvalue="")))
        return self.tables[table][-1]

    def mesh(self) -> Mesh:
        """Return the mesh, for the shapes to judge. Raises `InputError`, and fills in `errors`."""
        if not tidy(self.name):
            self.errors["name", 0, ""] = "Give the system a name."
        ids = self._identify()
        points, pairs, unassessed = [], dict[tuple[str, str], Complexity](), _lines(self.unassessed)
        for number, row in self._kept("point"):
            points.append(point := self._point(number, row, ids[number]))
            unassessed += point.functions if row["score"].strip() == _UNKNOWN else ()
            if row["father"].strip():
                father = self._find(("point", number, "father"))
                pairs[father, point.id] = Complexity(father, point.id)
        for number, row in self._kept("link"):
            ends = self._find(("link", number, "father")), self._find(("link", number, "son"))
            known = pairs.get(ends, Complexity(*ends))
            flows = known.flows + _lines(row["flows"]), known.inherited + _lines(row["inherited"])
            pairs[ends] = Complexity(*ends, *flows)
        messages = []
        for number, row in self._kept("message"):
            ends = self._find(("message", number, "from")), self._find(("message", number, "to"))
            messages.append(Message(*ends, _lines(row["flows"])))
        attributes = self._attributes()
        if self.errors:
            raise InputError("Nothing was stored. Mend the fields that are marked.")
        parts = tuple(points), tuple(pairs.values()), tuple(messages)
        return Mesh(tidy(self.name), *parts, attributes, tuple(dict.fromkeys(unassessed)))

    def place(self, problems: Iterable[Problem]) -> list[Problem]:
        """Put broken rules beside the fields that they are about, and return the others."""
        others = []
        for problem in problems:
            cells = self._cells_of(problem) if isinstance(problem, Violation) else []
            text = problem.message.removeprefix(f"In mesh {quoted(tidy(self.name))}, ")
            for cell in cells:
                self.errors.setdefault(cell, text[0].upper() + text[1:])
            others += [] if cells else [Problem("", problem.message)]
        return others

    def _cells_of(self, fault: Violation) -> list[Cell]:
        rule, iri = local_name(fault.shape), fault.value.strip("<>")
        id = iri if ("point", iri) in self._cells else local_name(iri)
        if "Message" in rule:
            sent = [cell[1] for cell in self._cells.get(("message.from", id), ())]
            return [("message", n, "to") for n in sent if self._breaks_message_rule(n, rule)]
        if "Inherit" in rule:
            rows = [cell[1] for cell in self._cells.get(("link.son", id), ())]
            return [("link", n, "inherited") for n in rows if self.tables["link"][n]["inherited"]]
        is_score = "Perfection" in rule or "Unassessed" in rule
        column = "score" if is_score else "functions" if "Function" in rule else "father"
        return [("point", number, column) for _, number, _ in self._cells.get(("point", id), ())]

    def _breaks_message_rule(self, number: int, rule: str) -> bool:
        """Tell which of a point's messages a fault is about, since it names only the sender."""
        sender, receiver = (self._id(self.tables["message"][number][end]) for end in ("from", "to"))
        if rule == "MessageEndsDiffer":
            return sender == receiver
        pairs = [(row["father"], row["id"]) for _, row in self._kept("point")]
        pairs += [(row["father"], self._id(row["son"]) or "") for _, row in self._kept("link")]
        return any({self._id(father), son} == {sender, receiver} for father, son in pairs)

    def _kept(self, table: str) -> list[tuple[int, Row]]:
        return [(n, row) for n, row in enumerate(self.tables[table]) if not row.get("remove")]

    def _identify(self) -> dict[int, str]:
        """Give each new point an id, and note what each point can be called."""
        rows = self._kept("point")
        taken = {row["id"] for row in self.tables["point"]}
        labels = Counter(fold(row["label"]) for _, row in rows)
        for number, row in rows:
            if not (label := tidy(row["label"])):
                self.errors["point", number, "label"] = "Give the point a name."
                continue
            if not row["id"] or ("point", row["id"]) in self._cells:
                ids = (f"{label} {n}" if n > 1 else label for n in count(1))
                taken.add(id := next(id for id in ids if id not in taken))
                row["id"] = id
            self._cells["point", row["id"]] = [("point", number, "label")]
            if labels[fold(label)] == 1:
                self._ids[fold(label)] = row["id"]
        for _, row in rows:
            self._ids |= {fold(row["handle"]): row["id"], row["handle"]: row["id"]}
        self._ids.pop("", None)
        return {number: row["id"] for number, row in rows}

    def _id(self, text: str) -> str | None:
        return self._ids.get(text) or self._ids.get(fold(text))

    def _find(self, cell: Cell) -> str:
        table, number, column = cell
        text = self.tables[table][number][column]
        if (id := self._id(text)) is None:
            names = [row["handle"] or row["label"] for _, row in self._kept("point")]
            hint = did_you_mean(nearest(text, names)) * (len(self.errors) < _MOST_SUGGESTIONS)
            unknown = f"There is no single point called {quoted(text)}.{hint}"
            self.errors[cell] = unknown if text.strip() else "Name a point."
        self._cells.setdefault((f"{table}.{column}", id or ""), []).append(cell)
        return id or ""

    def _point(self, number: int, row: Row, id: str) -> Point:
        score, perfection = row["score"].strip(), None
        try:
            if score:
                bare = "0" if score == _UNKNOWN else score.removesuffix("%")
                perfection = number_from(bare, "The score") / (100 if score[-1] == "%" else 1)
        except InputError as error:
            self.errors["point", number, "score"] = error.summary
        rating = row["rating"] if score == row["rated"] else ""
        return Point(id, tidy(row["label"]), _lines(row["functions"]), perfection, rating or None)

    def _attributes(self) -> dict[str, Value]:
        found: dict[str, Value] = {}
        for number, row in self._kept("attribute"):
            if not (name := tidy(row["name"])) or fold(name) in map(fold, found):
                self.errors["attribute", number, "name"] = "Give the attribute a name of its own."
            found[name] = _value_from(row["value"].strip())
        return found


def _lines(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(tidy, text.splitlines()))))


def _value_from(text: str) -> Value:
    """Read a number, yes or no, or else a text. A text that looks like those is put in quotes."""
    if fold(text) in ("yes", "no"):
        return fold(text) == "yes"
    with suppress(ValueError, RecursionError):
        value: Any = json.loads(text)
        if isinstance(value, str):
            return value.encode().decode()
        if isinstance(value, bool | float) and number_in(float(value)) is not None:
            return value
        if isinstance(value, int) and abs(value) < 2**63:
            return value
    with suppress(InputError):
        return text if text[:1] == "0" and text.isdigit() else number_from(text, "The value")
    return text


def _value_typed(value: Value) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    is_plain = isinstance(value, str) and _value_from(tidy(value)) == value
    return str(value) if is_plain else json.dumps(value, ensure_ascii=False)

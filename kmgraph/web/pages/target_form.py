"""The target form's fields: from a request to a target, and from a target to a URL.

A function's fields are `level:NAME`, `weight:NAME` and `must:NAME`, so that a link to a result
can be read, and outlives changes to the base.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlencode

from kmgraph.errors import InputError
from kmgraph.model.names import quoted
from kmgraph.model.scorecard import Measure
from kmgraph.model.target import Requirement, Target
from kmgraph.operations.sources import degree_from


@dataclass(frozen=True)
class Row:
    """One function's fields, as typed."""

    level: str = ""
    weight: str = ""
    must: bool = False


@dataclass
class TargetForm:
    """The rows that are filled in, by function name. `errors` has what is wrong with them."""

    rank_by: Measure = "fit"
    rows: dict[str, Row] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)

    @classmethod
    def from_fields(cls, fields: Mapping[str, str]) -> "TargetForm":
        """Read a submitted form."""
        names = dict.fromkeys(key.partition(":")[2] for key in fields if ":" in key)
        rows = {
            name: Row(
                fields.get(f"level:{name}", "").strip(),
                fields.get(f"weight:{name}", "").strip(),
                f"must:{name}" in fields,
            )
            for name in names
        }
        filled = {name: row for name, row in rows.items() if row != Row()}
        return cls("coverage" if fields.get("rank_by") == "coverage" else "fit", filled)

    @classmethod
    def from_target(cls, target: Target) -> "TargetForm":
        """Fill the form in."""
        rows = {
            ask.function: Row(
                _typed(ask.level), "" if ask.weight == 1 else _typed(ask.weight), ask.must
            )
            for ask in target.requirements
        }
        return cls(target.rank_by, rows)

    def query_string(self) -> str:
        """Return the fields that are filled in, for a URL."""
        pairs: list[tuple[str, str]] = [("rank_by", self.rank_by)]
        for name, row in self.rows.items():
            values = {"level": row.level, "weight": row.weight, "must": "yes" * row.must}
            pairs += [(f"{key}:{name}", value) for key, value in values.items() if value]
        return urlencode(pairs, safe=":")

    def target(self) -> Target:
        """Return the target as a flat list. Raises `InputError`, and fills in `errors`."""
        requirements = []
        for name, row in self.rows.items():
            try:
                level = degree_from(row.level or "0", "The level")
                if row.must and not level:
                    raise InputError("A must-have needs a level above 0.")
                requirements.append(Requirement(name, level, _weight(row.weight), row.must))
            except InputError as error:
                self.errors[name] = error.summary
        if self.errors:
            raise InputError(f"Mend the fields of {', '.join(map(quoted, self.errors))}.")
        return Target(tuple(requirements), self.rank_by)


def _weight(text: str) -> float:
    try:
        if 0 < (weight := float(text.replace(",", ".") or 1)) < float("inf"):
            return weight
    except ValueError:
        pass
    raise InputError(f"The weight needs a number above 0, not {quoted(text)}.")


def _typed(number: float) -> str:
    return repr(number).removesuffix(".0")

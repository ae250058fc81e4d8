"""Meshes and targets as JSON. Only their form is checked here; their rules are in `shapes/`."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    ValidationError,
)

from kmgraph import limits
from kmgraph.errors import InputError, LimitError, Problem
from kmgraph.file import File
from kmgraph.model.attributes import Limit
from kmgraph.model.mesh import Complexity, Mesh, Message, Point
from kmgraph.model.names import did_you_mean, nearest, quoted, tidy
from kmgraph.model.scorecard import Measure
from kmgraph.model.target import Requirement, Target
from kmgraph.model.weights import ModuleWeight


def _label(text: str) -> str:
    if not tidy(text):
        raise ValueError("this must not be blank")
    return tidy(text)


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("write a number, not true or false")
    return value


Text = Annotated[str, Field(max_length=1_000_000)]
Label = Annotated[str, Field(min_length=1, coerce_numbers_to_str=True), AfterValidator(_label)]
Id = Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)]
Number = Annotated[float, BeforeValidator(_not_a_flag)]
Whole = Annotated[StrictInt, Field(gt=-(2**63), lt=2**63)]
Value = StrictBool | Whole | StrictFloat | Text


class _Document(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class PointDocument(_Document):
    """A module or sub-module."""

    id: Id
    label: Label | None = None
    functions: list[Label] = []
    perfection: Number | None = None
    rating: Label | None = None


class ComplexityDocument(_Document):
    """A father and its son."""

    father: Id
    son: Id
    flows: list[Label] = []
    inherited: list[Label] = []


class MessageDocument(_Document):
    """A message relationship."""

    sender: Id = Field(alias="from")
    receiver: Id = Field(alias="to")
    flows: list[Label] = []


class MeshDocument(_Document):
    """A mesh."""

    name: Label
    attributes: dict[Label, Value] = {}
    points: list[PointDocument]
    complexity: list[ComplexityDocument] = []
    messages: list[MessageDocument] = []
    unassessed: list[Label] = []

    def to_model(self) -> Mesh:
        """Return the mesh. Raises `InputError` if two points share an id."""
        ids = Counter(point.id for point in self.points)
        if twice := [quoted(id) for id, count in ids.items() if count > 1]:
            raise InputError(
                f"In mesh {quoted(self.name)}, several points have the id {', '.join(twice)}. "
                "Give each point an id of its own."
            )
        return Mesh(
            self.name,
            tuple(
                Point(p.id, p.label or tidy(p.id), tuple(p.functions), p.perfection, p.rating)
                for p in self.points
            ),
            tuple(
                Complexity(pair.father, pair.son, tuple(pair.flows), tuple(pair.inherited))
                for pair in self.complexity
            ),
            tuple(Message(m.sender, m.receiver, tuple(m.flows)) for m in self.messages),
            self.attributes,
            tuple(self.unassessed),
        )


class RequirementDocument(_Document):
    """A function, wanted at a level from 0 to 1."""

    function: Label
    level: Annotated[Number, Field(ge=0, le=1)]
    weight: Annotated[Number, Field(gt=0)] = 1.0
    must: bool = False
    layer: Annotated[int, Field(ge=1, le=limits.LAYERS)] | None = None


class ModuleWeightDocument(_Document):
    """A module's weight, which its required functions share."""

    module: Label
    weight: Annotated[Number, Field(gt=0)]


class LimitDocument(_Document):
    """What an attribute, such as the cost, has to be."""

    attribute: Label
    at_most: Number | None = None
    at_least: Number | None = None
    equals: Value | None = None


class TargetDocument(_Document):
    """Requirements, ranked by fit (the closest profile) or by coverage (at least these levels)."""

    name: Label = "Target"
    rank_by: Measure = "fit"
    requirements: list[RequirementDocument]
    modules: list[ModuleWeightDocument] = []
    limits: list[LimitDocument] = []

    def to_model(self) -> Target:
        """Return the target."""
        wanted = tuple(Requirement(**dict(requirement)) for requirement in self.requirements)
        modules = tuple(ModuleWeight(**dict(module)) for module in self.modules)
        bounds = tuple(Limit(**dict(limit)) for limit in self.limits)
        return Target(wanted, self.rank_by, self.name, modules, bounds)


_KEYS = sorted(
    {
        field.alias or name
        for document in _Document.__subclasses__()
        for name, field in document.model_fields.items()
    }
)


def parse_json(file: File) -> Any:
    """Return a file's JSON. Raises `InputError` if it is damaged, or repeats a key."""
    try:
        return json.loads(file.content, object_pairs_hook=_without_repeats)
    except RecursionError:
        raise LimitError(f"{file.name} is nested far deeper than any mesh in JSON.") from None
    except ValueError as error:
        raise InputError(f"{file.name} is not valid JSON: {error}.") from error


def read_documents(file: File) -> list[Mesh | Target]:
    """Return the meshes and targets in a file. Raises `InputError` with every fault in its form."""
    content = parse_json(file)
    items = content if isinstance(content, list) else [content]
    found: list[Mesh | Target] = []
    problems: list[Problem] = []
    for number, item in enumerate(items, 1):
        if not isinstance(item, dict):
            problems.append(Problem(f"{file.name}, item {number}", "A mesh is an object: {...}."))
        elif "@context" in item or "@id" in item or "@graph" in item:
            raise InputError(f"{file.name} is JSON-LD. Give it the extension .jsonld.")
        else:
            kind = TargetDocument if "requirements" in item else MeshDocument
            try:
                found.append(kind.model_validate(item).to_model())
            except ValidationError as error:
                problems += problems_in(error, item, f"{file.name}, {_called(item, number)}")
    if problems:
        raise InputError(f"{file.name} does not have the form of a mesh.", problems)
    if not found:
        raise InputError(f"{file.name} holds no mesh.")
    return found


def write_documents(items: Sequence[Mesh | Target]) -> bytes:
    """Return a JSON list that `read_documents` reads back."""
    documents = [_mesh(item) if isinstance(item, Mesh) else _target(item) for item in items]
    return json.dumps(documents, indent=1, ensure_ascii=False).encode() + b"\n"


def problems_in(
    error: ValidationError, given: Any, where: str, keys: Iterable[str] = ()
) -> list[Problem]:
    """Word pydantic's faults for users. Items of a list go by their id or name if they have one."""
    problems = []
    for fault in error.errors():
        steps, here = [where] if where else [], given
        for step in fault["loc"]:
            if isinstance(here, list) and isinstance(step, int):
                here = here[step]
                steps.append(_called(here, step + 1))
            elif isinstance(here, dict) and (step in here or step == fault["loc"][-1]):
                here = here.get(step)
                steps.append(str(step))
        message = fault["msg"].removeprefix("Value error, ").removesuffix(".") + "."
        if fault["type"] == "extra_forbidden":
            others = [key for key in keys or _KEYS if key != steps[-1]]
            message = "This key is unknown." + did_you_mean(nearest(steps[-1], others, 1))
        problems.append(Problem(", ".join(steps), message[0].upper() + message[1:]))
    return list({problem.where: problem for problem in reversed(problems)}.values())[::-1]


def _called(item: Any, number: int) -> str:
    names = (item.get(key) for key in ("name", "id", "function")) if isinstance(item, dict) else ()
    return next((quoted(name) for name in names if isinstance(name, str)), f"item {number}")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"one object has the key {quoted(key)} twice")
    return fields


def _given(fields: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    return {key: value for key, value in fields if value not in (None, (), [], {})}


def _fields(value: Any) -> dict[str, Any]:
    return _given((name, getattr(value, name)) for name in value.__dataclass_fields__)


def _mesh(mesh: Mesh) -> dict[str, Any]:
    messages = [{"from": m.sender, "to": m.receiver, "flows": m.flows} for m in mesh.messages]
    return {
        "name": mesh.name,
        **_given([("attributes", dict(mesh.attributes))]),
        "points": list(map(_fields, mesh.points)),
        "complexity": list(map(_fields, mesh.complexity)),
        **_given([("messages", messages), ("unassessed", mesh.unassessed)]),
    }


def _target(target: Target) -> dict[str, Any]:
    return {
        "name": target.name,
        "rank_by": target.rank_by,
        "requirements": list(map(_fields, target.requirements)),
        **_given((key, list(map(_fields, getattr(target, key)))) for key in ("modules", "limits")),
    }

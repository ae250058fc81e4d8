"""One operation over HTTP. Its request and its response follow from its signature."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Annotated, Any, Literal, get_origin

from flask import Response, request
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    InstanceOf,
    ValidationError,
    WithJsonSchema,
    create_model,
)
from werkzeug.datastructures import MultiDict

from kmgraph import limits
from kmgraph.display import Tabular
from kmgraph.errors import InputError, LimitError
from kmgraph.file import File
from kmgraph.formats.documents import TargetDocument, parse_json, problems_in
from kmgraph.formats.sheets import SheetOptions
from kmgraph.operations.querying import Bounds, Formats, QueryResult
from kmgraph.operations.results import Download, Output, as_sheet, to_json
from kmgraph.operations.safekeeping import Backup
from kmgraph.operations.sources import Sources, legend_from
from kmgraph.operations.tables import TableSource
from kmgraph.operations.targeting import TargetSource
from kmgraph.progress import Progress
from kmgraph.web import downloads
from kmgraph.web.context import base, settings

Upload = Annotated[InstanceOf[File], WithJsonSchema({"type": "string", "format": "binary"})]
Text = Annotated[str, Field(max_length=limits.FORM_BYTES)]

_ON_THE_WIRE: list[tuple[Any, Any]] = [
    (Sources, list[Upload]),
    (Backup, Upload),
    (TargetSource, TargetDocument | Upload | None),
    (TableSource, Upload | None),
    (TableSource | None, Upload | None),
    (str, Text),
    (str | None, Text | None),
    (Sequence[str], list[Text]),
    (str | Sequence[str], list[Text]),
    (tuple[str, ...], list[Text]),
]
"""A path on the server is never a value: files arrive as uploads."""

_OPTIONS = [field.name for field in fields(SheetOptions)]
_SheetFormat = Annotated[
    Literal["xlsx", "csv", "tsv"] | None, Field(description="Answer with a sheet instead of JSON.")
]


@dataclass(frozen=True)
class Endpoint:
    """An operation and its HTTP method."""

    operation: Callable[..., Any]
    method: Literal["GET", "POST"]

    @property
    def name(self) -> str:
        """The operation's name, as the command line has it."""
        return self.operation.__name__.rstrip("_").replace("_", "-")

    @cached_property
    def result(self) -> Any:
        """The type that the operation returns."""
        return inspect.signature(self.operation).return_annotation

    @property
    def offers_sheet(self) -> bool:
        """Whether the result can also be asked for as a sheet."""
        is_table = get_origin(self.result) is None and issubclass(self.result, Tabular)
        return is_table and self.result is not QueryResult

    @cached_property
    def request(self) -> type[BaseModel]:
        """The model of the arguments."""
        name = self.name.title().replace("-", "") + "Request"
        config = ConfigDict(extra="forbid", allow_inf_nan=False)
        return create_model(name, __config__=config, **dict(self._fields()))

    def respond(self) -> Response:
        """Answer the current request."""
        arguments = self.arguments(self._given())
        format = arguments.pop("format") if self.offers_sheet else None
        if "bounds" in inspect.signature(self.operation).parameters:
            arguments["bounds"] = settings().bounds
        result = self.operation(base(), **arguments)
        if format:
            result = as_sheet(result, self.name, format=format)
        if isinstance(result, Download):
            return downloads.send(result)
        if isinstance(result, QueryResult):
            return Response(result.content, mimetype=result.media_type)
        return Response(to_json(result), mimetype="application/json")

    def arguments(self, given: Any) -> dict[str, Any]:
        """Check a request's values, and return them as the operation takes them."""
        try:
            checked = dict(self.request.model_validate(given))
        except ValidationError as error:
            problems = problems_in(error, given, "", self.request.model_fields)
            raise InputError(f"This is not a valid request to {self.name}.", problems) from None
        values = {
            name: value.to_model() if isinstance(value, TargetDocument) else value
            for name, value in checked.items()
        }
        if "legend" in values:
            values["options"] = _sheet_options({name: values.pop(name) for name in _OPTIONS})
        return values

    def _fields(self) -> Iterator[tuple[str, Any]]:
        for parameter in list(inspect.signature(self.operation).parameters.values())[1:]:
            if parameter.annotation is SheetOptions:
                for option in fields(SheetOptions):
                    if option.name == "legend":
                        yield "legend", (list[Text], Field([], description="Each is WORD=0.5."))
                    else:
                        yield option.name, _field(option.type, option.default)
            elif parameter.annotation not in (Progress, Output, Formats, Bounds):
                required = parameter.default is parameter.empty
                yield (
                    parameter.name,
                    _field(parameter.annotation, ... if required else parameter.default),
                )
        if self.offers_sheet:
            yield "format", (_SheetFormat, None)

    def _given(self) -> Any:
        if self.method == "POST" and not request.mimetype.startswith("multipart/"):
            if (request.content_length or 0) > limits.FORM_BYTES:
                raise LimitError(f"A JSON request holds at most {limits.FORM_BYTES // 10**6} MB.")
            body = parse_json(File("The request", request.get_data() or b"{}"))
            return self._from_fields(request.args) | body if isinstance(body, dict) else body
        values = MultiDict[str, Any]([*request.args.items(True), *request.form.items(True)])
        for name, upload in request.files.items(True):
            values.add(name, File(upload.filename or name, upload.read()))
        return self._from_fields(values)

    def _from_fields(self, values: MultiDict[str, Any]) -> dict[str, Any]:
        known = self.request.model_fields
        lists = {name for name, field in known.items() if get_origin(field.annotation) is list}
        return {
            name: given if name in lists or len(given) > 1 else given[0]
            for name, given in values.lists()
        }


def _sheet_options(values: dict[str, Any]) -> SheetOptions:
    """Return sheet options from a request's values, where the legend is a list of entries."""
    plain: Any = {name: tuple(v) if isinstance(v, list) else v for name, v in values.items()}
    return SheetOptions(**plain | {"legend": legend_from(values["legend"])})


def _field(annotation: Any, default: Any) -> tuple[Any, Any]:
    wire = next((wire for own, wire in _ON_THE_WIRE if own == annotation), annotation)
    return wire, [] if default == () else default

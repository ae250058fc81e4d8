"""The OpenAPI document, from the endpoints' signatures and result types."""

import inspect
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter

from kmgraph.operations.querying import MEDIA_TYPES as QUERY_MEDIA_TYPES
from kmgraph.operations.querying import QueryResult
from kmgraph.operations.results import Download
from kmgraph.web.api.endpoint import Endpoint
from kmgraph.web.downloads import MEDIA_TYPES
from kmgraph.web.failures import Failure

Schema = dict[str, Any]

_SCHEMAS = "#/components/schemas/"


@cache
def describe(endpoints: Sequence[Endpoint]) -> Schema:
    """Return the OpenAPI 3.1 document."""
    types: dict[str, Any] = {"failure": Failure}
    for endpoint in endpoints:
        types[f"{endpoint.name} request"] = endpoint.request
        if endpoint.result not in (Download, QueryResult):
            types[endpoint.name] = endpoint.result
    found, definitions = TypeAdapter.json_schemas(
        [(key, "validation", TypeAdapter(kind)) for key, kind in types.items()],
        ref_template=_SCHEMAS + "{model}",
    )
    schemas = {key: schema for (key, _), schema in found.items()}
    components = definitions["$defs"]
    paths = {}
    for endpoint in endpoints:
        summary, _, description = (inspect.getdoc(endpoint.operation) or "").partition("\n\n")
        arguments = components.pop(schemas[f"{endpoint.name} request"]["$ref"][len(_SCHEMAS) :])
        refusal = {"application/json": {"schema": schemas["failure"]}}
        operation = {
            "operationId": endpoint.name,
            "summary": summary,
            "description": description,
            **(_parameters(arguments) if endpoint.method == "GET" else _body(arguments)),
            "responses": {
                "200": {"description": "The result.", "content": _content(endpoint, schemas)},
                "4XX": {"description": "Refused, with the cause.", "content": refusal},
                "503": {"description": "The base cannot be read or written.", "content": refusal},
            },
        }
        paths[f"/api/{endpoint.name}"] = {endpoint.method.lower(): operation}
    return {
        "openapi": "3.1.0",
        "info": {"title": "kmgraph", "version": version("kmgraph")},
        "paths": paths,
        "components": {"schemas": components},
    }


def _parameters(arguments: Schema) -> Schema:
    required = arguments.get("required", ())
    return {
        "parameters": [
            {"name": name, "in": "query", "required": name in required, "schema": schema}
            for name, schema in arguments["properties"].items()
        ]
    }


def _body(arguments: Schema) -> Schema:
    """Offer a form where files are taken, and JSON where none is needed."""
    uploads = {name for name, schema in arguments["properties"].items() if "binary" in str(schema)}
    content = {}
    if not uploads & set(arguments.get("required", ())):
        content["application/json"] = {"schema": arguments}
    if uploads:
        content["multipart/form-data"] = {"schema": arguments}
    return {"requestBody": {"required": True, "content": content}}


def _content(endpoint: Endpoint, schemas: dict[str, Schema]) -> Schema:
    if endpoint.result is QueryResult:
        return {
            media_type: {} for kinds in QUERY_MEDIA_TYPES.values() for media_type in kinds.values()
        }
    if endpoint.result is Download:
        return {media_type: {} for media_type in MEDIA_TYPES.values()}
    sheets = ("xlsx", "csv", "tsv") if endpoint.offers_sheet else ()
    files: Schema = {MEDIA_TYPES[extension]: {} for extension in sheets}
    return {"application/json": {"schema": schemas[endpoint.name]}} | files

"""A user's own file behind a page. It is uploaded once, and then named by a ticket in the URL."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug import Response

from kmgraph.errors import KmgraphError
from kmgraph.file import File
from kmgraph.formats.sheets import EXTENSIONS, SheetOptions
from kmgraph.operations.results import as_sheet
from kmgraph.operations.sources import legend_from
from kmgraph.web import downloads
from kmgraph.web.failures import status_of
from kmgraph.web.uploads import kept

_GIVEN = "given:"


@dataclass(frozen=True)
class OwnFile:
    """An upload's ticket, and the corrections to how it is read, as they were typed."""

    ticket: str
    sheet: str
    scale: str
    skip: str
    legend: str

    @classmethod
    def asked(cls) -> OwnFile:
        """Return what the URL says. The ticket is empty if there is no file."""
        names = "ticket", "sheet", "scale", "skip", "legend"
        return cls(*(request.args.get(name, "").strip() for name in names))

    def file(self) -> File | None:
        """Return the upload, if there is one. Raises `NotFoundError` once it is no longer kept."""
        return kept().get(self.ticket) if self.ticket else None

    def options(self) -> SheetOptions:
        """Return the corrections."""
        return SheetOptions(
            sheet=self.sheet or None,
            scale=self.scale or None,
            legend=legend_from(filter(str.strip, self.legend.split(";"))),
            skip_columns=tuple(filter(None, map(str.strip, self.skip.split(",")))),
        )


def page_with_uploads(name: str, below: str = "") -> Blueprint:
    """Return a blueprint whose page, at `/name` or `below` it, takes a file and then shows it."""
    blueprint = Blueprint(name, __name__)
    blueprint.add_url_rule(f"/{name}{below}", "receive", _receive, methods=["POST"])
    return blueprint


def answer(work: Callable[[dict[str, Any]], Any], template: str = "") -> ResponseReturnValue:
    """Render a template, by default the blueprint's, with what `work` finds, or its refusal.

    `work` may add to the template's values. It may return a redirect in place of a result. If the
    URL asks for a `format`, send a sheet instead.
    """
    name = str(request.blueprint)
    template = template or f"{name}.html"
    shown: dict[str, Any] = {"link": link, "extensions": EXTENSIONS}
    try:
        shown["file"] = OwnFile.asked().file()
        if isinstance(found := work(shown), Response):
            return found
        shown["found"] = found
        if found and (format := request.args.get("format")):
            return downloads.send(as_sheet(found, name, format=format))
    except KmgraphError as error:
        return render_template(template, error=error, **shown), status_of(error)
    return render_template(template, **shown)


def typed_case() -> dict[str, str]:
    """Return the values that the URL gives for a new case, by their columns."""
    fields = request.args.items()
    return {k.removeprefix(_GIVEN): v for k, v in fields if k.startswith(_GIVEN) and v.strip()}


def asked[Value](name: str, read: Callable[[str], Value], default: Value) -> Value:
    """Return a field of the URL, or the default if it is blank."""
    text = request.args.get(name, "").strip()
    return read(text) if text else default


def link(**changes: Any) -> str:
    """Return the query string of this view with some fields changed, or dropped by None."""
    fields = [pair for pair in request.args.items(multi=True) if pair[0] not in changes]
    fields += changes.items()
    return "?" + urlencode([(name, value) for name, value in fields if value not in (None, "")])


def _receive() -> ResponseReturnValue:
    ticket = kept().receive("file")
    return redirect(link(**request.form.to_dict() | {"ticket": ticket}), 303)

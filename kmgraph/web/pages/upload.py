"""Import through the browser: upload a file, check and correct the preview, then store it."""

from typing import Any

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from kmgraph.errors import ConflictError, KmgraphError
from kmgraph.formats.sheets import EXTENSIONS, SheetOptions, UnknownWordsError
from kmgraph.operations import importing
from kmgraph.operations.sources import READABLE, legend_from
from kmgraph.operations.target_terms import unmatched_functions
from kmgraph.web.context import base
from kmgraph.web.failures import status_of
from kmgraph.web.steps import progress
from kmgraph.web.uploads import kept

blueprint = Blueprint("upload", __name__)


@blueprint.get("/import")
def index() -> str:
    """Ask for a file."""
    return render_template("upload.html", extensions=READABLE)


@blueprint.post("/import")
def receive() -> ResponseReturnValue:
    """Show what a file would add, or store it when the user says so."""
    uploads = kept()
    ticket = request.form.get("ticket") or uploads.receive("file")
    file = uploads.get(ticket)
    storing = request.form.get("action") == "import"
    replace = storing and "replace" in request.form
    words = dict(zip(request.form.getlist("word"), request.form.getlist("meaning"), strict=False))
    shown: dict[str, Any] = {
        "file": file,
        "ticket": ticket,
        "is_sheet": file.extension in EXTENSIONS,
    }
    try:
        result = importing.import_(
            base(),
            file,
            replace=replace,
            versions=request.form.getlist("version") if replace else (),
            dry_run=not storing,
            options=_options(words),
            progress=progress,
        )
    except KmgraphError as error:
        unknown = error.words if isinstance(error, UnknownWordsError) else ()
        words = dict.fromkeys(unknown, "") | words
        shown["clashes"] = isinstance(error, ConflictError)
        return render_template("preview.html", error=error, words=words, **shown), status_of(error)
    if storing:
        uploads.forget(ticket)
        snapshot = base().snapshot()
        unmatched = unmatched_functions(snapshot) if snapshot.profiles.names else []
        return render_template(
            "imported.html",
            result=result,
            file=file,
            unmatched=len(unmatched),
            has_systems=bool(snapshot.profiles.names),
        )
    words = {word: "" for sheet in result.sheets for word in sheet.understood.words} | words
    shown["clashes"] = any(o.status == "differs" for o in result.meshes + result.targets)
    return render_template("preview.html", result=result, words=words, **shown)


def _options(words: dict[str, str]) -> SheetOptions:
    form = request.form

    def columns(name: str) -> tuple[str, ...]:
        return tuple(part.strip() for part in form.get(name, "").split(",") if part.strip())

    return SheetOptions(
        sheet=form.get("sheet") or None,
        scale=form.get("scale", "").strip() or None,
        legend=legend_from(
            f"{word}={meaning}" for word, meaning in words.items() if meaning.strip()
        ),
        header_row=form.get("header_row", type=int),
        label_columns=columns("label_columns"),
        mesh_columns=columns("mesh_columns"),
        skip_columns=columns("skip_columns"),
    )

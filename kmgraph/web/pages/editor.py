"""Edit a mesh, or start a new one."""

from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from kmgraph.errors import ConflictError, InputError, InvalidMeshError
from kmgraph.model.names import fold
from kmgraph.operations import importing
from kmgraph.web.context import base
from kmgraph.web.failures import status_of
from kmgraph.web.pages.mesh_form import COLUMNS, MeshForm

blueprint = Blueprint("editor", __name__)

_BLANK_ROWS = {"point": 3, "message": 2, "link": 1, "attribute": 2}


@blueprint.get("/edit")
def index() -> str:
    """Open a mesh by `name`, a `copy` of one, or a blank one."""
    base().check_writable()
    snapshot = base().snapshot()
    if not (name := request.args.get("name") or request.args.get("copy")):
        (form := MeshForm()).add("point", "root", "", "", "", "Whole system")
        return _page(form, "")
    entry = snapshot.find("mesh", name)
    form = MeshForm.from_mesh(snapshot.mesh(entry))
    if request.args.get("name"):
        return _page(form, snapshot.version(entry))
    form.name = f"Copy of {entry.name}"
    return _page(form, "")


@blueprint.post("/edit")
def save() -> ResponseReturnValue:
    """Store the mesh, or show it again as typed: with more rows, or with what is wrong."""
    base().check_writable()
    form, version = MeshForm.from_fields(request.form), request.form.get("version", "")
    if (more := request.form.get("more")) in COLUMNS:
        return _page(form, version, more=more)
    seen = request.form.get("overwrite") or version
    try:
        result = importing.import_(base(), form.mesh(), versions=[seen] if seen else [])
    except InvalidMeshError as error:
        others = form.place(error.problems)
        return _page(form, version, refusal=error.summary, problems=others), status_of(error)
    except InputError as error:
        refused = _page(form, version, refusal=error.summary, problems=error.problems)
        return refused, status_of(error)
    except ConflictError as error:
        snapshot = base().snapshot()
        rival = snapshot.by_name.get(("mesh", fold(form.name)))
        if rival is None:
            return _page(form, "", refusal=error.summary), status_of(error)
        return _page(form, version, rival=rival.name, newer=snapshot.version(rival)), status_of(
            error
        )
    return redirect(url_for("meshes.mesh", name=result.meshes[0].name), 303)


def _page(form: MeshForm, version: str, more: str | None = None, **shown: Any) -> str:
    first_blank = {table: len(rows) for table, rows in form.tables.items()}
    for table, count in _BLANK_ROWS.items():
        for _ in range(count + 10 * (table == more)):
            form.add(table)
    focus = min(form.errors, key=lambda cell: ([*COLUMNS].index(cell[0]), cell[1]), default=None)
    if more:
        focus = more, first_blank[more], "label" if more == "point" else COLUMNS[more][0]
    return render_template("edit.html", form=form, version=version, focus=focus, **shown)

"""The target form, its ranking, and saving it."""

from dataclasses import dataclass
from typing import Any

from flask import Blueprint, Response, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from kmgraph.errors import ConflictError, InputError, KmgraphError
from kmgraph.model.names import fold
from kmgraph.model.target import Target
from kmgraph.numeric.clouds.grades import GRADES
from kmgraph.operations import clustering, saved_targets, selecting
from kmgraph.operations.attributes import KnownAttribute, known_attributes
from kmgraph.operations.selecting import Selection
from kmgraph.operations.target_terms import terms_on_offer
from kmgraph.web.context import base
from kmgraph.web.failures import status_of
from kmgraph.web.pages import target_tree
from kmgraph.web.pages.classes import runs
from kmgraph.web.pages.target_form import OF_ATTRIBUTE, TargetForm
from kmgraph.web.pages.target_link import TargetLink

blueprint = Blueprint("selection", __name__)

_SHOWN = 20


@dataclass(frozen=True)
class _Outcome:
    """What a form gives: a result, a refusal, or neither while nothing is asked."""

    target: Target | None = None
    result: Selection | None = None
    error: KmgraphError | None = None

    @classmethod
    def of(cls, form: TargetForm, *, insist: bool) -> _Outcome:
        try:
            target = form.target()
            if not target.requirements and not insist:
                return cls()
            return cls(target, selecting.select(base(), target, top=_SHOWN))
        except InputError as error:
            return cls(error=error)

    def tallies(self, form: TargetForm) -> dict[str, str]:
        return target_tree.tallies(form, self.result.gaps if self.result else ())


@blueprint.route("/select", methods=["GET", "POST"])
def index() -> ResponseReturnValue:
    """Show the form: blank, started from a mesh, a saved target or a file, or as submitted."""
    snapshot = base().snapshot()
    if not snapshot.profiles.names:
        return render_template("empty.html", title="Choose a system")
    try:
        link = TargetLink.requested(snapshot)
    except InputError as error:
        return form_page(TargetLink(TargetForm(snapshot)), error)
    is_search = bool(request.values.get("find"))
    if onward := link.to_address("" if is_search or request.files else "#result"):
        return onward
    return form_page(link, insist="rank_by" in request.values and not is_search)


@blueprint.post("/select/ranking")
def ranking() -> Response:
    """Answer the form's script with all that changes as one types."""
    link = TargetLink.requested(base().snapshot())
    outcome = _Outcome.of(link.form, insist=False)
    return jsonify(
        result=render_template("ranking.html", outcome=outcome),
        status=render_template("ranking_status.html", outcome=outcome),
        errors=link.form.errors,
        placeholders=target_tree.placeholders(link.form, outcome.target),
        tallies=outcome.tallies(link.form),
        address=url_for(".index") if link.form.is_blank else link.fits and link.url(".index"),
    )


@blueprint.post("/select/save")
def save() -> ResponseReturnValue:
    """Store the form's target. It replaces only a version that the user has seen."""
    link = TargetLink.requested(base().snapshot())
    fields = link.form.fields
    name = fields.get("name", "")
    is_same = fold(name) == fold(fields.get("opened", ""))
    seen = request.form.get("overwrite") or (fields.get("version") if is_same else None)
    try:
        target = link.form.target()
        versions = [seen] if seen else []
        outcome = saved_targets.save_target(base(), target, name=name, versions=versions)
    except ConflictError as error:
        snapshot = base().snapshot()
        if rival := snapshot.by_name.get(("target", fold(name))):
            return form_page(link, refusal=error, rival=rival.name, version=snapshot.version(rival))
        fields.pop("version", None)
        return form_page(link, refusal=error)
    except KmgraphError as error:
        return form_page(link, refusal=error)
    return redirect(url_for(".index", saved=outcome.name, stored="yes"), 303)


def form_page(
    link: TargetLink,
    error: KmgraphError | None = None,
    *,
    insist: bool = False,
    refusal: KmgraphError | None = None,
    **shown: Any,
) -> ResponseReturnValue:
    """Render the form beside its ranking or an `error`. `refusal` is why it was not saved."""
    snapshot, form = base().snapshot(), link.form
    runs().status(snapshot)  # On a large base, this starts to find the classes.
    outcome = _Outcome(error=error) if error else _Outcome.of(form, insist=insist)
    classes, search = clustering.quick_classes(snapshot), request.values.get("find", "")
    attributes = known_attributes(snapshot)
    for name in form.named(OF_ATTRIBUTE):
        known = attributes.pop(fold(name), KnownAttribute(name, None, ()))
        attributes[name] = KnownAttribute(name, known.span, known.values)
    page = render_template(
        "select.html",
        form=form,
        outcome=outcome,
        refusal=refusal,
        search=search,
        tree=target_tree.tree_of(form, search),
        terms=target_tree.terms_of(form, terms_on_offer(snapshot)),
        strays=target_tree.strays_of(form),
        grades=GRADES,
        read_notices=link.notices,
        placeholders=target_tree.placeholders(form, outcome.target),
        tallies=outcome.tallies(form),
        attributes=sorted(attributes.values(), key=lambda known: fold(known.name)),
        references=[group.reference for group in classes.classes] if classes else [],
        saved=[entry.name for entry in snapshot.targets],
        **shown,
    )
    fault = refusal or outcome.error
    return page, status_of(fault) if fault else 200

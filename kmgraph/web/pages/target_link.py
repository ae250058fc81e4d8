"""The target that a request is about, and how a page hands it to the next."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, urlencode

from flask import redirect, request, url_for
from werkzeug import Response

from kmgraph.file import File
from kmgraph.formats.sheets import SheetOptions
from kmgraph.knowledge_base import Snapshot
from kmgraph.operations.targeting import resolve
from kmgraph.web.pages.target_form import TargetForm, is_field

_LONGEST_URL = 4_000
_SOURCES = ("saved", "like", "copy")


@dataclass(frozen=True)
class TargetLink:
    """A filled form. `source` names the saved target or the mesh that it is unchanged from.

    The target travels in the address where it fits, and else in the posted field `fields`.
    `notices` are about reading an uploaded file.
    """

    form: TargetForm
    source: tuple[str, str] | None = None
    notices: tuple[str, ...] = ()

    @classmethod
    def requested(cls, snapshot: Snapshot) -> TargetLink:
        """Read the request: a form's fields, an uploaded file, or a name to start from."""
        values = {**request.values, **dict(parse_qsl(request.form.get("fields", "")))}
        form = TargetForm(snapshot, values.items())
        notices: tuple[str, ...] = ()
        if upload := request.files.get("file"):
            file = File(upload.filename or "", upload.read())
            options = SheetOptions(scale=values.get("scale", "").strip() or None)
            aim = resolve(snapshot, file, options=options)
            form.fill(aim.target)
            notices = aim.notices
        source = next(((key, values[key]) for key in _SOURCES if values.get(key)), None)
        if source and source[0] == "like":
            form.fill(resolve(snapshot, like=source[1]).target)
            form.fields["name"] = f"Like {form.fields['name']}"
        elif source:
            entry = snapshot.find("target", source[1])
            form.fill(resolve(snapshot, saved=entry.name).target)
            if source[0] == "copy":
                form.fields["name"] = f"Copy of {entry.name}"
            else:
                form.fields |= {"opened": entry.name, "version": snapshot.version(entry)}
        return cls(form, source, notices)

    @cached_property
    def query(self) -> str:
        """The target as a query string."""
        return urlencode([self.source] if self.source else self.form.fields, safe=":")

    @property
    def fits(self) -> bool:
        """Whether an address can hold the target."""
        return len(self.query) <= _LONGEST_URL

    def url(self, endpoint: str, anchor: str = "", **values: Any) -> str:
        """Return a page's address, with the target in it if it fits."""
        address = url_for(endpoint, **values)
        if not (self.fits and self.query):
            return address + anchor
        return f"{address}{'&' if '?' in address else '?'}{self.query}{anchor}"

    def to_address(self, anchor: str = "") -> Response | None:
        """Send a posted form on to an address that can be kept and shared, if there is one."""
        if request.method != "POST" or not self.fits or self.notices:
            return None
        others = [
            (key, value)
            for key, value in request.values.items(multi=True)
            if value and not is_field(key) and key not in ("fields", "scale", *_SOURCES)
        ]
        query = "&".join(filter(None, [urlencode(others), self.query]))
        return redirect(f"{url_for(request.endpoint or '')}?{query}{anchor}", 303)

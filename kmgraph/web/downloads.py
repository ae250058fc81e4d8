"""Send a file that an operation made."""

import io
from pathlib import PurePath
from urllib.parse import quote

from flask import Response, send_file

from kmgraph.graph import syntax
from kmgraph.operations.results import Download

MEDIA_TYPES = syntax.MEDIA_TYPES | {
    "json": "application/json",
    "xml": "application/xml",
    "html": "text/html",
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

_MOST_NOTICES, _LONGEST_NOTICE = 10, 300


def send(file: Download) -> Response:
    """Return an attachment. Each notice is a percent-encoded `Kmgraph-Notice` header.

    Only the first notices are sent, since proxies refuse long headers.
    """
    name = file.name.replace("/", "-").replace("\\", "-")
    media_type = MEDIA_TYPES[PurePath(f"x{name}").suffix[1:]]
    response = send_file(io.BytesIO(file.content), media_type, True, name, conditional=False)
    for text in file.notices[:_MOST_NOTICES]:
        response.headers.add("Kmgraph-Notice", quote(text[:_LONGEST_NOTICE], " ,.:()"))
    return response

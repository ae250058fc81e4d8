"""Uploaded files, kept in memory under a ticket while pages work on them."""

import secrets
import threading
from collections import OrderedDict
from typing import cast

from flask import current_app, request

from kmgraph import limits
from kmgraph.errors import InputError, NotFoundError
from kmgraph.file import File


class Uploads:
    """Files that wait for a next step. The oldest go when they take too much room."""

    def __init__(self) -> None:
        self._files = OrderedDict[str, File]()
        self._lock = threading.Lock()

    def receive(self, field: str) -> str:
        """Keep the file that the request sent in a field, and return its ticket."""
        upload = request.files.get(field)
        if upload is None or not upload.filename:
            raise InputError("Choose a file.")
        file = File(upload.filename, upload.read())
        with self._lock:
            self._files[ticket := secrets.token_urlsafe(16)] = file
            while len(self._files) > 100 or (
                sum(len(kept.content) for kept in self._files.values()) > limits.FILE_BYTES
            ):
                self._files.popitem(last=False)
        return ticket

    def get(self, ticket: str) -> File:
        """Return a file. Raises `NotFoundError` once it is no longer kept."""
        if (file := self._files.get(ticket)) is None:
            raise NotFoundError("That upload is no longer kept. Choose the file again.")
        return file

    def forget(self, ticket: str) -> None:
        """Let go of a file."""
        with self._lock:
            self._files.pop(ticket, None)


def kept() -> Uploads:
    """Return this service's uploads."""
    return cast(Uploads, current_app.extensions.setdefault("kmgraph.uploads", Uploads()))

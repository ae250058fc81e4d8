"""How far the slow requests are, for the pages that wait for them."""

import threading
from collections import OrderedDict
from typing import cast

from flask import Blueprint, current_app, request

_MOST_JOBS, _LONGEST_NAME = 100, 64

blueprint = Blueprint("steps", __name__)


class Steps:
    """The latest step of each job, under a name that the waiting page knows."""

    def __init__(self) -> None:
        self._steps = OrderedDict[str, str]()
        self._lock = threading.Lock()

    def report(self, job: str, step: str, done: int, total: int) -> None:
        """Note how far a job is."""
        text = f"{step}: {done:,} of {total:,}" if total > 1 else f"{step}…"
        with self._lock:
            self._steps[job[:_LONGEST_NAME]] = text
            if len(self._steps) > _MOST_JOBS:
                self._steps.popitem(last=False)

    def latest(self, job: str) -> str:
        """Return a job's latest step, or "" if it has not begun."""
        return self._steps.get(job, "")


def progress(step: str, done: int, total: int) -> None:
    """Note how far the work is, for the page that waits for it and has named it in a cookie."""
    if job := request.cookies.get("kmgraph-job"):
        _steps().report(job, step, done, total)


@blueprint.get("/progress")
def latest() -> dict[str, str]:
    """Say how far the request is that a page waits for under some `job` name."""
    return {"step": _steps().latest(request.args.get("job", ""))}


def _steps() -> Steps:
    return cast(Steps, current_app.extensions.setdefault("kmgraph.steps", Steps()))

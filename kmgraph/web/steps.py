"""How far the slow requests are, for the pages that wait for them."""

import threading
from collections import OrderedDict
from typing import cast

from flask import current_app

_MOST_JOBS, _LONGEST_NAME = 100, 64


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


def steps() -> Steps:
    """Return this service's steps."""
    return cast(Steps, current_app.extensions.setdefault("kmgraph.steps", Steps()))

"""The time and the work that a search may spend."""

import math
import time

from kmgraph.progress import Progress

_REPORT_SECONDS = 0.1


class ExhaustedError(Exception):
    """The search must stop where it is."""


class Effort:
    """A deadline, and a count of array cells read, which stops a search at a repeatable place."""

    CALL = 5_000
    """The array cells that take as long as the calls around one pass over an array."""

    def __init__(self, seconds: float, progress: Progress) -> None:
        self.work = 0.0
        self.most_work = math.inf
        self._seconds, self._progress = seconds, progress
        self._began = self._reported = time.monotonic()

    @property
    def seconds_left(self) -> float:
        """The time until the deadline."""
        return self._seconds - (time.monotonic() - self._began)

    def spend(self, cells: float) -> None:
        """Count work that is about to be done. Raises ExhaustedError if it may not be."""
        self.work += cells + self.CALL
        if self.seconds_left <= 0 or self.work > self.most_work:
            raise ExhaustedError
        if (now := time.monotonic()) - self._reported >= _REPORT_SECONDS:
            self._reported = now
            total = math.ceil(self._seconds) if math.isfinite(self._seconds) else 0
            self._progress("Searching for the best combination", int(now - self._began), total)

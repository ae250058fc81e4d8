"""Find a base's classes in the background, for callers who must not wait."""

import logging
import threading
from dataclasses import dataclass

from kmgraph.errors import KmgraphError
from kmgraph.knowledge_base import KnowledgeBase, Snapshot
from kmgraph.operations import clustering
from kmgraph.operations.clustering import Classes

_MOST_KEPT = 4

_Key = tuple[str, int | None]
"""A revision, and a number of classes or None for the default."""


@dataclass(frozen=True)
class Step:
    """What a run is doing, as a `Progress` is told. `total` is 0 while it is unknown."""

    name: str
    done: int = 0
    total: int = 0


@dataclass(frozen=True)
class Status:
    """The `classes` that there are to show, and the `step` or the `failure` of a run for others.

    With either of those, the classes are older ones, if there are any.
    """

    classes: Classes | None
    step: Step | None = None
    failure: KmgraphError | None = None

    @property
    def is_current(self) -> bool:
        """Whether these are the classes that were asked for."""
        return self.step is None and self.failure is None


class ClassRuns:
    """One run at a time, on a thread that lives while there is work and never delays an exit.

    Each run takes the base as it is when the run starts, so revisions in between are skipped. A
    run that a write overtakes is finished, or a busy base would never get classes at all.
    """

    def __init__(self, base: KnowledgeBase) -> None:
        self._base = base
        self._lock = threading.Lock()
        self._waiting: list[int | None] = []
        self._running: tuple[int | None, Step] | None = None
        self._outcomes: dict[_Key, Classes | KmgraphError] = {}
        self._older: tuple[tuple[str, int], Classes | None] | None = None
        self._finished = 0

    def status(self, snapshot: Snapshot, classes: int | None = None) -> Status:
        """Return at once, and start a run if it takes one.

        Where the classes are quick to find, this raises what `cluster` raises.
        """
        if classes is None and (found := clustering.quick_classes(snapshot)):
            return Status(found)
        if clustering.is_quick(snapshot, classes):
            return Status(clustering.classes_of(snapshot, classes))
        with self._lock:
            outcome = self._outcomes.get(_key(snapshot, classes))
            if isinstance(outcome, Classes):
                return Status(outcome)
            step = None if outcome else self._ask_for(classes)
        return Status(self._older_classes(snapshot) if classes is None else None, step, outcome)

    def forget_failures(self) -> None:
        """Let runs that failed be tried again."""
        with self._lock:
            self._outcomes = {k: v for k, v in self._outcomes.items() if isinstance(v, Classes)}

    def _older_classes(self, snapshot: Snapshot) -> Classes | None:
        state, known = (_key(snapshot, None)[0], self._finished), self._older
        if known is None or known[0] != state:
            known = self._older = state, clustering.older_classes(snapshot)
        return known[1]

    def _ask_for(self, classes: int | None) -> Step:
        if classes not in self._waiting:
            # The default classes go first. A caller for whom there is no room asks again.
            self._waiting.insert(0 if classes is None else _MOST_KEPT, classes)
            del self._waiting[_MOST_KEPT:]
        if self._running is None:
            threading.Thread(target=self._work, name="kmgraph-classes", daemon=True).start()
            self._running = classes, Step("Starting")
        running, step = self._running
        return step if running == classes else Step("Waiting for other classes to be found")

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._running = None
                    return
                classes = self._waiting.pop(0)
                self._running = classes, Step("Starting")
            self._run(classes)

    def _run(self, classes: int | None) -> None:
        def progress(step: str, done: int, total: int) -> None:
            self._running = classes, Step(step, done, total)

        try:
            snapshot = self._base.snapshot()
        except Exception:  # Whoever asks next needs a snapshot too, and is told.
            return
        if (key := _key(snapshot, classes)) in self._outcomes:
            return
        outcome: Classes | KmgraphError
        try:
            outcome = clustering.classes_of(snapshot, classes, progress=progress)
        except KmgraphError as error:
            outcome = type(error)(error.summary, error.problems)  # Lets go of the run's arrays.
        except Exception as error:
            if "cannot schedule new futures" not in str(error):  # That only means an exit.
                logging.getLogger(__name__).exception("Finding classes failed")
            outcome = KmgraphError(
                f"The run ended with an error ({type(error).__name__}). The service's log has more."
            )
        with self._lock:
            kept = [item for item in self._outcomes.items() if item[0][0] == key[0]]
            self._outcomes = dict([*kept[-_MOST_KEPT:], (key, outcome)])
            self._finished += 1


def _key(snapshot: Snapshot, classes: int | None) -> _Key:
    return snapshot.revision.name if snapshot.revision else "", classes

"""What a worker process does with one query or update. It imports only what that one needs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from kmgraph.graph import querying, updating
from kmgraph.graph.querying import Dataset, Form, Setting
from kmgraph.graph.reading_copy import store_for
lazy from kmgraph.operations.sparql_measures import Measures

MEASURES = ("similarity", "matching", "fit", "coverage")


@dataclass(frozen=True)
class Job:
    """Some SPARQL, for the revision in `where`: a base's folder and the revision's name."""

    sparql: str
    dataset: Dataset
    prefix: str
    where: tuple[str, str] | None
    services: tuple[str, ...]
    memory: int

    def answer(self, path: str | None, formats: Mapping[Form, str | None]) -> tuple[Form, bytes]:
        """Answer the query from the store at `path`."""
        with store_for(path, self.sparql, self.memory) as store:
            return self._run(
                lambda s: querying.answer(store, self.sparql, self.dataset, s, formats)
            )

    def update(self, path: str, lent: bytes) -> set[str]:
        """Carry out the update on the store at `path`."""
        return self._run(lambda s: updating.apply(path, self.sparql, self.dataset, s, lent))

    def _run[Result](self, work: Callable[[Setting], Result]) -> Result:
        if not any(name in self.sparql for name in MEASURES):
            return work(Setting(self.prefix, self.services))
        measures = Measures(self.prefix, self.where)
        result = work(Setting(self.prefix, self.services, measures.by_name()))
        measures.raise_faults()
        return result

"""What users' files add to the graphs that all meshes share: functions, and other triples."""

import pyoxigraph as ox

from kmgraph.graph.batch import Batch
from kmgraph.graph.dataset import Store, best_label
from kmgraph.graph.functions import rival_labels
from kmgraph.graph.graphs import name_of
from kmgraph.graph.vocabulary import TYPE, Iris
from kmgraph.model.catalogue import Catalogue
from kmgraph.model.names import fold


class SharedGraphs:
    """The changes that one write makes to them."""

    def __init__(self, store: Store, iris: Iris, catalogue: Catalogue) -> None:
        self._store, self._iris, self._catalogue = store, iris, catalogue
        self.added: list[ox.Quad] = []
        self._removed: list[ox.Quad] = []

    @property
    def changes_known(self) -> bool:
        """Whether something is said of a subject that these graphs described before."""
        subjects = {(quad.subject, quad.graph_name) for quad in self.added + self._removed}
        return any(any(self._store.quads_for_pattern(s, None, None, g)) for s, g in subjects)

    def take_from(self, batch: Batch, *, replace: bool) -> None:
        """Move what a batch has for these graphs out of it.

        Values join those that a subject has, except that a function keeps its label in each
        language. With `replace`, they take the place of those for the same property and language.
        """
        functions = self._iris.functions
        quads = {*batch.take(self._iris.other), *batch.take(functions)}
        for quad in quads:
            if quad in self._store:
                continue
            labels = rival_labels(self._store, quad) if quad.graph_name == functions else []
            old, new = best_label(labels), best_label([quad])
            if labels and (not replace or fold(old) == fold(new)):
                continue
            self.added.append(quad)
            if replace and quad.predicate != TYPE:
                stored = self._store.quads_for_pattern(
                    quad.subject, quad.predicate, None, quad.graph_name
                )
                outdated = [q for q in stored if q not in quads and _language(q) == _language(quad)]
                self._removed += outdated
                if labels and outdated:
                    self._catalogue.relabel(name_of(quad.subject), old, new)

    def write(self, store: Store) -> None:
        """Make the changes."""
        for quad in self._removed:
            store.remove(quad)
        store.extend(self.added)


def _language(quad: ox.Quad) -> str | None:
    return quad.object.language if isinstance(quad.object, ox.Literal) else None

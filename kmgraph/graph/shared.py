"""What users' files add to the graphs that all meshes share: functions, and other triples."""

import pyoxigraph as ox

from kmgraph.graph.batch import Batch
from kmgraph.graph.dataset import Store, best_label
from kmgraph.graph.functions import rival_labels
from kmgraph.graph.graphs import name_of
from kmgraph.graph.vocabulary import Iris
from kmgraph.model.catalogue import Catalogue
from kmgraph.model.names import fold


class SharedGraphs:
    """The changes that one write makes to them."""

    def __init__(self, store: Store, iris: Iris, catalogue: Catalogue) -> None:
        self._store, self._iris, self._catalogue = store, iris, catalogue
        self.added: list[ox.Quad] = []
        self._removed: list[ox.Quad] = []

    def take_from(self, batch: Batch, *, replace: bool) -> None:
        """Move what a batch has for these graphs out of it.

        A function keeps the label that it has in a language, unless told to `replace` it.
        """
        self.added += [quad for quad in batch.take(self._iris.other) if quad not in self._store]
        for quad in batch.take(self._iris.functions):
            if quad in self._store:
                continue
            rivals = rival_labels(self._store, quad)
            old, new = best_label(rivals), best_label([quad])
            if not rivals:
                self.added.append(quad)
            elif (
                replace
                and fold(old) != fold(new)
                and quad.predicate in (r.predicate for r in rivals)
            ):
                self._removed += rivals
                self.added.append(quad)
                self._catalogue.relabel(name_of(quad.subject), old, new)

    def write(self, store: Store) -> None:
        """Make the changes."""
        for quad in self._removed:
            store.remove(quad)
        store.extend(self.added)

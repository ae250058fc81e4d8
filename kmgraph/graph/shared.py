"""What users' files add to the graphs that all meshes share: functions, and other triples."""

from typing import Any

import pyoxigraph as ox

from kmgraph.graph.batch import Batch
from kmgraph.graph.dataset import Store, best_label
from kmgraph.graph.vocabulary import LABEL, PREF_LABEL, Iris
from kmgraph.model.catalogue import Catalogue
from kmgraph.model.names import fold

_LABELS = LABEL, PREF_LABEL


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
        graph = self._iris.functions
        self.added += [quad for quad in batch.take(self._iris.other) if quad not in self._store]
        labels: dict[tuple[Any, str | None], list[ox.Quad]] = {}
        for quad in batch.take(graph):
            if quad.predicate in _LABELS and isinstance(quad.subject, ox.NamedNode):
                labels.setdefault((quad.subject, _language(quad)), []).append(quad)
            elif quad not in self._store:
                self.added.append(quad)
        for (node, language), new in labels.items():
            about = self._store.quads_for_pattern(node, None, None, graph)
            old = [q for q in about if q.predicate in _LABELS and _language(q) == language]
            if not old:
                self.added += new
            elif replace and fold(best_label(old)) != fold(best_label(new)):
                self._removed += old
                self.added += new
                self._catalogue.relabel(node.value, best_label(old), best_label(new))

    def write(self, store: Store) -> None:
        """Make the changes."""
        for quad in self._removed:
            store.remove(quad)
        store.extend(self.added)


def _language(quad: ox.Quad) -> str | None:
    return quad.object.language if isinstance(quad.object, ox.Literal) else None

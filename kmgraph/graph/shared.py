"""Keep the two graphs that all meshes share in step with a write: functions, and other triples."""

from dataclasses import replace as replaced
from typing import Any

import pyoxigraph as ox

from kmgraph.graph.batch import Batch
from kmgraph.graph.dataset import Entry, Store, best_label
from kmgraph.graph.descriptions import reachable
from kmgraph.graph.functions import function_quads, functions_in, is_mentioned
from kmgraph.graph.staging import Stage
from kmgraph.graph.vocabulary import LABEL, PREF_LABEL, Iris
from kmgraph.model.catalogue import Catalogue, Function
from kmgraph.model.names import SEPARATOR, fold, split

_LABELS = LABEL, PREF_LABEL


class SharedGraphs:
    """The changes that one write makes to them. `after` is the catalogue as the write has it."""

    def __init__(self, store: Store, iris: Iris, before: Catalogue, after: Catalogue) -> None:
        self._store, self._iris, self._before, self._after = store, iris, before, after
        self.used: set[str] = set()
        """The IRIs of the functions that the write uses."""
        self._released: set[str] = set()
        self._added: list[ox.Quad] = []
        self._removed: list[ox.Quad] = []
        self._labelled: set[str] = set()

    @property
    def has_news(self) -> bool:
        """Whether there is something to store even if no mesh or target changed."""
        return bool(self._added or self.new_functions())

    def new_functions(self) -> list[Function]:
        """Return the functions that the write uses and the base lacked."""
        return [new for new in self._after if new.iri in self.used and new.iri not in self._before]

    def note_use(self, store: Store, entry: Entry) -> set[str]:
        """Record a mesh's or target's functions. Return the new ones that have no modules yet."""
        if len(self._after) == len(self._before):
            return set()
        used = functions_in(store, entry.graph)
        self.used |= used
        return {iri for iri in used if iri not in self._before and not self._after[iri].modules}

    def note_release(self, entry: Entry) -> None:
        """Record that a stored mesh or target goes."""
        self._released |= functions_in(self._store, entry.graph)

    def take_from(self, batch: Batch, *, replace: bool) -> None:
        """Move what a batch has for these graphs out of it.

        A function keeps the label that it has in a language, unless told to `replace` it.
        """
        graph = self._iris.functions
        self._added += [quad for quad in batch.take(self._iris.other) if quad not in self._store]
        labels: dict[tuple[Any, str | None], list[ox.Quad]] = {}
        for quad in batch.take(graph):
            if quad.predicate in _LABELS and isinstance(quad.subject, ox.NamedNode):
                labels.setdefault((quad.subject, _language(quad)), []).append(quad)
            elif quad not in self._store:
                self._added.append(quad)
        for (node, language), new in labels.items():
            self._labelled.add(node.value)
            about = self._store.quads_for_pattern(node, None, None, graph)
            old = [q for q in about if q.predicate in _LABELS and _language(q) == language]
            if not old:
                self._added += new
            elif replace and fold(best_label(old)) != fold(best_label(new)):
                self._removed += old
                self._added += new
                self._relabel(node.value, best_label(old), best_label(new))

    def write(self, stage: Stage) -> None:
        """Store new and renamed functions, and remove those that nothing mentions any more."""
        iris, before = self._iris, self._before
        removed, added = list(self._removed), list(self._added)
        for function in self.new_functions():
            added += function_quads(function, iris, labelled=function.iri in self._labelled)
        for old in before:
            if (new := self._after[old.iri]) != old:
                removed += function_quads(old, iris, labelled=True)
                added += function_quads(new, iris, labelled=True)
        stage.change(removed, added)
        store = stage.store()
        released = self._released - self.used
        unused = [ox.NamedNode(iri) for iri in released if not is_mentioned(store, iri)]
        stage.change(list(reachable(store, unused, [iris.functions], named=False)), ())
        if not any(store.quads_for_pattern(None, None, None, iris.functions)):
            stage.drop(iris.functions)

    def _relabel(self, iri: str, old: str, new: str) -> None:
        if iri in self._before and new and fold((function := self._after[iri]).label) == fold(old):
            name = SEPARATOR.join([*split(function.name)[:-1], new])
            self._after.put(replaced(function, name=name))


def _language(quad: ox.Quad) -> str | None:
    return quad.object.language if isinstance(quad.object, ox.Literal) else None

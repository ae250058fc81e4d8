"""What surrounds a concept, as bags of words: its definitions, parents, children and ends."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property

from kmgraph.matching.lexicon import rarity
from kmgraph.matching.names import Name, labels
from kmgraph.matching.words import stem, words
from kmgraph.model.concept import Concept, Text

Bag = dict[str, float]
"""Stems and their weights, with a Euclidean length of 1 unless it is empty."""

_SHORTEST_DEFINITION = 3
_MOST_SHARERS = 3


def cosine(first: Bag, second: Bag) -> float:
    """Return how alike two bags are, from 0 to 1."""
    return min(1.0, math.fsum(first[root] * second[root] for root in first.keys() & second.keys()))


class Context:
    """The bags of each of `concepts`, by its place. Each is made when it is first asked for."""

    def __init__(self, concepts: Sequence[Concept], names: Sequence[Sequence[Name]]) -> None:
        self._concepts = concepts
        self._names = names
        self._by_iri = {concept.iri: concept for concept in concepts}
        self._children = defaultdict(list)
        for concept in self._by_iri.values():
            for parent in concept.parents:
                self._children[parent].append(concept)
        self._stems = cache(_stems)
        self._defining = self._definition_stems()
        self.has_definitions = any(self._defining)
        self.description = cache(self._description)
        self.parents = cache(self._parents)
        self.ends = cache(self._ends)
        self.children = cache(self._children_bag)

    def is_defined(self, place: int) -> bool:
        """Say whether a concept has a definition that tells something about it."""
        return bool(self._defining[place])

    def _definition_stems(self) -> list[list[str]]:
        """Leave out stubs, and notes that many concepts carry."""
        sharers = Counter(text for each in self._by_iri.values() for text in {*each.definitions})
        return [
            self._all_stems(
                text
                for text in concept.definitions
                if sharers[text] <= _MOST_SHARERS and len(self._stems(text)) >= _SHORTEST_DEFINITION
            )
            if concept.definitions
            else []
            for concept in self._concepts
        ]

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(
            root
            for place, defining in enumerate(self._defining)
            for root in {*defining, *self._name_stems(place)}
        )

    def _description(self, place: int) -> Bag:
        """Return the words of a concept's definitions, or else of its names."""
        return self._bag(self._defining[place] or self._name_stems(place))

    def _name_stems(self, place: int) -> list[str]:
        return [
            stem(word, name.label.language) for name in self._names[place] for word in name.words
        ]

    def _parents(self, place: int) -> Bag:
        concept = self._concepts[place]
        texts = [Text(module) for module in concept.modules[-2:]]
        return self._bag(self._all_stems([*texts, *self._labels_of(concept.parents)]))

    def _ends(self, place: int) -> Bag:
        return self._bag(self._all_stems(self._labels_of(self._concepts[place].ends)))

    def _labels_of(self, iris: Iterable[str]) -> Iterator[Text]:
        for iri in iris:
            known = self._by_iri.get(iri)
            yield from labels(known) if known else [Text(re.split("[#/:]", iri)[-1])]

    def _children_bag(self, place: int) -> Bag:
        children = self._children.get(self._concepts[place].iri, ())
        return self._bag(self._all_stems(text for child in children for text in labels(child)))

    def _all_stems(self, texts: Iterable[Text]) -> list[str]:
        return [root for text in texts for root in self._stems(text)]

    def _bag(self, stems: Iterable[str]) -> Bag:
        count = len(self._concepts)
        weights = {root: rarity(self._uses[root], count) for root in stems}
        length = math.hypot(*weights.values())
        return {root: weight / length for root, weight in weights.items()}


def _stems(text: Text) -> list[str]:
    return [stem(word.text, text.language) for word in words(*text) if not word.filler]

"""One score and one reason for a pair, from its names, its context and its meaning."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from kmgraph.matching.context import Context, cosine
from kmgraph.matching.lexicon import Lexicon
from kmgraph.matching.meaning import Encoder, Meanings
from kmgraph.matching.names import Name, acronyms_in, names, readings
from kmgraph.matching.shortlist import BagIndex, NameIndex, highest
from kmgraph.matching.wording import Wording, compare
from kmgraph.model.concept import Concept
from kmgraph.progress import Progress

_STEP = "Matching"
_FAMILIES = {"object property": 1, "data property": 2}
_SPARE = 7
_DEFINITION = 0.8
_MENTION = 0.6
_MEANING = 0.9
_UNRELATED_COSINE = 0.3
_SUPPORT = 0.3
_ELSEWHERE = 0.04
_BROADER = 0.8
_CONTRAST = 0.4
_WORTH_SAYING = 0.4


class Pair(NamedTuple):
    """Two IRIs, how alike they are, and why."""

    source: str
    candidate: str
    score: float
    reason: str


def scored_pairs(
    sources: Sequence[Concept],
    candidates: Sequence[Concept] | None,
    top: int,
    floor: float,
    encode: Encoder | None,
    progress: Progress,
) -> Iterator[Pair]:
    """Yield the pairs that reach `floor`, out of somewhat more than `top` for each source."""
    left = _in_order(sources)
    right = None if candidates is None else _in_order(candidates)
    if not left or right == []:
        return
    scorer = _Scorer(left, right, encode, progress)
    order = {source.iri: place for place, source in enumerate(sources)}
    seen = set()
    for place, source in enumerate(left):
        if place % 100 == 0:
            progress(_STEP, place, len(left))
        for other, closeness in scorer.shortlist(place, max(top, 5) + _SPARE):
            ends = place, other
            if right is None:
                if order[left[other].iri] < order[source.iri]:
                    ends = other, place
                if ends in seen:
                    continue
                seen.add(ends)
            pair = scorer.pair(*ends, closeness)
            if pair.score >= floor and pair.score > 0:
                yield pair
    progress(_STEP, len(left), len(left))


def _in_order(concepts: Sequence[Concept]) -> list[Concept]:
    """Return each IRI once, sorted, so that ties do not depend on the order given."""
    by_iri = {concept.iri: concept for concept in concepts}
    return [by_iri[iri] for iri in sorted(by_iri)]


class _Scorer:
    """Knows sources and candidates by their place in one list, the candidates coming last."""

    def __init__(
        self,
        left: list[Concept],
        right: list[Concept] | None,
        encode: Encoder | None,
        progress: Progress,
    ) -> None:
        self._concepts = concepts = left + (right or [])
        self._first = first = len(left) if right else 0
        plain = [names(concept) for concept in concepts]
        ours, theirs = [*chain(*plain[: len(left)])], [*chain(*plain[first:])]
        self._lexicon = Lexicon(ours, theirs if right else None)
        self._names = self._with_readings(plain[:first], theirs)
        self._names += self._with_readings(plain[first:], ours)
        self._name_index = NameIndex(self._names[first:], self._lexicon)
        self._context = context = Context(concepts)
        self._description_index = None
        self._parent_index: BagIndex | None = None
        if context.has_definitions:
            places = range(first, len(concepts))
            self._description_index = BagIndex([*map(context.description, places)])
        self._meanings = Meanings(plain, first, encode, progress) if encode else None
        self._families = np.array([_FAMILIES.get(concept.kind, 0) for concept in concepts])
        self._places = {concept.iri: place for place, concept in enumerate(concepts[first:])}

    def _with_readings(self, plain: list[list[Name]], others: list[Name]) -> list[list[Name]]:
        known = {word for name in others for word in name.words}
        acronyms = {acronym for name in others for acronym in acronyms_in(name)}
        return [
            own + [reading for name in own for reading in readings(name, known, acronyms)]
            for own in plain
        ]

    def shortlist(self, place: int, count: int) -> list[tuple[int, float]]:
        """Return the candidates to compare with a source, each with its cosine to the model."""
        allowed = self._families[self._first :] == self._families[place]
        if (itself := self._places.get(self._concepts[place].iri)) is not None:
            allowed[itself] = False
        overlap = self._name_index.scores(self._names[place]) * allowed
        found = highest(overlap, count)
        if len(found) == count:
            # Among many namesakes, only the hierarchy can tell which to keep.
            tied = np.flatnonzero(overlap == overlap[found[0]])
            if len(tied) > count and (parents := self._context.parents(place)):
                if self._parent_index is None:
                    places = range(self._first, len(self._concepts))
                    self._parent_index = BagIndex([*map(self._context.parents, places)])
                found += tied[highest(self._parent_index.scores(parents)[tied], count)].tolist()
        if self._description_index:
            described = self._description_index.scores(self._context.description(place))
            found += highest(described * allowed, count // 2)
        closeness = np.zeros(len(allowed))
        if self._meanings:
            closeness = self._meanings.scores(place)
            found += highest(closeness * allowed, count)
        return [(self._first + other, float(closeness[other])) for other in dict.fromkeys(found)]

    def pair(self, here: int, there: int, closeness: float) -> Pair:
        """Score a pair by its strongest evidence, raised by whatever else agrees."""
        source, candidate, context = self._concepts[here], self._concepts[there], self._context
        wording = self._wording(here, there)
        meaning = _MEANING * (closeness - _UNRELATED_COSINE) / (1 - _UNRELATED_COSINE)
        evidence = [(wording.score, wording.reason), (meaning, "similar meaning")]
        support = []
        if defined := context.is_defined(here) + context.is_defined(there):
            alike = cosine(context.description(here), context.description(there))
            if defined == 2:
                evidence.append((_DEFINITION * alike, "similar definitions"))
                support.append((alike, "similar definitions"))
            else:
                evidence.append((_MENTION * alike, "the definition uses the name's words"))
        score, reason = max(evidence, key=lambda each: each[0])
        if score <= 0:
            return Pair(source.iri, candidate.iri, 0.0, "")
        ours, theirs = context.parents(here), context.parents(there)
        parents = cosine(ours, theirs)
        support.append((parents, "related parents"))
        support.append(
            (cosine(context.children(here), context.children(there)), "similar children")
        )
        reasons = [reason]
        for strength, remark in support:
            if remark != reason:
                score += _SUPPORT * strength * score * (1 - score)
                reasons += [remark] * (strength >= _WORTH_SAYING)
        if ours and theirs:
            score *= 1 - _ELSEWHERE * (1 - parents)
        reason = ", and ".join(filter(None, (", ".join(reasons[:-1]), reasons[-1])))
        if wording.contrast:
            score, reason = score * _CONTRAST, f"{reason}, but {wording.contrast}"
        elif source.iri in candidate.parents or candidate.iri in source.parents:
            score, reason = score * _BROADER, f"{reason}, but one is the other's parent"
        return Pair(source.iri, candidate.iri, round(score, 4), reason)

    def _wording(self, here: int, there: int) -> Wording:
        found = [
            compare(ours, theirs, self._lexicon)
            for ours in self._names[here]
            for theirs in self._names[there]
        ]
        return max(found, key=lambda each: (each.score, each.contrast))

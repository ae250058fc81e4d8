"""One score and one reason for a pair, from its names, its context and its meaning."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from kmgraph.matching.context import Context, cosine
from kmgraph.matching.lexicon import Lexicon
from kmgraph.matching.meaning import Encoder, Meanings
from kmgraph.matching.names import names, with_contractions
from kmgraph.matching.shortlist import BagIndex, NameIndex, Scores, highest
from kmgraph.matching.wording import Wording, compare
from kmgraph.model.concept import Concept
from kmgraph.progress import Progress

_STEP = "Matching"
_FAMILIES = {"object property": 1, "data property": 2}
_SPARE = 7
_WELL_COVERED = 0.7
_WORTH_SAYING = 0.4

# The most that each kind of evidence can score by itself.
_DEFINITION = 0.8
_MENTION = 0.6
_MEANING = 0.9
_ENDS = 0.45
_PARENT_OF_MATCH = 0.45

# The cosine that unrelated names reach, and what having all words in common adds to it.
_UNRELATED_COSINE = 0.25
_COSINE_OF_WORDS = 0.7

# How far context raises or lowers a score.
_SUPPORT = 0.3
_ELSEWHERE = 0.04
_BROADER = 0.8
_CONTRAST = 0.4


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
        pairs = []
        for other, closeness in scorer.shortlist(place, max(top, 5) + _SPARE):
            ends = place, other
            if right is None:
                if order[left[other].iri] < order[source.iri]:
                    ends = other, place
                if ends in seen:
                    continue
                seen.add(ends)
            pairs.append(scorer.pair(*ends, closeness))
        if right and pairs:
            pairs = scorer.with_parents(pairs)
        yield from (pair for pair in pairs if pair.score >= floor and pair.score > 0)
    progress(_STEP, len(left), len(left))


def _in_order(concepts: Sequence[Concept]) -> list[Concept]:
    """Return each IRI once, sorted, so that ties do not depend on the order given."""
    by_iri = {concept.iri: concept for concept in concepts}
    return [by_iri[iri] for iri in sorted(by_iri)]


def _meaning(closeness: float, wording: Wording) -> float:
    """Return what a model's cosine is worth, beyond what the words in common explain."""
    chance = _UNRELATED_COSINE + _COSINE_OF_WORDS * wording.shared
    return _MEANING * (closeness - chance) / (1 - chance)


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
        self._names = with_contractions(plain[:first], theirs)
        self._names += with_contractions(plain[first:], ours)
        self._name_index = NameIndex(self._names[first:], self._lexicon)
        self._context = context = Context(concepts, plain)
        self._description_index = None
        if context.has_definitions:
            places = range(first, len(concepts))
            self._description_index = BagIndex([*map(context.description, places)])
        self._meanings = Meanings(plain, first, encode, progress) if encode else None
        self._families = np.array([_FAMILIES.get(concept.kind, 0) for concept in concepts])
        self._places = {concept.iri: place for place, concept in enumerate(concepts[first:])}

    def shortlist(self, place: int, count: int) -> list[tuple[int, float]]:
        """Return the candidates to compare with a source, each with its cosine to the model."""
        allowed = self._families[self._first :] == self._families[place]
        if (itself := self._places.get(self._concepts[place].iri)) is not None:
            allowed[itself] = False
        overlap = self._name_index.words(self._names[place]) * allowed
        found = highest(overlap, count)
        found += self._namesakes(place, overlap, count)
        if len(found) < count or overlap.max() < _WELL_COVERED:
            found += highest(self._name_index.letters(self._names[place]) * allowed, count // 2)
        if self._description_index:
            described = self._description_index.scores(self._context.description(place))
            found += highest(described * allowed, count // 2)
        if self._concepts[place].ends:
            found += highest(
                self._end_index.scores(self._context.ends(place)) * allowed, count // 2
            )
        closeness = np.zeros(len(allowed))
        if self._meanings:
            closeness = self._meanings.scores(place)
            found += highest(closeness * allowed, count)
        return [(self._first + other, float(closeness[other])) for other in dict.fromkeys(found)]

    def _namesakes(self, place: int, overlap: Scores, count: int) -> list[int]:
        """Of too many equally named candidates, return those under the most similar parents."""
        tied = np.flatnonzero(overlap == (overlap.max() or np.inf))
        if len(tied) <= count or not (parents := self._context.parents(place)):
            return []
        return [*tied[highest(self._parent_index.scores(parents)[tied], count)].tolist()]

    @cached_property
    def _parent_index(self) -> BagIndex:
        return BagIndex([*map(self._context.parents, range(self._first, len(self._concepts)))])

    @cached_property
    def _end_index(self) -> BagIndex:
        return BagIndex([*map(self._context.ends, range(self._first, len(self._concepts)))])

    def with_parents(self, pairs: list[Pair]) -> list[Pair]:
        """Add the parents of one source's best candidate: it may be meant more broadly."""
        found = {pair.candidate: pair for pair in pairs}
        best = max(pairs, key=lambda pair: pair.score)
        score = round(_PARENT_OF_MATCH * best.score, 4)
        for iri in self._concepts[self._first + self._places[best.candidate]].parents:
            is_other = iri in self._places and iri != best.source
            if is_other and (iri not in found or found[iri].score < score):
                found[iri] = Pair(best.source, iri, score, "just above the best match")
        return [*found.values()]

    def pair(self, here: int, there: int, closeness: float) -> Pair:
        """Score a pair by its strongest evidence, raised by whatever else agrees."""
        source, candidate, context = self._concepts[here], self._concepts[there], self._context
        wording = compare(self._names[here], self._names[there], self._lexicon)
        meaning = _meaning(closeness, wording)
        evidence = [(wording.score, wording.reason), (meaning, "similar meaning")]
        support = []
        if defined := context.is_defined(here) + context.is_defined(there):
            alike = cosine(context.description(here), context.description(there))
            if defined == 2:
                evidence.append((_DEFINITION * alike, "similar definitions"))
                support.append((alike, "similar definitions"))
            else:
                evidence.append((_MENTION * alike, "the definition uses the name's words"))
        if source.ends and candidate.ends:
            alike = cosine(context.ends(here), context.ends(there))
            evidence.append((_ENDS * alike, "similar domain and range"))
        score, reason = max(evidence, key=lambda each: each[0])
        if score <= 0:
            return Pair(source.iri, candidate.iri, 0.0, "")
        ours, theirs = context.parents(here), context.parents(there)
        parents = cosine(ours, theirs)
        # Within one set, siblings are there because they differ.
        support.append((parents if self._first else 0.0, "related parents"))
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
        if not self._first:
            # Within one set, names that differ were more likely meant to.
            score **= 2
        return Pair(source.iri, candidate.iri, round(score, 4), reason)

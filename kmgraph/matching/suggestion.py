"""Ranked suggestions, and the one-to-one alignment among them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from kmgraph.errors import InputError
from kmgraph.model.concept import Concept
from kmgraph.progress import Progress, silent
lazy from kmgraph.matching import embedding
lazy from kmgraph.matching.scoring import scored_pairs

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

THRESHOLD = 0.4
"""The score from which a pair is worth a look."""

CONFIDENT = 0.55
"""The score from which a pair can be part of the proposed alignment."""


@dataclass(frozen=True, slots=True)
class Match:
    """Two IRIs that may mean the same. `best` marks the pairs of a one-to-one alignment.

    `score` is in [0, 1]. It orders pairs, and is not a probability.
    """

    source: str
    candidate: str
    score: float
    reason: str
    best: bool


def suggest(
    sources: Sequence[Concept],
    candidates: Sequence[Concept] | None = None,
    *,
    top: int = 5,
    threshold: float = THRESHOLD,
    model: str | None = None,
    progress: Progress = silent,
) -> list[Match]:
    """Return up to `top` candidates for each source: sources in their order, best match first.

    Without `candidates`, return the near-duplicates among the sources, each pair once. Nothing is
    matched with its own IRI. `model` is the hub name or folder of an embedding model. Raise
    InputError for an option out of range or a model that cannot be loaded.

    >>> ours = [Concept("a:1", "Inspection of quality")]
    >>> theirs = [Concept("b:1", "QualityInspections"), Concept("b:2", "Payroll")]
    >>> [(match.candidate, match.reason, match.best) for match in suggest(ours, theirs)]
    [('b:1', 'same words in another order and form', True)]
    """
    if top < 1:
        raise InputError(f"The number of suggestions must be 1 or more, not {top}.")
    if not 0 <= threshold <= 1:
        raise InputError(f"The threshold must be between 0 and 1, not {threshold}.")
    encode = None
    if model is not None:
        encode = embedding.load(model)
    found: dict[str, list[Match]] = {source.iri: [] for source in sources}
    pairs = sorted(
        scored_pairs(sources, candidates, top, min(threshold, CONFIDENT), encode, progress),
        key=lambda pair: (-pair.score, pair.source, pair.candidate),
    )
    aligned = one_to_one(
        ((pair.source, pair.candidate) for pair in pairs if pair.score >= CONFIDENT),
        one_side=candidates is None,
    )
    for source, candidate, score, reason in pairs:
        if score >= threshold and len(found[source]) < top:
            best = (source, candidate) in aligned
            found[source].append(Match(source, candidate, score, reason, best))
    return [match for matches in found.values() for match in matches]


def one_to_one(pairs: Iterable[tuple[str, str]], *, one_side: bool = False) -> set[tuple[str, str]]:
    """Return those of `pairs`, given best first, whose two ends no better pair has taken.

    >>> sorted(one_to_one([("a", "x"), ("b", "x"), ("b", "y")]))
    [('a', 'x'), ('b', 'y')]
    """
    sources: set[str] = set()
    candidates = sources if one_side else set()
    chosen = set()
    for source, candidate in pairs:
        if source not in sources and candidate not in candidates:
            sources.add(source)
            candidates.add(candidate)
            chosen.add((source, candidate))
    return chosen

"""Short ways to make concepts and to match two names."""

from kmgraph.matching import suggest
from kmgraph.model.concept import Concept, Text


def concept(iri, name, *, synonyms=(), definition=None, **fields):
    definitions = (Text(definition),) if definition else ()
    return Concept(
        iri, name, synonyms=tuple(map(Text, synonyms)), definitions=definitions, **fields
    )


def named(prefix, *names):
    return [Concept(f"{prefix}:{name}", name) for name in names]


def match(ours, theirs, **options):
    """Return the match of two names or concepts, however weak, or None."""
    sides = (
        named(prefix, side) if isinstance(side, str) else [side]
        for prefix, side in (("a", ours), ("b", theirs))
    )
    return next(iter(suggest(*sides, threshold=0, **options)), None)


def pairs(matches):
    return [(each.source, each.candidate) for each in matches]

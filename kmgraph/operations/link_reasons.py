"""Which links let a mesh meet a requirement with a function of another name."""

from collections.abc import Mapping, Sequence

from kmgraph.graph.dataset import label_of
from kmgraph.knowledge_base import Snapshot
from kmgraph.model.catalogue import Function
from kmgraph.model.link import Link
from kmgraph.model.names import quoted
from kmgraph.operations.aim import Aim

_VERBS = {"exact": "is the same as", "broader": "falls under", "narrower": "includes"}


def link_reasons(aim: Aim, row: int) -> list[str | None]:
    """Return for each requirement a sentence on the links by which one mesh meets it, if any."""
    snapshot = aim.snapshot
    if not aim.terms and not snapshot.joins.all:
        return [None] * len(aim.functions)
    own = snapshot.unjoined.occurrences.take([row])
    has = dict(sorted(zip(own.function.tolist(), own.perfection.tolist(), strict=True)))
    return [
        _reason(snapshot, function, aim.terms.get(ask.function), has)
        for ask, function in zip(aim.target.requirements, aim.functions, strict=True)
    ]


def _reason(
    snapshot: Snapshot,
    asked: Function | None,
    providers: Mapping[Function, Link] | None,
    has: Mapping[int, float],
) -> str | None:
    join = snapshot.joins.of(asked.iri) if asked else None
    choices = [*(providers or ()), *([asked, *join.functions] if asked and join else ())]
    best = max(choices, key=lambda function: has.get(function.position, 0.0), default=None)
    if best is None or best == asked or best.position not in has:
        return None
    if providers and best in providers:
        links: Sequence[Link] = [providers[best]]
    else:
        links = join.between(best.iri, asked.iri) if join and asked else ()
    rated = f"Rated as {quoted(snapshot.catalogue.name(best.iri))}"
    if asked and len(links) == 1:
        return f"{rated}{_source(links[0])}."
    return f"{rated}, since {'; '.join(_worded(snapshot, link) for link in links)}."


def _worded(snapshot: Snapshot, link: Link) -> str:
    catalogue = snapshot.catalogue
    one, other = (
        quoted(catalogue.name(iri) if iri in catalogue else label_of(snapshot.store, iri))
        for iri in (link.subject, link.object)
    )
    return f"{one} {_VERBS[link.relation]} {other}{_source(link)}"


def _source(link: Link) -> str:
    source = ", ".join(filter(None, [link.author, link.time[:10]]))
    return f" (linked: {source})" if source else ""

"""Links in and out, as SSSOM."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from kmgraph.errors import InputError
from kmgraph.file import File
from kmgraph.formats.sssom import MappingSet, read_sssom, write_sssom
from kmgraph.knowledge_base import KnowledgeBase, Snapshot
from kmgraph.model.link import Link, LinkStatus, Relation
from kmgraph.operations.linking.ends import end_at
from kmgraph.operations.linking.links import (
    LinkChange,
    Plan,
    by_pair,
    carry_out,
    pair_of,
    with_status,
)
from kmgraph.operations.results import Download, Output, format_of
from kmgraph.operations.sources import Sources, as_file

_INVERSES: dict[Relation, Relation] = {"broader": "narrower", "narrower": "broader"}

_SAME = "Already in the base"
_ITSELF = "Left out, since both ends are the same"
_DECIDED = "Left out, since the base has a different decision, which --replace overwrites"
_OUTDONE = "Suggestions left out, since the pair is decided"
_REPEATED = "Left out, since another row is about the same pair"
_UNCURATED = "Only suggested, since they are not marked as manually curated (see --confirm)"
_UNKNOWN = "With an end that the base does not hold, such as a term of an ontology not yet added"


def link_import(
    base: KnowledgeBase,
    files: Sources,
    *,
    confirm: bool = False,
    replace: bool = False,
    dry_run: bool = False,
) -> LinkChange:
    """Read links from SSSOM TSV. Those that no person curated are suggestions, unless `confirm`.

    A pair that the base has confirmed or rejected stays so, unless `replace` and a file decides
    it too. A `dry_run` shows what the links would merge, and stores nothing.
    """
    if not (given := files_in(files)):
        raise InputError("No file was given.")
    sets = [*map(read_sssom, given)]

    def plan(snapshot: Snapshot) -> Plan:
        links = (link for each in sets for link in _moved_in(snapshot, each))
        return plan_for(snapshot, map(_confirmed, links) if confirm else links, replace=replace)

    return carry_out(base, plan, dry_run=dry_run)


def link_export(
    base: KnowledgeBase, *, status: LinkStatus | None = None, output: Output = None
) -> Download:
    """Return the links as SSSOM TSV: all, or those of one status."""
    format_of(None, output, ["tsv"])
    snapshot = base.snapshot()
    links = with_status(snapshot, status)
    ends = (end_at(snapshot, iri) for link in links for iri in pair_of(link))
    labels = {end.iri: end.name for end in ends if end.kind != "unknown"}
    content = write_sssom(links, labels, mapping_set_id=snapshot.iris.links.value)
    return Download("links.sssom.tsv", content).save(output)


def files_in(sources: Sources) -> list[File]:
    """Read each source as a file."""
    given: Any = sources if isinstance(sources, list | tuple) else [sources]
    return [*map(as_file, given)]


def plan_for(snapshot: Snapshot, links: Iterable[Link], *, replace: bool) -> Plan:
    """Return the links that are news to a base, with a count of each kind of exception."""
    plan, known = Plan(), by_pair(snapshot.links)
    links = sorted(links, key=lambda link: link.status != "suggested")
    denied = {(pair_of(link), _claim(link)[0]) for link in links if link.status == "rejected"}
    # "Not the same" takes nothing from another row's "falls under".
    upheld = (
        link
        for link in links
        if link.status == "confirmed" and (pair_of(link), _claim(link)[0]) not in denied
    )
    latest = by_pair([*links, *upheld])
    counts = Counter({_REPEATED: len(links) - len(latest)})
    for pair, link in latest.items():
        old = known.get(pair)
        is_decided = old is not None and old.status != "suggested"
        if len(pair) == 1:
            counts[_ITSELF] += 1
        elif old and _claim(old) == _claim(link):
            counts[_SAME] += 1
        elif is_decided and link.status == "suggested":
            counts[_OUTDONE] += 1
        elif is_decided and not replace:
            counts[_DECIDED] += 1
        else:
            plan.stored.append(link)
            counts[_UNCURATED] += link.status == "suggested"
            counts[_UNKNOWN] += any(end_at(snapshot, iri).kind == "unknown" for iri in pair)
    plan.notices += (f"{why}: {count:,}." for why, count in counts.items() if count)
    return plan


def _moved_in(snapshot: Snapshot, mappings: MappingSet) -> Iterator[Link]:
    """Yield the links. Where another base exported them, its IRIs give way to this base's."""
    ours = snapshot.iris.prefix
    theirs = mappings.id.removesuffix(snapshot.iris.links.value.removeprefix(ours))

    def own(iri: str) -> str:
        if theirs == mappings.id or not iri.startswith(theirs):
            return iri
        choices = iri, ours + iri.removeprefix(theirs)
        return next((c for c in choices if end_at(snapshot, c).kind != "unknown"), iri)

    for link in mappings.links:
        yield replace(link, subject=own(link.subject), object=own(link.object))


def _claim(link: Link) -> tuple[Relation, LinkStatus]:
    """Return what a link says, whichever way round it is written."""
    is_turned = link.subject > link.object
    return _INVERSES.get(link.relation, link.relation) if is_turned else link.relation, link.status


def _confirmed(link: Link) -> Link:
    return replace(link, status="confirmed") if link.status == "suggested" else link

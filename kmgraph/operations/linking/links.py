"""Make, list and remove links."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple, get_args

from kmgraph.errors import InputError, NotFoundError
from kmgraph.knowledge_base import KnowledgeBase, Snapshot
from kmgraph.model.joins import Joins
from kmgraph.model.link import Link, LinkStatus, Relation
from kmgraph.model.names import quoted, tidy
from kmgraph.operations.linking.ends import End, end_at, find_end, find_ends
from kmgraph.operations.linking.merges import Merge, only_in

PHRASES: dict[Relation, str] = {
    "exact": "is the same as",
    "close": "is close to",
    "broader": "falls under",
    "narrower": "includes",
    "related": "is related to",
}
REJECTED = "is not to be linked to"


@dataclass(frozen=True, slots=True)
class ListedLink:
    """A link with its ends by name. As in SKOS, `broader` says that the object is broader."""

    subject: End
    relation: Relation
    object: End
    status: LinkStatus
    author: str
    time: str
    reason: str
    confidence: float | None

    @property
    def phrase(self) -> str:
        """The relation in plain words."""
        return REJECTED if self.status == "rejected" else PHRASES[self.relation]


@dataclass(frozen=True)
class LinkChange:
    """The links that a write stores and removes, and what that does to the results.

    `merged` has the functions that come to count as one, and `parted` those that cease to.
    """

    stored: tuple[ListedLink, ...]
    removed: tuple[ListedLink, ...]
    merged: tuple[Merge, ...]
    parted: tuple[Merge, ...]
    notices: tuple[str, ...]
    dry_run: bool


@dataclass
class Plan:
    """What a write is to do."""

    stored: list[Link] = field(default_factory=list)
    removed: list[Link] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


class Decision(NamedTuple):
    """What someone says about two things, each given by its name or its IRI."""

    subject: str
    object: str
    relation: Relation = "exact"
    status: LinkStatus = "confirmed"
    reason: str = ""


def link_add(
    base: KnowledgeBase,
    subject: str,
    object: str,
    *,
    relation: Relation = "exact",
    status: LinkStatus = "confirmed",
    author: str = "",
    reason: str = "",
    dry_run: bool = False,
) -> LinkChange:
    """Link a function, a point, a mesh or a term to a term, a function or any IRI.

    Give names or IRIs, and a point as `Mesh > label`. The link takes the place of any other
    between the two. A `dry_run` shows what it would merge, and stores nothing.
    """
    decision = Decision(subject, object, relation, status, reason)
    return decide(base, [decision], author=author, dry_run=dry_run)


def decide(
    base: KnowledgeBase, decisions: Sequence[Decision], *, author: str, dry_run: bool
) -> LinkChange:
    """Like `link_add`, for several links in one write."""

    def plan(snapshot: Snapshot) -> Plan:
        made, known = Plan(), by_pair(snapshot.links)
        who, time = tidy(author) or "anonymous", f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
        for subject, object, relation, status, reason in decisions:
            check_choice(relation, Relation, "relation")
            check_choice(status, LinkStatus, "status")
            start, end = find_ends(snapshot, subject, object)
            link = Link(start.iri, relation, end.iri, status, who, time, tidy(reason))
            if old := known.get(pair_of(link)):
                if (old.relation, old.status) != (relation, status):
                    made.notices.append(
                        f"This replaces the {old.status} {old.relation} link between "
                        f"{quoted(start.name)} and {quoted(end.name)}."
                    )
            elif start.kind == end.kind == "unknown":
                raise NotFoundError(
                    f"The base holds neither <{start.iri}> nor <{end.iri}>. "
                    "One end of a link is a function, a point, a mesh or a loaded term."
                )
            made.notices += (
                f"No loaded ontology describes <{each.iri}>."
                for each in (start, end)
                if each.kind == "unknown"
            )
            made.stored.append(link)
        return made

    return carry_out(base, plan, dry_run=dry_run)


def link_remove(
    base: KnowledgeBase, subject: str, object: str | None = None, *, dry_run: bool = False
) -> LinkChange:
    """Remove the link between two things, or all the links of one. Results are as without them."""

    def plan(snapshot: Snapshot) -> Plan:
        named = find_ends(snapshot, subject, object) if object else [find_end(snapshot, subject)]
        iris = {end.iri for end in named}
        if not (found := [link for link in snapshot.links if iris <= pair_of(link)]):
            names = " and ".join(quoted(end.name) for end in named)
            raise NotFoundError(f"There is no link {'between' if object else 'of'} {names}.")
        return Plan(removed=found)

    return carry_out(base, plan, dry_run=dry_run)


def link_list(
    base: KnowledgeBase, of: str | None = None, *, status: LinkStatus | None = None
) -> list[ListedLink]:
    """List the links: all, or those of one function, point, mesh or term, or of one status."""
    snapshot = base.snapshot()
    iri = find_end(snapshot, of).iri if of else None
    links = (link for link in with_status(snapshot, status) if not iri or iri in pair_of(link))
    return list(listed_links(snapshot, links))


def carry_out(
    base: KnowledgeBase, plan: Callable[[Snapshot], Plan], *, dry_run: bool
) -> LinkChange:
    """Make a plan for the base as it is, and store it unless this is a dry run."""
    with nullcontext() if dry_run else base.rewrite() as rewrite:
        before = rewrite.before if rewrite else base.snapshot()
        made = plan(before)
        stored, removed = by_pair(made.stored), by_pair(made.removed)
        kept = (link for pair, link in by_pair(before.links).items() if pair not in removed)
        joins = Joins(before.catalogue, (by_pair(kept) | stored).values())
        change = LinkChange(
            listed_links(before, stored.values()),
            listed_links(before, made.removed),
            only_in(before, joins, before.joins),
            only_in(before, before.joins, joins),
            tuple(made.notices),
            dry_run,
        )
        if rewrite and (stored or removed):
            rewrite.put_links(stored.values(), removed=made.removed)
    return change


def listed_links(snapshot: Snapshot, links: Iterable[Link]) -> tuple[ListedLink, ...]:
    """Return links with their ends by name."""
    return tuple(
        ListedLink(
            end_at(snapshot, link.subject),
            link.relation,
            end_at(snapshot, link.object),
            link.status,
            link.author,
            link.time,
            link.reason,
            link.confidence,
        )
        for link in links
    )


def with_status(snapshot: Snapshot, status: LinkStatus | None) -> list[Link]:
    """Return the links of one status, or all."""
    if status is not None:
        check_choice(status, LinkStatus, "status")
    return [link for link in snapshot.links if status in (None, link.status)]


def pair_of(link: Link) -> frozenset[str]:
    """Return a link's ends. A base has one link for each such pair."""
    return frozenset((link.subject, link.object))


def by_pair(links: Iterable[Link]) -> dict[frozenset[str], Link]:
    """Return the last link for each pair of ends."""
    return {pair_of(link): link for link in links}


def check_choice(value: str, choices: object, what: str) -> None:
    """Raise `InputError` unless a value is one of a `Literal`'s."""
    if value not in get_args(choices):
        raise InputError(
            f"A link has no {what} {quoted(value)}. Use one of {', '.join(get_args(choices))}."
        )

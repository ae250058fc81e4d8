"""Check a store against `shapes/`, by running each shape's own query over all its focus nodes."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import Any

import pyoxigraph as ox

from kmgraph.errors import Problem, StorageError
from kmgraph.graph.dataset import Store, label, moved, rows, select
from kmgraph.graph.vocabulary import TYPE, local_name, packaged, term
from kmgraph.model.names import fold, quoted

_RULE = "https://w3id.org/kmgraph/shapes#"
_PER_RULE = 1_000
_PLACEHOLDER = re.compile(r"\{[$?](\w+)\}")


@dataclass(frozen=True)
class Violation(Problem):
    """A broken rule: its shape's IRI, and the focus node and value in N-Triples syntax."""

    shape: str
    focus: str
    value: str = field(default="")


def violations(store: Store, where: str, name_of: Callable[[str], str | None]) -> list[Violation]:
    """Return what is wrong in the union of a store's graphs, up to 1,000 faults for each rule.

    `name_of` gives the names of IRIs that the store does not describe, or None.
    """
    found = []
    for shape, message, query in _rules():
        for row in islice(select(store, query), _PER_RULE):
            text = _fill(message, row, lambda node: show(store, node, name_of))
            found.append(Violation(where, text, shape, str(row["this"]), str(row["value"] or "")))
    return sorted(
        found, key=lambda violation: (violation.focus, violation.shape, violation.message)
    )


def report(found: Iterable[Violation]) -> Iterator[ox.Triple]:
    """Yield the standard SHACL validation report."""
    lines = []
    for number, violation in enumerate(found):
        statements = {
            TYPE: term("sh:ValidationResult"),
            term("sh:resultSeverity"): term("sh:Violation"),
            term("sh:sourceConstraintComponent"): term("sh:SPARQLConstraintComponent"),
            term("sh:sourceShape"): f"<{violation.shape}>",
            term("sh:focusNode"): violation.focus,
            term("sh:value"): violation.value or violation.focus,
            term("sh:resultMessage"): ox.Literal(violation.message, language="en"),
        }
        lines += [f"_:result{number} {key} {value} .\n" for key, value in statements.items()]
    root = ox.BlankNode("report")
    yield ox.Triple(root, TYPE, term("sh:ValidationReport"))
    yield ox.Triple(root, term("sh:conforms"), ox.Literal(not lines))
    results = [quad.triple for quad in ox.parse("".join(lines), ox.RdfFormat.N_TRIPLES)]
    for result in dict.fromkeys(triple.subject for triple in results):
        yield ox.Triple(root, term("sh:result"), result)
    yield from results


def added_shapes() -> list[ox.Quad]:
    """Return the files that someone added to `shapes/`, which only pySHACL can run."""
    return [quad for quads in _files() if not _are_rules(quads) for quad in quads]


@cache
def _files() -> list[list[ox.Quad]]:
    return [list(ox.parse(path=path, rename_blank_nodes=True)) for path in packaged("shapes")]


def _are_rules(quads: list[ox.Quad]) -> bool:
    """Say whether all shapes in a file are kmgraph's, whose queries find their own focus nodes."""
    queried = {quad.subject for quad in quads if quad.predicate == term("sh:sparql")}
    shapes = (q.subject for q in quads if q.predicate.value.startswith(term("sh:target").value))
    return all(shape in queried and str(shape).startswith(f"<{_RULE}") for shape in shapes)


@cache
def _rules() -> list[tuple[str, str, str]]:
    shapes = Store()
    for quads in filter(_are_rules, _files()):
        shapes.extend(moved(quad, term("sh:shapesGraph")) for quad in quads)
    if not (found := list(rows(shapes, "rules"))):
        raise StorageError("The shapes are missing from this installation. Install kmgraph again.")
    return [(shape.value, message.value, query.value) for shape, message, query in found]


def _fill(message: str, row: Any, shown: Callable[[Any], str]) -> str:
    return _PLACEHOLDER.sub(lambda match: shown(row[match[1]]), message)


def show(store: Store, node: Any, name_of: Callable[[str], str | None]) -> str:
    """Name a node as its author would: by label, and by id too where that differs."""
    if isinstance(node, ox.Literal):
        return quoted(node.value) if node.datatype == term("xsd:string") else node.value
    name = name_of(node.value) or label(store, node)
    if isinstance(node, ox.BlankNode):
        return "[a blank node]" if name == node.value else quoted(name)
    end = local_name(node.value)
    return quoted(name) if fold(end) == fold(name) else f"{quoted(name)} ({end})"

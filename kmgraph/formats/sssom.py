"""Links as SSSOM TSV: a table of mappings under a header of YAML in comment lines.

A rejected link has the predicate modifier `Not`. A confirmed one is justified by manual curation,
and any other justification makes a suggestion, unless `other` holds `status=confirmed`.
SSSOM knows only dates, so `other` also holds the whole time.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from itertools import count, takewhile
from typing import Any, NamedTuple

lazy import yaml

from kmgraph.errors import InputError, Problem
from kmgraph.file import File
from kmgraph.formats.sheets import cells
from kmgraph.model.link import Link, LinkStatus, Relation

_SKOS = "http://www.w3.org/2004/02/skos/core#"
_BUILT_IN = {
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "semapv": "https://w3id.org/semapv/vocab/",
    "skos": _SKOS,
    "sssom": "https://w3id.org/sssom/",
}
_PREDICATES: dict[Relation, str] = {
    "exact": "exactMatch",
    "close": "closeMatch",
    "broader": "broadMatch",
    "narrower": "narrowMatch",
    "related": "relatedMatch",
}
_NEAREST: dict[Relation, str] = {
    "exact": "equivalentClass equivalentProperty sameAs",
    "close": "crossSpeciesExactMatch crossSpeciesCloseMatch",
    "broader": "broader subClassOf subPropertyOf type crossSpeciesBroadMatch",
    "narrower": "narrower superClassOf crossSpeciesNarrowMatch",
    "related": "related mappingRelation seeAlso hasDbXref",
}
_RELATIONS = {
    name.lower(): relation
    for relation, names in _NEAREST.items()
    for name in (_PREDICATES[relation], *names.split())
}
_REQUIRED = ("subject_id", "predicate_id", "object_id")
_COLUMNS = (
    *("subject_id", "subject_label", "predicate_id", "predicate_modifier", "object_id"),
    *("object_label", "mapping_justification", "author_label", "mapping_date", "confidence"),
    *("other", "comment"),
)
_MANUAL = ("ManualMappingCuration", "HumanCurated")
_NO_LICENCE = "https://w3id.org/sssom/license/unspecified"

_IRI = re.compile(r'[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20\x7f<>"{}|\\^`]+')
_CURIE_PARTS = re.compile(r"(.*[/#:])([A-Za-z0-9_][A-Za-z0-9_.~%+()/-]*)")
_FORMULA = re.compile(f"'*[{re.escape(''.join(cells.FORMULA_STARTS))}]")


class MappingSet(NamedTuple):
    """A file's links, and its `mapping_set_id` if it has one."""

    id: str
    links: list[Link]


def write_sssom(links: Iterable[Link], labels: Mapping[str, str], *, mapping_set_id: str) -> bytes:
    """Return links as SSSOM TSV, with the `labels` of their ends by IRI.

    Text that a spreadsheet program would run as a formula gets an apostrophe before it.
    """
    prefixes = {namespace: prefix for prefix, namespace in _BUILT_IN.items()}
    table = io.StringIO()
    # Ending lines with both characters makes the writer quote a cell that holds either.
    writer = csv.writer(table, delimiter="\t", lineterminator="\r\n")
    writer.writerow(_COLUMNS)
    for link in links:
        day = _day(link.time)
        row = {
            "subject_id": _curie(link.subject, prefixes),
            "subject_label": _guarded(labels.get(link.subject, "")),
            "predicate_id": f"skos:{_PREDICATES[link.relation]}",
            "predicate_modifier": "Not" if link.status == "rejected" else "",
            "object_id": _curie(link.object, prefixes),
            "object_label": _guarded(labels.get(link.object, "")),
            "mapping_justification": "semapv:"
            + ("UnspecifiedMatching" if link.status == "suggested" else _MANUAL[0]),
            "author_label": _guarded(link.author),
            "mapping_date": day,
            "confidence": "" if link.confidence is None else repr(float(link.confidence)),
            "other": f"time={link.time}" if link.time != day else "",
            "comment": _guarded(link.reason),
        }
        writer.writerow(row[column] for column in _COLUMNS)
    metadata = {
        "curie_map": {prefix: namespace for namespace, prefix in prefixes.items()},
        "license": _NO_LICENCE,
        "mapping_set_id": mapping_set_id,
    }
    header = "".join(f"#{line}\r\n" for line in yaml.safe_dump(metadata).splitlines())
    return (header + table.getvalue()).encode()


def read_sssom(file: File) -> MappingSet:
    """Return a file's links. Raises `InputError` with the line of every fault.

    Rows that only say that no term was found, and rows about literals, are no links.
    """
    lines = list(io.StringIO(file.text, newline=""))
    header = list(takewhile(lambda line: line.startswith(("#", '"#')) or not line.strip(), lines))
    metadata = _metadata(file, header)
    prefixes = _BUILT_IN | metadata["curie_map"]
    shared = {key: _text(metadata.get(key)) for key in ("mapping_date", "creator_label")}
    links, problems = [], []
    for line, row in _rows(file, lines, len(header)):
        try:
            if link := _link(shared | row, prefixes):
                links.append(link)
        except ValueError as error:
            problems.append(Problem(f"{file.name}, line {line}", str(error)))
    if problems:
        raise InputError(f"{file.name} is not valid SSSOM.", problems)
    return MappingSet(_text(metadata.get("mapping_set_id")), links)


def _curie(iri: str, prefixes: dict[str, str]) -> str:
    """Shorten an IRI. What a CURIE cannot hold goes into its prefix, even if that is all of it."""
    namespace, local = parts.groups() if (parts := _CURIE_PARTS.fullmatch(iri)) else (iri, "")
    if namespace not in prefixes:
        word = ["ns", *re.findall("[a-z][a-z0-9]+", namespace.lower())][-1]
        names = (f"{word}_{number}" if number > 1 else word for number in count(1))
        taken = set(prefixes.values())
        prefixes[namespace] = next(name for name in names if name not in taken)
    return f"{prefixes[namespace]}:{local}"


def _guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def _unguarded(text: str) -> str:
    return text.removeprefix("'") if _FORMULA.match(text) else text


def _day(time: str) -> str:
    try:
        return date.fromisoformat(time[:10]).isoformat()
    except ValueError:
        return ""


def _text(value: object) -> str:
    items = value if isinstance(value, list) else [value]
    return "|".join(item for item in items if isinstance(item, str))


def _key(name: str) -> str:
    return "_".join(name.lower().split())


def _unquoted(line: str) -> str:
    return line[1:-1].replace('""', '"') if line.startswith('"#') else line


def _metadata(file: File, header: list[str]) -> dict[str, Any]:
    # A spreadsheet program pads these lines with tabs, which YAML refuses, and quotes some.
    text = "\n".join(_unquoted(line.rstrip()).removeprefix("#") for line in header)
    try:
        metadata = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        line = mark.line + 1 if (mark := getattr(error, "problem_mark", None)) else 1
        raise InputError(
            f"{file.name}, line {line}: the lines that start with # are not valid YAML."
        ) from None
    metadata = {_key(k): v for k, v in metadata.items()} if isinstance(metadata, dict) else {}
    prefixes = metadata.get("curie_map") or {}
    if not isinstance(prefixes, dict) or not all(isinstance(v, str) for v in prefixes.values()):
        raise InputError(f"{file.name}: its curie_map must list one IRI for each prefix.")
    return metadata | {"curie_map": prefixes}


def _rows(file: File, lines: list[str], start: int) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the line on which each row starts, and its filled cells by column."""
    reader = csv.reader(lines[start:], delimiter="\t", strict=True)
    line = start + 1
    try:
        columns = [*map(_key, next(reader, []))]
        if missing := [name for name in _REQUIRED if name not in columns]:
            raise InputError(
                f"{file.name}, line {line}: there is no column {' or '.join(missing)}. "
                "SSSOM has tabs between its columns."
            )
        line = start + reader.line_num + 1
        for texts in reader:
            if any(texts[len(columns) :]):
                raise InputError(f"{file.name}, line {line}: it has more cells than the header.")
            if any(map(str.strip, texts)):
                yield line, {name: t for name, t in zip(columns, texts, strict=False) if t}
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{file.name}, line {line}: a cell's quotation marks do not close where it ends, or "
            f"it is too long ({error})."
        ) from None


def _link(row: dict[str, str], prefixes: dict[str, str]) -> Link | None:
    def cell(*columns: str) -> str:
        return next((row[column] for column in columns if row.get(column)), "")

    def name(*columns: str) -> str:
        return re.split("[:/#]", cell(*columns).strip())[-1]

    ends = ("subject", "object")
    if any(name(f"{e}_id") == "NoTermFound" or cell(f"{e}_type") == "rdfs literal" for e in ends):
        return None
    if empty := [column for column in _REQUIRED if not cell(column).strip()]:
        raise ValueError(f"{empty[0]} is empty.")
    if (predicate := name("predicate_id").lower()) not in _RELATIONS:
        choices = ", ".join(f"skos:{known}" for known in _PREDICATES.values())
        raise ValueError(f"{cells.quote(cell('predicate_id'))} is no match. Use one of {choices}.")
    if name("predicate_modifier").lower() not in ("", "not"):
        raise ValueError('predicate_modifier must be empty or "Not".')
    confidence = cells.number(written := cell("confidence").strip())
    if written and (confidence is None or not 0 <= confidence <= 1):
        raise ValueError(f"the confidence {cells.quote(written)} is no number from 0 to 1.")
    if (day := cell("mapping_date").strip()) and not _day(day):
        raise ValueError(f"the mapping_date {cells.quote(day)} is not written as 2024-12-31.")
    other = dict(pair.partition("=")[::2] for pair in cell("other").split("|"))
    curated = name("mapping_justification", "match_type").lower() in map(str.lower, _MANUAL)
    status: LinkStatus = (
        "confirmed" if curated or other.get("status") == "confirmed" else "suggested"
    )
    return Link(
        _expanded(cell("subject_id"), prefixes),
        _RELATIONS[predicate],
        _expanded(cell("object_id"), prefixes),
        "rejected" if name("predicate_modifier") else status,
        author=_unguarded(cell("author_label", "author_id", "creator_label", "mapping_tool")),
        time=other["time"] if "time" in other and _day(other["time"]) == day else day,
        reason=_unguarded(cell("comment")),
        confidence=confidence,
    )


def _expanded(curie: str, prefixes: dict[str, str]) -> str:
    iri = curie.strip().removeprefix("<").removesuffix(">")
    prefix, colon, local = iri.partition(":")
    if colon and prefix in prefixes and not local.startswith("//"):
        iri = prefixes[prefix] + local
    elif colon and prefix != "urn" and not local.startswith("//"):
        raise ValueError(f"the prefix of {cells.quote(curie)} is not in the curie_map.")
    if not _IRI.fullmatch(iri):
        raise ValueError(f"{cells.quote(curie)} is neither a CURIE nor an IRI.")
    return iri

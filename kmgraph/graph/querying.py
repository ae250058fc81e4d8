"""Evaluate users' SPARQL queries. This runs in a sandbox, and never touches the network unasked."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import pyoxigraph as ox

from kmgraph.errors import InputError
from kmgraph.graph import syntax
from kmgraph.graph.dataset import Store
from kmgraph.graph.graphs import graph_named
from kmgraph.graph.sparql_faults import invalid
from kmgraph.graph.vocabulary import KM, PREFIXES

Form = Literal["table", "boolean", "graph"]
Measure = Callable[..., float | None]

RESULT_FORMATS = {
    "json": ox.QueryResultsFormat.JSON,
    "xml": ox.QueryResultsFormat.XML,
    "csv": ox.QueryResultsFormat.CSV,
    "tsv": ox.QueryResultsFormat.TSV,
}
RESULT_MEDIA_TYPES = {name: f.media_type.partition(";")[0] for name, f in RESULT_FORMATS.items()}

_SERVICE_CALL = re.compile(r"(?i)service(\s|#.*\n)*(silent)?(\s|#.*\n)*[<?$\w:][^\s{]*\s*\{")


@dataclass(frozen=True)
class Dataset:
    """The graphs that a request names. If it names none, the default graph is the union of all."""

    default: tuple[str, ...] = ()
    named: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.default or self.named)


@dataclass(frozen=True)
class Argument:
    """What a SPARQL function was given: an IRI, or else a name."""

    text: str
    is_iri: bool


@dataclass(frozen=True)
class Setting:
    """All that a query runs with, besides its store. `measures` are functions in `km:`."""

    base_iri: str
    services: tuple[str, ...] = ()
    measures: Mapping[str, Measure] = field(default_factory=dict)


def answer(
    store: Store, query: str, dataset: Dataset, setting: Setting, formats: Mapping[Form, str | None]
) -> tuple[Form, bytes]:
    """Return a query's form, and its whole result in the format for that form, if there is one."""
    found = evaluate(store, query, dataset, setting)
    try:
        if isinstance(found, ox.QueryTriples):
            format = formats["graph"]
            return "graph", syntax.serialize(found, format) if format else b""
        form: Form = "boolean" if isinstance(found, ox.QueryBoolean) else "table"
        format = formats[form]
        content = found.serialize(format=RESULT_FORMATS[format]) if format else b""
        return form, syntax.well_formed(content) if format == "xml" else content
    except InputError:
        raise
    except (RuntimeError, ValueError, OSError) as error:
        raise unanswerable(error) from None


def evaluate(store: Store, query: str, dataset: Dataset, setting: Setting) -> Any:
    """Start a query. Raises `InputError` if it is faulty, or calls a forbidden service."""

    def parse(text: str) -> object:
        return Store().query(text, prefixes=PREFIXES, base_iri=setting.base_iri)

    local = refuse_services(query, setting, parse)
    options: dict[str, Any] = {}
    if dataset:
        options["default_graph"] = list(map(graph_named, dataset.default))
        options["named_graphs"] = list(map(graph_named, dataset.named))
    else:
        # Oxigraph lets this flag override FROM.
        options["use_default_graph_as_union"] = fault_without("from", local, parse) is None
    functions: Any = {ox.NamedNode(KM + name): _on_terms(f) for name, f in setting.measures.items()}
    try:
        return store.query(
            query,
            prefixes=PREFIXES,
            base_iri=setting.base_iri,
            custom_functions=functions,
            **options,
        )
    except SyntaxError as error:
        raise invalid(query, error) from None
    except (RuntimeError, ValueError, OSError) as error:
        raise unanswerable(error) from None


def refuse_services(text: str, setting: Setting, parse: Callable[[str], object]) -> str:
    """Raise `InputError` if SPARQL calls a service that is not allowed.

    Returns the text with GRAPH in place of the allowed calls, which is safe to try out.
    """
    for url in setting.services:
        call = rf"(?i:service)(\s*)(?i:silent)?(\s*)<{re.escape(url)}>"
        text = re.sub(call, r"GRAPH\1\2<a:a>", text)
    if fault := fault_without("service", text, parse):
        if _SERVICE_CALL.search(text):
            allowed = ", ".join(f"<{url}>" for url in setting.services) or "none"
            raise InputError(f"This SERVICE is not allowed. The allowed endpoints are: {allowed}.")
        raise invalid(text, fault)
    return text


def fault_without(keyword: str, text: str, parse: Callable[[str], object]) -> SyntaxError | None:
    """Parse SPARQL with a word misspelt throughout. Only a keyword of that name then fails.

    This leaves the question to Oxigraph's own parser, with which no other agrees in all cases.
    """
    try:
        if (spoilt := misspell(keyword, text)) != text:
            parse(spoilt)
    except SyntaxError as error:
        return error
    except RuntimeError:
        pass  # It parsed, which is all that is asked here.
    return None


def misspell(word: str, text: str) -> str:
    """Change a word's second letter wherever it stands, in any letter case."""
    return re.sub(f"(?i)(?<={word[0]}){word[1]}(?={word[2:]})", "q", text)


def unanswerable(error: Exception) -> InputError:
    """Word a failure during evaluation."""
    return InputError(f"This SPARQL cannot be carried out: {error}.")


def _on_terms(measure: Measure) -> Callable[..., ox.Literal | None]:
    def call(*terms: Any) -> ox.Literal | None:
        value = measure(*(Argument(t.value, not isinstance(t, ox.Literal)) for t in terms))
        return None if value is None else ox.Literal(value)

    return call

"""Answer a SPARQL query."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from kmgraph import limits
from kmgraph.graph import querying
from kmgraph.knowledge_base import KnowledgeBase
from kmgraph.operations.results import Table

MEDIA_TYPES = {"table": "application/sparql-results+json", "graph": "text/turtle"}


@dataclass(frozen=True)
class QueryResult:
    """A whole result: SPARQL 1.1 Query Results JSON for a `table`, and Turtle for a `graph`."""

    form: Literal["table", "graph"]
    content: bytes = field(repr=False)

    @property
    def media_type(self) -> str:
        """The type of `content`."""
        return MEDIA_TYPES[self.form]

    @cached_property
    def json(self) -> dict[str, Any]:
        """The result of a SELECT or an ASK, parsed."""
        return dict(json.loads(self.content))

    def table(self) -> Table:
        """Return the variables, and each solution's values as text. An ASK has one of each."""
        if "boolean" in self.json:
            return ["answer"], [[str(self.json["boolean"]).lower()]]
        names = self.json["head"]["vars"]
        return names, [
            [str(solution[name]["value"]) if name in solution else "" for name in names]
            for solution in self.json["results"]["bindings"]
        ]


def query(base: KnowledgeBase, sparql: str) -> QueryResult:
    """Answer a SPARQL query. Its default graph is the union of all graphs.

    The prefixes km, dcterms, owl, rdf, rdfs, sh, skos and xsd need no declaration. Raises
    `InputError` for a faulty query or one with SERVICE, and `LimitError` for a runaway one.
    """
    found = querying.answer(base.snapshot().revision, sparql, limits.QUERY_SECONDS)
    return QueryResult(found.form, found.content)

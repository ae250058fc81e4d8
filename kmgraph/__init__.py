"""Choose manufacturing and enterprise software from knowledge meshes kept as RDF.

`open` returns a base. Each command is a function that takes the base first:

>>> import tempfile, kmgraph
>>> base = kmgraph.open(tempfile.mkdtemp())
>>> len(kmgraph.import_(base, kmgraph.EXAMPLE / "meshes.csv").meshes)
15
>>> best = kmgraph.select(base, kmgraph.EXAMPLE / "target.csv").ranking[0]
>>> best.mesh, round(best.fit, 4)
('W4', 0.9453)

Each name is loaded when it is first used, so that a command pays only for its own operation.
"""

lazy from kmgraph import errors, limits, numeric
lazy from kmgraph.errors import KmgraphError
lazy from kmgraph.example import EXAMPLE
lazy from kmgraph.file import File
lazy from kmgraph.formats.sheets import SheetOptions
lazy from kmgraph.knowledge_base import KnowledgeBase
lazy from kmgraph.knowledge_base import KnowledgeBase as open
lazy from kmgraph.model.attributes import Limit
lazy from kmgraph.model.mesh import Complexity, Mesh, Message, Point
lazy from kmgraph.model.target import Requirement, Target
lazy from kmgraph.model.weights import ModuleWeight
lazy from kmgraph.operations.browsing import delete, functions, show, targets
lazy from kmgraph.operations.browsing import list_ as list
lazy from kmgraph.operations.clustering import cluster
lazy from kmgraph.operations.combining import combine
lazy from kmgraph.operations.comparing import compare, matrix
lazy from kmgraph.operations.deriving import derive
lazy from kmgraph.operations.explaining import explain
lazy from kmgraph.operations.exporting import export, template, to_rdflib
lazy from kmgraph.operations.importing import import_, load_example, validate
lazy from kmgraph.operations.linking import (
    link_add,
    link_export,
    link_import,
    link_list,
    link_remove,
    link_suggest,
    ontology_add,
    ontology_check,
    ontology_list,
    ontology_map,
    ontology_remove,
    ontology_search,
    ontology_term,
    ontology_tree,
)
lazy from kmgraph.operations.overview import heat_map, side_by_side, strengths
lazy from kmgraph.operations.patterns import hierarchy, rate, rules
lazy from kmgraph.operations.precedents import cases, estimate
lazy from kmgraph.operations.querying import Bounds, query, update
lazy from kmgraph.operations.results import as_sheet
lazy from kmgraph.operations.safekeeping import backup, history, recover, restore
lazy from kmgraph.operations.saved_targets import save_target, scenarios
lazy from kmgraph.operations.selecting import select
lazy from kmgraph.operations.shaping import shapes_clear, shapes_list, shapes_set
lazy from kmgraph.web.report import report
lazy from kmgraph.web.server import serve

__all__ = [
    "EXAMPLE",
    "Bounds",
    "Complexity",
    "File",
    "KmgraphError",
    "KnowledgeBase",
    "Limit",
    "Mesh",
    "Message",
    "ModuleWeight",
    "Point",
    "Requirement",
    "SheetOptions",
    "Target",
    "as_sheet",
    "backup",
    "cases",
    "cluster",
    "combine",
    "compare",
    "delete",
    "derive",
    "errors",
    "estimate",
    "explain",
    "export",
    "functions",
    "heat_map",
    "hierarchy",
    "history",
    "import_",
    "limits",
    "link_add",
    "link_export",
    "link_import",
    "link_list",
    "link_remove",
    "link_suggest",
    "list",
    "load_example",
    "matrix",
    "numeric",
    "ontology_add",
    "ontology_check",
    "ontology_list",
    "ontology_map",
    "ontology_remove",
    "ontology_search",
    "ontology_term",
    "ontology_tree",
    "open",
    "query",
    "rate",
    "recover",
    "report",
    "restore",
    "rules",
    "save_target",
    "scenarios",
    "select",
    "serve",
    "shapes_clear",
    "shapes_list",
    "shapes_set",
    "show",
    "side_by_side",
    "strengths",
    "targets",
    "template",
    "to_rdflib",
    "update",
    "validate",
]

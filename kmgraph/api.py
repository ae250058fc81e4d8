"""The names that `import kmgraph` offers. The package loads them from here one at a time."""

from kmgraph.errors import KmgraphError
from kmgraph.example import EXAMPLE
from kmgraph.formats.file import File
from kmgraph.formats.sheets import SheetOptions
from kmgraph.knowledge_base import KnowledgeBase
from kmgraph.knowledge_base import KnowledgeBase as open
from kmgraph.model.attributes import Limit
from kmgraph.model.mesh import Complexity, Mesh, Message, Point
from kmgraph.model.target import Requirement, Target
from kmgraph.model.weights import ModuleWeight
from kmgraph.operations.browsing import delete, functions, show, targets
from kmgraph.operations.browsing import list_ as list
from kmgraph.operations.clustering import cluster
from kmgraph.operations.combining import combine
from kmgraph.operations.comparing import compare, matrix
from kmgraph.operations.deriving import derive
from kmgraph.operations.explaining import explain
from kmgraph.operations.exporting import export, template, to_rdflib
from kmgraph.operations.importing import import_, load_example, validate
from kmgraph.operations.linking import (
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
from kmgraph.operations.overview import heat_map, side_by_side, strengths
from kmgraph.operations.patterns import hierarchy, rate, rules
from kmgraph.operations.precedents import cases, estimate
from kmgraph.operations.querying import Bounds, query, update
from kmgraph.operations.results import as_sheet
from kmgraph.operations.safekeeping import backup, history, recover, restore
from kmgraph.operations.saved_targets import save_target, scenarios
from kmgraph.operations.selecting import select
from kmgraph.operations.shaping import shapes_clear, shapes_list, shapes_set
from kmgraph.web.report import report
from kmgraph.web.server import serve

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
    "estimate",
    "explain",
    "export",
    "functions",
    "heat_map",
    "hierarchy",
    "history",
    "import_",
    "link_add",
    "link_export",
    "link_import",
    "link_list",
    "link_remove",
    "link_suggest",
    "list",
    "load_example",
    "matrix",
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

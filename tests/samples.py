"""Small inputs that several tests use, and a generator of random meshes."""

import json

from hypothesis import strategies as st

import kmgraph
from kmgraph import Limit, ModuleWeight, Requirement, Target

PREFIXES = """
@prefix km: <https://w3id.org/kmgraph/ontology#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix : <http://example.org/> .
"""

PLANT = {
    "name": "Plant",
    "attributes": {"cost": 120000, "hosted": False, "rate": 0.25, "vendor": 'In "house"\n\\'},
    "points": [
        {"id": "a", "label": "Plant system"},
        {"id": "b", "label": "Finance", "functions": ["controlling"]},
        {"id": "b1", "label": "Vouchers", "functions": ["entry", "audit"], "perfection": 0.76},
        {"id": "s", "label": "Reports", "functions": ["audit"], "perfection": 1 / 3},
        {"id": "c", "label": "Logistics"},
        {
            "id": "c1",
            "label": "Stock",
            "functions": ["receipt"],
            "perfection": 1e-7,
            "rating": "?!",
        },
    ],
    "complexity": [
        {"father": "a", "son": "b", "flows": ["budgets"]},
        {"father": "a", "son": "c"},
        {"father": "b", "son": "b1", "inherited": ["receipts"]},
        {"father": "b", "son": "s"},
        {"father": "c", "son": "s"},
        {"father": "c", "son": "c1"},
    ],
    "messages": [{"from": "c", "to": "b", "flows": ["receipts"]}, {"from": "b1", "to": "c1"}],
    "unassessed": ["payroll"],
}

SHOP = """Area,Module,Function,Books,Depot,Middle
Finance,Accounts,ledger,1,0.3,0.6
Finance,Accounts,tax,0.8,0,0.6
Finance,Control,audit,0.5,unknown,0.6
Logistics,Stores,stock,0.2,1,0.6
"""
SHOP_ATTRIBUTES = "Mesh,cost,vendor\nBooks,90,Acme\nDepot,20,Beta\nMiddle,50,Acme\n"
NEEDS = Target(
    (
        Requirement("ledger", 0.9, weight=2),
        Requirement("tax", 0.5, must=True),
        Requirement("audit", 0.5),
        Requirement("stock", 0.4),
    ),
    "coverage",
    "Needs",
    (ModuleWeight("Finance", 5), ModuleWeight("Finance > Accounts", 2)),
    (Limit("cost", at_most=60, at_least=0), Limit("vendor", equals="Acme")),
)


def stock_shop(base):
    """Import three products with costs: one strong in finance, one in logistics, one middling."""
    kmgraph.import_(base, [text("shop.csv", SHOP), text("prices.csv", SHOP_ATTRIBUTES)])
    return base


def order(selection):
    return [row.mesh for row in selection.ranking]


def text(name, content):
    return kmgraph.File(name, content.encode())


def turtle(content, name="mesh.ttl"):
    return text(name, PREFIXES + content)


def document(content, name="mesh.json"):
    return text(name, json.dumps(content))


def flat(name, **perfections):
    """A mesh with one point for each function, all on layer 2."""
    points = [{"id": f, "functions": [f], "perfection": mu} for f, mu in perfections.items()]
    pairs = [{"father": "root", "son": function} for function in perfections]
    return {"name": name, "points": [{"id": "root"}, *points], "complexity": pairs}


def exported(base, *meshes):
    return json.loads(kmgraph.export(base, meshes, format="json").content)


def six_tuple(mesh):
    """A mesh document without its order."""

    def items(key, *names):
        return {
            tuple(frozenset(v) if isinstance(v, list) else v for v in values)
            for item in mesh.get(key, [])
            for values in [[item.get(name) or item.get(name) == 0 or None for name in names]]
        }

    return (
        mesh["name"],
        {name: (value, type(value)) for name, value in mesh.get("attributes", {}).items()},
        items("points", "id", "label", "functions", "perfection", "rating"),
        items("complexity", "father", "son", "flows", "inherited"),
        items("messages", "from", "to", "flows"),
        set(mesh.get("unassessed", [])),
    )


LABELS = [
    "C",
    "C++",
    "c#",
    "质量",
    "Größe",
    'a "b"',
    "a\\b",
    "<x>",
    "..",
    "50%",
    "a/b",
    "=1+1",
    "_",
]


@st.composite
def meshes(draw, name="M"):
    """Valid mesh documents with second fathers, repeated functions, messages and odd labels."""
    size = draw(st.integers(1, len(LABELS)))
    ids = draw(st.permutations(LABELS))[:size]
    pairs = {
        (father, son)
        for son in range(1, size)
        for father in draw(st.sets(st.integers(0, son - 1), min_size=1, max_size=2))
    }
    some = st.lists(st.sampled_from(LABELS), max_size=2, unique=True)
    points = []
    for number, id in enumerate(ids):
        points.append({"id": id, "label": draw(st.sampled_from(LABELS))})
        if all(father != number for father, _ in pairs):
            points[-1] |= {
                "functions": draw(some) or ["C"],
                "perfection": draw(st.floats(0, 1)),
            }
    ends = st.tuples(st.integers(0, size - 1), st.integers(0, size - 1))
    links = {(a, b) for a, b in draw(st.sets(ends, max_size=3)) if a != b}
    return {
        "name": name,
        "points": points,
        "complexity": [
            {"father": ids[a], "son": ids[b], "flows": draw(some)} for a, b in sorted(pairs)
        ],
        "messages": [
            {"from": ids[a], "to": ids[b], "flows": draw(some)}
            for a, b in sorted(links)
            if (a, b) not in pairs and (b, a) not in pairs
        ],
    }

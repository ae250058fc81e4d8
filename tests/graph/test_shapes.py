"""Each rule passes on a valid example and fails on a damaged one, as it does under pySHACL."""

import pyoxigraph as ox
import pyshacl
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib.namespace import RDF, SH

import kmgraph
from kmgraph.errors import InvalidMeshError
from kmgraph.graph.validation import violations
from kmgraph.graph.vocabulary import packaged
from tests.samples import PLANT, PREFIXES, document, turtle

VALID = """
:m a km:Mesh ; rdfs:label "Mill" ; km:hasPoint :r, :a, :b, :c ;
    km:hasRelationship :down, :across ; km:hasAttribute :cost ; km:hasUnassessedFunction :payroll .
:r a km:Point ; rdfs:label "Whole" ; km:hasSon :a, :b .
:a rdfs:label "Finance" ; km:hasSon :c .
:b rdfs:label "Stock" ; km:hasFunction :receipt ; km:perfection 1 .
:c rdfs:label "Vouchers" ; km:hasFunction :entry ; km:perfection 0.5 .
:down a km:ComplexityRelationship ; km:hasFatherEnd :a ; km:hasSonEnd :c ;
    km:carriesInheritedFlow :receipts .
:across a km:MessageRelationship ; km:hasSender :b ; km:hasReceiver :a ;
    km:carriesMessageFlow :receipts .
:cost rdfs:label "cost" ; km:attributeValue 5 .
:t a km:Target ; rdfs:label "Needs" ; km:rankBy "coverage" ; km:hasRequirement :q .
:q km:requiresFunction :entry ; km:level 0.5 ; km:weight 2 ; km:mustHave true ; km:wantedLayer 3 .
:t km:hasModuleWeight [ km:weightedModule "Finance" ; km:totalWeight 3 ] ;
    km:hasLimit [ km:limitedAttribute "cost" ; km:atLeast 1 ; km:atMost 9.5 ] .
"""
LEAF = "km:hasFunction :entry ; km:perfection 1 ."
LINK = """:k a km:Link ; km:linksFrom :entry ; km:linksTo :receipt ; km:linksAs skos:exactMatch ;
    km:linkStatus "confirmed" ."""
OTHER = ':n a km:Mesh ; rdfs:label "Other" ;'

# Each rule: what to add to the valid example, and what its message must name.
DAMAGE = {
    "MeshName": (f":n a km:Mesh ; km:hasPoint :x . :x {LEAF}", ['"n"', "rdfs:label"]),
    "PartsAreNodes": (':m km:hasPoint "Sales" .', ["Mill", "Sales", "Write an IRI"]),
    "PointInOneMesh": (f"{OTHER} km:hasPoint :b .", ["Mill", "Other", "Stock", "Give each"]),
    "PointInAMesh": (":lost a km:Point .", ["lost", "km:hasPoint"]),
    "ComplexityInAMesh": (":lost a km:ComplexityRelationship .", ["lost", "km:hasRelationship"]),
    "MessageInAMesh": (":lost a km:MessageRelationship .", ["lost", "km:hasRelationship"]),
    "AttributeValue": (":cost km:attributeValue 6 .", ["Mill", "cost", "Give it"]),
    "AttributeOnce": (
        ':m km:hasAttribute [ rdfs:label "cost" ; km:attributeValue 6 ] .',
        ["Mill", "cost", "Keep one"],
    ),
    "AttributeInOneMesh": (
        f"{OTHER} km:hasAttribute :cost ; km:hasPoint :x . :x {LEAF}",
        ["Mill", "Other", "cost", "Give each"],
    ),
    "OnlyMeshesHavePoints": (":untyped km:hasPoint :x .", ["untyped", "km:Mesh"]),
    "HasRoot": (":c km:hasSon :r .", ["Mill", "Add one point"]),
    "OneRoot": (f":m km:hasPoint :x . :x {LEAF}", ["Mill", '"x"', "Give all but the root"]),
    "Reachable": (
        ":m km:hasPoint :x, :y . :x km:hasSon :y . :y km:hasSon :x .",
        ["Mill", '"x"', "Make it"],
    ),
    "NoCycle": (":c km:hasSon :a .", ["Mill", "Vouchers", "Remove one"]),
    "SonInMesh": (":a km:hasSon :alien .", ["Mill", "Finance", "alien", "Add the son"]),
    "FatherInMesh": (":alien km:hasSon :c .", ["Mill", "Vouchers", "alien", "Add the father"]),
    "TwoEnds": (":across km:hasReceiver :c .", ["Mill", "across", "Give it one"]),
    "ComplexityOnPair": (
        ":m km:hasRelationship [ km:hasFatherEnd :b ; km:hasSonEnd :c ] .",
        ["Mill", "Stock", "Vouchers", "Link them"],
    ),
    "OneComplexityPerPair": (
        ":m km:hasRelationship [ km:hasFatherEnd :a ; km:hasSonEnd :c ] .",
        ["Mill", "Finance", "Vouchers", "Keep one"],
    ),
    "MessageInMesh": (
        ":m km:hasRelationship [ km:hasSender :b ; km:hasReceiver :alien ] .",
        ["Mill", "alien", "Add the point"],
    ),
    "MessageEndsDiffer": (
        ":m km:hasRelationship [ km:hasSender :b ; km:hasReceiver :b ] .",
        ["Mill", "Stock", "Name another"],
    ),
    "NoMessageToKin": (
        ":m km:hasRelationship [ km:hasSender :c ; km:hasReceiver :a ] .",
        ["Mill", "Vouchers", "Finance", "Put those flows"],
    ),
    "FlowIsNamed": (':across km:carriesMessageFlow "bills" .', ["Mill", "Stock", "bills", "Write"]),
    "OnlyComplexityInherits": (
        ":across km:carriesInheritedFlow :bills .",
        ["Mill", "Stock", "bills", "Make it"],
    ),
    "InheritedFromFather": (
        ":down km:carriesInheritedFlow :bills .",
        ["Mill", "Vouchers", "bills", "Add it"],
    ),
    "LowestPointHasFunction": (
        ":m km:hasPoint :x . :r km:hasSon :x . :x km:perfection 1 .",
        ["Mill", '"x"', "Give it a function"],
    ),
    "LowestPointHasPerfection": (
        ":m km:hasPoint :x . :r km:hasSon :x . :x km:hasFunction :entry .",
        ["Mill", '"x"', "Give it a perfection"],
    ),
    "OnePerfection": (":c km:perfection 0.6 .", ["Mill", "Vouchers", "Keep one"]),
    "PerfectionRange": (":a km:perfection 1.5 .", ["Mill", "Finance", "1.5", "Write a number"]),
    "FunctionIsNamed": (':c km:hasFunction "audit" .', ["Mill", "Vouchers", "audit", "Write"]),
    "UnassessedIsNamed": (":m km:hasUnassessedFunction [] .", ["Mill", "blank node", "Write"]),
    "UnassessedHasNoScore": (
        ":m km:hasUnassessedFunction :entry .",
        ["Mill", "Vouchers", "entry", "Remove one"],
    ),
    "TargetName": (
        ":u a km:Target ; km:hasRequirement [ km:requiresFunction :entry ; km:level 1 ] .",
        ['"u"', "rdfs:label"],
    ),
    "TargetNotEmpty": (':u a km:Target ; rdfs:label "Nothing" .', ["Nothing", "Give at least"]),
    "TargetMeasure": (':t km:rankBy "price" .', ["Needs", "price", "Choose"]),
    "RequirementFunction": (":q km:requiresFunction :receipt .", ["Needs", '"q"', "Give it"]),
    "RequirementLevel": (
        ":t km:hasRequirement :p . :p km:requiresFunction :receipt ; km:level 0 .",
        ["Needs", '"p"', "Give it"],
    ),
    "RequirementWeight": (":q km:weight -1 .", ["Needs", '"q"', "-1", "Give it"]),
    "RequirementLayer": (":q km:wantedLayer 1.5 .", ["Needs", '"q"', "1.5", "Give it"]),
    "RequirementMust": (':q km:mustHave "yes" .', ["Needs", '"q"', "yes", "Give it"]),
    "FunctionRequiredOnce": (
        ":t km:hasRequirement [ km:requiresFunction :entry ; km:level 1 ; km:wantedLayer 2 ] .",
        ["Needs", "entry", "Keep one"],
    ),
    "LayersThroughout": (
        ":t km:hasRequirement :p . :p km:requiresFunction :receipt ; km:level 1 .",
        ["Needs", '"p"', "Give it a layer"],
    ),
    "ModuleWeight": (
        ':t km:hasModuleWeight [ km:weightedModule "Stock" ; km:totalWeight 0 ] .',
        ["Needs", "km:totalWeight above 0"],
    ),
    "ModuleWeightedOnce": (
        ':t km:hasModuleWeight [ km:weightedModule "Finance" ; km:totalWeight 1 ] .',
        ["Needs", "Finance", "Keep one"],
    ),
    "LimitComplete": (':t km:hasLimit [ km:limitedAttribute "users" ] .', ["Needs", "km:atMost"]),
    "LimitBounds": (
        ':t km:hasLimit [ km:limitedAttribute "users" ; km:atLeast 7 ; km:atMost 2 ] .',
        ["Needs", "7", "Give it"],
    ),
    "RequirementInOneTarget": (
        ':u a km:Target ; rdfs:label "Other" ; km:hasRequirement :q .',
        ["Needs", "Other", '"q"', "Give each"],
    ),
    "LinkEnds": (f"{LINK} :k km:linksTo :payroll .", ["two different IRIs", "km:linksTo"]),
    "LinkRelation": (f"{LINK} :k km:linksAs skos:broader .", ["one relation", "skos:exactMatch"]),
    "LinkStatus": (f'{LINK} :k km:linkStatus "maybe" .', ["one status", "rejected"]),
    "LinkConfidence": (f"{LINK} :k km:confidence 1.5 .", ["1.5", "from 0 to 1"]),
}


@pytest.fixture(scope="module")
def shapes():
    graph = rdflib.Graph()
    for path in packaged("shapes"):
        graph.parse(path)
    return graph


def results(report):
    return {
        tuple(str(report.value(result, key)) for key in (SH.sourceShape, SH.focusNode))
        for result in report.subjects(RDF.type, SH.ValidationResult)
    }


def reference(data, shapes, **options):
    return results(pyshacl.validate(data, shacl_graph=shapes, **options)[1])


def test_every_rule_has_a_failing_example(shapes):
    assert {rule.split("#")[1] for rule in shapes.subjects(RDF.type, SH.NodeShape)} == set(DAMAGE)


def test_the_valid_example_passes_every_rule(base, shapes):
    assert kmgraph.validate(base, turtle(VALID)).conforms
    assert reference(rdflib.Graph().parse(data=PREFIXES + VALID), shapes) == set()


def test_what_a_base_writes_passes_under_pyshacl(base, shapes):
    kmgraph.import_(base, [document(PLANT), kmgraph.EXAMPLE / "target.csv"])
    assert reference(kmgraph.to_rdflib(base), shapes) == set()


@pytest.mark.parametrize("rule", DAMAGE)
def test_a_damaged_example_fails_its_rule(base, shapes, rule):
    damage, named = DAMAGE[rule]
    found = kmgraph.validate(base, turtle(VALID + damage))
    messages = [v.message for v in found.violations if v.shape.endswith(f"#{rule}")]
    assert any(all(word in message for word in named) for message in messages), messages

    ours = results(rdflib.Graph().parse(data=found.report().content))
    graph = rdflib.Graph().parse(data=PREFIXES + VALID + damage)
    shape = f"https://w3id.org/kmgraph/shapes#{rule}"
    assert reference(graph, shapes, use_shapes=[shape]) == {r for r in ours if r[0] == shape}

    with pytest.raises(InvalidMeshError):
        kmgraph.import_(base, turtle(VALID + damage))
    assert kmgraph.list(base) == []


TRIPLES = list(ox.parse(PREFIXES + VALID, ox.RdfFormat.TURTLE))
NODES = sorted({quad.subject for quad in TRIPLES}, key=str)


@settings(max_examples=40)
@given(
    dropped=st.sets(st.sampled_from(TRIPLES), max_size=2),
    rewired=st.lists(st.tuples(st.sampled_from(TRIPLES), st.sampled_from(NODES)), max_size=3),
)
def test_verdicts_on_randomly_damaged_meshes_are_those_of_pyshacl(shapes, dropped, rewired):
    store = ox.Store()
    store.extend(quad for quad in TRIPLES if quad not in dropped)
    store.extend(ox.Quad(quad.subject, quad.predicate, node) for quad, node in rewired)
    ours = {(v.shape, v.focus.strip("<>")) for v in violations(store, "", lambda _: None)}
    assert ours == reference(store, shapes)


@pytest.mark.parametrize(
    "perfection",
    [
        '"NaN"^^xsd:decimal',
        '"NaN"^^xsd:double',
        '"5e-1"^^xsd:decimal',
        '"0.5"',
        "true",
        "-0.1",
        ":x",
    ],
)
def test_a_perfection_that_is_no_number_in_range_is_refused(base, perfection):
    found = kmgraph.validate(
        base, turtle(VALID.replace("perfection 0.5", f"perfection {perfection}"))
    )
    assert [v.shape.split("#")[1] for v in found.violations] == ["PerfectionRange"]


def test_json_meets_the_same_rules(base):
    mesh = PLANT | {"complexity": [*PLANT["complexity"], {"father": "a", "son": "c"}]}
    [fault] = kmgraph.validate(base, document(mesh)).violations
    assert str(fault) == (
        'mesh.json: In mesh "Plant", father "Plant system" (a) and son "Logistics" (c) are joined '
        "more than once. Keep one complexity relationship, with all their flows."
    )

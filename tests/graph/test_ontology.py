import io
import re

import owlready2
import pytest
import rdflib
from rdflib.namespace import OWL, RDFS, SKOS

import kmgraph
from kmgraph.graph.vocabulary import KM, packaged
from tests.files import ROOT, program
from tests.samples import PLANT, PREFIXES, document

W4 = "<http://localhost:8000/id/mesh/W4"


@pytest.fixture(scope="module")
def ontology():
    graph = rdflib.Graph()
    for path in packaged("ontology"):
        graph.parse(path)
    return graph


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    base = kmgraph.open(tmp_path_factory.mktemp("base"))
    kmgraph.load_example(base)
    kmgraph.import_(base, [kmgraph.EXAMPLE / "factories.json", document(PLANT)])
    return kmgraph.to_rdflib(base)


def terms(graph):
    return {node for triple in graph for node in triple if node.startswith(KM)}


def reason(graph):
    owlready2.JAVA_EXE = program("java")
    for node in {node for node in graph.subjects() if node.startswith("http://localhost")}:
        graph.add((node, rdflib.RDF.type, OWL.NamedIndividual))
    world = owlready2.World()
    source = io.BytesIO(graph.serialize(format="nt", encoding="utf-8"))
    world.get_ontology(KM).load(fileobj=source, format="ntriples")
    owlready2.sync_reasoner_hermit(world, debug=0)
    return world


def test_every_term_has_a_label_a_definition_and_its_ontology(ontology):
    assert len(terms(ontology)) > 30
    for term in terms(ontology):
        for about in (RDFS.label, SKOS.definition, RDFS.isDefinedBy):
            assert len(list(ontology.objects(term, about))) == 1, (term, about)


def test_the_data_shapes_and_queries_use_only_defined_terms(ontology, data):
    files = [*packaged("shapes"), *(ROOT / "kmgraph").rglob("*.rq")]
    used = {KM + name for path in files for name in re.findall(r"km:(\w+)", path.read_text())}
    assert used | set(map(str, terms(data))) <= set(map(str, terms(ontology)))


def test_hermit_finds_the_ontology_consistent_with_the_example(ontology, data):
    world = reason(ontology + data)
    assert list(world.inconsistent_classes()) == []
    finance = world[f"{W4[1:]}/point/Financial+management"]
    assert world[KM + "Module"] in finance.INDIRECT_is_a


@pytest.mark.parametrize(
    "contradiction",
    [
        f"{W4}/point/Financial+management> km:hasSon {W4}/point/root> .",
        f"{W4}/point/root> km:perfection 1.5 .",
        f"{W4}> a km:Point .",
    ],
    ids=["a son that fathers its father", "a perfection above 1", "a mesh that is a point"],
)
def test_hermit_catches_a_planted_contradiction(ontology, data, contradiction):
    with pytest.raises(owlready2.OwlReadyInconsistentOntologyError):
        reason(ontology + data + rdflib.Graph().parse(data=PREFIXES + contradiction))

from collections import Counter

import pyoxigraph as ox

from kmgraph.file import File
from kmgraph.formats.sssom import read_sssom
from kmgraph.graph.ontologies import Verdict, check, link_axioms
from kmgraph.graph.vocabulary import KM, PREFIXES, TYPE, Iris
from kmgraph.model.link import Link
from kmgraph.model.names import fold
from tests.files import EXAMPLE, ROOT, program, shared
from tests.ontologies.samples import quads, read, terms

OURS = File.read(ROOT / "ontology" / "kmgraph.ttl")
IOF, ISA95, LINKS = (
    File.read(ROOT / "ontology" / "alignments" / name)
    for name in ("iof.ttl", "isa95.ttl", "example-links.sssom.tsv")
)
BFO = "http://purl.obolibrary.org/obo/BFO_"


def axioms():
    return [quad.triple for quad in quads(IOF) if quad.subject.value.startswith(KM)]


def test_each_axiom_of_the_alignment_has_a_reason():
    store = ox.Store()
    store.extend(quads(IOF))
    query = """CONSTRUCT { ?s ?p ?o } WHERE { [] rdfs:comment ?reason ;
        owl:annotatedSource ?s ; owl:annotatedProperty ?p ; owl:annotatedTarget ?o }"""
    assert set(store.query(query, prefixes=PREFIXES)) == set(axioms()) != set()


def test_with_iof_core_and_bfo_only_planted_faults_are_unsatisfiable():
    program("java")
    loaded = read(IOF, OURS, beside=shared("real/ontologies/iof"))
    everything = [quad for ontology in loaded.ontologies for quad in ontology.quads]
    declared = {quad.subject for quad in everything if quad.predicate == TYPE}
    assert loaded.unresolved == ()
    assert {end for axiom in axioms() for end in (axiom.subject, axiom.object)} <= declared
    process = BFO + "0000015"
    planted = [Link("urn:f", "broader", KM + "Mesh"), Link("urn:f", "broader", process)]
    everything += link_axioms(planted, lambda _: True)
    assert check(everything, seconds=300) == Verdict(True, ("urn:f",))


def test_the_scheme_has_four_areas_of_eight_described_activities():
    scheme = terms(ISA95).values()
    assert all(term.labels and term.synonyms and term.definitions for term in scheme)
    sons = Counter(parent for term in scheme for parent in term.parents)
    assert set(sons) <= {term.iri for term in scheme}
    assert list(sons.values()).count(8) == 4


def test_the_example_links_cover_every_function_and_merge_none():
    rows = (EXAMPLE / "meshes.csv").read_text().splitlines()[1:]
    functions = [Iris().function(fold(row.split(",")[1])) for row in rows]
    links = read_sssom(LINKS).links
    assert [link.subject for link in links] == functions
    assert {link.object for link in links} <= {term.iri for term in terms(ISA95).values()}
    assert all(link.status == "confirmed" and "model-labelled" in link.author for link in links)
    exact = [link.object for link in links if link.relation == "exact"]
    assert len(exact) == len(set(exact))

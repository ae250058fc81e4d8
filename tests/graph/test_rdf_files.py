import socket

import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib.compare import isomorphic

import kmgraph
from kmgraph.errors import ConflictError, InputError, InvalidMeshError, KmgraphError, LimitError
from tests.samples import PLANT, PREFIXES, document, exported, flat, meshes, six_tuple, text, turtle

FORMATS = ["ttl", "trig", "nt", "nq", "rdf", "jsonld"]
EX = rdflib.Namespace("http://example.org/")

OWN = """
:mill a km:Mesh, :Erp ; rdfs:label "Mühle"@de, "Mill"@en-gb ; km:hasPoint :whole, :stock ;
    :vendor :acme ; :audit [ :by "Ann" ; :steps ( "plan" "visit" ) ] .
:whole km:hasSon :stock .
:stock rdfs:label "Stock"@en, "Lager"@de ; km:hasFunction :receipt ; km:perfection 0.5 ;
    :owner "Bo" .
:receipt skos:prefLabel "Goods receipt"@en ; skos:definition "Booking what arrives." .
:acme :city "Linz" ; :address [ :street "Hafenweg" ] .
:review :about :mill ; :stars 4 .
"""

BLANK = """
[] a km:Mesh ; rdfs:label "Blank" ; km:hasPoint _:r, _:a, _:b, _:c .
_:r km:hasSon _:a, _:b, _:c .
_:a rdfs:label "Same" ; km:hasFunction [ skos:prefLabel "PURCHASE  audit" ] ; km:perfection 5e-1 .
_:b rdfs:label "Same" ; km:hasFunction [ rdfs:label "new" ] ; km:perfection "1"^^xsd:int .
_:c km:hasFunction [ rdfs:label "New" ] ; km:perfection 0.1000000000000000055511151231257827 .
"""

XML = """<?xml version="1.0"?><!DOCTYPE rdf:RDF [ <!ENTITY ex "http://example.org/"> {entities} ]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
  xmlns:km="https://w3id.org/kmgraph/ontology#" xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#">
<km:Mesh rdf:about="&ex;m"><rdfs:label>{label}</rdfs:label><km:hasPoint><km:Point rdf:about="&ex;p">
<km:hasFunction rdf:resource="&ex;f"/>
<km:perfection rdf:datatype="http://www.w3.org/2001/XMLSchema#double">1</km:perfection>
</km:Point></km:hasPoint></km:Mesh></rdf:RDF>"""


def again(download):
    return kmgraph.File(download.name, download.content)


def users_part(graph):
    ours = ("functionName", "position", "modulePath", "#Function")
    kept = rdflib.Graph()
    kept += (triple for triple in graph if not any(str(node).endswith(ours) for node in triple))
    return kept


@pytest.mark.parametrize("format", [*FORMATS, "json"])
def test_the_whole_six_tuple_survives_a_round_trip(fresh, format):
    kmgraph.import_(first := fresh(), document(PLANT))
    file = again(kmgraph.export(first, format=format))
    kmgraph.import_(second := fresh(), file)
    assert six_tuple(exported(second)[0]) == six_tuple(PLANT)
    assert kmgraph.import_(first, file).meshes[0].status == "unchanged"


@settings(max_examples=25)
@given(meshes(), st.sampled_from(FORMATS))
def test_random_meshes_survive_a_round_trip(fresh, mesh, format):
    kmgraph.import_(first := fresh(), document(mesh))
    kmgraph.import_(second := fresh(), again(kmgraph.export(first, format=format)))
    assert six_tuple(exported(second)[0]) == six_tuple(mesh)


@pytest.mark.parametrize("meshes", [(), ["Mill"]])
def test_own_iris_and_extra_triples_survive(base, meshes):
    kmgraph.import_(base, turtle(OWN))
    assert isomorphic(
        users_part(kmgraph.to_rdflib(base, meshes)), rdflib.Graph().parse(data=PREFIXES + OWN)
    )
    assert [point.label for point in kmgraph.show(base, "mill").points] == ["whole", "Stock"]


@pytest.mark.parametrize("content", [OWN, BLANK])
def test_rdf_with_blank_nodes_imports_again_as_unchanged(base, content):
    kmgraph.import_(base, turtle(content))
    revision = base.snapshot().revision.name
    for file in (
        turtle(content),
        *(again(kmgraph.export(base, format=f)) for f in [*FORMATS, "json"]),
    ):
        assert kmgraph.import_(base, file).meshes[0].status == "unchanged"
        assert base.snapshot().revision.name == revision


def test_own_iris_and_extra_triples_survive_an_edit_in_json(base):
    kmgraph.import_(base, turtle(OWN))
    [mesh] = exported(base)
    mesh["points"][1]["perfection"] = 0.9
    kmgraph.import_(base, document(mesh), replace=True)
    graph = kmgraph.to_rdflib(base)
    lost = set(rdflib.Graph().parse(data=PREFIXES + OWN)) - set(graph)
    named = [triple for triple in lost if not any(isinstance(n, rdflib.BNode) for n in triple)]
    assert [str(value) for _, _, value in named] == ["0.5"]
    assert str(graph.value(graph.value(EX.mill, EX.audit), EX.by)) == "Ann"


def test_blank_functions_are_found_by_label_and_any_number_type_works(example):
    assert kmgraph.import_(example, turtle(BLANK)).new_functions == ("new",)
    points = kmgraph.show(example, "Blank").points[1:]
    assert sorted((point.functions, point.perfection) for point in points) == [
        (("Purchase audit",), 0.5),
        (("new",), 0.1),
        (("new",), 1.0),
    ]


def test_an_rdflib_graph_goes_in_and_comes_out(fresh):
    kmgraph.import_(first := fresh(), document(PLANT))
    kmgraph.import_(second := fresh(), kmgraph.to_rdflib(first))
    assert exported(second) == exported(first)


def test_a_label_means_a_function_that_rdf_brought(base):
    kmgraph.import_(base, [text("m.csv", "Function,Other\ngoods receipt,0.5\n"), turtle(OWN)])
    assert kmgraph.compare(base, "Mill", "Other").similarity == 1


def test_two_iris_with_one_label_stay_two_functions(fresh):
    kmgraph.import_(base := fresh(), document(flat("Other", **{"Goods receipt": 0.5})))
    [notice] = kmgraph.import_(base, turtle(OWN)).notices
    assert "two functions" in notice
    with pytest.raises(InputError, match=r"could be any of.*<http://example.org/receipt>"):
        kmgraph.select(base, text("t.csv", "Function,Target\nGoods receipt,1\n"))
    wanted = kmgraph.Target((kmgraph.Requirement("<http://example.org/receipt>", 0.5),))
    assert [(r.mesh, r.fit) for r in kmgraph.select(base, wanted).ranking] == [
        ("Mill", 1),
        ("Other", 0),
    ]
    kmgraph.import_(copy := fresh(), document(exported(base)))
    assert kmgraph.compare(copy, "Mill", "Other").similarity == 0


def test_replace_renames_a_function_whose_label_changed(base):
    kmgraph.import_(base, turtle(OWN))
    kmgraph.import_(base, turtle(OWN.replace("Goods receipt", "Receiving")), replace=True)
    assert [function.name for function in kmgraph.functions(base)] == ["Receiving"]


def test_a_stored_iri_under_another_name_is_a_rename(base):
    kmgraph.import_(base, turtle(OWN))
    renamed = turtle(OWN.replace('"Mill"', '"Works"'))
    with pytest.raises(ConflictError, match="same IRI"):
        kmgraph.import_(base, renamed)
    kmgraph.import_(base, renamed, replace=True)
    assert [mesh.name for mesh in kmgraph.list(base)] == ["Works"]


def test_a_point_of_a_stored_mesh_cannot_join_another(base):
    kmgraph.import_(base, turtle(OWN))
    with pytest.raises(InvalidMeshError, match=r'in both mesh "Works".* and mesh "Mill"'):
        kmgraph.import_(base, turtle(OWN.replace(":mill", ":works").replace('"Mill"', '"Works"')))


def test_rdf_without_a_mesh_is_refused(base):
    with pytest.raises(InputError, match="holds no mesh"):
        kmgraph.validate(base, turtle(":a :b :c ."))


def test_a_syntax_error_names_the_file_and_the_line(base):
    with pytest.raises(InputError, match=r"(?s)mesh.ttl is not valid Turtle.*line 8"):
        kmgraph.import_(base, turtle(":a :b :c .\n:a :b ."))


def test_entities_work(base):
    file = text("m.rdf", XML.format(entities='<!ENTITY n "Mill">', label="&n;"))
    assert kmgraph.import_(base, file).meshes[0].name == "Mill"


def bomb(depth):
    entities = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, depth + 1))
    return text("m.rdf", XML.format(entities=f'<!ENTITY e0 "ha">{entities}', label=f"&e{depth};"))


DEEP_CONTEXT = ",".join(f'"t{n}": "t{n + 1}:x/"' for n in range(30_000))
TOO_MUCH = {
    "entities of 200 MB": bomb(8),
    "entities of 2 TB": bomb(12),
    "a long prefix": turtle(f"@prefix p: <a:{'x' * 20_000}> . " + "p:a p:a p:a . " * 2_000),
    "nested triple terms": turtle(":a :p " + "<<( :a :p " * 100_000 + "1" + " )>>" * 100_000 + "."),
    "nested JSON-LD": text("m.jsonld", '{"a:p":' * 20_000 + "1" + "}" * 20_000),
    "chained JSON-LD terms": text("m.jsonld", f'{{"@context": {{{DEEP_CONTEXT}}}, "t0": 1}}'),
}


@pytest.mark.parametrize("kind", TOO_MUCH)
def test_a_file_that_would_exhaust_the_parser_is_refused(base, kind):
    with pytest.raises(LimitError, match=r"limit|nested"):
        kmgraph.import_(base, TOO_MUCH[kind])
    assert kmgraph.import_(base, turtle(OWN)).meshes[0].status == "added"


def test_reading_touches_neither_the_network_nor_another_file(base, tmp_path):
    (secret := tmp_path / "secret").write_text('{"@context": {"hidden": "a:b"}}')
    with socket.create_server(("127.0.0.1", 0)) as mock:
        mock.setblocking(False)
        for url in (f"http://127.0.0.1:{mock.getsockname()[1]}/x", secret.as_uri()):
            with pytest.raises(InputError, match="never fetched"):
                kmgraph.import_(base, text("m.jsonld", f'{{"@context": "{url}", "hidden": 1}}'))
            entity = XML.format(entities=f'<!ENTITY x SYSTEM "{url}">', label="&x;")
            with pytest.raises(InputError, match="not valid RDF/XML"):
                kmgraph.import_(base, text("m.rdf", entity))
            imports = f"{OWN} :o <http://www.w3.org/2002/07/owl#imports> <{url}> ."
            assert kmgraph.validate(base, turtle(imports)).conforms
        with pytest.raises(BlockingIOError):
            mock.accept()


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    kmgraph.import_(base := kmgraph.open(tmp_path_factory.mktemp("base")), document(PLANT))
    return [kmgraph.export(base, format=format) for format in [*FORMATS, "json"]]


@settings(max_examples=300)
@given(st.data())
def test_a_damaged_file_gives_a_verdict_or_a_clear_error(base, samples, data):
    sample = data.draw(st.sampled_from(samples))
    start = data.draw(st.integers(0, len(sample.content)))
    end = start + data.draw(st.integers(0, 60))
    patch = data.draw(st.binary(max_size=3) | st.sampled_from([b'"', b"[]", b"\\ud800", b"1e999"]))
    file = kmgraph.File(sample.name, sample.content[:start] + patch + sample.content[end:])
    try:
        found = kmgraph.validate(base, file)
    except KmgraphError as error:
        verdict = str(error)
    else:
        verdict = found.meshes or found.violations
    assert verdict


def test_a_misspelt_term_is_refused_with_the_nearest(base):
    with pytest.raises(
        InputError, match=r'km:hasFuntion is unknown\. Did you mean "km:hasFunction"'
    ):
        kmgraph.import_(base, turtle(OWN + ":stock km:hasFuntion :other ."))


@pytest.mark.parametrize("label", ['""', '" "', ":name"])
def test_a_blank_function_whose_label_says_nothing_is_reported(base, label):
    found = kmgraph.validate(base, turtle(OWN + f":stock km:hasFunction [ rdfs:label {label} ] ."))
    assert [fault.shape.split("#")[1] for fault in found.violations] == ["FunctionIsNamed"]


def test_the_same_graph_in_another_order_is_unchanged(base):
    notes = [":mill :note [ :text 1 ] .", ":mill :note [ :text 2 ] ."]
    kmgraph.import_(base, turtle(OWN + " ".join(notes)))
    assert (
        kmgraph.import_(base, turtle(OWN + " ".join(notes[::-1]))).meshes[0].status == "unchanged"
    )


def test_replace_updates_shared_descriptions_and_says_so(base):
    kmgraph.import_(base, turtle(OWN))
    [notice] = kmgraph.import_(base, turtle(OWN.replace("Linz", "Graz")), replace=True).notices
    assert "description" in notice
    assert list(map(str, kmgraph.to_rdflib(base).objects(EX.acme, EX.city))) == ["Graz"]


def test_own_iris_and_extra_triples_survive_an_edit_in_a_sheet(base):
    kmgraph.import_(base, turtle(OWN))
    kmgraph.import_(base, text("m.csv", "Function,Mill\nGoods receipt,0.7\n"), replace=True)
    graph = kmgraph.to_rdflib(base)
    assert {"Bo", "0.7"} <= set(map(str, graph.objects(EX.stock)))

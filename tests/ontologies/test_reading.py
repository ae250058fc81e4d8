import pyoxigraph as ox
import pytest

from kmgraph.errors import InputError, LimitError
from kmgraph.file import File
from kmgraph.graph.syntax import serialize
from tests.files import shared
from tests.ontologies.samples import EX, quads, read, turtle

SHOP = turtle(
    '<urn:shop> a owl:Ontology . :Lathe a owl:Class ; rdfs:label "Drehbank für Holz"@de .'
)
RDF = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://example.org/shop#"'
RDF_XML = f'<rdf:RDF {RDF}><Lathe rdf:about="urn:a"><note>&e;</note></Lathe></rdf:RDF>'
OWL_XML = '<Ontology xmlns="http://www.w3.org/2002/07/owl#"><Import>&e;</Import></Ontology>'


def importing(name, *imports):
    said = "".join(f"; owl:imports <{iri}> " for iri in imports)
    return turtle(f"<urn:{name}> a owl:Ontology {said}.", f"{name}.ttl")


def catalog(**places):
    entries = "".join(f'<uri name="urn:{name}" uri="{place}"/>' for name, place in places.items())
    return File(
        "catalog-v001.xml", f'<catalog><group xml:base="">{entries}</group></catalog>'.encode()
    )


def save(folder, *files):
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        (folder / file.name).write_bytes(file.content)


def names(loaded):
    return [ontology.name for ontology in loaded.ontologies]


@pytest.mark.parametrize("syntax", ["ttl", "rdf", "nt", "jsonld"])
@pytest.mark.parametrize("misnamed", [False, True])
def test_every_syntax_gives_the_same_triples_also_when_named_owl(syntax, misnamed):
    file = File(f"shop.{'owl' if misnamed else syntax}", serialize(quads(SHOP), syntax))
    (ontology,) = read(file).ontologies
    assert (ontology.name, ontology.iri, ontology.source) == ("shop", "urn:shop", file)
    assert set(ontology.quads) == set(quads(SHOP))


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "UTF-16"])
def test_xml_is_read_in_the_encoding_that_it_declares(encoding):
    text = serialize(quads(SHOP), "rdf").decode().replace("UTF-8", encoding)
    assert set(quads(File("shop.owl", text.encode(encoding)))) == set(quads(SHOP))


def test_namesakes_get_different_names_and_share_no_blank_node():
    files = turtle("_:a a :Lathe .", "a/shop.ttl"), turtle("_:a a :Mill .", "b/shop.ttl")
    assert names(read(*files, files[0])) == ["shop", "shop-2"]
    assert len({quad.subject for quad in quads(*files)}) == 2
    assert quads(*files) == quads(*files)


def test_imports_are_found_among_the_files_and_what_is_loaded(bait):
    versioned = turtle("<urn:c> a owl:Ontology ; owl:versionIRI <urn:c/2/> .", "c.ttl")
    files = importing("a", "urn:b", "urn:c/2", "urn:old", bait), importing("b", "urn:a"), versioned
    loaded = read(*files, loaded={"urn:old"})
    assert names(loaded) == ["a", "b", "c"]
    assert [(missing.importer, missing.iri) for missing in loaded.unresolved] == [("a", bait)]


def test_a_catalog_above_is_followed_through_a_cycle_but_not_for_uploads(tmp_path):
    first = importing("a", "urn:b")
    save(
        tmp_path, catalog(a="in/a.ttl", b="my%20files/b.ttl", c="./c.ttl"), importing("c", "urn:a")
    )
    save(tmp_path / "in", first)
    save(tmp_path / "my files", importing("b", "urn:c"))
    loaded = read(first, beside=tmp_path / "in")
    assert (names(loaded), loaded.unresolved) == (["a", "b", "c"], ())
    uploaded = read(first, catalog(b=tmp_path / "my files" / "b.ttl"))
    assert (names(uploaded), len(uploaded.unresolved)) == (["a"], 1)


def test_a_catalog_opens_only_sound_files_in_its_own_folder(tmp_path, bait):
    inside, outside = tmp_path / "in", tmp_path / "b.ttl"
    places = {"up": "../b.ttl", "full": outside.as_uri(), "link": "link.ttl", "web": bait}
    places |= {"gone": "gone.ttl", "bad": "bad.ttl"}
    save(tmp_path, importing("b"))
    save(inside, catalog(**places), File("bad.ttl", b"<a"))
    (inside / "link.ttl").symlink_to(outside)
    loaded = read(importing("a", *(f"urn:{name}" for name in places)), beside=inside)
    assert names(loaded) == ["a"]
    causes = ["not in the catalog's folder"] * 4 + ["missing", "not valid Turtle"]
    for cause, missing in zip(causes, loaded.unresolved, strict=True):
        assert cause in missing.reason


@pytest.mark.parametrize("body", [RDF_XML, OWL_XML], ids=["RDF/XML", "OWL/XML"])
def test_entities_work_but_neither_explode_nor_fetch(body, bait):
    def file(entities):
        return File("shop.owl", f"<!DOCTYPE x [{entities}]>{body}".encode())

    assert EX in [quad.object.value for quad in quads(file(f'<!ENTITY e "{EX}">'))]
    with pytest.raises(InputError, match=r"shop\.owl"):
        read(file(f'<!ENTITY e SYSTEM "{bait}">'))
    bomb = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(8))
    with pytest.raises(LimitError, match=r"shop\.owl"):
        read(file(f'<!ENTITY e0 "{"x" * 50}">{bomb}<!ENTITY e "&e8;">'))


def test_a_remote_context_is_not_fetched(bait):
    with pytest.raises(InputError, match="never fetched"):
        read(File("shop.json", f'{{"@context": "{bait}", "@id": "urn:a"}}'.encode()))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.ttl", b"", "no triples"),
        ("a.owl", b"\x00\xff\x01", "not valid"),
        ("a.owl", OWL_XML.encode()[:60], "not valid OWL/XML"),
        ("a.owl", OWL_XML.replace("<Import>&e;</Import>", "<SubClassOf/>").encode(), "SubClassOf"),
        ("a.owl", b"Prefix(:=<urn:a>)\nOntology()", "functional"),
        ("a.pdf", b"%PDF", "neither an ontology"),
        ("catalog-v001.xml", b"<catalog/>", "No ontology"),
    ],
)
def test_damaged_files_are_refused_with_their_cause(name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(File(name, content))


@pytest.mark.parametrize(
    ("path", "size"),
    [("iof/core/Core.rdf", 3889), ("DIN8580.owl", 1404), ("DINEN62264.owl", 180), ("org.ttl", 748)],
)
def test_published_ontologies_load_whole(path, size):
    path = shared(f"real/ontologies/{path}")
    loaded = read(File.read(path), beside=path.parent)
    store = ox.Store()
    store.extend(loaded.ontologies[0].quads)
    assert (len(store), loaded.unresolved) == (size, ())


@pytest.mark.parametrize("name", ["Maintenance", "ProductionPlanning"])
def test_iof_modules_bring_core_and_bfo(name):
    path = shared(f"real/ontologies/iof/{name.lower()}/{name}.rdf")
    loaded = read(File.read(path), beside=path.parent)
    assert names(loaded) == [name, "Core", "bfo", "AnnotationVocabulary"]

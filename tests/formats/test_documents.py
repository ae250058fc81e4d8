import json

import pytest

import kmgraph
from kmgraph.errors import InputError
from kmgraph.formats.documents import read_documents
from tests.samples import PLANT, document, flat, text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_any_unicode_encoding_reads_the_same(encoding):
    content = json.dumps(flat("Größe", f=1), ensure_ascii=False).encode(encoding)
    assert read_documents(kmgraph.File("m.json", content))[0].name == "Größe"


def test_numbers_serve_as_ids_and_an_id_as_a_label():
    [mesh] = read_documents(document({"name": 2024, "points": [{"id": 7}]}))
    assert (mesh.name, mesh.points) == ("2024", (kmgraph.Point("7", "7"),))


def test_every_fault_is_listed_with_its_place():
    points = [{"id": "a", "perfecton": 1}, {"id": "b", "perfection": True, "functions": "f"}]
    with pytest.raises(InputError) as refusal:
        read_documents(document([PLANT, {"name": "M", "points": points}, 5]))
    assert sorted(map(str, refusal.value.problems)) == [
        'mesh.json, "M", points, "a", perfecton: This key is unknown. Did you mean "perfection"?',
        'mesh.json, "M", points, "b", functions: Input should be a valid list.',
        'mesh.json, "M", points, "b", perfection: Write a number, not true or false.',
        "mesh.json, item 3: A mesh is an object: {...}.",
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not valid JSON"),
        ('{"name": "M",}', "line 1 column 13"),
        ("[]", "holds no mesh"),
        ("[" * 100_000, "nested"),
        ('{"name": "A", "name": "B"}', 'key "name" twice'),
        ('{"name": " ", "points": []}', "must not be blank"),
        ('{"name": "\\ud800", "points": []}', "valid string"),
        ('{"name": "M", "points": [{"id": "a", "perfection": NaN}]}', "finite"),
        ('{"name": "M", "points": [{"id": "a"}, {"id": "a"}]}', 'several points have the id "a"'),
        ('{"@context": {}}', r"\.jsonld"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read_documents(text("m.json", content))

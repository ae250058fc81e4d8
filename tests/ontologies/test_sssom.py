import os
import shutil
import subprocess
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kmgraph.errors import InputError
from kmgraph.file import File
from kmgraph.formats.sssom import read_sssom, write_sssom
from kmgraph.graph.vocabulary import Iris, packaged
from kmgraph.model.link import Link, LinkStatus, Relation

IRIS = [
    *map(Iris().function, ["quality inspection", "c++", "铣床", "(old) 100%"]),
    *("http://example.org/shop#Fräse", "http://example.org/铣", "http://example.org/core/"),
    *("urn:isbn:123", "http://example.org/find?a=1&b=2", "http://example.org/skos/A", "tag:a,1:b"),
]
HEADER = "# curie_map:\n#   a: 'urn:a:'\t\t\n# mapping_date: 2024-05-01\n"
COLUMNS = "subject_id,predicate_id,object_id,mapping_justification,predicate_modifier,confidence"
OFFLINE = """import sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise RuntimeError("The validator may not use the network.")
sys.addaudithook(refuse)
"""

texts = st.text(max_size=12) | st.text("'=+\"\t\r\n#| a", max_size=6)
links = st.builds(
    Link,
    st.sampled_from(IRIS),
    st.sampled_from(get_args(Relation)),
    st.sampled_from(IRIS),
    st.sampled_from(get_args(LinkStatus)),
    texts,
    st.sampled_from(["", "2024-05-01", "2024-05-01T12:30:00+02:00"]),
    texts,
    st.none() | st.floats(0, 1),
)


def written(links, labels=None):
    content = write_sssom(links, labels or {}, mapping_set_id="https://example.org/links")
    return File("links.sssom.tsv", content)


def foreign(*rows):
    return File("theirs.tsv", (HEADER + "\n".join([COLUMNS, *rows]).replace(",", "\t")).encode())


@given(st.lists(links, max_size=5), st.dictionaries(st.sampled_from(IRIS), texts, max_size=3))
def test_every_field_comes_back(links, labels):
    assert read_sssom(written(links, labels)).links == links


def test_text_is_never_a_formula():
    link = Link(IRIS[0], "exact", IRIS[1], author="@me", reason="=1+1")
    row = written([link], {IRIS[0]: "+A1"}).text.splitlines()[-1].split("\t")
    assert {"'@me", "'=1+1", "'+A1"} <= set(row)


def test_rows_from_other_tools_get_the_nearest_relation_and_status():
    found = read_sssom(
        foreign(
            "a:1,owl:equivalentClass,a:2,semapv:ManualMappingCuration",
            "a:1,rdfs:subClassOf,http://example.org/B,semapv:LexicalMatching,,0.8",
            "a:1,skos:exactMatch,sssom:NoTermFound,semapv:ManualMappingCuration",
            "a:1,oboInOwl:hasDbXref,a:3,semapv:LexicalMatching,Not",
        )
    )
    day = "2024-05-01"
    assert found.links == [
        Link("urn:a:1", "exact", "urn:a:2", "confirmed", time=day),
        Link("urn:a:1", "broader", "http://example.org/B", "suggested", time=day, confidence=0.8),
        Link("urn:a:1", "related", "urn:a:3", "rejected", time=day),
    ]


def test_a_file_that_a_spreadsheet_program_saved_reads_the_same_in_any_letter_case():
    rows = [
        "#Curie Map:\t\t\t",
        '''"#  a: ""urn:a:"""\t\t\t''',
        "#MAPPING_DATE: 2024-05-01\t\t\t",
        "Subject ID\tPREDICATE_ID\t Object_Id \tMapping Justification",
        "a:1\tskos:exactmatch\ta:2\tsemapv:manualmappingcuration",
    ]
    clean = foreign("a:1,skos:exactMatch,a:2,semapv:ManualMappingCuration")
    assert read_sssom(File("a.txt", "\r\n".join(rows).encode("utf-8-sig"))) == read_sssom(clean)


def test_every_faulty_row_is_named_by_its_line():
    faults = {
        "b:1,skos:exactMatch,a:2": "curie_map",
        "a:1,a:likes,a:2": "skos:exactMatch",
        "a:1,skos:exactMatch": "object_id is empty",
        "a:1,skos:exactMatch,a:2,,,1.5": "from 0 to 1",
        "a:1,skos:exactMatch,a:2,,Maybe": "predicate_modifier",
        "a:1 2,skos:exactMatch,a:2": "neither",
    }
    with pytest.raises(InputError) as caught:
        read_sssom(foreign(*faults))
    for line, (problem, cause) in enumerate(
        zip(caught.value.problems, faults.values(), strict=True), 5
    ):
        assert (problem.where, cause in problem.message) == (f"theirs.tsv, line {line}", True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "line 1: there is no column subject_id"),
        (b"#a: 1\n#b: c: d\n", "line 2: .* YAML"),
        (b"#curie_map: http://example.org/map\n", "curie_map must list"),
        (foreign('a:1,"open').content, "line 5: a cell's quotation marks"),
    ],
)
def test_a_damaged_file_is_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        read_sssom(File("theirs.tsv", content))


@pytest.mark.skipif(not shutil.which("sssom"), reason="needs sssom on the PATH")
def test_the_sssom_validator_accepts_every_row(tmp_path):
    time, reason = "2024-05-01T12:30:00Z", 'One\t"two"\n# three'
    ours = [
        Link(iri, "close", IRIS[0], get_args(LinkStatus)[n % 3], "Ann", time, reason, n / 20)
        for n, iri in enumerate(IRIS)
    ]
    (tmp_path / "ours.tsv").write_bytes(written(ours, {IRIS[0]: "=Fräse"}).content)
    (tmp_path / "sitecustomize.py").write_text(OFFLINE)
    for path in (tmp_path / "ours.tsv", *packaged("ontology/alignments", "*.tsv")):
        done = subprocess.run(
            ["sssom", "validate", path],
            env=os.environ | {"PYTHONPATH": str(tmp_path)},
            capture_output=True,
            text=True,
        )
        # The validator drops a malformed row with a mere warning.
        assert (done.returncode, done.stderr) == (0, "")

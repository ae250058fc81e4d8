"""A base of every released format opens whole, from a folder and from a server."""

import shutil

import pytest
import requests

import kmgraph
from kmgraph.errors import InvalidMeshError
from kmgraph.graph.revisions import FORMAT
from tests.files import DATA
from tests.samples import NEEDS, PLANT, document, exported, flat, six_tuple


@pytest.mark.parametrize("server", ["folder", "oxigraph"], indirect=True)
@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_a_stored_base_opens_whole(format, server, tmp_path):
    shutil.unpack_archive(DATA / f"format-{format}.zip", tmp_path)
    if server:
        quads, kind = (tmp_path / "server.nq").read_bytes(), {"Content-Type": "application/n-quads"}
        requests.post(f"{server.url}/store", quads, headers=kind).raise_for_status()
    base = kmgraph.open(server.url if server else tmp_path / "folder")

    stored = (tmp_path / f"{'server' if server else 'folder'}-backup.nq").read_bytes()
    assert set(kmgraph.backup(base).content.splitlines()) == set(stored.splitlines())
    names = ["Books", "Both", "Depot", "Middle", "Mill", "Old", "Plant", "Vendor"]
    assert [mesh.name for mesh in kmgraph.list(base)] == names
    assert six_tuple(exported(base, "Plant")[0]) == six_tuple(PLANT)
    [target] = kmgraph.targets(base)
    for part in ("requirements", "modules", "limits"):
        assert set(getattr(target, part)) == set(getattr(NEEDS, part))
    assert [ontology.name for ontology in kmgraph.ontology_list(base)] == ["trade"]
    statuses = sorted(link.status for link in kmgraph.link_list(base) if link.author == "Ada")
    assert statuses == ["confirmed", "confirmed", "rejected", "suggested"]

    ranking = kmgraph.select(base, saved="Needs").ranking
    assert ranking[0].mesh == "Middle"
    # Plant has no ledger of its own. Its entry is linked to that function.
    ledger = kmgraph.Target((kmgraph.Requirement("ledger", 1),))
    assert {row.mesh: row.coverage for row in kmgraph.select(base, ledger).ranking}["Plant"] == 0.76
    assert kmgraph.cluster(base).classes

    past = [(version.name, version.event) for version in kmgraph.history(base)]
    assert past[:2] == [("Gone", "deleted"), ("Old", "replaced")]
    kmgraph.recover(base, ["Gone", "Old"])
    assert six_tuple(exported(base, "Old")[0])[2] >= {("tax", "tax", frozenset({"tax"}), 0.1, None)}
    with pytest.raises(InvalidMeshError, match="Shorten the name"):
        kmgraph.import_(base, document(flat("A very long name", tax=1)))

import inspect

import kmgraph
from kmgraph.cli import links
from kmgraph.matching import THRESHOLD
from tests.cli.test_commands import run  # noqa: F401


def test_ontologies_on_the_command_line(run, example, tmp_path):  # noqa: F811
    assert "no ontology yet" in run("ontology", "map", status=1)
    assert "isa95 added: 43 terms" in run("ontology", "add", "isa95")
    assert run("ontology", "list", "--json")[0]["links"] == 17
    assert "ISA-95" in run("ontology", "list")
    assert "Production definition management" in run("ontology", "search", "recipe", "management")
    assert "\n  1.3 Quality operations (+8)\n" in run("ontology", "tree", "--depth", 2)
    assert "Best meshes: W15 0.92" in run("ontology", "term", "1.3")
    assert "covers 15 of 37 terms" in run("ontology", "map")
    run("ontology", "map", "--mesh", "W4", "--output", "map.csv")
    assert "1.1.2 Production resource management,1,1,15,0.994" in (tmp_path / "map.csv").read_text()
    assert "The reasoner" in run("ontology", "check", "--timeout", 0.01, status=1)
    undo = run("ontology", "remove", "isa95").split()[-2:]
    run(*undo)
    assert len(kmgraph.ontology_list(example)) == 1


def test_links_on_the_command_line(run, shop, monkeypatch):  # noqa: F811
    monkeypatch.setenv("KMGRAPH_AUTHOR", "Ann")
    assert run("link", "suggest", "--json")["suggestions"][0]["object"]["name"] == "Taxes"
    assert "Taxes" in run("link", "suggest", "processes")
    assert "would count as one function" in run("link", "add", "tax", "audit", "--dry-run")
    assert "now count as one function" in run("link", "add", "tax", "audit", "--reason", "Alike")
    assert run("link", "list").split()[-7:-2] == ["tax", "exact", "audit", "confirmed", "Ann"]
    assert "skos:exactMatch" in run("link", "export")
    run("link", "export", "--output", "links.tsv")
    assert "no longer all count as one" in run("link", "remove", "tax")
    assert run("link", "import", "links.tsv", "--json")["stored"][0]["reason"] == "Alike"
    assert inspect.signature(links.suggest).parameters["threshold"].default == THRESHOLD

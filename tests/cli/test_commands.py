import json

import pytest

import kmgraph
from docs.generate import commands
from kmgraph.cli import main
from kmgraph.web.api import ENDPOINTS
from tests.files import ROOT
from tests.samples import PLANT, flat

MESHES, TARGET = kmgraph.EXAMPLE / "meshes.csv", kmgraph.EXAMPLE / "target.csv"


@pytest.fixture
def run(base, capfd, monkeypatch, tmp_path):
    monkeypatch.setenv("KMGRAPH_BASE", str(base.directory))
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as ended:
            main(list(map(str, arguments)))
        out, err = capfd.readouterr()
        assert ended.value.code == status, err
        return (
            json.loads(out) if "--json" in arguments and out else out if status == 0 else out + err
        )

    return run


def test_the_json_of_each_command(run, tmp_path):
    assert len(run("import", MESHES, "--json")["meshes"]) == 15
    assert run("list", "--json")[3]["name"] == "W4"
    assert run("show", "w4", "--json")["points"][2]["layer"] == 3
    assert run("compare", "W1", "W2", "--json")["similarity"] == pytest.approx(0.8880, abs=5e-5)
    assert run("matrix", "W2", "W1", "--json")["similarity"][0] == [
        1,
        pytest.approx(0.888, abs=5e-5),
    ]
    classes = run("cluster", "--classes", 3, "--method", "gradient", "--seed", 4, "--json")
    assert 1.06 < classes["error"] < 1.1
    assert [len(classes["classes"]), len(classes["memberships"]["W4"])] == [3, 3]
    [best, second] = run("select", TARGET, "--top", 2, "--rank-by", "coverage", "--json")["ranking"]
    assert (best["mesh"], second["mesh"], round(best["fit"], 4)) == ("W4", "W7", 0.9453)
    (tmp_path / "q.rq").write_text("ASK { ?mesh a km:Mesh }")
    assert run("query", "q.rq", "--json") == {"head": {}, "boolean": True}
    assert run("export", "W4", "--output", "w4.ttl", "--json")["output"] == "w4.ttl"
    assert run("validate", "w4.ttl", "--json")["meshes"] == ["W4"]
    assert run("delete", "W4", "--json") == [
        {"kind": "mesh", "name": "W4", "status": "deleted", "version": None}
    ]


def test_the_text_of_each_command(run, tmp_path):
    (tmp_path / "plant.json").write_text(json.dumps(PLANT))
    assert "Nothing was stored" in run("import", MESHES, "--dry-run")
    assert run("list") == ""
    assert "15 meshes added" in run("load-example")
    assert "W4    0.9453    0.9141" in run("select", "--saved", "Example target")
    assert "1.0607  chosen" in run("cluster")
    assert "0.887960" in run("compare", "W1", "W2")
    assert "Example target" in run("targets")
    assert "Purchase audit" in run("functions")
    assert run("query", "SELECT (COUNT(*) AS ?n) { ?m a km:Mesh }") == "n\n15\n"
    run("import", "plant.json")
    shown = run("show", "Plant")
    assert all(part in shown for part in ["Reports (also elsewhere)", "(inherited)", "payroll"])


def test_a_decision_is_made_on_the_command_line(run, example, tmp_path):
    found = run("combine", TARGET, "--at-most", 3, "--json")
    assert (len(found["meshes"]), round(found["coverage"], 4), found["optimal"]) == (
        3,
        0.9977,
        True,
    )
    assert "W5 could be retired" in run("combine", TARGET, "--at-most", 2, "--owned", "W5")
    assert "W4 leads W11 by 0.0085" in run("explain", TARGET)
    [candidate] = run("explain", TARGET, "--mesh", "W7", "--json")["candidates"]
    assert candidate["result"]["rank"] == 3
    assert "1 target added" in run("save-target", "--like", "W13", "--name", "Quality")
    assert "Quality: rank" in run("scenarios")
    assert "Quality management" in run("strengths")
    assert "0.8995  0.8963" in run("side-by-side", "W4", "W7")
    assert len(run("heat-map").splitlines()) == 16
    assert "Mesh added: Suite" in run("derive", "W4 + W8", "--name", "Suite")
    assert "Derived from W4 + W8" in run("show", "Suite")
    run("report", TARGET, "--output", "r.html")
    assert "Why W4 beats" in (tmp_path / "r.html").read_text("utf-8")


def test_tables_are_written_as_sheets(run, example, tmp_path):
    run("matrix", "--output", "s.csv")
    run("cluster", "--output", "c.tsv")
    assert len((tmp_path / "s.csv").read_text().splitlines()) == 16
    assert "W4\t2\tW4\t" in (tmp_path / "c.tsv").read_text()


def test_validate_reports_and_exits_with_1(run, tmp_path):
    (tmp_path / "bad.json").write_text(json.dumps(flat("Bad", a=2)))
    assert 'In mesh "Bad", point "a" has the perfection 2.' in run("validate", "bad.json", status=1)
    assert "sh:conforms false" in run("validate", "bad.json", "--shacl", status=1)
    assert run("validate", "bad.json", "--json", status=1)["conforms"] is False


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["import", "absent.csv"], 1, "Cannot read absent.csv"),
        (["import", ROOT / "LICENSE"], 1, "Cannot tell the format"),
        (["import", MESHES, "--legend", "good"], 1, "WORD=0.5"),
        (["export", "--output", "a.pdf"], 1, "Use one of .ttl"),
        (["export", "--output", "absent/a.ttl"], 1, "Cannot write"),
        (["show", "W44"], 1, 'Did you mean "W4"'),
        (["cluster", "--classes", 16], 1, "15 meshes"),
        (["query", "absent.rq"], 1, "Cannot read absent.rq"),
        (["--base", MESHES, "list"], 1, "is a file"),
        (["select"], 2, "TARGET_FILE"),
        (["cluster", "--method", "magic"], 2, "gradient"),
    ],
)
def test_refusals_name_their_cause(run, example, arguments, status, cause):
    assert cause in run(*arguments, status=status)


def test_users_text_cannot_steer_the_terminal(run, tmp_path):
    mesh = flat("[red]A", a=1) | {"attributes": {"note": "\x1b[2J"}}
    (tmp_path / "a.json").write_text(json.dumps(mesh))
    run("import", "a.json")
    assert run("show", "[red]A").splitlines()[1] == "note: \ufffd[2J"


@pytest.mark.parametrize("command", [name for name, _ in commands()])
def test_each_command_has_an_example_a_function_and_a_route(run, command):
    route = command.replace(" ", "-")
    assert f"Example: kmgraph {command}" in run(*command.split(), "--help")
    assert callable(getattr(kmgraph, {"import": "import_"}.get(route, route.replace("-", "_"))))
    assert route in {"serve", *(endpoint.name for endpoint in ENDPOINTS)}

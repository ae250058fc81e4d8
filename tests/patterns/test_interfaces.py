"""The family tree, the rules and the ratings on the command line, in the API and in a browser."""

import io
import json

import pytest
from playwright.sync_api import expect

import kmgraph
from kmgraph.cli import main
from kmgraph.operations.results import to_json
from kmgraph.web.pages.patterns import hierarchy
from tests.files import DATA
from tests.web.test_accessibility import faults

ROWS = "Name,<b>Size</b>,Kind\n" + "".join(
    f"<i>{n},{n % 2 * 90 + n},{'ab'[n % 2]}\n" for n in range(60)
)
BROWSER = {"Accept": "text/html"}


def upload(content=ROWS):
    return io.BytesIO(content.encode()), "own.csv"


def test_the_commands(example, capfd, tmp_path):
    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(["--base", str(example.directory), *map(str, arguments)])
        assert ended.value.code == 0
        return capfd.readouterr().out

    tree = json.loads(run("hierarchy", "--matrix", DATA / "similarity.csv", "--json"))
    assert (round(tree["error"], 6), tree["optimal"]) == (0.585375, True)
    assert "W4, W7, W6 and W11" in run("hierarchy", "--cut", 0.7)
    assert "not proved optimal" in run("hierarchy", "--method", "closure")
    assert "holds for 5 of 5; support 33%, confidence 100%, lift 3.00" in run("rules")
    assert "Supply management: strong" in run("rules", "--given", "Production management=0.9")
    assert "0.6000  good" in run("rate", "2", "4", "--scale", 5)
    (tmp_path / "r.csv").write_text("Function,Ann,Bob\nTax,basic,excellent\n")
    assert "2 evaluators disagree" in run("rate", tmp_path / "r.csv")


def test_the_routes_answer_as_their_functions_do(client, example):
    for name, arguments in [
        ("hierarchy", {"cut": 0.8}),
        ("rules", {"given": ["Supply management=weak"]}),
        ("rate", {"ratings": ["Tax: 0.2 good"]}),
    ]:
        expected = to_json(getattr(kmgraph, name)(example, **arguments))
        assert client.post(f"/api/{name}", json=arguments).data == expected
    sent = {"table": upload(), "words": "2", "given": ["Kind=a"]}
    assert client.post("/api/rules", data=sent).json["predictions"][0]["word"] == "low"
    assert (
        client.post("/api/hierarchy", json={"matrix": str(DATA / "similarity.csv")}).status_code
        == 400
    )


def test_an_upload_stays_text_and_can_be_corrected_and_downloaded(client):
    for path in ("/hierarchy", "/rules"):
        assert "no systems here yet" in client.get(path).text
        place = path + client.post(path, data={"file": upload()}).location
        shown = client.get(place).text
        assert "&lt;i&gt;1" in shown
        assert "<i>" not in shown
        assert "<b>" not in shown
        assert len(client.get(f"{place}&format=csv").text.splitlines()) > 2
    assert "at least 2" in client.get(f"{place}&skip=Kind").text


def test_a_large_base_gets_a_quick_tree_first(client, example, monkeypatch):
    monkeypatch.setattr(hierarchy, "_MOST_TO_WAIT_FOR", 10)
    assert "quick first tree" in client.get("/hierarchy").text
    client.get("/hierarchy?method=auto")
    assert "Found by exact search" in client.get("/hierarchy").text


def test_a_faulty_url_gets_the_page_with_its_cause(client, example):
    for path, status, cause in [
        ("/hierarchy?cut=high", 400, "The cut needs"),
        ("/hierarchy?start=9&stop=2", 400, "The branch needs"),
        ("/hierarchy?method=fcmbp", 400, "at most 9"),
        ("/hierarchy?ticket=gone", 404, "no longer kept"),
        ("/rules?words=9", 400, "from 2 to 5"),
        ("/rules?format=pdf", 400, "Cannot write"),
        ("/rules?given:Supply+management=huge", 200, "needs a number from 0 to 1"),
        ("/rules?support=100", 200, "No rule holds"),
        ("/rate?ratings=7", 400, "is no rating"),
    ]:
        response = client.get(path, headers=BROWSER)
        assert (response.status_code, cause in response.text) == (status, True), path


def test_the_pages_in_a_browser(page, example):
    page.goto("/hierarchy")
    expect(page.locator("#tally")).to_have_text("4 groups at a similarity of 0.60")
    page.locator("#cut").press("End")
    expect(page.locator("#tally")).to_have_text("15 groups at a similarity of 1.00")
    page.get_by_label("Method").select_option("closure")
    page.get_by_role("button", name="Grow again").click()
    expect(page.get_by_text("Found by transitive closure")).to_be_visible()
    expect(page.locator("#tally")).to_contain_text("15 groups")
    found = faults(page)

    file = {"name": "own.csv", "mimeType": "text/csv", "buffer": ROWS.encode()}
    page.locator("#file").set_input_files(file)
    page.get_by_role("button", name="Use this file").click()
    page.get_by_role("link", name="Open").first.click()
    expect(page.locator(".tips li")).to_have_count(30)

    page.goto("/rules")
    page.get_by_label("Production management", exact=True).fill("strong")
    page.get_by_role("button", name="Predict the rest").click()
    expect(page.locator("#predictions")).to_contain_text("strong Supply management (4 of 5)")
    found += faults(page)

    page.goto("/rate")
    page.get_by_role("link", name="Try an example").click()
    expect(page.locator("#pooled tbody th").first).to_contain_text("Planning3 evaluators disagree")
    assert found + faults(page) == []

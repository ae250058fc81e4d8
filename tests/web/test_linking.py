import io

import pytest

import kmgraph
from kmgraph.operations.results import to_json
from kmgraph.web.app import create_app
from kmgraph.web.settings import Settings
from tests.linking.conftest import PROCESSES, shop  # noqa: F401
from tests.samples import document, flat, text
from tests.web.test_accessibility import faults

PAGES = [
    "/ontologies",
    "/ontologies?search=quality",
    "/ontologies/tree",
    "/ontologies/term?iri=1.3",
    "/ontologies/map",
    "/links",
    "/links/all",
]


def claims(base):
    return {(k.subject.name, k.object.name, k.status, k.author) for k in kmgraph.link_list(base)}


def test_one_button_leads_to_the_map_and_every_page_is_accessible(page, example):
    page.goto("/ontologies/map")
    found = {"empty": faults(page)}
    page.get_by_role("button", name="Load the ISA-95 activities").click()
    page.get_by_role("link", name="see the capability map").click()
    assert "W4 0.99" in page.locator(".tile", has_text="Production resource").inner_text()
    assert page.locator(".tile", has_text="No system").count() == 22
    assert "model-labelled" in page.locator("main").inner_text()
    for path in PAGES:
        page.goto(path)
        found[path] = faults(page)
    assert {path: listed for path, listed in found.items() if listed} == {}


def test_links_are_reviewed_by_keyboard_and_a_merge_is_shown_first(page, base):
    kmgraph.import_(base, document([flat("A", tax=1, payrolls=1), flat("B", taxes=1)]))
    kmgraph.ontology_add(base, text("processes.csv", PROCESSES))
    page.goto("/links?ontology=processes")
    assert page.locator(".subject h2").last.inner_text().strip() == "payrolls"
    page.keyboard.type("yjkyn")
    assert page.locator("#unsaved").inner_text() == "3 not saved yet"
    page.get_by_label("Your name").press_sequentially("Jenny")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert "tax = taxes" in page.locator("main").inner_text()
    assert (claims(base), faults(page)) == (set(), [])
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert page.locator(".candidate strong").all_inner_texts() == ["People"]
    assert claims(base) == {
        ("tax", "Taxes", "confirmed", "Jenny"),
        ("taxes", "Taxes", "confirmed", "Jenny"),
        ("payrolls", "Payroll", "rejected", "Jenny"),
    }

    page.goto("/links/all")
    assert page.get_by_label("Your name").input_value() == "Jenny"
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as SSSOM").click()
    page.get_by_role("button", name="Remove the link from tax to Taxes").click()
    page.get_by_text("no longer all count as one").wait_for()
    page.get_by_label("An SSSOM file").set_input_files(download.value.path())
    page.get_by_role("button", name="Import").click()
    page.get_by_role("button", name="Merge and save").click()
    page.get_by_text("1 link stored").wait_for()
    assert len(base.snapshot().joins.all) == 1


@pytest.mark.usefixtures("shop")
def test_forms_say_what_is_wrong_and_keep_users_text_as_text(client, base):
    typed = {"subject": "ledgr", "object": "Taxes", "verdict": "close", "reason": "<i>why"}
    refused = client.post("/links/add", data=typed)
    assert refused.status_code == 404
    assert all(part in refused.text for part in ("Did you mean", 'value="ledgr"'))
    saved = client.post("/links/add", data=typed | {"subject": "ledger"}, follow_redirects=True)
    assert "1 decision saved" in saved.text
    assert ("&lt;i&gt;why" in saved.text, "<i>" in saved.text) == (True, False)
    upload = {"files": (io.BytesIO(b"Name\nOther\n"), "processes.csv")}
    assert "“Replace”" in client.post("/ontologies", data=upload).text
    for path in ("/links", "/links/add", "/links/import", "/links/remove", "/ontologies"):
        assert client.post(path, data={"verdict-1": "exact"}).status_code == 400
    for path in ("/links?ontology=x", "/ontologies/term", "/ontologies/map?mesh=x"):
        assert client.get(path).status_code == 404
    removed = client.post("/ontologies/remove", data={"name": "processes"}, follow_redirects=True)
    assert "Bring it back" in removed.text


def test_a_reader_sees_every_page_and_changes_nothing(example):
    kmgraph.ontology_add(example, "isa95")
    client = create_app(example, Settings(read_only=True)).test_client()
    assert [client.get(path).status_code for path in PAGES] == [200] * len(PAGES)
    link = {"subject": "Purchase audit", "object": "Process control"}
    assert client.post("/links/add", data=link | {"verdict": "exact"}).status_code == 403
    assert client.post("/api/link-add", json=link).status_code == 403
    assert client.post("/api/link-add", json=link | {"dry_run": True}).json["merged"]


def test_the_api_answers_as_the_functions_do_and_takes_no_model_or_path(client, example):
    upload = {"files": (io.BytesIO(PROCESSES.encode()), "processes.csv"), "shipped": "isa95"}
    assert len(client.post("/api/ontology-add", data=upload).json["ontologies"]) == 2
    for name, arguments in [
        ("ontology_list", {}),
        ("ontology_search", {"text": "stock"}),
        ("ontology_tree", {"ontology": "isa95", "depth": 1}),
        ("ontology_term", {"term": "Accounting"}),
        ("ontology_map", {"ontology": "isa95", "meshes": ["W4"]}),
        ("link_list", {"status": "confirmed"}),
        ("link_suggest", {"ontology": "isa95", "source": "processes"}),
    ]:
        response = client.get(f"/api/{name.replace('_', '-')}", query_string=arguments)
        assert response.data == to_json(getattr(kmgraph, name)(example, **arguments))
    assert "unknown" in client.get("/api/link-suggest?model=default").text
    assert client.post("/api/ontology-add", json={"files": [__file__]}).status_code == 400

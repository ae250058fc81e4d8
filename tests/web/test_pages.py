"""The pages, in a real browser."""

import csv
import re

import numpy as np
import pytest
from playwright.sync_api import expect

import kmgraph
from tests.samples import PLANT, document, flat, text


def test_a_visitor_fills_in_the_form_and_gets_w4(page, example):
    page.goto("/")
    page.get_by_role("link", name="Choose a system").click()
    page.get_by_label("Closest to this profile").check()
    for row in csv.DictReader((kmgraph.EXAMPLE / "target.csv").read_text().splitlines()):
        page.get_by_label(row["Function"], exact=True).fill(row["Target"])
    with page.expect_navigation(url=re.compile("#result")):
        page.get_by_role("button", name="Rank the systems").click()
    for _ in ("submitted", "opened again from its URL"):
        expect(page.locator("#best")).to_have_text("W4")
        expect(page.locator("#ranking tbody tr").first).to_contain_text("0.9453")
        expect(page.locator("#ranking tbody tr")).to_have_count(15)
        expect(page.locator("#guided-path")).to_contain_text("also the best of all")
        page.reload()


def test_the_form_starts_from_a_reference_mesh(page, example):
    page.goto("/classes")
    expect(page.get_by_role("heading", name="Why 3 classes?")).to_be_visible()
    page.get_by_role("link", name="Start a target from W13").click()
    expect(page.get_by_label("Process control", exact=True)).to_have_value("0.9017")
    page.get_by_role("button", name="Rank the systems").click()
    expect(page.locator("#best")).to_have_text("W13")


def test_a_mistake_in_the_form_is_shown_and_nothing_typed_is_lost(page, example):
    page.goto("/select")
    page.get_by_role("button", name="Rank the systems").click()
    expect(page.get_by_role("alert")).to_contain_text("requires nothing")
    page.get_by_label("Purchase audit", exact=True).fill("80")
    page.get_by_label("Process control", exact=True).fill("0,9")
    page.get_by_role("button", name="Rank the systems").click()
    page.wait_for_url(re.compile("#result"))
    expect(page.locator("#tree")).to_contain_text('needs a number from 0 to 1, not "80"')
    page.get_by_label("Closest to this profile").check()
    page.get_by_label("Purchase audit", exact=True).fill("80%")
    page.get_by_role("button", name="Rank the systems").click()
    expect(page.locator("#best")).to_have_text("W12")


def test_an_empty_base_leads_to_the_example(page):
    for path in ("/select", "/classes", "/"):
        page.goto(path)
        expect(page.get_by_role("link", name="Import a file")).to_be_visible()
    page.get_by_role("button", name="Load the example").click()
    page.get_by_role("link", name="Example target").click()
    expect(page.locator("#best")).to_have_text("W4")


def test_a_mesh_is_a_tree_with_its_messages(page, base):
    kmgraph.import_(base, document(PLANT))
    page.goto("/")
    page.get_by_role("link", name="Plant").click()
    expect(page.locator(".tree tbody tr")).to_have_count(7)
    expect(page.get_by_text("Logistics → Finance")).to_be_visible()


def test_systems_are_searched_sorted_paged_and_compared(page, base):
    kmgraph.import_(base, document([flat(f"S{n}", a=n / 200, b=0.5) for n in range(1, 121)]))
    page.goto("/")
    page.get_by_role("link", name="Last").click()
    expect(page.locator("tbody th")).to_have_count(20)
    page.get_by_role("searchbox").fill("s11")
    page.keyboard.press("Enter")
    expect(page.get_by_text("11 found")).to_be_visible()
    page.get_by_role("link", name="Mean score").click()
    expect(page.locator("tbody th").first).to_have_text("S119")
    for name in ("S119", "S11"):
        page.get_by_label(f"Compare {name}", exact=True).check()
    page.get_by_role("button", name="Compare the ticked").click()
    page.get_by_label("Only differences").check()
    page.get_by_role("button", name="Compare").click()
    expect(page.locator("details tbody th")).to_have_text(["a"])
    page.goto("/similarity")
    expect(page.get_by_text("out of 120 systems")).to_be_visible()


def test_classes_show_their_strengths_and_their_map(page, example):
    page.goto("/classes")
    expect(page.locator(".cards .card").first).to_contain_text("Strong in Financial management")
    expect(page.get_by_text("These classes are weak")).to_have_count(0)
    page.get_by_role("link", name="Similarity map").click()
    expect(page.locator(".heat g")).to_have_count(15 * 15)
    expect(page.locator(".heat .frame")).to_have_count(3)


def test_classes_that_hardly_separate_are_called_weak(client, base):
    scores = np.random.default_rng(0).uniform(0.1, 1, (30, 60)).tolist()
    meshes = [
        flat(f"S{n}", **{f"f{k}": mu for k, mu in enumerate(row)}) for n, row in enumerate(scores)
    ]
    kmgraph.import_(base, document(meshes))
    assert "These classes are weak" in client.get("/classes").text


def test_users_text_stays_text(page, base):
    name = '../<img src=x onerror=alert(1)> & "q"?#:'
    kmgraph.import_(base, document(flat(name, **{name: 1})))
    page.goto("/")
    page.get_by_role("link", name=name).click()
    page.get_by_role("link", name="Start a target").click()
    page.get_by_role("button", name="Rank the systems").click()
    expect(page.locator("#best")).to_have_text(name)
    expect(page.locator(".winner")).to_contain_text("Fit 1.0000")
    expect(page.locator("main img")).to_have_count(0)
    page.get_by_role("button", name="See the gaps").click()
    expect(page.locator("#gaps h2")).to_contain_text(name)
    expect(page.locator("main img")).to_have_count(0)


def test_an_upload_is_previewed_corrected_and_stored(page, base):
    sheet = "Our review\n\nModule;Function;Alpha;Beta\nFinance;Ledger;SUP;MOD\nFinance;Tax;NS;SUP\n"
    page.goto("/import")
    file = {"name": "rfp.csv", "mimeType": "text/csv", "buffer": sheet.encode()}
    page.get_by_label("A spreadsheet").set_input_files(file)
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("alert")).to_contain_text("SUP")
    for word, meaning in {"SUP": "1", "MOD": "0.5", "NS": "0"}.items():
        page.get_by_label(word, exact=True).fill(meaning)
    page.keyboard.press("Enter")
    expect(page.get_by_text("2 systems, new")).to_be_visible()
    expect(page.locator("ul.tree li")).to_have_text(["Finance", "Ledger", "Tax"])
    assert kmgraph.list(base) == []
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("2 systems, added")).to_be_visible()
    assert [(p.perfection, p.rating) for p in kmgraph.show(base, "Beta").points[2:]] == [
        (0.5, "MOD"),
        (1, "SUP"),
    ]


def test_an_upload_overwrites_only_when_told_to(page, base):
    kmgraph.import_(base, text("a.csv", "Function,A\nf,0.2\n"))
    page.goto("/import")
    file = {"name": "a.csv", "mimeType": "text/csv", "buffer": b"Function,A\nf,0.9\n"}
    page.get_by_label("A spreadsheet").set_input_files(file)
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("alert")).to_contain_text("Nothing was stored")
    page.get_by_label("Overwrite").check()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("1 system, replaced")).to_be_visible()


@pytest.mark.parametrize(
    "path", ["/classes?classes=99", "/mesh?name=W44", "/select?like=W44", "/x"]
)
def test_a_wrong_address_gets_a_page_with_the_cause(client, example, path):
    response = client.get(path, headers={"Accept": "text/html"})
    assert response.status_code in (400, 404)
    assert 'role="alert"' in response.text

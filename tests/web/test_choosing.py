"""From the target form to the report, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

import kmgraph
from kmgraph import Requirement, Target
from kmgraph.web.app import create_app
from kmgraph.web.pages.target_form import TargetForm
from kmgraph.web.settings import Settings
from tests.files import shared
from tests.samples import NEEDS, PLANT, document, flat, text


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def level(page, function):
    return page.get_by_label(function, exact=True)


def test_the_real_job_from_a_vendor_s_sheet_to_the_report(page):
    page.goto("/")
    page.get_by_role("link", name="Import a file").click()
    page.locator("input[type=file]").set_input_files(shared("real/sheets/dynamics-processes.csv"))
    press(page, "Preview")
    press(page, "Import")
    page.get_by_role("link", name="Choose a system").click()

    for process in ("Plan to produce", "Record to report"):
        level(page, f"Level for all of {process}").fill("1")
    expect(page.locator(".winner")).to_contain_text("Coverage 0.7162")
    for function in ("Subcontract production", "Close periods"):
        page.get_by_role("searchbox").fill(function)
        level(page, f"Must have {function}").check()
    misses = page.locator("#nearest-misses li")
    expect(misses.first).to_have_text(
        "Business Central: misses the must-have Subcontract production"
    )

    press(page, "See the gaps and reasons")
    gaps = page.locator("#gaps")
    expect(gaps.locator(".modules tfoot")).to_contain_text("53 of 74")
    expect(gaps.locator(".shortfalls tbody tr").first).to_contain_text(
        "Subcontract production must"
    )
    gaps.get_by_role("link", name="2. Finance").click()
    expect(gaps.locator(".modules tbody tr")).to_contain_text(["0 of 29", "45 of 45"])

    page.get_by_role("link", name="Find the best pair").click()
    expect(page.locator("#combination h2")).to_have_text("Finance + Supply Chain Management")
    expect(page.locator("#combination")).to_contain_text("It is proved")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the report").click()
    page.goto("about:blank")
    page.set_content(download.value.path().read_text("utf-8"))
    expect(page.locator("#combination")).to_contain_text("Coverage 1.0000")
    expect(page.locator(".appendix tbody tr:not(.band)")).to_have_count(74)


def test_the_ranking_and_the_address_follow_the_typing(page, shop):
    page.goto("/select")
    level(page, "Level for all of Finance").fill("1")
    expect(page.locator("#best")).to_have_text("Books")
    expect(level(page, "audit")).to_have_attribute("placeholder", "1")
    expect(level(page, "Weight of the module Finance")).to_have_attribute("placeholder", "3")
    level(page, "stock").fill("8")
    expect(level(page, "stock")).to_have_accessible_description(re.compile("from 0 to 1"))
    level(page, "stock").fill("100%")
    level(page, "Weight of the module Logistics").fill("9")
    expect(page.locator("#best")).to_have_text("Depot")
    expect(page.locator("[data-module=Logistics] .tally").first).to_contain_text(
        "75% of the target"
    )
    expect(page.locator("#needs .fault")).to_have_count(0)
    page.get_by_text("Limits, such as a budget").click()
    level(page, "vendor is").fill("Acme")
    expect(page.locator("#ranking")).to_contain_text("vendor is Beta, not Acme")
    address = page.url
    page.goto("about:blank")
    page.goto(address)
    expect(page.locator("#best")).to_have_text("Middle")


def test_the_tree_can_be_searched_and_narrowed(page, shop):
    page.goto("/select?level:tax=1")
    rows = page.locator("#tree .need > span:visible")
    page.get_by_role("searchbox").fill("AUD")
    expect(rows).to_have_text(["audit"])
    page.get_by_role("searchbox").fill("")
    page.get_by_label("Only required").check()
    expect(rows).to_have_text(["tax"])
    page.get_by_label("Only required").uncheck()
    expect(rows).to_have_count(4)
    press(page, "Fold all")
    expect(rows).to_have_count(0)


def test_it_all_works_without_javascript(browser, site, shop):
    with browser.new_context(base_url=site, java_script_enabled=False) as context:
        page = context.new_page()
        page.goto("/select")
        level(page, "ledger").fill("1")
        page.get_by_role("searchbox").fill("sto")
        press(page, "Find")
        expect(level(page, "ledger")).to_be_hidden()
        level(page, "stock").fill("1")
        press(page, "Rank the systems")
        expect(page.locator(".winner")).to_contain_text("Depot")
        press(page, "Find the best pair")
        expect(page.locator("#combination h2")).to_have_text("Books + Depot")
        page.get_by_label("Budget").fill("1,000")
        page.get_by_label("Middle").check()
        press(page, "Find the set")
        expect(page.locator("#combination")).to_contain_text("Middle could be retired")
        page.get_by_role("link", name="Keep this set").click()
        page.get_by_label("Name of the new system").fill("Suite")
        press(page, "Save as a system")
        expect(page.get_by_text("Derived as Books + Depot")).to_be_visible()


def test_a_target_is_saved_copied_and_compared(page, shop):
    page.goto("/select")
    page.get_by_text("Or from a sheet").click()
    sheet = b"Function,Minimum\nledger,5\nwages,1\n"
    file = {"name": "Office.csv", "mimeType": "text/csv", "buffer": sheet}
    page.get_by_label("A sheet with your needs").set_input_files(file)
    page.get_by_label("Scale").fill("5")
    press(page, "Read the sheet")
    expect(level(page, "wages")).to_have_value("0.2")
    press(page, "Save")
    expect(page.get_by_text("Saved.")).to_be_visible()
    page.get_by_role("link", name="Targets").click()
    page.get_by_role("link", name="Copy Office").click()
    level(page, "ledger").fill("")
    level(page, "stock").fill("1")
    page.get_by_label("Name of this target").press("Enter")
    expect(page.get_by_role("heading", name="Copy of Office")).to_be_visible()
    page.get_by_role("link", name="Targets").click()
    expect(page.locator("#scenarios h2")).to_contain_text("Depot and Books")
    press(page, "Delete Office")
    expect(page.get_by_text("Office was deleted")).to_be_visible()


def test_saving_over_someone_s_change_needs_a_second_step_and_loses_nothing(page, shop):
    kmgraph.save_target(shop, NEEDS)
    page.goto("/select?saved=Needs")
    level(page, "audit").fill("0.35")
    kmgraph.save_target(shop, like="Depot", name="Needs", replace=True)
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("Someone has changed this target")
    expect(level(page, "audit")).to_have_value("0.35")
    press(page, "Replace it with mine")
    expect(page.get_by_text("Saved.")).to_be_visible()
    [saved] = kmgraph.targets(shop)
    assert (saved.requirements[2].level, saved.modules) == (0.35, NEEDS.modules)


def test_a_target_too_long_for_an_address_is_carried_along(page, base):
    rows = (f"Module {n // 20},A function with the number {n},{n % 7 / 7},0.5" for n in range(160))
    kmgraph.import_(base, text("s.csv", "\n".join(["Module,Function,A,B", *rows])))
    page.goto("/select?like=A")
    level(page, "Weight of the module Module 1").fill("500")
    expect(page.locator("[data-module='Module 1'] .tally")).to_contain_text("80% of the target")
    press(page, "See the gaps and reasons")
    expect(page.get_by_text("too many for a link")).to_be_visible()
    page.go_back()
    expect(level(page, "Weight of the module Module 1")).to_have_value("500")
    press(page, "See the gaps and reasons")
    press(page, "2. B")
    expect(page.locator("#gaps .modules tbody tr").nth(1)).to_contain_text("80%")
    with page.expect_download() as download:
        press(page, "Download the workbook")
    assert download.value.suggested_filename == "Like A fit-gap.xlsx"


@pytest.mark.parametrize(
    "target",
    [
        NEEDS,
        Target(tuple(Requirement(name, 1 / 3) for name in ("ledger", "tax", "audit", "wages"))),
        Target((Requirement("ledger", 1e-7, 0.1, True, 7), Requirement("stock", 1, layer=3))),
    ],
)
def test_the_form_gives_back_the_target_that_it_was_filled_with(shop, target):
    snapshot = shop.snapshot()
    (form := TargetForm(snapshot)).fill(target)
    assert TargetForm(snapshot, form.fields.items()).target() == target


def test_a_saved_target_ranks_the_same_when_submitted_unchanged(page, shop):
    kmgraph.import_(shop, document([PLANT, flat("Shallow", entry=0.76, audit=0.76)]))
    kmgraph.save_target(shop, like="Plant", name="Layered")
    page.goto("/select?saved=Layered")
    press(page, "Rank the systems")
    page.wait_for_url(re.compile("rank_by=fit"))
    fits = [f"{row.fit:.4f}" for row in kmgraph.select(shop, saved="Layered").ranking]
    expect(page.locator("#ranking tbody .measure")).to_have_text(fits)


def test_a_reader_sees_no_way_to_write_and_links_keep_the_prefix(shop):
    kmgraph.save_target(shop, NEEDS)
    client = create_app(shop, Settings(read_only=True)).test_client()
    views = "select?saved=Needs decision?saved=Needs combine?saved=Needs targets mesh?name=Books"
    for path in ["", "derive", "compare?mesh=Books&mesh=Depot", "similarity", *views.split()]:
        page = client.get(f"/{path}", base_url="http://localhost/km")
        assert page.status_code == 200
        assert not re.search(
            r">Save\b|Delete|/edit|(href|action|src|ranking)=\"/(?!km/)", page.text
        )
    assert client.post("/select/save", data={"level:tax": "1", "name": "X"}).status_code == 403
    assert client.post("/derive", data={"expression": "Books"}).status_code == 403
    assert client.get("/edit?name=Books").status_code == 403


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/decision", "requires nothing"),
        ("/decision?level:tax=nan", "from 0 to 1"),
        ("/decision?all:Finance=2&must:tax=on", "from 0 to 1"),
        ("/decision?all:Nowhere=1", "no such module"),
        ("/decision?level:tax=1&total:Finance=1e999", "needs a number"),
        ("/decision?level:tax=1&layers=yes&layer:tax=0", "whole number"),
        ("/decision?level:tax=1&min:cost=9&max:cost=1", "above the most"),
        ("/decision?level:tax=1&mesh=Bocks", "Books"),
        ("/select?must:tax=on", "needs a level"),
        ("/combine?level:tax=1&at_most=1.5", "whole number"),
        ("/combine?level:tax=1&goal=speed", "goal"),
        ("/combine?level:tax=1&owned=Bocks", "Books"),
        ("/report?level:tax=1&format=pdf", "html"),
        ("/derive?expression=Books%2B", "missing"),
        ("/compare?mesh=Bocks", "Books"),
        ("/targets?target=Nobody", "no target"),
        ("/mesh?name=Books&point=nowhere", "no point"),
    ],
)
def test_bad_input_gets_a_page_with_its_cause(client, shop, path, cause):
    response = client.get(path, headers={"Accept": "text/html"})
    assert response.status_code in (400, 404)
    assert cause in response.text.partition('role="alert"')[2]

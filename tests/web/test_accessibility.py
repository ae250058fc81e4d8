"""Every page passes axe-core, and fits a phone without scrolling sideways."""

from axe_playwright_python.sync_playwright import Axe

import kmgraph
from tests.samples import NEEDS, PLANT, document, stock_shop

PAGES = [
    "/",
    "/mesh?name=Plant",
    "/edit?name=Plant",
    "/compare?mesh=Books&mesh=Depot&mesh=Plant",
    "/derive?expression=Books%2BDepot",
    "/classes",
    "/similarity",
    "/select?saved=Needs",
    "/select?level:tax=7&level:wages=1",
    "/decision?level:audit=1&level:stock=1&level:ledger=0.2",
    "/decision?level:audit=1&must:audit=on",
    "/combine?saved=Needs&owned=Depot",
    "/targets",
    "/import",
    "/query?example=01-meshes",
    "/history",
    "/ontology",
    "/shapes",
    "/id/mesh/Books",
    "/nowhere",
]


def faults(page):
    """Return what axe finds on an open page, and whether it is too wide for a phone."""
    page.set_viewport_size({"width": 1280, "height": 800})
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    found = [
        f"{rule['id']}: {rule['nodes'][0]['html'][:120]}"
        for rule in Axe().run(page).response["violations"]
        if rule["impact"] in ("serious", "critical")
    ]
    page.set_viewport_size({"width": 375, "height": 800})
    return found + ["too wide"] * page.evaluate("document.documentElement.scrollWidth > 375")


def test_no_page_has_a_serious_violation(page, base):
    page.goto("/")
    found = {"empty": faults(page)}
    stock_shop(base)
    kmgraph.import_(base, document(PLANT))
    kmgraph.save_target(base, NEEDS)
    for path in PAGES:
        page.goto(path)
        found[path] = faults(page)

    page.goto("/import")
    file = {"name": "a.csv", "mimeType": "text/csv", "buffer": b"Function,A\nf,0.9\n"}
    page.locator("input[type=file]").set_input_files(file)
    for step in ("Preview", "Import"):
        with page.expect_navigation():
            page.get_by_role("button", name=step, exact=True).click()
        found[step] = faults(page)

    page.goto("about:blank")
    page.set_content(kmgraph.report(base, NEEDS, at_most=2).content.decode())
    found["report"] = faults(page)
    assert {path: listed for path, listed in found.items() if listed} == {}

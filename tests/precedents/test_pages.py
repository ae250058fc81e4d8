"""The pages of key questions, similar cases and estimates."""

import io

from playwright.sync_api import expect

import kmgraph
from tests.precedents.tables import DESIGN, DIES, NEW_DIE, as_csv, jobs
from tests.web.test_accessibility import faults


def upload(page, name, content):
    page.locator("#file").set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})
    page.get_by_role("button", name="Use this file").click()


def test_the_questions_fill_in_the_target_form(page, example):
    page.goto("/cases")
    page.get_by_role("link", name="Fairly well at most").click()
    assert faults(page) == []
    page.get_by_role("link", name="Very well").click()
    page.get_by_role("link", name="Take back Measure management").click()
    expect(page.get_by_role("listitem").filter(has_text="Take back")).to_have_count(1)
    page.get_by_role("link", name="Fill in my needs from W4").click()
    expect(page.locator("[name='level:Production monitoring']")).to_have_value("0.8995")


def test_an_uploaded_table_gives_its_most_similar_case(page):
    page.goto("/cases")
    upload(page, "dies.csv", DIES)
    for name in DESIGN:
        page.get_by_role("checkbox", name=name).check()
    for name, value in NEW_DIE.items():
        page.locator(f"[name='given:{name}']").fill(str(value))
    page.get_by_role("button", name="Find similar cases").click()
    expect(page.get_by_role("heading", name="Most similar: IV")).to_be_visible()
    assert faults(page) == []
    sheet = page.get_by_role("link", name="Download these cases").get_attribute("href")
    header, first, *_ = page.request.get(f"/cases/table{sheet[:-4]}csv").text().splitlines()
    assert (header.split(",")[-3:], first[:11]) == (list(DESIGN), "IV,0.988636")


def test_a_waiting_page_can_follow_the_work(client, example):
    client.set_cookie("kmgraph-job", "mine")
    client.get("/estimate?like=W4")
    assert client.get("/progress?job=mine").json["step"].startswith("Cross-validating")


def test_estimates_come_from_the_base_or_from_an_uploaded_table(page, example):
    page.goto("/estimate")
    page.get_by_role("link", name="Example target").click()
    expect(page.get_by_role("heading", name="About 202,000")).to_be_visible()
    assert faults(page) == []
    page.get_by_label("A system or a combination").fill("W4 + W13")
    page.get_by_role("button", name="Estimate", exact=True).click()
    expect(page.get_by_text("together 336,000")).to_be_visible()

    upload(page, "jobs.csv", as_csv(jobs()))
    expect(page.get_by_role("rowheader", name="J1")).to_be_visible()
    page.locator("[name='given:users']").fill("50")
    page.locator("[name='given:hosted']").fill("cloud")
    page.get_by_role("button", name="Estimate", exact=True).click()
    expect(page.get_by_role("heading", name="About")).to_be_visible()


def test_empty_states_and_refusals_say_what_to_do(client, base):
    assert "no systems here yet" in client.get("/estimate").text
    kmgraph.import_(base, kmgraph.EXAMPLE / "meshes.csv")
    assert "No system has a cost" in client.get("/estimate").text
    kmgraph.import_(base, kmgraph.EXAMPLE / "costs.csv")
    for address, status, said in [
        ("/estimate?level:Production monitoring=0.9", 200, "About "),
        ("/estimate?like=W4", 200, "206,000 for W4"),
        ("/estimate?level:Production monitoring=9", 400, "from 0 to 1"),
        ("/estimate?system=W99", 404, "no mesh named"),
        ("/estimate?saved=Nothing", 404, "no target named"),
        ("/estimate?like=W4&format=csv", 200, "Estimated invented cost"),
        ("/cases/table", 404, "needs a table"),
        ("/estimate/table?ticket=old", 404, "Choose the file again"),
        ("/cases?given=Tax%3D1", 400, "Start again"),
        ("/cases?given=Measure management%3D?&given=Production monitoring%3D?", 200, "to go by"),
    ]:
        response = client.get(address)
        assert (response.status_code, said in response.text) == (status, True), address


def test_a_faulty_column_can_be_left_out_and_text_stays_text(client):
    content = b"weight,<b>size</b>,cost\n1.5,1,5\n2.5,2,7\nheavy,3,9\n3.5,3,9\n"
    for subject in ("cases", "estimate"):
        form = {"file": (io.BytesIO(content), "<b>.csv")}
        path = f"/{subject}/table"
        address = path + client.post(path, data=form).location
        assert "is not a number" in client.get(address).text
        response = client.get(f"{address}&skip=weight&given:<b>size</b>=2")
        assert (response.status_code, "<b>" in response.text) == (200, False)

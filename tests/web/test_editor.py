"""The mesh editor and the drawing."""

from itertools import pairwise

from hypothesis import given, settings
from playwright.sync_api import expect
from werkzeug.datastructures import MultiDict

import kmgraph
from kmgraph.formats.documents import MeshDocument
from kmgraph.web.pages import drawing
from kmgraph.web.pages.mesh_form import COLUMNS, MeshForm
from tests.samples import PLANT, document, exported, flat, meshes, text


def field(page, label):
    return page.get_by_label(label, exact=True)


def save(page):
    page.get_by_role("button", name="Save the system").click()


def test_a_mesh_saved_untouched_is_unchanged(page, base):
    attributes = PLANT["attributes"] | {"code": "007", "answer": "yes", "year": "2024"}
    kmgraph.import_(base, document(PLANT | {"attributes": attributes}))
    before = kmgraph.show(base, "Plant")
    page.goto("/mesh?name=Plant")
    page.get_by_role("link", name="Edit").click()
    save(page)
    expect(page.locator("#drawing .arc")).to_have_count(2)
    assert kmgraph.show(base, "Plant") == before


@given(mesh=meshes())
def test_any_mesh_comes_back_from_its_fields(mesh):
    mesh = MeshDocument.model_validate(mesh).to_model()
    tables = MeshForm.from_mesh(mesh).tables
    fields = [
        (f"{t}.{c}", row[c]) for t, rows in tables.items() for row in rows for c in COLUMNS[t]
    ]
    back = MeshForm.from_fields(MultiDict([("name", mesh.name), *fields])).mesh()
    assert (back.points, back.messages) == (mesh.points, mesh.messages)
    assert set(back.complexity) == set(mesh.complexity)


def test_broken_rules_stand_beside_their_fields(page, base):
    kmgraph.import_(base, document(PLANT))
    page.goto("/edit?name=Plant")
    field(page, "Score: Vouchers").fill("1.5")
    field(page, "Functions: Stock").fill("")
    field(page, "Sender: message 3").fill("finance")
    field(page, "Receiver: message 3").fill("Vouchers")
    save(page)
    faults = {
        "Score: Vouchers": "from 0 to 1",
        "Functions: Stock": "no function",
        "Receiver: message 3": "its father or its son",
    }
    expect(page.locator("[aria-invalid]")).to_have_count(3)
    for label, cause in faults.items():
        note = field(page, label).get_attribute("aria-describedby")
        expect(page.locator(f"[id='{note}']")).to_contain_text(cause)
    expect(field(page, "Score: Vouchers")).to_be_focused()

    field(page, "Score: Vouchers").fill("50%")
    field(page, "Name: Vouchers").fill("Bookings")
    field(page, "Functions: Stock").fill("receipt\nissue")
    field(page, "Sender: message 3").fill("Reports")
    field(page, "Remove message 1").check()
    save(page)
    expect(page.get_by_text("Reports → Bookings")).to_be_visible()
    [plant] = exported(base, "Plant")
    points = {point["id"]: point for point in plant["points"]}
    assert (points["b1"]["perfection"], points["c1"]["functions"]) == (0.5, ["receipt", "issue"])
    assert len(plant["messages"]) == 2


def test_a_new_mesh_is_typed_in(page, base):
    page.goto("/edit")
    field(page, "Name of the system").fill("Mine")
    row = {"Name": "Tax", "Part of": "Whole sistem", "Functions": "Tax", "Score": "?"}
    for column, typed in row.items():
        field(page, f"{column}: point 2").fill(typed)
    page.get_by_role("button", name="More rows for messages").click()
    expect(field(page, "Sender: message 1")).to_be_focused()
    save(page)
    expect(page.get_by_text('Did you mean "Whole system"')).to_be_visible()
    field(page, "Part of: Tax").fill("Whole system")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Mine")).to_be_visible()
    assert kmgraph.show(base, "Mine").unassessed == ("Tax",)
    page.get_by_role("button", name="Delete this system").click()
    expect(page.get_by_role("link", name="Bring it back")).to_be_visible()


def test_an_edit_over_someone_s_change_needs_a_second_step_and_loses_nothing(page, base):
    kmgraph.import_(base, document(flat("A", f=0.1)))
    page.goto("/edit?name=A")
    field(page, "Score: f").fill("0.3")
    kmgraph.import_(base, document(flat("A", f=0.2)), replace=True)
    for _ in range(2):
        save(page)
        expect(page.get_by_role("alert")).to_contain_text("Someone has changed")
    assert kmgraph.list(base)[0].mean_perfection == 0.2
    field(page, "Replace it with mine").check()
    save(page)
    expect(page.locator("#drawing")).to_contain_text("0.30")


@settings(max_examples=15)
@given(mesh=meshes())
def test_a_drawing_accounts_for_every_point_and_message_without_overlap(fresh, mesh):
    kmgraph.import_(base := fresh(), document(mesh))
    drawn = drawing.draw(kmgraph.show(base, "M"))
    assert sum(1 + box.folded for box in drawn.boxes) == len(mesh["points"])
    assert drawn.unseen + sum(len(arc.numbers) for arc in drawn.arcs) == len(mesh["messages"])
    corners = sorted((box.x, box.y) for box in drawn.boxes)
    for (x, y), (next_x, next_y) in pairwise(corners):
        assert next_x > x or next_y >= y + drawing.BOX_HEIGHT


def test_a_large_mesh_is_drawn_a_module_at_a_time(page, base):
    rows = (f"Module {n // 30},Function {n},1" for n in range(90))
    kmgraph.import_(base, text("s.csv", "\n".join(["Module,Function,A", *rows])))
    page.goto("/mesh?name=A")
    expect(page.locator(".drawing .box")).to_have_count(4)
    page.get_by_role("link", name="Open Module 2").click()
    expect(page.locator(".drawing .box")).to_have_count(31)

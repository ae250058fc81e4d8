"""Sheets through the store and out again."""

import pandas as pd
import pytest

import kmgraph
from kmgraph.errors import ConflictError, InputError
from tests.files import shared
from tests.samples import PLANT, document, exported, text

SCORECARD = """Module;Function;Alpha;Beta;Minimum;Weight;Must
Finance;Reports;yes;no;1;2;yes
Finance;Ledger;partial;;0,5;;
Sales;Reports;?;yes;;;
Sales;=SUM(A1);no;yes;;;
"""
COSTS = "System,Cost,Vendor\nAlpha,12000,Acme\nbeta,9000,Bolt\n"


def again(download):
    return kmgraph.File(download.name, download.content)


def test_every_layout_gives_the_same_meshes(fresh, subtests):
    kmgraph.import_(clean := fresh(), kmgraph.EXAMPLE / "meshes.csv")
    for path in sorted(shared("layouts").iterdir()):
        with subtests.test(path.name):
            assert {mesh.status for mesh in kmgraph.import_(clean, path).meshes} == {"unchanged"}


def test_a_real_workbook_keeps_its_words_and_its_modules_own_scores(base):
    [mesh] = kmgraph.import_(base, shared("real/sheets/fxeditor.xlsx")).meshes
    ratings = [point.rating for point in kmgraph.show(base, mesh.name).points]
    assert (ratings.count("y"), ratings.count("n"), kmgraph.list(base)[0].functions) == (
        93,
        129,
        93,
    )


def test_target_columns_are_saved_and_blanks_beside_a_no_are_not_assessed(base):
    found = kmgraph.import_(base, text("review.csv", SCORECARD))
    assert [outcome.name for outcome in found.meshes + found.targets] == ["Alpha", "Beta", "review"]
    assert [kmgraph.show(base, name).unassessed for name in ("Alpha", "Beta")] == [
        ("Sales > Reports",),
        ("Ledger",),
    ]
    alpha, beta = kmgraph.select(base, saved="review").ranking
    assert (alpha.coverage, beta.missed_must_haves) == (1, ("Finance > Reports",))


@pytest.mark.parametrize("format", ["xlsx", "csv", "tsv"])
def test_an_exported_matrix_imports_back_to_the_same_meshes(base, fresh, format):
    kmgraph.import_(base, [text("review.csv", SCORECARD), text("costs.csv", COSTS)])
    kmgraph.import_(copy := fresh(), again(kmgraph.export(base, format=format)))
    assert exported(copy) == exported(base)


def test_an_export_says_what_a_sheet_cannot_hold(base):
    kmgraph.import_(base, document(PLANT))
    notices = " ".join(kmgraph.export(base, format="xlsx").notices)
    assert all(lost in notices for lost in ["message", "flows", "second father", "several points"])


def test_attributes_can_come_later_and_outlive_the_matrix(base):
    kmgraph.import_(base, text("review.csv", SCORECARD))
    kmgraph.import_(base, text("costs.csv", COSTS))
    assert kmgraph.import_(base, text("review.csv", SCORECARD)).meshes[0].status == "unchanged"
    with pytest.raises(ConflictError, match="9000, not 8000"):
        kmgraph.import_(base, text("costs.csv", COSTS.replace("9000", "8000")))
    with pytest.raises(InputError, match='Did you mean "Alpha"'):
        kmgraph.import_(base, text("costs.csv", COSTS.replace("Alpha", "Alfa")))
    assert list(kmgraph.show(base, "Beta").attributes.values()) == [9000, "Bolt"]


def test_a_template_filled_in_like_a_mesh_finds_that_mesh(example):
    found = kmgraph.select(example, again(kmgraph.template(example, like="W7", rank_by="fit")))
    assert (found.ranking[0].mesh, found.ranking[0].fit) == ("W7", 1)


def test_a_dry_run_shows_what_was_understood_and_stores_nothing(example):
    sheet = "Review\n\nFunction,Gamma,Notes\nPurchase audit,4,ask again\nForecasts,2,\n"
    options = kmgraph.SheetOptions(scale="5")
    found = kmgraph.import_(example, text("new.csv", sheet), options=options, dry_run=True)
    assert (found.new_functions, found.meshes[0].status) == (("Forecasts",), "added")
    assert len(found.sheets[0].understood.skipped) >= 2
    assert len(kmgraph.list(example)) == 15


def test_the_faults_of_all_files_come_in_one_go(base):
    files = [text(f"{name}.csv", f"Function,{name}\nf,0.5\ng,0.o\nh,0.2\n") for name in "AB"]
    with pytest.raises(InputError, match=r"(?s)A\.csv.*B3.*B\.csv.*B3"):
        kmgraph.import_(base, files)


def test_attribute_files_add_up_and_must_agree(base):
    files = [text("review.csv", SCORECARD), text("a.csv", "System,Cost\nAlpha,5\n")]
    kmgraph.import_(base, [*files, text("b.csv", "System,Vendor\nAlpha,Acme\n")])
    assert kmgraph.show(base, "Alpha").attributes == {"Cost": 5, "Vendor": "Acme"}
    with pytest.raises(InputError, match="disagree on the Cost"):
        kmgraph.import_(base, [*files, text("b.csv", "System,Cost\nAlpha,6\n")])


def test_an_export_imports_into_its_own_base_as_unchanged(base):
    options = kmgraph.SheetOptions(legend={"MOD": 0.5})
    files = [text("a.csv", "Function,A\nf,MOD\ng,X\n"), text("b.csv", "Function,B\nh,1\n")]
    kmgraph.import_(base, [*files, kmgraph.EXAMPLE / "meshes.csv"], options=options)
    found = kmgraph.import_(base, again(kmgraph.export(base, format="xlsx")))
    assert {mesh.status for mesh in found.meshes} == {"unchanged"}


def test_a_moved_row_is_reported_and_the_order_of_files_does_not_matter(base, fresh):
    files = [
        text("a.csv", "Module,Function,A\nFinance,Reports,1\n"),
        text("b.csv", "Module,Function,B\nSales,Reports,1\n"),
        text("c.csv", "Module,Function,C\nFinance,Reports,1\nSales,Reports,1\n"),
    ]
    [notice] = kmgraph.import_(fresh(), files[:2]).notices
    assert '"Sales > Reports" for "Finance > Reports"' in notice
    kmgraph.import_(base, files)
    assert kmgraph.compare(base, "A", "B").similarity == 0
    assert {mesh.status for mesh in kmgraph.import_(base, files).meshes} == {"unchanged"}


def test_a_sheet_with_the_base_s_functions_across_the_top_is_refused(shop):
    with pytest.raises(InputError, match="Transpose it"):
        kmgraph.import_(shop, text("t.csv", ",ledger,tax\nNew,1,0.5\nNewer,0.2,0.5\n"))


@pytest.mark.parametrize("index", [None, [0, 1]])
def test_a_data_frame_reads_as_its_sheet(fresh, index):
    matrix = kmgraph.EXAMPLE / "meshes.csv"
    kmgraph.import_(clean := fresh(), matrix)
    kmgraph.import_(base := fresh(), pd.read_csv(matrix, index_col=index))
    assert exported(base) == exported(clean)
    assert kmgraph.select(base, pd.read_csv(kmgraph.EXAMPLE / "target.csv")).ranking[0].mesh == "W4"
    compared = kmgraph.compare(base, "W1", "W2")
    assert compared.to_frame()["Contribution"].sum() == pytest.approx(compared.similarity)

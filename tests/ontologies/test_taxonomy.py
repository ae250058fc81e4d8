import io

import openpyxl
import pytest
from openpyxl.styles import Alignment

from kmgraph.errors import InputError
from kmgraph.file import File
from kmgraph.formats.taxonomy import read_taxonomy
from kmgraph.graph.vocabulary import DEFAULT_PREFIX
from kmgraph.model.concept import Text
from tests.files import shared
from tests.ontologies.samples import terms

TREE = {("Make", None), ("Weld", "Make"), ("Spot", "Weld"), ("Paint", "Make"), ("Sell", None)}


def sheet(text):
    return File("Our plan.csv", text.replace("/", "\n").encode())


def tree(file):
    found = list(terms(file).values())
    names = {term.iri: term.name for term in found}
    return {(term.name, names.get(parent)) for term in found for parent in term.parents or [None]}


@pytest.mark.parametrize(
    "text",
    [
        "No,Name/1,Make/1.1,Weld/1.1.1,Spot/1.2,Paint/2,Sell",
        "Plan/PCF ID,Hierarchy ID,Name/7,1.0,Make/8,1.1,Weld/9,1.1.1,Spot/3,1.2,Paint/4,2.0,Sell",
        "1,Make,Do it/1.1,Weld,/1.1.1,Spot,/1.2,Paint,/2,Sell,",
        "1 Make/1.1 Weld/1.1.1 Spot/1.2 Paint/2 Sell",
        "Level 1,Level 2,Level 3/Make,Weld,Spot/Make,Paint,/Sell,,",
        "Area,Group,Process/Make,,/,Weld,/,,Spot/,Paint,/Sell,,",
        "Make,,/,Weld,/,,Spot/,Paint,/Sell,,",
        "Term/Make/  Weld/    Spot/  Paint/Sell",
        "Level,Name/1,Make/2,Weld/3,Spot/2,Paint/1,Sell",
        "ID,Name,Parent/s,Spot,w/w,Weld,m/m,Make,/p,Paint,Make/x,Sell,",
        "Path/Make > Weld > Spot/Make > Paint/Sell",
    ],
)
def test_each_layout_gives_the_same_tree(text):
    assert tree(sheet(text)) == TREE


def test_a_workbook_nests_by_cell_indent():
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = "Read this first"
    page = book.create_sheet()
    for row, (name, indent) in enumerate(
        {"Make": 0, "Weld": 1, "Spot": 2, "Paint": 1, "Sell": 0}.items()
    ):
        page.cell(row + 1, 1, name).alignment = Alignment(indent=indent)
    book.save(content)
    assert tree(File("plan.xlsx", content.getvalue())) == TREE


def test_columns_become_skos():
    header = "ID,Outline,Label (en),Label (de),Definition,Synonyms"
    weld = terms(sheet(f"{header}/M,1,Make,,,/W 7,1.1,Weld,Schweißen,Join by heat.,fuse; join"))[
        "W 7"
    ]
    assert weld.iri.startswith(DEFAULT_PREFIX)
    assert (weld.kind, weld.notation, weld.definitions) == (
        "concept",
        "1.1",
        (Text("Join by heat."),),
    )
    assert set(weld.labels) == {Text("Weld", "en"), Text("Schweißen", "de")}
    assert weld.synonyms == (Text("fuse"), Text("join"))


def test_one_name_under_two_parents_is_two_terms():
    assert len(terms(sheet("Area,Process/Make,Reports/Sell,Reports"))) == 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Name", "no terms"),
        ("ID,Name/a,Make/a,Sell", "row 3: 'a' is already the id of 'Make'"),
        ("Name,Parent/Weld,Mkae", "cell B2: no term is 'Mkae'"),
        ("Name,Parent/Weld,Make/Make,Weld", "under itself"),
    ],
)
def test_faults_name_their_place(text, cause):
    with pytest.raises(InputError, match=cause):
        terms(sheet(text))


def test_a_published_process_catalogue_keeps_its_leaves():
    found = terms(File.read(shared("real/sheets/dynamics-processes.csv"))).values()
    parents = {parent for term in found for parent in term.parents}
    assert sum(term.iri not in parents for term in found) == 498
    assert "Acquire to dispose" in {term.name for term in found if not term.parents}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Name,Parent\nA,\nReports,A\nMonthly,Reports\nB,\nReports,B\n", "B4.* several terms are"),
        ("Subject ID,Predicate ID,Object ID\na,b,c\n".replace(",", "\t"), "link import"),
    ],
)
def test_a_sheet_that_would_give_wrong_terms_is_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        read_taxonomy(File("terms.csv", content.encode()))

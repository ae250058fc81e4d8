"""Which function a label or a row means, seen through imports and targets."""

import pytest

import kmgraph
from kmgraph.errors import InputError
from tests.samples import document, exported, flat, text


def sheet(name, *rows):
    lines = [f"{row},{0.1 * number:.1f}" for number, row in enumerate(rows, 1)]
    levels = ["Area", "Module", "Function"][-rows[0].count(",") - 1 :]
    return text(f"{name}.csv", "\n".join([",".join([*levels, name]), *lines]))


def functions(base, mesh):
    points = sorted(kmgraph.show(base, mesh).points, key=lambda point: point.perfection or 0)
    return [function for point in points for function in point.functions]


@pytest.fixture
def twins(base):
    kmgraph.import_(base, sheet("A", "Finance,Reports", "Sales,Reports", "Sales,Quotes"))
    return base


def test_labels_are_compared_after_folding(base):
    kmgraph.import_(
        base, document([flat("A", **{"Größe  é": 1}), flat("B", **{"GRÖSSE e\u0301": 1})])
    )
    assert kmgraph.compare(base, " a", "Ｂ").similarity == 1


def test_different_labels_never_collide(base):
    labels = ["C", "C++", "C#", "C  +", "质量", "生产", "a b", "a+b", "a%20b", ".", ".."]
    kmgraph.import_(base, document([flat(label, **{label: 1}) for label in labels]))
    assert kmgraph.matrix(base).similarity.sum() == len(labels)


def test_one_label_under_two_modules_is_two_functions(twins):
    assert functions(twins, "A") == ["Finance > Reports", "Sales > Reports", "Quotes"]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["Sales,Reports", "finance,REPORTS"], ["Sales > Reports", "Finance > Reports"]),
        (["Sales,Reports"], ["Sales > Reports"]),
        (["Front,Sales,Reports"], ["Sales > Reports"]),
        (["Sales > Reports"], ["Sales > Reports"]),
        (["Marketing,Quotes"], ["Quotes"]),
        (["Quotes"], ["Quotes"]),
        (["People,Reports"], ["People > Reports"]),
    ],
)
def test_a_later_row_finds_its_own_function(twins, rows, expected):
    kmgraph.import_(twins, sheet("B", *rows))
    assert functions(twins, "B") == expected


def test_a_function_keeps_its_place_when_a_namesake_arrives(twins):
    kmgraph.import_(twins, sheet("B", "Buying,Quotes", "Sales,Quotes"))
    assert functions(twins, "B") == ["Buying > Quotes", "Sales > Quotes"]
    assert functions(twins, "A")[2] == "Sales > Quotes"
    again = kmgraph.import_(twins, sheet("A", "Finance,Reports", "Sales,Reports", "Sales,Quotes"))
    assert again.meshes[0].status == "unchanged"


def test_paths_that_differ_further_up_are_told_apart(twins):
    kmgraph.import_(twins, sheet("B", "East,Plant,Plans", "West,Plant,Plans"))
    kmgraph.import_(twins, sheet("C", "West,Plant,Plans"))
    assert functions(twins, "C") == ["West > Plant > Plans"]


def test_the_long_name_works_in_json_and_the_bare_label_is_refused(twins):
    kmgraph.import_(twins, document(flat("B", **{"sales > reports": 0.1, "Sales > Quotes": 0.2})))
    assert functions(twins, "B") == ["Sales > Reports", "Quotes"]
    choices = 'could be any of "Finance > Reports", "Sales > Reports"'
    with pytest.raises(InputError, match=choices):
        kmgraph.import_(twins, document(flat("C", Reports=1)))
    with pytest.raises(InputError, match=choices):
        kmgraph.select(twins, text("t.csv", "Function,Target\nReports,1\n"))


def test_a_target_row_finds_its_own_function(twins):
    found = kmgraph.select(twins, text("t.csv", "Module,Function,Minimum\nSales,Reports,1\n"))
    assert [(gap.function, gap.perfection) for gap in found.gaps] == [("Sales > Reports", 0.2)]


def test_a_label_and_a_longer_name_in_one_file_stay_apart(fresh):
    mesh = flat("A", **{"Finance > Reports": 0.1, "Reports": 0.2, "Load > 5 t": 0.3, "5 t": 0.4})
    kmgraph.import_(first := fresh(), document(mesh))
    kmgraph.import_(second := fresh(), document(exported(first)))
    assert functions(second, "A") == ["Finance > Reports", "Reports", "Load > 5 t", "5 t"]
    assert kmgraph.import_(first, document(mesh)).meshes[0].status == "unchanged"

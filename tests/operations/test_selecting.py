import pytest

import kmgraph
from kmgraph import Requirement, Target
from kmgraph.errors import InputError, InvalidMeshError, NotFoundError
from tests.samples import PLANT, document, flat, order, text

TARGET = kmgraph.EXAMPLE / "target.csv"


@pytest.fixture
def three(base):
    meshes = [flat("Exact", a=0.5, b=0.4), flat("Strong", a=1, b=1), flat("Lopsided", a=0.1, b=0.5)]
    kmgraph.import_(base, document(meshes))
    return base


def test_the_header_says_which_measure_ranks(three):
    def ranked(header, **options):
        sheet = text("t.csv", f"Function,{header}\na,0.5\nb,0.5\n")
        return order(kmgraph.select(three, sheet, **options))

    assert ranked("Target") == ranked("Minimum", rank_by="fit") == ["Exact", "Lopsided", "Strong"]
    assert ranked("Minimum") == ["Strong", "Exact", "Lopsided"]


def test_a_missed_must_have_ranks_last(three):
    found = kmgraph.select(three, Target((Requirement("a", 0.5), Requirement("b", 0.5, must=True))))
    assert order(found) == ["Lopsided", "Strong", "Exact"]
    assert found.ranking[-1].missed_must_haves == ("b",)


def test_weights_count(three):
    found = kmgraph.select(three, text("t.csv", "Function,Minimum,Weight\na,1,3\nb,1,1\n"))
    assert found.ranking[1].coverage == pytest.approx((3 * 0.5 + 0.4) / 4)


def test_a_flat_list_ignores_layers_and_a_sheet_with_modules_does_not(three):
    assert kmgraph.select(three, text("t.csv", "Function,Target\na,0.5\n")).ranking[0].fit == 1
    nested = kmgraph.select(three, text("t.csv", "Module,Function,Target\nM,a,0.5\n"))
    assert nested.ranking[0].fit == pytest.approx(2 * 2 / (3 + 2))


def test_an_unknown_function_is_unmet_and_gets_suggestions(example):
    wanted = Target(
        (Requirement("Qualty inspecton", 1), Requirement("Process control", 1)), "coverage"
    )
    found = kmgraph.select(example, wanted)
    assert found.ranking[0].coverage == pytest.approx(0.9673 / 2)
    assert found.unknown_functions[0].suggestions[0] == "Quality inspection"
    assert 'counts as unmet. Did you mean "Quality inspection"' in found.notices[0]
    assert len(kmgraph.functions(example)) == 17


def test_what_is_not_assessed_is_absent_and_shown(base):
    kmgraph.import_(base, document(PLANT))
    found = kmgraph.select(
        base, Target((Requirement("payroll", 1, must=True), Requirement("entry", 1)))
    )
    assert (found.ranking[0].unassessed, found.ranking[0].missed_must_haves) == (1, ("payroll",))
    assert [gap.perfection for gap in found.gaps] == [None, 0.76]


@pytest.mark.parametrize("format", ["json", "ttl", "csv", "xlsx"])
def test_a_saved_target_ranks_the_same_from_any_file(example, format):
    file = kmgraph.export(example, targets="Example target", format=format)
    found = kmgraph.select(example, kmgraph.File(file.name, file.content))
    assert found.ranking == kmgraph.select(example, TARGET).ranking
    assert found.ranking == kmgraph.select(example, saved="example target").ranking


@pytest.mark.parametrize("format", ["json", "ttl"])
def test_a_mesh_serves_as_a_target_with_its_heaviest_occurrences(example, format):
    kmgraph.import_(example, document(PLANT))
    file = kmgraph.export(example, "Plant", format=format)
    found = kmgraph.select(example, kmgraph.File(file.name, file.content))
    assert (found.ranking[0].mesh, found.ranking[0].fit) == ("Plant", 1)
    assert {gap.function: gap.level for gap in found.gaps}["audit"] == 0.76
    assert found == kmgraph.select(example, like="Plant")


def test_the_guided_path_says_when_it_ends_elsewhere(example):
    found = kmgraph.select(example, Target((Requirement("Production warehouse", 0.2),)), top=1)
    assert order(found) == ["W5"]
    assert found.guided_path.agrees
    found = kmgraph.select(example, Target((Requirement("Production warehouse", 0.9124),)), top=1)
    assert (order(found), found.guided_path.references[0].mesh) == (["W7"], "W13")
    assert not found.guided_path.agrees


def test_an_empty_base_gives_a_clear_error(base):
    for operation in (kmgraph.cluster, lambda base: kmgraph.select(base, TARGET)):
        with pytest.raises(InputError, match="no meshes"):
            operation(base)
    with pytest.raises(NotFoundError, match="none yet"):
        kmgraph.compare(base, "A", "B")
    assert kmgraph.matrix(base).similarity.shape == (0, 0)


@pytest.mark.parametrize("names", ["A", "AB", "CAB"], ids=["one", "two equal", "three equal"])
def test_equal_meshes_form_one_class_and_rank_by_name(base, names):
    kmgraph.import_(base, document([flat(name, a=0.5) for name in names]))
    assert [group.members for group in kmgraph.cluster(base).classes] == [tuple(sorted(names))]
    assert order(kmgraph.select(base, like="A")) == sorted(names)
    with pytest.raises(InputError, match="class"):
        kmgraph.cluster(base, classes=len(names) + 1)


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        (Target(()), "requires nothing"),
        (text("t.csv", "Function,Target\na,0\nb,\n"), "requires nothing"),
        (document(flat("Zero", a=0)), "requires nothing"),
        (text("t.csv", "Function,Wish\na,1\n"), "Head it Weight, Must, Minimum or Target"),
        (text("t.csv", "Function,Zeta\na,1\n"), 'Head it "Target"'),
        (document([flat("A", a=1), flat("B", a=1)]), "several"),
        (Target((Requirement("a", 1), Requirement("A", 1))), "more than once"),
        (Target((Requirement("a", 2),)), "from 0 to 1"),
        (None, "Give one target"),
    ],
)
def test_an_unusable_target_is_refused_with_its_cause(three, target, cause):
    with pytest.raises(InputError, match=cause):
        kmgraph.select(three, target)


def test_a_mesh_given_as_a_target_must_be_valid(three):
    with pytest.raises(InvalidMeshError, match="from 0 to 1"):
        kmgraph.select(three, document(flat("T", a=7)))

import numpy as np
import pytest

import kmgraph
from kmgraph.errors import InputError
from kmgraph.operations import clustering


def test_meshes_stand_side_by_side(shop):
    found = kmgraph.side_by_side(shop, ["depot", "Books"])
    assert found.attributes["cost"] == (20, 90)
    finance = found.modules[0]
    assert finance.means == pytest.approx((0.1, 2.3 / 3))
    assert finance.functions[2].perfections == (None, 0.5)
    assert found.similarity[0, 1] == pytest.approx(
        kmgraph.compare(shop, "Depot", "Books").similarity
    )
    with pytest.raises(InputError, match="at least two"):
        kmgraph.side_by_side(shop, ["Books", "books"])


def test_each_class_has_its_strengths_and_weaknesses(example):
    found = {group.reference: group for group in kmgraph.strengths(example)}
    assert {module.module for module in found["W13"].strengths} >= {"Quality management"}
    assert found["W8"].strengths[0].module == "Financial management"
    assert found["W4"].strengths[0].module == "Production management"
    assert found["W13"].weaknesses[0].module == "Financial management"
    members = kmgraph.side_by_side(example, ["W4", "W6", "W7", "W11"])
    assert found["W4"].modules[1].mean == pytest.approx(np.mean(members.modules[1].means))


def test_the_map_follows_the_classes(example):
    found, classes = kmgraph.heat_map(example), kmgraph.cluster(example).classes
    assert found.meshes == tuple(name for group in classes for name in group.members)
    assert found.similarity == pytest.approx(kmgraph.matrix(example, found.meshes).similarity)
    sample = kmgraph.heat_map(example, most=6)
    assert (sample.classes, sample.total, sample.sample_classes) == ((2, 1, 2), 15, False)
    assert {group.reference for group in classes} <= set(sample.meshes)


@pytest.mark.parametrize(("most", "shown"), [(8, 8), (60, 15)])
def test_the_map_of_a_large_base_does_not_wait_for_its_classes(example, monkeypatch, most, shown):
    monkeypatch.setattr(clustering, "_MOST_TO_WAIT_FOR", 10)
    found = kmgraph.heat_map(example, most=most)
    assert (len(found.meshes), sum(found.classes), found.sample_classes) == (shown, shown, True)
    assert clustering.quick_classes(example.snapshot()) is None

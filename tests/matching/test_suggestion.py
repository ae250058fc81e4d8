"""Definitions, hierarchy, kinds, and the laws that every list of suggestions obeys."""

import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kmgraph.errors import InputError
from kmgraph.matching import CONFIDENT, suggest
from tests.matching.concepts import concept, match, named, pairs

TURNING = "A machine that spins a workpiece against a cutting tool"


def test_definitions_match_names_that_share_nothing():
    found = match(
        concept("a:1", "Lathe", definition=TURNING),
        concept("b:1", "Drehbank", definition="Machine spinning workpieces against cutting tools"),
    )
    assert (found.reason, found.best) == ("similar definitions", True)


def test_a_note_that_many_concepts_carry_is_no_definition():
    ours = [concept(f"a:{name}", name, definition=TURNING) for name in ("Oven", "Drill", "Pump")]
    assert suggest(ours, [concept("b:1", "Lathe", definition=TURNING)]) == []


def test_similar_definitions_do_not_rescue_opposites():
    ours, theirs = (concept(f"a:{name}", name, definition=TURNING) for name in ("Load", "Unload"))
    assert suggest([ours], [theirs]) == []


def test_the_module_chooses_among_many_namesakes():
    areas = [f"Area {number}" for number in range(40)] + ["Welding"]
    terms = named("b", *areas)
    terms += [concept(f"b:{area}/r", "Reports", parents=(f"b:{area}",)) for area in areas]
    (found,) = suggest([concept("a:1", "Reports", modules=("Welding",))], terms, top=1)
    assert (found.candidate, found.reason) == ("b:Welding/r", "same name, and related parents")


def test_similar_children_raise_a_score():
    ours, theirs = named("a", "Cutting machines"), named("b", "Cutting equipment")
    (alone,) = suggest(ours, theirs, threshold=0)
    ours.append(concept("a:1", "Lathe", parents=(ours[0].iri,)))
    theirs.append(concept("b:1", "Lathes", parents=(theirs[0].iri,)))
    found = suggest(ours, theirs, threshold=0)[0]
    assert found.score > alone.score
    assert found.reason.endswith("similar children")


@pytest.mark.parametrize(
    ("ours", "theirs", "matched"),
    [
        ("function", "class", True),
        ("concept", "function", True),
        ("data property", "data property", True),
        ("class", "object property", False),
        ("data property", "object property", False),
    ],
)
def test_kinds(ours, theirs, matched):
    found = match(concept("a:1", "Owner", kind=ours), concept("b:1", "Owner", kind=theirs))
    assert (found is not None) == matched


def test_a_candidate_is_best_for_one_source_only():
    found = suggest(named("a", "Tool cribs", "Tool crib"), named("b", "Tool crib"))
    assert [(m.source, m.best) for m in found] == [("a:Tool cribs", False), ("a:Tool crib", True)]


def test_near_duplicates_come_once_and_siblings_not_at_all():
    functions = named("a", "Tool cribs", "Tool wear", "Tool crib", "Tool ordering")
    assert pairs(suggest(functions)) == [("a:Tool cribs", "a:Tool crib")]


def test_no_candidates_is_not_a_search_for_duplicates():
    assert suggest(named("a", "Tool", "Tools"), []) == suggest([]) == []


@pytest.mark.parametrize("options", [{"top": 0}, {"threshold": 1.5}, {"threshold": float("nan")}])
def test_options_out_of_range_are_refused(options):
    with pytest.raises(InputError, match="must be"):
        suggest([], **options)


def test_progress_reaches_the_end():
    calls = []
    suggest(named("a", "Tool", "Tools"), progress=lambda *call: calls.append(call))
    assert calls[-1] == ("Matching", 2, 2)


WORDS = st.sampled_from(["tool", "Tools", "crib", "TC", "of", "to", "A", "2", "un", "toolcrib"])
NAMES = st.lists(st.lists(WORDS | st.text(max_size=5), max_size=4).map(" ".join), max_size=8)


@settings(max_examples=100, deadline=None)
@given(NAMES, st.none() | NAMES)
def test_laws(ours, theirs):
    sources = named("a", *ours)
    candidates = None if theirs is None else named("b", *theirs) + sources[:1]
    found = suggest(sources, candidates, top=3, threshold=0)
    assert all(0 < m.score <= 1 and m.reason and m.source != m.candidate for m in found)
    assert len(set(map(frozenset, pairs(found)))) == len(found)
    assert all(count <= 3 for count in Counter(m.source for m in found).values())
    best = [m for m in found if m.best]
    assert len({m.source for m in best}) == len({m.candidate for m in best}) == len(best)
    assert all(m.score >= CONFIDENT for m in best)
    assert suggest(sources, candidates, top=3, threshold=0.7) == [
        m for m in found if m.score >= 0.7
    ]
    if candidates:
        assert suggest(sources, candidates[::-1], top=3, threshold=0) == found


def test_nothing_heavy_is_imported():
    code = """
import sys
from kmgraph.matching import suggest
from kmgraph.model.concept import Concept
assert "numpy" not in sys.modules
assert suggest([Concept("a:1", "Tool"), Concept("a:2", "Tools")])
print(*{"scipy", "numba", "rdflib", "tokenizers", "huggingface_hub"} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []

"""What two names alone say."""

import pytest

from kmgraph.matching import THRESHOLD, suggest
from kmgraph.model.concept import Concept, Text
from tests.matching.concepts import concept, match, named, pairs


@pytest.mark.parametrize(
    ("ours", "theirs", "reason"),
    [
        ("Tool crib", "TOOL  CRIB", "same name"),
        ("???", "???", "same name"),
        ("Tool crib", "toolCrib", "same words"),
        ("Tool crib", "4.2.1 Tool_crib", "same words"),
        ("Tool crib", "Toolcrib", "same words"),
        ("hasSerialNumber", "serial number", "same words"),
        ("Colour optimisation centre", "Color optimization center", "same words"),
        ("Qualitätsprüfung", "Qualitaetspruefung", "same words"),
        ("Gauge calibration", "Calibration of gauge", "same words in another order"),
        ("Calibrating gauges", "Calibrate gauge", "same words in another form"),
        ("Gauge calibration", "Gauge calibartion", "nearly the same spelling"),
        ("Calib. mgmt", "Calibration management", "same words, abbreviated"),
        ("OEE", "Overall equipment effectiveness", "an acronym of the same words"),
        ("BOMs", "Bill of materials", "an acronym of the same words"),
        ("R&D", "Research and development", "an acronym of the same words"),
        ("质量管理", "质量管理系统", "one name contains the other"),
    ],
)
def test_variants_of_a_name_match_either_way(ours, theirs, reason):
    forward, backward = match(ours, theirs), match(theirs, ours)
    assert (forward.reason, forward.best) == (reason, True)
    assert backward.score == forward.score


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("Accounts payable", "Accounts receivable"),
        ("Import", "Export"),
        ("Bulk import of tool data", "Bulk export of tool data"),
        ("Level 1", "Level 2"),
        ("Phase II", "Phase III"),
        ("Class A", "Class B"),
        ("C", "C++"),
        ("Load trucks", "Unload trucks"),
        ("Inbound logistics", "Outbound logistics"),
        ("Stock items", "Non-stock items"),
        ("Clock in", "Clock out"),
        ("Copy to archive", "Copy from archive"),
        ("Metric to imperial", "Imperial to metric"),
        ("hasPart", "isPartOf"),
    ],
)
def test_opposites_are_not_suggested(ours, theirs):
    for found in (match(ours, theirs), match(theirs, ours)):
        assert found.score < THRESHOLD
        assert ", but " in found.reason


def test_names_with_the_same_initials_do_not_match_through_an_acronym():
    ours, theirs = named("a", "Paint order", "PO"), named("b", "Plant overview", "PO")
    assert ("a:Paint order", "b:Plant overview") not in pairs(suggest(ours, theirs))


def test_a_word_that_both_sides_use_is_no_misspelling():
    ours, theirs = (named(side, "Contact", "Contract") for side in "ab")
    scores = {(m.source, m.candidate): m.score for m in suggest(ours, theirs, threshold=0)}
    assert scores["a:Contact", "b:Contract"] < match("Contact", "Contract").score - 0.1


def test_any_label_counts_and_is_stemmed_in_its_language():
    ours = Concept("a:1", "Drawing", labels=(Text("Drawing", "en"), Text("Zeichnungen", "de-AT")))
    theirs = Concept("b:1", "Zeichnung", labels=(Text("Zeichnung", "de"), Text("Qqq", "tlh")))
    assert match(ours, theirs).reason == "same words in another form"


def test_a_synonym_counts_a_little_less_than_a_label():
    found = match("Lathe", concept("b:1", "Turning machine", synonyms=["Lathe"]))
    assert found.reason == "same name as a synonym"
    assert 0.9 < found.score < 1


def test_the_one_shared_name_is_found_among_many():
    ours = concept("a:1", "One", synonyms=[*"bcdfghjk", "Gauge calibration"])
    theirs = concept("b:1", "Two", synonyms=[*"lmnpqrst", "Calibrating gauges"])
    assert match(ours, theirs).score > 0.85

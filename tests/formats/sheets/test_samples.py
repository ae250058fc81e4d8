"""Other people's files, where they lie beside the checkout."""

from collections import Counter

import pytest

from kmgraph.file import File
from kmgraph.formats.sheets import read_sheet
from tests.files import EXAMPLE, shared
from tests.formats.sheets.sheets import told


def similarity(scorecard, first, second):
    """The paper's measure where every function is on one layer."""
    columns = {p.name: [score.perfection or 0 for score in p.scores] for p in scorecard.products}
    a, b = columns[first], columns[second]
    return 2 * sum(map(min, a, b, strict=True)) / (sum(a) + sum(b))


def real(name, **keywords):
    return read_sheet(File.read(shared(f"real/sheets/{name}")), **keywords)


def test_every_layout_reads_as_the_clean_file():
    clean = read_sheet(File.read(EXAMPLE / "meshes.csv")).scorecard
    layouts = sorted(shared("layouts").iterdir())
    assert layouts
    for path in layouts:
        assert read_sheet(File.read(path)).scorecard == clean, path.name


def test_business_processes():
    scorecard = real("dynamics-processes.csv").scorecard
    assert (len(scorecard.rows), len(scorecard.products)) == (498, 9)
    assert sum(score.perfection for score in scorecard.products[0].scores) == 272
    found = similarity(scorecard, "Supply Chain Management", "Business Central")
    assert found == pytest.approx(0.527607, abs=1e-6)


def test_browsers_with_progress():
    steps = []
    scorecard = real("browsers.csv", progress=lambda *step: steps.append(step)).scorecard
    assert (len(scorecard.rows), len(scorecard.products)) == (571, 678)
    assert similarity(scorecard, "chrome 100", "firefox 100") == pytest.approx(0.920545, abs=1e-6)
    assert similarity(scorecard, "ie 11", "safari 16.0") == pytest.approx(0.597134, abs=1e-6)
    assert steps[-1][1:] == (678, 678)


def test_editor_features():
    reading = real("fxeditor.xlsx")
    (product,) = reading.scorecard.products
    assert Counter(score.word for score in product.scores) == {"y": 93, "n": 129}
    assert ("General", "plain text model", "editable") in reading.scorecard.rows
    assert "sheet 'Progress'" in told(reading.understood.skipped)

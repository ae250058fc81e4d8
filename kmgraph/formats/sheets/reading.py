"""From a file to a scorecard."""

import csv
import io

from kmgraph.formats.file import File
from kmgraph.formats.sheets.options import SheetOptions
from kmgraph.formats.sheets.results import Reading, Understanding
from kmgraph.model.scorecard import Demand, Demands, Product, Score, Scorecard
from kmgraph.progress import Progress, silent

EXTENSIONS = ("xlsx", "xlsm", "xls", "ods", "csv", "tsv", "txt")
_AS_IT_IS = SheetOptions()
_LEVELS = ("Module", "Function", "Level", "Category", "Feature")


def read_sheet(
    file: File, options: SheetOptions = _AS_IT_IS, *, progress: Progress = silent
) -> Reading:
    """Read a comma-separated matrix or target with level columns and scores from 0 to 1."""
    header, *rows = csv.reader(io.StringIO(file.content.decode("utf-8-sig")))
    depth = sum(name.startswith(_LEVELS) for name in header)
    products, targets = [], []
    for place, name in list(enumerate(header))[depth:]:
        values = [float(row[place] or 0) for row in rows]
        if name in ("Target", "Minimum"):
            demands = tuple(Demand(value) if value else None for value in values)
            targets.append(Demands(file.stem, "fit" if name == "Target" else "coverage", demands))
        else:
            products.append(Product(name, tuple(map(Score, values))))
    paths = tuple(tuple(filter(None, row[:depth])) for row in rows)
    understood = Understanding(None, (), 1, "level columns", "numbers from 0 to 1", {}, (), ())
    return Reading(Scorecard(paths, tuple(products), tuple(targets)), understood)

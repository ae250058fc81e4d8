"""The example's files.

The figures in them are from the paper "Clustering and selection of knowledge meshes of
knowledgeable manufacturing systems based on decomposition of fuzzy relational data". The point
labels, messages and flows in `factories.json` are invented, and so is all of `costs.csv`.
"""

from pathlib import Path

EXAMPLE = Path(__file__).parent
"""The folder that holds `meshes.csv`, `target.csv`, `costs.csv` and `factories.json`."""

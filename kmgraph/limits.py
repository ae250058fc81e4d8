"""Limits on what kmgraph accepts, each set above real use. `docs/limits.md` explains them."""

FILE_BYTES = 200_000_000
"""The size of one file or upload."""

UNPACKED_BYTES = 300_000_000
"""The size of a workbook once unzipped."""

CELLS = 5_000_000
"""The cells of one workbook or delimited file."""

LAYERS = 1_000
"""The depth of one mesh."""

REPEATS = 1_000
"""The occurrences of one function in one mesh. Pairing them takes cubic time."""

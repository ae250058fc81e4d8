"""Limits on what kmgraph accepts, each set above real use. `docs/limits.md` explains them."""

FILE_BYTES = 200_000_000
"""The size of one file or upload."""

UNPACKED_BYTES = 300_000_000
"""The size of a workbook once unzipped."""

CELLS = 5_000_000
"""The cells of one workbook or delimited file, counting from A1 to the last one in use."""

SHEET_ROWS = 1_048_576
"""The rows of one sheet or delimited file: as many as spreadsheet programs hold."""

SHEET_COLUMNS = 16_384
"""The columns of one sheet or delimited file: as many as spreadsheet programs hold."""

WORKBOOK_ELEMENTS = 10_000_000
"""The XML elements of one xlsx or ods workbook. A cell takes two or three."""

LAYERS = 1_000
"""The depth of one mesh."""

REPEATS = 1_000
"""The occurrences of one function in one mesh. Pairing them takes cubic time."""

EXPANSION = 100
"""How many times its own size an RDF file may grow as entities and prefixes are expanded."""

QUERY_SECONDS = 30.0
"""The time that one SPARQL query or update may take."""

QUERY_MEMORY_BYTES = 1_000_000_000
"""The memory that one SPARQL query or update may use, its result included."""

FORM_BYTES = 10_000_000
"""The size of a form or a JSON request, apart from its uploads."""

import pytest

import kmgraph
from tests.samples import stock_shop, text

PROCESSES = """No,Name,Synonyms,Definition
1,Finance,,
1.1,Bookkeeping,General ledger,Recording what is owed
1.2,Taxes,,
1.3,Treasury,,
2,Logistics,,
2.1,Stock keeping,,
3,People,,
3.1,Payroll,,
"""


@pytest.fixture
def shop(base):
    """Three products with the functions ledger, tax, audit and stock, and a taxonomy."""
    kmgraph.ontology_add(stock_shop(base), text("processes.csv", PROCESSES))
    return base

import time

import kmgraph
from kmgraph.graph.reading_copy import store_for
from tests.graph.test_rdf_files import OWN
from tests.samples import turtle


def after_long_use(path, memory):
    for _ in range(20):
        with store_for(path, "ASK {}", memory) as store:
            time.sleep(0.02)
    return store


def test_a_store_in_long_use_moves_into_memory_whole_but_pages_stay_on_disk(base):
    kmgraph.import_(base, turtle(OWN))
    kmgraph.update(base, "CREATE GRAPH <a:empty>")
    path = str(base.snapshot().revision.path)
    disk = after_long_use(path, memory=1)
    copies = (after_long_use(path, memory=10**9) for _ in range(50))
    copy = next(store for store in copies if store is not disk)
    assert (set(copy), set(copy.named_graphs())) == (set(disk), set(disk.named_graphs()))
    with store_for(path, "SELECT * { ?s ?p ?o } LIMIT 5", 10**9) as store:
        assert store is disk

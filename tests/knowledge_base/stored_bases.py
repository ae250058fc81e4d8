"""Write the fixture for the current format: `python -m tests.knowledge_base.stored_bases`.

`tests/data/format-N.zip` holds one base as a `folder` and as a server's `server.nq`, each with the
backup that it gave when it was written. A fixture is never written again once it is released.
"""

import os
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

import requests

import kmgraph
from kmgraph.graph.revisions import FORMAT
from tests import servers
from tests.files import DATA
from tests.samples import NEEDS, PLANT, document, flat, stock_shop, turtle

PREFIX = "https://example.org/base/"
MILL = """:mill a km:Mesh ; rdfs:label "Mill"@en ; :owner [ rdfs:label "Operations" ] ;
    km:hasPoint :kiln . :kiln km:hasFunction :firing ; km:perfection 0.5 .
    :firing skos:prefLabel "firing"@en, "Brennen"@de . :elsewhere :says "anything" ."""
SCHEME = """:trade a skos:ConceptScheme . :money a skos:Concept ; skos:prefLabel "Money" .
    :books a skos:Concept ; skos:prefLabel "Bookkeeping" ; skos:broader :money ."""
SHAPES = """@prefix sh: <http://www.w3.org/ns/shacl#> .
    :named a sh:NodeShape ; rdfs:label "Short names" ; sh:targetClass km:Mesh ;
    sh:property [ sh:path rdfs:label ; sh:maxLength 9 ; sh:message "Shorten the name." ] ."""
RATED = "Function,Vendor\nledger,yes\ntax,partial\nstock,unknown\n"


def stock(base):
    """Store one of everything that a base can hold."""
    stock_shop(base)
    kmgraph.import_(base, [document([PLANT, flat("Old", tax=0.1), flat("Gone", tax=0.2)])])
    kmgraph.import_(base, [turtle(MILL), kmgraph.File("rated.csv", RATED.encode())])
    kmgraph.import_(base, document(flat("Old", tax=0.9)), replace=True)
    kmgraph.delete(base, "Gone")
    kmgraph.save_target(base, NEEDS)
    kmgraph.derive(base, "Books + Depot", name="Both")
    kmgraph.ontology_add(base, turtle(SCHEME, "trade.ttl"))
    for ends, status in [
        (("ledger", "Bookkeeping"), "confirmed"),
        (("entry", "ledger"), "confirmed"),
        (("tax", "Money"), "suggested"),
        (("stock", "Money"), "rejected"),
    ]:
        kmgraph.link_add(base, *ends, status=status, author="Ada", reason="A reason")
    kmgraph.shapes_set(base, turtle(SHAPES))
    kmgraph.update(base, "INSERT DATA { <a:s> <a:p> 1 . GRAPH <a:notes> { <a:s> <a:p> [] } }")
    kmgraph.cluster(base)


def main():
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        os.environ["XDG_CACHE_HOME"] = scratch
        kept = Path("kept")
        with servers.oxigraph(Path(scratch)) as server:
            for name, place in {"folder": kept / "folder", "server": server.url}.items():
                with kmgraph.open(place, prefix=PREFIX) as base:
                    stock(base)
                    kmgraph.backup(base, output=kept / f"{name}-backup.nq")
            dump = requests.get(f"{server.url}/store", headers={"Accept": "application/n-quads"})
            (kept / "server.nq").write_bytes(dump.content)
        for log in kept.glob("folder/revisions/*/LOG*"):
            log.unlink()
        shutil.make_archive(DATA / f"format-{FORMAT}", "zip", kept)


if __name__ == "__main__":
    main()

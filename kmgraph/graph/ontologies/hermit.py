"""The program that runs HermiT through owlready2, as the leader of a process group.

It takes a folder, the path of Java and a number of seconds. It reads `axioms.nt` there, and
prints its answer as JSON. It imports nothing from kmgraph, so that it starts at once.
"""

import json
import os
import signal
import sys
import tempfile
from pathlib import Path

lazy import owlready2

_UNSATISFIABLE = "SELECT ?class { ?class owl:equivalentClass|^owl:equivalentClass owl:Nothing }"


def _answer(folder: Path, java: str) -> dict[str, object]:
    owlready2.JAVA_EXE = java
    world = owlready2.World()
    with (folder / "axioms.nt").open("rb") as axioms:
        world.get_ontology("urn:kmgraph:check#").graph.parse(axioms, format="ntriples")
    try:
        owlready2.sync_reasoner_hermit(world, debug=0, ignore_unsupported_datatypes=True)
    except owlready2.OwlReadyInconsistentOntologyError:
        return {"consistent": False, "unsatisfiable": []}
    except owlready2.OwlReadyJavaError as error:
        return {"failure": str(error).partition("\n")[2]}
    rows = world.prepare_sparql(_UNSATISFIABLE).execute_raw()
    found = [world._unabbreviate(row[0]) for row in rows if row[0] > 0]
    return {"consistent": True, "unsatisfiable": found}


if __name__ == "__main__":
    # The caller ends the group. The alarm does so if the caller itself has been killed.
    signal.signal(signal.SIGALRM, lambda *_: os.killpg(os.getpid(), signal.SIGKILL))
    signal.setitimer(signal.ITIMER_REAL, float(sys.argv[3]))
    tempfile.tempdir = sys.argv[1]
    print(json.dumps(_answer(Path(sys.argv[1]), sys.argv[2])))

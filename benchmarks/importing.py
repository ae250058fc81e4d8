"""Import with full validation, beside rdflib with pySHACL and beside Oxigraph's bare bulk load."""

import itertools
from collections.abc import Iterator

import pyoxigraph as ox
import pyshacl
import rdflib

import kmgraph
from benchmarks import bases
from benchmarks.timing import Comparison, require, timed
from kmgraph.graph.vocabulary import packaged

FEW, MANY = 50, 1_000


def run() -> Iterator[Comparison]:
    """Yield the times from a file to a stored base. Each run starts with an empty one."""
    with bases.folder() as folder:
        places = (folder / str(number) for number in itertools.count())

        def imported(file: kmgraph.File) -> kmgraph.KnowledgeBase:
            kmgraph.import_(base := kmgraph.open(next(places)), file)
            return base

        few = kmgraph.File("few.ttl", kmgraph.export(imported(bases.meshes(FEW))).content)
        shapes = rdflib.Graph()
        for path in packaged("shapes"):
            shapes.parse(path)

        def with_pyshacl() -> bool:
            graph = rdflib.Graph().parse(data=few.content)
            return bool(pyshacl.validate(graph, shacl_graph=shapes)[0])

        ours, base = timed(lambda: imported(few), runs=3)
        theirs, conforms = timed(with_pyshacl, runs=1, warm_up=False)
        require(conforms and len(kmgraph.list(base)) == FEW, "the verdict")
        yield Comparison(f"Import {FEW} meshes from Turtle", ours, "rdflib and pySHACL", theirs, 25)

        many = bases.meshes(MANY)
        base = imported(many)
        nquads = kmgraph.backup(base).content

        def with_oxigraph() -> ox.Store:
            (store := ox.Store(next(places))).bulk_load(nquads, ox.RdfFormat.N_QUADS)
            return store

        theirs, store = timed(with_oxigraph, runs=2, warm_up=False)
        turtle = kmgraph.File("many.ttl", kmgraph.export(base).content)
        for format, file in (("JSON", many), ("Turtle", turtle)):
            ours, base = timed(lambda file=file: imported(file), runs=2, warm_up=False)
            require(len(store) == len(base.snapshot().store), "the number of triples")
            case = f"Import {MANY:,} meshes from {format}"
            yield Comparison(case, ours, "Oxigraph bulk load, unvalidated", theirs, 0.25)
        del store

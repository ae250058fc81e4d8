"""A base's own SHACL shapes, which every write has to pass beside kmgraph's rules."""

from kmgraph.errors import InputError
from kmgraph.graph.own_shapes import Shape, shapes_in
from kmgraph.knowledge_base import KnowledgeBase
from kmgraph.operations.importing import NO_OPTIONS
from kmgraph.operations.sources import Sources, read_sources
from kmgraph.progress import Progress, silent


def shapes_set(base: KnowledgeBase, files: Sources, *, progress: Progress = silent) -> list[Shape]:
    """Make the shapes in some RDF files the base's own, in place of any that it had.

    Raises `InvalidMeshError`, and changes nothing, if a stored mesh or target breaks them.
    """
    contents = read_sources(files, NO_OPTIONS, base.snapshot().iris, progress)
    if contents.sheets or contents.documents:
        raise InputError("Shapes are written in RDF, such as Turtle.")
    with base.rewrite() as rewrite:
        rewrite.progress, iris = progress, rewrite.before.iris
        rewrite.drop(iris.shapes.value)
        for quads in contents.rdf.values():
            rewrite.add(iris.shapes.value, quads)
        if not shapes_in(rewrite.store, iris):
            raise InputError("No shape in this has a target. Add one: sh:targetClass km:Mesh.")
    return shapes_list(base)


def shapes_list(base: KnowledgeBase) -> list[Shape]:
    """List the base's own shapes."""
    snapshot = base.snapshot()
    return shapes_in(snapshot.store, snapshot.iris)


def shapes_clear(base: KnowledgeBase) -> list[Shape]:
    """Remove the base's own shapes, and return them. They stay in the history."""
    with base.rewrite() as rewrite:
        if removed := shapes_in(rewrite.before.store, rewrite.before.iris):
            rewrite.drop(rewrite.before.iris.shapes.value)
    return removed

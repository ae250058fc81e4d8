"""Everything RDF: the vocabulary, meshes as triples, validation, the store and SPARQL.

The only package that imports an RDF library. May import `model` and below.
"""

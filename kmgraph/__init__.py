"""Choose manufacturing and enterprise software from knowledge meshes kept as RDF."""

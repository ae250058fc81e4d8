"""Files to and from the model, except RDF, which `graph` owns. May import `model`."""

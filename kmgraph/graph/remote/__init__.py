"""A base in a SPARQL 1.1 server.

    endpoint   HTTP: addresses, credentials, errors, and results in pages
    lease      the turn of the one writer
    log        the series of writes, which is the truth
    packs      the graphs that one write changed, exactly and compressed
    showing    the same graphs as plain named graphs, for other SPARQL clients

Only a base at a URL imports this package.
"""

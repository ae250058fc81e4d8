"""Each user task once, as a typed function that takes a base and returns a frozen result.

The command line, the JSON API and the pages only parse, call and render. May import
`knowledge_base` and below.
"""

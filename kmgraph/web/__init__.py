"""The HTTP service: pages, and a JSON API that derives from the operations.

The only package that imports Flask. May import `operations` and below.
"""

"""TODO."""

from flask import Blueprint

BLUEPRINTS = [Blueprint(name, __name__) for name in ["hierarchy", "rules"]]
for _stub in BLUEPRINTS:
    _stub.add_url_rule(f"/{_stub.name}", "index", lambda: "")

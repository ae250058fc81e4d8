"""The paper's tables and its two factories, as arrays."""

import json

import numpy as np

from tests.files import DATA, EXAMPLE


def _table(path, columns):
    return np.loadtxt(path, delimiter=",", skiprows=1, usecols=columns, encoding="utf-8")


PERFECTION = _table(EXAMPLE / "meshes.csv", range(2, 17)).T
TARGET = _table(EXAMPLE / "target.csv", 2)
SIMILARITY = _table(DATA / "similarity.csv", range(1, 16))
MEMBERSHIPS = _table(DATA / "memberships.csv", range(1, 4))


def factories():
    """Return both factories as lists of (function, layer, perfection)."""
    columns, meshes = {}, []
    for factory in json.loads((EXAMPLE / "factories.json").read_text(encoding="utf-8")):
        links = [(link["father"], link["son"]) for link in factory["complexity"]]

        def layer(point, links=links):
            return 1 + min((layer(father) for father, son in links if son == point), default=0)

        fathers = {father for father, _ in links}
        meshes.append(
            [
                (columns.setdefault(name, len(columns)), layer(point["id"]), point["perfection"])
                for point in factory["points"]
                if point["id"] not in fathers
                for name in point["functions"]
            ]
        )
    return meshes

"""Tables of past cases."""

import numpy as np

DIES = b"""case,accessory,thickness,strength,radius,material,die type,fixation,tolerance
I,punch,4.2,410,0.65,high carbon steel,single-operation,orientation plank,0.03
II,punch,7.0,340,0.55,low carbon steel,single-operation,orientation plank,0.02
III,cavity die,9.6,400,0.75,brass,continuous,underlay plank,0.03
IV,punch,7.5,440,0.60,low carbon steel,complex,underlay plank,0.04
V,cavity die,6.8,440,0.55,low carbon steel,complex,orientation plank,0.04
"""
DESIGN = ["die type", "fixation", "tolerance"]
NEW_DIE = {
    "accessory": "punch",
    "thickness": 7.2,
    "strength": 420,
    "radius": 0.6,
    "material": "low carbon steel",
}


def jobs(rows=24):
    """Hours are 100 + 10 × users, and 400 more in the cloud. Two jobs have none yet."""
    random = np.random.default_rng(0)
    users, hosted = random.integers(5, 80, rows), random.choice(["cloud", "on site"], rows)
    hours = 100 + 10 * users + 400 * (hosted == "cloud") + random.normal(0, 10, rows)
    return {
        "job": [f"J{number}" for number in range(rows)],
        "users": users.tolist(),
        "hosted": hosted.tolist(),
        "hours": [None, None, *hours[2:].round().tolist()],
        "sites": [1] * rows,
        "story": [f"note about job {chr(97 + number)}" for number in range(rows)],
    }


def as_csv(columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "\n".join(",".join("" if c is None else str(c) for c in row) for row in rows).encode()

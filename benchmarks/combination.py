"""The best 3 meshes for a target, beside the plain formulation in `scipy.optimize.milp`.

The solver gets a sparse model without the pairs in which a mesh covers nothing. Yes-or-no data is
stated as maximum coverage, with one variable for each requirement, and other data as facility
location. It is stopped once it has taken `PATIENCE`, and its ratio is then a lower limit.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from benchmarks.timing import Comparison, require, timed
from kmgraph.numeric.arrays import Floats
from kmgraph.numeric.combination import combine

AT_MOST, PATIENCE, PROOF_SECONDS = 3, 10.0, 5.0
REQUIREMENTS = (17, 100, 500)

Case = tuple[Floats, Floats]


def dense(random: np.random.Generator, meshes: int, width: int) -> Case:
    """Every perfection is drawn evenly, and every level is high."""
    return random.random((meshes, width)), random.uniform(0.8, 1, width)


def planted(random: np.random.Generator, meshes: int, width: int) -> Case:
    """Six classes, each with its own half of the functions."""
    centres = random.random((6, width)) * (random.random((6, width)) < 0.5)
    noisy = centres[random.integers(6, size=meshes)] + random.normal(0, 0.12, (meshes, width))
    return np.clip(noisy, 0, 1), random.uniform(0.5, 1, width)


def checklists(random: np.random.Generator, meshes: int, width: int) -> Case:
    """Each mesh has a tenth of the functions."""
    return (random.random((meshes, width)) < 0.1).astype(np.float64), np.ones(width)


GENERATORS: dict[str, Callable[[np.random.Generator, int, int], Case]] = {
    "dense": dense,
    "planted classes": planted,
    "sparse 0/1": checklists,
}


def with_milp(perfections: Floats, level: Floats) -> tuple[float, float]:
    """Return the best coverage that the solver finds, and its bound on the optimum."""
    reached = np.minimum(perfections, level)
    meshes, width = reached.shape
    blocks: list[list[Any]]
    if ((reached == 0) | (reached == level)).all():
        worth, upper = level, np.zeros(width)
        blocks = [[-sparse.csr_array((reached > 0).T, dtype=float), sparse.eye_array(width)]]
    else:
        mesh, requirement = np.nonzero(reached)
        worth, pair, ones = reached[mesh, requirement], np.arange(len(mesh)), np.ones(len(mesh))
        upper = np.append(np.zeros(len(pair)), np.ones(width))
        blocks = [
            [
                sparse.csr_array((-ones, (pair, mesh)), (len(pair), meshes)),
                sparse.eye_array(len(pair)),
            ],
            [None, sparse.csr_array((ones, (requirement, pair)), (width, len(pair)))],
        ]
    blocks.append([np.ones((1, meshes)), None])
    matrix = sparse.block_array(blocks)
    result = milp(
        np.append(np.zeros(meshes), -worth),
        constraints=LinearConstraint(matrix, ub=np.append(upper, AT_MOST)),
        integrality=np.append(np.ones(meshes), np.zeros(len(worth))),
        bounds=Bounds(0, 1),
        options={"time_limit": PATIENCE, "mip_rel_gap": 0},
    )
    if result.x is None:
        return 0.0, np.inf
    covered = reached[result.x[:meshes] > 0.5].max(axis=0, initial=0).sum()
    return covered / level.sum(), -result.mip_dual_bound / level.sum()


def run() -> Iterator[Comparison]:
    """Yield the times for 200 meshes beside the solver's, and for 2,000 beside the target."""
    for name, generator in GENERATORS.items():
        for width in REQUIREMENTS:
            case = generator(np.random.default_rng(width), 200, width)
            ours, found = timed(partial(combine, *case, at_most=AT_MOST))
            theirs, (reached, bound) = timed(partial(with_milp, *case), runs=1, warm_up=False)
            agreed = found.optimal and reached - 1e-6 <= found.coverage <= bound + 1e-6
            require(agreed, "the best coverage")
            peer = "SciPy milp" if bound - reached < 1e-6 else "SciPy milp, stopped unfinished"
            yield Comparison(f"Best 3 of 200 × {width}, {name}", ours, peer, theirs, 20)
    for name, generator in GENERATORS.items():
        for width in REQUIREMENTS:
            case = generator(np.random.default_rng(width), 2000, width)
            prove = partial(combine, *case, at_most=AT_MOST, seconds=np.inf)
            ours, _ = timed(prove, runs=1, warm_up=False)
            label = f"Best 3 of 2,000 × {width}, {name}"
            yield Comparison(label, ours, "The time allowed", PROOF_SECONDS, 1)

"""Loading, caching and threads."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from kmgraph.numeric import decompose, machine, score, similarity_matrix
from tests.files import ROOT
from tests.numeric import planted

SMALL_JOBS = """
import sys
from kmgraph.numeric import *
from tests.numeric import oracle, paper
base, factories = Occurrences.from_matrix(paper.PERFECTION, 3), oracle.pack(paper.factories())
decompose(similarity_matrix(base))
similarity_matrix(factories), compare(factories, 0, 1)
scores = score(base.take([0, 1] * 5000), range(17), paper.TARGET)
rank(scores.fit, scores.coverage), best_perfections(base, [0])
print(sorted({"numba", "scipy"} & set(sys.modules)))
"""

DOUBLING = """
from kmgraph.numeric.kernels import Kernel
def double(x):
    return 2 * x
compiled = Kernel(double).compiled()
"""

READ_ONLY_JOB = """
import sys, numpy, kmgraph.numeric
found = kmgraph.numeric.similarity_matrix(numpy.ones((70, 3)))
print(kmgraph.__file__, "numba" in sys.modules, found.sum())
"""

SPOIL_CACHE = """
import pathlib, shutil
folder = pathlib.Path(__file__).with_name("__pycache__")
shutil.rmtree(folder)
folder.touch()
"""


def python(*arguments, **environment):
    inherited = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    command, env = [sys.executable, *arguments], inherited | environment
    return subprocess.check_output(command, cwd=ROOT, env=env, text=True).strip()


def test_small_jobs_load_neither_numba_nor_scipy():
    assert python("-c", SMALL_JOBS) == "[]"


@pytest.mark.parametrize("cache", ["writable", "blocked", "lost"])
def test_kernels_are_cached_where_possible_and_run_regardless(tmp_path, cache):
    script, blocked = tmp_path / "doubling.py", tmp_path / "file"
    script.write_text(DOUBLING + SPOIL_CACHE * (cache == "lost") + "print(compiled(21))")
    # A file in a folder's place stops even a user whom permissions do not.
    blocked.touch()
    if cache == "blocked":
        (tmp_path / "__pycache__").touch()
    assert python(script, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == "42"
    assert bool(list(tmp_path.rglob("*.nbc"))) == (cache == "writable")


def test_an_install_that_cannot_be_written_to_still_computes(tmp_path):
    package, blocked = tmp_path / "kmgraph", tmp_path / "file"
    shutil.copytree(ROOT / "kmgraph", package, ignore=shutil.ignore_patterns("__pycache__"))
    for path in (
        blocked,
        *(init.with_name("__pycache__") for init in package.rglob("__init__.py")),
    ):
        path.touch()
    (tmp_path / "job.py").write_text(READ_ONLY_JOB)
    before = set(tmp_path.rglob("*"))
    printed = python(tmp_path / "job.py", HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
    assert printed == f"{package / '__init__.py'} True 4900.0"
    assert set(tmp_path.rglob("*")) == before


def everything(seed):
    base, _ = planted.plant(planted.GENERATORS[seed], 700, 7, even=False, seed=seed)
    r = similarity_matrix(base)
    return r, decompose(r, 7, seed=seed).memberships, score(base, [0, 5], [0.5, 1]).fit


def test_blas_threads_are_restored_when_the_first_caller_leaves_before_the_last():
    def threads():
        return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]

    before, first, second = threads(), machine.serial_blas(), machine.serial_blas()
    with ThreadPoolExecutor(1) as other:
        other.submit(first.__enter__).result()
        with second:
            other.submit(first.__exit__, None, None, None).result()
            assert 1 in threads()
    assert threads() == before


def test_concurrent_calls_give_the_results_of_one_core(monkeypatch):
    with ThreadPoolExecutor(6) as callers:
        together = list(callers.map(everything, range(6)))

    monkeypatch.setattr(machine, "cores", lambda: 1)
    for seed, results in enumerate(together):
        assert all(map(np.array_equal, results, everything(seed), strict=True))

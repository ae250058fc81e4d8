"""How the numerics use the machine's cores and memory."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
lazy from threadpoolctl import ThreadpoolController

from kmgraph.errors import LimitError
from kmgraph.numeric.arrays import Floats

_CONTAINER_MEMORY = Path("/sys/fs/cgroup/memory.max")
_CACHE_LINE = 64


def cores() -> int:
    """Return the number of cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(cores(), thread_name_prefix="kmgraph-numeric")


@cache
def _blas_keeper() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1, thread_name_prefix="kmgraph-blas")


if hasattr(os, "register_at_fork"):
    # A forked child inherits the pools but none of their threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)
    os.register_at_fork(after_in_child=_blas_keeper.cache_clear)


def spread[T, R](task: Callable[[T], R], items: Sequence[T], *, threaded: bool) -> Iterator[R]:
    """Yield the result of `task` for each item, in order, using all cores if `threaded`."""
    if threaded and len(items) > 1 and cores() > 1:
        return _pool().map(task, items)
    return map(task, items)


class _SerialBlas:
    """Holds BLAS to one thread while anyone is inside, and restores it after the last has left.

    Idle BLAS threads spin, and take the cores from the kernels that run between two small
    products. The setting belongs to the process, so overlapping callers share one hold. Only the
    thread that set a limit can lift it, so one keeper thread does both.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._inside = 0
        self._hold = ExitStack()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._inside:
                _blas_keeper().submit(self._limit).result()
            self._inside += 1
        try:
            yield
        finally:
            with self._lock:
                self._inside -= 1
                if not self._inside:
                    _blas_keeper().submit(self._hold.close).result()

    def _limit(self) -> None:
        self._hold.enter_context(_blas().limit(limits=1))


serial_blas = _SerialBlas()


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


@cache
def memory() -> float:
    """Return the bytes of memory that this process could have, or infinity if that is unknown."""
    try:
        installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    except AttributeError, ValueError, OSError:
        return float("inf")
    try:
        return min(installed, int(_CONTAINER_MEMORY.read_text()))
    except OSError, ValueError:
        return installed


def square_of_zeros(meshes: int) -> Floats:
    """Return a meshes × meshes matrix, or raise LimitError if memory cannot hold one."""
    size = 8 * meshes * meshes
    refusal = LimitError(
        f"The similarities of {meshes:,} meshes take {size / 1e9:,.1f} GB, which is more memory "
        "than is available. Use fewer meshes; comparing and selecting need no such matrix."
    )
    if size > memory():
        raise refusal
    try:
        return np.zeros((meshes, meshes))
    except MemoryError, ValueError:
        raise refusal from None


def aligned_zeros(size: int) -> Floats:
    """Return zeros that start on a cache line, so that no vector load straddles two."""
    padded = np.zeros(size + _CACHE_LINE // 8)
    skip = -padded.ctypes.data % _CACHE_LINE // 8
    return padded[skip : skip + size]

"""Plain loops that numba compiles when there is enough work to repay loading it."""

import importlib
import threading
from collections.abc import Callable
from functools import cache
from typing import Any, Literal

INTERPRETED_STEPS = 200_000
"""The loop steps that Python runs in about the time it takes to load numba."""

_lock = threading.Lock()
_unregistered: list[Callable[..., Any]] = []


def subroutine[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Let kernels call `function`, which stays an ordinary Python function too.

    Keep it in the file of the kernels that call it: numba renews a cached kernel only when that
    kernel's own file changes.
    """
    _unregistered.append(function)
    return function


def widest_vectors() -> None:
    """Let the caller's own loops, once compiled, use 512-bit vectors if the processor has them.

    Left alone, LLVM keeps to 256 bits on Intel processors, which slows a loop of pure arithmetic.
    """


@cache
def _teach_widest_vectors(extending: Any) -> None:
    def generate(context: Any, builder: Any, *_: Any) -> Any:
        # llvmlite's own `add` knows no attribute with a value.
        set.add(builder.function.attributes, '"prefer-vector-width"="512"')
        return context.get_dummy_value()

    nothing = importlib.import_module("numba.core.types").none
    extending.type_callable(widest_vectors)(lambda _: lambda: nothing)
    extending.lower_builtin(widest_vectors)(generate)


class Kernel[**P, R]:
    """A loop that can run as it is written, or compiled and without the interpreter lock.

    `allow` grants the compiler one liberty with rounding: "reassoc" to add terms in any order,
    which vectorising a sum requires, or "contract" to multiply and add in one instruction.
    """

    def __init__(
        self, loop: Callable[P, R], *, allow: Literal["reassoc", "contract"] | None = None
    ) -> None:
        self._loop = loop
        self._allow = allow
        self._compiled: Callable[P, R] | None = None

    def sized(self, steps: float) -> Callable[P, R]:
        """Return the quicker form for a job of so many loop steps."""
        if self._compiled is None and steps <= INTERPRETED_STEPS:
            return self._loop
        return self.compiled()

    def compiled(self) -> Callable[P, R]:
        """Return the compiled form, cached on disk wherever numba finds a place to write."""
        with _lock:
            if self._compiled is None:
                self._compiled = self._compile()
            return self._compiled

    def _compile(self) -> Callable[P, R]:
        numba: Any = importlib.import_module("numba")
        extending: Any = importlib.import_module("numba.extending")
        _teach_widest_vectors(extending)
        while _unregistered:
            extending.register_jitable(error_model="numpy", forceinline=True)(_unregistered.pop())
        options = {
            "nogil": True,
            "error_model": "numpy",
            "fastmath": {self._allow} if self._allow else False,
        }
        uncached: Callable[P, R] = numba.njit(**options)(self._loop)
        try:
            cached: Callable[P, R] = numba.njit(cache=True, **options)(self._loop)
        except RuntimeError:  # No folder for the cache can be written.
            return uncached

        def run(*args: P.args, **kwargs: P.kwargs) -> R:
            try:
                return cached(*args, **kwargs)
            except OSError:  # The loops touch no file, so the cache failed, before they began.
                self._compiled = uncached
                return uncached(*args, **kwargs)

        return run

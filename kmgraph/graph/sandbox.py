"""Run a function in another process, under a deadline and a memory limit.

Oxigraph cannot be interrupted, and deep nesting or lack of memory ends its process. So users'
RDF and SPARQL reach it only here, where that costs one worker and nothing else.
"""

import atexit
import os
import resource
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection, Pipe
from typing import Any

from kmgraph.errors import BusyError, KmgraphError, LimitError, StorageError

_MOST_WORKERS = max(8, os.cpu_count() or 1)
_PATIENCE_SECONDS = 10
_slots = threading.BoundedSemaphore(_MOST_WORKERS)
_idle: list[_Worker] = []


def run[Result](
    what: str, function: Callable[..., Result], *arguments: Any, seconds: float, memory: int
) -> Result:
    """Return `function(*arguments)`, where `function` is defined at the top of a module.

    Raises `LimitError`, starting with `what`, if the work passes a limit or ends its process.
    """
    if not _slots.acquire(timeout=_PATIENCE_SECONDS):
        raise BusyError(f"{what} has to wait: {_MOST_WORKERS} others are running. Try again soon.")
    try:
        worker = _take()
        try:
            worker.pipe.send((function, arguments, seconds, memory))
            result, error = worker.pipe.recv()
        except EOFError, ConnectionError:
            raise _why_it_ended(worker.stop(), what, seconds, memory) from None
        except BaseException:
            worker.stop()
            raise
        _idle.append(worker)
    finally:
        _slots.release()
    if error is not None:
        raise error
    return result  # type: ignore[no-any-return]


def _why_it_ended(status: int, what: str, seconds: float, memory: int) -> KmgraphError:
    if status == -signal.SIGALRM:
        return LimitError(f"{what} passed the time limit of {seconds:g} s, and was stopped.")
    if status in (-signal.SIGSEGV, -signal.SIGBUS):
        return LimitError(f"{what} is nested too deeply, and was stopped.")
    if status == -signal.SIGABRT:
        return LimitError(
            f"{what} passed the memory limit of {memory // 10**6} MB, and was stopped."
        )
    return StorageError(f"{what} was cut short: its worker process ended with status {status}.")


class _Worker:
    def __init__(self) -> None:
        self.owner = os.getpid()
        self.pipe, theirs = Pipe()
        paths = os.pathsep.join(path or "." for path in sys.path)
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": paths, "OPENBLAS_NUM_THREADS": "1"},
                start_new_session=True,
            )

    def stop(self) -> int:
        self.pipe.close()
        self.process.kill()
        return self.process.wait()


def _take() -> _Worker:
    while True:
        try:
            worker = _idle.pop()
        except IndexError:
            return _Worker()
        if worker.owner == os.getpid() and worker.process.poll() is None:
            return worker


@atexit.register
def _stop_all() -> None:
    for worker in _idle:
        if worker.owner == os.getpid():
            worker.stop()


def _serve(pipe: Connection) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    ceiling = resource.getrlimit(resource.RLIMIT_DATA)[1]
    while True:
        try:
            function, arguments, seconds, memory = pipe.recv()
        except EOFError:
            return
        allowed = memory if ceiling == resource.RLIM_INFINITY else min(memory, ceiling)
        resource.setrlimit(resource.RLIMIT_DATA, (allowed, ceiling))
        # With no handler the alarm ends the process, even in native code or as an orphan.
        signal.setitimer(signal.ITIMER_REAL, seconds)
        try:
            pipe.send((function(*arguments), None))
        except MemoryError:
            os.abort()
        except Exception as error:
            pipe.send((None, error))
        signal.setitimer(signal.ITIMER_REAL, 0)
        resource.setrlimit(resource.RLIMIT_DATA, (ceiling, ceiling))


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))

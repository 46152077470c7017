"""Wait for the compiler once for all of a machine's processes, and say so. It needs no Numba."""

import contextlib
import functools
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

import locket

listeners: list[Callable[[bool], None]] = []
"""Functions that are told when a wait for the compiler begins (true) and ends (false)."""

_LONGEST_WAIT = 300
"""The seconds after which a process compiles a kernel itself, as the other may be suspended."""
_thread = threading.local()


class NotCompiledError(Exception):
    """A kernel is not in the cache, and `only_compiled` has forbidden compiling it."""


@contextlib.contextmanager
def only_compiled(may_compile: bool) -> Iterator[None]:
    """Make this thread's kernels run as machine code, however small the job."""
    _thread.may_compile = may_compile
    try:
        yield
    finally:
        del _thread.may_compile


def may_interpret() -> bool:
    return not hasattr(_thread, "may_compile")


@contextlib.contextmanager
def waiting(lock_file: Path) -> Iterator[None]:
    """Wrap the compiling of a kernel. Other processes that need it wait, and find it cached."""
    if not getattr(_thread, "may_compile", True):
        raise NotCompiledError
    with contextlib.ExitStack() as stack:
        for listener in listeners:
            listener(True)
            stack.callback(listener, False)
        is_first = True
        with contextlib.suppress(OSError, locket.LockError):  # The cache may be read-only.
            lock_file.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(locket.lock_file(str(lock_file), timeout=_LONGEST_WAIT))
            stack.callback(lock_file.unlink, missing_ok=True)
            is_first = not lock_file.with_suffix("").exists()
        if is_first and may_interpret():  # Whoever asked for `only_compiled` has said why.
            _announce()
        yield


MESSAGE = "Compiling the solver for this machine. That takes some seconds, and happens only once."


@functools.cache
def _announce() -> None:
    with contextlib.suppress(OSError, ValueError):
        print(MESSAGE, file=sys.stderr, flush=True)

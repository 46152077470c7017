"""Run calls in child processes of a Dask worker, one process for each busy thread.

A user's Python function holds the GIL, so a worker's threads cannot run it side by side. A child
process also ends with its run, so it never holds stale code, and its crash does not end the worker.

The children are started with `subprocess`. `multiprocessing` would run the user's script again in
each child, and refuses to start one from a Dask worker that has a nanny.
"""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from gamesweep.pipeline.errors import RunError
from gamesweep.pipeline.functions import child, guard

T = TypeVar("T")

_START = (
    "import runpy, sys; runpy.run_path(sys.argv[1])['start'](int(sys.argv[2])); "
    f"sys.path[:] = sys.argv[3:]; from {child.__name__} import serve; serve()"
)
_THREAD_LIMITS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS")
_HASH_SEED = "6640"
"""Fixed, so that a set of strings has one order in every process. Dask's workers have this seed."""

current_run = threading.local()
"""Thread-local state: its `token` is the id of the run whose task this thread is working on."""

_lock = threading.Lock()
_children: list["_Child"] = []
_stopped_runs: set[str] = set()


class EndedError(Exception):
    """A child process died, or was killed for taking too long."""

    def __init__(self, points: range | None, cause: str | None) -> None:
        self.points = points
        """The points that it was computing, if it had said so."""
        self.cause = cause
        """How it died, or None if its time was up."""


def call_in_subprocess(
    function: Callable[..., T],
    packed: bytes,
    *arguments: Any,
    timeout: float | None = None,
    fresh: bool = False,
) -> T:
    """Return `function(packed, *arguments)`, computed in a child process. Raise `EndedError`.

    A child is kept for later calls of the same run with the same `packed`, which it is sent once.
    `timeout` limits each of the child's `report_points`. `fresh` asks for a child that is new,
    and that has a random hash seed.
    """

    def attempt(reports_points: bool) -> T:
        with _idle_child(getattr(current_run, "token", ""), packed, fresh) as idle:
            return idle.call((function, arguments, reports_points), timeout)

    try:
        return attempt(timeout is not None)
    except EndedError as error:
        if error.cause is None:
            raise
    return attempt(True)  # Once more, to survive bad luck or else to find the point at fault.


@contextlib.contextmanager
def spare_subprocesses(count: int) -> Iterator[None]:
    """Start `count` child processes early, so that they import their libraries as Dask starts."""
    spares = [_Child() for _ in range(count)]
    with _lock:
        _children.extend(spares)
    try:
        yield
    finally:
        _stop(lambda each: each in spares and each.token is None)


def stop_subprocesses(token: str = "") -> None:
    """Kill the child processes of the run with id `token`, or by default those tied to no run."""
    _stopped_runs.update({token} - {""})
    _stop(lambda each: each.token == token)


def _stop(is_chosen: Callable[["_Child"], bool]) -> None:
    with _lock:
        stopping = list(filter(is_chosen, _children))
        _children[:] = [each for each in _children if each not in stopping]
    for each in stopping:
        each.stop()


@contextlib.contextmanager
def _idle_child(token: str, packed: bytes, fresh: bool) -> Iterator["_Child"]:
    _stop(lambda each: not each.busy and each.process.poll() is not None)
    with _lock:
        if token in _stopped_runs:
            raise RunError("The run has ended.")
        used = [c for c in _children if not c.busy and (c.token, c.packed) == (token, packed)]
        idle = [] if fresh else used or [c for c in _children if c.token is None]
        if not (chosen := next(iter(idle), None)):
            _children.append(chosen := _Child("random" if fresh else _HASH_SEED))
        chosen.token, chosen.busy = token, True
    try:
        chosen.load(packed)
        yield chosen
    finally:
        _stop(lambda each: each is chosen and (fresh or chosen.is_spent))
        chosen.busy = False


class _Child:
    def __init__(self, hash_seed: str = _HASH_SEED) -> None:
        self.token: str | None = None
        """The run that the process serves, or None while it is a spare."""
        self.packed = b""
        self.busy = self.is_spent = False
        self._points: range | None = None
        self._since = 0.0
        self._timed_out = False
        watched, lifeline = os.pipe()
        self._lifeline = os.fdopen(lifeline, "wb")
        self.process: Any = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, guard.__file__, str(watched), *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=[watched] * guard.IS_POSSIBLE,
            start_new_session=True,
            # Every core has a process, so a library's own threads would only compete.
            env=dict.fromkeys(_THREAD_LIMITS, "1") | {"PYTHONHASHSEED": hash_seed, **os.environ},
        )
        os.close(watched)

    def load(self, packed: bytes) -> None:
        if not self.packed:
            self.packed = packed
            with contextlib.suppress(OSError):  # The call then finds that the process has died.
                child.send(self.process.stdin, packed)

    def call(self, request: object, timeout: float | None) -> Any:
        self._points, self.is_spent, answered = None, True, threading.Event()
        if timeout is not None:
            threading.Thread(target=self._watch, args=(timeout, answered), daemon=True).start()
        try:
            child.send(self.process.stdin, pickle.dumps(request))
            while (reply := pickle.load(self.process.stdout))[0] == "points":
                self._since, self._points = time.monotonic(), reply[1]
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(1)
            code = self.process.returncode or 0
            cause = signal.strsignal(-code) if code < 0 else f"exit code {code}"
            raise EndedError(self._points, None if self._timed_out else cause) from None
        finally:
            answered.set()
        outcome, value, self.is_spent = reply
        if outcome == "raised":
            raise value
        return value

    def _watch(self, timeout: float, answered: threading.Event) -> None:
        while not answered.wait(min(timeout / 4, 0.1)):
            if self._points and time.monotonic() - self._since > timeout:
                self._timed_out = True
                return guard.kill_family(self.process.pid)

    def stop(self) -> None:
        if self.process.poll() is None:
            guard.kill_family(self.process.pid)
        self.process.wait()
        for pipe in (self.process.stdin, self.process.stdout, self._lifeline):
            with contextlib.suppress(OSError):
                pipe.close()

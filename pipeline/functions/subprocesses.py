"""Run calls in child processes of a Dask worker, one process for each busy thread.

A user's Python function holds the GIL, so a worker's threads cannot run it side by side. A child
process also ends with its run, so it never holds stale code, and its crash does not end the worker.

The children are started with `subprocess`. `multiprocessing` would run the user's script again in
each child, and refuses to start one from a Dask worker that has a nanny.
"""

import contextlib
import faulthandler
import importlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from typing import IO, Any, TypeVar

from gamesweep.pipeline.errors import RunError

T = TypeVar("T")

_START = (
    "import signal, sys; signal.signal(signal.SIGINT, lambda *_: None); "
    f"sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve(sys.argv[1])"
)
_THREAD_LIMITS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS")
_IDLE_SECONDS = 600
"""A child process exits after this many idle seconds, in case its run was killed."""

current_run = threading.local()
"""Thread-local state: its `token` is the id of the run whose task this thread is working on."""
report_step: Callable[[str], None] | None = None
"""A callback that tells the parent process which point is being computed, or None.

It is set only while a child process repeats a call that crashed, to find the point at fault.
"""

_lock = threading.Lock()
_children: list["_Child"] = []
_spares: list["subprocess.Popen[bytes]"] = []
_stopped_runs: set[str] = set()


class CrashError(RunError):
    """A child process died during a call, and again when the call was repeated."""


def call_in_subprocess(function: Callable[..., T], shared: bytes, *arguments: Any) -> T:
    """Return `function(shared, *arguments)`, computed in a child process.

    A child is kept for later calls of the same run with the same `shared`, which it is sent once.
    """
    for announce_steps in (False, True):
        child = _idle_child(getattr(current_run, "token", ""), shared)
        try:
            return child.call((function, arguments, announce_steps))
        except _ChildEndedError:
            _stop(child.process)
        finally:
            child.busy = False
    code = child.process.returncode
    cause = signal.strsignal(-code) if code < 0 else f"exit code {code}"
    raise CrashError(
        f"The function's process ended ({cause}) {child.step}. "
        "A fault in compiled code or a lack of memory can do that."
    )


@contextlib.contextmanager
def spare_subprocesses(count: int, module: str) -> Iterator[None]:
    """Start `count` child processes early, so that they import `module` while Dask starts."""
    started = [_start(module) for _ in range(count)]
    with _lock:
        _spares.extend(started)
    try:
        yield
    finally:
        with _lock:
            unused = [process for process in started if process in _spares]
            _spares[:] = [process for process in _spares if process not in unused]
        for process in unused:
            _stop(process)


def stop_subprocesses(token: str = "") -> None:
    """Kill the child processes of the run with id `token`, or by default those tied to no run."""
    with _lock:
        _stopped_runs.update({token} - {""})
        stopping = [child for child in _children if child.token == token]
        _children[:] = [child for child in _children if child.token != token]
    for child in stopping:
        _stop(child.process)


def _idle_child(token: str, shared: bytes) -> "_Child":
    with _lock:
        if token in _stopped_runs:
            raise RunError("The run has ended.")
        _children[:] = [child for child in _children if child.process.poll() is None]
        idle = (c for c in _children if not c.busy and (c.token, c.shared) == (token, shared))
        if not (child := next(idle, None)):
            _children.append(child := _Child(token, shared))
        child.busy = True
        return child


class _ChildEndedError(Exception):
    pass


class _Child:
    def __init__(self, token: str, shared: bytes) -> None:
        self.token = token
        self.shared = shared
        self.busy = False
        self.step = "before it had loaded the function"
        self.process: Any = _spares.pop() if _spares else _start(__name__)
        self._has_shared = False

    def call(self, request: object) -> Any:
        try:
            if not self._has_shared:
                _send(self.process.stdin, self.shared)
                self._has_shared = True
            _send(self.process.stdin, pickle.dumps(request))
            while (reply := pickle.load(self.process.stdout))[0] == "step":
                self.step = reply[1]
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            raise _ChildEndedError from None
        if reply[0] == "raised":
            raise reply[1]
        return reply[1]


def _start(module: str) -> "subprocess.Popen[bytes]":
    import_path = map(str, sys.path)
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _START, module, *import_path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # Every core has a process, so a library's own threads would only compete.
        env=dict.fromkeys(_THREAD_LIMITS, "1") | dict(os.environ),
    )


def _stop(process: Any) -> None:
    process.kill()
    process.wait()
    for pipe in (process.stdin, process.stdout):
        with contextlib.suppress(OSError):
            pipe.close()


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def serve(module: str) -> None:
    """Run the function calls that the parent process sends. This is a child process's main loop."""
    import pyarrow

    global report_step
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    # Move the pipes off stdin and stdout, where the user's `print` or `input` would corrupt them.
    incoming, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    faulthandler.enable()

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(incoming))
        finally:  # The parent has exited, so abandon the running call.
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    importlib.import_module(module)
    pyarrow.array([])  # Its first array imports pandas, which would count as the function's time.
    shared = requests.get()
    with contextlib.suppress(queue.Empty, BrokenPipeError):
        while True:
            function, arguments, announce = pickle.loads(requests.get(timeout=_IDLE_SECONDS))
            report_step = (lambda step: _send(replies, ("step", step))) if announce else None
            try:
                reply = "returned", function(shared, *arguments)
            except Exception as error:
                reply = "raised", error
            sys.stderr.flush()
            _send(replies, reply)
    os._exit(0)

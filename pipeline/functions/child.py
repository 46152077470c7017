"""The main loop of a child process, which runs the calls that its worker sends."""

import contextlib
import faulthandler
import importlib
import os
import pickle
import sys
import threading
import traceback
from typing import IO, Any

import psutil

from gamesweep.solvers import compiling

_IDLE_SECONDS = 600
"""A child process exits after this many idle seconds, in case its run was killed."""
_LEAK = 500 * 10**6
"""A process is replaced once it has grown by this many bytes, and by half, since its first call."""

_replies: IO[bytes] | None = None
_points: range | None = None
_first_size = 0
is_reporting = False
"""Whether the worker wants `report_points`: under a time limit, or to find where a crash was."""
is_fork = False
"""Whether this process is a copy that the user's function has made by `os.fork`."""


def send(pipe: Any, message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def report_points(points: range | None) -> None:
    """Tell the worker which points the function is being called for, and restart its clock."""
    global _points
    if is_reporting:
        send(_replies, ("points", _points := points))


def has_leaked() -> bool:
    """Tell whether this process has grown so much that it should be replaced."""
    global _first_size
    size = psutil.Process().memory_info().rss
    _first_size = _first_size or size
    return size - _first_size > max(_LEAK, _first_size / 2)


def end_fork(error: BaseException | None) -> None:
    """End a forked copy that has left the user's function, as Python would end a script."""
    code = error.code if isinstance(error, SystemExit) else None
    if error and not isinstance(error, SystemExit):
        traceback.print_exception(error)
        code = 1
    sys.stderr.flush()
    os._exit(code if isinstance(code, int) else int(code is not None))


def serve() -> None:
    global _replies, is_reporting
    # Move the pipes off stdin and stdout, where the user's `print` or `input` would corrupt them.
    requests, _replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    faulthandler.enable()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_note_fork)
    compiling.listeners.append(_stop_the_clock)
    importlib.import_module("gamesweep.pipeline.functions.jobs")
    # Arrow's first array imports pandas, which would count as the function's time.
    importlib.import_module("pyarrow").array([])
    with contextlib.suppress(EOFError, BrokenPipeError):
        packed = pickle.load(requests)
        while True:
            (idle := threading.Timer(_IDLE_SECONDS, os._exit, [0])).start()
            try:
                request = pickle.load(requests)
            finally:
                idle.cancel()
            function, arguments, is_reporting = pickle.loads(request)
            try:
                reply = "returned", function(packed, *arguments)
            except Exception as error:
                reply = "raised", error
            sys.stderr.flush()
            send(_replies, (*reply, bool(_first_size) and has_leaked()))
    os._exit(0)


def _note_fork() -> None:
    global is_fork, is_reporting
    is_fork, is_reporting = True, False


def _stop_the_clock(is_compiling: bool) -> None:
    """Keep the compiling of gamesweep's own kernels out of a point's time limit."""
    if is_reporting:
        send(_replies, ("points", None if is_compiling else _points))

"""Give a process another time, to find the results that depend on the clock."""

import ctypes
import datetime
import gc
import time
import timeit
from collections.abc import Callable
from typing import Any

_AHEAD = ((400 * 24 + 1) * 60 + 1) * 60 + 1
"""The seconds to add, so that every field of a date and a time differs."""


def change_clock() -> None:
    """Set the clock ahead, and make it run ten times as fast, so that even a rounded time differs.

    This cannot be undone.
    """
    for name in "time", "perf_counter", "monotonic", "process_time":
        ahead = _AHEAD * (name == "time")
        setattr(time, name, _faster(getattr(time, name), ahead))
        setattr(time, f"{name}_ns", _faster(getattr(time, f"{name}_ns"), ahead * 10**9))
    timeit.default_timer = time.perf_counter
    for name in "localtime", "gmtime", "ctime":
        setattr(time, name, _with_default(getattr(time, name), 0, time.time))
    time.asctime = _with_default(time.asctime, 0, time.localtime)
    time.strftime = _with_default(time.strftime, 1, time.localtime)
    _replace(datetime.date, "today", lambda kind: kind.fromtimestamp(time.time()))
    _replace(datetime.datetime, "now", lambda kind, tz=None: kind.fromtimestamp(time.time(), tz))
    _replace(datetime.datetime, "utcnow", lambda kind: kind.utcfromtimestamp(time.time()))


def _faster(read: Callable[[], Any], ahead: int) -> Callable[[], Any]:
    start = read()
    return lambda: start + ahead + 10 * (read() - start)


def _with_default(function: Callable[..., Any], place: int, now: Callable[[], Any]) -> Any:
    """Return a function whose argument at `place`, if it is left out, is `now()`."""
    return lambda *given: function(*given) if given[place:] else function(*given, now())


def _replace(kind: type, name: str, method: Callable[..., Any]) -> None:
    """Replace a class method of a built-in type. A subclass would not reach earlier imports."""
    (attributes,) = gc.get_referents(vars(kind))
    attributes[name] = classmethod(method)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))

"""How kernels are compiled and cached.

Numba's cache notices an edit to a kernel's own file, but not to a function that it calls in
another. So each kernel is cached in a folder named after the source of its module and of all the
solver modules that this imports: stale machine code is never found. The folder lies in the user's
cache (or `NUMBA_CACHE_DIR`), so the install may be read-only.
"""

import functools
import hashlib
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])

_CONFIG: Any = numba.config
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_IMPORT = re.compile(r"^from (solvers\.[\w.]+) import", re.MULTILINE)


def kernel(function: F) -> F:
    """Compile a function that Python calls. It releases the GIL and is cached on disk.

    Call it with one signature only: Numba numbers a function's cache files by signature, and
    processes that compile different ones at once can mix them up.
    """
    users_choice = _CONFIG.CACHE_DIR
    _CONFIG.CACHE_DIR = os.path.join(
        users_choice or _user_cache(), "gamesweep", _fingerprint(function.__module__)
    )
    try:
        os.makedirs(_CONFIG.CACHE_DIR, exist_ok=True)
        cache = os.access(_CONFIG.CACHE_DIR, os.W_OK)
    except OSError:
        cache = False
    try:
        return cast(F, numba.njit(cache=cache, **_OPTIONS)(function))
    finally:
        _CONFIG.CACHE_DIR = users_choice


def helper(function: F) -> F:
    """Compile a function that only kernels call, and that allocates no array.

    It is inlined, and counts no references to the arrays that it is given.
    """
    options: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True, "_nrt": False}
    return cast(F, numba.njit(**options, **_OPTIONS)(function))


def _user_cache() -> str:
    return os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")


@functools.cache
def _fingerprint(module: str) -> str:
    """A digest of a module's source and of the solver modules that it imports, at any depth."""
    sources: dict[str, str] = {}
    pending = [module]
    while pending:
        name = pending.pop()
        path = Path(__file__).parents[1].joinpath(*name.split(".")).with_suffix(".py")
        if name not in sources and path.exists():
            sources[name] = path.read_text(encoding="utf-8")
            pending += _IMPORT.findall(sources[name])
    return hashlib.sha256(repr(sorted(sources.items())).encode()).hexdigest()[:16]

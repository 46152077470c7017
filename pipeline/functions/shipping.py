"""Pack a user's function into bytes for the workers, and unpack it there.

The user's own modules are packed by value. So workers need no copy of the files, and they run the
code whose identity was recorded, even if a file is edited during the run.
"""

import contextlib
import functools
import importlib
import io
import linecache
import marshal
import os
import pickle
import sys
import warnings
from collections.abc import Callable, Iterable
from random import Random
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from gamesweep.pipeline.errors import RunError
from gamesweep.pipeline.functions.identity import is_global_generator
from gamesweep.pipeline.functions.loading import (
    is_user_code,
    is_user_path,
    user_modules,
    user_traceback,
)
from gamesweep.solvers.errors import InputError

Sources = dict[str, list[str]]
"""The source lines of each file or notebook cell, by its name, for tracebacks on the workers."""

_PYTHON = "{}.{}".format(*sys.version_info)
_CACHED_FUNCTION = type(functools.cache(abs))


def pack(function: Callable[..., Any]) -> bytes:
    """Pickle a user's function for the workers, with the working directory and import path."""
    try:
        pickled, sources = _pickle(function, user_modules().values())
    except Exception as first_error:
        try:
            pickled, sources = _pickle(function, ())
        except Exception as error:
            raise InputError(
                f"The function cannot be sent to the workers: {error}. "
                "Make that object inside the function, or in a module that the function imports."
            ) from None
        warnings.warn(
            f"Your modules cannot be copied to the workers ({first_error}), so each worker imports "
            "them from their files. Do not edit the files, or change their variables from outside.",
            stacklevel=2,
        )
    folders = [os.path.abspath(entry) for entry in sys.path]
    import_path = list(filter(is_user_path, folders))
    return pickle.dumps((_PYTHON, os.getcwd(), import_path, sources, pickled))


@functools.cache
def unpack(packed: bytes) -> Callable[..., Any]:
    """Unpickle a user's function. This changes the working directory, so use a child process."""
    python, directory, import_path, sources, pickled = pickle.loads(packed)
    if python != _PYTHON:  # Another version's bytecode would crash this process.
        raise RunError(f"A worker has Python {_PYTHON}. It needs the client's, which is {python}.")
    with contextlib.suppress(OSError):  # Another machine may lack this directory.
        os.chdir(directory)
    sys.path[:0] = import_path
    for file, lines in sources.items():  # For tracebacks. A notebook's cell has no file to read.
        linecache.cache[file] = (0, None, lines, file)
    try:
        return pickle.loads(pickled)
    except Exception as error:
        raise RunError(
            f"A worker cannot load the function:\n{user_traceback(error)}\n"
            "Install what it imports on the workers."
        ) from None


def _pickle(function: object, by_value: Iterable[ModuleType]) -> tuple[bytes, Sources]:
    registered = cloudpickle.list_registry_pickle_by_value()
    with contextlib.ExitStack() as stack:
        for module in (module for module in by_value if module.__name__ not in registered):
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        pickler = _Pickler(file := io.BytesIO())
        pickler.dump(function)
    return file.getvalue(), pickler.sources


class _Pickler(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.sources: Sources = {}

    def reducer_override(self, value: Any) -> Any:
        if type(value) is CodeType:  # cloudpickle would drop the file's name from tracebacks.
            linecache.checkcache(value.co_filename)
            self.sources[value.co_filename] = linecache.getlines(value.co_filename)
            return marshal.loads, (marshal.dumps(value),)
        if is_global_generator(value):  # With a copy, every worker would draw the same numbers.
            return _global_generator, ("random" if type(value) is Random else "numpy.random",)
        # Pickle would store only the name of a function under `functools.cache`.
        if type(value) is _CACHED_FUNCTION and is_user_code(
            getattr(value.__wrapped__, "__globals__", vars(functools))
        ):
            return _with_cache, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _global_generator(module: str) -> object:
    return importlib.import_module(module).random.__self__


def _with_cache(function: Callable[..., Any], parameters: dict[str, Any]) -> Callable[..., Any]:
    return functools.lru_cache(**parameters)(function)

"""Load a user's function from `file.py:name`, and tell the user's own code from libraries."""

import functools
import importlib
import importlib.util
import os
import sys
import sysconfig
import traceback
from collections.abc import Callable, Mapping
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import quoted, unknown

_INSTALLED = {"site-packages", "dist-packages"}
_STANDARD = Path(os.path.realpath(sysconfig.get_path("stdlib")))

_loaded_modules: set[str] = set()
"""The user's modules that earlier calls of `load_function` imported."""


def load_function(reference: str, start: Path = Path()) -> Callable[..., Any]:
    """Run a Python file or import a module, and return one of its functions.

    A file is run afresh at each call, as are the user's own modules that it imports. Its folder
    is put on `sys.path`, as a script's is, but its `__name__` is not `"__main__"`.
    `reference` is `"model.py:duel"`, from the folder `start`, or `"package.module:duel"`.
    """
    place, _, name = (part.strip() for part in str(reference).rpartition(":"))
    is_file = place.lower().endswith(".py")
    if not _is_dotted_name(name) or not (is_file or _is_dotted_name(place)):
        raise InputError(
            f"{quoted(reference)} names no function: give a file and a name, as in model.py:duel"
        )
    path = start / os.path.expanduser(place)
    if is_file and not os.path.isfile(path):
        raise InputError(f"there is no file {path}: check the path")
    try:
        found: Any = _run_file(path.resolve()) if is_file else importlib.import_module(place)
    except (Exception, SystemExit) as error:
        raise InputError(f"loading {place} failed:\n{user_traceback(error)}") from None
    for attribute in name.split("."):
        if not hasattr(found, attribute):
            functions = [key for key in dir(found) if callable(getattr(found, key, None))]
            public = [key for key in functions if not key.startswith("_")]
            if not public:
                raise InputError(f"{place} defines no function {attribute}: check the file")
            raise unknown(f"function of {place}", attribute, public)
        found = getattr(found, attribute)
    if not callable(found):
        raise InputError(f"{name} in {place} is of type {type(found).__name__}: name a function")
    return found


def user_traceback(error: BaseException) -> str:
    """Format an exception, without the frames that lead from gamesweep to the user's code."""
    frames = error.__traceback__
    while frames and _is_gamesweep(frames.tb_frame.f_globals):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()


def is_user_code(namespace: Mapping[str, Any]) -> bool:
    """Tell whether a module's globals belong to a script, a notebook or one of the user's files.

    Everything else is a library: Python itself, installed packages, and gamesweep.
    """
    name, file = str(namespace.get("__name__")), namespace.get("__file__")
    if name == "__main__":
        return True
    if _is_gamesweep(namespace):
        return False
    if isinstance(file, str):
        return is_user_path(file)
    if folders := namespace.get("__path__"):  # A package without an __init__.py
        return any(is_user_path(str(folder)) for folder in folders)
    return name not in sys.modules  # Code that was given to `exec`


@functools.cache
def is_user_path(path: str) -> bool:
    """Tell whether a file or folder lies outside Python's own library and installed packages."""
    if _INSTALLED & {*Path(path).parts}:
        return False
    real = Path(os.path.realpath(path))
    homes = _STANDARD, _STANDARD.with_name("DLLs")
    return not _INSTALLED & {*real.parts} and not any(map(real.is_relative_to, homes))


def user_modules() -> dict[str, ModuleType]:
    """Return the imported modules that were read from the user's own Python files, by name."""
    return {
        name: module
        for name, module in sys.modules.copy().items()
        if type(module) is ModuleType
        and module.__name__ == name != "__main__"
        and (vars(module).get("__file__") or ".py").endswith(".py")
        and is_user_code(vars(module))
    }


def _run_file(path: Path) -> ModuleType:
    for name in _loaded_modules:
        sys.modules.pop(name, None)
    _loaded_modules.clear()
    imported_before = set(sys.modules)
    name = path.stem
    while name in imported_before or name in sys.stdlib_module_names:
        name += "_"
    spec: Any = importlib.util.spec_from_loader(name, SourceFileLoader(name, str(path)))
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    sys.path[:] = dict.fromkeys([str(path.parent), *sys.path])
    importlib.invalidate_caches()
    try:
        # An import would trust a cached .pyc, which misses an edit made within the same second.
        exec(compile(path.read_bytes(), str(path), "exec", dont_inherit=True), vars(module))
    finally:
        _loaded_modules.update({name, *user_modules()} - imported_before)
    return module


def _is_gamesweep(namespace: Mapping[str, Any]) -> bool:
    return str(namespace.get("__name__")).partition(".")[0] == "gamesweep"


def _is_dotted_name(text: str) -> bool:
    return all(part.isidentifier() for part in text.split("."))

"""Decide how each of the user's modules travels, and which of its variables travel with it."""

import ast
import contextlib
import enum
import functools
import importlib.machinery
import importlib.util
import sys
import warnings
from collections.abc import Mapping
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from gamesweep.pipeline.functions.identity import codes_in, instructions
from gamesweep.pipeline.functions.loading import is_user_code

CACHED_FUNCTION = type(functools.cache(abs))
_METHODS = (FunctionType, staticmethod, classmethod, property, CACHED_FUNCTION)
_NUMBERS = (bool, int, float, complex)

_sweeping: set[str] = set()
"""The modules whose top level has planned a sweep, which importing them would start again."""


def note_running_modules() -> None:
    """Remember the modules that are part-way through their import, and so have led here."""
    frame: Any = sys._getframe()
    while frame := frame.f_back:
        if frame.f_code.co_name == "<module>":
            _sweeping.add(frame.f_globals.get("__name__"))


def is_imported_file(module: ModuleType) -> bool:
    """Tell whether a module was imported in the ordinary way, and not run as a script or cell."""
    loaders = importlib.machinery.SourceFileLoader, importlib.machinery.NamespaceLoader
    loader = getattr(vars(module).get("__spec__"), "loader", None)
    is_listed = sys.modules.get(module.__name__) is module
    return is_listed and type(loader) in loaders and module.__name__ != "__main__"


def source_of(module: ModuleType) -> str | None:
    """Return a module's source as it is on disk, or None if that cannot be read."""
    file = vars(module).get("__file__")  # A package without `__init__.py` has none.
    with contextlib.suppress(OSError, SyntaxError, ValueError):
        return importlib.util.decode_source(Path(file).read_bytes()) if file else ""
    return None


def compiled(source: str | None) -> CodeType | None:
    """Compile a file or a notebook's cell, or return None if it is missing or has an error."""
    with contextlib.suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        return None if source is None else compile(source, "", "exec", flags, dont_inherit=True)
    return None


def top_level_if_repeatable(module: ModuleType) -> CodeType | None:
    """Compile a module's file, or return None if importing that would not give the module again.

    The file may have been edited since it was imported, may start a sweep, or may need the script.
    """
    namespace, top = vars(module), compiled(source_of(module))
    if not top or module.__name__ in _sweeping or "__main__" in top.co_names:
        return None
    on_disk = list(codes_in(top))
    for value in namespace.values():
        for each in vars(value).values() if isinstance(value, type) else [value]:
            if type(each) is not FunctionType or each.__globals__ is not namespace:
                continue
            code = each.__code__
            if code.co_filename == namespace.get("__file__") and code not in on_disk:
                namesakes = (c for c in on_disk if c.co_qualname == code.co_qualname)
                if instructions(code) not in map(instructions, namesakes):
                    return None
    return top


def variables_of(namespace: Mapping[str, Any]) -> dict[str, Any]:
    """Return a module's variables, without Python's bookkeeping and a notebook's history."""
    shell = namespace["get_ipython"]() if "get_ipython" in namespace else None
    hidden = getattr(shell, "user_ns_hidden", {})
    return {
        name: value
        for name, value in list(namespace.items())
        if name == "__getattr__" or not (name.startswith("__") or name in hidden)
    }


def attributes_of(kind: type) -> dict[str, Any]:
    """Return a class's methods and data, without what Python or a base class keeps there."""

    def is_the_users(name: str, value: Any) -> bool:
        if name.startswith("_") and name.endswith("_"):
            return type(value) is FunctionType and not name.startswith("__annotate")
        is_descriptor = hasattr(type(value), "__get__") and not isinstance(value, _METHODS)
        return not (name == "_abc_impl" or is_descriptor or isinstance(value, kind))

    if isinstance(kind, enum.EnumType):
        return {name: value for name, value in vars(kind).items() if type(value) is FunctionType}
    return {name: value for name, value in vars(kind).items() if is_the_users(name, value)}


def settings_in_library(holder: Any) -> dict[str, Any]:
    """Return what a script may have set in a library's module or in one of its shared objects.

    These are the user's functions and plain public values. A module's lower-case flags and counts
    are left out, since they tend to record what the library has done in this process.
    """
    is_module = isinstance(holder, ModuleType)
    package = (holder.__name__ if is_module else type(holder).__module__).partition(".")[0]
    is_standard = package in sys.stdlib_module_names or package == "gamesweep"

    def is_setting(name: str, value: Any) -> bool:
        if type(value) is FunctionType:
            return value.__globals__.get("__name__") in sys.modules and is_user_code(
                value.__globals__
            )
        if is_standard or name.startswith("_") or type(value) not in (*_NUMBERS, str):
            return False
        return not is_module or name.isupper() or type(value) is float

    return {n: v for n, v in list(getattr(holder, "__dict__", {}).items()) if is_setting(n, v)}

"""Pickle a user's objects so that they arrive in the same modules as on the client.

cloudpickle gives each function a private copy of its globals. Here a function refers to its
module, which exists once on the worker, so that a global variable is one variable.
"""

import contextlib
import decimal
import functools
import importlib
import linecache
import marshal
import operator
import pathlib
import random
import sys
import threading
import weakref
from dataclasses import dataclass, field
from types import CellType, CodeType, FunctionType, ModuleType
from typing import IO, Any

import cloudpickle
import numpy as np

from gamesweep.pipeline.functions.identity import (
    codes_in,
    describe_generator,
    is_global_generator,
    steps_in,
)
from gamesweep.pipeline.functions.loading import is_user_code
from gamesweep.pipeline.functions.shipping import modules, unpacking

_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_LOCKS = {type(threading.Lock()): threading.Lock, type(threading.RLock()): threading.RLock}
_FUNCTION_FIELDS = ("__name__", "__qualname__", "__module__", "__doc__", "__dict__")
_DEFAULTS = ("__defaults__", "__kwdefaults__")


class NeedsCopiesError(BaseException):
    """A user's module cannot be imported again, so all of them must travel as a script does."""


@dataclass
class Found:
    """What pickling has met so far. All passes over one function share it."""

    imports_modules: bool
    """Whether workers import the user's modules, or only get copies of their variables."""
    holders: dict[int, Any] = field(default_factory=dict)
    """The modules, classes and libraries' objects whose variables travel too, by `id`."""
    namespaces: dict[int, "Namespace"] = field(default_factory=dict)
    """The globals of the user's functions, by `id`."""
    top_levels: dict[str, CodeType] = field(default_factory=dict)
    """The compiled source of each module that workers import."""
    stand_ins: dict[int, tuple[Any, Any]] = field(default_factory=dict)
    """For each object that cannot be pickled, by `id`: the object, and how a worker finds its."""
    generators: dict[int, Any] = field(default_factory=dict)
    compiled: dict[str, str] = field(default_factory=dict)
    """The options and fixed signatures of each Numba function, by its name."""
    codes: set[CodeType] = field(default_factory=set)
    words: set[str] = field(default_factory=set)
    """The names and strings in the user's code, and the strings and paths in its globals."""
    libraries: set[str] = field(default_factory=set)
    lines: dict[str, list[str]] = field(default_factory=dict)
    """The source of each file or notebook cell, for tracebacks on the workers."""
    _exports: dict[str, dict[int, tuple[str, str]]] = field(default_factory=dict)

    def hold(self, holder: Any) -> None:
        self.holders.setdefault(id(holder), holder)

    def is_imported(self, module: Any) -> bool:
        """Tell whether workers import one of the user's modules from its source."""
        if not (self.imports_modules and module and modules.is_imported_file(module)):
            return False
        if module.__name__ not in self.top_levels:
            if not (top := modules.top_level_if_repeatable(module)):
                raise NeedsCopiesError
            self.top_levels[module.__name__] = top
            self.is_imported(sys.modules.get(module.__name__.rpartition(".")[0]))
        return True

    def namespace(self, variables: dict[str, Any]) -> "Namespace":
        return self.namespaces.setdefault(id(variables), Namespace(variables))

    def exported_as(self, value: object) -> tuple[str, str] | None:
        """Return where a library keeps an instance of its own class, as `mpmath` does `mp`."""
        package = str(type(value).__module__).partition(".")[0]
        if package not in self._exports:
            self._exports[package] = {
                id(each): (name, variable)
                for name, module in sorted(sys.modules.copy().items(), reverse=True)
                if name.partition(".")[0] == package and isinstance(module, ModuleType)
                if package != "builtins" and not is_user_code(vars(module))
                for variable, each in list(vars(module).items())
                if not variable.startswith("_")
            }
        return self._exports[package].get(id(value))


@dataclass(eq=False)
class Namespace:
    """The globals of a user's module, script or notebook. It is pickled as a module."""

    variables: dict[str, Any]

    @property
    def module(self) -> ModuleType | None:
        """The module that `sys.modules` has for these variables, if it has one."""
        module = sys.modules.get(str(self.variables.get("__name__")))
        return module if getattr(module, "__dict__", None) is self.variables else None


class Call:
    """A value that is computed when it is unpickled."""

    def __init__(self, function: Any, *arguments: Any) -> None:
        self._recipe = function, arguments

    def __reduce__(self) -> Any:
        return self._recipe


class Pickler(cloudpickle.Pickler):
    def __init__(self, file: IO[bytes], found: Found, **options: Any) -> None:
        super().__init__(file, protocol=5, **options)
        self._found = found

    def reducer_override(self, value: Any) -> Any:
        kind, found = type(value), self._found
        if id(value) in found.stand_ins:
            return found.stand_ins[id(value)][1]
        if kind is FunctionType:
            return self._function(value)
        if kind is CodeType:  # cloudpickle would drop the file's name from tracebacks.
            return marshal.loads, (marshal.dumps(value),)
        if kind is CellType:  # Closures that share a variable go on sharing it.
            with contextlib.suppress(ValueError):
                return CellType, (), (value.cell_contents,), None, None, unpacking.fill
            return CellType, ()
        if kind is Namespace:
            return self._namespace(value)
        if issubclass(kind, ModuleType):
            return self._module(value)
        if issubclass(kind, type):
            return self._class(value)
        return self._instance(value)

    def _function(self, function: FunctionType) -> Any:
        found, code, variables = self._found, function.__code__, function.__globals__
        home = sys.modules.get(function.__module__)
        if home and not is_user_code(vars(home)) and _is_named(function, home):
            self._library(home)
            return NotImplemented
        namespace, named = found.namespace(variables), {}
        if is_user_code(variables) or not namespace.module:
            named = self._read_code(code, namespace)
        fields = {name: getattr(function, name) for name in (*_FUNCTION_FIELDS, *_DEFAULTS)}
        with contextlib.suppress(NameError):  # They may name what only a type checker imports.
            fields["__annotations__"] = function.__annotations__
        arguments = code, namespace, function.__closure__
        return unpacking.new_function, arguments, (fields, named), None, None, unpacking.complete

    def _read_code(self, code: CodeType, namespace: Namespace) -> dict[str, Any]:
        """Note what a user's function mentions. Return its globals that must travel with it."""
        found, codes = self._found, list(codes_in(code))
        if code.co_filename not in found.lines:
            linecache.checkcache(code.co_filename)
            found.lines[code.co_filename] = linecache.getlines(code.co_filename)
        found.codes.add(code)
        steps = steps_in(code)
        read = {s.argval for s in steps if s.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
        names = {name for each in codes for name in each.co_names}
        found.words |= names | {c for each in codes for c in each.co_consts if type(c) is str}
        found.libraries |= {s.argval.partition(".")[0] for s in steps if s.opname == "IMPORT_NAME"}
        held = [namespace.variables.get(name) for name in read]
        found.words |= {str(each) for each in held if issubclass(type(each), str | pathlib.Path)}
        looks_up = read & {"globals", "eval", "exec"} or {"sys", "modules"} <= names
        if looks_up or "__main__" in names or found.is_imported(namespace.module):
            found.hold(namespace)
        if found.is_imported(namespace.module):
            return {}
        variables = namespace.variables
        # After `import scipy.stats`, the variable is `scipy`, which alone would lack `stats`.
        for module in (variables[n] for n in read if type(variables.get(n)) is ModuleType):
            self._hold_submodules(module, names)
        return {name: variables[name] for name in sorted(read & variables.keys())}

    def _hold_submodules(self, module: ModuleType, names: set[str]) -> None:
        for name in sorted(names):
            if submodule := sys.modules.get(f"{module.__name__}.{name}"):
                self._module(submodule)
                self._hold_submodules(submodule, names)

    def _namespace(self, namespace: Namespace) -> Any:
        module, variables = namespace.module, namespace.variables
        if module and (not is_user_code(variables) or self._found.is_imported(module)):
            return importlib.import_module, (module.__name__,)
        known = ("__name__", "__file__", "__package__")
        fields = {name: variables[name] for name in known if name in variables}
        fields |= {"__path__": list(variables["__path__"])} if "__path__" in variables else {}
        return unpacking.new_module, (fields, module is not None)

    def _module(self, module: ModuleType) -> Any:
        if not is_user_code(vars(module)) and module.__name__ in sys.modules:
            self._library(module)
            return importlib.import_module, (module.__name__,)
        self._found.hold(namespace := self._found.namespace(vars(module)))
        return operator.getitem, ((namespace,), 0)

    def _library(self, module: ModuleType) -> None:
        self._found.libraries.add(module.__name__.partition(".")[0])
        self._found.hold(module)

    def _class(self, kind: type) -> Any:
        found, home = self._found, sys.modules.get(kind.__module__)
        if not home or not _is_named(kind, home):
            return super().reducer_override(kind)
        if not is_user_code(vars(home)):
            found.libraries.add(home.__name__.partition(".")[0])
            return super().reducer_override(kind)
        outermost = kind.__qualname__.partition(".")[0]
        if found.is_imported(home) and outermost in found.top_levels[home.__name__].co_names:
            found.hold(found.namespace(vars(home)))
            found.hold(kind)
            return NotImplemented
        if home.__name__ in ("__main__", *cloudpickle.list_registry_pickle_by_value()):
            return super().reducer_override(kind)
        cloudpickle.register_pickle_by_value(home)
        try:
            return super().reducer_override(kind)
        finally:
            cloudpickle.unregister_pickle_by_value(home)

    def _instance(self, value: Any) -> Any:
        kind, found = type(value), self._found
        if kind in _LOCKS:
            return _LOCKS[kind], ()
        if kind is weakref.WeakKeyDictionary:  # As in `functools.singledispatch`.
            return kind, (dict(value),)
        if kind is decimal.Context and value is decimal.getcontext():
            return decimal.getcontext, ()
        if kind is modules.CACHED_FUNCTION:
            home = sys.modules.get(value.__module__)
            if not (home and not is_user_code(vars(home)) and _is_named(value, home)):
                cache = functools.partial(functools.lru_cache, **value.cache_parameters())
                return operator.call, (Call(cache), value.__wrapped__)
        if issubclass(kind, _GENERATORS) and kind is not random.SystemRandom:
            if is_global_generator(value):
                name = "random" if kind is random.Random else "numpy.random"
                found.words.add("random")
                return operator.attrgetter("random.__self__"), (sys.modules[name],)
            found.generators.setdefault(id(value), (value, describe_generator(value)))
        if kind is getattr(sys.modules.get("torch"), "Generator", None):
            found.generators.setdefault(id(value), (value, str(value.initial_seed())))
        if hasattr(kind, "disable_compile"):  # One of Numba's functions
            fixed = [] if getattr(value, "_can_compile", True) else value.nopython_signatures
            found.compiled[value.__name__] = repr((sorted(value.targetoptions.items()), fixed))
        elif place := found.exported_as(value):
            found.hold(value)
            library = Call(importlib.import_module, place[0])
            return unpacking.stand_in, (library, place[1:], kind.__name__)
        return NotImplemented


def _is_named(value: Any, module: ModuleType) -> bool:
    """Tell whether a function or class is what its module has under its name."""
    try:
        return operator.attrgetter(value.__qualname__)(module) is value
    except AttributeError:
        return False

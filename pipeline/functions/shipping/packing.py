"""Find everything that a user's function can reach, and pack it into bytes for the workers."""

import contextlib
import functools
import importlib.metadata
import io
import os
import pickle
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from gamesweep.pipeline.functions.identity import instructions
from gamesweep.pipeline.functions.loading import is_user_code, is_user_path, user_modules
from gamesweep.pipeline.functions.shipping import modules, unpacking
from gamesweep.pipeline.functions.shipping.pickler import (
    Call,
    Found,
    Namespace,
    NeedsCopiesError,
    Pickler,
)
from gamesweep.pipeline.functions.shipping.script import Script
from gamesweep.pipeline.functions.shipping.settings import read_settings
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.identity import digest

_DEEPEST = 8
_BY_NAME = {"import_module", "__import__", "modules"}
_LOOKUPS = {"globals", "eval", "exec", *_BY_NAME}
_DRAWS = {"random", "default_rng", "rvs"}
_PLAIN = (type(None), bool, int, float, str)


class Packed(NamedTuple):
    content: bytes
    facts: Mapping[str, str]
    """What the results may depend on that `function_identity` does not see, such as versions."""
    may_draw: bool
    """Whether the code seems to draw random numbers."""


def pack(function: Callable[..., Any]) -> Packed:
    """Pack a function with the user's modules, and with this process's folder and settings."""
    modules.note_running_modules()
    try:
        return _Packer(function, imports_modules=True).pack()
    except NeedsCopiesError:
        return _Packer(function, imports_modules=False).pack()


class _Packer:
    def __init__(self, function: Callable[..., Any], imports_modules: bool) -> None:
        self._function = function
        self._found = Found(imports_modules)
        self._variables: dict[int, dict[str, Any]] = {}
        """What is sent of each of `Found.holders`, by its `id`."""

    def pack(self) -> Packed:
        found = self._found
        fault = self._fault(self._function)
        self._swept = set(found.codes)
        if fault:
            # What cannot be pickled may be a module's variable, which the worker's import makes.
            self._hold(user_modules().values())
            self._follow()
            if fault := self._fault(self._function):
                raise InputError(
                    f"The function cannot be sent to the workers: {fault}. Make that object inside "
                    "the function, or at the top of a module that your script imports."
                )
        self._follow()
        imports = sorted({*found.top_levels, *self._imported_by_scripts()}, key=self._import_order)
        variables = [(found.holders[key], each) for key, each in self._variables.items()]
        generators = list(found.generators.values())
        Pickler(file := io.BytesIO(), found).dump((self._function, variables, generators))
        settings = read_settings(found.words)
        Pickler(pickled_settings := io.BytesIO(), Found(False)).dump(settings)
        parcel = unpacking.Parcel(
            python=unpacking.PYTHON,
            packed_at=time.time_ns(),
            directory=os.getcwd(),
            import_path=list(filter(is_user_path, map(os.path.abspath, sys.path))),
            sources=dict(self._sources()),
            lines=found.lines,
            imports=imports,
            libraries=found.libraries,
            named_files=sorted(w for w in found.words if w[-3:] != ".py" and os.path.isfile(w)),
            settings=pickled_settings.getvalue(),
            objects=file.getvalue(),
        )
        may_draw = bool(generators or _DRAWS & (found.words | found.libraries))
        return Packed(pickle.dumps(parcel), dict(self._facts(settings)), may_draw)

    def _follow(self) -> None:
        """Try the variables of each module and class that has been met, until none is new."""
        found = self._found
        while True:
            # A function may import a module in its body, even by a name that it computes.
            self._hold(
                module
                for name, module in user_modules().items()
                if found.words & _BY_NAME or found.words & {name, name.rpartition(".")[2]}
            )
            if not (new := [key for key in found.holders if key not in self._variables]):
                return
            for key in new:
                self._variables[key] = self._variables_of(holder := found.holders[key])
                self._fault(holder)
                for name, value in self._variables[key].items():
                    self._find_stand_ins(value, holder, [name])

    def _hold(self, held: Any) -> None:
        for module in held:
            self._found.hold(self._found.namespace(vars(module)))

    def _variables_of(self, holder: Any) -> dict[str, Any]:
        if isinstance(holder, Namespace):
            return modules.variables_of(holder.variables)
        is_class = isinstance(holder, type)
        return modules.attributes_of(holder) if is_class else modules.settings_in_library(holder)

    def _fault(self, value: object) -> Exception | None:
        """Try to pickle an object, without copying arrays. Return the error, if there is one."""
        if type(value) in _PLAIN:
            return None
        try:
            with open(os.devnull, "wb") as nowhere:
                Pickler(nowhere, self._found, buffer_callback=lambda buffer: None).dump(value)
        except Exception as error:
            return error
        return None

    def _find_stand_ins(self, value: Any, holder: Any, path: list[Any]) -> None:
        """Let the worker's own objects stand for the parts of a variable that cannot be pickled.

        `path` leads from the module or class `holder` to `value`, by names and keys.
        """
        if not self._fault(value):
            return
        for key, part in _parts(value) if len(path) < _DEEPEST else ():
            self._find_stand_ins(part, holder, [*path, key])
        if self._fault(value):
            is_changed = self._script.may_have_changed([s for s in path if isinstance(s, str)])
            arguments = holder, path, type(value).__name__, is_changed
            self._found.stand_ins[id(value)] = value, (unpacking.stand_in, arguments)
            if len(path) == 1 and self._fault(value):  # Pickle cannot substitute a list or a dict.
                self._variables[id(holder)][path[0]] = Call(unpacking.stand_in, *arguments)

    @functools.cached_property
    def _script(self) -> Script:
        return Script(self._swept)

    def _imported_by_scripts(self) -> Iterator[str]:
        """Yield the other modules that a script imports, which may register things in libraries."""
        found, theirs = self._found, user_modules()
        for namespace in list(found.namespaces.values()):
            for value in namespace.variables.values() if is_user_code(namespace.variables) else ():
                is_defined = isinstance(value, FunctionType | type)
                module = theirs.get(value.__module__) if is_defined else value
                if type(module) is ModuleType and theirs.get(module.__name__) is module:
                    with contextlib.suppress(NeedsCopiesError):
                        yield from [module.__name__] * found.is_imported(module)

    def _import_order(self, name: str) -> int:
        return list(sys.modules).index(name)

    def _sources(self) -> Iterator[tuple[str, unpacking.Source]]:
        """Yield the source of all the user's modules, which import each other."""
        for name, module in user_modules().items():
            if modules.is_imported_file(module) and (text := modules.source_of(module)) is not None:
                file, path = (vars(module).get(key) for key in ("__file__", "__path__"))
                yield name, unpacking.Source(text, file, None if path is None else list(path))

    def _facts(self, settings: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
        found = self._found
        for name in sorted(found.libraries - sys.stdlib_module_names - user_modules().keys()):
            if version := _version(name):
                yield f"the version of {name}", version
        reads_arguments = found.words & {"argv", "parse_args", "parse_known_args"}
        for name, value in settings.items():
            if name != "the filters of warnings" and (name != "sys.argv" or reads_arguments):
                # So few digits tell that a password has changed, but not what it is.
                yield name.replace("$", "the environment variable "), "#" + digest(value)[:4]
        for name, options in found.compiled.items():
            yield f"the Numba signature or options of {name}", "#" + digest(options)
        for key, variables in self._variables.items():
            holder = found.holders[key]
            if isinstance(holder, ModuleType) or (
                isinstance(holder, Namespace) and found.words & _LOOKUPS
            ):
                name = vars(holder).get("variables", vars(holder)).get("__name__")
                seen = [
                    (each, instructions(value.__code__) if type(value) is FunctionType else value)
                    for each, value in sorted(variables.items())
                    if type(value) in (*_PLAIN, FunctionType)
                ]
                yield from [(f"a variable or function of {name}", "#" + digest(seen))] * bool(seen)


def _parts(value: Any) -> Iterator[tuple[Any, Any]]:
    """Yield the items of a container, and the attributes of an instance of a user's class."""
    if isinstance(value, dict | list | tuple):
        for key, item in list(value.items() if isinstance(value, dict) else enumerate(value)):
            yield (key,), item
    home = sys.modules.get(type(value).__module__)
    if home and (is_user_code(vars(home)) or home.__name__ == "types"):
        yield from list(getattr(value, "__dict__", {}).items())


def _version(package: str) -> str | None:
    if isinstance(loaded := vars(sys.modules.get(package, os)).get("__version__"), str):
        return loaded
    with contextlib.suppress(importlib.metadata.PackageNotFoundError, ValueError):
        return importlib.metadata.version(package)
    return None

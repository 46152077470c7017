"""Compute digests of everything that decides what a user's function returns.

The walk starts at the function and follows what its code refers to: defaults, closure variables,
globals, and the functions, classes and modules in the user's own files. Each named thing gets its
own digest, so that a refusal can say what changed:

    RATE = 0.5
    def helper(x): return RATE * x
    def duel(a, b): return helper(a) - b

    {"the function": "3fa0...", "helper": "91c2...", "RATE": "07be...", "Python's version": "3.11"}

Code is compared by its bytecode, which is what runs even if the file has been edited since.
Comments, docstrings, line numbers and the file's name are left out. A library's functions and
classes are known by name only.
"""

import bisect
import copyreg
import dis
import enum
import functools
import gc
import hashlib
import importlib
import importlib.util
import random
import sys
from collections.abc import Callable, Hashable, Iterator, MappingView
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import numpy as np

from gamesweep.pipeline.functions.loading import is_user_code
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.identity import digest

ROOT = "the function"
"""The key of the swept function's digest. It is not the function's name, so renaming is safe."""
PYTHON = "Python's version"
"""The key for Python's version among the digests, since bytecode differs between versions."""

GENERATOR = "a random generator"
"""The key added to the digests if the function uses a random generator that was made outside it."""

Uses = dict[str, Any]
"""The variables and attributes that code reads, nested: `m.f(x)` gives `{"m": {"f": {...}}}`."""

_WHOLE = ""
_SCALARS = {type(None), bool, int, float, complex, str, bytes, type(...), range}
_GLOBAL_DRAWS: tuple[Any, ...] = (random.random, np.random.random)
_CLASS_CACHES = ("_abc_impl", "_value2member_map_", "__annotate__", "__annotate_func__")


def function_identity(function: Callable[..., Any]) -> dict[str, str]:
    """Return a digest for a callable, and for each thing that it uses in the user's own code.

    They are the same in every process that runs the same code.
    """
    walk = _Walk(function)
    try:
        description = walk.describe(function)
    except RecursionError:
        raise InputError(
            "The function uses data that is nested too deep to be compared between runs. "
            "Give a version, which then stands for the function."
        ) from None
    return {ROOT: digest(description), **walk.digests, PYTHON: "{}.{}".format(*sys.version_info)}


def version_of(identity: dict[str, str]) -> str:
    return f"code-{digest(sorted(identity.items()))}"


class _Walk:
    """Turns objects into descriptions: plain data whose `repr` is the same in every process."""

    def __init__(self, root: object) -> None:
        self.digests: dict[str, str] = {}
        self._root = root
        self._labels: dict[Hashable, str] = {}
        self._described: dict[int, tuple[object, str]] = {}
        """Each object seen and its digest, by `id`. Holding the object stops its id's reuse."""

    def describe(self, value: Any) -> object:
        if type(value) in _SCALARS:
            return value
        if isinstance(value, FunctionType | type) and self._is_followed(value):
            label = ROOT if value is self._root else value.__qualname__
            contents: Any = self._class if isinstance(value, type) else self._function
            return self._named(value, label, lambda: contents(value))
        if id(value) not in self._described:
            self._described[id(value)] = value, "a container of this object"
            self._described[id(value)] = value, digest(self._contents(value))
        return ("object", self._described[id(value)][1])

    def _is_followed(self, value: FunctionType | type) -> bool:
        if isinstance(value, FunctionType):
            return value is self._root or is_user_code(value.__globals__)
        module = sys.modules.get(value.__module__)
        is_python_class = any(isinstance(each, FunctionType) for each in vars(value).values())
        return is_user_code(vars(module)) if module else is_python_class

    def _named(self, key: Hashable, name: str, contents: Callable[[], object]) -> object:
        """Store the digest of `contents()` under a unique label, and return a reference to it."""
        if key not in self._labels:
            label, count = name, 1
            while label in self.digests:
                label = f"{name} ({(count := count + 1)})"
            self._labels[key], self.digests[label] = label, ""
            self.digests[label] = digest(contents())
        return ("named", self._labels[key])

    def _variable(self, owner: object, name: str, value: Any, uses: Uses) -> object:
        """Describe a global or closure variable for hashing; of a module, only the names used."""
        # Any other use, such as `helpers.__dict__` or `f(helpers)`, may reach all of the module.
        by_name = isinstance(value, ModuleType) and uses.keys() <= vars(value).keys()
        if by_name and is_user_code(vars(value)):
            return self._file(value, only_if_compiled=True), self._variables(vars(value), uses)
        if isinstance(value, FunctionType | type | ModuleType):
            return self.describe(value)
        return self._named((id(owner), name), name, lambda: self.describe(value))

    def _variables(self, namespace: dict[str, Any], uses: Uses) -> object:
        names = sorted(uses.keys() & namespace.keys())
        return [(n, self._variable(namespace, n, namespace[n], uses[n])) for n in names]

    def _function(self, function: FunctionType) -> object:
        code, namespace = function.__code__, function.__globals__
        # A library's function, which is followed only if it is the swept one, ends the walk.
        steps = steps_in(code) if is_user_code(namespace) else []
        global_uses = _uses(steps, ("LOAD_GLOBAL", "LOAD_NAME"))
        closure_uses = _uses(steps, ("LOAD_DEREF",))
        return (
            instructions(code),
            self.describe((function.__defaults__, function.__kwdefaults__, vars(function))),
            [
                self._variable(function, name, value, closure_uses.get(name, {}))
                for name, value in _closure(function)
            ],
            self._variables(namespace, global_uses),
            [
                (self._file(module, only_if_compiled=False), self.describe(module))
                for module in _imported_inside(steps, namespace.get("__package__"))
            ],
        )

    def _class(self, kind: type) -> object:
        attributes = {
            name: value
            for name, value in sorted(vars(kind).items())
            if name not in _CLASS_CACHES
            # The other special attributes are bookkeeping, which may hold lines and addresses.
            and (
                not name.startswith("__")
                or name == "__pydantic_fields__"
                or isinstance(value, classmethod | property | functools.partialmethod)
                or callable(value)
            )
        }
        metaclass = [type(kind)] if self._is_followed(type(kind)) else []
        return self.describe(((*kind.__bases__, *metaclass), attributes))

    def _module(self, module: ModuleType) -> object:
        """Describe a module for hashing: a library by its name, a user's by all it defines."""
        if not is_user_code(vars(module)):
            return ("module", _recorded_name(module.__name__))
        names = [name for name in vars(module) if not name.startswith("__")]
        everything = {name: {_WHOLE: True} for name in (*names, "__getattr__")}
        return self._file(module, only_if_compiled=True), self._variables(vars(module), everything)

    def _file(self, module: ModuleType, only_if_compiled: bool) -> object:
        """Hash a module's file, which workers read from disk, and return a reference to it."""
        file = vars(module).get("__file__")
        if not file or (only_if_compiled and file.endswith(".py")):
            return None
        return self._named(file, Path(file).name, lambda: Path(file).read_bytes().splitlines())

    def _contents(self, value: Any) -> object:
        kind = type(value)
        if kind in (list, tuple):
            plain = set(map(type, value)) <= _SCALARS
            return value if plain else (kind.__name__, [self.describe(item) for item in value])
        if isinstance(value, set | frozenset):  # Their order changes from process to process.
            return self.describe(kind), sorted(repr(self.describe(item)) for item in value)
        if kind in (dict, MappingProxyType):
            return "dict", self.describe(list(value)), self.describe(list(value.values()))
        if isinstance(value, ModuleType):
            return self._module(value)
        if isinstance(value, type):
            return _recorded_name(value.__module__), value.__qualname__
        if isinstance(value, FunctionType):
            return self._library_function(value)
        if isinstance(value, np.random.Generator | np.random.RandomState | random.Random):
            return self._generator(value)
        if kind is np.ndarray:
            is_plain = not value.dtype.hasobject
            content = hashlib.sha256(value.tobytes()).hexdigest() if is_plain else value.tolist()
            return str(value.dtype), value.shape, self.describe(content)
        return self.describe(self._ingredients(value))

    def _generator(self, generator: Any) -> object:
        """Describe a random generator by its seed, if known: its state changes with use."""
        if is_global_generator(generator) or isinstance(generator, random.SystemRandom):
            return "seeded by the system"
        self.digests[GENERATOR] = "copied to each worker"  # Stored checksums hold this text.
        seeds = getattr(getattr(generator, "bit_generator", None), "seed_seq", None)
        if not isinstance(seeds, np.random.SeedSequence):
            return self.describe(self._ingredients(generator))
        is_from_system = isinstance(seeds.entropy, int) and seeds.entropy >= 2**64
        seed = None if is_from_system else seeds.entropy
        return self.describe((type(generator.bit_generator), seed, seeds.spawn_key))

    def _library_function(self, function: FunctionType) -> object:
        """Describe a library's function for hashing: its name, and what it wraps or captures."""
        name = _recorded_name(function.__globals__.get("__name__")), function.__code__.co_qualname
        held = [value for _, value in _closure(function)]
        if wrapped := vars(function).get("__wrapped__"):  # Other state may be a cache.
            settings = [value for value in held if type(value) in (*_SCALARS, tuple)]
            held = [wrapped, vars(function).get("registry"), *settings]  # See singledispatch.
        return name, self.describe(held)

    def _ingredients(self, value: Any) -> object:
        """Return what an object is made of: for most objects, what pickle would store."""
        kind = type(value)
        if isinstance(value, MethodType):
            return value.__func__, value.__self__
        if isinstance(value, property):
            return value.fget, value.fset
        if isinstance(value, functools.cached_property):
            return value.func
        if issubclass(kind, MappingView):
            return kind, list(value)
        if isinstance(value, np.ufunc):  # Only the garbage collector sees what `frompyfunc` wraps.
            return value.__name__, list(filter(callable, gc.get_referents(value)))
        if kind.__module__ == "torch.storage":  # A tensor's numbers, whose pickle holds an address
            storage = getattr(value, "_untyped_storage", value).cpu()
            return sys.modules["torch"].ByteTensor(storage).numpy()
        if isinstance(value, enum.Enum):
            return kind, value.name, value.value
        if isinstance(value, staticmethod | classmethod):
            return kind, value.__func__
        # Such as functools.cache and numba.njit, whose own state changes with use.
        is_wrapper = "__wrapped__" in getattr(value, "__dict__", ())
        if is_wrapper and not (self._is_followed(kind) or isinstance(value, functools.partial)):
            return kind, value.__wrapped__
        try:
            reducer = copyreg.dispatch_table.get(kind)
            recipe = reducer(value) if reducer else value.__reduce_ex__(4)
        except Exception:  # A lock, an open file or a connection has no contents to compare.
            return kind
        if isinstance(recipe, str):
            return _recorded_name(getattr(value, "__module__", None)), recipe
        return [list(item) if isinstance(item, Iterator) else item for item in recipe]


def describe_generator(generator: object) -> str:
    """Return a checksum of a random generator's seed, or of its state if the seed is unknown."""
    return digest(_Walk(None).describe(generator))


def is_global_generator(value: object) -> bool:
    """Tell whether this is the generator behind the functions of `random` or `numpy.random`."""
    return any(value is draw.__self__ for draw in _GLOBAL_DRAWS)


def _recorded_name(module: Any) -> Any:
    """Return a module's name as folders record it, such as `solvers.truel` for our own."""
    is_inner = str(module).startswith(("gamesweep.pipeline", "gamesweep.solvers"))
    return module.removeprefix("gamesweep.") if is_inner else module


def _closure(function: FunctionType) -> Iterator[tuple[str, Any]]:
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            yield name, cell.cell_contents
        except ValueError:  # The variable has not been assigned.
            continue


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """Yield a code object, and those of all the functions and classes inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def steps_in(code: CodeType) -> list[dis.Instruction]:
    """Return the instructions of some code, and of the functions and classes inside it."""
    steps = (step for each in codes_in(code) for step in dis.get_instructions(each))
    return [step for step in steps if step.opname != "EXTENDED_ARG"]


def _uses(steps: list[dis.Instruction], loads: tuple[str, ...]) -> Uses:
    """Return the variables that bytecode reads by the opcodes `loads`, with their attributes."""
    uses: Uses = {}
    current = None
    for step in steps:
        if current is not None and step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            current = current.setdefault(step.argval, {})
            continue
        if current is not None:
            current[_WHOLE] = True
        current = uses.setdefault(step.argval, {}) if step.opname in loads else None
    return uses


def instructions(code: CodeType) -> object:
    """Describe bytecode by what it does, without the padding that depends on line breaks."""
    bytecode: Any = dis.Bytecode(code)
    steps = [step for step in bytecode if step.opname not in ("NOP", "EXTENDED_ARG")]
    position = functools.partial(bisect.bisect_left, [step.offset for step in steps])
    arguments = code.co_argcount + code.co_kwonlyargcount

    def operand(step: dis.Instruction) -> object:
        value = code.co_consts[step.arg or 0] if step.opcode in dis.hasconst else step.argval
        if isinstance(value, CodeType):
            return instructions(value)
        return sorted(map(repr, value)) if isinstance(value, frozenset) else value

    return (
        code.co_varnames[:arguments],
        [
            (step.opname, position(step.argval) if step.opcode in dis.hasjrel else operand(step))
            for step in steps
        ],
        [tuple(map(position, entry[:3])) for entry in bytecode.exception_entries],
    )


def _imported_inside(steps: list[dis.Instruction], package: str | None) -> Iterator[ModuleType]:
    """Import and yield the user's modules that `import` statements in a function's body name."""
    for level, names, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname != "IMPORT_NAME":
            continue
        try:
            name = importlib.util.resolve_name("." * level.argval + step.argval, package)
            spec = importlib.util.find_spec(name.partition(".")[0])
            if not spec or spec.origin in ("built-in", "frozen"):
                continue
            places = [spec.origin] if spec.origin else list(spec.submodule_search_locations or ())
            if any(is_user_code({"__name__": name, "__file__": place}) for place in places):
                __import__(name, fromlist=names.argval or ())
                submodules = (f"{name}.{each}" for each in names.argval or ())
                yield from (sys.modules[n] for n in (name, *submodules) if n in sys.modules)
        except (ImportError, ValueError):  # The function will meet the same error, or handle it.
            continue

"""Compile numerical functions (*kernels*) with Numba, and cache their machine code on disk.

Numba's own cache notices an edit to a kernel's file, but not to a function that it calls in
another file. It also numbers its files in an index that two machines can write at once, and it runs
whatever it reads. This cache names each file after everything that went into it, including the
processor, and stores a checksum in it. A file that is missing, damaged or cannot be written costs
one compilation and nothing else.
"""

import contextlib
import gc
import importlib
import itertools
import os
import pickle
import re
import sys
import threading
import time
import uuid
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba import types
from numba.core import caching, codegen, compiler, registry, runtime, serialize

from gamesweep.solvers import compiling
from gamesweep.solvers.identity import digest, module_digest

F = TypeVar("F", bound=Callable[..., Any])

_NEWEST_TESTED = (0, 68)
_CONFIG: Any = numba.config
_DISPATCHER: Any = registry.CPUDispatcher
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_ROOT = Path(_CONFIG.CACHE_DIR or platformdirs.user_cache_dir(), "gamesweep")
_CACHED_FILE = re.compile(r"[0-9a-f]{16}/(.*solvers\..+-[0-9a-f]{16}(\.lock)?|[0-9a-f]{32})")
_INTERPRETED_SECONDS, _INTERPRETED_BYTES = 2.0, 2**20
_UNUSED_SECONDS = 30 * 24 * 3600


def kernel(function: F) -> F:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    if _CONFIG.DISABLE_JIT:
        return function
    compiled = _Kernel(function, targetoptions={**_OPTIONS, "nopython": True})
    compiled._cache = _Cache(function.__module__, function.__name__)
    return cast(F, compiled)


def interpretable(compiled: F) -> F:
    """Let a kernel that is not compiled yet do a small job as plain Python, which is quicker.

    Put this above `@kernel`, and only if Python gives the very same bits.
    """
    cast(Any, compiled).is_interpretable = numba.version_info.short <= _NEWEST_TESTED
    return compiled


def helper(function: F) -> F:
    """Compile a function that only kernels call, and that allocates no array.

    It is inlined, and counts no references to the arrays that it is given.
    """
    return _linked(function, inlined=True)


def subroutine(function: F) -> F:
    """Compile a function as `helper` does, but without inlining, which is slow for a large one."""
    return _linked(function, inlined=False)


def _linked(function: F, inlined: bool) -> F:
    """Compile a function only as far as LLVM's unoptimised form, for a kernel to link.

    Numba would optimise each function, and make machine code of it, together with all that it
    calls. Helpers nest six deep, so most of the wait would be for code that never runs. This uses
    Numba's internals, so a Numba newer than the tested one compiles in its ordinary way.
    """
    options = {**_OPTIONS, "no_cpython_wrapper": True, "_nrt": False, "forceinline": inlined}
    if _CONFIG.DISABLE_JIT or numba.version_info.short > _NEWEST_TESTED:
        return cast(F, numba.njit(**options)(function))
    options["nopython"] = True
    return cast(F, _Dispatcher(function, targetoptions=options, pipeline_class=_Compiler))


class _Library(codegen.JITCodeLibrary):
    def add_ir_module(self, module: Any) -> None:
        """Stop LLVM from unrolling a helper's short loops, which costs speed and compile time."""
        for function in module.functions:
            if function.blocks:
                function.attributes.add("optsize")
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """Link in all that this helper calls, once for a kernel and not at each level of calls."""
        alone = codegen.JITCodeLibrary._get_module_for_linking
        module, callees = alone(self).clone(), list(dict.fromkeys(self._linking_libraries))
        for callee in callees:  # The list grows, so each comes after one of its callers.
            module.link_in(alone(callee), preserve=True)
            if isinstance(callee, _Library):
                callees += [x for x in dict.fromkeys(callee._linking_libraries) if x not in callees]
        return module


class _Compiler(compiler.Compiler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.library = _Library(self.state.targetctx.codegen(), "helper")
        self.state.flags.no_compile = True


class _Kernel(_DISPATCHER):
    is_interpretable = False

    def _compile_for_args(self, *arguments: Any) -> Callable[..., Any]:
        """Return what to call with arguments of types that this process has no machine code for."""
        if _interpreter.deadline:  # Another kernel is being interpreted, and calls this one.
            return self.py_func
        file = self._cache.file(tuple(map(self.typeof_pyval, arguments)), self.targetctx.codegen())
        if not file.exists():
            if self.is_interpretable and compiling.may_interpret() and _interpreter.fits(arguments):
                return self._interpret_or_compile
            with compiling.waiting(file.with_name(f"{file.name}.lock")), _no_collection():
                return super()._compile_for_args(*arguments)
        return super()._compile_for_args(*arguments)

    def _interpret_or_compile(self, *arguments: Any) -> Any:
        arrays = [(array, array.copy()) for array in _arrays_in(arguments) if array.flags.writeable]
        with contextlib.suppress(Exception):  # Its time is up, or it meets what only compiles.
            return _interpreter.run(self.py_func, arguments)
        for array, original in arrays:
            array[...] = original
        return self(*arguments)


@contextlib.contextmanager
def _no_collection() -> Iterator[None]:
    """Pause the garbage collector, which would scan the compiler's objects again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class _Interpreter(threading.local):
    """Runs kernels as Python, until a process has spent so long on it that compiling is better."""

    seconds_left = _INTERPRETED_SECONDS
    """Shared by all threads. The time decides only how an answer is computed, and not which."""
    deadline = 0.0

    def fits(self, arguments: tuple[Any, ...]) -> bool:
        size = sum(array.nbytes for array in _arrays_in(arguments))
        return _Interpreter.seconds_left > 0 and size <= _INTERPRETED_BYTES

    def run(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        began = time.thread_time()
        self.deadline = began + _Interpreter.seconds_left
        try:
            with np.errstate(all="ignore"):
                return function(*arguments)
        except Exception:
            _Interpreter.seconds_left = 0
            raise
        finally:
            self.deadline = 0.0
            _Interpreter.seconds_left -= time.thread_time() - began


_interpreter = _Interpreter()
_helper_calls = itertools.count()


def _arrays_in(value: object) -> Iterator[np.ndarray]:
    if isinstance(value, np.ndarray):
        yield value
    if isinstance(value, np.void) and value.base is not None:  # A record is a view of an array.
        yield value.base.view(np.uint8)
    for item in value if isinstance(value, tuple) else ():
        yield from _arrays_in(item)


class _Dispatcher(_DISPATCHER):
    def __call__(self, *arguments: Any) -> Any:
        """Run the helper as Python, for a kernel that is being interpreted."""
        if not next(_helper_calls) % 256 and time.thread_time() > _interpreter.deadline:
            raise TimeoutError
        return self.py_func(*arguments)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Compile once for each type. Numba would compile anew for each constant argument."""
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)

    def add_overload(self, cres: Any) -> None:
        """Register the function under its descriptor, since it has no entry point for Python."""
        cres = cres._replace(entry_point=cres.fndesc)
        cres.target_context.insert_user_function(cres.entry_point, cres.fndesc, [cres.library])
        self.overloads[tuple(cres.signature.args)] = cres


class _Cache(caching.NullCache):
    """The disk cache of one compiled function. If Numba's internals change, nothing is cached."""

    def __init__(self, module: str, name: str) -> None:
        self._name = f"{module}.{name}"
        versions = sys.version, numba.__version__, _CONFIG.BOUNDSCHECK
        self._folder = _ROOT / digest([module_digest(module), *versions])

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with contextlib.suppress(Exception):
            # Numba's own cache would load its whole compiler here, and SciPy with it.
            runtime.rtsys.initialize(target_context)
            importlib.import_module("numba.cpython.hashing")  # Kernels link to its symbols too.
            file = self.file(sig, target_context.codegen())
            stored = file.read_bytes()
            if stored == _with_checksum(stored[4:]):
                with contextlib.suppress(OSError):  # A read-only cache is still used.
                    os.utime(file)
                return compiler.CompileResult._rebuild(target_context, *pickle.loads(stored[4:]))
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        staged = self._folder / uuid.uuid4().hex
        with contextlib.suppress(Exception):
            if cres.library.has_dynamic_globals:  # It holds addresses of this process.
                return
            self._folder.mkdir(parents=True, exist_ok=True)
            try:
                staged.write_bytes(_with_checksum(serialize.dumps(cres._reduce())))
                os.replace(staged, self.file(sig, cres.codegen))
            finally:
                staged.unlink(missing_ok=True)
            _prune()

    def file(self, signature: Any, codegen: Any) -> Path:
        return self._folder / f"{self._name}-{digest([str(signature), codegen.magic_tuple()])}"


def _prune() -> None:
    """Delete the cached kernels that no process has loaded for 30 days, and nothing else.

    Age decides, not the version, because several installed versions may share one cache.
    """
    for file in list(_ROOT.glob("*/*")):
        with contextlib.suppress(OSError):
            is_kernel = _CACHED_FILE.fullmatch(file.relative_to(_ROOT).as_posix())
            if is_kernel and time.time() - file.stat().st_mtime > _UNUSED_SECONDS:
                file.unlink()
                file.parent.rmdir()  # Fails while the folder holds other files.


def _with_checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4, "little") + content

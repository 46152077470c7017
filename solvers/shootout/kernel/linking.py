"""Decorators for kernel helpers, which make the first compilation quicker.

Numba optimises each function, and makes machine code of it, together with all that it calls. With
small functions nested six deep, as here, the innermost are compiled six times over, and most of the
wait is for code that never runs. These decorators replace `jit.helper`, and stop at LLVM's
unoptimised form, so that only the calling kernel becomes machine code. They use Numba's internals.
With a Numba newer than the tested one they fall back to `jit.helper`.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.core import codegen, compiler, registry

from gamesweep.solvers import jit

F = TypeVar("F", bound=Callable[..., Any])

_NEWEST_TESTED = (0, 68)
_OPTIONS = {"nopython": True, "error_model": "numpy", "_nrt": False}
_NO_WRAPPERS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def helper(function: F) -> F:
    """Compile a function that only kernels call, and that allocates no array. It is inlined."""
    return _linked(function, inlined=True)


def subroutine(function: F) -> F:
    """Compile a helper that seldom runs. It is not inlined: one copy serves all its callers."""
    return _linked(function, inlined=False)


def _linked(function: F, inlined: bool) -> F:
    if numba.version_info.short > _NEWEST_TESTED:
        return jit.helper(function)
    options = {**_OPTIONS, **_NO_WRAPPERS, "forceinline": inlined}
    return cast(F, _Dispatcher(function, targetoptions=options, pipeline_class=_Compiler))


class _Library(codegen.JITCodeLibrary):
    def add_ir_module(self, module: Any) -> None:
        """Stop LLVM from unrolling loops over a few seats, which costs speed and compile time."""
        for function in module.functions:
            if function.blocks:
                function.attributes.add("optsize")
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Compiler(compiler.Compiler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.library = _Library(self.state.targetctx.codegen(), "helper")
        self.state.flags.no_compile = True


class _Dispatcher(registry.CPUDispatcher):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Compile once for each type. Numba would compile anew for each constant argument."""
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)

    def add_overload(self, cres: Any) -> None:
        """Register the function under its descriptor, since it has no entry point for Python."""
        cres = cres._replace(entry_point=cres.fndesc)
        cres.target_context.insert_user_function(cres.entry_point, cres.fndesc, [cres.library])
        self.overloads[tuple(cres.signature.args)] = cres

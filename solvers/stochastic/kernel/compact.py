"""Numba decorators that optimise for code size, which more than halves the compile time.

Numba optimizes a function again inside each of its callers, and these kernels nest deeply. Their
loops are a few players or actions long, so unrolling and vectorizing them would gain little.
"""

from collections.abc import Callable
from typing import Any

from numba.core import compiler, compiler_machinery, lowering, typed_passes

from gamesweep.solvers import jit


class _Lower(lowering.Lower):
    def setup_function(self, fndesc: Any) -> None:
        super().setup_function(fndesc)
        self.function.attributes.add("optsize")
        if "alwaysinline" not in self.function.attributes:
            self.function.attributes.add("noinline")


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):
    _name = "compact_lowering"
    lowering_class = _Lower


class _Compiler(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [
            (_Lowering if step is typed_passes.NativeLowering else step, description)
            for step, description in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]


def _compact(decorator: Callable[[jit.F], jit.F]) -> Callable[[jit.F], jit.F]:
    def decorate(function: jit.F) -> jit.F:
        compiled: Any = decorator(function)
        if compiled is not function:  # NUMBA_DISABLE_JIT leaves a function.
            compiled._compiler.pipeline_class = _Compiler
        return compiled

    return decorate


kernel, helper, subroutine = _compact(jit.kernel), _compact(jit.helper), _compact(jit.subroutine)

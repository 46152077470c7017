"""Vector lanes for kernels: eight floats that compute as one number.

A small matrix game leaves most of a vector unit idle, and its branches cannot be predicted. Eight
games side by side fill the unit and need no branches. This module teaches Numba the type, so that a
kernel can be written as if for one game:

    better = cost < best                  # a mask: one truth value for each lane
    best = where(better, cost, best)      # in place of `if`

A plain number in such an expression stands in every lane. LLVM maps the lanes to whatever the
processor has: one AVX-512 register, two of AVX2, or four of NEON.
"""

import itertools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

LANES = 8

# Names for annotations. These values exist only inside kernels.
Lanes = Any
Mask = Any
Vector = Any
"""`vector[i]` is a `Lanes`."""
Grid = Any
"""`grid[i]` is a `Vector`."""

_FLOATS = ir.VectorType(ir.DoubleType(), LANES)
_TRUTHS = ir.VectorType(ir.IntType(1), LANES)
_INDICES = ir.VectorType(ir.IntType(32), LANES)
_INT32 = ir.IntType(32)


class _Type(types.Type):
    """Lanes, a mask or a grid, as Numba knows them."""


_lanes, _mask, _grid = _Type("Lanes"), _Type("Mask"), _Type("Grid")
_vector = types.CPointer(_lanes)
_GRID = ir.LiteralStructType([_FLOATS.as_pointer(), ir.IntType(64)])  # first entry, row length


@register_model(_Type)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Type) -> None:
        super().__init__(manager, kind, {_lanes: _FLOATS, _mask: _TRUTHS, _grid: _GRID}[kind])


def allocate(*shape: int) -> np.ndarray:
    """Zeroed memory of this shape with an axis of lanes added, aligned as `grid` needs it."""
    size = int(np.prod(shape)) * LANES
    memory = np.zeros(size + LANES)
    skip = -memory.ctypes.data // memory.itemsize % LANES
    return memory[skip : skip + size].reshape(*shape, LANES)


def _define(function: Any, takes: tuple[Any, ...], gives: Any, emit: Callable[..., Any]) -> None:
    """Let kernels call `function`, as the instructions that `emit(builder, *arguments)` writes."""

    def fits(given: Any, wanted: Any) -> bool:
        if wanted is _lanes and isinstance(given, types.Integer | types.Float):
            return True
        return isinstance(given, wanted) if isinstance(wanted, type) else given == wanted

    def is_ours(kinds: Any) -> bool:
        """Operators keep their meaning for plain numbers."""
        return function.__module__ == __name__ or any(isinstance(kind, _Type) for kind in kinds)

    def typer(a: Any, b: Any = None, c: Any = None) -> Any:
        given = [kind for kind in (a, b, c) if kind is not None]
        fitting = len(given) == len(takes) and all(map(fits, given, takes))
        return gives if fitting and is_ours(given) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def convert(value: Any, given: Any, wanted: Any) -> Any:
            if wanted is types.Array:
                return context.make_array(given)(context, builder, value)
            if wanted is types.Integer:
                return context.cast(builder, value, given, types.int64)
            if wanted is _lanes and given != _lanes:
                return _spread(builder, context.cast(builder, value, given, types.float64))
            return value

        # Loops over a few cards only lose by being unrolled, in speed and in time to compile.
        builder.function.attributes.add("optsize")
        return emit(builder, *map(convert, values, signature.args, takes))

    type_callable(function)(lambda context: typer)
    choices = [(_lanes, types.Number) if wanted is _lanes else (wanted,) for wanted in takes]
    for kinds in filter(is_ours, itertools.product(*choices)):
        lower_builtin(function, *kinds)(lower)


def _in_kernels(*takes: Any, gives: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Turn a function that writes instructions into one that kernels call, less its `builder`."""

    def define(emit: Callable[..., Any]) -> Callable[..., Any]:
        def function(*arguments: Any) -> Any:
            raise TypeError(f"{emit.__name__} can be called only inside a kernel")

        function.__name__ = function.__qualname__ = emit.__name__
        _define(function, takes, gives, emit)
        return function

    return define


def _spread(builder: Any, value: Any) -> Any:
    one = builder.insert_element(ir.Constant(_FLOATS, ir.Undefined), value, _INT32(0))
    return builder.shuffle_vector(one, one, ir.Constant(_INDICES, None))


@_in_kernels(_lanes, gives=_lanes)
def spread(builder: Any, value: Any) -> Any:
    """The same number in every lane."""
    return value


@_in_kernels(_mask, _lanes, _lanes, gives=_lanes)
def where(builder: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    return builder.select(mask, chosen, otherwise)


@_in_kernels(_lanes, _lanes, gives=_lanes)
def larger(builder: Any, a: Any, b: Any) -> Any:
    """The larger in each lane; `b` where either is NaN."""
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@_in_kernels(_lanes, _lanes, gives=_lanes)
def smaller(builder: Any, a: Any, b: Any) -> Any:
    """The smaller in each lane; `b` where either is NaN."""
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@_in_kernels(_mask, gives=types.boolean)
def anywhere(builder: Any, mask: Any) -> Any:
    bits = builder.bitcast(mask, ir.IntType(LANES))
    return builder.icmp_unsigned("!=", bits, bits.type(0))


@_in_kernels(types.Integer, gives=_lanes)
def counting_from(builder: Any, first: Any) -> Any:
    """A whole number in the first lane, and one more in each lane after it."""
    start = _spread(builder, builder.sitofp(first, ir.DoubleType()))
    return builder.fadd(start, _FLOATS([float(lane) for lane in range(LANES)]))


@_in_kernels(types.Array, types.Integer, gives=_lanes)
def load(builder: Any, array: Any, start: Any) -> Any:
    """Neighbouring floats of a flat array, one for each lane. Nothing checks that they exist."""
    first = builder.gep(array.data, [start], inbounds=True)
    return builder.load(builder.bitcast(first, _FLOATS.as_pointer()), align=8)


@_in_kernels(types.Array, types.Integer, gives=types.none)
def prefetch(builder: Any, array: Any, index: Any) -> Any:
    """Ask for a flat array's entry to be brought into the cache. Any index is harmless."""
    address = builder.gep(array.data, [index])
    kind = ir.FunctionType(ir.VoidType(), [address.type, _INT32, _INT32, _INT32])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [address, _INT32(0), _INT32(2), _INT32(1)])  # read, keep near, data
    return cgutils.voidptr_t(None)


@_in_kernels(types.Array, gives=_grid)
def grid(builder: Any, array: Any) -> Any:
    """View memory from `allocate(rows, columns)` as a grid of lanes. It owns nothing."""
    first = builder.bitcast(array.data, _FLOATS.as_pointer())
    view = builder.insert_value(ir.Constant(_GRID, ir.Undefined), first, 0)
    return builder.insert_value(view, builder.extract_value(array.shape, 1), 1)


def _row(builder: Any, view: Any, row: Any) -> Any:
    skip = builder.mul(row, builder.extract_value(view, 1))
    return builder.gep(builder.extract_value(view, 0), [skip], inbounds=True)


def _arithmetic(name: str) -> Callable[..., Any]:
    # "contract" allows a fused multiply-add, and no other liberty with floating point.
    return lambda builder, a, b: getattr(builder, name)(a, b, flags=["contract"])


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(symbol, a, b)


def _define_operators() -> None:
    pair = (_lanes, _lanes)
    for name, instruction in {
        "add": "fadd",
        "sub": "fsub",
        "mul": "fmul",
        "truediv": "fdiv",
    }.items():
        for spelling in (name, "i" + name):
            _define(getattr(operator, spelling), pair, _lanes, _arithmetic(instruction))
    for name, symbol in {"lt": "<", "le": "<=", "gt": ">", "eq": "=="}.items():
        _define(getattr(operator, name), pair, _mask, _comparison(symbol))
    _define(operator.neg, (_lanes,), _lanes, ir.IRBuilder.fneg)
    _define(operator.and_, (_mask, _mask), _mask, ir.IRBuilder.and_)
    _define(operator.invert, (_mask,), _mask, lambda b, mask: b.xor(mask, _TRUTHS([1] * LANES)))
    _define(operator.getitem, (_grid, types.Integer), _vector, _row)
    _define(operator.getitem, (_lanes, types.Integer), types.float64, ir.IRBuilder.extract_element)


_define_operators()

"""The numbers in the kernels: floats, residues modulo a prime, and bit masks of seats.

Floats cannot tell a tie from a tiny difference, and the way a seat breaks a tie changes the other
seats' chances. But every payoff is a rational function of the accuracies, so the same formula can
be evaluated modulo a large prime, without rounding and in one machine word. Equal fractions have
equal residues. Unequal ones have equal residues once in 6e16 times.

`plus`, `minus`, `times` and `over` take two floats or two residues, so a formula is written once.
Each function here has a body in Python, for interpreted kernels, and a few LLVM instructions for
compiled ones, which take no time to compile.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable

from gamesweep.solvers.jit import subroutine

PRIME = 61_803_398_874_989_489
"""The modulus for exact tests of ties. It is far from the powers of 2 and 10 in accuracies."""

Number = Any
"""A float, or an integer that stands for a fraction modulo `PRIME`."""

_WHOLE, _FLOAT = ir.IntType(64), ir.DoubleType()


def residue(number: Fraction) -> int:
    """Return a fraction modulo `PRIME`, or -1 if the prime divides its denominator."""
    if number.denominator % PRIME == 0:
        return -1
    return number.numerator * pow(number.denominator, -1, PRIME) % PRIME


def plus(a: Number, b: Number) -> Number:
    return a + b if isinstance(a, float) else (int(a) + int(b)) % PRIME


def minus(a: Number, b: Number) -> Number:
    return a - b if isinstance(a, float) else (int(a) - int(b)) % PRIME


def times(a: Number, b: Number) -> Number:
    return a * b if isinstance(a, float) else int(a) * int(b) % PRIME


def over(a: Number, b: Number) -> Number:
    """Divide. A quotient by 0 has no meaning, but is no error."""
    if isinstance(a, float):
        return a / b if b else a * math.inf
    return times(a, pow(int(b), -1, PRIME)) if b else 0


def first(mask: int) -> int:
    """Return the index of the lowest set bit of a mask."""
    return (int(mask) & -int(mask)).bit_length() - 1


def count(mask: int) -> int:
    """Return the number of set bits in a mask."""
    return int(mask).bit_count()


def is_single(mask: int) -> bool:
    """Return whether at most one bit of a mask is set."""
    return mask & (mask - 1) == 0


@subroutine
def residue_of_float(chance: float) -> int:
    """Return the exact fraction that a float from 0 to 1 stands for, modulo `PRIME`."""
    digits, exponent = math.frexp(chance)
    result, halves, halvings = int(digits * 2.0**53), (PRIME + 1) // 2, 53 - exponent
    while halvings:
        if halvings & 1:
            result = times(result, halves)
        halves, halvings = times(halves, halves), halvings >> 1
    return result


def _raised(builder: Any, number: Any) -> Any:
    """Emit the addition of `PRIME` to a number if it is negative."""
    is_negative = builder.icmp_signed("<", number, _WHOLE(0))
    return builder.select(is_negative, builder.add(number, _WHOLE(PRIME)), number)


def _product(builder: Any, a: Any, b: Any) -> Any:
    """Emit a product modulo `PRIME`, without 128-bit integers.

    Floats give nearly the right quotient, so the remainder is small, and overflows cancel in it.
    """
    rough = builder.fmul(builder.sitofp(a, _FLOAT), builder.sitofp(b, _FLOAT))
    quotient = builder.fptosi(builder.fmul(rough, _FLOAT(1 / PRIME)), _WHOLE)
    remainder = builder.sub(builder.mul(a, b), builder.mul(quotient, _WHOLE(PRIME)))
    return _raised(builder, builder.srem(remainder, _WHOLE(PRIME)))


def _quotient(builder: Any, a: Any, b: Any) -> Any:
    """Emit a quotient modulo `PRIME`, with the inverse of `b` from Euclid's algorithm."""
    entry = builder.block
    test, step, done = (builder.append_basic_block() for _ in range(3))
    builder.branch(test)
    builder.position_at_end(test)
    larger, smaller, inverse, following = state = [builder.phi(_WHOLE) for _ in range(4)]
    builder.cbranch(builder.icmp_signed("!=", smaller, _WHOLE(0)), step, done)
    builder.position_at_end(step)
    whole = builder.sdiv(larger, smaller)
    stepped = (
        *(smaller, builder.sub(larger, builder.mul(whole, smaller))),
        *(following, builder.sub(inverse, builder.mul(whole, following))),
    )
    builder.branch(test)
    initial = _WHOLE(PRIME), b, _WHOLE(0), _WHOLE(1)
    for number, before, after in zip(state, initial, stepped, strict=True):
        number.add_incoming(before, entry)
        number.add_incoming(after, step)
    builder.position_at_end(done)
    return _product(builder, a, _raised(builder, inverse))


def _compile_operation(function: Any, on_floats: str, on_residues: Callable[..., Any]) -> None:
    def typer(a: Any, b: Any) -> Any:
        kind = types.float64 if isinstance(a, types.Float) else types.int64
        return kind(kind, kind)

    type_callable(function)(lambda context: typer)
    lower_builtin(function, types.float64, types.float64)(
        lambda context, builder, signature, values: getattr(builder, on_floats)(*values)
    )
    lower_builtin(function, types.int64, types.int64)(
        lambda context, builder, signature, values: on_residues(builder, *values)
    )


def _compile_on_mask(function: Any, result: Any, emit: Callable[[Any, Any], Any]) -> None:
    type_callable(function)(lambda context: lambda mask: result(types.int64))
    lower_builtin(function, types.int64)(
        lambda context, builder, signature, values: emit(builder, *values)
    )


_compile_operation(plus, "fadd", lambda e, a, b: _raised(e, e.sub(e.add(a, b), _WHOLE(PRIME))))
_compile_operation(minus, "fsub", lambda e, a, b: _raised(e, e.sub(a, b)))
_compile_operation(times, "fmul", _product)
_compile_operation(over, "fdiv", _quotient)
_compile_on_mask(first, types.int64, lambda e, mask: e.cttz(mask, ir.IntType(1)(0)))
_compile_on_mask(count, types.int64, lambda e, mask: e.ctpop(mask))
_compile_on_mask(
    is_single, types.boolean, lambda e, mask: e.icmp_signed("<=", e.ctpop(mask), _WHOLE(1))
)

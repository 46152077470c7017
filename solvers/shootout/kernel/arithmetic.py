"""The two kinds of number in the kernels: floats, and residues modulo a prime.

Floats cannot tell a tie from a tiny difference, and the way a seat breaks a tie changes the other
seats' chances. But every payoff is a rational function of the accuracies, so the same formula can
be evaluated modulo a large prime, without rounding and in one machine word. Equal fractions have
equal residues. Unequal ones have equal residues once in 6e16 times, and residues are compared only
when the floats agree to nine digits as well.

`plus`, `minus`, `times` and `over` take two floats or two residues, so a formula is written once.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from gamesweep.solvers.jit import subroutine

PRIME = 61_803_398_874_989_489
"""The modulus for exact tests of ties. It is far from the powers of 2 and 10 in accuracies."""

Number = Any
"""A float, or an integer that stands for a fraction modulo `PRIME`."""


def residue(number: Fraction) -> int:
    """Return a fraction modulo `PRIME`, or -1 if the prime divides its denominator."""
    if number.denominator % PRIME == 0:
        return -1
    return number.numerator * pow(number.denominator, -1, PRIME) % PRIME


def _operation(
    on_floats: Callable[[float, float], float], on_residues: Callable[[int, int], int]
) -> Callable[[Number, Number], Number]:
    def operation(a: Number, b: Number) -> Number:
        raise NotImplementedError("only kernels call this")

    options: Any = {"forceinline": True, "error_model": "numpy", "_nrt": False}
    overload(operation, jit_options=options, strict=False)(
        lambda a, b: on_floats if isinstance(a, types.Float) else on_residues
    )
    return operation


def _product(a: int, b: int) -> int:
    """Multiply two integers modulo `PRIME`, without 128-bit integers.

    Floats give nearly the right quotient, so the remainder is small, and overflows cancel in it.
    """
    quotient = np.uint64(np.int64(float(a) * float(b) * (1 / PRIME)))
    return int(np.int64(np.uint64(a) * np.uint64(b) - quotient * np.uint64(PRIME))) % PRIME


plus = _operation(lambda a, b: a + b, lambda a, b: a + b - PRIME * (a + b >= PRIME))
minus = _operation(lambda a, b: a - b, lambda a, b: a - b + PRIME * (a < b))
times = _operation(lambda a, b: a * b, _product)


def _quotient(a: int, b: int) -> int:
    """Divide two integers modulo `PRIME`, finding the inverse of `b` by Euclid's algorithm."""
    larger, smaller, inverse, following = PRIME, b, 0, 1
    while smaller:
        whole = larger // smaller
        larger, smaller = smaller, larger - whole * smaller
        inverse, following = following, inverse - whole * following
    return times(a, inverse % PRIME)


over = _operation(lambda a, b: a / b, _quotient)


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

"""Compute the logarithmically spaced values of a config range that has `scale = "log"`."""

from collections.abc import Iterator
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from functools import lru_cache
from math import gcd

from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import named, parse_whole

_LONGEST = 10_000
_DIGITS = 15


def log_values(first: Fraction, last: Fraction, count: object) -> Iterator[Fraction]:
    """Yield `count` values with a constant ratio. Irrational ones are rounded to 15 digits."""
    if count is None or first <= 0:
        raise InputError("a log scale needs a count, not a step, and must start above 0")
    steps = named("count", parse_whole, count, most=_LONGEST) - 1
    yield first
    for step in range(1, steps + 1):
        common = gcd(step, steps)
        if root := _rational_root(last / first, steps // common):
            yield first * root ** (step // common)
        else:
            yield min(max(first, _rounded_between(first, last, Fraction(step, steps))), last)


@lru_cache(maxsize=256)
def _rational_root(number: Fraction, degree: int) -> Fraction | None:
    root = Fraction(*(_whole_root(whole, degree) for whole in number.as_integer_ratio()))
    return root if root**degree == number else None


def _whole_root(number: int, degree: int) -> int:
    """Return the `degree`-th root of an integer, rounded down."""
    root = 0
    for bit in range(number.bit_length() // degree, -1, -1):
        if (root | 1 << bit) ** degree <= number:
            root |= 1 << bit
    return root


def _rounded_between(first: Fraction, last: Fraction, share: Fraction) -> Fraction:
    """Return `first * (last / first) ** share`.

    This uses decimals, since the last digit of a double's power differs from machine to machine.
    """
    with localcontext(Context(prec=2 * _DIGITS)) as context:
        start, ratio, power = (
            Decimal(number.numerator) / number.denominator
            for number in (first, last / first, share)
        )
        value = start * ratio**power
        context.prec = _DIGITS
        return Fraction(+value)

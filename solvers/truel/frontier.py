"""The accuracy above which the weakest player does best to fire into the air, in fixed order."""

from collections.abc import Iterator
from fractions import Fraction
from numbers import Real
from typing import Any, TypeVar

from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import named, parse_chance, parse_word
from gamesweep.solvers.truel.rules import Cycle

Number = TypeVar("Number", float, Fraction)

STEPS = 200
"""The table `truel_frontier` has a row for accuracies at every multiple of 1 / STEPS."""


def threshold(cycle: Cycle | str, middle: Number | str, strong: Number | str) -> Number:
    """Return the accuracy from which the weakest player does best to fire into the air.

    This holds in fixed order, for a weakest player whose accuracy is above 0. The result is
    clipped to [0, 1]. If it is above `middle`, the weakest always fires.

    Parameters
    ----------
    cycle : {"WMS", "WSM"}
        The order of turns, starting from the weakest: W is the weakest, M the middle player
        and S the strongest.
    middle, strong : float, Fraction or str
        The accuracies of the other two players, the lower one first. Fractions, and text such as
        `"3/8"`, give a fraction.

    Examples
    --------
    >>> from gamesweep import truel
    >>> truel.threshold("WMS", "1/3", 1)
    Fraction(1, 4)
    """
    m, s = _accuracy("middle", middle), _accuracy("strong", strong)
    if m > s:
        raise InputError(f"middle = {middle} is above strong = {strong}: give the lower one first")
    known = Cycle.__members__.get(str(cycle)) or named("cycle", parse_word, cycle, Cycle)
    above, below = _clipped_ratio(known, m, s, 1)
    return above / below if below else above


def mesh(cycle: Cycle, steps: int) -> Iterator[tuple[float, float, float]]:
    """Yield `(middle, strong, threshold)` for the two higher accuracies on a grid of 1 / steps.

    The weakest player fires into the air from the accuracy `threshold` up. Each number is rounded
    only once.
    """
    for middle in range(steps + 1):
        for strong in range(middle, steps + 1):
            above, below = _clipped_ratio(cycle, middle, strong, steps)
            yield middle / steps, strong / steps, above / below if below else 0.0


def _accuracy(name: str, value: object) -> Any:
    """Validate an accuracy. Floats skip the parser, since numerical integration passes many."""
    if isinstance(value, float) and 0 <= value <= 1:
        return value
    chance = named(name, parse_chance, value)
    return value if isinstance(value, Real) else chance


def _clipped_ratio(cycle: Cycle, m: Number, s: Number, one: int) -> tuple[Number, Number]:
    """Return, as numerator and denominator, the accuracy from which the weakest holds fire.

    The other two accuracies are `m / one` and `s / one`. The ratio is clipped to [0, 1].
    """
    if cycle is Cycle.WMS:
        above = s * (s * (one - m) ** 2 - m * one**2)
        below = s**2 * (one - m) ** 2 + m**2 * (one - s) * one
    else:
        above = s * (s * (one - m) * one - m * one**2 - m**2 * (one - s))
        below = m**2 * (one - s) ** 2 + s**2 * (one - m) * one
    return min(max(0 * below, above), below), below

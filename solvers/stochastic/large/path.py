"""Follow the path of logit equilibria in a loop of any size. `kernel/logit.py` describes it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gamesweep.solvers.stochastic.large.newton import Newton

_LAST_PRECISION = 1e12
_SHORTEST_STEP = 1e-7
_CORRECTIONS = 6


class _Point(NamedTuple):
    """A point of the path, or a direction. The logits count from those of the prior."""

    logits: np.ndarray
    values: np.ndarray
    precision: float

    def plus(self, factor: float, other: "_Point") -> "_Point":
        logits, values, precision = other.times(factor)
        return _Point(self.logits + logits, self.values + values, self.precision + precision)

    def times(self, factor: float) -> "_Point":
        return _Point(factor * self.logits, factor * self.values, factor * self.precision)


def follow(
    newton: Newton, prior: np.ndarray, steps: int, longest: float
) -> Iterator[tuple[np.ndarray, float]]:
    """Yield the strategy and the precision after each step from `prior`, until the path is lost."""
    loop, offsets = newton.loop, np.log(prior)
    point = _Point(np.zeros(len(prior)), loop.evaluate(prior), 0.0)
    tangent, length, failures = _Point(0 * point.logits, 0 * point.values, 1.0), longest, 2
    is_precise = False
    for number in range(steps):
        ruler = _Ruler(newton, offsets, point)
        tangent = tangent.times(1 / abs(ruler.scaled(tangent)).max())
        # A step of length 0 puts the point precisely on the path, and finds its own tangent.
        step = length if is_precise or failures < 2 else 0.0
        if not (found := _advance(newton, ruler, point, tangent, step)):
            length, failures = length / 2, failures + 1
            if length < _SHORTEST_STEP or not step:
                return
            continue
        (point, tangent, effort), is_precise, failures = found, not step, 0
        if not 0 <= point.precision < _LAST_PRECISION:
            return
        if step:
            length = min(longest, length * (1.7 if effort < 2 else 1.2 if effort < 4 else 0.8))
            loop.report(f"step {number:,} of the logit path, at precision {point.precision:.1g}")
            yield ruler.strategy(point), point.precision


class _Ruler:
    """Measures changes near a point. The logit of an unlikely action counts for little."""

    def __init__(self, newton: Newton, offsets: np.ndarray, point: _Point) -> None:
        self._loop, self._offsets, self._precision = newton.loop, offsets, point.precision
        self._chances = self.strategy(point)
        logits = offsets + point.logits
        self._weights = 1 / (1 + self._loop.in_slot(np.maximum, logits) - logits)

    def strategy(self, point: _Point) -> np.ndarray:
        logits = self._offsets + point.logits
        logits -= self._loop.in_slot(np.maximum, logits)
        return self._loop.normalized(np.exp(np.maximum(logits, -100)))

    def scaled(self, change: _Point) -> np.ndarray:
        logits = change.logits - self._loop.in_slot(np.add, self._chances * change.logits)
        return np.append(self._weights * logits, change.precision / (1 + self._precision))


def _advance(
    newton: Newton, ruler: _Ruler, point: _Point, tangent: _Point, length: float
) -> tuple[_Point, _Point, int] | None:
    """Step along the tangent, and back to the path at right angles, with one Jacobian.

    Return the point, its tangent and the number of corrections, or None if the step was too long.
    """
    point, along, allowed = point.plus(length, tangent), ruler.scaled(tangent), 0.5 * length or 0.5
    for effort in range(_CORRECTIONS if length else 3 * _CORRECTIONS):
        strategy = ruler.strategy(point)
        gains = newton.gains(strategy, point.values)
        relative = gains.by_action / newton.units
        if effort == 0 or not length:
            step = newton.linearize(strategy, gains, point.precision, strategy)
            rising = _Point(*step(relative, 0 * gains.by_slot), 1.0)
            scaled = ruler.scaled(rising)
            slope = scaled @ along
            if length and not abs(scaled * (along @ along / slope) - along).max() < 0.7:
                return None
        change = _Point(*step(point.precision * relative - point.logits, gains.by_slot), 0.0)
        own = ruler.scaled(change)
        share = -(own @ along) / slope
        if not (correction := abs(own + share * scaled).max()) <= allowed:
            return None
        point = point.plus(1, change).plus(share, rising)
        if correction <= 0.01 * length + 1e-6:
            return point, rising.times(np.sign(slope)), effort
        allowed = 0.7 * correction
    return None

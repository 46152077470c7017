"""Estimate a shootout's time and memory, so that a hopeless one is refused at once.

The rates are fitted to a machine, so no result may depend on them. Decisions that change a result
use `counts.py`.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from gamesweep.solvers.limits import refuse_if_too_large
from gamesweep.solvers.shootout import counts
from gamesweep.solvers.shootout.rules import Firing, Rules

MOST_MEMORY = 8 * 10**9

_SECONDS_PER_FRACTION_STEP = 1e-5
_SECONDS_PER_INTEGER_STEP = 3e-6
_SECONDS_TO_READ_AN_OUTCOME, _SECONDS_TO_SOLVE_AN_OUTCOME = 3e-5, 5e-7
_SECONDS_PER_ENGINE_FRACTION_STEP = 1e-4
_BYTES_PER_OUTCOME = 700
_ENGINE_WITH_VERDICTS, _BULLETS_WITH_VERDICTS = 3, 6
"""How many times as long a fight takes to solve and judge as to solve."""


class Cost(NamedTuple):
    seconds: float
    memory: float
    """In bytes."""


def compiled(rules: Rules) -> Cost:
    """Estimate the time and memory to solve one shootout in floats, as part of a batch."""
    if not rules.has_kernel:
        outcomes = counts.engine_outcomes(rules)
        return Cost(
            _ENGINE_WITH_VERDICTS * _SECONDS_TO_SOLVE_AN_OUTCOME * outcomes,
            _BYTES_PER_OUTCOME * outcomes,
        )
    seats, positions = rules.players, counts.positions(rules)
    if rules.bullets is None:
        seconds = 4e-9 * 2**seats * seats**2 + 1.4e-8 * counts.plays(rules)
        return Cost(seconds, 40 * positions * seats)
    codes = seats * max(rules.bullets) * 2**seats * (rules.firing is Firing.FIXED)
    options = counts.moves(rules) * seats
    seconds, memory = 1.5e-8 * options, (22 * seats + 64) * positions + 16 * codes
    if counts.is_too_large_to_bound(rules):
        return Cost(seconds, memory)
    return Cost(_BULLETS_WITH_VERDICTS * seconds, memory + 64 * seats * positions + 40 * options)


def reading_seconds(rules: Rules) -> float:
    """Estimate the general solver's seconds to list a shootout's states, once for each batch."""
    return 0 if rules.has_kernel else _SECONDS_TO_READ_AN_OUTCOME * counts.engine_outcomes(rules)


def question(rules: Rules) -> Cost:
    """Estimate the time and memory to solve a single shootout in floats, including set-up."""
    return batch(rules, 1)


def batch(rules: Rules, points: int, sample: Sequence[tuple[Fraction, ...]] = ()) -> Cost:
    """Estimate the time and memory to solve `points` shootouts in floats, in one process.

    `sample` has the accuracies of some typical ones.
    """
    seconds, memory = compiled(rules)
    seconds += settling_seconds(rules, lambda: sample)
    return Cost(seconds * points + reading_seconds(rules), memory)


def exact(accuracies: tuple[Fraction, ...], rules: Rules) -> Cost:
    """Estimate the time and memory to solve one shootout in exact fractions."""
    if not rules.has_kernel:
        steps = counts.engine_fraction_steps(accuracies, rules)
        return Cost(_SECONDS_PER_ENGINE_FRACTION_STEP * steps, _BYTES_PER_OUTCOME * steps)
    seconds = _SECONDS_PER_FRACTION_STEP * counts.fraction_steps(accuracies, rules)
    bytes_per_payoff = 300 + counts.fraction_bits(accuracies, rules) / 16
    return Cost(seconds, counts.positions(rules) * rules.players * bytes_per_payoff)


def settling(accuracies: tuple[Fraction, ...], rules: Rules) -> float:
    """Estimate the seconds to solve one shootout exactly, after floats met a near tie."""
    if rules.bullets is None:
        return exact(accuracies, rules).seconds
    return _SECONDS_PER_INTEGER_STEP * counts.integer_steps(accuracies, rules)


def settling_seconds(rules: Rules, sample: Callable[[], Sequence[tuple[Fraction, ...]]]) -> float:
    """Estimate the mean seconds per shootout spent on deciding near ties in exact arithmetic.

    Many bullets cause such ties: in fixed order only between equal accuracies, and in random order
    in any fight. `sample` gives some typical accuracies, and is called only if they matter.
    """
    bullets = max(rules.bullets or [0])
    if not rules.has_kernel or bullets <= 7:
        return 0
    points = sample()
    if rules.firing is Firing.RANDOM and bullets > 9:
        doubt, prone = min((bullets - 9) / 25, 0.9), points
    else:
        doubt = min((bullets - 7) / 40, 0.3)
        prone = [point for point in points if len(set(point)) < len(point)]
    if not prone or not counts.can_settle(prone[-1], rules):
        return 0
    return doubt * settling(prone[-1], rules) * len(prone) / len(points)


def listing(rules: Rules) -> Cost:
    """Estimate the time and memory to list every move of a solved shootout, with its payoffs."""
    moves = counts.moves(rules) if rules.has_kernel else counts.engine_states(rules)
    return Cost(4e-5 * moves * rules.players, 2000 * moves)


def require(needed: Cost, force: bool, hint: str) -> None:
    """Raise `TooLargeError`, with the hint, if the cost is over the limit and `force` is false."""
    if not force:
        refuse_if_too_large(needed.seconds, needed.memory, MOST_MEMORY, hint)

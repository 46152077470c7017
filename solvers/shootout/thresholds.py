"""The intervals of one seat's accuracy over which every opening and verdict stays the same.

The search solves the fight at evenly spaced values of the accuracy. Wherever two neighbours differ,
it solves their midpoint, until they are 1e-10 apart. So it misses an interval only if that lies
between two values that it has tried and that have equal openings.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby, pairwise
from math import isnan
from typing import NamedTuple

from gamesweep.solvers.errors import InputError
from gamesweep.solvers.shootout import cost, counts
from gamesweep.solvers.shootout.inputs import read_accuracies, read_rules
from gamesweep.solvers.shootout.parsing import listed
from gamesweep.solvers.shootout.rules import Rules, Status

UNKNOWN = "x"

_TICKS = 10**10
"""The search tries only whole multiples of 1 / _TICKS. A *tick* is such a multiple's numerator."""
_SHORTEST_TICKS = 10
"""Intervals of accuracy up to this long, in units of 1e-10, are left out as mere ties."""
_FEWEST_SCANNED, _MOST_SCANNED = 64, 4096
_KERNEL_STEPS_PER_SCAN, _ENGINE_OUTCOMES_PER_SCAN = 2**28, 2**23
_MOST_CHANGES = 500
_USUAL_MIDPOINTS = 300


@dataclass(frozen=True)
class Interval:
    """Everyone's first shot while the varied accuracy lies strictly between `start` and `stop`."""

    start: float
    stop: float
    targets: tuple[int | None, ...] | None
    """Whom each seat fires at: 0 is the air, None a draw or no turn. None where unsolved."""
    fire: tuple[float | None, ...] | None
    """Each seat's chance of firing. None for a seat that mixes, or that has no turn."""
    settled: bool | None
    """False if rounding decided a near tie at a value tried in it. None if that is not known."""
    air_best: tuple[str | None, ...] | None = None
    """Each seat's verdict on holding. None for a seat without a choice, and where unsolved."""


class _Openings(NamedTuple):
    targets: tuple[int | None, ...] | None
    fire: tuple[float | None, ...] | None
    air_best: tuple[str | None, ...] | None


class _Trial(NamedTuple):
    openings: _Openings
    settled: bool | None


def intervals(
    accuracies: Iterable[object], *, force: bool = False, **rules: object
) -> list[Interval]:
    """List the intervals of one accuracy in which every opening and verdict stays the same.

    Give `"x"` for the accuracy that varies from 0 to 1. The rest is as for `solve`. The ends are
    found to 1e-9, starting from 4,096 evenly spaced values, or fewer for a large fight. An interval
    narrower than their spacing is missed if it has the same results on both sides.

    Examples
    --------
    >>> from gamesweep import shootout
    >>> for interval in shootout.intervals(["x", "1/3", 1])[:2]:
    ...     print(round(interval.stop, 9), interval.targets)
    0.25 (3, 3, 2)
    0.333333333 (0, 3, 2)
    """
    known, seat = read_with_unknown(accuracies)
    checked = read_rules(len(known), **rules)
    require_affordable(known, checked, force)
    return search(known, seat, checked)


def is_unknown(accuracy: object) -> bool:
    return isinstance(accuracy, str) and accuracy.strip().lower() == UNKNOWN


def read_with_unknown(accuracies: object) -> tuple[tuple[Fraction, ...], int]:
    """Return the accuracies, with 0 in place of the unknown one, and the seat that has it."""
    given = listed(accuracies)
    seats = [seat for seat, accuracy in enumerate(given, 1) if is_unknown(accuracy)]
    if len(seats) != 1:
        raise InputError(
            f"give {UNKNOWN} for exactly one accuracy, not for {len(seats)}, as in x 0.7 0.9 0.6. "
            "To vary several, run a sweep"
        )
    known = [0 if is_unknown(accuracy) else accuracy for accuracy in given]
    return read_accuracies(known), seats[0]


def scanned(rules: Rules) -> int:
    """Return how many evenly spaced accuracies the search for changes of target starts with."""
    if rules.has_kernel:
        affordable = _KERNEL_STEPS_PER_SCAN // counts.kernel_steps(rules)
    else:
        affordable = _ENGINE_OUTCOMES_PER_SCAN // counts.engine_outcomes(rules)
    return min(max(affordable, _FEWEST_SCANNED), _MOST_SCANNED)


def require_affordable(known: tuple[Fraction, ...], rules: Rules, force: bool) -> cost.Cost:
    """Estimate the time and memory to find where first shots change as one accuracy varies.

    Raise `TooLargeError` if that is over the limit and `force` is false.
    """
    typical = tuple(accuracy or Fraction(1, _TICKS) for accuracy in known)
    needed = cost.batch(rules, scanned(rules) + _USUAL_MIDPOINTS, [typical])
    cost.require(needed, force, "ask for fewer seats, bullets or lives")
    return needed


def search(known: tuple[Fraction, ...], seat: int, rules: Rules) -> list[Interval]:
    """Find the intervals of one seat's accuracy in which everyone's first shot stays the same.

    `known` has all the accuracies, and that seat's item is ignored.
    """
    rivals = [accuracy for other, accuracy in enumerate(known, 1) if other != seat]
    trials: dict[int, _Trial] = {}
    pending = _first_ticks(rivals, scanned(rules))
    while pending:
        trials |= _solve_at(pending, known, seat, rules)
        changes = [
            (low, high)
            for low, high in pairwise(sorted(trials))
            if trials[low].openings != trials[high].openings
        ]
        if len(changes) > _MOST_CHANGES:
            raise InputError(
                f"the openings change over {_MOST_CHANGES} times as {UNKNOWN} varies, which "
                "happens where near ties choose among equilibria: sweep it instead"
            )
        pending = [(low + high) // 2 for low, high in changes if high - low > 1]
    return _intervals(trials, rivals)


def _first_ticks(rivals: Sequence[Fraction], count: int) -> list[int]:
    """Return the first accuracies to try, as integer multiples of 1e-10.

    They are evenly spaced, with more near 0, 1 and the rivals' accuracies, where ranks change.
    """
    ticks = {(2 * step + 1) * _TICKS // (2 * count) + 1 for step in range(count)}
    for special in {Fraction(0), Fraction(1), *rivals}:
        for distance in 11, 10**3 + 1, 10**5 + 1, 10**6 + 1:
            ticks |= {int(special * _TICKS) - distance, int(special * _TICKS) + distance}
    return sorted(tick for tick in ticks if 0 < tick < _TICKS)


def _solve_at(
    ticks: Sequence[int], known: tuple[Fraction, ...], seat: int, rules: Rules
) -> dict[int, _Trial]:
    import numpy as np  # Imported late, so that the command line starts quickly.

    from gamesweep.solvers.rounded import RoundedPoints, Values
    from gamesweep.solvers.shootout import many

    values = Values.of_fractions([*known, *(Fraction(tick, _TICKS) for tick in ticks)])
    picks = np.repeat(np.arange(len(known))[:, None], len(ticks), axis=1)
    picks[seat - 1] = len(known) + np.arange(len(ticks))
    solved = many.solve_points(RoundedPoints(values, picks), rules)
    columns = solved.status, solved.targets, solved.fire, solved.air_best
    openings = map(_openings, *(column.tolist() for column in columns))
    return dict(zip(ticks, map(_Trial, openings, solved.settled.tolist()), strict=True))


def _openings(
    status: str, targets: list[int], fire: list[float], air_best: list[str | None]
) -> _Openings:
    """Summarise everyone's first shot, so that fights with nearby accuracies can be compared.

    The chance of firing of a player who mixes becomes None, since it changes with the accuracy.
    """
    if status == Status.UNSOLVED:
        return _Openings(None, None, None)
    return _Openings(
        tuple(None if target < 0 else target for target in targets),
        tuple(
            None if isnan(chance) or (status == Status.MIXED and chance % 1) else chance
            for chance in (round(chance, 12) for chance in fire)
        ),
        tuple(air_best),
    )


def _intervals(trials: Mapping[int, _Trial], rivals: Sequence[Fraction]) -> list[Interval]:
    """Merge the accuracies tried into intervals in which everyone's first shot is the same.

    Each interval starts where the one before it stops.
    """
    found: list[Interval] = []
    last = max(trials)
    for openings, run in groupby(sorted(trials), key=lambda tick: trials[tick].openings):
        ticks = list(run)
        if ticks[-1] - ticks[0] < _SHORTEST_TICKS - 1:
            continue
        stop = _boundary(ticks[-1], rivals) if ticks[-1] < last else 1.0
        settled = trials[ticks[0]].settled and all(trials[tick].settled for tick in ticks)
        if found and (found[-1].targets, found[-1].fire, found[-1].air_best) == openings:
            found[-1] = replace(found[-1], stop=stop, settled=settled and found[-1].settled)
        else:
            start = found[-1].stop if found else 0.0
            found.append(Interval(start, stop, settled=settled, **openings._asdict()))
    found[-1] = replace(found[-1], stop=1.0)
    return found


def _boundary(tick: int, rivals: Sequence[Fraction]) -> float:
    """Return the accuracy at which an interval ends, from `tick` to `tick + 1` times 1e-10.

    It is a rival's accuracy if one lies there, and else the rounder of the two.
    """
    for accuracy in rivals:
        if tick <= accuracy * _TICKS <= tick + 1:
            return float(accuracy)
    return (tick + (tick % 10 == 9)) / _TICKS

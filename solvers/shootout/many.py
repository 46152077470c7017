"""Solve many shootouts under one set of rules, from an array of accuracies to arrays of results."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import parse_chance
from gamesweep.solvers.rounded import RoundedPoints, Values
from gamesweep.solvers.shootout import cost
from gamesweep.solvers.shootout.inputs import read_rules
from gamesweep.solvers.shootout.rules import FEWEST_SEATS, MOST_SEATS, AirBest, Rules, Status

_POINTS_PER_BATCH = 2**14
_DECIMAL_SCALE = 10**15
"""A float is read as a decimal if it is the nearest to one with at most 15 places."""


@dataclass(frozen=True)
class Solutions:
    """The results of `solve_many`, as arrays. An unsolved point has NaN, and targets of -1.

    Arrays by point have the shape of the accuracies without their last axis. Arrays by seat have
    the shape of the accuracies.
    """

    status: np.ndarray
    """By point: "pure", "mixed" or "unsolved"."""
    payoffs: np.ndarray
    """Each seat's expected payoff."""
    wins: np.ndarray
    """Each seat's chance of being the lone survivor, or of being in the last team standing."""
    survivals: np.ndarray
    """By seat: its chance of standing at the end."""
    targets: np.ndarray
    """Each seat's first target. 0 is the air, and -1 a draw among several, or no turn."""
    fire: np.ndarray
    """Each seat's chance of firing at a rival on its first turn. NaN if it has no turn."""
    air_gain: np.ndarray
    """What each seat gains by firing into the air on its first turn. NaN if it may not."""
    turns: np.ndarray
    """By point: the expected number of turns. NaN if the fight may never end."""
    regret: np.ndarray
    """For each fight, the most that a player who is not scripted could gain by deviating."""
    several: np.ndarray
    """By point: True if two equilibria pay differently, False if all pay the same, else None."""
    settled: np.ndarray
    """For each fight, False if rounding decided a near tie. None if the general solver was used."""
    air_best: np.ndarray
    """Each seat's verdict on holding: "always", "never", "depends" or "open", or None."""


def solve_many(accuracies: ArrayLike, *, force: bool = False, **rules: object) -> Solutions:
    """Solve many shootouts in floats, with the solver that sweeps use, in this process.

    The last axis of `accuracies` holds the 2 to 16 accuracies of one fight. A float with at most 15
    decimal places means that decimal, so 0.1 is exactly 1/10. Fractions and text such as `"1/3"`
    are read exactly, but more slowly. The other arguments are as for `solve`.

    Examples
    --------
    >>> from gamesweep import shootout
    >>> solved = shootout.solve_many([[0.3, 0.5, 1], [0.1, 0.2, 1]])
    >>> solved.targets.tolist()
    [[0, 3, 2], [3, 3, 2]]
    >>> solved.wins[0].round(4).tolist()
    [0.3808, 0.2692, 0.35]
    """
    given = _read_array(accuracies)
    *shape, seats = given.shape
    checked, rows = read_rules(seats, **rules), given.reshape(-1, seats)
    sample = [tuple(map(parse_chance, row)) for row in rows[:: len(rows) // 8 + 1].tolist()]
    needed = cost.batch(checked, len(rows), sample)
    cost.require(needed, force, "ask for fewer points, or sweep them with gamesweep.run")
    starts = range(0, len(rows) or 1, _POINTS_PER_BATCH)
    batches = [solve_points(_points(rows[at : at + _POINTS_PER_BATCH]), checked) for at in starts]
    columns = zip(*(vars(batch).values() for batch in batches), strict=True)
    return Solutions(
        *(np.concatenate(column).reshape((*shape, *column[0].shape[1:])) for column in columns)
    )


def solve_points(points: RoundedPoints, rules: Rules) -> Solutions:
    """Solve a shootout in floats for each set of accuracies. The input must already be valid."""
    from gamesweep.solvers.shootout import batch, compiled

    answers = batch.solve_points(points, rules)
    status = np.array([status.value for status in Status])[compiled.statuses(answers)]
    return Solutions(
        status=status,
        payoffs=answers.payoff,
        wins=answers.win,
        survivals=answers.survival,
        targets=answers.target,
        fire=answers.fire,
        air_gain=answers.air_gain,
        turns=answers.turns,
        regret=answers.regret,
        several=np.array([False, True, None])[compiled.have_several(answers)],
        settled=compiled.are_settled(answers) if rules.has_kernel else np.full(len(points), None),
        air_best=np.array([*(verdict.value for verdict in AirBest), None])[answers.air_best],
    )


def _read_array(accuracies: ArrayLike) -> np.ndarray:
    """Return an array of doubles, or of fractions if the input holds anything but plain numbers."""
    if np.ma.is_masked(accuracies):
        raise InputError("some accuracies are masked: leave those fights out")
    try:
        given = np.asarray(accuracies)
    except ValueError:
        raise InputError(
            "the fights differ in their number of seats: solve each size by itself"
        ) from None
    if not given.ndim or not FEWEST_SEATS <= given.shape[-1] <= MOST_SEATS:
        raise InputError(
            f"give a row for each fight, with {FEWEST_SEATS} to {MOST_SEATS} accuracies in it, "
            f"not an array of shape {given.shape}"
        )
    if given.dtype.kind not in "fiu":
        return np.vectorize(parse_chance, [object])(given)
    if given.dtype in (np.float16, np.float32):  # Read 0.3 as it prints, not as 0.30000001.
        given = given.astype(str)
    given = given.astype(np.float64, copy=False)
    if len(outside := np.argwhere(~((given >= 0) & (given <= 1)))):
        at = outside[0].tolist()
        raise InputError(f"accuracies{at} is {given[tuple(at)]}: give chances from 0 to 1")
    return given


def _points(rows: np.ndarray) -> RoundedPoints:
    distinct, picks = np.unique(rows.ravel(), return_inverse=True)
    if rows.dtype == object and len(rows):
        values = Values.of_fractions(distinct.tolist())
    else:
        values = _values_of_floats(distinct.astype(np.float64))
    return RoundedPoints(values, picks.reshape(rows.shape).T)


def _values_of_floats(hit: np.ndarray) -> Values:
    """Convert float accuracies for the solver, reading those of up to 15 places as decimals.

    So 0.1 is exactly 1/10, and payoffs tie just as they do when the accuracies are given as text.
    """
    numerator = np.rint(hit * _DECIMAL_SCALE)
    is_decimal = numerator / _DECIMAL_SCALE == hit
    miss = np.where(is_decimal, (_DECIMAL_SCALE - numerator) / _DECIMAL_SCALE, 1 - hit)

    def exact(at: int) -> Fraction:
        return Fraction(int(numerator[at]), _DECIMAL_SCALE) if is_decimal[at] else Fraction(hit[at])

    return Values(hit + 0.0, miss, hit, exact)  # Adding 0 turns -0.0 into 0.0.

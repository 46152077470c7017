"""Write a fight's rules and accuracies into the records and arrays that the kernels read."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from gamesweep.solvers.rounded import RoundedPoints, Values
from gamesweep.solvers.shootout.kernel.arithmetic import residue
from gamesweep.solvers.shootout.kernel.work import FIGHT, Fight, Numbers, PointArrays, numbers_dtype
from gamesweep.solvers.shootout.rules import Behaviour, Firing, Rules

SMALLEST_CHANCE = 1e-100
"""The kernels take no smaller chance of a hit or a miss, other than 0, since floats underflow."""


def new_record(kind: np.dtype) -> Any:
    return np.zeros(1, kind)[0]


def new_fight(rules: Rules) -> Fight:
    fight, behaviours = new_record(FIGHT), list(Behaviour)
    fight["seats"] = rules.players
    fight["in_order"] = rules.firing is Firing.FIXED
    fight["air_allowed"] = rules.allows_air
    fight["tiebreak"] = fight["own_tiebreak"] = behaviours.index(Behaviour(rules.tiebreak))
    fight["behaviour"][: rules.players] = list(map(behaviours.index, rules.behaviour))
    fight["most_factors"] = sum(rules.bullets or rules.seats)
    return fight


def new_numbers(rules: Rules, kind: type, convert: Callable[[Fraction], float]) -> Numbers:
    numbers, counts = new_record(numbers_dtype(kind)), slice(1, rules.players + 1)
    numbers["one"] = 1
    numbers["worth"][counts] = list(map(convert, rules.worth))
    numbers["share"][counts] = [convert(Fraction(1, count)) for count in rules.seats]
    return numbers


def one_point(accuracies: tuple[Fraction, ...]) -> RoundedPoints:
    return RoundedPoints(Values.of_fractions(accuracies), np.arange(len(accuracies))[:, None])


def point_arrays(points: RoundedPoints, with_residues: bool) -> PointArrays:
    values, picks = points.values, np.ascontiguousarray(points.picks.T)
    residues = np.empty((0, 0), np.int64)
    if with_residues and not values.are_doubles:
        table = np.zeros(len(values.hit), np.int64)
        table[picks] = 1
        for place in np.flatnonzero(table).tolist():
            table[place] = residue(values.exact(place))
        residues = table[picks]
    return PointArrays(values.hit[picks], values.miss[picks], values.order[picks], residues)


def unrepresentable(points: RoundedPoints, given: PointArrays) -> np.ndarray:
    """Return the indices of the fights with an accuracy very near 0 or 1, or without a residue."""
    extreme, picks = np.minimum(given.hit, given.miss) < SMALLEST_CHANCE, points.picks.T
    for place in np.unique(picks[extreme]).tolist():
        if points.values.exact(place) in (0, 1):
            extreme &= picks != place
    return np.union1d(np.flatnonzero(extreme), np.flatnonzero(given.residue < 0)) // len(picks.T)

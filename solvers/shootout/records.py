"""Write a fight's rules into the records that the kernels read."""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from gamesweep.solvers.shootout.kernel.work import FIGHT, Fight, Numbers, numbers_dtype
from gamesweep.solvers.shootout.rules import Behaviour, Firing, Rules


def new_fight(rules: Rules) -> Fight:
    fight, behaviours = np.zeros(1, FIGHT)[0], list(Behaviour)
    fight["seats"] = rules.players
    fight["in_order"] = rules.firing is Firing.FIXED
    fight["air_allowed"] = rules.allows_air
    fight["tiebreak"] = behaviours.index(Behaviour(rules.tiebreak))
    fight["behaviour"][: rules.players] = list(map(behaviours.index, rules.behaviour))
    fight["most_factors"] = sum(rules.bullets or rules.seats)
    return fight


def new_numbers(rules: Rules, kind: type, convert: Callable[[Fraction], float]) -> Numbers:
    numbers, counts = np.zeros(1, numbers_dtype(kind))[0], slice(1, rules.players + 1)
    numbers["one"] = 1
    numbers["worth"][counts] = list(map(convert, rules.worth))
    numbers["share"][counts] = [convert(Fraction(1, count)) for count in rules.seats]
    return numbers

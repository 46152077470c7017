"""Whom the scripted seats aim at, for a batch of fights."""

import numpy as np

from gamesweep.solvers.rounded import RoundedPoints
from gamesweep.solvers.shootout.game import priority
from gamesweep.solvers.shootout.rules import Behaviour, Rules


def priorities(points: RoundedPoints, rules: Rules) -> np.ndarray:
    """Return a number by point, seat and target. A script draws among the lowest that are legal.

    Seats count from 0, and a seat's own column stands for holding.
    """
    table = np.zeros((len(points), rules.players, rules.players), np.int8)
    for seat, behaviour in enumerate(rules.behaviour):
        if behaviour is not Behaviour.BEST:
            ranks = list(points.ranks.T)
            for victim in rules.seats:
                table[:, seat, victim - 1] = priority(behaviour, ranks, seat + 1, victim)
            table[:, seat, seat] = (rules.players + 1) * (-1 if behaviour is Behaviour.AIR else 1)
    return table

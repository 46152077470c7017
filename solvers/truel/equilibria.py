"""Kernel helpers that test whether targets are an equilibrium, and find the one to report."""

import numpy as np

from gamesweep.solvers.jit import helper
from gamesweep.solvers.truel.players import Player, Players, aiming_all, is_weaker, shot
from gamesweep.solvers.truel.replies import DOUBTFUL, NO, YES, is_best_reply


@helper
def is_equilibrium(
    firing: int, air_allowed: bool, me: Player, second: Player, third: Player
) -> int:
    """Return whether three players' targets are an equilibrium: `YES`, `NO` or `DOUBTFUL`.

    `DOUBTFUL` means that floats cannot tell.
    """
    if np.isnan(me.miss + second.miss + third.miss):
        return DOUBTFUL
    answer = YES
    for _ in range(3):
        answer = min(answer, is_best_reply(firing, air_allowed, me, second, third))
        if answer == NO:
            break
        me, second, third = second, third, me
    return answer


@helper
def first_equilibrium(
    firing: int, air_allowed: bool, strategies: np.ndarray, players: Players
) -> int:
    """Return the index of the first strategy that ends the fight and is an equilibrium.

    Return -1 if there is none, or if floats cannot tell. The exact solver then takes the point.
    """
    for choice in range(len(strategies)):
        one, two, three = aiming_all(players, strategies[choice])
        if shot(one).hit + shot(two).hit + shot(three).hit == 0 < one.hit + two.hit + three.hit:
            continue
        answer = is_equilibrium(firing, air_allowed, one, two, three)
        if answer != NO:
            return choice if answer == YES else -1
    return -1


@helper
def from_the_weakest(one: Player, two: Player, three: Player) -> Players:
    """Return the players in the order of their turns, starting from the weakest."""
    if is_weaker(one, two) and is_weaker(one, three):
        return one, two, three
    return (two, three, one) if is_weaker(two, three) else (three, one, two)


@helper
def lineup_of(one: Player, two: Player, three: Player) -> int:
    """Return the index in `Lineup` of the order in which weakest, middle and strongest sit.

    `Lineup` is sorted by seat 1's rank and then by seat 2's.
    """
    return 2 * is_weaker(two, one) + 2 * is_weaker(three, one) + is_weaker(three, two)

"""A truel's player in compiled code, and closed formulas for the win chances of given targets.

Every formula here adds and multiplies chances, and never subtracts one. That keeps twelve correct
digits even for accuracies very near 0 or 1.

Three players are passed in the order of their turns. `me, second, third = second, third, me` takes
the next player's point of view.
"""

from typing import NamedTuple

import numpy as np

from gamesweep.solvers.jit import helper
from gamesweep.solvers.truel.rules import AIR, FIRINGS

FIXED, RANDOM, SIMULTANEOUS = range(len(FIRINGS))
"""A firing rule is passed as its index in `FIRINGS`."""


Seat = int | np.int64


class Player(NamedTuple):
    seat: Seat
    hit: float
    miss: float
    """The chance of a miss, rounded separately since `1 - hit` loses precision near 1."""
    order: float
    """A key that compares as the exact accuracies do, even where they round to the same double."""
    target: Seat


Players = tuple[Player, Player, Player]


class Shot(NamedTuple):
    hit: float
    miss: float


@helper
def aiming(player: Player, target: Seat) -> Player:
    """Return a copy of the player with another target."""
    return Player(player.seat, player.hit, player.miss, player.order, target)


@helper
def aiming_all(players: Players, targets: np.ndarray) -> Players:
    """Return copies of the three players with these targets."""
    one, two, three = players
    return (
        aiming(one, np.int64(targets[0])),
        aiming(two, np.int64(targets[1])),
        aiming(three, np.int64(targets[2])),
    )


@helper
def is_weaker(one: Player, other: Player) -> bool:
    """Compare by accuracy. Of two equals, the earlier seat is the weaker."""
    return one.order < other.order or (one.order == other.order and bool(one.seat < other.seat))


@helper
def shot(shooter: Player) -> Shot:
    """Return the chances that the shooter's turn hits somebody, and that it does not."""
    return Shot(0.0, 1.0) if shooter.target == AIR else Shot(shooter.hit, shooter.miss)


@helper
def shot_at(shooter: Player, victim: Player) -> Shot:
    """Return the chances that the shooter's turn hits this victim, and that it does not."""
    return Shot(shooter.hit, shooter.miss) if shooter.target == victim.seat else Shot(0.0, 1.0)


@helper
def either(one: Shot | Player, other: Shot | Player) -> Shot:
    """Combine two shots into one, which hits if either does."""
    return Shot(one.hit + one.miss * other.hit, one.miss * other.miss)


@helper
def opening_duel(firing: int, me: Player, rival: Player) -> float:
    """Return the chance that `me` wins the duel after the rival has hit the third player."""
    if me.hit == 0:
        return 0.0
    if firing == RANDOM:
        return me.hit / (me.hit + rival.hit)
    chance = me.hit / either(me, rival).hit
    return chance if firing == FIXED else chance * rival.miss


@helper
def answering_duel(firing: int, me: Player, rival: Player) -> float:
    """Return the chance that `me` wins the duel after hitting the third player."""
    return opening_duel(firing, me, rival) * (rival.miss if firing == FIXED else 1.0)


@helper
def wins(firing: int, one: Player, two: Player, three: Player) -> tuple[float, float, float]:
    """Return each seat's chance of winning, from the start of the fight."""
    if firing == RANDOM:
        any_hit = shot(one).hit + shot(two).hit + shot(three).hit
    else:
        any_hit = either(either(shot(one), shot(two)), shot(three)).hit
    if any_hit == 0:
        return 0.0, 0.0, 0.0
    if firing == SIMULTANEOUS:
        won = (
            _won_by_volley(one, two, three),
            _won_by_volley(two, three, one),
            _won_by_volley(three, one, two),
        )
    else:
        second_fires = shot(one).miss if firing == FIXED else 1.0
        third_fires = second_fires * shot(two).miss if firing == FIXED else 1.0
        won = (
            _won_by_turn(firing, one, two, three, 1.0, second_fires, third_fires),
            _won_by_turn(firing, two, three, one, second_fires, third_fires, 1.0),
            _won_by_turn(firing, three, one, two, third_fires, 1.0, second_fires),
        )
    return min(won[0] / any_hit, 1.0), min(won[1] / any_hit, 1.0), min(won[2] / any_hit, 1.0)


@helper
def _won_by_turn(
    firing: int, me: Player, a: Player, b: Player, i_fire: float, a_fires: float, b_fires: float
) -> float:
    """Return the chance that this round has a hit and `me` goes on to win.

    `i_fire`, `a_fires` and `b_fires` are the chances that each player gets a turn before any hit.
    """
    return (
        i_fire * shot_at(me, b).hit * answering_duel(firing, me, a)
        + i_fire * shot_at(me, a).hit * answering_duel(firing, me, b)
        + a_fires * shot_at(a, b).hit * opening_duel(firing, me, a)
        + b_fires * shot_at(b, a).hit * opening_duel(firing, me, b)
    )


@helper
def _won_by_volley(me: Player, a: Player, b: Player) -> float:
    """Return the chance that this volley has a hit and `me` goes on to win."""
    at_a = either(shot_at(me, a), shot_at(b, a))
    at_b = either(shot_at(me, b), shot_at(a, b))
    return either(shot_at(a, me), shot_at(b, me)).miss * (
        at_a.hit * at_b.hit
        + at_a.miss * at_b.hit * opening_duel(SIMULTANEOUS, me, a)
        + at_a.hit * at_b.miss * opening_duel(SIMULTANEOUS, me, b)
    )

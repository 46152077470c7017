"""Number the positions of a shootout with unlimited bullets.

With the survivors as the bit mask `set`, position `set * seats + seat` is that seat's turn. In
random order a set has one position, `set`.
"""

from typing import NamedTuple

import numpy as np

from gamesweep.solvers.jit import helper
from gamesweep.solvers.shootout.kernel.arithmetic import first
from gamesweep.solvers.shootout.kernel.margins import MarginTable, others_round
from gamesweep.solvers.shootout.kernel.work import Fight, Numbers, unsigned


class Plays(NamedTuple):
    """The working arrays that the shootout solver needs only when bullets are unlimited."""

    table: MarginTable
    fire: np.ndarray
    """The chance of firing, by set of survivors and seat, in the last fight solved."""
    entered: np.ndarray
    """For each set of survivors, whether the equilibrium can lead to it."""
    forks: np.ndarray
    """For each set of survivors, a record of type `forks.FORK`."""


@helper
def position_of(fight: Fight, alive: int, seat: int) -> int:
    return unsigned(alive * fight.seats + seat if fight.in_order else alive)


@helper
def after_turn(fight: Fight, alive: int, seat: int) -> int:
    """Return the position after a seat's turn, if the players in the bit mask `alive` are left."""
    return position_of(fight, alive, first((alive >> (seat + 1) << (seat + 1)) or alive))


@helper
def list_members(fight: Fight, alive: int) -> None:
    """List the seats in the bit mask `alive` in `fight.members`, and count them in `fight.size`."""
    size = 0
    while alive:
        fight.members[size], size = first(alive), size + 1
        alive &= alive - 1
    fight.size = size


@helper
def find_next_positions(fight: Fight, alive: int, place: int) -> None:
    """Set `fight.ahead[rival]` to the position after the given survivor has hit that rival."""
    seat, rivals = fight.members[place], alive
    later = alive >> (seat + 1) << (seat + 1)
    while rivals:
        rival = rivals & -rivals
        following = first((later & ~rival) or alive ^ rival)
        fight.ahead[first(rival)] = position_of(fight, alive ^ rival, following)
        rivals ^= rival


@helper
def hold_payoff_and_hit_chance(fight: Fight, floats: Numbers, place: int) -> tuple[float, float]:
    """Return a survivor's payoff if it holds fire, and its chance to hit first if it fires.

    Both are counted from its own turn.
    """
    hit, miss = floats.hit[fight.members[place]], floats.miss[fight.members[place]]
    payoff, rival_hit = others_round(fight, floats, place)
    if rival_hit == 0:
        return floats.worth[fight.size], 1.0 if hit else 0.0
    weight = (
        hit / (hit + miss * rival_hit) if fight.in_order else hit + miss * hit / (hit + rival_hit)
    )
    return payoff / rival_hit, weight

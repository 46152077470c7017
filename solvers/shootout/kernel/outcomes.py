"""Record the first shots, wins and survivals of a solved shootout with unlimited bullets."""

import numpy as np

from gamesweep.solvers.jit import helper, subroutine
from gamesweep.solvers.shootout.kernel.arithmetic import count, first
from gamesweep.solvers.shootout.kernel.margins import margin_sign, set_chance
from gamesweep.solvers.shootout.kernel.sets import (
    Plays,
    after_turn,
    find_next_positions,
    hold_payoff_and_hit_chance,
    list_members,
    position_of,
)
from gamesweep.solvers.shootout.kernel.victims import choose_victims, record_aim, record_options
from gamesweep.solvers.shootout.kernel.work import Work, record_ending, signed


@subroutine
def record_openings(work: Work, everyone: int) -> None:
    """Store each seat's first shot, with what firing into the air would gain it.

    The fight with everyone alive was solved last, so its strategies are still in `work`.
    """
    fight, floats = work.fight, work.floats
    for seat in range(fight.seats):
        find_next_positions(fight, everyone, seat)
        victims, best = choose_victims(work, seat, everyone ^ (1 << seat))
        record_aim(fight, seat, floats.fire[seat], victims)
        sign = 0
        if fight.air_allowed and not 0 < floats.fire[seat] < 1:
            residue = work.payoff_residues[fight.ahead[first(best)], seat]
            sign = margin_sign(work, seat, fight.best[seat], residue)
        held, weight = hold_payoff_and_hit_chance(fight, floats, seat)
        record_options(work, seat, held, weight, sign)


@subroutine
def play_out(work: Work, plays: Plays, everyone: int) -> None:
    """Follow the play from the start, and record the wins, survivals and expected turns.

    `visits` is the expected number of turns that a seat gets while the set stands.
    """
    fight, floats, reached, turns = work.fight, work.floats, work.reached, 0.0
    reached[position_of(fight, everyone, first(everyone))] = 1.0
    plays.entered[everyone] = True
    for alive in range(everyone, 0, -1):
        if not plays.entered[alive]:
            continue
        plays.entered[alive] = False
        chance = returning = any_hit = 0.0
        list_members(fight, alive)
        for place in range(fight.size):
            seat = signed(fight.members[place])
            arriving = fight.arrivals[place] = reached[position_of(fight, alive, seat)]
            reached[position_of(fight, alive, seat)] = 0.0
            chance += arriving
        for place in range(fight.size):
            set_chance(fight, floats, place, plays.fire[alive, fight.members[place]])
            returning = (returning + fight.arrivals[place]) * floats.turn_miss[place]
            any_hit = floats.turn_hit[place] + floats.turn_miss[place] * any_hit
        if any_hit == 0:
            record_ending(fight, alive, chance)
            turns = turns if fight.size == 1 else np.nan
            continue
        visits = returning / any_hit
        for place in range(fight.size):
            visits += fight.arrivals[place] * fight.in_order
            turns += visits
            _spread_hit(work, plays, alive, fight.members[place], visits * floats.turn_hit[place])
            visits *= floats.turn_miss[place]
    fight.turns = turns


@helper
def _spread_hit(work: Work, plays: Plays, alive: int, seat: int, chance: float) -> None:
    """Add the chance of a player's hit, split evenly by victim, to the positions that follow."""
    victims = signed(work.victims[alive, seat])
    each = chance * work.floats.share[count(victims)]
    while victims and each > 0:
        left = alive ^ (victims & -victims)
        work.reached[after_turn(work.fight, left, seat)] += each
        plays.entered[left] = True
        victims &= victims - 1

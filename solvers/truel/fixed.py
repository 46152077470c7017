"""Closed formulas for a truel in fixed order, where the stronger two fire at each other.

They are `players.wins` and `replies.air_gain` without the terms that are zero in this play.
"""

from gamesweep.solvers.jit import helper
from gamesweep.solvers.truel.players import Player, either, shot
from gamesweep.solvers.truel.replies import accuracy_gap, nan_if_near_zero


@helper
def weakests_gain(weak: Player, middle: Player, strong: Player) -> float:
    """Return what the weakest gains by holding rather than firing at the strongest.

    Holding gives him the first shot of the duel, but that duel may be against the strongest.
    """
    if weak.hit == 0:
        return 0.0
    middle_is_next = middle.seat - weak.seat == 1 or weak.seat - middle.seat == 2
    middle_falls = strong.hit * (middle.miss if middle_is_next else 1.0)
    one_falls = either(middle, strong).hit
    hard_duel_ends = either(weak, strong).hit
    first_shot = middle.hit * one_falls * hard_duel_ends
    harder_duel = middle_falls * weak.miss
    gap, gap_scale = accuracy_gap(middle, strong)
    margin = nan_if_near_zero(first_shot - harder_duel * gap, first_shot + harder_duel * gap_scale)
    any_hit = weak.hit + weak.miss * one_falls
    return (
        margin
        * (weak.hit * weak.hit)
        / (any_hit * one_falls * hard_duel_ends * either(weak, middle).hit)
    )


@helper
def wins_by_rank(weak: Player, middle: Player, strong: Player) -> tuple[float, float, float]:
    """Return a truel's win chances, weakest player first, if the other two fire at each other."""
    by_weak = _first_hit(weak, middle, strong)
    by_middle = _first_hit(middle, weak, strong)
    by_strong = _first_hit(strong, weak, middle)
    any_hit = by_weak + by_middle + by_strong
    if any_hit == 0:
        return 0.0, 0.0, 0.0
    with_middle = 1 / (any_hit * either(weak, middle).hit) if middle.hit > 0 else 0.0
    with_strong = by_strong / (any_hit * either(weak, strong).hit)
    return (
        min(weak.hit * ((by_weak * middle.miss + by_middle) * with_middle + with_strong), 1.0),
        min(middle.hit * (by_weak + by_middle * weak.miss) * with_middle, 1.0),
        min(strong.hit * weak.miss * with_strong, 1.0),
    )


@helper
def _first_hit(me: Player, one: Player, other: Player) -> float:
    """Return the chance that `me` makes the first hit, and makes it in the first round."""
    one_misses = shot(one).miss if one.seat < me.seat else 1.0
    other_misses = shot(other).miss if other.seat < me.seat else 1.0
    return one_misses * other_misses * shot(me).hit

"""Fixed order in closed form: the middle and the strongest fire at each other, whatever happens.

These are `players.wins` and `replies.air_gain` with all that cannot happen in this play left out.
"""

from solvers.jit import helper
from solvers.truel.players import Player, either, shot
from solvers.truel.replies import accuracy_gap, if_sure


@helper
def weakests_gain(weak: Player, middle: Player, strong: Player) -> float:
    """The air gains him the first shot of the duel, but its rival may be the strongest."""
    if weak.hit == 0:
        return 0.0
    middle_is_next = middle.seat - weak.seat == 1 or weak.seat - middle.seat == 2
    middle_falls = strong.hit * (middle.miss if middle_is_next else 1.0)
    one_falls = either(middle, strong).hit
    hard_duel_ends = either(weak, strong).hit
    first_shot = middle.hit * one_falls * hard_duel_ends
    harder_duel = middle_falls * weak.miss
    gap, gap_scale = accuracy_gap(middle, strong)
    margin = if_sure(first_shot - harder_duel * gap, first_shot + harder_duel * gap_scale)
    bloodshed = weak.hit + weak.miss * one_falls
    return (
        margin * weak.hit**2 / (bloodshed * one_falls * hard_duel_ends * either(weak, middle).hit)
    )


@helper
def wins_by_rank(weak: Player, middle: Player, strong: Player) -> tuple[float, float, float]:
    """Whoever draws first blood, the weakest is in the duel that follows."""
    by_weak = _first_blood(weak, middle, strong)
    by_middle = _first_blood(middle, weak, strong)
    by_strong = _first_blood(strong, weak, middle)
    bloodshed = by_weak + by_middle + by_strong
    if bloodshed == 0:
        return 0.0, 0.0, 0.0
    with_middle = 1 / (bloodshed * either(weak, middle).hit) if middle.hit > 0 else 0.0
    with_strong = by_strong / (bloodshed * either(weak, strong).hit)
    return (
        min(weak.hit * ((by_weak * middle.miss + by_middle) * with_middle + with_strong), 1.0),
        min(middle.hit * (by_weak + by_middle * weak.miss) * with_middle, 1.0),
        min(strong.hit * weak.miss * with_strong, 1.0),
    )


@helper
def _first_blood(me: Player, one: Player, other: Player) -> float:
    """The chance that mine is the first hit of the first round."""
    one_misses = shot(one).miss if one.seat < me.seat else 1.0
    other_misses = shot(other).miss if other.seat < me.seat else 1.0
    return one_misses * other_misses * shot(me).hit

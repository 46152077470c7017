"""Closed formulas for a player's best reply. Each result has the exact sign, or is NaN.

Against given rivals, two differences in the player's win chance decide the choice:

    firing_gain = after hitting the stronger rival - after waiting for a rival to hit
    target_gain = after hitting the stronger rival - after hitting the weaker  (sign only)

Each is arranged as products of hits, misses and the gap between the rivals. Where an accuracy is 0
or 1, or two are equal, a factor is exactly zero, so those ties need no tolerance. Where two
positive sums are compared and rounding could decide, the result is NaN, and the caller asks the
exact solver.
"""

from math import nan

from gamesweep.solvers.jit import helper
from gamesweep.solvers.truel.players import (
    FIXED,
    RANDOM,
    SIMULTANEOUS,
    Player,
    either,
    is_weaker,
    opening_duel,
    shot,
    shot_at,
)
from gamesweep.solvers.truel.rules import AIR
from gamesweep.solvers.truel.tolerances import ROUNDING

NO, DOUBTFUL, YES = range(3)


@helper
def is_best_reply(firing: int, air_allowed: bool, me: Player, second: Player, third: Player) -> int:
    """Return whether the target of `me` is a best one: `YES`, `NO` or `DOUBTFUL`."""
    if me.hit == 0:
        return YES
    weak, strong = (second, third) if is_weaker(second, third) else (third, second)
    target_gain = (
        _volley_target_gain(me, weak, strong)
        if firing == SIMULTANEOUS
        else strong.order - weak.order
    )
    if target_gain != target_gain:
        return DOUBTFUL
    if target_gain < 0:
        # Only under simultaneous fire, where a hit on the stronger is no worse than waiting.
        return YES if me.target == weak.seat else NO
    if target_gain > 0 and me.target == weak.seat:
        return NO
    if not air_allowed:
        return YES
    firing_gain = _gain_by_firing(firing, me, second, third)
    if firing_gain != firing_gain:
        return DOUBTFUL
    return YES if firing_gain == 0 or (firing_gain < 0) == (me.target == AIR) else NO


@helper
def air_gain(firing: int, me: Player, second: Player, third: Player) -> float:
    """Return how much a player's win chance rises by holding fire, not shooting at the stronger."""
    if me.hit == 0:
        return 0.0
    if firing == RANDOM:
        any_hit = me.hit + shot(second).hit + shot(third).hit
    else:
        any_hit = either(me, either(shot(second), shot(third))).hit
    return 0.0 - me.hit / any_hit * _gain_by_firing(firing, me, second, third)


@helper
def _gain_by_firing(firing: int, me: Player, second: Player, third: Player) -> float:
    """Return a player's win chance after hitting the stronger rival, less that by waiting.

    Waiting means holding fire until one of the rivals hits.
    """
    weak_is_next = is_weaker(second, third)
    weak, strong = (second, third) if weak_is_next else (third, second)
    if shot(weak).hit == 0 and shot(strong).hit == 0:
        return opening_duel(RANDOM if firing == RANDOM else SIMULTANEOUS, me, weak)
    if firing == FIXED:
        return _gain_in_fixed_order(me, weak, strong, weak_is_next)
    if firing == RANDOM:
        return _gain_in_random_order(me, weak, strong)
    return _gain_in_volleys(me, weak, strong)


@helper
def _gain_in_fixed_order(me: Player, weak: Player, strong: Player, weak_is_next: bool) -> float:
    """Return what hitting the stronger rival gains over waiting for a rival's hit, in fixed order.

    Waiting gives the first shot of the duel, but risks being hit, and risks a harder duel.
    """
    weak_fires = 1.0 if weak_is_next else shot(strong).miss
    strong_fires = shot(weak).miss if weak_is_next else 1.0
    strong_falls = weak_fires * shot_at(weak, strong).hit
    weak_falls = strong_fires * shot_at(strong, weak).hit
    i_fall = weak_fires * shot_at(weak, me).hit + strong_fires * shot_at(strong, me).hit
    hard_duel_ends = either(me, strong).hit
    gap, gap_scale = accuracy_gap(weak, strong)
    first_shot = weak.hit * (strong_falls + weak_falls) * hard_duel_ends
    my_life = weak.miss * i_fall * hard_duel_ends
    harder_duel = weak_falls * me.miss
    margin = nan_if_near_zero(
        my_life + harder_duel * gap - first_shot, my_life + harder_duel * gap_scale + first_shot
    )
    any_hit = strong_falls + weak_falls + i_fall
    return margin * me.hit / (any_hit * hard_duel_ends * either(me, weak).hit)


@helper
def _gain_in_random_order(me: Player, weak: Player, strong: Player) -> float:
    """Return what hitting the stronger rival gains over waiting for a rival's hit, in random order.

    Here waiting does not earn the first shot of the final duel.
    """
    gap, gap_scale = accuracy_gap(weak, strong)
    i_fall = shot_at(weak, me).hit + shot_at(strong, me).hit
    harder_duel = shot_at(strong, weak).hit / (me.hit + strong.hit)
    margin = nan_if_near_zero(i_fall + harder_duel * gap, i_fall + harder_duel * gap_scale)
    return margin * opening_duel(RANDOM, me, weak) / (shot(weak).hit + shot(strong).hit)


@helper
def _gain_in_volleys(me: Player, weak: Player, strong: Player) -> float:
    """Return what hitting the stronger rival gains over holding fire, when all fire at once.

    The gain is never negative: when all fire at once, a hit gives no rival the first shot.
    """
    by_weak, by_strong = shot_at(weak, strong), shot_at(strong, weak)
    i_live = either(shot_at(weak, me), shot_at(strong, me)).miss
    any_hit = either(shot(weak), shot(strong)).hit
    if by_strong.hit == 0:
        i_fall_first = by_weak.miss * either(shot_at(weak, me), shot_at(strong, me)).hit
        return i_live * opening_duel(SIMULTANEOUS, me, weak) * i_fall_first / any_hit
    both_at_once = _gain_by_firing_at_attacker(me, strong, weak) / (
        either(me, weak).hit * either(me, strong).hit
    )
    if by_weak.hit > 0:
        return both_at_once * strong.hit * weak.miss / any_hit
    i_fall_first = strong.miss * shot_at(weak, me).hit
    return i_live * (both_at_once + opening_duel(SIMULTANEOUS, me, strong) * i_fall_first / any_hit)


@helper
def _volley_target_gain(me: Player, weak: Player, strong: Player) -> float:
    """Return a number that is positive if the stronger rival is the better target in a volley.

    It is negative if the weaker rival is, and NaN if rounding could decide.
    """
    if either(shot_at(weak, me), shot_at(strong, me)).miss == 0:
        return 0.0
    weak_attacks, strong_attacks = shot_at(weak, strong).hit > 0, shot_at(strong, weak).hit > 0
    if weak_attacks == strong_attacks:
        return strong.order - weak.order
    return (
        _gain_by_firing_at_attacker(me, strong, weak)
        if strong_attacks
        else -_gain_by_firing_at_attacker(me, weak, strong)
    )


@helper
def _gain_by_firing_at_attacker(me: Player, attacker: Player, victim: Player) -> float:
    """Return a number that is positive if `me` should fire at the attacker and not at the victim.

    Only the attacker fires at a rival. Firing at him may remove both rivals in one volley, and is
    always better if he is the stronger.
    """
    gap, gap_scale = accuracy_gap(victim, attacker)
    both_fall = attacker.hit * victim.hit * either(attacker, me).hit
    return nan_if_near_zero(both_fall + me.hit * gap, both_fall + me.hit * gap_scale)


@helper
def accuracy_gap(one: Player, other: Player) -> tuple[float, float]:
    """Return `other`'s accuracy less `one`'s, and the size of the two numbers subtracted."""
    if one.order == other.order:
        return 0.0, 0.0
    if one.hit + other.hit > 1:
        return one.miss - other.miss, one.miss + other.miss
    return other.hit - one.hit, other.hit + one.hit


@helper
def nan_if_near_zero(difference: float, scale: float) -> float:
    """Return the difference, or NaN if rounding errors at this scale could change its sign."""
    return difference if abs(difference) >= ROUNDING * scale else nan

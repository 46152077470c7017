"""Compute a player's *margin* in a shootout: its gain from holding fire rather than firing.

The set of survivors is fixed here, and a *place* is a player's index within it. `margin_sign` gives
a margin's exact sign. `MarginTable` holds, in floats, the margins for every choice of who fires. It
is a quick filter, which rejects a choice only if rounding cannot be the reason.
"""

from typing import NamedTuple

import numpy as np

from gamesweep.solvers.jit import helper, subroutine
from gamesweep.solvers.shootout.kernel.arithmetic import Number, count, first, minus, plus, times
from gamesweep.solvers.shootout.kernel.work import (
    NEAR,
    Fight,
    Numbers,
    Work,
    are_near,
    compare,
    unsigned,
)
from gamesweep.solvers.shootout.rules import MOST_SEATS


class MarginTable(NamedTuple):
    """What each survivor gains by holding fire, for every choice of which others fire."""

    margins: np.ndarray
    """The gain from holding fire, by survivor and by the bit mask of the others who fire.

    It is scaled so that a gain from -1 to 1 is too near 0 to trust.
    """
    all_miss: np.ndarray
    candidates: np.ndarray
    """The choices of who fires that may be equilibria, each as a bit mask of survivors."""

    @classmethod
    def of(cls, seats: int) -> "MarginTable":
        plays = 1 << seats
        return cls(np.empty((seats, plays // 2)), np.empty(plays // 2), np.empty(plays, np.int64))


@helper
def set_chance(fight: Fight, numbers: Numbers, place: int, fire: Number) -> None:
    """Set one survivor's chance of firing, and the chances that its turn hits and misses."""
    seat = fight.members[place]
    numbers.fire[place] = fire
    numbers.turn_hit[place] = times(fire, numbers.hit[seat])
    turn_miss = plus(minus(numbers.one, fire), times(fire, numbers.miss[seat]))
    numbers.turn_miss[place] = turn_miss if fight.in_order else numbers.one


@helper
def set_pure(fight: Fight, numbers: Numbers, firing: int) -> None:
    """Make the survivors in the bit mask `firing` always fire, and the others hold their fire."""
    for place in range(fight.size):
        fires, seat = firing >> place & 1, fight.members[place]
        numbers.fire[place] = numbers.one if fires else numbers.zero
        numbers.turn_hit[place] = numbers.hit[seat] if fires else numbers.zero
        numbers.turn_miss[place] = numbers.miss[seat] if fires & fight.in_order else numbers.one


@helper
def try_play(work: Work, firing: int) -> None:
    """Make just the survivors in the bit mask `firing` fire, in floats and in any residues."""
    set_pure(work.fight, work.floats, firing)
    if work.fight.with_residues:
        set_pure(work.fight, work.residues, firing)


@helper
def others_round(fight: Fight, numbers: Numbers, place: int) -> tuple[Number, Number]:
    """Return what one survivor can expect while each of its rivals takes one turn.

    The first result is its payoff after a rival's hit, weighted by the chance of that hit. The
    second is the chance that any rival hits.
    """
    payoff = rival_hit = numbers.zero
    other = place
    for _ in range(fight.size - 1):
        other = ((other or fight.size) - 1) % MOST_SEATS  # Numba skips a sign test.
        hit, miss = numbers.turn_hit[other], numbers.turn_miss[other]
        payoff = plus(times(hit, numbers.after_hit[other, place]), times(miss, payoff))
        rival_hit = plus(hit, times(miss, rival_hit))
    return payoff, rival_hit


@subroutine
def margin_sign(work: Work, place: int, stake: float, stake_residue: int) -> int:
    """Return the sign of a player's payoff if it holds fire, less `stake`, its payoff on a hit."""
    fight = work.fight
    held, rival_hit = others_round(fight, work.floats, place)
    alone = rival_hit == 0
    if alone:
        held, rival_hit = work.floats.worth[fight.size], 1.0
    same = False
    if fight.with_residues and are_near(held, rival_hit * stake):
        held_residue, rival_hit_residue = others_round(fight, work.residues, place)
        if alone:
            held_residue, rival_hit_residue = work.residues.worth[fight.size], 1
        same = held_residue == times(rival_hit_residue, stake_residue)
    return compare(fight, held, rival_hit * stake, same)


@subroutine
def own_margin_sign(work: Work, place: int) -> int:
    floats, residues = work.floats.after_hit, work.residues.after_hit
    return margin_sign(work, place, floats[place, place], residues[place, place])


@subroutine
def none_would_change(work: Work, places: int, firing: int) -> bool:
    """Return whether no player in the mask `places` gains by switching between fire and hold."""
    for place in range(work.fight.size):
        if places >> place & 1:
            unwanted = 1 if firing >> place & 1 else -1
            if own_margin_sign(work, place) == unwanted:
                return False
    return True


@helper
def dominant_play(fight: Fight, floats: Numbers) -> int:
    """Return the mask of those who fire if dominance leaves one play, and otherwise -1.

    A survivor fires for sure if its margin is negative whatever the undecided ones do, and holds if
    it is positive. That may decide others. If all are decided, every equilibrium of the set, mixed
    or pure, pays what this play does. (A survivor who alone fires could mix, to no effect.)
    """
    near, firing, undecided, before = NEAR * floats.worth[1], fight.firing, fight.free, 0
    while undecided != before:
        before = left = undecided
        while left:
            place, left = first(left), left & (left - 1)
            own, other = floats.after_hit[place, place], place
            least, most, best_case = 0.0, 0.0, floats.worth[fight.size] - own
            for _ in range(fight.size - 1):
                other = ((other or fight.size) - 1) % MOST_SEATS
                if (firing | undecided) >> other & 1:
                    seat = unsigned(fight.members[other])
                    gain = floats.after_hit[other, place] - own
                    hit, miss = floats.hit[seat], floats.miss[seat] if fight.in_order else 1.0
                    low, high = hit * gain + miss * least, hit * gain + miss * most
                    is_sure, best_case = firing >> other & 1, max(best_case, gain)
                    least = low if is_sure else min(low, least)
                    most = high if is_sure else max(high, most)
            fires = min(most, best_case) < -near
            firing |= int(fires) << place
            undecided ^= int(fires or least > near) << place
    return -1 if undecided else firing


@helper
def tabulate(fight: Fight, floats: Numbers, table: MarginTable) -> None:
    """Tabulate what each survivor gains by holding fire, for every choice of who else fires.

    A row is built by doubling: each further rival adds a copy in which that rival fires.
    """
    unit = 1 / (NEAR * floats.worth[1] or 1.0)
    for place in range(fight.size):
        if not fight.free >> place & 1:
            continue
        own = floats.after_hit[place, place]
        table.margins[place, 0], table.all_miss[0] = 0.0, 1.0
        other, known = place, np.uint64(1)
        for _ in range(fight.size - 1):
            other = other + 1 if other + 1 < fight.size else 0
            seat = fight.members[other]
            term = unit * floats.hit[seat] * (floats.after_hit[other, place] - own)
            miss = floats.miss[seat] if fight.in_order else 1.0
            for play in range(known):
                margin, all_miss = table.margins[place, play], table.all_miss[play]
                table.margins[place, known + play] = margin + all_miss * term
                table.all_miss[known + play] = all_miss * miss
            known += known
        table.margins[place, 0] = unit * (floats.worth[fight.size] - own)


@helper
def table_column(size: int, place: int, firing: int) -> int:
    """Return a survivor's column of margins: the mask of rivals who fire, the next one lowest."""
    return ((firing | firing << size) >> (place + 1)) & ((1 << (size - 1)) - 1) & 0xFFFF


@helper
def filter_pure_plays(fight: Fight, table: MarginTable) -> int:
    """List the choices of who fires from which no survivor clearly gains by deviating.

    They go to `table.candidates` as bit masks. Return how many there are.
    """
    size, free, kept, some = fight.size, fight.free, 1 << count(fight.free), 0
    for at in range(kept):
        table.candidates[at], some = fight.firing | some, next_subset(some, free)
    while free:
        place, free, plays, kept = first(free), free & (free - 1), kept, 0
        for at in range(plays):
            firing = table.candidates[np.uint64(kept)] = table.candidates[at]
            margin = table.margins[place, table_column(size, place, firing)]
            kept += margin * (2 * (firing >> place & 1) - 1) <= 1
    return kept


@helper
def unsure_places(fight: Fight, table: MarginTable, firing: int) -> int:
    """Return the bit mask of the players whose gain from holding fire is too near 0 to trust."""
    places = 0
    for place in range(fight.size):
        places |= (abs(table.margins[place, table_column(fight.size, place, firing)]) <= 1) << place
    return places & fight.free


@subroutine
def could_mix(fight: Fight, table: MarginTable, firing: int, mixers: int) -> bool:
    """Return False if no equilibrium can have the players `mixers` mix while `firing` fire.

    Both are bit masks. A player's gain from holding fire is linear in each rival's chance of
    firing, so it lies between the tabulated gains against rivals who always or never fire.
    """
    for wanted in mixers, fight.free ^ mixers:
        for place in range(fight.size):
            if wanted >> place & 1 and not _could_stay(fight, table, place, firing, mixers):
                return False
    return True


@helper
def _could_stay(fight: Fight, table: MarginTable, place: int, firing: int, mixers: int) -> bool:
    may_hold, may_fire = firing >> place & 1 == 1, (firing | mixers) >> place & 1 == 0
    sure, unsure = table_column(fight.size, place, firing), table_column(fight.size, place, mixers)
    some = 0
    while True:
        margin = table.margins[place, sure | some]
        may_hold, may_fire = may_hold | (margin >= -1), may_fire | (margin <= 1)
        some = next_subset(some, unsure)
        if not some or (may_hold and may_fire):
            return may_hold and may_fire


@helper
def next_subset(subset: int, mask: int) -> int:
    """Return the next subset of the mask in ascending order, or 0 after the last."""
    return (subset - mask) & mask


@subroutine
def by_rank(fight: Fight, places: int) -> int:
    """Reorder a bit mask of survivors by accuracy, so that the weakest is the lowest bit."""
    ranks = mask = 0
    for place in range(fight.size):
        ranks |= 1 << fight.rank[fight.members[place]]
    for place in range(fight.size):
        weaker = ranks & ((1 << fight.rank[fight.members[place]]) - 1)
        mask |= (places >> place & 1) << count(weaker)
    return mask

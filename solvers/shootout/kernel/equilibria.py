"""The choice of the equilibrium for one set of survivors: who fires, who holds and who mixes."""

from gamesweep.solvers.jit import helper, subroutine
from gamesweep.solvers.shootout.kernel.arithmetic import (
    Number,
    count,
    first,
    minus,
    over,
    residue_of_float,
    times,
)
from gamesweep.solvers.shootout.kernel.margins import (
    MarginTable,
    by_rank,
    could_mix,
    dominant_play,
    filter_pure_plays,
    next_subset,
    none_would_change,
    others_round,
    own_margin_sign,
    set_chance,
    set_pure,
    tabulate,
    try_play,
    unsure_places,
)
from gamesweep.solvers.shootout.kernel.work import (
    MIXED,
    SEARCHING,
    TIED,
    UNPROVED,
    Fight,
    Numbers,
    Work,
)
from gamesweep.solvers.shootout.rules import MOST_SEATS

_ALL = (1 << MOST_SEATS) - 1


@helper
def choose_play(work: Work, table: MarginTable) -> None:
    """Choose each survivor's chance of firing in equilibrium, and store it in `work`.

    Set the flag `SEARCHING` instead if the equilibrium needs a numerical search. Plays whose keys
    of preference are up to `fight.floor` are passed over, and `fight.key` tells if more follow.
    """
    fight = work.fight
    fight.key = -1
    if fight.found:
        _take_found_play(work)
        return
    firing = dominant_play(fight, work.floats)
    if firing < 0:
        fight.flags |= UNPROVED
        firing = _best_pure_play(work, table)
    if firing >= 0:
        try_play(work, firing)
    elif not fight.flags & TIED:
        fight.flags |= MIXED
        if not _mix_two(work, table):
            fight.flags |= SEARCHING


@subroutine
def _best_pure_play(work: Work, table: MarginTable) -> int:
    """Return the mask of those who fire in the preferred pure equilibrium, or -1 for none."""
    fight, chosen, best = work.fight, -1, -1
    tabulate(fight, work.floats, table)
    for at in range(filter_pure_plays(fight, table)):
        firing = table.candidates[at]
        unsure = unsure_places(fight, table, firing)
        if unsure:
            try_play(work, firing)
            if not none_would_change(work, unsure, firing):
                continue
        key = _preference(fight, work.floats, firing)
        if _is_preferred(fight, key, best):
            chosen, best = firing, key
    return chosen


@helper
def _is_preferred(fight: Fight, key: int, best: int) -> bool:
    """Return whether a play's key is the least so far above the floor, and note a second one."""
    if key > fight.floor and best >= 0:
        fight.key = min(key, best)
    return key > fight.floor and (best < 0 or key < best)


@subroutine
def _preference(fight: Fight, floats: Numbers, firing: int) -> int:
    """Return a sort key for an equilibrium, given the bit mask of the players who fire in it.

    The smallest key is reported. docs/shootout.md explains the order.
    """
    is_standoff = True
    for place in range(fight.size):
        is_standoff &= not (firing >> place & 1 and floats.hit[fight.members[place]] > 0)
    holding = by_rank(fight, firing) ^ ((1 << fight.size) - 1)
    key = int(is_standoff != (floats.worth[fight.size] > 0)) << 2 | holding >> (fight.size - 2)
    return (key << 5 | count(firing)) << MOST_SEATS | holding


@subroutine
def _mix_two(work: Work, table: MarginTable) -> bool:
    """Look for an equilibrium with two mixing seats, and return whether one was found."""
    fight = work.fight
    best, best_firing, best_pair = -1, 0, 0
    for pair in range(1 << fight.size):
        if pair & ~fight.free or count(pair) != 2:
            continue
        some = 0
        for _ in range(1 << (count(fight.free) - 2)):
            firing, some = fight.firing | some, next_subset(some, fight.free ^ pair)
            if not (could_mix(fight, table, firing, pair) and _can_balance(work, firing, pair)):
                continue
            _balance(work, firing, pair)
            if not none_would_change(work, fight.free ^ pair, firing):
                continue
            key = _preference(fight, work.floats, firing | pair) << MOST_SEATS
            key |= _ALL ^ by_rank(fight, pair)
            if _is_preferred(fight, key, best):
                best, best_firing, best_pair = key, firing, pair
    if best >= 0:
        _balance(work, best_firing, best_pair)
    return best >= 0


@subroutine
def _can_balance(work: Work, firing: int, pair: int) -> bool:
    """Return whether two players can make each other indifferent between firing and holding.

    That needs each one's gain from holding fire to change sign when the other starts to fire.
    """
    for mixer in first(pair), first(pair & (pair - 1)):
        signs = 1
        for play in firing, firing | pair:
            try_play(work, play)
            if others_round(work.fight, work.floats, mixer)[1] == 0:
                return False
            signs *= own_margin_sign(work, mixer)
        if signs >= 0:
            return False
    return True


@subroutine
def _balance(work: Work, firing: int, pair: int) -> None:
    _balance_on(work.fight, work.floats, firing, pair)
    if work.fight.with_residues:
        _balance_on(work.fight, work.residues, firing, pair)


@helper
def _balance_on(fight: Fight, numbers: Numbers, firing: int, pair: int) -> None:
    """Give each of two players the chance of firing that leaves the other indifferent."""
    one, other = first(pair), first(pair & (pair - 1))
    set_pure(fight, numbers, firing)
    one_held, other_held = _margin(fight, numbers, one), _margin(fight, numbers, other)
    set_pure(fight, numbers, firing | pair)
    one_fired, other_fired = _margin(fight, numbers, one), _margin(fight, numbers, other)
    set_chance(fight, numbers, other, over(one_held, minus(one_held, one_fired)))
    set_chance(fight, numbers, one, over(other_held, minus(other_held, other_fired)))


@subroutine
def _margin(fight: Fight, numbers: Numbers, place: int) -> Number:
    held, rival_hit = others_round(fight, numbers, place)
    return minus(held, times(rival_hit, numbers.after_hit[place, place]))


@subroutine
def _take_found_play(work: Work) -> None:
    """Set the chances of firing that `newton.search` has found."""
    fight = work.fight
    fight.found = False
    for place in range(fight.size):
        set_chance(fight, work.floats, place, fight.chances[place])
        if fight.with_residues:
            set_chance(fight, work.residues, place, residue_of_float(fight.chances[place]))

"""The compiled solver for unlimited bullets. It solves each set of survivors after its subsets."""

import numpy as np

from gamesweep.solvers.jit import helper, interpretable, kernel, subroutine
from gamesweep.solvers.shootout.kernel import forks
from gamesweep.solvers.shootout.kernel.arithmetic import count, first, is_single, over, plus, times
from gamesweep.solvers.shootout.kernel.equilibria import choose_play
from gamesweep.solvers.shootout.kernel.margins import by_rank
from gamesweep.solvers.shootout.kernel.outcomes import play_out, record_openings
from gamesweep.solvers.shootout.kernel.sets import (
    Plays,
    after_turn,
    find_next_positions,
    hold_payoff_and_hit_chance,
    list_members,
    position_of,
)
from gamesweep.solvers.shootout.kernel.victims import AIR, BEST, choose_victims
from gamesweep.solvers.shootout.kernel.work import (
    CUT_SHORT,
    DOUBTFUL,
    FORKED,
    MIXED,
    SEARCHING,
    SEVERAL,
    TIED,
    UNSOLVED,
    Answers,
    Fight,
    Numbers,
    PointArrays,
    Work,
    begin,
    finish,
    signed,
)
from gamesweep.solvers.shootout.rules import MOST_REGRET


@interpretable
@kernel
def solve_points(
    work: Work,
    plays: Plays,
    points: PointArrays,
    with_residues: bool,
    out: Answers,
    gains: np.ndarray,
    trials: np.ndarray,
) -> bool:
    """Solve a shootout with unlimited bullets for each row of accuracies, and fill `out`.

    For a fight flagged `FORKED`, `gains` gets each seat's least and most gain from holding over the
    trials of `forks.py`, and `trials` gets the numbers of those two trials.

    Return False on stopping at a set of survivors that needs `newton.search`. The caller then runs
    the search and calls this again to resume. That way the search is compiled only when a fight
    needs it.
    """
    return _solve_points(work, plays, points, with_residues, out, gains, trials)


@subroutine
def _solve_points(
    work: Work,
    plays: Plays,
    points: PointArrays,
    with_residues: bool,
    out: Answers,
    gains: np.ndarray,
    trials: np.ndarray,
) -> bool:
    fight = work.fight
    everyone = (1 << fight.seats) - 1
    start = position_of(fight, everyone, 0)
    while fight.point < len(points.hit):
        at = fight.point
        if fight.flags & SEARCHING:
            fight.flags ^= SEARCHING if fight.found else SEARCHING | UNSOLVED
            fight.alive += not fight.found
        elif fight.alive == 0:
            begin(work, points, at, with_residues)
            forks.reset(fight, plays.forks)
        if not _solve_stale_sets(work, plays):
            return False
        is_solved, wanted = not fight.flags & (TIED | UNSOLVED), True
        if is_solved:
            record_openings(work, everyone)
            if fight.flags & (FORKED | DOUBTFUL) == FORKED:
                wanted = forks.note_trial(fight, work.payoffs, start, gains, trials, at)
        if fight.trial == 0:
            if is_solved:
                play_out(work, plays, everyone)
            finish(work, out, at, start)
        if forks.start_next_trial(fight, plays.forks, wanted):
            fight.alive = 1
        else:
            out.flags[at] |= fight.flags & (TIED | SEVERAL | CUT_SHORT)
            fight.point, fight.alive = at + 1, 0
    fight.point = 0
    return True


@subroutine
def _solve_stale_sets(work: Work, plays: Plays) -> bool:
    """Solve the stale sets from `fight.alive` on. Return False if one needs `newton.search`."""
    fight = work.fight
    fight.alive = max(fight.alive, 1)
    while fight.alive < len(plays.forks) and not fight.flags & (TIED | UNSOLVED):
        alive = fight.alive
        if plays.forks[alive].stale:
            _solve(work, plays, alive)
            if fight.flags & (SEARCHING | TIED) == SEARCHING:
                return False
            fight.flags &= ~SEARCHING
            fight.flags |= 0 if fight.regret < MOST_REGRET else UNSOLVED
            for seat in range(fight.seats if fight.trial else 0):
                plays.forks[alive | 1 << seat].stale = 1
            plays.forks[alive].stale = fight.flags & UNSOLVED
        fight.alive += 1
    return True


@helper
def _solve(work: Work, plays: Plays, alive: int) -> None:
    fight = work.fight
    if is_single(alive):
        position = position_of(fight, alive, first(alive))
        work.payoffs[position, first(alive)] = work.floats.worth[1]
        if fight.with_residues:
            work.payoff_residues[position, first(alive)] = work.residues.worth[1]
    elif count(alive) == 2 < fight.seats:
        _solve_duel(work, plays, alive)
    else:
        _solve_set(work, plays, alive)


@helper
def _solve_duel(work: Work, plays: Plays, alive: int) -> None:
    """Compute the payoffs of the last two survivors, who must fire at each other."""
    fight, one, other = work.fight, first(alive), first(alive & (alive - 1))
    plays.fire[alive, one] = plays.fire[alive, other] = 1.0
    work.victims[alive, one], work.victims[alive, other] = 1 << other, 1 << one
    is_standoff = work.floats.hit[one] + work.floats.hit[other] == 0
    _evaluate_duel(fight, work.floats, work.payoffs, one, other, is_standoff)
    if fight.with_residues:
        _evaluate_duel(fight, work.residues, work.payoff_residues, one, other, is_standoff)


@helper
def _evaluate_duel(
    fight: Fight, numbers: Numbers, payoffs: np.ndarray, one: int, other: int, is_standoff: bool
) -> None:
    alive = 1 << one | 1 << other
    turn_miss = numbers.miss[one] if fight.in_order else numbers.one
    prize = over(numbers.worth[1], plus(numbers.hit[one], times(turn_miss, numbers.hit[other])))
    for seat, rival in (one, other), (other, one):
        opening = numbers.worth[2] if is_standoff else times(numbers.hit[seat], prize)
        answering = opening if is_standoff else times(numbers.miss[rival], opening)
        payoffs[position_of(fight, alive, rival), seat] = answering
        payoffs[position_of(fight, alive, seat), seat] = opening


@helper
def _solve_set(work: Work, plays: Plays, alive: int) -> None:
    fight, fork, varied = work.fight, plays.forks[alive], 0
    list_members(fight, alive)
    fork.combinations, fight.floor = 1, fork.floor
    for place in range(fight.size):
        seat = signed(fight.members[place])
        find_next_positions(fight, alive, place)
        victims, best = choose_victims(work, seat, alive ^ (1 << seat))
        if not is_single(best) and fight.behaviour[seat] == BEST and work.floats.hit[seat] > 0:
            victim = forks.branch(fight, plays.forks, alive, best)
            if fight.phase == forks.EACH_VICTIM:
                victims, varied = victim, varied | int(victim != best & -best) << place
        work.victims[alive, seat] = victims
        _store_after_hit(fight, work.floats, work.payoffs, place, victims)
        if fight.with_residues:
            _store_after_hit(fight, work.residues, work.payoff_residues, place, victims)
    _mark_free_places(fight, work.floats)
    choose_play(work, plays.table)
    fork.key = fight.key
    fight.flags |= FORKED if fight.key >= 0 else 0
    if fight.flags & SEARCHING:
        return
    if varied and _repeats_a_trial(fight, work.floats, varied):
        fight.flags |= UNSOLVED
        return
    _evaluate(fight, work.floats, work.payoffs, alive, work.floats)
    if fight.with_residues and fight.size < fight.seats:  # The first set is compared with none.
        _evaluate(fight, work.residues, work.payoff_residues, alive, work.floats)
    for place in range(fight.size):
        plays.fire[alive, fight.members[place]] = work.floats.fire[place]
        _measure_regret(work, alive, place)
    if fight.flags & MIXED:
        _equalise_mixers(work, alive)


@subroutine
def _repeats_a_trial(fight: Fight, floats: Numbers, varied: int) -> bool:
    """Return whether the play is pure, and a survivor in `varied` holds, so its victim is moot."""
    holding = 0
    for place in range(fight.size):
        if 0 < floats.fire[place] < 1:
            return False
        holding |= int(floats.fire[place] == 0) << place
    return holding & varied != 0


@helper
def _store_after_hit(
    fight: Fight, numbers: Numbers, payoffs: np.ndarray, place: int, victims: int
) -> None:
    """Store each survivor's payoff after one player hits a victim drawn evenly from `victims`."""
    for other in range(fight.size):
        numbers.after_hit[place, other] = payoffs[fight.ahead[first(victims)], fight.members[other]]
    if is_single(victims):
        return
    for other in range(fight.size):
        total, left = numbers.zero, victims
        while left:
            total = plus(total, payoffs[fight.ahead[first(left)], fight.members[other]])
            left &= left - 1
        numbers.after_hit[place, other] = times(total, numbers.share[count(victims)])


@helper
def _mark_free_places(fight: Fight, floats: Numbers) -> None:
    """Mark the survivors who must fire in `fight.firing`, and those who choose in `fight.free`."""
    firing = free = 0
    for place in range(fight.size):
        seat = signed(fight.members[place])
        if fight.size == 2 or not fight.air_allowed:
            firing |= 1 << place
        elif fight.behaviour[seat] != BEST:
            firing |= int(fight.behaviour[seat] != AIR) << place
        elif floats.hit[seat] > 0:
            free |= 1 << place
        else:
            # Its play changes nothing, so the order of preference settles it.
            firing |= (by_rank(fight, 1 << place) >= 1 << (fight.size - 2)) << place
    fight.firing, fight.free = firing, free


@helper
def _evaluate(
    fight: Fight, numbers: Numbers, payoffs: np.ndarray, alive: int, floats: Numbers
) -> None:
    """Store each survivor's expected payoff at each one's turn, given their chances of firing."""
    any_hit, is_standoff = numbers.zero, True
    for place in range(fight.size - 1, -1, -1):
        any_hit = plus(numbers.turn_hit[place], times(numbers.turn_miss[place], any_hit))
        is_standoff &= floats.turn_hit[place] == 0
    rounds = over(numbers.one, any_hit)
    for whose in range(fight.size):
        seat, payoff = fight.members[whose], numbers.zero
        for place in range(fight.size - 1, -1, -1):
            hit = times(numbers.turn_hit[place], numbers.after_hit[place, whose])
            payoff = plus(hit, times(numbers.turn_miss[place], payoff))
        payoff = numbers.worth[fight.size] if is_standoff else times(payoff, rounds)
        payoffs[position_of(fight, alive, first(alive)), seat] = payoff
        for place in range((fight.size - 1) * fight.in_order, 0, -1):
            hit = times(numbers.turn_hit[place], numbers.after_hit[place, whose])
            payoff = plus(hit, times(numbers.turn_miss[place], payoff))
            payoffs[position_of(fight, alive, fight.members[place]), seat] = payoff


@helper
def _measure_regret(work: Work, alive: int, place: int) -> None:
    """Raise `fight.regret` to the most that one survivor could gain by changing how it fires."""
    fight, floats, seat = work.fight, work.floats, work.fight.members[place]
    if fight.behaviour[seat] != BEST or fight.size == 2:
        return
    held, weight = hold_payoff_and_hit_chance(fight, floats, place)
    most = held + weight * (fight.best[seat] - held)
    if fight.air_allowed:
        most = max(most, held)
    payoff = work.payoffs[position_of(fight, alive, seat), seat]
    if not fight.in_order:
        payoff += floats.turn_hit[place] * (floats.after_hit[place, place] - payoff)
    if not most - payoff <= fight.regret:
        fight.regret = most - payoff if most >= payoff else np.inf


@subroutine
def _equalise_mixers(work: Work, alive: int) -> None:
    """Set the payoff of each player who mixes to its payoff after a hit, as it is indifferent.

    Its computed payoff could differ by rounding, which would break ties in larger sets.
    """
    fight = work.fight
    for place in range(fight.size):
        if 0 < work.floats.fire[place] < 1:
            seat = signed(fight.members[place])
            for position in position_of(fight, alive, seat), after_turn(fight, alive, seat):
                work.payoffs[position, seat] = work.floats.after_hit[place, place]
                if fight.with_residues:
                    work.payoff_residues[position, seat] = work.residues.after_hit[place, place]

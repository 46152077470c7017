"""A vectorised solver for shootouts without ties, which solves eight at a time, branch-free.

A point is *plain* if every seat can hit and plays its best, no comparison comes near a tie, and
each set has just one pure equilibrium, which is not a standoff. Most points of a random sample are
plain. Any other point is flagged `TIED` and left to `unlimited.py`, whose steps this follows.
"""

from typing import NamedTuple

import numpy as np

from gamesweep.solvers.jit import helper, kernel, subroutine
from gamesweep.solvers.lanes import (
    Lanes,
    Mask,
    Vector,
    allocate,
    anywhere,
    grid,
    larger,
    smaller,
    where,
    zero_like,
)
from gamesweep.solvers.shootout.kernel.arithmetic import first, is_single
from gamesweep.solvers.shootout.kernel.margins import table_column
from gamesweep.solvers.shootout.kernel.sets import find_next_positions, list_members, position_of
from gamesweep.solvers.shootout.kernel.work import (
    NEAR,
    TIED,
    UNDERFLOW,
    UNPROVED,
    Answers,
    Fight,
    Numbers,
    PointArrays,
    rank_seats,
    signed,
)
from gamesweep.solvers.shootout.rules import MOST_REGRET

_HIT, _MISS, _TURN_HIT, _TURN_MISS, _GAIN, _WIN, _SURE = _BY_SEAT = range(7)
_MARGIN, _ALL_MISS, _LOSS = _BY_PLAY = range(3)


class LaneArrays(NamedTuple):
    """The vectorised shootout solver's working arrays, with one SIMD lane for each fight.

    `lanes.grid` views them. The first three are indexed by set of survivors and by seat.
    """

    fire: np.ndarray
    victim: np.ndarray
    reached: np.ndarray
    payoffs: np.ndarray
    """Each player's expected payoff, indexed by position and seat."""
    after_hit: np.ndarray
    """The payoffs after a hit, indexed by the survivor who has hit and the survivor who is paid."""
    seats: np.ndarray
    """Each player's chances of a hit and a miss, gain from holding fire and chance of winning.

    `_BY_SEAT` names the rows. `_TURN_HIT`, `_TURN_MISS` and `_SURE` count only the survivors.
    """
    plays: np.ndarray
    """Scratch rows, named by `_BY_PLAY`, with an entry for each choice of who fires."""

    @classmethod
    def of(cls, seats: int) -> "LaneArrays":
        sets = 1 << seats
        rows = (sets, sets, sets, sets * seats, seats, len(_BY_SEAT))
        return cls._make([*(allocate(row, seats) for row in rows), allocate(len(_BY_PLAY), sets)])


@kernel
def solve_points(
    fight: Fight, floats: Numbers, batch: LaneArrays, points: PointArrays, out: Answers
) -> None:
    _solve_points(fight, floats, batch, points, out)


@subroutine
def _solve_points(
    fight: Fight, floats: Numbers, batch: LaneArrays, points: PointArrays, out: Answers
) -> None:
    everyone, total = (1 << fight.seats) - 1, len(points.hit)
    lanes = batch.seats.shape[2]
    for start in range(0, total, lanes):
        for seat in range(fight.seats):
            for lane in range(lanes):
                batch.seats[_HIT, seat, lane] = points.hit[min(start + lane, total - 1), seat]
                batch.seats[_MISS, seat, lane] = points.miss[min(start + lane, total - 1), seat]
        regret = _broadcast(batch, 0)
        plain = proved = regret == 0
        for alive in range(1, everyone + 1):
            list_members(fight, alive)
            if is_single(alive):
                seat = first(alive)
                grid(batch.payoffs)[position_of(fight, alive, seat)][seat] = _broadcast(
                    batch, floats.worth[1]
                )
                plain = plain & (grid(batch.seats)[_HIT][seat] > 0)
                continue
            plain = plain & _choose_victims(fight, batch, alive)
            dominant = _find_dominant_play(fight, floats, batch, alive)
            proved = proved & dominant
            if anywhere(plain & ~dominant):
                plain = plain & _choose_play(fight, floats, batch, alive, dominant)
            _evaluate(fight, batch, alive)
            if fight.size > 2:
                regret = larger(regret, _measure_regret(fight, floats, batch, alive))
        turns, regret = _play_out(fight, batch, everyone), where(plain, regret, 1)
        flags = where(proved, 0, _broadcast(batch, UNPROVED))
        for lane in range(min(lanes, total - start)):
            out.regret[start + lane], out.turns[start + lane] = regret[lane], turns[lane]
            out.flags[start + lane] = flags[lane] if regret[lane] < MOST_REGRET else TIED
            rank_seats(fight, points.order, start + lane)
            _record(fight, batch, everyone, out, start + lane, lane)


@helper
def _broadcast(batch: LaneArrays, number: float) -> Lanes:
    """Return a SIMD vector with the same number in every lane."""
    return zero_like(grid(batch.seats)[0][0]) + number


@helper
def _choose_victims(fight: Fight, batch: LaneArrays, alive: int) -> Mask:
    """Store each survivor's best victim, and return the lanes where no other is nearly as good."""
    payoffs, clear = grid(batch.payoffs), _broadcast(batch, 0) == 0
    for place in range(fight.size):
        seat, after_hit = signed(fight.members[place]), grid(batch.after_hit)[place]
        find_next_positions(fight, alive, place)
        most = runner_up = victim = _broadcast(batch, -1)
        rivals = alive ^ (1 << seat)
        while rivals:
            rival, rivals = first(rivals), rivals & (rivals - 1)
            then = payoffs[fight.ahead[rival]]
            better = then[seat] > most
            for whose in range(fight.size):
                after_hit[whose] = where(better, then[fight.members[whose]], after_hit[whose])
            victim = where(better, rival, victim)
            most, runner_up = larger(most, then[seat]), larger(runner_up, smaller(most, then[seat]))
        grid(batch.victim)[alive][seat] = victim
        clear = clear & (runner_up < most * (1 - 2 * NEAR) - UNDERFLOW)
    return clear


@helper
def _find_dominant_play(fight: Fight, floats: Numbers, batch: LaneArrays, alive: int) -> Mask:
    """Store who fires by the test of `margins.dominant_play`, and return the lanes that it decides.

    The row `_SURE` has 1 for a survivor who surely fires, -1 if it surely holds, and else 0.
    """
    seats, after_hit, fire = grid(batch.seats), grid(batch.after_hit), grid(batch.fire)[alive]
    sure, near, zero = seats[_SURE], NEAR * floats.worth[1], _broadcast(batch, 0)
    must_fire = 1 if fight.size == 2 or not fight.air_allowed else 0
    for place in range(fight.size):
        sure[place] = fire[fight.members[place]] = zero + must_fire
    undecided = before = zero + fight.size * (1 - must_fire)
    while anywhere((undecided > 0) & (undecided <= before)):
        before, undecided = undecided - 1, zero
        for place in range(fight.size):
            if not anywhere(sure[place] == 0):
                continue
            own, other = after_hit[place][place], place
            least, most, best_case = zero, zero, floats.worth[fight.size] - own
            for _ in range(fight.size - 1):
                other = (other or fight.size) - 1
                seat, gain = fight.members[other], after_hit[other][place] - own
                hit, miss = seats[_HIT][seat], seats[_MISS][seat] if fight.in_order else zero + 1
                low, high = hit * gain + miss * least, hit * gain + miss * most
                fires, holds = sure[other] > 0, sure[other] < 0
                least = where(fires, low, where(holds, least, smaller(low, least)))
                most = where(fires, high, where(holds, most, larger(high, most)))
                best_case = where(holds, best_case, larger(best_case, gain))
            fired = where(smaller(most, best_case) < -near, 1, zero)
            sure[place], fire[fight.members[place]] = where(least > near, -1, fired), fired
            undecided = undecided + where(sure[place] == 0, 1, zero)
    return undecided == 0


@helper
def _choose_play(
    fight: Fight, floats: Numbers, batch: LaneArrays, alive: int, decided: Mask
) -> Mask:
    """Store who fires in the lanes that are not yet decided, by trying every choice of who does.

    Return the decided lanes, and those that clearly have one pure equilibrium and no standoff.
    """
    losses, fire = _losses(fight, floats, batch), grid(batch.fire)[alive]
    chosen, near = _broadcast(batch, 0), NEAR * floats.worth[1]
    least = runner_up = _broadcast(batch, np.inf)
    for firing in range(1 << fight.size):
        chosen = where(losses[firing] < least, firing, chosen)
        runner_up = smaller(runner_up, larger(least, losses[firing]))
        least = smaller(least, losses[firing])
    clear = (least < -near) & (runner_up > near) & (chosen > 0)
    for place in range(fight.size - 1, -1, -1):
        fires = chosen > (1 << place) - 1
        seat = fight.members[place]
        fire[seat] = where(decided, fire[seat], where(fires, 1, _broadcast(batch, 0)))
        chosen = where(fires, chosen - (1 << place), chosen)
    return ~(~decided & ~clear)


@helper
def _losses(fight: Fight, floats: Numbers, batch: LaneArrays) -> Vector:
    """Return, for each choice of who fires, the strongest incentive of any survivor to deviate."""
    seats, after_hit, size = grid(batch.seats), grid(batch.after_hit), fight.size
    plays = grid(batch.plays)
    margins, all_miss, losses = plays[_MARGIN], plays[_ALL_MISS], plays[_LOSS]
    for firing in range(1 << size):
        losses[firing] = _broadcast(batch, -np.inf)
    for place in range(size):
        own, other = after_hit[place][place], place
        margins[0], all_miss[0] = _broadcast(batch, 0), _broadcast(batch, 1)
        for step in range(size - 1):
            other = other + 1 if other + 1 < size else 0
            term = seats[_HIT][fight.members[other]] * (after_hit[other][place] - own)
            miss = seats[_MISS][fight.members[other]] if fight.in_order else _broadcast(batch, 1)
            for play in range(1 << step):
                margins[play + (1 << step)] = margins[play] + all_miss[play] * term
                all_miss[play + (1 << step)] = all_miss[play] * miss
        margins[0] = floats.worth[size] - own
        for firing in range(1 << size):
            margin = margins[table_column(size, place, firing)]
            losses[firing] = larger(losses[firing], margin if firing >> place & 1 else -margin)
    return losses


@helper
def _set_play(fight: Fight, batch: LaneArrays, alive: int) -> Lanes:
    """Store each survivor's chances to hit and miss, and return the expected rounds until a hit."""
    seats, any_hit = grid(batch.seats), _broadcast(batch, 0)
    for place in range(fight.size - 1, -1, -1):
        seat = fight.members[place]
        fires = grid(batch.fire)[alive][seat] > 0
        seats[_TURN_HIT][place] = where(fires, seats[_HIT][seat], 0)
        seats[_TURN_MISS][place] = (
            where(fires, seats[_MISS][seat], 1) if fight.in_order else _broadcast(batch, 1)
        )
        any_hit = seats[_TURN_HIT][place] + seats[_TURN_MISS][place] * any_hit
    return 1 / larger(any_hit, UNDERFLOW)


@helper
def _evaluate(fight: Fight, batch: LaneArrays, alive: int) -> None:
    rounds, payoffs, after_hit = (
        _set_play(fight, batch, alive),
        grid(batch.payoffs),
        grid(batch.after_hit),
    )
    turn_hit, turn_miss = grid(batch.seats)[_TURN_HIT], grid(batch.seats)[_TURN_MISS]
    for whose in range(fight.size):
        seat, payoff = fight.members[whose], _broadcast(batch, 0)
        for place in range(fight.size - 1, -1, -1):
            payoff = turn_hit[place] * after_hit[place][whose] + turn_miss[place] * payoff
        payoff = payoffs[position_of(fight, alive, first(alive))][seat] = payoff * rounds
        for place in range((fight.size - 1) * fight.in_order, 0, -1):
            payoff = turn_hit[place] * after_hit[place][whose] + turn_miss[place] * payoff
            payoffs[position_of(fight, alive, fight.members[place])][seat] = payoff


@helper
def _measure_regret(fight: Fight, floats: Numbers, batch: LaneArrays, alive: int) -> Lanes:
    """Return the most that any of these survivors could gain by changing how it fires.

    Each one's gain from holding fire is left in the row `_GAIN` of `batch.seats`.
    """
    seats, after_hit, regret = grid(batch.seats), grid(batch.after_hit), _broadcast(batch, 0)
    for place in range(fight.size):
        seat, own, other = fight.members[place], after_hit[place][place], place
        held = rival_hit = _broadcast(batch, 0)
        for _ in range(fight.size - 1):
            other = (other or fight.size) - 1
            held = (
                seats[_TURN_HIT][other] * after_hit[other][place] + seats[_TURN_MISS][other] * held
            )
            rival_hit = seats[_TURN_HIT][other] + seats[_TURN_MISS][other] * rival_hit
        held = where(rival_hit > 0, held / rival_hit, floats.worth[fight.size])
        hit, miss = seats[_HIT][seat], seats[_MISS][seat]
        weight = (
            hit / (hit + miss * rival_hit)
            if fight.in_order
            else hit + miss * hit / (hit + rival_hit)
        )
        gain = seats[_GAIN][seat] = weight * (held - own)
        payoff = grid(batch.payoffs)[position_of(fight, alive, seat)][seat]
        if not fight.in_order:
            payoff = payoff + seats[_TURN_HIT][place] * (own - payoff)
        most = larger(held, held - gain) if fight.air_allowed else held - gain
        regret = larger(regret, most - payoff)
    return regret


@helper
def _play_out(fight: Fight, batch: LaneArrays, everyone: int) -> Lanes:
    """Return a shootout's expected number of turns, and store each seat's chance of winning."""
    seats, reached, turns = grid(batch.seats), grid(batch.reached), _broadcast(batch, 0)
    reached[everyone][0] = _broadcast(batch, 1)
    for alive in range(everyone, 0, -1):
        list_members(fight, alive)
        if is_single(alive):
            seats[_WIN][first(alive)] = smaller(reached[alive][first(alive)], 1)
            reached[alive][first(alive)] = _broadcast(batch, 0)
            continue
        rounds, visits = _set_play(fight, batch, alive), _broadcast(batch, 0)
        for place in range(fight.size):
            visits = (visits + reached[alive][fight.members[place]]) * seats[_TURN_MISS][place]
        visits = visits * rounds
        for place in range(fight.size):
            seat = signed(fight.members[place])
            visits = visits + reached[alive][seat] * fight.in_order
            reached[alive][seat], turns = _broadcast(batch, 0), turns + visits
            _spread_hit(batch, alive, seat, visits * seats[_TURN_HIT][place])
            visits = visits * seats[_TURN_MISS][place]
    return turns


@helper
def _spread_hit(batch: LaneArrays, alive: int, seat: int, chance: Lanes) -> None:
    victim, rivals = grid(batch.victim)[alive][seat], alive ^ (1 << seat)
    while rivals:
        left = alive ^ (rivals & -rivals)
        then, following = (
            grid(batch.reached)[left],
            first((left >> (seat + 1) << (seat + 1)) or left),
        )
        then[following] = then[following] + where(victim == first(rivals), chance, 0)
        rivals &= rivals - 1


@helper
def _record(
    fight: Fight, batch: LaneArrays, everyone: int, out: Answers, at: int, lane: int
) -> None:
    for seat in range(fight.seats):
        out.rank[at, seat] = fight.rank[seat] + 1
        fire = out.fire[at, seat] = batch.fire[everyone, seat, lane]
        out.target[at, seat] = fire * (batch.victim[everyone, seat, lane] + 1)
        out.air_gain[at, seat] = batch.seats[_GAIN, seat, lane] if fight.air_allowed else np.nan
        out.win[at, seat] = out.survival[at, seat] = batch.seats[_WIN, seat, lane]
        out.payoff[at, seat] = batch.payoffs[position_of(fight, everyone, 0), seat, lane]

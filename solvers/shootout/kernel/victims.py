"""Choose whom a player fires at. `fight.ahead` must hold the position after each possible hit."""

import numpy as np

from gamesweep.solvers.jit import helper, subroutine
from gamesweep.solvers.shootout.kernel.arithmetic import first, is_single
from gamesweep.solvers.shootout.kernel.work import Fight, Work, are_near, compare_positions
from gamesweep.solvers.shootout.rules import Behaviour

BEST, STRONGEST, WEAKEST, NEXT, RANDOM, AIR = range(len(Behaviour))


@helper
def choose_victims(work: Work, seat: int, rivals: int) -> tuple[int, int]:
    """Return two bit masks: the rivals from whom a seat draws its victim, and its best victims."""
    fight = work.fight
    best = _best_victims(work, seat, rivals)
    among, behaviour = rivals, fight.behaviour[seat]
    if behaviour == BEST or behaviour == AIR:  # noqa: SIM109 (Numba would search the tuple in a loop)
        among, behaviour = best if work.floats.hit[seat] else rivals, fight.tiebreak
    if not is_single(among) and behaviour != RANDOM:
        among = 1 << _pick(fight, seat, among, behaviour)
    return among, best


@helper
def _best_victims(work: Work, seat: int, rivals: int) -> int:
    """Return the mask of the rivals whose fall pays the seat most, and store that payoff."""
    most, runner_up, best, left = -1.0, -1.0, 0, rivals
    while left:
        stake = work.payoffs[work.fight.ahead[first(left)], seat]
        best = left & -left if stake > most else best
        most, runner_up = max(most, stake), max(runner_up, min(most, stake))
        left &= left - 1
    work.fight.best[seat] = most
    return _best_of_near_victims(work, seat, rivals) if are_near(most, runner_up) else best


@subroutine
def _best_of_near_victims(work: Work, seat: int, rivals: int) -> int:
    """Return the bit mask of a player's best victims, comparing the nearly tied ones exactly."""
    ahead, best = work.fight.ahead, 0
    while rivals:
        rival, rivals = first(rivals), rivals & (rivals - 1)
        if are_near(work.fight.best[seat], work.payoffs[ahead[rival], seat]):
            gain = compare_positions(work, seat, ahead[rival], ahead[first(best)]) if best else 1
            if gain >= 0:
                best = 1 << rival | (best if gain == 0 else 0)
    return best


@subroutine
def _pick(fight: Fight, seat: int, among: int, behaviour: int) -> int:
    """Return the one rival that the behaviour `NEXT`, `STRONGEST` or `WEAKEST` picks."""
    if behaviour == NEXT:
        return first((among >> seat << seat) or among)
    picked = first(among)
    while among:
        if (fight.rank[first(among)] > fight.rank[picked]) == (behaviour == STRONGEST):
            picked = first(among)
        among &= among - 1
    return picked


@helper
def record_aim(fight: Fight, seat: int, fire: float, victims: int) -> None:
    fight.fire[seat] = fire
    fight.target[seat] = 0 if fire == 0 else first(victims) + 1 if is_single(victims) else -1


@helper
def record_options(work: Work, seat: int, held: float, weight: float, sign: int) -> None:
    """Store a seat's payoff with each target at its opening, and its gain from holding.

    Holding pays `held`. Firing pays the same unless the seat's own hit comes first, which has the
    chance `weight`. `sign` is the exact sign of what holding gains over firing at the best victim.
    """
    fight = work.fight
    fight.options[seat, 0] = held
    for rival in range(fight.seats):
        if rival != seat:
            stake = work.payoffs[fight.ahead[rival], seat]
            fight.options[seat, rival + 1] = weight * stake + (1 - weight) * held
    gain = sign * weight * abs(held - fight.best[seat]) + 0.0
    fight.air_gain[seat] = gain if fight.air_allowed and fight.seats > 2 else np.nan

"""The compiled solver for shootouts with limited bullets.

A backward pass chooses every shot, and a forward pass finds the chances of winning.
"""

from typing import NamedTuple

import numpy as np

from gamesweep.solvers.jit import helper, interpretable, kernel, subroutine
from gamesweep.solvers.shootout.kernel.arithmetic import count, first, plus, times
from gamesweep.solvers.shootout.kernel.victims import (
    AIR,
    BEST,
    choose_victims,
    record_aim,
    record_options,
)
from gamesweep.solvers.shootout.kernel.work import (
    TIED,
    Answers,
    Numbers,
    PointArrays,
    Work,
    begin,
    compare_positions,
    finish,
    record_ending,
    signed,
)


class Graph(NamedTuple):
    """A fight's positions, numbered so that each comes after all that can follow it.

    To find the position after a turn, the kernel does arithmetic on an integer *code* that spells
    out who stands and how many bullets are left (see `graph.py`), and looks up the new code.
    """

    alive: np.ndarray
    """By position: the bit mask of the seats that stand."""
    movers: np.ndarray
    """By position: the bit mask of the seats that may have the turn."""
    code: np.ndarray
    spend: np.ndarray
    """By seat: what its turn subtracts from the code."""
    drop: np.ndarray
    """By position and victim: what the victim's fall subtracts from the code."""
    position: np.ndarray
    """By code: its position. A code whose turn nobody can take leads to the next turn's."""
    openings: np.ndarray
    """By seat: the position of its first turn if nobody has fallen, or -1 if it has no turn."""


@interpretable
@kernel
def solve_points(
    work: Work, graph: Graph, points: PointArrays, with_residues: bool, out: Answers
) -> None:
    """Solve a shootout with limited bullets for each row of accuracies, and fill `out`.

    `work.victims` keeps the targets of the last fight solved, with 0 for a shot into the air.
    """
    _solve_points(work, graph, points, with_residues, out)


@subroutine
def _solve_points(
    work: Work, graph: Graph, points: PointArrays, with_residues: bool, out: Answers
) -> None:
    for at in range(len(points.hit)):
        begin(work, points, at, with_residues)
        for position in range(len(graph.code)):
            if work.fight.flags & TIED:
                break
            _solve(work, graph, position)
        else:
            _play_out(work, graph)
        finish(work, out, at, graph.position[-1])


@helper
def _solve(work: Work, graph: Graph, position: int) -> None:
    with_residues, alive, movers = (
        work.fight.with_residues,
        graph.alive[position],
        graph.movers[position],
    )
    _clear(work.floats, work.payoffs, graph, position)
    if with_residues:
        _clear(work.residues, work.payoff_residues, graph, position)
    while movers:
        seat = first(movers)
        movers &= movers - 1
        for rival in range(work.fight.seats):
            if rival != seat and alive >> rival & 1:
                work.fight.ahead[rival] = _after_hit(graph, position, seat, rival)
        victims = work.victims[position, seat] = _choose(work, graph, position, seat)
        _add_turn(work.floats, work.payoffs, graph, position, seat, victims)
        if with_residues:
            _add_turn(work.residues, work.payoff_residues, graph, position, seat, victims)


@helper
def _choose(work: Work, graph: Graph, position: int, seat: int) -> int:
    """Return the bit mask of the rivals from whom a seat draws its victim, or 0 if it holds."""
    fight, hit, behaviour = work.fight, work.floats.hit[seat], work.fight.behaviour[seat]
    missed = _after_miss(graph, position, seat)
    victims, best = choose_victims(work, seat, graph.alive[position] ^ (1 << seat))
    may_hold = fight.air_allowed and count(graph.alive[position]) > 2
    is_opening = position == graph.openings[seat]
    sign = 0
    if may_hold and hit > 0 and (behaviour == BEST or is_opening):
        sign = compare_positions(work, seat, missed, fight.ahead[first(best)])
    if may_hold and (behaviour == AIR or (behaviour == BEST and sign >= 0)):
        victims = 0
    held = work.payoffs[missed, seat]
    if behaviour == BEST:
        taken = work.payoffs[fight.ahead[first(victims)], seat] if victims else held
        most = max(fight.best[seat], held) if may_hold else fight.best[seat]
        fight.regret = max(fight.regret, hit * (most - taken))
    if is_opening:
        record_aim(fight, seat, 1.0 if victims else 0.0, victims)
        record_options(work, seat, held, hit, sign)
    return victims


@helper
def _clear(numbers: Numbers, payoffs: np.ndarray, graph: Graph, position: int) -> None:
    """Set a position's payoffs to 0, or to the final payoffs if the fight has stopped there."""
    alive = graph.alive[position]
    paid = numbers.zero if graph.movers[position] else numbers.worth[count(alive)]
    for seat in range(payoffs.shape[1]):
        payoffs[position, seat] = paid if alive >> seat & 1 else numbers.zero


@helper
def _add_turn(
    numbers: Numbers, payoffs: np.ndarray, graph: Graph, position: int, seat: int, victims: int
) -> None:
    """Add to a position's payoffs the part that comes from this seat's having the turn."""
    drawn = numbers.share[count(graph.movers[position])]
    missed = times(drawn, numbers.miss[seat]) if victims else drawn
    _add(payoffs, position, missed, _after_miss(graph, position, seat))
    each = times(times(drawn, numbers.hit[seat]), numbers.share[count(victims)])
    while victims:
        _add(payoffs, position, each, _after_hit(graph, position, seat, first(victims)))
        victims &= victims - 1


@helper
def _add(payoffs: np.ndarray, position: int, chance: float, then: int) -> None:
    for seat in range(payoffs.shape[1]):
        payoffs[position, seat] = plus(payoffs[position, seat], times(chance, payoffs[then, seat]))


@subroutine
def _play_out(work: Work, graph: Graph) -> None:
    """Follow the play from the start, and record the wins, survivals and expected turns."""
    floats, reached, turns = work.floats, work.reached, 0.0
    reached[graph.position[-1]] = 1.0
    for position in range(graph.position[-1], -1, -1):
        chance, reached[position] = reached[position], 0.0
        if chance == 0:
            continue
        movers = graph.movers[position]
        if not movers:
            record_ending(work.fight, graph.alive[position], chance)
            continue
        turns += chance
        chance *= floats.share[count(movers)]
        while movers:
            seat, victims = first(movers), signed(work.victims[position, first(movers)])
            movers &= movers - 1
            missed = floats.miss[seat] if victims else 1.0
            reached[_after_miss(graph, position, seat)] += chance * missed
            each = chance * floats.hit[seat] * floats.share[count(victims)]
            while victims:
                reached[_after_hit(graph, position, seat, first(victims))] += each
                victims &= victims - 1
    work.fight.turns = turns


@helper
def _after_miss(graph: Graph, position: int, seat: int) -> int:
    return graph.position[graph.code[position] - graph.spend[seat]]


@helper
def _after_hit(graph: Graph, position: int, seat: int, victim: int) -> int:
    return graph.position[graph.code[position] - graph.spend[seat] - graph.drop[position, victim]]

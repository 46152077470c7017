"""Bound each payoff of a fight with turns and limited bullets, over all its equilibria.

Work backwards with the least and the most that each team can get in each position. An option is
*possible* unless another one surely pays the mover more. A mix of options pays a mean of their
payoffs, so the range over the possible options covers mixed equilibria too.

Two facts narrow the ranges. A mover takes an option only in the equilibria where it pays enough,
which limits the mover's own payoff there. And the payoffs add up to their total, so what one team
surely gets, the others cannot.
"""

import numpy as np

from gamesweep.solvers.jit import helper, subroutine
from gamesweep.solvers.shootout.kernel.arithmetic import count, first, is_single, minus
from gamesweep.solvers.shootout.kernel.moves import (
    UNKNOWN,
    Moves,
    Payoffs,
    Shots,
    add_residue,
    air_gain,
    edge,
    exceeds,
    scaled,
)

LEAST, MOST = 0, 1
"""The two versions of the payoffs."""


@helper
def bound_position(
    shots: Shots, moves: Moves, bounds: Payoffs, possible: np.ndarray, position: int
) -> None:
    """Store a position's bounds, and the bit mask of the possible options of each of its moves."""
    begin, end = moves.first_move[position], moves.first_move[position + 1]
    floats, residues, ending = bounds.floats, bounds.residues, moves.ending[position]
    for side in range(2):
        for column in range(floats.shape[2]):
            floats[position, side, column] = moves.worths[ending, column] * (begin == end)
            residues[position, side, column] = moves.worth_residues[ending, column] * (begin == end)
    for move in range(begin, end):
        left = possible[move] = _possible(shots, moves, bounds, move)
        while left:
            _add_option(shots, moves, bounds, move, first(left), possible[move])
            left &= left - 1
        drawn, drawn_residue = shots.discount / (end - begin), shots.turn_residue[end - begin]
        for side in range(2):
            for column in range(floats.shape[2]):
                floats[position, side, column] += scaled(drawn, shots.hull[side, column])
                so_far, own = residues[position, side, column], shots.hull_residue[side, column]
                residues[position, side, column] = add_residue(so_far, drawn_residue, own)


@helper
def bound_gain(shots: Shots, moves: Moves, bounds: Payoffs, seat: int) -> tuple[float, float]:
    """Return the least and the most that a seat can gain by holding at its opening."""
    least = most = 0.0
    for order in range(moves.openings.shape[1]):
        move = moves.openings[seat, order]
        _load_own(shots, moves, bounds, move)
        least += air_gain(shots, seat, moves.legal[move], LEAST, MOST, -shots.rounding)
        most += air_gain(shots, seat, moves.legal[move], MOST, LEAST, shots.rounding)
    return least / moves.openings.shape[1], most / moves.openings.shape[1]


@helper
def _add_option(
    shots: Shots, moves: Moves, bounds: Payoffs, move: int, option: int, possible: int
) -> None:
    """Widen `shots.hull` by the bounds that follow one option. For a script, take their mean."""
    floats, residues, mover = bounds.floats, bounds.residues, moves.mover[move]
    missed, struck, ways = moves.after[move, mover], moves.after[move, option], count(possible)
    for side in range(2):
        for column in range(floats.shape[2]):
            shots.missed[side, column] = floats[missed, side, column]
            shots.struck[side, column] = floats[struck, side, column]
    if shots.chooses[mover] and ways > 1:
        _narrow(shots, mover, moves.legal[move], option, floats.shape[2])
    harm, no_harm = shots.harm[mover, option], shots.no_harm[mover, option]
    harm_residue, is_first = shots.harm_residue[mover, option], option == first(possible)
    for side in range(2):
        for column in range(floats.shape[2]):
            after_miss, after_hit = shots.missed[side, column], shots.struck[side, column]
            bound, residue = scaled(no_harm, after_miss) + scaled(harm, after_hit), UNKNOWN
            is_kept = after_miss == floats[missed, side, column]
            if is_kept and after_hit == floats[struck, side, column]:  # Narrowing is not exact.
                residue = add_residue(0, minus(1, harm_residue), residues[missed, side, column])
                residue = add_residue(residue, harm_residue, residues[struck, side, column])
            if not shots.chooses[mover]:
                so_far = 0 if is_first else shots.hull_residue[side, column]
                residue = add_residue(so_far, shots.share_residue[ways], residue)
                bound = scaled(1 / ways, bound) + (0.0 if is_first else shots.hull[side, column])
            elif not is_first:
                bound, residue = _outer(shots, side, column, bound, residue)
            shots.hull[side, column], shots.hull_residue[side, column] = bound, residue


@helper
def _outer(shots: Shots, side: int, column: int, bound: float, residue: int) -> tuple[float, int]:
    """Return the outer one of a bound and the hull's, with its residue if that is sure."""
    hull, hull_residue = shots.hull[side, column], shots.hull_residue[side, column]
    low, high = min(bound, hull), max(bound, hull)
    outer = low if side == LEAST else high
    if residue != hull_residue and not exceeds(high, low, shots.rounding):
        return outer, UNKNOWN
    return outer, residue if outer == bound else hull_residue


@helper
def _load_own(shots: Shots, moves: Moves, bounds: Payoffs, move: int) -> None:
    mover = moves.mover[move]
    team, left = shots.team[mover], moves.legal[move] | 1 << mover
    while left:
        option, left = first(left), left & (left - 1)
        for side in range(2):
            then = moves.after[move, option]
            own = shots.own[side, option] = bounds.floats[then, side, team]
            shots.own_residue[side, option] = bounds.residues[then, side, team] if own else 0


@helper
def _possible(shots: Shots, moves: Moves, bounds: Payoffs, move: int) -> int:
    """Return the mask of the options that a script draws among, or that a chooser may take."""
    mover, legal = moves.mover[move], moves.legal[move]
    if is_single(legal):
        return legal
    _load_own(shots, moves, bounds, move)
    possible = left = legal
    while left:
        option, left, others = first(left), left & (left - 1), possible
        while others:
            other, others = first(others), others & (others - 1)
            if shots.chooses[mover]:
                at_worst = edge(shots, mover, LEAST, other, option)
                at_best = edge(shots, mover, MOST, option, other)
                is_beaten = exceeds(at_worst, at_best, shots.rounding)
            else:
                is_beaten = shots.priority[mover, other] < shots.priority[mover, option]
            if is_beaten:
                possible ^= 1 << option
                break
    return possible


@subroutine
def _narrow(shots: Shots, mover: int, legal: int, option: int, columns: int) -> None:
    """Narrow `shots.missed` and `shots.struck` to the equilibria in which an option is best."""
    team, harm = shots.team[mover], shots.harm_residue[mover, option]
    missed, struck, own, lenience = shots.missed, shots.struck, shots.own, 1 + 2 * shots.rounding
    while legal:
        other, legal = first(legal), legal & (legal - 1)
        other_harm, to_beat = shots.harm_residue[mover, other], own[LEAST, other] / lenience
        if harm == 0 and other_harm != 0:
            missed[LEAST, team] = max(missed[LEAST, team], to_beat)
        elif harm != 0 and other_harm == 0:
            missed[MOST, team] = min(missed[MOST, team], own[MOST, option] * lenience)
            struck[LEAST, team] = max(struck[LEAST, team], own[LEAST, mover] / lenience)
        elif harm != 0 and harm == other_harm:
            struck[LEAST, team] = max(struck[LEAST, team], to_beat)
    _fit_total(missed, columns - 1, shots.slack)
    _fit_total(struck, columns - 1, shots.slack)


@helper
def _fit_total(ranges: np.ndarray, total: int, slack: float) -> None:
    """Narrow the teams' ranges, and that of their total, so that they can add up."""
    least = most = 0.0
    for team in range(total):
        least += ranges[LEAST, team]
    spare = ranges[MOST, total] - least + slack
    for team in range(total):
        ranges[MOST, team] = min(ranges[MOST, team], ranges[LEAST, team] + spare)
        most += ranges[MOST, team]
    excess = most - ranges[LEAST, total] + slack
    for team in range(total):
        ranges[LEAST, team] = max(ranges[LEAST, team], ranges[MOST, team] - excess)
    ranges[LEAST, total] = max(ranges[LEAST, total], least - slack)
    ranges[MOST, total] = min(ranges[MOST, total], most + slack)

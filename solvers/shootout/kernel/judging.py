"""The compiled judge of fights with turns and limited bullets: bounds first, then witnesses."""

import numpy as np

from gamesweep.solvers.jit import helper, interpretable, kernel
from gamesweep.solvers.shootout.evidence import NOTHING, Evidence
from gamesweep.solvers.shootout.kernel.arithmetic import residue_of_float, times
from gamesweep.solvers.shootout.kernel.bounds import LEAST, MOST, bound_gain, bound_position
from gamesweep.solvers.shootout.kernel.moves import UNKNOWN, Moves, Payoffs, Shots, common_residue
from gamesweep.solvers.shootout.kernel.witnesses import (
    Line,
    attempt_line,
    fix_share,
    gain_at,
    payoff_at,
)
from gamesweep.solvers.shootout.kernel.work import NEAR, PointArrays

_SEED = 20_011
_WORTH_A_SEARCH = 1e-6
"""Payoffs whose bounds are closer than this start no search for `several`."""


@interpretable
@kernel
def judge_points(
    shots: Shots,
    moves: Moves,
    bounds: Payoffs,
    line: Line,
    points: PointArrays,
    priorities: np.ndarray,
    last_witness: int,
    thorough: bool,
    out: Evidence,
) -> None:
    """Fill `out` for each row of accuracies, from the witnesses numbered up to `last_witness`.

    Each attempt gives two witnesses, the ends of its line. Unless `thorough`, the search stops when
    it can change no verdict. If it is thorough, `line.aims` is left with the last witness.
    """
    for at in range(len(points.hit)):
        _load(shots, points, priorities, at)
        for position in moves.reached:
            bound_position(shots, moves, bounds, line.possible, position)
        for seat in range(shots.seats):
            if moves.openings[seat, 0] >= 0:
                least, most = bound_gain(shots, moves, bounds, seat)
                out.bounds[at, seat, LEAST], out.bounds[at, seat, MOST] = least, most
        spread = _spread(moves, bounds)
        out.several[at] = 0 if spread < 0 else NOTHING
        for witness in range(0, last_witness + 1, 2):
            wants_several = spread > _WORTH_A_SEARCH and out.several[at] == NOTHING
            open_seats, fighters = _open_seats(shots, out, at)
            if not (wants_several or open_seats or thorough):
                break
            if witness == 0:
                _start_line(moves, bounds, line)
            if attempt_line(shots, moves, line, fighters):
                for end in range(2):
                    _note_gains(shots, moves, line, witness + end, out, at)
                    if wants_several and _pays_differently(moves, line, end):
                        out.several[at] = 1
        if thorough:
            fix_share(line, -1, line.attempt.ends[last_witness % 2])


@interpretable
@kernel
def mark_reached(first_move: np.ndarray, after: np.ndarray, is_reached: np.ndarray) -> None:
    """Mark every position that can follow a marked one."""
    for position in range(len(is_reached) - 1, -1, -1):
        if is_reached[position]:
            for move in range(first_move[position], first_move[position + 1]):
                for option in range(after.shape[1]):
                    is_reached[after[move, option]] = True


@helper
def _load(shots: Shots, points: PointArrays, priorities: np.ndarray, at: int) -> None:
    for seat in range(shots.seats):
        hit, miss = points.hit[at, seat], points.miss[at, seat]
        residue = points.residue[at, seat] if len(points.residue) else residue_of_float(hit)
        for option in range(shots.seats):
            shots.harm[seat, option] = hit * shots.exposure[seat, option]
            shots.no_harm[seat, option] = miss + hit * shots.cover[seat, option]
            shots.harm_residue[seat, option] = times(residue, shots.exposure_residue[seat, option])
            shots.priority[seat, option] = priorities[at, seat, option]
        shots.no_harm[seat, seat] = 1.0  # The sum of a hit and a miss may be rounded.


@helper
def _spread(moves: Moves, bounds: Payoffs) -> float:
    """Return how far apart the bounds on a payoff from the start are, or -1 if all are equal."""
    spread, floats = -1.0, bounds.floats
    for start in moves.starts:
        for team in range(floats.shape[2] - 1):
            if common_residue(bounds.residues, start, team) == UNKNOWN:
                spread = max(spread, abs(floats[start, MOST, team] - floats[start, LEAST, team]))
    return spread


@helper
def _open_seats(shots: Shots, out: Evidence, at: int) -> tuple[int, int]:
    """Return two masks: the seats without a verdict, and those of them only seen to gain."""
    open_seats = gainers = 0
    for seat in range(shots.seats):
        may_depend = out.bounds[at, seat, LEAST] <= 0 < out.bounds[at, seat, MOST]
        if may_depend and not out.found[at, seat, LEAST] <= 0 < out.found[at, seat, MOST]:
            open_seats |= 1 << seat
            gainers |= int(out.found[at, seat, LEAST] > 0) << seat
    return open_seats, gainers


@helper
def _start_line(moves: Moves, bounds: Payoffs, line: Line) -> None:
    """List the positions that an attempt must solve, and copy the payoffs of the others."""
    attempt, (floats, residues), listed = line.attempt, line.payoffs, 0
    attempt.dice, attempt.ties = _SEED, 0
    attempt.has_payoffs = attempt.needs_residues = False
    for position in moves.reached:
        is_known = True
        for team in range(floats.shape[2]):
            known = common_residue(bounds.residues, position, team)
            floats[position, 0, team] = floats[position, 1, team] = bounds.floats[
                position, MOST, team
            ]
            residues[position, 0, team] = residues[position, 1, team] = known
            is_known &= known != UNKNOWN
        line.unsure[listed] = position
        listed += 0 if is_known else 1
    line.unsure[listed] = -1


@helper
def _note_gains(
    shots: Shots, moves: Moves, line: Line, witness: int, out: Evidence, at: int
) -> None:
    for seat in range(shots.seats):
        if moves.openings[seat, 0] < 0:
            continue
        gain = gain_at(shots, moves, line, seat, witness % 2)
        if gain == gain and not gain >= out.found[at, seat, LEAST]:
            out.found[at, seat, LEAST], out.witnesses[at, seat, LEAST] = gain, witness
        if gain == gain and not gain <= out.found[at, seat, MOST]:
            out.found[at, seat, MOST], out.witnesses[at, seat, MOST] = gain, witness


@helper
def _pays_differently(moves: Moves, line: Line, end: int) -> bool:
    """Return whether one end of the line pays some team otherwise than the first witness did."""
    attempt, differs = line.attempt, False
    for team in range(line.payoffs.floats.shape[2]):
        payoff = 0.0
        for start in moves.starts:
            payoff += payoff_at(line, start, team, attempt.ends[end]) / len(moves.starts)
        if not attempt.has_payoffs:
            attempt.first_payoffs[team] = payoff
        differs |= abs(payoff - attempt.first_payoffs[team]) > NEAR
    attempt.has_payoffs = True
    return differs

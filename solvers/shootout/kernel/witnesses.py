"""Find equilibria of a fight with turns and limited bullets, by breaking its ties in many ways.

An *attempt* works backwards and breaks each tie by a seeded draw. Some equilibria exist only where
one seat mixes exactly so that another is indifferent, and no draw hits those. So an attempt carries
a whole *line* of equilibria: one move, the *free* one, mixes two options with any share, and every
payoff is linear in that share. Where another mover's best option changes along the line, the
attempt either drops one side, or fixes the share at the change, and makes that move the free one.

An attempt is given up if two payoffs are too near to compare, and not known to be equal. The later
attempts that break ties purely then compute residues too.
"""

from typing import Any, NamedTuple

import numpy as np

from gamesweep.solvers.jit import helper, subroutine
from gamesweep.solvers.shootout.kernel.arithmetic import count, first, is_single, minus, times
from gamesweep.solvers.shootout.kernel.moves import (
    UNKNOWN,
    Moves,
    Payoffs,
    Shots,
    add_residue,
    air_gain,
    common_residue,
    edge,
    exceeds,
    scaled,
)
from gamesweep.solvers.shootout.kernel.work import record_type
from gamesweep.solvers.shootout.rules import MOST_SEATS

_NEAR = 1e-10
_STEEP = 1e-3
"""A change of preference fixes the share only if it is this large, so that the share is precise."""
_SHORT_OF_A_TIE = 1 - 1e-4
_MOST_CHANGES = 40
_MODULUS, _MULTIPLIER = 2**31 - 1, 48271

Attempt = Any
ATTEMPT = record_type(
    [
        ("dice", np.int64),
        ("ends", np.float64, (2,)),  # the range of the free move's share that is still in play
        ("free", np.int64),
        ("free_options", np.int64, (2,)),  # its option at the shares 0 and 1
        ("ties", np.int64),  # how many ties the attempt has met
        ("first_free", np.int64),  # the number of the tie at which the line begins
        ("changes", np.int64),
        ("mixers", np.int64),  # the mask of the seats that take over the line where they can
        ("fighters", np.int64),  # the mask of those that keep the firing side at their opening
        ("needs_residues", np.int64),
        ("is_pure", np.int64),  # whether a tie goes to one option
        ("has_payoffs", np.int64),  # whether `first_payoffs` has those of the fight's first witness
        ("first_payoffs", np.float64, (MOST_SEATS,)),
    ]
)


class Line(NamedTuple):
    attempt: Attempt
    payoffs: Payoffs
    """Their versions are those at the shares 0 and 1."""
    known: np.ndarray
    """The residues of the bounds. A payoff whose two are equal is the same in every equilibrium."""
    possible: np.ndarray
    """By move: the bit mask of the options that the bounds leave possible."""
    aims: np.ndarray
    """By move and option: its chance. Only the moves of positions in `unsure` are set."""
    unsure: np.ndarray
    """The positions whose payoffs may differ between equilibria, ending with -1."""


@helper
def attempt_line(shots: Shots, moves: Moves, line: Line, fighters: int) -> bool:
    """Find one line of equilibria, and return whether that succeeded."""
    attempt, (floats, residues) = line.attempt, line.payoffs
    attempt.first_free = int((attempt.ties + 0.3) * np.sqrt(_draw(attempt)))
    attempt.mixers, attempt.is_pure = _draw_seats(attempt), _draw(attempt) < 0.5
    attempt.fighters = fighters | _draw_seats(attempt) & _draw_seats(attempt)
    attempt.ties = attempt.changes = 0
    attempt.free, attempt.ends[0], attempt.ends[1] = -1, 0.0, 1.0
    is_exact = attempt.needs_residues != 0 and attempt.is_pure != 0
    for position in line.unsure:
        if position < 0:
            break
        begin, end = moves.first_move[position], moves.first_move[position + 1]
        for team in range(floats.shape[2]):
            floats[position, 0, team] = floats[position, 1, team] = 0.0
            known = 0 if is_exact else common_residue(line.known, position, team)
            residues[position, 0, team] = residues[position, 1, team] = known
        for move in range(begin, end):
            options = line.possible[move]
            if shots.chooses[moves.mover[move]] and not is_single(options):
                options = _choose(shots, moves, line, position, move)
                if not options:
                    attempt.needs_residues = True
                    return False
            else:
                _draw_evenly(line.aims, move, options, shots.seats)
            _add_move(shots, moves, line, position, move, options, is_exact)
    return True


@helper
def gain_at(shots: Shots, moves: Moves, line: Line, seat: int, end: int) -> float:
    """Return a seat's gain from holding at one end of the line, or NaN if its sign is unclear."""
    least = most = 0.0
    for order in range(moves.openings.shape[1]):
        move = moves.openings[seat, order]
        _load_own(shots, moves, line, move, moves.legal[move])
        least += air_gain(shots, seat, moves.legal[move], end, end, -_NEAR)
        most += air_gain(shots, seat, moves.legal[move], end, end, _NEAR)
    return (least + most) / 2 / moves.openings.shape[1] if least > 0 or most <= 0 else np.nan


@helper
def payoff_at(line: Line, position: int, team: int, share: float) -> float:
    payoffs = line.payoffs.floats
    return scaled(1 - share, payoffs[position, 0, team]) + scaled(share, payoffs[position, 1, team])


@helper
def fix_share(line: Line, last: int, share: float) -> None:
    """Give the free move this share, and update the payoffs of the positions up to `last`."""
    attempt, (floats, residues) = line.attempt, line.payoffs
    if attempt.free < 0:
        return
    line.aims[attempt.free, attempt.free_options[0]] = 1 - share
    line.aims[attempt.free, attempt.free_options[1]] = share
    for position in line.unsure:
        if position < 0 or position > last:
            break
        for team in range(floats.shape[2]):
            fixed, known = (
                payoff_at(line, position, team, share),
                common_residue(residues, position, team),
            )
            floats[position, 0, team] = floats[position, 1, team] = fixed
            residues[position, 0, team] = residues[position, 1, team] = known


@helper
def _choose(shots: Shots, moves: Moves, line: Line, position: int, move: int) -> int:
    """Set a move's aim, and return the mask of the options in it, or 0 to give up the attempt."""
    attempt, mover, possible = line.attempt, moves.mover[move], line.possible[move]
    for option in range(shots.seats):
        line.aims[move, option] = 0.0
    _load_own(shots, moves, line, move, possible)
    # Mostly keep the end at which the mover holds, since peace is the outcome that is hard to find.
    fights = attempt.fighters >> mover & 1 == 1 and move == moves.openings[mover, 0]
    kept = int(_draw(attempt) < 0.5)
    if _best(shots, mover, possible, kept if fights else 1 - kept) == mover:
        kept = 1 - kept
    best, tied = _best_and_tied(shots, mover, possible, kept)
    if not tied:
        kept = 1 - kept
        best, tied = _best_and_tied(shots, mover, possible, kept)
        if not tied:
            return 0
    reach, rival = _first_change(shots, mover, possible & ~tied, best, kept)
    near, far = attempt.ends[kept], attempt.ends[1 - kept]
    if rival >= 0:
        mixes = attempt.mixers >> mover & 1 == 1 and attempt.changes < _MOST_CHANGES and not fights
        if mixes and _is_clear_change(shots, mover, possible, best, rival, 1 - kept):
            attempt.changes += 1
            fix_share(line, position, near + reach * (far - near))
            return _set_free(attempt, move, best, rival)
        attempt.ends[1 - kept] = near + reach * _SHORT_OF_A_TIE * (far - near)
    return _break_tie(line, move, tied)


@helper
def _load_own(shots: Shots, moves: Moves, line: Line, move: int, options: int) -> None:
    """Store the mover's payoff after each option, at both ends of the line."""
    mover, residues = moves.mover[move], line.payoffs.residues
    team, left = shots.team[mover], options | 1 << mover
    while left:
        option, left = first(left), left & (left - 1)
        for end in range(2):
            then, share = moves.after[move, option], line.attempt.ends[end]
            own = shots.own[end, option] = payoff_at(line, then, team, share)
            known = (
                residues[then, end, team] if share == end else common_residue(residues, then, team)
            )
            shots.own_residue[end, option] = known if own else 0


@subroutine
def _tie(shots: Shots, mover: int, one: int, other: int) -> bool:
    """Return whether two options are known to pay the mover the same all along the line."""
    harm, other_harm = shots.harm_residue[mover, one], shots.harm_residue[mover, other]
    are_alike, is_tie = harm == other_harm or harm == 0 or other_harm == 0, True
    for end in range(2):
        ours = shots.own_residue[end, one if harm else mover]
        theirs = shots.own_residue[end, other if other_harm else mover]
        is_tie &= ours == theirs != UNKNOWN and (are_alike or ours == shots.own_residue[end, mover])
    return is_tie or harm == other_harm == 0


@subroutine
def _best(shots: Shots, mover: int, options: int, end: int) -> int:
    best, left = first(options), options & (options - 1)
    while left:
        option, left = first(left), left & (left - 1)
        if edge(shots, mover, end, option, best) > edge(shots, mover, end, best, option):
            best = option
    return best


@subroutine
def _best_and_tied(shots: Shots, mover: int, possible: int, end: int) -> tuple[int, int]:
    """Return the best option at one end, and the mask of those that tie with it all along.

    The mask is 0 if some other option is too near to compare at that end.
    """
    best = _best(shots, mover, possible, end)
    tied, left = 1 << best, possible ^ 1 << best
    while left:
        other, left = first(left), left & (left - 1)
        ours, theirs = edge(shots, mover, end, best, other), edge(shots, mover, end, other, best)
        if exceeds(ours, theirs, _NEAR):
            continue
        if not _tie(shots, mover, best, other):
            return best, 0
        tied |= 1 << other
    return best, tied


@helper
def _first_change(shots: Shots, mover: int, others: int, best: int, end: int) -> tuple[float, int]:
    """Return how far along the line from one end `best` stays best, and its successor or -1."""
    reach, rival = 2.0, -1
    while others:
        other, others = first(others), others & (others - 1)
        ours = edge(shots, mover, 1 - end, best, other)
        theirs = edge(shots, mover, 1 - end, other, best)
        if not exceeds(ours, theirs, _NEAR):
            lead = edge(shots, mover, end, best, other) - edge(shots, mover, end, other, best)
            caught_up = lead / (lead + max(theirs - ours, 0.0))
            if caught_up < reach:
                reach, rival = caught_up, other
    return reach, rival


@helper
def _is_clear_change(
    shots: Shots, mover: int, possible: int, best: int, rival: int, end: int
) -> bool:
    """Return whether `rival` overtakes `best` steeply, and has no option near it at this end."""
    left, is_steep = possible ^ 1 << rival, False
    for at, winner, loser in (end, rival, best), (1 - end, best, rival):
        ours, theirs = edge(shots, mover, at, winner, loser), edge(shots, mover, at, loser, winner)
        is_steep |= exceeds(ours, theirs, _STEEP)
    while left:
        other, left = first(left), left & (left - 1)
        ours, theirs = edge(shots, mover, end, rival, other), edge(shots, mover, end, other, rival)
        is_near = not exceeds(max(ours, theirs), min(ours, theirs), _NEAR)
        if is_near and not _tie(shots, mover, rival, other):
            return False
    return is_steep


@helper
def _break_tie(line: Line, move: int, tied: int) -> int:
    attempt = line.attempt
    if is_single(tied):
        line.aims[move, first(tied)] = 1.0
        return tied
    one = _draw_option(attempt, tied)
    other = _draw_option(attempt, tied ^ 1 << one)
    attempt.ties += 1
    if attempt.ties == attempt.first_free + 1 and attempt.free < 0:
        return _set_free(attempt, move, one, other)
    if attempt.is_pure:
        line.aims[move, one] = 1.0
        return 1 << one
    drawn = _draw(attempt)
    share = drawn * drawn / 2
    line.aims[move, one], line.aims[move, other] = 1 - share, share
    return 1 << one | 1 << other


@helper
def _set_free(attempt: Attempt, move: int, one: int, other: int) -> int:
    attempt.free, attempt.free_options[0], attempt.free_options[1] = move, one, other
    attempt.ends[0], attempt.ends[1] = 0.0, 1.0
    return 1 << one | 1 << other


@helper
def _draw_evenly(aims: np.ndarray, move: int, options: int, seats: int) -> None:
    for option in range(seats):
        aims[move, option] = (options >> option & 1) / count(options)


@helper
def _add_move(
    shots: Shots, moves: Moves, line: Line, position: int, move: int, options: int, is_exact: bool
) -> None:
    """Add a move's part to the payoffs of its position, and to their residues if `is_exact`."""
    attempt, (floats, residues), mover = line.attempt, line.payoffs, moves.mover[move]
    movers = moves.first_move[position + 1] - moves.first_move[position]
    missed, is_free, left = moves.after[move, mover], move == attempt.free, options
    while left:
        option, left = first(left), left & (left - 1)
        struck, chance = moves.after[move, option], 1.0 if is_free else line.aims[move, option]
        drawn = scaled(chance, shots.discount / movers)
        harm = scaled(drawn, shots.harm[mover, option])
        no_harm = scaled(drawn, shots.no_harm[mover, option])
        for share in range(2):
            if is_free and option != attempt.free_options[share]:
                continue
            for team in range(floats.shape[2]):
                after_miss, after_hit = floats[missed, share, team], floats[struck, share, team]
                floats[position, share, team] += scaled(no_harm, after_miss) + scaled(
                    harm, after_hit
                )
            if is_exact:  # Then each option that is not the free move's is as likely.
                ways, hit = 1 if is_free else count(options), shots.harm_residue[mover, option]
                each = times(shots.turn_residue[movers], shots.share_residue[ways])
                _add_residues(residues, position, share, times(each, minus(1, hit)), missed)
                _add_residues(residues, position, share, times(each, hit), struck)


@subroutine
def _add_residues(residues: np.ndarray, position: int, share: int, chance: int, then: int) -> None:
    for team in range(residues.shape[2]):
        so_far = residues[position, share, team]
        residues[position, share, team] = add_residue(so_far, chance, residues[then, share, team])


@helper
def _draw(attempt: Attempt) -> float:
    """Return a pseudo-random number between 0 and 1, by Lehmer's generator."""
    attempt.dice = attempt.dice * _MULTIPLIER % _MODULUS
    return attempt.dice / _MODULUS


@subroutine
def _draw_seats(attempt: Attempt) -> int:
    return int(_draw(attempt) * 2**MOST_SEATS)


@subroutine
def _draw_option(attempt: Attempt, options: int) -> int:
    for _ in range(int(_draw(attempt) * count(options))):
        options &= options - 1
    return first(options)

"""The arrays of the kernels that judge a fight with turns and limited bullets, under any rules.

A *move* is a position together with a seat that may have the turn in it. Its *options* are numbered
by seat: a rival's number stands for a shot at that rival, and the mover's own for holding. Payoffs
have a column for each team, and a last column for their total.
"""

from typing import Any, NamedTuple

import numpy as np

from gamesweep.solvers.jit import helper, subroutine
from gamesweep.solvers.shootout.kernel.arithmetic import first, plus, times
from gamesweep.solvers.shootout.kernel.work import UNDERFLOW, record_type
from gamesweep.solvers.shootout.rules import MOST_SEATS

UNKNOWN = -1
"""In place of a residue that is not known."""
_TRACE = 1e-300


class Moves(NamedTuple):
    """A fight's positions and moves. Each position comes after all that can follow it."""

    reached: np.ndarray
    """The positions that some play can lead to."""
    first_move: np.ndarray
    """By position, and for one more: the number of its first move."""
    ending: np.ndarray
    """By position: its row in `worths`, which counts if it has no move."""
    mover: np.ndarray
    legal: np.ndarray
    """By move: the bit mask of its options."""
    after: np.ndarray
    """By move and option: the position after a hit, or after a miss in the mover's own column."""
    openings: np.ndarray
    """By seat: its opening move in each order of firing, or -1."""
    starts: np.ndarray
    worths: np.ndarray
    worth_residues: np.ndarray


class Payoffs(NamedTuple):
    """Two *versions* of a fight's payoffs, such as two bounds. By position, version and column."""

    floats: np.ndarray
    residues: np.ndarray


_EACH, _PAIRS, _COLUMNS = (MOST_SEATS,), (MOST_SEATS, MOST_SEATS), (MOST_SEATS + 1,)

Shots = Any
"""A record of type `SHOTS`: one fight's chances, and working space."""
SHOTS = record_type(
    [
        # The rules.
        ("seats", np.int64),
        ("team", np.int64, _EACH),
        ("chooses", np.int64, _EACH),
        ("cover", np.float64, _PAIRS),  # by shooter and option: the chance that a hit does no harm
        ("exposure", np.float64, _PAIRS),  # and that it does
        ("exposure_residue", np.int64, _PAIRS),
        ("discount", np.float64),
        ("turn_residue", np.int64, _COLUMNS),  # the discount over each number of movers
        ("share_residue", np.int64, _COLUMNS),  # 1 over each number
        ("rounding", np.float64),  # the relative error that rounding may have left in a payoff
        ("slack", np.float64),  # the absolute error that it may have left in a sum of payoffs
        # The point, by shooter and option.
        ("harm", np.float64, _PAIRS),
        ("no_harm", np.float64, _PAIRS),
        ("harm_residue", np.int64, _PAIRS),
        ("priority", np.int64, _PAIRS),  # a script draws among the options with the lowest
        # Two versions of the mover's payoff after each option of the move at hand.
        ("own", np.float64, (2, MOST_SEATS)),
        ("own_residue", np.int64, (2, MOST_SEATS)),
        # Bounds by column: after a miss, after a hit, and over the move's options.
        *((name, np.float64, (2, MOST_SEATS + 1)) for name in ("missed", "struck", "hull")),
        ("hull_residue", np.int64, (2, MOST_SEATS + 1)),
    ]
)


@helper
def scaled(chance: float, payoff: float) -> float:
    """Multiply without underflow to 0, so that a payoff of 0 is always exact."""
    return chance * payoff + min(payoff, _TRACE) if chance > 0 else 0.0


@helper
def add_residue(total: int, chance: int, payoff: int) -> int:
    """Add a chance times a payoff to a total, as residues. Only the chance must be known."""
    if total == UNKNOWN or chance == 0 or payoff == 0:
        return total
    if payoff == UNKNOWN:
        return UNKNOWN
    return plus(total, payoff if chance == 1 else times(chance, payoff))


@helper
def common_residue(residues: np.ndarray, position: int, column: int) -> int:
    """Return a payoff's residue if it is the same in both versions, and else `UNKNOWN`."""
    one = residues[position, 0, column]
    return one if one == residues[position, 1, column] else UNKNOWN


@helper
def edge(shots: Shots, mover: int, version: int, option: int, other: int) -> float:
    """Return an option's payoff to the mover, less the part that it shares with another option.

    So two options compare as their edges over each other do, and nothing is subtracted from a
    payoff. `version` is the row of `shots.own`.
    """
    harm, own = shots.harm[mover, option], shots.own
    spared = max(shots.harm[mover, other] - harm, 0.0)
    return scaled(harm, own[version, option]) + scaled(spared, own[version, mover])


@helper
def exceeds(one: float, other: float, rounding: float) -> bool:
    return one - other > rounding * (one + other) + UNDERFLOW


@subroutine
def air_gain(
    shots: Shots, mover: int, legal: int, missed: int, struck: int, margin: float
) -> float:
    """Return what holding gains over the best shot, moved by `margin` times the payoffs' size.

    `missed` and `struck` are the versions to use after a miss and after a hit. A tie is not moved.
    """
    gain, victims = np.inf, legal & ~(1 << mover)
    held, held_residue = shots.own[missed, mover], shots.own_residue[missed, mover]
    while victims:
        victim, victims = first(victims), victims & (victims - 1)
        harm, fired = shots.harm[mover, victim], shots.own[struck, victim]
        if harm == 0 or held_residue == shots.own_residue[struck, victim] != UNKNOWN:
            gain = min(gain, 0.0)
        else:
            difference = shots.discount * harm * (held - fired + margin * (held + fired))
            gain = min(gain, difference + (UNDERFLOW if margin > 0 else -UNDERFLOW))
    return gain

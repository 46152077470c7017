"""The records and arrays that the kernels work on, and how they compare two payoffs.

Seats count from 0 here, and a set of them is a bit mask. While one set of survivors is being
solved, each member also has a *place*: its index within the set. In the set {1, 3, 4}, seat 3 has
place 1.

A point is first solved in floats alone, and flagged `TIED` if two payoffs are too near to compare.
It is then solved again with residues beside the floats (see `arithmetic.py`), which show whether
the two are exactly equal. If they are unequal and still too near, the point is flagged `DOUBTFUL`,
and `compiled.py` solves it exactly.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np

from gamesweep.solvers.jit import helper
from gamesweep.solvers.shootout.kernel.arithmetic import first, is_single, minus, residue_of_float
from gamesweep.solvers.shootout.rules import MOST_REGRET, MOST_SEATS

MIXED, UNSOLVED, TIED, DOUBTFUL, SEARCHING, UNSETTLED = (1 << bit for bit in range(6))
"""The bit flags of a fight's result. `UNSETTLED` marks a near tie too costly to decide exactly."""
UNPROVED, FORKED, VICTIMS_TIE, SEVERAL, CUT_SHORT = (1 << bit for bit in range(6, 11))
"""The flags about a fight's other equilibria, in this order: there may be some, some were met, a
seat has equally good victims, two pay differently, and not all of them were tried."""

NEAR = 1e-9
"""Rounding never makes two equal payoffs differ by this share of their sum."""
_SURE, _ROUNDING_PER_TURN = 1e-13, 4e-16
"""The relative gap beyond which rounding cannot swap two payoffs, and its growth per turn."""
UNDERFLOW = 1e-280

Fight = Any
"""A NumPy record of type `FIGHT`: a shootout's rules, and the solver's working state."""
Numbers = Any
"""A NumPy record of a shootout's chances and payoffs, as floats or modulo a prime."""

signed: Callable[[int], int] = cast(Any, np.int64)
unsigned: Callable[[int], int] = cast(Any, np.uint32)
"""Numba skips its test for a negative index if the index is unsigned. Arithmetic needs signed."""

_EACH = (MOST_SEATS,)


class _Record(np.void):  # type: ignore[misc]
    """A NumPy record whose fields are attributes in Python, as they are in compiled code."""

    def __getattribute__(self, name: str) -> Any:
        if name not in super().__getattribute__("dtype").fields:
            return super().__getattribute__(name)
        field: Any = self[name]
        return int(field) if isinstance(field, np.integer) else field

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


def record_type(fields: list[Any]) -> np.dtype:
    return np.dtype((_Record, np.dtype(fields)))


FIGHT = record_type(
    [
        # The rules. A behaviour or a tiebreak is an index into `Behaviour`.
        ("seats", np.int64),
        ("in_order", np.int64),
        ("air_allowed", np.int64),
        ("tiebreak", np.int64),
        ("own_tiebreak", np.int64),  # the rule's value, since the search changes `tiebreak`
        ("behaviour", np.int64, _EACH),
        ("most_factors", np.int64),  # the most chances that are multiplied on the way to a payoff
        # The point.
        ("with_residues", np.int64),
        ("flags", np.int64),
        ("regret", np.float64),
        ("rank", np.int64, _EACH),
        # The set. `firing` and `free` are masks of places: who must fire, and who may choose.
        ("size", np.int64),
        ("members", np.int64, _EACH),
        ("firing", np.int64),
        ("free", np.int64),
        ("best", np.float64, _EACH),  # by seat: its payoff after hitting its best victim
        ("ahead", np.uint32, _EACH),  # by rival: the position after the mover has hit that one
        ("arrivals", np.float64, _EACH),  # by place: the chance that the set begins at its turn
        # Newton's method, for which the kernel returns to Python, and where it then resumes.
        ("point", np.int64),
        ("alive", np.int64),
        ("found", np.int64),  # whether `chances` hold an equilibrium of that set
        ("chances", np.float64, _EACH),
        ("mixers", np.int64, _EACH),
        ("slopes", np.float64, (MOST_SEATS, MOST_SEATS)),
        ("system", np.float64, (MOST_SEATS, MOST_SEATS)),
        # The search through all equilibria (`forks.py`).
        ("most_trials", np.int64),
        ("thorough", np.int64),  # whether to go on when every verdict is `depends`
        ("trial", np.int64),  # 0 is the reported equilibrium
        ("phase", np.int64),
        ("floor", np.int64),  # the set takes its most preferred play with a key above this
        ("key", np.int64),  # that play's key if the set has further plays, and else -1
        ("first_payoffs", np.float64, _EACH),
        # The results, by seat.
        ("turns", np.float64),
        ("target", np.int64, _EACH),
        *((name, np.float64, _EACH) for name in ("fire", "air_gain", "win", "survival")),
        ("options", np.float64, (MOST_SEATS, MOST_SEATS + 1)),  # by seat and target + 1
    ]
)


def numbers_dtype(kind: type) -> np.dtype:
    """Return the record type for a fight's chances and payoffs, as floats or as residues."""
    return record_type(
        [
            ("zero", kind),
            ("one", kind),
            ("worth", kind, (MOST_SEATS + 1,)),  # by the number of survivors
            ("share", kind, (MOST_SEATS + 1,)),  # 1 over each number
            ("hit", kind, _EACH),
            ("miss", kind, _EACH),
            # By place, under the play that is being tried.
            ("fire", kind, _EACH),
            ("turn_hit", kind, _EACH),  # the chance that its turn hits someone
            ("turn_miss", kind, _EACH),  # the chance that it does not, but 1 in random order
            ("after_hit", kind, (MOST_SEATS, MOST_SEATS)),  # [who has hit, whose payoff]
        ]
    )


class Work(NamedTuple):
    """The working arrays of the compiled solver, which are overwritten for each shootout."""

    fight: Fight
    floats: Numbers
    residues: Numbers
    payoffs: np.ndarray
    """The payoffs, indexed by position and seat. A fallen seat has 0."""
    payoff_residues: np.ndarray
    victims: np.ndarray
    """The bit mask of the rivals from whom a seat draws its victim, by position and seat.

    With unlimited bullets, the first index is the set of survivors.
    """
    reached: np.ndarray
    """The chance that the fight reaches each position."""


class PointArrays(NamedTuple):
    """The accuracies of a batch of points. Each array is [point, seat]."""

    hit: np.ndarray
    miss: np.ndarray
    """The chance of a miss, rounded separately since `1 - hit` loses precision near 1."""
    order: np.ndarray
    """A key that compares as the exact accuracies do, even where they round to the same float."""
    residue: np.ndarray
    """Each accuracy modulo a prime, for exact tests of ties. Empty if the floats are exact."""


class Answers(NamedTuple):
    """Shootout results, by fight or by fight and seat. NaN, or a target of -1, means no value."""

    flags: np.ndarray
    regret: np.ndarray
    turns: np.ndarray
    rank: np.ndarray
    target: np.ndarray
    fire: np.ndarray
    air_gain: np.ndarray
    win: np.ndarray
    survival: np.ndarray
    payoff: np.ndarray
    air_best: np.ndarray
    """The verdict as an index into `AirBest`, or -1. The kernels leave it to their caller."""


@helper
def begin(work: Work, points: PointArrays, at: int, with_residues: bool) -> None:
    """Load the accuracies of fight number `at` into `work`, and reset its flags and results."""
    fight, floats, residues = work.fight, work.floats, work.residues
    fight.flags, fight.regret, fight.with_residues = 0, 0.0, with_residues
    rank_seats(fight, points.order, at)
    least = 1.0
    for seat in range(fight.seats):
        hit, miss = points.hit[at, seat], points.miss[at, seat]
        floats.hit[seat], floats.miss[seat] = hit, miss
        least = min(least, min(hit, miss) or 1.0)
        fight.win[seat] = fight.survival[seat] = 0.0
        fight.target[seat], fight.fire[seat], fight.air_gain[seat] = -1, np.nan, np.nan
        if with_residues:
            known = points.residue[at, seat] if len(points.residue) else residue_of_float(hit)
            residues.hit[seat], residues.miss[seat] = known, minus(residues.one, known)
    # Without residues two zeros count as a tie, so a point that could underflow needs them.
    if not with_residues and least**fight.most_factors < UNDERFLOW**0.5:
        fight.flags = TIED


@helper
def rank_seats(fight: Fight, order: np.ndarray, at: int) -> None:
    for seat in range(fight.seats):
        rank = 0
        for other in range(fight.seats):
            ours, theirs = order[at, seat], order[at, other]
            rank += (theirs < ours) | ((theirs == ours) & (other < seat))
        fight.rank[seat] = rank


@helper
def finish(work: Work, out: Answers, at: int, start: int) -> None:
    """Copy a solved fight's results to row `at` of `out`. `start` is its first position."""
    fight = work.fight
    out.flags[at] = fight.flags | (0 if fight.regret < MOST_REGRET else UNSOLVED)
    out.regret[at], out.turns[at] = fight.regret, fight.turns
    for seat in range(fight.seats):
        out.rank[at, seat], out.target[at, seat] = fight.rank[seat] + 1, fight.target[seat]
        out.fire[at, seat], out.air_gain[at, seat] = fight.fire[seat], fight.air_gain[seat]
        out.payoff[at, seat] = min(work.payoffs[start, seat], work.floats.worth[1])
        out.win[at, seat] = min(fight.win[seat], 1.0)
        out.survival[at, seat] = min(fight.survival[seat], 1.0)


@helper
def record_ending(fight: Fight, alive: int, chance: float) -> None:
    """Add the chance of an ending to its survivors' chances of surviving and, if alone, winning."""
    if is_single(alive):
        fight.win[first(alive)] += chance
    while alive:
        fight.survival[first(alive)] += chance
        alive &= alive - 1


@helper
def are_near(one: float, other: float) -> bool:
    return abs(one - other) <= NEAR * (one + other) + UNDERFLOW


@helper
def compare(fight: Fight, one: float, other: float, same_residue: bool) -> int:
    """Return the sign of `one - other`, for two numbers that are not negative.

    Flag the point `TIED` or `DOUBTFUL` if the sign cannot be trusted.
    """
    if are_near(one, other):
        if not fight.with_residues:
            fight.flags |= TIED if one + other > 0 else 0
            return 0
        if same_residue:
            return 0
        sure = max(_SURE, _ROUNDING_PER_TURN * fight.most_factors)
        if abs(one - other) <= sure * (one + other) + UNDERFLOW:
            fight.flags |= DOUBTFUL
    return int(one > other) - int(one < other)


@helper
def compare_positions(work: Work, seat: int, one: int, other: int) -> int:
    """Return the sign of the seat's payoff in one position less its payoff in the other."""
    fight, residues = work.fight, work.payoff_residues
    same = fight.with_residues != 0 and residues[one, seat] == residues[other, seat]
    return compare(fight, work.payoffs[one, seat], work.payoffs[other, seat], same)

"""Go through all equilibria of a fight with unlimited bullets, to see whether they agree.

A set of survivors *forks* if it has several equilibria, or a seat with equally good victims. Each
*trial* takes one branch at every fork. The trials follow each other like the numbers on an
odometer, whose fastest wheel is the last set. A trial solves only the sets that are *stale*: those
that take another branch, and those that contain them.

The trials come in three phases. The reported equilibrium is first. Then each seat takes each of its
best victims in turn, and last every seat draws evenly among them.
"""

import numpy as np

from gamesweep.solvers.jit import helper, subroutine
from gamesweep.solvers.shootout.kernel.arithmetic import count
from gamesweep.solvers.shootout.kernel.victims import BEST, RANDOM
from gamesweep.solvers.shootout.kernel.work import (
    CUT_SHORT,
    DOUBTFUL,
    FORKED,
    NEAR,
    SEVERAL,
    TIED,
    UNPROVED,
    UNSOLVED,
    VICTIMS_TIE,
    Fight,
    record_type,
)

REPORTED, EACH_VICTIM, EVEN_DRAWS = range(3)

FORK = record_type(
    [
        ("stale", np.int64),
        ("combinations", np.int64),  # in how many ways the seats can pick among their best victims
        ("combination", np.int64),  # which of these the trial takes
        ("floor", np.int64),  # see `FIGHT`
        ("key", np.int64),
    ]
)


@helper
def reset(fight: Fight, forks: np.ndarray) -> None:
    fight.trial, fight.phase, fight.tiebreak = 0, REPORTED, fight.own_tiebreak
    fight.first_payoffs[0] = np.nan
    for alive in range(len(forks)):
        fork = forks[alive]
        fork.stale, fork.combinations, fork.combination, fork.floor, fork.key = 1, 1, 0, -1, -1


@subroutine
def branch(fight: Fight, forks: np.ndarray, alive: int, best: int) -> int:
    """Count a seat's tie among the victims in the mask `best`, and return the trial's victim."""
    fight.flags |= UNPROVED | FORKED | VICTIMS_TIE
    fork, ways = forks[alive], count(best)
    for _ in range(fork.combination // fork.combinations % ways):
        best &= best - 1
    fork.combinations *= ways
    return best & -best


@subroutine
def note_trial(
    fight: Fight, payoffs: np.ndarray, start: int, gains: np.ndarray, trials: np.ndarray, at: int
) -> bool:
    """Widen each seat's range of gains by this trial's, and return whether more is to be learnt."""
    is_first, undecided = np.isnan(fight.first_payoffs[0]), False
    for seat in range(fight.seats):
        gain = fight.air_gain[seat]
        if is_first:
            fight.first_payoffs[seat] = payoffs[start, seat]
        if abs(payoffs[start, seat] - fight.first_payoffs[seat]) > NEAR:
            fight.flags |= SEVERAL
        if is_first or gain < gains[at, seat, 0]:
            gains[at, seat, 0], trials[at, seat, 0] = gain, fight.trial
        if is_first or gain > gains[at, seat, 1]:
            gains[at, seat, 1], trials[at, seat, 1] = gain, fight.trial
        if fight.behaviour[seat] == BEST and (gains[at, seat, 0] > 0 or gains[at, seat, 1] <= 0):
            undecided = True
    return undecided or fight.thorough != 0 or not fight.flags & SEVERAL


@subroutine
def start_next_trial(fight: Fight, forks: np.ndarray, wanted: bool) -> bool:
    """Turn the odometer, and return whether there is another trial.

    `fight.alive` is the set after the last one that the trial solved, or failed to solve.
    """
    if fight.flags & (TIED | DOUBTFUL):
        fight.flags |= CUT_SHORT
    if fight.flags & (FORKED | CUT_SHORT) != FORKED:
        return False
    if not _turn(fight, forks):
        fight.phase += 1
        if fight.phase == EVEN_DRAWS and fight.flags & VICTIMS_TIE:
            fight.tiebreak = RANDOM
        elif fight.phase != EACH_VICTIM:
            return False
        for alive in range(len(forks)):
            forks[alive].stale |= forks[alive].combinations > 1 or alive == len(forks) - 1
    if not wanted or fight.trial == fight.most_trials:
        fight.flags |= CUT_SHORT
        return False
    fight.trial, fight.regret = fight.trial + 1, 0.0
    fight.flags &= ~UNSOLVED
    return True


@helper
def _turn(fight: Fight, forks: np.ndarray) -> bool:
    """Move the last set that has another branch on to it, and the later sets to their first."""
    for alive in range(fight.alive - 1 if fight.phase != REPORTED else 0, 0, -1):
        fork = forks[alive]
        if fork.key >= 0:
            fork.stale, fork.floor = 1, fork.key
            return True
        if fight.phase == EACH_VICTIM and fork.combination + 1 < fork.combinations:
            fork.stale, fork.combination, fork.floor = 1, fork.combination + 1, -1
            return True
        fork.stale |= fork.floor >= 0 or fork.combination > 0
        fork.combination, fork.floor = 0, -1
    return False

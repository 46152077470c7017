"""Search numerically for the survivors' equilibrium chances of firing in a shootout.

This is needed if no equilibrium is pure and none has exactly two players who mix. Three or more
mixing players have irrational chances, and a tie can leave one a whole range of them. The exact
solver calls this too, so that both find the same chances. Each then verifies them.
"""

import numpy as np

from gamesweep.solvers.jit import helper, interpretable, kernel, subroutine
from gamesweep.solvers.shootout.kernel.arithmetic import count
from gamesweep.solvers.shootout.kernel.margins import (
    MarginTable,
    could_mix,
    next_subset,
    others_round,
    set_chance,
    set_pure,
    tabulate,
)
from gamesweep.solvers.shootout.kernel.work import Fight, Numbers

MOST_MIXERS = 6
_STARTS = 4
_STEPS = 30
_SOLVED = 1e-14
_LEAST_CHANCE = 1e-7
_NUDGE = 1e-8
_DAMPING = 1e-12


@interpretable
@kernel
def search(fight: Fight, floats: Numbers, table: MarginTable) -> bool:
    """Search for equilibrium chances of firing, and return whether `fight.chances` holds some.

    Equilibria in which fewer players mix are tried first.
    """
    tabulate(fight, floats, table)
    for size in range(1, min(count(fight.free), MOST_MIXERS) + 1):
        for mixers in range(1 << fight.size):
            if mixers & ~fight.free or count(mixers) != size:
                continue
            some = 0
            for _ in range(1 << (count(fight.free) - size)):
                firing, some = fight.firing | some, next_subset(some, fight.free ^ mixers)
                if could_mix(fight, table, firing, mixers) and _solve(
                    fight, floats, firing, mixers
                ):
                    for place in range(fight.size):
                        fight.chances[place] = floats.fire[place]
                    return True
    return False


@helper
def _solve(fight: Fight, floats: Numbers, firing: int, mixers: int) -> bool:
    """Solve for the mixing players' chances of firing by Gauss-Newton, and return if it worked.

    The first attempt starts from even chances, and later ones from scattered chances.
    """
    set_pure(fight, floats, firing)
    for start in range(_STARTS):
        size = 0
        for place in range(fight.size):
            if mixers >> place & 1:
                fight.mixers[size], size = place, size + 1
                scattered = (0.5 + start * size * 0.618034) % 1
                set_chance(fight, floats, place, 0.02 + 0.96 * scattered)
        worst, setbacks = np.inf, 0
        for _ in range(_STEPS):
            before, worst = worst, _measure(fight, floats, firing, mixers, size)
            if worst < _SOLVED:
                return True
            setbacks += worst > 0.9 * before
            if setbacks > 3:
                break
            _step(fight, floats, firing, mixers, size)
    return False


@subroutine
def _measure(fight: Fight, floats: Numbers, firing: int, mixers: int, row: int) -> float:
    """Return the largest relative gain that a survivor has from changing its chance of firing.

    Each survivor's signed gain is written to the given row of `fight.slopes`.
    """
    worst = 0.0
    for place in range(fight.size):
        held, rival_hit = others_round(fight, floats, place)
        if rival_hit == 0:
            held, rival_hit = floats.worth[fight.size], 1.0
        fired = rival_hit * floats.after_hit[place, place]
        gain = (held - fired) / (held + fired) if fight.free >> place & 1 and held + fired else 0.0
        if not mixers >> place & 1:
            gain = max(gain, 0.0) if firing >> place & 1 else min(gain, 0.0)
        fight.slopes[row, place] = gain
        worst = max(worst, abs(gain))
    return worst


@helper
def _step(fight: Fight, floats: Numbers, firing: int, mixers: int, size: int) -> None:
    """Move the mixing players' chances of firing by one Gauss-Newton step.

    Row `size` of `fight.slopes` must hold the gains from deviating. Earlier rows get their
    derivatives.
    """
    slopes, system = fight.slopes, fight.system
    for row in range(size):
        mixer = fight.mixers[row]
        chance = floats.fire[mixer]
        set_chance(fight, floats, mixer, chance - _NUDGE)
        _measure(fight, floats, firing, mixers, row)
        set_chance(fight, floats, mixer, chance)
        for place in range(fight.size):
            change = slopes[size, place] - slopes[row, place]
            # A slope from rounding alone must not move a chance that a tie leaves free.
            slopes[row, place] = change / _NUDGE if abs(change) > _SOLVED else 0.0
    for row in range(size):
        for column in range(size + 1):
            system[row, column] = _DAMPING * (row == column)
            for place in range(fight.size):
                system[row, column] += slopes[row, place] * slopes[column, place]
    _eliminate(system, size)
    for row in range(size):
        chance = floats.fire[fight.mixers[row]]
        moved = chance - system[row, size] / system[row, row]
        moved = min(max(moved, chance / 10, _LEAST_CHANCE), 1 - (1 - chance) / 10)
        set_chance(fight, floats, fight.mixers[row], moved)


@helper
def _eliminate(system: np.ndarray, size: int) -> None:
    """Diagonalise a positive definite linear system in place, by Gauss-Jordan without pivoting."""
    for pivot in range(size):
        for row in range(size):
            if row != pivot:
                factor = system[row, pivot] / system[pivot, pivot]
                for column in range(pivot, size + 1):
                    system[row, column] -= factor * system[pivot, column]

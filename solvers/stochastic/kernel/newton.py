"""Newton's method, from a strategy near an equilibrium to the equilibrium at full precision."""

import numpy as np

from gamesweep.solvers.jit import helper, subroutine
from gamesweep.solvers.stochastic.kernel.arrays import TIE, Equations, Work
from gamesweep.solvers.stochastic.kernel.equations import (
    GAIN,
    SHARE,
    SIZE,
    linearize,
    number_unknowns,
    solve_linear,
)

_ITERATIONS = 60
_ROUNDING = 2e-16
_SINGULAR = 1e-11
_VANISHED = 1e-9
"""An action is dropped if a Newton step leaves less than this share of its chance."""
_FADING = 1e-6
"""An action is also dropped if a Newton step cuts its chance by over a quarter, to below this.

Steps towards a double root behave so.
"""


@subroutine
def polish(work: Work, first: int, last: int, strategy: np.ndarray, support: np.ndarray) -> int:
    """Refine a mixed strategy by Newton's method until each player's played actions pay equally.

    Actions whose chance vanishes are dropped from `support`. Return the number of unknown chances
    that remain, or -1 if the method does not converge.
    """
    game, equations = work.game, work.equations
    previous, setbacks = np.inf, 0
    for _ in range(_ITERATIONS):
        _normalize(game.first_action, first, last, strategy, support)
        count = number_unknowns(game.first_action, equations, first, last, support, strategy)
        if count < 0:
            break
        linearize(work, first, last, strategy, count)
        error = _scale_system(equations, count)
        stalled = not error < 0.7 * previous
        if error <= _ROUNDING or (stalled and error <= TIE / 10):
            return count
        setbacks += stalled
        if setbacks > 2:
            break
        solve_linear(equations.system, count, _SINGULAR, equations.solved)
        shrunk = _step(game.first_action, equations, first, last, strategy, support)
        previous = np.inf if shrunk else error
    return -1


@helper
def _normalize(
    first_action: np.ndarray, first: int, last: int, strategy: np.ndarray, support: np.ndarray
) -> None:
    for state in range(first, last):
        for player in range(first_action.shape[1] - 1):
            low, high, total = first_action[state, player], first_action[state, player + 1], 0.0
            for action in range(low, high):
                if support[action] < 0:
                    strategy[action] = 0.0
                total += strategy[action]
            for action in range(low, high):
                strategy[action] /= total


@helper
def _scale_system(equations: Equations, count: int) -> float:
    """Rescale the linear system of a Newton step, and return its largest relative residual.

    Each equation is divided by the magnitude of its payoffs, and each column by the chance of its
    action.
    """
    system, gains, error = equations.system, equations.gains, 0.0
    for k in range(count):
        size = gains[k, SIZE] if gains[k, SIZE] > 0 else 1.0
        for other in range(count):
            system[k, other] /= size * gains[other, SHARE]
        system[k, count], system[k, count + 1] = -gains[k, GAIN] / size, 0.0
        if not abs(system[k, count]) <= error:
            error = abs(system[k, count])
    return error


@helper
def _step(
    first_action: np.ndarray,
    equations: Equations,
    first: int,
    last: int,
    strategy: np.ndarray,
    support: np.ndarray,
) -> bool:
    """Apply a Newton step to the strategy, shortened so that no action's chance turns negative.

    Drop from `support` the actions whose chance vanishes, and return whether there were any.
    """
    length, shrunk = 1.0, False
    for moving in (False, True):
        for state in range(first, last):
            for player in range(first_action.shape[1] - 1):
                low, high, mean = first_action[state, player], first_action[state, player + 1], 0.0
                for action in range(low, high):
                    mean += strategy[action] * _log_change(equations, action)
                for action in range(low, high):
                    change = _log_change(equations, action) - mean
                    if support[action] >= 0 and not moving and length * change < -1:
                        length = -1 / change
                    if support[action] >= 0 and moving:
                        strategy[action] *= 1 + length * change
                        fading = strategy[action] < _FADING and length * change < -0.25
                        if fading or 1 + length * change < _VANISHED:
                            support[action], shrunk = -1, True
    return shrunk


@helper
def _log_change(equations: Equations, action: int) -> float:
    column = equations.column[action]
    return equations.solved[0, column] / equations.gains[column, SHARE] if column >= 0 else 0.0

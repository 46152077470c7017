"""Find a mixed equilibrium by following the path of logit equilibria, as Gambit does.

On the path, the log odds of two actions are the *precision* times the difference of their payoffs.
At precision 0 everyone mixes evenly, and as the precision grows, play tends to best replies. The
path may turn back for a while, so it is followed by its length: a step along the tangent, then
Newton's method back to the path. Lengths are relative to the size of each coordinate.
"""

import math

import numpy as np

from gamesweep.solvers.jit import helper, subroutine
from gamesweep.solvers.stochastic.kernel.actions import highest
from gamesweep.solvers.stochastic.kernel.arrays import MIXED, PURE, STOP, UNSOLVED, Path, Work
from gamesweep.solvers.stochastic.kernel.chain import action_range, joints
from gamesweep.solvers.stochastic.kernel.dominance import drop_dominated
from gamesweep.solvers.stochastic.kernel.equations import (
    CLASS,
    GAIN,
    PLAYER,
    REFERENCE,
    linearize,
    number_unknowns,
    solve_linear,
)
from gamesweep.solvers.stochastic.kernel.newton import polish
from gamesweep.solvers.stochastic.kernel.replies import is_equilibrium

_PRIOR, _LOGIT, _DIRECTION = range(3)
_POSITION, _TANGENT, _NEXT = range(3)

_ATTEMPTS = 8
_STEPS = 600
_MOST_WORK = 5e9
"""The search gives up after so many multiplications, roughly, which take a few seconds."""
_FIRST_STEP, _SHORTEST_STEP, _LAST_PRECISION = 0.4, 1e-6, 1e13
_LOWEST_LOGIT = -100.0


@subroutine
def mix(
    work: Work, first: int, last: int, strategy: np.ndarray, guess: np.ndarray, faithful: bool
) -> int:
    """Search for an equilibrium of the states `first` to `last - 1`, and return a status code.

    The search follows logit equilibria, in which players favour better actions ever more sharply.
    The first attempt starts from even mixing, or near `guess`. The others start from uneven
    weights, which avoid the forks in symmetric games, and every second one keeps the dominated
    actions. If `faithful`, there is one attempt, with all actions and one unit for all payoffs.
    """
    game, equations, path = work.game, work.equations, work.path
    _measure_scale(work, first, last, faithful)
    spent, longest = 0.0, path.longest_step
    for attempt in range(1 if faithful else _ATTEMPTS):
        _begin(path, action_range(game.first_action, first, last), guess, attempt)
        if not faithful and (attempt < 2 or attempt % 2):
            for state in range(first, last):
                drop_dominated(game, work.chain.exits, first, state, path.classes, False)
        precision, rising, length, next_try = 0.0, 1.0, 0.0, path.first_precision
        for _ in range(_STEPS):
            _respond(game.first_action, path, first, last, strategy)
            count = number_unknowns(
                game.first_action, equations, first, last, path.classes, strategy
            )
            if count < 0:
                break
            spent += count * (count * count + 3.0 * (last - first) * (last - first))
            if spent > _MOST_WORK or work.replies.signals[STOP]:
                return UNSOLVED
            _load(work, count, precision, rising)
            effort = _advance(work, first, last, strategy, count, length)
            if effort < 0:
                length /= 2
                _place(work, count, path.by_unknown[_POSITION], _LOGIT)
                if length < _SHORTEST_STEP:
                    break
                continue
            _place(work, count, equations.solved[1], _DIRECTION)
            precision, rising = path.by_unknown[_NEXT, count], equations.solved[1, count]
            # The first step has length 0, and only finds the tangent.
            length = length * (2 if effort < 3 else 1)
            length = min(longest, length if length else _FIRST_STEP)
            if precision >= next_try:
                next_try = 3 * precision
                _guess_support(game.first_action, path, first, last, strategy, precision)
                count = polish(work, first, last, strategy, path.support)
                if count >= 0 and is_equilibrium(work, first, last, strategy):
                    return MIXED if count else PURE
            if not 0 <= precision < _LAST_PRECISION:
                break
    return UNSOLVED


@helper
def _measure_scale(work: Work, first: int, last: int, shared: bool) -> None:
    game, exits, path = work.game, work.chain.exits, work.path
    players, largest = game.chosen.shape[1], 0.0
    for player in range(players):
        scale = 0.0
        for joint in joints(game, first, last):
            scale = max(scale, exits[joint, players + player])
            scale = max(scale, exits[joint, 2 * players] * abs(game.payoff[first, player]))
        path.scale[player], largest = scale, max(largest, scale)
    for player in range(players):
        scale = largest if shared else path.scale[player]
        path.scale[player] = scale if scale > 0 else 1.0


@helper
def _begin(path: Path, actions: range, guess: np.ndarray, attempt: int) -> None:
    random = attempt
    for action in actions:
        random = (random * 48271 + 12345) % 2147483647
        uneven = 0.01 + (random % 1009 / 1009) * (random % 1009 / 1009)
        first_prior = 0.01 + guess[action] if guess[action] >= 0 else 1.0
        path.classes[action] = action
        path.by_action[_PRIOR, action] = uneven if attempt else first_prior
        path.by_action[_LOGIT, action] = path.by_action[_DIRECTION, action] = 0.0


@subroutine
def _respond(
    first_action: np.ndarray, path: Path, first: int, last: int, strategy: np.ndarray
) -> None:
    """Set each player's chances to the softmax of the actions' logits, with their prior weights."""
    prior, logit = path.by_action[_PRIOR], path.by_action[_LOGIT]
    for state in range(first, last):
        for player in range(first_action.shape[1] - 1):
            low, high = first_action[state, player], first_action[state, player + 1]
            top, total = -np.inf, 0.0
            for action in range(low, high):
                if path.classes[action] == action:
                    top = max(top, logit[action])
            for action in range(low, high):
                own = path.classes[action]
                strategy[action] = prior[own] * _exp(logit[own] - top) if own >= 0 else 0.0
                total += strategy[action]
            for action in range(low, high):
                strategy[action] /= total


@helper
def _exp(x: float) -> float:
    """Return exp(x) for x <= 0 by a series, since the library's last digit varies by processor."""
    if x == 0:
        return 1.0
    x = x if x > _LOWEST_LOGIT else _LOWEST_LOGIT
    halvings = int(-x / 0.6931471805599453)
    rest, power = x + halvings * 0.6931471805599453, 1.0
    for term in range(14, 0, -1):
        power = 1 + power * rest / term
    return math.ldexp(power, -halvings)


@helper
def _load(work: Work, count: int, precision: float, rising: float) -> None:
    """Convert the current logits and their direction of change to log odds between actions.

    The results go to `path.by_unknown`, with the direction scaled to length 1.
    """
    path = work.path
    position, tangent = path.by_unknown[_POSITION], path.by_unknown[_TANGENT]
    logit, direction = path.by_action[_LOGIT], path.by_action[_DIRECTION]
    for k in range(count):
        action, reference = work.equations.unknowns[k, CLASS], work.equations.unknowns[k, REFERENCE]
        position[k] = logit[action] - logit[reference]
        tangent[k] = direction[action] - direction[reference]
    position[count], tangent[count] = precision, rising
    length = _length(tangent, position, count)
    for k in range(count + 1):
        tangent[k] /= length


@helper
def _place(work: Work, count: int, vector: np.ndarray, row: int) -> None:
    """Copy log odds, or their rates of change, from `vector` to a row of `path.by_action`.

    The actions that the odds are measured against get 0.
    """
    for k in range(count):
        work.path.by_action[row, work.equations.unknowns[k, CLASS]] = vector[k]
        work.path.by_action[row, work.equations.unknowns[k, REFERENCE]] = 0.0


@helper
def _length(vector: np.ndarray, position: np.ndarray, count: int) -> float:
    length = 0.0
    for k in range(count + 1):
        part = abs(vector[k]) / (1 + abs(position[k]))
        length = max(length, part) if part == part else np.inf
    return length


@helper
def _advance(
    work: Work, first: int, last: int, strategy: np.ndarray, count: int, length: float
) -> int:
    """Take one predictor-corrector step along the curve of logit equilibria.

    Return the number of Newton corrections, or -1 if the step was too long.

    The new position is left in the logits, and the new tangent in `solved[1]`.
    """
    path = work.path
    position, tangent = path.by_unknown[_POSITION], path.by_unknown[_TANGENT]
    following, solved = path.by_unknown[_NEXT], work.equations.solved
    for k in range(count + 1):
        following[k] = position[k] + length * tangent[k]
    _place(work, count, following, _LOGIT)
    allowed = 0.3 * length + 1e-6
    for effort in range(6):
        _respond(work.game.first_action, path, first, last, strategy)
        linearize(work, first, last, strategy, count)
        _path_system(work, count)
        solve_linear(work.equations.system, count + 1, 0.0, solved)
        correction = _length(solved[0], position, count)
        if not correction <= allowed:
            break
        for k in range(count + 1):
            following[k] += solved[0, k]
        _place(work, count, following, _LOGIT)
        if correction <= path.tolerance * length + 1e-7:
            for k in range(count + 1):
                solved[0, k] = solved[1, k] - tangent[k]
            turned = _length(solved[0], position, count)
            return effort if length == 0 or turned < 0.5 else -1
        allowed = 0.5 * correction
    return -1


@helper
def _path_system(work: Work, count: int) -> None:
    """Build the linear system for one Newton correction towards the curve of logit equilibria.

    Its second right-hand side gives the curve's tangent. `equations.system` must hold the
    derivatives of the payoff gains, and is overwritten.
    """
    equations, path = work.equations, work.path
    system, position = equations.system, path.by_unknown[_POSITION]
    following, tangent = path.by_unknown[_NEXT], path.by_unknown[_TANGENT]
    for k in range(count):
        scale = path.scale[equations.unknowns[k, PLAYER]]
        gain, factor = equations.gains[k, GAIN] / scale, -following[count] / scale
        for other in range(count):
            system[k, other] *= factor
        system[k, k] += 1
        system[k, count] = -gain
        system[k, count + 1], system[k, count + 2] = following[count] * gain - following[k], 0.0
    # A correction is at right angles to the old tangent, and the new tangent points the same way.
    along = 0.0
    for k in range(count + 1):
        unit = 1 + abs(position[k])
        system[count, k] = tangent[k] / (unit * unit)
        along += system[count, k] * tangent[k]
    system[count, count + 1], system[count, count + 2] = 0.0, along


@helper
def _guess_support(
    first_action: np.ndarray,
    path: Path,
    first: int,
    last: int,
    strategy: np.ndarray,
    precision: float,
) -> None:
    """Guess which actions an equilibrium plays, from a logit equilibrium close to it.

    An action is dropped from `path.support` if its chance is below the likeliest one's divided by
    `precision`, since a worse action's chance falls faster than that.
    """
    _respond(first_action, path, first, last, strategy)
    for state in range(first, last):
        for player in range(first_action.shape[1] - 1):
            low, high = first_action[state, player], first_action[state, player + 1]
            top = strategy[highest(strategy, low, high, 1.0)]
            for action in range(low, high):
                likely = strategy[action] * precision >= top
                path.support[action] = path.classes[action] if likely else -1

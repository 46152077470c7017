"""Solve several matrix games at once, one in each SIMD lane, and certify each value.

Any two mixed strategies bound a game's value. The row player's gives a lower bound, the least that
it earns against any column, and the column player's gives an upper bound. A value is accepted only
if the two bounds nearly meet, so it is right even if the simplex method went wrong.
"""

from typing import Any, NamedTuple

import numpy as np

from gamesweep.solvers.jit import helper, kernel
from gamesweep.solvers.lanes import (
    Grid,
    Lanes,
    Mask,
    Vector,
    allocate,
    anywhere,
    grid,
    keep_loops_rolled,
    larger,
    smaller,
    where,
    zero_like,
)
from gamesweep.solvers.matrix.precision import LARGE_PAYOFF, MAX_GAP
from gamesweep.solvers.matrix.simplex import Noise, Tableau, optimise, read_mixes

_PIVOT_NOISES = (1e-11, 1e-8, 1e-13, 1e-6)
"""The smallest usable pivot in each simplex attempt. Every second attempt transposes the game."""
_COST_NOISE = 1e-13


class Arithmetic(NamedTuple):
    """The rounding properties of the floating-point precision in which `estimate_values` works."""

    unit: float
    """The largest relative error of one operation."""
    noise: Noise


DOUBLES = Arithmetic(2.0**-53, Noise(_PIVOT_NOISES[0], _COST_NOISE))
SINGLES = Arithmetic(2.0**-24, Noise(2e-5, 3e-7))


class LaneGames(NamedTuple):
    """The payoffs of one matrix game in each SIMD lane, and the working memory to solve them."""

    payoffs: Grid
    strategy: Vector
    rival_strategy: Vector
    trial: Vector
    rival_trial: Vector
    tableau: Tableau


def reserve(size: int, precision: Any = np.float64) -> np.ndarray:
    """Allocate working memory to solve matrix games of up to `size` rows and columns."""
    return allocate(3, max(size + 1, 8), size + 1, precision=precision)


@helper
def games_in(memory: np.ndarray) -> LaneGames:
    spare = grid(memory[2])
    tableau = Tableau(grid(memory[1]), spare[0], spare[1], spare[2], spare[3])
    return LaneGames(grid(memory[0]), spare[4], spare[5], spare[6], spare[7], tableau)


@helper
def maximin(payoffs: Grid, rows: int, columns: int) -> tuple[Lanes, Lanes, Lanes]:
    """Return the best payoff that one row of a matrix game guarantees, that row, and the minimum.

    The minimum is the smallest payoff of the whole matrix. Each SIMD lane holds one game.
    """
    zero = zero_like(payoffs[0][0])
    best, choice, least = zero - np.inf, zero, zero + np.inf
    for i in range(rows):
        worst = zero + np.inf
        for j in range(columns):
            worst = smaller(worst, payoffs[i][j])
        choice = where(worst > best, i, choice)
        best, least = larger(best, worst), smaller(least, worst)
    return best, choice, least


@helper
def minimax(payoffs: Grid, rows: int, columns: int) -> tuple[Lanes, Lanes, Lanes]:
    """Return the lowest payoff that one column of a matrix game can hold the row player to.

    Also returns that column and the matrix's largest payoff. Each SIMD lane holds one game.
    """
    zero = zero_like(payoffs[0][0])
    best, choice, greatest = zero + np.inf, zero, zero - np.inf
    for j in range(columns):
        worst = zero - np.inf
        for i in range(rows):
            worst = larger(worst, payoffs[i][j])
        choice = where(worst < best, j, choice)
        best, greatest = smaller(best, worst), larger(greatest, worst)
    return best, choice, greatest


@helper
def allowed_gaps(least: Lanes, greatest: Lanes) -> Lanes:
    """Return how far apart the bounds on each matrix game's value may be, given its payoffs."""
    return larger(larger(greatest, -least) * (MAX_GAP / LARGE_PAYOFF), MAX_GAP)


@helper
def estimate_values(
    games: LaneGames, rows: int, columns: int, arithmetic: Arithmetic
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Estimate matrix games' values with one run of the simplex method, keeping no strategies.

    Return `base`, `excess`, `error` and the default allowed gap. Each value is `base + excess` to
    within `error`, which includes rounding. `base` is the maximin: measuring from it keeps the
    rounding error proportional to the spread of the payoffs, however large they are.
    """
    base, _, least = maximin(games.payoffs, rows, columns)
    ceiling, column, greatest = minimax(games.payoffs, rows, columns)
    lower, upper = zero_like(base), ceiling - base
    # A weighted sum of n payoffs rounds n + 1 times, and a mix sums to 1 within n + 1 roundings.
    spread = larger(greatest - base, base - least) + upper
    rounding = (max(rows, columns) + 4) * arithmetic.unit * spread
    if anywhere(upper > 0):  # Else there are only saddle points.
        _load(games, rows, columns, least, 1 / (greatest - least))
        optimise(games.tableau, rows, columns, column, arithmetic.noise)
        read_mixes(games.tableau, rows, columns, games.trial, games.rival_trial)
        earned, conceded = prove(games, rows, columns, base)
        lower, upper = smaller(larger(earned, lower), upper), larger(smaller(conceded, upper), 0)
    error = 0.5 * larger(upper - lower, 0) + rounding
    return base, 0.5 * (lower + upper), error, allowed_gaps(least, greatest)


@helper
def prove(games: LaneGames, rows: int, columns: int, base: Lanes) -> tuple[Lanes, Lanes]:
    """Return lower and upper bounds on each matrix game's value, minus `base`.

    They are what the strategies `games.trial` and `games.rival_trial` guarantee. A strategy whose
    weights are all zero gives NaN.
    """
    zero = zero_like(base)
    earned, conceded = zero + np.inf, zero - np.inf
    _normalise(games.trial, rows)
    _normalise(games.rival_trial, columns)
    for j in range(columns):
        total = zero
        for i in range(rows):
            total += games.trial[i] * (games.payoffs[i][j] - base)
        earned = smaller(earned, total)
    for i in range(rows):
        total = zero
        for j in range(columns):
            total += games.rival_trial[j] * (games.payoffs[i][j] - base)
        conceded = larger(conceded, total)
    return earned, conceded


@helper
def _solve_lanes(games: LaneGames, rows: int, columns: int) -> tuple[Lanes, Lanes]:
    """Solve the matrix game in each SIMD lane, and leave both strategies in `games`.

    Returns the values, and the gaps between their lower and upper bounds. A value is NaN if its
    bounds stay too far apart.
    """
    lower, row, least = maximin(games.payoffs, rows, columns)
    upper, column, greatest = minimax(games.payoffs, rows, columns)
    _play_only(games.strategy, rows, row)
    _play_only(games.rival_strategy, columns, column)
    scale = 1 / (greatest - least)
    unsettled = lower < upper  # Else there is a saddle point.
    for attempt in range(len(_PIVOT_NOISES)):
        if not anywhere(unsettled):
            break
        flipped = attempt % 2 == 1
        if flipped:
            _load_flipped(games, rows, columns, greatest, scale)
        else:
            _load(games, rows, columns, least, scale)
        height, width, first = (columns, rows, row) if flipped else (rows, columns, column)
        mixes = (games.rival_trial, games.trial) if flipped else (games.trial, games.rival_trial)
        optimise(games.tableau, height, width, first, Noise(_PIVOT_NOISES[attempt], _COST_NOISE))
        read_mixes(games.tableau, height, width, mixes[0], mixes[1])
        earned, conceded = prove(games, rows, columns, zero_like(lower))
        _adopt(games.strategy, games.trial, rows, earned > lower)  # NaN is never better.
        _adopt(games.rival_strategy, games.rival_trial, columns, conceded < upper)
        lower, upper = larger(earned, lower), smaller(conceded, upper)
        unsettled = ~(upper - lower < allowed_gaps(least, greatest))
    gap = larger(upper - lower, 0)
    return where(unsettled, np.nan, lower + 0.5 * gap), where(unsettled, 0, gap)


@helper
def _adopt(mix: Vector, trial: Vector, length: int, better: Mask) -> None:
    for i in range(length):
        mix[i] = where(better, trial[i], mix[i])


@helper
def _play_only(mix: Vector, length: int, choice: Lanes) -> None:
    for i in range(length):
        mix[i] = where(choice == i, 1, 0)


@helper
def _normalise(mix: Vector, length: int) -> None:
    total = zero_like(mix[0])
    for i in range(length):
        total += mix[i]
    scale = where((total > 1e-30) & (total < 1e30), 1 / total, np.nan)
    for i in range(length):
        mix[i] *= scale


@helper
def _load(games: LaneGames, rows: int, columns: int, least: Lanes, scale: Lanes) -> None:
    for i in range(rows):
        for j in range(columns):
            games.tableau.entries[i][j] = (games.payoffs[i][j] - least) * scale + 1


@helper
def _load_flipped(games: LaneGames, rows: int, columns: int, greatest: Lanes, scale: Lanes) -> None:
    for i in range(rows):
        for j in range(columns):
            games.tableau.entries[j][i] = (greatest - games.payoffs[i][j]) * scale + 1


class Certified(NamedTuple):
    """The values and optimal strategies of several matrix games, with one row for each game.

    Each true value is within `gap` of `value`, up to rounding.
    """

    value: np.ndarray
    gap: np.ndarray
    strategy: np.ndarray
    rival_strategy: np.ndarray


@kernel
def solve_stack(payoffs: np.ndarray, out: Certified, memory: np.ndarray) -> None:
    """Solve matrix games whose payoffs are indexed by game, row and column, into `out`."""
    count, rows, columns = payoffs.shape
    keep_loops_rolled(memory)
    games, lanes = games_in(memory), memory.shape[-1]
    for start in range(0, count, lanes):
        for lane in range(lanes):
            game = min(start + lane, count - 1)
            for i in range(rows):
                for j in range(columns):
                    memory[0, i, j, lane] = payoffs[game, i, j]
        value, gap = _solve_lanes(games, rows, columns)
        for lane in range(min(lanes, count - start)):
            out.value[start + lane] = value[lane]
            out.gap[start + lane] = gap[lane]
            for i in range(rows):
                out.strategy[start + lane, i] = games.strategy[i][lane]
            for j in range(columns):
                out.rival_strategy[start + lane, j] = games.rival_strategy[j][lane]

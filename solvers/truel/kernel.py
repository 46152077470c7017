"""Compiled loops that solve many truels. `compiled.py` prepares their arrays and calls them."""

from typing import NamedTuple

import numpy as np

from gamesweep.solvers.jit import helper, interpretable, kernel
from gamesweep.solvers.truel.equilibria import (
    first_equilibrium,
    from_the_weakest,
    is_equilibrium,
    lineup_of,
)
from gamesweep.solvers.truel.fixed import weakests_gain, wins_by_rank
from gamesweep.solvers.truel.players import (
    FIXED,
    Player,
    Players,
    Seat,
    aiming,
    aiming_all,
    answering_duel,
    is_weaker,
    wins,
)
from gamesweep.solvers.truel.replies import air_gain
from gamesweep.solvers.truel.rules import AIR


class AccuracyTable(NamedTuple):
    """The distinct accuracies in a batch of truels, and which seat of which truel has each."""

    hit: np.ndarray
    miss: np.ndarray
    """NaN marks an accuracy that only the exact solver can handle."""
    order: np.ndarray
    picks: np.ndarray
    """For each seat and point, an index into `hit`, `miss` and `order`."""


class Answers(NamedTuple):
    """The results of a batch of truels. The last axis of each array runs over the truels."""

    accuracies: np.ndarray
    ranked: np.ndarray
    """The accuracies, sorted."""
    lineup: np.ndarray
    """The order in which weakest, middle and strongest sit, as an index into `Lineup`."""
    targets: np.ndarray
    wins: np.ndarray
    air_gain: np.ndarray
    air_verdict: np.ndarray
    """Whether firing into the air is better for the weakest, as an index into `Verdict`."""
    peace_price: np.ndarray
    doubtful: np.ndarray


@interpretable
@kernel
def solve_fixed(air_allowed: bool, points: AccuracyTable, out: Answers) -> None:
    """Solve truels in fixed firing order by closed formulas, which are quick to compile and run."""
    for at in range(points.picks.shape[1]):
        one, two, three = _players(points, at)
        weak, middle, strong = _store_point(out, at, FIXED, one, two, three)
        gain = weakests_gain(weak, middle, strong) if air_allowed else -1.0
        weak = aiming(weak, AIR if gain >= 0 else strong.seat)
        middle, strong = aiming(middle, strong.seat), aiming(strong, middle.seat)
        chances = wins_by_rank(weak, middle, strong)
        _store_play(out, at, weak, chances[0])
        _store_play(out, at, middle, chances[1])
        _store_play(out, at, strong, chances[2])
        _store_gain(out, at, gain)


@interpretable
@kernel
def solve_by_search(
    firing: int, air_allowed: bool, preferred: np.ndarray, points: AccuracyTable, out: Answers
) -> None:
    """Solve truels under any firing rule, by trying choices of targets until one is stable.

    `preferred` lists the choices in order, for each seating of weakest, middle and strongest.
    """
    for at in range(points.picks.shape[1]):
        one, two, three = players = _players(points, at)
        _store_point(out, at, firing, one, two, three)
        strategies = preferred[out.lineup[at]]
        choice = first_equilibrium(firing, air_allowed, strategies, players)
        out.doubtful[at] |= choice < 0
        one, two, three = aiming_all(players, strategies[choice])
        chances = wins(firing, one, two, three)
        _store_play(out, at, one, chances[0])
        _store_play(out, at, two, chances[1])
        _store_play(out, at, three, chances[2])
        weak, second, third = from_the_weakest(one, two, three)
        _store_gain(out, at, air_gain(firing, weak, second, third) if air_allowed else -1.0)


@interpretable
@kernel
def judge_strategies(
    firing: int, air_allowed: bool, strategies: np.ndarray, points: AccuracyTable, out: np.ndarray
) -> None:
    """Set `out[point, strategy]` to whether it is an equilibrium: `YES`, `NO` or `DOUBTFUL`."""
    for at in range(points.picks.shape[1]):
        players = _players(points, at)
        for way in range(len(strategies)):
            one, two, three = aiming_all(players, strategies[way])
            out[at, way] = is_equilibrium(firing, air_allowed, one, two, three)


@interpretable
@kernel
def play_points(firing: int, points: AccuracyTable, targets: np.ndarray, out: np.ndarray) -> None:
    """Set `out[seat, point]` to the chance of winning under `targets[seat, point]`."""
    for at in range(points.picks.shape[1]):
        players = _players(points, at)
        one, two, three = aiming_all(players, targets[:, at])
        out[0, at], out[1, at], out[2, at] = wins(firing, one, two, three)


@helper
def _players(points: AccuracyTable, at: int) -> Players:
    # Numba would compile `_player` anew for each plain number.
    one, two, three = np.int64(1), np.int64(2), np.int64(3)
    return _player(points, at, one), _player(points, at, two), _player(points, at, three)


@helper
def _player(points: AccuracyTable, at: int, seat: Seat) -> Player:
    pick = points.picks[seat - 1, at]
    return Player(seat, points.hit[pick], points.miss[pick], points.order[pick], AIR)


@helper
def _store_point(
    out: Answers, at: int, firing: int, one: Player, two: Player, three: Player
) -> Players:
    """Store a truel's results that need no targets, and return its players, weakest first."""
    weak, second, third = from_the_weakest(one, two, three)
    middle, strong = (second, third) if is_weaker(second, third) else (third, second)
    _store(out.accuracies, at, (one.hit, two.hit, three.hit))
    _store(out.ranked, at, (weak.hit, middle.hit, strong.hit))
    out.lineup[at] = lineup_of(one, two, three)
    out.peace_price[at] = answering_duel(firing, strong, weak)
    out.doubtful[at] = np.isnan(one.miss + two.miss + three.miss)
    return weak, middle, strong


@helper
def _store(columns: np.ndarray, at: int, values: tuple[float, float, float]) -> None:
    columns[0, at], columns[1, at], columns[2, at] = values


@helper
def _store_play(out: Answers, at: int, player: Player, chance: float) -> None:
    row = np.uint64(player.seat - 1)
    out.targets[row, at], out.wins[row, at] = player.target, chance


@helper
def _store_gain(out: Answers, at: int, gain: float) -> None:
    out.air_gain[at] = gain
    out.air_verdict[at] = int(gain >= 0) + int(gain > 0)
    out.doubtful[at] |= np.isnan(gain)

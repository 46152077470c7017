"""The compiled loops over many points. `compiled.py` prepares their arrays and settles doubts."""

from typing import NamedTuple

import numpy as np

from solvers.jit import helper, kernel
from solvers.truel.players import (
    SIMULTANEOUS,
    Player,
    aiming,
    answering_duel,
    is_weaker,
    shot,
    wins,
)
from solvers.truel.replies import DOUBTFUL, NO, YES, air_gain, is_best_reply
from solvers.truel.rules import AIR

Players = tuple[Player, Player, Player]


class Points(NamedTuple):
    """A stock of accuracies, as `Player` describes them, and who has which at each point."""

    hit: np.ndarray
    miss: np.ndarray
    """NaN marks an accuracy that only the exact solver can handle."""
    order: np.ndarray
    picks: np.ndarray
    """[seat, point]: a place in the stock."""


class Answers(NamedTuple):
    """The last axis of each array counts the points."""

    accuracies: np.ndarray
    ranked: np.ndarray
    """The accuracies, sorted."""
    lineup: np.ndarray
    """A place in `Lineup`."""
    targets: np.ndarray
    wins: np.ndarray
    air_gain: np.ndarray
    air_verdict: np.ndarray
    """A place in `Verdict`."""
    peace_price: np.ndarray
    doubtful: np.ndarray


@kernel
def solve_points(
    firing: int, air_allowed: bool, preferred: np.ndarray, points: Points, out: Answers
) -> None:
    """`preferred[lineup]` lists every way to play, in the order of preference."""
    for at in range(points.picks.shape[1]):
        one, two, three = _players(points, at)
        lineup = _lineup(one, two, three)
        sure = not np.isnan(one.miss + two.miss + three.miss)
        if firing == SIMULTANEOUS:
            choice = _first_equilibrium(air_allowed, preferred, lineup, one, two, three)
            sure &= choice >= 0
            one = aiming(one, np.int64(preferred[lineup, choice, 0]))
            two = aiming(two, np.int64(preferred[lineup, choice, 1]))
            three = aiming(three, np.int64(preferred[lineup, choice, 2]))
        else:
            one, two, three = _each_at_his_stronger_rival(one, two, three)
        weak, second, third = _from_the_weakest(one, two, three)
        middle, strong = (second, third) if is_weaker(second, third) else (third, second)
        if air_allowed:
            gain = air_gain(firing, weak, second, third)
            sure &= not np.isnan(gain)
            if firing != SIMULTANEOUS and gain >= 0:
                one, two, three = _into_the_air(weak.seat, one, two, three)
            out.air_gain[at] = gain
            out.air_verdict[at] = (gain >= 0) + (gain > 0)
            out.peace_price[at] = answering_duel(firing, strong, weak)
        _store(out.accuracies, at, (one.hit, two.hit, three.hit))
        _store(out.ranked, at, (weak.hit, middle.hit, strong.hit))
        _store(out.targets, at, (one.target, two.target, three.target))
        _store(out.wins, at, wins(firing, one, two, three))
        out.lineup[at] = lineup
        out.doubtful[at] = not sure


@kernel
def judge_strategies(
    firing: int, air_allowed: bool, strategies: np.ndarray, points: Points, out: np.ndarray
) -> None:
    """`out[point, strategy]` says whether it is an equilibrium: `YES`, `NO` or `DOUBTFUL`."""
    for at in range(points.picks.shape[1]):
        one, two, three = _players(points, at)
        for way in range(len(strategies)):
            one = aiming(one, np.int64(strategies[way, 0]))
            two = aiming(two, np.int64(strategies[way, 1]))
            three = aiming(three, np.int64(strategies[way, 2]))
            out[at, way] = _is_equilibrium(firing, air_allowed, one, two, three)


@kernel
def play_points(firing: int, points: Points, targets: np.ndarray, out: np.ndarray) -> None:
    """`out[seat, point]` is the chance of winning under `targets[seat, point]`."""
    for at in range(points.picks.shape[1]):
        one, two, three = _players(points, at)
        one = aiming(one, np.int64(targets[0, at]))
        two = aiming(two, np.int64(targets[1, at]))
        three = aiming(three, np.int64(targets[2, at]))
        _store(out, at, wins(firing, one, two, three))


@helper
def _players(points: Points, at: int) -> Players:
    return _player(points, at, 1), _player(points, at, 2), _player(points, at, 3)


@helper
def _player(points: Points, at: int, seat: int) -> Player:
    pick = points.picks[seat - 1, at]
    return Player(seat, points.hit[pick], points.miss[pick], points.order[pick], AIR)


@helper
def _store(columns: np.ndarray, at: int, values: tuple[float, float, float]) -> None:
    columns[0, at], columns[1, at], columns[2, at] = values


@helper
def _lineup(one: Player, two: Player, three: Player) -> int:
    """`Lineup` is in the order of seat 1's rank, and then of seat 2's."""
    return 2 * (is_weaker(two, one) + is_weaker(three, one)) + is_weaker(three, two)


@helper
def _from_the_weakest(one: Player, two: Player, three: Player) -> Players:
    if is_weaker(one, two) and is_weaker(one, three):
        return one, two, three
    return (two, three, one) if is_weaker(two, three) else (three, one, two)


@helper
def _each_at_his_stronger_rival(one: Player, two: Player, three: Player) -> Players:
    """Unless all fire at once this is the reported play, but that the weakest may take the air."""
    return (
        aiming(one, 3 if is_weaker(two, three) else 2),
        aiming(two, 3 if is_weaker(one, three) else 1),
        aiming(three, 2 if is_weaker(one, two) else 1),
    )


@helper
def _into_the_air(seat: int, one: Player, two: Player, three: Player) -> Players:
    return (
        aiming(one, AIR if seat == 1 else one.target),
        aiming(two, AIR if seat == 2 else two.target),
        aiming(three, AIR if seat == 3 else three.target),
    )


@helper
def _first_equilibrium(
    air_allowed: bool, preferred: np.ndarray, lineup: int, one: Player, two: Player, three: Player
) -> int:
    """The place in `preferred[lineup]` of the first in which the fight ends, if any fight can.

    It is -1, which leaves the point to the exact solver, where there is doubt or no such one.
    """
    for choice in range(preferred.shape[1]):
        one = aiming(one, np.int64(preferred[lineup, choice, 0]))
        two = aiming(two, np.int64(preferred[lineup, choice, 1]))
        three = aiming(three, np.int64(preferred[lineup, choice, 2]))
        if shot(one).hit + shot(two).hit + shot(three).hit == 0 < one.hit + two.hit + three.hit:
            continue
        answer = _is_equilibrium(SIMULTANEOUS, air_allowed, one, two, three)
        if answer != NO:
            return choice if answer == YES else -1
    return -1


@helper
def _is_equilibrium(
    firing: int, air_allowed: bool, me: Player, second: Player, third: Player
) -> int:
    if np.isnan(me.miss + second.miss + third.miss):
        return DOUBTFUL
    answer = YES
    for _ in range(3):
        answer = min(answer, is_best_reply(firing, air_allowed, me, second, third))
        if answer == NO:
            break
        me, second, third = second, third, me
    return answer

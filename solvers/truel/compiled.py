"""Solve many truels in compiled code, and again in fractions where rounding leaves a doubt."""

import math
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from gamesweep.solvers.rounded import RoundedPoints
from gamesweep.solvers.truel.exact import Truel
from gamesweep.solvers.truel.kernel import (
    AccuracyTable,
    Answers,
    judge_strategies,
    play_points,
    solve_by_search,
    solve_fixed,
)
from gamesweep.solvers.truel.replies import DOUBTFUL, NO, YES
from gamesweep.solvers.truel.rules import Air, Firing, Lineup, Rules, Verdict, preference
from gamesweep.solvers.truel.tolerances import SMALLEST_CHANCE


class Equilibria(NamedTuple):
    """All pure equilibria of a batch of truels. Each array's last axis runs over the equilibria."""

    point: np.ndarray
    accuracies: np.ndarray
    targets: np.ndarray
    wins: np.ndarray
    chosen: np.ndarray


def solve(points: RoundedPoints, rules: Rules) -> Answers:
    """Solve a truel for each triple of accuracies. `doubtful` marks those with no pure equilibrium.

    If the air is forbidden, `air_gain`, `air_verdict` and `peace_price` hold no meaningful values.
    """
    answers = _empty_answers(len(points))
    firing, air_allowed = _rule_codes(rules)
    if rules.firing is Firing.FIXED:
        solve_fixed(air_allowed, _accuracy_table(points), answers)
    else:
        ways = [sorted(rules.strategies(), key=partial(preference, lineup)) for lineup in Lineup]
        solve_by_search(
            firing, air_allowed, np.array(ways, np.int8), _accuracy_table(points), answers
        )
    for at in np.flatnonzero(answers.doubtful).tolist():
        _store_exact_answer(Truel(points.exact(at), rules), answers, at)
    return answers


def all_equilibria(points: RoundedPoints, rules: Rules) -> Equilibria:
    """List every pure equilibrium of each truel, and mark the one that `solve` reports."""
    point, targets = _find_equilibria(points, rules)
    chosen = (solve(points, rules).targets[:, point] == targets).all(axis=0)
    played = points.take(point)
    table, wins = _accuracy_table(played), np.empty(targets.shape)
    play_points(_rule_codes(rules)[0], table, targets, wins)
    for at in np.flatnonzero(np.isnan(table.miss)[played.picks].any(axis=0)).tolist():
        wins[:, at] = Truel(played.exact(at), rules).wins(tuple(targets[:, at].tolist()))
    return Equilibria(point, played.x, targets, wins, chosen)


def _find_equilibria(points: RoundedPoints, rules: Rules) -> tuple[np.ndarray, ...]:
    """Find all pure equilibria of some truels. Return each one's truel index, and its targets."""
    ways = rules.strategies()
    strategies = np.array(ways, np.int8)
    judged = np.empty((len(points), len(ways)), np.int8)
    judge_strategies(*_rule_codes(rules), strategies, _accuracy_table(points), judged)
    for at in np.flatnonzero((judged == DOUBTFUL).any(axis=1)).tolist():
        truel = Truel(points.exact(at), rules)
        for way in np.flatnonzero(judged[at] == DOUBTFUL):
            judged[at, way] = YES if truel.is_equilibrium(ways[way]) else NO
    point, strategy = np.nonzero(judged)
    return point, np.ascontiguousarray(strategies[strategy].T)


def _accuracy_table(points: RoundedPoints) -> AccuracyTable:
    values, miss = points.values, points.values.miss.copy()
    for place in np.flatnonzero(np.minimum(values.hit, miss) < SMALLEST_CHANCE).tolist():
        if 0 < values.exact(place) < 1:
            miss[place] = np.nan
    return AccuracyTable(
        values.hit, miss, values.order, np.ascontiguousarray(points.picks, np.uint32)
    )


def _rule_codes(rules: Rules) -> tuple[int, bool]:
    return list(Firing).index(rules.firing), rules.air is Air.ALLOWED


def _empty_answers(points: int) -> Answers:
    return Answers(
        accuracies=np.empty((3, points)),
        ranked=np.empty((3, points)),
        lineup=np.empty(points, np.int8),
        targets=np.empty((3, points), np.int8),
        wins=np.empty((3, points)),
        air_gain=np.empty(points),
        air_verdict=np.empty(points, np.int8),
        peace_price=np.empty(points),
        doubtful=np.empty(points, np.bool_),
    )


def _store_exact_answer(truel: Truel, answers: Answers, at: int) -> None:
    solution = truel.solve()
    answers.doubtful[at] = solution.targets is None
    if solution.peace_price is not None:
        answers.peace_price[at] = solution.peace_price
    if solution.targets is not None:
        answers.targets[:, at] = solution.targets
        answers.wins[:, at] = solution.wins
    if solution.air_gain is not None:
        answers.air_gain[at] = _float_with_sign(solution.air_gain)
        answers.air_verdict[at] = list(Verdict).index(Verdict.of(solution.air_gain))


def _float_with_sign(gain: Fraction) -> float:
    """Round a gain to a float, but never to 0, which would mean that the seat is indifferent."""
    return float(gain) or math.ulp(0.0) * ((gain > 0) - (gain < 0))

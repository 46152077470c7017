"""Many truels at once: the kernel solves them, and the exact solver settles those in doubt."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from solvers.truel.exact import Truel
from solvers.truel.kernel import (
    Answers,
    Points,
    judge_strategies,
    play_points,
    solve_by_search,
    solve_fixed,
)
from solvers.truel.replies import DOUBTFUL, NO, YES
from solvers.truel.rules import Air, Firing, Lineup, Rules, Verdict, preference

# Products of smaller chances than this could underflow, and a false zero would pass for a tie.
_SMALLEST_CHANCE = 1e-30


@dataclass(frozen=True)
class Stock:
    """Accuracies: each one's chances of a hit and of a miss, rounded once from the exact number."""

    hit: np.ndarray
    miss: np.ndarray
    order: np.ndarray
    exact: Callable[[int], Fraction]
    """The accuracy at a place in the stock."""

    @classmethod
    def of_rationals(
        cls, hit: np.ndarray, miss: np.ndarray, exact: Callable[[int], Fraction]
    ) -> "Stock":
        miss = miss.copy()
        for place in np.flatnonzero(np.minimum(hit, miss) < _SMALLEST_CHANCE).tolist():
            if 0 < exact(place) < 1:
                miss[place] = np.nan
        return cls(hit, miss, _exact_order(hit, exact), exact)

    @classmethod
    def of_doubles(cls, hit: np.ndarray) -> "Stock":
        miss = np.where((hit > 0) & (hit < _SMALLEST_CHANCE), np.nan, 1 - hit)
        return cls(hit, miss, hit, lambda place: Fraction(hit[place]))

    def points(self, picks: np.ndarray) -> Points:
        return Points(self.hit, self.miss, self.order, np.ascontiguousarray(picks, np.uint32))

    def truel(self, picks: np.ndarray, rules: Rules) -> Truel:
        return Truel(tuple(map(self.exact, picks)), rules)


class Equilibria(NamedTuple):
    """The last axis of each array counts the equilibria, point by point."""

    accuracies: np.ndarray
    targets: np.ndarray
    wins: np.ndarray
    chosen: np.ndarray


def solve(stock: Stock, picks: np.ndarray, rules: Rules) -> Answers:
    """Solve the points `picks[seat, point]`. Those left `doubtful` have no pure equilibrium.

    Where the air is forbidden, the three arrays that speak of it hold nothing.
    """
    answers = _empty_answers(picks.shape[1])
    firing, air_allowed = _codes(rules)
    if rules.firing is Firing.FIXED:
        solve_fixed(air_allowed, stock.points(picks), answers)
    else:
        ways = [sorted(rules.strategies(), key=partial(preference, lineup)) for lineup in Lineup]
        solve_by_search(firing, air_allowed, np.array(ways, np.int8), stock.points(picks), answers)
    for at in np.flatnonzero(answers.doubtful).tolist():
        _settle(stock.truel(picks[:, at], rules), answers, at)
    return answers


def all_equilibria(stock: Stock, picks: np.ndarray, rules: Rules) -> Equilibria:
    point, targets = _find_equilibria(stock, picks, rules)
    chosen = (solve(stock, picks, rules).targets[:, point] == targets).all(axis=0)
    points = stock.points(picks.take(point, axis=1))
    wins = np.empty(targets.shape)
    play_points(_codes(rules)[0], points, targets, wins)
    for at in np.flatnonzero(np.isnan(stock.miss)[points.picks].any(axis=0)):
        wins[:, at] = stock.truel(points.picks[:, at], rules).wins(tuple(targets[:, at].tolist()))
    return Equilibria(stock.hit[points.picks], targets, wins, chosen)


def _find_equilibria(stock: Stock, picks: np.ndarray, rules: Rules) -> tuple[np.ndarray, ...]:
    """Each equilibrium's point, and its targets."""
    ways = rules.strategies()
    strategies = np.array(ways, np.int8)
    judged = np.empty((picks.shape[1], len(ways)), np.int8)
    judge_strategies(*_codes(rules), strategies, stock.points(picks), judged)
    for at in np.flatnonzero((judged == DOUBTFUL).any(axis=1)):
        truel = stock.truel(picks[:, at], rules)
        for way in np.flatnonzero(judged[at] == DOUBTFUL):
            judged[at, way] = YES if truel.is_equilibrium(ways[way]) else NO
    point, strategy = np.nonzero(judged)
    return point, np.ascontiguousarray(strategies[strategy].T)


def _codes(rules: Rules) -> tuple[int, bool]:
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


def _settle(truel: Truel, answers: Answers, at: int) -> None:
    solution = truel.solve()
    answers.doubtful[at] = solution.targets is None
    if solution.peace_price is not None:
        answers.peace_price[at] = solution.peace_price
    if solution.targets is not None:
        answers.targets[:, at] = solution.targets
        answers.wins[:, at] = solution.wins
    if solution.air_gain is not None:
        answers.air_gain[at] = _keeping_its_sign(solution.air_gain)
        answers.air_verdict[at] = list(Verdict).index(Verdict.of(solution.air_gain))


def _keeping_its_sign(gain: Fraction) -> float:
    """A gain too small for a double becomes the smallest there is, since 0 means indifferent."""
    return float(gain) or math.ulp(0.0) * ((gain > 0) - (gain < 0))


def _exact_order(hit: np.ndarray, exact: Callable[[int], Fraction]) -> np.ndarray:
    """Numbers that compare as the exact accuracies do. Rounding merges some, but swaps none."""
    places = np.argsort(hit, kind="stable")
    _, starts, sizes = np.unique(hit[places], return_index=True, return_counts=True)
    order = np.empty(len(hit))
    order[places] = np.repeat(starts, sizes)
    for start, size in zip(starts[sizes > 1], sizes[sizes > 1], strict=True):
        merged = places[start : start + size]
        values = [exact(place) for place in merged]
        rank = {value: rank for rank, value in enumerate(sorted(set(values)))}
        order[merged] += [rank[value] for value in values]
    return order

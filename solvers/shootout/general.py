"""Solve a shootout under any rules, with the general solver for stochastic games."""

import math
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache, lru_cache, partial, reduce
from typing import Any

import numpy as np

from gamesweep.solvers import stochastic
from gamesweep.solvers.rounded import RoundedPoints
from gamesweep.solvers.shootout import game, loops
from gamesweep.solvers.shootout.game import Action, Aims, Chance, Shootout, Turn
from gamesweep.solvers.shootout.positions import all_turns, opening_turns
from gamesweep.solvers.shootout.rules import AIR, Rules, Status, ranks
from gamesweep.solvers.shootout.solution import Aim, Opening, Policy, Solution, mean_by_target

SMALLEST_ACCURACY = Fraction(1, 10**100)
"""The least positive accuracy that the general solver takes. In floats, less could pass for 0."""
TIE = 1e-12
"""Two payoffs in floats count as equal if they differ by less than this share of their size."""


def solve(accuracies: tuple[Fraction, ...], rules: Rules, exact: bool) -> Solution:
    """Solve one fight. The answer is in fractions if `exact` is true and no seat mixes."""
    if any(0 < accuracy < SMALLEST_ACCURACY for accuracy in accuracies):
        return Solution(Status.UNSOLVED)
    in_floats = Shootout(list(map(float, accuracies)), ranks(accuracies), rules)
    fight = Shootout(accuracies, in_floats.ranks, rules) if exact else in_floats
    # The caller has limited the size by its estimate, which `force` can lift.
    solved = stochastic.solve(fight, exact=exact, states=all_turns(rules), max_states=sys.maxsize)
    if solved.status == Status.UNSOLVED:
        return Solution(Status.UNSOLVED)
    play = Play(fight if solved.exact else in_floats, solved.strategy, solved.values)
    endings = [*solved.endings.items(), *solved.endless.items()]
    wins, survivals = play.chances((turn.position.alive, chance) for turn, chance in endings)

    def plain(numbers: Iterable[Any]) -> tuple[Any, ...]:
        return tuple(map(play.fight.number, numbers))

    def aim_at(position: game.Position, seat: int) -> Aim:
        turn = next(turn for turn in game.turns(rules, position) if seat in turn.shooters)
        return dict(sorted(play.aims(turn)[seat].items()))

    openings = {
        seat: Opening(aim, options, None if gain is None else play.fight.number(gain))
        for seat, (aim, options, gain) in play.openings().items()
    }
    return Solution(
        status=Status(solved.status),
        payoffs=plain(play.payoffs()),
        wins=plain(wins),
        survivals=plain(survivals),
        turns=None if solved.steps == math.inf else solved.steps - 1,
        regret=solved.regret,
        several=solved.several,
        openings=tuple(map(openings.get, rules.seats)),
        policy=Policy(rules, aim_at),
        settled=solved.exact or None,
    )


def solve_points(points: RoundedPoints, rules: Rules) -> tuple["stochastic.BatchSolution", "Play"]:
    return solve_batch(_solver(rules), points, rules)


def solve_batch(
    solver: "stochastic.BatchSolver", points: RoundedPoints, rules: Rules, **more: np.ndarray
) -> tuple["stochastic.BatchSolution", "Play"]:
    solved = solver.solve({"accuracies": points.x.T, "ranks": points.ranks.astype(float), **more})
    fight = Shootout(list(points.x), (), rules)
    return solved, Play(fight, solved.strategy, lambda turn: list(solved.values(turn).T))


@lru_cache(4)
def _solver(rules: Rules) -> "stochastic.BatchSolver":
    """Return a batch solver for these rules, cached since it remembers reading them."""
    return stochastic.BatchSolver(
        partial(Shootout, rules=rules), all_turns(rules), ending=lambda turn: turn.position.alive
    )


class Play:
    """Converts the general solver's results to a shootout's aims, payoffs and chances.

    Every number is a fraction, a float, or an array over the points, as the fight's accuracies are.
    """

    def __init__(
        self,
        fight: Shootout,
        strategy: Callable[[Turn], Sequence[Mapping[Action, Chance]]],
        values: Callable[[Turn], Sequence[Chance]],
    ) -> None:
        self.fight, self._rules = fight, fight.rules
        self._strategy, self.values, self.aims = strategy, cache(values), cache(self._aims)

    def _aims(self, turn: Turn) -> Aims:
        strategy = self._strategy(turn)
        aims: dict[int, dict[int, Chance]] = {seat: defaultdict(int) for seat in turn.shooters}
        for seat, aim in aims.items():
            for action, chance in strategy[seat - 1].items():
                for target, share in self.fight.aim(action).items():
                    aim[target] += chance * share
        return aims

    def payoffs(self) -> list[Chance]:
        """Return each seat's payoff, undoing the discount on the draw of who fires first."""
        return [value / self.fight.discount for value in self.values(self.fight.start)]

    def chances(self, endings: Iterable[tuple[Any, Chance]]) -> tuple[list[Chance], list[Chance]]:
        """Return each seat's chances of winning and of surviving a shootout.

        `endings` has each final set of survivors with its chance.
        """
        seats = self._rules.seats
        wins, survivals = [0] * len(seats), [0] * len(seats)
        for alive, chance in endings:
            for seat, has_won in zip(seats, game.wins(self._rules, alive), strict=True):
                wins[seat - 1] += chance * has_won
                survivals[seat - 1] += chance * (seat in alive)
        # Rounding can take a sum of chances just over 1.
        return [_least(win, 1) for win in wins], [_least(survival, 1) for survival in survivals]

    def openings(self) -> Mapping[int, tuple[Aim, Aim, Chance | None]]:
        """Describe the first turn of each seat that has a bullet, averaged over firing orders.

        Return by seat its aim, its payoff with each target, and its gain from firing into the air.
        """
        found = {}
        for seat, turns in opening_turns(self._rules).items():
            aims = [self.aims(turn)[seat] for turn in turns]
            options = [self._options(turn, seat) for turn in turns]
            gain = None
            if AIR in options[0] and len(options[0]) > 1:
                gain = sum(map(self._air_gain, aims, options)) / len(turns)
            found[seat] = mean_by_target(aims), mean_by_target(options), gain
        return found

    def air_gain(self, turn: Turn, seat: int) -> Chance:
        return self._air_gain(self.aims(turn)[seat], self._options(turn, seat))

    def _options(self, turn: Turn, seat: int) -> dict[int, Chance]:
        return loops.options(self.fight, turn, seat, self.aims, self.values)

    def _air_gain(self, aim: Aim, options: Mapping[int, Chance]) -> Chance:
        best = reduce(np.maximum, (payoff for target, payoff in options.items() if target != AIR))
        gain, holds = options[AIR] - best, aim.get(AIR, 0)
        tolerance = 0 if self.fight.number is Fraction else TIE * best
        # A seat that mixes is indifferent, whatever rounding has left of the difference.
        is_strict = (abs(gain) > tolerance) & ((holds == 0) | (holds == 1))
        return gain * is_strict + 0  # Adding 0 turns -0.0 into 0.0.


def _least(one: Chance, other: Chance) -> Chance:
    return np.minimum(one, other) if isinstance(one, np.ndarray) else min(one, other)

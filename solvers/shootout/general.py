"""Solve a shootout under any rules, with the general solver for stochastic games."""

import math
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache, reduce
from typing import Any

import numpy as np

from gamesweep.solvers import stochastic
from gamesweep.solvers.shootout import game
from gamesweep.solvers.shootout.game import Action, Aims, Chance, Shootout, Turn
from gamesweep.solvers.shootout.loops import Loop
from gamesweep.solvers.shootout.positions import all_turns, loop_through, opening_turns
from gamesweep.solvers.shootout.rules import AIR, Rules, Status, ranks
from gamesweep.solvers.shootout.solution import Aim, Opening, Policy, Solution, mean_by_target

SMALLEST_ACCURACY = Fraction(1, 10**100)
"""The least positive accuracy that the general solver takes. In floats, less could pass for 0."""
_TIE = 1e-12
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
        self._strategy, self._values, self._outcomes = strategy, cache(values), cache(self._follow)

    def aims(self, turn: Turn) -> Aims:
        strategy = self._strategy(turn)
        aims: dict[int, dict[int, Chance]] = {seat: defaultdict(int) for seat in turn.shooters}
        for seat, aim in aims.items():
            for action, chance in strategy[seat - 1].items():
                for target, share in self.fight.aim(action).items():
                    aim[target] += chance * share
        return aims

    def payoffs(self) -> list[Chance]:
        """Return each seat's payoff, undoing the discount on the draw of who fires first."""
        return [value / self.fight.discount for value in self._values(self.fight.start)]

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

    def _options(self, turn: Turn, seat: int) -> dict[int, Chance]:
        """Return a seat's payoff with each target, if it keeps that target when the turn recurs."""
        fight, aims = self.fight, self.aims(turn)
        loop = Loop(
            loop_through(self._rules, turn),
            self._outcomes,
            lambda then: self._values(then)[seat - 1],
            fight.discount,
        )
        return {
            target: loop.value(
                fight.outcomes_of_aims(turn, {**aims, seat: fight.aim((target,))}),
                endless=fight.payoffs(turn)[seat - 1],
            )
            for target in game.targets(self._rules, turn.position.alive, seat)
        }

    def _air_gain(self, aim: Aim, options: Mapping[int, Chance]) -> Chance:
        best = reduce(np.maximum, (payoff for target, payoff in options.items() if target != AIR))
        gain, holds = options[AIR] - best, aim.get(AIR, 0)
        tolerance = 0 if self.fight.number is Fraction else _TIE * best
        # A seat that mixes is indifferent, whatever rounding has left of the difference.
        is_strict = (abs(gain) > tolerance) & ((holds == 0) | (holds == 1))
        return gain * is_strict + 0  # Adding 0 turns -0.0 into 0.0.

    def _follow(self, turn: Turn) -> game.Outcomes:
        return self.fight.outcomes_of_aims(turn, self.aims(turn))


def _least(one: Chance, other: Chance) -> Chance:
    return np.minimum(one, other) if isinstance(one, np.ndarray) else min(one, other)

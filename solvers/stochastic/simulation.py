"""Simulate a stochastic game move by move, using only its rules and none of the solver."""

import functools
import itertools
import math
import operator
import random
from bisect import bisect
from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from gamesweep.solvers.numbers import named, parse_whole
from gamesweep.solvers.stochastic.game import Game, Reader, call, check_chances
from gamesweep.solvers.stochastic.strategies import GivenStrategy, read_mixes

_CACHED = 100_000
_LOOP_CHECK_EVERY = 64
_LARGEST_LOOP_CHECK = 2000
_NEGLIGIBLE_WEIGHT = 1e-17


@dataclass(frozen=True)
class Simulation:
    """The average results of simulating a stochastic game many times.

    Attributes
    ----------
    plays : int
        The number of times that the game was played.
    payoffs, errors : tuple of float
        Each player's mean payoff, and its standard error.
    steps : float
        The mean number of moves. It is infinite if a play was unfinished.
    endings : dict
        The share of the plays that ended in each state.
    unfinished : dict
        The share of the plays that were stopped in each state, in an endless loop or at
        `max_steps`.
    """

    plays: int
    payoffs: tuple[float, ...]
    errors: tuple[float, ...]
    steps: float
    endings: dict[Hashable, float]
    unfinished: dict[Hashable, float]


def simulate(
    game: Game, strategy: GivenStrategy, plays: int, seed: int = 0, *, max_steps: int = 10_000
) -> Simulation:
    """Play a game many times by a strategy. The game may be too large to solve.

    `strategy` is as for `evaluate`. A play is stopped after `max_steps` steps, and paid as if it
    circled there for ever.
    """
    plays = named("plays", parse_whole, plays, 2, 10**8)
    max_steps = named("max_steps", parse_whole, max_steps, 1)
    table = _Table(Reader(game), strategy, random.Random(named("seed", parse_whole, seed, 0)))
    totals, steps = np.empty((plays, table.reader.players)), 0
    stops: Counter[Hashable] = Counter()
    for play in range(plays):
        totals[play], state, length = table.play(max_steps)
        stops[state] += 1
        steps += length
    shares = {state: count / plays for state, count in stops.most_common()}
    unfinished = {state: share for state, share in shares.items() if table.mixes(state)}
    return Simulation(
        plays,
        tuple(totals.mean(axis=0).tolist()),
        tuple((totals.std(axis=0, ddof=1) / math.sqrt(plays)).tolist()),
        math.inf if unfinished else steps / plays,
        {state: share for state, share in shares.items() if state not in unfinished},
        unfinished,
    )


class _Lottery:
    def __init__(self, chances: Mapping[Any, Any]) -> None:
        self.items = list(chances)
        self._bounds = list(itertools.accumulate(map(float, chances.values())))[:-1]

    def draw(self, generator: random.Random) -> Any:
        return self.items[bisect(self._bounds, generator.random()) if self._bounds else 0]


class _Table:
    """Simulates a game under one strategy, and caches what the rules return for each state."""

    def __init__(self, reader: Reader, strategy: GivenStrategy, generator: random.Random) -> None:
        self.reader, self._strategy, self._generator = reader, strategy, generator
        self._discounts = list(map(float, reader.discounts))
        remember = functools.lru_cache(_CACHED)
        self.mixes, self._step = remember(self._read_mixes), remember(self._read_step)
        self._payoffs, self._circles = remember(reader.payoffs), remember(self._endless_rewards)

    def play(self, max_steps: int) -> tuple[list[float], Hashable, int]:
        """Play the game once, and return the payoffs, the last state and the number of moves."""
        state, totals = self.reader.start, [0.0] * self.reader.players
        steps, weights = 0, [1.0] * self.reader.players
        while (mixes := self.mixes(state)) and steps < max_steps:
            if (steps + 1) % _LOOP_CHECK_EVERY == 0 and self._is_over(state, weights):
                break
            chosen = tuple([mix.draw(self._generator) for mix in mixes])
            outcomes, rewards = self._step(state, chosen)
            for player, reward in enumerate(rewards):
                totals[player] += weights[player] * reward
            state, steps = outcomes.draw(self._generator), steps + 1
            weights = list(map(operator.mul, weights, self._discounts))
        for player, discount in enumerate(self._discounts):
            if not mixes or discount == 1:
                totals[player] += weights[player] * float(self._payoffs(state)[player])
        return totals, state, steps

    def _read_mixes(self, state: Hashable) -> list[_Lottery]:
        menu = self.reader.menu(state)
        return [] if menu is None else list(map(_Lottery, read_mixes(self._strategy, state, menu)))

    def _read_step(self, state: Hashable, chosen: tuple[Any, ...]) -> tuple[_Lottery, list[float]]:
        outcomes = self.reader.outcomes(state, chosen)
        check_chances(call("outcomes", state, chosen), outcomes.values())
        rewards = self.reader.rewards(state, chosen) if self.reader.has_rewards else []
        return _Lottery(outcomes), list(map(float, rewards))

    def _is_over(self, state: Hashable, weights: list[float]) -> bool:
        """Return whether play circles for ever from here, and earns nothing more that counts."""
        earners = self._circles(state)
        return earners is not None and all(weights[one] <= _NEGLIGIBLE_WEIGHT for one in earners)

    def _endless_rewards(self, start: Hashable) -> set[int] | None:
        """Return the players who get rewards if play returns to this state again and again.

        The answer is None if play may not return, or if the loop is too large to check.
        """
        earners: set[int] = set()
        sources: dict[Hashable, list[Hashable]] = {start: []}
        waiting, budget = [start], _LARGEST_LOOP_CHECK
        for state in waiting:
            supports = [mix.items for mix in self.mixes(state)]
            budget -= math.prod(map(len, supports))
            if not supports or budget < 0:
                return None
            for chosen in itertools.product(*supports):
                outcomes, rewards = self._step(state, chosen)
                earners.update(player for player, reward in enumerate(rewards) if reward)
                for target in outcomes.items:
                    if target not in sources:
                        waiting.append(target)
                    sources.setdefault(target, []).append(state)
        returning = [start]
        for state in returning:
            returning.extend(sources.pop(state, ()))
        return None if sources else earners

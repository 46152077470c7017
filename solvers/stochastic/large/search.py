"""The order in which the methods are tried on a loop. Counts of work decide it, never a clock."""

import functools
import itertools
from collections.abc import Generator, Iterator

import numpy as np

from gamesweep.solvers.stochastic.kernel.arrays import DIFFERENT, TIE
from gamesweep.solvers.stochastic.large import opposed, path
from gamesweep.solvers.stochastic.large.loop import Loop
from gamesweep.solvers.stochastic.large.newton import Newton
from gamesweep.solvers.stochastic.large.replies import Verdict, settle
from gamesweep.solvers.stochastic.large.stages import Stages, deviation

Candidate = tuple[np.ndarray | None, bool]
"""A strategy that may be an equilibrium, and whether it mixes only among tied actions."""

_FEW_ACTIONS = 100
_FIRST_DAMPING, _LATER_DAMPINGS = 0.15, (0.5, 0.7, 0.3, 0.85)
_PATIENCE = 5
"""Without damping, the stage iteration is given up after so many rounds that come no closer."""
_FEW_CHANGES, _BRIEF_ROUNDS = 8, 8
_STEPS_IN_A_TURN, _MOST_RESTARTS = 60, 3
_PATHS, _TURNS_WITHOUT_DISCOUNT = 12, 4
_STEPS, _STEPS_PER_ACTION = 200, 30
_FIRST_PRECISION, _LONGEST_STEP = 10.0, 1.0
_FAITHFUL_PRECISION, _FAITHFUL_STEP = 1e6, 0.2


class Search:
    """Proposes strategies for a loop, the most preferred and the cheapest first.

    A `faithful` search proposes only the end of the logit path.
    """

    def __init__(self, loop: Loop, signals: np.ndarray, faithful: bool) -> None:
        self._loop, self._signals, self._faithful = loop, signals, faithful
        self._rivals = opposed.rivals(loop)

    def candidates(
        self, guess: np.ndarray | None, is_searched: bool, briefly: bool
    ) -> Iterator[Candidate]:
        """Yield strategies. The kernel has already failed on a loop that `is_searched`."""
        loop = self._loop
        if not self._rivals and (mild := loop.with_mild_penalties()):
            found = Search(mild, self._signals, self._faithful).candidates(guess, False, briefly)
            yield next((own for own in found if own[0] is not None), (None, False))
        if self._faithful:
            yield from self._faithful_paths(guess)
            return
        if guess is not None and not briefly:
            yield self._newton.polish(guess), False
        is_small = len(loop.slot) - loop.counts.size <= _FEW_ACTIONS
        if not is_searched and (loop.has_turns or is_small):
            if guess is not None:
                yield settle(loop, guess, by_tie_rule=False), False
            # The last attempt drops the tie rule, by which an indifferent player unsettles others.
            for sign, by_tie_rule in [(-1, True), (1, True), (-1, False)] * (guess is None):
                yield settle(loop, loop.first_best(sign * loop.preference), by_tie_rule), True
        if briefly:
            rounds = itertools.islice(self._stages.iterate(guess, 0), _BRIEF_ROUNDS)
            if (settled := next((own for own, changes in rounds if not changes), None)) is not None:
                yield self._newton.polish(settled), False
            return
        if self._rivals:
            yield from ((strategy, False) for strategy in opposed.iterate(loop, *self._rivals))
        if is_searched and loop.states == 1 and loop.leaving.all():
            yield from self._paths()  # The kernel would fail on the stage game too.
            return
        last = yield from self._by_stages(guess, _FIRST_DAMPING)
        if is_searched and not loop.leaving.all():  # There may well be no equilibrium.
            return
        # The stage iteration is quick but may circle, and a path is sure but may turn very often.
        steps, turns = self._paths(), None if loop.leaving.all() else _TURNS_WITHOUT_DISCOUNT
        dampings, random = itertools.cycle(_LATER_DAMPINGS), np.random.RandomState(0)
        for turn, damping in enumerate(itertools.islice(dampings, turns)):
            for _ in range(min(turn, _MOST_RESTARTS)):  # Damping alone may not leave a circle.
                afresh = loop.first_best(random.random_sample(len(loop.slot)))
                yield from self._by_stages(afresh, _FIRST_DAMPING)
            last = yield from self._by_stages(last, damping)
            nearby = self._along(last + 0.003, _LONGEST_STEP, _FIRST_PRECISION)
            yield from itertools.islice(nearby, _STEPS_IN_A_TURN // 2)
            for _ in range(_STEPS_IN_A_TURN):
                if (candidate := next(steps, None)) is None:
                    return
                yield candidate

    def has_one_value(self) -> bool:
        """Return whether one player plays alone, or two whose payoffs are opposed.

        The rounding of one's payoffs must be too small to hide a difference in the other's.
        """
        sizes = self._loop.sizes.max(axis=0)
        is_opposed = len(sizes) == 2 and self._rivals is not None
        return len(sizes) == 1 or (is_opposed and TIE * sizes.max() <= DIFFERENT * sizes.min())

    def deviation(self, found: Verdict, state: int) -> np.ndarray:
        """Return a guess that may lead to another equilibrium than the one found."""
        loop = self._loop
        if loop.has_turns:
            return loop.first_best(loop.preference)
        return deviation(loop, found.strategy, found.values[:, : loop.players], state)

    @functools.cached_property
    def _newton(self) -> Newton:
        return Newton(self._loop, shared_unit=self._faithful)

    @functools.cached_property
    def _stages(self) -> Stages:
        return Stages(self._loop, self._signals)

    def _by_stages(
        self, guess: np.ndarray | None, damping: float
    ) -> Generator[Candidate, None, np.ndarray]:
        """Iterate on the stage games while they come closer, and return the last strategy.

        A few changes that lead to new supports count as closer, since they may travel through the
        states as a wave. Each polish that fails doubles the rounds until the next.
        """
        loop, fewest, waited, due = self._loop, np.inf, 0, 0
        strategy = mean = loop.even()
        seen, polished, few = set[int](), set[int](), min(_FEW_CHANGES, len(strategy) / 100)
        for number, (strategy, changes) in enumerate(self._stages.iterate(guess, damping)):
            mean = mean + (1 - damping) / 3 * (strategy - mean)
            support = hash((strategy > 0).tobytes())
            travels = changes <= few and support not in seen and number < loop.states
            fewest, waited = min(fewest, changes), 0 if changes < fewest or travels else waited + 1
            seen.add(support)
            if changes <= few and support not in polished and (number >= due or waited > 2):
                due = number + 2 ** len(polished)
                polished.add(support)
                yield self._newton.polish(strategy), False
            if waited * (1 - damping) >= _PATIENCE:
                break
        yield self._polish_likely(mean, 10), False  # The iteration may circle round an equilibrium.
        return strategy

    def _polish_likely(self, strategy: np.ndarray, odds: float) -> np.ndarray | None:
        likely = strategy * odds >= self._loop.in_slot(np.maximum, strategy)
        return self._newton.polish(self._loop.normalized(strategy * likely))

    def _paths(self) -> Iterator[Candidate]:
        """Follow paths from uneven priors, which avoid forks, with ever shorter steps."""
        loop, random = self._loop, np.random.RandomState(0)
        for attempt in range(_PATHS):
            prior = 1 + (5 if attempt else 0.1) * random.random_sample(len(loop.slot))
            yield from self._along(prior, _LONGEST_STEP / (1 + attempt / 2), _FIRST_PRECISION)

    def _faithful_paths(self, guess: np.ndarray | None) -> Iterator[Candidate]:
        """Follow the path to its end. If it is lost at a fork, start again a little unevenly."""
        prior = self._loop.even() if guess is None else guess + 0.01
        noise = np.random.RandomState(0).random_sample(len(prior))
        for uneven in 0, 1e-6, 1e-4, 1e-2:
            yield from self._along(
                prior * (1 + uneven * noise), _FAITHFUL_STEP, _FAITHFUL_PRECISION
            )

    def _along(self, prior: np.ndarray, longest: float, next_try: float) -> Iterator[Candidate]:
        """Yield once for each step of a path, and polish each time that the precision doubles."""
        loop, steps = self._loop, round((_STEPS + _STEPS_PER_ACTION * len(prior)) / longest)
        for strategy, precision in path.follow(
            self._newton, loop.normalized(prior), steps, longest
        ):
            polished = None
            if precision >= next_try:
                next_try = 2 * precision
                # The chance of a worse action falls faster than the precision grows.
                polished = self._polish_likely(strategy, precision)
            yield polished, False

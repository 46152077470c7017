"""One player's best reply in a loop, by policy iteration, and the certificate that rests on it.

A gain that is too small to see in one step can add up where play lasts long. So values are then
held as the sum of two floats, which resolves gains down to about 1e-23 of the values, and the
certificate checks that the tied actions cannot make play last for over 1e12 steps.
"""

from typing import Any, NamedTuple

import numpy as np

from gamesweep.solvers.stochastic.kernel.arrays import (
    AS_ENDLESS,
    MOST_REGRET,
    MOST_RELATIVE_REGRET,
    TIE,
)
from gamesweep.solvers.stochastic.large.loop import Loop, others

_ROUNDING = 4e-15
_MOST_STEPS = 1e12
_SPARE_ROUNDS = 100
_SETTLING_ROUNDS = 12


class Verdict(NamedTuple):
    """A strategy's results in a loop. `values` and `best` are rows of the kernel's tables."""

    strategy: np.ndarray
    values: np.ndarray
    best: np.ndarray
    action_values: np.ndarray
    regret: float
    certified: bool


def certify(loop: Loop, strategy: np.ndarray, later_best: np.ndarray) -> Verdict:
    """Evaluate a strategy, and find the most that a player gains by replying best throughout."""
    table, players = loop.evaluate(strategy, precisely=True), loop.players
    values, sizes, best = table[:, :players], table[:, players:], table.copy()
    exits, certified = loop.exits_by(later_best)[0], True
    for player in range(players):
        reply = Reply(loop, strategy, player, exits[:, player])
        certified &= reply.improve() and reply.rule_out_lingering()
        best[:, player] = reply.values
    gains = best[:, :players] - values
    certified &= bool((gains <= np.maximum(MOST_REGRET, MOST_RELATIVE_REGRET * sizes)).all())
    certified &= bool(sizes.max() < (AS_ENDLESS if loop.reward.any() else np.inf))
    by_action = loop.by_action(others(strategy[loop.chosen]) * loop.gains(values, loop.exits))
    action_values = values.ravel()[loop.slot] + by_action
    return Verdict(strategy, table, best, action_values, max(gains.max(), 0.0), certified)


def settle(loop: Loop, strategy: np.ndarray, by_tie_rule: bool) -> np.ndarray | None:
    """Let the players reply best in turn. Return where that ends, or None if it goes on."""
    seen: dict[int, int] = {}
    for turn in range(_SETTLING_ROUNDS):
        before = strategy
        for player in loop.choosers:
            reply = Reply(loop, strategy, player, loop.exits[:, player])
            if not reply.improve():
                return None
            strategy = reply.with_ties_broken() if by_tie_rule else reply.strategy
        if np.array_equal(strategy, before):
            return strategy
        if seen.setdefault(hash(strategy.tobytes()), turn) < turn:
            break
    return None


class Reply:
    """The decision problem of one player, while the others keep to their part of a strategy."""

    values: np.ndarray
    """The player's values under `strategy`, once `improve` has been called."""
    _gains: np.ndarray
    _scale: float
    _rest: np.ndarray
    _base: np.ndarray | None = None

    def __init__(self, loop: Loop, strategy: np.ndarray, player: int, exits: np.ndarray) -> None:
        self.loop, self.strategy, self._player, self._exits = loop, strategy, player, exits
        self._others = others(strategy[loop.chosen])[:, player]
        self._own, self._is_mine = loop.chosen[:, player], loop.owner == player
        self._leaving = loop.leaving[:, player]
        self._least_leaving = self._by_action(self._leaving)[self._is_mine].min()

    def improve(self) -> bool:
        """Change `strategy` to a best reply, and return False if the changes do not stop."""
        for _ in range(_SPARE_ROUNDS + self.loop.states):
            noise, is_sound = self._evaluate()
            better = self._switched(self.strategy, self._gains, noise)
            if better is None and (better := self._circling()) is None:
                return is_sound
            self.strategy = better
        return False

    def rule_out_lingering(self) -> bool:
        """Return whether no gain can hide in tied actions. Any that is found is taken up."""
        if self._least_leaving * _MOST_STEPS >= 1:
            return True
        for _ in range(_SPARE_ROUNDS):
            if (lingering := self._lingering()) is None:
                return True
            before = self.values
            rises = self._values_of(lingering) > before + TIE * self._scale
            self.strategy = np.where(rises[self.loop.state], lingering, self.strategy)
            if not (rises.any() and self.improve()):
                break
        return False

    def with_ties_broken(self) -> np.ndarray:
        """Return the reply that plays the preferred of the best actions, where that costs nothing.

        An action can look as good as any for one move, and yet close a loop that pays less.
        """
        loop, margin = self.loop, 4 * TIE * abs(self.values)
        tied = self._gains >= loop.in_slot(np.maximum, self._gains) - margin[loop.state] / 2
        rank = np.where(tied, loop.preference, np.inf)
        preferred = loop.normalized((rank == loop.in_slot(np.minimum, rank)) * 1.0)
        strategy = np.where(self._is_mine, preferred, self.strategy)
        while (changed := strategy != self.strategy).any():
            falls = (self._values_of(strategy) < self.values - margin)[loop.state]
            if not (falls & changed).any():
                break
            strategy = np.where(falls, self.strategy, strategy)
        return strategy

    def _evaluate(self) -> tuple[Any, bool]:
        """Compute the values and gains. Return the gains' rounding, and whether floats sufficed.

        Where play lasts long, a value is `_base` plus a tiny `extra`. The base stays fixed while
        the values hardly move, so that its rounding cannot make the replies circle.
        """
        loop, player = self.loop, self._player
        weights = self._others * self.strategy[self._own]
        chain = loop.chain(weights, player)
        endless, base = loop.endless(chain, weights)[:, player], self._base
        if base is not None:
            extra = loop.totals(chain, weights, self._rest, endless - base)
        if base is None or (abs(extra) > 1e-9 * (abs(base) + 1e-3 * self._scale)).any():
            base = loop.totals(chain, weights, self._exits, endless)
            self._scale = abs(base[abs(base) < AS_ENDLESS]).max(initial=0)
            self._rest = loop.gains(base, self._exits, player)
            if _ROUNDING * abs(base).max() < 1e-11 * self._least_leaving:
                self.values, self._gains, self._base = base, self._by_action(self._rest), None
                return _ROUNDING * self._scale, True
            extra = loop.totals(chain, weights, self._rest, endless - base)
        self.values, self._base = base + extra, base
        self._gains = self._by_action(self._rest + loop.gains(extra, 0, player))
        is_sound = bool(np.isfinite(self.values).all()) and not chain.loses_play()
        return self._by_action(self._rounding(base, extra)), is_sound

    def _by_action(self, amounts: np.ndarray) -> np.ndarray:
        return self.loop.by_action(self._others * amounts, self._player)

    def _values_of(self, strategy: np.ndarray) -> np.ndarray:
        weights = self._others * strategy[self._own]
        chain = self.loop.chain(weights, self._player)
        endless = self.loop.endless(chain, weights)[:, self._player]
        return self.loop.totals(chain, weights, self._exits, endless)

    def _rounding(self, base: np.ndarray, extra: np.ndarray) -> np.ndarray:
        """Return by joint action the size of the rounding error in its gain."""
        loop, own = self.loop, abs(self._exits) + self._leaving * abs(base)[self.loop.home]
        moves = abs(base[loop.target] - base[loop.source]) + abs(extra[loop.target])
        return _ROUNDING * (own + loop.spread @ moves + abs(extra)[loop.home]) + 1e-26 * self._scale

    def _switched(self, strategy: np.ndarray, gains: np.ndarray, noise: Any) -> np.ndarray | None:
        """Switch to the best action wherever it gains more than the noise. None if nowhere."""
        loop = self.loop
        present = loop.in_slot(np.add, strategy * (gains + noise))
        switches = self._is_mine & (loop.in_slot(np.maximum, gains - noise) > present)
        return (
            np.where(switches, loop.first_best(gains - noise), strategy) if switches.any() else None
        )

    def _circling(self) -> np.ndarray | None:
        """Switch to circling for ever, without costs, where that pays more. None if nowhere."""
        loop, player = self.loop, self._player
        pays_more = loop.payoff[:, player] > self.values + TIE * (abs(self.values) + self._scale)
        if self._least_leaving > 0 or not pays_more.any():
            return None
        is_free = self._by_action(loop.reward[:, player] != 0) == 0
        stays = loop.repeatable(pays_more[loop.state] & is_free, self._others, player) * 1.0
        switches = loop.in_slot(np.maximum, stays) > 0
        return np.where(switches, loop.first_best(stays), self.strategy) if stays.any() else None

    def _lingering(self) -> np.ndarray | None:
        """Return a reply of tied actions that lasts for too many steps, or None if none does.

        Steps that can be repeated for ever do not count, as their gains cancel. Nor do steps from a
        state whose value is the most that the loop can pay.
        """
        loop, player, margin = self.loop, self._player, 1e-11 * self._scale
        tied = self._is_mine & (self._gains >= -margin) | (self.strategy > 0)
        counts = ~loop.repeatable(tied, self._others, player)
        leaves = self._leaving > 0
        if (self._exits[~leaves] <= 0).all():
            most = (self._exits[leaves] / self._leaving[leaves]).max(initial=-np.inf)
            counts &= (self.values < max(most, loop.payoff[0, player]) - margin)[loop.state]
        strategy: np.ndarray | None = self.strategy
        while strategy is not None:
            weights, counted = self._others * strategy[self._own], counts[self._own] * 1.0
            steps = loop.totals(loop.chain(weights, player), weights, counted, 0.0)
            if not steps.max() <= _MOST_STEPS:
                return strategy
            gains = np.where(
                tied, self._by_action(loop.gains(steps, counted, player)), -_MOST_STEPS
            )
            strategy = self._switched(strategy, gains, 0.05)
        return None

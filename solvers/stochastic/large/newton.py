"""Newton's method for all the states of a loop at once.

The unknowns are a logit for each action and a value for each state and player. There are two kinds
of equations: a logit is the *precision* times its action's gain, and a player's expected gain in a
state is 0. A state's logits touch other states only through the values. So each state's small block
of the Jacobian is inverted, which leaves a system in the values alone, as sparse as the moves are.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from gamesweep.solvers.stochastic.kernel.arrays import AS_ENDLESS
from gamesweep.solvers.stochastic.large.loop import ALL, Loop, others
from gamesweep.solvers.stochastic.markov import Entries, factor

Step = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
"""From the errors of the logits and the expected gains to the changes of the logits and values."""

_POLISHING_PRECISION = 1e9
_POLISHING_ROUNDS = 30
_FAST = 1e-3


class Gains(NamedTuple):
    """The gains under one strategy and one set of values."""

    by_joint: np.ndarray
    others: np.ndarray
    """By joint action and player: the chance that the others take their part."""
    by_action: np.ndarray
    by_slot: np.ndarray


class Newton:
    """The layout of a loop's Jacobian. `units` has the unit in which each action's gain counts."""

    def __init__(self, loop: Loop, shared_unit: bool = False) -> None:
        self.loop, players = loop, loop.players
        units = abs(loop.gains(loop.evaluate(loop.even()), loop.exits)).max(axis=0)
        units = np.full(players, units.max()) if shared_unit else units
        self.units = np.where(units > 0, units, 1)[loop.owner]

        # Each action has a row, with an entry for each action of its state.
        sizes = loop.counts.sum(axis=1)
        widths, place = (
            sizes[loop.state],
            np.arange(len(loop.slot)) - loop.first_action[loop.state, 0],
        )
        self._row_starts = np.append(0, np.cumsum(widths))
        self._row = np.repeat(np.arange(len(widths)), widths)
        self._column = (
            np.arange(len(self._row))
            - (self._row_starts[:-1] - loop.first_action[loop.state, 0])[self._row]
        )
        self._row_and_owner = self._row * players + loop.owner[self._column]
        self._diagonal = self._row_starts[:-1] + place
        self._cross = self._row_starts[loop.chosen][:, :, None] + place[loop.chosen][:, None, :]
        self._effect = loop.chosen[:, None, :] * players + np.arange(players)[:, None]
        starts = self._row_starts[loop.first_action[:, 0]]
        self._blocks = [
            starts[sizes == size, None, None] + np.arange(size * size).reshape(size, size)
            for size in np.unique(sizes)
        ]
        one, other = np.indices((players, players))
        self._value_row = (loop.source[:, None, None] * players + one).ravel()
        self._value_column = (loop.target[:, None, None] * players + other).ravel()
        self._returns = np.flatnonzero(loop.source == loop.target)
        self._whole = loop.leaving + loop.discount * loop.spread.sum(axis=1)[:, None]

    def gains(self, strategy: np.ndarray, values: np.ndarray) -> Gains:
        loop = self.loop
        by_joint, chances = loop.gains(values, loop.exits), others(strategy[loop.chosen])
        by_action = loop.by_action(chances * by_joint)
        return Gains(by_joint, chances, by_action, np.bincount(loop.slot, strategy * by_action))

    def linearize(
        self, strategy: np.ndarray, gains: Gains, precision: float, weights: np.ndarray
    ) -> Step:
        """Factor the Jacobian. A chance changes by its weight times the change of its logit.

        That change counts from the mean in the slot, and the `weights` in each slot sum to 1.
        """
        loop, players, sharpness = self.loop, self.loop.players, precision / self.units
        # Only joint actions whose actions all have a weight matter, and a polish has few of those.
        live: Any = ALL if weights.all() else np.flatnonzero(loop.joint_chances(weights > 0))
        spread = loop.spread if weights.all() else loop.spread[live]
        chosen, home, whole = loop.chosen[live], loop.home[live], self._whole[live]
        by_joint, chances = gains.by_joint[live], gains.others[live]
        inverse = self._invert_blocks(live, strategy[chosen], by_joint, sharpness, weights)
        # By action and player: how the player's expected gain in the state moves with the logit.
        effects = (by_joint[:, :, None] * chances[:, None, :]).ravel()
        effects = np.bincount(self._effect[live].ravel(), effects, len(weights) * players)
        effects = effects.reshape(-1, players)
        effects = (effects - loop.in_slot(np.add, weights[:, None] * effects)) * weights[:, None]
        effects = inverse.T @ effects
        # The same for a change of the action's gain, which also counts as the action is played.
        shares = effects * sharpness[:, None]
        shares[np.arange(len(strategy)), loop.owner] += strategy
        shares = shares[chosen].transpose(0, 2, 1) * chances[:, None, :]
        moves = spread.T @ shares.reshape(len(shares), -1)
        moves = moves.reshape(-1, players, players) * -loop.discount
        starts = np.searchsorted(home, np.arange(loop.states))
        moves[self._returns] += np.add.reduceat(shares * whole[:, None, :], starts)
        entries = Entries(self._value_row, self._value_column, moves.ravel())
        # The diagonal lets the values of a loop that play never leaves stay as they are.
        solve = factor(entries, np.full(loop.counts.size, 1e-14))

        def step(errors: np.ndarray, expected: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            sides = np.add.reduceat(effects * errors[:, None], loop.first_action[:, 0]).ravel()
            values = solve((expected + sides)[:, None], False).reshape(-1, players)
            moved = loop.discount * (spread @ values.take(loop.target, 0)) - whole * values[home]
            moved = np.bincount(chosen.ravel(), (chances * moved).ravel(), len(errors))
            return inverse @ (errors + sharpness * moved), values

        return step

    def _invert_blocks(
        self,
        live: Any,
        played: np.ndarray,
        gains: np.ndarray,
        sharpness: np.ndarray,
        weights: np.ndarray,
    ) -> sparse.csr_array:
        cross = np.empty((*played.shape, played.shape[1]))
        for player in range(played.shape[1]):
            rest = played.copy()
            rest[:, player] = 1
            cross[:, player] = others(rest) * gains[:, player, None]
            cross[:, player, player] = 0
        entries = np.bincount(self._cross[live].ravel(), cross.ravel(), len(self._row))
        own = weights[self._column]
        entries -= np.bincount(self._row_and_owner, entries * own)[self._row_and_owner]
        entries *= own * -sharpness[self._row]
        entries[self._diagonal] += 1
        for block in self._blocks:
            try:
                entries[block] = np.linalg.inv(entries[block])
            except np.linalg.LinAlgError:
                entries[block] = np.nan
        return sparse.csr_array((entries, self._column, self._row_starts))

    def polish(self, strategy: np.ndarray) -> np.ndarray | None:
        """Return the equilibrium that is close to a strategy, at full precision, or None.

        Played actions are made to pay equally. An action whose chance would turn negative is
        dropped, and one that pays more is added.
        """
        loop, least, setbacks, weights = self.loop, np.inf, 0, 0 * strategy
        for _ in range(_POLISHING_ROUNDS):
            values = loop.evaluate(strategy)
            if not abs(values).max() < AS_ENDLESS:
                break
            gains = self.gains(strategy, values)
            relative = (gains.by_action - gains.by_slot[loop.slot]) / self.units
            rounding = 1e-15 * (1 + abs(values).max(axis=0)[loop.owner] / self.units)
            support = (strategy > 0) | (relative > 100 * rounding)
            error = (abs(relative) / rounding)[support].max()
            stalled = not error < 0.7 * least
            if error <= 0.3 or (stalled and error <= 100):
                return strategy
            if (setbacks := setbacks + stalled) > 3:
                break
            # After a step that gained many digits, the last Jacobian is still good.
            if error > _FAST * least or not np.array_equal(support, weights > 0):
                weights = loop.normalized(support * 1.0)
                step = self.linearize(strategy, gains, _POLISHING_PRECISION, weights)
            least = min(least, error)
            change = step(_POLISHING_PRECISION * relative * support, gains.by_slot)[0]
            change = weights * (change - loop.in_slot(np.add, weights * change))
            if not np.isfinite(change).all():
                break
            moved = strategy + change
            strategy = loop.normalized(np.where(moved > 1e-13, moved, 0))
        return None

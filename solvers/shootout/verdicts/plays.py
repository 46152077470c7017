"""Find the pure equilibria of one stage of a fight, for many trials at once.

Each agent with a choice has an axis of its own, so one array holds a payoff for every pure play of
the stage, and NumPy's broadcasting fills it.
"""

from typing import Any, NamedTuple

import numpy as np

from gamesweep.solvers.shootout import game
from gamesweep.solvers.shootout.game import HOLD, Position, Turn
from gamesweep.solvers.shootout.general import TIE
from gamesweep.solvers.shootout.rules import AIR, Seats, without
from gamesweep.solvers.shootout.verdicts.layout import Agent, Layout, Stage


class Candidates(NamedTuple):
    """Some equilibria of a stage. Each array has them as its last axis."""

    trials: np.ndarray
    """The index of the trial that each belongs to."""
    values: np.ndarray
    """The payoffs, by position of the stage and seat."""
    gains: np.ndarray
    """By seat: its gain from holding, if its opening is in this stage."""
    aims: np.ndarray
    """The chances by agent and target. It has no agent unless they were asked for."""


class PurePlays:
    """The pure equilibria of a stage.

    `aims` has each agent's chances by action, target and trial, and `values` has the payoffs by
    position, seat and trial. An *outlook* is an array of what follows a position until the play
    leaves the stage or returns to its first position. Its rows are each seat's payoff from leaving,
    the chance of leaving (a discount counts as that), and the chance of returning.
    """

    def __init__(
        self,
        layout: Layout,
        stage: Stage,
        accuracies: np.ndarray,
        aims: list[np.ndarray],
        values: np.ndarray,
    ) -> None:
        self._layout, self._rules, self._stage = layout, layout.rules, stage
        self._accuracies, self._values = accuracies, values
        self._aims = dict(zip(stage.agents, aims, strict=True))
        choosers = [agent for agent in stage.agents if len(agent.actions) > 1]
        self._axes = {agent: axis for axis, agent in enumerate(choosers)}
        self._shape = (*(len(agent.actions) for agent in choosers), values.shape[-1])
        self._by_turn: dict[Turn, np.ndarray] = {}
        *gained, leaves, _ = self._outlook(stage.positions[0])
        standoff = layout.worths[stage.numbers[0]]
        self._first = [
            (own + (leaves == 0) * worth) / (leaves + (leaves == 0))
            for own, worth in zip(gained, standoff, strict=True)
        ]
        is_stable = np.ones(self._shape, bool)
        for agent in choosers:
            own = np.broadcast_to(self._payoff(agent), self._shape)
            axes = tuple(axis for other, axis in self._axes.items() if other.seat == agent.seat)
            is_stable &= own >= own.max(axis=axes, keepdims=True) * (1 - TIE)
        self._found = np.unravel_index(np.flatnonzero(is_stable), self._shape)
        self.trials = self._found[-1]

    def candidates(self, with_aims: bool) -> Candidates:
        return Candidates(self.trials, self._own_values(), self._gains(), self._played(with_aims))

    def has_tied_shots(self) -> np.ndarray:
        """Return in which equilibria some agent has two best actions that both fire."""
        tied = np.zeros(len(self.trials), bool)
        for agent in self._axes:
            if len(agent.actions) > 1 + (holds := HOLD in agent.actions):
                options = np.array(self._options(agent))
                tied |= (options[int(holds) :] >= options.max(axis=0) * (1 - TIE)).sum(axis=0) > 1
        return tied

    def _own_values(self) -> np.ndarray:
        first = np.array([self._at_found(own) for own in self._first])
        later = [self._at_found(self._outlook(position)) for position in self._stage.positions[1:]]
        return np.array([first, *(each[:-2] + each[-1] * first for each in later)])

    def _gains(self) -> np.ndarray:
        gains = np.zeros((self._rules.players, len(self.trials)))
        for agent in self._axes:
            if agent.is_opening:
                held, *fired = self._options(agent)
                best = np.max(fired, axis=0)
                gains[agent.seat - 1] += np.where(abs(held - best) > TIE * best, held - best, 0)
        return gains

    def _played(self, wanted: bool) -> np.ndarray:
        aims = np.zeros((len(self._aims) * wanted, self._rules.players + 1, len(self.trials)))
        for played, (agent, aim) in zip(aims, self._aims.items(), strict=False):
            action = self._found[self._axes[agent]] if agent in self._axes else 0
            played[:] = aim[action, :, self.trials].T
        return aims

    def _options(self, agent: Agent) -> list[np.ndarray]:
        """Return the agent's payoff with each action, against each equilibrium."""
        axis, own = self._axes[agent], np.broadcast_to(self._payoff(agent), self._shape)
        before, later = self._found[:axis], self._found[axis + 1 :]
        return [own[(*before, action, *later)] for action in range(len(agent.actions))]

    def _payoff(self, agent: Agent) -> np.ndarray:
        outlook = self._outlook_of_turn(agent.turn)
        return outlook[agent.seat - 1] + outlook[-1] * self._first[agent.seat - 1]

    def _at_found(self, array: np.ndarray) -> np.ndarray:
        rows = array.shape[: array.ndim - len(self._shape)]
        index: tuple[Any, ...] = (..., *self._found)
        return np.broadcast_to(array, rows + self._shape)[index]

    def _outlook(self, position: Position) -> np.ndarray:
        first, *others = map(self._outlook_of_turn, game.turns(self._rules, position))
        return sum(others, first) / (1 + len(others)) if others else first

    def _outlook_of_turn(self, turn: Turn) -> np.ndarray:
        if turn not in self._by_turn:
            agents = [agent for agent in self._stage.agents if agent.turn == turn]
            outlook, discount = self._fire(turn, agents, (), {}), float(self._rules.discount)
            if discount < 1:
                outlook = outlook * discount
                outlook[-2] += float(1 - self._rules.discount)
            self._by_turn[turn] = outlook
        return self._by_turn[turn]

    def _fire(
        self, turn: Turn, agents: list[Agent], hits: Seats, known: dict[object, np.ndarray]
    ) -> np.ndarray:
        """Return a turn's outlook once `hits` have landed, if `agents` are yet to fire."""
        if (len(agents), hits) in known:
            return known[len(agents), hits]
        if not agents:
            outlook = self._arrive(game.after(self._rules, *turn, hits))
        else:
            agent, *others = agents
            missed, by_action = self._fire(turn, others, hits, known), []
            for action, aim in zip(agent.actions, self._aims[agent], strict=True):
                harms = {v: aim[v] * self._harm(agent.seat, v) for v in without(action, AIR)}
                outlook = missed * np.maximum(1 - sum(harms.values()), 0)
                for victim, harm in harms.items():
                    more = game.with_hit(self._rules, hits, victim)
                    outlook = outlook + harm * self._fire(turn, others, more, known)
                by_action.append(outlook)
            if agent in self._axes:
                outlook = np.concatenate(np.broadcast_arrays(*by_action), 1 + self._axes[agent])
        known[len(agents), hits] = outlook
        return outlook

    def _harm(self, seat: int, victim: int) -> np.ndarray:
        return self._accuracies[seat - 1] * float(game.exposure(self._rules, seat, victim))

    def _arrive(self, position: Position) -> np.ndarray:
        if position in self._stage.positions[1:]:
            return self._outlook(position)
        outlook = np.zeros((self._rules.players + 2, self._shape[-1]))
        if position == self._stage.positions[0]:
            outlook[-1] = 1
        else:
            outlook[:-2], outlook[-2] = self._values[self._layout.numbers[position]], 1
        return outlook.reshape(len(outlook), *[1] * len(self._axes), -1)

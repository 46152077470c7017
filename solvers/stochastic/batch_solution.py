"""The equilibria of one stochastic game at many values of its parameters, as arrays."""

import functools
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from gamesweep.solvers.errors import InputError
from gamesweep.solvers.stochastic.game import show
from gamesweep.solvers.stochastic.kernel.arrays import UNSOLVED, Answers
from gamesweep.solvers.stochastic.solution import SEVERAL, Status
from gamesweep.solvers.stochastic.traces import Legend

_STATUSES = np.array([status.value for status in Status])


class BatchSolution:
    """The equilibria of a game at many points (values of its parameters).

    It has the results of a `Solution`, with an array over the points in place of each number. The
    floats of a point that is unsolved or too large are NaN. The methods take the start, or one of
    the solver's `states`.

    Attributes
    ----------
    status : array of str
    several : array of True, False and None
    regret, steps : array of float
    endless : array of float
        The chance that the game never ends.
    payoffs : array of float, by point and player
        If the number of players varies, the columns of absent players are NaN.
    endings : dict of arrays
        The chance of ending, or circling for ever, in a state with each label.
    measured : list
        What the solver's `measure` returned or raised at each point, or None if it is unsolved.
    """

    def __init__(self, count: int) -> None:
        self.status = np.full(count, Status.TOO_LARGE.value, _STATUSES.dtype)
        self.several = np.full(count, None, object)
        self.regret, self.steps, self.endless = np.full((3, count), np.nan)
        self.measured: list[Any] = [None] * count
        self._parts: list[tuple[np.ndarray, Legend, Answers]] = []

    def __len__(self) -> int:
        return len(self.status)

    def __repr__(self) -> str:
        counts = ", ".join(f"{status}={(self.status == status).sum()}" for status in Status)
        return f"BatchSolution({counts})"

    @functools.cached_property
    def payoffs(self) -> np.ndarray:
        payoffs = np.full((len(self), self._players), np.nan)
        for rows, legend, answers in self._parts:
            payoffs[rows, : legend.players] = answers.values[:, 0]
        return payoffs

    @functools.cached_property
    def endings(self) -> dict[Hashable, np.ndarray]:
        endings: dict[Hashable, np.ndarray] = defaultdict(self._zeros)
        for rows, legend, answers in self._parts:
            for column, label in enumerate(legend.endings):
                endings[label][rows] = answers.endings[:, column]
        return dict(endings)

    def values(self, state: Hashable) -> np.ndarray:
        """Return each player's expected payoff from a state on, at every point."""
        values = np.full((len(self), self._players), np.nan)
        for rows, legend, answers in self._parts:
            values[rows, : legend.players] = answers.values[:, _place(legend, state)]
        return values

    def strategy(self, state: Hashable) -> tuple[dict[Any, np.ndarray], ...]:
        """Return each player's chance of each action in a state, at every point."""
        return self._by_action(state, "strategy", self._zeros)

    def action_values(self, state: Hashable) -> tuple[dict[Any, np.ndarray], ...]:
        """Return each player's payoff for taking each action once, or NaN where it is absent."""
        return self._by_action(state, "action_values", lambda: np.full(len(self), np.nan))

    def openings(self, player: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return a player's first state with a move, the likeliest action there, and its chance.

        The state is chosen from the rules alone, so the equilibrium need not lead there. States and
        actions are text, or None if the player never moves or the point is unsolved.
        """
        states, actions = np.full((2, len(self)), None, object)
        chances = np.full(len(self), np.nan)
        for rows, legend, answers in self._parts:
            if player in legend.openings:
                state, solved = legend.openings[player], answers.status < UNSOLVED
                own = legend.actions[state][player]
                played = answers.strategy[solved][:, list(own.values())]
                states[rows[solved]], chances[rows[solved]] = str(state), played.max(axis=1)
                actions[rows[solved]] = np.array(list(map(str, own)), object)[played.argmax(axis=1)]
        return states, actions, chances

    @functools.cached_property
    def _players(self) -> int:
        return max((legend.players for _, legend, _ in self._parts), default=0)

    def _zeros(self) -> np.ndarray:
        return np.where(np.isnan(self.regret), np.nan, 0.0)

    def _by_action(
        self, state: Hashable, table: str, blank: Callable[[], np.ndarray]
    ) -> tuple[dict[Any, np.ndarray], ...]:
        found: list[dict[Any, np.ndarray]] = [defaultdict(blank) for _ in range(self._players)]
        for rows, legend, answers in self._parts:
            _place(legend, state)
            for player, own in enumerate(legend.actions[state]):
                for action, column in own.items():
                    found[player][action][rows] = getattr(answers, table)[:, column]
        return tuple(map(dict, found))

    def _fill(self, rows: np.ndarray, legend: Legend, answers: Answers) -> None:
        self.status[rows] = _STATUSES[answers.status]
        self.several[rows] = SEVERAL[answers.several]
        self.regret[rows], self.steps[rows] = answers.regret, answers.steps
        self.endless[rows] = answers.endless
        actions = sum(len(own) for state in legend.actions.values() for own in state)
        kept = answers._replace(  # A measure has needed the results of every state.
            values=np.ascontiguousarray(answers.values[:, : len(legend.states)]),
            strategy=np.ascontiguousarray(answers.strategy[:, :actions]),
            action_values=np.ascontiguousarray(answers.action_values[:, :actions]),
        )
        self._parts.append((rows, legend, kept))


def _place(legend: Legend, state: Hashable) -> int:
    if state not in legend.states:
        raise InputError(
            f"the state {show(state)} was not kept: pass states=[{show(state)}] to the solver"
        )
    return legend.states[state]

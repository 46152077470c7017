"""Results for a stochastic game: an `Evaluation` of any strategy, and a verified `Solution`."""

import functools
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gamesweep.solvers.display import html_table
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import readable
from gamesweep.solvers.stochastic.game import hashable_state, show
from gamesweep.solvers.stochastic.graph import Explored
from gamesweep.solvers.stochastic.table import labels

if TYPE_CHECKING:
    from gamesweep.solvers.stochastic.walk import Walk


class Status(StrEnum):
    """Whether an equilibrium was certified, and whether a player mixes in any of its states."""

    PURE = "pure"
    MIXED = "mixed"
    UNSOLVED = "unsolved"
    TOO_LARGE = "too_large"
    """Only in a batch or a sweep. `solve` raises an error instead."""


SEVERAL = np.array([None, False, True])
"""The value of `several` for each of the kernel's codes."""


class Play(NamedTuple):
    """A strategy with its expected payoffs and endings, as arrays by state or action index."""

    strategy: np.ndarray
    values: np.ndarray
    action_values: np.ndarray
    endings: np.ndarray | None
    """By state: the chance that play ends there, or circles for ever in that state's loop.

    If it is None, it is computed when it is asked for.
    """
    steps: Any
    regret: Any


class _ByState(dict[Hashable, Any]):
    """Gives 0 for a state that play never reaches, as may happen at the edge of a sweep."""

    def __missing__(self, state: Hashable) -> float:
        return 0.0


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation:
    """The result of a strategy for every player.

    Attributes
    ----------
    payoffs : tuple
        Each player's expected payoff from the start.
    regret : float or Fraction
        The most that one player could gain, from any state, by playing differently from there on.
    steps : float or Fraction
        The expected number of steps. It is infinite if the game may never end.
    endings : dict
        The chance of each state in which the game may end.
    endless : dict
        The chance of circling for ever, by the state of each such loop that is nearest the start.
    visits : dict
        The expected number of visits to each state, in floats. The start counts as a visit.
    long_run : dict
        The long-run share of time in each state, in floats. Play stays in the state where it ends.
    exact : bool
        Whether the numbers are Fractions.
    states : list
        All states that some play can reach, nearest first.
    """

    _explored: Explored
    _play: Play | None

    @property
    def exact(self) -> bool:
        return self._play is not None and self._play.values.dtype == object

    @property
    def states(self) -> list[Hashable]:
        return list(self._explored.index)

    @property
    def payoffs(self) -> Any:
        return self._play and tuple(self._play.values[self._explored.start].tolist())

    @property
    def regret(self) -> Any:
        return self._play and self._play.regret

    @property
    def steps(self) -> Any:
        return self._play and self._play.steps

    @property
    def endings(self) -> Any:
        return self._play and self._chances_of(self._play, self._explored.graph.ended)

    @property
    def endless(self) -> Any:
        return self._play and self._chances_of(self._play, ~self._explored.graph.ended)

    @functools.cached_property
    def visits(self) -> Any:
        return self._play and self._by_state(self._walk.visits())

    @functools.cached_property
    def long_run(self) -> Any:
        return self._play and self._by_state(self._walk.long_run())

    def chance_of_reaching(self, goal: Hashable | Callable[[Any], bool]) -> float:
        """Return the chance that play is ever in a state, or in any state that passes a test."""
        index = self._explored.index
        if hashable_state(goal, "the state") not in index and callable(goal):
            is_goal = np.array([bool(goal(state)) for state in self._explored.states])
        else:
            is_goal = np.arange(len(index)) == index.get(goal, -1)
        return self._walk.chance_of_reaching(is_goal)

    def table(self) -> list[dict[str, Any]]:
        """Return the strategy as a row for each state, player who moves there, and action.

        The columns are `state`, `player` (counted from 1), `action`, `chance`, `action_value` and
        `state_value`. The fields of a tuple or a dataclass get further columns.
        """
        play = self._solved()
        strategy, values, action_values = (table.astype(float).tolist() for table in play[:3])
        return [
            {
                **columns,
                "chance": strategy[action],
                "action_value": action_values[action],
                "state_value": values[state][player],
            }
            for state, player, action, columns in labels(self._explored)
        ]

    def strategy(self, state: Hashable) -> tuple[dict[Any, Any], ...]:
        """Return for each player the chance of each action that is played in a state."""
        return tuple(
            {action: chance for action, chance in chances.items() if chance}
            for chances in self._by_action(self._solved().strategy, state)
        )

    def values(self, state: Hashable) -> tuple[Any, ...]:
        """Return each player's expected payoff from a state on."""
        return tuple(self._solved().values[self._number(state)].tolist())

    def action_values(self, state: Hashable) -> tuple[dict[Any, Any], ...]:
        """Return each player's payoff for taking each action once, and then playing as before."""
        return self._by_action(self._solved().action_values, state)

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value}" for name, value in self._summary().items())
        return f"{type(self).__name__}({fields})"

    def _repr_html_(self) -> str:
        return html_table(type(self).__name__, ["result", "value"], self._summary().items())

    def _summary(self) -> dict[str, str]:
        states = {"states": str(len(self._explored.states))}
        if self._play is None:
            return states
        return {
            "payoffs": f"[{', '.join(map(readable, self.payoffs))}]",
            "regret": f"{float(self.regret):.2g}",
            "steps": readable(self.steps),
            **states,
        }

    def _solved(self) -> Play:
        if self._play is None:
            raise InputError(
                "no equilibrium was found, so there is no strategy and there are no values: "
                "check `status` first. With a discount below 1, an equilibrium always exists"
            )
        return self._play

    def _number(self, state: Hashable) -> int:
        if hashable_state(state, "the state") not in self._explored.index:
            raise InputError(
                f"no play reaches the state {show(state)}: choose one of `states`, or have it "
                f"solved too by passing states=[{show(state)}]"
            )
        return self._explored.index[state]

    def _by_action(self, table: np.ndarray, state: Hashable) -> tuple[dict[Any, Any], ...]:
        number, explored = self._number(state), self._explored
        return tuple(
            {action: table.item(k) for action, k in explored.actions(number, player).items()}
            for player in range(explored.graph.players)
        )

    def _by_state(self, numbers: np.ndarray) -> dict[Hashable, float]:
        return _ByState({state: numbers.item(k) for state, k in self._explored.index.items()})

    def _chances_of(self, play: Play, among: np.ndarray) -> dict[Hashable, Any]:
        endings = self._walk.endings() if play.endings is None else play.endings
        found = np.flatnonzero(among & (endings > 0))
        return _ByState({self._explored.states[k]: endings.item(k) for k in found})

    @functools.cached_property
    def _walk(self) -> "Walk":
        from gamesweep.solvers.stochastic.walk import Walk

        explored, strategy = self._explored, self._solved().strategy.astype(float)
        chance = explored.graph.split(explored.numbers).chance.astype(float)
        return Walk(explored.graph, chance, strategy, explored.start)


@dataclass(frozen=True, repr=False, eq=False)
class Solution(Evaluation):
    """A certified equilibrium, with all the attributes of an `Evaluation`.

    Attributes
    ----------
    status : Status
        `pure`, `mixed` or `unsolved`. If it is `unsolved`, the results are None.
    several : bool or None
        True if a second equilibrium with other `payoffs` was certified, False if it is proved that
        there is none, and None if that is unknown.
    """

    status: Status = field(kw_only=True)
    several: bool | None = field(kw_only=True)

    def _summary(self) -> dict[str, str]:
        several = {} if self.several is None else {"several": str(self.several)}
        return {"status": str(self.status), **super()._summary(), **several}

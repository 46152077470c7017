"""Results for a stochastic game: an `Evaluation` of any strategy, and a verified `Solution`."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from gamesweep.solvers.display import html_table
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import readable
from gamesweep.solvers.stochastic.game import hashable_state, show
from gamesweep.solvers.stochastic.graph import Explored


class Status(StrEnum):
    """Whether an equilibrium was certified, and whether a player mixes in any of its states."""

    PURE = "pure"
    MIXED = "mixed"
    UNSOLVED = "unsolved"


class Play(NamedTuple):
    """A strategy with its expected payoffs and endings, as arrays by state or action index."""

    strategy: np.ndarray
    values: np.ndarray
    action_values: np.ndarray
    endings: np.ndarray
    """By state: the chance that play ends there, or circles for ever in that state's loop."""
    steps: Any
    regret: Any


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

    def strategy(self, state: Hashable) -> tuple[dict[Any, Any], ...]:
        """Return the actions that each player plays in a state, with their chances.

        Parameters
        ----------
        state : hashable
            One of `states`.

        Returns
        -------
        tuple of dict
            For each player, the chance of each action. Actions with chance 0 are left out.

        Examples
        --------
        >>> from gamesweep import stochastic
        >>> class Pick:
        ...     players, start = 1, "start"
        ...     def actions(self, state): return [(1, 2)] if state == "start" else None
        ...     def outcomes(self, state, chosen): return [(1, chosen[0])]
        ...     def payoffs(self, state): return [state]
        >>> stochastic.solve(Pick()).strategy("start")
        ({2: Fraction(1, 1)},)
        """
        return tuple(
            {action: chance for action, chance in chances.items() if chance}
            for chances in self._by_action(self._solved().strategy, state)
        )

    def values(self, state: Hashable) -> tuple[Any, ...]:
        """Return each player's expected payoff from a state on.

        Parameters
        ----------
        state : hashable
            One of `states`.

        Returns
        -------
        tuple
            One number for each player.

        Examples
        --------
        >>> from gamesweep import stochastic
        >>> class Pick:
        ...     players, start = 1, "start"
        ...     def actions(self, state): return [(1, 2)] if state == "start" else None
        ...     def outcomes(self, state, chosen): return [(1, chosen[0])]
        ...     def payoffs(self, state): return [state]
        >>> stochastic.solve(Pick()).values("start")
        (Fraction(2, 1),)
        """
        return tuple(self._solved().values[self._number(state)].tolist())

    def action_values(self, state: Hashable) -> tuple[dict[Any, Any], ...]:
        """Return each player's payoff for taking each action once, and then playing as before.

        Parameters
        ----------
        state : hashable
            One of `states`.

        Returns
        -------
        tuple of dict
            For each player, the expected payoff of each action.

        Examples
        --------
        >>> from gamesweep import stochastic
        >>> class Pick:
        ...     players, start = 1, "start"
        ...     def actions(self, state): return [(1, 2)] if state == "start" else None
        ...     def outcomes(self, state, chosen): return [(1, chosen[0])]
        ...     def payoffs(self, state): return [state]
        >>> stochastic.solve(Pick()).action_values("start")
        ({1: Fraction(1, 1), 2: Fraction(2, 1)},)
        """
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

    def _chances_of(self, play: Play, among: np.ndarray) -> dict[Hashable, Any]:
        found = np.flatnonzero(among & (play.endings > 0))
        return {self._explored.states[k]: play.endings.item(k) for k in found}


@dataclass(frozen=True, repr=False, eq=False)
class Solution(Evaluation):
    """A certified equilibrium, with all that an `Evaluation` has.

    Attributes
    ----------
    status : Status
        `pure`, `mixed` or `unsolved`. If it is `unsolved`, the results are None.
    several : bool
        Whether the search saw another equilibrium. False does not prove that there is none.
    """

    status: Status = field(kw_only=True)
    several: bool | None = field(kw_only=True)

    def _summary(self) -> dict[str, str]:
        several = {} if self.several is None else {"several": str(self.several)}
        return {"status": str(self.status), **super()._summary(), **several}

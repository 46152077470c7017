"""Sweep a user's game class, as a function that solves a batch of points."""

import functools

import numpy as np
import pyarrow as pa

from gamesweep.solvers import stochastic


class GameFunction:
    """Takes the parameters of a game class as arrays, and returns each point's equilibrium."""

    def __init__(self, game_class: type) -> None:
        self.__wrapped__ = game_class  # The axes are checked against its parameters.

    @functools.cached_property
    def _solver(self) -> stochastic.BatchSolver:
        return stochastic.BatchSolver(self.__wrapped__)

    def __call__(self, /, **parameters: np.ndarray) -> dict[str, pa.Array]:
        solved = self._solver.solve(parameters)
        unsolved = solved.status == stochastic.Status.UNSOLVED

        def numbers(values: np.ndarray) -> pa.Array:
            return pa.array(values, mask=~np.isfinite(values))

        columns = {
            "status": pa.array(solved.status, pa.string()),
            "regret": numbers(solved.regret),
            "several": pa.array(solved.several, mask=unsolved),
            "steps": numbers(solved.steps),
        }
        for player, payoffs in enumerate(solved.payoffs.T):
            states, actions, chances = solved.openings(player)
            columns |= {
                f"payoff{player + 1}": numbers(payoffs),
                f"opening{player + 1}": pa.array(actions, pa.string()),
                f"opening_chance{player + 1}": numbers(chances),
                f"opening_state{player + 1}": pa.array(states, pa.string()),
            }
        return columns

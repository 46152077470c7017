"""Sweep a user's game class, as a function that solves a batch of points."""

import functools
from typing import Any

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.errors import ResultError
from gamesweep.pipeline.functions import returned
from gamesweep.solvers import stochastic


class GameFunction:
    """Takes the parameters of a game class as arrays, and returns each point's equilibrium.

    `options` are the keywords of `stochastic.BatchSolver`: `select`, `guess` and `measure`.
    """

    unstable_columns = ("several", "regret")
    """These describe the search more than the game, so a later release may give other values."""

    def __init__(self, game_class: type, **options: Any) -> None:
        self.__wrapped__ = game_class  # The axes are checked against its parameters.
        self.options = options
        stochastic.BatchSolver(game_class, **options)  # It refuses bad options before any work.

    @functools.cached_property
    def _solver(self) -> stochastic.BatchSolver:
        return stochastic.BatchSolver(self.__wrapped__, **self.options)

    def __call__(self, /, **parameters: np.ndarray) -> dict[str, pa.Array] | returned.PerPoint:
        solved = self._solver.solve(parameters)
        columns = _columns(solved)
        if self.options.get("measure") is None:
            return columns
        rows = pa.table(columns).to_pylist()
        return returned.PerPoint(list(map(_joined, rows, solved.measured)))


def _columns(solved: stochastic.BatchSolution) -> dict[str, pa.Array]:
    def numbers(values: np.ndarray) -> pa.Array:
        return pa.array(values, mask=~np.isfinite(values))

    columns = {
        "status": pa.array(solved.status, pa.string()),
        "regret": numbers(solved.regret),
        "several": pa.array(solved.several, pa.bool_()),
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


def _joined(row: returned.Row, measured: Any) -> list[returned.Row] | Exception:
    """Return a point's row beside each row that its measure returned, or the measure's error."""
    if isinstance(measured, Exception):
        return measured
    try:
        rows = returned.as_rows(measured) or [{}]
    except returned.UnusableError as error:
        return ResultError(f"The measure returned {error}.")
    except Exception as error:  # A generator runs only now.
        return error
    for name in (name for own in rows for name in own if name in row):
        return ResultError(f"The measure returned a column {name}, which is taken: rename it.")
    return [row | own for own in rows]

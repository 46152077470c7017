"""Solve one game at many points (values of its parameters), running its rules seldom.

The arithmetic that the rules do at the first point is recorded as a *trace* (see `tape.py`) and
replayed at the other points. Points at which a comparison comes out differently form a *branch*,
which gets a trace of its own. The branches make a tree that is kept for later batches. Whichever
point a branch was traced at, each point gets the operations that the rules perform for it, so no
answer depends on the batch.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gamesweep.solvers.errors import InputError, TooLargeError
from gamesweep.solvers.stochastic import engine
from gamesweep.solvers.stochastic.batch_solution import BatchSolution
from gamesweep.solvers.stochastic.checks import checked_floats, has_mistake
from gamesweep.solvers.stochastic.columns import Columns
from gamesweep.solvers.stochastic.game import Game, show
from gamesweep.solvers.stochastic.graph import Explored, explore
from gamesweep.solvers.stochastic.kernel.arrays import UNSOLVED, Answers
from gamesweep.solvers.stochastic.solution import SEVERAL, Play, Solution, Status
from gamesweep.solvers.stochastic.strategies import (
    GivenStrategy,
    check_strategy,
    read_guess,
    read_method,
)
from gamesweep.solvers.stochastic.traces import Layout, Program, lay_out, trace

_CHUNK_NUMBERS = 500_000
_CACHED_NUMBERS = 10_000_000
_BRANCH_OVERHEAD = 500
"""The memory that the Python objects of one cached trace take, in units of one array item."""


@dataclass(frozen=True)
class _Trace:
    program: Program
    layout: Layout | None
    """None if the game is too large, or if the rules need the parameters `needed` as numbers."""
    needed: frozenset[str] = frozenset()


@dataclass
class _Branch:
    plain: frozenset[str]
    """The parameters passed to the rules as plain values, equal at all points of the branch."""
    trace: _Trace | None = None
    children: dict[int | bytes, "_Branch"] = field(default_factory=dict)
    """The groups of parameter points that need a recording of the game's rules of their own.

    A key is the index of the instruction that came out differently for them, or their
    values of the parameters that cannot be recorded.
    """

    def child(self, key: int | bytes, needed: frozenset[str] = frozenset()) -> "_Branch":
        return self.children.setdefault(key, _Branch(self.plain | needed))


class BatchSolver:
    """Solves a stochastic game at many values of its parameters.

    Keep the solver between batches: it records the arithmetic of the game's rules, and replays that
    instead of running them again.

    Parameters
    ----------
    make_game : callable
        A game class, or any function that takes one point's parameters by name and returns a game.
    states : iterable, optional
        The states at which the strategy and the values are kept, besides the start. They are solved
        even if no play reaches them.
    ending : callable, optional
        Gives a label to each state in which the game may end or circle for ever. The chance of
        each label is kept.
    select, guess : optional
        As for `solve`.
    measure : callable, optional
        It is called with each point's `Solution`, and its results are kept.

    Examples
    --------
    >>> from gamesweep import stochastic
    >>> class Bet:
    ...     players, start = 1, "start"
    ...     def __init__(self, p): self.p = p
    ...     def actions(self, state): return [("pass", "bet")] if state == "start" else None
    ...     def outcomes(self, state, chosen):
    ...         return [(self.p, 1), (1 - self.p, -1)] if chosen == ("bet",) else [(1, 0)]
    ...     def payoffs(self, state): return [state]
    >>> stochastic.BatchSolver(Bet).solve({"p": [0.25, 0.75]}).payoffs.tolist()
    [[0.0], [0.5]]
    """

    def __init__(
        self,
        make_game: Callable[..., Game],
        states: Iterable[Hashable] = (),
        ending: Callable[[Any], Hashable] | None = None,
        *,
        select: str | None = None,
        guess: GivenStrategy | None = None,
        measure: Callable[[Solution], Any] | None = None,
    ) -> None:
        if not (measure is None or callable(measure)):
            raise InputError(f"measure is {show(measure)}: give a function that takes a solution")
        if guess is not None:
            check_strategy(guess, "guess")
        self._method, self._guess, self._measure = read_method(select), guess, measure
        self._make_game, self._states, self._ending = make_game, list(states), ending
        self._roots: dict[Hashable, _Branch] = {}
        self._cached = 0

    def solve(self, parameters: Mapping[str, Any]) -> BatchSolution:
        """Solve the game in floats at each point, that is, each combination of parameter values.

        `parameters` has an array or a list for each name, with an item for each point. A row of a
        matrix reaches the game as a tuple. Floats are traced. For values of any other type, the
        rules are read once for each combination.
        """
        columns = Columns(parameters)
        solution, waiting = BatchSolution(columns.count), []
        for key, rows in columns.group(np.arange(columns.count), columns.plain, columns.mixed):
            plain = columns.plain_at(rows[0])
            kind = tuple(columns.registers.items()), plain, key
            waiting.append((self._roots.setdefault(kind, _Branch(plain)), rows))
        waiting.reverse()
        while waiting:
            waiting.extend(self._solve_branch(*waiting.pop(), columns, solution)[::-1])
            if self._cached > _CACHED_NUMBERS:
                self._roots, self._cached = {}, 0
        return solution

    def _solve_branch(
        self, branch: _Branch, rows: np.ndarray, columns: Columns, solution: BatchSolution
    ) -> list[tuple[_Branch, np.ndarray]]:
        """Solve the parameter points at which the game's rules take the recorded code path.

        Return the remaining points, grouped by the sub-branch that must record the rules anew.
        """
        if branch.trace is None:
            made = self._trace(columns, rows[0], branch.plain)
            branch.trace = branch.trace or made  # Another thread may have been faster.
            self._cached += made.program.instructions.size + len(made.program.outputs)
            self._cached += _BRANCH_OVERHEAD
        program, layout, needed = branch.trace.program, branch.trace.layout, branch.trace.needed
        departures = np.empty(len(rows), np.int64)
        chunk = 1 + _CHUNK_NUMBERS // (1 + len(program.outputs))
        for start in range(0, len(rows), chunk):
            part = slice(start, start + chunk)
            numbers, departures[part] = program.run(columns.inputs[rows[part]])
            following = departures[part] < 0
            if layout and following.any():
                numbers = numbers if following.all() else numbers[following]
                self._solve_rows(layout, numbers, rows[part][following], columns, solution)
        others = [
            (branch.child(place), rows[departures == place])
            for place in np.unique(departures[departures >= 0]).tolist()
        ]
        if needed:
            groups = columns.group(rows[departures < 0], needed)
            others += [(branch.child(key, needed), members) for key, members in groups]
        return others

    def _solve_rows(
        self,
        layout: Layout,
        numbers: np.ndarray,
        rows: np.ndarray,
        columns: Columns,
        solution: BatchSolution,
    ) -> None:
        for row in rows[has_mistake(layout.graph, numbers)]:
            self._read(columns.point(row))  # It raises the error that names the mistake.
        answers = engine.run(layout.graph, numbers, layout.wanted, self._method, layout.guess)
        solution._fill(rows, layout.legend, answers)
        if layout.explored and self._measure:
            for k in np.flatnonzero(answers.status < UNSOLVED).tolist():
                solved = _solution(replace(layout.explored, numbers=numbers[k]), answers, k)
                try:
                    solution.measured[rows[k]] = self._measure(solved)
                except Exception as error:
                    solution.measured[rows[k]] = error

    def _trace(self, columns: Columns, row: int, plain: frozenset[str]) -> _Trace:
        inputs = columns.inputs[row]
        try:
            explored, floats = self._read(columns.point(row))
        except TooLargeError:
            explored, floats = None, inputs[:0]
        program, needed = Program.constant(inputs, floats), set[str]()
        if traced := {name: own for name, own in columns.registers.items() if name not in plain}:
            point = columns.point(row)
            program, needed = trace(self._make_game, point, inputs, traced, self._states, explored)
        if needed or not explored:
            return _Trace(program, None, frozenset(needed))
        layout = lay_out(explored, self._states, self._ending, self._measure is not None)
        return _Trace(program, layout._replace(guess=read_guess(self._guess, explored)))

    def _read(self, point: dict[str, Any]) -> tuple[Explored, np.ndarray]:
        """Build and validate the game for one set of parameter values. An error names them."""
        where = ", ".join(f"{name}={show(value)}" for name, value in point.items())
        try:
            explored = explore(self._make_game(**point), self._states)
            return explored, checked_floats(explored)
        except InputError as error:
            raise type(error)(f"at {where}: {error}") from None
        except Exception as error:
            error.add_note(f"The game's parameters were {where}.")
            raise


def _solution(explored: Explored, answers: Answers, point: int) -> Solution:
    """Return one point's solution, from answers whose last columns hold every state and action."""
    first_action = answers.strategy.shape[1] - explored.graph.action_count
    play = Play(
        answers.strategy[point, first_action:],
        answers.values[point, -len(explored.states) :],
        answers.action_values[point, first_action:],
        None,
        answers.steps.item(point),
        answers.regret.item(point),
    )
    status, several = list(Status)[answers.status[point]], SEVERAL[answers.several[point]]
    return Solution(explored, play, status=status, several=several)

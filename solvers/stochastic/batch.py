"""Solve one game at many points (values of its parameters), running its rules seldom.

The arithmetic that the rules do at the first point is recorded as a *trace* (see `tape.py`) and
replayed at the other points. Points at which a comparison comes out differently form a *branch*,
which gets a trace of its own. The branches make a tree that is kept for later batches. Whichever
point a branch was traced at, each point gets the operations that the rules perform for it, so no
answer depends on the batch.
"""

import pickle
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gamesweep.solvers.errors import InputError
from gamesweep.solvers.stochastic import compiled
from gamesweep.solvers.stochastic.batch_solution import BatchSolution
from gamesweep.solvers.stochastic.checks import checked_floats, has_mistake
from gamesweep.solvers.stochastic.game import Game, show
from gamesweep.solvers.stochastic.graph import Explored, explore
from gamesweep.solvers.stochastic.traces import Layout, Program, lay_out, trace

_CHUNK_NUMBERS = 500_000
_CACHED_NUMBERS = 10_000_000
_BRANCH_OVERHEAD = 500
"""The memory that the Python objects of one cached trace take, in units of one array item."""


@dataclass(frozen=True)
class _Trace:
    program: Program
    layout: Layout | None
    """The game's state graph. None if the rules need the parameters `needed` as plain numbers."""
    needed: frozenset[str] = frozenset()


@dataclass
class _Branch:
    plain: frozenset[str]
    """The parameters passed to the rules as plain values, equal at all points of the branch."""
    trace: _Trace | None = None
    children: dict[int | bytes, "_Branch"] = field(default_factory=dict)
    """The groups of parameter points that need a recording of the game's rules of their own.

    A key is the index of the comparison that came out differently for them, or their pickled values
    of the parameters that cannot be recorded.
    """

    def child(self, key: int | bytes, needed: frozenset[str] = frozenset()) -> "_Branch":
        return self.children.setdefault(key, _Branch(self.plain | needed))


class _Columns:
    """A game's parameters at many points, one array for each name.

    The float parameters are also stacked in the matrix `inputs`, with a row for each point.
    """

    def __init__(self, given: Mapping[str, Any]) -> None:
        self.columns = {name: np.asarray(column) for name, column in given.items()}
        lengths = {len(c) if c.ndim in (1, 2) else 0 for c in self.columns.values()}
        if len(lengths) != 1 or 0 in lengths:
            shapes = ", ".join(f"{name} {column.shape}" for name, column in self.columns.items())
            raise InputError(
                f"the parameters have the shapes {shapes or 'of nothing'}: give each an array "
                "with one item or row for each point"
            )
        self.count = lengths.pop()
        self.registers: dict[str, int | range] = {}
        floats, width = [np.empty((self.count, 0))], 0
        for name, column in self.columns.items():
            if column.dtype.kind == "f":
                floats.append(column.reshape(self.count, -1))
                own = range(width, width := width + floats[-1].shape[1])
                self.registers[name] = own if column.ndim == 2 else own.start
        self.inputs = np.ascontiguousarray(np.hstack(floats), float)

    def point(self, row: int) -> dict[str, Any]:
        return {
            name: tuple(column[row].tolist()) if column.ndim == 2 else column.item(row)
            for name, column in self.columns.items()
        }

    def group(self, rows: np.ndarray, names: Iterable[str]) -> Iterator[tuple[bytes, np.ndarray]]:
        """Group rows by their values of the named parameters, and yield each key with its rows."""
        values = [self.columns[name][rows].tolist() for name in sorted(names)]
        if not values:
            yield b"", rows
        groups: dict[bytes, list[int]] = {}
        for row, own in zip(rows.tolist(), zip(*values, strict=True), strict=False):
            groups.setdefault(pickle.dumps(own), []).append(row)
        yield from ((key, np.array(members)) for key, members in groups.items())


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
    ) -> None:
        self._make_game, self._states, self._ending = make_game, list(states), ending
        self._roots: dict[Hashable, _Branch] = {}
        self._cached = 0

    def solve(self, parameters: Mapping[str, Any]) -> BatchSolution:
        """Solve the game in floats at each point, that is, each combination of parameter values.

        Parameters
        ----------
        parameters : dict of arrays
            One item for each point, or one row, which the game gets as a tuple. Floats are traced.
            For values of any other type, the rules are read once for each combination.

        Returns
        -------
        BatchSolution

        Examples
        --------
        >>> from gamesweep import stochastic
        >>> class Pick:
        ...     players, start = 1, "start"
        ...     def __init__(self, prize): self.prize = prize
        ...     def actions(self, state): return [("cash", "prize")] if state == "start" else None
        ...     def outcomes(self, state, chosen): return [(1, chosen[0])]
        ...     def payoffs(self, state): return [self.prize if state == "prize" else 1]
        >>> solution = stochastic.BatchSolver(Pick).solve({"prize": [0.5, 2.0]})
        >>> solution.payoffs.tolist()
        [[1.0], [2.0]]
        """
        columns = _Columns(parameters)
        solution = BatchSolution(columns.count)
        plain = frozenset(columns.columns.keys() - columns.registers.keys())
        kind = tuple(columns.registers.items()), plain
        waiting = [
            (self._roots.setdefault((kind, key), _Branch(plain)), rows)
            for key, rows in columns.group(np.arange(columns.count), plain)
        ][::-1]
        while waiting:
            waiting.extend(self._solve_branch(*waiting.pop(), columns, solution)[::-1])
            if self._cached > _CACHED_NUMBERS:
                self._roots, self._cached = {}, 0
        return solution

    def _solve_branch(
        self, branch: _Branch, rows: np.ndarray, columns: _Columns, solution: BatchSolution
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
        columns: _Columns,
        solution: BatchSolution,
    ) -> None:
        for row in rows[has_mistake(layout.graph, numbers)]:
            self._read(columns.point(row))  # It raises the error that names the mistake.
        solution._fill(rows, layout.legend, compiled.run(layout.graph, numbers, layout.wanted))

    def _trace(self, columns: _Columns, row: int, plain: frozenset[str]) -> _Trace:
        point, inputs = columns.point(row), columns.inputs[row]
        explored, floats = self._read(point)
        layout = lay_out(explored, self._states, self._ending)
        traced = {name: own for name, own in columns.registers.items() if name not in plain}
        if not traced:
            return _Trace(Program.constant(inputs, floats), layout)
        program, needed = trace(self._make_game, point, inputs, traced, self._states, explored)
        return _Trace(program, None if needed else layout, frozenset(needed))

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

"""A game's parameters at many points. Each value reaches the game with the type that it had."""

import copy
import pickle
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from gamesweep.solvers.errors import InputError


class Columns:
    """One array for each parameter. The floats are also stacked in `inputs`, a row for each point.

    `registers` has each parameter's columns of `inputs`. A `plain` parameter has no floats, and a
    `mixed` one has floats at some points.
    """

    def __init__(self, given: Mapping[str, Any]) -> None:
        self._columns = {name: _array(column) for name, column in given.items()}
        lengths = {len(c) if c.ndim in (1, 2) else 0 for c in self._columns.values()}
        if len(lengths) != 1 or 0 in lengths:
            shapes = ", ".join(f"{name} {column.shape}" for name, column in self._columns.items())
            raise InputError(
                f"the parameters have the shapes {shapes or 'of nothing'}: give each an array "
                "with one item or row for each point"
            )
        self.count = lengths.pop()
        self.registers: dict[str, int | range] = {}
        self.mixed: set[str] = set()
        floats, width = [np.empty((self.count, 0))], 0
        for name, column in self._columns.items():
            if column.dtype == object and column.ndim == 1 and float in map(type, column):
                column = np.array([item if type(item) is float else 0.0 for item in column])
                self.mixed.add(name)
            if column.dtype.kind == "f":
                floats.append(column.reshape(self.count, -1))
                own = range(width, width := width + floats[-1].shape[1])
                self.registers[name] = own if column.ndim == 2 else own.start
        self.inputs = np.ascontiguousarray(np.hstack(floats), float)
        self.plain = frozenset(self._columns.keys() - self.registers.keys())

    def point(self, row: int) -> dict[str, Any]:
        """Return a point's values. Lists and dicts are copies, since the rules may change them."""
        point = {
            name: tuple(column[row].tolist()) if column.ndim == 2 else column.item(row)
            for name, column in self._columns.items()
        }
        return {k: copy.deepcopy(v) if type(v) in (list, dict) else v for k, v in point.items()}

    def plain_at(self, row: int) -> frozenset[str]:
        return self.plain | {k for k in self.mixed if type(self._columns[k][row]) is not float}

    def group(
        self, rows: np.ndarray, names: Collection[str], unless_float: Collection[str] = ()
    ) -> Iterator[tuple[Any, np.ndarray]]:
        """Group rows by their values of some parameters, and yield each group's key and rows.

        In the parameters `unless_float`, all floats count as one value.
        """
        values = [self._columns[name][rows].tolist() for name in sorted(names)]
        for name in sorted(unless_float):
            values.append([... if type(x) is float else x for x in self._columns[name][rows]])
        if not values:
            yield b"", rows
        groups: dict[Any, list[int]] = {}
        for row, own in zip(rows.tolist(), zip(*values, strict=True), strict=False):
            groups.setdefault(_key(own), []).append(row)
        yield from ((key, np.array(members)) for key, members in groups.items())


def _key(values: tuple[Any, ...]) -> Any:
    """Return a key that tells 1 from 1.0 and True, and that lists and dicts have too."""
    try:
        return pickle.dumps(values)
    except (pickle.PicklingError, AttributeError, TypeError):
        return object()


def _array(column: Any) -> np.ndarray:
    """Convert a list to an array of NumPy's types only if no item changes its type by that."""
    if not isinstance(column, Sequence) or isinstance(column, str):
        return np.asarray(column)
    has_rows = all(isinstance(item, list | tuple | np.ndarray) for item in column)
    if has_rows and len(set(map(len, column))) == 1:
        kinds = {type(item) for row in column for item in row}
    else:
        kinds = set(map(type, column))
    if len(kinds) == 1 and issubclass(kinds.pop(), float | np.number):
        return np.asarray(column)
    if has_rows:
        column = [tuple(row) for row in column]
    return np.fromiter(column, object, len(column))

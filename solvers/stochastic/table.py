"""Lay out a strategy as rows of plain values, which a sweep can store and pandas can read."""

import dataclasses
import enum
import numbers
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from gamesweep.solvers.stochastic.graph import Explored

_RESERVED = {"state", "player", "action", "chance", "action_value", "state_value"}


def labels(explored: Explored) -> list[tuple[int, int, int, dict[str, Any]]]:
    """Return a row's numbers of the state, player and action, and the columns that name those."""
    moves = [
        (number, player, place, action)
        for number in explored.index.values()
        for player in range(explored.graph.players)
        for action, place in explored.actions(number, player).items()
    ]
    live = list(dict.fromkeys(move[0] for move in moves))
    states = _columns("state", [explored.states[number] for number in live], _RESERVED)
    by_state = dict(zip(live, states, strict=True))
    actions = _columns("action", [move[3] for move in moves], _RESERVED.union(*states[:1]))
    return [
        (number, player, place, {**by_state[number], "player": player + 1, **own})
        for (number, player, place, _), own in zip(moves, actions, strict=True)
    ]


def _columns(name: str, items: Sequence[Any], taken: set[str]) -> list[dict[str, Any]]:
    """Return each item, and each of its fields, as columns that hold one type each.

    A column with both text and numbers is text, and its numbers are repeated in a further column.
    """
    rows = [{name: _plain(item), **dict(_fields(name, name, item, taken))} for item in items]
    columns = {}
    for key in dict.fromkeys(key for row in rows for key in row):
        values = [row.get(key) for row in rows]
        columns[key] = values
        if str in (kinds := set(map(type, values))) and kinds & {bool, int, float}:
            columns[key] = [None if value is None else str(value) for value in values]
            columns[f"{key}_number"] = [None if type(value) is str else value for value in values]
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _fields(root: str, name: str, item: Any, taken: set[str]) -> Iterator[tuple[str, Any]]:
    """Yield the fields of a tuple or dataclass by their column names, flattening nested ones."""
    for field, value in _parts(item).items():
        key = f"{name}_{field}"
        if name == root and not field.isidentifier():
            key = f"{name}{field}"
        elif name == root and field not in taken:
            key = field
        if _parts(value):
            yield from _fields(root, key, value, taken)
        else:
            yield key, None if isinstance(value, tuple) else _plain(value)


def _parts(item: Any) -> dict[str, Any]:
    if dataclasses.is_dataclass(item):
        return {field.name: getattr(item, field.name) for field in dataclasses.fields(item)}
    if isinstance(item, tuple):
        names = getattr(item, "_fields", None) or map(str, range(1, len(item) + 1))
        return dict(zip(names, item, strict=True))
    return {}


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, enum.Enum):
        value = value.value if isinstance(value.value, str | int) else value.name
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, numbers.Integral):
        return int(value) if abs(int(value)) < 2**63 else str(value)
    if isinstance(value, frozenset):  # The order of a set of text differs between processes.
        return "{" + ", ".join(sorted(map(repr, value), key=lambda text: (len(text), text))) + "}"
    return float(value) if isinstance(value, numbers.Real) else str(value)

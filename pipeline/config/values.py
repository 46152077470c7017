"""Convert a config's keys and values to the plain JSON that a run's record can hold."""

import math
import numbers
import os
import re
import warnings
from collections.abc import Iterable, Mapping, Sized
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import parse_number, quoted, spell

_DEEPEST = 8
_LONGEST_LIST = 10**6
_LONGEST_RECORDED = 2000
_AS_POINTS = "To sweep its rows, give the table as a section's points: {'points': df}"

POINTS = "points"
"""The config key for the user's own table of points. Its value is passed on without conversion."""
AXES = "axes"
"""The config key for a function's parameter values, whose names and types are kept as given."""
CALL = "call"
"""The config key for the function to sweep: a callable, or text such as `model.py:duel`."""
GAME_OPTIONS = ("select", "guess", "measure")
"""The config keys that say how a user's game is solved and measured. They may be functions."""
STRATEGIES = "strategies"
"""The config key for the user's strategies: a list or table of functions, or of their names."""


class WithFolder(NamedTuple):
    """A config value, with the folder that its relative file paths start from."""

    folder: Path
    value: Any


def plain_key(key: object) -> str:
    """Normalize a key: lower case, with underscores in place of spaces and hyphens."""
    return "_".join(str(key).lower().replace("-", " ").split())


def plain_data(value: Any, depth: int = 0) -> Any:
    """Return a copy of config data in JSON's types, with normalized keys and fractions as text.

    `depth` is 0 for a whole config and 1 for a section.
    """
    if depth > _DEEPEST:
        raise InputError("the config's lists or tables are nested too deep")
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, Mapping):
        return _plain_table(value, depth)
    if hasattr(value, "columns"):
        raise InputError(f"a DataFrame cannot be a section or an axis. {_AS_POINTS}")
    if isinstance(value, numbers.Rational):
        number = parse_number(value)
        return int(number) if number.denominator == 1 else spell(number)
    if isinstance(value, float) and math.isfinite(value):
        return float(value)
    is_scalar = isinstance(value, str) or getattr(value, "ndim", None) == 0
    if isinstance(value, Iterable) and not is_scalar:
        items = list(islice(value, _LONGEST_LIST + 1))
        if len(items) > _LONGEST_LIST:
            raise InputError("a list has over a million values: give {from, to, step} instead")
        # The tables in a list at the top of a config are sections: [[shootout]].
        return [plain_data(i, depth + (depth != 1 or not isinstance(i, Mapping))) for i in items]
    return str(value)


def as_recorded(section: Mapping[str, Any]) -> dict[str, Any]:
    """Return a config section as JSON to save with a run, abbreviating functions and big data."""
    shorten = {
        POINTS: _points_in_brief,
        AXES: _axes_in_brief,
        CALL: _call_in_brief,
        STRATEGIES: _strategies_in_brief,
        **dict.fromkeys(GAME_OPTIONS, _call_in_brief),
    }
    return {
        key: shorten[key](value) if key in shorten and value is not None else value
        for key, value in section.items()
    }


def _axes_in_brief(axes: Any) -> Any:
    if not isinstance(axes, Mapping):
        return _points_in_brief(axes)
    return {str(name): _axis_in_brief(axis) for name, axis in axes.items()}


def _axis_in_brief(axis: Any) -> Any:
    is_scalar = isinstance(axis, str) or getattr(axis, "ndim", None) == 0
    if isinstance(axis, Sized) and not is_scalar and len(axis) > _LONGEST_RECORDED:
        return f"({len(axis):,} values)"
    return plain_data(axis.tolist() if hasattr(axis, "tolist") else axis, 3)


def _call_in_brief(call: Any) -> str:
    return getattr(call, "__qualname__", type(call).__name__) if callable(call) else str(call)[:200]


def _strategies_in_brief(strategies: Any) -> Any:
    if isinstance(strategies, Mapping):
        return {str(label): _call_in_brief(each) for label, each in strategies.items()}
    return list(map(_call_in_brief, strategies))


def _points_in_brief(points: Any) -> Any:
    """Summarize a user's points for the saved config: a file name, a short list or a placeholder.

    A large table is saved in a file of its own.
    """
    if isinstance(points, str | os.PathLike):
        return os.fspath(points)
    if isinstance(points, list | tuple) and len(points) < _LONGEST_RECORDED:
        listed = plain_data(points, 2)
        if len(str(listed)) < _LONGEST_RECORDED and "None" not in str(listed):
            return listed
    return "(a table that was given in place of a file)"


def _plain_table(table: Mapping[Any, Any], depth: int) -> dict[str, Any]:
    plain: dict[str, Any] = {}
    for key, value in table.items():
        if plain_key(key) in plain:
            raise InputError(f"the key {quoted(plain_key(key))} is given twice: keep one")
        stays_raw = depth == 1 and plain_key(key) in (POINTS, AXES, CALL, STRATEGIES, *GAME_OPTIONS)
        plain[plain_key(key)] = value if stays_raw else plain_data(value, depth + 1)
    if depth == 1:
        _check_axes_are_no_table(table, plain)
    return plain


def _check_axes_are_no_table(given: Mapping[Any, Any], plain: Mapping[str, Any]) -> None:
    """Raise or warn if a config's `x1`, `x2`, ... look like the columns of a table of points.

    Every combination of their values is swept, which would turn 1,000 rows into 10**9 points.
    """
    axes = {key: axis for key, axis in plain.items() if re.fullmatch(r"x\d+", key)}
    lengths = {len(axis) if isinstance(axis, list) else 0 for axis in axes.values()}
    if len(axes) < 2 or len(lengths) > 1 or max(lengths) < 2:
        return
    product = f"{', '.join(axes)} are axes, whose every combination is swept"
    kinds = {type(value).__name__ for key, value in given.items() if plain_key(key) in axes}
    if kinds <= {"Series", "ChunkedArray"}:
        raise InputError(
            f"{product}, but these are a table's columns. {_AS_POINTS}. "
            "For every combination, give each as a sorted list"
        )
    if max(lengths) > 3 and not all(map(_is_sorted, axes.values())):
        warnings.warn(
            f"{product}, though these look like a table's columns. To sweep its rows, "
            "give them as points. To silence this, sort each list and leave out repeats.",
            stacklevel=1,
        )


def _is_sorted(axis: list[Any]) -> bool:
    floats = (value for value in axis if isinstance(value, int | float))
    steps = {(after > before) - (after < before) for before, after in pairwise(floats)}
    return steps <= {1} or steps == {-1}

"""Turn what a user's function returns into rows of an Arrow table."""

import dataclasses
import datetime
import enum
import numbers
import os
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import accumulate, chain
from typing import Any

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.errors import ResultError
from gamesweep.pipeline.plan import RUN_COLUMN
from gamesweep.pipeline.store import widening
from gamesweep.solvers.numbers import quoted

VALUE = "value"
"""The name of the result column for a function that returns a single unnamed value."""

Row = dict[str, Any]

_ARROW_TYPES = {
    type(None): pa.null(),
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    str: pa.string(),
    bytes: pa.binary(),
}
_PLAIN = frozenset(_ARROW_TYPES)
_DTYPES = {"b": np.bool_, "i": np.int64, "u": np.int64, "f": np.float64}


@dataclasses.dataclass(frozen=True)
class PerPoint:
    """What a batch function returns in place of arrays if its points' results differ in shape."""

    results: Sequence[Any]
    """For each point, whatever a plain function may return, or the exception that it raised."""


class UnusableError(Exception):
    """A user's function returned a value that a table cannot store. The message says why."""


def as_rows(result: Any, given: Row | None = None) -> list[Row]:
    """Convert what one call of a user's function returned into rows of copied, plain values.

    An entry that only hands back one of the arguments `given` is left out.
    """
    kind = type(result)
    if kind is dict and not given and _PLAIN.issuperset(map(type, result.values())):
        return [result.copy()]
    if kind is float or kind is int:
        return [{VALUE: result}]
    if _is_frame(result):
        result = _frame_table(result).to_pylist()
    records = result if isinstance(result, list | Iterator) else [result]
    return [_as_row(each, given or {}) for each in records]


def rows_table(points: pa.Table, rows: Sequence[Row]) -> pa.Table:
    """Join a table of parameter values with the function's result for each row, as new columns."""
    try:
        names = dict.fromkeys(chain.from_iterable(rows))
        return _joined(points, {name: _array([row.get(name) for row in rows]) for name in names})
    except UnusableError as error:
        if len(rows) == 1:
            raise unusable(error, points, 0) from None
    # Halving finds the one row at fault, or else two rows whose types conflict.
    half = len(rows) // 2
    return widening.concatenate(
        [rows_table(points[:half], rows[:half]), rows_table(points[half:], rows[half:])]
    )


def batch_table(points: pa.Table, result: Any) -> pa.Table:
    """Join a table of parameter values with the arrays that a vectorized call on it returned."""
    try:
        if _is_frame(result):
            result = _frame_table(result)
            columns = dict(zip(result.column_names, result.columns, strict=True))
        else:
            columns = dict(_named_values(result))
        for name, values in columns.items():
            _check_length(name, values, len(points))
        arrays = {name: _direct_array(values) for name, values in columns.items()}
        if all(array is not None for array in arrays.values()):
            return _joined(points, arrays)
        listed = [_plain(values) for values in columns.values()]
    except UnusableError as error:
        raise unusable(error, points, 0) from None
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*listed, strict=True)]
    return rows_table(points, rows)


def unusable(error: UnusableError, points: pa.Table, row: int) -> ResultError:
    """Return the error that tells the user at which point a result was unusable."""
    return ResultError(f"At {widening.describe_point(points, row)}, the function returned {error}.")


def _is_frame(result: Any) -> bool:
    """Tell a data frame from a record that happens to have a field called `columns`."""
    is_record = isinstance(result, tuple | Mapping) or dataclasses.is_dataclass(result)
    return hasattr(type(result), "columns") and not is_record


def _frame_table(frame: Any) -> pa.Table:
    """Convert a data frame. A pandas index becomes a column, unless it only numbers the rows."""
    try:
        if hasattr(frame, "iloc"):
            is_count = frame.index.names == [None] and frame.index.dtype.kind in "iu"
            frame = frame.reset_index(drop=is_count)
        return pa.table(frame)
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise UnusableError(f"a data frame that cannot be stored: {error}") from None


def _as_row(result: Any, given: Row) -> Row:
    row = {}
    for name, value in _named_values(result).items():
        try:
            if not (name in given and value is given[name]):
                row[name] = _plain(value)
        except UnusableError:
            # A library's result, such as that of SciPy's t-test, may hold private helpers.
            if isinstance(result, Mapping) or not name.startswith("_"):
                raise
    return row


def _named_values(result: Any) -> Mapping[str, Any]:
    if result is None:
        return {}
    if hasattr(result, "_asdict"):
        return result._asdict()
    if dataclasses.is_dataclass(result):
        return {field.name: getattr(result, field.name) for field in dataclasses.fields(result)}
    if isinstance(result, tuple):
        raise UnusableError(
            'a tuple, whose values have no names: return a dict such as {"win": win, "rounds": n}'
        )
    is_series = hasattr(result, "items") and all(isinstance(key, str) for key, _ in result.items())
    return dict(result.items()) if isinstance(result, Mapping) or is_series else {VALUE: result}


def _plain(value: Any) -> Any:
    if type(value) in _PLAIN:
        return value
    if type(value).__name__ in ("NAType", "NaTType"):  # The missing values of pandas
        return None
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "mM":
        return value.astype(str).tolist()  # `tolist` alone would give bare nanoseconds.
    if isinstance(value, enum.Enum):
        return value.value if isinstance(value.value, str | int) else value.name
    if isinstance(value, list | tuple | range):
        return list(value) if _PLAIN.issuperset(map(type, value)) else list(map(_plain, value))
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real | Decimal):
        return float(value)
    if isinstance(value, str | os.PathLike):
        return str(value)
    if isinstance(value, datetime.date):
        return value.isoformat()
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(value, method) and type(listed := getattr(value, method)()) is not type(value):
            return _plain(listed)
    raise UnusableError(
        f"{quoted(value)}, of type {type(value).__name__}, where a column holds numbers, text, "
        "booleans or lists of those: give each part of it a column of its own"
    )


def _array(values: list[Any]) -> pa.Array:
    """Convert Python values to an Arrow array of the narrowest type that holds them all."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {list}:
        offsets = pa.array(accumulate((len(v or ()) for v in values), initial=0), pa.int32())
        items = _array([item for value in values for item in value or ()])
        return pa.ListArray.from_arrays(offsets, items, mask=pa.array([v is None for v in values]))
    if len(kinds) > 1 and not kinds <= {bool, int, float}:
        raise UnusableError("a list whose items are of different types: give them one type")
    if len(kinds) > 1 and bool in kinds:
        values = [int(value) if type(value) is bool else value for value in values]
    widest = max(kinds, key=list(_ARROW_TYPES).index, default=type(None))
    try:
        return pa.array(values, _ARROW_TYPES[widest])
    except (OverflowError, pa.ArrowInvalid):
        raise UnusableError(
            "a whole number that is too large for its column: return it as a float or as text"
        ) from None
    except UnicodeError:
        raise UnusableError("text that is not valid Unicode: return it as bytes") from None


def _check_length(name: str, values: Any, points: int) -> None:
    sized = hasattr(values, "__len__") and getattr(values, "ndim", 1) > 0
    length = len(values) if sized and not isinstance(values, str | bytes) else None
    if length != points:
        found = "a single value" if length is None else f"{length:,} values"
        raise UnusableError(
            f"{found} as {name}, for a batch of {points:,} that starts there: "
            "with batch=True, return arrays with one entry for each point"
        )


def _direct_array(values: Any) -> pa.Array | None:
    """Return a plain Arrow or NumPy array as a column, with no detour through Python objects."""
    if isinstance(values, pa.Array) and values.type in _ARROW_TYPES.values():
        return values
    if type(values) is not np.ndarray or values.dtype.kind not in _DTYPES:
        return None
    if values.dtype == np.uint64 or not values.size:
        return None
    array = pa.array(values.astype(_DTYPES[values.dtype.kind], order="C").ravel())
    for length in reversed(values.shape[1:]):
        array = pa.ListArray.from_arrays(np.arange(0, len(array) + 1, length, dtype="i4"), array)
    return array


def _joined(points: pa.Table, arrays: Mapping[str, pa.Array]) -> pa.Table:
    """Append a function's result columns to its parameters, except those that echo a parameter."""
    taken = {RUN_COLUMN, *map(str.lower, points.column_names)}
    for name, array in arrays.items():
        if not isinstance(name, str) or not name.strip():
            raise UnusableError(f"a column named {name!r}: name each column by text")
        if name in points.column_names and array.to_pylist() == points[name].to_pylist():
            continue
        if name.lower() in taken:
            raise UnusableError(f"a column {name}, and that name is taken: rename it")
        taken.add(name.lower())
        points = points.append_column(widening.returned_field(name, array), [array])
    return points

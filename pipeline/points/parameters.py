"""Read the points at which to call a user's function from a config's `axes`, `sample`, `points`."""

import math
import numbers
import sys
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.config.axes import Interval, Range, axis_or_interval, needs_sample
from gamesweep.pipeline.config.toml import LongDecimal
from gamesweep.pipeline.config.values import AXES, POINTS, plain_data
from gamesweep.pipeline.merging import DESIGNS
from gamesweep.pipeline.plan import RUN_COLUMN, Attachment
from gamesweep.pipeline.points.arguments import Parameters, table_of_points, unstorable
from gamesweep.pipeline.points.axes import Parameter
from gamesweep.pipeline.points.design import Design
from gamesweep.pipeline.points.grid import Grid
from gamesweep.pipeline.points.input_table import check_unicode
from gamesweep.pipeline.points.retyping import retyped
from gamesweep.pipeline.points.sample import SampleSettings
from gamesweep.pipeline.points.table import PointTable
from gamesweep.pipeline.points.unions import union
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import named, parse_number, quoted

_SAMPLE = "sample"
_LONGEST_LIST = 10**6
_TYPES = {bool: pa.bool_(), int: pa.int64(), float: pa.float64(), str: pa.string()}


def read_design(
    name: str, section: Mapping[str, Any], parameters: Parameters | None = None
) -> Design:
    """Return the points at which to call a function, from its config section or saved settings.

    `name` is the section's, for error messages. Keys that are not about points are ignored.
    """
    parameters = parameters or Parameters()
    if DESIGNS in section:
        designs = [read_design(name, each) for each in section[DESIGNS]]
        for typed in designs:  # An axis of only None has the type that it has in the others.
            designs = [retyped(design, typed, {}) for design in designs]
        return union(designs)
    if section.get(POINTS) is None:
        design = _from_axes(name, section.get(AXES), section.get(_SAMPLE), parameters)
    elif other := next((key for key in (AXES, _SAMPLE) if section.get(key) is not None), None):
        raise InputError(f"{name}.points replaces the axes: remove either it or {other}")
    else:
        design = named(f"{name}.points", _from_table, section[POINTS], parameters)
    named(name, _check_names, design.schema.names)
    return design


def _from_table(source: Any, parameters: Parameters) -> Design:
    if isinstance(source, Attachment):
        return PointTable.attached(source)
    if _is_one_axis(source):
        raise InputError(
            f"{quoted(source)} names no parameter: give a mapping such as {{'a': [0.1, 0.5]}}, "
            "a data frame or a list of dicts"
        )
    rows = table_of_points(source, parameters)
    if not len(rows):
        raise InputError("it has no points: add a row")
    _check_names(rows.column_names)
    return PointTable.of(rows)


def _is_one_axis(source: Any) -> bool:
    """Tell whether `source` is a number or a flat list of values, rather than a table of points."""
    if isinstance(source, list | tuple | range):
        return bool(source) and np.isscalar(source[0])
    is_vector = getattr(source, "ndim", None) == 1 and not getattr(source.dtype, "names", None)
    return is_vector or isinstance(source, numbers.Number)


def _from_axes(name: str, given: Any, sample: Any, parameters: Parameters) -> Design:
    is_recorded = isinstance(given, list) and all(
        isinstance(p, list) and len(p) == 2 for p in given
    )
    if not (is_recorded or isinstance(given, Mapping)) or not given:
        raise InputError(
            f"{name}.axes must give each parameter its values, as in {{'a': [0.1, 0.5], 'n': 3}}. "
            "Or give a table of points"
        )
    values = dict(given)
    if isinstance(inner := values.get(_SAMPLE), Mapping) and not {"from", "to"} & set(inner):
        if sample is not None:
            raise InputError(f"{name}.sample is given among the axes too: keep one")
        sample = values.pop(_SAMPLE)
    named(f"{name}.axes", _check_names, list(values))
    axes = {
        key: named(f"{name}.axes.{key}", _axis, value, key, parameters)
        for key, value in values.items()
    }
    sampled = [key for key, axis in axes.items() if isinstance(axis, Interval)]
    if sample is None:
        if sampled:
            raise needs_sample(f"{name}.axes.{sampled[0]}")
        return Grid(tuple(axes.values()), tuple(axes))
    settings = SampleSettings.read(f"{name}.sample", plain_data(sample, 2))
    if not sampled:
        raise InputError(
            f"{name}.sample has no axis to draw from: give one as a range with no step or count, "
            "as in a = { from = 0, to = 1 }"
        )
    return settings.design(name, axes, nested=True)


def _check_names(names: Sequence[Any]) -> None:
    check_unicode(names)
    seen = set()
    for name in names:
        if not isinstance(name, str) or not name.strip():
            raise InputError(f"{quoted(name)} cannot name a parameter: give it a name in text")
        if name.lower() == RUN_COLUMN:
            raise InputError(f"the column {name} tells folders apart in queries: rename it")
        if name.lower() in seen:
            raise InputError(
                f"two columns would be called {name}, as SQL ignores letter case: rename one"
            )
        seen.add(name.lower())


def _axis(value: Any, name: str, parameters: Parameters) -> Parameter | Interval:
    """Parse a parameter's values. A range gives integers only if `from` and `step` are integers."""
    if isinstance(value, range) and value:
        first, last = sorted((value[0], value[-1]))
        step = abs(value.step) if last > first else 1
        value = {"from": first, "to": last, "step": step}
    if not isinstance(value, Mapping):
        return _listed(value, name, parameters)
    axis = axis_or_interval(plain_data(value, 3), _parse_double)
    if isinstance(axis, Interval):
        return axis
    is_whole = all(isinstance(value.get(key), numbers.Integral) for key in ("from", "step"))
    if not isinstance(axis, Range):
        return _listed(list(map(int if is_whole else float, axis)), name, parameters)
    if is_whole:
        _check_fits([int(axis.first), int(axis.last)])
    elif axis.step < math.ulp(max(abs(axis.first), abs(axis.last))):
        raise InputError("its values are too close for floats to tell apart: take a longer step")
    return Parameter(axis, _TYPES[int if is_whole else float])


def _parse_double(value: object) -> Fraction:
    if abs(number := parse_number(value)) > sys.float_info.max / 2:
        raise InputError(f"{quoted(value)} is too large for a range of floats")
    return number


def _listed(value: Any, name: str, parameters: Parameters) -> Parameter:
    if isinstance(value, str | bytes) or getattr(value, "ndim", 1) == 0 or not np.iterable(value):
        value = [value[()] if isinstance(value, np.ndarray) else value]
    if not isinstance(value, Collection):
        raise InputError("an iterator can be read only once: give its values as a list")
    if not 0 < len(value) <= _LONGEST_LIST:
        raise InputError(
            "a list has over a million values: give {from, to, step} instead"
            if len(value)
            else "the axis is empty: give it at least one value"
        )
    values: list[Any] = list(
        map(_scalar, value.to_numpy() if hasattr(value, "to_numpy") else value)
    )
    nothing = (None,) * any(each is None for each in values)
    values = [each for each in values if each is not None]
    kinds = set(map(type, values))
    if kinds == {int, float} and all(
        abs(each) < 2**1023 and float(each) == each for each in values if type(each) is int
    ):
        values, kinds = parameters.as_floats(name, values), {float}
    if len(kinds) > 1 or not kinds <= _TYPES.keys():
        values, kinds = parameters.as_text(name, values), {str}
    distinct: tuple[Any, ...] = tuple(sorted(set(values)))
    if kinds == {int}:
        _check_fits([distinct[0], distinct[-1]])
    check_unicode(distinct)
    return Parameter((*nothing, *distinct), _TYPES[kinds.pop()] if kinds else pa.null())


def _scalar(value: Any) -> Any:
    """Return a number, a boolean or text as Python's own type, and any other value as it is."""
    if isinstance(value, np.timedelta64):  # NumPy counts it among the integers.
        raise unstorable(value)
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real | Decimal | LongDecimal):
        # A narrow float means the decimal that it prints as. Adding 0 turns -0.0 into 0.0.
        number = float(str(value) if isinstance(value, np.float32 | np.float16) else value) + 0.0
        if math.isnan(number):
            raise unstorable(value)
        return number
    return str.__str__(value) if isinstance(value, str) else value


def _check_fits(ends: Sequence[int]) -> None:
    for end in ends:
        if not -(2**63) <= end < 2**63:
            raise InputError(f"{quoted(end)} does not fit a 64-bit column: give it as a float")

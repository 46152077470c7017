"""Store the values that a user's function is given, so that each reaches it as it was written.

A column holds numbers, text or booleans, and nulls. Any other value is stored as text, and is kept
beside the table in `Objects`:

    [(1, 2), {"k": 3}]    is stored as    ['[1, 2]', '{"k": 3}']
    [1, 0.5]              is stored as    [1.0, 0.5]
"""

import datetime
import json
import numbers
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.points.input_table import (
    ABSENT,
    InputTable,
    check_unicode,
    common_type,
    read_table,
)
from gamesweep.pipeline.points.text_columns import arrow_type, labels_in, parameters_in
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import quoted

Objects = Mapping[str, Mapping[Any, Any]]
"""For each column that stores values in another type: the value that each cell stands for."""

REQUIRED = object()
"""The default of a parameter that has none."""
LEFT_OUT = ...
"""The value, among `Objects`, of a keyword that is not passed."""
_CONTAINERS = (tuple, list, dict, np.ndarray)
_AS_TEXT = (numbers.Number, Decimal, datetime.date, datetime.time, datetime.timedelta, os.PathLike)


@dataclass(frozen=True)
class Parameters:
    """What a function takes. By default, any keyword."""

    defaults: Mapping[str, Any] = field(default_factory=dict)
    takes_any: bool = True
    objects: dict[str, dict[str | None, Any]] = field(default_factory=dict)
    """The values that `as_text` has stored so far."""
    whole: dict[str, dict[float, int]] = field(default_factory=dict)
    """The whole numbers that `as_floats` has stored so far."""

    def takes(self, name: str) -> bool:
        return self.takes_any or name in self.defaults

    def named(self, heading: str) -> str | None:
        """Return the parameter that a heading names, in any letter case and with spaces for `_`."""
        plain = "_".join(heading.lower().split())
        alike = [name for name in self.defaults if name.lower() == plain]
        return heading if heading in self.defaults else alike[0] if len(alike) == 1 else None

    def as_text(self, name: str, values: Sequence[Any]) -> list[str | None]:
        """Return the text that stores each of a column's values, and remember what it means."""
        known, texts = self.objects.setdefault(name, {}), list(map(_text, values))
        check_unicode(texts)
        for text, value in zip(texts, values, strict=True):
            other = value if text is None else known.setdefault(text, value)
            if repr(other) != repr(value) and not (isinstance(value, dict) and value == other):
                raise InputError(
                    f"{quoted(other)} and {quoted(value)} would both be stored as {text}: keep one"
                )
        return texts

    def as_floats(self, name: str, values: Sequence[Any]) -> list[float | None]:
        """Return a column's numbers as floats, and remember those given only as whole numbers."""
        floats = {value for value in values if not isinstance(value, numbers.Integral)}
        if whole := {float(value): int(value) for value in set(values) - floats}:
            self.whole[name] = whole
        return [None if value is None else float(value) for value in values]

    def stored_defaults(self, names: Collection[str]) -> dict[str, Any]:
        """Return the defaults of these parameters as their columns store them, where they can."""
        stored = {}
        for name in (name for name in self.defaults if name in names):
            default = self.defaults[name]
            default = default.item() if isinstance(default, np.generic) else default
            if name in self.objects and _is_storable(default):
                stored[name] = _text(default)
            elif type(default) in (type(None), bool, int, float, str):
                stored[name] = default
        return stored


def table_of_points(source: Any, parameters: Parameters) -> pa.Table:
    """Read a function's table of points. A column that it does not take is a label."""
    given = read_table(source, parameters.named, verbatim=True)
    columns = [at for at, name in enumerate(given.names) if name or any(given.columns[at])]
    names = {at: _column_name(given, at, parameters) for at in columns}
    cells = parameters_in(given, [at for at in columns if parameters.takes(names[at])])
    stored = {at: _stored(given, names[at], each, parameters) for at, each in cells.items()}
    stored |= labels_in(given, [at for at in columns if at not in stored])
    arrays = [pa.array(stored[at], arrow_type(stored[at])) for at in columns]
    return pa.table(arrays, names=list(names.values()))


def _column_name(given: InputTable, at: int, parameters: Parameters) -> str:
    heading = given.names[at]
    name = parameters.named(heading)
    return name if name and name not in given.names else heading or f"column{at + 1}"


def _stored(given: InputTable, name: str, cells: list[Any], parameters: Parameters) -> list[Any]:
    """Return a parameter's column as it is stored. A row without the key gets the default."""
    absent = [row for row, cell in zip(given.row_numbers, cells, strict=True) if cell is ABSENT]
    default = parameters.defaults.get(name, LEFT_OUT)
    if absent and not _is_storable(default):
        if name in parameters.defaults and default is REQUIRED:
            raise InputError(f"row {absent[0]:,} has no {name}, which has no default: add it")
        if any(cell is None for cell in cells):
            raise InputError(f"row {absent[0]:,} has no {name}, and another has None: give it one")
        parameters.objects.setdefault(name, {})[None], default = LEFT_OUT, None
    cells = [default if cell is ABSENT else cell for cell in cells]
    filled = [cell for cell in cells if cell is not None]
    kind = common_type(filled)
    if kind is str and not all(isinstance(cell, str) for cell in filled):
        return parameters.as_text(name, cells)
    if kind is float and not given.separator:  # A spreadsheet writes 1.0 as 1.
        return parameters.as_floats(name, cells)
    return [None if cell is None else kind(cell) for cell in cells]


def _is_storable(value: Any) -> bool:
    try:
        _text(value)
    except InputError:
        return False
    return True


def _text(value: Any) -> str | None:
    plain = _as_json(value)
    if type(value) in _CONTAINERS:
        return json.dumps(plain, ensure_ascii=False, sort_keys=True)
    return None if value is None else str(value)


def _as_json(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind not in "mM":
        value = value.tolist()
    if type(value) is dict:
        return {_text(key) or "null": _as_json(item) for key, item in value.items()}
    if type(value) in (tuple, list):
        return list(map(_as_json, value))
    if type(value) in (type(None), bool, int, float, str):
        return value
    if isinstance(value, (*_AS_TEXT, np.datetime64)) and not hasattr(value, "_value_"):
        return str(value)
    raise unstorable(value)


def unstorable(value: Any) -> InputError:
    return InputError(
        f"{quoted(value)} cannot be a parameter's value: give numbers, text, booleans or None, or "
        "tuples, lists and dicts of those. To sweep other objects, sweep their names and look them "
        "up in the function"
    )

"""A config's keys and values, brought to the plain JSON that a run's record can hold."""

import math
import numbers
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from solvers.errors import InputError
from solvers.numbers import parse_number, quoted, spell

_DEEPEST = 8
_LONGEST_LIST = 10**6


def plain_key(key: object) -> str:
    """A key without regard to letter case, stray spaces, or hyphens for underscores."""
    return "_".join(str(key).lower().replace("-", " ").split())


def plain_data(value: Any, depth: int = 0) -> Any:
    """A copy in JSON's types, with plain keys. NumPy's arrays and fractions lose nothing."""
    if depth > _DEEPEST:
        raise InputError("the config's lists or tables are nested too deep")
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, Mapping):
        return _plain_table(value, depth)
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
        return [plain_data(item, depth + 1) for item in items]
    return str(value)


def _plain_table(table: Mapping[Any, Any], depth: int) -> dict[str, Any]:
    plain: dict[str, Any] = {}
    for key, value in table.items():
        if plain_key(key) in plain:
            raise InputError(f"the key {quoted(plain_key(key))} is given twice: keep one")
        plain[plain_key(key)] = plain_data(value, depth + 1)
    return plain

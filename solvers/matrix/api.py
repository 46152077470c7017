"""Validate and solve one matrix game that a user gives."""

import math
import numbers
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from gamesweep.solvers.errors import InputError
from gamesweep.solvers.matrix.exact import Solution, solve_exactly
from gamesweep.solvers.numbers import parse_number, parse_switch, quoted

_MOST_EXACT_CELLS = 400
_LARGEST_FLOAT = 1e300


def solve(payoffs: Iterable[Iterable[object]], *, exact: bool | None = None) -> Solution:
    """Solve a two-player zero-sum matrix game.

    `payoffs` are the row player's, as an array or a list of rows of numbers, fractions or text such
    as `"1/3"`. `exact` says whether to solve in fractions, which is the default if there are at
    most 400 payoffs and none is a float.

    Examples
    --------
    >>> from gamesweep import matrix
    >>> solution = matrix.solve([[4, 1], [1, 2]])
    >>> solution.value, solution.strategy
    (Fraction(7, 4), (Fraction(1, 4), Fraction(3, 4)))
    """
    rows = [_listed(row) for row in _listed(payoffs)]
    if len(set(map(len, rows))) > 1:
        raise InputError("the rows of payoffs differ in length: give each the same number")
    if exact is None:
        small = len(rows) * len(rows[0]) <= _MOST_EXACT_CELLS
        exact = small and not any(_is_float(entry) for row in rows for entry in row)
    if parse_switch(exact):
        return solve_exactly([[parse_number(entry) for entry in row] for row in rows])
    return solve_in_floats([[_as_float(entry) for entry in row] for row in rows])


def solve_in_floats(payoffs: Sequence[Sequence[Fraction | float]]) -> Solution:
    import numpy as np

    from gamesweep.solvers.matrix.certified import solve_many

    matrix = np.array(payoffs, float)
    value, gap, strategy, rival_strategy = (each[0].tolist() for each in solve_many(matrix[None]))
    rounding = (sum(matrix.shape) + 4) * math.ulp(1.0) * float(np.abs(matrix).max())
    return Solution(value + 0.0, tuple(strategy), tuple(rival_strategy), gap + rounding)


def _listed(value: Any) -> list[Any]:
    value = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(value, Iterable) or isinstance(value, str | bytes | Mapping):
        raise InputError(
            f"{quoted(value)} is not a list: give the payoffs as rows, such as [[4, 1], [1, 2]]"
        )
    if not (entries := list(value)):
        raise InputError("the payoffs are empty: give at least one row and one column")
    return entries


def _is_float(entry: object) -> bool:
    return isinstance(entry, numbers.Real) and not isinstance(entry, numbers.Rational)


def _as_float(entry: object) -> float:
    number = entry if isinstance(entry, float) and math.isfinite(entry) else parse_number(entry)
    if not -_LARGEST_FLOAT <= number <= _LARGEST_FLOAT:
        raise InputError(f"{quoted(entry)} is too large for floats: scale it, or set exact=True")
    return float(number)

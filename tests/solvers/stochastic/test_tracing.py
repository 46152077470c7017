"""Whatever the rules do with a parameter, a batch gives each point what `solve` gives it."""

import contextlib
import copy
import dataclasses
import functools
import itertools
import json
import math
import statistics
import sys
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from examples.duel import Duel
from gamesweep import stochastic

RATE = HIGHEST = 0.0
MEMO = {}


def catching(error, compute, otherwise=0.0):
    def use(a):
        try:
            return compute(a)
        except error:
            return otherwise

    return use


def bare_except(a):
    try:
        return math.sqrt(a)
    except:  # noqa: E722
        return 0.0


def returns_from_finally(a):
    chance = 0.0
    with contextlib.suppress(BaseException):
        try:
            chance = math.sqrt(a)
        finally:
            chance /= 2
    return chance


def raises_its_own(a):
    try:
        return math.sqrt(a)
    except BaseException as error:
        raise ValueError("a bad accuracy") from error


def strictly(compute):
    return catching(FloatingPointError, np.errstate(all="raise")(compute), 0.7)


def by_global(a):
    global RATE
    RATE = a
    return (lambda: RATE / 2)()


def keeps_the_highest(a):
    global HIGHEST
    HIGHEST = max(HIGHEST, a)
    return min(a, math.sqrt(HIGHEST) + 1)


def by_dict(a):
    try:
        return MEMO[a]
    except KeyError:
        return MEMO.setdefault(a, a / 3)


def by_last_value(a, last=[None, None]):  # noqa: B006
    if last[0] != a:
        last[:] = a, a * a
    return last[1]


def by_match(a):
    match a:
        case 0:
            return 0.9
        case float():
            return a / 2
    return 0.1


@dataclasses.dataclass(frozen=True)
class Settings:
    a: float


by_dispatch = functools.singledispatch(lambda a: 0.0)
by_dispatch.register(float, lambda a: a)

# At the first point, where a is 0, most wrong ways through these give the right number.
USES = {
    "math": lambda a: math.exp(-a),
    "numpy": lambda a: np.sqrt(a),
    "array": lambda a: np.array([a, 0.2]).mean(),
    "numpy operand": lambda a: np.float64(0.5) * a,
    "numpy booleans": lambda a: 0.4 * ((np.float64(1) * a > 0.1) + (np.float64(1) * a != 0.9)),
    "single precision": lambda a: float(np.float32(0.1) * a),
    "power": lambda a: (a**2 + 0.5**a + abs(-a) ** 0.5) / 3,
    "complex": lambda a: abs((0.5 - a) ** 0.5),
    "round": lambda a: round(a, 1),
    "int": lambda a: [0.2, 0.4, 0.6][int(2 * a)],
    "remainder": lambda a: a % 0.3,
    "text": lambda a: len(f"{a}") / 20,
    "Fraction": lambda a: float(Fraction(a).limit_denominator(3)),
    "exact comparison": lambda a: 0.9 if a < Fraction(1, 3) else 0.1,
    "equality": lambda a: 0.9 if a in (None, "low", 1) else 0.2 if a != 0.9 else 0.4,
    "statistics": lambda a: statistics.mean([a, 0.5]),
    "copy": lambda a: copy.deepcopy(Settings(a)).a,
    "isinstance": lambda a: a if isinstance(a, float) else 0.0,
    "isinstance numpy": lambda a: a * isinstance(a * np.float64(1), np.floating),
    "type": lambda a: a if type(a) is float else 0.0,
    "type as a key": lambda a: a * {float: 1}.get(type(a), 0),
    "name of the type": lambda a: a * (type(a).__name__ == "float"),
    "hasattr": lambda a: a * hasattr(a, "is_integer"),
    "match": by_match,
    "dispatch": by_dispatch,
    "bare except": bare_except,
    "finally": returns_from_finally,
    "raise from": raises_its_own,
    "Exception": catching(Exception, math.sqrt),
    "Exception in numpy": catching(Exception, np.sqrt),
    "TypeError in Decimal": catching(TypeError, lambda a: float(Decimal(a))),
    "TypeError in json": catching(TypeError, lambda a: json.loads(json.dumps(a))),
    "ValueError": catching(ValueError, lambda a: math.sqrt(0.5 - a), 0.8),
    "ZeroDivisionError": catching(ZeroDivisionError, lambda a: abs(0.01 / (a - 0.9)), 0.7),
    "zero to a power": catching(ZeroDivisionError, lambda a: (1 - a) ** -0.1 / 2, 0.7),
    "OverflowError": catching(OverflowError, lambda a: 1 / (1 + 10.0 ** (400 * a)), 0.7),
    "infinity": lambda a: 1 / (1 + 1e308 * a * 4),
    "numpy overflow": strictly(lambda a: 1 / (1 + np.float64(1e308) * a * 4)),
    "numpy underflow": strictly(lambda a: 0.2 + np.float64(1e-300) ** (2 * a) / 2),
    "numpy division": strictly(lambda a: abs(np.float64(0.01) / (a - 0.9))),
    "numpy ignoring": np.errstate(all="ignore")(lambda a: min(np.float64(0.1) / (1 - a), 1)),
    "global": by_global,
    "global that outlives": keeps_the_highest,
    "cache": functools.cache(lambda a: a / 2),
    "dict": by_dict,
    "last value": by_last_value,
}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("use", USES.values(), ids=USES)
def test_any_use_of_a_parameter_gives_the_row_of_a_direct_solve(use, order):
    points = list(itertools.product([0.0, 0.25, 1 / 3, 0.9, 1.0][::order], [0.5, 0.2]))
    solver = stochastic.BatchSolver(lambda a, b: Duel(use(a), b))
    solved = solver.solve(dict(zip("ab", np.array(points).T, strict=True)))
    for row, (a, b) in enumerate(points):
        alone = stochastic.solve(Duel(use(a), b), exact=False)
        assert (tuple(solved.payoffs[row]), solved.steps[row]) == (alone.payoffs, alone.steps)


@pytest.mark.parametrize(
    ("name", "readings"), [("numpy operand", 2), ("global", 2), ("ZeroDivisionError", 2)]
)
def test_rules_that_can_be_recorded_are_read_once_with_floats_and_once_traced(name, readings):
    made, before = [], sys.gettrace()
    solver = stochastic.BatchSolver(lambda a: made.append(1) or Duel(USES[name](a), 0.5))
    solver.solve({"a": np.linspace(0.1, 0.8, 200)})
    assert (len(made), sys.gettrace()) == (readings, before)


@pytest.mark.parametrize("as_array", [False, True])
def test_values_reach_the_game_as_they_were_given(as_array):
    given = [None, 0.25, 2**53 + 1, True, 1, 1.0, "1", (1, 0.5), {"k": [1]}, [2], 0.5, None]

    def game(value):
        if isinstance(value, float):
            return Duel(value, 0.5)
        return Duel(1 / (1 + list(map(repr, given)).index(repr(value))), 0.5)

    column = np.fromiter(given, object) if as_array else given
    solved = stochastic.BatchSolver(game).solve({"value": column})
    assert list(map(tuple, solved.payoffs)) == [stochastic.solve(game(x)).payoffs for x in given]


def test_the_floats_of_a_column_with_none_are_still_traced():
    made = []
    solver = stochastic.BatchSolver(lambda a: made.append(1) or Duel(0.5 if a is None else a, 0.5))
    solver.solve({"a": [None, *np.linspace(0.1, 0.8, 50).tolist()]})
    assert len(made) == 3

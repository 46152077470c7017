"""Slow and plain ways to the same answers, and matrices of the kinds that trouble solvers."""

import itertools
from fractions import Fraction

import numpy as np
from scipy.optimize import linprog


def scipy_value(payoffs):
    """Maximise v over mixes that earn at least v against each column."""
    rows, columns = payoffs.shape
    found = linprog(
        [0] * rows + [-1],
        A_ub=np.column_stack([-payoffs.T, np.ones(columns)]),
        b_ub=np.zeros(columns),
        A_eq=[[1] * rows + [0]],
        b_eq=[1],
        bounds=[(0, None)] * rows + [(None, None)],
    )
    assert found.success
    return -found.fun


def bounds(payoffs, strategy, rival_strategy):
    """What my mix guarantees and what the rival's concedes, in the arithmetic of the arguments."""
    payoffs = np.array(payoffs, object)
    return min(np.array(strategy, object) @ payoffs), max(
        payoffs @ np.array(rival_strategy, object)
    )


def exact_ranges(payoffs, value):
    """Each row's least and greatest weight, from every vertex of the set of optimal mixes."""
    rows = len(payoffs)
    limits = [[payoff - value for payoff in column] for column in zip(*payoffs, strict=True)]
    limits += np.eye(rows, dtype=int).tolist()
    mixes = map(_mix_on, itertools.combinations(limits, rows - 1))
    vertices = [mix for mix in mixes if mix and all(np.array(limits, object) @ mix >= 0)]
    return [(min(weights), max(weights)) for weights in zip(*vertices, strict=True)]


def _mix_on(limits):
    """The weights that sum to 1 and make each limit 0, by Gauss-Jordan; None unless unique."""
    size = len(limits) + 1
    system = [[*map(Fraction, limit), 0] for limit in limits] + [[Fraction(1)] * (size + 1)]
    for at in range(size):
        system[at:] = sorted(system[at:], key=lambda row: not row[at])
        if not system[at][at]:
            return None
        pivot = [entry / system[at][at] for entry in system[at]]
        system = [[a - row[at] * b for a, b in zip(row, pivot, strict=True)] for row in system]
        system[at] = pivot
    return [row[-1] for row in system]


def _antisymmetric(random, shape):
    upper = np.triu(random.integers(-1, 2, (shape[0], shape[0])), 1)
    return upper - upper.T


def _repeated(random, shape):
    core = random.normal(size=(3, 3))
    return core[np.ix_(random.integers(3, size=shape[0]), random.integers(3, size=shape[1]))]


KINDS = {
    "normal": lambda random, shape: random.normal(size=shape),
    "degenerate": lambda random, shape: random.integers(-1, 2, shape),
    "antisymmetric": _antisymmetric,
    "repeated": _repeated,
    "constant": lambda random, shape: np.full(shape, random.normal()),
    "one row": lambda random, shape: random.normal(size=(1, shape[1])),
    "one column": lambda random, shape: random.normal(size=(shape[0], 1)),
    "nearly tied": lambda random, shape: (
        random.integers(2, size=shape) + 1e-9 * random.random(shape)
    ),
    "badly scaled": lambda random, shape: (
        random.normal(size=shape) * 10.0 ** random.integers(-8, 9, shape)
    ),
    "huge": lambda random, shape: random.normal(size=shape) * 1e200,
    "tiny": lambda random, shape: random.normal(size=shape) * 1e-200,
    "far from zero": lambda random, shape: random.normal(size=shape) + 1e9,
}


def matrices(kind, count, largest=9):
    random = np.random.default_rng(list(KINDS).index(kind))
    return [KINDS[kind](random, random.integers(1, largest + 1, 2)) * 1.0 for _ in range(count)]


def as_fractions(payoffs):
    return [[Fraction(payoff) for payoff in row] for row in payoffs.tolist()]

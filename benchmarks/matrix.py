"""One matrix game, beside QuantEcon and SciPy, on games drawn from a real solve."""

import random
import time
from collections import defaultdict
from collections.abc import Callable, Iterator

import numba
import numpy as np
from scipy.optimize import linprog

from benchmarks.rows import Row
from gamesweep.solvers.bidding import compiled
from gamesweep.solvers.bidding.compiled.patterns import hands
from gamesweep.solvers.bidding.game.problem import Problem
from gamesweep.solvers.bidding.game.rules import Objective, Position, Rules
from gamesweep.solvers.matrix.certified import solve_many

_CARDS = 10
Solver = Callable[[np.ndarray], np.ndarray]


def measure(quick: bool) -> Iterator[Row]:
    stacks = _draw(10_000 if quick else 50_000)
    ours, values = _time(lambda stack: solve_many(stack).value, stacks, repeats=9)
    sample = [stack[::50].copy() for stack in stacks]
    for name, target, (seconds, found), expected in (
        ("QuantEcon's `minmax`, compiled", 3, _time(_quantecon(), stacks, 9), values),
        ("SciPy's `linprog`", 2000, _time(_scipy, sample, 1), [each[::50] for each in values]),
    ):
        np.testing.assert_allclose(np.concatenate(found), np.concatenate(expected), atol=1e-6)
        yield Row(
            f"one matrix of a {_CARDS}-card solve, certificate included, against {name}",
            f"{seconds / ours:,.1f} times ({ours * 1e9:.0f} ns against {seconds * 1e9:,.0f} ns)",
            f"{target:,} times",
            seconds / ours >= target,
        )


def _draw(count: int) -> list[np.ndarray]:
    """Games drawn evenly from all that the solve meets, like bids merged, stacked by shape."""
    hand = tuple(range(1, _CARDS + 1))
    problem = Problem(Rules(Objective.POINTS), hand, hand, (hand,), depth=_CARDS)
    values = compiled.solve(problem)
    codes = list(map(np.concatenate, values.codes))
    weights = [len(codes[left]) * len(problem.prize_sets(left)) * left for left in hand]
    chance, shapes = random.Random(0), defaultdict(list)
    for left in chance.choices(hand, weights, k=count):
        mine, theirs = hands(int(codes[left][chance.randrange(len(codes[left]))]))
        prizes = chance.choice(problem.prize_sets(left))
        payoffs = values.payoffs(Position(mine, theirs, prizes), chance.choice(prizes))
        merged = payoffs[np.ix_(_distinct_bids(mine, theirs), _distinct_bids(theirs, mine))]
        shapes[merged.shape].append(merged)
    return [np.array(games) for games in shapes.values()]


def _distinct_bids(hand: tuple[int, ...], other: tuple[int, ...]) -> list[int]:
    alone = set(hand) - set(other)
    return [at for at, card in enumerate(hand) if not {card, card - 1} <= alone]


def _time(solve: Solver, stacks: list[np.ndarray], repeats: int) -> tuple[float, list[np.ndarray]]:
    """The median seconds for one game, and the values."""
    solve(stacks[0])
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        values = [solve(stack) for stack in stacks]
        seconds.append(time.perf_counter() - start)
    return float(np.median(seconds)) / sum(map(len, stacks)), values


def _quantecon() -> Solver:
    from quantecon.optimize import minmax

    @numba.njit
    def solve(stack: np.ndarray) -> np.ndarray:
        values = np.empty(len(stack))
        for game in range(len(stack)):
            values[game] = minmax(stack[game])[0]
        return values

    return solve


def _scipy(stack: np.ndarray) -> np.ndarray:
    rows, columns = stack.shape[1:]
    shift = 1 - stack.min()
    optima = [linprog(-np.ones(columns), game + shift, np.ones(rows)).fun for game in stack]
    return -1 / np.array(optima) - shift

"""The stochastic engine on large loops: random games beside sgamesolver, soccer and a duopoly.

Times are of the processor, in this process. `stochastic.py` says how to name the peer.
"""

import itertools
import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import random_games
from benchmarks.rows import Row, run_process
from examples.duopoly import Duopoly
from examples.soccer import Soccer
from gamesweep import stochastic

_TARGETS = {(64, 2, 4, 0): 200, (20, 3, 3, 0): 50, (10, 4, 4, 0): 50, (64, 2, 4, 3): 20}
"""By states, players, actions and successors: how many times faster than the peer."""
_REPORTED = (400, 2, 4, 0), (800, 2, 4, 0), (200, 5, 2, 0)
_SOCCER = """
import sys, time
from examples.soccer import Soccer
from gamesweep import stochastic
from gamesweep.solvers.stochastic.graph import explore
game = Soccer(*map(int, sys.argv[1:]))
times = [time.process_time()]
states = len(explore(game).states)
times.append(time.process_time())
assert stochastic.solve(game, progress=False).status == "mixed"
print(states, times[1] - times[0], time.process_time() - times[1])
"""


def measure(quick: bool) -> Iterator[Row]:
    stochastic.solve(Soccer(4, 4))  # This compiles the kernels, or loads them.
    for shape in [*_TARGETS, *_REPORTED[: 1 if quick else None]]:
        yield _random(shape, range(1 if quick else 5), quick)
    yield from _soccer(*((8, 6) if quick else (16, 10)), quick)
    yield from _duopoly(4 if quick else 16)
    yield _assorted(200 if quick else 4000)


def _timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    began = time.process_time()
    return work(*arguments), time.process_time() - began


def _solve(game: random_games.Arrays) -> stochastic.Solution:
    return stochastic.solve(stochastic.from_arrays(*game[:2], discount=game[2]), progress=False)


def _is_solved(game: random_games.Arrays, solution: stochastic.Solution) -> bool:
    if solution.status == "unsolved":
        return False
    values, regret = random_games.check(game, solution.strategy)
    if regret > max(1e-9, 1e-11 * abs(values).max()):
        raise AssertionError(f"an answer has a regret of {regret} by the independent check")
    return True


def _random(shape: tuple[int, ...], seeds: range, quick: bool) -> Row:
    states, players, actions, successors = shape
    work = f"random games of {states} states, {players} players and {actions} actions"
    work += f", with {successors} successors" * bool(successors)
    python = None if quick or shape not in _TARGETS else os.environ.get("GAMESWEEP_SGAMESOLVER")
    ours, theirs = [], []
    for seed in seeds:
        game = random_games.generic(states, players, actions, seed, successors)
        solution, seconds = _timed(_solve, game)
        ours.append(seconds if _is_solved(game, solution) else np.inf)
        theirs.append(_peer_seconds(python, game) if python else np.nan)
    our, their = statistics.median(ours), statistics.median(theirs)
    if not python:
        return Row(work, f"{our:.3g} s")
    measured = f"{their / our:,.0f} times ({our:.3g} s, against {their:.3g} s)"
    target = _TARGETS[states, players, actions, successors]
    return Row(f"{work}, against sgamesolver", measured, f"{target} times", their / our >= target)


def _peer_seconds(python: str, game: random_games.Arrays) -> float:
    arrays = {name: np.array(own).tolist() for name, own in game._asdict().items()}
    with tempfile.TemporaryDirectory() as scratch:
        (file := Path(scratch, "game.json")).write_text(json.dumps([arrays]))
        printed = run_process(python, Path(__file__).with_name("stochastic_sgamesolver.py"), file)
    (answer,) = json.loads(printed.stdout.splitlines()[-1])
    return answer["seconds"] if answer else np.inf


def _soccer(width: int, height: int, quick: bool) -> Iterator[Row]:
    usage = run_process(sys.executable, "-c", _SOCCER, width, height)
    states, reading, whole = map(float, usage.stdout.split())
    work, ratio = f"soccer on {width} by {height}, {states:,.0f} states", whole / reading - 1
    measured = f"{ratio:.1f} times ({whole - reading:.1f} s, against {reading:.1f} s)"
    yield Row(f"{work}, against reading the rules", measured, "3 times", quick or ratio <= 3)
    memory = usage.peak_memory / 1e9
    yield Row(f"{work}, peak memory", f"{memory:.2f} GB", "2 GB", memory < 2)


def _duopoly(side: int) -> Iterator[Row]:
    cost, decay = zip(
        *itertools.product(np.linspace(0.1, 3, side), np.linspace(0, 0.9, side)), strict=True
    )
    solver = stochastic.BatchSolver(Duopoly)
    solved, seconds = _timed(solver.solve, {"cost": cost, "decay": decay})
    unsolved = int(np.isnan(solved.regret).sum())
    measured = f"{len(cost) / seconds:.1f} points a second, {unsolved} unsolved"
    yield Row(
        f"the duopoly at {len(cost)} points, 324 states", measured, "all solved", not unsolved
    )
    solution, seconds = _timed(lambda: stochastic.solve(Duopoly(levels=50), progress=False))
    yield Row("the duopoly with 2,500 states", f"{seconds:.1f} s, {solution.status}")


def _assorted(count: int) -> Row:
    games = map(random_games.assorted, range(count))
    share = sum(not _is_solved(game, _solve(game)) for game in games) / count
    work = f"{count:,} discounted games, generic and degenerate, checked independently"
    return Row(work, f"{share:.2%} unsolved", "under 0.1%", share < 0.001)

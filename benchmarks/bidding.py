"""The bidding game through `gamesweep run`: the first run's compiling, and the use of two cores."""

import os
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

import gamesweep
from benchmarks.rows import CORES, Row, run_gamesweep, separate_cluster


class Timed(NamedTuple):
    task_seconds: float
    """From the first task to the last."""
    seconds: float
    """The whole process."""
    payoffs: np.ndarray
    """Of the opening, by first prize, bid and rival's bid."""


def measure(quick: bool) -> Iterator[Row]:
    yield from _first_run()
    yield from _two_cores(quick)
    yield _with_a_tolerance(9 if quick else 10)


def time_game(cards: int, objective: str, *options: object, repeats: int = 1) -> Timed:
    """The median of some runs."""
    runs = []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as out:
            game = ("--set", f"bidding.cards={cards}", "--set", f"bidding.objective={objective}")
            usage = run_gamesweep("run", "goofspiel-13", *game, "--out", out, *options)
            results = gamesweep.open_results(out)
            rows = results.sql("select payoff from bidding_payoffs order by prize, bid, rival_bid")
            runs.append((results.record.attempts[-1].task_seconds, usage.seconds))
    task_seconds, seconds = map(statistics.median, zip(*runs, strict=True))
    return Timed(task_seconds, seconds, rows["payoff"].to_numpy().reshape(cards, cards, cards))


def _first_run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        env = {**os.environ, "NUMBA_CACHE_DIR": f"{scratch}/cache"}
        first, again = (
            run_gamesweep("run", "demo", "--out", f"{scratch}/{out}", "--workers", CORES, env=env)
            for out in ("first", "again")
        )
    yield Row(
        "`demo`, whole process, once compiled",
        f"{again.seconds:.1f} s",
        "about 15 s",
        again.seconds < 15,
    )
    yield Row("what compiling adds to its first run", f"{first.seconds - again.seconds:.1f} s")
    for command in (("--help",), ("truel", "1/3", "2/3", "1")):
        seconds = statistics.median(run_gamesweep(*command).seconds for _ in range(5))
        yield Row(
            f"`gamesweep {' '.join(command)}`", f"{seconds:.2f} s", "about 0.5 s", seconds < 0.6
        )


def _with_a_tolerance(cards: int) -> Row:
    time_game(2, "win")
    precise = time_game(cards, "win", "--workers", CORES)
    rough = time_game(cards, "win", "--workers", CORES, "--set", "bidding.tolerance=1e-3")
    np.testing.assert_allclose(rough.payoffs, precise.payoffs, atol=1e-3)
    return Row(
        f"{cards} cards `win`, a tolerance of 1e-3 against none",
        f"{precise.task_seconds / rough.task_seconds:.2f} times as fast "
        f"({rough.task_seconds:.1f} s against {precise.task_seconds:.1f} s)",
    )


def _two_cores(quick: bool) -> Iterator[Row]:
    cards = 11 if quick else 12
    time_game(2, "points")
    one = time_game(cards, "points", "--workers", 1)
    threads = time_game(cards, "points", "--workers", 2)
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "scheduler.json")
        with separate_cluster(file, workers=2, threads=1):
            time_game(10, "points", "--scheduler", file)  # Both workers load the kernels.
            processes = time_game(cards, "points", "--scheduler", file)
    for name, two, target in (("threads", threads, 1.8), ("worker processes", processes, 1.6)):
        np.testing.assert_array_equal(two.payoffs, one.payoffs)
        ratio = one.task_seconds / two.task_seconds
        yield Row(
            f"{cards} cards `points`, two {name} against one core",
            f"{ratio:.2f} times ({two.task_seconds:.1f} s against {one.task_seconds:.1f} s)",
            f"{target} times at 12 cards",
            None if quick else ratio >= target,
        )
